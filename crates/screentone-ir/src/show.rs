//! Making a program draw one of its variables in place of its colour.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use crate::{
    Block, Element, Expr, Function, FunctionBuilder, FunctionId, Home, Invalid, Item, Location, Loop, Op,
    Operand, Program, Stmt, Symbol, Type, Valid, Value, Variable, VariableId,
};

/// A line of a source, as its front end knows it.
pub trait Line {
    /// Whether a location is on it.
    fn holds(&self, location: Location) -> bool;

    /// If a local that is declared at one location is in scope at another, this is a number that is greater for the
    /// local which hides the others of its name.
    fn rank_in_scope(&self, declared: Location, at: Location) -> Option<u32>;
}

/// Why a variable cannot be shown.
#[derive(Clone, Debug, PartialEq)]
pub enum NotShown {
    /// Nothing on the line can run.
    NoCode,
    /// No variable of that name is live at the line, where these are.
    NotLive(BTreeSet<String>),
    /// The variable has no such part, or that is no scalar or vector. These are the parts that can be shown.
    NoSuchPart(Vec<String>),
    /// The program would pass a limit.
    Invalid(Invalid),
}

/// One scalar of a symbol.
#[derive(Clone, Copy)]
enum Part {
    Element(VariableId, u32),
    Fixed(Operand),
}

impl Valid {
    /// A program whose colour is `name`, as that was when the line last ran. A scalar is grey, and a vector is red,
    /// green and blue. A pixel that never runs the line is transparent black.
    ///
    /// `name` may choose a part, as `hit.normal`, `lights[2]` and `p.xz` do.
    pub fn showing(&self, name: &str, line: &dyn Line) -> Result<Self, NotShown> {
        let mut program = Program { other_outputs: Vec::new(), symbols: Vec::new(), ..Program::clone(self) };
        let first = program.variables.len() as u32;
        let channels = [0, 1, 2, 3].map(|channel| VariableId(first + channel));
        let channel = Variable { name: String::new(), ty: Type::F32, len: 1, owner: None };
        program.variables.extend(std::iter::repeat_n(channel, 4));

        let mut outcome = Err(NotShown::NoCode);
        for (id, function) in (0..).map(FunctionId).zip(&mut program.functions) {
            let source = &self.functions[id.index()];
            let mut is_visible = vec![false; source.types.len()];
            is_visible[..source.parameters as usize].fill(true);
            let products = FxHashMap::default();
            let outcome = &mut outcome;
            let mut copier =
                Copier { program: self, id, function, name, line, channels, is_visible, products, outcome };
            copier.function.body = copier.block(&source.body);
        }
        outcome?;

        let mut entry = FunctionBuilder::new(name, &[], &[Type::F32; 4]);
        let results =
            self.functions[self.entry().index()].results.iter().map(|&ty| entry.fresh(ty)).collect();
        entry.push(Stmt::Call { function: self.entry(), arguments: Vec::new(), results });
        let colour = channels.map(|channel| entry.define(Type::F32, Expr::Load(channel, Element::At(0))));
        entry.push(Stmt::Return(colour.into()));
        program.functions.push(entry.finish());
        program.encoding = crate::Encoding::Display;
        program.validate().map_err(NotShown::Invalid)
    }
}

/// Copies one function, and adds statements that keep the variable wherever the line ends.
struct Copier<'a> {
    program: &'a Valid,
    id: FunctionId,
    function: &'a mut Function,
    name: &'a str,
    line: &'a dyn Line,
    channels: [VariableId; 4],
    is_visible: Vec<bool>,
    /// A product is worked out again to be shown, since another use of it would stop it being fused.
    products: FxHashMap<Value, Expr>,
    /// The best that has come of any place on the line.
    outcome: &'a mut Result<(), NotShown>,
}

impl Copier<'_> {
    fn block(&mut self, block: &Block) -> Block {
        let mut copy = Block::new();
        let mut defined = Vec::new();
        // This is the location of the last item, while that is on the line and the variable has yet to be kept.
        let mut pending = None;
        for (item, location) in block.items() {
            let on_line = location.filter(|&location| self.line.holds(location));
            let leaves = matches!(item, Item::Stmt(stmt) if leaves_the_line(stmt));
            if leaves || on_line.is_none() {
                if let Some(at) = pending.take().or(on_line) {
                    self.keep(at, &mut copy);
                }
            } else {
                pending = on_line;
            }
            let Item::Stmt(stmt) = item else { continue };
            copy.push(self.stmt(stmt), location);
            for &value in results(stmt) {
                self.is_visible[value.index()] = true;
                defined.push(value);
            }
        }
        if let Some(at) = pending {
            self.keep(at, &mut copy);
        }
        for value in defined {
            self.is_visible[value.index()] = false;
        }
        copy
    }

    fn stmt(&mut self, stmt: &Stmt) -> Stmt {
        match stmt {
            Stmt::If { condition, then, otherwise } => {
                Stmt::If { condition: *condition, then: self.block(then), otherwise: self.block(otherwise) }
            }
            Stmt::Loop(repeat) => Stmt::Loop(Box::new(Loop {
                test: self.block(&repeat.test),
                condition: repeat.condition,
                body: self.block(&repeat.body),
                step: self.block(&repeat.step),
            })),
            Stmt::Breakable(block) => Stmt::Breakable(self.block(block)),
            Stmt::Let(value, product @ Expr::Op(Op::Mul, _)) => {
                self.products.insert(*value, product.clone());
                stmt.clone()
            }
            _ => stmt.clone(),
        }
    }

    /// Whether a symbol can be read here. If so, this is greater for the one that hides the others of its name.
    fn rank(&self, symbol: &Symbol, at: Location) -> Option<u64> {
        let rank = match (symbol.owner, symbol.declared) {
            (Some(owner), _) if owner != self.id => return None,
            (None, _) => 0,
            (_, None) => 1,
            (_, Some(declared)) => 2 + u64::from(self.line.rank_in_scope(declared, at)?),
        };
        let is_visible =
            |operand: &Operand| !matches!(operand, Operand::Value(value) if !self.is_visible[value.index()]);
        let has_value =
            |(_, home): &(String, Home)| !matches!(home, Home::Fixed(all) if !all.iter().all(is_visible));
        symbol.columns.iter().all(has_value).then_some(rank)
    }

    /// Appends statements that copy the variable to the channels.
    fn keep(&mut self, at: Location, block: &mut Block) {
        let program = self.program;
        let variable = self.name.split(['.', '[']).next().unwrap_or_default();
        let named = program.symbols.iter().filter(|symbol| symbol.name == variable);
        let ranked = named.filter_map(|symbol| Some((self.rank(symbol, at)?, symbol)));
        let Some((_, symbol)) = ranked.max_by_key(|&(rank, _)| rank) else { return self.list_live(at) };
        let parts = match choose(program, symbol, self.name) {
            Ok(parts) => parts,
            Err(choices) => {
                if self.outcome.is_err() {
                    *self.outcome = Err(NotShown::NoSuchPart(choices));
                }
                return;
            }
        };
        *self.outcome = Ok(());
        let [zero, one] = [0_f32, 1.0].map(|number| Part::Fixed(Operand::Const(Type::F32, number.to_bits())));
        let colour = match parts[..] {
            [grey] => [grey, grey, grey, one],
            _ => [parts[0], parts[1], parts.get(2).copied().unwrap_or(zero), one],
        };
        for (variable, part) in self.channels.into_iter().zip(colour) {
            let mut value = self.read(part, block);
            match self.function.types[value.index()] {
                Type::F32 => {}
                Type::Bool => {
                    let choices = vec![value, self.read(one, block), self.read(zero, block)];
                    value = self.define(Type::F32, Expr::Op(Op::Select, choices), block);
                }
                _ => value = self.define(Type::F32, Expr::Op(Op::Convert(Type::F32), vec![value]), block),
            }
            block.push(Stmt::Store { variable, element: Element::At(0), value }, None);
        }
    }

    fn list_live(&mut self, at: Location) {
        let mut live = match self.outcome {
            Err(NotShown::NoCode) => BTreeSet::new(),
            Err(NotShown::NotLive(live)) => std::mem::take(live),
            _ => return,
        };
        let symbols = self.program.symbols.iter().filter(|symbol| self.rank(symbol, at).is_some());
        live.extend(symbols.map(|symbol| symbol.name.clone()));
        *self.outcome = Err(NotShown::NotLive(live));
    }

    fn read(&mut self, part: Part, block: &mut Block) -> Value {
        let (ty, expr) = match part {
            Part::Element(id, at) => (self.program.variables[id.index()].ty, Expr::Load(id, Element::At(at))),
            Part::Fixed(Operand::Const(ty, bits)) => (ty, Expr::Const(bits)),
            Part::Fixed(Operand::Input(input)) => (Type::F32, Expr::Input(input)),
            Part::Fixed(Operand::Uniform(id, at)) => {
                (self.program.uniforms[id.index()].ty, Expr::Uniform(id, at))
            }
            Part::Fixed(Operand::Value(value)) => match self.products.get(&value) {
                Some(product) => (self.function.types[value.index()], product.clone()),
                None => return value,
            },
        };
        self.define(ty, expr, block)
    }

    fn define(&mut self, ty: Type, expr: Expr, block: &mut Block) -> Value {
        let value = Value(self.function.types.len() as u32);
        self.function.types.push(ty);
        block.push(Stmt::Let(value, expr), None);
        value
    }
}

/// Whether other lines may run before the statement has ended. The variable is then kept before it.
fn leaves_the_line(stmt: &Stmt) -> bool {
    !matches!(stmt, Stmt::Let(..) | Stmt::Store { .. } | Stmt::Sample { .. } | Stmt::Call { .. })
}

fn results(stmt: &Stmt) -> &[Value] {
    match stmt {
        Stmt::Let(value, _) => std::slice::from_ref(value),
        Stmt::Sample { results, .. } => results,
        Stmt::Call { results, .. } => results,
        _ => &[],
    }
}

/// The scalars of the scalar or the vector that `name` chooses, or else the names of all those that the symbol has.
fn choose(program: &Program, symbol: &Symbol, name: &str) -> Result<Vec<Part>, Vec<String>> {
    let mut scalars = Vec::new();
    for (column, home) in &symbol.columns {
        let elements: Vec<Part> = match home {
            Home::Variable(id) => {
                (0..program.variables[id.index()].len).map(|at| Part::Element(*id, at)).collect()
            }
            Home::Fixed(operands) => operands.iter().copied().map(Part::Fixed).collect(),
        };
        let is_array = column.contains("[]");
        let name_of = |at| if is_array { Variable::element_name(column, at) } else { column.clone() };
        scalars.extend(elements.into_iter().enumerate().map(|(at, part)| (name_of(at), part)));
    }
    let find = |wanted: &str| scalars.iter().find(|(own, _)| own == wanted).map(|&(_, part)| part);
    let component = |vector: &str, letter: char| {
        let index = ["xyzw", "rgba", "stpq"].iter().find_map(|letters| letters.find(letter))?;
        find(&format!("{vector}.{}", &"xyzw"[index..=index]))
    };
    let whole: Vec<Part> = "xyzw".chars().map_while(|letter| component(name, letter)).collect();
    let swizzled = name.rsplit_once('.').filter(|(_, letters)| (1..=4).contains(&letters.len()));
    let swizzled = swizzled
        .and_then(|(vector, letters)| letters.chars().map(|letter| component(vector, letter)).collect());
    let chosen = find(name).map(|part| vec![part]).or((whole.len() > 1).then_some(whole)).or(swizzled);
    chosen.ok_or_else(|| {
        let vector_of = |scalar: &'_ str| {
            [".x", ".y", ".z", ".w"]
                .iter()
                .find_map(|letter| scalar.strip_suffix(letter))
                .unwrap_or(scalar)
                .to_owned()
        };
        let mut seen = BTreeSet::new();
        scalars
            .iter()
            .map(|(scalar, _)| vector_of(scalar))
            .filter(|choice| seen.insert(choice.clone()))
            .collect()
    })
}
