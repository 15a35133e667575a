//! That each saving is made where it should be. Every plan is also drawn against one that is not optimised.

use std::sync::Arc;

use screentone_ir::Type::{F32, I32};
use screentone_ir::{
    Element, Encoding, Expr, FunctionBuilder, Input, Loop, Op, Pass, Program, Stmt, Type, Value, Variable,
    VariableId,
};

use super::schedule;
use crate::lower::{Purpose, Recipe, lower};
use crate::tape::{Plan, Step};
use crate::{Backend, Cancel, Frame, Options, Renderer};

const SUM: VariableId = VariableId(0);
const OUTER: VariableId = VariableId(1);
const INNER: VariableId = VariableId(2);
const ARRAY: VariableId = VariableId(3);

/// `write` gives a grey.
#[track_caller]
fn plan(write: impl FnOnce(&mut FunctionBuilder) -> Value) -> Plan {
    let mut f = FunctionBuilder::new("main", &[], &[F32; 4]);
    let grey = write(&mut f);
    f.push(Stmt::Return(vec![grey; 4]));
    let variables = [(F32, 1), (I32, 1), (I32, 1), (F32, 20)].map(|(ty, len)| Variable {
        name: String::new(),
        ty,
        len,
        owner: None,
    });
    let program = Program {
        functions: vec![f.finish()],
        variables: variables.into(),
        encoding: Encoding::Linear,
        ..Program::default()
    };
    let pass = Pass { program: Arc::new(program.validate().unwrap()), channels: Vec::new() };
    let draw = |backend, optimise| {
        let mut out = vec![0; 64 * 16 * 4];
        let renderer = Renderer::new(&pass, Options { backend, optimise, ..Options::default() }).unwrap();
        renderer.draw(Frame::new(64, 16, &[]), 0..16, &mut out, &Cancel::default()).unwrap();
        out
    };
    let plain = draw(Backend::Portable, false);
    assert!(plain.chunks(4).any(|pixel| pixel != &plain[..4]), "the picture shows something");
    for backend in Backend::ALL.into_iter().filter(|backend| backend.is_available()) {
        assert!(draw(backend, true) == plain, "{backend}");
    }
    schedule(&lower(Recipe::new(&pass.program, &[], Options::default(), Purpose::Draw)).unwrap())
}

fn load(f: &mut FunctionBuilder, variable: VariableId, ty: Type) -> Value {
    f.define(ty, Expr::Load(variable, Element::At(0)))
}

fn store(f: &mut FunctionBuilder, variable: VariableId, value: Value) {
    f.push(Stmt::Store { variable, element: Element::At(0), value });
}

fn count(
    f: &mut FunctionBuilder,
    counter: VariableId,
    limit: Value,
    body: impl FnOnce(&mut FunctionBuilder, Value),
) {
    let zero = f.int(0);
    let one = f.int(1);
    store(f, counter, zero);
    f.open();
    let now = load(f, counter, I32);
    let condition = Some(f.op(Op::Lt, &[now, limit]));
    let test = f.close();
    f.open();
    let now = load(f, counter, I32);
    body(f, now);
    let body = f.close();
    f.open();
    let now = load(f, counter, I32);
    let next = f.op(Op::Add, &[now, one]);
    store(f, counter, next);
    let step = f.close();
    f.push(Stmt::Loop(Box::new(Loop { test, condition, body, step })));
}

/// Adds to the sum a wave whose frequency is the sine of `seed`.
fn add_wave(f: &mut FunctionBuilder, seed: Value) {
    let seed = f.op(Op::Convert(F32), &[seed]);
    let x = f.input(Input::X);
    let sum = load(f, SUM, F32);
    let frequency = f.op(Op::Sin, &[seed]);
    let angle = f.op(Op::Mul, &[frequency, x]);
    let wave = f.op(Op::Cos, &[angle]);
    let sum = f.op(Op::Add, &[sum, wave]);
    store(f, SUM, sum);
}

fn shown_sum(f: &mut FunctionBuilder) -> Value {
    let sum = load(f, SUM, F32);
    f.op(Op::Fract, &[sum])
}

fn loops(plan: &Plan) -> usize {
    plan.pixel.steps.iter().filter(|step| matches!(step, Step::Loop { .. })).count()
}

#[test]
fn a_table_follows_only_the_loops_that_it_depends_on() {
    for (follows_outer, expected) in [(true, &[70, 65][..]), (false, &[65])] {
        let plan = plan(|f| {
            let [outer, inner] = [70, 65].map(|trips| f.int(trips));
            count(f, OUTER, outer, |f, i| {
                count(f, INNER, inner, |f, j| {
                    let seed = if follows_outer { f.op(Op::Mul, &[i, j]) } else { j };
                    add_wave(f, seed);
                })
            });
            shown_sum(f)
        });
        let [table] = &plan.tables[..] else { panic!("{} tables", plan.tables.len()) };
        assert_eq!(Vec::from_iter(table.levels.iter().map(|level| level.trips)), expected);
    }
}

#[test]
fn a_loop_with_no_fixed_count_has_no_table() {
    let plan = plan(|f| {
        let width = f.input(Input::Width);
        let trips = f.op(Op::Convert(I32), &[width]);
        count(f, OUTER, trips, add_wave);
        shown_sum(f)
    });
    assert_eq!((loops(&plan), plan.tables.len()), (1, 0));
}

#[test]
fn an_unused_loop_goes_and_its_steps_are_charged() {
    let plan = plan(|f| {
        let trips = f.int(300);
        let x = f.input(Input::X);
        count(f, OUTER, trips, add_wave);
        f.op(Op::Sin, &[x])
    });
    assert_eq!((loops(&plan), plan.steps), (0, 300));
}

#[test]
fn an_array_is_in_memory_only_if_an_index_varies() {
    for (varies, elements) in [(false, 0), (true, 20)] {
        let plan = plan(|f| {
            let trips = f.int(20);
            let x = f.input(Input::X);
            count(f, OUTER, trips, |f, i| {
                add_wave(f, i);
                let value = shown_sum(f);
                f.push(Stmt::Store { variable: ARRAY, element: Element::Indexed(i), value });
            });
            let index = if varies { f.op(Op::Convert(I32), &[x]) } else { f.int(7) };
            f.define(F32, Expr::Load(ARRAY, Element::Indexed(index)))
        });
        assert_eq!(plan.data.elements, elements);
    }
}

#[test]
fn an_array_that_all_pixels_share_is_a_list() {
    let plan = plan(|f| {
        let trips = f.int(20);
        let width = f.input(Input::Width);
        count(f, OUTER, trips, |f, i| {
            let number = f.op(Op::Convert(F32), &[i]);
            let value = f.op(Op::Div, &[number, width]);
            f.push(Stmt::Store { variable: ARRAY, element: Element::Indexed(i), value });
        });
        // It is read at each rate, and in a loop.
        let trips = f.int(70);
        let add = |f: &mut FunctionBuilder, index| {
            let operands = [load(f, SUM, F32), f.define(F32, Expr::Load(ARRAY, Element::Indexed(index)))];
            let sum = f.op(Op::Add, &operands);
            store(f, SUM, sum);
        };
        count(f, OUTER, trips, add);
        let [x, y, height] = [Input::X, Input::Y, Input::Height].map(|input| f.input(input));
        for place in [x, y, height, f.op(Op::Sub, &[x, y])] {
            let index = f.op(Op::Convert(I32), &[place]);
            add(f, index);
        }
        shown_sum(f)
    });
    assert_eq!((plan.data.elements, plan.lists.len()), (0, 1));
}

#[test]
fn tiles_at_the_floor_of_a_last_clamp_are_filled() {
    for (is_last, guards) in [(true, 1), (false, 0)] {
        let plan = plan(|f| {
            let x = f.input(Input::X);
            let y = f.input(Input::Y);
            let edges = [f.float(41.0), f.float(70.0)];
            let diagonal = f.op(Op::Add, &[x, y]);
            let ink = f.op(Op::SmoothStep, &[edges[0], edges[1], diagonal]);
            let angle = if is_last { ink } else { f.op(Op::Add, &[ink, x]) };
            f.op(Op::Cos, &[angle])
        });
        assert_eq!(plan.pixel.steps.iter().filter(|step| matches!(step, Step::Guard(_))).count(), guards);
    }
}
