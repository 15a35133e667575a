//! Branches, calls and exits, as changes to the mask of running lanes.
//!
//! A lane that breaks, continues or returns sets the flag of its [`Target`] and stops running. Flags are
//! ordinary cells, so after any construct the mask is the lanes that entered less those flagged.

use screentone_ir::{Block, FunctionId, Location, Stmt, Valid};

use super::cells::{Cell, State, choose};
use super::lane::Lane;
use super::{Call, Lowering, MAX_NODES, zero};
use crate::kernel::RegionKind;

/// A block can be both a loop's and an iteration's, and the pixel is one more.
pub const MAX_TARGETS: usize = 2 * Valid::MAX_NESTING as usize + 1;
/// Work is worth a test and a branch to skip from about this many primitives.
pub const GUARD_COST: u64 = 12;
/// Guards over the rest of a block nest, and each takes stack here.
const MAX_REST_GUARDS: u32 = 24;

/// A construct that lanes can leave early, to wait at its end for the others.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Target {
    Pixel,
    Function,
    Breakable,
    Iteration,
}

/// What some statements did, seen from outside them.
pub struct Outcome<'k> {
    pub changes: Vec<(Cell, State<'k>)>,
    /// Whether any lane can reach their end.
    pub reaches_end: bool,
}

impl<'k> Lowering<'k> {
    pub(super) fn block(&mut self, block: &Block) {
        self.rest_of(block, 0);
    }

    /// Lowers a block from the statement at `first` on. Once some lanes may have left, the rest gets a guard, so that
    /// it is skipped if all have.
    fn rest_of(&mut self, block: &Block, first: usize) {
        for (index, stmt) in block.iter().enumerate().skip(first) {
            if self.mask.is(false) || self.builder.size() > MAX_NODES {
                return;
            }
            let before = self.mask;
            self.stmt(stmt, block.location(index));
            let rest = &block[index + 1..];
            if !self.mask.is(before)
                && self.rest_guards < MAX_REST_GUARDS
                && self.analysis.costs(rest, GUARD_COST)
            {
                self.rest_guards += 1;
                self.guarded(|this| this.rest_of(block, index + 1));
                self.rest_guards -= 1;
                return;
            }
        }
    }

    pub(super) fn stmt(&mut self, stmt: &Stmt, location: Option<Location>) {
        match stmt {
            Stmt::Let(value, expr) => self.define(*value, expr),
            Stmt::Store { variable, element, value } => self.store(*variable, *element, self.value(*value)),
            Stmt::Sample { sampler, lookup, results } => {
                for (result, channel) in results.iter().zip(self.sample(*sampler, lookup, results[0])) {
                    self.call.values[result.index()] = channel;
                }
            }
            Stmt::Call { function, arguments, results } => {
                let arguments = arguments.iter().map(|&argument| self.value(argument)).collect();
                for (result, returned) in results.iter().zip(self.inline(*function, arguments)) {
                    self.call.values[result.index()] = returned;
                }
            }
            Stmt::If { condition, then, otherwise } => self.branch(self.value(*condition), then, otherwise),
            Stmt::Loop(repeat) => self.repeat(repeat, location),
            Stmt::Breakable(block) => self.target(Target::Breakable, |this| this.block(block)),
            Stmt::Break => self.leave(Target::Breakable, self.builder.lane(true)),
            Stmt::Continue => self.leave(Target::Iteration, self.builder.lane(true)),
            Stmt::Return(values) => self.finish_call(values.iter().map(|&value| self.value(value)).collect()),
            Stmt::Discard => {
                self.write(self.discarded, self.builder.lane(true));
                let unneeded =
                    if self.analysis.derives { self.mask.whole_quads() } else { self.builder.lane(true) };
                self.leave(Target::Pixel, unneeded);
            }
        }
    }

    /// The flag of the innermost such target.
    pub(super) fn flag(&self, target: Target) -> Cell {
        self.targets.iter().rposition(|&open| open == target).expect("the validator checks every exit")
    }

    /// Sends the running lanes for which `condition` holds to the end of the innermost such target.
    pub(super) fn leave(&mut self, target: Target, condition: Lane<'k>) {
        if !condition.is(false) {
            let state = State { active: Some(self.builder.lane(false)), full: Some(condition) };
            self.cells.update(self.flag(target), self.mask, state);
            self.mask =
                if condition.is(true) { self.builder.lane(false) } else { self.mask.and_not(condition) };
        }
    }

    /// Runs `body` in `lanes` alone, and undoes it.
    fn scope(&mut self, lanes: Lane<'k>, body: impl FnOnce(&mut Self)) -> Outcome<'k> {
        let outer = std::mem::replace(&mut self.mask, lanes);
        self.cells.open(Some(lanes));
        body(self);
        let reaches_end = !std::mem::replace(&mut self.mask, outer).is(false);
        Outcome { changes: self.cells.close(), reaches_end }
    }

    /// As [`Self::scope`], with the work skipped when `lanes` is empty.
    fn skippable(&mut self, lanes: Lane<'k>, body: impl FnOnce(&mut Self)) -> Outcome<'k> {
        let region = self.builder.open();
        let mut outcome = self.scope(lanes, body);
        self.builder.close(RegionKind::Guard(lanes.node));
        for (_, State { active, full }) in &mut outcome.changes {
            *active = active.map(|lane| lane.after(region));
            *full = full.map(|lane| lane.after(region));
        }
        outcome
    }

    /// Runs `body`, skipping it when no lane is running.
    pub(super) fn guarded(&mut self, body: impl FnOnce(&mut Self)) {
        if self.mask.is(true) {
            body(self);
        } else if !self.mask.is(false) {
            let outcome = self.skippable(self.mask, body);
            self.commit(outcome);
        }
    }

    /// Applies to the cells what all the running lanes did, and stops those that left.
    pub(super) fn commit(&mut self, outcome: Outcome<'k>) {
        let entered = self.mask;
        for (cell, mut state) in outcome.changes {
            if let Some(left) = state.full.filter(|_| cell < MAX_TARGETS) {
                self.mask = self.mask.and_not(left);
                state.active = Some(self.builder.lane(false));
            }
            self.cells.update(cell, entered, state);
        }
        if !outcome.reaches_end {
            self.mask = self.builder.lane(false);
        }
    }

    /// Runs `body`, and then gathers the lanes that left to its end.
    pub(super) fn target(&mut self, target: Target, body: impl FnOnce(&mut Self)) {
        let outcome = self.enclose(target, body);
        self.commit(outcome);
    }

    /// As [`Self::target`], but it returns what `body` did without committing it.
    fn enclose(&mut self, target: Target, body: impl FnOnce(&mut Self)) -> Outcome<'k> {
        let flag = self.targets.len();
        self.targets.push(target);
        let mut changes = self.scope(self.mask, body).changes;
        self.targets.pop();
        changes.retain(|&(cell, _)| cell != flag);
        changes.iter_mut().for_each(|(_, state)| state.active = state.full);
        Outcome { changes, reaches_end: true }
    }

    /// If-conversion: each arm runs under its own mask, and each cell that either wrote becomes a select between them.
    /// A costly arm is also guarded, so that it is skipped when no lane takes it.
    fn branch(&mut self, condition: Lane<'k>, then: &Block, otherwise: &Block) {
        if let Some(bits) = condition.bits() {
            return self.block(if bits == 0 { otherwise } else { then });
        }
        let arms = [(self.mask & condition, then), (self.mask.and_not(condition), otherwise)];
        let [yes, no] = arms.map(|(lanes, block)| {
            let run = |this: &mut Self| this.block(block);
            if self.analysis.costs(block, GUARD_COST) {
                self.skippable(lanes, run)
            } else {
                self.scope(lanes, run)
            }
        });

        let mut cells: Vec<Cell> = yes.changes.iter().chain(&no.changes).map(|&(cell, _)| cell).collect();
        cells.sort_unstable();
        cells.dedup();
        let merge = |cell| {
            let before = State { active: self.cells.read(cell), full: self.cells.read(cell) };
            let [(yes_active, yes_full), (no_active, no_full)] = [&yes, &no].map(|arm| {
                let changed = arm.changes.binary_search_by_key(&cell, |&(cell, _)| cell);
                let state = changed.map_or(before, |at| arm.changes[at].1);
                (state.active.filter(|_| arm.reaches_end), state.full)
            });
            let full = choose(condition, yes_full, no_full);
            let active = if yes.reaches_end || no.reaches_end {
                choose(condition, yes_active, no_active)
            } else {
                full
            };
            (cell, State { active, full })
        };
        let changes = cells.into_iter().map(merge).collect();
        self.commit(Outcome { changes, reaches_end: yes.reaches_end || no.reaches_end });
    }

    /// Runs a function in the running lanes and returns its results.
    pub(super) fn inline(&mut self, id: FunctionId, mut values: Vec<Lane<'k>>) -> Vec<Lane<'k>> {
        let function = &self.program.functions[id.index()];
        let locals = &self.analysis.function(id).locals;
        let zeros = || function.results.iter().map(|&ty| zero(self.builder, ty)).collect::<Vec<_>>();
        let mut results = zeros();
        let implied = zeros();
        values.resize(function.types.len(), self.builder.lane(0));
        let caller = std::mem::replace(&mut self.call, Call { function: id, values });
        let mut outcome = self.enclose(Target::Function, |this| {
            locals.iter().for_each(|&local| this.clear(local));
            this.block(&function.body);
            if !this.mask.is(false) {
                this.finish_call(implied);
            }
        });
        self.call = caller;

        let own = &self.function_cells[id.index()];
        for (cell, state) in outcome.changes.extract_if(.., |(cell, _)| own.contains(cell)) {
            if let (Some(result), Some(value)) = (results.get_mut(cell - own.start), state.full) {
                *result = value;
            }
        }
        self.commit(outcome);
        results
    }

    fn finish_call(&mut self, results: Vec<Lane<'k>>) {
        for (cell, result) in self.function_cells[self.call.function.index()].clone().zip(results) {
            self.write(cell, result);
        }
        self.leave(Target::Function, self.builder.lane(true));
    }
}
