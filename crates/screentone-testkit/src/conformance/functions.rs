//! Built-in functions against binary64, and the results that GLSL leaves open.

use fastrand::Rng;
use screentone_cpu::Format;
use screentone_ir::Type::{F32, I32, U32};
use screentone_ir::{Encoding, Expr, FunctionBuilder, Input, Op, Program, Table, TableId, Type, Value};

use super::{Subject, frame, pass, program};

const WIDTH: usize = 256;

fn pixel_number(f: &mut FunctionBuilder, height: usize) -> Value {
    let [x, y] = [Input::X, Input::Y].map(|input| {
        let centre = f.input(input);
        f.op(Op::Convert(I32), &[centre])
    });
    let top = f.int(height as i32 - 1);
    let width = f.int(WIDTH as i32);
    let row = f.op(Op::Sub, &[top, y]);
    let start = f.op(Op::Mul, &[row, width]);
    f.op(Op::Add, &[start, x])
}

/// The bits that `op` gives for each case, whose operands no optimiser can see.
pub fn words<const N: usize>(subject: &Subject, op: Op, ty: Type, cases: &[[u32; N]]) -> Vec<u32> {
    words_with(subject, op, ty, cases, None)
}

/// The same with a last operand that is a constant.
fn words_with<const N: usize>(
    subject: &Subject,
    op: Op,
    ty: Type,
    cases: &[[u32; N]],
    last: Option<i32>,
) -> Vec<u32> {
    let height = cases.len().div_ceil(WIDTH);
    let tables = (0..N).map(|i| Table { ty, words: cases.iter().map(|case| case[i]).collect() }).collect();
    let program = program(|f| {
        let case = pixel_number(f, height);
        let mut operands: Vec<Value> =
            (0..N as u32).map(|i| f.define(ty, Expr::Table(TableId(i), case))).collect();
        operands.extend(last.map(|constant| f.int(constant)));
        let result = f.op(op, &operands);
        let bits = if f.type_of(result) == U32 { result } else { f.op(Op::Bitcast(U32), &[result]) };
        let sixteen = f.int(16);
        let mask = f.define(U32, Expr::Const(0xffff));
        let halves = [f.op(Op::And, &[bits, mask]), f.op(Op::Shr, &[bits, sixteen])];
        let [low, high] = halves.map(|half| f.op(Op::Convert(F32), &[half]));
        [low, high, low, high]
    });
    let pass = pass(Program { tables, ..program }, Vec::new());
    let pixels = subject.agreed_floats(&pass, frame(WIDTH as u32, height as u32), &format!("{op:?}"));
    pixels[..cases.len()].iter().map(|&[low, high, ..]| low as u32 | (high as u32) << 16).collect()
}

pub fn floats<const N: usize>(subject: &Subject, op: Op, cases: &[[f32; N]]) -> Vec<f32> {
    let cases: Vec<_> = cases.iter().map(|case| case.map(f32::to_bits)).collect();
    words(subject, op, F32, &cases).into_iter().map(f32::from_bits).collect()
}

/// A function, a range of operands, and the error allowed: absolute below 1, and relative above.
type Case = (Op, fn(f64) -> f64, f32, f32, f64);

pub fn assert_accurate(subject: &Subject, cases: &[Case]) {
    let mut rng = Rng::with_seed(3);
    for &(op, exact, low, high, allowed) in cases {
        let inputs: Vec<[f32; 1]> = (0..8192).map(|_| [low + (high - low) * rng.f32()]).collect();
        for (found, [x]) in floats(subject, op, &inputs).into_iter().zip(inputs) {
            let expected = exact(x.into());
            assert!(
                (f64::from(found) - expected).abs()
                    <= allowed.max(subject.tolerance.function) * expected.abs().max(1.0),
                "{op:?}({x}) = {found}"
            );
        }
    }
}

/// Each case is the operands and the result.
#[track_caller]
pub fn assert_gives<const N: usize>(subject: &Subject, op: Op, cases: &[([f32; N], f32)]) {
    let operands: Vec<_> = cases.iter().map(|case| case.0).collect();
    for (found, &(operands, expected)) in floats(subject, op, &operands).into_iter().zip(cases) {
        let is_close = f64::from(found - expected).abs()
            < subject.tolerance.function * f64::from(expected.abs().max(1.0));
        assert!(
            found == expected || is_close || (found.is_nan() && expected.is_nan()),
            "{op:?}{operands:?} = {found}"
        );
    }
}

pub fn finite_edge_cases_are_as_defined(subject: &Subject) {
    assert_gives(
        subject,
        Op::SmoothStep,
        &[([1.0, 0.0, 0.25], 0.84375), ([0.5, 0.5, 0.8], 1.0), ([0.5, 0.5, 0.5], 0.0)],
    );
    assert_gives(subject, Op::Mod, &[([-0.25, 1.0], 0.75), ([6.0, 2.0], 0.0), ([1.5, 0.0], 1.5)]);
    assert_gives(subject, Op::Pow, &[([0.0, 0.4], 0.0), ([1.0, 7.3], 1.0), ([2.0, 10.0], 1024.0)]);
    assert_gives(subject, Op::Tanh, &[([100.0], 1.0), ([-1e30], -1.0)]);
    assert_gives(subject, Op::Exp2, &[([0.0], 1.0), ([-200.0], 0.0)]);
    assert_gives(subject, Op::Log2, &[([1.0], 0.0), ([8.0], 3.0)]);
    assert_gives(subject, Op::Sin, &[([0.0], 0.0)]);
    assert_gives(subject, Op::Cos, &[([0.0], 1.0)]);
    assert_gives(subject, Op::Atan2, &[([0.0, 0.0], 0.0), ([0.0, -1.0], std::f32::consts::PI)]);
    assert_gives(subject, Op::Round, &[([2.5], 2.0), ([3.5], 4.0)]);
}

pub fn elementary_functions_are_accurate(subject: &Subject) {
    assert_accurate(
        subject,
        &[
            (Op::Sin, f64::sin, -3.0, 3.0, 3e-7),
            (Op::Cos, f64::cos, -3.0, 3.0, 3e-7),
            (Op::Tan, f64::tan, -1.4, 1.4, 2e-6),
            (Op::Asin, f64::asin, -1.0, 1.0, 3e-7),
            (Op::Acos, f64::acos, -1.0, 1.0, 3e-7),
            (Op::Atan, f64::atan, -8.0, 8.0, 3e-7),
            (Op::Sinh, f64::sinh, -5.0, 5.0, 1e-6),
            (Op::Cosh, f64::cosh, -5.0, 5.0, 1e-6),
            (Op::Tanh, f64::tanh, -12.0, 12.0, 3e-7),
            (Op::Asinh, f64::asinh, -9.0, 9.0, 5e-7),
            (Op::Acosh, f64::acosh, 1.0, 30.0, 5e-7),
            (Op::Atanh, f64::atanh, -0.99, 0.99, 5e-7),
            (Op::Exp2, f64::exp2, -20.0, 127.0, 3e-7),
            (Op::Exp, f64::exp, -10.0, 10.0, 1e-6),
            (Op::Log2, f64::log2, 1e-3, 4.0, 2e-7),
            (Op::Log2, f64::log2, 1.0, 1e38, 2e-7),
            (Op::Log, f64::ln, 1e-3, 100.0, 3e-7),
            (Op::InverseSqrt, |x| 1.0 / x.sqrt(), 1e-3, 9.0, 2e-7),
        ],
    );
    let mut rng = Rng::with_seed(3);
    let points: Vec<[f32; 2]> = (0..8192).map(|_| [rng.f32() * 2.0 - 1.0, rng.f32() * 2.0 - 1.0]).collect();
    for (found, [y, x]) in floats(subject, Op::Atan2, &points).into_iter().zip(points) {
        assert!(
            (f64::from(found) - f64::from(y).atan2(x.into())).abs() <= subject.tolerance.function.max(5e-7),
            "atan2({y}, {x}) = {found}"
        );
    }
}

pub fn conversions_match_rust(subject: &Subject) {
    let mut rng = Rng::with_seed(5);
    let edges =
        [0.0, -0.5, 2_147_483_520.0, 2_147_483_648.0, -2_147_483_648.0, 4_294_967_296.0, f32::INFINITY];
    let bits: Vec<[u32; 1]> =
        (0..8192).map(|_| rng.u32(..)).chain(edges.map(f32::to_bits)).map(|bits| [bits]).collect();
    let expect = |convert: fn(u32) -> u32| bits.iter().map(|&[bits]| convert(bits)).collect::<Vec<_>>();
    assert!(
        words(subject, Op::Convert(I32), F32, &bits) == expect(|bits| f32::from_bits(bits) as i32 as u32)
    );
    assert!(words(subject, Op::Convert(U32), F32, &bits) == expect(|bits| f32::from_bits(bits) as u32));
    assert!(words(subject, Op::Convert(F32), U32, &bits) == expect(|bits| (bits as f32).to_bits()));
}

pub fn shifts_by_whole_bytes_match_rust(subject: &Subject) {
    let mut rng = Rng::with_seed(8);
    let bits: Vec<[u32; 1]> = (0..WIDTH * 2).map(|_| [rng.u32(..)]).collect();
    for count in [7, 8, 16, 24] {
        let shifted = |op, ty| words_with(subject, op, ty, &bits, Some(count));
        let all = || bits.iter().map(|&[bits]| bits);
        assert!(all().map(|bits| bits << count).eq(shifted(Op::Shl, U32)), "{count}");
        assert!(all().map(|bits| bits >> count).eq(shifted(Op::Shr, U32)), "{count}");
        assert!(all().map(|bits| (bits as i32 >> count) as u32).eq(shifted(Op::Shr, I32)), "{count}");
    }
}

pub fn integer_division_is_exact(subject: &Subject) {
    let mut rng = Rng::with_seed(6);
    let mut case = || {
        let a = rng.u32(..) >> rng.u32(..8);
        let b = rng.u32(..) >> rng.u32(..32);
        // Just at and just below a multiple is where an estimate goes wrong.
        [if rng.bool() { a } else { (a - a.checked_rem(b).unwrap_or(0)).wrapping_sub(rng.u32(..2)) }, b]
    };
    let cases: Vec<[u32; 2]> =
        (0..30_000).map(|_| case()).chain([[u32::MAX, 1], [1 << 31, u32::MAX], [7, 0]]).collect();
    let expect = |op: fn(u32, u32) -> u32| {
        cases.iter().map(|&[a, b]| if b == 0 { 0 } else { op(a, b) }).collect::<Vec<_>>()
    };
    assert!(words(subject, Op::Div, U32, &cases) == expect(|a, b| a / b));
    assert!(words(subject, Op::Mod, U32, &cases) == expect(|a, b| a % b));
    assert!(words(subject, Op::Div, I32, &cases) == expect(|a, b| (a as i32).wrapping_div(b as i32) as u32));
    assert!(words(subject, Op::Mod, I32, &cases) == expect(|a, b| (a as i32).wrapping_rem(b as i32) as u32));
}

pub fn half_floats_round_trip(subject: &Subject) {
    let halves: Vec<[u32; 1]> =
        (0..0x10000).filter(|half| half & 0x7fff <= 0x7c00).map(|half| [half]).collect();
    let unpacked: Vec<[u32; 1]> =
        words(subject, Op::UnpackHalf, U32, &halves).into_iter().map(|bits| [bits]).collect();
    assert_eq!(
        [1, 0x3c00, 0x7bff].map(|half| f32::from_bits(unpacked[half][0])),
        [1.0 / 16_777_216.0, 1.0, 65_504.0]
    );
    assert!(words(subject, Op::PackHalf, F32, &unpacked) == halves.as_flattened());
}

pub fn linear_light_is_encoded_to_the_nearest_byte(subject: &Subject) {
    let exact = (0..=255).map(|byte| f64::from(byte) / 255.0);
    let mut rng = Rng::with_seed(7);
    let encoded: Vec<f64> = exact.chain((0..7936).map(|_| rng.f64() * 1.02)).collect();
    let words = encoded.iter().map(|value| (value.powf(2.2) as f32).to_bits()).collect();
    let program = program(|f| {
        let case = pixel_number(f, encoded.len() / WIDTH);
        let light = f.define(F32, Expr::Table(TableId(0), case));
        [light, f.op(Op::Neg, &[light]), f.float(f32::NAN), f.float(0.2)]
    });
    let pass = pass(
        Program { tables: vec![Table { ty: F32, words }], encoding: Encoding::Linear, ..program },
        Vec::new(),
    );
    for (format, alpha) in [(Format::Rgba8, 255), (Format::Rgba8WithAlpha, 51)] {
        let bytes = subject.agreed(&pass, format, frame(WIDTH as u32, 32), "encoding");
        for (pixel, value) in bytes.chunks(4).zip(&encoded) {
            assert!(
                (f64::from(pixel[0]) - value.min(1.0) * 255.0).abs() <= subject.tolerance.byte.max(0.52),
                "{value} gave {pixel:?}"
            );
            assert_eq!(pixel[1..], [0, 0, alpha]);
        }
    }
}
