//! The `diff` command.

pub mod json;
mod sources;

use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Duration;

use clap::{Args, ValueHint};
use screentone::{Comparison, Image, Shader};
use serde_json::{Value, json};

use crate::options::{Drawing, Loading, Values};
use crate::output::{self, Sources, is_standard_stream};
use crate::report::{self, Error};

/// Each picture gets this long, unless `--timeout` says otherwise.
const TIMEOUT: Duration = Duration::from_secs(10);

#[derive(Args)]
pub struct Diff {
    /// A shader, the name of a preset, - for standard input, or a PNG
    #[arg(value_hint = ValueHint::FilePath)]
    old: PathBuf,
    /// The same, for the other side
    #[arg(value_hint = ValueHint::FilePath)]
    new: PathBuf,
    /// Count pixels as the same if no channel differs by more than this, out of 255
    #[arg(long, value_name = "N", default_value_t = 0)]
    tolerance: u8,
    /// Write the old picture, the difference and the new one side by side
    #[arg(short, long, value_name = "FILE.png")]
    output: Option<PathBuf>,
    /// Print the report as one line of JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    values: Values,
    #[command(flatten)]
    drawing: Drawing,
    #[command(flatten)]
    loading: Loading,
}

enum Side {
    Picture(Image),
    Shader(Shader),
}

impl Side {
    fn open(path: &Path, loading: &Loading) -> Result<Self, screentone::Error> {
        let is_image = |ending: &str| path.extension().is_some_and(|own| own.eq_ignore_ascii_case(ending));
        if ["png", "jpg", "jpeg", "webp", "gif", "tif", "tiff", "tga", "bmp"].into_iter().any(is_image) {
            Image::open(path).map(Self::Picture)
        } else {
            loading.compile(path).map(Self::Shader)
        }
    }

    fn shader(&self) -> Option<&Shader> {
        if let Self::Shader(shader) = self { Some(shader) } else { None }
    }
}

pub fn run(args: &Diff) -> Result<ExitCode, Error> {
    let outcome = compare(args);
    if args.json
        && let Err(error) = &outcome
    {
        let (code, message) = match error {
            Error::Library(error) => (error.code(), error.to_string()),
            Error::Message(message) => ("INPUT", message.clone()),
            Error::Reported | Error::PipeClosed => return outcome,
        };
        // The error decides the exit status, whether or not anyone reads this.
        let _ = output::print(&format!("{}\n", json!({"ok": false, "code": code, "message": message})));
    }
    outcome
}

fn compare(args: &Diff) -> Result<ExitCode, Error> {
    if is_standard_stream(&args.old) && is_standard_stream(&args.new) {
        return Err(Error::Message("only one side can be standard input".into()));
    }
    let is_png = |path: &PathBuf| path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("png"));
    if args.output.as_ref().is_some_and(|path| !is_png(path)) {
        return Err(Error::Message(
            "the comparison goes to a .png file, and the report to standard output".into(),
        ));
    }
    let old = Side::open(&args.old, &args.loading)?;
    let new = Side::open(&args.new, &args.loading)?;
    let named_by_shaders = [&old, &new].into_iter().filter_map(Side::shader).flat_map(Shader::files);
    let sources = Sources::default()
        .with([&args.old, &args.new])
        .with(named_by_shaders)
        .with(&args.values.file)
        .with(args.loading.texture_files());
    let destination = match &args.output {
        Some(path) => Some(sources.destination(path)?),
        None => None,
    };

    let size = [&new, &old].into_iter().find_map(|side| Some(side.shader()?.inputs().size()));
    let before = picture(args, &old, &new, size)?;
    let after = picture(args, &new, &old, size)?;
    report::refuse_denied_warnings()?;
    let comparison = Comparison::new(&before, &after, args.tolerance);
    if let Some(destination) = destination {
        destination.write(|out| comparison.side_by_side().write_png(out))?;
    }
    let shaders = old.shader().zip(new.shader());
    let text = if args.json {
        json_line(args, shaders, &comparison).to_string()
    } else {
        let changes = shaders.map(|(old, new)| sources::changes(old, new, [&args.old, &args.new]));
        format!("{}{comparison}", changes.unwrap_or_default())
    };
    // The verdict stands whether or not anyone reads the report.
    match output::print(&(text + "\n")) {
        Ok(()) | Err(Error::PipeClosed) => Ok(u8::from(!comparison.is_same()).into()),
        Err(error) => Err(error),
    }
}

fn json_line(args: &Diff, shaders: Option<(&Shader, &Shader)>, comparison: &Comparison) -> Value {
    let mut line = json!({"ok": true, "old": args.old.to_string_lossy(), "new": args.new.to_string_lossy()});
    for (key, value) in json::comparison(comparison).as_object().into_iter().flatten() {
        line[key] = value.clone();
    }
    line["source"] = shaders.map(|(old, new)| sources::patch(old, new, [&args.old, &args.new])).into();
    line["controls"] = shaders.map(|(old, new)| json::controls(old, new)).into();
    line
}

/// A shader beside a PNG is drawn as that was: at its size, and with alpha if it has any. A value or a texture
/// that only the other side has a place for is left out.
fn picture(
    args: &Diff,
    side: &Side,
    other: &Side,
    size: Option<(u32, u32)>,
) -> Result<Image, screentone::Error> {
    let shader = match side {
        Side::Picture(image) => return Ok(image.clone()),
        Side::Shader(shader) => shader,
    };
    let takes = |shader: &Shader, name: &str| {
        let inputs = shader.inputs();
        inputs.get(name).is_some()
            || inputs.text(name).is_some()
            || shader.samplers().any(|sampler| sampler == name)
    };
    let applies = |name: &str| takes(shader, name) || !other.shader().is_some_and(|other| takes(other, name));
    let shader = args.loading.bind(shader.clone(), applies)?;
    let inputs = args.values.inputs_where(&shader, applies)?;
    report::diagnostics(&inputs.warnings());

    let mut drawing = args.drawing.clone();
    drawing.timeout.get_or_insert(TIMEOUT);
    if let Side::Picture(image) = other {
        let side = |pixels: u32| (f64::from(pixels) / drawing.scale).round().max(1.0) as u32;
        drawing.size.get_or_insert((side(image.width()), side(image.height())).into());
        drawing.alpha |= image.rgba().as_chunks::<4>().0.iter().any(|pixel| pixel[3] < u8::MAX);
    }
    // A picture that is given to both sides decides their size.
    drawing.size = drawing.size.or(size.filter(|_| !args.loading.has_inputs()).map(Into::into));
    let (builder, inputs) = drawing.prepare(inputs)?;
    builder.build()?.render(&inputs)
}
