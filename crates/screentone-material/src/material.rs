//! A compiled material, and the limits that it is within.

use std::sync::Arc;

use screentone_ir::{Control, Diagnostic, Slider, Type};

use crate::Profile;
use crate::tree::Tree;

/// A material that compiled. Clones share their data.
#[derive(Clone, Debug)]
pub struct Material(pub(crate) Arc<Compiled>);

#[derive(Debug)]
pub(crate) struct Compiled {
    pub source: String,
    pub id: String,
    pub uniforms: Vec<Uniform>,
    pub tree: Tree,
    pub charge: u32,
    pub profile: Profile,
    pub period: Option<f64>,
    pub warnings: Vec<Diagnostic>,
}

/// A declared uniform, with `min <= default <= max`.
#[derive(Clone, Debug, PartialEq)]
pub struct Uniform {
    /// The name in the source.
    pub name: String,
    /// The least value.
    pub min: f64,
    /// The greatest value.
    pub max: f64,
    /// The value when none is given.
    pub default: f64,
    /// How far a slider moves at a time. It comes from a comment, and is no part of the IR.
    pub step: f64,
    /// For a colour, its default. It is then three numbers from `min` to `max`, as a display takes them.
    pub color: Option<[u8; 3]>,
}

impl Uniform {
    /// Its numbers when none are given.
    pub fn defaults(&self) -> Vec<f64> {
        self.color.map_or(vec![self.default], |bytes| bytes.map(|byte| f64::from(byte) / 255.0).into())
    }
}

impl Material {
    /// The longest source, in UTF-8 bytes.
    pub const MAX_SOURCE_BYTES: usize = 65_536;
    /// The most tokens in a source.
    pub const MAX_TOKENS: usize = 4096;
    /// The most `@uniform` declarations.
    pub const MAX_UNIFORMS: usize = 16;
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

    /// Compiles a source, or explains its first fault.
    pub fn compile(source: &str) -> Result<Self, Diagnostic> {
        Self::compile_all(source).map_err(|mut faults| faults.swap_remove(0))
    }

    /// Compiles a source, or explains its faults: at least one, and in the base profile no more.
    pub fn compile_all(source: &str) -> Result<Self, Vec<Diagnostic>> {
        match crate::compile::compile(source) {
            Ok(compiled) => Ok(Self(Arc::new(compiled))),
            Err(fault) => Err(crate::explain::diagnose(source, *fault)),
        }
    }

    /// Whether a text starts as a material does, and so is not GLSL or JSON. It may still be refused.
    pub fn is_source(text: &str) -> bool {
        crate::compile::starts_with_at(text)
    }

    /// Which language it is in.
    pub fn profile(&self) -> Profile {
        self.0.profile
    }

    /// The seconds of its `@loop`.
    pub fn period(&self) -> Option<f64> {
        self.0.period
    }

    /// The text, untouched.
    pub fn source(&self) -> &str {
        &self.0.source
    }

    /// The name after `@shader`, without its `#`.
    pub fn id(&self) -> &str {
        &self.0.id
    }

    /// The uniforms in the order declared, unused ones too.
    pub fn uniforms(&self) -> &[Uniform] {
        &self.0.uniforms
    }

    /// The nodes of the fragment's tree, counting a shared subtree at each use in the base profile.
    pub fn nodes(&self) -> u32 {
        if self.profile() == Profile::Base { self.0.tree.root().size } else { self.0.tree.nodes.len() as u32 }
    }

    /// The nodes on the longest path from the fragment's colour to a leaf.
    pub fn depth(&self) -> u32 {
        self.0.tree.root().depth
    }

    /// The nodes that were made or copied, in used and unused declarations alike.
    pub fn charge(&self) -> u32 {
        self.0.charge
    }

    /// Faults in `// @step` comments.
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.0.warnings
    }

    /// The uniform that playing moves, and how far in a second.
    pub fn clock(&self) -> Option<(&str, f64)> {
        let is_phase = |uniform: &&Uniform| uniform.name == "phase" && uniform.color.is_none();
        let phase = self.uniforms().iter().find(is_phase).filter(|_| self.period().is_none())?;
        Some((&phase.name, crate::PHASE_PER_SECOND))
    }

    /// A slider for each float uniform, and a `vec3` for each colour.
    pub fn controls(&self) -> Vec<Control> {
        let control = |uniform @ &Uniform { min, max, step, color, .. }: &Uniform| Control {
            name: uniform.name.clone(),
            type_name: if color.is_some() { "vec3" } else { "float" }.to_owned(),
            scalar: Type::F32,
            default: uniform.defaults(),
            slider: color.is_none().then_some(Slider { min, max, step }),
            options: Vec::new(),
        };
        self.uniforms().iter().map(control).collect()
    }
}
