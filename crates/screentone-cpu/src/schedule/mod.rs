//! From a [`Kernel`] to a [`Plan`]: dead code goes, and the rest is computed as seldom as it can be.
//!
//! Drawing a picture is a loop over its rows and columns, and this is loop-invariant code motion for that loop. Each
//! node has a [`Rate`], which follows from what it depends on:
//!
//! | Rate | Depends on | Example |
//! |---|---|---|
//! | frame | uniforms and constants alone | `cos(iTime)` |
//! | column | those and x | `sin(p.x * density)` |
//! | row | those and y | `sin(p.y * density)` |
//! | pixel | both x and y | the sum of those two sines |
//!
//! The plan has a stage for each rate. A stage leaves in a numbered slot each value that a later one reads, so the
//! pixel stage loads a sine where it would have computed one. The stages are written in the opposite order to that in
//! which they run, because only a later stage knows which slots it needs.

mod flat;
mod loops;
mod place;
mod planes;
mod prune;
mod tabulate;
#[cfg(test)]
mod tests;

use rustc_hash::FxHashMap;
use screentone_ir::graph::{Def, Node, Rate};

use crate::kernel::{Kernel, Leaf, ROOT, RegionId, RegionKind};
use crate::tape::{Action, Plan, Scalar, Source, Step, Tape, Val, ValueInfo};
use place::Placement;

/// A guard left with fewer steps than this costs more than it can save.
const MIN_GUARDED_STEPS: usize = 5;

pub fn schedule(kernel: &Kernel) -> Plan {
    let placement = Placement::new(kernel);
    let mut writer = Writer {
        kernel,
        placement: &placement,
        contents: contents(kernel, &placement),
        // The coordinates have slot 0.
        slot_counts: [0, 1, 1],
        slots: FxHashMap::default(),
        values: vec![None; kernel.graph.end().index()],
        tape: Tape::default(),
    };
    // Later stages come first, to say which values they need.
    writer.region(ROOT);
    for (plane, &output) in (0..).zip(&kernel.outputs) {
        writer.act(Action::Output(plane), None, [output]);
    }
    let mut pixel = writer.take();
    let mut data = kernel.data.clone();
    planes::stack_footprints(&mut pixel, &mut data);
    let mut steps = kernel.steps;
    let mut tables = Vec::new();
    if kernel.graph.optimises() && pixel.steps.iter().any(|step| matches!(step, Step::Loop { .. })) {
        steps = steps.saturating_add(prune::drop_idle_loops(&mut pixel));
        tables = tabulate::tabulate(&mut pixel);
    }
    let [column, row] = [Rate::Column, Rate::Row].map(|rate| {
        let mut tape = writer.hoisted(rate);
        planes::stack_footprints(&mut tape, &mut data);
        tape
    });
    let (mut frame, mut frame_slots, lists) = writer.frame();
    // Tables bring constants of their own.
    for value in pixel.values.iter_mut().filter(|value| value.source.is_none()) {
        if let Some(bits) = value.constant {
            value.source = Some(Source::Frame(frame_slots.len() as u32));
            frame_slots.push(frame.len() as u32);
            frame.push(Scalar::Const(bits));
        }
    }
    let [_, column_slots, row_slots] = writer.slot_counts;
    let planes = kernel.outputs.len() as u32;
    let mut plan = Plan {
        frame,
        frame_slots,
        lists,
        column,
        column_slots,
        row,
        row_slots,
        pixel,
        planes,
        steps,
        tables,
        data,
        always_reads: Vec::new(),
    };
    if kernel.graph.optimises() {
        flat::skip_flat_tiles(&mut plan);
    }
    planes::add_demands(&mut plan);
    plan
}

#[derive(Clone, Copy)]
enum Content {
    Node(Node),
    Region(RegionId),
}

/// What each region holds, in the source's order. An inner region comes where it ended, after
/// everything that was lifted out of it.
fn contents(kernel: &Kernel, placement: &Placement) -> Vec<Vec<Content>> {
    let mut contents = vec![Vec::new(); kernel.regions.len()];
    for (id, region) in
        (0..).zip(&kernel.regions).skip(1).filter(|&(id, _)| placement.live_regions[id as usize])
    {
        contents[region.parent as usize].push(Content::Region(id));
    }
    for &node in placement.live.iter().filter(|&&node| kernel.graph.facts(node).rate == Rate::Pixel) {
        contents[placement.region[node.index()] as usize].push(Content::Node(node));
    }
    for list in &mut contents {
        list.sort_by_key(|&content| match content {
            Content::Node(node) => node,
            Content::Region(id) => kernel.regions[id as usize].end,
        });
    }
    contents
}

struct Writer<'a> {
    kernel: &'a Kernel,
    placement: &'a Placement,
    contents: Vec<Vec<Content>>,
    /// How many frame, column and row slots there are.
    slot_counts: [u32; 3],
    /// The slot of each node that a later stage reads.
    slots: FxHashMap<Node, u32>,
    /// Each node's value in the tape being written.
    values: Vec<Option<Val>>,
    tape: Tape,
}

impl Writer<'_> {
    /// Ends the tape that is being written, and starts another.
    fn take(&mut self) -> Tape {
        self.values.fill(None);
        std::mem::take(&mut self.tape)
    }

    fn add_value(&mut self, node: Node, source: Option<Source>) -> Val {
        let is_mask = self.kernel.graph.facts(node).is_mask;
        let constant = self.kernel.graph.bits(node);
        let variation = self.placement.variation[node.index()];
        self.tape.values.push(ValueInfo {
            is_mask,
            uniform: variation == Rate::Frame,
            columnar: matches!(variation, Rate::Frame | Rate::Column),
            source,
            constant,
        });
        *self.values[node.index()].insert(self.tape.values.len() as Val - 1)
    }

    /// A node that this tape has set already, or else one that an earlier stage will.
    fn value(&mut self, node: Node) -> Val {
        if let Some(value) = self.values[node.index()] {
            return value;
        }
        let (stage, source): (usize, fn(u32) -> Source) = match self.kernel.graph.facts(node).rate {
            Rate::Frame => (0, Source::Frame),
            Rate::Column => (1, Source::Column),
            Rate::Row => (2, Source::Row),
            Rate::Pixel => unreachable!("a node is placed before its uses"),
        };
        let slot = match self.kernel.graph.def(node) {
            Def::Opaque(Leaf::X | Leaf::Y) => 0,
            _ => *self.slots.entry(node).or_insert_with(|| {
                self.slot_counts[stage] += 1;
                self.slot_counts[stage] - 1
            }),
        };
        self.add_value(node, Some(source(slot)))
    }

    fn act(&mut self, action: Action, result: Option<Node>, operands: impl IntoIterator<Item = Node>) {
        let operands = operands.into_iter().map(|operand| self.value(operand)).collect();
        let result = result.map(|node| self.add_value(node, None));
        self.tape.steps.push(Step::Do { action, result, operands });
    }

    fn node(&mut self, node: Node) {
        let action = match self.kernel.graph.def(node) {
            Def::Const(_) | Def::Opaque(Leaf::X | Leaf::Y | Leaf::Word(_) | Leaf::Phi(_)) => return,
            Def::Opaque(Leaf::After(_, inner)) => return self.values[node.index()] = Some(self.value(inner)),
            Def::Opaque(Leaf::Unknown(_)) => unreachable!("what is only tried out is never live"),
            Def::Prim(prim, _) => Action::Prim(prim),
            Def::Opaque(Leaf::Quad(neighbour, _)) => Action::Quad(neighbour),
            Def::Opaque(Leaf::Pick(table, _)) => Action::Pick(table),
            Def::Opaque(Leaf::Gather(from, _)) => Action::Gather(from),
            Def::Opaque(Leaf::Window(plane, _)) => Action::Window(plane),
            Def::Opaque(Leaf::Take(..)) => Action::Take,
            Def::Opaque(Leaf::Access(access)) => {
                let access = self.kernel.accesses[access as usize];
                if access.value.is_some() { Action::Store(access.array) } else { Action::Load(access.array) }
            }
        };
        let result = if matches!(action, Action::Store(_)) { None } else { Some(node) };
        self.act(action, result, self.kernel.operands(node));
    }

    /// Writes a region and all that is in it. A guard around too little work is left out.
    fn region(&mut self, id: RegionId) {
        let kernel = self.kernel;
        let contents = std::mem::take(&mut self.contents[id as usize]);
        let phi = |&content| match content {
            Content::Node(node) => match kernel.graph.def(node) {
                Def::Opaque(Leaf::Phi(phi)) => Some((node, kernel.phis[phi as usize])),
                _ => None,
            },
            Content::Region(_) => None,
        };
        let phis: Vec<_> = contents.iter().filter_map(phi).collect();
        let is_heavy = |&content: &Content| match content {
            Content::Node(node) => {
                matches!(kernel.graph.def(node), Def::Opaque(Leaf::Gather(..) | Leaf::Access(_)))
            }
            Content::Region(_) => true,
        };

        let kind = match kernel.regions[id as usize].kind {
            RegionKind::Guard(_) if contents.len() < MIN_GUARDED_STEPS && !contents.iter().any(is_heavy) => {
                RegionKind::Root
            }
            kind => kind,
        };
        let opening = match kind {
            RegionKind::Root => None,
            RegionKind::Guard(mask) => Some(Step::Guard([self.value(mask)].into())),
            RegionKind::Loop { steps, .. } => {
                let phis =
                    phis.iter().map(|&(node, phi)| (self.add_value(node, None), self.value(phi.first)));
                Some(Step::Loop { phis: phis.collect(), steps })
            }
        };
        self.tape.steps.extend(opening);
        for content in contents {
            match content {
                Content::Node(node) => self.node(node),
                Content::Region(inner) => self.region(inner),
            }
        }
        let closing = match kind {
            RegionKind::Root => None,
            RegionKind::Guard(_) => Some(Step::EndGuard),
            RegionKind::Loop { again, .. } => {
                let next = phis.iter().map(|(_, phi)| self.value(phi.next)).collect();
                Some(Step::EndLoop { again: [self.value(again)].into(), next })
            }
        };
        self.tape.steps.extend(closing);
    }

    /// Writes the column stage or the row stage, which stores each of its values that the pixel stage has a slot for.
    fn hoisted(&mut self, rate: Rate) -> Tape {
        let kernel = self.kernel;
        let placement = self.placement;
        for &node in placement.live.iter().filter(|&&node| kernel.graph.facts(node).rate == rate) {
            self.node(node);
            if let Some(&slot) = self.slots.get(&node) {
                self.act(Action::Output(slot), None, [node]);
            }
        }
        self.take()
    }

    /// Writes the frame stage, and says which of its steps fills each frame slot, and each word of each list.
    fn frame(&self) -> (Vec<Scalar>, Vec<u32>, Vec<Vec<u32>>) {
        let graph = &self.kernel.graph;
        // Step 0 stands in for the operands that a primitive does not have.
        let mut steps = vec![Scalar::Const(0)];
        let mut step_of = vec![0; graph.end().index()];
        let mut slots = vec![0; self.slot_counts[0] as usize];
        for &node in self.placement.live.iter().filter(|&&node| graph.facts(node).rate == Rate::Frame) {
            step_of[node.index()] = steps.len() as u32;
            let step = |operand: Node| step_of[operand.index()];
            steps.push(match graph.def(node) {
                Def::Const(bits) => Scalar::Const(bits),
                Def::Prim(prim, args) => Scalar::Prim(prim, args.map(step)),
                Def::Opaque(Leaf::Word(word)) => Scalar::Word(word),
                Def::Opaque(Leaf::Pick(table, index)) => Scalar::Pick(table, step(index)),
                Def::Opaque(Leaf::Gather(from, index)) => Scalar::Gather(from, step(index)),
                Def::Opaque(leaf) => unreachable!("{leaf:?} is never at the frame rate"),
            });
            if let Some(&slot) = self.slots.get(&node) {
                slots[slot as usize] = step(node);
            }
        }
        let lists =
            self.kernel.lists.iter().map(|list| list.iter().map(|node| step_of[node.index()]).collect());
        (steps, slots, lists.collect())
    }
}
