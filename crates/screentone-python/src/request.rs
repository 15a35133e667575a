//! What a call asks for. Each type is read from the attributes of the package's class of the same name.

use std::ops::Range;
use std::time::Duration;

use pyo3::prelude::*;
use screentone::{Animation, Cancel, Date, Error, Inputs, Renderer, Setting, Shader, Theme};

use crate::error::input;
use crate::media::Media;

/// Which picture is wanted.
#[derive(FromPyObject)]
pub struct Request {
    size: Option<(u32, u32)>,
    /// It is a size as `--size` takes it.
    named_size: Option<String>,
    dpi: Option<f64>,
    time: f64,
    /// They are the text of a values file.
    values: String,
    inputs: Vec<Given>,
    textures: Vec<(String, Given)>,
    scale: f64,
    step_rate: Option<f64>,
    theme: Option<String>,
    date: Option<String>,
    transition: Option<f64>,
    hold: Option<f64>,
    pub drawing: Drawing,
}

/// The contents of a [`Media`], which can go to a thread that has no GIL.
struct Given(Vec<screentone::Media>);

impl FromPyObject<'_, '_> for Given {
    type Error = PyErr;

    fn extract(object: Borrowed<PyAny>) -> PyResult<Self> {
        Ok(Self(object.cast::<Media>()?.get().all.clone()))
    }
}

/// How it is drawn. A renderer is kept for as long as this stays the same.
#[derive(Clone, PartialEq, FromPyObject)]
pub struct Drawing {
    alpha: bool,
    samples: u32,
    backend: String,
    threads: Option<usize>,
    max_steps: Option<u32>,
    timeout: Option<f64>,
}

/// Which frames a film has.
#[derive(FromPyObject)]
pub struct Length {
    duration: Option<f64>,
    fps: Option<f64>,
    is_loop: bool,
    frames: Option<(u32, u32)>,
}

impl Request {
    pub fn inputs(&self, shader: &Shader) -> Result<Inputs, Error> {
        let mut shader = shader.clone();
        for (sampler, Given(all)) in &self.textures {
            let [media] = &all[..] else {
                return Err(input(format!("`{sampler}` takes one picture, clip or sound, and not a folder")));
            };
            shader = shader.with_media(sampler, media)?;
        }
        let given: Vec<_> = self.inputs.iter().flat_map(|Given(all)| all.iter().cloned()).collect();
        let mut inputs = shader.with_media_inputs(&given)?.inputs();
        for (name, setting) in Setting::from_json(&self.values)? {
            inputs.set(&name, setting)?;
        }
        if let Some(dpi) = self.dpi {
            inputs.set_dpi(dpi)?;
        }
        if let Some(size) = &self.named_size {
            inputs.resize(size.parse()?)?;
        }
        if let Some((width, height)) = self.size {
            inputs.set_size(width, height)?;
        }
        if let Some(rate) = self.step_rate {
            inputs.set_step_rate(rate)?;
        }
        if let Some(seconds) = self.hold {
            inputs.set_hold(seconds)?;
        }
        if let Some(seconds) = self.transition {
            inputs.set_transition(seconds)?;
        }
        if let Some(date) = &self.date {
            inputs.set_date(if date == "now" { Date::now() } else { date.parse()? });
        }
        if let Some(name) = &self.theme {
            inputs.set_theme(theme(name)?);
        }
        inputs.set_scale(self.scale)?.set_time(self.time)?;
        Ok(inputs)
    }

    /// The inputs of a picture that is a frame of a film of this rate.
    pub fn still(&self, shader: &Shader, length: &Length) -> Result<Inputs, Error> {
        let mut inputs = self.inputs(shader)?;
        if let Some(fps) = length.fps.filter(|_| self.step_rate.is_none()) {
            inputs.set_frame_rate(fps)?;
        }
        Ok(inputs)
    }

    /// The inputs of a film's first frame, and its frames.
    pub fn film(&self, shader: &Shader, length: &Length) -> Result<(Inputs, Animation), Error> {
        let mut inputs = self.still(shader, length)?;
        let animation = length.animation(&inputs)?;
        if length.fps.is_none() && self.step_rate.is_none() && !inputs.has_clip_rate() {
            // The film then keeps the pace of a still, as the command's does.
            inputs.set_step_rate(Inputs::DEFAULT_STEP_RATE)?;
        }
        Ok((inputs, animation))
    }
}

fn theme(name: &str) -> Result<Theme, Error> {
    Theme::all().find(|theme| theme.name() == name).ok_or_else(|| {
        let names: Vec<_> = Theme::all().map(Theme::name).collect();
        input(format!("there is no theme `{name}`; there are {}", names.join(", ")))
    })
}

impl Drawing {
    pub fn renderer(&self, shader: &Shader, cancel: &Cancel) -> Result<Renderer, Error> {
        let mut builder = Renderer::builder(shader).alpha(self.alpha).samples(self.samples).cancel(cancel);
        if let Some(threads) = self.threads {
            builder = builder.threads(threads);
        }
        if let Some(steps) = self.max_steps {
            builder = builder.max_steps(steps);
        }
        if let Some(seconds) = self.timeout {
            let timeout = Duration::try_from_secs_f64(seconds);
            builder =
                builder.timeout(timeout.map_err(|_| input(format!("`timeout` cannot be {seconds} s")))?);
        }
        builder.backend(self.backend.parse()?).build()
    }
}

impl Length {
    pub fn is_asked_for(&self) -> bool {
        self.duration.is_some() || self.is_loop || self.frames.is_some()
    }

    fn animation(&self, inputs: &Inputs) -> Result<Animation, Error> {
        let fps = self.fps.unwrap_or(Animation::DEFAULT_FPS);
        let part: Option<Range<u32>> = self.frames.map(|(start, end)| start..end);
        let whole = match &part {
            _ if self.is_loop => Animation::looping(inputs.shader(), fps)?,
            _ if self.duration.is_some() || inputs.length().is_some() => {
                Animation::following(inputs, self.duration, self.fps)?
            }
            Some(part) if !inputs.depend_on_length() => Animation::of_frames(part.end, fps)?,
            _ => {
                return Err(input(
                    "a film needs a length; give `duration`, `loop=True`, or a clip or a sound",
                ));
            }
        };
        match part {
            Some(part) => whole.part(part),
            None => Ok(whole),
        }
    }
}
