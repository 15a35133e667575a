//! Loops: unrolled where the count is known and small, and otherwise run until no lane is left.

use screentone_ir::graph::Rate;
use screentone_ir::{Element, Expr, Location, Loop, Stmt, Value, continues};

use super::analysis::{Effects, breaks};
use super::cells::{Cell, State};
use super::flow::{Outcome, Target};
use super::lane::Lane;
use super::{Lowering, Storage};
use crate::kernel::RegionKind;

/// The most primitives that all copies of an unrolled body may come to.
const UNROLLED_SIZE: u64 = 4_000;
/// The same where lanes can leave early: a real loop stops once all have, and copies do not.
const UNROLLED_SIZE_WITH_EXITS: u64 = 100;
/// A loop this small makes two iterations in a pass, to halve the cost of asking whether any lane is left.
const DOUBLED_SIZE: u64 = 50;
/// How far a doubled loop is counted, to see whether its condition can fail within a pass.
const MAX_DOUBLED_TRIPS: u64 = 1024;
const MAX_UNROLLED_TRIPS: u64 = 64;
/// Past this many nodes a kernel is slow enough to compile without more copies.
const MAX_NODES_TO_UNROLL: u32 = 200_000;

impl<'k> Lowering<'k> {
    /// The test comes once before the loop and then ends each iteration, so no pass is wasted on it.
    pub(super) fn repeat(&mut self, repeat: &Loop, location: Option<Location>) {
        let outer_blame = self.blame;
        if let Some(location) = location {
            self.suspect(location);
        }
        let effects = self.analysis.effects([&repeat.test, &repeat.body, &repeat.step].into_iter().flatten());
        self.target(Target::Breakable, |this| {
            let entered = this.mask;
            this.test(repeat);
            // The count can be known only if the first test let every lane through.
            if this.mask.is(entered)
                && let Some(trips) = this.trips_to_unroll(repeat, &effects)
            {
                this.copies *= trips;
                for _ in 0..trips {
                    this.unrolled_steps += 1;
                    this.advance(repeat);
                    this.test(repeat);
                }
                this.copies /= trips;
            }
            // After unrolling no lane is left, and this adds nothing.
            this.guarded(|this| {
                let lockstep = this.is_lockstep(repeat, &effects);
                this.cycle(repeat, &effects, lockstep)
            });
        });
        self.blame = outer_blame;
    }

    /// Makes the loop that is being entered the one to [blame](crate::blame) if the steps run out inside it. It will
    /// then have taken all that are left now, so that is right if they are at least half, or if no loop is around it.
    fn suspect(&mut self, location: Location) {
        let (Some(mut blame), Some(limit)) = (self.blame, self.step_limit) else { return };
        let is_early = self.read(self.steps).unsigned_lt(limit / 2 + 1);
        let is_outermost = blame.suspect.int_eq(0);
        blame.suspect = (is_early | is_outermost).select(location.0 + 1, blame.suspect);
        self.blame = Some(blame);
    }

    /// Runs the test, and takes out of the loop the lanes whose condition fails.
    fn test(&mut self, repeat: &Loop) {
        for (stmt, location) in repeat.test.located() {
            if !self.mask.is(false) {
                self.stmt(stmt, location);
            }
        }
        if !self.mask.is(false)
            && let Some(condition) = repeat.condition
        {
            let holds = self.value(condition);
            // A constant is negated here, since with the optimiser off the graph would not fold it.
            let fails = match holds.bits() {
                Some(bits) => holds.with(bits == 0),
                None => !holds,
            };
            self.leave(Target::Breakable, fails);
        }
    }

    /// Runs one iteration up to its test: it counts the step if lanes count their own, and runs the body and the step.
    fn advance(&mut self, repeat: &Loop) {
        if self.step_limit.is_some() && !self.mask.is(false) {
            self.write(self.steps, self.read(self.steps).int_add(1));
            if let Some(blame) = self.blame {
                self.write(blame.last_suspect, blame.suspect);
            }
            self.leave(Target::Pixel, self.out_of_steps());
        }
        if continues(&repeat.body) {
            self.target(Target::Iteration, |this| this.block(&repeat.body));
        } else {
            self.block(&repeat.body);
        }
        self.block(&repeat.step);
    }

    /// The lanes that have taken more steps than they may. There are none unless lanes count their own.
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
        cells.extend(self.blame.map(|blame| blame.last_suspect));
        cells.sort_unstable();
        cells
    }

    /// The loop's condition, if its step and its test can be tried out with no effect but on cells.
    fn plain_condition(&self, repeat: &Loop) -> Option<Value> {
        let is_plain = |stmt: &Stmt| match stmt {
            Stmt::Let(_, Expr::Load(variable, _)) | Stmt::Store { variable, element: Element::At(_), .. } => {
                matches!(self.storage[variable.index()], Storage::Cells(_))
            }
            _ => matches!(stmt, Stmt::Let(..)),
        };
        let can_try = self.builder.optimises() && repeat.step.iter().chain(&repeat.test).all(is_plain);
        if can_try { repeat.condition } else { None }
    }

    /// Runs the step and the test of a loop that has a [plain condition](Self::plain_condition).
    fn step_and_test(&mut self, repeat: &Loop) {
        for (stmt, location) in repeat.step.located().chain(repeat.test.located()) {
            self.stmt(stmt, location);
        }
    }

    /// Whether all lanes leave in the same pass: by the condition alone, which follows only the frame's values.
    fn is_lockstep(&mut self, repeat: &Loop, effects: &Effects) -> bool {
        let Some(condition) = self.plain_condition(repeat) else { return false };
        if self.step_limit.is_some() || exits(repeat, effects) {
            return false;
        }
        // A counter starts alike in all lanes, and only the step and the test write it. One pass is tried with each
        // counter unknown but still alike, and everything else unknown and varying. If the counters and the condition
        // come out alike, then by induction they do in every pass.
        let in_body = self.written_cells(&self.analysis.effects(&repeat.body));
        let mut counters = Vec::new();
        self.cells.open(Some(self.mask));
        for cell in self.written_cells(effects) {
            let first = self.read(cell);
            let is_counter = first.facts().rate == Rate::Frame && in_body.binary_search(&cell).is_err();
            if is_counter {
                counters.push(cell);
            }
            self.write(cell, self.builder.unknown(first, if is_counter { Rate::Frame } else { Rate::Pixel }));
        }
        self.step_and_test(repeat);
        let mut results = counters.iter().map(|&cell| self.read(cell)).chain([self.value(condition)]);
        let is_lockstep = results.all(|value| value.facts().rate == Rate::Frame);
        self.cells.close();
        is_lockstep
    }

    /// How many times the loop runs at most, if that is known and small enough to unroll.
    fn trips_to_unroll(&mut self, repeat: &Loop, effects: &Effects) -> Option<u64> {
        let room =
            if exits(repeat, effects) { UNROLLED_SIZE_WITH_EXITS } else { UNROLLED_SIZE / self.copies };
        self.trips(repeat, (room / effects.size.max(1)).clamp(1, MAX_UNROLLED_TRIPS))
    }

    /// How many more times the loop's condition lets it run, if that is known and no more than `most`. It runs the
    /// step and the test alone, with whatever the body writes unknown, until the test folds to false.
    fn trips(&mut self, repeat: &Loop, most: u64) -> Option<u64> {
        let condition = self.plain_condition(repeat)?;
        if self.builder.size() > MAX_NODES_TO_UNROLL {
            return None;
        }
        self.cells.open(Some(self.mask));
        let unknown = self.written_cells(&self.analysis.effects(&repeat.body));
        let mut trips = None;
        for trip in 1..=most {
            for &cell in &unknown {
                if let Some(value) = self.cells.read(cell).filter(|value| trip == 1 || value.bits().is_some())
                {
                    self.write(cell, self.builder.unknown(value, Rate::Pixel));
                }
            }
            self.step_and_test(repeat);
            if !self.value(condition).is(true) {
                trips = self.value(condition).is(false).then_some(trip);
                break;
            }
        }
        self.cells.close();
        trips
    }

    /// Lowers a loop that is not unrolled. The caller has already run its test once.
    ///
    /// The lanes of a vector are different pixels, which may leave the loop in different iterations. The machine loop
    /// goes round until the last has left. A lane that leaves earlier is only masked off, and must keep the values
    /// that it left with. So each cell that the loop writes is carried round twice: its `active` value, which is right
    /// for the lanes still running and needs no masking, and its `full` value, which is right for every lane and is
    /// what the code after the loop reads. Whichever nothing reads is dropped as dead code.
    ///
    /// In `lockstep` all lanes leave together, so the mask never changes and the two values are one.
    fn cycle(&mut self, repeat: &Loop, effects: &Effects, lockstep: bool) {
        let builder = self.builder;
        let entered = self.mask;
        // Iterations that are unrolled inside this loop are charged to each of its passes, not to what is around it.
        let outer_steps = std::mem::take(&mut self.unrolled_steps);
        let cells = self.written_cells(effects);
        // A short body runs twice in a pass. If the count is even, the condition cannot fail between the two.
        let doubles = builder.optimises() && !lockstep && effects.size <= DOUBLED_SIZE;
        let is_even = doubles && self.trips(repeat, MAX_DOUBLED_TRIPS).is_some_and(|trips| trips % 2 == 0);

        // The head of the loop has a phi for the lanes that are running, and two for each cell.
        let region = builder.open();
        let (running, running_phi) = builder.phi(entered);
        self.mask = if lockstep { entered } else { running };
        self.cells.open(lockstep.then_some(entered));
        let start = |&cell: &Cell| {
            let before = self.cells.read(cell);
            let first = before.unwrap_or_else(|| self.unset_result(cell));
            let [(active, active_phi), (full, full_phi)] = [builder.phi(first), builder.phi(first)];
            // A running lane has not left, so in every pass its flags are clear and it has no result yet.
            let is_fixed = cell < super::flow::MAX_TARGETS || before.is_none();
            let active = if is_fixed { before } else { Some(active) };
            *self.cells.touch(cell) = State { active, full: if lockstep { active } else { Some(full) } };
            [active_phi, full_phi]
        };
        let phis: Vec<[u32; 2]> = cells.iter().map(start).collect();

        if doubles {
            self.unrolled_steps += 1;
            self.advance(repeat);
            if is_even { self.block(&repeat.test) } else { self.test(repeat) }
        }
        self.advance(repeat);
        // In lockstep the condition alone decides on another pass. Otherwise there is one while any lane is running.
        let again = match repeat.condition.filter(|_| lockstep) {
            Some(condition) => {
                repeat.test.located().for_each(|(stmt, location)| self.stmt(stmt, location));
                self.value(condition)
            }
            None => {
                self.test(repeat);
                self.mask
            }
        };

        // The back edge gives each phi its value for the next pass. After the last, every lane that entered goes on.
        let mut changes = self.cells.close();
        changes.retain(|(cell, _)| cells.binary_search(cell).is_ok());
        builder.set_next(running_phi, self.mask);
        let steps = 1 + std::mem::replace(&mut self.unrolled_steps, outer_steps);
        builder.close(RegionKind::Loop { again: again.node, steps });
        for ((_, state), phis) in changes.iter_mut().zip(phis) {
            for (phi, next) in phis.into_iter().zip([state.active, state.full]) {
                if let Some(next) = next {
                    builder.set_next(phi, next);
                }
            }
            let last = state.full.map(|value| value.after(region));
            *state = State { active: last, full: last };
        }
        self.mask = entered;
        self.commit(Outcome { changes, reaches_end: false });
    }

    /// What a function's result holds going into a loop that may return, before anything has set it.
    fn unset_result(&self, cell: Cell) -> Lane<'k> {
        let function = self.call.function.index();
        super::zero(
            self.builder,
            self.program.functions[function].results[cell - self.function_cells[function].start],
        )
    }
}

/// Whether a lane can leave the loop by other means than its condition.
fn exits(repeat: &Loop, effects: &Effects) -> bool {
    effects.returns || effects.discards || breaks(&repeat.body)
}
