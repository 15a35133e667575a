//! Skips the end of a shader for tiles that are one flat colour.
//!
//! Many shaders end by clamping one value that alone decides the colour, such as the amount of ink on a paper. The
//! frame stage computes once what the colour is at the clamp's floor. A tile in which every pixel is at that floor
//! takes that colour, and skips the steps after the clamp.

use rustc_hash::{FxHashMap, FxHashSet};
use screentone_ir::graph::Prim;

use crate::tape::{Action, Plan, Scalar, Source, Step, Tape, Val, ValueInfo};

/// Fewer steps than this would not repay a branch that is sometimes mispredicted.
const MIN_SKIPPED: usize = 24;

/// Finds the clamp that decides the colour. It is the earliest `max` with a frame value, after which the steps read
/// nothing that varies except what follows from that `max`.
fn deciding_clamp(tape: &Tape) -> Option<usize> {
    let is_fixed = |value: Val| matches!(tape.values[value as usize].source, Some(Source::Frame(_)));
    let mut read = FxHashSet::<Val>::default();
    let mut found = None;
    for (position, step) in tape.steps.iter().enumerate().rev() {
        let Step::Do {
            action: action @ (Action::Prim(_) | Action::Pick(_) | Action::Output(_)),
            result,
            operands,
        } = step
        else {
            break;
        };
        let is_only = result.is_some_and(|result| read.remove(&result)) && read.is_empty();
        if is_only && matches!(action, Action::Prim(Prim::Greater)) && is_fixed(operands[1]) {
            found = Some(position);
        }
        read.extend(operands.iter().filter(|&&operand| !is_fixed(operand)));
    }
    found.filter(|position| tape.steps.len() - position > MIN_SKIPPED)
}

/// Puts the steps after the final clamp under a guard, if the pixel stage has such a clamp.
pub fn skip_flat_tiles(plan: &mut Plan) {
    let Some(position) = deciding_clamp(&plan.pixel) else { return };
    let mut steps = plan.pixel.steps.split_off(position);
    let outputs = steps.split_off(steps.len() - plan.planes as usize);
    let Step::Do { result: Some(clamped), operands, .. } = steps[0] else { unreachable!("it is a `max`") };

    // This maps each value to the step of the frame stage that computes it for a pixel at the floor.
    let mut at_floor = FxHashMap::default();
    let step_of = |plan: &Plan, at_floor: &FxHashMap<Val, u32>, value: Val| {
        let source = plan.pixel.values[value as usize].source;
        match source {
            Some(Source::Frame(slot)) => plan.frame_slots[slot as usize],
            _ => at_floor[&value],
        }
    };
    at_floor.insert(clamped, step_of(plan, &at_floor, operands[1]));
    for step in &steps[1..] {
        if let Step::Do { action, result: Some(result), operands } = step {
            let scalar = Scalar::from_action(*action, operands, |value| step_of(plan, &at_floor, value));
            at_floor.insert(*result, plan.frame.len() as u32);
            plan.frame.push(scalar);
        }
    }

    let rises = plan.pixel.compute(Prim::Lt, &[operands[1], operands[0]]);
    plan.pixel.steps.push(Step::Guard([rises].into()));
    plan.pixel.steps.extend(steps);
    plan.pixel.steps.push(Step::EndGuard);
    for mut output in outputs {
        if let Step::Do { operands, .. } = &mut output {
            let source = Some(Source::Frame(plan.frame_slots.len() as u32));
            plan.frame_slots.push(step_of(plan, &at_floor, operands[0]));
            let flat = plan.pixel.add_value(ValueInfo::uniform_word(source, None));
            *operands = [plan.pixel.compute(Prim::Select, &[rises, operands[0], flat])].into_iter().collect();
        }
        plan.pixel.steps.push(output);
    }
}
