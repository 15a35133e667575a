//! Builds the conversions and integer operations that vector units lack, from primitives.

use super::lane::Lane;

const TWO_TO_31: f32 = 2_147_483_648.0;
/// The bits that every NaN from arithmetic is given, wherever its bits can be seen.
pub const CANONICAL_NAN: u32 = 0x7fc0_0000;

impl Lane<'_> {
    /// Returns the bits of a float with any NaN made canonical, so that they are the same on every CPU.
    pub fn visible_bits(self) -> Self {
        self.equals(self).select(self, CANONICAL_NAN)
    }

    pub fn saturating_signed(self) -> Self {
        self.equals(self).select(self.ge(TWO_TO_31).select(i32::MAX, self.int()), 0)
    }

    pub fn saturating_unsigned(self) -> Self {
        self.ge(2.0 * TWO_TO_31).select(u32::MAX, self.greater(0.0).unsigned())
    }

    /// Converts a float that is at least 0 and less than 2^32.
    fn unsigned(self) -> Self {
        self.ge(TWO_TO_31).select((self - TWO_TO_31).int() ^ i32::MIN, self.int())
    }

    pub fn unsigned_to_float(self) -> Self {
        if self.range().min >= 0 {
            return self.float();
        }
        // Both halves convert exactly, so the sum is rounded once.
        (self >> 16).float().mul_add(65_536.0, (self & 0xffff).float())
    }

    pub fn int_neg(self) -> Self {
        self.with(0).int_sub(self)
    }

    pub fn int_abs(self) -> Self {
        self.max_signed(self.int_neg())
    }

    /// Returns the quotient and the remainder, which are both 0 for a divisor of 0.
    pub fn div_rem_unsigned(self, divisor: Self) -> (Self, Self) {
        if let Some(power) = divisor.bits()
            && power.is_power_of_two()
        {
            return (self >> power.ilog2(), self & (power - 1));
        }
        // There is no integer division on vectors, so the quotient is estimated twice with a float reciprocal. That is
        // made low by more than the roundings can add, so no estimate is too high. The first leaves a remainder of at
        // most 2^12 divisors, and the second at most one, which the last step takes out.
        let reciprocal = self.with(1.0 - 4.0 * f32::EPSILON) / divisor.unsigned_to_float();
        let mut quotient = self.with(0);
        let mut remainder = self;
        for _ in 0..2 {
            let estimate = (remainder.unsigned_to_float() * reciprocal).unsigned();
            quotient = quotient.int_add(estimate);
            remainder = remainder.int_sub(estimate.int_mul(divisor));
        }
        let done = remainder.unsigned_lt(divisor);
        let by_zero = divisor.int_eq(0);
        let quotient = done.select(quotient, quotient.int_add(1));
        let quotient = by_zero.select(0, quotient);
        let remainder = done.select(remainder, remainder.int_sub(divisor));
        let remainder = by_zero.select(0, remainder);
        (quotient, remainder)
    }

    /// Returns the quotient and the remainder of a division that truncates, as in C.
    pub fn div_rem_signed(self, divisor: Self) -> (Self, Self) {
        let (quotient, remainder) = self.int_abs().div_rem_unsigned(divisor.int_abs());
        let sign = self.shr_signed(31);
        let divisor_sign = divisor.shr_signed(31);
        let signed = |value: Self, sign: Self| (value ^ sign).int_sub(sign);
        (signed(quotient, sign ^ divisor_sign), signed(remainder, sign))
    }

    /// Converts a float to the bits of a half, rounding to nearest even.
    pub fn pack_half(self) -> Self {
        let size = self.abs();
        // The exponent's bias goes from 127 to 15, and the rest of the sum rounds the 13 bits that are dropped.
        let rebiased = size.int_sub((112 << 23) - 0xfff).int_add((size >> 13) & 1);
        let normal = (rebiased >> 13).min_unsigned(0x7c00);
        // Just above ½, floats are spaced as the denormal halves are, so adding ½ does the rounding.
        let denormal = (size + 0.5).int_sub(0.5);
        let half = size.lt(1.0 / 16_384.0).select(denormal, normal) | ((self >> 16) & 0x8000);
        self.equals(self).select(half, 0x7e00)
    }

    /// Converts the half in the low 16 bits to a float.
    pub fn unpack_half(self) -> Self {
        let size = self & 0x7fff;
        let normal = (size << 13).int_add(112 << 23);
        let value = size.int_lt(0x400).select(size.float() / 16_777_216.0, normal);
        size.int_lt(0x7c00).select(value, normal | f32::INFINITY) | ((self & 0x8000) << 16)
    }
}
