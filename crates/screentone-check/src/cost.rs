//! Bounds the number of operations that one pixel can take.
//!
//! The program is interpreted on intervals. A branch costs as much as its dearer side. A loop is first *skimmed* to
//! find its trip count: it is run iteration by iteration, without entering what is nested in it, until it must have
//! ended. Its body is then costed once, and multiplied by that count.

use std::rc::Rc;

use rustc_hash::FxHashMap;
use screentone_ir::{Control, Expr, Function, Loop, Stmt, Type, Valid, Value, Variable, continues};

use crate::bounds::Bounds;

/// The statements and variables that the analysis may visit, which holds it to a fraction of a second.
const FUEL: usize = 16_000_000;

/// A bound that holds at every pixel and time, and for every value that the controls take. `None` if some
/// loop has no bound that can be found.
pub fn operations<'a>(program: &Valid, controls: impl IntoIterator<Item = &'a Control>) -> Option<u64> {
    let sliders: FxHashMap<&str, _> =
        controls.into_iter().filter_map(|control| Some((control.name.as_str(), control.slider?))).collect();
    let uniforms = program.uniforms.iter().map(|uniform| match sliders.get(uniform.name.as_str()) {
        Some(slider) if uniform.ty == Type::F32 => {
            Bounds((slider.min as f32).into(), (slider.max as f32).into())
        }
        Some(slider) => Bounds(slider.min.floor(), slider.max.ceil()),
        None => Bounds::ANY,
    });
    let mut locals = vec![Vec::new(); program.functions.len()];
    for (index, variable) in program.variables.iter().enumerate() {
        if let Some(owner) = variable.owner {
            locals[owner.index()].push(index);
        }
    }
    let mut run = Run {
        program,
        uniforms: uniforms.collect(),
        locals,
        variables: vec![Bounds::ZERO; program.variables.len()],
        written: FxHashMap::default(),
        fuel: FUEL,
    };
    let entry = &program.functions[program.entry().index()];
    let cost = stacker::grow(Valid::STACK_BYTES, || run.block(&entry.body, &mut Call::new(entry)))?;
    let globals = program.variables.iter().filter(|variable| variable.owner.is_none());
    cost.checked_add(run.clearing(program.entry().index()) + globals.map(elements).sum::<u64>())
}

/// Returns the cost of writing a whole variable. An array lies in memory, but a scalar is only a name for a value.
fn elements(variable: &Variable) -> u64 {
    if variable.len > 1 { variable.len.into() } else { 0 }
}

struct Call<'a> {
    function: &'a Function,
    values: Vec<Bounds>,
}

impl<'a> Call<'a> {
    fn new(function: &'a Function) -> Self {
        Self { function, values: vec![Bounds::ANY; function.types.len()] }
    }

    fn get(&self, value: Value) -> Bounds {
        self.values[value.index()]
    }
}

struct Run<'a> {
    program: &'a Valid,
    uniforms: Vec<Bounds>,
    /// Each function's variables.
    locals: Vec<Vec<usize>>,
    /// An array has one interval for all its elements.
    variables: Vec<Bounds>,
    /// The variables that a block may write, by its address.
    written: FxHashMap<*const [Stmt], Rc<[usize]>>,
    fuel: usize,
}

impl Run<'_> {
    fn spend(&mut self, fuel: usize) -> Option<()> {
        self.fuel = self.fuel.checked_sub(fuel)?;
        Some(())
    }

    /// The cost of setting a function's arrays to zero.
    fn clearing(&self, function: usize) -> u64 {
        self.locals[function].iter().map(|&at| elements(&self.program.variables[at])).sum()
    }

    fn written(&mut self, block: &[Stmt]) -> Option<Rc<[usize]>> {
        let key = std::ptr::from_ref(block);
        if !self.written.contains_key(&key) {
            let program = self.program;
            let mut all = Vec::new();
            for stmt in block {
                match stmt {
                    Stmt::Store { variable, .. } => all.push(variable.index()),
                    Stmt::Call { function, .. } => {
                        let written = self.written(&program.functions[function.index()].body)?;
                        all.extend(written.iter().filter(|&&at| program.variables[at].owner.is_none()));
                    }
                    _ => {
                        for inner in stmt.blocks() {
                            all.extend(self.written(inner)?.iter());
                        }
                    }
                }
            }
            all.sort_unstable();
            all.dedup();
            self.written.insert(key, all.into());
        }
        let written = self.written[&key].clone();
        self.spend(1 + written.len())?;
        Some(written)
    }

    /// Drops what is known of each variable that the block may write, to allow for any part of it having run.
    fn forget(&mut self, block: &[Stmt]) -> Option<()> {
        for &at in self.written(block)?.iter() {
            self.variables[at] = Bounds::ANY;
        }
        Some(())
    }

    fn save(&self, variables: &[usize]) -> Vec<Bounds> {
        variables.iter().map(|&at| self.variables[at]).collect()
    }

    /// Runs a statement that only sets a value or a variable.
    fn assign(&mut self, stmt: &Stmt, call: &mut Call) {
        match stmt {
            Stmt::Let(value, expr) => {
                let ty = call.function.types[value.index()];
                call.values[value.index()] = match expr {
                    Expr::Const(bits) => Bounds::from_bits(*bits, ty),
                    Expr::Uniform(uniform, _) => self.uniforms[uniform.index()],
                    Expr::Load(variable, _) => self.variables[variable.index()],
                    Expr::Op(op, operands) => {
                        let operand =
                            |at: usize| operands.get(at).map_or(Bounds::ANY, |&value| call.get(value));
                        Bounds::apply(*op, ty, [0, 1, 2].map(operand))
                    }
                    _ => Bounds::ANY,
                };
            }
            Stmt::Store { variable, value, .. } => {
                let old = &mut self.variables[variable.index()];
                let new = call.get(*value);
                *old = if self.program.variables[variable.index()].len == 1 { new } else { old.hull(new) };
            }
            _ => {}
        }
    }

    /// Returns the block's cost. It carries on past a jump, which can only overestimate.
    fn block(&mut self, block: &[Stmt], call: &mut Call) -> Option<u64> {
        self.spend(block.len())?;
        block.iter().try_fold(0u64, |sum, stmt| sum.checked_add(self.stmt(stmt, call)?))
    }

    fn stmt(&mut self, stmt: &Stmt, call: &mut Call) -> Option<u64> {
        let alone = std::slice::from_ref(stmt);
        match stmt {
            Stmt::If { condition, then, otherwise } => match call.get(*condition).truth() {
                Some(truth) => self.block(if truth { then } else { otherwise }, call),
                None => {
                    let written = self.written(alone)?;
                    let mut other = self.save(&written);
                    let first = self.block(then, call)?;
                    for (&at, saved) in written.iter().zip(&mut other) {
                        std::mem::swap(&mut self.variables[at], saved);
                    }
                    let second = self.block(otherwise, call)?;
                    for (&at, after_first) in written.iter().zip(other) {
                        self.variables[at] = self.variables[at].hull(after_first);
                    }
                    Some(first.max(second))
                }
            },
            Stmt::Call { function, arguments, .. } => {
                let mut inner = Call::new(&self.program.functions[function.index()]);
                self.spend(inner.values.len() + self.locals[function.index()].len())?;
                for (parameter, &argument) in inner.values.iter_mut().zip(arguments) {
                    *parameter = call.get(argument);
                }
                for &at in &self.locals[function.index()] {
                    self.variables[at] = Bounds::ZERO;
                }
                let cost = self.block(&inner.function.body, &mut inner);
                self.forget(alone).and(cost)?.checked_add(self.clearing(function.index()))
            }
            Stmt::Loop(repeat) => {
                let written = self.written(alone)?;
                let cost = self.repeat(repeat, &written, call);
                self.forget(alone).and(cost)
            }
            Stmt::Breakable(inner) => {
                let cost = self.block(inner, call);
                self.forget(alone).and(cost)
            }
            Stmt::Store { variable, .. } => {
                self.assign(stmt, call);
                Some(elements(&self.program.variables[variable.index()]).min(1))
            }
            _ => {
                self.assign(stmt, call);
                Some(
                    matches!(stmt, Stmt::Let(_, Expr::Op(..) | Expr::Table(..)) | Stmt::Sample { .. }).into(),
                )
            }
        }
    }

    fn repeat(&mut self, repeat: &Loop, written: &[usize], call: &mut Call) -> Option<u64> {
        let mut seen = self.save(written);
        let mut passes = 0u64;
        let skips = continues(&repeat.body);
        loop {
            self.spend(1 + written.len())?;
            for (&at, seen) in written.iter().zip(&mut seen) {
                *seen = seen.hull(self.variables[at]);
            }
            let has_left = self.skim(&repeat.test, call)?;
            if has_left || repeat.condition.is_some_and(|value| call.get(value).truth() == Some(false)) {
                break;
            }
            passes += 1;
            let has_left =
                if skips { self.forget(&repeat.body).map(|()| false) } else { self.skim(&repeat.body, call) };
            if has_left? || self.skim(&repeat.step, call)? {
                break;
            }
        }
        // The loop is costed once, with each variable spanning every value that it took in any iteration.
        for (&at, seen) in written.iter().zip(seen) {
            self.variables[at] = seen;
        }
        let test = self.block(&repeat.test, call)?;
        let body = self.block(&repeat.body, call)?;
        if skips {
            self.forget(&repeat.body)?;
        }
        let pass = [test, body, self.block(&repeat.step, call)?].into_iter().try_fold(1, u64::checked_add)?;
        pass.checked_mul(passes)?.checked_add(test)
    }

    /// Runs a block without costing it, and returns whether it is sure to leave its loop.
    fn skim(&mut self, block: &[Stmt], call: &mut Call) -> Option<bool> {
        self.spend(block.len())?;
        for stmt in block {
            match stmt {
                Stmt::Break | Stmt::Return(_) => return Some(true),
                Stmt::If { condition, then, otherwise } if let Some(truth) = call.get(*condition).truth() => {
                    if self.skim(if truth { then } else { otherwise }, call)? {
                        return Some(true);
                    }
                }
                Stmt::Let(..) | Stmt::Store { .. } => self.assign(stmt, call),
                _ => self.forget(std::slice::from_ref(stmt))?,
            }
        }
        Some(false)
    }
}
