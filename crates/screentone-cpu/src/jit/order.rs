//! Instruction scheduling within basic blocks, for instruction sets with few registers or narrow vectors.
//!
//! One pass reorders steps to lower register pressure, a second to hide latency, and a third to start loads early.

use screentone_ir::graph::Prim;

use super::select::{Code, Operation, Virtual};
use crate::tape::{Action, Step, Val};

/// How far ahead a step may be taken from.
const WINDOW: usize = 64;
/// How many steps ahead of their turn offsets are worked out.
const LEAD: usize = 64;

/// Returns about how long a result takes, in issue slots of half a cycle.
fn latency(operation: Operation) -> u32 {
    use Prim::*;
    match operation {
        Operation::Plain { action: Action::Gather(_) | Action::Load(_), .. } => 40,
        Operation::Record { .. } | Operation::Plain { action: Action::Window(_), .. } => 30,
        Operation::Plain { action: Action::Prim(prim), .. } => match prim {
            Sqrt => 30,
            Div => 22,
            MulAdd | MulSub | NegMulAdd | IntMul | DotHalves => 10,
            Add | Sub | Mul | Floor | Ceil | Trunc | Round | ToFloat | ToInt => 6,
            _ => 2,
        },
        _ => 2,
    }
}

/// Returns the operands of a step that may run anywhere after them within its basic block. A step that touches an
/// array or writes an output may not move, and gives `None`.
fn movable(step: &Step<Operation>) -> Option<&[Val]> {
    match step {
        Step::Do { action: Operation::Plain { action: Action::Load(_), .. }, .. } => None,
        Step::Do { result: Some(_), operands, .. } => Some(operands),
        _ => None,
    }
}

fn distinct_uses(step: &Step<Operation>) -> Vec<Val> {
    let mut values = Vec::new();
    step.for_each_use(|value| values.push(value));
    values.sort_unstable();
    values.dedup();
    values
}

impl Code {
    fn arrange(&mut self, order: Vec<usize>) {
        self.steps = order.into_iter().map(|at| self.steps[at].clone()).collect();
    }

    /// Lowers register pressure. A step that is the last use of a value runs as soon as it can, since its result can
    /// take that value's register. Work on a `vec3` then goes through one component at a time, instead of through all
    /// three at each stage.
    pub fn lower_pressure(&mut self) {
        let mut users = vec![Vec::new(); self.values.len()];
        let mut is_set = vec![true; self.values.len()];
        // For each position, this gives the end of its basic block: the next step that opens or closes a region.
        let mut limits = vec![self.steps.len(); self.steps.len() + 1];
        for (at, step) in self.steps.iter().enumerate().rev() {
            for value in distinct_uses(step) {
                users[value as usize].push(at);
            }
            step.for_each_result(|value| is_set[value as usize] = false);
            limits[at] = if matches!(step, Step::Do { .. }) { limits[at + 1] } else { at };
        }
        let mut waiting: Vec<usize> = users.iter().map(Vec::len).collect();
        let mut done = vec![false; self.steps.len()];
        let mut order = Vec::new();
        let mut pending = Vec::new();
        for head in 0..self.steps.len() {
            pending.push(head);
            while let Some(at) = pending.pop() {
                if std::mem::replace(&mut done[at], true) {
                    continue;
                }
                order.push(at);
                let mut changed = distinct_uses(&self.steps[at]);
                changed.retain(|&value| {
                    waiting[value as usize] -= 1;
                    waiting[value as usize] == 1
                });
                self.steps[at].for_each_result(|value| {
                    is_set[value as usize] = true;
                    changed.push(value);
                });
                let frees = |&value: &Val| {
                    waiting[value as usize] == 1
                        && matches!(self.values[value as usize], Virtual { home: None, shared: false, .. })
                };
                let can_go = |&&user: &&usize| {
                    let Some(operands) = movable(&self.steps[user]) else { return false };
                    user < limits[head + 1]
                        && operands.iter().all(|&value| is_set[value as usize])
                        && operands.iter().any(frees)
                };
                pending.extend(changed.iter().flat_map(|&value| &users[value as usize]).filter(can_go));
            }
        }
        self.arrange(order);
    }

    /// Works out the offsets for each load from a plane ahead of their turn. They reach the load through memory and a
    /// general register, which takes longer than a CPU looks ahead, and while they wait there they hold no register.
    pub fn lead_with_offsets(&mut self) {
        let mut is_needed = vec![false; self.values.len()];
        // No step moves before this position, which is past the last fixed step and the last offsets that were led.
        let mut floor = 0;
        for position in 0..self.steps.len() {
            let (operation, offsets) = match self.steps[position] {
                Step::Do { action, result: Some(result), .. } if movable(&self.steps[position]).is_some() => {
                    (action, result)
                }
                _ => {
                    floor = position + 1;
                    continue;
                }
            };
            if !matches!(operation, Operation::RecordOffsets(_) | Operation::WindowStarts(_)) {
                continue;
            }
            // The steps that the offsets depend on go first, and each of the two groups keeps its own order.
            let start = position.saturating_sub(LEAD).max(floor);
            let mut leading = Vec::new();
            let mut others = Vec::new();
            is_needed[offsets as usize] = true;
            for step in self.steps[start..=position].iter().rev().cloned() {
                let mut leads = false;
                step.for_each_result(|value| leads = is_needed[value as usize]);
                if leads {
                    step.for_each_use(|value| is_needed[value as usize] = true);
                    leading.push(step);
                } else {
                    others.push(step);
                }
            }
            floor = start + leading.len();
            for (slot, step) in self.steps[start..].iter_mut().zip(others.into_iter().chain(leading).rev()) {
                *slot = step;
            }
        }
    }

    /// Hides latency by list scheduling: while the next step must wait for an operand, a later one that need not is
    /// run first. A CPU does this too, but sees only a few dozen instructions ahead, and one sine on four vectors is
    /// longer than that.
    ///
    /// Each step will stand for `copies` instructions. At most `room` results are held ahead of their turn.
    pub fn hide_latency(&mut self, copies: u32, room: usize) {
        let mut uses = vec![0usize; self.values.len()];
        let mut ready = vec![0; self.values.len()];
        for step in &self.steps {
            step.for_each_use(|value| uses[value as usize] += 1);
            if let Step::Do { result: Some(result), .. } = *step {
                ready[result as usize] = u32::MAX;
            }
        }
        // These are the results that were computed early, each with the position at which it was due.
        let mut early: Vec<(Val, usize)> = Vec::new();
        let mut done = vec![false; self.steps.len()];
        let mut order = Vec::new();
        let mut head = 0;
        let mut now = 0;
        while head < self.steps.len() {
            early.retain(|&(value, due)| due > head && uses[value as usize] > 0);
            // The step to run next is the one that can start soonest, and the head wins a tie.
            let mut best = head;
            let mut best_start = now;
            self.steps[head].for_each_use(|value| best_start = best_start.max(ready[value as usize]));
            for (at, operands) in (head..).zip(self.steps[head..].iter().take(WINDOW).map_while(movable)) {
                if best_start == now {
                    break;
                }
                let start = operands.iter().fold(now, |start, &value| start.max(ready[value as usize]));
                let is_freed = |&(value, _): &(Val, usize)| {
                    operands.iter().filter(|&&operand| operand == value).count() == uses[value as usize]
                };
                if !done[at] && start < best_start && (early.len() < room || early.iter().any(is_freed)) {
                    best = at;
                    best_start = start;
                }
            }

            self.steps[best].for_each_use(|value| uses[value as usize] -= 1);
            if let Step::Do { action, result: Some(result), .. } = self.steps[best] {
                ready[result as usize] = best_start + latency(action);
                let instructions = if self.values[result as usize].shared { 1 } else { copies };
                now = best_start + instructions;
                early.push((result, best));
            }
            done[best] = true;
            order.push(best);
            head += done[head..].iter().take_while(|&&done| done).count();
        }
        self.arrange(order);
    }
}
