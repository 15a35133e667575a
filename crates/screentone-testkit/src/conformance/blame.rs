//! Which loop is named when a pixel runs out of steps.

use screentone_cpu::{Error, Format};
use screentone_ir::Type::I32;
use screentone_ir::*;

use super::rendering::coordinates;
use super::{Subject, frame, pass, program};

const BUDGET: u32 = 10_000;
/// A count that no loop reaches within the budget.
const ENDLESS: i32 = i32::MAX;

/// Writes a loop that has this location, and counts in the variable of the same number.
fn repeat(
    f: &mut FunctionBuilder,
    location: u32,
    trips: Value,
    body: impl FnOnce(&mut FunctionBuilder, Value),
) {
    let variable = VariableId(location);
    let element = Element::At(0);
    let zero = f.int(0);
    let one = f.int(1);
    f.push(Stmt::Store { variable, element, value: zero });

    f.open();
    let trip = f.define(I32, Expr::Load(variable, element));
    let condition = Some(f.op(Op::Lt, &[trip, trips]));
    let test = f.close();
    f.open();
    let trip = f.define(I32, Expr::Load(variable, element));
    body(f, trip);
    let body = f.close();
    f.open();
    let trip = f.define(I32, Expr::Load(variable, element));
    let value = f.op(Op::Add, &[trip, one]);
    f.push(Stmt::Store { variable, element, value });
    let step = f.close();

    f.set_location(Some(Location(location)));
    f.push(Stmt::Loop(Box::new(Loop { test, condition, body, step })));
    f.set_location(None);
}

fn counted(
    f: &mut FunctionBuilder,
    location: u32,
    trips: i32,
    body: impl FnOnce(&mut FunctionBuilder, Value),
) {
    let trips = f.int(trips);
    repeat(f, location, trips, body);
}

fn idle(f: &mut FunctionBuilder, location: u32, trips: i32) {
    counted(f, location, trips, |_, _| {});
}

fn looping(write: impl FnOnce(&mut FunctionBuilder)) -> Program {
    let counter = Variable { name: String::new(), ty: I32, len: 1, owner: None };
    let program = program(|f| {
        write(f);
        [f.float(0.0); 4]
    });
    Program { variables: vec![counter; 3], ..program }
}

#[track_caller]
fn assert_blames(subject: &Subject, program: Program, expected: u32, what: &str) {
    for attempt in subject.attempts(&pass(program, Vec::new()), Format::Rgba8, frame(3, 3), BUDGET) {
        match attempt {
            Err(Error::Steps { location, .. }) => assert_eq!(location, Some(Location(expected)), "{what}"),
            other => panic!("{what}: {other:?}"),
        }
    }
}

pub fn the_loop_that_does_not_end_is_blamed(subject: &Subject) {
    // Three iterations are unrolled, and 900 are more than the loop around them runs.
    for trips in [3, 900] {
        let outer = looping(|f| counted(f, 0, ENDLESS, |f, _| idle(f, 1, trips)));
        assert_blames(subject, outer, 0, "an endless loop round a finite one");
        let inner = looping(|f| counted(f, 0, trips, |f, _| idle(f, 1, ENDLESS)));
        assert_blames(subject, inner, 1, "an endless loop in a finite one");
    }
    let middle = looping(|f| counted(f, 0, 5, |f, _| counted(f, 1, ENDLESS, |f, _| idle(f, 2, 7))));
    assert_blames(subject, middle, 1, "an endless loop between two finite ones");

    let late = looping(|f| {
        idle(f, 0, 9000);
        counted(f, 1, ENDLESS, |f, _| idle(f, 2, 7));
    });
    assert_blames(subject, late, 1, "an endless loop after a long one");

    let sometimes = looping(|f| {
        counted(f, 0, 100, |f, trip| {
            let operands = [trip, f.int(40)];
            let operands = [f.op(Op::Eq, &operands), f.int(ENDLESS), f.int(5)];
            let trips = f.op(Op::Select, &operands);
            repeat(f, 1, trips, |_, _| {});
        });
    });
    assert_blames(subject, sometimes, 1, "a loop that ends forty times, and then does not");
}

pub fn a_loop_is_blamed_through_a_call(subject: &Subject) {
    for (outer, inner, expected) in [(ENDLESS, 4, 0), (4, ENDLESS, 1)] {
        let mut callee = FunctionBuilder::new("callee", &[], &[]);
        idle(&mut callee, 1, inner);
        let call = Stmt::Call { function: FunctionId(0), arguments: Vec::new(), results: Vec::new() };
        let mut program = looping(|f| counted(f, 0, outer, |f, _| f.push(call)));
        program.functions.insert(0, callee.finish());
        assert_blames(subject, program, expected, "a call");
    }
}

pub fn each_pixel_of_a_quad_is_blamed_for_its_own_loop(subject: &Subject) {
    for (x, y) in [(2, 0), (3, 0), (2, 1), (3, 1), (4, 2)] {
        // The pixel's number, times a derivative that is 1 unless its quad is broken up, chooses the endless one.
        let program = looping(|f| {
            let [across, up] = coordinates(f);
            let ten = f.float(10.0);
            let operands = [f.op(Op::Mul, &[up, ten]), across];
            let operands = [f.op(Op::Add, &operands), f.op(Op::DerivativeY, &[up])];
            let operands = [f.op(Op::Mul, &operands), f.float(number(x, y))];
            let operands = [f.op(Op::Eq, &operands), f.int(ENDLESS), f.int(0)];
            let trips = f.op(Op::Select, &operands);
            repeat(f, 2, trips, |_, _| {});
        });
        for attempt in subject.attempts(&pass(program, Vec::new()), Format::Rgba8, frame(5, 3), BUDGET) {
            assert_eq!(attempt, Err(Error::Steps { x, y, limit: BUDGET, location: Some(Location(2)) }));
        }
    }
}

/// Ten times the y coordinate of a pixel of a picture with three rows, plus its x coordinate.
fn number(column: u32, row_from_top: u32) -> f32 {
    10.0 * (2.5 - row_from_top as f32) + column as f32 + 0.5
}
