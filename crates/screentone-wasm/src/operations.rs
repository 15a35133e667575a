//! What JavaScript can ask for. Nothing here knows one profile from another.

use screentone_ir::{Code, Diagnostic, Span};
use screentone_load::{Timeline, hosts};
use screentone_material::json::{self, describe};
use screentone_material::{Material, evaluate};
use serde_json::{Value, json};

use crate::error::{ErrorData, diagnostic};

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
    let outcome: Result<Value, ErrorData> = match request[0].as_str() {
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
    let member = match outcome {
        Ok(value) => ("value", value),
        Err(error) => ("error", error.0),
    };
    Value::from_iter([member]).to_string()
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
    let Some(text) = source.as_str() else {
        let message = format!("the source must be a string, but is {}", describe(source));
        return Err(vec![Diagnostic::error(Code::Input, Span::default(), message)]);
    };
    Material::compile_all(text)
}

fn refused(errors: &[Diagnostic]) -> Value {
    json!({ "ok": false, "diagnostics": errors.iter().map(diagnostic).collect::<Value>() })
}

fn compile(source: &Value) -> Value {
    match material(source) {
        Ok(material) => json!({ "ok": true, "material": material.to_ir() }),
        Err(errors) => refused(&errors),
    }
}

/// Compiles a material to the bundle that the element plays. A text in another language gives null.
fn bundle(source: &Value) -> Value {
    match material(source) {
        Ok(material) => {
            let warnings: Value = material.warnings().iter().map(diagnostic).collect();
            let project = hosts::material::project("", material);
            let timeline = Timeline::new(&project);
            let no_images = &|_: &_| unreachable!("no picture has been bound");
            let bundle = screentone_load::bundle::write(&timeline.at(&project, 0.0), no_images).ok();
            json!({ "ok": true, "bundle": bundle, "diagnostics": warnings })
        }
        Err(errors)
            if errors[0].code == Code::Syntax && !source.as_str().is_some_and(Material::is_source) =>
        {
            Value::Null
        }
        Err(errors) => refused(&errors),
    }
}
