//! The syntax tree of a material as its author wrote it, with nothing expanded. Exporters write engine code from it.

use screentone_ir::Span;

use crate::Field;
pub use crate::compile::prelude;
pub use crate::operation::{
    HASH_FACTORS, HASH_OFFSET, HASH_RANGE, LEAST_LENGTH, LEAST_POSITIVE, LEAST_WIDTH,
};
pub use crate::tree::{INPUTS, Type};

/// The named syntax tree of a material that compiled.
#[derive(Clone, Debug, Default)]
pub struct Syntax {
    /// Where `@shader` starts.
    pub start: u32,
    /// The declarations in source order. The fragment is last.
    pub declarations: Vec<Declaration>,
    /// The comments and line ends between the tokens, in source order.
    pub asides: Vec<Aside>,
}

/// A comment, or the end of a line.
#[derive(Clone, Debug, PartialEq)]
pub struct Aside {
    /// Where the comment or the white space that holds it starts.
    pub at: u32,
    /// One line of a comment without its delimiters, or `None` for the end of a line.
    pub comment: Option<String>,
}

/// One `@uniform`, `@fn`, `@let` or `@fragment`.
#[derive(Clone, Debug)]
pub struct Declaration {
    /// Its span, from the `@` to the `;`.
    pub span: Span,
    /// What it declares.
    pub declared: Declared,
}

/// What a declaration says.
#[derive(Clone, Debug)]
#[allow(missing_docs, reason = "the fields are the parts of the declaration")]
pub enum Declared {
    /// The uniform at this index of [`Material::uniforms`](crate::Material::uniforms).
    Uniform(usize),
    /// The image at this index of [`Material::images`](crate::Material::images).
    Image(usize),
    Function {
        name: String,
        parameters: Vec<(String, Type)>,
        result: Type,
        /// Its own lets.
        locals: Vec<Declaration>,
        body: Expr,
    },
    Let {
        name: String,
        ty: Type,
        value: Expr,
    },
    /// The fragment's fields, in source order.
    Fragment(Vec<(Field, Expr)>),
}

impl Declared {
    /// Returns its expressions, in source order.
    pub fn expressions(&self) -> Vec<&Expr> {
        match self {
            Self::Uniform(_) | Self::Image(_) => Vec::new(),
            Self::Function { locals, body, .. } => {
                locals.iter().flat_map(|local| local.declared.expressions()).chain([body]).collect()
            }
            Self::Let { value, .. } => vec![value],
            Self::Fragment(fields) => fields.iter().map(|(_, value)| value).collect(),
        }
    }
}

/// An expression.
#[derive(Clone, Debug)]
pub struct Expr {
    /// Its span, from the first token to the last.
    pub span: Span,
    /// What it does with its parts.
    pub form: Form,
    /// The type of its value.
    pub ty: Type,
    /// The height of its tree, which is 1 if it has no parts.
    pub height: u32,
    /// Its operands or arguments.
    pub parts: Vec<Expr>,
}

/// The kinds of expression.
#[derive(Clone, Debug, PartialEq)]
pub enum Form {
    /// A literal. Only a divisor's can be negative, since any other sign is a [`Form::Sign`].
    Number(f64),
    /// A colour, written in hex or with `rgb`.
    Color([u8; 3]),
    /// An input, a uniform, a let or a parameter.
    Name(String),
    /// The input `dpi` or `resolution`. A later declaration may have the same name.
    OpenInput(String),
    /// An expression in parentheses.
    Group,
    /// Unary `+` or `-`.
    Sign(String),
    /// A binary `+`, `-`, `*` or `/`, and its offset in the source.
    Operator(String, u32),
    /// Some components of a vector or a colour, such as `x` or `rgb`.
    Member(String),
    /// A call of a builtin, which may be a function of the [`prelude`].
    Builtin(String),
    /// A `smoothstep` whose edges fall, which engines leave undefined.
    FallingStep,
    /// A read of the image at this index, at the point that is its one part.
    Sample(Reading, usize),
    /// A call of a declared function.
    Call(String),
}

/// What is taken from an image.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reading {
    /// Its colour, by `texture`.
    Color,
    /// Its red, green and blue as they are stored, by `texture_data`.
    Data,
    /// Its alpha, by `texture_alpha`.
    Alpha,
}
