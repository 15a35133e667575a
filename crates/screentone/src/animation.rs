//! Which frames a film has, and the time of each.

use std::ops::Range;
use std::sync::Arc;

use screentone_encode::Timing;
use screentone_load::Cadence;

use crate::{Error, ErrorKind, Inputs, Shader};

/// The frames of a film, counted from 0. A frame is the same whichever others it is drawn with, so a film
/// can be shared among machines.
#[derive(Clone, Debug, PartialEq)]
pub struct Animation {
    /// The frames of the whole film.
    count: u32,
    seconds: f64,
    /// The length that it was made for, before any rounding to frames.
    asked_seconds: f64,
    /// Frames a second as it is played, as a numerator and a denominator.
    rate: (u32, u32),
    /// Frames a second as the shader sees them. A loop's differs a little from `rate`.
    shader_rate: f64,
    /// If it follows a clip of variable rate, these are that clip's cadence, and the seconds from the film's start to
    /// that of each frame and then to its end.
    uneven: Option<(Cadence, Arc<[f64]>)>,
    /// Whether its length was asked for, so that a slide show should fill it and sound must end with it.
    pub(crate) has_chosen_length: bool,
    part: Range<u32>,
    /// Whether it was meant as a loop, though each of its frames builds on the last.
    has_loose_ends: bool,
}

impl Animation {
    /// The most frames in a film.
    pub const MAX_FRAMES: u32 = 10_000_000;
    /// The frames a second of a film that is given no rate, and follows no clip.
    pub const DEFAULT_FPS: f64 = 30.0;

    /// The nearest whole number of frames to this length, and at least one. `fps` is from 0.1 to 1000.
    pub fn lasting(seconds: f64, fps: f64) -> Result<Self, Error> {
        Self::at_rate(seconds, fraction(fps)?)
    }

    fn at_rate(seconds: f64, rate: (u32, u32)) -> Result<Self, Error> {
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
            asked_seconds: seconds,
            rate,
            shader_rate,
            uneven: None,
            has_chosen_length: true,
            part: 0..count as u32,
            has_loose_ends: false,
        })
    }

    /// The film of some inputs' clips and sounds, from their time on.
    ///
    /// With no `seconds` it runs to the [end](Inputs::length) of those. With no `fps` it has a frame for each of the
    /// first clip's, at that frame's own time, or else [`Self::DEFAULT_FPS`].
    #[cfg(feature = "glsl")]
    pub fn following(inputs: &Inputs, seconds: Option<f64>, fps: Option<f64>) -> Result<Self, Error> {
        let start = inputs.seconds();
        inputs.schedule()?;
        let length = match (seconds, inputs.length()) {
            (Some(seconds), _) => Ok(seconds),
            (None, Some(end)) if end > start => Ok(end - start),
            (None, Some(end)) => Err(format!("the inputs end at {end:.3} s, before the time {start} s")),
            (None, None) => {
                Err("an animation needs a length, and there is no clip or sound to give one".to_owned())
            }
        };
        let length = length.map_err(|message| Error::new(ErrorKind::Input, message))?;
        let clip = inputs.leading_clip(seconds.is_some()).filter(|_| fps.is_none());
        let rate = clip.map_or(fraction(fps.unwrap_or(Self::DEFAULT_FPS)), |clip| Ok(clip.rate()))?;
        let mut film = Self { has_chosen_length: seconds.is_some(), ..Self::at_rate(length, rate)? };
        if clip.is_some() || seconds.is_none() {
            // Each frame lasts as long as the rate says, so that the sound stays in step.
            film.seconds = f64::from(film.count) / film.shader_rate;
        }
        let cadence =
            clip.and_then(|clip| clip.cadence()).filter(|_| inputs.shader.programme().reel.is_none());
        if let Some(cadence) = cadence {
            let first = cadence.frame_at(start);
            let last = cadence.frame_at(start + length - 1.5 * screentone_load::FRAME_SLACK).max(first);
            film.count = (last - first) as u32 + 1;
            film.seconds = length;
            film.part = 0..film.count;
            let starts = (1..film.count).map(|frame| cadence.start_of(first + f64::from(frame)) - start);
            film.uneven = Some((cadence.clone(), [0.0].into_iter().chain(starts).chain([length]).collect()));
        }
        Ok(film)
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
            let periods = shader.scene_periods();
            let hint = match shader.language() {
                _ if !periods.is_empty() => &format!("{}, so bind ones that repeat together", periods.join(", ")),
                _ if shader.is_scene() => "bind materials that move and that repeat together",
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

    /// The frames a second at which it is played. If it follows a clip of variable rate, this is their mean.
    pub fn fps(&self) -> f64 {
        f64::from(self.rate.0) / f64::from(self.rate.1)
    }

    /// The numbers of the frames to draw.
    pub fn frames(&self) -> Range<u32> {
        self.part.clone()
    }

    /// The inputs of a frame, in a film that begins at `start`: its time, and GLSL's `iFrameRate` unless
    /// [`Inputs::set_step_rate`] has fixed that.
    pub fn inputs(&self, start: &Inputs, frame: u32) -> Inputs {
        let mut inputs = start.clone();
        inputs.elapsed += self.start_of(frame);
        inputs.follow_rate(self.shader_rate, self.uneven.as_ref().map(|(cadence, _)| cadence));
        inputs.timeline.film = Some([0, self.count - 1].map(|frame| start.seconds() + self.start_of(frame)));
        // A film that starts later is a part of the slide show, and not the whole of it.
        let is_whole = self.has_chosen_length && start.seconds() == 0.0;
        inputs.timeline.joins.length = is_whole.then_some(self.seconds);
        inputs
    }

    /// The seconds from the film's start to that of a frame, or with one past the last to its end.
    pub fn start_of(&self, frame: u32) -> f64 {
        let own = self.uneven.as_ref().and_then(|(_, starts)| starts.get(frame as usize).copied());
        own.unwrap_or(f64::from(frame) / self.shader_rate)
    }

    /// The seconds from the film's start to the end of its sound alone, which need not end with a whole frame.
    #[cfg(feature = "glsl")]
    pub(crate) fn sound_end(&self) -> f64 {
        if self.part.end == self.count { self.asked_seconds } else { self.start_of(self.part.end) }
    }

    pub(crate) fn whole(&self) -> Range<u32> {
        0..self.count
    }

    pub(crate) fn timing(&self) -> Timing {
        Timing {
            frames: self.frames(),
            rate: self.rate,
            frame_seconds: self.seconds / f64::from(self.count),
            starts: self.uneven.as_ref().map(|(_, starts)| starts.clone()),
        }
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
