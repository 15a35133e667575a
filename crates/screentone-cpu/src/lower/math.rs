//! The elementary functions, built only from primitives that every CPU computes exactly alike.
//!
//! Each function reduces its argument to a short interval and evaluates a minimax polynomial there. The tables
//! below list coefficients from the lowest degree up. `bench/minimax.py` derives them, and gives their errors.
//!
//! The bits of a NaN differ between CPUs. So wherever a bit trick meets a NaN, the result is NaN whatever those
//! bits were.

use std::f32::consts::{FRAC_1_PI, FRAC_PI_2, LN_2, LOG2_E, PI};

use screentone_ir::graph::Range;

use super::lane::Lane;

/// Adding this to a float below 2^22 rounds it to a whole number, which lands in the low bits of the sum.
const ROUNDER: f32 = 12_582_912.0;
/// The difference between π and the f32 nearest to it.
const PI_LOW: f32 = -8.742278e-8;
/// A NaN with every bit set. Selecting it takes only an `or` with the mask.
const ALL_ONES_NAN: u32 = u32::MAX;
/// Up to this angle, range reduction is accurate enough that the polynomials stay within ±1 without a clamp.
const MAX_UNCLAMPED_ANGLE: f32 = 1e5;

/// The odd series of the sine, up to π/2.
const SIN: [f32; 4] = [-0.166_666_6, 0.008_333_065, -1.980_943_9e-4, 2.604e-6];
/// The cosine as a polynomial in x², up to π/2.
const COS: [f32; 5] = [1.0, -0.499_999_3, 0.041_663_97, -0.001_385_576_2, 2.319_041_6e-5];
/// The polynomial for 2^x, from -½ to ½.
const EXP2: [f32; 6] = [1.0, 0.693_146_94, 0.240_222_42, 0.055_507_336, 0.009_671_513, 0.001_326_472_7];
/// The polynomial for log2(1 + x) / x, where 1 + x runs from √½ to √2.
const LOG2: [f32; 8] = [
    1.442_694_8,
    -0.721_357_17,
    0.480_939_45,
    -0.360_087_22,
    0.286_707_46,
    -0.250_069_05,
    0.236_890_36,
    -0.145_744_44,
];
/// The odd series of the arc tangent, up to 1.
const ATAN: [f32; 7] = [
    -0.333_323_93,
    0.199_742_14,
    -0.140_413_27,
    0.099_684_72,
    -0.060_203_116,
    0.024_734_054,
    -0.004_822_531_7,
];
/// The odd series of the arc sine, up to ½.
const ASIN: [f32; 5] = [0.166_667_54, 0.074_952_416, 0.045_477_1, 0.024_147_6, 0.042_218_566];
/// The odd series of the hyperbolic sine, up to 1.
const SINH: [f32; 3] = [0.166_667_18, 0.008_330_211, 2.037_740_5e-4];
/// The odd series of the hyperbolic tangent, up to ½.
const TANH: [f32; 4] = [-0.333_331_5, 0.133_259_88, -0.053_052_95, 0.017_256_994];

impl Lane<'_> {
    /// Evaluates a polynomial by Horner's rule. The coefficients run from the lowest degree up.
    pub fn polynomial(self, coefficients: &[f32]) -> Self {
        let mut highest_first = coefficients.iter().rev();
        let leading = self.with(*highest_first.next().expect("a polynomial has a term"));
        highest_first.fold(leading, |sum, &coefficient| sum.mul_add(self, coefficient))
    }

    /// Evaluates `x + x³ p(x²)`. This form keeps an odd function exact near 0.
    fn odd_series(self, square: Self, coefficients: &[f32]) -> Self {
        (self * square).mul_add(square.polynomial(coefficients), self)
    }

    /// Negates this value where the sign bit of `source` is set.
    fn signed_as(self, source: Self) -> Self {
        self ^ (source & i32::MIN)
    }

    /// Clamps to `low..=high`, and keeps a NaN.
    fn limited(self, low: f32, high: f32) -> Self {
        self.with(high).lesser(self.with(low).greater(self))
    }

    /// Clamps to 0..=1, and turns a NaN into 0.
    pub fn saturate(self) -> Self {
        self.greater(0.0).lesser(1.0)
    }

    pub fn fract(self) -> Self {
        (self - self.floor()).assume(Range::floats(0.0, 1.0, !self.range().is_within(f32::MAX)))
    }

    /// Reduces an angle to ±π/2 by subtracting the nearest multiple of π. Also returns a sign bit, which is set if
    /// that multiple is odd.
    fn reduce_angle(self) -> (Self, Self) {
        let rounded = self.mul_add(FRAC_1_PI, ROUNDER);
        let multiple = rounded - ROUNDER;
        // π is subtracted in two parts (Cody and Waite's method), because one f32 has too few of its digits.
        let coarse = multiple.neg_mul_add(PI, self);
        let reduced = multiple.neg_mul_add(PI_LOW, coarse);
        (reduced, rounded << 31)
    }

    /// Finishes the sine or cosine of this angle: applies `sign` to `value`, and records the result's range.
    fn finish_wave(self, value: Self, sign: Self) -> Self {
        let may_be_nan = !self.range().is_within(f32::MAX);
        (value ^ sign).assume(Range::floats(-1.0, 1.0, may_be_nan))
    }

    fn is_small_angle(self) -> bool {
        self.range().magnitude() <= MAX_UNCLAMPED_ANGLE
    }

    pub fn sin(self) -> Self {
        let (angle, sign) = self.reduce_angle();
        let mut value = angle.odd_series(angle * angle, &SIN);
        if !self.is_small_angle() {
            value = value.limited(-1.0, 1.0);
        }
        self.finish_wave(value, sign)
    }

    pub fn cos(self) -> Self {
        let (angle, sign) = self.reduce_angle();
        // The polynomial stays within ±1 up to an angle of 3. So one limit on the square does the work of two
        // limits on the result.
        let square = if self.is_small_angle() { angle * angle } else { self.with(9.0).lesser(angle * angle) };
        self.finish_wave(square.polynomial(&COS), sign)
    }

    pub fn exp2(self) -> Self {
        const BIASED: f32 = ROUNDER + 127.0;
        // At these limits the exponent field built below is all zeros or all ones, which gives 0 or infinity.
        let power = self.limited(-127.0, 128.0);
        let rounded = power + BIASED;
        let fraction = power - (rounded - BIASED);
        // The low bits of `rounded` hold the biased whole part, so the shift makes a power of two of them.
        let value = fraction.polynomial(&EXP2) * (rounded << 23);
        value.assume(Range::floats(0.0, f32::INFINITY, self.range().nan))
    }

    pub fn exp(self) -> Self {
        (self * LOG2_E).exp2()
    }

    /// Returns the logarithm to base 2. A denormal counts as 0.
    pub fn log2(self) -> Self {
        const SQRT_HALF: u32 = 0x3f35_04f3;
        // Split the value into a power of two and a factor from √½ to √2, so that the result is exact at 1.
        let shifted = self.int_sub(SQRT_HALF);
        let excess = (shifted & 0x007f_ffff).int_add(SQRT_HALF) - 1.0;
        let value = excess.mul_add(excess.polynomial(&LOG2), shifted.shr_signed(23).float());
        let value = self.lt(f32::MIN_POSITIVE).select(f32::NEG_INFINITY, value);
        let value = self.lt(0.0).select(ALL_ONES_NAN, value);
        self.lt(f32::INFINITY).select(value, self)
    }

    pub fn log(self) -> Self {
        self.log2() * LN_2
    }

    /// Raises this value to a power. `written` is the exponent if the source gives it as a constant.
    pub fn pow(self, exponent: Self, written: Option<f32>) -> Self {
        match written {
            Some(0.5) => self.sqrt(),
            Some(whole) if whole.fract() == 0.0 && whole.abs() <= 16.0 => {
                let product = self.powi(whole.abs() as u32);
                if whole < 0.0 { self.with(1.0) / product } else { product }
            }
            _ => (self.log2() * exponent).exp2(),
        }
    }

    fn powi(self, exponent: u32) -> Self {
        match exponent {
            0 => self.with(1.0),
            1 => self,
            _ => {
                let half = self.powi(exponent / 2);
                if exponent.is_multiple_of(2) { half * half } else { half * half * self }
            }
        }
    }

    /// Returns the angle of the point (`x`, `self`), which is 0 at the origin.
    pub fn atan2(self, x: Self) -> Self {
        let across = x.abs();
        let up = self.abs();
        let steep = across.lt(up);
        let short = steep.select(across, up);
        let long = steep.select(up, across);
        let slope = short / long.equals(0.0).select(1.0, long);
        let angle = slope.odd_series(slope * slope, &ATAN);
        let angle = steep.select(self.with(FRAC_PI_2) - angle, angle);
        x.lt(0.0).select(self.with(PI) - angle, angle).signed_as(self)
    }

    /// Does the work that the arc sine and arc cosine share, and returns a mask and an angle. Where the magnitude
    /// is over ½, the mask is set and the angle is half its arc cosine. Elsewhere the angle is its arc sine.
    fn arc(self) -> (Self, Self) {
        let size = self.abs();
        let outer = size.gt(0.5);
        let square = outer.select(size.mul_add(-0.5, 0.5), size * size);
        (outer, outer.select(square.sqrt(), size).odd_series(square, &ASIN))
    }

    pub fn asin(self) -> Self {
        let (outer, angle) = self.arc();
        outer.select(angle.mul_add(-2.0, FRAC_PI_2), angle).signed_as(self)
    }

    pub fn acos(self) -> Self {
        let (outer, angle) = self.arc();
        let near_axis = self.lt(0.0).select(angle.mul_add(-2.0, PI), angle + angle);
        outer.select(near_axis, self.with(FRAC_PI_2) - angle.signed_as(self))
    }

    /// Returns e^|x| / 2 and e^-|x| / 2. Halving inside the exponent keeps the first from overflowing early.
    fn half_exponentials(self) -> (Self, Self) {
        let half = self.abs().mul_add(LOG2_E, -1.0).exp2();
        (half, self.with(0.25) / half)
    }

    pub fn sinh(self) -> Self {
        let (rising, falling) = self.half_exponentials();
        let small = self.odd_series(self * self, &SINH);
        self.abs().lt(1.0).select(small, (rising - falling).signed_as(self))
    }

    pub fn cosh(self) -> Self {
        let (rising, falling) = self.half_exponentials();
        rising + falling
    }

    pub fn tanh(self) -> Self {
        let small = self.odd_series(self * self, &TANH);
        let large = self.with(1.0) - self.with(2.0) / ((self.abs() * (2.0 * LOG2_E)).exp2() + 1.0);
        self.abs().lt(0.5).select(small, large.signed_as(self))
    }

    /// Returns `log(x + sqrt(x² + offset))`. For a large x the root is taken to be x, as the square could overflow.
    fn inverse_hyperbolic(self, offset: f32) -> Self {
        (self + self.gt(1e9).select(self, self.mul_add(self, offset).sqrt())).log()
    }

    pub fn asinh(self) -> Self {
        self.abs().inverse_hyperbolic(1.0).signed_as(self)
    }

    pub fn acosh(self) -> Self {
        self.lt(1.0).select(f32::NAN, self.inverse_hyperbolic(-1.0))
    }

    pub fn atanh(self) -> Self {
        ((self + 1.0) / (self.with(1.0) - self)).log2() * (0.5 * LN_2)
    }
}
