//! Lowers the canonical tree to a [`Program`], which the back ends run.

use screentone_ir::{
    Assignment, AssignmentKind, Encoding, Expr, FunctionBuilder, FunctionId, Home, Input, Location, Note,
    Op as Scalar, Operand, Program, Stmt, Symbol, Type, Uniform, UniformId, Valid, Value,
};

use crate::interval::Interval;
use crate::operation::{HASH_FACTORS, HASH_OFFSET, HASH_RANGE, LEAST_WIDTH};
use crate::provenance::Let;
use crate::tree::{Node, Op};
use crate::{Material, Profile};

impl Material {
    /// The material in `f32`. Its uniforms are in the order declared, and then `time` if it has a
    /// [period](Self::period). The back end clamps the colour.
    pub fn program(&self) -> Valid {
        let input = |name: &str, len, low: f64, high: f64| Uniform {
            name: name.to_owned(),
            ty: Type::F32,
            len,
            bounds: Some((low as f32, high as f32)),
        };
        let declared = self
            .uniforms()
            .iter()
            .map(|uniform| input(&uniform.name, uniform.defaults().len() as u32, uniform.min, uniform.max));
        let uniforms: Vec<Uniform> =
            declared.chain(self.period().map(|period| input("time", 1, 0.0, period))).collect();
        let slots: Vec<Expr> = uniforms
            .iter()
            .zip(0..)
            .flat_map(|(uniform, id)| (0..uniform.len).map(move |at| Expr::Uniform(UniformId(id), at)))
            .collect();

        let mut code = FunctionBuilder::new(self.id(), &[], &[Type::F32; 4]);
        let uv = [[Input::X, Input::Width], [Input::Y, Input::Height]].map(|inputs| ratio(&mut code, inputs));
        let zero = code.float(0.0);
        let one = code.float(1.0);

        // The channels of each node; a float fills all three.
        let mut values: Vec<[Value; 3]> = Vec::new();
        let provenance = &self.0.provenance;
        for (node, &maker) in self.0.tree.nodes.iter().zip(&provenance.makers) {
            code.set_location(Some(maker));
            let floats: Vec<Value> = node.args.iter().map(|arg| values[arg.0][0]).collect();
            values.push(match node.op {
                Op::Color(color) => color.linear.map(|channel| code.float(channel as f32)),
                Op::Vec2 | Op::Rgb => [0, 1, 2].map(|channel| floats[channel % floats.len()]),
                Op::Mix => {
                    let from = values[node.args[0].0];
                    let to = values[node.args[1].0];
                    let ratio = code.op(Scalar::Clamp, &[floats[2], zero, one]);
                    [0, 1, 2].map(|channel| lerp(&mut code, from[channel], to[channel], ratio))
                }
                _ => {
                    let value = match node.op {
                        Op::Float(value) => code.float(value as f32),
                        Op::Uniform(slot) => code.define(Type::F32, slots[slot].clone()),
                        Op::Input(index @ 0..2) => uv[index],
                        Op::Input(2) => ratio(&mut code, [Input::Width, Input::Height]),
                        Op::Input(_) => code.define(Type::F32, slots[slots.len() - 1].clone()),
                        op => operation(&mut code, op, &floats),
                    };
                    let is_extended = self.profile() == Profile::Extended;
                    let value = if is_extended { clamp_to_interval(&mut code, node, value) } else { value };
                    [value; 3]
                }
            });
        }
        let [red, green, blue] = values[values.len() - 1];
        let alpha = self.0.tree.alpha().map_or(one, |alpha| values[alpha.0][0]);
        let mut symbols = Vec::new();
        for Let { name, location, scalars } in &provenance.lets {
            let scalars: Vec<Value> =
                scalars.iter().map(|&(node, channel)| values[node.0][channel]).collect();
            symbols.push(declare(&mut code, name, *location, &scalars));
        }
        symbols.push(declare(&mut code, "color", provenance.fragment(), &[red, green, blue]));
        code.push(Stmt::Return(vec![red, green, blue, alpha]));

        let program = Program {
            functions: vec![code.finish()],
            uniforms,
            encoding: Encoding::Linear,
            symbols,
            ..Program::default()
        };
        program.validate().expect("a compiled material is well typed and far below the limits of a program")
    }
}

/// Notes that a name is given these scalars, and returns its symbol.
fn declare(code: &mut FunctionBuilder, name: &str, location: Location, scalars: &[Value]) -> Symbol {
    let parts: Vec<Operand> = scalars.iter().copied().map(Operand::Value).collect();
    let suffixes: &[&str] = if parts.len() == 1 { &[""] } else { &[".x", ".y", ".z"] };
    let column = |(suffix, &part): (&&str, &Operand)| (format!("{name}{suffix}"), Home::Fixed(vec![part]));
    let columns = suffixes.iter().zip(&parts).map(column).collect();
    code.set_location(Some(location));
    code.note(Note::Assign(Assignment {
        kind: AssignmentKind::Store,
        name: name.to_owned(),
        indices: Vec::new(),
        parts,
    }));
    Symbol { name: name.to_owned(), owner: Some(FunctionId(0)), declared: Some(location), columns }
}

fn ratio(code: &mut FunctionBuilder, inputs: [Input; 2]) -> Value {
    let operands = inputs.map(|input| code.input(input));
    code.op(Scalar::Div, &operands)
}

/// Blends as `from + (to - from) * ratio`. Between constants, this form is one fused multiply-add.
fn lerp(code: &mut FunctionBuilder, from: Value, to: Value, ratio: Value) -> Value {
    let difference = code.op(Scalar::Sub, &[to, from]);
    let part = code.op(Scalar::Mul, &[difference, ratio]);
    code.op(Scalar::Add, &[from, part])
}

/// Clamps a value that could leave its proved interval: an approximation, or a value from the host. Coordinates
/// count too, because the helper pixel of a derivative can lie outside the picture.
fn clamp_to_interval(code: &mut FunctionBuilder, node: &Node, value: Value) -> Value {
    let is_whole_wave = matches!(node.op, Op::Sin | Op::Cos) && node.interval == Interval::around_zero(1.0);
    if is_whole_wave || !(node.op.is_inexact() || matches!(node.op, Op::Input(_) | Op::Uniform(_))) {
        return value;
    }
    let [low, high] = [node.interval.low, node.interval.high].map(|end| code.float(end as f32));
    code.op(Scalar::Clamp, &[value, low, high])
}

fn operation(code: &mut FunctionBuilder, op: Op, args: &[Value]) -> Value {
    let scalar = match op {
        Op::Plus => return args[0],
        Op::Lerp => return lerp(code, args[0], args[1], args[2]),
        Op::Hash => return hash(code, args),
        Op::SoftStep => return soft_step(code, args[0]),
        Op::Atan2 => return angle(code, args),
        Op::Select => {
            let is_below = code.op(Scalar::Lt, &args[..2]);
            return code.op(Scalar::Select, &[is_below, args[2], args[3]]);
        }
        Op::Minus => Scalar::Neg,
        Op::Add => Scalar::Add,
        Op::Sub => Scalar::Sub,
        Op::Mul => Scalar::Mul,
        Op::Div => Scalar::Div,
        Op::Sin => Scalar::Sin,
        Op::Cos => Scalar::Cos,
        Op::Fract => Scalar::Fract,
        Op::Floor => Scalar::Floor,
        Op::Sqrt => Scalar::Sqrt,
        Op::Exp => Scalar::Exp,
        Op::Log => Scalar::Log,
        Op::Pow => Scalar::Pow,
        Op::Abs => Scalar::Abs,
        Op::Sign => Scalar::Sign,
        Op::Min => Scalar::Min,
        Op::Max => Scalar::Max,
        Op::Clamp => Scalar::Clamp,
        Op::Float(_) | Op::Color(_) | Op::Uniform(_) | Op::Input(_) | Op::Mix | Op::Vec2 | Op::Rgb => {
            unreachable!("{op:?} is no operation on floats")
        }
    };
    code.op(scalar, args)
}

/// Builds an `atan2` whose result does not depend on the sign of a zero.
fn angle(code: &mut FunctionBuilder, args: &[Value]) -> Value {
    let [zero, half_turn] = [0.0, std::f32::consts::PI].map(|value| code.float(value));
    let is_level = code.op(Scalar::Eq, &[args[0], zero]);
    let is_left = code.op(Scalar::Lt, &[args[1], zero]);
    let level = code.op(Scalar::Select, &[is_left, half_turn, zero]);
    let any = code.op(Scalar::Atan2, args);
    code.op(Scalar::Select, &[is_level, level, any])
}

fn hash(code: &mut FunctionBuilder, cell: &[Value]) -> Value {
    let with = |code: &mut FunctionBuilder, op, value, bits| {
        let constant = code.define(Type::U32, Expr::Const(bits));
        code.op(op, &[value, constant])
    };
    let terms = [0, 1].map(|axis| {
        let signed = code.op(Scalar::Convert(Type::I32), &[cell[axis]]);
        let whole = code.op(Scalar::Bitcast(Type::U32), &[signed]);
        with(code, Scalar::Mul, whole, HASH_FACTORS[axis])
    });
    let sum = code.op(Scalar::Add, &terms);
    let mut bits = with(code, Scalar::Add, sum, HASH_OFFSET);
    for &factor in &HASH_FACTORS[2..] {
        let high = with(code, Scalar::Shr, bits, 15);
        let folded = code.op(Scalar::Xor, &[bits, high]);
        bits = with(code, Scalar::Mul, folded, factor);
    }
    let top = with(code, Scalar::Shr, bits, 8);
    let signed = code.op(Scalar::Bitcast(Type::I32), &[top]);
    let number = code.op(Scalar::Convert(Type::F32), &[signed]);
    let scale = code.float((1.0 / HASH_RANGE) as f32);
    code.op(Scalar::Mul, &[number, scale])
}

/// Builds `clamp(.5 + x / fwidth(x), 0, 1)`.
fn soft_step(code: &mut FunctionBuilder, x: Value) -> Value {
    let changes = [Scalar::DerivativeX, Scalar::DerivativeY].map(|derivative| {
        let change = code.op(derivative, &[x]);
        code.op(Scalar::Abs, &[change])
    });
    let [zero, half, one, least] = [0.0, 0.5, 1.0, LEAST_WIDTH as f32].map(|value| code.float(value));
    let width = code.op(Scalar::Add, &changes);
    let width = code.op(Scalar::Max, &[width, least]);
    let pixels = code.op(Scalar::Div, &[x, width]);
    let cover = code.op(Scalar::Add, &[pixels, half]);
    code.op(Scalar::Clamp, &[cover, zero, one])
}
