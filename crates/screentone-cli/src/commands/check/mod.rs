//! The `check` command.

mod joins;

use std::path::PathBuf;
use std::time::Duration;

use clap::{Args, ValueHint};
use screentone::{Control, Cost, Diagnostic, Error, Severity, Shader};
use serde_json::{Value, json};

use crate::controls::describe;
use crate::options::parse::{duration, size};
use crate::options::{Loading, Values};
use crate::output;
use crate::report::{self, Failure, printable};
use joins::Joins;

#[derive(Args)]
pub struct Check {
    /// Files, names of presets, or - for standard input
    #[arg(required = true, value_name = "SHADER", value_hint = ValueHint::FilePath)]
    shaders: Vec<PathBuf>,
    /// Print one line of JSON for each
    #[arg(long)]
    json: bool,
    /// Check that the picture joins at its edges, and list a material's slider steps that do
    #[arg(long)]
    tile: bool,
    /// Check that the end of the period joins its start
    #[arg(long = "loop")]
    looping: bool,
    /// The size to check at [default: 1024x1024 for a material, 1280x720 for GLSL]
    #[arg(long, value_name = "WxH", value_parser = size)]
    size: Option<(u32, u32)>,
    /// Give up once one picture has taken this many seconds [default: 10]
    #[arg(long, value_name = "S", allow_negative_numbers = true, value_parser = duration)]
    timeout: Option<Duration>,
    #[command(flatten)]
    values: Values,
    #[command(flatten)]
    loading: Loading,
}

pub fn run(args: &Check) -> Result<(), Failure> {
    let mut all_accepted = true;
    for path in &args.shaders {
        let file = path.to_string_lossy();
        let result = args.loading.load(path);
        let mut joins = Joins::default();
        let failure = result.as_ref().ok().and_then(|shader| joins.find(args, shader).err());
        let is_ok = result.is_ok() && failure.is_none() && joins.are_seamless();
        all_accepted &= is_ok;
        let text = match &result {
            _ if args.json => {
                let mut line = json_line(&file, &result, failure.as_ref());
                line["ok"] = is_ok.into();
                result.iter().for_each(|shader| joins.add_to(&mut line, shader));
                format!("{line}\n")
            }
            Ok(shader) => {
                report::diagnostics(shader.warnings());
                failure.iter().for_each(report::error);
                printable(&summary(&file, shader, is_ok, &joins))
            }
            Err(error) => {
                report::error(error);
                continue;
            }
        };
        // The exit status covers every file, even once nothing reads the reports.
        match output::print(&text) {
            Ok(()) | Err(Failure::PipeClosed) => {}
            Err(failure) => return Err(failure),
        }
    }
    if all_accepted { Ok(()) } else { Err(Failure::Reported) }
}

fn meters(cost: Cost) -> [(&'static str, u32); 3] {
    [("nodes", cost.nodes()), ("depth", cost.depth()), ("charge", cost.charge())]
}

fn summary(file: &str, shader: &Shader, is_ok: bool, joins: &Joins) -> String {
    let outcome = if is_ok { "ok" } else { "failed" };
    let mut lines = vec![format!("{file}: {outcome} ({})", shader.language())];
    if let Some(cost) = shader.cost() {
        let meter = |((name, used), (_, limit))| format!("{name} {used}/{limit}");
        lines.push(format!(
            "  {}",
            meters(cost).into_iter().zip(meters(cost.limits())).map(meter).collect::<Vec<_>>().join(", ")
        ));
    }
    let width = shader.controls().iter().map(|control| control.name().len()).max().unwrap_or(0);
    for control in shader.controls() {
        lines.push(format!("  {:width$}  {}", control.name(), describe(control)));
    }
    lines.extend(joins.lines(shader));
    lines.join("\n") + "\n"
}

/// `failure` is why a shader that compiled could not be checked.
fn json_line(file: &str, result: &Result<Shader, Error>, failure: Option<&Error>) -> Value {
    let (language, diagnostics) = match result {
        Ok(shader) => (Some(shader.language()), shader.warnings()),
        Err(error) => (error.language(), error.diagnostics()),
    };
    let mut diagnostics: Vec<Value> = diagnostics.iter().map(diagnostic).collect();
    if let Some(error) = result.as_ref().err().filter(|_| diagnostics.is_empty()).or(failure) {
        // A fault of the whole file is placed at its start.
        diagnostics.push(json!({
            "file": file, "severity": "error", "code": error.code(), "message": error.to_string(),
            "start": 0, "end": 0, "line": 1, "column": 1, "hints": [],
        }));
    }
    let language = language.map(|language| language.to_string());
    let mut line =
        json!({"file": file, "ok": result.is_ok(), "language": language, "diagnostics": diagnostics});
    if let Ok(shader) = result {
        line["uniforms"] = shader.controls().iter().map(uniform).collect();
        for (name, used) in shader.cost().into_iter().flat_map(meters) {
            line[name] = used.into();
        }
        line["operations"] = shader.operations().into();
    }
    line
}

fn diagnostic(diagnostic: &Diagnostic) -> Value {
    json!({
        "file": diagnostic.file(),
        "severity": if diagnostic.severity() == Severity::Error { "error" } else { "warning" },
        "code": diagnostic.code(),
        "message": diagnostic.message(),
        "start": diagnostic.utf16_range().start,
        "end": diagnostic.utf16_range().end,
        "line": diagnostic.line(),
        "column": diagnostic.column(),
        "hints": diagnostic.hints(),
    })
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
    uniform
}

/// A whole number is written without `.0`.
fn number(value: f64) -> Value {
    if value as i64 as f64 == value { json!(value as i64) } else { json!(value) }
}
