//! Three analyses of a kernel's nodes: liveness, uniformity within a tile, and the region in which each node runs.
//!
//! Choosing the regions is global code motion. A node sinks into the innermost guard that holds all its uses, and is
//! hoisted out of each loop in which it is invariant.

use screentone_ir::graph::{Def, Node, Rate};

use crate::kernel::{Gathered, Kernel, Leaf, ROOT, RegionId, RegionKind};

/// The most passes of the uniformity analysis, which needs one for each link in a chain of phis. After this many, every
/// phi is taken to vary.
const MAX_UNIFORMITY_PASSES: usize = 8;

pub struct Placement {
    /// The nodes that are needed, in order.
    pub live: Vec<Node>,
    pub live_regions: Vec<bool>,
    /// The region in which each node runs. It is meaningful only for a live node at the pixel rate.
    pub region: Vec<RegionId>,
    /// How each node may differ between the lanes of a tile: not at all, which is written as the frame's rate, or from
    /// column to column, row to row or pixel to pixel. In a loop this can be less than its rate.
    pub variation: Vec<Rate>,
}

impl Kernel {
    pub(super) fn operands(&self, node: Node) -> impl Iterator<Item = Node> + use<> {
        let operands = match self.graph.def(node) {
            Def::Prim(prim, args) => std::array::from_fn(|i| (i < prim.arity()).then_some(args[i])),
            Def::Const(_) | Def::Opaque(Leaf::X | Leaf::Y | Leaf::Word(_) | Leaf::Unknown(_)) => [None; 3],
            Def::Opaque(
                Leaf::After(_, inner)
                | Leaf::Gather(_, inner)
                | Leaf::Window(_, inner)
                | Leaf::Pick(_, inner)
                | Leaf::Quad(_, inner),
            ) => [Some(inner), None, None],
            Def::Opaque(Leaf::Take(window, places)) => [Some(window), Some(places), None],
            Def::Opaque(Leaf::Phi(phi)) => {
                let phi = self.phis[phi as usize];
                [Some(phi.first), Some(phi.next), None]
            }
            Def::Opaque(Leaf::Access(access)) => {
                let access = self.accesses[access as usize];
                [Some(access.index), access.value, None]
            }
        };
        operands.into_iter().flatten()
    }

    /// If a node cannot move, returns the region that it is pinned to and the one in which it uses its operands.
    fn pinned(&self, node: Node) -> Option<(RegionId, RegionId)> {
        match self.graph.def(node) {
            Def::Opaque(Leaf::After(region, _)) => Some((self.parent(region), region)),
            Def::Opaque(Leaf::Phi(phi)) => {
                let region = self.phis[phi as usize].region;
                Some((region, region))
            }
            Def::Opaque(Leaf::Access(access)) => {
                let region = self.accesses[access as usize].region;
                Some((region, region))
            }
            _ => None,
        }
    }

    fn parent(&self, region: RegionId) -> RegionId {
        self.regions[region as usize].parent
    }

    fn depth(&self, region: RegionId) -> u32 {
        self.regions[region as usize].depth
    }

    fn common_ancestor(&self, mut a: RegionId, mut b: RegionId) -> RegionId {
        while a != b {
            let deeper = if self.depth(a) > self.depth(b) { &mut a } else { &mut b };
            *deeper = self.parent(*deeper);
        }
        a
    }
}

impl Placement {
    pub fn new(kernel: &Kernel) -> Self {
        let (live, live_regions) = liveness(kernel);
        let region = regions(kernel, &live, &live_regions);
        let variation = variations(kernel, &live);
        Self { live, live_regions, region, variation }
    }
}

/// Finds the live nodes and regions. The roots are the outputs, the writes to memory, and every loop, since a loop's
/// steps count against the budget even if its results are unused.
fn liveness(kernel: &Kernel) -> (Vec<Node>, Vec<bool>) {
    let nodes = || (0..kernel.graph.end().0).map(Node);
    let writes = |&node: &Node| match kernel.graph.def(node) {
        Def::Opaque(Leaf::Access(access)) => kernel.accesses[access as usize].value.is_some(),
        _ => false,
    };
    let mut pending: Vec<Node> = nodes().filter(writes).chain(kernel.outputs.iter().copied()).collect();
    let mut live_regions = vec![false; kernel.regions.len()];
    let mut need_region = |mut region: RegionId, pending: &mut Vec<Node>| {
        while !std::mem::replace(&mut live_regions[region as usize], true) {
            if let RegionKind::Guard(mask) | RegionKind::Loop { again: mask, .. } =
                kernel.regions[region as usize].kind
            {
                pending.push(mask);
            }
            region = kernel.parent(region);
        }
    };
    for (id, region) in (0..).zip(&kernel.regions) {
        if !matches!(region.kind, RegionKind::Guard(_)) {
            need_region(id, &mut pending);
        }
    }

    let mut live = vec![false; kernel.graph.end().index()];
    while let Some(node) = pending.pop() {
        if !std::mem::replace(&mut live[node.index()], true) {
            pending.extend(kernel.operands(node));
            if let Def::Opaque(Leaf::Gather(Gathered::List(list), _)) = kernel.graph.def(node) {
                pending.extend(&kernel.lists[list as usize]);
            }
            if let Some((_, region)) = kernel.pinned(node) {
                need_region(region, &mut pending);
            }
        }
    }
    (nodes().filter(|node| live[node.index()]).collect(), live_regions)
}

/// Puts each node in the innermost region that holds all its uses, so that guards skip it, and then
/// lifts it out of every loop that it does not depend on.
fn regions(kernel: &Kernel, live: &[Node], live_regions: &[bool]) -> Vec<RegionId> {
    let count = kernel.graph.end().index();
    // A node's floor is the depth of the innermost region that it depends on. It cannot be hoisted out of that one.
    let mut floor = vec![0; count];
    for &node in live {
        floor[node.index()] = match kernel.pinned(node) {
            Some((region, _)) => kernel.depth(region),
            None => kernel.operands(node).map(|operand| floor[operand.index()]).max().unwrap_or(0),
        };
    }

    let mut places: Vec<Option<RegionId>> = vec![None; count];
    let used = |places: &mut [Option<RegionId>], node: Node, region: RegionId| {
        if kernel.graph.facts(node).rate == Rate::Pixel {
            let place = &mut places[node.index()];
            *place = Some(place.map_or(region, |other| kernel.common_ancestor(other, region)));
        }
    };
    for &output in &kernel.outputs {
        used(&mut places, output, ROOT);
    }
    for (id, region) in (0..).zip(&kernel.regions).filter(|&(id, _)| live_regions[id as usize]) {
        match region.kind {
            RegionKind::Root => {}
            RegionKind::Guard(mask) => used(&mut places, mask, region.parent),
            RegionKind::Loop { again, .. } => used(&mut places, again, id),
        }
    }
    for &node in live {
        if let Def::Opaque(Leaf::Phi(phi)) = kernel.graph.def(node) {
            let phi = kernel.phis[phi as usize];
            used(&mut places, phi.first, kernel.parent(phi.region));
            used(&mut places, phi.next, phi.region);
        }
    }

    // Going backwards means that every use of a node has been placed before the node itself is.
    for &node in live.iter().rev() {
        let (place, uses_in) = kernel.pinned(node).unwrap_or_else(|| {
            let mut place = places[node.index()].unwrap_or(ROOT);
            let mut around = place;
            while kernel.depth(around) > floor[node.index()] {
                if matches!(kernel.regions[around as usize].kind, RegionKind::Loop { .. }) {
                    place = kernel.parent(around);
                }
                around = kernel.parent(around);
            }
            (place, place)
        });
        places[node.index()] = Some(place);
        if !matches!(kernel.graph.def(node), Def::Opaque(Leaf::Phi(_))) {
            for operand in kernel.operands(node) {
                used(&mut places, operand, uses_in);
            }
        }
    }
    places.into_iter().map(|place| place.unwrap_or(ROOT)).collect()
}

/// Finds how each node may differ between the lanes of a tile, by iterating to a fixed point.
fn variations(kernel: &Kernel, live: &[Node]) -> Vec<Rate> {
    let mut variation = vec![Rate::Frame; kernel.graph.end().index()];
    for pass in 0..=MAX_UNIFORMITY_PASSES {
        let mut settled = true;
        for &node in live {
            let now = match kernel.graph.def(node) {
                Def::Opaque(Leaf::X) => Rate::Column,
                Def::Opaque(Leaf::Y) => Rate::Row,
                Def::Opaque(Leaf::Access(_) | Leaf::Window(..)) => Rate::Pixel,
                Def::Opaque(Leaf::Phi(_)) if pass == MAX_UNIFORMITY_PASSES => Rate::Pixel,
                _ => kernel.operands(node).fold(Rate::Frame, |all, operand| all | variation[operand.index()]),
            };
            if variation[node.index()] != now {
                variation[node.index()] = now;
                settled = false;
            }
        }
        if settled {
            break;
        }
    }
    variation
}
