//! Materials and their IR.

#![no_main]

use screentone_fuzz::{check_control, check_diagnostic, check_message};
use screentone_material::{Material, UniformKind};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let text = String::from_utf8_lossy(bytes);
    if let Ok(json) = serde_json::from_str(&text) {
        match Material::from_ir(&json) {
            Ok(material) => check(&material),
            Err(error) => check_message(&error.to_string()),
        }
        return;
    }
    screentone_material::infer(&text);
    match Material::compile_all(&text) {
        Ok(material) => check(&material),
        Err(errors) => {
            assert!(!errors.is_empty());
            errors.iter().for_each(|error| check_diagnostic(error, &text));
        }
    }
});

fn check(material: &Material) {
    material.warnings().iter().for_each(|warning| check_diagnostic(warning, material.source()));
    material.controls().iter().for_each(check_control);

    let stored = material.to_ir().to_string();
    let read = serde_json::from_str(&stored).expect("an IR is JSON");
    Material::from_ir(&read).expect("a stored IR opens");

    // The first panics unless its program validates.
    material.program();
    material.lower_glsl();
    material.lower_wgsl();

    // The ranges are proved, so nothing is NaN, even with every uniform at an end of its own.
    for is_greatest in [false, true] {
        let floats =
            material.uniforms().iter().filter(|uniform| !matches!(uniform.kind, UniformKind::Color(_)));
        let ends =
            floats.map(|uniform| (&*uniform.name, if is_greatest { uniform.max } else { uniform.min }));
        let evaluator = material.evaluator(ends).expect("a range holds its ends");
        for uv in [[0.0, 0.0], [0.5, 0.5], [0.3, 1.0], [1.0, 1.0]] {
            assert!(evaluator.rgb(uv).iter().all(|channel| channel.is_finite()), "a colour is NaN at {uv:?}");
        }
    }
}
