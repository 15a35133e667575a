//! Programs that have several outputs.

use std::sync::Arc;

use screentone_cpu::Format;
use screentone_ir::Type::F32;
use screentone_ir::*;

use super::rendering::coordinates;
use super::{Subject, frame, pass};

/// Its colour is (x, y, 0, 1), `product` is x·y throughout, and `shade` is a quarter, as linear light. The pixels of
/// the first column return early, with ones.
pub fn three_outputs() -> Pass {
    let mut f = FunctionBuilder::new("main", &[], &[F32; 12]);
    let [x, y] = coordinates(&mut f);
    let [zero, quarter, one] = [0.0, 0.25, 1.0].map(|value| f.float(value));
    let condition = f.op(Op::Lt, &[x, one]);
    f.push(Stmt::If { condition, then: vec![Stmt::Return(vec![one; 12])].into(), otherwise: Block::new() });
    let product = f.op(Op::Mul, &[x, y]);
    f.push(Stmt::Return([[x, y, zero, one], [product; 4], [quarter; 4]].concat()));
    let other_outputs = vec![
        Output { name: "product".into(), encoding: Encoding::Display },
        Output { name: "shade".into(), encoding: Encoding::Linear },
    ];
    pass(Program { functions: vec![f.finish()], other_outputs, ..Program::default() }, Vec::new())
}

pub fn with_output(pass: &Pass, index: usize) -> Pass {
    Pass { program: Arc::new(pass.program.with_output(index)), channels: pass.channels.clone() }
}

pub fn any_output_can_be_drawn_as_the_colour(subject: &Subject) {
    let pass = three_outputs();
    let expected = [[1.5, 0.5, 0.0, 1.0], [0.75; 4], [0.25; 4]];
    for (index, second) in expected.into_iter().enumerate() {
        assert_eq!(
            subject.agreed_floats(&with_output(&pass, index), frame(2, 1), "output"),
            [[1.0; 4], second]
        );
    }
    assert_eq!(subject.agreed_floats(&pass, frame(2, 1), "colour"), [[1.0; 4], expected[0]]);

    // Each output is stored in its own encoding.
    let red = |index| subject.agreed(&with_output(&pass, index), Format::Rgba8, frame(2, 1), "bytes")[4];
    assert_eq!([red(1), red(2)], [191, 136]);
}
