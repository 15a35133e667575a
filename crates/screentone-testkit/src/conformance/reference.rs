//! Integer programs run one pixel at a time, in the plainest way: no masks, no expansion, no optimiser.

use screentone_ir::*;

enum Exit {
    Break,
    Continue,
    Return(Vec<u32>),
    Discard,
}

pub struct Pixel<'a> {
    program: &'a Program,
    uniforms: &'a [u32],
    centre: [f32; 2],
    variables: Vec<Vec<u32>>,
    steps: u32,
    /// The loops that are running, outermost first, each with the steps that had been taken when it was entered.
    loops: Vec<(Option<Location>, u32)>,
    /// What `loops` held at the first step past `limit`.
    loops_at_limit: Vec<(Option<Location>, u32)>,
    limit: u32,
}

/// The colour's bits, and the loop iterations that it took.
pub fn run(program: &Program, uniforms: &[u32], centre: [f32; 2]) -> (Vec<u32>, u32) {
    let mut pixel = Pixel::new(program, uniforms, centre, u32::MAX);
    (pixel.colour(), pixel.steps)
}

/// The loop that [`screentone_cpu::blame`] must name, for a pixel that takes more steps than `limit`.
pub fn blame(program: &Program, uniforms: &[u32], centre: [f32; 2], limit: u32) -> Option<Location> {
    let mut pixel = Pixel::new(program, uniforms, centre, limit);
    pixel.colour();
    let loops = pixel.loops_at_limit;
    let &(location, _) = loops.iter().rfind(|&&(_, entered)| entered <= limit / 2).or(loops.first())?;
    location
}

/// Holds every value of either integer type.
fn widen(bits: u32, ty: Type) -> i64 {
    if ty == Type::I32 { i64::from(bits as i32) } else { i64::from(bits) }
}

struct Locals<'a> {
    types: &'a [Type],
    values: Vec<u32>,
}

impl Locals<'_> {
    fn wide(&self, value: Value) -> i64 {
        widen(self.values[value.index()], self.types[value.index()])
    }

    fn all(&self, values: &[Value]) -> Vec<u32> {
        values.iter().map(|value| self.values[value.index()]).collect()
    }

    fn position(&self, element: Element, len: usize) -> usize {
        match element {
            Element::At(at) => at as usize,
            Element::Indexed(index) => self.wide(index).clamp(0, len as i64 - 1) as usize,
        }
    }
}

impl<'a> Pixel<'a> {
    fn new(program: &'a Program, uniforms: &'a [u32], centre: [f32; 2], limit: u32) -> Self {
        let variables = program.variables.iter().map(|variable| vec![0; variable.len as usize]).collect();
        Self {
            program,
            uniforms,
            centre,
            variables,
            steps: 0,
            loops: Vec::new(),
            loops_at_limit: Vec::new(),
            limit,
        }
    }

    fn colour(&mut self) -> Vec<u32> {
        self.call(FunctionId(self.program.functions.len() as u32 - 1), Vec::new()).unwrap_or(vec![0; 4])
    }

    fn call(&mut self, id: FunctionId, mut values: Vec<u32>) -> Result<Vec<u32>, Exit> {
        let function = &self.program.functions[id.index()];
        for (words, _) in
            self.variables.iter_mut().zip(&self.program.variables).filter(|(_, v)| v.owner == Some(id))
        {
            words.fill(0);
        }
        values.resize(function.types.len(), 0);
        match self.block(&function.body, &mut Locals { types: &function.types, values }) {
            Ok(()) => Ok(vec![0; function.results.len()]),
            Err(Exit::Return(results)) => Ok(results),
            Err(exit) => Err(exit),
        }
    }

    fn block(&mut self, block: &Block, locals: &mut Locals) -> Result<(), Exit> {
        for (stmt, location) in block.located() {
            match stmt {
                Stmt::Let(value, expr) => locals.values[value.index()] = self.expr(expr, locals),
                Stmt::Store { variable, element, value } => {
                    let words = &mut self.variables[variable.index()];
                    let at = locals.position(*element, words.len());
                    words[at] = locals.values[value.index()];
                }
                Stmt::Call { function, arguments, results } => {
                    for (result, bits) in results.iter().zip(self.call(*function, locals.all(arguments))?) {
                        locals.values[result.index()] = bits;
                    }
                }
                Stmt::If { condition, then, otherwise } => {
                    self.block(if locals.wide(*condition) == 1 { then } else { otherwise }, locals)?;
                }
                Stmt::Loop(_) | Stmt::Breakable(_) => match self.breakable(stmt, location, locals) {
                    Ok(()) | Err(Exit::Break) => {}
                    exit => return exit,
                },
                Stmt::Break => return Err(Exit::Break),
                Stmt::Continue => return Err(Exit::Continue),
                Stmt::Return(values) => return Err(Exit::Return(locals.all(values))),
                Stmt::Discard => return Err(Exit::Discard),
                Stmt::Sample { .. } => panic!("not an integer program"),
            }
        }
        Ok(())
    }

    fn breakable(
        &mut self,
        stmt: &Stmt,
        location: Option<Location>,
        locals: &mut Locals,
    ) -> Result<(), Exit> {
        let Stmt::Loop(repeat) = stmt else { return self.block(stmt.blocks().next().unwrap(), locals) };
        self.loops.push((location, self.steps));
        let exit = self.repeat(repeat, locals);
        self.loops.pop();
        exit
    }

    fn repeat(&mut self, repeat: &Loop, locals: &mut Locals) -> Result<(), Exit> {
        loop {
            self.block(&repeat.test, locals)?;
            if repeat.condition.is_some_and(|condition| locals.wide(condition) == 0) {
                return Ok(());
            }
            if self.steps == self.limit {
                self.loops_at_limit = self.loops.clone();
            }
            self.steps += 1;
            match self.block(&repeat.body, locals) {
                Ok(()) | Err(Exit::Continue) => self.block(&repeat.step, locals)?,
                exit => return exit,
            }
        }
    }

    fn expr(&self, expr: &Expr, locals: &Locals) -> u32 {
        match expr {
            Expr::Const(bits) => *bits,
            Expr::Input(input) => self.centre[usize::from(*input == Input::Y)].to_bits(),
            Expr::Uniform(id, _) => self.uniforms[id.index()],
            Expr::Load(variable, element) => {
                let words = &self.variables[variable.index()];
                words[locals.position(*element, words.len())]
            }
            Expr::Table(table, index) => {
                let words = &self.program.tables[table.index()].words;
                words[locals.position(Element::Indexed(*index), words.len())]
            }
            Expr::Op(op, operands) => {
                let wide =
                    std::array::from_fn(|i| operands.get(i).map_or(0, |&operand| locals.wide(operand)));
                operate(*op, locals.types[operands[0].index()], wide)
            }
            Expr::TextureSide(..) => panic!("not an integer program"),
        }
    }
}

fn operate(op: Op, ty: Type, [a, b, c]: [i64; 3]) -> u32 {
    (match op {
        Op::Neg => -a,
        Op::Abs => a.abs(),
        Op::Sign => a.signum(),
        Op::Not if ty == Type::Bool => 1 - a,
        Op::Not => !a,
        Op::Add => a + b,
        Op::Sub => a - b,
        Op::Mul => a.wrapping_mul(b),
        Op::Div => a.checked_div(b).unwrap_or(0),
        Op::Mod => a.checked_rem(b).unwrap_or(0),
        Op::Min => a.min(b),
        Op::Max => a.max(b),
        Op::And => a & b,
        Op::Or => a | b,
        Op::Xor => a ^ b,
        Op::Shl => a << (b & 31),
        Op::Shr => a >> (b & 31),
        Op::Eq => (a == b).into(),
        Op::Ne => (a != b).into(),
        Op::Lt => (a < b).into(),
        Op::Le => (a <= b).into(),
        Op::Select => [c, b][a as usize],
        Op::Clamp => a.max(b).min(c),
        Op::Bitcast(_) => a,
        Op::Convert(Type::F32) => (a as f32).to_bits().into(),
        Op::Convert(_) => f32::from_bits(a as u32) as i64,
        _ => panic!("not an integer program"),
    }) as u32
}
