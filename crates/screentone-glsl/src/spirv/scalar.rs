//! Scalars, which take no statement until an operation needs them.

use std::rc::Rc;

use screentone_ir::{Expr, Input, Op, Type, UniformId, Value};

use super::function::Translation;
use super::layout::Layout;

/// A flattened value.
pub type Scalars = Rc<[Scalar]>;

/// The most scalars in an operand of arithmetic, which are those of a `mat4`.
pub const MATRIX_SCALARS: usize = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Scalar {
    Const(Type, u32),
    Input(Input),
    Uniform(UniformId, u32),
    /// Indexes the samplers that the shader declares.
    Sampler(u32),
    /// The only kind that belongs to one block of one function.
    Value(Value),
}

impl From<f32> for Scalar {
    fn from(number: f32) -> Self {
        Self::Const(Type::F32, number.to_bits())
    }
}

impl From<i32> for Scalar {
    fn from(number: i32) -> Self {
        Self::Const(Type::I32, number as u32)
    }
}

impl From<u32> for Scalar {
    fn from(number: u32) -> Self {
        Self::Const(Type::U32, number)
    }
}

impl Scalar {
    /// A constant's value. A float gives the shortest decimal that has its bits, which is how its author wrote it.
    pub fn number(self) -> f64 {
        match self {
            Self::Const(Type::F32, bits) => f32::from_bits(bits).to_string().parse().unwrap_or_default(),
            Self::Const(Type::I32, bits) => f64::from(bits as i32),
            Self::Const(_, bits) => f64::from(bits),
            _ => 0.0,
        }
    }

    pub fn zeros(layout: &Layout) -> Scalars {
        layout.slots().iter().map(|slot| Self::Const(slot.leaf.held_as(), 0)).collect()
    }
}

impl Translation<'_, '_> {
    pub fn type_of(&self, scalar: Scalar) -> Type {
        match scalar {
            Scalar::Const(ty, _) => ty,
            Scalar::Input(_) => Type::F32,
            Scalar::Uniform(id, _) => self.reader.program.uniforms[id.index()].ty,
            Scalar::Sampler(_) => Type::I32,
            Scalar::Value(value) => self.builder.type_of(value),
        }
    }

    /// Returns a value that holds the scalar, and writes a statement to make one if need be.
    pub fn value(&mut self, scalar: Scalar) -> Value {
        let expr = match scalar {
            Scalar::Value(value) => return value,
            Scalar::Const(_, bits) | Scalar::Sampler(bits) => Expr::Const(bits),
            Scalar::Input(input) => Expr::Input(input),
            Scalar::Uniform(id, component) => Expr::Uniform(id, component),
        };
        self.builder.define(self.type_of(scalar), expr)
    }

    pub fn values(&mut self, scalars: &[Scalar]) -> Vec<Value> {
        scalars.iter().map(|&scalar| self.value(scalar)).collect()
    }

    pub fn op(&mut self, op: Op, operands: &[Scalar]) -> Scalar {
        self.reader.work += 1;
        self.reader.operations += 1;
        let operands = self.values(operands);
        Scalar::Value(self.builder.op(op, &operands))
    }

    pub fn unary(&mut self, op: Op, operand: Scalar) -> Scalar {
        self.op(op, &[operand])
    }

    pub fn binary(&mut self, op: Op, left: impl Into<Scalar>, right: impl Into<Scalar>) -> Scalar {
        self.op(op, &[left.into(), right.into()])
    }

    /// Applies an operation component by component. An operand of one component goes with each of the others'.
    pub fn each(&mut self, op: Op, operands: &[&[Scalar]]) -> Vec<Scalar> {
        let len = operands.iter().map(|operand| operand.len()).max().unwrap_or(0);
        let at = |at: usize| operands.iter().map(|operand| operand[at % operand.len()]).collect::<Vec<_>>();
        (0..len).map(|index| self.op(op, &at(index))).collect()
    }

    /// Joins at least one scalar, from the left.
    pub fn fold(&mut self, op: Op, scalars: &[Scalar]) -> Scalar {
        scalars[1..].iter().fold(scalars[0], |joined, &next| self.binary(op, joined, next))
    }

    /// Reads the same bits as another type.
    pub fn cast(&mut self, scalar: Scalar, ty: Type) -> Scalar {
        if self.type_of(scalar) == ty {
            return scalar;
        }
        match scalar {
            Scalar::Const(Type::I32 | Type::U32, bits) => Scalar::Const(ty, bits),
            _ => self.unary(Op::Bitcast(ty), scalar),
        }
    }

    /// Clamps an index of either type to an `I32` from 0 to `len - 1`.
    pub fn clamp_index(&mut self, index: Scalar, len: usize) -> Scalar {
        let ty = self.type_of(index);
        let clamped = self.op(Op::Clamp, &[index, Scalar::Const(ty, 0), Scalar::Const(ty, len as u32 - 1)]);
        self.cast(clamped, Type::I32)
    }

    /// For each position below `len`, whether the clamped index is that one.
    pub fn positions(&mut self, index: Scalar, len: usize) -> Vec<Scalar> {
        let index = self.clamp_index(index, len);
        (0..len as i32).map(|at| self.binary(Op::Eq, index, at)).collect()
    }

    /// Selects the one of `choices` whose condition holds, or the first if none does.
    pub fn choose(&mut self, conditions: &[Scalar], choices: &[Scalar]) -> Scalar {
        let others = conditions.iter().zip(choices).skip(1);
        others
            .fold(choices[0], |found, (&condition, &choice)| self.op(Op::Select, &[condition, choice, found]))
    }
}
