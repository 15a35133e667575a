//! A compiled material, and the limits that it is within.

use std::sync::Arc;

use screentone_ir::{Control, Diagnostic};

use crate::maps::Outputs;
use crate::tree::{Node, Op, Tree, input};
use crate::{Image, Profile, Uniform, UniformKind};

/// A material that compiled. Clones share their data.
#[derive(Clone, Debug)]
pub struct Material(pub(crate) Arc<Compiled>);

#[derive(Debug)]
pub(crate) struct Compiled {
    pub source: String,
    pub id: String,
    pub uniforms: Vec<Uniform>,
    pub images: Vec<Image>,
    pub tree: Tree,
    pub outputs: Outputs,
    pub provenance: crate::provenance::Provenance,
    pub charge: u32,
    pub profile: Profile,
    pub period: Option<f64>,
    pub warnings: Vec<Diagnostic>,
}

impl Material {
    /// The longest source, in UTF-8 bytes.
    pub const MAX_SOURCE_BYTES: usize = 65_536;
    /// The most tokens in a source.
    pub const MAX_TOKENS: usize = 4096;
    /// The most `@uniform` declarations.
    pub const MAX_UNIFORMS: usize = 16;
    /// The most images, which are not counted among the uniforms.
    pub const MAX_IMAGES: usize = 4;
    /// The most `@fn` declarations.
    pub const MAX_FUNCTIONS: usize = 8;
    /// The most `@let` declarations.
    pub const MAX_LETS: usize = 16;
    /// The greatest [charge](Self::charge).
    pub const MAX_CHARGE: u32 = 256;
    /// The most [nodes](Self::nodes), which follows from the charge.
    pub const MAX_NODES: u32 = Self::MAX_CHARGE;
    /// The greatest [depth](Self::depth).
    pub const MAX_DEPTH: u32 = 16;
    /// How deep parentheses, signs, arguments and right operands may nest in the text.
    pub const MAX_NESTING: u32 = 16;
    /// The greatest magnitude of a literal, of a coordinate, and of the argument of most builtins.
    pub const MAX_LITERAL: f64 = 1000.0;
    /// The greatest magnitude of any value.
    pub const MAX_VALUE: f64 = 1e6;
    /// The width and height of its picture, unless others are asked for.
    pub const DEFAULT_SIZE: [u32; 2] = [1024, 1024];

    /// Compiles a source, or explains its first error.
    pub fn compile(source: &str) -> Result<Self, Diagnostic> {
        Self::compile_all(source).map_err(|mut errors| errors.swap_remove(0))
    }

    /// Compiles a source, or explains its errors. There is at least one, and in the base profile exactly one.
    pub fn compile_all(source: &str) -> Result<Self, Vec<Diagnostic>> {
        match crate::compile::compile(source) {
            Ok(compiled) => Ok(Self(Arc::new(compiled))),
            Err(error) => Err(crate::explain::diagnose(source, *error)),
        }
    }

    /// Returns whether a text starts as a material does, and so is not GLSL or JSON. It may still fail to compile.
    pub fn is_source(text: &str) -> bool {
        crate::compile::starts_with_at(text)
    }

    /// Returns the profile of the language that the material is written in.
    pub fn profile(&self) -> Profile {
        self.0.profile
    }

    /// Returns the period that its `@loop` gives, in seconds.
    pub fn period(&self) -> Option<f64> {
        self.0.period
    }

    /// Returns the source exactly as it was given.
    pub fn source(&self) -> &str {
        &self.0.source
    }

    /// Returns the name after `@shader`, without its `#`.
    pub fn id(&self) -> &str {
        &self.0.id
    }

    /// Returns the uniforms in the order of their declarations, including unused ones.
    pub fn uniforms(&self) -> &[Uniform] {
        &self.0.uniforms
    }

    /// Returns the images in the order of their declarations, including unused ones.
    pub fn images(&self) -> &[Image] {
        &self.0.images
    }

    /// Returns whether any field of the fragment depends on `dpi`.
    pub fn reads_dpi(&self) -> bool {
        self.0.tree.nodes.iter().any(|node| node.op == Op::Input(input::DPI))
    }

    /// Returns the node of the fragment's colour.
    pub(crate) fn root(&self) -> &Node {
        &self.0.tree[self.0.outputs.color()]
    }

    /// Counts the nodes of the fragment's tree. In the base profile, a shared subtree counts at each use.
    pub fn nodes(&self) -> u32 {
        if self.profile() == Profile::Base { self.root().size } else { self.0.tree.nodes.len() as u32 }
    }

    /// Counts the nodes on the longest path from the fragment to a leaf.
    pub fn depth(&self) -> u32 {
        self.0.tree.nodes.iter().map(|node| node.depth).max().unwrap_or(0)
    }

    /// Counts the nodes that were made or copied, in used and unused declarations alike.
    pub fn charge(&self) -> u32 {
        self.0.charge
    }

    /// Returns what may be wrong with it, though it compiled.
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.0.warnings
    }

    /// Returns the name of the uniform that playback advances, and how far it moves in a second. A material with
    /// a period uses `time` instead, and has none.
    pub fn clock(&self) -> Option<(&str, f64)> {
        if self.period().is_some() {
            return None;
        }
        let is_phase = |uniform: &&Uniform| uniform.name == "phase" && uniform.kind == UniformKind::Float;
        let phase = self.uniforms().iter().find(is_phase)?;
        Some((&phase.name, crate::PHASE_PER_SECOND))
    }

    /// Returns a control for each uniform.
    pub fn controls(&self) -> Vec<Control> {
        self.uniforms().iter().map(Uniform::control).collect()
    }
}
