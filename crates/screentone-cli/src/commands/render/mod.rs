//! The `render` command.

mod args;
mod each;
mod maps;
mod numbered;
mod place;
mod scene;
mod watch;

use std::io::Write;
use std::path::Path;

use screentone::{
    Animation, Cancel, ErrorKind, Format, Inputs, Inspector, Map, NanPixels, Output, Progress, Renderer,
    Shader,
};

use crate::output::{Sources, is_standard_stream};
use crate::report::{self, Error};
use crate::{interrupt, progress};
pub use args::Render;
use args::Shown;
use numbered::finished_length;
use place::Place;

/// What goes in a file, and how that is stored.
struct Plan {
    animation: Option<Animation>,
    storing: Output,
}

impl Plan {
    fn new(args: &Render, inputs: &Inputs, format: Format, is_numbered: bool) -> Result<Self, Error> {
        // Raw pixels may be one picture or many, and are many if `-i` gives a clip or a sound to follow.
        let is_led = args.loading.has_inputs() && inputs.length().is_some();
        let is_film = format.holds_animation() && (format != Format::Rgba || is_led);
        let is_animated = args.film.is_asked_for() || is_numbered || is_film;
        let animation = if is_animated { Some(args.film.animation(inputs, format, is_led)?) } else { None };
        let mut storing = args.storing.output(format, args.loading.ffmpeg.as_ref());
        if maps::is_proof(args, inputs.shader()) && (args.storing.grey || args.storing.depth == Some(1)) {
            storing = storing.grey(false).depth(8);
        }
        Ok(Self { animation, storing })
    }

    /// Writes the still or the whole film as one file.
    fn write(
        &self,
        renderer: &mut Renderer,
        inputs: &Inputs,
        out: &mut dyn Write,
    ) -> Result<(), screentone::Error> {
        match &self.animation {
            Some(animation) => renderer.write_animation(inputs, animation, self.storing.clone(), out),
            None => renderer.write(inputs, self.storing.clone(), out),
        }
    }
}

fn is_wanted(args: &Render, path: &Path) -> bool {
    !args.film.skip_existing || finished_length(path).is_none()
}

pub fn run(args: &Render) -> Result<(), Error> {
    if args.watch { watch::run(args) } else { draw(args, interrupt::switch()) }
}

fn draw(args: &Render, cancel: &Cancel) -> Result<(), Error> {
    args.loading.play_frames_at(args.film.fps);
    if args.each.is_some() {
        args.loading.expect_more_pictures();
    }
    let place = place::of(args)?;
    let wants_all_maps = args.loading.leave_all_maps_to_caller();
    let shader = scene::load_or_shader(args)?;
    let pictures =
        if wants_all_maps { maps::each_map(args, &shader, &place.path)? } else { vec![(shader, place)] };
    for (index, (shader, place)) in pictures.into_iter().enumerate() {
        draw_one(args, shader, place, index == 0, cancel)?;
    }
    Ok(())
}

/// What holds for the shader and the options is said only for the first of several maps.
fn draw_one(
    args: &Render,
    mut shader: Shader,
    place: Place,
    is_first: bool,
    cancel: &Cancel,
) -> Result<(), Error> {
    let Place { path, format, numbered } = place;
    if let Some(Shown { name, file, line }) = &args.show {
        shader = shader.showing(name, file.as_deref(), *line)?;
    }
    let given = args.values.inputs(&shader)?;
    // The rows may mend what the shader is warned of, so each is left to say what still holds.
    if is_first && args.each.is_none() {
        report::diagnostics(&given.warnings());
    }
    let (builder, mut inputs) = args.drawing.prepare(given)?;
    let plan = Plan::new(args, &inputs, format, numbered.is_some())?;
    let Plan { animation, storing } = &plan;
    let is_animated = animation.is_some();
    if let Some(fps) = args.film.fps {
        inputs.set_frame_rate(fps)?;
    } else if args.values.step_rate.is_none() && !inputs.has_clip_rate() {
        // The film then keeps the pace of a still and of a page.
        inputs.set_step_rate(Inputs::DEFAULT_STEP_RATE)?;
    }
    let gauge = Progress::new();
    let mut renderer = builder.count_nans(true).progress(&gauge).cancel(cancel).build()?;
    let in_one_file = if numbered.is_none() { animation.as_ref() } else { None };
    let notices = renderer.notices(&inputs, in_one_file, storing)?;
    if is_first {
        let others =
            [animation.as_ref().and_then(Animation::notice), idle_option(args, &inputs, is_animated)];
        notices.iter().map(String::as_str).chain(others.into_iter().flatten()).for_each(report::warning);
    }
    report::refuse_denied_warnings()?;

    let sources =
        Sources::of_shader(&args.shader, &shader).with(&args.values.file).with(args.loading.texture_files());
    if let Some(rows) = &args.each {
        return each::run(args, rows, &path, &inputs, &mut renderer, &sources.with([rows]));
    }
    let (width, height) = inputs.pixel_size();
    if let Some(name) = &numbered
        && let Some(animation) = &animation
    {
        if args.film.skip_existing {
            name.check_sizes(animation.frames(), format, (width, height))?;
        }
        let frames: Vec<u32> =
            animation.frames().filter(|&frame| is_wanted(args, &name.path(frame))).collect();
        progress::show(&gauge, format!("{} frames", frames.len()), || {
            renderer.write_frames(&inputs, animation, &frames, storing.clone(), |frame, fill| {
                sources.write(&name.path(frame), fill)
            })
        })?;
    } else if is_standard_stream(&path) || is_wanted(args, &path) {
        let label = match &animation {
            Some(film) => format!("{} frames", film.frames().len()),
            None => format!("{width}x{height}"),
        };
        let mut is_denied = false;
        let written = progress::show(&gauge, label, || {
            sources.write(&path, |out| {
                plan.write(&mut renderer, &inputs, out)?;
                // NaN is known only now. If its warning is denied, this error keeps the old file.
                is_denied = report::denies_warnings() && renderer.nan_pixels().is_some();
                if is_denied {
                    return Err(screentone::Error::new(ErrorKind::Output, "the picture has NaN"));
                }
                Ok(())
            })
        });
        if !is_denied {
            written?;
        }
    }
    if let Some(nans) = renderer.nan_pixels() {
        report::warning(&nan_warning(
            nans,
            &args.drawing.inspector().cancel(cancel),
            &inputs,
            animation.as_ref(),
        ));
    }
    Ok(())
}

pub fn nan_warning(
    nans: NanPixels,
    inspector: &Inspector,
    start: &Inputs,
    animation: Option<&Animation>,
) -> String {
    let count = nans.count();
    let (x, y) = nans.first();
    let pixels = if count == 1 { "pixel has" } else { "pixels have" };
    let frame = if animation.is_some() { format!(", in frame {}", nans.frame()) } else { String::new() };
    let inputs = animation.map_or(start.clone(), |animation| animation.inputs(start, nans.frame()));
    // The picture is written by now, so a search that fails or is interrupted only leaves the origin out.
    let found = inspector.nan_origin(&inputs, x, y).ok().flatten();
    let origin = found.map(|hazard| format!(", and comes from {}", hazard.origin())).unwrap_or_default();
    format!(
        "{count} {pixels} NaN, which is drawn as 0; the first is in column {x}, row {y} from the top{frame}{origin}"
    )
}

/// A warning about an option that has no effect, since the user would otherwise wonder why.
fn idle_option(args: &Render, inputs: &Inputs, is_animated: bool) -> Option<&'static str> {
    let is_material = inputs.shader().language() == screentone::Language::Material;
    // Rows may give values that move.
    let has_clock = args.each.is_some()
        || !is_material
        || inputs.shader().period().is_some()
        || inputs.length().is_some();
    let joins = args.values.transition.or(args.values.hold);
    let shader = inputs.shader();
    // A preset lacks no picture, and so has no warning of its own, since it falls back on a test card.
    let is_half_given =
        shader.is_transition() && args.loading.has_inputs() && shader.free_inputs().count() == 1;
    if shader.is_scene() && (is_animated || inputs.time() != 0.0) {
        scene::idle_clock(shader)
    } else if is_half_given && inputs.warnings().is_empty() {
        Some("the transition has only one picture or clip, so it ends on a test card; give another with -i")
    } else if !has_clock && is_animated && !inputs.has_moving_values() {
        Some("every frame is the same, because the material has no uniform named `phase`")
    } else if !has_clock && inputs.time() != 0.0 && !inputs.has_moving_values() {
        Some("--time changes nothing, because the material has no uniform named `phase`")
    } else if args.loading.styles_normals()
        && shader.map() != Some(Map::Normal)
        && !args.loading.names_all_maps()
    {
        Some("--normal-strength and --directx change only a normal map; add `--map normal`")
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
