//! What each uniform and input of a project holds at each step.
//!
//! A [`Timeline`] is a record of what the user has asked for, and a [`Moment`] reads it at one time. A shader with
//! feedback is drawn by replaying the timeline from step 0, so any frame is the same however it is reached.

mod cadence;
#[cfg(feature = "glsl")]
mod calendar;
mod curve;
mod moment;
mod past;
mod pointer;
mod track;

use std::ops::Range;

use screentone_ir::{Channel, Control};

use crate::hosts::Provided;
use crate::{Error, ErrorKind, Formula, Project, Theme};
pub use cadence::{Cadence, FRAME_SLACK};
pub use curve::{Curve, Ease, Keyframe};
pub use moment::{Keys, Moment};
pub use past::Past;
pub use pointer::{MousePath, MousePoint};
use track::Track;

/// The steps a second of a still, of a page and of Shadertoy.
pub const DEFAULT_STEP_RATE: f64 = 60.0;

/// The pixels in an inch of paper, unless another resolution is asked for.
pub const DEFAULT_DPI: f64 = 300.0;

/// What is added to a time in steps before it is rounded down. It is a little over a half, so that times which all lie
/// half way between steps round in the same direction, whatever their last bits.
pub const HALF_STEP: f64 = 0.500_001;

/// The values, images and keys that one project is given over time.
///
/// Methods that take `from` change something from the step nearest to that time, or with `None` from the start.
#[derive(Clone, Debug)]
pub struct Timeline {
    /// The width and height that the picture's pass sees.
    pub size: [u32; 2],
    /// How many times larger than that the picture is drawn.
    pub scale: f64,
    /// How many of the pixels that are drawn make an inch, if that has been chosen.
    pub dpi: Option<f64>,
    /// The bits a channel that the picture is stored with.
    pub depth: u32,
    /// The steps a second, unless a provided uniform has been set to another rate.
    pub rate: f64,
    /// If steps follow the frames of a clip of variable rate, this says when each is. `rate` is then their mean.
    pub cadence: Option<Cadence>,
    /// The times of the first and the last frame of the film that is being drawn, if one is.
    pub film: Option<[f64; 2]>,
    /// If the picture is the next of a live stream, whose earlier inputs are gone, this is its step.
    pub live_step: Option<u32>,
    /// How a transition joins its clips.
    pub joins: Joins,
    /// Where the mouse goes, unless a provided uniform has been set to another place.
    pub mouse: Option<MousePath>,
    /// The colours that a shader may borrow.
    pub theme: Theme,
    /// What the wall clock shows at time 0. With none, the date is fixed so that a render repeats.
    #[cfg(feature = "glsl")]
    pub date: Option<jiff::civil::DateTime>,
    /// The time of the first picture that is wanted. An event that is set with no time happens then.
    pub first_seconds: f64,
    /// The time that a provided uniform has been set to.
    start_time: Option<f64>,
    /// There is one for each of the project's controls.
    controls: Vec<Setting>,
    overrides: Vec<(Overridden, Track<Option<f64>>)>,
    /// The provided uniforms that move, as they are declared. Each component is for one of `overrides`.
    moving: Vec<(Control, Vec<Overridden>, Curve)>,
    /// Each sampler that is named reads the project's own image until its first change.
    images: Vec<(String, Track<Option<Channel>>)>,
    /// Each is a key's code, and the seconds for which it is held.
    presses: Vec<(u8, Range<f64>)>,
}

/// The seconds that the user has chosen for a row of clips and pictures.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Joins {
    /// How long each transition takes.
    pub overlap: Option<f64>,
    /// How long a picture is shown alone.
    pub hold: Option<f64>,
    /// How long the whole row lasts, which decides the hold if that is not chosen.
    pub length: Option<f64>,
}

/// What a control is set to.
#[derive(Clone, Debug)]
struct Setting {
    track: Track<Vec<f64>>,
    /// It takes the place of the track's first value.
    curve: Option<Curve>,
    is_given: bool,
}

/// What the user has given a value by setting a provided uniform.
#[derive(Clone, Debug, PartialEq)]
enum Overridden {
    /// It is a term, wherever that occurs. So `iMouse` also sets `u_mouse`, and `iFrameRate` changes `iTimeDelta`.
    Term(Formula),
    /// It is a component that was a constant, which must change in that uniform alone.
    Constant { uniform: String, component: usize },
}

impl Timeline {
    /// The timeline in which each control of a project keeps its default.
    pub fn new(project: &Project) -> Self {
        let setting = |control: &Control| Setting {
            track: Track::new(control.default.clone()),
            curve: None,
            is_given: false,
        };
        Self {
            size: project.default_size,
            scale: 1.0,
            dpi: None,
            depth: 8,
            rate: DEFAULT_STEP_RATE,
            cadence: None,
            film: None,
            live_step: None,
            joins: Joins::default(),
            mouse: None,
            theme: Theme::default(),
            #[cfg(feature = "glsl")]
            date: None,
            first_seconds: 0.0,
            start_time: None,
            controls: project.controls.iter().map(setting).collect(),
            overrides: Vec::new(),
            moving: Vec::new(),
            images: Vec::new(),
            presses: Vec::new(),
        }
    }

    /// The width and height that a size is drawn at, under a scale.
    pub fn scaled(size: [u32; 2], scale: f64) -> [u32; 2] {
        size.map(|side| (f64::from(side) * scale).round().max(1.0) as u32)
    }

    /// The width and height that the picture is drawn at.
    pub fn pixel_size(&self) -> [u32; 2] {
        Self::scaled(self.size, self.scale)
    }

    /// The scale across and up, as rounding to whole pixels leaves it.
    fn exact_scale(&self) -> [f64; 2] {
        let drawn = self.pixel_size();
        [0, 1].map(|axis| f64::from(drawn[axis]) / f64::from(self.size[axis]))
    }

    /// How many of the pixels that are drawn make an inch. With none chosen, a scale leaves the composition alone.
    pub fn drawn_dpi(&self) -> f64 {
        self.dpi.unwrap_or(DEFAULT_DPI * self.exact_scale()[0])
    }

    /// How many of the pixels that the shader sees make an inch.
    pub fn seen_dpi(&self) -> f64 {
        self.dpi.map_or(DEFAULT_DPI, |dpi| dpi / self.exact_scale()[0])
    }

    /// The steps a second that the shader sees.
    pub fn step_rate(&self) -> f64 {
        let rate = Overridden::Term(Formula::RATE);
        let set = self.overrides.iter().find(|(overridden, _)| *overridden == rate);
        set.and_then(|(_, track)| track.first).unwrap_or(self.rate)
    }

    /// The cadence that steps follow. They follow none once the shader has been told another rate.
    fn uneven_steps(&self) -> Option<&Cadence> {
        self.cadence.as_ref().filter(|_| self.step_rate() == self.rate)
    }

    /// The number of the step that is nearest to a time, or with a cadence of the one that has begun by then.
    pub fn step_at(&self, seconds: f64) -> f64 {
        match self.uneven_steps() {
            Some(cadence) => cadence.frame_at(seconds),
            None => (seconds * self.step_rate() + HALF_STEP).floor(),
        }
    }

    /// The time of a step.
    fn time_of(&self, step: f64) -> f64 {
        self.uneven_steps().map_or(step / self.step_rate(), |cadence| cadence.start_of(step))
    }

    /// The time that the user has set through a provided uniform, which takes the place of any other.
    pub fn start_time(&self) -> Option<f64> {
        self.start_time
    }

    /// The numbers that the control of this index starts with.
    pub fn control(&self, index: usize) -> &[f64] {
        &self.controls[index].track.first
    }

    /// Whether the user has given the control of this index a value, at any time.
    pub fn is_given(&self, index: usize) -> bool {
        self.controls[index].is_given
    }

    /// The curve of each uniform that moves.
    pub fn curves(&self) -> impl Iterator<Item = &Curve> {
        let of_controls = self.controls.iter().filter_map(|setting| setting.curve.as_ref());
        of_controls.chain(self.moving.iter().map(|(.., curve)| curve))
    }

    /// Sets the control of this index. The numbers must suit it.
    pub fn set_control(&mut self, index: usize, from: Option<f64>, numbers: Vec<f64>) {
        let setting = &mut self.controls[index];
        setting.track.set(from, numbers);
        setting.is_given = true;
        if from.is_none() {
            setting.curve = None;
        }
    }

    /// Makes the control of this index follow a curve until its first change. Each key must suit it.
    pub fn move_control(&mut self, index: usize, curve: Curve) {
        self.set_control(index, None, curve.first().to_vec());
        self.controls[index].curve = Some(curve);
    }

    /// Sets a provided uniform, with a number for each component that it is declared with.
    pub fn set_provided(
        &mut self,
        provided: &Provided,
        from: Option<f64>,
        numbers: &[f64],
    ) -> Result<(), Error> {
        if from.is_some() {
            refuse_clock(provided)?;
        }
        for (component, &number) in numbers.iter().enumerate() {
            if provided.value.get(component) == Some(&Formula::TIME) {
                self.start_time = Some(number);
                continue;
            }
            let overridden = Overridden::new(provided, component);
            if from.is_none() {
                self.moving.retain(|(_, components, _)| !components.contains(&overridden));
            }
            track_of(&mut self.overrides, overridden).set(from, Some(number));
        }
        Ok(())
    }

    /// Makes a provided uniform follow a curve until its first change.
    pub fn move_provided(
        &mut self,
        provided: &Provided,
        declared: &Control,
        curve: Curve,
    ) -> Result<(), Error> {
        refuse_clock(provided)?;
        self.set_provided(provided, None, curve.first())?;
        let components = (0..curve.first().len()).map(|component| Overridden::new(provided, component));
        self.moving.push((declared.clone(), components.collect(), curve));
        Ok(())
    }

    /// Leaves the time and the step's number to the clock again, if the user had set them.
    pub fn release_clock(&mut self) {
        self.start_time = None;
        self.overrides.retain(|(overridden, _)| *overridden != Overridden::Term(Formula::step()));
    }

    /// Makes a sampler read an image from a time on. [`Project::validate_sampler`] must have accepted its name.
    pub fn change_image(&mut self, sampler: &str, seconds: f64, channel: Channel) {
        track_of(&mut self.images, sampler.to_owned()).set(Some(seconds), Some(channel));
    }

    /// Holds a key down for these seconds, and for at least one step.
    pub fn press_key(&mut self, code: u8, seconds: Range<f64>) -> Result<(), Error> {
        if !(0.0 <= seconds.start && seconds.start < seconds.end) {
            let message =
                format!("a key must go down at 0 s or later and come up after that, not at {seconds:?}");
            return Err(Error::new(ErrorKind::Input, message));
        }
        self.presses.push((code, seconds));
        Ok(())
    }
}

impl Overridden {
    fn new(provided: &Provided, component: usize) -> Self {
        match provided.value.get(component) {
            Some(Formula::Number(_)) | None => Self::Constant { uniform: provided.name.clone(), component },
            Some(term) => Self::Term(term.clone()),
        }
    }
}

fn refuse_clock(provided: &Provided) -> Result<(), Error> {
    if provided.value.iter().any(|term| [Formula::TIME, Formula::RATE].contains(term)) {
        let message = format!("`{}` is part of the clock, so it cannot change at a time", provided.name);
        return Err(Error::uniform(message));
    }
    Ok(())
}

/// The track that is kept under a key. One is added if there is none.
fn track_of<K: PartialEq, T: Clone>(
    tracks: &mut Vec<(K, Track<Option<T>>)>,
    key: K,
) -> &mut Track<Option<T>> {
    let position = tracks.iter().position(|(known, _)| *known == key).unwrap_or(tracks.len());
    if position == tracks.len() {
        tracks.push((key, Track::new(None)));
    }
    &mut tracks[position].1
}
