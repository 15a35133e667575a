//! The `atlas` command.

use std::path::PathBuf;

use clap::{Args, ValueHint};

use crate::options::{Loading, SHADER_HELP, Values};
use crate::output::{self, Sources, is_standard_stream};
use crate::report::Error;

#[derive(Args)]
pub struct Atlas {
    #[arg(help = SHADER_HELP, value_hint = ValueHint::FilePath)]
    shader: PathBuf,
    /// The name in the directive
    name: String,
    /// The file to write [default: NAME.png]
    #[arg(short, long, value_name = "FILE.png")]
    output: Option<PathBuf>,
    #[command(flatten)]
    values: Values,
    #[command(flatten)]
    loading: Loading,
}

pub fn run(args: &Atlas) -> Result<(), Error> {
    let shader = args.loading.load(&args.shader)?;
    let inputs = args.values.inputs_and_warn(&shader)?;
    let atlas = inputs.shader().atlas(&args.name)?;
    let path = args.output.clone().unwrap_or_else(|| format!("{}.png", args.name).into());
    if is_standard_stream(&path) || path.extension().is_some_and(|ending| !ending.eq_ignore_ascii_case("png"))
    {
        return Err(Error::Message(
            "an atlas goes to a .png file, and its metrics to standard output".into(),
        ));
    }
    let sources =
        Sources::of_shader(&args.shader, &shader).with(&args.values.file).with(args.loading.texture_files());
    sources.write(&path, |out| atlas.write_png(out))?;
    output::print(&format!("{}\n", atlas.metrics_json()))
}
