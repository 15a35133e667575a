//! What JavaScript can ask for. Nothing here knows one profile from another.

use screentone_emit::bundle::Bundle;
use screentone_ir::{Code, Diagnostic, Pass, Pipeline, Span};
use screentone_material::json::{self, describe};
use screentone_material::{Material, evaluate};
use serde_json::{Value, json};

use crate::refusal::{Refusal, diagnostic};

/// How deep an argument is copied: past the size guard's limit, wherever the guard starts.
const LEVELS: u32 = json::MAX_LEVELS + 4;
const _: () = assert!(LEVELS + 3 < 128, "serde_json reads no deeper");
/// A container or a member costs as much to copy as this many numbers. `js/encode.ts` does the counting.
const WEIGHT: usize = 8;

/// Answers `[operation, argument…]` with `{"value": …}` or `{"error": …}`.
pub fn answer(request: &[u8]) -> String {
    let request: Value = serde_json::from_slice(request).expect("js/encode.ts writes JSON");
    let first = &request[1];
    let second = &request[2];
    let outcome: Result<Value, Refusal> = match request[0].as_str() {
        Some("limits") => Ok(limits()),
        Some("compile") => Ok(compile(first)),
        Some("bundle") => Ok(bundle(first)),
        Some("validate") => Material::from_ir(first).map(|material| material.to_ir()).map_err(Into::into),
        Some("lower") => Material::from_ir(first).map(|material| material.lower_glsl()).map_err(Into::into),
        Some("evaluate") => evaluate(first).map(|sample| sample.to_json()).map_err(Into::into),
        Some("prepare") => {
            screentone_scene::prepare(first, second).map(|prepared| prepared.into_json()).map_err(Into::into)
        }
        _ => unreachable!("js/engine.ts lists the operations"),
    };
    Value::from_iter([outcome.map_or_else(|refusal| ("error", refusal.0), |value| ("value", value))])
        .to_string()
}

/// How much of an argument is worth copying. All that can be accepted fits, with room to spare.
fn limits() -> Value {
    let material = screentone_scene::MAX_ENTRIES * json::MAX_VALUES * 2 * WEIGHT;
    json!({
        "levels": LEVELS,
        "units": json::MAX_STRING_UNITS + 1,
        "weight": WEIGHT,
        "material": material,
        "scene": screentone_scene::MAX_NUMBERS + material,
    })
}

fn material(source: &Value) -> Result<Material, Vec<Diagnostic>> {
    Material::compile_all(source.as_str().ok_or_else(|| {
        let message = format!("the source must be a string, but is {}", describe(source));
        vec![Diagnostic::error(Code::Input, Span::default(), message)]
    })?)
}

fn refused(faults: &[Diagnostic]) -> Value {
    json!({ "ok": false, "diagnostics": faults.iter().map(diagnostic).collect::<Value>() })
}

fn compile(source: &Value) -> Value {
    material(source).map_or_else(
        |faults| refused(&faults),
        |material| json!({ "ok": true, "material": material.to_ir() }),
    )
}

/// What the element plays; null for a text in another language.
fn bundle(source: &Value) -> Value {
    match material(source) {
        Ok(material) => {
            let pipeline = Pipeline::from(Pass { program: material.program().into(), channels: Vec::new() });
            let controls = material.controls();
            let mut bundle =
                Bundle::new("material", &pipeline, &controls, material.clock(), Material::DEFAULT_SIZE);
            material.period().into_iter().for_each(|period| bundle.feed_time(period, 0.0));
            let warnings: Value = material.warnings().iter().map(diagnostic).collect();
            json!({ "ok": true, "bundle": bundle.finish(&pipeline), "diagnostics": warnings })
        }
        Err(faults)
            if faults[0].code == Code::Syntax && !source.as_str().is_some_and(Material::is_source) =>
        {
            Value::Null
        }
        Err(faults) => refused(&faults),
    }
}
