//! The pass that draws the picture when the last of a shader's own draws to a buffer.

use std::sync::Arc;

use screentone_ir::{
    self as ir, FunctionBuilder, Input, Level, Lookup, Op, Program, SamplerId, Source, Stmt, Type,
};

use crate::{Pass, Role, Sampler, Sampling};

/// A pass that shows a buffer: as it is if it has the picture's size, and otherwise stretched.
pub fn showing(buffer: usize, drawn_by: &Pass) -> (ir::Pass, Pass) {
    let mut code = FunctionBuilder::new("show", &[], &[Type::F32; 4]);
    let centre = [Input::X, Input::Y].map(|input| code.input(input));
    let (lookup, sampling) = if drawn_by.size == Pass::FULL_SIZE {
        let xy = centre.map(|along| code.op(Op::Convert(Type::I32), &[along]));
        (Lookup::Texel { xy: xy.into(), level: code.int(0) }, Sampling::NEAREST_CLAMPED)
    } else {
        let size = [Input::Width, Input::Height].map(|input| code.input(input));
        let uv = [0, 1].map(|axis| code.op(Op::Div, &[centre[axis], size[axis]]));
        let level = Level::Exact(code.float(0.0));
        (Lookup::Filtered { uv: uv.into(), level, offset: [0; 3] }, Sampling::LINEAR_CLAMPED)
    };
    let results = [Type::F32; 4].map(|ty| code.fresh(ty));
    code.push(Stmt::Sample { sampler: SamplerId(0), lookup: Box::new(lookup), results });
    code.push(Stmt::Return(results.into()));
    let program = Program {
        functions: vec![code.finish()],
        samplers: vec![ir::Sampler::default()],
        ..Program::default()
    };
    let program = Arc::new(program.validate().expect("it is well formed"));

    let type_name = ir::Shape::Flat.sampler_type();
    let sampler = Sampler {
        name: String::new(),
        type_name,
        is_read: true,
        role: Role::Buffer,
        vacancy: None,
        layout: None,
        playing: None,
        warning: None,
    };
    let pass = Pass {
        name: drawn_by.name.clone(),
        title: String::new(),
        size: Pass::FULL_SIZE,
        uniforms: Vec::new(),
        samplers: vec![sampler],
        atlases: Vec::new(),
    };
    (ir::Pass { program, channels: vec![Some(sampling.of(Source::Buffer(buffer)))] }, pass)
}
