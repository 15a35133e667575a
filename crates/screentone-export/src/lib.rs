//! Engine code, for people to read: a material from its named syntax tree, or the user's own GLSL, wrapped. It also
//! lays out glTF files.
//!
//! This crate is internal to Screentone and may change in any release; use the `screentone` crate.

#![forbid(unsafe_code)]

#[cfg(feature = "glsl")]
pub mod glsl;
pub mod gltf;
mod isf;
pub mod material;
mod names;
mod reserved;
mod text;
mod three;

/// An engine, or a language that engines take.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Engine {
    Glsl,
    Wgsl,
    Hlsl,
    Shadertoy,
    Godot,
    Three,
    Isf,
}

impl Engine {
    /// Its name in a sentence.
    pub fn title(self) -> &'static str {
        match self {
            Self::Glsl => "GLSL",
            Self::Wgsl => "WGSL",
            Self::Hlsl => "HLSL",
            Self::Shadertoy => "Shadertoy",
            Self::Godot => "Godot",
            Self::Three => "three.js",
            Self::Isf => "ISF",
        }
    }

    /// The note for a uniform, if its name has changed.
    fn renaming(self, name: &str, new_name: &str) -> Option<String> {
        if name == new_name {
            return None;
        }
        Some(format!("{} reserves the name `{name}`, so that uniform is `{new_name}`", self.title()))
    }
}

/// A shader for an engine.
#[derive(Debug)]
pub struct Written {
    /// The whole file.
    pub text: String,
    /// What the engine cannot hold, a sentence each.
    pub notes: Vec<String>,
}
