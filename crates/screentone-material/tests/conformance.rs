//! Agreement with the reference implementation.

mod support;

use screentone_material::{Material, evaluate};
use serde_json::{Value, json};
use support::{cases, compile, preset};

#[test]
fn accepted_cases_have_the_reference_figures_and_colours() {
    let accepted: Vec<Value> = cases().into_iter().filter(|case| case["ok"] == true).collect();
    assert_eq!(accepted.len(), 156);
    for case in accepted {
        let name = &case["name"];
        let material = compile(case["source"].as_str().unwrap());
        assert_eq!(
            json!([material.nodes(), material.depth()]),
            json!([case["nodes"], case["depth"]]),
            "{name}"
        );
        for sample in case["samples"].as_array().unwrap() {
            let request =
                json!({ "material": material.to_ir(), "uniforms": sample["uniforms"], "uv": sample["uv"] });
            let rgb = evaluate(&request).unwrap().rgb();
            let near = (0..3)
                .all(|channel| (rgb[channel] - sample["rgb"][channel].as_f64().unwrap()).abs() <= 1e-12);
            assert!(near, "{name}: {rgb:?} for {sample}");
        }
    }
}

#[test]
fn refused_cases_have_the_reference_code_and_span() {
    let refused: Vec<Value> = cases().into_iter().filter(|case| case["ok"] == false).collect();
    assert_eq!(refused.len(), 258);
    for case in refused {
        let fault = Material::compile(case["source"].as_str().unwrap()).unwrap_err();
        assert_eq!(
            json!([fault.code.as_str(), fault.span.start, fault.span.end]),
            json!([case["code"], case["start"], case["end"]]),
            "{}: {}",
            case["name"],
            fault.message
        );
    }
}

#[test]
fn presets_compile_to_the_reference_ir() {
    for (name, text, figures, steps) in [
        ("halftone_dots", include_str!("data/halftone_dots.ir.json"), [92, 16, 93], [0.25, 0.04, 0.05, 0.05]),
        ("contour_bands", include_str!("data/contour_bands.ir.json"), [63, 16, 177], [0.25, 0.5, 0.05, 0.05]),
    ] {
        let mut ir: Value = serde_json::from_str(text).unwrap();
        ir["source"] = preset(name).into();
        let material = Material::from_ir(&ir).unwrap();
        assert_eq!([material.nodes(), material.depth(), material.charge()], figures);
        assert_eq!(material.uniforms().iter().map(|uniform| uniform.step).collect::<Vec<_>>(), steps);
        assert_eq!(material.warnings(), []);
        // As text, so that the order of keys and the spelling of whole numbers count too.
        assert_eq!(without_linear(material.to_ir()).to_string(), without_linear(ir).to_string());
    }
}

fn without_linear(value: Value) -> Value {
    match value {
        Value::Array(items) => items.into_iter().map(without_linear).collect(),
        Value::Object(members) => {
            let kept = members.into_iter().filter(|(key, _)| key != "linear");
            kept.map(|(key, member)| (key, without_linear(member))).collect()
        }
        other => other,
    }
}
