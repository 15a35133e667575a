//! The canonical tree as a [`Program`], for the back ends.

use screentone_ir::{
    Encoding, Expr, FunctionBuilder, Input, Op as Scalar, Program, Stmt, Type, Uniform, UniformId, Valid,
    Value,
};

use crate::Material;
use crate::tree::Op;

impl Material {
    /// The material in `f32`, with its uniforms in the order declared. The back end clamps the colour.
    pub fn program(&self) -> Valid {
        let mut code = FunctionBuilder::new(self.id(), &[], &[Type::F32; 4]);
        let uv = [[Input::X, Input::Width], [Input::Y, Input::Height]].map(|inputs| {
            let operands = inputs.map(|input| code.input(input));
            code.op(Scalar::Div, &operands)
        });
        let (zero, one) = (code.float(0.0), code.float(1.0));

        // The channels of each node; a float fills all three.
        let mut values: Vec<[Value; 3]> = Vec::new();
        for node in &self.0.tree.nodes {
            let floats: Vec<Value> = node.args.iter().map(|arg| values[arg.0][0]).collect();
            values.push(match node.op {
                Op::Float(value) => [code.float(value as f32); 3],
                Op::Color(color) => color.linear.map(|channel| code.float(channel as f32)),
                Op::Uniform(index) => [code.define(Type::F32, Expr::Uniform(UniformId(index as u32), 0)); 3],
                Op::Input(axis) => [uv[axis]; 3],
                Op::Plus => [floats[0]; 3],
                Op::Minus => [code.op(Scalar::Neg, &floats); 3],
                Op::Add => [code.op(Scalar::Add, &floats); 3],
                Op::Sub => [code.op(Scalar::Sub, &floats); 3],
                Op::Mul => [code.op(Scalar::Mul, &floats); 3],
                Op::Sin => [code.op(Scalar::Sin, &floats); 3],
                Op::Cos => [code.op(Scalar::Cos, &floats); 3],
                Op::Fract => [code.op(Scalar::Fract, &floats); 3],
                Op::Clamp => [code.op(Scalar::Clamp, &floats); 3],
                // Between constant colours this form is one fused multiply-add a channel.
                Op::Mix => {
                    let (from, to) = (values[node.args[0].0], values[node.args[1].0]);
                    let ratio = code.op(Scalar::Clamp, &[floats[2], zero, one]);
                    [0, 1, 2].map(|channel| {
                        let difference = code.op(Scalar::Sub, &[to[channel], from[channel]]);
                        let part = code.op(Scalar::Mul, &[difference, ratio]);
                        code.op(Scalar::Add, &[from[channel], part])
                    })
                }
            });
        }
        let [red, green, blue] = values[values.len() - 1];
        code.push(Stmt::Return(vec![red, green, blue, one]));

        let uniforms = self.uniforms().iter().map(|uniform| Uniform {
            name: uniform.name.clone(),
            ty: Type::F32,
            len: 1,
            bounds: Some((uniform.min as f32, uniform.max as f32)),
        });
        let program = Program {
            functions: vec![code.finish()],
            uniforms: uniforms.collect(),
            encoding: Encoding::Linear,
            ..Program::default()
        };
        program.validate().expect("a compiled material is well typed and far below the limits of a program")
    }
}
