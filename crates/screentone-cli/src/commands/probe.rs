//! The `probe` command.

use std::path::PathBuf;

use clap::{Args, ValueHint};
use screentone::inspect::{Call, Loop, Number, Place, Probe as Pixel, Step, Value};

use crate::options::{Inspecting, Loading, SHADER_HELP, Values};
use crate::output;
use crate::report::{self, Error, printable};

/// The significant digits of a value in the text. JSON has them all.
const DIGITS: usize = 5;
/// The turns of each loop, and the lines in all, that the text has.
const TEXT_TURNS: usize = 4;
const TEXT_VALUES: usize = 2000;
/// Deeper steps are not indented further.
const MAX_INDENT: usize = 24;

#[derive(Args)]
pub struct Probe {
    #[arg(help = SHADER_HELP, value_hint = ValueHint::FilePath)]
    shader: PathBuf,
    /// The pixel's column and row, from 0 at the top left
    #[arg(long, value_name = "X,Y", allow_hyphen_values = true, value_parser = pixel)]
    at: (u32, u32),
    /// Show this many turns of each loop, half from each end [default: 4, or 256 with --json]
    #[arg(long, value_name = "N")]
    turns: Option<usize>,
    /// Open calls this deep, and show deeper ones by their arguments and results alone; 1 opens only the entry
    #[arg(long, value_name = "N", conflicts_with = "json")]
    depth: Option<usize>,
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

fn pixel(text: &str) -> Result<(u32, u32), String> {
    let parse = |number: &str| number.trim().parse().ok();
    let pixel = text.split_once(',').and_then(|(x, y)| parse(x).zip(parse(y)));
    pixel.ok_or_else(|| {
        "a pixel is a column and a row, each a whole number from 0, such as 640,360".to_owned()
    })
}

pub fn run(args: &Probe) -> Result<(), Error> {
    args.loading.play_frames_at(args.inspecting.fps);
    let shader = args.loading.load(&args.shader)?;
    let (mut inspector, inputs) = args.inspecting.prepare(args.values.inputs_and_warn(&shader)?)?;
    if !args.json {
        inspector = inspector.turns(TEXT_TURNS);
    }
    if !args.json && args.turns.is_none() && args.depth.is_none() {
        inspector = inspector.max_values(TEXT_VALUES);
    }
    let (x, y) = args.at;
    let probe = args.turns.into_iter().fold(inspector, screentone::Inspector::turns).probe(&inputs, x, y)?;
    if args.json {
        return output::print(&format!("{}\n", probe.to_json()));
    }
    output::print(&printable(&text(&probe, args.depth.unwrap_or(usize::MAX))))?;
    for hazard in probe.hazards() {
        report::diagnostics(std::slice::from_ref(hazard.diagnostic()));
    }
    if probe.is_unfinished() {
        report::warning("the pixel was stopped, since it ran more loop iterations than --max-steps allows");
    }
    Ok(())
}

fn text(probe: &Pixel, depth: usize) -> String {
    let mut rows = Rows { pass: probe.pass(), rows: Vec::new() };
    rows.add(probe.steps(), 0, depth);
    let width = rows.rows.iter().map(|(place, _)| place.chars().count()).max().unwrap_or(0);
    let mut lines: Vec<String> =
        rows.rows.iter().map(|(place, text)| format!("{place:>width$}  {text}")).collect();
    if probe.omitted() > 0 {
        lines.push(format!("{} more values are left out; --turns shows more turns", probe.omitted()));
    }
    if let Some(nan) = probe.first_nan() {
        lines.push(format!("The first NaN is {}.", nan.origin()));
    }
    let (x, y) = probe.pixel();
    let colour = probe.color().map(|channel| Number::from(channel).to_string()).join(", ");
    let fate =
        if probe.is_discarded() { "is discarded".to_owned() } else { format!("has the colour ({colour})") };
    lines.push(format!("Pixel {x},{y} of {} {fate}.\n", probe.pass()));
    lines.join("\n")
}

/// Each row is a place and what happened there.
struct Rows<'a> {
    pass: &'a str,
    rows: Vec<(String, String)>,
}

impl Rows<'_> {
    fn push(&mut self, place: Option<&Place>, indent: usize, text: &str) {
        let shown = |place: &Place| {
            if *place.file == *self.pass { place.line.to_string() } else { place.to_string() }
        };
        self.rows.push((
            place.map(shown).unwrap_or_default(),
            format!("{}{text}", "  ".repeat(indent.min(MAX_INDENT))),
        ));
    }

    /// `depth` is how many more calls are opened.
    fn add(&mut self, steps: &[Step], indent: usize, depth: usize) {
        for step in steps {
            match step {
                Step::Value(value) => self.push(Some(&value.place), indent, &format!("{value:.DIGITS$}")),
                Step::Call(call) => self.add_call(call, indent, depth),
                Step::Loop(repeat) => self.add_loop(repeat, indent, depth),
            }
        }
    }

    fn add_call(&mut self, call: &Call, indent: usize, depth: usize) {
        let listed = |values: &[Value]| {
            values.iter().map(|value| format!("{value:.DIGITS$}")).collect::<Vec<_>>().join(", ")
        };
        let head = format!("{}({})", call.function, listed(&call.arguments));
        let result = listed(&call.result).replace("return = ", "").replace("return.", "");
        let gives = if result.is_empty() { result } else { format!("returns {result}") };
        if depth == 0 || call.steps.is_empty() {
            return self.push(Some(&call.place), indent, format!("{head} {gives}").trim_end());
        }
        self.push(Some(&call.place), indent, &head);
        self.add(&call.steps, indent + 1, depth - 1);
        if let Some(first) = call.result.first() {
            self.push(Some(&first.place), indent + 1, &gives);
        }
    }

    fn add_loop(&mut self, repeat: &Loop, indent: usize, depth: usize) {
        let count = repeat.count;
        self.push(
            Some(&repeat.place),
            indent,
            &format!("a loop of {count} turn{}", if count == 1 { "" } else { "s" }),
        );
        let spans = repeat
            .spans
            .iter()
            .map(|span| format!("{} from {:.DIGITS$} to {:.DIGITS$}", span.name, span.least, span.greatest));
        let mut summary = Some(spans.collect::<Vec<_>>().join(", ")).filter(|summary| !summary.is_empty());
        let mut next = 0;
        for turn in repeat.turns.iter().map(Some).chain([None]) {
            let number = turn.map_or(count, |turn| turn.number);
            if number > next {
                let skipped = if number - next == 1 {
                    format!("turn {next} is")
                } else {
                    format!("turns {next} to {} are", number - 1)
                };
                let summary = summary.take().map(|summary| format!(", with {summary}"));
                self.push(None, indent + 1, &format!("{skipped} left out{}", summary.unwrap_or_default()));
            }
            if let Some(turn) = turn {
                self.push(None, indent + 1, &format!("turn {number}"));
                self.add(&turn.steps, indent + 2, depth);
            }
            next = number.saturating_add(1);
        }
    }
}
