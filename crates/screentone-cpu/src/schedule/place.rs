//! Which nodes are needed, which vary within a tile, and the region in which each runs.

use screentone_ir::graph::{Def, Node, Rate};

use crate::kernel::{Kernel, Leaf, ROOT, RegionId, RegionKind};

/// Whether a value varies settles in a pass for each link in a chain of phis; past this many, all do.
const MAX_UNIFORMITY_PASSES: usize = 8;

pub struct Placement {
    /// The nodes that are needed, in order.
    pub live: Vec<Node>,
    pub live_regions: Vec<bool>,
    /// For a live node at the pixel rate.
    pub region: Vec<RegionId>,
    pub varies: Vec<bool>,
}

impl Kernel {
    pub(super) fn operands(&self, node: Node) -> impl Iterator<Item = Node> + use<> {
        let operands = match self.graph.def(node) {
            Def::Prim(prim, args) => std::array::from_fn(|i| (i < prim.arity()).then_some(args[i])),
            Def::Const(_) | Def::Opaque(Leaf::X | Leaf::Y | Leaf::Word(_) | Leaf::Unknown(_)) => [None; 3],
            Def::Opaque(
                Leaf::After(_, inner) | Leaf::Gather(_, inner) | Leaf::Pick(_, inner) | Leaf::Quad(_, inner),
            ) => [Some(inner), None, None],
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

    /// The region that a node cannot leave, and the one where it uses its operands.
    fn pinned(&self, node: Node) -> Option<(RegionId, RegionId)> {
        match self.graph.def(node) {
            Def::Opaque(Leaf::After(region, _)) => Some((self.parent(region), region)),
            Def::Opaque(Leaf::Phi(phi)) => {
                Some(self.phis[phi as usize].region).map(|region| (region, region))
            }
            Def::Opaque(Leaf::Access(access)) => {
                Some(self.accesses[access as usize].region).map(|region| (region, region))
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
        let varies = variation(kernel, &live);
        Self { live, live_regions, region, varies }
    }
}

/// Outputs and writes to memory are needed, and so is every loop, since its steps count.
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
    for (id, _) in
        (0..).zip(&kernel.regions).filter(|(_, region)| !matches!(region.kind, RegionKind::Guard(_)))
    {
        need_region(id, &mut pending);
    }

    let mut live = vec![false; kernel.graph.end().index()];
    while let Some(node) = pending.pop() {
        if !std::mem::replace(&mut live[node.index()], true) {
            pending.extend(kernel.operands(node));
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
    // The depth of the innermost region that a node depends on.
    let mut floor = vec![0; count];
    for &node in live {
        let inherited = || kernel.operands(node).map(|operand| floor[operand.index()]).max().unwrap_or(0);
        floor[node.index()] = kernel.pinned(node).map_or_else(inherited, |(region, _)| kernel.depth(region));
    }

    let mut places: Vec<Option<RegionId>> = vec![None; count];
    let used = |places: &mut [Option<RegionId>], node: Node, region: RegionId| {
        if kernel.graph.facts(node).rate == Rate::Pixel {
            let place = &mut places[node.index()];
            *place = Some(place.map_or(region, |other| kernel.common_ancestor(other, region)));
        }
    };
    kernel.outputs.iter().for_each(|&output| used(&mut places, output, ROOT));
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
            kernel.operands(node).for_each(|operand| used(&mut places, operand, uses_in));
        }
    }
    places.into_iter().map(|place| place.unwrap_or(ROOT)).collect()
}

fn variation(kernel: &Kernel, live: &[Node]) -> Vec<bool> {
    let mut varies = vec![false; kernel.graph.end().index()];
    for pass in 0..=MAX_UNIFORMITY_PASSES {
        let mut settled = true;
        for &node in live {
            let now = match kernel.graph.def(node) {
                Def::Opaque(Leaf::X | Leaf::Y | Leaf::Access(_)) => true,
                Def::Opaque(Leaf::Phi(_)) if pass == MAX_UNIFORMITY_PASSES => true,
                _ => kernel.operands(node).any(|operand| varies[operand.index()]),
            };
            settled &= std::mem::replace(&mut varies[node.index()], now) == now;
        }
        if settled {
            break;
        }
    }
    varies
}
