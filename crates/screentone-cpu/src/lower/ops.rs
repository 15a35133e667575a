//! Expands each [`Op`] of the IR into primitives.

use screentone_ir::graph::Range;
use screentone_ir::{Op, Type};

use super::lane::Lane;
use crate::kernel::Neighbour;

/// An operand, and its value if the source gives it as a constant.
///
/// Results may depend on `written`, but never on what the optimiser has folded.
#[derive(Clone, Copy)]
pub struct Argument<'k> {
    pub lane: Lane<'k>,
    pub written: Option<f32>,
}

/// Expands an operation. `ty` is the type of its first operand, and `active` has the lanes that run it. Any arguments
/// that it does not take are ignored.
pub fn expand<'k>(op: Op, ty: Type, arguments: [Argument<'k>; 3], active: Lane<'k>) -> Lane<'k> {
    let [a, b, c] = arguments.map(|argument| argument.lane);
    match (op, ty) {
        (Op::Select, _) => a.select(b, c),
        (Op::Not, _) => !a,
        (Op::And, _) => a & b,
        (Op::Or, _) => a | b,
        (Op::Xor, _) | (Op::Ne, Type::Bool) => a ^ b,
        (_, Type::Bool) => !(a ^ b),
        (_, Type::F32) => float(op, arguments, active),
        _ => integer(op, ty == Type::I32, [a, b, c]),
    }
}

fn float<'k>(op: Op, arguments: [Argument<'k>; 3], active: Lane<'k>) -> Lane<'k> {
    let [a, b, c] = arguments.map(|argument| argument.lane);
    match op {
        Op::Neg => -a,
        Op::Abs => a.abs(),
        Op::Sign => a.gt(0.0).select(1.0, a.lt(0.0).select(-1.0, 0.0)),
        Op::Floor => a.floor(),
        Op::Ceil => a.ceil(),
        Op::Trunc => a.trunc(),
        Op::Round => a.round(),
        Op::Fract => a.fract(),
        Op::Sqrt => a.sqrt(),
        Op::InverseSqrt => a.with(1.0) / a.sqrt(),
        Op::Sin => a.sin(),
        Op::Cos => a.cos(),
        Op::Tan => a.sin() / a.cos(),
        Op::Asin => a.asin(),
        Op::Acos => a.acos(),
        Op::Atan => a.atan2(a.with(1.0)),
        Op::Sinh => a.sinh(),
        Op::Cosh => a.cosh(),
        Op::Tanh => a.tanh(),
        Op::Asinh => a.asinh(),
        Op::Acosh => a.acosh(),
        Op::Atanh => a.atanh(),
        Op::Exp => a.exp(),
        Op::Log => a.log(),
        Op::Exp2 => a.exp2(),
        Op::Log2 => a.log2(),
        Op::IsNan => a.differs(a),
        Op::IsInf => a.abs().equals(f32::INFINITY),
        Op::Convert(Type::I32) => a.saturating_signed(),
        Op::Convert(_) => a.saturating_unsigned(),
        // Any NaN whose bits must not be seen has been made canonical already.
        Op::Bitcast(_) => a,
        Op::PackHalf => a.pack_half(),
        Op::DerivativeX => a.derivative_x(active),
        Op::DerivativeY => a.derivative_y(active),
        Op::Add => a + b,
        Op::Sub => a - b,
        Op::Mul => a * b,
        Op::Div => a / b,
        // This is not a fused multiply-add, with which `mod(1.0, 0.1)` would come out just below zero.
        Op::Mod => a - b * b.equals(0.0).select(0.0, (a / b).floor()),
        Op::Min | Op::Max if arguments[0].written.is_some() => extreme(op, b, a),
        Op::Min | Op::Max => extreme(op, a, b),
        Op::Pow => a.pow(b, arguments[1].written),
        Op::Atan2 => a.atan2(b),
        Op::Eq => a.equals(b),
        Op::Ne => a.differs(b),
        Op::Lt => a.lt(b),
        Op::Le => a.le(b),
        Op::Step => b.lt(a).select(0.0, 1.0),
        Op::Clamp => extreme(Op::Min, extreme(Op::Max, a, b), c),
        Op::Mix => c.mul_add(b, c.neg_mul_add(a, a)),
        Op::SmoothStep => {
            let t = ((c - a) * (a.with(1.0) / (b - a))).saturate();
            t * t * t.mul_add(-2.0, 3.0)
        }
        _ => unreachable!("the validator refuses {op:?} of a float"),
    }
}

/// Builds a `min` or a `max` that gives the other operand if one is NaN, and `b` if they tie. Range analysis often
/// shows that a single primitive does that.
fn extreme<'k>(op: Op, a: Lane<'k>, b: Lane<'k>) -> Lane<'k> {
    let plain = |a: Lane<'k>, b| if op == Op::Min { a.lesser(b) } else { a.greater(b) };
    let first = a.range();
    let second = b.range();
    if !second.nan {
        return plain(a, b);
    }
    let zeros_may_tie = first.may_be_zero() && second.may_be_zero();
    if !first.nan && !zeros_may_tie {
        return plain(b, a);
    }
    b.equals(b).select(plain(a, b), a).assume(Range { nan: first.nan, ..Range::ANY })
}

fn integer<'k>(op: Op, signed: bool, [a, b, c]: [Lane<'k>; 3]) -> Lane<'k> {
    let min = |a: Lane<'k>, b| if signed { a.min_signed(b) } else { a.min_unsigned(b) };
    let max = |a: Lane<'k>, b| if signed { a.max_signed(b) } else { a.max_unsigned(b) };
    let lt = |a: Lane<'k>, b| if signed { a.int_lt(b) } else { a.unsigned_lt(b) };
    let div_rem = || if signed { a.div_rem_signed(b) } else { a.div_rem_unsigned(b) };
    match op {
        Op::Neg => a.int_neg(),
        Op::Abs => a.int_abs(),
        Op::Sign => min(max(a, a.with(-1)), a.with(1)),
        Op::Convert(_) if signed => a.float(),
        Op::Convert(_) => a.unsigned_to_float(),
        Op::Bitcast(_) => a,
        Op::UnpackHalf => a.unpack_half(),
        Op::Add => a.int_add(b),
        Op::Sub => a.int_sub(b),
        Op::Mul => a.int_mul(b),
        Op::Div => div_rem().0,
        Op::Mod => div_rem().1,
        Op::Min => min(a, b),
        Op::Max => max(a, b),
        Op::Shl => a << b,
        Op::Shr if signed => a.shr_signed(b),
        Op::Shr => a >> b,
        Op::Eq => a.int_eq(b),
        Op::Ne => !a.int_eq(b),
        Op::Lt => lt(a, b),
        Op::Le => !lt(b, a),
        Op::Clamp => min(max(a, b), c),
        _ => unreachable!("the validator refuses {op:?} of an integer"),
    }
}

impl Lane<'_> {
    pub fn derivative_x(self, active: Self) -> Self {
        self.difference(Neighbour::Right, Neighbour::Left, active)
    }

    pub fn derivative_y(self, active: Self) -> Self {
        self.difference(Neighbour::Upper, Neighbour::Lower, active)
    }

    /// Returns the difference between two pixels of each quad, or 0 if either of them is not running.
    fn difference(self, to: Neighbour, from: Neighbour, active: Self) -> Self {
        let running = active.select(u32::MAX, 0);
        (self.of(to) - self.of(from)) & (running.of(to) & running.of(from))
    }

    /// Returns the lanes of this mask whose whole quad is in it.
    pub fn whole_quads(self) -> Self {
        let set = self.select(u32::MAX, 0);
        let pairs = set.of(Neighbour::Left) & set.of(Neighbour::Right);
        (pairs.of(Neighbour::Upper) & pairs.of(Neighbour::Lower)).int_lt(0)
    }
}
