//! The `render` command.

mod args;
mod numbered;

use std::io::IsTerminal;
use std::path::{Path, PathBuf};

use screentone::{Format, Inputs, NanPixels, Progress};

use crate::args::is_standard_stream;
use crate::commands::load;
use crate::report::{self, Failure};
use crate::{interrupt, output, progress};
pub use args::Render;
use numbered::Numbered;

pub fn run(args: &Render) -> Result<(), Failure> {
    let path = args.output.clone().unwrap_or_else(|| {
        PathBuf::from(output::stem_of(&args.shader))
            .with_added_extension(args.format.unwrap_or(Format::Png).ending())
    });
    let format = args.format.map_or_else(|| format_of(&path), Ok)?;
    if is_standard_stream(&path) && std::io::stdout().is_terminal() {
        return Err(Failure::Message(
            "standard output is a terminal; redirect it, or name a file with -o".into(),
        ));
    }
    let (numbered, moves) = (args.output.as_deref().and_then(Numbered::parse), args.film.is_asked_for());
    if !moves && (numbered.is_some() || (format.holds_animation() && format != Format::Rgba)) {
        return Err(Failure::Message("an animation needs a length; give --loop, or --duration S".into()));
    }
    let format = if moves && numbered.is_none() && format == Format::Png { Format::Apng } else { format };

    let shader = load(&args.loading, &args.shader)?;
    let animation = moves.then(|| args.film.animation(&shader)).transpose()?;
    let (builder, mut inputs) = args.drawing.prepare(args.values.inputs(&shader)?)?;
    if let Some(fps) = args.film.fps {
        inputs.set_frame_rate(fps)?;
    }
    let (gauge, storing) = (Progress::new(), args.storing.output(format));
    let mut renderer = builder.count_nans(true).progress(&gauge).cancel(interrupt::switch()).build()?;
    let in_one_file = animation.as_ref().filter(|_| numbered.is_none());
    let notices = renderer.notices(&inputs, in_one_file, &storing)?;
    notices.iter().map(String::as_str).chain(idle_option(args, &inputs, moves)).for_each(report::warning);

    let sources = output::sources(&args.shader, &shader, &args.values, &args.loading);
    // Files are renamed into place, so one that has anything in it is whole.
    let is_wanted = |path: &Path| {
        !(args.film.skip_existing && path.metadata().is_ok_and(|file| file.is_file() && file.len() > 0))
    };
    let (width, height) = inputs.pixel_size();
    let written = match (numbered, animation) {
        (Some(name), Some(animation)) => {
            let frames: Vec<u32> = animation.frames().filter(|&frame| is_wanted(&name.path(frame))).collect();
            progress::show(&gauge, format!("{} frames", frames.len()), || {
                renderer.write_frames(&inputs, &animation, &frames, storing, |frame, fill| {
                    output::spare_all(&sources, &name.path(frame))?;
                    output::write(&name.path(frame), fill)
                })
            })
        }
        _ if !is_standard_stream(&path) && !is_wanted(&path) => Ok(()),
        (_, animation) => {
            output::spare_all(&sources, &path)?;
            let label = animation
                .as_ref()
                .map_or(format!("{width}x{height}"), |film| format!("{} frames", film.frames().len()));
            progress::show(&gauge, label, || {
                output::write(&path, |out| match &animation {
                    Some(animation) => renderer.write_animation(&inputs, animation, storing, out),
                    None => renderer.write(&inputs, storing, out),
                })
            })
        }
    };
    if let (Ok(()), Some(nans)) = (&written, renderer.nan_pixels()) {
        report::warning(&nan_warning(nans, moves));
    }
    written
}

fn nan_warning(nans: NanPixels, moves: bool) -> String {
    let (count, (x, y)) = (nans.count(), nans.first());
    let pixels = if count == 1 { "pixel has" } else { "pixels have" };
    let frame = if moves { format!(", in frame {}", nans.frame()) } else { String::new() };
    format!(
        "{count} {pixels} NaN, which is drawn as 0; the first is in column {x}, row {y} from the top{frame}"
    )
}

fn format_of(path: &Path) -> Result<Format, Failure> {
    let Some(ending) = path.extension().map(|ending| ending.to_string_lossy()) else {
        return Ok(Format::Png);
    };
    Format::of_ending(&ending).ok_or_else(|| {
        let endings: Vec<_> = Format::all().map(|format| format!(".{}", format.ending())).collect();
        Failure::Message(format!("cannot write a `.{ending}` file; the endings are {}", endings.join(", ")))
    })
}

fn idle_option(args: &Render, inputs: &Inputs, moves: bool) -> Option<&'static str> {
    let is_material = inputs.shader().language() == screentone::Language::Material;
    let has_clock = !is_material || inputs.shader().period().is_some();
    match (has_clock, moves) {
        (false, true) => Some("every frame is the same, because the material has no uniform named `phase`"),
        (false, false) if inputs.time() != 0.0 => {
            Some("--time changes nothing, because the material has no uniform named `phase`")
        }
        (_, false) if is_material && args.film.fps.is_some() => {
            Some("--fps changes nothing without --duration, --loop or --frames")
        }
        _ => None,
    }
}
