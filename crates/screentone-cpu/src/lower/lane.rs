//! Arithmetic that builds a kernel as it is written.

use std::cell::{Cell, RefCell};
use std::ops::{Add, BitAnd, BitOr, BitXor, Div, Mul, Neg, Not, Shl, Shr, Sub};
use std::sync::Arc;

use screentone_ir::graph::{Def, Facts, Graph, Node, Prim, Range, Rate};

use super::claims::Claims;
use crate::kernel::{
    Access, Array, Choices, Data, Gathered, Kernel, Leaf, Neighbour, Phi, ROOT, Region, RegionId, RegionKind,
    Survey, position_or_push,
};
use crate::memory::Records;
use crate::plane::Plane;

/// A kernel under construction.
pub struct Builder {
    kernel: RefCell<Kernel>,
    region: Cell<RegionId>,
}

/// One word or mask in each lane. `+ - * /` are float operations; `& | ^ ! << >>` work on bits or masks.
#[derive(Clone, Copy)]
pub struct Lane<'k> {
    pub node: Node,
    pub builder: &'k Builder,
}

/// A [`Lane`], or a constant that becomes one.
pub trait Operand: Copy {
    fn node(self, builder: &Builder) -> Node;
}

impl Operand for Lane<'_> {
    fn node(self, _: &Builder) -> Node {
        self.node
    }
}

impl Operand for u32 {
    fn node(self, builder: &Builder) -> Node {
        builder.kernel.borrow_mut().graph.constant(self)
    }
}

impl Operand for i32 {
    fn node(self, builder: &Builder) -> Node {
        (self as u32).node(builder)
    }
}

impl Operand for f32 {
    fn node(self, builder: &Builder) -> Node {
        self.to_bits().node(builder)
    }
}

impl Operand for bool {
    fn node(self, _: &Builder) -> Node {
        if self { Node::TRUE } else { Node::FALSE }
    }
}

impl Builder {
    pub fn new(optimise: bool) -> Self {
        let root = Region { parent: ROOT, depth: 0, start: Node(0), end: Node(0), kind: RegionKind::Root };
        let kernel = Kernel {
            graph: Graph::new(optimise),
            regions: vec![root],
            phis: Vec::new(),
            accesses: Vec::new(),
            lists: Vec::new(),
            data: Data::default(),
            outputs: Vec::new(),
            steps: 0,
            survey: Survey { claims: Claims::default(), doubts: Node::ZERO, samples: 0 },
        };
        Self { kernel: RefCell::new(kernel), region: Cell::new(ROOT) }
    }

    pub fn finish(self) -> Kernel {
        self.kernel.into_inner()
    }

    pub fn optimises(&self) -> bool {
        self.kernel.borrow().graph.optimises()
    }

    /// How many nodes there are, dead ones too.
    pub fn size(&self) -> u32 {
        self.kernel.borrow().graph.end().0
    }

    pub fn lane(&self, value: impl Operand) -> Lane<'_> {
        Lane { node: value.node(self), builder: self }
    }

    pub fn leaf(&self, leaf: Leaf, facts: Facts) -> Lane<'_> {
        Lane { node: self.kernel.borrow_mut().graph.opaque(leaf, facts), builder: self }
    }

    pub fn word(&self, leaf: Leaf, rate: Rate, range: Range) -> Lane<'_> {
        self.leaf(leaf, Facts { is_mask: false, rate, range })
    }

    /// Starts a region inside the open one.
    pub fn open(&self) -> RegionId {
        let mut kernel = self.kernel.borrow_mut();
        let parent = self.region.get();
        let start = kernel.graph.end();
        let depth = kernel.regions[parent as usize].depth + 1;
        kernel.regions.push(Region { parent, depth, start, end: start, kind: RegionKind::Root });
        self.region.set(kernel.regions.len() as RegionId - 1);
        self.region.get()
    }

    /// Ends the open region. Its values are reached only through [`Lane::after`].
    pub fn close(&self, kind: RegionKind) {
        let mut kernel = self.kernel.borrow_mut();
        let end = kernel.graph.end();
        let region = &mut kernel.regions[self.region.get() as usize];
        region.end = end;
        region.kind = kind;
        self.region.set(region.parent);
    }

    /// A value of the open loop that starts as `first`, and its number for [`Self::set_next`].
    pub fn phi<'k>(&'k self, first: Lane<'k>) -> (Lane<'k>, u32) {
        let number = {
            let phis = &mut self.kernel.borrow_mut().phis;
            phis.push(Phi { region: self.region.get(), first: first.node, next: first.node });
            phis.len() as u32 - 1
        };
        let facts = Facts { rate: Rate::Pixel, range: Range::ANY, ..first.facts() };
        (self.leaf(Leaf::Phi(number), facts), number)
    }

    /// Any value of the same type as `like`, for trying out statements whose results are thrown away.
    pub fn unknown<'k>(&'k self, like: Lane<'k>, rate: Rate) -> Lane<'k> {
        let facts = Facts { rate, range: Range::ANY, ..like.facts() };
        self.leaf(Leaf::Unknown(self.size()), facts)
    }

    pub fn set_next(&self, phi: u32, next: Lane) {
        self.kernel.borrow_mut().phis[phi as usize].next = next.node;
    }

    /// Reserves room for an array in the memory that each lane has.
    pub fn array(&self, len: u32) -> Array {
        let elements = &mut self.kernel.borrow_mut().data.elements;
        *elements += len;
        Array { start: *elements - len, last: len - 1 }
    }

    /// Reads an element, or with a `value` writes it.
    pub fn access(&self, array: Array, index: Lane, value: Option<Lane>) -> Lane<'_> {
        let number = {
            let accesses = &mut self.kernel.borrow_mut().accesses;
            let value = value.map(|value| value.node);
            accesses.push(Access { region: self.region.get(), array, index: index.node, value });
            accesses.len() as u32 - 1
        };
        self.word(Leaf::Access(number), Rate::Pixel, Range::ANY)
    }
}

macro_rules! methods {
    ($($name:ident($($arg:ident),*) = $prim:ident;)*) => {$(
        pub fn $name(self, $($arg: impl Operand),*) -> Self {
            self.prim(Prim::$prim, &[self.node, $($arg.node(self.builder)),*])
        }
    )*};
}

impl<'k> Lane<'k> {
    methods! {
        abs() = Abs;
        sqrt() = Sqrt;
        floor() = Floor;
        ceil() = Ceil;
        trunc() = Trunc;
        round() = Round;
        float() = ToFloat;
        int() = ToInt;
        odd_bytes() = OddBytes;
        lesser(other) = Lesser;
        greater(other) = Greater;
        equals(other) = Eq;
        differs(other) = Ne;
        lt(other) = Lt;
        le(other) = Le;
        int_add(other) = IntAdd;
        int_sub(other) = IntSub;
        int_mul(other) = IntMul;
        dot_halves(other) = DotHalves;
        shr_signed(count) = ShrSigned;
        min_signed(other) = MinSigned;
        max_signed(other) = MaxSigned;
        min_unsigned(other) = MinUnsigned;
        max_unsigned(other) = MaxUnsigned;
        int_eq(other) = IntEq;
        int_lt(other) = IntLt;
        and_not(other) = MaskAndNot;
        mul_add(factor, addend) = MulAdd;
        mul_sub(factor, subtrahend) = MulSub;
        neg_mul_add(factor, addend) = NegMulAdd;
    }

    fn prim(self, prim: Prim, operands: &[Node]) -> Self {
        Self { node: self.builder.kernel.borrow_mut().graph.prim(prim, operands), ..self }
    }

    /// Another value of the same kernel.
    pub fn with(self, value: impl Operand) -> Self {
        self.builder.lane(value)
    }

    pub fn facts(self) -> Facts {
        self.builder.kernel.borrow().graph.facts(self.node)
    }

    pub fn range(self) -> Range {
        self.facts().range
    }

    /// Its bits, if it is a constant.
    pub fn bits(self) -> Option<u32> {
        self.builder.kernel.borrow().graph.bits(self.node)
    }

    /// Whether the two are one node. It compares nothing at run time.
    pub fn is(self, value: impl Operand) -> bool {
        self.node == value.node(self.builder)
    }

    /// Tells the optimiser of bounds that it cannot work out.
    pub fn assume(self, range: Range) -> Self {
        self.builder.kernel.borrow_mut().graph.assume(self.node, range);
        self
    }

    pub fn gt(self, other: impl Operand) -> Self {
        self.with(other).lt(self)
    }

    pub fn ge(self, other: impl Operand) -> Self {
        self.with(other).le(self)
    }

    /// Flipping the sign bits turns an unsigned comparison into the signed one, which is all that AVX2 has.
    pub fn unsigned_lt(self, other: impl Operand) -> Self {
        (self ^ i32::MIN).int_lt(self.with(other) ^ i32::MIN)
    }

    /// `yes` where this mask is set, and otherwise `no`. They may be words or masks.
    pub fn select(self, yes: impl Operand, no: impl Operand) -> Self {
        let yes = self.with(yes);
        let no = self.with(no);
        if yes.is(no) {
            yes
        } else if yes.facts().is_mask {
            (self & yes) | no.and_not(self)
        } else {
            self.prim(Prim::Select, &[self.node, yes.node, no.node])
        }
    }

    /// If this selects between `before` and another value, returns where it takes the other, and that value.
    pub fn change_from(self, before: Self) -> Option<(Self, Self)> {
        let Def::Prim(Prim::Select, operands) = self.builder.kernel.borrow().graph.def(self.node) else {
            return None;
        };
        let [mask, yes, no] = operands.map(|node| Self { node, ..self });
        if no.is(before) { Some((mask, yes)) } else { yes.is(before).then(|| (!mask, no)) }
    }

    /// The value once `region`, which is closed, has run.
    pub fn after(self, region: RegionId) -> Self {
        let start = self.builder.kernel.borrow().regions[region as usize].start;
        let facts = self.facts();
        if self.node < start || facts.rate != Rate::Pixel {
            return self;
        }
        self.builder.leaf(Leaf::After(region, self.node), facts)
    }

    /// The word that a neighbour in the quad has.
    pub fn of(self, neighbour: Neighbour) -> Self {
        let same_along = match neighbour {
            Neighbour::Left | Neighbour::Right | Neighbour::First => Rate::Row,
            Neighbour::Upper | Neighbour::Lower => Rate::Column,
        };
        // A value that does not change in that direction is the same in the neighbour.
        if self.facts().rate | same_along == same_along {
            return self;
        }
        // No bounds carry over, since those of a guarded value hold only in the lanes that need it.
        self.builder.word(Leaf::Quad(neighbour, self.node), self.facts().rate, Range::ANY)
    }

    /// The word of a constant table at this index, or its last one.
    pub fn gather(self, table: &Arc<[u32]>) -> Self {
        if let Some(index) = self.bits() {
            return self.with(Records::words(table).read(index, 0));
        }
        let number =
            position_or_push(&mut self.builder.kernel.borrow_mut().data.constants, table, Arc::ptr_eq);
        self.builder.word(Leaf::Gather(Gathered::Constant(number), self.node), self.facts().rate, Range::ANY)
    }

    /// The word at this index of a list that is the same in every pixel, or its last one. The index is not at the
    /// frame's rate, because the list is made after that stage.
    pub fn gather_list(self, words: &[Self]) -> Self {
        let list = words.iter().map(|word| word.node).collect();
        let number = position_or_push(&mut self.builder.kernel.borrow_mut().lists, &list, PartialEq::eq);
        let range = words.iter().map(|word| word.range()).reduce(Range::hull).unwrap_or(Range::ANY);
        self.builder.word(Leaf::Gather(Gathered::List(number), self.node), self.facts().rate, range)
    }

    /// A word of the plane's record at this index, or of its last one.
    pub fn gather_plane(self, plane: Plane, word: u8) -> Self {
        let plane = self.builder.kernel.borrow_mut().data.plane_number(plane);
        let leaf = Leaf::Gather(Gathered::Plane { plane, word }, self.node);
        self.builder.word(leaf, self.facts().rate, Range::ANY)
    }

    /// The [window](Leaf::Window) of a plane at this index.
    pub fn window(self, plane: Plane) -> Self {
        let plane = self.builder.kernel.borrow_mut().data.plane_number(plane);
        self.builder.word(Leaf::Window(plane, self.node), Rate::Pixel, Range::ANY)
    }

    /// Bytes [taken](Leaf::Take) from this window.
    pub fn take(self, places: Self, range: Range) -> Self {
        self.builder.word(Leaf::Take(self.node, places.node), Rate::Pixel, range)
    }

    /// The entry of `table` at the low three bits of this index. It is far cheaper than a gather.
    pub fn pick(self, table: [u32; 8]) -> Self {
        if let Some(index) = self.bits() {
            return self.with(table[index as usize % 8]);
        }
        let range = table.map(Range::exactly).into_iter().reduce(Range::hull).unwrap_or(Range::ANY);
        self.pick_from(Choices::Constant(table), range)
    }

    /// The one at this index among the sixteen of the frame's inputs that start at the word `first`.
    pub fn pick_among_words(self, first: u32) -> Self {
        let low = self.pick_from(Choices::Words(first), Range::ANY);
        let high = self.pick_from(Choices::Words(first + 8), Range::ANY);
        self.int_lt(8).select(low, high)
    }

    fn pick_from(self, choices: Choices, range: Range) -> Self {
        let number =
            position_or_push(&mut self.builder.kernel.borrow_mut().data.picks, &choices, PartialEq::eq);
        self.builder.word(Leaf::Pick(number, self.node), self.facts().rate, range)
    }

    /// The entry at this index of a table of 1 to 16 words.
    pub fn pick_among(self, words: &[u32]) -> Self {
        let eight = |from: usize| std::array::from_fn(|i| words[(from + i).min(words.len() - 1)]);
        let low = self.pick(eight(0));
        if words.len() <= 8 { low } else { self.int_lt(8).select(low, self.pick(eight(8))) }
    }
}

macro_rules! operators {
    ($($trait:ident $method:ident $word:ident $mask:ident;)*) => {$(
        impl<T: Operand> $trait<T> for Lane<'_> {
            type Output = Self;

            fn $method(self, other: T) -> Self {
                let prim = if self.facts().is_mask { Prim::$mask } else { Prim::$word };
                self.prim(prim, &[self.node, other.node(self.builder)])
            }
        }
    )*};
}

operators! {
    Add add Add Add;
    Sub sub Sub Sub;
    Mul mul Mul Mul;
    Div div Div Div;
    BitAnd bitand And MaskAnd;
    BitOr bitor Or MaskOr;
    BitXor bitxor Xor MaskXor;
    Shl shl Shl Shl;
    Shr shr ShrUnsigned ShrUnsigned;
}

impl Neg for Lane<'_> {
    type Output = Self;

    fn neg(self) -> Self {
        self.prim(Prim::Neg, &[self.node])
    }
}

impl Not for Lane<'_> {
    type Output = Self;

    fn not(self) -> Self {
        if self.facts().is_mask { self.with(true).and_not(self) } else { self ^ u32::MAX }
    }
}
