//! How long the frames of an animation are shown.

use std::ops::Range;
use std::sync::Arc;

/// Which frames of a film a file holds, and their pace.
#[derive(Clone, Debug)]
pub struct Timing {
    /// The frames' numbers, counted from the film's first.
    pub frames: Range<u32>,
    /// The frames per second as a numerator and a denominator, for a format with a fixed rate.
    pub rate: (u32, u32),
    /// The film's length divided by its frames, for a format that times each one. It may differ a little from `rate`.
    pub frame_seconds: f64,
    /// If frames do not come evenly, this has the second at which each of the film's begins, and then its end.
    pub starts: Option<Arc<[f64]>>,
}

impl Timing {
    /// Returns the seconds from the film's start to that of a frame.
    pub(crate) fn start_of(&self, frame: u32) -> f64 {
        self.starts.as_ref().map_or(f64::from(frame) * self.frame_seconds, |starts| starts[frame as usize])
    }

    /// Returns each frame's length in whole ticks, and at least `least`. Each rounding is carried into the next frame,
    /// so that the film does not drift.
    pub(crate) fn delays(&self, ticks_per_second: u16, least: u16) -> impl Iterator<Item = u16> {
        let start_of = move |frame: u32| (self.start_of(frame) * f64::from(ticks_per_second)).round() as u64;
        self.frames.clone().scan(start_of(self.frames.start), move |now, frame| {
            let delay = start_of(frame + 1).saturating_sub(*now).clamp(least.into(), u16::MAX.into());
            *now += delay;
            Some(delay as u16)
        })
    }
}
