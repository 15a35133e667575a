//! The canonical tree: all that is left of a source once lets, functions and builtins are expanded.

use std::fmt;
use std::mem::{Discriminant, discriminant};
use std::ops::Index;

use crate::interval::Interval;

/// The names of the coordinates.
pub const INPUTS: [&str; 2] = ["uv_u", "uv_v"];

/// The indices of [`Op::Input`] after those of the coordinates.
pub mod input {
    pub const ASPECT: usize = 2;
    pub const TIME: usize = 3;
    pub const DPI: usize = 4;
    pub const WIDTH: usize = 5;
    pub const HEIGHT: usize = 6;
    /// What a source calls each input.
    pub const NAMES: [&str; 7] = ["uv_u", "uv_v", "aspect", "time", "dpi", "resolution.x", "resolution.y"];
}

/// The type of an expression.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Type {
    /// A number.
    Float,
    /// Red, green and blue in linear light.
    Color,
    /// Two floats. Only the extended profile has this type.
    Vec2,
    /// Three floats. Only the extended profile has this type.
    Vec3,
}

impl Type {
    pub(crate) const NAMES: [&str; 4] = ["float", "color", "vec2", "vec3"];

    pub(crate) fn named(name: &str) -> Option<Self> {
        [Self::Float, Self::Color, Self::Vec2, Self::Vec3].into_iter().find(|ty| ty.name() == name)
    }

    pub(crate) fn name(self) -> &'static str {
        Self::NAMES[self as usize]
    }

    /// Returns how many floats a value of this type has.
    pub fn components(self) -> usize {
        match self {
            Self::Float => 1,
            Self::Vec2 => 2,
            Self::Vec3 | Self::Color => 3,
        }
    }

    /// Returns whether it is `vec2` or `vec3`, for which a float may stand.
    pub fn is_vector(self) -> bool {
        matches!(self, Self::Vec2 | Self::Vec3)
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
    /// An input. Indices 0 and 1 are the [`INPUTS`], and [`input`] has the rest.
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
    /// One channel of an image at a point, held within [0, 1].
    Sample {
        image: u8,
        channel: u8,
    },
    Vec2,
    Vec3,
    /// A colour from three floats in linear light.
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
            Self::Atan2 | Self::Select | Self::SoftStep | Self::Sample { .. } => "",
            Self::Vec2 | Self::Vec3 | Self::Rgb => "",
        }
    }

    pub fn ty(self) -> Type {
        match self {
            Self::Color(_) | Self::Mix | Self::Rgb => Type::Color,
            Self::Vec2 => Type::Vec2,
            Self::Vec3 => Type::Vec3,
            _ => Type::Float,
        }
    }

    /// Returns whether it only puts its arguments together, as the components of a vector or a colour.
    pub fn gathers(self) -> bool {
        matches!(self, Self::Vec2 | Self::Vec3 | Self::Rgb)
    }

    /// Returns a hashable key that is equal for equal operations.
    pub fn key(self) -> (Discriminant<Self>, u64) {
        let detail = match self {
            Self::Float(value) => value.to_bits(),
            Self::Color(Color { bytes: [red, green, blue], .. }) => {
                u32::from_le_bytes([red, green, blue, 0]).into()
            }
            Self::Uniform(index) | Self::Input(index) => index as u64,
            Self::Sample { image, channel } => u16::from_le_bytes([image, channel]).into(),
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
        self.pruned_with_copies(&[root]).0
    }

    /// The same for several roots, and for each of its own nodes the copy, if there is one.
    pub fn pruned_with_copies(&self, roots: &[NodeId]) -> (Self, Vec<Option<NodeId>>) {
        let mut pruned = Self::default();
        let mut copies = vec![None; self.nodes.len()];
        let mut pending: Vec<NodeId> = roots.iter().rev().copied().collect();
        while let Some(&id) = pending.last() {
            if copies[id.0].is_some() {
                pending.pop();
                continue;
            }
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

    /// Returns, for each node, whether any of `roots` is made from it.
    pub fn needed_by(&self, roots: impl IntoIterator<Item = NodeId>) -> Vec<bool> {
        let mut is_needed = vec![false; self.nodes.len()];
        roots.into_iter().for_each(|root| is_needed[root.0] = true);
        for (index, node) in self.nodes.iter().enumerate().rev() {
            if is_needed[index] {
                node.args.iter().for_each(|arg| is_needed[arg.0] = true);
            }
        }
        is_needed
    }

    /// Evaluates every node to three binary64 channels, which a float fills alike. `given` has each uniform and input,
    /// and each sample of an image at its point.
    pub fn values(&self, given: impl Fn(Op, [f64; 2]) -> f64) -> Vec<[f64; 3]> {
        let mut values: Vec<[f64; 3]> = Vec::with_capacity(self.nodes.len());
        for node in &self.nodes {
            let color = |position: usize| values[node.args[position].0];
            let float = |position: usize| color(position)[0];
            values.push(match node.op {
                Op::Float(value) => [value; 3],
                Op::Color(color) => color.linear,
                Op::Uniform(_) | Op::Input(_) => [given(node.op, [0.0; 2]); 3],
                Op::Sample { .. } => [given(node.op, [0, 1].map(float)); 3],
                Op::Vec2 | Op::Vec3 | Op::Rgb => [0, 1, 2].map(|channel| float(channel % node.args.len())),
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
}

impl Index<NodeId> for Tree {
    type Output = Node;

    fn index(&self, id: NodeId) -> &Node {
        &self.nodes[id.0]
    }
}
