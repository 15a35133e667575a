//! The text of small programs.

use screentone_ir::Type::{Bool, F32, I32};
use screentone_ir::*;

fn variable(name: &str, ty: Type, len: u32, owner: Option<u32>) -> Variable {
    Variable { name: name.into(), ty, len, owner: owner.map(FunctionId) }
}

/// It has each kind of statement, and names that clash.
fn example() -> Program {
    let mut half = FunctionBuilder::new("half", &[F32], &[F32]);
    half.name(Value(0), "x");
    half.set_location(Some(Location(1)));
    let operands = [Value(0), half.float(0.5)];
    let result = half.op(Op::Mul, &operands);
    half.name(result, "x");
    half.push(Stmt::Return(vec![result]));

    let mut f = FunctionBuilder::new("main", &[], &[F32; 8]);
    f.set_location(Some(Location(4)));
    let x = f.input(Input::X);
    f.name(x, "p.x");
    let y = f.define(F32, Expr::Uniform(UniformId(0), 1));
    let results = std::array::from_fn(|_| f.fresh(F32));
    let lookup = Lookup::Filtered { uv: vec![x, y], level: Level::Exact(f.float(2.0)), offset: [1, 0, 0] };
    f.push(Stmt::Sample { sampler: SamplerId(0), lookup: Box::new(lookup), results });

    f.set_location(Some(Location(5)));
    f.open();
    let operands = [f.define(I32, Expr::Load(VariableId(1), Element::At(0))), f.int(3)];
    let condition = Some(f.op(Op::Lt, &operands));
    let test = f.close();
    f.set_location(Some(Location(6)));
    f.open();
    let index = f.define(I32, Expr::Load(VariableId(2), Element::At(0)));
    let weight = f.define(F32, Expr::Table(TableId(0), index));
    let value = f.fresh(F32);
    f.push(Stmt::Call { function: FunctionId(0), arguments: vec![weight], results: vec![value] });
    f.push(Stmt::Store { variable: VariableId(0), element: Element::Indexed(index), value });
    let is_done = f.define(Bool, Expr::Load(VariableId(3), Element::At(0)));
    let otherwise = vec![Stmt::Breakable(vec![Stmt::Break].into()), Stmt::Continue].into();
    f.push(Stmt::If { condition: is_done, then: vec![Stmt::Discard].into(), otherwise });
    let body = f.close();
    f.set_location(Some(Location(5)));
    f.open();
    let value = f.int(3);
    f.push(Stmt::Store { variable: VariableId(1), element: Element::At(0), value });
    let step = f.close();
    f.push(Stmt::Loop(Box::new(Loop { test, condition, body, step })));
    f.set_location(None);
    f.push(Stmt::Return([results, [x; 4]].concat()));

    Program {
        functions: vec![half.finish(), f.finish()],
        variables: vec![
            variable("lights[].power", F32, 3, None),
            variable("i", I32, 1, Some(1)),
            variable("i", I32, 1, Some(1)),
            variable("", Bool, 1, Some(1)),
        ],
        uniforms: vec![Uniform { name: "centre".into(), ty: F32, len: 2, bounds: Some((0.0, 1.0)) }],
        tables: vec![Table { ty: F32, words: [0.25f32, 0.5].map(f32::to_bits).into() }],
        samplers: vec![Sampler { name: "photo".into(), shape: Shape::Flat }],
        encoding: Encoding::Linear,
        other_outputs: vec![Output { name: "height".into(), encoding: Encoding::Display }],
        symbols: Vec::new(),
    }
}

#[test]
fn snapshots_of_a_program_with_and_without_places() {
    let program = example().validate().unwrap();
    let placed = program.display_with(&|Location(line)| format!("line {line}")).to_string();
    insta::assert_snapshot!("placed", placed);

    let uncommented = placed.lines().map(|line| line.split("//").next().unwrap().trim_end());
    assert!(program.to_string().lines().eq(uncommented));
}

#[test]
fn a_malformed_program_can_be_printed() {
    let mut program = example();
    program.variables.clear();
    program.functions[1].types.clear();
    assert!(program.to_string().contains("? = uniform centre[1]"), "{program}");
}
