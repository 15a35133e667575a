//! Defines each operation on floats twice: on binary64 values, and on intervals.

use std::f64::consts::{FRAC_PI_2, PI, TAU};

use crate::interval::Interval;
use crate::tree::Op;

/// The hash's multipliers: two for the cell's coordinates, and two for the rounds of mixing. Each is below 2^31, so
/// that every engine can write it as an `int`.
pub const HASH_FACTORS: [u32; 4] = [0x3779_b1a5, 0x05eb_ca77, 0x2c1b_3c6d, 0x297a_2d39];
/// The hash adds this so that the cell at the origin does not give 0.
pub const HASH_OFFSET: u32 = 0x68e3_1da4;
/// A hash has 24 bits, so that it is exact in `f32`.
pub const HASH_RANGE: f64 = 16_777_216.0;
/// The least argument of `log`.
pub const LEAST_POSITIVE: f64 = 1e-30;
/// The floor on the length by which `normalize` divides.
pub const LEAST_LENGTH: f64 = 1e-12;
/// The floor on the derivative by which `aastep` divides.
pub const LEAST_WIDTH: f64 = 1e-9;

fn hash(x: f64, y: f64) -> f64 {
    let [across, up, first, second] = HASH_FACTORS;
    let column = (x as u32).wrapping_mul(across);
    let row = (y as u32).wrapping_mul(up);
    let mut mixed = column.wrapping_add(row).wrapping_add(HASH_OFFSET);
    for factor in [first, second] {
        mixed = (mixed ^ mixed >> 15).wrapping_mul(factor);
    }
    f64::from(mixed >> 8) / HASH_RANGE
}

impl Op {
    /// Evaluates an operation whose arguments and result are floats.
    pub(crate) fn apply(self, arg: impl Fn(usize) -> f64) -> f64 {
        match self {
            Self::Plus => arg(0),
            Self::Minus => -arg(0),
            Self::Add => arg(0) + arg(1),
            Self::Sub => arg(0) - arg(1),
            Self::Mul => arg(0) * arg(1),
            Self::Div => arg(0) / arg(1),
            Self::Sin => libm::sin(arg(0)),
            Self::Cos => libm::cos(arg(0)),
            Self::Fract => arg(0) - libm::floor(arg(0)),
            Self::Floor => libm::floor(arg(0)),
            Self::Sqrt => libm::sqrt(arg(0)),
            Self::Exp => libm::exp(arg(0)),
            Self::Log => libm::log(arg(0)),
            Self::Pow => libm::pow(arg(0), arg(1)),
            Self::Atan2 => libm::atan2(arg(0) + 0.0, arg(1) + 0.0),
            Self::Abs => arg(0).abs(),
            Self::Sign => f64::from(i8::from(arg(0) > 0.0) - i8::from(arg(0) < 0.0)),
            Self::Min => arg(0).min(arg(1)),
            Self::Max => arg(0).max(arg(1)),
            Self::Clamp => arg(0).max(arg(1)).min(arg(2)),
            Self::Lerp => arg(0) * (1.0 - arg(2)) + arg(1) * arg(2),
            Self::Select => arg(if arg(0) < arg(1) { 2 } else { 3 }),
            Self::SoftStep => f64::from(u8::from(arg(0) >= 0.0)),
            Self::Hash => hash(arg(0), arg(1)),
            Self::Float(_)
            | Self::Color(_)
            | Self::Uniform(_)
            | Self::Input(_)
            | Self::Mix
            | Self::Sample { .. }
            | Self::Vec2
            | Self::Vec3
            | Self::Rgb => {
                unreachable!("{self:?} is no operation on floats")
            }
        }
    }

    /// Returns whether the result may differ from the correctly rounded one. Every back end clamps such a result to
    /// its interval, so the interval need not allow for the error.
    pub(crate) fn is_inexact(self) -> bool {
        matches!(self, Self::Sin | Self::Cos | Self::Exp | Self::Log | Self::Pow | Self::Atan2 | Self::Lerp)
    }

    /// Returns an interval that contains the exact result, for arguments inside the operation's domain.
    pub(crate) fn bound(self, args: &[Interval]) -> Interval {
        // Most operations rise or fall with each argument, so their extremes are at corners.
        let corners = || {
            let corner =
                |bits: usize| self.apply(|at| if bits >> at & 1 == 0 { args[at].low } else { args[at].high });
            (0..1 << args.len())
                .map(|bits| Interval::point(corner(bits)))
                .reduce(Interval::hull)
                .expect("there is a corner")
        };
        let first = args[0];
        match self {
            Self::Sin | Self::Cos => {
                let crest = if self == Self::Sin { FRAC_PI_2 } else { 0.0 };
                let reaches = |angle: f64| {
                    libm::floor((first.high - angle) / TAU) >= libm::ceil((first.low - angle) / TAU)
                };
                let Interval { low, high } = corners();
                Interval::new(
                    if reaches(crest + PI) { -1.0 } else { low },
                    if reaches(crest) { 1.0 } else { high },
                )
            }
            Self::Fract if libm::floor(first.low) != libm::floor(first.high) => Interval::UNIT,
            Self::Abs if first.contains(0.0) => Interval::new(0.0, first.magnitude()),
            // The point can lie on the branch cut or at the origin, where the sign of a zero may decide.
            Self::Atan2 if first.contains(0.0) && args[1].low <= 0.0 => Interval::around_zero(PI),
            Self::Select if first.high < args[1].low => args[2],
            Self::Select if first.low >= args[1].high => args[3],
            Self::Select => args[2].hull(args[3]),
            Self::Vec2 | Self::Vec3 | Self::Rgb => {
                args.iter().copied().reduce(Interval::hull).unwrap_or(first)
            }
            // A blend lies between its two values, even if rounding takes a corner past them.
            Self::Lerp => corners().clamped(first.hull(args[1])),
            Self::SoftStep | Self::Hash | Self::Sample { .. } => Interval::UNIT,
            _ => corners(),
        }
    }
}
