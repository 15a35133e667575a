//! Interleaves the code for several vectors, so that each hides the latency of the others.

use super::allocate::{Class, Memory};
use super::isa::Isa;
use super::select::{Code, Operation, Virtual};
use crate::tape::{Action, Lifetimes, Step, Val};

/// Past this many instructions, more copies cost more in compiling and fetching than they gain.
const MAX_STEPS: usize = 100_000;
/// Four narrow vectors beat two even when most values spill, until the code that is repeated outgrows the CPU's cache
/// of decoded instructions. These are the limits for a kernel with no loop, and for each loop of one that has any.
const MAX_STEPS_OF_FOUR: usize = 400;
const MAX_LOOP_STEPS_OF_FOUR: u32 = 250;
/// How many steps a narrow vector runs before the next has its turn. Short-lived values then need registers for only
/// one vector at a time.
const NARROW_RUN: usize = 8;
/// How many of each vector's registers are kept back from results that are computed early.
const RESERVED: usize = 2;

impl Code {
    /// Chooses how many vectors a tile should have: as many as the registers and the size of the code allow.
    pub fn choose_copies(&self, isa: Isa) -> u32 {
        let fits = |&copies: &u32| {
            self.steps.len() * copies as usize <= MAX_STEPS
                && match isa {
                    Isa::Avx512 => self.pressure() * f64::from(copies) <= 1.25 * f64::from(isa.registers()),
                    Isa::Avx2 | Isa::Neon => copies == 2 || self.is_compact(),
                }
        };
        [4, 2].into_iter().find(fits).unwrap_or(1)
    }

    /// Returns whether the code that is repeated is short enough for four narrow vectors.
    fn is_compact(&self) -> bool {
        let closes = Lifetimes::new(&self.steps, self.values.len()).close;
        let steps = (0..).zip(closes).zip(&self.steps);
        let loops = steps.filter(|(_, step)| matches!(step, Step::Loop { .. }));
        match loops.map(|((open, close), _)| close - open).max() {
            Some(longest) => longest <= MAX_LOOP_STEPS_OF_FOUR,
            None => self.steps.len() <= MAX_STEPS_OF_FOUR,
        }
    }

    /// Returns the same work on `copies` vectors, in the order that suits the instruction set.
    pub fn interleave(mut self, isa: Isa, copies: u32) -> Self {
        if isa == Isa::Avx512 {
            return self.repeat(copies, 1);
        }
        self.lower_pressure();
        self.hide_latency(copies, usize::from(isa.registers()) / copies as usize - RESERVED);
        self.lead_with_offsets();
        self.repeat(copies, NARROW_RUN)
    }

    /// Estimates register pressure, as the mean number of live vectors. Each level of loop weighs eight times more.
    fn pressure(&self) -> f64 {
        let lifetimes = Lifetimes::new(&self.steps, self.values.len());
        // A value whose next use is more than this many steps away can wait in memory at no great cost.
        const WAIT: u32 = 48;
        let mut changes = vec![0i32; self.steps.len() + 1];
        let mut held_until: Vec<u32> = lifetimes.start.iter().map(|start| start.unwrap_or(0)).collect();
        for (position, step) in (0..).zip(&self.steps) {
            step.for_each_use(|value| {
                let Virtual { class, shared, home } = self.values[value as usize];
                let from = std::mem::replace(&mut held_until[value as usize], position);
                if class == Class::Vector && !shared && home.is_none() && position - from <= WAIT {
                    changes[from as usize] += 1;
                    changes[position as usize] -= 1;
                }
            });
        }
        let mut held = 0;
        let mut weight = 1.0;
        let mut sum = 0.0;
        let mut total = f64::MIN_POSITIVE;
        for (step, change) in self.steps.iter().zip(changes) {
            held += change;
            match step {
                Step::Loop { .. } => weight *= 8.0,
                Step::EndLoop { .. } => weight /= 8.0,
                _ => {
                    sum += weight * f64::from(held);
                    total += weight;
                }
            }
        }
        sum / total
    }

    /// Duplicates the steps for `copies` vectors, which take turns of `run` steps each.
    fn repeat(&self, copies: u32, run: usize) -> Self {
        let mut values = Vec::new();
        let mut firsts = Vec::new();
        for value in &self.values {
            firsts.push(values.len() as Val);
            let count = if value.shared { 1 } else { copies };
            for copy in 0..count {
                values.push(match value.home {
                    Some(Memory::Row(slot, _)) => Virtual { home: Some(Memory::Row(slot, copy)), ..*value },
                    _ => *value,
                });
            }
        }
        let count = |value: Val| if self.values[value as usize].shared { 1 } else { copies };
        let copy_of = |value: Val, copy: u32| firsts[value as usize] + copy % count(value);
        let all_copies = |value: Val| (0..count(value)).map(|copy| copy_of(value, copy)).collect();
        let instruction = |step: &Step<Operation>, copy: u32| {
            let &Step::Do { mut action, result, operands } = step else { return None };
            // A shared result is computed only once, and one demand serves every vector.
            let is_demand = matches!(action, Operation::Plain { action: Action::Demand(_), .. });
            if copy >= result.map_or(copies, count) || (is_demand && copy > 0) {
                return None;
            }
            if let Operation::Plain { copy: own, .. } = &mut action {
                *own = copy;
            }
            let rename = |value| copy_of(value, copy);
            let operands = operands.iter().copied().map(rename).collect();
            Some(Step::Do { action, result: result.map(rename), operands })
        };

        let mut steps = Vec::new();
        let mut loops = Vec::new();
        let stretches = self.steps.chunk_by(|a, b| matches!((a, b), (Step::Do { .. }, Step::Do { .. })));
        for turn in stretches.flat_map(|stretch| stretch.chunks(run)) {
            match &turn[0] {
                Step::Do { .. } => {
                    for copy in 0..copies {
                        steps.extend(turn.iter().filter_map(|step| instruction(step, copy)));
                    }
                }
                Step::Guard(masks) => steps.push(Step::Guard(all_copies(masks[0]))),
                Step::EndGuard => steps.push(Step::EndGuard),
                Step::Loop { phis, steps: cost } => {
                    let pairs = |&(phi, first)| {
                        (0..count(phi)).map(move |copy| (copy_of(phi, copy), copy_of(first, copy)))
                    };
                    steps.push(Step::Loop { phis: phis.iter().flat_map(pairs).collect(), steps: *cost });
                    loops.push(phis);
                }
                Step::EndLoop { again, next } => {
                    let phis = loops.pop().expect("regions nest").iter().zip(next);
                    let next = phis
                        .flat_map(|(&(phi, _), &next)| (0..count(phi)).map(move |copy| copy_of(next, copy)));
                    steps.push(Step::EndLoop { again: all_copies(again[0]), next: next.collect() });
                }
            }
        }
        Self { steps, values, ..Self::default() }
    }
}
