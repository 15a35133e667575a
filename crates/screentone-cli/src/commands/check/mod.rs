//! The `check` command.

mod joins;
mod json;

use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::{Args, ValueEnum, ValueHint};
use screentone::{Cost, Diagnostic, Inspector, Map, Shader, Size};

use crate::controls::describe;
use crate::options::parse::duration;
use crate::options::{Loading, Values};
use crate::output;
use crate::report::{self, Error, printable};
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
    /// Print a stage of the compiler, in place of the report
    #[arg(long, value_name = "STAGE", conflicts_with_all = ["json", "tile", "looping"])]
    dump: Option<Stage>,
    /// The size to check at [default: 1024x1024 for a material, 1280x720 for GLSL]
    #[arg(long, value_name = "WxH")]
    size: Option<Size>,
    /// Give up once one picture has taken this many seconds [default: 10]
    #[arg(long, value_name = "S", allow_negative_numbers = true, value_parser = duration)]
    timeout: Option<Duration>,
    #[command(flatten)]
    values: Values,
    #[command(flatten)]
    loading: Loading,
}

/// A stage of the compiler.
#[derive(Clone, Copy, ValueEnum)]
enum Stage {
    /// The program that either language compiles to
    Ir,
    /// The steps that the CPU back end makes of it
    Tape,
}

/// What there is to say of one shader.
struct Outcome {
    is_ok: bool,
    /// What goes to standard output. Errors and warnings have been shown already.
    text: String,
}

pub fn run(args: &Check) -> Result<(), Error> {
    let mut are_all_ok = true;
    for path in &args.shaders {
        let outcome = match args.dump {
            Some(stage) => dump(args, path, stage),
            None => check(args, path),
        };
        let Outcome { is_ok, text } = outcome.unwrap_or_else(|error| {
            report::error(&error);
            Outcome { is_ok: false, text: String::new() }
        });
        are_all_ok &= is_ok;
        // The exit status covers every file, even once nothing reads the reports.
        match output::print(&text) {
            Ok(()) | Err(Error::PipeClosed) => {}
            Err(error) => return Err(error),
        }
    }
    report::refuse_denied_warnings()?;
    if are_all_ok { Ok(()) } else { Err(Error::Reported) }
}

fn dump(args: &Check, path: &Path, stage: Stage) -> Result<Outcome, screentone::Error> {
    let shader = args.loading.load(path)?;
    report::diagnostics(shader.warnings());
    let text = match stage {
        Stage::Ir => shader.dump_ir(),
        Stage::Tape => shader.dump_tape()?,
    };
    Ok(Outcome { is_ok: true, text: printable(&text) })
}

fn check(args: &Check, path: &Path) -> Result<Outcome, screentone::Error> {
    let file = path.to_string_lossy();
    let earlier_warnings = report::warning_count();
    let loaded = args.loading.load(path);
    let mut joins = Joins::default();
    let check_error = loaded.as_ref().ok().and_then(|shader| joins.find(args, shader).err());
    let is_ok = loaded.is_ok() && check_error.is_none() && joins.are_seamless();
    let warnings = loaded.as_ref().map_or(Vec::new(), |shader| warnings(args, shader, check_error.is_some()));
    if args.json {
        let mut line = json::line(&file, &loaded, &warnings, check_error.as_ref());
        let is_ok = is_ok && !report::has_denied_since(earlier_warnings);
        line["ok"] = is_ok.into();
        if let Ok(shader) = &loaded {
            joins.add_to(&mut line, shader);
            if shader.maps().count() > 1 {
                line["maps"] = shader.maps().map(Map::name).collect();
            }
        }
        return Ok(Outcome { is_ok, text: format!("{line}\n") });
    }
    let shader = loaded?;
    report::diagnostics(&warnings);
    if let Some(error) = &check_error {
        report::error(error);
    }
    let is_ok = is_ok && !report::has_denied_since(earlier_warnings);
    Ok(Outcome { is_ok, text: printable(&summary(&file, &shader, is_ok, &joins)) })
}

/// What the source may have wrong, and then what its pixels do that a GPU may do otherwise.
fn warnings(args: &Check, shader: &Shader, has_error: bool) -> Vec<Diagnostic> {
    let mut inputs = args.values.inputs(shader).unwrap_or_else(|_| shader.inputs());
    let mut warnings = inputs.warnings();
    let inspector = Inspector::new().timeout(args.timeout.unwrap_or(Inspector::USUAL_TIMEOUT));
    let sized = args.size.map_or(Ok(()), |size| inputs.resize(size).map(drop));
    // A shader that cannot be run, such as one whose buffer never ends, has still compiled.
    match sized.and_then(|()| inspector.hazards(&inputs)) {
        Ok(hazards) => warnings.extend(hazards.iter().map(|hazard| hazard.diagnostic().clone())),
        // The error says why the shader cannot be run.
        Err(_) if has_error => {}
        Err(error) => warnings.push(Inspector::unsearched(&inputs, &error)),
    }
    warnings
}

fn meters(cost: Cost) -> [(&'static str, u32); 3] {
    [("nodes", cost.nodes()), ("depth", cost.depth()), ("charge", cost.charge())]
}

fn summary(file: &str, shader: &Shader, is_ok: bool, joins: &Joins) -> String {
    let outcome = if is_ok { "ok" } else { "failed" };
    let mut lines = vec![format!("{file}: {outcome} ({})", shader.language())];
    lines.extend(shader.host().map(|host| format!("  host: {} ({host})", host.name())));
    if shader.needs_desktop_glsl() {
        lines.push(
            "  needs: desktop GLSL; with `#version 300 es` as its first line, errors show why".to_owned(),
        );
    }
    let inputs: Vec<&str> = shader.free_inputs().collect();
    if !inputs.is_empty() {
        lines.push(format!("  inputs: {}", inputs.join(", ")));
    }
    let maps: Vec<&str> = shader.maps().map(Map::name).collect();
    if maps.len() > 1 {
        lines.push(format!("  maps: {}", maps.join(", ")));
    }
    if let Some(cost) = shader.cost() {
        let meter = |((name, used), (_, limit))| format!("{name} {used}/{limit}");
        let shown: Vec<String> = meters(cost).into_iter().zip(meters(cost.limits())).map(meter).collect();
        lines.push(format!("  {}", shown.join(", ")));
    }
    let controls =
        shader.controls().iter().map(|control| (control.name(), describe(control, shader.language())));
    let texts =
        shader.texts().map(|(name, text)| (name, format!("text = {}", serde_json::Value::from(text))));
    let values: Vec<(&str, String)> = controls.chain(texts).collect();
    let width = values.iter().map(|(name, _)| name.len()).max().unwrap_or(0);
    for (name, description) in values {
        lines.push(format!("  {name:width$}  {description}"));
    }
    lines.extend(joins.lines(shader));
    lines.join("\n") + "\n"
}
