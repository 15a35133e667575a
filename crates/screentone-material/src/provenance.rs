//! Which declaration each node of the canonical tree comes from, so that a pixel can be explained by its lines.

use screentone_ir::{Location, Span};

use crate::Material;
use crate::syntax::{Declaration, Declared};
use crate::tree::{NodeId, Op, Tree, Type};

/// What the parser had made when it finished a declaration.
#[derive(Clone, Copy, Debug)]
pub struct Milestone {
    /// How many nodes there were.
    pub nodes: usize,
    /// The value of a `@let`.
    pub value: Option<NodeId>,
}

/// A location of a material's program is the number of a declaration.
#[derive(Debug, Default)]
pub struct Provenance {
    spans: Vec<Span>,
    /// The declaration that made each node.
    pub makers: Vec<Location>,
    /// The lets that the colour is made from, in order.
    pub lets: Vec<Let>,
}

#[derive(Debug)]
pub struct Let {
    pub name: String,
    pub location: Location,
    /// The node and the channel of each of its scalars.
    pub scalars: Vec<(NodeId, usize)>,
}

impl Provenance {
    /// `copies` gives each node of the parser's `tree` its place in the pruned one.
    pub fn new(
        declarations: &[Declaration],
        milestones: &[Milestone],
        tree: &Tree,
        copies: &[Option<NodeId>],
    ) -> Self {
        let mut makers = vec![Location(0); copies.iter().flatten().count()];
        for (node, copy) in copies.iter().enumerate() {
            if let Some(copy) = copy {
                makers[copy.0] =
                    Location(milestones.partition_point(|milestone| milestone.nodes <= node) as u32);
            }
        }
        let describe = |((declaration, milestone), number): ((&Declaration, &Milestone), u32)| {
            let Declared::Let { name, ty, .. } = &declaration.declared else { return None };
            let value = milestone.value?;
            let channels = match ty {
                Type::Float => 1,
                Type::Vec2 => 2,
                Type::Color => 3,
            };
            // A vector is mostly taken apart before it is used, so only its components are left.
            let scalar = |channel: usize| match tree[value].op {
                Op::Vec2 | Op::Rgb => Some((copies[tree[value].args.get(channel)?.0]?, 0)),
                _ => Some((copies[value.0]?, channel)),
            };
            let scalars = (0..channels).map(scalar).collect::<Option<_>>()?;
            Some(Let { name: name.clone(), location: Location(number), scalars })
        };
        Self {
            spans: declarations.iter().map(|declaration| declaration.span).collect(),
            makers,
            lets: declarations.iter().zip(milestones).zip(0..).filter_map(describe).collect(),
        }
    }

    pub fn fragment(&self) -> Location {
        Location(self.spans.len() as u32 - 1)
    }
}

impl Material {
    /// The span of the declaration that each location of its [program](Self::program) stands for.
    pub fn spans(&self) -> &[Span] {
        &self.0.provenance.spans
    }
}
