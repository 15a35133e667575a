//! Interval arithmetic for the cost analysis, which uses it to bound how often each loop runs.

use screentone_ir::{Op, Type};

/// The least and greatest value of a scalar. Only [`Self::ANY`] may be NaN.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bounds(pub f64, pub f64);

impl Bounds {
    pub const ANY: Self = Self(f64::NEG_INFINITY, f64::INFINITY);
    pub const ZERO: Self = Self(0.0, 0.0);

    /// Returns the bounds of a constant, given its bits and its type.
    pub fn from_bits(bits: u32, ty: Type) -> Self {
        let number = match ty {
            Type::F32 => f32::from_bits(bits).into(),
            Type::I32 => (bits as i32).into(),
            Type::U32 | Type::Bool => f64::from(bits),
        };
        if number.is_finite() { Self(number, number) } else { Self::ANY }
    }

    pub fn hull(self, other: Self) -> Self {
        Self(self.0.min(other.0), self.1.max(other.1))
    }

    /// Returns a boolean's value, if it is certain.
    pub fn truth(self) -> Option<bool> {
        if self.0 == self.1 { Some(self.0 != 0.0) } else { None }
    }

    /// Returns the bounds of a boolean that is certainly true, certainly false, or neither.
    fn boolean(is_true: bool, is_false: bool) -> Self {
        Self(f64::from(u8::from(is_true)), f64::from(u8::from(!is_false)))
    }

    fn is_finite(self) -> bool {
        self.0.is_finite() && self.1.is_finite()
    }

    fn map(self, rising: impl Fn(f64) -> f64) -> Self {
        Self(rising(self.0), rising(self.1))
    }

    /// Returns the bounds of an operation's result, whose type is `ty`. Any operands that it does not take are ignored.
    pub fn apply(op: Op, ty: Type, [a, b, c]: [Self; 3]) -> Self {
        let corners = |apply: fn(f64, f64) -> f64| {
            let results = [apply(a.0, b.0), apply(a.0, b.1), apply(a.1, b.0), apply(a.1, b.1)];
            results.map(|result| Self(result, result)).into_iter().reduce(Self::hull).unwrap_or(Self::ANY)
        };
        let is_finite = a.is_finite() && b.is_finite();
        let is_apart = a.1 < b.0 || b.1 < a.0;
        let is_equal = a == b && a.0 == a.1;
        let exact = match op {
            Op::Lt => return Self::boolean(a.1 < b.0, a.0 >= b.1),
            Op::Le => return Self::boolean(a != Self::ANY && b != Self::ANY && a.1 <= b.0, a.0 > b.1),
            Op::Eq => return Self::boolean(is_equal, is_apart),
            Op::Ne => return Self::boolean(is_apart, is_equal),
            Op::Not if ty == Type::Bool => return Self::boolean(a.1 == 0.0, a.0 == 1.0),
            Op::And if ty == Type::Bool => {
                return Self::boolean(a.0 == 1.0 && b.0 == 1.0, a.1 == 0.0 || b.1 == 0.0);
            }
            Op::Or if ty == Type::Bool => {
                return Self::boolean(a.0 == 1.0 || b.0 == 1.0, a.1 == 0.0 && b.1 == 0.0);
            }
            Op::Select => {
                return match a.truth() {
                    Some(true) => b,
                    Some(false) => c,
                    None => b.hull(c),
                };
            }
            Op::Min => return Self(a.0.min(b.0), a.1.min(b.1)),
            Op::Max => return Self(a.0.max(b.0), a.1.max(b.1)),
            Op::Clamp => {
                let raised = Self::apply(Op::Max, ty, [a, b, b]);
                return Self::apply(Op::Min, ty, [raised, c, c]);
            }
            Op::Convert(Type::I32) => return a.map(|end| (end as i32).into()),
            Op::Convert(Type::U32) => return a.map(|end| (end as u32).into()),
            Op::Convert(_) => a,
            Op::Neg => Self(-a.1, -a.0),
            Op::Floor => a.map(f64::floor),
            Op::Ceil => a.map(f64::ceil),
            Op::Add if is_finite => corners(|a, b| a + b),
            Op::Sub if is_finite => corners(|a, b| a - b),
            Op::Mul if is_finite => corners(|a, b| a * b),
            Op::Div if is_finite && (b.0 > 0.0 || b.1 < 0.0) => corners(|a, b| a / b),
            _ => Self::ANY,
        };
        // An integer that can leave its type's range wraps around, and so could be anything.
        let within = |low: f64, high: f64| {
            let whole = exact.map(f64::trunc);
            if whole.0 >= low && whole.1 <= high { whole } else { Self::ANY }
        };
        match ty {
            Type::F32 => {
                let rounded = exact.map(|end| f64::from(end as f32));
                // A product may be fused into a sum, in which case it is not rounded.
                let either = if op == Op::Mul { rounded.hull(exact) } else { rounded };
                if either.is_finite() { either } else { Self::ANY }
            }
            Type::I32 => within(i32::MIN.into(), i32::MAX.into()),
            Type::U32 | Type::Bool => within(0.0, u32::MAX.into()),
        }
    }
}
