//! Sizes, strips, threads, derivatives and stopping.

use std::time::Duration;

use screentone_cpu::{Cancel, Error, Format, Options, Renderer};
use screentone_ir::{FunctionBuilder, Input, Loop, Op, Pass, Stmt, Valid, Value};

use crate::{agreed, agreed_floats, configurations, draw, frame, pass, program};

fn coordinates(f: &mut FunctionBuilder) -> [Value; 2] {
    [f.input(Input::X), f.input(Input::Y)]
}

/// x, y, and the derivatives of x·y.
fn gradient() -> Pass {
    let program = program(|f| {
        let [x, y] = coordinates(f);
        let product = f.op(Op::Mul, &[x, y]);
        let square = f.op(Op::Mul, &[product, y]);
        [x, y, f.op(Op::DerivativeX, &[product]), f.op(Op::DerivativeY, &[square])]
    });
    pass(program, Vec::new())
}

#[test]
fn every_size_has_its_origin_and_its_quads_at_the_bottom_left() {
    for (width, height) in [(1, 1), (1, 9), (2, 2), (7, 1), (17, 3), (33, 31), (2100, 5), (5, 150)] {
        for (index, pixel) in (0..).zip(agreed_floats(&gradient(), frame(width, height), "gradient")) {
            let (column, row) = (index % width, height - 1 - index / width);
            let (x, y, lower) = (column as f32 + 0.5, row as f32 + 0.5, (row & !1) as f32 + 0.5);
            assert_eq!(pixel, [x, y, y, x * (2.0 * lower + 1.0)], "{width}x{height}");
        }
    }
}

#[test]
fn rows_are_the_same_however_they_are_split_or_shared() {
    let waves = program(|f| {
        let xy = coordinates(f);
        let product = f.op(Op::Mul, &xy);
        let wave = f.op(Op::Sin, &[product]);
        [wave, f.op(Op::DerivativeY, &[wave]), f.op(Op::Cos, &xy[..1]), wave]
    });
    let (pass, frame) = (pass(waves, Vec::new()), frame(45, 101));
    let whole = agreed(&pass, Format::Rgba8, frame, "waves");
    for options in configurations(Format::Rgba8) {
        let renderer = Renderer::new(&pass, options).unwrap();
        for (threads, band) in [(1, 1), (1, 7), (3, 50), (5, 101)] {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            let mut out = vec![0; whole.len()];
            for (top, bytes) in (0..).step_by(band).zip(out.chunks_mut(band * 45 * 4)) {
                let rows = top..top + bytes.len() as u32 / (45 * 4);
                pool.install(|| renderer.draw(frame, rows, bytes, &Cancel::default())).unwrap();
            }
            assert!(out == whole, "{threads} threads, {band} rows, {options:?}");
        }
    }
}

/// Runs `exit` where x is below 3, and then returns the x derivative of x.
fn leaving_left_columns(exit: fn(&mut FunctionBuilder) -> Stmt) -> Vec<f32> {
    let program = program(|f| {
        let (x, three) = (f.input(Input::X), f.float(3.0));
        let (condition, then) = (f.op(Op::Lt, &[x, three]), vec![exit(f)]);
        f.push(Stmt::If { condition, then, otherwise: Vec::new() });
        [f.op(Op::DerivativeX, &[x]); 4]
    });
    agreed_floats(&pass(program, Vec::new()), frame(5, 1), "exit").iter().map(|pixel| pixel[0]).collect()
}

#[test]
fn a_derivative_needs_both_pixels_and_discarded_ones_still_help() {
    assert_eq!(leaving_left_columns(|f| Stmt::Return(vec![f.float(9.0); 4])), [9.0, 9.0, 9.0, 0.0, 1.0]);
    assert_eq!(leaving_left_columns(|_| Stmt::Discard), [0.0, 0.0, 0.0, 1.0, 1.0]);
}

/// Loops for ever where x is over `edge`.
fn endless_beyond(edge: f32) -> Pass {
    let program = program(|f| {
        let (x, edge) = (f.input(Input::X), f.float(edge));
        let condition = Some(f.op(Op::Lt, &[edge, x]));
        f.push(Stmt::Loop(Box::new(Loop { condition, ..Loop::default() })));
        [x; 4]
    });
    pass(program, Vec::new())
}

#[test]
fn only_pixels_of_the_picture_can_run_out_of_steps() {
    for options in configurations(Format::Rgba8) {
        let options = Options { max_steps: 1000, ..options };
        assert_eq!(
            draw(&endless_beyond(20.0), options, frame(21, 1)),
            Err(Error::Steps { x: 20, y: 0, limit: 1000 })
        );
        assert_eq!(draw(&endless_beyond(21.0), options, frame(21, 1)).map(|bytes| bytes.len()), Ok(84));
    }
}

#[test]
fn cancelling_ends_a_loop() {
    for options in configurations(Format::Rgba8) {
        let renderer =
            Renderer::new(&endless_beyond(0.0), Options { max_steps: u32::MAX, ..options }).unwrap();
        let cancel = Cancel::default();
        let result = std::thread::scope(|scope| {
            scope.spawn(|| {
                std::thread::sleep(Duration::from_millis(5));
                cancel.cancel();
            });
            renderer.draw(frame(64, 64), 0..64, &mut [0; 64 * 64 * 4], &cancel)
        });
        assert_eq!(result, Err(Error::Cancelled));
    }
}

#[test]
fn the_deepest_nesting_allowed_compiles() {
    let program = program(|f| {
        let [x, y] = coordinates(f);
        let mut block = vec![Stmt::Return(vec![y; 4])];
        for depth in 1..Valid::MAX_NESTING {
            let edge = f.float(2.0 * depth as f32 / Valid::MAX_NESTING as f32);
            let condition = f.op(Op::Lt, &[edge, x]);
            block = vec![if depth % 2 == 0 {
                Stmt::If { condition, then: block, otherwise: Vec::new() }
            } else {
                block.push(Stmt::Break);
                Stmt::Loop(Box::new(Loop { condition: Some(condition), body: block, ..Loop::default() }))
            }];
        }
        block.into_iter().for_each(|stmt| f.push(stmt));
        [x; 4]
    });
    let pixels = agreed_floats(&pass(program, Vec::new()), frame(3, 1), "nesting");
    assert_eq!(pixels, [[0.5; 4], [1.5; 4], [0.5; 4]]);
}
