//! Exports a GLSL source for another host, as the user's own text with as few changes as that host needs.
//!
//! ```text
//! files ─► listing (includes in place) ─► renames ─► declarations ─► prelude + text + entry
//!                                            └── supply: where each uniform's value comes from
//! ```
//!
//! A text that only its own host would understand is first replaced by one that is generated from its program.

mod declarations;
mod formula;
mod generated;
mod isf;
mod listing;
mod renames;
mod supply;
mod three;
mod wgsl;
mod wrapper;

use screentone_glsl::{Anatomy, File};
use screentone_ir::{Channel, Code, Control, Pass};
use screentone_load::hosts::Provided;
use screentone_load::{Formula, Sampler};

use crate::text::sampling;
use crate::{Engine, Written};

/// A GLSL shader, and the values that it is to start with.
pub struct Source<'a> {
    /// Its files, with the main one first.
    pub files: &'a [File],
    /// How its text is put together.
    pub anatomy: &'a Anatomy,
    /// The names of the uniforms and samplers that it may use with no declaration.
    pub given: &'a [String],
    /// The names of the samplers that wait for a picture, in order.
    pub inputs: Vec<&'a str>,
    /// Its program, and the images that are bound.
    pub pass: &'a Pass,
    /// The value of each of the program's uniforms, in order.
    pub uniforms: Vec<Uniform<'a>>,
    /// The image of each of the program's samplers, in order.
    pub images: Vec<Image<'a>>,
    /// The lines of each text directive that has been set, by its name.
    pub texts: &'a [(&'a str, Vec<String>)],
    /// The seconds after which time wraps.
    pub period: Option<f64>,
    /// The picture's width and height.
    pub size: [u32; 2],
}

impl Source<'_> {
    /// Whether it may use the name with no declaration. Its own is then dropped for one in the prelude.
    fn is_given(&self, name: &str) -> bool {
        self.given.iter().any(|given| given == name)
    }
}

/// A uniform and its value.
#[derive(Clone)]
pub struct Uniform<'a> {
    /// Its name, its type and its range.
    pub control: &'a Control,
    /// What the host gives it, unless it is the shader's own.
    pub provided: Option<&'a Provided>,
    /// If it is provided, this has the formula of each component. They read only the size, the time and the date.
    pub formulas: Vec<Formula>,
    /// Its value, as one number for each component.
    pub numbers: Vec<f64>,
    /// Whether the user has given it another value than it would have.
    pub is_set: bool,
}

impl Uniform<'_> {
    /// Whether only Screentone provides it, and it follows neither the size nor the clock. Fixing it loses nothing.
    fn is_our_constant(&self) -> bool {
        self.provided.is_some_and(|provided| !provided.is_portable)
            && self.formulas.iter().all(|formula| formula.number().is_some())
    }

    /// Whether a host gives it the time, and nothing else.
    fn is_time(&self) -> bool {
        self.provided.is_some_and(|provided| provided.value == [Formula::TIME])
    }
}

/// A sampler and its image.
pub struct Image<'a> {
    /// Its name and its type.
    pub sampler: &'a Sampler,
    /// If one is bound and read, the name of its file beside the export, and how it is sampled.
    pub bound: Option<(String, &'a Channel)>,
}

/// Why a source cannot be written for an engine.
pub type ExportError = (Code, String);

/// Writes the source for an engine.
pub fn write(source: &Source, engine: Engine) -> Result<Written, ExportError> {
    match engine {
        Engine::Wgsl => Ok(wgsl::write(source)),
        Engine::Glsl | Engine::Shadertoy | Engine::Three | Engine::Isf => {
            if source.anatomy.is_portable {
                wrapper::write(source, engine)
            } else {
                generated::write(source, engine)
            }
        }
        Engine::Hlsl | Engine::Godot => Err((
            Code::Input,
            format!(
                "`{}` is GLSL, and only a material can be exported to {}; GLSL goes to `glsl`, `wgsl`, `shadertoy`, \
                 `three` and `isf`",
                source.files[0].name,
                engine.title()
            ),
        )),
    }
}

/// Returns whether a comment directive can give the control's range and its default.
fn has_directive(control: &Control) -> bool {
    control.slider.is_some() && (control.type_name == "float" || !control.options.is_empty())
}

/// Returns the variable that a name such as `lights[0].colour` is a part of.
fn root(name: &str) -> &str {
    name.split(['.', '[']).next().unwrap_or(name)
}

/// Lists names for a sentence, and counts those past the first few.
fn listed<'a>(names: impl IntoIterator<Item = &'a str>) -> String {
    const SHOWN: usize = 8;
    let mut names = names.into_iter();
    let shown = names.by_ref().take(SHOWN).map(|name| format!("`{name}`")).collect::<Vec<_>>().join(", ");
    match names.count() {
        0 => shown,
        more => format!("{shown} and {more} more"),
    }
}
