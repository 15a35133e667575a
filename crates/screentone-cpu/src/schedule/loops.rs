//! The loops of a tape: how they nest, what in them no pixel affects, and how often they run.

use std::cell::Cell;

use rustc_hash::FxHashMap;
use screentone_ir::graph::Prim;

use crate::memory::Contents;
use crate::table::{Level, Table};
use crate::tape::{Action, Scalar, Source, Step, Tape, Val};

/// A count is found by running the loop's condition, so one past this is taken as unknown.
const MAX_TRIPS: u32 = 4096;
/// A condition of more steps than this is not run either.
const MAX_CONDITION_STEPS: usize = 16;
/// No more counts are found once this many trips of all the loops have been run, which bounds the time to compile.
const MAX_TOTAL_TRIPS: u32 = 1 << 18;
/// What is steady settles in a pass for each link in a chain of phis; past this many, nothing is.
const MAX_PASSES: usize = 8;

/// Indexes [`Loops::all`].
pub type LoopId = usize;

pub struct Span {
    /// The positions of its first and last steps.
    pub open: usize,
    pub close: usize,
    pub parent: Option<LoopId>,
}

pub struct Loops<'a> {
    pub tape: &'a Tape,
    /// In the order that they open.
    pub all: Vec<Span>,
    /// The innermost loop that each step is in, or opens or closes.
    pub around: Vec<Option<LoopId>>,
    /// The position of the step that sets each value.
    pub makers: Vec<Option<usize>>,
    /// The first and the next value of each phi.
    pub phis: FxHashMap<Val, [Val; 2]>,
    /// Whether a value follows from the frame, and from how many passes the loops around it have made.
    pub steady: Vec<bool>,
    trips_left: Cell<u32>,
}

impl<'a> Loops<'a> {
    pub fn new(tape: &'a Tape) -> Self {
        let mut all = Vec::<Span>::new();
        let mut around = Vec::new();
        let mut inside = None;
        let mut makers = vec![None; tape.values.len()];
        let mut phis = FxHashMap::default();
        for (position, step) in tape.steps.iter().enumerate() {
            if let Step::Loop { .. } = step {
                all.push(Span { open: position, close: position, parent: inside });
                inside = Some(all.len() - 1);
            }
            around.push(inside);
            step.for_each_result(|value| makers[value as usize] = Some(position));
            if let (Step::EndLoop { next, .. }, Some(id)) = (step, inside)
                && let Step::Loop { phis: pairs, .. } = &tape.steps[all[id].open]
            {
                phis.extend(pairs.iter().zip(next).map(|(&(phi, first), &next)| (phi, [first, next])));
                all[id].close = position;
                inside = all[id].parent;
            }
        }
        let steady = tape.values.iter().map(|value| value.uniform).collect();
        let mut loops =
            Self { tape, all, around, makers, phis, steady, trips_left: Cell::new(MAX_TOTAL_TRIPS) };
        if !(0..MAX_PASSES).any(|_| loops.narrow_steady()) {
            loops.steady.fill(false);
        }
        loops
    }

    /// Takes one step towards the fixed point: a value stays steady only if all that it comes from is. It returns
    /// whether nothing changed.
    fn narrow_steady(&mut self) -> bool {
        let mut settled = true;
        for (position, step) in self.tape.steps.iter().enumerate() {
            step.for_each_result(|value| {
                let is_steady = match (step, self.around[position]) {
                    (
                        Step::Do {
                            action: Action::Prim(_) | Action::Pick(_) | Action::Gather(_),
                            operands,
                            ..
                        },
                        Some(_),
                    ) => operands.iter().all(|&operand| self.is_steady_at(operand, position)),
                    (Step::Loop { .. }, Some(id)) => {
                        let [first, next] = self.phis[&value];
                        self.is_steady_at(first, position) && self.is_steady_at(next, self.all[id].close)
                    }
                    _ => false,
                };
                settled &= is_steady || !self.steady[value as usize];
                self.steady[value as usize] &= is_steady;
            });
        }
        settled
    }

    /// The innermost loop in which a value is set.
    pub fn home(&self, value: Val) -> Option<LoopId> {
        self.around[self.makers[value as usize]?]
    }

    /// What a loop leaves behind is not steady: a table knows only the loops that are running.
    fn is_steady_at(&self, value: Val, position: usize) -> bool {
        self.steady[value as usize] && self.home(value).is_none_or(|id| position <= self.all[id].close)
    }

    /// Builds the table that works out some steady values of a loop, with the trips of its levels left at 0. It also
    /// returns the loop that each level stands for. It is `None` if the table would take more than `most` steps.
    pub fn table_of(&self, id: LoopId, columns: &[Val], most: usize) -> Option<(Table, Vec<LoopId>)> {
        let mut numbers = FxHashMap::default();
        let mut values = Vec::new();
        let mut pending = columns.to_vec();
        while let Some(value) = pending.pop() {
            if numbers.contains_key(&value) {
                continue;
            }
            numbers.insert(value, values.len() as u32);
            values.push(value);
            if values.len() > most {
                return None;
            }
            match self.makers[value as usize].map(|position| &self.tape.steps[position]) {
                Some(Step::Do { operands, .. }) => pending.extend(operands.iter()),
                _ => pending.extend(self.phis.get(&value).into_iter().flatten()),
            }
        }
        let mut nest: Vec<LoopId> = values.iter().filter_map(|&value| self.home(value)).chain([id]).collect();
        nest.sort_unstable();
        nest.dedup();

        let number = |value: &Val| numbers[value];
        let mut table = Table {
            steps: values.iter().map(|&value| self.scalar(value, number)).collect(),
            levels: vec![Level::default(); nest.len()],
            columns: columns.iter().map(number).collect(),
            ..Table::default()
        };
        values.sort_by_key(|&value| self.makers[value as usize]);
        for value in &values {
            let level =
                self.home(*value).map(|home| &mut table.levels[nest.partition_point(|&id| id < home)]);
            match (level, self.phis.get(value)) {
                (Some(level), Some([first, next])) => level.phis.push([value, first, next].map(number)),
                (Some(level), None) => level.body.push(number(value)),
                (None, _) => table.inputs.push(number(value)),
            }
        }
        Some((table, nest))
    }

    /// The step of a table that sets a value. That of a phi is never run.
    fn scalar(&self, value: Val, number: impl Fn(&Val) -> u32) -> Scalar {
        let info = self.tape.values[value as usize];
        match (self.makers[value as usize].map(|position| &self.tape.steps[position]), info.source) {
            (Some(Step::Do { action, operands, .. }), _) => {
                Scalar::from_action(*action, operands, |value| number(&value))
            }
            (_, Some(Source::Frame(slot))) => info.constant.map_or(Scalar::Word(slot), Scalar::Const),
            _ => Scalar::Const(0),
        }
    }

    /// The most passes that a loop makes, if a part of its condition says so whatever the frame.
    pub fn trips(&self, id: LoopId) -> Option<u32> {
        let close = self.all[id].close;
        let Step::EndLoop { again, .. } = &self.tape.steps[close] else { unreachable!("a loop ends so") };
        // The condition is taken apart as a conjunction. Each part is a mask, and the state in which it lets the loop
        // go on.
        let mut parts = vec![(again[0], true)];
        for at in 0..MAX_CONDITION_STEPS {
            let &(mask, goes_on) = parts.get(at)?;
            if self.is_steady_at(mask, close)
                && let Some(count) = self.count(id, mask, goes_on)
            {
                return Some(count);
            }
            if goes_on
                && self.home(mask) == Some(id)
                && let Some(maker) = self.makers[mask as usize]
                && let Step::Do { action: Action::Prim(prim), operands, .. } = &self.tape.steps[maker]
                && matches!(prim, Prim::MaskAnd | Prim::MaskAndNot)
            {
                parts.extend([(operands[1], *prim == Prim::MaskAnd), (operands[0], true)]);
            }
        }
        None
    }

    /// Runs one part of a loop's condition until it ends the loop, and returns the passes that took.
    fn count(&self, id: LoopId, mask: Val, goes_on: bool) -> Option<u32> {
        let (mut table, nest) = self.table_of(id, &[mask], MAX_CONDITION_STEPS)?;
        if nest != [id] || !table.steps.iter().all(|step| matches!(step, Scalar::Const(_) | Scalar::Prim(..)))
        {
            return None;
        }
        // Most loops are short, so a short run is tried first.
        [MAX_TRIPS / 32, MAX_TRIPS].into_iter().find_map(|trips| {
            self.trips_left.set(self.trips_left.get().checked_sub(trips)?);
            table.levels[0].trips = trips;
            let masks = table.fill(&[], &Contents::default());
            Some(masks.iter().position(|&mask| (mask != 0) != goes_on)? as u32 + 1)
        })
    }
}
