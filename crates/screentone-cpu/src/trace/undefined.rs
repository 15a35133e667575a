//! The operands for which GLSL leaves a result undefined, and we do not.

use screentone_ir::{Op, Type};

use super::machine::{Mask, mask_of};
use super::routine::Lanes;

/// The lanes in which GLSL ES 3.00 does not say what an operation gives. `ty` is the type of its first operand, and
/// `operand` gives each by its position.
#[inline(always)]
pub fn lanes<'a, const N: usize>(
    op: Op,
    ty: Type,
    operand: impl Fn(usize) -> &'a Lanes<N>,
    active: Mask,
) -> Mask {
    let words = |first: usize, second: usize, holds: fn(u32, u32) -> bool| {
        let [a, b] = [first, second].map(&operand);
        mask_of::<_, N>(&std::array::from_fn(|lane| holds(a[lane], b[lane])), |&holds| holds)
    };
    macro_rules! floats {
        (|$x:ident| $holds:expr) => {
            mask_of(operand(0), |&bits| {
                let $x = f32::from_bits(bits);
                $holds
            })
        };
        ($first:literal, $second:literal, |$a:ident, $b:ident| $holds:expr) => {
            words($first, $second, |a, b| {
                let [$a, $b] = [a, b].map(f32::from_bits);
                $holds
            })
        };
    }
    let undefined = match (op, ty) {
        (Op::Sqrt, _) => floats!(|x| x < 0.0),
        (Op::InverseSqrt | Op::Log | Op::Log2, _) => floats!(|x| x <= 0.0),
        (Op::Asin | Op::Acos, _) => floats!(|x| x.abs() > 1.0),
        (Op::Acosh, _) => floats!(|x| x < 1.0),
        (Op::Atanh, _) => floats!(|x| x.abs() >= 1.0),
        (Op::Pow, _) => floats!(0, 1, |base, exponent| base < 0.0 || (base == 0.0 && exponent <= 0.0)),
        (Op::Atan2, _) => floats!(0, 1, |y, x| y == 0.0 && x == 0.0),
        (Op::SmoothStep, _) => floats!(0, 1, |from, to| from >= to),
        (Op::Clamp, Type::F32) => floats!(1, 2, |low, high| low > high),
        (Op::Clamp, Type::I32) => words(1, 2, |low, high| low as i32 > high as i32),
        (Op::Clamp, _) => words(1, 2, |low, high| low > high),
        (Op::Mod, Type::F32) => floats!(1, 1, |divisor, _same| divisor == 0.0),
        (Op::Mod, Type::I32) => words(0, 1, |x, y| (x as i32) < 0 || y as i32 <= 0),
        (Op::Div | Op::Mod, Type::I32 | Type::U32) => words(1, 1, |divisor, _| divisor == 0),
        (Op::Shl | Op::Shr, _) => words(1, 1, |count, _| count >= u32::BITS),
        (Op::Convert(Type::U32), _) => floats!(|x| x <= -1.0 || x >= 4_294_967_296.0),
        (Op::Convert(Type::I32), _) => floats!(|x| x.abs() > 2_147_483_648.0),
        (Op::DerivativeX, _) => !with_partner(active, 1, 0x5555_5555_5555_5555),
        (Op::DerivativeY, _) => !with_partner(active, 2, 0x3333_3333_3333_3333),
        _ => 0,
    };
    undefined & active
}

/// The lanes of a mask whose partner is in it too. Each lane of `firsts` is the partner of the one `distance` after it.
fn with_partner(mask: Mask, distance: u32, firsts: Mask) -> Mask {
    let both = mask & mask >> distance & firsts;
    both | both << distance
}
