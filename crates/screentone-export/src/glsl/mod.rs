//! A GLSL source for another host: the user's own text, with as few changes as that host needs.
//!
//! ```text
//! files ─► listing (includes in place) ─► renames ─► declarations ─► prelude + text + entry
//!                                            └── supply: where each uniform's value comes from
//! ```

mod declarations;
mod listing;
mod renames;
mod supply;
mod three;
mod wgsl;
mod wrapper;

use screentone_glsl::{Anatomy, File, Provided, Sampler};
use screentone_ir::{Channel, Code, Control, Filter, Pass, Wrap};

use crate::{Engine, Written};

/// A GLSL shader, and the values that it is to start with.
pub struct Source<'a> {
    /// The main file first.
    pub files: &'a [File],
    /// How its text is put together.
    pub anatomy: &'a Anatomy,
    /// Its program, and the images that are bound.
    pub pass: &'a Pass,
    /// One for each of the program's uniforms.
    pub uniforms: Vec<Uniform<'a>>,
    /// One for each of the program's samplers.
    pub images: Vec<Image<'a>>,
    /// The seconds after which time wraps.
    pub period: Option<f64>,
    /// The picture's width and height.
    pub size: [u32; 2],
}

/// A uniform and its value.
pub struct Uniform<'a> {
    /// Its name, its type and its range.
    pub control: &'a Control,
    /// What the host gives it, unless it is the shader's own.
    pub provided: Option<&'a Provided>,
    /// One for each component.
    pub numbers: Vec<f64>,
    /// Whether the user has given it another value than it would have.
    pub is_set: bool,
}

/// A sampler and its image.
pub struct Image<'a> {
    /// Its name and its type.
    pub sampler: &'a Sampler,
    /// If one is bound and read, the name of its file beside the export, and how it is sampled.
    pub bound: Option<(String, &'a Channel)>,
}

/// Why a source cannot be written for an engine.
pub type Refusal = (Code, String);

/// The source for an engine.
pub fn write(source: &Source, engine: Engine) -> Result<Written, Refusal> {
    match engine {
        Engine::Wgsl => Ok(wgsl::write(source)),
        Engine::Glsl | Engine::Shadertoy | Engine::Three => wrapper::write(source, engine),
        Engine::Hlsl | Engine::Godot => Err((
            Code::Input,
            format!(
                "`{}` is GLSL, and only a material can be exported to {}; GLSL goes to `glsl`, `wgsl`, `shadertoy` \
                 and `three`",
                source.files[0].name,
                engine.title()
            ),
        )),
    }
}

/// How an image is sampled, in words.
fn sampling(channel: &Channel) -> String {
    let filter = match channel.filter {
        Filter::NEAREST => "nearest".into(),
        Filter::LINEAR => "linear".into(),
        Filter::MIPMAP => "mipmap".into(),
        other => format!("{} when shrunk and {:?} when enlarged", other.minify_name(), other.magnify),
    };
    let wrap = match channel.wrap {
        Wrap::Clamp => "clamp",
        Wrap::Repeat => "repeat",
        Wrap::Mirror => "mirror",
    };
    format!("filter {filter}, wrap {wrap}")
}

/// Whether a comment can give its range and its default.
fn has_directive(control: &Control) -> bool {
    control.slider.is_some() && (control.type_name == "float" || !control.options.is_empty())
}

/// The variable that a name such as `lights[0].colour` is a part of.
fn root(name: &str) -> &str {
    name.split(['.', '[']).next().unwrap_or(name)
}

/// Names in a sentence.
fn listed<'a>(names: impl IntoIterator<Item = &'a str>) -> String {
    const SHOWN: usize = 8;
    let mut names = names.into_iter();
    let shown = names.by_ref().take(SHOWN).map(|name| format!("`{name}`")).collect::<Vec<_>>().join(", ");
    match names.count() {
        0 => shown,
        more => format!("{shown} and {more} more"),
    }
}
