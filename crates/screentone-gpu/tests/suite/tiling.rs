//! Tiles, and the pixels that outrun their share of a submission.

use std::sync::atomic::AtomicU64;

use screentone_gpu::{Format, Frame, Nans, Watch};
use screentone_ir::Type::F32;
use screentone_ir::{Element, Expr, Loop, Op, Pass, Program, Stmt, Variable, VariableId};
use screentone_testkit::conformance::rendering::{coordinates, waves};
use screentone_testkit::conformance::{pass, program};

use crate::{MAX_STEPS, can_run, compile, draw, floats};

/// Red counts a loop's iterations: `trips` above the row `horizon`, and none below. Green and blue are x and y.
pub fn counting(horizon: f32, trips: f32) -> Pass {
    let variable = VariableId(0);
    let element = Element::At(0);
    let program = program(|f| {
        let [x, y] = coordinates(f);
        let horizon = f.float(horizon);
        let trips = f.float(trips);
        let is_above = f.op(Op::Step, &[horizon, y]);
        let limit = f.op(Op::Mul, &[is_above, trips]);
        f.open();
        let count = f.define(F32, Expr::Load(variable, element));
        let condition = Some(f.op(Op::Lt, &[count, limit]));
        let test = f.close();
        f.open();
        let operands = [f.define(F32, Expr::Load(variable, element)), f.float(1.0)];
        let value = f.op(Op::Add, &operands);
        f.push(Stmt::Store { variable, element, value });
        let body = f.close();
        f.push(Stmt::Loop(Box::new(Loop { test, condition, body, ..Loop::default() })));
        [f.define(F32, Expr::Load(variable, element)), x, y, y]
    });
    pass(
        Program {
            variables: vec![Variable { name: String::new(), ty: F32, len: 1, owner: None }],
            ..program
        },
        Vec::new(),
    )
}

#[test]
fn a_picture_may_be_wider_or_taller_than_any_texture() {
    if !can_run() {
        return;
    }
    let mut renderer = compile(counting(2.0, 3.0), MAX_STEPS);
    for [width, height] in [[65_536, 19], [3, 65_536], [1100, 1001]] {
        let frame = Frame::new([width, height], Format::Float, &[]);
        let mut out = vec![0; (width * height * 16) as usize];
        let rows = AtomicU64::new(0);
        renderer
            .draw(frame, 0..height, &mut out, Watch { rows_drawn: Some(&rows), ..Watch::default() })
            .unwrap();
        assert_eq!(rows.into_inner(), u64::from(height));
        for (index, pixel) in (0..).zip(floats(&out).chunks(4)) {
            let x = (index % width) as f32 + 0.5;
            let y = (height - index / width) as f32 - 0.5;
            assert_eq!(pixel, [if y > 2.0 { 3.0 } else { 0.0 }, x, y, y], "{width}x{height}");
        }
    }
}

#[test]
fn rows_are_the_same_however_they_are_split() {
    if !can_run() {
        return;
    }
    let mut renderer = compile(waves(), MAX_STEPS);
    let frame = Frame::new([45, 101], Format::Rgba8, &[]);
    let whole = draw(&mut renderer, frame).unwrap();
    for band in [1, 7, 50] {
        let mut out = vec![0; whole.len()];
        for (top, bytes) in (0..).step_by(band).zip(out.chunks_mut(band * 45 * 4)) {
            renderer.draw(frame, top..top + bytes.len() as u32 / (45 * 4), bytes, Watch::default()).unwrap();
        }
        assert!(out == whole, "{band} rows");
    }
}

/// The large tiles that the cheap rows teach it to use cannot give every pixel so many steps.
#[test]
fn costly_pixels_after_cheap_ones_get_all_their_steps() {
    if !can_run() {
        return;
    }
    let mut renderer = compile(counting(600.0, 5000.0), MAX_STEPS);
    draw(&mut renderer, Frame::new([512, 600], Format::Float, &[])).unwrap();
    let pixels = floats(&draw(&mut renderer, Frame::new([512, 602], Format::Float, &[])).unwrap());
    for (index, pixel) in pixels.chunks(4).enumerate() {
        assert_eq!(pixel[0], if index < 2 * 512 { 5000.0 } else { 0.0 }, "pixel {index}");
    }
}

#[test]
fn nans_are_counted_across_tiles_and_drawn_as_zero() {
    if !can_run() {
        return;
    }
    let beyond_a_line = program(|f| {
        let [x, y] = coordinates(f);
        let edge = f.float(250.0);
        let nan = f.float(f32::NAN);
        let sum = f.op(Op::Add, &[x, y]);
        let is_beyond = f.op(Op::Lt, &[edge, sum]);
        [f.op(Op::Select, &[is_beyond, nan, edge]), edge, edge, nan]
    });
    let mut renderer = compile(pass(beyond_a_line, Vec::new()), MAX_STEPS);
    let mut out = vec![0; 200 * 100 * 4];
    let nans = renderer.draw(Frame::new([200, 100], Format::Rgba8, &[]), 0..100, &mut out, Watch::default());
    assert_eq!(nans, Ok(Some(Nans { count: (1..=49).sum(), first: (0, 151) })));
    assert_eq!(out[150 * 4..152 * 4], [255, 255, 255, 255, 0, 255, 255, 255]);
}
