//! Sizes, derivatives and the budget.

use screentone_cpu::{Error, Format};
use screentone_ir::{Block, FunctionBuilder, Input, Loop, Op, Pass, Stmt, Value};

use super::{Subject, frame, pass, program};

pub fn coordinates(f: &mut FunctionBuilder) -> [Value; 2] {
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

pub fn every_size_has_its_origin_and_its_quads_at_the_bottom_left(subject: &Subject) {
    for (width, height) in [(1, 1), (1, 9), (2, 2), (7, 1), (17, 3), (33, 31), (2100, 5), (5, 150)] {
        for (index, pixel) in (0..).zip(subject.agreed_floats(&gradient(), frame(width, height), "gradient"))
        {
            let column = index % width;
            let row = height - 1 - index / width;
            let x = column as f32 + 0.5;
            let y = row as f32 + 0.5;
            let lower = (row & !1) as f32 + 0.5;
            assert_eq!(pixel, [x, y, y, x * (2.0 * lower + 1.0)], "{width}x{height}");
        }
    }
}

/// It differs from pixel to pixel, and has a derivative.
pub fn waves() -> Pass {
    let waves = program(|f| {
        let xy = coordinates(f);
        let product = f.op(Op::Mul, &xy);
        let wave = f.op(Op::Sin, &[product]);
        [wave, f.op(Op::DerivativeY, &[wave]), f.op(Op::Cos, &xy[..1]), wave]
    });
    pass(waves, Vec::new())
}

/// Runs `exit` where x is below 3, and then returns the x derivative of x.
pub fn leaving_left_columns(subject: &Subject, exit: fn(&mut FunctionBuilder) -> Stmt) -> Vec<f32> {
    let program = program(|f| {
        let x = f.input(Input::X);
        let three = f.float(3.0);
        let condition = f.op(Op::Lt, &[x, three]);
        let then = vec![exit(f)].into();
        f.push(Stmt::If { condition, then, otherwise: Block::new() });
        [f.op(Op::DerivativeX, &[x]); 4]
    });
    subject
        .agreed_floats(&pass(program, Vec::new()), frame(5, 1), "exit")
        .iter()
        .map(|pixel| pixel[0])
        .collect()
}

pub fn discarded_pixels_still_help_with_derivatives(subject: &Subject) {
    assert_eq!(leaving_left_columns(subject, |_| Stmt::Discard), [0.0, 0.0, 0.0, 1.0, 1.0]);
}

/// Loops for ever where x is over `edge`.
pub fn endless_beyond(edge: f32) -> Pass {
    let program = program(|f| {
        let x = f.input(Input::X);
        let edge = f.float(edge);
        let condition = Some(f.op(Op::Lt, &[edge, x]));
        f.push(Stmt::Loop(Box::new(Loop { condition, ..Loop::default() })));
        [x; 4]
    });
    pass(program, Vec::new())
}

pub fn only_pixels_of_the_picture_can_run_out_of_steps(subject: &Subject) {
    for attempt in subject.attempts(&endless_beyond(20.0), Format::Rgba8, frame(21, 1), 1000) {
        assert_eq!(attempt, Err(Error::Steps { x: 20, y: 0, limit: 1000, location: None }));
    }
    for attempt in subject.attempts(&endless_beyond(21.0), Format::Rgba8, frame(21, 1), 1000) {
        assert_eq!(attempt.map(|bytes| bytes.len()), Ok(84));
    }
}
