//! Loops: unrolled where the count is known and small, and otherwise run until no lane is left.

use screentone_ir::{Element, Expr, Loop, Stmt, continues};

use super::analysis::{Effects, breaks};
use super::cells::{Cell, State};
use super::flow::{Outcome, Target};
use super::lane::Lane;
use super::{Lowering, Storage};
use crate::kernel::RegionKind;

/// The most primitives that all copies of an unrolled body may come to.
const UNROLLED_SIZE: u64 = 2_400;
/// The same where lanes can leave early: a real loop stops once all have, and copies do not.
const UNROLLED_SIZE_WITH_EXITS: u64 = 100;
const MAX_UNROLLED_TRIPS: u64 = 64;
/// Past this many nodes a kernel is slow enough to compile without more copies.
const MAX_NODES_TO_UNROLL: u32 = 200_000;

impl<'k> Lowering<'k> {
    /// The test comes once before the loop and then ends each iteration, so no pass is wasted on it.
    pub(super) fn repeat(&mut self, repeat: &Loop) {
        let effects = self.analysis.effects([&repeat.test, &repeat.body, &repeat.step].into_iter().flatten());
        self.target(Target::Breakable, |this| {
            let entered = this.mask;
            this.test(repeat);
            if let Some(trips) = this.mask.is(entered).then(|| this.trips(repeat, &effects)).flatten() {
                this.copies *= trips;
                for _ in 0..trips {
                    this.unrolled_steps += 1;
                    this.iteration(repeat);
                }
                this.copies /= trips;
            }
            this.guarded(|this| this.cycle(repeat, &effects));
        });
    }

    fn test(&mut self, repeat: &Loop) {
        for stmt in &repeat.test {
            if !self.mask.is(false) {
                self.stmt(stmt);
            }
        }
        if let Some(condition) =
            repeat.condition.filter(|_| !self.mask.is(false)).map(|value| self.value(value))
        {
            self.leave(
                Target::Breakable,
                condition.bits().map_or_else(|| !condition, |bits| condition.with(bits == 0)),
            );
        }
    }

    fn iteration(&mut self, repeat: &Loop) {
        if self.step_limit.is_some() && !self.mask.is(false) {
            self.write(self.steps, self.read(self.steps).int_add(1));
            self.leave(Target::Pixel, self.out_of_steps());
        }
        if continues(&repeat.body) {
            self.target(Target::Iteration, |this| this.block(&repeat.body));
        } else {
            self.block(&repeat.body);
        }
        self.block(&repeat.step);
        self.test(repeat);
    }

    pub(super) fn out_of_steps(&self) -> Lane<'k> {
        let over = |limit: u32| self.builder.lane(limit).unsigned_lt(self.read(self.steps));
        self.step_limit.map_or(self.builder.lane(false), over)
    }

    /// The cells that statements with these effects may write, other than the flags of targets inside them.
    fn written_cells(&self, effects: &Effects) -> Vec<Cell> {
        let mut cells = Vec::new();
        for variable in &effects.stores {
            if let Storage::Cells(first) = self.storage[variable.index()] {
                cells.extend((first..).take(self.program.variables[variable.index()].len as usize));
            }
        }
        if effects.returns {
            let function = self.call.function.index();
            cells.extend(
                self.function_cells[function].clone().take(self.program.functions[function].results.len()),
            );
            cells.push(self.flag(Target::Function));
        }
        if effects.discards || self.step_limit.is_some() {
            cells.extend([self.discarded, self.steps, self.flag(Target::Pixel)]);
        }
        cells
    }

    /// How many times the loop runs at most, if that is known and small enough to unroll. It runs the
    /// step and the test alone, with whatever the body writes unknown, until the test folds to false.
    fn trips(&mut self, repeat: &Loop, effects: &Effects) -> Option<u64> {
        let condition = repeat.condition?;
        let is_plain = |stmt: &Stmt| match stmt {
            Stmt::Let(_, Expr::Load(variable, _)) | Stmt::Store { variable, element: Element::At(_), .. } => {
                matches!(self.storage[variable.index()], Storage::Cells(_))
            }
            _ => matches!(stmt, Stmt::Let(..)),
        };
        let plain = repeat.step.iter().chain(&repeat.test).all(is_plain);
        if !plain || !self.builder.optimises() || self.builder.size() > MAX_NODES_TO_UNROLL {
            return None;
        }
        let exits = effects.returns || effects.discards || breaks(&repeat.body);
        let room = if exits { UNROLLED_SIZE_WITH_EXITS } else { UNROLLED_SIZE / self.copies };
        let most = (room / effects.size.max(1)).clamp(1, MAX_UNROLLED_TRIPS);

        self.cells.open(Some(self.mask));
        let unknown = self.written_cells(&self.analysis.effects(&repeat.body));
        let mut trips = None;
        for trip in 1..=most {
            for &cell in &unknown {
                if let Some(value) = self.cells.read(cell).filter(|value| trip == 1 || value.bits().is_some())
                {
                    self.write(cell, self.builder.phi(value).0);
                }
            }
            repeat.step.iter().chain(&repeat.test).for_each(|stmt| self.stmt(stmt));
            if !self.value(condition).is(true) {
                trips = self.value(condition).is(false).then_some(trip);
                break;
            }
        }
        self.cells.close();
        trips
    }

    /// Iterates until every running lane has left.
    fn cycle(&mut self, repeat: &Loop, effects: &Effects) {
        let (builder, entered) = (self.builder, self.mask);
        let outer_steps = std::mem::take(&mut self.unrolled_steps);
        let mut cells = self.written_cells(effects);
        cells.sort_unstable();

        let region = builder.open();
        let (running, running_phi) = builder.phi(entered);
        self.mask = running;
        self.cells.open(None);
        let start = |&cell: &Cell| {
            let first = self.cells.read(cell).unwrap_or_else(|| self.unset_result(cell));
            let [(active, active_phi), (full, full_phi)] = [builder.phi(first), builder.phi(first)];
            // A running lane has not left, so its flags are clear in every pass.
            let active = if cell < super::flow::MAX_TARGETS { first } else { active };
            *self.cells.touch(cell) = State { active: Some(active), full: Some(full) };
            [active_phi, full_phi]
        };
        let phis: Vec<[u32; 2]> = cells.iter().map(start).collect();

        self.iteration(repeat);

        let mut changes = self.cells.close();
        changes.retain(|(cell, _)| cells.binary_search(cell).is_ok());
        builder.set_next(running_phi, self.mask);
        let steps = 1 + std::mem::replace(&mut self.unrolled_steps, outer_steps);
        builder.close(RegionKind::Loop { again: self.mask.node, steps });
        for ((_, state), phis) in changes.iter_mut().zip(phis) {
            for (phi, next) in phis.into_iter().zip([state.active, state.full]) {
                builder.set_next(phi, next.expect("a loop gives each of its cells a value"));
            }
            let last = state.full.map(|value| value.after(region));
            *state = State { active: last, full: last };
        }
        self.mask = entered;
        self.commit(Outcome { changes, reaches_end: false });
    }

    fn unset_result(&self, cell: Cell) -> Lane<'k> {
        let function = self.call.function.index();
        super::zero(
            self.builder,
            self.program.functions[function].results[cell - self.function_cells[function].start],
        )
    }
}
