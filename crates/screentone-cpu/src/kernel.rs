//! A program with its calls inlined, its builtins expanded and its branches turned into masks.
//!
//! Pure nodes have no place yet; `schedule` gives them one. The [`Region`] tree holds the only control
//! flow that is left: loops, and guards that skip work when no lane needs it.

use std::sync::Arc;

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
    /// One of the frame's inputs: the width, the height, then the uniforms' components.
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
    /// Indexes [`Data::buffers`].
    Buffer(u32),
    /// Indexes [`Frame::surfaces`](crate::Frame::surfaces).
    Surface(u32),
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

/// Constant memory, for gathers.
#[derive(Debug)]
pub struct Buffer {
    bytes: Vec<u8>,
    stride: u8,
    last: u32,
}

impl Buffer {
    /// Words that begin every `stride` bytes. With a stride of 2 they overlap.
    pub fn new(bytes: Vec<u8>, stride: u8) -> Self {
        assert!(matches!(stride, 2 | 4) && bytes.len() >= 4, "a buffer holds a word");
        let last =
            i32::try_from((bytes.len() - 4) / usize::from(stride)).expect("gathers take signed indices");
        Self { bytes, stride, last: last as u32 }
    }

    /// The word at `index`, or the last one.
    #[inline(always)]
    pub fn read(&self, index: u32) -> u32 {
        let at = index.min(self.last) as usize * usize::from(self.stride);
        u32::from_le_bytes(bytemuck::pod_read_unaligned(&self.bytes[at..at + 4]))
    }

    /// The address of word 0, the stride, and the greatest index that may be read.
    #[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
    pub fn layout(&self) -> (*const u8, u8, u32) {
        (self.bytes.as_ptr(), self.stride, self.last)
    }
}

/// The memory that a kernel refers to.
#[derive(Clone, Debug, Default)]
pub struct Data {
    pub buffers: Vec<Arc<Buffer>>,
    /// How many of a frame's surfaces it may read.
    pub surfaces: u32,
    pub picks: Vec<[u32; 8]>,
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
