//! The primitives of one statement, in an order that they can run in.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use rustc_hash::FxHashMap;
use screentone_ir::graph::{Def, Node, Prim, Rate};
use screentone_ir::with_every_prim;

use crate::Frame;
use crate::channels::Channels;
use crate::kernel::{Choices, Gathered, Kernel, Leaf, Neighbour, RegionId, RegionKind};
use crate::lower::alone::ACTIVE;
use crate::memory::Records;
use crate::plane::Plane;

/// A word for each pixel. Each four are a quad: lower left, lower right, upper left and upper right.
pub type Lanes<const N: usize> = [u32; N];

/// What pixels read that is outside them.
pub struct World<'a> {
    pub channels: &'a Channels,
    /// These are the [frame's inputs](Channels::frame_words).
    pub words: Vec<u32>,
    pub frame: Frame<'a>,
    pub stop: &'a AtomicBool,
    pub max_steps: u32,
}

/// A number names the earlier instruction whose result it reads.
enum Instruction {
    Operand(usize),
    Active,
    Const(u32),
    Word(u32),
    Prim(Prim, [usize; 3]),
    Table(Arc<[u32]>, usize),
    Texels(Plane, u8, usize),
    Pick(Choices, usize),
    Quad(Neighbour, usize),
    /// Goes on at `end` if no lane of the mask is set. A plane that only skipped instructions read is never laid out.
    Guard {
        mask: usize,
        end: usize,
    },
}

pub struct Routine {
    /// Each has its weight.
    instructions: Vec<(Instruction, u32)>,
    /// The instructions that give its results.
    pub results: Vec<usize>,
}

impl Instruction {
    /// About how long it takes in a kernel, against an addition. These follow the throughput of x86-64 vector units.
    fn weight(&self) -> u32 {
        match self {
            Self::Operand(_) | Self::Active | Self::Const(_) | Self::Word(_) => 0,
            Self::Prim(Prim::Div, _) => 6,
            Self::Prim(Prim::Sqrt, _) => 8,
            Self::Prim(..) | Self::Guard { .. } | Self::Quad(..) => 1,
            Self::Pick(..) => 2,
            Self::Table(..) | Self::Texels(..) => 12,
        }
    }
}

impl Routine {
    pub fn new(kernel: &Kernel) -> Self {
        let mut orderer = Orderer { kernel, instructions: Vec::new(), done: FxHashMap::default() };
        let results = kernel.outputs.iter().map(|&output| orderer.place(output)).collect();
        Self { instructions: orderer.instructions, results }
    }

    /// The room that it needs to run in.
    pub fn len(&self) -> usize {
        self.instructions.len()
    }

    /// Leaves each instruction's result in `scratch`, and returns the weight of those that ran.
    #[inline(always)]
    pub fn run<'a, const N: usize>(
        &self,
        operand: impl Fn(usize) -> &'a Lanes<N>,
        active: &Lanes<N>,
        world: &World,
        scratch: &mut [Lanes<N>],
    ) -> u32 {
        let mut weight = 0;
        let mut next = 0;
        while let Some((instruction, own_weight)) = self.instructions.get(next) {
            let (earlier, rest) = scratch.split_at_mut(next);
            let out = &mut rest[0];
            weight += own_weight;
            next += 1;
            match *instruction {
                Instruction::Operand(position) => *out = *operand(position),
                Instruction::Active => *out = *active,
                Instruction::Const(bits) => out.fill(bits),
                Instruction::Word(word) => out.fill(world.words[word as usize]),
                Instruction::Prim(prim, [a, b, c]) => {
                    apply(prim, [&earlier[a], &earlier[b], &earlier[c]], out)
                }
                Instruction::Table(ref table, index) => {
                    *out = earlier[index].map(|index| Records::words(table).read(index, 0));
                }
                Instruction::Texels(plane, word, index) => {
                    let records =
                        world.channels.records(plane, world.frame.surfaces, true).expect("it is needed");
                    *out = earlier[index].map(|index| records.read(index, word));
                }
                Instruction::Pick(Choices::Constant(words), index) => {
                    *out = earlier[index].map(|index| words[index as usize % 8]);
                }
                Instruction::Pick(Choices::Words(first), index) => {
                    *out = earlier[index].map(|index| world.words[(first + index % 8) as usize]);
                }
                Instruction::Quad(neighbour, value) => {
                    *out = std::array::from_fn(|lane| earlier[value][lane_of(neighbour, lane)]);
                }
                Instruction::Guard { mask, end } if earlier[mask] == [0; N] => next = end,
                Instruction::Guard { .. } => {}
            }
        }
        weight
    }
}

fn lane_of(neighbour: Neighbour, lane: usize) -> usize {
    match neighbour {
        Neighbour::Left => lane & !1,
        Neighbour::Right => lane | 1,
        Neighbour::Lower => lane & !2,
        Neighbour::Upper => lane | 2,
        Neighbour::First => unreachable!("only a tuned kernel has windows"),
    }
}

#[inline(always)]
fn apply<const N: usize>(prim: Prim, [a, b, c]: [&Lanes<N>; 3], out: &mut Lanes<N>) {
    macro_rules! each {
        ($($name:ident)*) => {
            match prim {
                $(Prim::$name => for lane in 0..N {
                    out[lane] = Prim::$name.apply(a[lane], b[lane], c[lane]);
                })*
            }
        };
    }
    with_every_prim!(each);
}

/// Places each node after those that it needs.
struct Orderer<'k> {
    kernel: &'k Kernel,
    instructions: Vec<(Instruction, u32)>,
    /// The instruction of each node that is sure to have run by now.
    done: FxHashMap<Node, usize>,
}

impl Orderer<'_> {
    fn place(&mut self, node: Node) -> usize {
        if let Some(&done) = self.done.get(&node) {
            return done;
        }
        let data = &self.kernel.data;
        let instruction = match self.kernel.graph.def(node) {
            Def::Const(bits) => Instruction::Const(bits),
            Def::Prim(prim, operands) => {
                let last = prim.arity() - 1;
                Instruction::Prim(prim, [0, 1, 2].map(|position| self.place(operands[last.min(position)])))
            }
            Def::Opaque(Leaf::Unknown(ACTIVE)) => Instruction::Active,
            Def::Opaque(Leaf::Unknown(position)) => Instruction::Operand(position as usize),
            Def::Opaque(Leaf::Word(word)) => Instruction::Word(word),
            Def::Opaque(Leaf::Gather(Gathered::Constant(table), index)) => {
                Instruction::Table(data.constants[table as usize].clone(), self.place(index))
            }
            Def::Opaque(Leaf::Gather(Gathered::Plane { plane, word }, index)) => {
                Instruction::Texels(data.planes[plane as usize], word, self.place(index))
            }
            Def::Opaque(Leaf::Pick(pick, index)) => {
                Instruction::Pick(data.picks[pick as usize], self.place(index))
            }
            Def::Opaque(Leaf::Quad(neighbour, value)) => Instruction::Quad(neighbour, self.place(value)),
            Def::Opaque(Leaf::After(region, _)) => {
                self.place_guard(region);
                return self.done[&node];
            }
            Def::Opaque(leaf) => unreachable!("one statement alone has no {leaf:?}"),
        };
        // A kernel works out once what is the same in every pixel.
        let weight = if self.kernel.graph.facts(node).rate == Rate::Frame { 0 } else { instruction.weight() };
        self.instructions.push((instruction, weight));
        self.done.insert(node, self.instructions.len() - 1);
        self.instructions.len() - 1
    }

    /// Places all that comes out of a region together, under one guard.
    fn place_guard(&mut self, region: RegionId) {
        let Kernel { graph, regions, .. } = self.kernel;
        let RegionKind::Guard(mask) = regions[region as usize].kind else {
            unreachable!("one statement has no loop")
        };
        let mask = self.place(mask);
        let guard = self.instructions.len();
        self.instructions.push((Instruction::Guard { mask, end: 0 }, 1));
        let mut done_after = self.done.clone();
        for node in (regions[region as usize].end.0..graph.end().0).map(Node) {
            if let Def::Opaque(Leaf::After(own, inner)) = graph.def(node)
                && own == region
            {
                done_after.insert(node, self.place(inner));
            }
        }
        self.done = done_after;
        self.instructions[guard].0 = Instruction::Guard { mask, end: self.instructions.len() };
    }
}
