//! What a program remembers of its source, so that a pixel can be explained in the author's terms.
//!
//! None of this changes what a program does, and no back end reads it.

use std::fmt;

use crate::{FunctionId, Input, Location, Type, UniformId, Value, VariableId};

/// A scalar that a note mentions. It is no use of a value, so it never decides whether a product is fused.
#[derive(Clone, Copy, Debug, PartialEq)]
#[allow(missing_docs, reason = "each is as in `Expr`")]
pub enum Operand {
    Value(Value),
    Const(Type, u32),
    Input(Input),
    Uniform(UniformId, u32),
}

/// Something that the source does between two statements.
#[derive(Clone, Debug, PartialEq)]
#[allow(missing_docs, reason = "each variant explains its fields")]
pub enum Note {
    /// It gives a name a value.
    Assign(Assignment),
    /// It declares a local again with no initialiser. The zeros in these variables are ours, and not the author's.
    Unset(Vec<VariableId>),
    /// It indexes an array, a vector or a matrix of this length.
    Index { index: Operand, len: u32 },
}

/// A value that the source gives to a variable, or to a part of one.
#[derive(Clone, Debug, PartialEq)]
pub struct Assignment {
    /// How it is given.
    pub kind: AssignmentKind,
    /// What gets it, such as `hit.normal`. Each index that is worked out at run time is left as `[]`.
    pub name: String,
    /// Those indices, in order.
    pub indices: Vec<Operand>,
    /// The first [`Self::MAX_PARTS`] scalars of the value.
    pub parts: Vec<Operand>,
}

impl Assignment {
    /// The most scalars that are noted of one value.
    pub const MAX_PARTS: usize = 64;
}

/// How a name gets a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AssignmentKind {
    /// It is initialised or assigned to.
    Store,
    /// It is a parameter, and its function is called.
    Argument,
    /// It is `return`, and stands for what its function gives.
    Result,
}

/// A variable, a parameter or a uniform of the source.
#[derive(Clone, Debug, PartialEq)]
pub struct Symbol {
    /// Its name.
    pub name: String,
    /// The function that it is local to.
    pub owner: Option<FunctionId>,
    /// Where a local is declared. A parameter and a global have no such place.
    pub declared: Option<Location>,
    /// Each of its scalars, named as [`Variable::name`](crate::Variable::name) is, and where that is kept.
    pub columns: Vec<(String, Home)>,
}

/// Where one column of a [`Symbol`] is kept.
#[derive(Clone, Debug, PartialEq)]
pub enum Home {
    /// It is in a variable.
    Variable(VariableId),
    /// It never changes, and these are its elements.
    Fixed(Vec<Operand>),
}

/// A scalar that a pixel had. It displays as GLSL would write it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Number {
    /// Its type.
    pub ty: Type,
    /// Its bits. A boolean is true if any is set.
    pub bits: u32,
}

impl Number {
    /// Its exact value. A boolean is 0 or 1.
    pub fn get(self) -> f64 {
        match self.ty {
            Type::F32 => f32::from_bits(self.bits).into(),
            Type::I32 => (self.bits as i32).into(),
            Type::U32 => self.bits.into(),
            Type::Bool => (self.bits != 0).into(),
        }
    }
}

impl fmt::Display for Number {
    /// A precision is the most significant digits that a float gets.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.ty {
            Type::Bool => write!(f, "{}", self.bits != 0),
            Type::I32 | Type::U32 => write!(f, "{}", self.get()),
            Type::F32 => {
                let exact = f32::from_bits(self.bits);
                let rounded = |digits: usize| format!("{exact:.*e}", digits.saturating_sub(1)).parse().ok();
                let shown: f32 = f.precision().and_then(rounded).unwrap_or(exact);
                if shown == 0.0 || (1e-4..1e7).contains(&shown.abs()) {
                    write!(f, "{shown}")
                } else {
                    write!(f, "{shown:e}")
                }
            }
        }
    }
}
