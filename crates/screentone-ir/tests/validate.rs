//! What the validator refuses.

use screentone_ir::{Function, FunctionBuilder, FunctionId, Invalid, Op, Program, Stmt, Type, Variable};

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
    let faults: [fn(&mut FunctionBuilder); 4] = [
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
    for fault in faults {
        assert!(matches!(validate(vec![function(fault)]), Err(Invalid::Malformed(_))));
    }
}

#[test]
fn limits_count_inlined_calls() {
    assert_eq!(validate(chain(2, 2)), Ok(13));
    assert_eq!(validate(chain(100, 2)), Err(Invalid::TooLarge));
    assert_eq!(validate(chain(1100, 1)), Err(Invalid::TooDeep));

    let variables = vec![Variable { ty: Type::F32, len: 20_000, owner: None }];
    let program = Program { functions: chain(0, 0), variables, ..Program::default() };
    assert_eq!(program.validate(), Err(Invalid::ArraysTooLarge(80_000)));
}
