//! The two profiles of the language, and their limits.

use crate::Material;

/// Which language a material is in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Profile {
    /// The original language, which a source gets unless it opts in to more.
    Base,
    /// The larger language that `@profile extended;` opts in to.
    Extended,
}

/// The most of each thing that a source may have.
#[derive(Clone, Copy, Debug)]
#[allow(missing_docs, reason = "`Material` explains each of the base profile's")]
pub struct Limits {
    pub tokens: usize,
    pub functions: usize,
    pub lets: usize,
    pub charge: u32,
    pub depth: u32,
    pub nesting: u32,
    pub literal: f64,
}

impl Profile {
    /// Returns the limits on a source in this profile.
    pub fn limits(self) -> Limits {
        match self {
            Self::Base => Limits {
                tokens: Material::MAX_TOKENS,
                functions: Material::MAX_FUNCTIONS,
                lets: Material::MAX_LETS,
                charge: Material::MAX_CHARGE,
                depth: Material::MAX_DEPTH,
                nesting: Material::MAX_NESTING,
                literal: Material::MAX_LITERAL,
            },
            Self::Extended => Limits {
                tokens: 16_384,
                functions: 64,
                lets: 256,
                charge: 4096,
                depth: 4096,
                // A level takes some 3 kB of stack, and compiling is meant to fit in 256 kB.
                nesting: 64,
                literal: Material::MAX_VALUE,
            },
        }
    }

    /// Returns the `format` and the `profile` fields of an IR in this profile.
    pub fn ir_names(self) -> [&'static str; 2] {
        match self {
            Self::Base => [Material::IR_FORMAT, Material::IR_PROFILE],
            Self::Extended => ["screentone-extended-material", "extended-v0"],
        }
    }
}
