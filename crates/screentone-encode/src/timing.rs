//! How long the frames of an animation are shown.

use std::ops::Range;

/// Which frames of a film a file holds, and their pace.
#[derive(Clone, Debug)]
pub struct Timing {
    /// Counted from the film's first.
    pub frames: Range<u32>,
    /// Frames a second, as a numerator and a denominator, for a format with a fixed rate.
    pub rate: (u32, u32),
    /// The film's length over its frames, for a format that times each. It may differ a little from the rate.
    pub frame_seconds: f64,
}

impl Timing {
    /// Each frame's length in whole ticks, and at least `least`. Roundings are carried, so they do not add up.
    pub(crate) fn delays(&self, ticks_per_second: u16, least: u16) -> impl Iterator<Item = u16> {
        let start_of = move |frame: u32| {
            (f64::from(frame) * self.frame_seconds * f64::from(ticks_per_second)).round() as u64
        };
        self.frames.clone().scan(start_of(self.frames.start), move |now, frame| {
            let delay = start_of(frame + 1).saturating_sub(*now).clamp(least.into(), u16::MAX.into());
            *now += delay;
            Some(delay as u16)
        })
    }
}
