//! A compiled material, and the limits that it is within.

use std::sync::Arc;

use screentone_ir::{Control, Diagnostic, Slider, Type};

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
    /// The slider step of a uniform that has no `// @step` comment.
    pub const DEFAULT_STEP: f64 = 0.05;
    /// The width and height of its picture, unless others are asked for.
    pub const DEFAULT_SIZE: [u32; 2] = [1024, 1024];

    /// Compiles a source, or explains its first fault.
    pub fn compile(source: &str) -> Result<Self, Diagnostic> {
        match crate::compile::compile(source) {
            Ok(compiled) => Ok(Self(Arc::new(compiled))),
            Err(fault) => Err(crate::explain::diagnose(source, *fault)),
        }
    }

    /// Whether a text starts as a material does, and so is not GLSL or JSON. It may still be refused.
    pub fn is_source(text: &str) -> bool {
        crate::compile::starts_with_at(text)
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

    /// The nodes of the fragment's tree, counting a shared subtree at each use.
    pub fn nodes(&self) -> u32 {
        self.0.tree.root().size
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
        let phase = self.uniforms().iter().find(|uniform| uniform.name == "phase")?;
        Some((&phase.name, crate::PHASE_PER_SECOND))
    }

    /// A slider for each uniform.
    pub fn controls(&self) -> Vec<Control> {
        let control = |&Uniform { ref name, min, max, default, step }| Control {
            name: name.clone(),
            type_name: "float".to_owned(),
            scalar: Type::F32,
            default: vec![default],
            slider: Some(Slider { min, max, step }),
            options: Vec::new(),
        };
        self.uniforms().iter().map(control).collect()
    }
}
