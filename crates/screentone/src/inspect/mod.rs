//! Seeing inside a shader: the values of one pixel, where its NaNs come from, and where its time goes.
//!
//! ```
//! # #[cfg(feature = "glsl")] {
//! use screentone::{Inspector, Shader};
//!
//! let source = "void mainImage(out vec4 colour, vec2 pixel) {
//!     float across = pixel.x - 2.;
//!     colour = vec4(clamp(sqrt(across), 0., 1.));
//! }";
//! let inputs = Shader::compile("root.glsl", source)?.inputs();
//! let probe = Inspector::new().probe(&inputs, 0, 0)?;
//! assert_eq!(probe.values().next().unwrap().to_string(), "across = -1.5");
//! assert!(probe.first_nan().unwrap().to_string().starts_with("`sqrt` of -1.5 at root.glsl:3"));
//! assert_eq!(Inspector::new().profile(&inputs)?.lines()[0].place.line, 3);
//! # }
//! # Ok::<(), screentone::Error>(())
//! ```

mod hazard;
mod json;
mod probe;
mod profile;
mod replay;

use std::collections::HashSet;
use std::time::{Duration, Instant};

use screentone_cpu as cpu;
use screentone_cpu::trace::Limits;

use crate::process::{on_pool, spare_pool};
use crate::{Cancel, Diagnostic, Error, ErrorKind, Inputs, Language};
pub use hazard::Hazard;
pub use probe::{Call, Loop, Number, Place, Probe, Span, Step, Turn, Value};
pub use profile::{FunctionShare, LineShare, Profile};
use replay::Replay;

/// The most hazards that are reported of one shader.
const MAX_HAZARDS: usize = 20;

/// Runs a shader one statement at a time, on the CPU. Each value has the same bits as it has in a render.
#[derive(Clone, Debug)]
#[must_use]
pub struct Inspector {
    pass: Option<String>,
    alpha: bool,
    limits: Limits,
    max_steps: u32,
    timeout: Option<Duration>,
    cancel: Cancel,
}

impl Default for Inspector {
    fn default() -> Self {
        Self {
            pass: None,
            alpha: false,
            limits: Limits { turns: 256, entries: 20_000 },
            max_steps: cpu::Options::default().max_steps,
            timeout: None,
            cancel: Cancel::new(),
        }
    }
}

impl Inspector {
    /// How long `check`, an export and the studio look for [hazards](Self::hazards).
    pub const USUAL_TIMEOUT: Duration = Duration::from_secs(10);

    /// An inspector with the defaults that each method states.
    pub fn new() -> Self {
        Self::default()
    }

    /// Looks at one of the shader's [passes](crate::Shader::passes), by its name or the end of that, such as `Buffer A`.
    /// By default a probe is of the last, and a profile and the hazards are of them all.
    pub fn pass(self, name: &str) -> Self {
        Self { pass: Some(name.to_owned()), ..self }
    }

    /// Whether what reaches only the picture's alpha is a hazard. By default it is not, since a picture is opaque.
    pub fn alpha(self, counts: bool) -> Self {
        Self { alpha: counts, ..self }
    }

    /// The most turns of a loop that a probe keeps, of which half are its first and half its last. The turn that made the
    /// first NaN is kept besides. The default is 256.
    pub fn turns(self, turns: usize) -> Self {
        Self { limits: Limits { turns, ..self.limits }, ..self }
    }

    /// About the most values, calls and loops that a probe keeps. It keeps fewer turns if that helps, and then leaves out
    /// what is deepest and latest. The default is 20,000.
    pub fn max_values(self, entries: usize) -> Self {
        Self { limits: Limits { entries, ..self.limits }, ..self }
    }

    /// As [`RendererBuilder::max_steps`](crate::RendererBuilder::max_steps).
    pub fn max_steps(self, max_steps: u32) -> Self {
        Self { max_steps, ..self }
    }

    /// Ends each of its calls with the code `TIMEOUT` once that has taken this long.
    pub fn timeout(self, timeout: Duration) -> Self {
        Self { timeout: Some(timeout), ..self }
    }

    /// Lets `cancel` stop its calls.
    pub fn cancel(self, cancel: &Cancel) -> Self {
        Self { cancel: cancel.clone(), ..self }
    }

    /// What one pixel does, by its column and its row from the top. With feedback, the frames before are drawn first.
    pub fn probe(&self, inputs: &Inputs, x: u32, y: u32) -> Result<Probe, Error> {
        self.run(inputs, |replay| {
            let pass = self.chosen_pass(replay)?.unwrap_or(replay.last_authored_pass());
            replay.validate_pixel(pass, [x, y])?;
            let (mut probe, found) = replay.at_pass(pass, |stage| {
                let traced = stage.tracer().probe(&stage.frame, [x, y], self.limits, replay.stop);
                let traced = traced.map_err(|error| stage.explain(&error))?;
                let found: Vec<_> =
                    traced.hazards.iter().map(|hazard| hazard::Found::new(stage, hazard)).collect();
                Ok((Probe::new(stage, (x, y), &traced), found))
            })?;
            let followed = found.into_iter().map(|found| replay.follow(found));
            probe.hazards = distinct(followed.collect::<Result<_, _>>()?);
            Ok(probe)
        })
    }

    /// The first operation that made a NaN which reaches the colour of a pixel of the picture. If the pixel only read one
    /// from a buffer, it is the operation that put it there.
    pub fn nan_origin(&self, inputs: &Inputs, x: u32, y: u32) -> Result<Option<Hazard>, Error> {
        self.run(inputs, |replay| {
            let picture = replay.project().pipeline.buffers.len();
            replay.validate_pixel(picture, [x, y])?;
            let found = replay.at_pass(picture, |stage| stage.first_nan([x, y]))?;
            found.map(|found| replay.follow(found)).transpose()
        })
    }

    /// What the shader really does that a GPU may do otherwise, in about 4,000 pixels of each pass, or fewer if they are
    /// slow. Only what reaches the colour is given, and a material has nothing of the kind. It is an error if not even
    /// the pixel at the centre can be run.
    pub fn hazards(&self, inputs: &Inputs) -> Result<Vec<Hazard>, Error> {
        if inputs.shader().language() == Language::Material {
            return Ok(Vec::new());
        }
        self.run(inputs, |replay| {
            let chosen = self.chosen_pass(replay)?;
            let mut found = Vec::new();
            replay.each_pass(chosen, |stage| {
                let hazards = stage
                    .tracer()
                    .survey(&stage.frame, replay.stop)
                    .map_err(|error| stage.explain(&error))?;
                found.extend(
                    hazards.iter().take(4 * MAX_HAZARDS).map(|hazard| hazard::Found::new(stage, hazard)),
                );
                Ok(())
            })?;
            let followed = found.into_iter().map(|found| replay.follow(found));
            Ok(distinct(followed.collect::<Result<_, _>>()?))
        })
    }

    /// The warning for a shader whose [hazards](Self::hazards) are unknown, because looking for them gave this error.
    pub fn unsearched(inputs: &Inputs, cause: &Error) -> Diagnostic {
        let cause = cause.diagnostics().first().map_or(cause.to_string(), |first| {
            format!("{}, at {}:{}", first.message(), first.file(), first.line())
        });
        let message = format!("the shader was not searched for NaN and undefined results: {cause}");
        inputs.shader().project().warning(message, Vec::new())
    }

    /// Where the work of a frame goes. It counts weighted operations in a grid of pixels, so it is the same on every run
    /// and every machine.
    pub fn profile(&self, inputs: &Inputs) -> Result<Profile, Error> {
        self.run(inputs, |replay| {
            let mut tally = profile::Tally::default();
            replay.each_pass(self.chosen_pass(replay)?, |stage| tally.add(stage))?;
            Ok(tally.finish())
        })
    }

    fn chosen_pass(&self, replay: &Replay) -> Result<Option<usize>, Error> {
        let Some(name) = &self.pass else { return Ok(None) };
        let project = replay.project();
        let names = || project.passes.iter().map(|pass| pass.name.as_str());
        let found = project.source_named(name, names())?;
        Ok(names().position(|name| name == found))
    }

    fn run<T: Send>(
        &self,
        inputs: &Inputs,
        work: impl FnOnce(&Replay) -> Result<T, Error> + Send,
    ) -> Result<T, Error> {
        inputs.shader().refuse_scene("looked inside")?;
        #[cfg(feature = "glsl")]
        let resting = inputs.resting()?;
        #[cfg(feature = "glsl")]
        let inputs = resting.as_ref().unwrap_or(inputs);
        let pool = spare_pool()?;
        let run = |stop: &cpu::Cancel| {
            on_pool(pool, || work(&Replay { inputs, max_steps: self.max_steps, alpha: self.alpha, stop }))
        };
        let outcome = match self.timeout.and_then(|timeout| Instant::now().checked_add(timeout)) {
            Some(deadline) => self.cancel.0.until(deadline, run),
            None => run(&self.cancel.0),
        };
        outcome.map_err(|error| match self.timeout {
            Some(limit) if error.kind() == ErrorKind::Cancelled && !self.cancel.is_cancelled() => Error::new(
                ErrorKind::Timeout,
                format!("running the shader passed its timeout of {} s", limit.as_secs_f64()),
            ),
            _ => error,
        })
    }
}

/// Keeps one hazard of each fault, which is one that made a NaN if there is such.
fn distinct(mut hazards: Vec<Hazard>) -> Vec<Hazard> {
    hazards.sort_by_key(|hazard| !hazard.made_nan());
    let mut seen = HashSet::new();
    hazards.retain(|hazard| seen.insert(hazard.fault.clone()));
    hazards.truncate(MAX_HAZARDS);
    hazards
}
