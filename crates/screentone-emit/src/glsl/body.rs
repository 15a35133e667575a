//! One function's statements. It has a statement for each value, and returns through `out` parameters.

use screentone_ir::{
    Element, Expr, Function, FunctionId, Input, Level, Lookup, Loop, Op, SamplerId, Stmt, Type, Valid, Value,
    VariableId, continues, walk,
};

use super::operation::{self, Helper};
use super::{Needs, literal, type_name, variable};

/// The most operations and stores in a branch that is written as selects. SwiftShader took minutes over a
/// chain of `&&` as branches, and 0.2 s over the selects.
const MAX_FLATTENED: u32 = 16;
/// Browsers refuse more than 255.
const MAX_PARAMETERS: usize = 200;

/// What a `break` would leave.
#[derive(Clone, Copy)]
enum Enclosing {
    Loop,
    /// It is written as a loop of one pass, so a `continue` inside breaks it and sets the flag of this number.
    Breakable(u32),
}

pub struct Body<'a> {
    program: &'a Valid,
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
    let mut spend = || room.checked_sub(1).inspect(|&left| *room = left).is_some();
    match stmt {
        Stmt::Let(_, Expr::Op(Op::DerivativeX | Op::DerivativeY, _)) => false,
        Stmt::Let(_, Expr::Op(..)) | Stmt::Store { element: Element::At(_), .. } => spend(),
        Stmt::Let(..) => true,
        Stmt::If { .. } => spend() && stmt.blocks().flatten().all(|inner| can_flatten(inner, room)),
        _ => false,
    }
}

/// Such a function's arguments and results are globals, which is safe because none is recursive.
fn passes_by_globals(function: &Function) -> bool {
    function.parameters as usize + function.results.len() > MAX_PARAMETERS
}

impl<'a> Body<'a> {
    pub fn new(program: &'a Valid, index: usize, first_words: &'a [u32], needs: &'a mut Needs) -> Self {
        let function = &program.functions[index];
        let (mut constants, mut is_used) =
            (vec![None; function.types.len()], vec![false; function.types.len()]);
        walk(&function.body, &mut |stmt| {
            stmt.for_each_operand(|value| is_used[value.index()] = true);
            if let Stmt::Let(value, Expr::Const(bits)) = stmt {
                constants[value.index()] = Some(*bits);
            }
        });
        Self {
            program,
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
        let (index, Function { parameters, results, types, body, .. }) = (self.index, self.function);
        let outputs = results.iter().enumerate().map(|(i, &ty)| format!("{} r{index}_{i}", type_name(ty)));
        if passes_by_globals(self.function) {
            let inputs =
                (0..*parameters).zip(types).map(|(i, &ty)| format!("{} a{index}_{i}", type_name(ty)));
            self.text.extend(inputs.chain(outputs).map(|declaration| declaration + ";\n"));
            self.line(&format!("void f{index}() {{"));
            (0..*parameters).for_each(|i| self.line(&format!("{} = a{index}_{i};", self.declared(Value(i)))));
        } else {
            let inputs = (0..*parameters).map(|i| self.declared(Value(i)));
            let all: Vec<String> = inputs.chain(outputs.map(|output| format!("out {output}"))).collect();
            self.line(&format!("void f{index}({}) {{", all.join(", ")));
        }
        for (i, &ty) in results.iter().enumerate() {
            self.line(&format!("r{index}_{i} = {};", literal(ty, 0)));
        }
        for &local in locals {
            let (declaration, zeroing) = variable(self.program, local);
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
        constant.map_or_else(|| format!("v{}", value.0), |bits| literal(self.type_of(value), bits))
    }

    fn names(&self, values: &[Value]) -> String {
        values.iter().map(|&value| self.name(value)).collect::<Vec<_>>().join(", ")
    }

    fn declared(&self, value: Value) -> String {
        format!("{} v{}", type_name(self.type_of(value)), value.0)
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
                let channel =
                    |(value, letter): (&Value, _)| format!(" float v{} = {colour}.{letter};", value.0);
                let channels: String = results.iter().zip("rgba".chars()).map(channel).collect();
                format!("vec4 {colour} = {};{channels}", self.lookup(*sampler, lookup))
            }
            Stmt::Call { function: FunctionId(id), arguments, results }
                if passes_by_globals(&self.program.functions[*id as usize]) =>
            {
                let pass = |(i, &value)| format!("a{id}_{i} = {}; ", self.name(value));
                let take = |(i, &value)| format!(" {} = r{id}_{i};", self.declared(value));
                let before: String = arguments.iter().enumerate().map(pass).collect();
                format!("{before}f{id}();{}", results.iter().enumerate().map(take).collect::<String>())
            }
            Stmt::Call { function, arguments, results } => {
                let declarations: String = results.iter().map(|&value| self.declared(value) + "; ").collect();
                format!("{declarations}f{}({});", function.0, self.names(&[&arguments[..], results].concat()))
            }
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
            Stmt::Discard => "discard;".into(),
        };
        self.line(&line);
    }

    /// `guard` is the condition for the statement to take effect; it is empty for the outermost branch.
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
                self.line(&format!("{target} = {guard} ? {} : {target};", self.name(*value)));
            }
            _ => self.stmt(stmt, Enclosing::Loop),
        }
    }

    /// Once the budget is spent every loop ends at once, so the pixel ends.
    fn repeat(&mut self, repeat: &Loop) {
        let step_first = continues(&repeat.body);
        if step_first {
            let flag = self.new_flag();
            self.line(&format!("for (bool g{flag} = false;; g{flag} = true) {{\nif (g{flag}) {{"));
            self.block(&repeat.step, Enclosing::Loop);
            self.line("}");
        } else {
            self.line("for (;;) {");
        }
        self.block(&repeat.test, Enclosing::Loop);
        if let Some(condition) = repeat.condition {
            self.line(&format!("if (!{}) break;", self.name(condition)));
        }
        self.line("if (--steps < 0) break;");
        self.block(&repeat.body, Enclosing::Loop);
        if !step_first {
            self.block(&repeat.step, Enclosing::Loop);
        }
        self.line("}");
    }

    fn breakable(&mut self, block: &[Stmt], enclosing: Enclosing) {
        let (flag, passes_on) = (self.new_flag(), continues(block));
        if passes_on {
            self.line(&format!("bool g{flag} = false;"));
        }
        self.line("do {");
        self.block(block, Enclosing::Breakable(flag));
        self.line("} while (false);");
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
            Expr::Input(Input::X) => "gl_FragCoord.x - view.x".into(),
            Expr::Input(Input::Y) => "gl_FragCoord.y - view.y".into(),
            Expr::Input(Input::Width) => "view.z".into(),
            Expr::Input(Input::Height) => "view.w".into(),
            Expr::Uniform(id, component) => {
                let at = self.first_words[id.index()] + component;
                let ty = self.type_of(result);
                let reader = if ty == Type::F32 { "uintBitsToFloat" } else { type_name(ty) };
                format!("{reader}(words[{}][{}])", at / 4, at % 4)
            }
            Expr::Load(variable, element) => self.element(variable, element),
            Expr::Table(id, index) => {
                format!(
                    "t{}[{}]",
                    id.0,
                    self.clamped(index, self.program.tables[id.index()].words.len() as u32)
                )
            }
            Expr::TextureWidth(sampler, level) => self.side(sampler, level, 'x'),
            Expr::TextureHeight(sampler, level) => self.side(sampler, level, 'y'),
            Expr::Op(op, ref operands) => {
                let names: Vec<String> = operands.iter().map(|&value| self.name(value)).collect();
                let names: Vec<&str> = names.iter().map(String::as_str).collect();
                let exponent =
                    operands.get(1).and_then(|value| self.constants[value.index()]).map(f32::from_bits);
                operation::expression(
                    op,
                    self.type_of(operands[0]),
                    &names,
                    exponent,
                    &mut self.needs.helpers,
                )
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
        let [first, last] = [0, len - 1].map(|bound| literal(self.type_of(index), bound));
        format!("clamp({}, {first}, {last})", self.name(index))
    }

    fn sampler(&mut self, sampler: SamplerId) -> String {
        self.needs.samplers.insert(sampler.0);
        format!("s{}", sampler.0)
    }

    fn side(&mut self, id: SamplerId, level: Value, axis: char) -> String {
        let level = format!("max(min({}, n{} - 1), 0)", self.name(level), id.0);
        format!("max(textureSize({}, 0).{axis} >> {level}, 1)", self.sampler(id))
    }

    fn lookup(&mut self, id: SamplerId, lookup: &Lookup) -> String {
        let sampler = self.sampler(id);
        let (uv, level, offset) = match lookup {
            Lookup::Filtered { uv, level, offset } => (self.names(uv), level, offset),
            Lookup::Texel { xy, level } => {
                self.needs.helpers.insert(Helper::Fetch);
                let (xy, level) = (self.names(xy), self.name(*level));
                return format!("fetch({sampler}, n{}, ivec2({xy}), {level})", id.0);
            }
        };
        let (function, detail, bias) = match level {
            Level::Implicit { bias } => ("texture", String::new(), *bias),
            Level::Exact(level) => ("textureLod", format!(", {}", self.name(*level)), None),
            Level::Gradient { dx, dy } => {
                ("textureGrad", format!(", vec2({}), vec2({})", self.names(dx), self.names(dy)), None)
            }
        };
        let bias = bias.map(|bias| format!(", {}", self.name(bias))).unwrap_or_default();
        match offset {
            [0, 0] => format!("{function}({sampler}, vec2({uv}){detail}{bias})"),
            [x, y] => format!("{function}Offset({sampler}, vec2({uv}){detail}, ivec2({x}, {y}){bias})"),
        }
    }
}

fn go_to_step(enclosing: Enclosing) -> String {
    match enclosing {
        Enclosing::Loop => "continue;".into(),
        Enclosing::Breakable(flag) => format!("g{flag} = true; break;"),
    }
}
