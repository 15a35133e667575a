//! One function's statements. It has a statement for each value.

use screentone_ir::{
    Element, Expr, Function, FunctionId, Lookup, Loop, Op, Shape, Stmt, Type, Valid, Value, VariableId,
    continues, walk,
};

use super::operation::{Helper, Operation};
use super::{Dialect, Needs, list, variable};

/// The most operations and stores in a branch that is written as selects. SwiftShader took minutes over a
/// chain of `&&` as branches, and 0.2 s over the selects.
const MAX_FLATTENED: u32 = 16;
/// Browsers refuse a function that has more than 255.
const MAX_PARAMETERS: usize = 200;

/// What a `break` would leave.
#[derive(Clone, Copy)]
enum Enclosing {
    Loop,
    /// It is written as a loop of one pass, so a `continue` inside breaks it and sets the flag of this number.
    Breakable(u32),
}

pub struct Body<'a, D> {
    program: &'a Valid,
    dialect: &'a D,
    function: &'a Function,
    index: usize,
    /// Where each uniform starts among the words.
    first_words: &'a [u32],
    needs: &'a mut Needs,
    /// The bits of each value that is a constant. It is written where it is used.
    constants: Vec<Option<u32>>,
    is_used: Vec<bool>,
    flags: u32,
    text: String,
}

/// Whether the statement may run unconditionally once its stores are guarded, and fits in `room`.
fn can_flatten(stmt: &Stmt, room: &mut u32) -> bool {
    let mut spend = || {
        let has_room = *room > 0;
        *room = room.saturating_sub(1);
        has_room
    };
    match stmt {
        Stmt::Let(_, Expr::Op(Op::DerivativeX | Op::DerivativeY, _)) => false,
        Stmt::Let(_, Expr::Op(..)) | Stmt::Store { element: Element::At(_), .. } => spend(),
        Stmt::Let(..) => true,
        Stmt::If { .. } => spend() && stmt.blocks().flatten().all(|inner| can_flatten(inner, room)),
        _ => false,
    }
}

/// Whether a function has too many parameters. Its arguments and results are then globals, which is safe because none
/// is recursive.
fn passes_by_globals(function: &Function) -> bool {
    function.parameters as usize + function.results.len() > MAX_PARAMETERS
}

impl<'a, D: Dialect> Body<'a, D> {
    pub fn new(
        program: &'a Valid,
        dialect: &'a D,
        index: usize,
        first_words: &'a [u32],
        needs: &'a mut Needs,
    ) -> Self {
        let function = &program.functions[index];
        let mut constants = vec![None; function.types.len()];
        let mut is_used = vec![false; function.types.len()];
        walk(&function.body, &mut |stmt| {
            stmt.for_each_operand(|value| is_used[value.index()] = true);
            if let Stmt::Let(value, Expr::Const(bits)) = stmt {
                constants[value.index()] = Some(*bits);
            }
        });
        Self {
            program,
            dialect,
            function,
            index,
            first_words,
            needs,
            constants,
            is_used,
            flags: 0,
            text: String::new(),
        }
    }

    pub fn write(mut self, locals: &[VariableId]) -> String {
        let index = self.index;
        let Function { parameters, results, types, body, .. } = self.function;
        let by_globals = passes_by_globals(self.function);
        let input = |(i, &ty)| (ty, if by_globals { format!("a{index}_{i}") } else { format!("v{i}") });
        let mut inputs: Vec<_> = (0..*parameters).zip(types).map(input).collect();
        let mut outputs: Vec<_> = (0..).zip(results).map(|(i, &ty)| (ty, format!("r{index}_{i}"))).collect();
        let shared_inputs = if by_globals { std::mem::take(&mut inputs) } else { Vec::new() };
        let shares_outputs = by_globals || !D::HAS_OUT_PARAMETERS;
        let shared_outputs = if shares_outputs { std::mem::take(&mut outputs) } else { Vec::new() };
        for (ty, name) in shared_inputs.iter().chain(&shared_outputs) {
            self.text += &D::variable(*ty, 1, name, true).0;
        }
        self.line(&(D::signature(&format!("p{index}"), &inputs, &outputs) + " {"));
        for (i, (_, name)) in (0..).zip(&shared_inputs) {
            self.line(&format!("{} = {name};", self.declared(Value(i))));
        }
        for (i, &ty) in results.iter().enumerate() {
            self.line(&format!("r{index}_{i} = {};", D::literal(ty, 0)));
        }
        for &local in locals {
            let (declaration, zeroing) = variable::<D>(self.program, local);
            self.text.extend([declaration, zeroing]);
        }
        self.block(body, Enclosing::Loop);
        self.text + "}\n"
    }

    fn line(&mut self, line: &str) {
        self.text.extend([line, "\n"]);
    }

    fn type_of(&self, value: Value) -> Type {
        self.function.types[value.index()]
    }

    fn name(&self, value: Value) -> String {
        let constant = self.constants[value.index()];
        constant.map_or_else(|| format!("v{}", value.0), |bits| D::literal(self.type_of(value), bits))
    }

    fn declared(&self, value: Value) -> String {
        D::value(self.type_of(value), &format!("v{}", value.0))
    }

    fn block(&mut self, block: &[Stmt], enclosing: Enclosing) {
        block.iter().for_each(|stmt| self.stmt(stmt, enclosing));
    }

    fn stmt(&mut self, stmt: &Stmt, enclosing: Enclosing) {
        let line = match stmt {
            Stmt::Let(value, _)
                if !self.is_used[value.index()] || self.constants[value.index()].is_some() =>
            {
                return;
            }
            Stmt::Let(value, expr) => {
                format!("{} = {};", self.declared(*value), self.expression(expr, *value))
            }
            Stmt::Store { variable, element, value } => {
                format!("{} = {};", self.element(*variable, *element), self.name(*value))
            }
            Stmt::Sample { sampler, lookup, results } => {
                let colour = format!("c{}", results[0].0);
                let channel = |(&value, letter)| format!(" {} = {colour}.{letter};", self.declared(value));
                let channels: String = results.iter().zip("rgba".chars()).map(channel).collect();
                self.needs.samplers.insert(sampler.0);
                let shape = self.program.samplers[sampler.index()].shape;
                let fetch = if shape == Shape::Volume { Helper::FetchVolume } else { Helper::Fetch };
                if matches!(**lookup, Lookup::Texel { .. }) {
                    self.needs.helpers.insert(fetch);
                }
                let lookup = self.dialect.lookup(*sampler, shape, lookup, &|value| self.name(value));
                format!("{} {colour} = {lookup};{channels}", D::COLOUR)
            }
            Stmt::Call { function, arguments, results } => self.call(*function, arguments, results),
            Stmt::If { .. } if can_flatten(stmt, &mut { MAX_FLATTENED }) => return self.flatten(stmt, ""),
            Stmt::If { condition, then, otherwise } => {
                self.line(&format!("if ({}) {{", self.name(*condition)));
                self.block(then, enclosing);
                if !otherwise.is_empty() {
                    self.line("} else {");
                    self.block(otherwise, enclosing);
                }
                "}".into()
            }
            Stmt::Loop(repeat) => return self.repeat(repeat),
            Stmt::Breakable(block) => return self.breakable(block, enclosing),
            Stmt::Break => "break;".into(),
            Stmt::Continue => go_to_step(enclosing),
            Stmt::Return(values) => {
                let store = |(i, &value)| format!("r{}_{i} = {}; ", self.index, self.name(value));
                values.iter().enumerate().map(store).collect::<String>() + "return;"
            }
            Stmt::Discard => D::DISCARD.into(),
        };
        self.line(&line);
    }

    fn call(&self, FunctionId(id): FunctionId, arguments: &[Value], results: &[Value]) -> String {
        let names = |values: &[Value]| list(values, &|value| self.name(value));
        let take = |(i, &value)| format!(" {} = r{id}_{i};", self.declared(value));
        let taken = || results.iter().enumerate().map(take).collect::<String>();
        if passes_by_globals(&self.program.functions[id as usize]) {
            let pass = |(i, &value)| format!("a{id}_{i} = {}; ", self.name(value));
            format!("{}p{id}();{}", arguments.iter().enumerate().map(pass).collect::<String>(), taken())
        } else if D::HAS_OUT_PARAMETERS {
            let declarations: String = results.iter().map(|&value| self.declared(value) + "; ").collect();
            format!("{declarations}p{id}({});", names(&[arguments, results].concat()))
        } else {
            format!("p{id}({});{}", names(arguments), taken())
        }
    }

    /// Writes a branch as straight-line code, in which each store is a select. `guard` is the condition for the
    /// statement to take effect; it is empty for the outermost branch.
    fn flatten(&mut self, stmt: &Stmt, guard: &str) {
        match stmt {
            Stmt::If { condition, then, otherwise } => {
                let and = if guard.is_empty() { "" } else { " && " };
                for (block, not) in [(then, ""), (otherwise, "!")] {
                    let guard = format!("{guard}{and}{not}{}", self.name(*condition));
                    block.iter().for_each(|inner| self.flatten(inner, &guard));
                }
            }
            Stmt::Store { variable, element, value } => {
                let target = self.element(*variable, *element);
                self.line(&format!("{target} = {};", D::select(guard, &self.name(*value), &target)));
            }
            _ => self.stmt(stmt, Enclosing::Loop),
        }
    }

    /// Writes a loop. Once the budget is spent every loop ends at once, so the pixel ends.
    fn repeat(&mut self, repeat: &Loop) {
        // A `continue` goes to the top, so then the step is written there, under a flag that skips it the first time.
        let step_first = continues(&repeat.body);
        if step_first {
            let flag = self.new_flag();
            self.line(&format!("for ({} g{flag} = false;; g{flag} = true) {{\nif (g{flag}) {{", D::FLAG));
            self.block(&repeat.step, Enclosing::Loop);
            self.line("}");
        } else {
            self.line("for (;;) {");
        }
        self.block(&repeat.test, Enclosing::Loop);
        if let Some(condition) = repeat.condition {
            self.line(&format!("if (!{}) {{ break; }}", self.name(condition)));
        }
        self.line(D::SPEND_STEP);
        self.block(&repeat.body, Enclosing::Loop);
        if !step_first {
            self.block(&repeat.step, Enclosing::Loop);
        }
        self.line("}");
    }

    fn breakable(&mut self, block: &[Stmt], enclosing: Enclosing) {
        let flag = self.new_flag();
        let passes_on = continues(block);
        if passes_on {
            self.line(&format!("{} g{flag} = false;", D::FLAG));
        }
        self.line(D::ONCE[0]);
        self.block(block, Enclosing::Breakable(flag));
        self.line(D::ONCE[1]);
        if passes_on {
            self.line(&format!("if (g{flag}) {{ {} }}", go_to_step(enclosing)));
        }
    }

    fn new_flag(&mut self) -> u32 {
        self.flags += 1;
        self.flags
    }

    fn expression(&mut self, expr: &Expr, result: Value) -> String {
        match *expr {
            Expr::Const(_) => self.name(result),
            Expr::Input(input) => D::input(input).into(),
            Expr::Uniform(id, component) => {
                D::word(self.type_of(result), self.first_words[id.index()] + component)
            }
            Expr::Load(variable, element) => self.element(variable, element),
            Expr::Table(id, index) => {
                let table = &self.program.tables[id.index()];
                D::table_element(
                    table.ty,
                    format!("t{}[{}]", id.0, self.clamped(index, table.words.len() as u32)),
                )
            }
            Expr::TextureSide(sampler, axis, level) => {
                self.needs.samplers.insert(sampler.0);
                self.dialect.side(sampler, &self.name(level), ['x', 'y', 'z'][usize::from(axis)])
            }
            Expr::Op(op, ref values) => {
                let ty = self.type_of(values[0]);
                let mut operands: Vec<String> = values.iter().map(|&value| self.name(value)).collect();
                if values.iter().all(|value| self.constants[value.index()].is_some()) {
                    operands[0] = D::at_run_time(ty, self.name(values[0]));
                }
                let exponent =
                    values.get(1).and_then(|value| self.constants[value.index()]).map(f32::from_bits);
                let avoids_driver_sine = self.program.encoding.is_of_material();
                Operation { op, ty, operands, exponent, avoids_driver_sine, helpers: &mut self.needs.helpers }
                    .write::<D>()
            }
        }
    }

    fn element(&self, variable: VariableId, element: Element) -> String {
        match (self.program.variables[variable.index()].len, element) {
            (1, _) => format!("m{}", variable.0),
            (_, Element::At(at)) => format!("m{}[{at}]", variable.0),
            (len, Element::Indexed(index)) => format!("m{}[{}]", variable.0, self.clamped(index, len)),
        }
    }

    fn clamped(&self, index: Value, len: u32) -> String {
        let [first, last] = [0, len - 1].map(|bound| D::literal(self.type_of(index), bound));
        format!("clamp({}, {first}, {last})", self.name(index))
    }
}

fn go_to_step(enclosing: Enclosing) -> String {
    match enclosing {
        Enclosing::Loop => "continue;".into(),
        Enclosing::Breakable(flag) => format!("g{flag} = true; break;"),
    }
}
