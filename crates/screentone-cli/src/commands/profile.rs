//! The `profile` command.

use std::path::PathBuf;

use clap::{Args, ValueHint};
use screentone::inspect::{self, LineShare};

use crate::options::{Inspecting, Loading, SHADER_HELP, Values};
use crate::output::{self, Sources};
use crate::report::{Error, printable};

/// The text leaves out what has less than this share, with all that it calls.
const LEAST_SHARE: f64 = 0.005;
const MAX_ROWS: usize = 30;
const MAX_TEXT_CHARACTERS: usize = 72;

#[derive(Args)]
pub struct Profile {
    #[arg(help = SHADER_HELP, value_hint = ValueHint::FilePath)]
    shader: PathBuf,
    /// Write a heat map of the work of each pixel to this PNG
    #[arg(short, long, value_name = "HEAT.png", value_parser = png)]
    output: Option<PathBuf>,
    /// Print one line of JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    values: Values,
    #[command(flatten)]
    inspecting: Inspecting,
    #[command(flatten)]
    loading: Loading,
}

fn png(text: &str) -> Result<PathBuf, &'static str> {
    if text.to_ascii_lowercase().ends_with(".png") {
        Ok(text.into())
    } else {
        Err("a heat map is a PNG, so its name ends in .png")
    }
}

pub fn run(args: &Profile) -> Result<(), Error> {
    args.loading.play_frames_at(args.inspecting.fps);
    let shader = args.loading.load(&args.shader)?;
    let (inspector, inputs) = args.inspecting.prepare(args.values.inputs_and_warn(&shader)?)?;
    let sources =
        Sources::of_shader(&args.shader, &shader).with(&args.values.file).with(args.loading.texture_files());
    let destination = args.output.as_deref().map(|path| sources.destination(path)).transpose()?;
    let profile = inspector.profile(&inputs)?;
    if let Some(destination) = destination {
        destination.write(|out| profile.heat_map()?.write_png(out))?;
    }
    output::print(&if args.json { format!("{}\n", profile.to_json()) } else { printable(&text(&profile)) })
}

fn text(profile: &inspect::Profile) -> String {
    let shares = |total: f64, own: f64| format!("{:5.1}% {:5.1}%", 100.0 * total, 100.0 * own);
    let mut rows = vec![format!(
        "A pixel takes the work of {:.0} additions on average, and {:.0} at most.",
        profile.mean(),
        profile.peak()
    )];

    let functions =
        profile.functions().iter().filter(|function| function.total >= LEAST_SHARE).take(MAX_ROWS);
    for (index, function) in functions.enumerate() {
        if index == 0 {
            rows.push("\n total    own    calls  function".to_owned());
        }
        rows.push(format!(
            "{} {:8.1}  {} ({})",
            shares(function.total, function.share),
            function.calls,
            function.name,
            function.place
        ));
    }

    let mut lines: Vec<&LineShare> =
        profile.lines().iter().filter(|line| line.total >= LEAST_SHARE).collect();
    lines.sort_by(|a, b| b.total.total_cmp(&a.total));
    lines.truncate(MAX_ROWS);
    let width = lines.iter().map(|line| line.place.to_string().chars().count()).max().unwrap_or(0);
    rows.push("\n total    own  line".to_owned());
    for line in lines {
        let more = if line.text.chars().count() > MAX_TEXT_CHARACTERS { "…" } else { "" };
        rows.push(format!(
            "{}  {:width$}  {:.MAX_TEXT_CHARACTERS$}{more}",
            shares(line.total, line.share),
            line.place.to_string(),
            line.text
        ));
    }
    rows.join("\n") + "\n"
}
