//! The canonical tree: all that is left of a source once lets, functions and builtins are expanded.

use std::fmt;
use std::ops::Index;

use crate::interval::Interval;

/// The names of the coordinates.
pub const INPUTS: [&str; 2] = ["uv_u", "uv_v"];

/// The type of an expression.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Type {
    /// A number.
    Float,
    /// Red, green and blue in linear light.
    Color,
}

impl Type {
    pub(crate) const NAMES: [&str; 2] = ["float", "color"];

    pub(crate) fn named(name: &str) -> Option<Self> {
        [Self::Float, Self::Color].into_iter().find(|ty| ty.name() == name)
    }

    pub(crate) fn name(self) -> &'static str {
        Self::NAMES[self as usize]
    }
}

impl fmt::Display for Type {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.name())
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Color {
    pub bytes: [u8; 3],
    pub linear: [f64; 3],
}

impl Color {
    pub fn new(bytes: [u8; 3]) -> Self {
        Self { bytes, linear: bytes.map(|byte| libm::pow(f64::from(byte) / 255.0, 2.2)) }
    }

    /// Reads three or six hex digits.
    pub fn from_hex(hex: &str) -> Option<Self> {
        let digits = hex.chars().map(|digit| Some(digit.to_digit(16)? as u8)).collect::<Option<Vec<u8>>>()?;
        match digits[..] {
            [r, g, b] => Some(Self::new([r, g, b].map(|digit| digit * 17))),
            [_, _, _, _, _, _] => Some(Self::new([0, 2, 4].map(|at| digits[at] * 16 + digits[at + 1]))),
            _ => None,
        }
    }
}

/// What a node does with its arguments.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Op {
    Float(f64),
    Color(Color),
    /// Indexes the declared uniforms.
    Uniform(usize),
    /// Indexes [`INPUTS`].
    Input(usize),
    Plus,
    Minus,
    Add,
    Sub,
    Mul,
    Sin,
    Cos,
    Fract,
    Clamp,
    /// Of two colours. A mix of floats is expanded.
    Mix,
}

impl Op {
    /// The operator or function name that the IR and both shader languages share. A leaf has none.
    pub fn spelling(self) -> &'static str {
        match self {
            Self::Float(_) | Self::Color(_) | Self::Uniform(_) | Self::Input(_) => "",
            Self::Plus | Self::Add => "+",
            Self::Minus | Self::Sub => "-",
            Self::Mul => "*",
            Self::Sin => "sin",
            Self::Cos => "cos",
            Self::Fract => "fract",
            Self::Clamp => "clamp",
            Self::Mix => "mix",
        }
    }

    pub fn ty(self) -> Type {
        if matches!(self, Self::Color(_) | Self::Mix) { Type::Color } else { Type::Float }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct NodeId(pub usize);

#[derive(Clone, Debug)]
pub struct Node {
    pub op: Op,
    pub args: Vec<NodeId>,
    /// Holds the value, or each channel, at every coordinate and for every value of the uniforms.
    pub interval: Interval,
    /// Nodes in the subtree, counting a shared one at each use.
    pub size: u32,
    /// 1 for a leaf.
    pub depth: u32,
}

/// Nodes with arguments before their users. A subtree that the language copies is stored once.
#[derive(Debug, Default)]
pub struct Tree {
    pub nodes: Vec<Node>,
}

impl Tree {
    /// Adds a node.
    pub fn push(&mut self, op: Op, args: &[NodeId], interval: Interval) -> NodeId {
        let size = 1 + args.iter().map(|&arg| self[arg].size).sum::<u32>();
        let depth = 1 + args.iter().map(|&arg| self[arg].depth).max().unwrap_or(0);
        self.nodes.push(Node { op, args: args.to_vec(), interval, size, depth });
        NodeId(self.nodes.len() - 1)
    }

    /// Just the nodes that `root` needs, so that it comes last.
    pub fn pruned(&self, root: NodeId) -> Self {
        let mut pruned = Self::default();
        pruned.graft(self, root, &mut vec![None; self.nodes.len()]);
        pruned
    }

    fn graft(&mut self, from: &Self, id: NodeId, grafted: &mut [Option<NodeId>]) -> NodeId {
        if let Some(known) = grafted[id.0] {
            return known;
        }
        let args: Vec<NodeId> = from[id].args.iter().map(|&arg| self.graft(from, arg, grafted)).collect();
        *grafted[id.0].insert(self.push(from[id].op, &args, from[id].interval))
    }

    /// The last node, which in a pruned tree is the fragment's colour.
    pub fn root(&self) -> &Node {
        &self.nodes[self.nodes.len() - 1]
    }
}

impl Index<NodeId> for Tree {
    type Output = Node;

    fn index(&self, id: NodeId) -> &Node {
        &self.nodes[id.0]
    }
}
