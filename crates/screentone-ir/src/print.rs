//! A [`Program`] as text, for people to read. Nothing parses it, and it may change in any release.
//!
//! A value is written `%name`, or `%7` if the source gives it no name, and a constant is written where it is used.
//! Things that would share a name have their numbers added, as in `i#3`.

use std::fmt::{self, Display, Formatter};

use rustc_hash::FxHashMap;

use crate::{
    Block, Element, Expr, Function, FunctionId, Level, Location, Lookup, Loop, Program, Stmt, Type, Value,
    Variable, VariableId, walk,
};

/// Deeper blocks are not indented further, so that the text grows no faster than the program.
const MAX_INDENT: usize = 32;
/// The column at which a statement's place starts, unless the statement is longer.
const PLACE_COLUMN: usize = 56;

impl Display for Type {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::F32 => "f32",
            Self::I32 => "i32",
            Self::U32 => "u32",
            Self::Bool => "bool",
        })
    }
}

impl Display for Program {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        self.display_with(&|_| String::new()).fmt(f)
    }
}

impl Program {
    /// The program's text, with what `place` says of each statement's location as a comment. A comment that would be
    /// empty, or the same as the one before, is left out.
    pub fn display_with<'a>(&'a self, place: &'a dyn Fn(Location) -> String) -> impl Display + 'a {
        fmt::from_fn(move |out| Printer::new(self, place, out).program())
    }
}

/// A distinct name for each item of a list.
#[derive(Default)]
struct Names(Vec<String>);

impl Names {
    /// Each item comes with its scope and its name. An item with no name is called `prefix` and its number.
    fn new<'a>(prefix: &str, items: impl Iterator<Item = (Option<FunctionId>, &'a str)> + Clone) -> Self {
        let mut counts = FxHashMap::<_, u32>::default();
        for item in items.clone() {
            *counts.entry(item).or_default() += 1;
        }
        let distinct = |(number, (scope, name)): (usize, (Option<FunctionId>, &str))| {
            let hides_global = scope.is_some() && counts.contains_key(&(None, name));
            if name.is_empty() {
                format!("{prefix}{number}")
            } else if counts[&(scope, name)] > 1 || hides_global {
                format!("{name}#{number}")
            } else {
                name.to_owned()
            }
        };
        Self(items.enumerate().map(distinct).collect())
    }

    /// A program that the validator refuses may be printed too, so the index can be out of range.
    fn get(&self, index: usize) -> &str {
        self.0.get(index).map_or("?", String::as_str)
    }
}

struct Printer<'a, 'f> {
    program: &'a Program,
    place: &'a dyn Fn(Location) -> String,
    out: &'a mut Formatter<'f>,
    functions: Names,
    variables: Names,
    uniforms: Names,
    samplers: Names,
    /// The types and the texts of the values of the function that is being printed.
    types: &'a [Type],
    values: Names,
    depth: usize,
    last_place: String,
}

impl<'a, 'f> Printer<'a, 'f> {
    fn new(program: &'a Program, place: &'a dyn Fn(Location) -> String, out: &'a mut Formatter<'f>) -> Self {
        Self {
            program,
            place,
            out,
            functions: Names::new("fn#", program.functions.iter().map(|function| (None, &*function.name))),
            variables: Names::new(
                "temp#",
                program.variables.iter().map(|variable| (variable.owner, &*variable.name)),
            ),
            uniforms: Names::new("uniform#", program.uniforms.iter().map(|uniform| (None, &*uniform.name))),
            samplers: Names::new("sampler#", program.samplers.iter().map(|sampler| (None, &*sampler.name))),
            types: &[],
            values: Names::default(),
            depth: 0,
            last_place: String::new(),
        }
    }

    fn program(&mut self) -> fmt::Result {
        let program = self.program;
        for (index, uniform) in program.uniforms.iter().enumerate() {
            write!(
                self.out,
                "uniform {}: {}",
                self.uniforms.get(index),
                array_type(uniform.ty, uniform.len)
            )?;
            match uniform.bounds {
                Some((low, high)) => writeln!(self.out, " in {low:?}..={high:?}")?,
                None => writeln!(self.out)?,
            }
        }
        for (index, sampler) in program.samplers.iter().enumerate() {
            writeln!(self.out, "sampler {}: {}", self.samplers.get(index), sampler.shape.sampler_type())?;
        }
        for (index, table) in program.tables.iter().enumerate() {
            let items = list(table.words.iter().map(|&bits| literal(table.ty, bits)));
            writeln!(self.out, "table#{index} = [{items}]")?;
        }
        for (name, encoding) in program.outputs() {
            writeln!(self.out, "output {name}: {encoding:?}")?;
        }

        let mut owned = FxHashMap::<Option<FunctionId>, Vec<usize>>::default();
        for (index, variable) in program.variables.iter().enumerate() {
            owned.entry(variable.owner).or_default().push(index);
        }
        self.declare(&owned.remove(&None).unwrap_or_default())?;
        for (id, function) in (0..).map(FunctionId).zip(&program.functions) {
            writeln!(self.out)?;
            self.function(id, function, &owned.remove(&Some(id)).unwrap_or_default())?;
        }
        Ok(())
    }

    fn declare(&mut self, variables: &[usize]) -> fmt::Result {
        for &index in variables {
            let Variable { ty, len, .. } = self.program.variables[index];
            self.line(&format!("var {}: {}", self.variables.get(index), array_type(ty, len)), None)?;
        }
        Ok(())
    }

    fn function(&mut self, id: FunctionId, function: &'a Function, locals: &[usize]) -> fmt::Result {
        self.types = &function.types;
        self.values = value_texts(function);
        self.last_place.clear();
        let parameters: Vec<Value> = (0..function.parameters).map(Value).collect();
        let name = self.functions.get(id.index());
        let results = list(function.results.iter().map(Type::to_string));
        self.line(&format!("fn {name}({}) -> ({results}) {{", self.declared(&parameters)), None)?;
        self.depth += 1;
        self.declare(locals)?;
        self.depth -= 1;
        self.block(&function.body)?;
        self.line("}", None)
    }

    fn line(&mut self, text: &str, location: Option<Location>) -> fmt::Result {
        let text = format!("{}{text}", "    ".repeat(self.depth.min(MAX_INDENT)));
        let place = location.map(self.place).unwrap_or_default();
        if place.is_empty() || place == self.last_place {
            return writeln!(self.out, "{text}");
        }
        writeln!(self.out, "{text:PLACE_COLUMN$} // {place}")?;
        self.last_place = place;
        Ok(())
    }

    fn block(&mut self, block: &Block) -> fmt::Result {
        self.depth += 1;
        for (stmt, location) in block.located() {
            self.stmt(stmt, location)?;
        }
        self.depth -= 1;
        Ok(())
    }

    fn stmt(&mut self, stmt: &Stmt, location: Option<Location>) -> fmt::Result {
        if let Some(text) = self.first_line(stmt) {
            self.line(&text, location)?;
        }
        match stmt {
            Stmt::If { then, otherwise, .. } => {
                self.block(then)?;
                if !otherwise.is_empty() {
                    self.line("} else {", None)?;
                    self.block(otherwise)?;
                }
            }
            Stmt::Loop(repeat) => self.inside_loop(repeat)?,
            Stmt::Breakable(block) => self.block(block)?,
            _ => return Ok(()),
        }
        self.line("}", None)
    }

    fn inside_loop(&mut self, repeat: &Loop) -> fmt::Result {
        self.block(&repeat.test)?;
        if let Some(condition) = repeat.condition {
            self.line(&format!("}} while {} {{", self.value(condition)), None)?;
        } else if !repeat.test.is_empty() {
            self.line("} while true {", None)?;
        }
        self.block(&repeat.body)?;
        if !repeat.step.is_empty() {
            self.line("} step {", None)?;
            self.block(&repeat.step)?;
        }
        Ok(())
    }

    /// All of a simple statement, and the opening of one that has blocks. A constant has no line.
    fn first_line(&self, stmt: &Stmt) -> Option<String> {
        Some(match stmt {
            Stmt::Let(value, expr) => format!("{} = {}", self.declared(&[*value]), self.expr(expr)?),
            Stmt::Store { variable, element, value } => {
                format!("{} = {}", self.element(*variable, *element), self.value(*value))
            }
            Stmt::Sample { sampler, lookup, results } => {
                format!(
                    "{} = {}",
                    self.values(results),
                    self.lookup(self.samplers.get(sampler.index()), lookup)
                )
            }
            Stmt::Call { function, arguments, results } => {
                let call =
                    format!("call {}({})", self.functions.get(function.index()), self.values(arguments));
                if results.is_empty() { call } else { format!("{} = {call}", self.values(results)) }
            }
            Stmt::If { condition, .. } => format!("if {} {{", self.value(*condition)),
            Stmt::Loop(_) => "loop {".into(),
            Stmt::Breakable(_) => "breakable {".into(),
            Stmt::Break => "break".into(),
            Stmt::Continue => "continue".into(),
            Stmt::Return(values) if values.is_empty() => "return".into(),
            Stmt::Return(values) => format!("return {}", self.values(values)),
            Stmt::Discard => "discard".into(),
        })
    }

    fn expr(&self, expr: &Expr) -> Option<String> {
        Some(match expr {
            Expr::Const(_) => return None,
            Expr::Input(input) => format!("input {input:?}"),
            Expr::Uniform(id, component) => {
                let name = self.uniforms.get(id.index());
                let is_scalar = self.program.uniforms.get(id.index()).is_some_and(|uniform| uniform.len == 1);
                if is_scalar { format!("uniform {name}") } else { format!("uniform {name}[{component}]") }
            }
            Expr::Load(variable, element) => self.element(*variable, *element),
            Expr::Table(table, index) => format!("table#{}[{}]", table.0, self.value(*index)),
            Expr::TextureSide(sampler, axis, level) => {
                format!("side {axis} of {} level {}", self.samplers.get(sampler.index()), self.value(*level))
            }
            Expr::Op(op, operands) => format!("{op:?} {}", self.values(operands)),
        })
    }

    fn lookup(&self, sampler: &str, lookup: &Lookup) -> String {
        let (uv, level, offset) = match lookup {
            Lookup::Texel { xy, level } => {
                return format!("fetch {sampler} at ({}) level {}", self.values(xy), self.value(*level));
            }
            Lookup::Filtered { uv, level, offset } => (uv, level, offset),
        };
        let mut text = format!("sample {sampler} at ({})", self.values(uv));
        match level {
            Level::Implicit { bias: None } => {}
            Level::Implicit { bias: Some(bias) } => text += &format!(" bias {}", self.value(*bias)),
            Level::Exact(level) => text += &format!(" level {}", self.value(*level)),
            Level::Gradient { dx, dy } => {
                text += &format!(" dx ({}) dy ({})", self.values(dx), self.values(dy))
            }
        }
        if *offset != [0; 3] {
            text += &format!(" offset ({})", list(offset.iter().take(uv.len()).map(i32::to_string)));
        }
        text
    }

    fn element(&self, id: VariableId, element: Element) -> String {
        let name = self.variables.get(id.index());
        let is_scalar = self.program.variables.get(id.index()).is_some_and(|variable| variable.len == 1);
        match element {
            Element::At(0) if is_scalar => name.to_owned(),
            Element::At(at) => Variable::element_name(name, at),
            Element::Indexed(index) => Variable::element_name(name, self.value(index)),
        }
    }

    fn value(&self, value: Value) -> &str {
        self.values.get(value.index())
    }

    fn values(&self, values: &[Value]) -> String {
        list(values.iter().map(|&value| self.value(value).to_owned()))
    }

    /// Values with their types.
    fn declared(&self, values: &[Value]) -> String {
        list(values.iter().map(|&value| match self.types.get(value.index()) {
            Some(ty) => format!("{}: {ty}", self.value(value)),
            None => "?".into(),
        }))
    }
}

/// What stands for each of a function's values where it is used.
fn value_texts(function: &Function) -> Names {
    // A value that has several names goes by its first.
    let mut names = vec![""; function.types.len()];
    for binding in function.bindings.iter().rev() {
        if let Some(name) = names.get_mut(binding.value.index()) {
            *name = &binding.name;
        }
    }
    let Names(mut texts) = Names::new("", names.iter().map(|&name| (None, name)));
    texts.iter_mut().for_each(|text| text.insert(0, '%'));
    walk(&function.body, &mut |stmt| {
        if let Stmt::Let(value, Expr::Const(bits)) = stmt
            && let Some(&ty) = function.types.get(value.index())
        {
            texts[value.index()] = literal(ty, *bits);
        }
    });
    Names(texts)
}

fn literal(ty: Type, bits: u32) -> String {
    match ty {
        Type::F32 => format!("{:?}", f32::from_bits(bits)),
        Type::I32 => (bits as i32).to_string(),
        Type::U32 => format!("{bits}u"),
        Type::Bool => (bits != 0).to_string(),
    }
}

fn array_type(ty: Type, len: u32) -> String {
    if len == 1 { ty.to_string() } else { format!("[{ty}; {len}]") }
}

fn list(items: impl Iterator<Item = String>) -> String {
    items.collect::<Vec<_>>().join(", ")
}
