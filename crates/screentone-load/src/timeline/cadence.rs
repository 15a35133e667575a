//! Frames that do not come at an even rate.

use std::sync::Arc;

/// A frame counts as begun this many seconds early, since many files round their times to a millisecond.
pub const FRAME_SLACK: f64 = 0.000_6;

/// When each frame of a clip of variable rate begins. After its last frame it begins again.
#[derive(Clone, Debug)]
pub struct Cadence(Arc<[f64]>);

impl Cadence {
    /// Takes the second at which each frame begins, rising from 0, and then that at which the last one ends.
    ///
    /// # Panics
    /// If there is no frame.
    pub fn new(starts: impl IntoIterator<Item = f64>) -> Self {
        let starts: Arc<[f64]> = starts.into_iter().collect();
        assert!(starts.len() > 1, "a cadence has a frame");
        Self(starts)
    }

    fn frames(&self) -> usize {
        self.0.len() - 1
    }

    /// The seconds that its frames take together.
    pub fn length(&self) -> f64 {
        self.0[self.frames()]
    }

    /// The number of the frame that is shown at a time. It counts on through each repeat.
    pub fn frame_at(&self, seconds: f64) -> f64 {
        let seconds = seconds + FRAME_SLACK;
        let repeats = (seconds / self.length()).floor();
        let within = seconds - repeats * self.length();
        let frame = self.0[1..].partition_point(|&end| end <= within);
        repeats * self.frames() as f64 + frame as f64
    }

    /// The time at which the frame of this number begins.
    pub fn start_of(&self, frame: f64) -> f64 {
        let frames = self.frames() as f64;
        frame.div_euclid(frames) * self.length() + self.0[frame.rem_euclid(frames) as usize]
    }
}

/// Two are equal only if one is a clone of the other, so comparing reads no times.
impl PartialEq for Cadence {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}
