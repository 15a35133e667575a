//! Dropping the steps of a tape that nothing needs.

use super::loops::{LoopId, Loops};
use crate::tape::{Action, Step, Tape, Val};

/// A loop whose results go unused still counts against the budget. It is dropped, and its most steps charged, if they
/// are this few: too many would have the slower kernel take over, which counts each pixel's own.
const MAX_CHARGE: u32 = 100_000;
/// The same inside a loop that stays, where they are charged in each pass.
const MAX_CHARGE_IN_LOOP: u32 = 256;

struct Needs<'a> {
    loops: &'a Loops<'a>,
    /// For each step, the position of the one that opens the guard or the loop around it.
    openers: Vec<Option<usize>>,
    /// A step that closes a region is not marked: it goes with the one that opens it.
    steps: Vec<bool>,
    values: Vec<bool>,
}

impl<'a> Needs<'a> {
    /// Of the outputs and the arrays.
    fn new(loops: &'a Loops<'a>) -> Self {
        let tape = loops.tape;
        let mut open = Vec::new();
        let opener = |(position, step): (usize, &Step<_>)| {
            let opener = open.last().copied();
            match step {
                Step::Guard(_) | Step::Loop { .. } => open.push(position),
                Step::EndGuard | Step::EndLoop { .. } => drop(open.pop()),
                Step::Do { .. } => {}
            }
            opener
        };
        let openers = tape.steps.iter().enumerate().map(opener).collect();
        let mut needs = Self {
            loops,
            openers,
            steps: vec![false; tape.steps.len()],
            values: vec![false; tape.values.len()],
        };
        for (position, step) in tape.steps.iter().enumerate() {
            if let Step::Do { result: None, .. } = step {
                needs.add(position);
            }
        }
        needs
    }

    fn add(&mut self, position: usize) {
        let loops = self.loops;
        let mut steps = vec![position];
        let mut values = Vec::<Val>::new();
        while let Some(position) = steps.pop() {
            if !std::mem::replace(&mut self.steps[position], true) {
                steps.extend(self.openers[position]);
                match (&loops.tape.steps[position], loops.around[position]) {
                    (Step::Loop { .. }, Some(id)) => {
                        if let Step::EndLoop { again, .. } = &loops.tape.steps[loops.all[id].close] {
                            values.extend(again);
                        }
                    }
                    (step, _) => step.for_each_use(|value| values.push(value)),
                }
            }
            while let Some(value) = values.pop() {
                if !std::mem::replace(&mut self.values[value as usize], true) {
                    steps.extend(loops.makers[value as usize]);
                    values.extend(loops.phis.get(&value).into_iter().flatten());
                }
            }
        }
    }

    fn has(&self, id: LoopId) -> bool {
        self.steps[self.loops.all[id].open]
    }

    /// The loops that are not needed, though any around them are.
    fn idle_loops(&self) -> Vec<LoopId> {
        let all = &self.loops.all;
        (0..all.len())
            .filter(|&id| !self.has(id) && all[id].parent.is_none_or(|parent| self.has(parent)))
            .collect()
    }

    /// `charges` are the steps that each loop takes on, in each pass.
    fn kept(&self, charges: &[u32]) -> Vec<Step<Action>> {
        let Loops { tape, around, phis: sources, .. } = self.loops;
        let live_phis = |open: usize| match &tape.steps[open] {
            Step::Loop { phis, .. } => phis.iter().copied().filter(|&(phi, _)| self.values[phi as usize]),
            _ => unreachable!("a loop opens so"),
        };
        let keep = |(position, step): (usize, &Step<_>)| {
            let closes = matches!(step, Step::EndGuard | Step::EndLoop { .. });
            let open = if closes { self.openers[position]? } else { position };
            self.steps[open].then(|| match (step, around[position]) {
                (Step::Loop { steps, .. }, Some(id)) => {
                    Step::Loop { phis: live_phis(open).collect(), steps: steps + charges[id] }
                }
                (Step::EndLoop { again, .. }, _) => Step::EndLoop {
                    again: again.clone(),
                    next: live_phis(open).map(|(phi, _)| sources[&phi][1]).collect(),
                },
                _ => step.clone(),
            })
        };
        tape.steps.iter().enumerate().filter_map(keep).collect()
    }
}

/// Keeps every loop.
pub fn drop_unused(tape: &mut Tape) {
    let loops = Loops::new(tape);
    let mut needs = Needs::new(&loops);
    loops.all.iter().for_each(|span| needs.add(span.open));
    tape.steps = needs.kept(&vec![0; loops.all.len()]);
}

/// Returns the steps to charge outside every loop.
pub fn drop_idle_loops(tape: &mut Tape) -> u32 {
    let loops = Loops::new(tape);
    let mut needs = Needs::new(&loops);
    let mut costs = vec![0u32; loops.all.len()];
    for (id, span) in loops.all.iter().enumerate().rev().filter(|&(id, _)| !needs.has(id)) {
        let Step::Loop { steps, .. } = tape.steps[span.open] else { unreachable!("a loop opens so") };
        costs[id] = costs[id].saturating_add(steps).saturating_mul(loops.trips(id).unwrap_or(u32::MAX));
        span.parent.into_iter().for_each(|parent| costs[parent] = costs[parent].saturating_add(costs[id]));
    }
    // Keeping one can make another needed, so each round starts again from the outermost.
    let charges = loop {
        let mut charges = vec![0u32; loops.all.len()];
        let mut outside = 0u32;
        let mut is_settled = true;
        for id in needs.idle_loops() {
            let (charge, most) = match loops.all[id].parent {
                Some(parent) => (&mut charges[parent], MAX_CHARGE_IN_LOOP),
                None => (&mut outside, MAX_CHARGE),
            };
            if charge.saturating_add(costs[id]) <= most {
                *charge += costs[id];
            } else {
                needs.add(loops.all[id].open);
                is_settled = false;
            }
        }
        if is_settled {
            break (charges, outside);
        }
    };
    tape.steps = needs.kept(&charges.0);
    charges.1
}
