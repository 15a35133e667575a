//! The programs and sites that shaders are written for, with a module for each.
//!
//! **A new provided uniform is one line in its host's `uniforms`.** That line gives its name, its type and its value
//! as [`Formula`]s. The compiler declares it from there, and the renderer, the web player, the exports and the studio's
//! editor all read the same description.
//!
//! A new host of GLSL is a module with a `Host`, and an entry in `RECOGNISED`.

#[cfg(feature = "glsl")]
mod arithmetic;
#[cfg(feature = "glsl")]
mod bonzomatic;
#[cfg(feature = "glsl")]
mod comfyui;
#[cfg(feature = "glsl")]
mod ghostty;
#[cfg(feature = "glsl")]
mod glslviewer;
#[cfg(feature = "glsl")]
mod host;
#[cfg(feature = "glsl")]
pub mod isf;
pub mod material;
#[cfg(feature = "glsl")]
mod p5;
#[cfg(feature = "glsl")]
mod sandbox;
#[cfg(feature = "glsl")]
pub(crate) mod screentone;
#[cfg(feature = "glsl")]
pub mod shadertoy;
#[cfg(feature = "glsl")]
mod survey;
#[cfg(feature = "glsl")]
mod transition;
#[cfg(feature = "glsl")]
mod twigl;
#[cfg(feature = "glsl")]
pub(crate) mod vscode;

#[cfg(feature = "glsl")]
pub use host::{COMMON, Host, RECOGNISED, implicit_uniforms, named, recognise, samplers, uniforms};
#[cfg(feature = "glsl")]
pub use survey::Survey;

use crate::Formula;

/// A uniform that a host gives a value to.
#[derive(Clone, Debug, PartialEq)]
pub struct Provided {
    /// Its name in a shader.
    pub name: String,
    /// Its usual type, as GLSL spells it.
    pub type_name: &'static str,
    /// A formula for each component.
    pub value: Vec<Formula>,
    /// Whether the pointer moves it even while no button is held.
    pub follows_hover: bool,
    /// Whether the programs that take plain GLSL know it. An export says how to work out one that they do not.
    pub is_portable: bool,
}

impl Provided {
    /// Describes a uniform by a formula for each component.
    pub fn new(
        name: &str,
        type_name: &'static str,
        value: impl IntoIterator<Item = impl Into<Formula>>,
    ) -> Self {
        let value = value.into_iter().map(Into::into).collect();
        Self { name: name.to_owned(), type_name, value, follows_hover: false, is_portable: true }
    }

    /// The same uniform, which the pointer moves even while no button is held.
    #[must_use]
    pub fn hovering(self) -> Self {
        Self { follows_hover: true, ..self }
    }
}
