//! Sources for the tests.

#![allow(dead_code, reason = "each test program uses a part")]

use screentone_material::Material;
use serde_json::Value;

pub fn preset(name: &str) -> &'static str {
    match name {
        "halftone_dots" => include_str!("../../../screentone/presets/halftone_dots.tone"),
        "contour_bands" => include_str!("../../../screentone/presets/contour_bands.tone"),
        _ => panic!("no preset {name}"),
    }
}

/// The conformance cases, each with a `source`.
pub fn cases() -> Vec<Value> {
    let read = |line| {
        let mut case: Value = serde_json::from_str(line).unwrap();
        if case.get("source").is_none() {
            case["source"] = preset(case["name"].as_str().unwrap()).into();
        }
        case
    };
    include_str!("../data/materials.jsonl").lines().map(read).collect()
}

/// The material of every accepted conformance case.
pub fn accepted() -> Vec<Material> {
    let cases = cases();
    cases
        .iter()
        .filter(|case| case["ok"] == true)
        .map(|case| compile(case["source"].as_str().unwrap()))
        .collect()
}

pub fn compile(source: &str) -> Material {
    Material::compile(source).unwrap_or_else(|fault| panic!("{source}\n{fault:#?}"))
}

/// A material that blends black into white by `ratio`.
pub fn grey(declarations: &str, ratio: &str) -> String {
    format!("@shader #t {{ {declarations} @fragment {{ color: mix(#000, #fff, {ratio}); }} }}")
}
