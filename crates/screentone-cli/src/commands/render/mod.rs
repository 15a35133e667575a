//! The `render` command.

mod args;
mod numbered;

use std::io::IsTerminal;
use std::path::{Path, PathBuf};

use screentone::{Animation, Format, Inputs, NanPixels, Progress};

use crate::output::{Sources, is_standard_stream};
use crate::report::{self, Failure};
use crate::{interrupt, output, progress};
pub use args::Render;
use numbered::{Numbered, finished_length};

pub fn run(args: &Render) -> Result<(), Failure> {
    let path = args.output.clone().unwrap_or_else(|| {
        PathBuf::from(output::stem_of(&args.shader))
            .with_added_extension(args.format.unwrap_or(Format::Png).ending())
    });
    let format = args.format.map_or_else(|| Format::of_path(&path), Ok)?;
    if is_standard_stream(&path) && std::io::stdout().is_terminal() {
        return Err(Failure::Message(
            "standard output is a terminal; redirect it, or name a file with -o".into(),
        ));
    }
    let numbered = args.output.as_deref().and_then(|path| Numbered::parse(path, format));
    let moves = args.film.is_asked_for();
    if moves && numbered.is_none() && !format.holds_animation() && Numbered::is_imitated_by(&path) {
        let message = format!("`{}` has no place for a frame's number; write one as `%04d`", path.display());
        return Err(Failure::Message(message));
    }
    if !moves && (numbered.is_some() || (format.holds_animation() && format != Format::Rgba)) {
        return Err(Failure::Message("an animation needs a length; give --loop, or --duration S".into()));
    }
    let format = if moves && numbered.is_none() && format == Format::Png { Format::Apng } else { format };

    let shader = args.loading.load_and_warn(&args.shader)?;
    let animation = moves.then(|| args.film.animation(&shader)).transpose()?;
    let (builder, mut inputs) = args.drawing.prepare(args.values.inputs(&shader)?)?;
    if let Some(fps) = args.film.fps {
        inputs.set_frame_rate(fps)?;
    } else if args.values.step_rate.is_none() {
        // The film then keeps the pace of a still and of a page.
        inputs.set_step_rate(Inputs::DEFAULT_STEP_RATE)?;
    }
    let gauge = Progress::new();
    let storing = args.storing.output(format);
    let mut renderer = builder.count_nans(true).progress(&gauge).cancel(interrupt::switch()).build()?;
    let in_one_file = animation.as_ref().filter(|_| numbered.is_none());
    let notices = renderer.notices(&inputs, in_one_file, &storing)?;
    let about_options = [animation.as_ref().and_then(Animation::notice), idle_option(args, &inputs, moves)];
    notices.iter().map(String::as_str).chain(about_options.into_iter().flatten()).for_each(report::warning);

    let sources =
        Sources::of_shader(&args.shader, &shader).with(&args.values.file).with(args.loading.texture_files());
    let is_wanted = |path: &Path| !args.film.skip_existing || finished_length(path).is_none();
    let (width, height) = inputs.pixel_size();
    let written = match (numbered, animation) {
        (Some(name), Some(animation)) => {
            if args.film.skip_existing {
                name.check_sizes(animation.frames(), format, (width, height))?;
            }
            let frames: Vec<u32> = animation.frames().filter(|&frame| is_wanted(&name.path(frame))).collect();
            progress::show(&gauge, format!("{} frames", frames.len()), || {
                renderer.write_frames(&inputs, &animation, &frames, storing, |frame, fill| {
                    sources.write(&name.path(frame), fill)
                })
            })
        }
        _ if !is_standard_stream(&path) && !is_wanted(&path) => Ok(()),
        (_, animation) => {
            let label = animation
                .as_ref()
                .map_or(format!("{width}x{height}"), |film| format!("{} frames", film.frames().len()));
            progress::show(&gauge, label, || {
                sources.write(&path, |out| match &animation {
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
    let count = nans.count();
    let (x, y) = nans.first();
    let pixels = if count == 1 { "pixel has" } else { "pixels have" };
    let frame = if moves { format!(", in frame {}", nans.frame()) } else { String::new() };
    format!(
        "{count} {pixels} NaN, which is drawn as 0; the first is in column {x}, row {y} from the top{frame}"
    )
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
