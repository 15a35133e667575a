//! A loaded shader, in a form that is the same for every language and host.

use std::collections::HashSet;
use std::sync::{Arc, Mutex};

use screentone_ir::{self as ir, Channel, Control, Filter, Location, Pipeline, Shape, Texture, Wrap};
use screentone_material::{Map, Material, Normals};

use crate::hosts::Provided;
use crate::text::suggestion;
use crate::{Diagnostic, Error, ErrorKind, Formula, Language, SoundLayout};

/// The most samplers of a pass that get a warning each.
pub(crate) const MAX_WARNINGS: usize = 10;

/// Passes, the controls that they share, and where each of their uniforms and images comes from.
#[derive(Clone)]
pub struct Project {
    /// What diagnostics call its main source.
    pub name: String,
    /// The text of that source.
    pub source: Arc<str>,
    /// The host that its GLSL is written for, by the word that `--host` takes.
    pub host: Option<&'static str>,
    /// Its programs and their wiring, as back ends take them.
    pub pipeline: Pipeline,
    /// What else is known of each of the pipeline's passes, in the order that they run.
    pub passes: Vec<Pass>,
    /// Its Sound pass, or what is wrong with that. It is a project of one pass with the same controls, whose pixels are
    /// samples from its time on, in rows from the bottom, with left in red and right in green.
    pub sound: Option<Result<Arc<Project>, Vec<Diagnostic>>>,
    /// The values that its user sets.
    pub controls: Vec<Control>,
    /// The provided uniforms that a user may set too. Those that it declares come before those that it could use.
    pub settable: Vec<Uniform>,
    /// The samplers that pictures go to when they are given with no name, in its host's order.
    pub inputs: Vec<String>,
    /// How its host samples a picture.
    pub sampling: Sampling,
    /// Where the pointer is until it moves, from 0 to 1.
    pub mouse: [f64; 2],
    /// What playing moves, if anything.
    pub clock: Option<Clock>,
    /// The width and height of its picture, unless others are asked for.
    pub default_size: [u32; 2],
    /// The map of a material that has been chosen as its picture. With none, that is its colour.
    pub map: Option<Map>,
    /// How a material's normal map is made.
    pub normals: Normals,
    /// What the compilers warned of. [`Self::warnings`] adds the characters that no font has, and the samplers
    /// that lack an image.
    pub compiler_warnings: Vec<Diagnostic>,
    /// What each text directive baked last, for any clone of it. A film that sets one text for every frame bakes it once.
    pub latest_atlases: Arc<Mutex<Vec<Atlas>>>,
    /// The texts that it was made from.
    pub outline: Outline,
    /// What only exports, binary64 evaluation and run-time diagnostics need.
    pub origin: Origin,
}

/// What playing moves.
#[derive(Clone, Copy, Debug, PartialEq)]
#[allow(missing_docs, reason = "each variant explains its fields")]
pub enum Clock {
    /// It moves the control of this index by `rate` a second, wrapping within its range.
    Control { index: usize, rate: f64 },
    /// It moves the time, which wraps after `period` seconds if there is one.
    Time { period: Option<f64> },
}

/// The form that a project was written in.
#[derive(Clone)]
pub enum Origin {
    /// It is a material.
    Material(Material),
    /// It is a scene, which a rasteriser draws. Its one pass is blank.
    Scene,
    /// It is GLSL. There is a unit for each pass that was compiled, and the last is that of the main source.
    #[cfg(feature = "glsl")]
    Glsl(Vec<Arc<crate::glsl::Unit>>),
}

/// The texts that a project is made of. A load that fails gives as much of this as it had learned, for editors.
#[derive(Clone, Debug, Default)]
pub struct Outline {
    /// Every GLSL text that was read, each once.
    pub sources: Vec<SourceText>,
    /// The names of those that are passes, in the order that they run, whether or not the picture needs them.
    pub passes: Vec<String>,
}

/// One text of a project.
#[derive(Clone, Debug)]
pub struct SourceText {
    /// What diagnostics call it.
    pub name: String,
    /// What it holds.
    pub text: Arc<str>,
    /// Whether it is a file of its own. The main source is not counted as one, nor are the tabs inside an export.
    pub is_separate: bool,
}

/// What a back end does not need to know about a pass.
#[derive(Clone, Debug)]
pub struct Pass {
    /// What diagnostics call its source.
    pub name: String,
    /// Its name with no folders, which a published page must not give away.
    pub title: String,
    /// The width and height of its buffer, in terms of the picture's. The pass that draws the picture has its size.
    pub size: [Formula; 2],
    /// One for each of its program's uniforms.
    pub uniforms: Vec<Uniform>,
    /// One for each of its program's samplers.
    pub samplers: Vec<Sampler>,
    /// What its text directives baked.
    pub atlases: Vec<Atlas>,
}

impl Pass {
    /// The size of a buffer that is as large as the picture.
    pub const FULL_SIZE: [Formula; 2] = [Formula::WIDTH, Formula::HEIGHT];
}

/// A uniform of a pass.
#[derive(Clone, Debug)]
pub struct Uniform {
    /// Its name and its type, as the pass declares them.
    pub declared: Control,
    /// Where its value comes from.
    pub binding: Binding,
}

/// Where a uniform's value comes from.
#[derive(Clone, Debug)]
pub enum Binding {
    /// It is the control of this index.
    Control(usize),
    /// A host provides it. If it is declared with another type, it takes the components that it has room for.
    Provided(Provided),
    /// It is left over from a repeated declaration, and nothing reads it.
    Unused,
}

impl Uniform {
    /// The host's description of it, if it is provided.
    pub fn provided(&self) -> Option<&Provided> {
        if let Binding::Provided(provided) = &self.binding { Some(provided) } else { None }
    }
}

/// A sampler of a pass.
#[derive(Clone, Debug)]
pub struct Sampler {
    /// Its name in the source.
    pub name: String,
    /// Its type, as GLSL spells it.
    pub type_name: &'static str,
    /// Whether any code that can run reads it.
    pub is_read: bool,
    /// What it is for.
    pub role: Role,
    /// If it waits for a picture of the user's, this is how that would be sampled.
    pub vacancy: Option<Sampling>,
    /// If it listens to a sound, or waits for one, this is how that is laid out.
    pub layout: Option<SoundLayout>,
    /// The clip or the sound that its source names for it.
    pub playing: Option<Playing>,
    /// If it is read and has no image, or only a stand-in, this is the warning that says so.
    pub warning: Option<Diagnostic>,
}

/// A file that a sampler plays.
#[derive(Clone, Debug)]
pub struct Playing {
    /// Its name, as [`Files::find`](crate::Files::find) gave it.
    pub name: String,
    /// Whether a frame's top row lies at v = 1.
    pub is_upright: bool,
}

/// What makes a shader a transition.
#[derive(Clone, Copy, Debug)]
pub struct Transition {
    /// The samplers of the picture that it leaves, and of the one that it comes to.
    pub samplers: [&'static str; 2],
    /// The index of the control that runs from 0 to 1.
    pub progress: usize,
}

/// How an image is filtered and wrapped.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub struct Sampling {
    pub filter: Filter,
    pub wrap: Wrap,
}

#[allow(missing_docs)]
impl Sampling {
    pub const NEAREST_CLAMPED: Self = Self { filter: Filter::NEAREST, wrap: Wrap::Clamp };
    pub const LINEAR_CLAMPED: Self = Self { filter: Filter::LINEAR, wrap: Wrap::Clamp };
    pub const MIPMAP_REPEATING: Self = Self { filter: Filter::MIPMAP, wrap: Wrap::Repeat };

    /// The channel that samples a source in this way.
    pub fn of(self, source: ir::Source) -> Channel {
        Channel { source, filter: self.filter, wrap: self.wrap }
    }
}

/// What a sampler is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "lowercase")]
pub enum Role {
    /// It reads an image of the user's, or nothing yet.
    Image,
    /// It reads the texture of a text directive.
    Atlas,
    /// It reads one of the buffers.
    Buffer,
    /// It reads the keyboard.
    Keyboard,
    /// It is the host's, and has nothing to read in this pass.
    Blank,
    /// It is of a type that nothing can be bound to.
    Unsupported,
}

impl Sampler {
    /// Whether it reads a flat image.
    pub fn is_flat(&self) -> bool {
        Shape::of_sampler(self.type_name) == Some(Shape::Flat)
    }

    /// Whether an image may take the place of what it reads.
    pub fn takes_image(&self) -> bool {
        self.is_flat() && matches!(self.role, Role::Image | Role::Atlas)
    }

    /// Whether it listens, and has been given no sound.
    pub fn awaits_sound(&self) -> bool {
        self.layout.is_some() && self.playing.is_none()
    }
}

/// What a text directive baked.
#[derive(Clone, Debug)]
pub struct Atlas {
    /// The name of the directive, and of its sampler.
    pub name: String,
    /// The text, as it was given.
    pub text: String,
    /// The coverage or the distance field.
    pub texture: Arc<Texture>,
    /// Its columns and rows of cells.
    pub grid: [u32; 2],
    /// How many of the cells are in use.
    pub count: u32,
    /// Its size, grid, spread, font size and baseline, as one line of JSON.
    pub metrics: String,
    /// For text in a box, the share of the box's width and height that its lines take.
    pub extent: Option<[f32; 2]>,
    /// What it says of the characters that no font has.
    pub warnings: Vec<Diagnostic>,
    /// What it was baked from.
    #[cfg(feature = "text")]
    pub directive: Arc<crate::glsl::Directive>,
}

impl Project {
    /// The language that it was written in. A scene has that of its materials.
    pub fn language(&self) -> Language {
        match self.origin {
            Origin::Material(_) | Origin::Scene => Language::Material,
            #[cfg(feature = "glsl")]
            Origin::Glsl(_) => Language::Glsl,
        }
    }

    /// The material, if it is one.
    pub fn material(&self) -> Option<&Material> {
        match &self.origin {
            Origin::Material(material) => Some(material),
            Origin::Scene => None,
            #[cfg(feature = "glsl")]
            Origin::Glsl(_) => None,
        }
    }

    /// Whether a material's picture reads its clock. Another of its maps may be all that does.
    pub fn shows_its_clock(&self) -> bool {
        let is_read = screentone_emit::uniforms_read(&self.pipeline.image.program);
        match self.clock {
            Some(Clock::Control { index, .. }) => is_read[index],
            Some(Clock::Time { .. }) => is_read[self.controls.len()],
            None => false,
        }
    }

    /// The seconds after which its picture repeats.
    pub fn period(&self) -> Option<f64> {
        match self.clock? {
            Clock::Time { period } => period,
            Clock::Control { index, rate } => {
                let slider = self.controls[index].slider?;
                let seconds = (slider.max - slider.min) / rate;
                if seconds > 0.0 { Some(seconds) } else { None }
            }
        }
    }

    /// Its pictures and its position, if it is a transition of gl-transitions or of ISF.
    pub fn transition(&self) -> Option<Transition> {
        let samplers = match self.host? {
            "transition" => ["from", "to"],
            "isf" => ["startImage", "endImage"],
            _ => return None,
        };
        let is_progress = |control: &Control| control.name == "progress" && control.type_name == "float";
        let progress = self.controls.iter().position(is_progress)?;
        let has_both = samplers.iter().all(|name| self.free_samplers().any(|known| known == *name));
        has_both.then_some(Transition { samplers, progress })
    }

    /// Whether a renderer that was compiled for one can draw the other. They may differ in their images.
    pub fn shares_programs(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.pipeline.image.program, &other.pipeline.image.program)
    }

    /// The text of each pass of GLSL, with that of the main source last. A material and a scene have none.
    #[cfg(feature = "glsl")]
    pub fn units(&self) -> &[Arc<crate::glsl::Unit>] {
        match &self.origin {
            Origin::Material(_) | Origin::Scene => &[],
            Origin::Glsl(units) => units,
        }
    }

    /// The program that draws four inks in place of its picture, if it has one. A shown variable has none.
    pub fn inks(&self) -> Option<&Arc<ir::Valid>> {
        match &self.origin {
            Origin::Material(_) | Origin::Scene => None,
            #[cfg(feature = "glsl")]
            Origin::Glsl(units) => {
                let separation = units.last()?.separation.as_ref()?;
                Arc::ptr_eq(&separation.colour, &self.pipeline.image.program).then_some(&separation.inks)
            }
        }
    }

    /// What may be wrong with it, though it loaded.
    pub fn warnings(&self) -> Vec<Diagnostic> {
        let mut warnings = self.compiler_warnings.clone();
        for pass in &self.passes {
            warnings.extend(pass.atlases.iter().flat_map(|atlas| atlas.warnings.clone()));
            let lacking = pass.samplers.iter().filter_map(|sampler| sampler.warning.clone());
            warnings.extend(lacking.take(MAX_WARNINGS));
        }
        if let Some(Ok(sound)) = &self.sound {
            warnings.extend(sound.warnings());
        }
        // Each pass that includes a file finds the same things in it.
        let mut seen = HashSet::new();
        warnings.retain(|warning| {
            seen.insert((warning.file().to_owned(), warning.utf16_range(), warning.message().to_owned()))
        });
        warnings
    }

    /// Where a location in the program of a pass is, as `file:line`.
    #[cfg_attr(not(feature = "glsl"), expect(unused_variables, reason = "only GLSL has locations"))]
    pub fn line_of(&self, pass: usize, location: Location) -> Option<String> {
        match &self.origin {
            Origin::Material(_) | Origin::Scene => None,
            #[cfg(feature = "glsl")]
            Origin::Glsl(units) => units.get(pass)?.line_of(location),
        }
    }

    /// Says where an error arose while a pass was drawn: at the loop that the back end blames, or else in which buffer.
    pub fn place_error(&self, pass: usize, error: Error) -> Error {
        #[cfg(feature = "glsl")]
        if let Origin::Glsl(units) = &self.origin
            && let Some(unit) = units.get(pass)
            && let Some(location) = error.location()
            && let Some(diagnostic) = unit.long_loop(location, &error.to_string())
        {
            return Error::new(error.kind(), diagnostic.to_string()).with_diagnostics(vec![diagnostic]);
        }
        let is_buffer = pass < self.pipeline.buffers.len();
        if is_buffer && matches!(error.kind(), ErrorKind::Budget | ErrorKind::LoopSteps) {
            return error.in_file(&self.passes[pass].name);
        }
        error
    }

    fn samplers(&self) -> impl Iterator<Item = &Sampler> {
        self.passes.iter().flat_map(|pass| &pass.samplers)
    }

    /// The names of the samplers that an image can be bound to, each once.
    pub fn free_samplers(&self) -> impl Iterator<Item = &str> {
        let mut seen = HashSet::new();
        let free = self.samplers().filter(|sampler| sampler.takes_image());
        free.map(|sampler| sampler.name.as_str()).filter(move |&name| seen.insert(name))
    }

    /// Each of its inputs that has no picture yet, in order, and how that is sampled.
    pub fn vacant_inputs(&self) -> impl Iterator<Item = (&str, Sampling)> {
        self.inputs.iter().filter_map(|name| {
            let sampling = self
                .samplers()
                .filter(|sampler| sampler.name == *name)
                .find_map(|sampler| sampler.vacancy)?;
            Some((name.as_str(), sampling))
        })
    }

    /// The names of the samplers that wait for a sound, each once.
    pub fn vacant_listeners(&self) -> impl Iterator<Item = &str> {
        let mut seen = HashSet::new();
        let samplers = self.passes.iter().rev().flat_map(|pass| &pass.samplers);
        let vacant = samplers.filter(|sampler| sampler.awaits_sound());
        vacant.map(|sampler| sampler.name.as_str()).filter(move |&name| seen.insert(name))
    }

    /// Checks that an image can be bound to a sampler of this name. Any that a host declares is accepted in GLSL, even
    /// if the shader does not use it.
    pub fn validate_sampler(&self, name: &str) -> Result<(), Error> {
        if self.free_samplers().any(|free| free == name) {
            return Ok(());
        }
        let message = match self.samplers().find(|sampler| sampler.name == name) {
            Some(sampler) if sampler.is_flat() => {
                format!("`{name}` reads a pass or the keyboard, so no image can be bound to it")
            }
            Some(Sampler { type_name, .. }) => format!(
                "`{name}` is a {type_name}, and only a sampler2D can be bound; a line such as `#iChannel0` wires a \
                 cube or a volume"
            ),
            #[cfg(feature = "glsl")]
            None if self.language() == Language::Glsl
                && crate::hosts::samplers().any(|known| known == name) =>
            {
                return Ok(());
            }
            None => format!("the shader has no sampler `{name}`; {}", suggestion(name, self.free_samplers())),
        };
        Err(Error::uniform(message))
    }

    /// The index of the pass and of the sampler, for each that takes an image and that `is_wanted`.
    pub fn places(&self, is_wanted: impl Fn(&Sampler) -> bool) -> Vec<(usize, usize)> {
        let mut places = Vec::new();
        for (index, pass) in self.passes.iter().enumerate() {
            let samplers = pass.samplers.iter().enumerate();
            let wanted = samplers.filter(|(_, sampler)| sampler.takes_image() && is_wanted(sampler));
            places.extend(wanted.map(|(sampler, _)| (index, sampler)));
        }
        places
    }

    /// Makes the sampler at one of those places read an image of the user's, and forget what it read before.
    pub fn rewire(&mut self, pass: usize, sampler: usize, channel: Channel) -> &mut Sampler {
        self.pipeline.passes_mut().nth(pass).expect("the pass exists").channels[sampler] = Some(channel);
        let sampler = &mut self.passes[pass].samplers[sampler];
        *sampler = Sampler { warning: None, vacancy: None, layout: None, playing: None, ..sampler.clone() };
        sampler
    }

    /// Binds an image in a copy of its pipeline.
    pub(crate) fn bind(&self, pipeline: &mut Pipeline, name: &str, channel: &Channel) {
        for (pass, ir::Pass { channels, .. }) in self.passes.iter().zip(pipeline.passes_mut()) {
            for (sampler, bound) in pass.samplers.iter().zip(channels) {
                if sampler.name == name && sampler.takes_image() {
                    *bound = Some(channel.clone());
                }
            }
        }
    }
}
