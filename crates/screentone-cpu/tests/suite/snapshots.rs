//! The text of small tapes.

use std::sync::Arc;

use screentone_cpu::{Format, Options, dump_tape};
use screentone_ir::Type::{F32, I32};
use screentone_ir::*;
use screentone_testkit::conformance::binding::{channel, fetch};
use screentone_testkit::conformance::rendering::coordinates;
use screentone_testkit::conformance::{pass, program};

fn dump(pass: &Pass) -> String {
    dump_tape(pass, Options { format: Format::Float, ..Options::default() }).unwrap()
}

#[test]
fn each_value_is_in_the_stage_of_its_rate() {
    let program = program(|f| {
        let [x, y] = coordinates(f);
        let time = f.define(F32, Expr::Uniform(UniformId(0), 0));
        let speed = f.op(Op::Sqrt, &[time]);
        let across = f.op(Op::Div, &[x, speed]);
        let up = f.op(Op::Floor, &[y]);
        [f.op(Op::Add, &[across, up]), up, speed, f.float(1.0)]
    });
    let uniforms = vec![Uniform { name: "time".into(), ty: F32, len: 1, bounds: Some((1.0, 9.0)) }];
    insta::assert_snapshot!(dump(&pass(Program { uniforms, ..program }, Vec::new())));
}

#[test]
fn a_texture_is_read_through_its_header() {
    let program = program(|f| [fetch(f, 0, 0)[1]; 4]);
    let samplers = vec![Sampler { name: "photo".into(), shape: Shape::Flat }];
    let texture = Arc::new(Texture::new(1, 1, Texels::Rgba8(vec![[0; 4]])).unwrap());
    let channels = vec![channel(Source::Texture(texture), Filter::NEAREST)];
    insta::assert_snapshot!(dump(&pass(Program { samplers, ..program }, channels)));
}

#[test]
fn a_loop_recalls_what_all_pixels_share_from_a_table() {
    let [counter, sum] = [0, 1].map(VariableId);
    let element = Element::At(0);
    let program = program(|f| {
        let [x, _] = coordinates(f);
        f.open();
        let operands = [f.define(I32, Expr::Load(counter, element)), f.int(100)];
        let condition = Some(f.op(Op::Lt, &operands));
        let test = f.close();
        f.open();
        let trip = f.define(I32, Expr::Load(counter, element));
        let angle = f.op(Op::Convert(F32), &[trip]);
        let operands = [f.op(Op::Sin, &[angle]), x];
        let operands = [f.op(Op::Mul, &operands), f.define(F32, Expr::Load(sum, element))];
        let value = f.op(Op::Add, &operands);
        f.push(Stmt::Store { variable: sum, element, value });
        let body = f.close();
        f.open();
        let operands = [f.define(I32, Expr::Load(counter, element)), f.int(1)];
        let value = f.op(Op::Add, &operands);
        f.push(Stmt::Store { variable: counter, element, value });
        let step = f.close();
        f.push(Stmt::Loop(Box::new(Loop { test, condition, body, step })));
        [f.define(F32, Expr::Load(sum, element)); 4]
    });
    let variables = [I32, F32].map(|ty| Variable { name: String::new(), ty, len: 1, owner: None }).into();
    insta::assert_snapshot!(dump(&pass(Program { variables, ..program }, Vec::new())));
}
