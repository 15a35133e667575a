//! The optimiser: a graph of primitives that folds, shares and bounds its nodes as they are added.
//!
//! No rewrite changes a result, other than which NaN it is. A picture is therefore the same with the
//! optimiser on or off, and whatever a back end chooses to hoist.

mod prim;
mod range;
mod simplify;

use std::hash::Hash;
use std::ops::BitOr;

use rustc_hash::FxHashMap;

pub use prim::{Prim, TRUE};
pub use range::Range;

/// A value in a [`Graph`]. A node's operands are earlier nodes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Node(pub u32);

impl Node {
    /// The clear mask.
    pub const FALSE: Self = Self(0);
    /// The set mask.
    pub const TRUE: Self = Self(1);
    /// The word 0, which is also the float +0.
    pub const ZERO: Self = Self(2);

    /// The position in the graph.
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// How often a value changes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Rate {
    Frame,
    Column,
    Row,
    Pixel,
}

impl BitOr for Rate {
    type Output = Self;

    /// The rate of something that depends on both.
    fn bitor(self, other: Self) -> Self {
        match (self, other) {
            (Self::Frame, rate) | (rate, Self::Frame) => rate,
            _ if self == other => self,
            _ => Self::Pixel,
        }
    }
}

/// How a node gets its value. `X` is whatever else the graph's owner needs: inputs, memory, loops.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Def<X> {
    /// These bits.
    Const(u32),
    /// A primitive. Operands past its arity are [`Node::ZERO`].
    Prim(Prim, [Node; 3]),
    /// Something that the optimiser does not look into.
    Opaque(X),
}

/// What is known about a node.
#[derive(Clone, Copy, Debug)]
pub struct Facts {
    /// Whether it is a mask rather than a word.
    pub is_mask: bool,
    /// How often it changes.
    pub rate: Rate,
    /// Bounds on a word.
    pub range: Range,
}

/// Pure values with no order among them but their dependencies.
#[derive(Debug)]
pub struct Graph<X> {
    nodes: Vec<(Def<X>, Facts)>,
    known: FxHashMap<Def<X>, Node>,
    optimise: bool,
}

impl<X: Copy + Eq + Hash> Graph<X> {
    /// An empty graph. Unless `optimise` is set it keeps every operation it is given, at the pixel rate.
    pub fn new(optimise: bool) -> Self {
        let mask = Facts { is_mask: true, rate: Rate::Frame, range: Range::ANY };
        let nodes = vec![(Def::Const(0), mask), (Def::Const(TRUE), mask)];
        let mut graph = Self { nodes, known: FxHashMap::default(), optimise };
        graph.constant(0);
        graph
    }

    /// Whether it folds, shares and hoists.
    pub fn optimises(&self) -> bool {
        self.optimise
    }

    /// The node that will be added next.
    pub fn end(&self) -> Node {
        Node(self.nodes.len() as u32)
    }

    /// How a node gets its value.
    pub fn def(&self, node: Node) -> Def<X> {
        self.nodes[node.index()].0
    }

    /// What is known about a node.
    pub fn facts(&self, node: Node) -> Facts {
        self.nodes[node.index()].1
    }

    /// The bits of a constant node.
    pub fn bits(&self, node: Node) -> Option<u32> {
        match self.def(node) {
            Def::Const(bits) => Some(bits),
            _ => None,
        }
    }

    /// A constant word.
    pub fn constant(&mut self, bits: u32) -> Node {
        self.intern(
            Def::Const(bits),
            Facts { is_mask: false, rate: Rate::Frame, range: Range::exactly(bits) },
        )
    }

    /// A node of the owner's. Equal ones are shared, so `opaque` must tell apart what differs.
    pub fn opaque(&mut self, opaque: X, facts: Facts) -> Node {
        self.intern(Def::Opaque(opaque), facts)
    }

    /// Records bounds that the graph could not work out itself.
    pub fn assume(&mut self, node: Node, range: Range) {
        let known = &mut self.nodes[node.index()].1.range;
        *known = known.meet(range);
    }

    /// The result of a primitive.
    ///
    /// # Panics
    /// Unless there are as many operands as it takes.
    pub fn prim(&mut self, prim: Prim, operands: &[Node]) -> Node {
        let mut args = [Node::ZERO; 3];
        args[..prim.arity()].copy_from_slice(operands);
        let is_mask = prim.compares() || prim.combines_masks();
        if !self.optimise {
            return self.push(Def::Prim(prim, args), Facts { is_mask, rate: Rate::Pixel, range: Range::ANY });
        }

        if let [Some(a), Some(b), Some(c)] = args.map(|arg| self.bits(arg)) {
            let bits = prim.apply(a, b, c);
            return if is_mask { mask(bits != 0) } else { self.constant(bits) };
        }
        // A constant goes second, and otherwise the later node does.
        let order = |node: Node| (self.bits(node).is_some(), node);
        if prim.commutes() && order(args[0]) > order(args[1]) {
            args.swap(0, 1);
        }
        if let Some(&node) = self.known.get(&Def::Prim(prim, args)) {
            return node;
        }
        if let Some(node) = self.simplify(prim, args) {
            return node;
        }
        let [a, b, c] = args.map(|arg| self.facts(arg));
        let range = Range::of(prim, [a.range, b.range, c.range], args[0] == args[1]);
        if range.min == range.max {
            return self.constant(range.min as u32);
        }
        self.intern(Def::Prim(prim, args), Facts { is_mask, rate: a.rate | b.rate | c.rate, range })
    }

    fn intern(&mut self, def: Def<X>, facts: Facts) -> Node {
        let end = self.end();
        let node = *self.known.entry(def).or_insert(end);
        if node == end { self.push(def, facts) } else { node }
    }

    fn push(&mut self, def: Def<X>, facts: Facts) -> Node {
        let node = self.end();
        self.nodes.push((def, facts));
        node
    }
}

fn mask(set: bool) -> Node {
    if set { Node::TRUE } else { Node::FALSE }
}
