//! A program with its calls inlined, its builtins expanded and its branches turned into masks.
//!
//! Pure nodes have no place yet; `schedule` gives them one. The [`Region`] tree holds the only control
//! flow that is left: loops, and guards that skip work when no lane needs it.

use std::sync::Arc;

use screentone_ir::graph::{Graph, Node};

use crate::lower::Claims;
use crate::plane::Plane;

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
    /// Words that follow one another in one of [`Data::planes`], with one load in place of a gather. A row's pixels
    /// are taken in groups of [`Backend::window_lanes`](crate::Backend::window_lanes), and the words for a group begin
    /// at the index of its first lane.
    Window(u32, Node),
    /// Four bytes from a group's window. The second node has a byte for each: its place, or [`Leaf::NO_BYTE`].
    Take(Node, Node),
    /// The entry of one of [`Data::picks`] at the low three bits of a node.
    Pick(u32, Node),
    Quad(Neighbour, Node),
    /// Indexes [`Kernel::accesses`].
    Access(u32),
    /// Told apart by its number. No live node of a whole program uses one.
    Unknown(u32),
}

impl Leaf {
    /// A place from this on gives a byte of 0.
    pub const NO_BYTE: u8 = 0x80;
}

/// Memory that is read at a different place in each lane.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Gathered {
    /// Indexes [`Data::constants`].
    Constant(u32),
    /// Indexes [`Kernel::lists`].
    List(u32),
    /// One word of each record of one of [`Data::planes`].
    Plane { plane: u32, word: u8 },
}

/// Whose value a lane takes, within its 2×2 quad.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Neighbour {
    Left,
    Right,
    Upper,
    Lower,
    /// The first lane of its group for a [window](Leaf::Window), which may be in the quad before.
    First,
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

impl Data {
    /// The index of a plane among [`Self::planes`], to which it is added if it is new.
    pub fn plane_number(&mut self, plane: Plane) -> u32 {
        position_or_push(&mut self.planes, &plane, PartialEq::eq)
    }
}

/// The index of an item in a list, to which it is added if it is new.
pub fn position_or_push<T: Clone>(list: &mut Vec<T>, item: &T, same: impl Fn(&T, &T) -> bool) -> u32 {
    list.iter().position(|other| same(other, item)).unwrap_or_else(|| {
        list.push(item.clone());
        list.len() - 1
    }) as u32
}

#[derive(Debug)]
pub struct Kernel {
    pub graph: Graph<Leaf>,
    /// A region comes after its parent.
    pub regions: Vec<Region>,
    pub phis: Vec<Phi>,
    pub accesses: Vec<Access>,
    /// The contents of arrays that are the same in every pixel. Each node is at the frame's rate.
    pub lists: Vec<Vec<Node>>,
    pub data: Data,
    /// The words that each pixel yields.
    pub outputs: Vec<Node>,
    /// The most steps that a lane takes in unrolled loops, outside every real one.
    pub steps: u32,
    pub survey: Survey,
}

/// How to find out what a tuned kernel could take for granted.
#[derive(Debug)]
pub struct Survey {
    /// The claims that can be tested.
    pub claims: Claims,
    /// The word for [`Claims::without`]. Each of its bits is set by a column or by a row.
    pub doubts: Node,
    /// How many samples could gain.
    pub samples: u32,
}

impl Kernel {
    /// The kernel that yields the survey's word, and does nothing else.
    pub fn into_survey(mut self) -> Self {
        self.regions.truncate(1);
        self.accesses.iter_mut().for_each(|access| access.value = None);
        self.data.elements = 0;
        Self { outputs: vec![self.survey.doubts], steps: 0, ..self }
    }
}
