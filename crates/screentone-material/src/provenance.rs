//! Which part of the source each node of the canonical tree comes from, so that a pixel can be explained by its lines.

use screentone_ir::{Location, Span};

use crate::Material;
use crate::syntax::{Declaration, Declared};
use crate::tree::{NodeId, Tree};

/// What the parser had made when it finished a declaration.
#[derive(Clone, Copy, Debug)]
pub struct Milestone {
    /// How many nodes there were.
    pub nodes: usize,
    /// The value of a `@let`.
    pub value: Option<NodeId>,
}

/// Where an expression is, and how many nodes there were when the parser finished it.
pub type Mark = (u32, usize);

/// The locations of a material's program are its declarations, and then its expressions.
#[derive(Debug, Default)]
pub struct Provenance {
    spans: Vec<Span>,
    declarations: u32,
    /// The expression, or else the declaration, that made each node.
    pub makers: Vec<Location>,
    /// The lets that the fragment is made from, in order.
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
        marks: &[Mark],
        tree: &Tree,
        copies: &[Option<NodeId>],
    ) -> Self {
        let mut makers = vec![Location(0); copies.iter().flatten().count()];
        for (node, copy) in copies.iter().enumerate() {
            let Some(copy) = copy else { continue };
            let declaration = milestones.partition_point(|milestone| milestone.nodes <= node);
            let expression = marks.partition_point(|&(_, nodes)| nodes <= node);
            let is_within = marks
                .get(expression)
                .zip(declarations.get(declaration))
                .is_some_and(|(&(at, _), whole)| at < whole.span.end);
            makers[copy.0] =
                Location(if is_within { declarations.len() + expression } else { declaration } as u32);
        }
        let describe = |((declaration, milestone), number): ((&Declaration, &Milestone), u32)| {
            let Declared::Let { name, ty, .. } = &declaration.declared else { return None };
            let value = milestone.value?;
            // A vector is mostly taken apart before it is used, so only its components are left.
            let scalar = |channel: usize| match tree[value].op {
                op if op.gathers() => Some((copies[tree[value].args.get(channel)?.0]?, 0)),
                _ => Some((copies[value.0]?, channel)),
            };
            let scalars = (0..ty.components()).map(scalar).collect::<Option<_>>()?;
            Some(Let { name: name.clone(), location: Location(number), scalars })
        };
        let starts = marks.iter().map(|&(at, _)| Span { start: at, end: at });
        Self {
            spans: declarations.iter().map(|declaration| declaration.span).chain(starts).collect(),
            declarations: declarations.len() as u32,
            makers,
            lets: declarations.iter().zip(milestones).zip(0..).filter_map(describe).collect(),
        }
    }

    pub fn fragment(&self) -> Location {
        Location(self.declarations - 1)
    }
}

impl Material {
    /// How many of its [spans](Self::spans), from the first, are declarations.
    pub fn declarations(&self) -> u32 {
        self.0.provenance.declarations
    }

    /// The declaration, or the start of the expression, that each location of its [program](Self::program) stands for.
    pub fn spans(&self) -> &[Span] {
        &self.0.provenance.spans
    }
}
