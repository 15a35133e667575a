//! A program with its calls inlined, its builtins expanded and its branches turned into masks.
//!
//! Pure nodes have no place yet; `schedule` gives them one. The [`Region`] tree holds the only control
//! flow that is left: loops, and guards that skip work when no lane needs it.

use std::sync::Arc;

use screentone_ir::SamplerId;
use screentone_ir::graph::{Graph, Node};

/// Indexes [`Kernel::regions`].
pub type RegionId = u32;

/// The region that holds all others.
pub const ROOT: RegionId = 0;

/// The nodes that are not primitives.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Leaf {
    X,
    Y,
    /// One of the frame's inputs: the width, the height, the uniforms' components, then each image's header.
    Word(u32),
    /// Indexes [`Kernel::phis`].
    Phi(u32),
    /// A value as its region left it. Where a guard was skipped it is garbage, in lanes that ignore it.
    After(RegionId, Node),
    /// The word at an index, or the last one.
    Gather(Gathered, Node),
    /// The entry of one of [`Data::picks`] at the low three bits of a node.
    Pick(u32, Node),
    Quad(Neighbour, Node),
    /// Indexes [`Kernel::accesses`].
    Access(u32),
    /// Told apart by its number. No live node uses one.
    Unknown(u32),
}

/// Memory that is read at a different place in each lane.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Gathered {
    /// Indexes [`Data::constants`].
    Constant(u32),
    /// Indexes [`Data::planes`].
    Plane(u32),
}

/// Whose value a lane takes, within its 2×2 quad.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Neighbour {
    Left,
    Right,
    Upper,
    Lower,
}

/// A value that goes round a loop.
#[derive(Clone, Copy, Debug)]
pub struct Phi {
    pub region: RegionId,
    pub first: Node,
    pub next: Node,
}

/// A read or write of an array, in all lanes. Accesses keep their order and their region.
#[derive(Clone, Copy, Debug)]
pub struct Access {
    pub region: RegionId,
    pub array: Array,
    pub index: Node,
    /// What is written; `None` for a read.
    pub value: Option<Node>,
}

/// A run of the elements that each lane has in memory. An index past `last`, as unsigned, means `last`.
#[derive(Clone, Copy, Debug)]
pub struct Array {
    pub start: u32,
    pub last: u32,
}

#[derive(Clone, Copy, Debug)]
pub struct Region {
    pub parent: RegionId,
    pub depth: u32,
    /// The nodes from `start` up to `end` were added while it was open.
    pub start: Node,
    pub end: Node,
    pub kind: RegionKind,
}

#[derive(Clone, Copy, Debug)]
pub enum RegionKind {
    Root,
    /// May be skipped if no lane of the mask is set.
    Guard(Node),
    /// Runs once, and again while any lane of `again` is set. One pass is at most `steps` steps of any
    /// lane's budget, not counting the loops inside it.
    Loop {
        again: Node,
        steps: u32,
    },
}

/// Part of an image, which a kernel is given anew for each frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Plane {
    /// The floats of one of [`Frame::surfaces`](crate::Frame::surfaces).
    Surface(u32),
    /// The texels of a sampler's texture, each with all its channels together.
    Texels(SamplerId),
    /// One channel of an 8-bit texture, as two bytes a texel: its own, then that of the texel above. The word at a
    /// texel runs on into the next texel's pair, so one gather fetches all four values of a linear sample.
    Pairs(SamplerId, u8),
}

impl Plane {
    /// The bytes from one word to the next.
    pub fn stride(self) -> u8 {
        if matches!(self, Self::Pairs(..)) { 2 } else { 4 }
    }
}

/// Eight words, of which a pick takes one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Choices {
    Constant([u32; 8]),
    /// The frame's inputs from this [`Leaf::Word`] on.
    Words(u32),
}

/// The memory that a kernel refers to.
#[derive(Clone, Debug, Default)]
pub struct Data {
    /// The program's longer tables.
    pub constants: Vec<Arc<[u32]>>,
    pub planes: Vec<Plane>,
    pub picks: Vec<Choices>,
    /// How many array elements each lane has.
    pub elements: u32,
}

#[derive(Debug)]
pub struct Kernel {
    pub graph: Graph<Leaf>,
    /// A region comes after its parent.
    pub regions: Vec<Region>,
    pub phis: Vec<Phi>,
    pub accesses: Vec<Access>,
    pub data: Data,
    /// The words that each pixel yields.
    pub outputs: Vec<Node>,
    /// The most steps that a lane takes in unrolled loops, outside every real one.
    pub steps: u32,
}
