//! The forms that a shader can be exported in, each described once.

/// What [`Shader::export`](crate::Shader::export) and [`Inputs::export`](crate::Inputs::export) write.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Target {
    /// A material's canonical tree and its source, as JSON.
    Ir,
    /// A material as one GLSL ES 3.00 expression with its declarations, as JSON.
    Lowered,
    /// A material as one WGSL expression with its declarations, as JSON.
    LoweredWgsl,
    /// Any shader for the web player, as JSON: GLSL ES 3.00 written from its compiled form, its controls,
    /// and its images at 8 bits a channel or as half floats.
    Bundle,
    /// A whole fragment shader in GLSL ES 3.00.
    Glsl,
    /// A WGSL module.
    Wgsl,
    /// A material as an HLSL pixel shader.
    Hlsl,
    /// Text to paste into Shadertoy.
    Shadertoy,
    /// A material as a Godot 4 shader.
    Godot,
    /// A JavaScript module that makes a three.js material.
    Three,
    /// A shader of one pass in the Interactive Shader Format, for VJ software.
    Isf,
}

/// What the command line and the studio know of a target.
#[derive(Clone, Copy, Debug)]
pub struct TargetInfo {
    /// The word that `export --to` takes.
    pub name: &'static str,
    /// What a menu calls it.
    pub title: &'static str,
    /// A line of help.
    pub description: &'static str,
    /// The ending of its main file, without the first dot. It is never one that would give the name of the source.
    pub ending: &'static str,
    /// Whether a GLSL shader can be written in this form. A material always can.
    pub takes_glsl: bool,
    /// Who reads it.
    pub kind: TargetKind,
}

/// Who reads a target. Lists of targets are grouped in this order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum TargetKind {
    /// People, and the engine that they put it in.
    Engine,
    /// An engine or a modelling program, as a mesh with its textures.
    Model,
    /// A browser, through the web player.
    Web,
    /// Other programs, as JSON.
    Data,
}

impl Target {
    /// Every target.
    pub fn all() -> impl Iterator<Item = Self> {
        [
            Self::Glsl,
            Self::Wgsl,
            Self::Hlsl,
            Self::Shadertoy,
            Self::Godot,
            Self::Three,
            Self::Isf,
            Self::Bundle,
            Self::Ir,
            Self::Lowered,
            Self::LoweredWgsl,
        ]
        .into_iter()
    }

    #[doc(hidden)]
    pub fn info(self) -> TargetInfo {
        match self {
            Self::Glsl => TargetInfo {
                name: "glsl",
                title: "GLSL",
                description: "A whole fragment shader in GLSL ES 3.00",
                ending: "export.frag",
                takes_glsl: true,
                kind: TargetKind::Engine,
            },
            Self::Wgsl => TargetInfo {
                name: "wgsl",
                title: "WGSL",
                description: "A WGSL module",
                ending: "wgsl",
                takes_glsl: true,
                kind: TargetKind::Engine,
            },
            Self::Hlsl => TargetInfo {
                name: "hlsl",
                title: "HLSL",
                description: "A material as an HLSL pixel shader",
                ending: "hlsl",
                takes_glsl: false,
                kind: TargetKind::Engine,
            },
            Self::Shadertoy => TargetInfo {
                name: "shadertoy",
                title: "Shadertoy",
                description: "Text to paste into Shadertoy",
                ending: "shadertoy.glsl",
                takes_glsl: true,
                kind: TargetKind::Engine,
            },
            Self::Godot => TargetInfo {
                name: "godot",
                title: "Godot",
                description: "A material as a Godot 4 shader",
                ending: "gdshader",
                takes_glsl: false,
                kind: TargetKind::Engine,
            },
            Self::Three => TargetInfo {
                name: "three",
                title: "three.js",
                description: "A JavaScript module that makes a three.js material",
                ending: "js",
                takes_glsl: true,
                kind: TargetKind::Engine,
            },
            Self::Isf => TargetInfo {
                name: "isf",
                title: "ISF",
                description: "The Interactive Shader Format, for VJ software",
                ending: "isf.fs",
                takes_glsl: true,
                kind: TargetKind::Engine,
            },
            Self::Bundle => TargetInfo {
                name: "bundle",
                title: "Files for a site",
                description: "The files for <screentone-view>",
                ending: "json",
                takes_glsl: true,
                kind: TargetKind::Web,
            },
            Self::Ir => TargetInfo {
                name: "ir",
                title: "Material IR",
                description: "A material's canonical tree and source, as JSON",
                ending: "ir.json",
                takes_glsl: false,
                kind: TargetKind::Data,
            },
            Self::Lowered => TargetInfo {
                name: "lowered",
                title: "GLSL expression",
                description: "A material as one GLSL expression with its declarations, as JSON",
                ending: "lowered.json",
                takes_glsl: false,
                kind: TargetKind::Data,
            },
            Self::LoweredWgsl => TargetInfo {
                name: "lowered-wgsl",
                title: "WGSL expression",
                description: "A material as one WGSL expression with its declarations, as JSON",
                ending: "lowered-wgsl.json",
                takes_glsl: false,
                kind: TargetKind::Data,
            },
        }
    }
}
