//! Reading a timeline at one time.

use std::borrow::Cow;
use std::sync::Arc;

use screentone_ir::{Control, Pipeline, Shape, Source, Texture, Type};
use screentone_material::advance_phase;

use super::track::Track;
use super::{Curve, Overridden, Timeline};
use crate::hosts::Provided;
use crate::{Binding, Clock, Formula, Project, Signal, Uniform};

/// The red of each texel of the keyboard's texture, by row and then by key code.
pub type Keys = [[bool; Pipeline::KEYBOARD_SIZE[0] as usize]; Pipeline::KEYBOARD_SIZE[1] as usize];

/// All that a project is given at one time. A pass is named by its position in the order that they run.
pub struct Moment<'a> {
    /// What is being drawn.
    pub project: &'a Project,
    /// What it is given over time.
    pub timeline: &'a Timeline,
    /// The project's pipeline, with the images that are bound at this time.
    pub pipeline: Cow<'a, Pipeline>,
    seconds: f64,
    step: f64,
    /// For each pass and sampler that plays a clip or a sound, how many seconds into that it is.
    positions: Vec<(usize, usize, f64)>,
    /// A control that a transition's place in its film decides, and its number.
    driven: Option<(usize, f64)>,
}

impl Timeline {
    /// The moment at a time. With buffers it is that of the nearest step, so that time moves in whole steps.
    pub fn at<'a>(&'a self, project: &'a Project, seconds: f64) -> Moment<'a> {
        match self.live_step {
            Some(step) => Moment::new(project, self, seconds, step.into()),
            None => {
                Moment::new(project, self, self.drawn_time(project, seconds), self.step_at(seconds).max(0.0))
            }
        }
    }

    fn drawn_time(&self, project: &Project, seconds: f64) -> f64 {
        if project.pipeline.buffers.is_empty() {
            seconds
        } else {
            self.time_of(self.step_at(seconds).max(0.0))
        }
    }
}

impl<'a> Moment<'a> {
    /// How many texels are in the buffers whose size does not follow the picture's, if there are any.
    pub fn fixed_texels(&self) -> Option<f64> {
        let is_fixed =
            |buffer: &usize| !self.project.passes[*buffer].size.iter().any(|side| side.reads(Signal::Size));
        let sizes = (0..self.pipeline.buffers.len()).filter(is_fixed).map(|buffer| self.size(buffer));
        sizes.map(|[width, height]| f64::from(width) * f64::from(height)).reduce(|sum, texels| sum + texels)
    }

    fn new(project: &'a Project, timeline: &'a Timeline, seconds: f64, step: f64) -> Self {
        let pipeline = Cow::Borrowed(&project.pipeline);
        let mut moment =
            Self { project, timeline, pipeline, seconds, step, positions: Vec::new(), driven: None };
        for (sampler, track) in &timeline.images {
            if let Some(channel) = moment.value(track) {
                project.bind(moment.pipeline.to_mut(), sampler, channel);
            }
        }
        moment
    }

    /// Another step of the same timeline.
    pub fn at_step(&self, step: u32) -> Self {
        let step = f64::from(step);
        Self::new(self.project, self.timeline, self.timeline.time_of(step), step)
    }

    /// Whether a sampler of a pass reads what its project gives it, and not an image that the timeline has changed to.
    pub fn is_unchanged(&self, pass: usize, sampler: usize) -> bool {
        let name = &self.project.passes[pass].samplers[sampler].name;
        !self.timeline.images.iter().any(|(changed, track)| changed == name && self.value(track).is_some())
    }

    /// Gives a sampler of a pass the image that a clip or a sound has, this many seconds into it.
    pub fn play(&mut self, pass: usize, sampler: usize, image: Arc<Texture>, position: f64) {
        let channels = self.pipeline.to_mut().passes_mut().nth(pass).map(|pass| &mut pass.channels);
        if let Some(channel) = channels.and_then(|channels| channels[sampler].as_mut()) {
            channel.source = Source::Texture(image);
        }
        self.positions.push((pass, sampler, position));
    }

    /// Gives a control of one number another than the timeline has for it.
    pub fn drive(&mut self, control: usize, number: f64) {
        self.driven = Some((control, number));
    }

    /// How far its time may lie before that of the frame which it is drawn for, since buffers move in whole steps.
    pub fn rounding(&self) -> f64 {
        let is_exact = self.pipeline.buffers.is_empty()
            || self.timeline.uneven_steps().is_some()
            || self.timeline.live_step.is_some();
        if is_exact { 0.0 } else { 0.5 / self.timeline.step_rate() }
    }

    /// How far through its film it is, from 0 in the first frame to 1 in the last. A still is in no film.
    pub fn share_of_film(&self) -> Option<f64> {
        let [first, last] =
            self.timeline.film?.map(|seconds| self.timeline.drawn_time(self.project, seconds));
        Some(if last > first { ((self.seconds - first) / (last - first)).clamp(0.0, 1.0) } else { 0.0 })
    }

    /// The number of its step, as if time never wrapped. It is a whole number, and not negative.
    pub fn step(&self) -> f64 {
        self.step
    }

    /// The time, before it wraps.
    pub fn seconds(&self) -> f64 {
        self.seconds
    }

    /// The time that the shader sees.
    pub fn time(&self) -> f64 {
        match self.project.clock {
            Some(Clock::Time { period: Some(period) }) => self.seconds.rem_euclid(period),
            _ => self.seconds,
        }
    }

    /// Whether a change that is due at a time has been made.
    pub(super) fn has_reached(&self, seconds: f64) -> bool {
        if self.timeline.live_step.is_some() {
            return seconds <= self.seconds;
        }
        self.timeline.step_at(seconds) <= self.step
    }

    fn value<T: Clone>(&self, track: &'a Track<T>) -> &'a T {
        track.value(|seconds| self.has_reached(seconds))
    }

    /// The numbers that the control of this index is set to, before the clock or a curve moves them.
    pub fn setting(&self, index: usize) -> &'a [f64] {
        self.value(&self.timeline.controls[index].track).as_slice()
    }

    fn has_changed<T: Clone>(&self, track: &Track<T>) -> bool {
        track.changed_at(|seconds| self.has_reached(seconds)).is_some()
    }

    fn follow(&self, curve: &Curve, control: &Control) -> Vec<f64> {
        curve.at(if curve.spans_film { self.share_of_film().unwrap_or(0.0) } else { self.seconds }, control)
    }

    /// The numbers of the control of this index, if a curve or a transition decides them.
    pub fn moved(&self, index: usize) -> Option<Vec<f64>> {
        if let Some((_, number)) = self.driven.filter(|&(control, _)| control == index) {
            return Some(vec![number]);
        }
        let setting = &self.timeline.controls[index];
        let curve = setting.curve.as_ref().filter(|_| !self.has_changed(&setting.track))?;
        let control = &self.project.controls[index];
        let mut numbers = self.follow(curve, control);
        // A material's colour has no slider, but its proofs hold only from 0 to 1.
        if self.project.material().is_some() && control.slider.is_none() {
            numbers.iter_mut().for_each(|channel| *channel = channel.clamp(0.0, 1.0));
        }
        Some(numbers)
    }

    /// The numbers of the control of this index.
    pub fn control(&self, index: usize) -> Vec<f64> {
        if let Some(numbers) = self.moved(index) {
            return numbers;
        }
        let numbers = self.setting(index);
        if self.project.controls[index].is_event {
            return vec![f64::from(self.event_step(index) == Some(self.step))];
        }
        match (self.project.clock, self.project.controls[index].slider) {
            (Some(Clock::Control { index: moved, .. }), Some(slider)) if moved == index => {
                vec![advance_phase(slider.min, slider.max, numbers[0], self.seconds)]
            }
            _ => numbers.to_vec(),
        }
    }

    /// The one step at which the event of this index is true, if it is set at this moment.
    pub(super) fn event_step(&self, index: usize) -> Option<f64> {
        if self.timeline.live_step.is_some() {
            return (self.setting(index) == [1.0]).then_some(self.step);
        }
        let changed_at = self.timeline.controls[index].track.changed_at(|seconds| self.has_reached(seconds));
        let first = self.timeline.start_time.unwrap_or(self.timeline.first_seconds);
        Some(self.timeline.step_at(changed_at.unwrap_or(first)).max(0.0))
            .filter(|_| self.setting(index) == [1.0])
    }

    /// The number that a control starts with. A size follows that and no later change, since a buffer cannot be resized.
    fn first_number(&self, control: &str) -> Option<f64> {
        let index = self.project.controls.iter().position(|known| known.name == control)?;
        self.timeline.control(index).first().copied()
    }

    /// The width and height that a pass sees. A buffer's sides are rounded down, and are at least 1.
    pub fn size(&self, pass: usize) -> [u32; 2] {
        let picture = self.timeline.size;
        if pass >= self.pipeline.buffers.len() {
            return picture;
        }
        let known = |term: &Formula| match term {
            Formula::Read { signal: Signal::Size, part } => Some(f64::from(picture[*part]).into()),
            Formula::Control(name) => self.first_number(name).map(Formula::from),
            _ => None,
        };
        let side =
            |formula: &Formula| formula.substitute(&known).number().map_or(1, |side| (side as u32).max(1));
        self.project.passes[pass].size.each_ref().map(side)
    }

    /// The size of each buffer.
    pub fn buffer_sizes(&self) -> Vec<[u32; 2]> {
        (0..self.pipeline.buffers.len()).map(|buffer| self.size(buffer)).collect()
    }

    /// The bits of each component of each uniform of a pass, as back ends take them.
    pub fn words(&self, pass: usize) -> Vec<u32> {
        let mut words = Vec::new();
        for uniform in &self.project.passes[pass].uniforms {
            for number in self.numbers(pass, uniform) {
                words.push(match uniform.declared.scalar {
                    // Adding zero turns -0 into 0, which a range that starts at 0 promises the optimiser.
                    Type::F32 => (number as f32 + 0.0).to_bits(),
                    Type::I32 => number as i32 as u32,
                    Type::U32 => number as u32,
                    Type::Bool => (number != 0.0).into(),
                });
            }
        }
        words
    }

    /// A number for each component of one of a pass's uniforms.
    pub fn numbers(&self, pass: usize, uniform: &Uniform) -> Vec<f64> {
        let length = uniform.declared.default.len();
        match &uniform.binding {
            Binding::Control(index) => self.control(*index),
            Binding::Provided(provided) => {
                let known = |term: &Formula| {
                    let hovering = if provided.follows_hover { self.hovering(term) } else { None };
                    hovering.or_else(|| self.known(pass, term)).map(Formula::from)
                };
                let formulas = self.formulas(provided, length, &known);
                formulas.iter().map(|formula| formula.number().expect("every term is known")).collect()
            }
            Binding::Unused => vec![0.0; length],
        }
    }

    /// The first `length` components of a provided uniform, with terms replaced by `known`. A constant that the user
    /// has set has its new value.
    pub fn formulas(
        &self,
        provided: &Provided,
        length: usize,
        known: &dyn Fn(&Formula) -> Option<Formula>,
    ) -> Vec<Formula> {
        let mut formulas: Vec<Formula> =
            provided.value.iter().map(|formula| formula.substitute(known)).collect();
        formulas.resize(length, Formula::Number(0.0));
        for (overridden, track) in &self.timeline.overrides {
            if let Overridden::Constant { uniform, component } = overridden
                && *uniform == provided.name
                && let (Some(formula), Some(number)) =
                    (formulas.get_mut(*component), self.given(overridden, track))
            {
                *formula = Formula::Number(number);
            }
        }
        formulas
    }

    /// The value that the user has given a term, if any.
    pub fn overridden(&self, term: &Formula) -> Option<f64> {
        let is_term =
            |overridden: &Overridden| matches!(overridden, Overridden::Term(known) if known == term);
        let (overridden, track) =
            self.timeline.overrides.iter().find(|(overridden, _)| is_term(overridden))?;
        self.given(overridden, track)
    }

    fn given(&self, overridden: &Overridden, track: &'a Track<Option<f64>>) -> Option<f64> {
        let moved = |(declared, components, curve): &(Control, Vec<Overridden>, Curve)| {
            let component = components.iter().position(|known| known == overridden)?;
            Some(self.follow(curve, declared)[component])
        };
        self.timeline
            .moving
            .iter()
            .find_map(moved)
            .filter(|_| !self.has_changed(track))
            .or(*self.value(track))
    }

    /// The value of a term that is the pointer's x or y, for a host that follows a path while no button is held.
    fn hovering(&self, term: &Formula) -> Option<f64> {
        let &Formula::Read { signal: Signal::Mouse, part: axis @ (0 | 1) } = term else { return None };
        let path = self.timeline.mouse.as_ref().filter(|_| self.overridden(term).is_none())?;
        Some(path.place(self)[axis] * f64::from(self.timeline.size[axis]))
    }

    /// The value of a term in a pass, if it is overridden or takes no arithmetic.
    pub fn known(&self, pass: usize, term: &Formula) -> Option<f64> {
        let counts_steps = self.timeline.uneven_steps().is_some() || self.timeline.live_step.is_some();
        self.overridden(term).or_else(|| match term {
            _ if counts_steps && *term == Formula::step() => Some(self.step),
            Formula::Read { signal, part } => Some(self.signal(pass, *signal)[*part]),
            Formula::Image { sampler, part: Formula::POSITION } => Some(self.position(pass, sampler)),
            Formula::Image { sampler, part } => Some(self.image_size(pass, sampler)[*part].into()),
            Formula::Control(name) => self.first_number(name),
            Formula::Number(_) | Formula::Apply { .. } => None,
        })
    }

    /// The parts of a signal, padded with zeros.
    fn signal(&self, pass: usize, signal: Signal) -> [f64; 4] {
        let colour = |bytes: [u8; 3]| {
            let [red, green, blue] = bytes.map(|byte| f64::from(byte) / 255.0);
            [red, green, blue, 0.0]
        };
        match signal {
            Signal::Size => {
                let [width, height] = self.size(pass).map(f64::from);
                [width, height, 0.0, 0.0]
            }
            Signal::Time => [self.time(), 0.0, 0.0, 0.0],
            Signal::Rate => [self.timeline.step_rate(), 0.0, 0.0, 0.0],
            Signal::Dpi => [self.timeline.seen_dpi(), 0.0, 0.0, 0.0],
            Signal::Depth => [self.timeline.depth.into(), 0.0, 0.0, 0.0],
            Signal::Scale => {
                let is_buffer = pass < self.pipeline.buffers.len();
                let [across, up] = if is_buffer { [1.0; 2] } else { self.timeline.exact_scale() };
                [across, up, 0.0, 0.0]
            }
            Signal::Mouse => {
                // The pointer stays where its host starts it until it is pressed.
                let [x, y] = self.project.mouse;
                let dragged = self.timeline.mouse.as_ref().and_then(|path| path.dragged(self));
                let shares = dragged.unwrap_or([x, y, 0.0, 0.0]);
                std::array::from_fn(|part| shares[part] * f64::from(self.timeline.size[part % 2]))
            }
            Signal::Date => self.date(),
            Signal::Accent => colour(self.timeline.theme.accent()),
            Signal::Background => colour(self.timeline.theme.background()),
        }
    }

    fn date(&self) -> [f64; 4] {
        #[cfg(feature = "glsl")]
        if let Some(start) = self.timeline.date {
            return super::calendar::date_after(start, self.seconds);
        }
        [2000.0, 0.0, 1.0, self.time()]
    }

    fn position(&self, pass: usize, sampler: &str) -> f64 {
        let samplers = &self.project.passes[pass].samplers;
        let mut playing = self.positions.iter();
        let found = playing.find(|&&(reader, index, _)| reader == pass && samplers[index].name == sampler);
        found.map_or(0.0, |&(.., position)| position)
    }

    fn image_size(&self, pass: usize, sampler: &str) -> [u32; 3] {
        let position = self.project.passes[pass].samplers.iter().position(|known| known.name == sampler);
        let channel =
            position.and_then(|position| self.pipeline.passes().nth(pass)?.channels[position].as_ref());
        let [width, height] = match channel.map(|channel| &channel.source) {
            // An atlas has a size even if the shader declares no sampler for it.
            None => match self.project.passes[pass].atlases.iter().find(|atlas| atlas.name == sampler) {
                Some(atlas) => [atlas.texture.width(), atlas.texture.height()],
                None => [0, 0],
            },
            Some(Source::Texture(texture)) if texture.shape() == Shape::Volume => return texture.size(),
            Some(Source::Texture(texture)) => [texture.width(), texture.height()],
            Some(&Source::Buffer(buffer)) => self.size(buffer),
            Some(Source::Keyboard) => Pipeline::KEYBOARD_SIZE,
        };
        [width, height, 1]
    }

    /// The keyboard, as [`Source::Keyboard`] lays it out.
    pub fn keys(&self) -> Keys {
        let mut keys = [[false; _]; _];
        for (code, down, up) in self.presses() {
            let code = usize::from(code);
            keys[0][code] |= self.step < up;
            keys[1][code] |= self.step == down;
            keys[2][code] ^= true;
        }
        keys
    }

    /// The code of each key that has gone down so far, the step at which it did, and the first step without it.
    pub(super) fn presses(&self) -> impl Iterator<Item = (u8, f64, f64)> {
        let steps = self.timeline.presses.iter().map(|(code, seconds)| {
            let down = self.timeline.step_at(seconds.start);
            (*code, down, self.timeline.step_at(seconds.end).max(down + 1.0))
        });
        steps.filter(|&(_, down, _)| down <= self.step)
    }
}
