//! The elementary functions, from exact primitives alone.
//!
//! Coefficients are minimax fits, lowest degree first. Where a bit trick meets a NaN the result is NaN
//! whatever its bits were, since those differ between CPUs.

use std::f32::consts::{FRAC_1_PI, FRAC_PI_2, LN_2, LOG2_E, PI};

use screentone_ir::graph::Range;

use super::lane::Lane;

/// Adding this rounds a float below 2^22 to a whole number, which lands in the low bits.
const ROUNDER: f32 = 12_582_912.0;
/// What the f32 nearest π lacks.
const PI_LOW: f32 = -8.742278e-8;
/// The NaN that takes only an `or` to select.
const ALL_ONES_NAN: u32 = u32::MAX;
/// Up to here the reduced angle stays near ±π/2, where the polynomials keep within ±1 unaided.
const TAME_ANGLE: f32 = 1e5;

impl Lane<'_> {
    pub fn polynomial(self, coefficients: &[f32]) -> Self {
        let mut highest_first = coefficients.iter().rev();
        let leading = self.with(*highest_first.next().expect("a polynomial has a term"));
        highest_first.fold(leading, |sum, &coefficient| sum.mul_add(self, coefficient))
    }

    /// `x + x³ p(x²)`, the form that keeps an odd function exact near 0.
    fn odd_series(self, square: Self, coefficients: &[f32]) -> Self {
        (self * square).mul_add(square.polynomial(coefficients), self)
    }

    /// This, negated where `source` is negative.
    fn signed_as(self, source: Self) -> Self {
        self ^ (source & i32::MIN)
    }

    /// Limited to `low..=high`, with NaN kept.
    fn limited(self, low: f32, high: f32) -> Self {
        self.with(high).lesser(self.with(low).greater(self))
    }

    /// Limited to 0..=1, with NaN taken as 0.
    pub fn saturate(self) -> Self {
        self.greater(0.0).lesser(1.0)
    }

    pub fn fract(self) -> Self {
        (self - self.floor()).assume(Range::floats(0.0, 1.0, !self.range().is_within(f32::MAX)))
    }

    /// The angle less its nearest multiple of π, and a sign bit that is set if the multiple is odd.
    fn half_turns(self) -> (Self, Self) {
        let rounded = self.mul_add(FRAC_1_PI, ROUNDER);
        let turns = rounded - ROUNDER;
        (turns.neg_mul_add(PI_LOW, turns.neg_mul_add(PI, self)), rounded << 31)
    }

    /// Finishes the sine or cosine of this angle.
    fn wave(self, value: Self, sign: Self) -> Self {
        (value ^ sign).assume(Range::floats(-1.0, 1.0, !self.range().is_within(f32::MAX)))
    }

    fn is_tame(self) -> bool {
        self.range().magnitude() <= TAME_ANGLE
    }

    pub fn sin(self) -> Self {
        let (angle, sign) = self.half_turns();
        let value =
            angle.odd_series(angle * angle, &[-0.166_666_6, 0.008_333_065, -1.980_943_9e-4, 2.604e-6]);
        self.wave(if self.is_tame() { value } else { value.limited(-1.0, 1.0) }, sign)
    }

    pub fn cos(self) -> Self {
        let (angle, sign) = self.half_turns();
        // The series keeps within ±1 up to an angle of 3, so one limit does the work of two.
        let square = if self.is_tame() { angle * angle } else { self.with(9.0).lesser(angle * angle) };
        self.wave(
            square.polynomial(&[1.0, -0.499_999_3, 0.041_663_97, -0.001_385_576_2, 2.319_041_6e-5]),
            sign,
        )
    }

    pub fn exp2(self) -> Self {
        const BIASED: f32 = ROUNDER + 127.0;
        // At these ends the exponent field below is all zeros or all ones: 0 and infinity.
        let power = self.limited(-127.0, 128.0);
        let rounded = power + BIASED;
        let series = [1.0, 0.693_146_94, 0.240_222_42, 0.055_507_336, 0.009_671_513, 0.001_326_472_7];
        let value = (power - (rounded - BIASED)).polynomial(&series) * (rounded << 23);
        value.assume(Range::floats(0.0, f32::INFINITY, self.range().nan))
    }

    pub fn exp(self) -> Self {
        (self * LOG2_E).exp2()
    }

    /// A denormal counts as 0.
    pub fn log2(self) -> Self {
        const SQRT_HALF: u32 = 0x3f35_04f3;
        // Splits into a power of two and a factor from √½ to √2, so that the result is exact at 1.
        let shifted = self.int_sub(SQRT_HALF);
        let excess = (shifted & 0x007f_ffff).int_add(SQRT_HALF) - 1.0;
        let series = [
            1.442_694_8,
            -0.721_357_17,
            0.480_939_45,
            -0.360_087_22,
            0.286_707_46,
            -0.250_069_05,
            0.236_890_36,
            -0.145_744_44,
        ];
        let value = excess.mul_add(excess.polynomial(&series), shifted.shr_signed(23).float());
        let value = self.lt(f32::MIN_POSITIVE).select(f32::NEG_INFINITY, value);
        let value = self.lt(0.0).select(ALL_ONES_NAN, value);
        self.lt(f32::INFINITY).select(value, self)
    }

    pub fn log(self) -> Self {
        self.log2() * LN_2
    }

    /// `written` is the exponent if the source gives it as a constant.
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

    /// The angle of the point (`x`, `self`); 0 at the origin.
    pub fn atan2(self, x: Self) -> Self {
        let across = x.abs();
        let up = self.abs();
        let steep = across.lt(up);
        let short = steep.select(across, up);
        let long = steep.select(up, across);
        let slope = short / long.equals(0.0).select(1.0, long);
        let series = [
            -0.333_323_93,
            0.199_742_14,
            -0.140_413_27,
            0.099_684_72,
            -0.060_203_116,
            0.024_734_054,
            -0.004_822_531_7,
        ];
        let angle = slope.odd_series(slope * slope, &series);
        let angle = steep.select(self.with(FRAC_PI_2) - angle, angle);
        x.lt(0.0).select(self.with(PI) - angle, angle).signed_as(self)
    }

    /// Whether the magnitude is over ½; then half its arc cosine, and otherwise its arc sine.
    fn arc(self) -> (Self, Self) {
        let size = self.abs();
        let outer = size.gt(0.5);
        let square = outer.select(size.mul_add(-0.5, 0.5), size * size);
        let series = [0.166_667_54, 0.074_952_416, 0.045_477_1, 0.024_147_6, 0.042_218_566];
        (outer, outer.select(square.sqrt(), size).odd_series(square, &series))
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

    /// Half of e to the magnitude, and a quarter of its reciprocal.
    fn half_exponentials(self) -> (Self, Self) {
        let half = self.abs().mul_add(LOG2_E, -1.0).exp2();
        (half, self.with(0.25) / half)
    }

    pub fn sinh(self) -> Self {
        let (rising, falling) = self.half_exponentials();
        let small = self.odd_series(self * self, &[0.166_667_18, 0.008_330_211, 2.037_740_5e-4]);
        self.abs().lt(1.0).select(small, (rising - falling).signed_as(self))
    }

    pub fn cosh(self) -> Self {
        let (rising, falling) = self.half_exponentials();
        rising + falling
    }

    pub fn tanh(self) -> Self {
        let small = self.odd_series(self * self, &[-0.333_331_5, 0.133_259_88, -0.053_052_95, 0.017_256_994]);
        let large = self.with(1.0) - self.with(2.0) / ((self.abs() * (2.0 * LOG2_E)).exp2() + 1.0);
        self.abs().lt(0.5).select(small, large.signed_as(self))
    }

    /// `log(x + sqrt(x² + offset))`, without overflow in the square.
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
