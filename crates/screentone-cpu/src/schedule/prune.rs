//! Dead-code elimination on a tape, including whole loops whose results are unused.

use super::loops::{LoopId, Loops};
use crate::tape::{Action, Step, Tape, Val};

/// A loop whose results are unused still counts against the budget, so dropping it charges the most steps that it
/// could take. This limits that charge. A larger overestimate could exhaust the tile's fuel, and hand the work to the
/// slower kernel that counts each pixel's own steps.
const MAX_CHARGE: u32 = 100_000;
/// The limit on that charge inside a loop that stays, where it is made in every iteration.
const MAX_CHARGE_IN_LOOP: u32 = 256;

/// The steps and values that are live.
struct Liveness<'a> {
    loops: &'a Loops<'a>,
    /// For each step, the position of the one that opens the guard or the loop around it.
    openers: Vec<Option<usize>>,
    /// Whether each step is live. A step that closes a region is not marked, as it goes with the one that opens it.
    steps: Vec<bool>,
    values: Vec<bool>,
}

impl<'a> Liveness<'a> {
    /// Marks what the outputs and the stores to arrays need.
    fn new(loops: &'a Loops<'a>) -> Self {
        let tape = loops.tape;
        let mut open = Vec::new();
        let mut openers = Vec::with_capacity(tape.steps.len());
        for (position, step) in tape.steps.iter().enumerate() {
            openers.push(open.last().copied());
            match step {
                Step::Guard(_) | Step::Loop { .. } => open.push(position),
                Step::EndGuard | Step::EndLoop { .. } => {
                    open.pop();
                }
                Step::Do { .. } => {}
            }
        }
        let mut live = Self {
            loops,
            openers,
            steps: vec![false; tape.steps.len()],
            values: vec![false; tape.values.len()],
        };
        for (position, step) in tape.steps.iter().enumerate() {
            if let Step::Do { result: None, .. } = step {
                live.add(position);
            }
        }
        live
    }

    /// Marks a step as live, with everything that it depends on.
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

    /// Returns the outermost dead loops.
    fn idle_loops(&self) -> Vec<LoopId> {
        let all = &self.loops.all;
        (0..all.len())
            .filter(|&id| !self.has(id) && all[id].parent.is_none_or(|parent| self.has(parent)))
            .collect()
    }

    /// Returns the live steps. `charges` has the extra steps that each loop is charged in every iteration.
    fn kept(&self, charges: &[u32]) -> Vec<Step<Action>> {
        let Loops { tape, around, phis: sources, .. } = self.loops;
        let live_phis = |open: usize| match &tape.steps[open] {
            Step::Loop { phis, .. } => phis.iter().copied().filter(|&(phi, _)| self.values[phi as usize]),
            _ => unreachable!("a loop opens so"),
        };
        let keep = |(position, step): (usize, &Step<_>)| {
            let closes = matches!(step, Step::EndGuard | Step::EndLoop { .. });
            let open = if closes { self.openers[position]? } else { position };
            if !self.steps[open] {
                return None;
            }
            Some(match (step, around[position]) {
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

/// Removes dead steps, but keeps every loop.
pub fn drop_unused(tape: &mut Tape) {
    let loops = Loops::new(tape);
    let mut live = Liveness::new(&loops);
    for span in &loops.all {
        live.add(span.open);
    }
    tape.steps = live.kept(&vec![0; loops.all.len()]);
}

/// Removes dead steps, and the dead loops that are cheap enough to charge for. Returns the steps to charge outside
/// every loop.
pub fn drop_idle_loops(tape: &mut Tape) -> u32 {
    let loops = Loops::new(tape);
    let mut live = Liveness::new(&loops);
    let mut costs = vec![0u32; loops.all.len()];
    for (id, span) in loops.all.iter().enumerate().rev().filter(|&(id, _)| !live.has(id)) {
        let Step::Loop { steps, .. } = tape.steps[span.open] else { unreachable!("a loop opens so") };
        costs[id] = costs[id].saturating_add(steps).saturating_mul(loops.trips(id).unwrap_or(u32::MAX));
        if let Some(parent) = span.parent {
            costs[parent] = costs[parent].saturating_add(costs[id]);
        }
    }
    // Keeping one loop can make another live, so each round starts again from the outermost.
    loop {
        let mut charges = vec![0u32; loops.all.len()];
        let mut outside = 0u32;
        let mut is_settled = true;
        for id in live.idle_loops() {
            let (charge, most) = match loops.all[id].parent {
                Some(parent) => (&mut charges[parent], MAX_CHARGE_IN_LOOP),
                None => (&mut outside, MAX_CHARGE),
            };
            if charge.saturating_add(costs[id]) <= most {
                *charge += costs[id];
            } else {
                live.add(loops.all[id].open);
                is_settled = false;
            }
        }
        if is_settled {
            tape.steps = live.kept(&charges);
            return outside;
        }
    }
}
