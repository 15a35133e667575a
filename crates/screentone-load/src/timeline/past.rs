//! Telling whether two timelines gave the buffers the same things up to a step.

use screentone_ir::Channel;

use super::{Cadence, Curve, Joins, Moment, MousePath, Overridden};
use crate::Binding;

/// A summary of all that has decided what a project's buffers hold at some step.
///
/// If two are equal, a renderer may carry on from the buffers that it has. It says nothing of later steps, so a value
/// or a key that changes in the future costs no replay.
#[derive(PartialEq)]
pub struct Past {
    sizes: Vec<[u32; 2]>,
    rate: f64,
    /// The step and the time of a live stream's picture, whose buffers no replay could make again.
    live: Option<(u32, f64)>,
    cadence: Option<Cadence>,
    /// These are the curves that buffers may follow, and the film if any value depends on where that ends.
    curves: Vec<Curve>,
    film: Option<[f64; 2]>,
    joins: Joins,
    mouse: Option<MousePath>,
    #[cfg(feature = "glsl")]
    date: Option<jiff::civil::DateTime>,
    /// These are each buffer's uniforms at step 0.
    first_words: Vec<Vec<u32>>,
    /// A uniform that is set may agree with its formula at step 0 and differ later, so these are kept too.
    first_overrides: Vec<(Overridden, f64)>,
    first_channels: Vec<Option<Channel>>,
    /// Each stands for all the changes to one track so far.
    changes: Vec<u64>,
    presses: Vec<(u8, f64, f64)>,
    /// The step of each event that was set with no time, if that has come.
    events: Vec<Option<f64>>,
}

impl Moment<'_> {
    /// What the buffers have been given, from step 0 to this one.
    pub fn past(&self) -> Past {
        let timeline = self.timeline;
        let first = self.at_step(0);
        let buffers = &self.project.passes[..self.pipeline.buffers.len()];
        let has_come = |seconds| self.has_reached(seconds);

        // What only the picture's own pass reads has left no mark on the buffers.
        let mut changes = Vec::new();
        let mut curves = Vec::from_iter(timeline.moving.iter().map(|(.., curve)| curve.clone()));
        for uniform in buffers.iter().flat_map(|pass| &pass.uniforms) {
            if let Binding::Control(index) = uniform.binding {
                changes.extend(timeline.controls[index].track.serial(has_come));
                curves.extend(timeline.controls[index].curve.clone());
            }
        }
        for (name, track) in &timeline.images {
            if buffers.iter().flat_map(|pass| &pass.samplers).any(|sampler| sampler.name == *name) {
                changes.extend(track.serial(has_come));
            }
        }
        changes.extend(timeline.overrides.iter().filter_map(|(_, track)| track.serial(has_come)));

        let channels = first.pipeline.buffers.iter().flat_map(|buffer| &buffer.pass.channels);
        let overrides =
            timeline.overrides.iter().filter_map(|(what, track)| Some((what.clone(), track.first?)));
        let controls = &self.project.controls;
        let events = (0..controls.len()).filter(|&index| controls[index].is_event);
        let spans_film = curves.iter().any(|curve| curve.spans_film) || self.project.transition().is_some();
        Past {
            sizes: self.buffer_sizes(),
            rate: timeline.step_rate(),
            live: timeline.live_step.map(|step| (step, timeline.first_seconds)),
            cadence: timeline.cadence.clone(),
            curves,
            film: timeline.film.filter(|_| spans_film),
            joins: timeline.joins,
            mouse: timeline.mouse.clone(),
            #[cfg(feature = "glsl")]
            date: timeline.date,
            first_words: (0..buffers.len()).map(|buffer| first.words(buffer)).collect(),
            first_overrides: overrides.collect(),
            first_channels: channels.cloned().collect(),
            changes,
            events: events.map(|index| first.event_step(index).filter(|&step| step <= self.step())).collect(),
            // A key that is still down might come up at any later step.
            presses: self.presses().map(|(code, down, up)| (code, down, up.min(self.step() + 1.0))).collect(),
        }
    }
}
