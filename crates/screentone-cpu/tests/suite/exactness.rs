//! What only the CPU promises: the rules for NaN, large operands and ties, and the same bits from any program.

use std::sync::Arc;

use fastrand::Rng;
use screentone_cpu::Frame;
use screentone_ir::Type::F32;
use screentone_ir::{Channel, Filter, Input, Op, Source, Texels, Texture, Wrap};
use screentone_testkit::conformance::functions::{assert_accurate, assert_gives, floats, words};
use screentone_testkit::conformance::random::random_program;
use screentone_testkit::conformance::{frame, pass, program};
use screentone_testkit::random::seeds;

use crate::{CPU, RANDOM_PROGRAMS};

#[test]
fn large_operands_keep_their_accuracy() {
    assert_accurate(
        &CPU,
        &[
            (Op::Sin, f64::sin, -10_000.0, 10_000.0, 3e-7),
            (Op::Cos, f64::cos, -10_000.0, 10_000.0, 3e-7),
            (Op::Sin, f64::sin, -4e6, 4e6, 3e-5),
            (Op::Asinh, f64::asinh, 0.0, 1e30, 5e-7),
        ],
    );
}

/// The optimiser drops the clamp for tame angles, and must find nothing there for it to have done.
#[test]
fn sine_and_cosine_stay_within_one() {
    let near_quarter_turn = program(|f| {
        let x = f.input(Input::X);
        let y = f.input(Input::Y);
        let row = f.float(1024.0);
        let ulp = f.float(f32::EPSILON);
        let start = f.float(1.555);
        let rows = f.op(Op::Mul, &[y, row]);
        let count = f.op(Op::Add, &[rows, x]);
        let offset = f.op(Op::Mul, &[count, ulp]);
        let angle = f.op(Op::Add, &[offset, start]);
        [Op::Sin, Op::Cos, Op::Sin, Op::Cos].map(|op| f.op(op, &[angle]))
    });
    let pixels = CPU.agreed_floats(&pass(near_quarter_turn, Vec::new()), frame(1024, 270), "sine");
    assert_eq!(pixels.iter().map(|pixel| pixel[0]).fold(0.0, f32::max), 1.0);

    let mut rng = Rng::with_seed(4);
    let finite: Vec<[f32; 1]> =
        (0..8192).map(|_| [f32::from_bits(rng.u32(..))]).filter(|[x]| x.is_finite()).collect();
    for op in [Op::Sin, Op::Cos] {
        assert!(floats(&CPU, op, &finite).iter().all(|value| value.abs() <= 1.0));
    }
}

#[test]
fn edge_cases_are_as_defined() {
    const NAN: f32 = f32::NAN;
    const INF: f32 = f32::INFINITY;
    assert_gives(&CPU, Op::Min, &[([NAN, 2.0], 2.0), ([2.0, NAN], 2.0), ([NAN, NAN], NAN)]);
    assert_gives(&CPU, Op::Max, &[([NAN, 2.0], 2.0), ([2.0, NAN], 2.0)]);
    assert_gives(&CPU, Op::Clamp, &[([NAN, 1.0, 2.0], 1.0), ([5.0, NAN, 2.0], 2.0)]);
    assert_gives(&CPU, Op::Mix, &[([1e10, 0.3, 1.0], 0.3), ([0.3, 1e10, 0.0], 0.3)]);
    assert_gives(&CPU, Op::Mod, &[([1.0, 0.1], 0.0), ([6.0, 3.0], 0.0)]);
    assert_gives(&CPU, Op::Pow, &[([-2.0, 2.5], NAN), ([INF, 0.4], INF)]);
    assert_gives(&CPU, Op::Tanh, &[([INF], 1.0), ([NAN], NAN)]);
    assert_gives(&CPU, Op::Exp2, &[([200.0], INF), ([-INF], 0.0), ([NAN], NAN)]);
    assert_gives(&CPU, Op::Log2, &[([0.0], -INF), ([-1.0], NAN), ([INF], INF), ([NAN], NAN)]);
    assert_gives(&CPU, Op::Sin, &[([INF], NAN)]);
    assert_gives(&CPU, Op::Atan2, &[([1.0, NAN], NAN)]);
}

#[test]
fn half_floats_round_to_even() {
    let between = [2049.0, 2051.0, 65_520.0, 1e30, f32::NAN].map(|value: f32| [value.to_bits()]);
    assert_eq!(words(&CPU, Op::PackHalf, F32, &between), [0x6800, 0x6802, 0x7c00, 0x7c00, 0x7e00]);
}

/// One machine can compare only the back ends that it has. The digest ties those of x86 to those of Arm.
#[test]
fn floats_derivatives_and_samples_are_the_same_everywhere() {
    // After as many programs as `scripts/test-arm` runs, and after the usual number.
    const DIGESTS: [(u64, u64); 2] =
        [(60, 5_586_474_899_363_253_712), (RANDOM_PROGRAMS, 13_534_685_174_066_585_506)];
    let mut digest = 0u64;
    for seed in seeds(RANDOM_PROGRAMS) {
        let mut rng = Rng::with_seed(seed);
        let texels = Texels::Rgba8((0..35).map(|_| rng.u32(..).to_le_bytes()).collect());
        let channel = Channel {
            source: Source::Texture(Arc::new(Texture::new(7, 5, texels).unwrap())),
            filter: rng.choice([Filter::NEAREST, Filter::LINEAR, Filter::MIPMAP]).unwrap(),
            wrap: rng.choice([Wrap::Clamp, Wrap::Repeat, Wrap::Mirror]).unwrap(),
        };
        let pass = pass(random_program(&mut rng, true), vec![Some(channel)]);
        let uniforms = [rng.u32(..9), rng.u32(..2), (rng.f32() * 4.0 - 1.0).to_bits()];
        let frame = Frame::new(rng.u32(1..22), rng.u32(1..12), &uniforms);
        for value in CPU.agreed_floats(&pass, frame, &format!("seed {seed}")).as_flattened() {
            digest = (digest.rotate_left(5) ^ u64::from(value.to_bits())).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        }
        if let Some((_, expected)) = DIGESTS.into_iter().find(|&(programs, _)| programs == seed + 1) {
            assert_eq!(digest, expected, "a picture has changed, or differs from CPU to CPU");
        }
    }
}
