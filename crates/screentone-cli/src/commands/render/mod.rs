//! The `render` command.

mod args;
mod numbered;

use std::io::IsTerminal;
use std::path::{Path, PathBuf};

use screentone::{Animation, Format, Inputs, NanPixels, Progress};

use crate::output::{Sources, is_standard_stream};
use crate::report::{self, Error};
use crate::{interrupt, output, progress};
pub use args::Render;
use numbered::{Numbered, finished_length};

/// Where a render goes, and in what format.
struct Place {
    path: PathBuf,
    format: Format,
    /// The pattern that `path` is, if each frame gets a file of its own.
    numbered: Option<Numbered>,
}

/// Works out the output from the options, and refuses any that do not fit together before a shader is compiled.
fn place(args: &Render) -> Result<Place, Error> {
    let path = args.output.clone().unwrap_or_else(|| {
        PathBuf::from(output::stem_of(&args.shader))
            .with_added_extension(args.format.unwrap_or(Format::Png).ending())
    });
    let format = match args.format {
        Some(format) => format,
        None => Format::of_path(&path)?,
    };
    if is_standard_stream(&path) && std::io::stdout().is_terminal() {
        return Err(Error::Message(
            "standard output is a terminal; redirect it, or name a file with -o".into(),
        ));
    }
    let numbered = args.output.as_deref().and_then(|path| Numbered::parse(path, format));
    if args.film.is_asked_for()
        && numbered.is_none()
        && !format.holds_animation()
        && Numbered::is_imitated_by(&path)
    {
        let message = format!("`{}` has no place for a frame's number; write one as `%04d`", path.display());
        return Err(Error::Message(message));
    }
    let is_one_film = args.film.is_asked_for() && numbered.is_none();
    let format = if is_one_film && format == Format::Png { Format::Apng } else { format };
    Ok(Place { path, format, numbered })
}

pub fn run(args: &Render) -> Result<(), Error> {
    args.loading.play_frames_at(args.film.fps);
    let Place { path, format, numbered } = place(args)?;
    let shader = args.loading.load(&args.shader)?;
    let (builder, mut inputs) = args.drawing.prepare(args.values.inputs_and_warn(&shader)?)?;
    // Raw pixels may be one picture or many, and are many if `-i` gives a clip or a sound to follow.
    let is_led = args.loading.has_inputs() && inputs.length().is_some();
    let is_film = format.holds_animation() && (format != Format::Rgba || is_led);
    let is_animated = args.film.is_asked_for() || numbered.is_some() || is_film;
    let animation = if is_animated { Some(args.film.animation(&inputs, format, is_led)?) } else { None };
    if let Some(fps) = args.film.fps {
        inputs.set_frame_rate(fps)?;
    } else if args.values.step_rate.is_none() && !inputs.has_clip_rate() {
        // The film then keeps the pace of a still and of a page.
        inputs.set_step_rate(Inputs::DEFAULT_STEP_RATE)?;
    }
    let gauge = Progress::new();
    let storing = args.storing.output(format, args.loading.ffmpeg.as_ref());
    let mut renderer = builder.count_nans(true).progress(&gauge).cancel(interrupt::switch()).build()?;
    let in_one_file = if numbered.is_none() { animation.as_ref() } else { None };
    for notice in renderer.notices(&inputs, in_one_file, &storing)? {
        report::warning(&notice);
    }
    if let Some(notice) = animation.as_ref().and_then(Animation::notice) {
        report::warning(notice);
    }
    if let Some(notice) = idle_option(args, &inputs, is_animated) {
        report::warning(notice);
    }

    let sources =
        Sources::of_shader(&args.shader, &shader).with(&args.values.file).with(args.loading.texture_files());
    let is_wanted = |path: &Path| !args.film.skip_existing || finished_length(path).is_none();
    let (width, height) = inputs.pixel_size();
    if let Some(name) = &numbered
        && let Some(animation) = &animation
    {
        if args.film.skip_existing {
            name.check_sizes(animation.frames(), format, (width, height))?;
        }
        let frames: Vec<u32> = animation.frames().filter(|&frame| is_wanted(&name.path(frame))).collect();
        progress::show(&gauge, format!("{} frames", frames.len()), || {
            renderer.write_frames(&inputs, animation, &frames, storing, |frame, fill| {
                sources.write(&name.path(frame), fill)
            })
        })?;
    } else if is_standard_stream(&path) || is_wanted(&path) {
        let label = match &animation {
            Some(film) => format!("{} frames", film.frames().len()),
            None => format!("{width}x{height}"),
        };
        progress::show(&gauge, label, || {
            sources.write(&path, |out| match &animation {
                Some(animation) => renderer.write_animation(&inputs, animation, storing, out),
                None => renderer.write(&inputs, storing, out),
            })
        })?;
    }
    if let Some(nans) = renderer.nan_pixels() {
        report::warning(&nan_warning(nans, is_animated));
    }
    Ok(())
}

fn nan_warning(nans: NanPixels, is_animated: bool) -> String {
    let count = nans.count();
    let (x, y) = nans.first();
    let pixels = if count == 1 { "pixel has" } else { "pixels have" };
    let frame = if is_animated { format!(", in frame {}", nans.frame()) } else { String::new() };
    format!(
        "{count} {pixels} NaN, which is drawn as 0; the first is in column {x}, row {y} from the top{frame}"
    )
}

/// A warning about an option that has no effect, since the user would otherwise wonder why.
fn idle_option(args: &Render, inputs: &Inputs, is_animated: bool) -> Option<&'static str> {
    let is_material = inputs.shader().language() == screentone::Language::Material;
    let has_clock = !is_material || inputs.shader().period().is_some();
    let joins = args.values.transition.or(args.values.hold);
    let shader = inputs.shader();
    // A preset lacks no picture, and so has no warning of its own, since it falls back on a test card.
    let is_half_given =
        shader.is_transition() && args.loading.has_inputs() && shader.free_inputs().count() == 1;
    if is_half_given && inputs.warnings().is_empty() {
        Some("the transition has only one picture or clip, so it ends on a test card; give another with -i")
    } else if !has_clock && is_animated && !inputs.has_moving_values() {
        Some("every frame is the same, because the material has no uniform named `phase`")
    } else if !has_clock && inputs.time() != 0.0 && !inputs.has_moving_values() {
        Some("--time changes nothing, because the material has no uniform named `phase`")
    } else if !is_animated && inputs.has_sweeps() {
        Some("a still has only the first value of A..B; --duration or --loop makes a film")
    } else if joins.is_some() && !inputs.shader().is_transition() {
        Some("--transition and --hold change nothing, because the shader is no transition")
    } else if is_material && !is_animated && args.film.fps.is_some() {
        Some("--fps changes nothing without --duration, --loop or --frames")
    } else {
        None
    }
}
