//! What `check --json` says of a shader.

use screentone::{Control, Diagnostic, Error, Shader};
use serde_json::{Value, json};

use super::meters;
use crate::report;

/// `check_error` is why a shader that compiled could not be checked.
pub fn line(
    file: &str,
    loaded: &Result<Shader, Error>,
    warnings: &[Diagnostic],
    check_error: Option<&Error>,
) -> Value {
    let (language, error) = match loaded {
        Ok(shader) => (Some(shader.language()), check_error),
        Err(error) => (error.language(), Some(error)),
    };
    let mut diagnostics: Vec<Value> = warnings.iter().map(report::json::diagnostic).collect();
    diagnostics.extend(error.into_iter().flat_map(|error| report::json::error(file, error)));
    let language = language.map(|language| language.to_string());
    let mut line =
        json!({"file": file, "ok": loaded.is_ok(), "language": language, "diagnostics": diagnostics});
    if let Ok(shader) = loaded {
        if let Some(host) = shader.host() {
            line["host"] = host.name().into();
            if shader.needs_desktop_glsl() {
                line["desktop"] = true.into();
            }
            line["inputs"] = shader.free_inputs().collect();
            line["texts"] =
                shader.texts().map(|(name, text)| json!({"name": name, "default": text})).collect();
        }
        line["uniforms"] = shader.controls().iter().map(uniform).collect();
        for (name, used) in shader.cost().into_iter().flat_map(meters) {
            line[name] = used.into();
        }
        line["operations"] = shader.operations().into();
    }
    line
}

fn uniform(control: &Control) -> Value {
    let component =
        |&value: &f64| if control.type_name().starts_with('b') { json!(value != 0.0) } else { number(value) };
    let default = match control.default() {
        [only] => component(only),
        several => several.iter().map(component).collect(),
    };
    let mut uniform = json!({"name": control.name(), "type": control.type_name(), "default": default});
    if let Some((range, step)) = control.range().zip(control.step()) {
        for (key, value) in [("min", *range.start()), ("max", *range.end()), ("step", step)] {
            uniform[key] = number(value);
        }
    }
    if !control.options().is_empty() {
        uniform["options"] = control.options().into();
    }
    if !crate::controls::is_counted(control) {
        uniform["values"] = control.option_values().iter().copied().map(number).collect();
    }
    if control.is_event() {
        uniform["event"] = true.into();
    }
    uniform
}

/// A whole number is written without `.0`.
pub fn number(value: f64) -> Value {
    if value as i64 as f64 == value { json!(value as i64) } else { json!(value) }
}
