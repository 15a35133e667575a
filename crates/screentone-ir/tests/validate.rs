//! What the validator refuses.

use screentone_ir::{
    Encoding, Function, FunctionBuilder, FunctionId, Invalid, Op, Output, Program, Stmt, Type, Valid, Value,
    Variable,
};

fn function(write: impl FnOnce(&mut FunctionBuilder)) -> Function {
    let mut builder = FunctionBuilder::new("f", &[], &[Type::F32; 4]);
    write(&mut builder);
    builder.finish()
}

fn validate(functions: Vec<Function>) -> Result<u64, Invalid> {
    Program { functions, ..Program::default() }.validate().map(|valid| valid.inlined_size(valid.entry()))
}

/// Each function calls the one before it `calls` times.
fn chain(length: u32, calls: u32) -> Vec<Function> {
    let caller = |callee| {
        function(|f| {
            for _ in 0..calls {
                let results = (0..4).map(|_| f.fresh(Type::F32)).collect();
                f.push(Stmt::Call { function: FunctionId(callee), arguments: Vec::new(), results });
            }
        })
    };
    std::iter::once(function(|_| {})).chain((0..length).map(caller)).collect()
}

#[test]
fn malformed_programs_are_refused() {
    let mistakes: [fn(&mut FunctionBuilder); 5] = [
        |f| f.name(Value(0), "unset"),
        |f| f.push(Stmt::Break),
        |f| f.push(Stmt::Return(Vec::new())),
        |f| {
            let operands = [f.float(1.0), f.int(1)];
            f.op(Op::Add, &operands);
        },
        |f| {
            f.open();
            let inner = f.float(1.0);
            let block = f.close();
            f.push(Stmt::Breakable(block));
            f.op(Op::Neg, &[inner]);
        },
    ];
    for mistake in mistakes {
        assert!(matches!(validate(vec![function(mistake)]), Err(Invalid::Malformed(_))));
    }
}

#[test]
fn limits_count_inlined_calls() {
    assert_eq!(validate(chain(2, 2)), Ok(13));
    assert_eq!(validate(chain(100, 2)), Err(Invalid::TooLarge));
    assert_eq!(validate(chain(1100, 1)), Err(Invalid::TooDeep));

    let variables = vec![Variable { name: String::new(), ty: Type::F32, len: 20_000, owner: None }];
    let program = Program { functions: chain(0, 0), variables, ..Program::default() };
    assert_eq!(program.validate(), Err(Invalid::ArraysTooLarge(80_000)));
}

/// A program whose entry returns this many floats, after a chain of calls that is this long.
fn with_outputs(names: &[&str], floats: usize, calls: u32) -> Result<Valid, Invalid> {
    let mut functions = chain(calls, 1);
    functions.last_mut().unwrap().results = vec![Type::F32; floats];
    let output = |&name: &&str| Output { name: name.into(), encoding: Encoding::Linear };
    Program { functions, other_outputs: names.iter().map(output).collect(), ..Program::default() }.validate()
}

#[test]
fn each_output_has_four_floats_and_a_name_of_its_own() {
    assert!(with_outputs(&["normal", "height"], 12, 0).is_ok());
    for (names, floats) in [(&["normal"][..], 4), (&[], 8), (&["normal", "normal"], 12), (&["colour"], 8)] {
        assert!(matches!(with_outputs(names, floats, 0), Err(Invalid::Malformed(_))), "{names:?}");
    }
}

#[test]
fn an_output_can_be_chosen_from_the_deepest_program_allowed() {
    let chosen = with_outputs(&["normal"], 8, Valid::MAX_NESTING - 2).unwrap().with_output(1);
    assert!(chosen.outputs().eq([("colour", Encoding::Linear)]));
    assert_eq!(with_outputs(&["normal"], 8, Valid::MAX_NESTING - 1), Err(Invalid::TooDeep));
}
