//! A material as its author wrote it, with nothing expanded. Engine code is written from this.

use screentone_ir::Span;

pub use crate::compile::prelude;
pub use crate::operation::{HASH_FACTORS, HASH_OFFSET, HASH_RANGE, LEAST_POSITIVE, LEAST_WIDTH};
pub use crate::tree::{INPUTS, Type};

/// The named syntax tree of a material that compiled.
#[derive(Clone, Debug, Default)]
pub struct Syntax {
    /// Where `@shader` starts.
    pub start: u32,
    /// In the order of the source; the fragment is last.
    pub declarations: Vec<Declaration>,
    /// What lies between the tokens, in order.
    pub asides: Vec<Aside>,
}

/// A comment, or the end of a line.
#[derive(Clone, Debug, PartialEq)]
pub struct Aside {
    /// Where it starts, or where the comment that holds it does.
    pub at: u32,
    /// One line of a comment without its marks; `None` for the end of a line.
    pub comment: Option<String>,
}

/// One `@uniform`, `@fn`, `@let` or `@fragment`.
#[derive(Clone, Debug)]
pub struct Declaration {
    /// From its `@` to its `;`.
    pub span: Span,
    /// What it declares.
    pub declared: Declared,
}

/// What a declaration says.
#[derive(Clone, Debug)]
#[allow(missing_docs, reason = "the fields are the parts of the declaration")]
pub enum Declared {
    /// The one at this index of [`Material::uniforms`](crate::Material::uniforms).
    Uniform(usize),
    Function {
        name: String,
        parameters: Vec<(String, Type)>,
        result: Type,
        body: Expr,
    },
    Let {
        name: String,
        ty: Type,
        value: Expr,
    },
    Fragment {
        color: Expr,
        alpha: Option<Expr>,
    },
}

/// An expression.
#[derive(Clone, Debug)]
pub struct Expr {
    /// From its first token to its last.
    pub span: Span,
    /// What it does with its parts.
    pub form: Form,
    /// What it gives.
    pub ty: Type,
    /// 1 if it has no parts.
    pub height: u32,
    /// Its operands or arguments.
    pub parts: Vec<Expr>,
}

/// The kinds of expression.
#[derive(Clone, Debug, PartialEq)]
pub enum Form {
    /// Negative only as a divisor.
    Number(f64),
    /// The bytes of a hash word or of `rgb`.
    Color([u8; 3]),
    /// An input, a uniform, a let or a parameter.
    Name(String),
    /// Parentheses.
    Group,
    /// Unary `+` or `-`.
    Sign(String),
    /// `+`, `-`, `*` or `/`, and where it is.
    Operator(String, u32),
    /// `.x` or `.y` of its part; in the prelude, a channel too.
    Member(String),
    /// A call of a builtin, which may be a function of the [`prelude`].
    Builtin(String),
    /// A call of a declared function.
    Call(String),
}
