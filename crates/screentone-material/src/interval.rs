//! Closed intervals of binary64 numbers.
//!
//! Ends round to nearest, as values do. Rounding is monotonic, so no value escapes its interval.

use std::fmt;
use std::ops::{Add, Mul, Neg, Sub};

use crate::{Material, number};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Interval {
    pub low: f64,
    pub high: f64,
}

impl Interval {
    pub const UNIT: Self = Self::new(0.0, 1.0);
    /// The range of the coordinates, and of the arguments of most builtins.
    pub const SMALL: Self = Self::around_zero(Material::MAX_LITERAL);
    /// The range that every value must stay within.
    pub const ANY: Self = Self::around_zero(Material::MAX_VALUE);

    pub const EVERYTHING: Self = Self::around_zero(f64::INFINITY);
    /// The range to which `aspect` is clamped.
    pub const ASPECTS: Self = Self::new(1.0 / 16.0, 16.0);
    /// The range to which `dpi` and each side of `resolution` are clamped.
    pub const PIXELS: Self = Self::new(1.0, 65_536.0);

    pub const fn new(low: f64, high: f64) -> Self {
        Self { low, high }
    }

    pub const fn point(value: f64) -> Self {
        Self::new(value, value)
    }

    pub const fn around_zero(magnitude: f64) -> Self {
        Self::new(-magnitude, magnitude)
    }

    /// Returns whether `value` is in the interval, which a NaN never is.
    pub fn contains(self, value: f64) -> bool {
        (self.low..=self.high).contains(&value)
    }

    pub fn is_within(self, outer: Self) -> bool {
        outer.contains(self.low) && outer.contains(self.high)
    }

    pub fn hull(self, other: Self) -> Self {
        Self::new(self.low.min(other.low), self.high.max(other.high))
    }

    pub fn clamped(self, to: Self) -> Self {
        Self::new(self.low.max(to.low).min(to.high), self.high.max(to.low).min(to.high))
    }

    /// Moves the ends outwards to the nearest `f32` values, so that the interval contains a result however it rounds.
    pub fn widened_to_f32(self) -> Self {
        let low = self.low as f32;
        let high = self.high as f32;
        let low = if f64::from(low) > self.low { low.next_down() } else { low };
        let high = if f64::from(high) < self.high { high.next_up() } else { high };
        Self::new(low.into(), high.into())
    }

    pub fn is_point(self) -> bool {
        self.low == self.high
    }

    pub fn magnitude(self) -> f64 {
        self.low.abs().max(self.high.abs())
    }

    /// Formats the interval briefly, but with enough digits to tell each end from the ends of `other`.
    pub fn beside(self, other: Self) -> String {
        let [low, high] =
            [self.low, self.high].map(|end| number::short_beside(end, &[other.low, other.high]));
        if self.is_point() { low } else { format!("[{low}, {high}]") }
    }
}

impl fmt::Display for Interval {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "[{}, {}]", number::short(self.low), number::short(self.high))
    }
}

impl Neg for Interval {
    type Output = Self;

    fn neg(self) -> Self {
        Self::new(-self.high, -self.low)
    }
}

impl Add for Interval {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self::new(self.low + other.low, self.high + other.high)
    }
}

impl Sub for Interval {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self::new(self.low - other.high, self.high - other.low)
    }
}

impl Mul for Interval {
    type Output = Self;

    fn mul(self, other: Self) -> Self {
        let a = self.low * other.low;
        let b = self.low * other.high;
        let c = self.high * other.low;
        let d = self.high * other.high;
        Self::new(a.min(b).min(c).min(d), a.max(b).max(c).max(d))
    }
}
