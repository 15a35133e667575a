//! Lowers the canonical tree to a [`Program`], which the back ends run.

mod normal;

use screentone_ir::{
    Assignment, AssignmentKind, Encoding, Expr, FunctionBuilder, FunctionId, Home, Input, Level, Location,
    Lookup, Note, Op as Scalar, Operand, Program, Sampler, SamplerId, Shape, Stmt, Symbol, Type, Uniform,
    UniformId, Valid, Value,
};

use crate::interval::Interval;
use crate::operation::{HASH_FACTORS, HASH_OFFSET, HASH_RANGE, LEAST_WIDTH};
use crate::provenance::Let;
use crate::tree::{Node, Op, input};
use crate::{Field, Map, Material, Normals, Profile};

impl Material {
    /// The material's colour in `f32`. Its uniforms are floats in the order declared, then `time` if it has a
    /// [period](Self::period), and then `dpi` if it [reads that](Self::reads_dpi). The back end clamps the colour.
    pub fn program(&self) -> Valid {
        self.program_of(Map::Color, Normals::default())
    }

    /// The same for any map, with the same uniforms and samplers. A field that is left out has its usual value.
    pub fn program_of(&self, map: Map, normals: Normals) -> Valid {
        let uniforms = self.program_uniforms();
        let mut lowering = Lowering::new(self, &uniforms);
        let fields = match map {
            Map::Color => &[Field::Color, Field::Alpha],
            Map::Normal => &[Field::Relief][..],
            _ => map.fields(),
        };
        let values = lowering.values(fields, lowering.uv);
        let [red, green, blue] = match map {
            Map::Normal => lowering.normal(&values, normals),
            Map::Orm => [0, 1, 2].map(|channel| lowering.field(&values, fields[channel])[0]),
            _ => lowering.field(&values, fields[0]),
        };
        let alpha =
            self.0.outputs.get(Field::Alpha).and_then(|alpha| values[alpha.0]).filter(|_| map == Map::Color);
        let Lowering { mut code, one, .. } = lowering;
        let provenance = &self.0.provenance;
        let mut symbols = Vec::new();
        for Let { name, location, scalars } in &provenance.lets {
            let scalars: Option<Vec<Value>> =
                scalars.iter().map(|&(node, channel)| Some(values[node.0]?[channel])).collect();
            symbols.extend(scalars.map(|scalars| declare(&mut code, name, *location, &scalars)));
        }
        let is_grey = map.is_data() && !matches!(map, Map::Normal | Map::Orm);
        let shown = if is_grey { &[red][..] } else { &[red, green, blue] };
        symbols.push(declare(&mut code, map.name(), provenance.fragment(), shown));
        code.push(Stmt::Return(vec![red, green, blue, alpha.map_or(one, |alpha| alpha[0])]));

        let sampler = |image: &crate::Image| Sampler { name: image.name.clone(), shape: Shape::Flat };
        let program = Program {
            functions: vec![code.finish()],
            uniforms,
            samplers: self.images().iter().map(sampler).collect(),
            encoding: if map.is_data() { Encoding::Data } else { Encoding::Linear },
            symbols,
            ..Program::default()
        };
        program.validate().expect("a compiled material is well typed and far below the limits of a program")
    }

    fn program_uniforms(&self) -> Vec<Uniform> {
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
        let time = self.period().map(|period| input("time", 1, 0.0, period));
        let dpi = self.reads_dpi().then(|| input("dpi", 1, Interval::PIXELS.low, Interval::PIXELS.high));
        declared.chain(time).chain(dpi).collect()
    }
}

/// The channels of each node that has been lowered. A float fills all three.
type Values = [Option<[Value; 3]>];

struct Lowering<'m> {
    material: &'m Material,
    code: FunctionBuilder,
    /// What reads each number of the program's uniforms.
    slots: Vec<Expr>,
    /// The point of the pixel.
    uv: [Value; 2],
    zero: Value,
    one: Value,
}

impl<'m> Lowering<'m> {
    fn new(material: &'m Material, uniforms: &[Uniform]) -> Self {
        let slots: Vec<Expr> = uniforms
            .iter()
            .zip(0..)
            .flat_map(|(uniform, id)| (0..uniform.len).map(move |at| Expr::Uniform(UniformId(id), at)))
            .collect();
        let mut code = FunctionBuilder::new(material.id(), &[], &[Type::F32; 4]);
        let uv = [[Input::X, Input::Width], [Input::Y, Input::Height]].map(|inputs| ratio(&mut code, inputs));
        let zero = code.float(0.0);
        let one = code.float(1.0);
        Self { material, code, slots, uv, zero, one }
    }

    fn field(&mut self, values: &Values, field: Field) -> [Value; 3] {
        match self.material.0.outputs.get(field) {
            Some(node) => values[node.0].expect("the field has been lowered"),
            None => [self.code.float(field.usual() as f32); 3],
        }
    }

    /// Lowers all that these fields are made from, at a point.
    fn values(&mut self, fields: &[Field], uv: [Value; 2]) -> Vec<Option<[Value; 3]>> {
        let compiled = &*self.material.0;
        let is_needed =
            compiled.tree.needed_by(fields.iter().filter_map(|&field| compiled.outputs.get(field)));
        let mut values: Vec<Option<[Value; 3]>> = vec![None; is_needed.len()];
        // The channels of an image at one point come from one sample.
        let mut samples = Vec::new();
        for (index, node) in compiled.tree.nodes.iter().enumerate().filter(|&(index, _)| is_needed[index]) {
            self.code.set_location(Some(compiled.provenance.makers[index]));
            let args: Vec<[Value; 3]> =
                node.args.iter().map(|arg| values[arg.0].expect("arguments come first")).collect();
            let floats: Vec<Value> = args.iter().map(|arg| arg[0]).collect();
            values[index] = Some(match node.op {
                Op::Color(color) => color.linear.map(|channel| self.code.float(channel as f32)),
                op if op.gathers() => [0, 1, 2].map(|channel| floats[channel % floats.len()]),
                Op::Mix => {
                    let ratio = self.code.op(Scalar::Clamp, &[floats[2], self.zero, self.one]);
                    [0, 1, 2].map(|channel| lerp(&mut self.code, args[0][channel], args[1][channel], ratio))
                }
                Op::Sample { image, channel } => {
                    let point = (image, &node.args);
                    let place = samples.iter().position(|&(taken, _)| taken == point).unwrap_or_else(|| {
                        samples.push((point, self.sample(image, floats)));
                        samples.len() - 1
                    });
                    [self.held(samples[place].1[usize::from(channel)]); 3]
                }
                _ => [self.float(node, &floats, uv); 3],
            });
        }
        values
    }

    fn float(&mut self, node: &Node, args: &[Value], uv: [Value; 2]) -> Value {
        let Self { material, code, slots, .. } = self;
        let last = slots.len().wrapping_sub(1);
        let value = match node.op {
            Op::Float(value) => code.float(value as f32),
            Op::Uniform(slot) => code.define(Type::F32, slots[slot].clone()),
            Op::Input(input::ASPECT) => ratio(code, [Input::Width, Input::Height]),
            Op::Input(input::TIME) => {
                code.define(Type::F32, slots[last - usize::from(material.reads_dpi())].clone())
            }
            Op::Input(input::DPI) => code.define(Type::F32, slots[last].clone()),
            Op::Input(input::WIDTH) => code.input(Input::Width),
            Op::Input(input::HEIGHT) => code.input(Input::Height),
            Op::Input(axis) => uv[axis],
            op => operation(code, op, args),
        };
        if material.profile() == Profile::Extended { clamp_to_interval(code, node, value) } else { value }
    }

    fn sample(&mut self, image: u8, uv: Vec<Value>) -> [Value; 4] {
        let results = std::array::from_fn(|_| self.code.fresh(Type::F32));
        let lookup = Lookup::Filtered { uv, level: Level::Implicit { bias: None }, offset: [0; 3] };
        self.code.push(Stmt::Sample { sampler: SamplerId(image.into()), lookup: Box::new(lookup), results });
        results
    }

    /// Holds a channel of an image within [0, 1]. An image of floats may hold NaN, which fails the comparison.
    fn held(&mut self, channel: Value) -> Value {
        let is_positive = self.code.op(Scalar::Lt, &[self.zero, channel]);
        let capped = self.code.op(Scalar::Min, &[channel, self.one]);
        self.code.op(Scalar::Select, &[is_positive, capped, self.zero])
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
        Op::Float(_) | Op::Color(_) | Op::Uniform(_) | Op::Input(_) | Op::Sample { .. } => {
            unreachable!("{op:?} is given, and not worked out")
        }
        Op::Mix | Op::Vec2 | Op::Vec3 | Op::Rgb => unreachable!("{op:?} is no operation on floats"),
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
