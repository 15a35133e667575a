//! Range analysis: bounds on a word that are known without running anything.
//!
//! Bounds come from the primitives' own f32 arithmetic, so they hold after rounding and need no slack.

use super::Prim;

/// Bounds on a word, read as a float and read as a signed integer. Both hold at once.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Range {
    /// The least float, with -0 below +0.
    pub low: f32,
    /// The greatest float, with +0 above -0.
    pub high: f32,
    /// Whether it may be NaN instead.
    pub nan: bool,
    /// The least integer.
    pub min: i32,
    /// The greatest integer.
    pub max: i32,
}

impl Range {
    /// The range of a word about which nothing is known.
    pub const ANY: Self =
        Self { low: f32::NEG_INFINITY, high: f32::INFINITY, nan: true, min: i32::MIN, max: i32::MAX };

    /// Returns the range of a constant with these bits.
    pub fn exactly(bits: u32) -> Self {
        let value = f32::from_bits(bits);
        let float = if value.is_nan() { Self::ANY } else { Self::floats(value, value, false) };
        Self { min: bits as i32, max: bits as i32, ..float }
    }

    /// Returns the range of a float from `low` to `high`, which may also be NaN if `nan` is set.
    pub fn floats(low: f32, high: f32, nan: bool) -> Self {
        let float = Self { low, high, nan, ..Self::ANY };
        // Positive floats are ordered as their bits are.
        if nan || low.is_sign_negative() {
            float
        } else {
            Self { min: low.to_bits() as i32, max: high.to_bits() as i32, ..float }
        }
    }

    /// Returns the range of an integer from `min` to `max`. If those do not fit an `i32`, the arithmetic that gave them
    /// would have wrapped, so the word could be anything.
    pub fn integers(min: i64, max: i64) -> Self {
        let Ok(min) = i32::try_from(min) else { return Self::ANY };
        let Ok(max) = i32::try_from(max) else { return Self::ANY };
        if min >= 0 && max <= f32::INFINITY.to_bits() as i32 {
            Self::floats(f32::from_bits(min as u32), f32::from_bits(max as u32), false)
        } else {
            Self { min, max, ..Self::ANY }
        }
    }

    /// Returns whether a word with these bits is within the bounds.
    pub fn contains(self, bits: u32) -> bool {
        let value = f32::from_bits(bits);
        let as_float =
            if value.is_nan() { self.nan } else { ordered(self.low, value) && ordered(value, self.high) };
        as_float && (self.min..=self.max).contains(&(bits as i32))
    }

    /// Returns whether the float is certainly a number no larger than `limit` in magnitude.
    pub fn is_within(self, limit: f32) -> bool {
        !self.nan && self.magnitude() <= limit
    }

    /// Returns the greatest magnitude of the float, ignoring NaN.
    pub fn magnitude(self) -> f32 {
        self.low.abs().max(self.high.abs())
    }

    /// Returns whether the float may be a zero of either sign.
    pub fn may_be_zero(self) -> bool {
        self.low <= 0.0 && self.high >= 0.0
    }

    /// Returns bounds that hold for a word within either range.
    #[must_use]
    pub fn hull(self, other: Self) -> Self {
        Self {
            low: least(self.low, other.low),
            high: greatest(self.high, other.high),
            nan: self.nan || other.nan,
            min: self.min.min(other.min),
            max: self.max.max(other.max),
        }
    }

    /// Returns bounds that hold for a word within both ranges.
    #[must_use]
    pub fn meet(self, other: Self) -> Self {
        Self {
            low: greatest(self.low, other.low),
            high: least(self.high, other.high),
            nan: self.nan && other.nan,
            min: self.min.max(other.min),
            max: self.max.min(other.max),
        }
    }

    /// Returns bounds on the result of `prim`. `squares` says that its first two operands are the same value.
    pub fn apply(prim: Prim, [a, b, c]: [Self; 3], squares: bool) -> Self {
        use Prim::*;
        match prim {
            Mul if squares => corners(Mul, [a.absolute(); 3]).nan_if(a.nan),
            MulAdd | MulSub | NegMulAdd if squares => corners(prim, [a.absolute(), a.absolute(), c]),
            Neg | Floor | Ceil | Trunc | Round => corners(prim, [a, b, c]).nan_if(a.nan),
            Div if b.may_be_zero() => Self::ANY,
            Add | Sub | Mul | Div | MulAdd | MulSub | NegMulAdd => corners(prim, [a, b, c]),
            Abs => a.absolute(),
            Sqrt => {
                Self::floats(greatest(a.low, -0.0).sqrt(), greatest(a.high, 0.0).sqrt(), a.nan || a.low < 0.0)
            }
            Lesser | Greater => extreme(prim == Lesser, a, b),
            ToFloat => Self::floats(a.min as f32, a.max as f32, false),
            ToInt if a.is_within(2_147_483_520.0) => Self::integers(a.low as i64, a.high as i64),
            Select => b.hull(c),
            _ => match integer(prim, a, b) {
                Some((min, max)) => Self::integers(min, max),
                None => Self::ANY,
            },
        }
    }

    fn absolute(self) -> Self {
        let low = if self.may_be_zero() { 0.0 } else { self.low.abs().min(self.high.abs()) };
        Self::floats(low, self.magnitude(), self.nan)
    }

    fn nan_if(self, nan: bool) -> Self {
        Self::floats(self.low, self.high, nan)
    }
}

/// Tests `a <= b`, with -0 counted as below +0.
pub(super) fn ordered(a: f32, b: f32) -> bool {
    a.total_cmp(&b).is_le()
}

fn least(a: f32, b: f32) -> f32 {
    if ordered(a, b) { a } else { b }
}

fn greatest(a: f32, b: f32) -> f32 {
    if ordered(a, b) { b } else { a }
}

/// Bounds an operation that is monotonic in each operand, so that its extremes lie at the corners.
fn corners(prim: Prim, operands: [Range; 3]) -> Range {
    let mut low = f32::INFINITY;
    let mut high = f32::NEG_INFINITY;
    for corner in 0..1 << prim.arity() {
        let end = |i: usize| if corner >> i & 1 == 0 { operands[i].low } else { operands[i].high }.to_bits();
        let value = f32::from_bits(prim.apply(end(0), end(1), end(2)));
        if value.is_nan() {
            return Range::ANY;
        }
        low = least(low, value);
        high = greatest(high, value);
    }
    // An infinity can meet a zero between the corners and give a NaN, which no corner would show.
    let are_finite = operands[..prim.arity()].iter().all(|operand| operand.is_within(f32::MAX));
    Range::floats(low, high, !are_finite)
}

/// Bounds [`Prim::Lesser`] or [`Prim::Greater`].
fn extreme(lesser: bool, a: Range, b: Range) -> Range {
    let either = a.hull(b);
    // `b` wins a tie of zeros and beats a NaN, so only its own bound is sure to be sharp.
    if lesser {
        let by_a = if a.nan { f32::INFINITY } else { a.high + 0.0 };
        let by_b = if b.high == 0.0 { 0.0 } else { b.high };
        Range::floats(either.low, least(by_a, by_b), b.nan)
    } else {
        let by_a = if a.nan {
            f32::NEG_INFINITY
        } else if a.low == 0.0 {
            -0.0
        } else {
            a.low
        };
        Range::floats(greatest(by_a, b.low), either.high, b.nan)
    }
}

/// Bounds an integer operation before any wrapping, or returns `None` if nothing can be said.
fn integer(prim: Prim, a: Range, b: Range) -> Option<(i64, i64)> {
    use Prim::*;
    let a_min = i64::from(a.min);
    let a_max = i64::from(a.max);
    let b_min = i64::from(b.min);
    let b_max = i64::from(b.max);
    // A shift is bounded only if its count is a constant.
    let count = if b_min == b_max { Some(b_min & 31) } else { None };
    let natural = a_min >= 0 && b_min >= 0;
    Some(match prim {
        IntAdd => (a_min + b_min, a_max + b_max),
        IntSub => (a_min - b_max, a_max - b_min),
        IntMul => {
            let products = [a_min * b_min, a_min * b_max, a_max * b_min, a_max * b_max];
            (*products.iter().min()?, *products.iter().max()?)
        }
        And | MinUnsigned if natural => (0, a_max.min(b_max)),
        And | MinUnsigned if a_min >= 0 => (0, a_max),
        And | MinUnsigned if b_min >= 0 => (0, b_max),
        Or if natural => (a_min.max(b_min), ((a_max.max(b_max) + 1) as u64).next_power_of_two() as i64 - 1),
        Xor if natural => (0, ((a_max.max(b_max) + 1) as u64).next_power_of_two() as i64 - 1),
        Shl => (a_min << count?, a_max << count?),
        ShrUnsigned if a_min < 0 => (0, i64::from(u32::MAX) >> count?),
        ShrSigned | ShrUnsigned => (a_min >> count?, a_max >> count?),
        MinSigned => (a_min.min(b_min), a_max.min(b_max)),
        MaxSigned => (a_min.max(b_min), a_max.max(b_max)),
        _ => return None,
    })
}
