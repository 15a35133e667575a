//! What describes a host of GLSL, and the lists of them.

use screentone_glsl::{Reading, Varying};

use super::{
    Provided, Survey, bonzomatic, comfyui, ghostty, glslviewer, isf, p5, sandbox, screentone, shadertoy,
    transition, twigl, vscode,
};
use crate::glsl::PassSource;
use crate::{Atlas, Error, ErrorKind, Files, Sampling, text};

/// Every shader is given what these hosts give, since their names clash with no one's.
pub const COMMON: &[&Host] = &[&shadertoy::HOST, &screentone::HOST, &glslviewer::NAMES, &vscode::HOST];

/// The hosts that a source may be written for. It belongs to the first that recognises it, and the last takes any.
pub const RECOGNISED: &[&Host] = &[
    &isf::HOST,
    &transition::HOST,
    &ghostty::HOST,
    &bonzomatic::HOST,
    &comfyui::HOST,
    &p5::HOST,
    &sandbox::HOST,
    &twigl::HOST,
    &glslviewer::HOST,
    &shadertoy::HOST,
];

/// Turns a source into its passes. The last draws the picture, and starts as the one that is given.
pub type Describe = fn(PassSource, &Survey, &mut dyn Files) -> Result<Vec<PassSource>, Error>;

/// Describes a uniform that is named after one of the shader's samplers or atlases.
pub type Derive = fn(name: &str, is_sampler: &dyn Fn(&str) -> bool, atlases: &[Atlas]) -> Option<Provided>;

/// What a host gives to a GLSL shader, and how it runs one.
#[derive(Debug)]
pub struct Host {
    /// The word that `--host` takes.
    pub name: &'static str,
    /// What its makers call it.
    pub title: &'static str,
    /// Whether a source is written for it.
    pub recognises: fn(&Survey) -> bool,
    /// Makes the passes of a source.
    pub describe: Describe,
    /// Whether it declares its uniforms itself. Otherwise a shader must declare those that it wants.
    pub declares_uniforms: bool,
    /// The uniforms that it provides under fixed names.
    pub uniforms: fn() -> Vec<Provided>,
    /// Describes the uniforms that it provides under other names.
    pub derived_uniform: Derive,
    /// The samplers that it declares.
    pub samplers: &'static [&'static str],
    /// The names and values of the macros that it defines.
    pub defines: &'static [(&'static str, &'static str)],
    /// What its vertex shader gives to the varyings of these names.
    pub varyings: &'static [(&'static str, Varying)],
    /// The samplers that pictures go to first, in order.
    pub inputs: &'static [&'static str],
    /// How it filters and wraps a picture.
    pub sampling: Sampling,
    /// Which way up a picture lies, and how its colours are read.
    pub reading: Reading,
    /// Whether it clears a buffer before it draws to it.
    pub clears: bool,
    /// Where the pointer is until it moves, from 0 to 1.
    pub mouse: [f64; 2],
}

impl Host {
    /// A host that gives nothing, from which the others take the fields that they do not need.
    pub const BARE: Self = Self {
        name: "",
        title: "",
        recognises: |_| false,
        describe: |pass, _, _| Ok(vec![pass]),
        declares_uniforms: false,
        uniforms: Vec::new,
        derived_uniform: |_, _, _| None,
        samplers: &[],
        defines: &[],
        varyings: &[],
        inputs: &[],
        sampling: Sampling::LINEAR_CLAMPED,
        reading: Reading { is_top_down: false, is_srgb: false, is_opaque: false, buffer: None },
        clears: true,
        mouse: [0.0; 2],
    };

    /// Whether a source declares one of its uniforms, with the right type and as nobody's own.
    pub(super) fn is_asked_by(&self, survey: &Survey) -> bool {
        (self.uniforms)().iter().any(|uniform| survey.asks_for(&uniform.name, uniform.type_name))
    }
}

/// The host that a source is written for.
pub fn recognise(survey: &Survey) -> &'static Host {
    RECOGNISED.iter().find(|host| (host.recognises)(survey)).expect("the last host takes any source")
}

/// The host of this name, in any letter case.
pub fn named(name: &str) -> Result<&'static Host, Error> {
    RECOGNISED.iter().copied().find(|host| host.name.eq_ignore_ascii_case(name)).ok_or_else(|| {
        let hint = text::suggestion(name, RECOGNISED.iter().map(|host| host.name));
        Error::new(ErrorKind::Input, format!("there is no host `{name}`; {hint}"))
    })
}

/// Every uniform that any shader is provided with under a fixed name.
pub fn uniforms() -> impl Iterator<Item = Provided> {
    COMMON.iter().flat_map(|host| (host.uniforms)())
}

/// Those of them that a shader may use without declaring them.
pub fn implicit_uniforms() -> impl Iterator<Item = Provided> {
    COMMON.iter().filter(|host| host.declares_uniforms).flat_map(|host| (host.uniforms)())
}

/// The samplers that any shader may use without declaring them.
pub fn samplers() -> impl Iterator<Item = &'static str> {
    COMMON.iter().flat_map(|host| host.samplers).copied()
}
