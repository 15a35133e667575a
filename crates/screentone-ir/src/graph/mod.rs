//! The optimiser: a graph of primitive operations that is optimised as it is built.
//!
//! Each new node goes through constant folding, common-subexpression elimination, algebraic simplification and range
//! analysis, so there are no separate passes.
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
    /// The mask with no lane set.
    pub const FALSE: Self = Self(0);
    /// The mask with every lane set.
    pub const TRUE: Self = Self(1);
    /// The word 0, which is also the float +0.
    pub const ZERO: Self = Self(2);

    /// Returns the node's position in the graph.
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// How often a value changes while a picture is drawn: once in each frame, column, row or pixel.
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

    /// Returns the rate of a value that depends on both.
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
    /// A constant with these bits.
    Const(u32),
    /// A primitive. Operands past its arity are [`Node::ZERO`].
    Prim(Prim, [Node; 3]),
    /// Something that the optimiser does not look into.
    Opaque(X),
}

/// What is known about a node.
#[derive(Clone, Copy, Debug)]
pub struct Facts {
    /// Whether it is a mask, which is the result of a comparison, rather than a word.
    pub is_mask: bool,
    /// How often it changes.
    pub rate: Rate,
    /// Bounds on its value, if it is a word.
    pub range: Range,
}

/// A graph of pure values, which have no order among them except that of their dependencies.
#[derive(Debug)]
pub struct Graph<X> {
    nodes: Vec<(Def<X>, Facts)>,
    /// The node for each definition, by which common subexpressions are found.
    known: FxHashMap<Def<X>, Node>,
    optimise: bool,
}

impl<X: Copy + Eq + Hash> Graph<X> {
    /// Makes an empty graph. Unless `optimise` is set, it keeps every operation that it is given, at the pixel rate.
    pub fn new(optimise: bool) -> Self {
        let mask = Facts { is_mask: true, rate: Rate::Frame, range: Range::ANY };
        let nodes = vec![(Def::Const(0), mask), (Def::Const(TRUE), mask)];
        let mut graph = Self { nodes, known: FxHashMap::default(), optimise };
        graph.constant(0);
        graph
    }

    /// Returns whether the graph folds constants, shares subexpressions, and tracks rates for hoisting.
    pub fn optimises(&self) -> bool {
        self.optimise
    }

    /// Returns the node that will be added next.
    pub fn end(&self) -> Node {
        Node(self.nodes.len() as u32)
    }

    /// Returns how a node gets its value.
    pub fn def(&self, node: Node) -> Def<X> {
        self.nodes[node.index()].0
    }

    /// Returns what is known about a node.
    pub fn facts(&self, node: Node) -> Facts {
        self.nodes[node.index()].1
    }

    /// Returns the bits of a node, if it is a constant.
    pub fn bits(&self, node: Node) -> Option<u32> {
        match self.def(node) {
            Def::Const(bits) => Some(bits),
            _ => None,
        }
    }

    /// Returns the node for a constant word.
    pub fn constant(&mut self, bits: u32) -> Node {
        self.intern(
            Def::Const(bits),
            Facts { is_mask: false, rate: Rate::Frame, range: Range::exactly(bits) },
        )
    }

    /// Adds a node whose meaning only the graph's owner knows. Equal ones are shared, so `opaque` must tell apart
    /// values that may differ.
    pub fn opaque(&mut self, opaque: X, facts: Facts) -> Node {
        self.intern(Def::Opaque(opaque), facts)
    }

    /// Records bounds that the graph could not work out itself.
    pub fn assume(&mut self, node: Node, range: Range) {
        let known = &mut self.nodes[node.index()].1.range;
        *known = known.meet(range);
    }

    /// Returns a node for the result of a primitive, which may be an existing or a simpler one.
    ///
    /// # Panics
    /// Panics unless there are as many operands as the primitive takes.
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
        // Commuting operands are put in a canonical order: a constant goes second, and otherwise the later node does.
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
        let range = Range::apply(prim, [a.range, b.range, c.range], args[0] == args[1]);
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
