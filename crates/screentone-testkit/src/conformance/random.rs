//! Random programs.

use fastrand::Rng;
use screentone_ir::Type::{Bool, F32, I32, U32};
use screentone_ir::*;

pub const UNIFORM_WORDS: usize = 3;

#[rustfmt::skip]
const EXACT_OPS: &[Op] = &[
    Op::Neg, Op::Abs, Op::Sign, Op::Not, Op::Add, Op::Add, Op::Sub, Op::Mul, Op::Div, Op::Mod, Op::Min, Op::Max,
    Op::And, Op::Or, Op::Xor, Op::Shl, Op::Shr, Op::Eq, Op::Ne, Op::Lt, Op::Le, Op::Select, Op::Clamp,
    Op::Bitcast(I32), Op::Bitcast(U32),
];

#[rustfmt::skip]
const FLOAT_OPS: &[Op] = &[
    Op::Floor, Op::Ceil, Op::Trunc, Op::Round, Op::Fract, Op::Sqrt, Op::InverseSqrt, Op::Sin, Op::Cos, Op::Tan,
    Op::Asin, Op::Acos, Op::Atan, Op::Sinh, Op::Cosh, Op::Tanh, Op::Asinh, Op::Acosh, Op::Atanh, Op::Exp, Op::Log,
    Op::Exp2, Op::Log2, Op::IsNan, Op::IsInf, Op::Convert(F32), Op::Convert(I32), Op::Convert(U32),
    Op::Bitcast(F32), Op::PackHalf, Op::UnpackHalf, Op::DerivativeX, Op::DerivativeY, Op::Pow, Op::Atan2, Op::Step,
    Op::Mix, Op::SmoothStep, Op::Add, Op::Sub, Op::Mul, Op::Mul,
];

#[derive(Clone, Copy)]
struct Place {
    depth: u32,
    can_break: bool,
    can_continue: bool,
}

struct Generator<'a> {
    rng: &'a mut Rng,
    program: Program,
    f: FunctionBuilder,
    results: Vec<Type>,
    visible: Vec<Value>,
    /// Those that the function may use; loop counters are not among them.
    variables: Vec<VariableId>,
    floats: bool,
    /// The counters of the loops that are open, if loops are to have work that no pixel affects.
    counters: Option<Vec<Value>>,
}

/// Without `floats`, every value is an integer or a boolean, and the colour is their bits as small floats.
pub fn random_program(rng: &mut Rng, floats: bool) -> Program {
    generate(rng, floats, None)
}

/// Of integers. Its loops do much that follows from their counters alone, and some are too long to unroll.
pub fn random_counting_program(rng: &mut Rng) -> Program {
    generate(rng, false, Some(Vec::new()))
}

fn generate(rng: &mut Rng, floats: bool, counters: Option<Vec<Value>>) -> Program {
    let uniform = |ty| Uniform { name: String::new(), ty, len: 1, bounds: None };
    let table = |len| Table { ty: I32, words: (0..len).map(|_| rng.u32(..50)).collect() };
    let program = Program {
        uniforms: [I32, Bool, if floats { F32 } else { U32 }].map(uniform).to_vec(),
        tables: [3, 12, 40].map(table).to_vec(),
        samplers: vec![Sampler::default(); usize::from(floats)],
        ..Program::default()
    };
    let f = FunctionBuilder::new("", &[], &[]);
    let mut generator = Generator {
        rng,
        program,
        f,
        results: Vec::new(),
        visible: Vec::new(),
        variables: Vec::new(),
        floats,
        counters,
    };
    generator.add_variables(None);
    let globals = generator.variables.clone();
    for remaining in (0..generator.rng.u32(1..4)).rev() {
        generator.variables.clone_from(&globals);
        generator.function(remaining == 0);
    }
    generator.program
}

impl Generator<'_> {
    fn any_type(&mut self) -> Type {
        let types: &[Type] =
            if self.floats { &[F32, F32, F32, F32, I32, U32, Bool] } else { &[I32, I32, I32, U32, Bool] };
        *self.rng.choice(types).unwrap()
    }

    fn variable(&mut self, ty: Type, len: u32, owner: Option<FunctionId>) -> VariableId {
        self.program.variables.push(Variable { name: String::new(), ty, len, owner });
        VariableId(self.program.variables.len() as u32 - 1)
    }

    fn add_variables(&mut self, owner: Option<FunctionId>) {
        for _ in 0..self.rng.u32(2..14) {
            let ty = self.any_type();
            let len = self.rng.choice([1, 1, 1, 1, 1, 1, 3, 11]).unwrap();
            let variable = self.variable(ty, len, owner);
            self.variables.push(variable);
        }
    }

    fn this(&self) -> Option<FunctionId> {
        Some(FunctionId(self.program.functions.len() as u32))
    }

    fn function(&mut self, entry: bool) {
        let count = if entry { 0 } else { self.rng.u32(..4) };
        let parameters: Vec<Type> = (0..count).map(|_| self.any_type()).collect();
        self.results =
            if entry { vec![F32; 4] } else { (0..self.rng.u32(..3)).map(|_| self.any_type()).collect() };
        self.f = FunctionBuilder::new("f", &parameters, &self.results);
        self.visible = (0..count).map(Value).collect();
        self.add_variables(self.this());
        for input in [Input::X, Input::Y] {
            let centre = self.f.input(input);
            let pixel = self.f.op(Op::Convert(I32), &[centre]);
            self.visible.extend([pixel].into_iter().chain(self.floats.then_some(centre)));
        }
        self.statements(Place { depth: 0, can_break: false, can_continue: false }, 14);
        if entry || self.rng.u8(..5) > 0 {
            self.finish();
        }
        let f = std::mem::replace(&mut self.f, FunctionBuilder::new("", &[], &[]));
        self.program.functions.push(f.finish());
    }

    fn finish(&mut self) {
        let types = self.results.clone();
        let result =
            |ty| if ty == F32 && (!self.floats || self.rng.bool()) { self.digest() } else { self.value(ty) };
        let results = types.into_iter().map(result).collect();
        self.f.push(Stmt::Return(results));
    }

    /// A float that depends on many variables, so that little of the program is dead.
    fn digest(&mut self) -> Value {
        let mut sum = self.value(I32);
        let factor = self.f.int(31);
        for _ in 0..6 {
            let loaded = self.load();
            let word = match self.f.type_of(loaded) {
                I32 => loaded,
                Bool => self.f.op(Op::Select, &[loaded, factor, sum]),
                _ => self.f.op(Op::Bitcast(I32), &[loaded]),
            };
            let scaled = self.f.op(Op::Mul, &[sum, factor]);
            sum = self.f.op(Op::Add, &[scaled, word]);
        }
        let modulus = self.f.int(1_000_003);
        let small = self.f.op(Op::Mod, &[sum, modulus]);
        self.f.op(Op::Convert(F32), &[small])
    }

    fn constant(&mut self, ty: Type) -> Value {
        let floats = [0.0, -0.0, 1.0, -1.0, 0.5, 2.0, 3.0, 0.1, -7.3, 1e-39, 3e9, f32::INFINITY, f32::NAN];
        let bits = match ty {
            F32 => self.rng.choice(floats).unwrap().to_bits(),
            Bool => self.rng.u32(..2),
            _ if self.rng.u8(..5) == 0 => self.rng.choice([u32::MAX, 1 << 31, !7, 0x9e37_79b9]).unwrap(),
            _ => self.rng.u32(..12),
        };
        self.f.define(ty, Expr::Const(bits))
    }

    fn value(&mut self, ty: Type) -> Value {
        let candidates: Vec<Value> =
            self.visible.iter().rev().copied().filter(|&v| self.f.type_of(v) == ty).collect();
        let reach = if self.rng.bool() { 3 } else { candidates.len() };
        match self.rng.choice(&candidates[..reach.min(candidates.len())]) {
            Some(&value) if self.rng.u8(..6) > 0 => value,
            _ => self.constant(ty),
        }
    }

    /// Usually one that splits the lanes of a tile.
    fn condition(&mut self) -> Value {
        if self.rng.u8(..4) == 0 {
            return self.value(Bool);
        }
        let a = self.value(I32);
        let b = self.value(I32);
        let bit = self.rng.choice([1, 2, 3, 4, 8]).unwrap();
        let sum = self.f.op(Op::Add, &[a, b]);
        let bit = self.f.int(bit);
        let zero = self.f.int(0);
        let masked = self.f.op(Op::And, &[sum, bit]);
        self.f.op(Op::Ne, &[masked, zero])
    }

    fn element(&mut self) -> (VariableId, Element, Type) {
        let id = *self.rng.choice(&self.variables).unwrap();
        let Variable { ty, len, .. } = self.program.variables[id.index()];
        let index_type = if self.rng.u8(..4) == 0 { U32 } else { I32 };
        (
            id,
            if len > 1 && self.rng.bool() {
                Element::Indexed(self.value(index_type))
            } else {
                Element::At(self.rng.u32(..len))
            },
            ty,
        )
    }

    fn load(&mut self) -> Value {
        let (variable, element, ty) = self.element();
        self.f.define(ty, Expr::Load(variable, element))
    }

    fn operation(&mut self) -> Value {
        loop {
            let ops = if self.floats && self.rng.bool() { FLOAT_OPS } else { EXACT_OPS };
            let op = *self.rng.choice(ops).unwrap();
            let ty = self.any_type();
            let shapes = [vec![ty], vec![ty, ty], vec![ty, ty, ty], vec![Bool, ty, ty]];
            if let Some(types) = shapes.into_iter().find(|types| op.result_type(types).is_some()) {
                let operands: Vec<Value> = types.into_iter().map(|ty| self.value(ty)).collect();
                return self.f.op(op, &operands);
            }
        }
    }

    fn sample(&mut self) {
        let mut pair = |ty| [self.value(ty), self.value(ty)];
        let uv = pair(F32);
        let xy = pair(I32);
        let [a, b] = pair(F32);
        let [level, _] = pair(I32);
        let levels = [
            Level::Implicit { bias: None },
            Level::Exact(a),
            Level::Gradient { dx: vec![a, b], dy: uv.into() },
        ];
        let filtered = Lookup::Filtered {
            uv: uv.into(),
            level: self.rng.choice(levels).unwrap(),
            offset: [self.rng.i32(-1..2), 0, 0],
        };
        let lookup =
            Box::new(if self.rng.u8(..4) == 0 { Lookup::Texel { xy: xy.into(), level } } else { filtered });
        let results = std::array::from_fn(|_| self.f.fresh(F32));
        self.f.push(Stmt::Sample { sampler: SamplerId(0), lookup, results });
        self.visible.extend(results);
    }

    fn block(&mut self, place: Place, exits: bool) -> Block {
        let visible = self.visible.len();
        self.f.open();
        self.statements(Place { depth: place.depth + 1, ..place }, 7);
        match self.rng.u8(..if exits { 14 } else { 200 }) {
            0..4 if place.can_break => self.f.push(Stmt::Break),
            4..6 if place.can_continue => self.f.push(Stmt::Continue),
            6 => self.finish(),
            7 if self.rng.u8(..4) == 0 => self.f.push(Stmt::Discard),
            _ => {}
        }
        self.visible.truncate(visible);
        self.f.close()
    }

    fn repeat(&mut self, place: Place) {
        let counter = self.variable(I32, 1, self.this());
        let limit = if self.counters.is_some() && self.rng.u8(..4) > 0 {
            let is_long = place.depth == 0 && self.results == [F32; 4];
            self.f.int(if is_long { 66 } else { self.rng.i32(2..6) })
        } else if self.rng.bool() {
            self.f.int(self.rng.i32(..5).max(self.rng.i32(0..4)))
        } else {
            let operands = [self.value(I32), self.f.int(5)];
            self.f.op(Op::And, &operands)
        };
        let store = |f: &mut FunctionBuilder, value| {
            f.push(Stmt::Store { variable: counter, element: Element::At(0), value })
        };
        let count = |f: &mut FunctionBuilder| f.define(I32, Expr::Load(counter, Element::At(0)));
        let test = |f: &mut FunctionBuilder| {
            let count = count(f);
            f.op(Op::Lt, &[count, limit])
        };
        let zero = self.f.int(0);
        store(&mut self.f, zero);

        let mut repeat = Loop::default();
        self.f.open();
        repeat.condition = (self.rng.u8(..4) > 0).then(|| test(&mut self.f));
        repeat.test = self.f.close();
        self.f.open();
        let visible = self.visible.len();
        let trip = count(&mut self.f);
        self.visible.push(trip);
        if let Some(counters) = &mut self.counters {
            counters.push(trip);
            self.steady_work();
        }
        let body = self.block(Place { can_break: true, can_continue: true, ..place }, false);
        self.counters.as_mut().map(Vec::pop);
        self.visible.truncate(visible);
        repeat.body = self.f.close().into_located().chain(body.into_located()).collect();
        self.f.open();
        let operands = [count(&mut self.f), self.f.int(1)];
        let next = self.f.op(Op::Add, &operands);
        store(&mut self.f, next);
        if repeat.condition.is_none() {
            let condition = test(&mut self.f);
            self.f.push(Stmt::If { condition, then: Block::new(), otherwise: vec![Stmt::Break].into() });
        }
        repeat.step = self.f.close();
        // Each loop has a counter of its own, whose number serves as its location.
        self.f.set_location(Some(Location(counter.0)));
        self.f.push(Stmt::Loop(Box::new(repeat)));
    }

    /// Mixes the counters with a uniform, and adds the result to a variable.
    fn steady_work(&mut self) {
        let counters = self.counters.clone().unwrap();
        let mut mixed = self.f.define(I32, Expr::Uniform(UniformId(0), 0));
        let factor = self.f.int(77);
        for _ in 0..self.rng.u32(4..14) {
            let counter = if self.rng.u8(..9) == 0 { self.rng.choice(&counters) } else { counters.last() };
            let scaled = self.f.op(Op::Mul, &[mixed, factor]);
            mixed = self
                .f
                .op(self.rng.choice([Op::Xor, Op::Sub, Op::Mod]).unwrap(), &[scaled, *counter.unwrap()]);
            self.visible.extend((self.rng.u8(..6) == 0).then_some(mixed));
        }
        if let (variable, element, I32) = self.element() {
            let before = self.f.define(I32, Expr::Load(variable, element));
            let value = self.f.op(Op::Add, &[before, mixed]);
            self.f.push(Stmt::Store { variable, element, value });
        }
        self.visible.push(mixed);
    }

    fn statements(&mut self, place: Place, most: u32) {
        for _ in 0..self.rng.u32(1..=most) {
            for _ in 0..self.rng.u32(..5) {
                let value = match self.rng.u8(..14) {
                    0..4 => self.load(),
                    4 => {
                        let id = UniformId(self.rng.u32(..UNIFORM_WORDS as u32));
                        self.f.define(self.program.uniforms[id.index()].ty, Expr::Uniform(id, 0))
                    }
                    5 => {
                        let index = self.value(I32);
                        self.f.define(I32, Expr::Table(TableId(self.rng.u32(..3)), index))
                    }
                    _ => self.operation(),
                };
                self.visible.push(value);
            }
            match self.rng.u32(..12 + 5 * place.depth) {
                0..3 if place.depth < 4 => {
                    let condition = self.condition();
                    let then = self.block(place, true);
                    let otherwise = if self.rng.bool() { self.block(place, true) } else { Block::new() };
                    self.f.push(Stmt::If { condition, then, otherwise });
                }
                3 | 4 if place.depth < 3 => self.repeat(place),
                5 if place.depth < 3 && self.rng.bool() => {
                    let block = self.block(Place { can_break: true, ..place }, false);
                    self.f.push(Stmt::Breakable(block));
                }
                6 if !self.program.functions.is_empty() => self.call(),
                7 if self.floats && self.rng.bool() => self.sample(),
                _ => {
                    let (variable, element, ty) = self.element();
                    let value = self.value(ty);
                    self.f.push(Stmt::Store { variable, element, value });
                }
            }
        }
    }

    fn call(&mut self) {
        let id = FunctionId(self.rng.u32(..self.program.functions.len() as u32));
        let Function { parameters, types, results, .. } = self.program.functions[id.index()].clone();
        let arguments = types[..parameters as usize].iter().map(|&ty| self.value(ty)).collect();
        let results: Vec<Value> = results.into_iter().map(|ty| self.f.fresh(ty)).collect();
        self.visible.extend(&results);
        self.f.push(Stmt::Call { function: id, arguments, results });
    }
}
