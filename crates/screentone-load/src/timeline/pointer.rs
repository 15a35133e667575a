//! A path for the mouse.

use std::sync::Arc;

use super::Moment;
use crate::{Error, ErrorKind};

/// Where the mouse is at one time.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct MousePoint {
    /// The time in seconds.
    pub time: f64,
    /// The place, from (0, 0) at the picture's bottom left to (1, 1) at its top right.
    pub at: [f64; 2],
    /// Whether the button is held from then until the next point.
    pub down: bool,
}

/// Points in order of time, between which the mouse moves evenly. Clones are cheap.
#[derive(Clone, Debug)]
pub struct MousePath {
    points: Arc<[MousePoint]>,
    /// For each press, the index of the point at which the button goes down, and of that at which it comes up.
    presses: Arc<[(usize, Option<usize>)]>,
}

impl MousePath {
    /// Takes points in any order. There is no path if there are none.
    pub fn new(points: &[MousePoint]) -> Result<Option<Self>, Error> {
        let is_finite = |point: &&MousePoint| [point.time, point.at[0], point.at[1]].map(f64::is_finite);
        if let Some(point) = points.iter().find(|point| is_finite(point).contains(&false)) {
            let message = format!("the mouse cannot be at {:?} at {} s", point.at, point.time);
            return Err(Error::new(ErrorKind::Input, message));
        }
        let mut points = points.to_vec();
        points.sort_by(|one, other| one.time.total_cmp(&other.time));
        let mut presses: Vec<(usize, Option<usize>)> = Vec::new();
        for (index, point) in points.iter().enumerate() {
            match presses.last_mut() {
                Some((_, release @ None)) => *release = Some(index).filter(|_| !point.down),
                _ if point.down => presses.push((index, None)),
                _ => {}
            }
        }
        Ok((!points.is_empty()).then(|| Self { points: points.into(), presses: presses.into() }))
    }

    /// Where the mouse is at a moment, whether or not its button is held. A point counts from the step nearest to it.
    pub(super) fn place(&self, moment: &Moment) -> [f64; 2] {
        let passed = self.points.partition_point(|point| moment.has_reached(point.time));
        let before = &self.points[passed.saturating_sub(1)];
        let Some(after) = self.points.get(passed).filter(|_| passed > 0) else { return before.at };
        let share = ((moment.seconds() - before.time) / (after.time - before.time)).clamp(0.0, 1.0);
        [0, 1].map(|axis| before.at[axis] + (after.at[axis] - before.at[axis]) * share)
    }

    /// The parts of [`Signal::Mouse`](crate::Signal::Mouse) as shares of the picture, once there has been a press.
    pub(super) fn dragged(&self, moment: &Moment) -> Option<[f64; 4]> {
        let begun = self.presses.partition_point(|&(press, _)| moment.has_reached(self.points[press].time));
        let &(press, release) = self.presses[..begun].last()?;
        let press = &self.points[press];
        let is_new = moment.timeline.step_at(press.time) == moment.step();
        let release = release.map(|index| &self.points[index]).filter(|point| moment.has_reached(point.time));
        let [x, y] = release.map_or_else(|| self.place(moment), |point| point.at);
        // A click that is over within one step is still seen in that step.
        let is_held = release.is_none() || is_new;
        let signed = |along: f64, is_positive: bool| if is_positive { along } else { -along };
        Some([x, y, signed(press.at[0], is_held), signed(press.at[1], is_new)])
    }
}

/// Two are equal only if one is a clone of the other, so comparing reads no points.
impl PartialEq for MousePath {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.points, &other.points)
    }
}
