//! Reordering the straight runs of a vector's steps, for an instruction set with few registers or narrow vectors.

use screentone_ir::graph::Prim;

use super::select::{Code, Operation, Virtual};
use crate::tape::{Action, Step, Val};

/// How far ahead a step may be taken from.
const WINDOW: usize = 64;

/// About how long a result takes, in the time that it takes to start one instruction: half a cycle.
fn latency(operation: Operation) -> u32 {
    use Prim::*;
    match operation {
        Operation::Plain { action: Action::Gather(_) | Action::Load(_), .. } => 40,
        Operation::Plain { action: Action::Prim(prim), .. } => match prim {
            Sqrt => 30,
            Div => 22,
            MulAdd | MulSub | NegMulAdd | IntMul => 10,
            Add | Sub | Mul | Floor | Ceil | Trunc | Round | ToFloat | ToInt => 6,
            _ => 2,
        },
        _ => 2,
    }
}

/// The operands of a step that may run at any time after them, within its straight run.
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

    /// Runs a step as soon as it can if it is the last to need a value, since that costs no register. Work on a
    /// `vec3` then goes through one component at a time, and not through all three at each stage.
    pub fn follow_chains(&mut self) {
        let mut users = vec![Vec::new(); self.values.len()];
        let mut is_set = vec![true; self.values.len()];
        // From each position, that of the first step that opens or closes a region.
        let mut limits = vec![self.steps.len(); self.steps.len() + 1];
        for (at, step) in self.steps.iter().enumerate().rev() {
            distinct_uses(step).into_iter().for_each(|value| users[value as usize].push(at));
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
                    let operands = movable(&self.steps[user]).filter(|_| user < limits[head + 1]);
                    operands.is_some_and(|all| {
                        all.iter().all(|&value| is_set[value as usize]) && all.iter().any(frees)
                    })
                };
                pending.extend(changed.iter().flat_map(|&value| &users[value as usize]).filter(can_go));
            }
        }
        self.arrange(order);
    }

    /// While the next step must wait for an operand, takes a later one that need not. A CPU does this too, but sees
    /// only a few dozen instructions ahead, and one sine on four vectors is longer.
    ///
    /// Each step will stand for `copies` instructions. At most `room` results are held ahead of their turn.
    pub fn fill_waits(&mut self, copies: u32, room: usize) {
        let mut uses = vec![0usize; self.values.len()];
        let mut ready = vec![0; self.values.len()];
        for step in &self.steps {
            step.for_each_use(|value| uses[value as usize] += 1);
            if let Step::Do { result: Some(result), .. } = *step {
                ready[result as usize] = u32::MAX;
            }
        }
        // Results, and the positions at which they were due.
        let mut early: Vec<(Val, usize)> = Vec::new();
        let mut done = vec![false; self.steps.len()];
        let mut order = Vec::new();
        let mut head = 0;
        let mut now = 0;
        while head < self.steps.len() {
            early.retain(|&(value, due)| due > head && uses[value as usize] > 0);
            let mut soonest = (head, now);
            self.steps[head].for_each_use(|value| soonest.1 = soonest.1.max(ready[value as usize]));
            for (at, operands) in (head..).zip(self.steps[head..].iter().take(WINDOW).map_while(movable)) {
                if soonest.1 == now {
                    break;
                }
                let start = operands.iter().fold(now, |start, &value| start.max(ready[value as usize]));
                let is_freed = |&(value, _): &(Val, usize)| {
                    operands.iter().filter(|&&operand| operand == value).count() == uses[value as usize]
                };
                if !done[at] && start < soonest.1 && (early.len() < room || early.iter().any(is_freed)) {
                    soonest = (at, start);
                }
            }

            let (at, start) = soonest;
            self.steps[at].for_each_use(|value| uses[value as usize] -= 1);
            if let Step::Do { action, result: Some(result), .. } = self.steps[at] {
                ready[result as usize] = start + latency(action);
                now = start + if self.values[result as usize].shared { 1 } else { copies };
                early.push((result, at));
            }
            done[at] = true;
            order.push(at);
            head += done[head..].iter().take_while(|&&done| done).count();
        }
        self.arrange(order);
    }
}
