//! Desktop GLSL's functions on the bits of numbers, from the operations that every back end has.

use screentone_ir::{Op, Type};

use super::function::Translation;
use super::scalar::Scalar;

impl Translation<'_, '_> {
    /// A word whose lowest `count` bits are set. A shift by 32 would be one by 0, so that is chosen apart.
    fn low_bits(&mut self, count: Scalar) -> Scalar {
        let count = self.cast(count, Type::U32);
        let next = self.binary(Op::Shl, 1_u32, count);
        let some = self.binary(Op::Sub, next, 1_u32);
        let is_partial = self.binary(Op::Lt, count, 32_u32);
        self.op(Op::Select, &[is_partial, some, u32::MAX.into()])
    }

    /// `bitfieldExtract`, which extends the sign of a signed field.
    pub fn extract_field(&mut self, word: Scalar, offset: Scalar, count: Scalar) -> Scalar {
        let ty = self.type_of(word);
        let offset = self.cast(offset, Type::I32);
        let count = self.cast(count, Type::I32);
        let spare = self.binary(Op::Sub, 32, count);
        let above = self.binary(Op::Sub, spare, offset);
        let raised = self.binary(Op::Shl, word, above);
        let field = self.binary(Op::Shr, raised, spare);
        let is_empty = self.binary(Op::Eq, count, 0);
        self.op(Op::Select, &[is_empty, Scalar::Const(ty, 0), field])
    }

    pub fn insert_field(&mut self, word: Scalar, field: Scalar, offset: Scalar, count: Scalar) -> Scalar {
        let mask = self.low_bits(count);
        let mask = self.binary(Op::Shl, mask, offset);
        let mask = self.cast(mask, self.type_of(word));
        let placed = self.binary(Op::Shl, field, offset);
        let changed = self.binary(Op::Xor, word, placed);
        let changed = self.binary(Op::And, changed, mask);
        self.binary(Op::Xor, word, changed)
    }

    /// For fields of 1, 2, 4, 8 and 16 bits in turn, joins each pair of neighbours with `join`, which is given the low
    /// one, the high one shifted down, and their width.
    fn by_halves(&mut self, word: Scalar, join: fn(&mut Self, Scalar, Scalar, u32) -> Scalar) -> Scalar {
        let mut word = self.cast(word, Type::U32);
        for (width, mask) in
            [(1, 0x5555_5555), (2, 0x3333_3333), (4, 0x0f0f_0f0f), (8, 0x00ff_00ff), (16, 0xffff)]
        {
            let low = self.binary(Op::And, word, Scalar::Const(Type::U32, mask));
            let high = self.binary(Op::Shr, word, Scalar::Const(Type::U32, width));
            let high = self.binary(Op::And, high, Scalar::Const(Type::U32, mask));
            word = join(self, low, high, width);
        }
        word
    }

    pub fn reverse_bits(&mut self, word: Scalar) -> Scalar {
        let reversed = self.by_halves(word, |this, low, high, width| {
            let raised = this.binary(Op::Shl, low, width);
            this.binary(Op::Or, raised, high)
        });
        self.cast(reversed, self.type_of(word))
    }

    /// How many bits are set, as an `I32`.
    pub fn count_bits(&mut self, word: Scalar) -> Scalar {
        let count = self.by_halves(word, |this, low, high, _| this.binary(Op::Add, low, high));
        self.cast(count, Type::I32)
    }

    /// The number of the highest bit that differs from the sign, or -1 if none does.
    pub fn highest_bit(&mut self, word: Scalar) -> Scalar {
        let mut word = word;
        if self.type_of(word) == Type::I32 {
            let sign = self.binary(Op::Shr, word, 31);
            word = self.binary(Op::Xor, word, sign);
        }
        let mut smeared = self.cast(word, Type::U32);
        for shift in [1, 2, 4, 8, 16] {
            let lower = self.binary(Op::Shr, smeared, shift);
            smeared = self.binary(Op::Or, smeared, lower);
        }
        let count = self.count_bits(smeared);
        self.binary(Op::Sub, count, 1)
    }

    /// The number of the lowest bit that is set, or -1 if none is.
    pub fn lowest_bit(&mut self, word: Scalar) -> Scalar {
        let word = self.cast(word, Type::U32);
        let negated = self.unary(Op::Neg, word);
        let alone = self.binary(Op::And, word, negated);
        self.highest_bit(alone)
    }

    /// The high word of the 64-bit product, which is signed if the factors are.
    pub fn high_product(&mut self, left: Scalar, right: Scalar) -> Scalar {
        let ty = self.type_of(left);
        let mut halves = |word: Scalar| {
            let word = self.cast(word, Type::U32);
            [self.binary(Op::And, word, 0xffff_u32), self.binary(Op::Shr, word, 16)]
        };
        let [left_low, left_high] = halves(left);
        let [right_low, right_high] = halves(right);
        // Each product of halves has room for one more half, so no sum here can carry.
        let mut product_plus = |first: Scalar, second: Scalar, addend: Scalar| {
            let product = self.binary(Op::Mul, first, second);
            let sum = self.binary(Op::Add, product, addend);
            [self.binary(Op::And, sum, 0xffff_u32), self.binary(Op::Shr, sum, 16), sum]
        };
        let [_, carry, _] = product_plus(left_low, right_low, 0_u32.into());
        let [middle, first_carry, _] = product_plus(left_high, right_low, carry);
        let [_, second_carry, _] = product_plus(left_low, right_high, middle);
        let [.., high] = product_plus(left_high, right_high, first_carry);
        let high = self.binary(Op::Add, high, second_carry);
        let mut high = self.cast(high, ty);
        if ty == Type::I32 {
            // Read as unsigned, a negative factor is 2³² too great, which adds the other factor to the high word.
            for (factor, other) in [(left, right), (right, left)] {
                let sign = self.binary(Op::Shr, factor, 31);
                let excess = self.binary(Op::And, sign, other);
                high = self.binary(Op::Sub, high, excess);
            }
        }
        high
    }

    /// 1 as a `U32` if the first is less than the second, and otherwise 0.
    pub fn one_if_less(&mut self, first: Scalar, second: Scalar) -> Scalar {
        let is_less = self.binary(Op::Lt, first, second);
        self.op(Op::Select, &[is_less, 1_u32.into(), 0_u32.into()])
    }

    /// `frexp`: a significand from 0.5 to 1, and an exponent. Both are 0 for 0.
    pub fn split_float(&mut self, number: Scalar) -> [Scalar; 2] {
        let size = self.unary(Op::Abs, number);
        let is_denormal = self.binary(Op::Lt, size, f32::MIN_POSITIVE);
        let lifted = self.binary(Op::Mul, number, 16_777_216.0);
        let normal = self.op(Op::Select, &[is_denormal, lifted, number]);
        let bias = self.op(Op::Select, &[is_denormal, 150.into(), 126.into()]);
        let bits = self.unary(Op::Bitcast(Type::I32), normal);
        let field = self.binary(Op::Shr, bits, 23);
        let field = self.binary(Op::And, field, 0xff);
        let exponent = self.binary(Op::Sub, field, bias);
        let rest = self.binary(Op::And, bits, !0x7f80_0000);
        let significand = self.binary(Op::Or, rest, 0x3f00_0000);
        let significand = self.unary(Op::Bitcast(Type::F32), significand);
        let is_zero = self.binary(Op::Eq, number, 0.0);
        [
            self.op(Op::Select, &[is_zero, number, significand]),
            self.op(Op::Select, &[is_zero, 0.into(), exponent]),
        ]
    }

    /// `ldexp`. It takes two steps, since a float cannot hold every power of two that may be asked for.
    pub fn scale_float(&mut self, number: Scalar, exponent: Scalar) -> Scalar {
        let exponent = self.cast(exponent, Type::I32);
        let exponent = self.op(Op::Clamp, &[exponent, (-252).into(), 254.into()]);
        let half = self.binary(Op::Shr, exponent, 1);
        let rest = self.binary(Op::Sub, exponent, half);
        let mut scaled = number;
        for part in [half, rest] {
            let field = self.binary(Op::Add, part, 127);
            let bits = self.binary(Op::Shl, field, 23);
            let power = self.unary(Op::Bitcast(Type::F32), bits);
            scaled = self.binary(Op::Mul, scaled, power);
        }
        scaled
    }
}
