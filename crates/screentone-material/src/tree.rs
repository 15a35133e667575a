//! The canonical tree: all that is left of a source once lets, functions and builtins are expanded.

use std::fmt;
use std::mem::{Discriminant, discriminant};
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
    /// Two floats. Only the extended profile has this type.
    Vec2,
}

impl Type {
    pub(crate) const NAMES: [&str; 3] = ["float", "color", "vec2"];

    pub(crate) fn named(name: &str) -> Option<Self> {
        [Self::Float, Self::Color, Self::Vec2].into_iter().find(|ty| ty.name() == name)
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
    /// A uniform, by its index among the declared floats. A colour counts as three.
    Uniform(usize),
    /// An input. Indices 0 and 1 are the [`INPUTS`], 2 is `aspect` and 3 is `time`.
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
    /// A blend of two colours. The base profile expands a blend of floats into arithmetic.
    Mix,

    // The rest are the extended profile's. It makes no `Mix`, and its only operations are on floats.
    Div,
    Floor,
    Sqrt,
    Exp,
    Log,
    Pow,
    Atan2,
    Abs,
    Sign,
    Min,
    Max,
    /// A blend of two floats, by a ratio within [0, 1].
    Lerp,
    /// A choice. Its arguments are `x`, an edge, the result if `x` is below the edge, and the result otherwise.
    Select,
    /// A step at zero, which a picture spreads over a pixel.
    SoftStep,
    /// A hash of two whole numbers that are not negative.
    Hash,
    Vec2,
    /// A colour from three floats in linear light. The fragment's may have alpha as a fourth.
    Rgb,
}

impl Op {
    /// Returns the operator or function name that the IR and both shader languages share. It is empty for a leaf, and
    /// for an operation that is written in a form of its own.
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
            Self::Mix | Self::Lerp => "mix",
            Self::Div => "/",
            Self::Floor => "floor",
            Self::Sqrt => "sqrt",
            Self::Exp => "exp",
            Self::Log => "log",
            Self::Pow => "pow",
            Self::Abs => "abs",
            Self::Sign => "sign",
            Self::Min => "min",
            Self::Max => "max",
            Self::Hash => "material_hash",
            Self::Atan2 | Self::Select | Self::SoftStep | Self::Vec2 | Self::Rgb => "",
        }
    }

    pub fn ty(self) -> Type {
        match self {
            Self::Color(_) | Self::Mix | Self::Rgb => Type::Color,
            Self::Vec2 => Type::Vec2,
            _ => Type::Float,
        }
    }

    /// Returns a hashable key that is equal for equal operations.
    pub fn key(self) -> (Discriminant<Self>, u64) {
        let detail = match self {
            Self::Float(value) => value.to_bits(),
            Self::Color(Color { bytes: [red, green, blue], .. }) => {
                u32::from_le_bytes([red, green, blue, 0]).into()
            }
            Self::Uniform(index) | Self::Input(index) => index as u64,
            _ => 0,
        };
        (discriminant(&self), detail)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct NodeId(pub usize);

#[derive(Clone, Debug)]
pub struct Node {
    pub op: Op,
    pub args: Vec<NodeId>,
    /// A bound on the value, or on each channel, at every coordinate and for every value of the uniforms.
    pub interval: Interval,
    /// The number of nodes in the subtree, counting a shared one at each use.
    pub size: u32,
    /// The depth of the subtree, which is 1 for a leaf.
    pub depth: u32,
}

/// An arena of nodes, in which arguments come before their users. A subtree that the language copies is stored once.
#[derive(Debug, Default)]
pub struct Tree {
    pub nodes: Vec<Node>,
}

impl Tree {
    /// Adds a node after its arguments.
    pub fn push(&mut self, op: Op, args: &[NodeId], interval: Interval) -> NodeId {
        let size = args.iter().map(|&arg| self[arg].size).fold(1, u32::saturating_add);
        let depth = 1 + args.iter().map(|&arg| self[arg].depth).max().unwrap_or(0);
        self.nodes.push(Node { op, args: args.to_vec(), interval, size, depth });
        NodeId(self.nodes.len() - 1)
    }

    /// Returns a copy with only the nodes that `root` needs, in which `root` comes last.
    pub fn pruned(&self, root: NodeId) -> Self {
        self.pruned_with_copies(root).0
    }

    /// The same, and for each of its own nodes the copy, if there is one.
    pub fn pruned_with_copies(&self, root: NodeId) -> (Self, Vec<Option<NodeId>>) {
        let mut pruned = Self::default();
        let mut copies = vec![None; self.nodes.len()];
        let mut pending = vec![root];
        while let Some(&id) = pending.last() {
            let node = &self[id];
            let copied_args: Result<Vec<NodeId>, NodeId> =
                node.args.iter().map(|&arg| copies[arg.0].ok_or(arg)).collect();
            match copied_args {
                Err(missing) => pending.push(missing),
                Ok(args) => {
                    copies[id.0] = Some(pruned.push(node.op, &args, node.interval));
                    pending.pop();
                }
            }
        }
        (pruned, copies)
    }

    /// Evaluates every node to three binary64 channels, which a float fills alike. `leaf` gives each uniform and input.
    pub fn values(&self, leaf: impl Fn(Op) -> f64) -> Vec<[f64; 3]> {
        let mut values: Vec<[f64; 3]> = Vec::with_capacity(self.nodes.len());
        for node in &self.nodes {
            let color = |position: usize| values[node.args[position].0];
            let float = |position: usize| color(position)[0];
            values.push(match node.op {
                Op::Float(value) => [value; 3],
                Op::Color(color) => color.linear,
                Op::Uniform(_) | Op::Input(_) => [leaf(node.op); 3],
                Op::Vec2 | Op::Rgb => [0, 1, 2].map(|channel| float(channel % node.args.len())),
                Op::Mix => {
                    let ratio = float(2).clamp(0.0, 1.0);
                    [0, 1, 2].map(|channel| color(0)[channel] * (1.0 - ratio) + color(1)[channel] * ratio)
                }
                op if op.is_inexact() => [op.apply(float).max(node.interval.low).min(node.interval.high); 3],
                op => [op.apply(float); 3],
            });
        }
        values
    }

    /// Returns the node of the fragment's alpha, if it has one.
    pub fn alpha(&self) -> Option<NodeId> {
        self.root().args.get(3).copied()
    }

    /// Returns the last node, which in a pruned tree is the fragment's colour.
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
