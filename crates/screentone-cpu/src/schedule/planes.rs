//! Chooses the plane that each sample reads, and when each plane must be laid out.

use rustc_hash::FxHashMap;

use crate::kernel::{Data, Gathered};
use crate::plane::{Packing, Plane};
use crate::tape::{Action, Plan, Scalar, Step, Tape, Val};

/// Has each sample that uses several channels read them from the stacks, where they lie together. A sample of one
/// channel keeps to its pairs, which take a quarter of the cache.
pub fn stack_footprints(tape: &mut Tape, data: &mut Data) {
    // The samples are told apart by the stacks that they could read, and their index there.
    let mut samples: FxHashMap<(Plane, Val), Vec<(usize, u8)>> = FxHashMap::default();
    for (position, step) in tape.steps.iter().enumerate() {
        if let Step::Do { action: Action::Gather(Gathered::Plane { plane, .. }), operands, .. } = step
            && let Plane::Texture { sampler, levels, packing: Packing::Pairs(channel) } =
                data.planes[*plane as usize]
        {
            let stacks = Plane::Texture { sampler, levels, packing: Packing::Stacks };
            samples.entry((stacks, operands[0])).or_default().push((position, channel));
        }
    }
    for ((stacks, _), gathers) in samples.into_iter().filter(|(_, gathers)| gathers.len() > 1) {
        let plane = data.plane_number(stacks);
        for (position, word) in gathers {
            if let Step::Do { action, .. } = &mut tape.steps[position] {
                *action = Action::Gather(Gathered::Plane { plane, word });
            }
        }
    }
}

/// Finds the planes that every frame reads, and puts a demand before each guarded gather from another.
pub fn add_demands(plan: &mut Plan) {
    plan.always_reads = always_read(plan);
    let mut is_known = plan.always_reads.clone();
    // Each open guard lists the planes that were demanded in it, which are unknown again after its end.
    let mut guards: Vec<Vec<u32>> = Vec::new();
    for step in std::mem::take(&mut plan.pixel.steps) {
        match step {
            Step::Guard(_) => guards.push(Vec::new()),
            Step::EndGuard => {
                for plane in guards.pop().expect("regions nest") {
                    is_known[plane as usize] = false;
                }
            }
            Step::Do { action, operands, .. }
                if let Some(plane) = action.plane()
                    && !is_known[plane as usize] =>
            {
                is_known[plane as usize] = true;
                guards.last_mut().expect("an unguarded plane is always read").push(plane);
                plan.pixel.steps.push(Step::Do { action: Action::Demand(plane), result: None, operands });
            }
            _ => {}
        }
        plan.pixel.steps.push(step);
    }
}

/// Marks the planes that are read outside every guard, and those that take no laying out because they are surfaces.
fn always_read(plan: &Plan) -> Vec<bool> {
    let mut is_read: Vec<bool> =
        plan.data.planes.iter().map(|plane| matches!(plane, Plane::Surface(_))).collect();
    for step in plan.frame.iter().chain(plan.tables.iter().flat_map(|table| &table.steps)) {
        if let Scalar::Gather(Gathered::Plane { plane, .. }, _) = *step {
            is_read[plane as usize] = true;
        }
    }
    let mut guards = 0;
    for step in [&plan.column, &plan.row, &plan.pixel].into_iter().flat_map(|tape| &tape.steps) {
        match *step {
            Step::Guard(_) => guards += 1,
            Step::EndGuard => guards -= 1,
            // Windows share the clamping of their indices, which needs all their planes to be of full size.
            Step::Do { action: Action::Window(plane), .. } => is_read[plane as usize] = true,
            Step::Do { action, .. }
                if guards == 0
                    && let Some(plane) = action.plane() =>
            {
                is_read[plane as usize] = true;
            }
            _ => {}
        }
    }
    is_read
}
