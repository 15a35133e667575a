//! The operations of a [`Program`](crate::Program), and what each means.

use crate::Type;

/// An operation on scalars. Every one is total: no operand makes it fail.
///
/// Floats are IEEE binary32 with gradual underflow. Integers wrap. A back end may fuse a [`Op::Mul`]
/// into the one [`Op::Add`] or [`Op::Sub`] that uses it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs, reason = "the rest mean what they do in GLSL")]
pub enum Op {
    Neg,
    Abs,
    Sign,
    Floor,
    Ceil,
    Trunc,
    /// Halves go to the even neighbour.
    Round,
    /// `x - floor(x)`, which is 1 for a tiny negative `x`.
    Fract,
    Sqrt,
    InverseSqrt,
    /// Within [-1, 1] for every finite operand, as is [`Op::Cos`].
    Sin,
    Cos,
    Tan,
    Asin,
    Acos,
    Atan,
    Sinh,
    Cosh,
    /// ±1 for a large operand.
    Tanh,
    Asinh,
    Acosh,
    Atanh,
    Exp,
    Log,
    Exp2,
    Log2,
    IsNan,
    IsInf,
    /// Logical for a boolean, bitwise for an integer, as are [`Op::And`], [`Op::Or`] and [`Op::Xor`].
    Not,
    /// Between `F32` and an integer type. A float is truncated and saturates; NaN gives 0.
    Convert(Type),
    /// The same 32 bits as another type. A NaN from arithmetic gives `0x7fc00000`; one that was only copied keeps its bits.
    Bitcast(Type),
    /// A float to the 16 bits of the nearest half float, as `U32`.
    PackHalf,
    /// The low 16 bits of a `U32`, read as a half float.
    UnpackHalf,
    /// Right less left within the pixel's row of its 2×2 quad; 0 unless both pixels are running this.
    DerivativeX,
    /// Upper less lower within the pixel's column of its quad; 0 unless both pixels are running this.
    DerivativeY,

    Add,
    Sub,
    Mul,
    /// For integers it truncates, and is 0 for a divisor of 0.
    Div,
    /// For floats `x - y * floor(x / y)`, and `x` for a `y` of 0, by which shaders leave an axis unrepeated.
    /// For integers it has the sign of `x`, and is 0 for a `y` of 0.
    Mod,
    /// With one NaN, the other operand, as for [`Op::Max`].
    Min,
    Max,
    /// Multiplied out for a [`Const`](crate::Expr::Const) whole exponent within ±16. Otherwise NaN for
    /// a negative base.
    Pow,
    /// Operands are `y`, `x`.
    Atan2,
    And,
    Or,
    Xor,
    /// By the low five bits of the count, which may be of either integer type.
    Shl,
    /// As [`Op::Shl`]; an `I32` keeps its sign.
    Shr,
    Eq,
    /// True if either operand is NaN; the other comparisons are then false.
    Ne,
    Lt,
    Le,
    /// Operands are `edge`, `x`.
    Step,

    /// Operands are a boolean, the value if it is true, and the value if not.
    Select,
    /// `min(max(x, low), high)`.
    Clamp,
    /// `a * (1 - t) + b * t`, exact at both ends.
    Mix,
    /// The plain formula, so reversed edges give a falling ramp, and equal ones a step.
    SmoothStep,
}

impl Op {
    /// The type of the result, or `None` if the operation does not take these operands.
    pub fn result_type(self, operands: &[Type]) -> Option<Type> {
        use Op::*;
        use Type::{Bool, F32, I32, U32};
        match (self, operands) {
            (Neg, &[ty @ (F32 | I32 | U32)])
            | (Abs | Sign, &[ty @ (F32 | I32)])
            | (Not, &[ty @ (I32 | U32 | Bool)])
            | (Convert(ty @ (I32 | U32)), [F32])
            | (Convert(ty @ F32), [I32 | U32])
            | (Shl | Shr, &[ty @ (I32 | U32), I32 | U32]) => Some(ty),
            (Floor | Ceil | Trunc | Round | Fract | Sqrt | InverseSqrt | Exp | Log | Exp2 | Log2, [F32])
            | (Sin | Cos | Tan | Asin | Acos | Atan | Sinh | Cosh | Tanh | Asinh | Acosh | Atanh, [F32])
            | (DerivativeX | DerivativeY, [F32])
            | (UnpackHalf, [U32])
            | (Pow | Atan2 | Step, [F32, F32])
            | (Mix | SmoothStep, [F32, F32, F32]) => Some(F32),
            (IsNan | IsInf, [F32]) => Some(Bool),
            (PackHalf, [F32]) => Some(U32),
            (Bitcast(to), &[from]) if to != from && to != Bool && from != Bool => Some(to),
            (Add | Sub | Mul | Div | Mod | Min | Max, &[a, b]) if a == b && a != Bool => Some(a),
            (And | Or | Xor, &[a, b]) if a == b && a != F32 => Some(a),
            (Eq | Ne, &[a, b]) if a == b => Some(Bool),
            (Lt | Le, &[a, b]) if a == b && a != Bool => Some(Bool),
            (Select, &[Bool, a, b]) if a == b => Some(a),
            (Clamp, &[a, b, c]) if a == b && a == c && a != Bool => Some(a),
            _ => None,
        }
    }
}
