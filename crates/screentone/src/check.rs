//! Whether a picture tiles and loops, and what a pixel costs.

use std::time::{Duration, Instant};

use screentone_check::{self as check, Limits, Span, Tiling};
use screentone_cpu as cpu;
use screentone_ir::{Channel, Pass, Shape, Wrap};
use screentone_load::Clock;

use crate::process::{on_pool, spare_pool};
use crate::{Animation, Cancel, Control, Error, ErrorKind, Inputs, Map, Renderer, Shader, render};

/// A slider with more steps than this is not searched.
const MAX_STEPS: f64 = 4096.0;
/// A picture is enlarged to this many pixels at most, to match the texels of an image.
const MAX_ENLARGED_SIDE: f64 = 4096.0;

/// Checks that pictures join at their edges, and that loops end as they start.
///
/// ```
/// use screentone::{Checker, Shader};
///
/// let mut inputs = Shader::preset("halftone_dots")?.inputs();
/// assert!(Checker::new().tile(&inputs)?.is_proved());
/// assert!(!Checker::new().tile(inputs.set("density", 6.25)?)?.is_seamless());
/// assert!(Checker::new().looping(&inputs)?.is_seamless());
/// # Ok::<(), screentone::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Checker {
    timeout: Duration,
    cancel: Cancel,
}

/// What a [`Checker`] found.
#[derive(Clone, Debug, PartialEq)]
pub struct Verdict {
    seams: Vec<Seam>,
    is_proved: bool,
}

/// The worst point of a join that shows.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Seam(check::Seam, Option<Map>);

/// Two ends that should meet.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Join {
    /// The right edge and the left.
    LeftRight,
    /// The top edge and the bottom.
    TopBottom,
    /// The end of the period and its start.
    EndStart,
}

impl Verdict {
    /// Whether there is no seam.
    pub fn is_seamless(&self) -> bool {
        self.seams.is_empty()
    }

    /// Whether the ends were shown to be one expression. Otherwise the verdict comes from samples.
    pub fn is_proved(&self) -> bool {
        self.is_proved
    }

    /// The seams, of which there is one for each join that shows.
    pub fn seams(&self) -> &[Seam] {
        &self.seams
    }

    /// Checks each of a shader's pictures in turn.
    fn of_each(
        inputs: &Inputs,
        check: impl Fn(&Inputs) -> Result<check::Verdict, Error>,
    ) -> Result<Self, Error> {
        let mut whole = Self { seams: Vec::new(), is_proved: true };
        for inputs in pictures(inputs)? {
            let verdict = check(&inputs)?;
            whole.seams.extend(verdict.seams.into_iter().map(|seam| Seam(seam, inputs.shader().map())));
            whole.is_proved &= verdict.is_proved;
        }
        Ok(whole)
    }
}

impl Seam {
    /// Which ends do not meet.
    pub fn join(self) -> Join {
        match self.0.span {
            Span::Width => Join::LeftRight,
            Span::Height => Join::TopBottom,
            Span::Period => Join::EndStart,
        }
    }

    /// Which map has it, in a material that has more than its colour.
    pub fn map(self) -> Option<Map> {
        self.1
    }

    /// The largest jump in one channel, in levels of 255.
    pub fn jump(self) -> u8 {
        self.0.levels
    }

    /// Where that is: (0, 0) is the picture's bottom left and (1, 1) its top right.
    pub fn uv(self) -> (f64, f64) {
        self.0.uv.into()
    }
}

impl std::fmt::Display for Seam {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let jump = self.jump();
        let (u, v) = self.uv();
        if let Some(map) = self.map() {
            write!(f, "in the {map}, ")?;
        }
        match self.join() {
            Join::LeftRight => write!(f, "the right edge is off the left by {jump} of 255 at v = {v:.3}"),
            Join::TopBottom => write!(f, "the top edge is off the bottom by {jump} of 255 at u = {u:.3}"),
            Join::EndStart => write!(f, "the end is off the start by {jump} of 255 at uv = {u:.3},{v:.3}"),
        }
    }
}

impl Default for Checker {
    fn default() -> Self {
        Self { timeout: Duration::from_secs(10), cancel: Cancel::new() }
    }
}

impl Checker {
    /// A checker that allows 10 s a picture.
    pub fn new() -> Self {
        Self::default()
    }

    /// Ends a check with the code `TIMEOUT` once one of its pictures has taken this long.
    pub fn timeout(self, timeout: Duration) -> Self {
        Self { timeout, ..self }
    }

    /// Lets `cancel` stop its checks.
    pub fn cancel(self, cancel: &Cancel) -> Self {
        Self { cancel: cancel.clone(), ..self }
    }

    /// Whether the picture joins copies of itself, across and up. So must each of a material's maps, unless one of them
    /// has been chosen.
    pub fn tile(&self, inputs: &Inputs) -> Result<Verdict, Error> {
        Verdict::of_each(inputs, |inputs| self.tile_picture(inputs))
    }

    fn tile_picture(&self, inputs: &Inputs) -> Result<check::Verdict, Error> {
        let verdict = match self.tiling(inputs)? {
            Some(tiling) => {
                on_pool(spare_pool()?, || tiling.check(inputs.size().into(), &inputs.words(), self.limits()))
            }
            None => check::tiling_of_pixels(
                inputs.size().0 as usize,
                &pixels(&mut self.renderer(inputs)?, inputs)?,
            ),
        };
        let mut verdict = verdict.map_err(|error| self.explain(inputs.shader(), &error))?;
        for span in [Span::Width, Span::Height] {
            if !verdict.is_proved && verdict.seams.iter().all(|seam| seam.span != span) {
                verdict.seams.extend(self.seam_of_an_image(inputs, span)?);
            }
        }
        Ok(verdict)
    }

    /// If the shader repeats an image that does not tile, this draws it with a pixel for each texel, where no blend
    /// hides the image's edge, and sees whether that edge lies on the join.
    fn seam_of_an_image(&self, inputs: &Inputs, span: Span) -> Result<Option<check::Seam>, Error> {
        let axis = if span == Span::Height { 1 } else { 0 };
        let Some(texels) = sizes_of_seamed_images(inputs, span)?.iter().map(|size| size[axis]).min() else {
            return Ok(None);
        };

        let sides = <[u32; 2]>::from(inputs.size()).map(f64::from);
        let largest_scale = (MAX_ENLARGED_SIDE / sides[0].max(sides[1])).max(1.0);
        let mut matched = inputs.clone();
        matched.set_scale((f64::from(texels) / sides[axis]).min(largest_scale))?;
        let picture = self.renderer(inputs)?.render(&matched)?;
        let size = [picture.width(), picture.height()];
        let colours = picture.rgba().as_chunks().0;
        let pixel = |[x, y]: [u32; 2]| colours[(size[1] - 1 - y) as usize * size[0] as usize + x as usize];
        Ok(check::abrupt_join(span, size, pixel))
    }

    /// Each slider's name, and the steps at which the picture tiles while the other values stay as they are.
    /// A slider is left out if it has more than 4,096 steps, or if they take longer than the timeout together.
    pub fn tiling_steps(&self, inputs: &Inputs) -> Result<Vec<(String, Vec<f64>)>, Error> {
        let tilings: Option<Vec<Tiling>> =
            pictures(inputs)?.iter().map(|inputs| self.tiling(inputs)).collect::<Result<_, _>>()?;
        // A probe of the edges is blind to an image's own seam, which its filter blends over.
        let has_seamed_image = !sizes_of_seamed_images(inputs, Span::Width)?.is_empty()
            || !sizes_of_seamed_images(inputs, Span::Height)?.is_empty();
        let mut sliders = Vec::new();
        'sliders: for control in inputs.shader().controls() {
            let Some(steps) = steps_of(control) else { continue };
            let mut moved = inputs.clone();
            let mut seamless = Vec::new();
            let start = Instant::now();
            for step in steps {
                if start.elapsed() > self.timeout {
                    continue 'sliders;
                }
                let words = moved.set(control.name(), step)?.words();
                let joins = match &tilings {
                    Some(tilings) => {
                        let joins =
                            |tiling: &Tiling| tiling.joins(inputs.size().into(), &words, self.limits());
                        let all_join = || tilings.iter().map(joins).find(|joins| !matches!(joins, Ok(true)));
                        let joins = on_pool(spare_pool()?, all_join).unwrap_or(Ok(true));
                        joins.map_err(|error| self.explain(inputs.shader(), &error))?
                            && (!has_seamed_image || self.tile(&moved)?.is_seamless())
                    }
                    None => self.tile(&moved)?.is_seamless(),
                };
                if joins {
                    seamless.push(step);
                }
            }
            sliders.push((control.name().to_owned(), seamless));
        }
        Ok(sliders)
    }

    /// Whether the picture just before its clock wraps is the picture just after. The time that is set does
    /// not matter. A shader with no [`period`](Shader::period) is refused.
    pub fn looping(&self, inputs: &Inputs) -> Result<Verdict, Error> {
        Verdict::of_each(inputs, |inputs| self.loop_picture(inputs))
    }

    fn loop_picture(&self, inputs: &Inputs) -> Result<check::Verdict, Error> {
        let shader = inputs.shader();
        let period = shader.period().ok_or_else(|| {
            let hint =
                "GLSL and extended materials declare one with `@loop`, and others move a uniform named `phase`";
            Error::new(ErrorKind::Input, format!("`{}` has no period to check; {hint}", shader.name()))
        })?;
        let start = rewound(inputs)?;
        let words_at = |share: f64| later(&start, share * period).words();
        let verdict = if let Some(pass) = lone_pass(inputs) {
            on_pool(spare_pool()?, || check::looping(&pass, inputs.size().into(), words_at, self.limits()))
        } else {
            let film = Animation::looping(shader, inputs.frame_rate())?;
            let mut renderer = self.renderer(inputs)?;
            let mut frame = |number| pixels(&mut renderer, &film.inputs(&start, number));
            let last = film.frames().end - 1;
            let first = frame(0)?;
            let second = frame(last.min(1))?;
            check::looping_of_frames(
                inputs.size().0 as usize,
                [frame(last.saturating_sub(1))?, frame(last)?, first, second],
            )
        };
        verdict.map_err(|error| self.explain(inputs.shader(), &error))
    }

    fn tiling(&self, inputs: &Inputs) -> Result<Option<Tiling>, Error> {
        let Some(pass) = lone_pass(inputs) else { return Ok(None) };
        let tiling = Tiling::new(&pass).map_err(|error| self.explain(inputs.shader(), &error))?;
        Ok(Some(tiling))
    }

    fn renderer(&self, inputs: &Inputs) -> Result<Renderer, Error> {
        Renderer::builder(inputs.shader()).timeout(self.timeout).cancel(&self.cancel).build()
    }

    fn limits(&self) -> Limits<'_> {
        Limits { cancel: &self.cancel.0, timeout: self.timeout }
    }

    fn explain(&self, shader: &Shader, error: &cpu::Error) -> Error {
        match error {
            cpu::Error::Cancelled if !self.cancel.is_cancelled() => {
                let seconds = self.timeout.as_secs_f64();
                Error::new(
                    ErrorKind::Timeout,
                    format!("the check passed its timeout of {seconds} s a picture"),
                )
            }
            // The pixel's column and row are those of a slice, and would mean nothing to the user.
            cpu::Error::Steps { limit, location, .. } => {
                let error = Error::new(
                    ErrorKind::LoopSteps,
                    format!("a pixel ran more than {limit} loop iterations"),
                );
                let project = shader.project();
                project.place_error(project.pipeline.buffers.len(), error.at_location(*location))
            }
            _ => render::cpu_error(error),
        }
    }
}

/// The inputs of each picture that must join. A normal map joins just when its height does.
fn pictures(inputs: &Inputs) -> Result<Vec<Inputs>, Error> {
    let shader = inputs.shader();
    match shader.map() {
        Some(Map::Normal) => Ok(vec![inputs.with_map(Map::Height)?]),
        None if shader.maps().count() > 1 => {
            shader.maps().filter(|&map| map != Map::Normal).map(|map| inputs.with_map(map)).collect()
        }
        _ => Ok(vec![inputs.clone()]),
    }
}

/// The size of each image that the shader repeats, and that does not join itself along a span.
fn sizes_of_seamed_images(inputs: &Inputs, span: Span) -> Result<Vec<[u32; 2]>, Error> {
    let moment = inputs.shown()?;
    let channels = moment.pipeline.passes().flat_map(|pass| pass.channels.iter().flatten());
    let images = channels.filter(|channel| channel.wrap == Wrap::Repeat).filter_map(Channel::texture);
    let sizes = images.filter(|image| image.shape() == Shape::Flat).filter_map(|image| {
        let size = [image.width(), image.height()];
        let texel = |[x, y]: [u32; 2]| image.texels().rgba8((y * size[0] + x) as usize);
        check::abrupt_join(span, size, texel).map(|_| size)
    });
    Ok(sizes.collect())
}

/// The one pass of a shader that can be drawn at any place and time. Others are checked by their pixels and frames.
fn lone_pass(inputs: &Inputs) -> Option<Pass> {
    if inputs.shader.is_scene() {
        return None;
    }
    #[cfg(feature = "glsl")]
    if inputs.shader.programme().plays() {
        return None;
    }
    let pass = inputs.moment().pipeline.image.clone();
    let reads_only_textures = pass.channels.iter().flatten().all(|channel| channel.texture().is_some());
    if reads_only_textures { Some(pass) } else { None }
}

fn pixels(renderer: &mut Renderer, inputs: &Inputs) -> Result<Vec<[u8; 4]>, Error> {
    Ok(renderer.render(inputs.clone().set_scale(1.0)?)?.rgba().as_chunks().0.into())
}

fn later(inputs: &Inputs, seconds: f64) -> Inputs {
    let mut later = inputs.clone();
    later.elapsed += seconds;
    later
}

/// The inputs at the moment that their clock wraps.
fn rewound(inputs: &Inputs) -> Result<Inputs, Error> {
    let mut start = inputs.clone();
    start.set_time(0.0)?;
    start.timeline.release_clock();
    if let Some(Clock::Control { index, .. }) = inputs.shader().project().clock {
        let control = &inputs.shader().controls()[index];
        if let Some(range) = control.range() {
            start.set(control.name(), *range.start())?;
        }
    }
    Ok(start)
}

/// Lists the positions of a slider, unless it has too many or more than one component.
fn steps_of(control: &Control) -> Option<impl Iterator<Item = f64>> {
    let (min, max) = control.range()?.into_inner();
    let step = control.step()?;
    let last = ((max - min) / step + 1e-9).floor();
    // Three steps of 0.1 should read 0.3.
    let tidy = |value: f64| format!("{value:.12}").parse().unwrap_or(value) + 0.0;
    if last <= MAX_STEPS && control.default().len() == 1 {
        Some((0..=last as u32).map(move |at| tidy(min + f64::from(at) * step).clamp(min, max)))
    } else {
        None
    }
}

/// What a pixel costs.
impl Shader {
    /// The most scalar operations that one pixel can take in a frame, in all passes, at any time and with any values;
    /// a built-in function or a texture lookup is one. `None` if no bound was found for one of GLSL's loops,
    /// and for a scene.
    pub fn operations(&self) -> Option<u64> {
        if self.is_scene() {
            return None;
        }
        let count =
            |pass: &Pass| check::operations(&pass.program, self.controls().iter().map(|control| &control.0));
        self.project().pipeline.passes().try_fold(0u64, |sum, pass| sum.checked_add(count(pass)?))
    }
}
