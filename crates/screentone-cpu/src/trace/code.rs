//! A program as steps that read and write numbered slots.
//!
//! No function calls itself, so each value and each element of a variable can have a slot of its own.

use std::collections::BTreeSet;
use std::ops::Range;

use rustc_hash::FxHashMap;
use screentone_ir::graph::TRUE;
use screentone_ir::{
    Assignment, Block, Element, Expr, FunctionId, Input, Item, Location, Lookup, Note, Op, Operand,
    SamplerId, Stmt, Type, Valid, Value, VariableId,
};

use super::routine::Routine;
use crate::kernel::Kernel;
use crate::lower::{Analysis, Image, Recipe, alone, analyse};

pub type Slot = usize;

/// A slot, and the type of what it holds. A boolean is a mask, with all its bits alike.
pub type Typed = (Slot, Type);

/// The slots of [`Input::X`] and [`Input::Y`] come first.
pub const CENTRE: [Slot; 2] = [0, 1];

pub struct Code<'p> {
    pub program: &'p Valid,
    pub functions: Vec<Function<'p>>,
    pub routines: Vec<Routine>,
    pub slots: usize,
    /// The slots that hold one word for a whole frame.
    pub presets: Vec<(Slot, Preset)>,
    /// The slots of each variable.
    pub variables: Vec<Range<Slot>>,
    pub globals: Vec<VariableId>,
    /// Whether any pixel reads its neighbours.
    pub derives: bool,
    /// One more than the greatest location of any step.
    pub locations: usize,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Preset {
    Const(u32),
    /// One of the frame's inputs.
    Word(u32, Type),
}

pub struct Function<'p> {
    pub id: FunctionId,
    /// It is `None` for one that the author did not write.
    pub location: Option<Location>,
    pub parameters: Range<Slot>,
    pub results: Range<Slot>,
    pub locals: Vec<VariableId>,
    /// The globals that a call of it may write.
    pub stores: Vec<VariableId>,
    pub body: Steps<'p>,
}

pub type Steps<'p> = Vec<(Step<'p>, Option<Location>)>;

pub enum Step<'p> {
    Compute(Compute<'p>),
    Load { to: Slot, variable: VariableId, at: Position },
    Store { variable: VariableId, at: Position, from: Slot },
    Table { to: Typed, words: &'p [u32], index: Typed },
    Call { function: FunctionId, arguments: Vec<Slot>, results: Vec<Slot> },
    If { condition: Slot, arms: [Steps<'p>; 2], effects: Effects },
    Loop(Box<Loop<'p>>),
    Breakable(Steps<'p>),
    Break,
    Continue,
    Return(Vec<Slot>),
    Discard,
    Note(Noted<'p>),
}

pub struct Loop<'p> {
    pub test: Steps<'p>,
    pub condition: Option<Slot>,
    pub body: Steps<'p>,
    pub step: Steps<'p>,
}

#[derive(Clone, Copy)]
pub enum Position {
    At(usize),
    Indexed(Typed),
}

/// A statement that a [`Routine`] does.
pub struct Compute<'p> {
    pub what: Computed<'p>,
    pub routine: usize,
    /// What the routine reads. These are the operands, unless one of those is a product that is fused.
    pub inputs: Vec<Slot>,
    pub operands: Vec<Typed>,
    pub results: Vec<Typed>,
    /// Whether it is a product that a kernel leaves to the sum that uses it.
    pub is_fused: bool,
}

#[derive(Clone, Copy)]
pub enum Computed<'p> {
    Op(Op),
    Sample(SamplerId, &'p Lookup),
    Side,
    /// It is a constant that is NaN, which the compiler made from constants that are not.
    Nan,
    /// It gives a NaN the canonical bits, in place.
    Settle,
}

/// A [`Note`], with slots for its operands.
pub enum Noted<'p> {
    Assign { assignment: &'p Assignment, indices: Vec<Typed>, parts: Vec<Typed> },
    Unset(&'p [VariableId]),
    Index { index: Typed, len: u32 },
}

/// What some steps may do, seen from outside them.
#[derive(Default)]
pub struct Effects {
    pub stores: BTreeSet<VariableId>,
    breaks: bool,
    continues: bool,
    returns: bool,
}

impl Effects {
    /// Whether a lane may go elsewhere than to the next step.
    pub fn escape(&self) -> bool {
        self.breaks || self.continues || self.returns
    }

    fn add(&mut self, inner: &Self) {
        self.stores.extend(&inner.stores);
        self.breaks |= inner.breaks;
        self.continues |= inner.continues;
        self.returns |= inner.returns;
    }
}

/// What tells one routine from another, where many statements may share it.
#[derive(PartialEq, Eq, Hash)]
enum Key {
    Op(Op, Vec<(Type, Option<u32>)>),
    Fused(Op, bool),
    Settle,
}

struct Compiler<'p, 'a> {
    code: Code<'p>,
    analysis: Analysis<'a>,
    images: &'a [Option<Image>],
    is_authored: &'a dyn Fn(Location) -> bool,
    uniform_words: Vec<u32>,
    routines: FxHashMap<Key, usize>,
    presets: FxHashMap<Preset, Slot>,
    function: FunctionId,
    /// The slot of each value of that function.
    values: Vec<Slot>,
}

impl<'p> Code<'p> {
    pub fn new(program: &'p Valid, recipe: Recipe, is_authored: &dyn Fn(Location) -> bool) -> Self {
        let analysis = analyse(recipe);
        let mut code = Self {
            program,
            functions: Vec::new(),
            routines: Vec::new(),
            slots: CENTRE.len(),
            presets: Vec::new(),
            variables: Vec::new(),
            globals: analysis.globals.clone(),
            derives: analysis.derives,
            locations: 0,
        };
        code.variables =
            program.variables.iter().map(|variable| code.reserve(variable.len as usize)).collect();
        let mut uniform_words = vec![2];
        for uniform in &program.uniforms {
            uniform_words.push(uniform_words[uniform_words.len() - 1] + uniform.len);
        }
        let mut compiler = Compiler {
            code,
            analysis,
            images: recipe.images,
            is_authored,
            uniform_words,
            routines: FxHashMap::default(),
            presets: FxHashMap::default(),
            function: FunctionId(0),
            values: Vec::new(),
        };
        (0..program.functions.len() as u32).for_each(|id| compiler.add_function(FunctionId(id)));
        compiler.code
    }

    fn reserve(&mut self, count: usize) -> Range<Slot> {
        self.slots += count;
        self.slots - count..self.slots
    }
}

impl<'p> Compiler<'p, '_> {
    fn add_function(&mut self, id: FunctionId) {
        let program = self.code.program;
        let source = &program.functions[id.index()];
        let parameters = self.code.reserve(source.parameters as usize);
        self.function = id;
        self.values = parameters.clone().collect();
        self.values.resize(source.types.len(), 0);
        let mut body = Steps::new();
        self.settle(&Vec::from_iter((0..source.parameters).map(Value)), &mut body);
        let mut effects = Effects::default();
        body.extend(self.block(&source.body, &mut effects));
        let is_global = |variable: &VariableId| program.variables[variable.index()].owner.is_none();
        let function = Function {
            id,
            location: self.authored(source.location),
            parameters,
            results: self.code.reserve(source.results.len()),
            locals: self.analysis.function(id).locals.clone(),
            stores: effects.stores.into_iter().filter(is_global).collect(),
            body,
        };
        self.code.functions.push(function);
    }

    fn authored(&mut self, location: Option<Location>) -> Option<Location> {
        let location = location.filter(|&location| (self.is_authored)(location))?;
        self.code.locations = self.code.locations.max(location.index() + 1);
        Some(location)
    }

    fn block(&mut self, block: &'p Block, effects: &mut Effects) -> Steps<'p> {
        let mut steps = Steps::new();
        for (item, location) in block.items() {
            let location = self.authored(location);
            let mut defined: &[Value] = &[];
            let step = match item {
                Item::Note(note) => location.map(|_| Step::Note(self.note(note))),
                Item::Stmt(Stmt::Let(value, expr)) => {
                    defined = std::slice::from_ref(value);
                    self.define(*value, expr)
                }
                Item::Stmt(stmt) => {
                    match stmt {
                        Stmt::Sample { results, .. } => defined = results,
                        Stmt::Call { results, .. } => defined = results,
                        _ => {}
                    }
                    Some(self.stmt(stmt, effects))
                }
            };
            steps.extend(step.map(|step| (step, location)));
            self.settle(defined, &mut steps);
        }
        steps
    }

    fn stmt(&mut self, stmt: &'p Stmt, effects: &mut Effects) -> Step<'p> {
        let mut inner = Effects::default();
        let step = match stmt {
            Stmt::Let(..) => unreachable!("a definition may need no step, and so is not made here"),
            Stmt::Store { variable, element, value } => {
                inner.stores.insert(*variable);
                Step::Store {
                    variable: *variable,
                    at: self.position(*element),
                    from: self.values[value.index()],
                }
            }
            Stmt::Sample { sampler, lookup, results } => {
                let routine = self.add_routine(&alone::sample(self.images[sampler.index()].as_ref(), lookup));
                Step::Compute(self.compute(
                    Computed::Sample(*sampler, lookup),
                    routine,
                    &lookup.operands(),
                    results,
                ))
            }
            Stmt::Call { function, arguments, results } => {
                inner.stores.extend(&self.code.functions[function.index()].stores);
                let results = results.iter().map(|&result| self.fresh(result).0).collect();
                Step::Call { function: *function, arguments: self.slots(arguments), results }
            }
            Stmt::If { condition, then, otherwise } => {
                let arms = [then, otherwise].map(|arm| self.block(arm, &mut inner));
                effects.add(&inner);
                return Step::If { condition: self.values[condition.index()], arms, effects: inner };
            }
            Stmt::Loop(repeat) => {
                let [test, body, step] =
                    [&repeat.test, &repeat.body, &repeat.step].map(|part| self.block(part, &mut inner));
                inner = Effects { breaks: false, continues: false, ..inner };
                let condition = repeat.condition.map(|condition| self.values[condition.index()]);
                Step::Loop(Box::new(Loop { test, condition, body, step }))
            }
            Stmt::Breakable(block) => {
                let steps = self.block(block, &mut inner);
                inner.breaks = false;
                Step::Breakable(steps)
            }
            Stmt::Break => Step::Break,
            Stmt::Continue => Step::Continue,
            Stmt::Return(values) => Step::Return(self.slots(values)),
            Stmt::Discard => Step::Discard,
        };
        inner.breaks |= matches!(step, Step::Break);
        inner.continues |= matches!(step, Step::Continue);
        inner.returns |= matches!(step, Step::Return(_) | Step::Discard);
        effects.add(&inner);
        step
    }

    /// A value that holds for the whole frame takes no step.
    fn define(&mut self, value: Value, expr: &'p Expr) -> Option<Step<'p>> {
        let ty = self.typed(value).1;
        let operand = match *expr {
            Expr::Const(bits) if ty == Type::F32 && f32::from_bits(bits).is_nan() => {
                let routine =
                    self.add_routine(&alone::operation(Op::Bitcast(Type::U32), &[(ty, Some(bits))]));
                return Some(Step::Compute(self.compute(Computed::Nan, routine, &[], &[value])));
            }
            Expr::Const(bits) => Operand::Const(ty, bits),
            Expr::Input(input) => Operand::Input(input),
            Expr::Uniform(id, component) => Operand::Uniform(id, component),
            Expr::Load(variable, element) => {
                return Some(Step::Load { at: self.position(element), to: self.fresh(value).0, variable });
            }
            Expr::Table(table, index) => {
                let program = self.code.program;
                let words = &program.tables[table.index()].words;
                return Some(Step::Table { to: self.fresh(value), words, index: self.typed(index) });
            }
            Expr::TextureSide(sampler, axis, level) => {
                let routine =
                    self.add_routine(&alone::side(self.images[sampler.index()].as_ref(), axis.into()));
                return Some(Step::Compute(self.compute(Computed::Side, routine, &[level], &[value])));
            }
            Expr::Op(op, ref operands) => return Some(Step::Compute(self.operate(op, operands, value))),
        };
        self.values[value.index()] = self.operand(operand).0;
        None
    }

    fn operate(&mut self, op: Op, operands: &[Value], result: Value) -> Compute<'p> {
        let facts = self.analysis.function(self.function);
        let is_fused = facts.fused[result.index()].is_some();
        if let Some((is_product_first, terms)) = facts.fusion(operands) {
            let routine = self.shared_routine(Key::Fused(op, is_product_first));
            return Compute {
                inputs: self.slots(&terms),
                ..self.compute(Computed::Op(op), routine, operands, &[result])
            };
        }
        // Only these operations give other bits, or take much less time, when an operand is written as a constant.
        let heeds_constants =
            matches!(op, Op::Pow | Op::Min | Op::Max | Op::Clamp | Op::SmoothStep | Op::Mod)
                || (op == Op::Div && self.typed(result).1 != Type::F32);
        let describe = |&operand: &Value| {
            let written = facts.written[operand.index()].filter(|_| heeds_constants);
            (self.typed(operand).1, written.map(f32::to_bits))
        };
        let routine = self.shared_routine(Key::Op(op, operands.iter().map(describe).collect()));
        Compute { is_fused, ..self.compute(Computed::Op(op), routine, operands, &[result]) }
    }

    fn compute(
        &mut self,
        what: Computed<'p>,
        routine: usize,
        operands: &[Value],
        results: &[Value],
    ) -> Compute<'p> {
        Compute {
            what,
            routine,
            inputs: self.slots(operands),
            operands: operands.iter().map(|&operand| self.typed(operand)).collect(),
            results: results.iter().map(|&result| self.fresh(result)).collect(),
            is_fused: false,
        }
    }

    /// Adds a step for each of these values whose bits can be seen.
    fn settle(&mut self, values: &[Value], steps: &mut Steps<'p>) {
        for &value in values {
            if self.analysis.bits.settles(self.function, value) {
                let routine = self.shared_routine(Key::Settle);
                let settle = self.compute(Computed::Settle, routine, &[value], &[]);
                steps.push((Step::Compute(Compute { results: settle.operands.clone(), ..settle }), None));
            }
        }
    }

    fn note(&mut self, note: &'p Note) -> Noted<'p> {
        let mut typed =
            |operands: &[Operand]| operands.iter().map(|&operand| self.operand(operand)).collect();
        match note {
            Note::Assign(assignment) => Noted::Assign {
                assignment,
                indices: typed(&assignment.indices),
                parts: typed(&assignment.parts),
            },
            Note::Unset(variables) => Noted::Unset(variables),
            Note::Index { index, len } => Noted::Index { index: self.operand(*index), len: *len },
        }
    }

    fn operand(&mut self, operand: Operand) -> Typed {
        let (preset, ty) = match operand {
            Operand::Value(value) => return self.typed(value),
            Operand::Input(Input::X) => return (CENTRE[0], Type::F32),
            Operand::Input(Input::Y) => return (CENTRE[1], Type::F32),
            Operand::Input(side) => (Preset::Word((side == Input::Height).into(), Type::F32), Type::F32),
            Operand::Const(Type::Bool, bits) => (Preset::Const(bits * TRUE), Type::Bool),
            Operand::Const(ty, bits) => (Preset::Const(bits), ty),
            Operand::Uniform(id, component) => {
                let ty = self.code.program.uniforms[id.index()].ty;
                (Preset::Word(self.uniform_words[id.index()] + component, ty), ty)
            }
        };
        let slot = *self.presets.entry(preset).or_insert_with(|| {
            let slot = self.code.reserve(1).start;
            self.code.presets.push((slot, preset));
            slot
        });
        (slot, ty)
    }

    fn position(&self, element: Element) -> Position {
        match element {
            Element::At(at) => Position::At(at as usize),
            Element::Indexed(index) => Position::Indexed(self.typed(index)),
        }
    }

    fn typed(&self, value: Value) -> Typed {
        (self.values[value.index()], self.code.program.functions[self.function.index()].types[value.index()])
    }

    fn slots(&self, values: &[Value]) -> Vec<Slot> {
        values.iter().map(|value| self.values[value.index()]).collect()
    }

    fn fresh(&mut self, value: Value) -> Typed {
        self.values[value.index()] = self.code.reserve(1).start;
        self.typed(value)
    }

    fn shared_routine(&mut self, key: Key) -> usize {
        if let Some(&routine) = self.routines.get(&key) {
            return routine;
        }
        let routine = self.add_routine(&match &key {
            Key::Op(op, operands) => alone::operation(*op, operands),
            Key::Fused(op, is_product_first) => alone::fused(*op, *is_product_first),
            Key::Settle => alone::visible_bits(),
        });
        self.routines.insert(key, routine);
        routine
    }

    fn add_routine(&mut self, kernel: &Kernel) -> usize {
        self.code.routines.push(Routine::new(kernel));
        self.code.routines.len() - 1
    }
}
