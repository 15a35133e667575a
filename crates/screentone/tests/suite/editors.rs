//! What editors and the web player are given.

use screentone::{Shader, Target, inferred_ranges};
use serde_json::{Value, json};

#[test]
fn a_function_shows_its_declared_range_and_a_call_its_own() {
    let source =
        "/* é😀 */ @shader #a { @uniform k: float(0, 1, 0); @fn twice(x: float(-5, 5)): float(x * 2);
        @let wide: float(twice(k)); @fragment { color: mix(#000, #fff, wide); } }";
    let units: Vec<u16> = source.encode_utf16().collect();
    let range_of = |text: &str| {
        let is_text = |inferred: &screentone::InferredRange| {
            String::from_utf16_lossy(&units[inferred.utf16_range()]) == text
        };
        inferred_ranges(source).into_iter().find(is_text).map(|inferred| inferred.values())
    };
    assert_eq!(range_of("x * 2"), Some(Some(-10.0..=10.0)));
    assert_eq!([range_of("twice(k)"), range_of("wide")], [Some(Some(0.0..=2.0)), Some(Some(0.0..=2.0))]);
    assert_eq!(range_of("#fff"), Some(None));
    assert_eq!(range_of("mix(#000, #fff, wide)"), None, "it is refused");
}

#[test]
fn a_bundle_has_its_version_controls_and_clock_and_none_of_the_users_words_as_code() {
    let bundle = Shader::preset("halftone_dots").unwrap().export(Target::Bundle).unwrap();
    let bundle: Value = serde_json::from_str(&bundle).unwrap();
    assert_eq!(bundle["version"], 4);
    assert_eq!(bundle["clock"], json!({"kind": "control", "name": "phase", "rate": 0.8}));
    assert_eq!(bundle["controls"][0]["slider"], json!({"min": 2.0, "max": 12.0, "step": 0.25}));
    let fragment = bundle["image"]["fragment"].as_str().unwrap();
    assert!(fragment.starts_with("#version 300 es\n") && !fragment.contains("density"));
}

#[cfg(feature = "glsl")]
#[test]
fn each_target_takes_what_its_description_says() {
    let material = Shader::preset("woven").unwrap();
    let glsl = Shader::preset("rings").unwrap();
    for target in Target::all() {
        assert!(material.export(target).is_ok(), "{target:?}");
        assert_eq!(glsl.export(target).is_ok(), target.info().takes_glsl, "{target:?}");
    }
}
