//! Which frames a film has, and the time of each.

use std::ops::Range;

use screentone_encode::Timing;

use crate::{Error, ErrorKind, Inputs, Shader};

/// Evenly spaced frames, counted from 0. A frame is the same whichever others it is drawn with, so a film
/// can be shared among machines.
#[derive(Clone, Debug, PartialEq)]
pub struct Animation {
    /// The frames of the whole film.
    count: u32,
    seconds: f64,
    /// Frames a second as it is played, as a numerator and a denominator.
    rate: (u32, u32),
    /// Frames a second as the shader sees them. A loop's differs a little from `rate`.
    shader_rate: f64,
    part: Range<u32>,
    /// Whether it was meant as a loop, though each of its frames builds on the last.
    has_loose_ends: bool,
}

impl Animation {
    /// The most frames in a film.
    pub const MAX_FRAMES: u32 = 10_000_000;

    /// The nearest whole number of frames to this length, and at least one. `fps` is from 0.1 to 1000.
    pub fn lasting(seconds: f64, fps: f64) -> Result<Self, Error> {
        let rate = fraction(fps)?;
        if seconds.is_nan() || seconds <= 0.0 {
            return Err(Error::new(
                ErrorKind::Input,
                format!("an animation must last more than 0 seconds, not {seconds}"),
            ));
        }
        let shader_rate = f64::from(rate.0) / f64::from(rate.1);
        let count = (seconds * shader_rate).round().max(1.0);
        if count > Self::MAX_FRAMES.into() {
            return Err(Error::new(
                ErrorKind::Budget,
                format!("an animation has at most {} frames", Self::MAX_FRAMES),
            ));
        }
        Ok(Self {
            count: count as u32,
            seconds,
            rate,
            shader_rate,
            part: 0..count as u32,
            has_loose_ends: false,
        })
    }

    /// This many frames.
    pub fn of_frames(count: u32, fps: f64) -> Result<Self, Error> {
        let (frames, seconds) = fraction(fps)?;
        Self::lasting(f64::from(count) * f64::from(seconds) / f64::from(frames), fps)
    }

    /// Exactly one [period](Shader::period), divided evenly into the nearest whole number of frames. The last
    /// leads into the first and does not repeat it.
    pub fn looping(shader: &Shader, fps: f64) -> Result<Self, Error> {
        let period = shader.period().ok_or_else(|| {
            let hint = match shader.language() {
                crate::Language::Material => "give it a uniform named `phase`, with a range, or in the extended profile `@loop SECONDS;`",
                _ => "add a line `// @loop SECONDS`",
            };
            Error::new(
                ErrorKind::Input,
                format!("`{}` has no period to loop over; {hint}, or give a duration", shader.name()),
            )
        })?;
        let film = Self::lasting(period, fps)?;
        let has_loose_ends = shader.project().pipeline.has_feedback();
        Ok(Self { shader_rate: f64::from(film.count) / period, has_loose_ends, ..film })
    }

    /// A sentence for the user, if it was meant to loop and will not.
    pub fn notice(&self) -> Option<&'static str> {
        if !self.has_loose_ends {
            return None;
        }
        Some(
            "the loop does not join, because the shader has feedback: its first frame does not build on its last",
        )
    }

    /// Only these frames of the film. Those past its end are left out, so that equal shares can cover it.
    pub fn part(self, frames: Range<u32>) -> Result<Self, Error> {
        let Range { start, end } = frames;
        let count = self.count;
        if start >= end.min(count) {
            let reason = if start >= end {
                "the end is left out".into()
            } else {
                format!("the animation has 0..{count}")
            };
            return Err(Error::new(
                ErrorKind::Input,
                format!("there are no frames in {start}..{end}: {reason}"),
            ));
        }
        Ok(Self { part: start..end.min(count), ..self })
    }

    /// The numbers of the frames to draw.
    pub fn frames(&self) -> Range<u32> {
        self.part.clone()
    }

    /// The inputs of a frame, in a film that begins at `start`: its time, and GLSL's `iFrameRate` unless
    /// [`Inputs::set_step_rate`] has fixed that.
    pub fn inputs(&self, start: &Inputs, frame: u32) -> Inputs {
        let mut inputs = start.clone();
        inputs.elapsed += f64::from(frame) / self.shader_rate;
        inputs.follow_rate(self.shader_rate);
        inputs
    }

    pub(crate) fn whole(&self) -> Range<u32> {
        0..self.count
    }

    pub(crate) fn timing(&self) -> Timing {
        Timing { frames: self.frames(), rate: self.rate, frame_seconds: self.seconds / f64::from(self.count) }
    }
}

/// Turns a rate into a fraction. It is exact for television's rates, such as 30000/1001, and otherwise good to a
/// thousandth.
pub(crate) fn fraction(fps: f64) -> Result<(u32, u32), Error> {
    if !(0.1..=1000.0).contains(&fps) {
        return Err(Error::new(
            ErrorKind::Input,
            format!("the frames a second must be from 0.1 to 1000, not {fps}"),
        ));
    }
    let over = |denominator: u32| (fps * f64::from(denominator), denominator);
    let exact =
        [1, 10, 100, 1001].map(over).into_iter().find(|(frames, _)| (frames - frames.round()).abs() < 1e-6);
    let (frames, seconds) = exact.unwrap_or(over(1000));
    Ok((frames.round() as u32, seconds))
}
