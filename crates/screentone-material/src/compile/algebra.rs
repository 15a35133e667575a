//! Making the extended profile's nodes. Vectors and colours are taken apart, so that every operation is on floats.
//! Equal nodes are one, and constants are worked out.

use std::collections::{BTreeMap, BTreeSet};

use screentone_ir::Code;

use super::{Builder, Result, Token};
use crate::Profile;
use crate::interval::Interval;
use crate::tree::{NodeId, Op, Type};

/// How many nodes are looked through to cancel terms, or to see that a number is whole.
const MAX_TERMS: usize = 200;

impl<'s> Builder<'s> {
    /// A number, an input or a uniform.
    pub(super) fn leaf(&mut self, at: Token<'s>, op: Op, interval: Interval) -> Result<NodeId> {
        self.shared(at, op, &[], interval)
    }

    pub(super) fn constant(&mut self, at: Token<'s>, value: f64) -> Result<NodeId> {
        let single = Interval::point(f64::from(value as f32));
        self.leaf(at, Op::Float(value + 0.0), single.hull(Interval::point(value)))
    }

    /// An operation on floats that are inside its domain, or a vector or a colour of them.
    pub(super) fn node(&mut self, at: Token<'s>, op: Op, args: &[NodeId]) -> Result<NodeId> {
        let number =
            |&arg: &NodeId| if let Op::Float(value) = self.tree[arg].op { Some(value) } else { None };
        if let Some(numbers) =
            args.iter().map(number).collect::<Option<Vec<f64>>>().filter(|_| op.ty() == Type::Float)
        {
            return self.constant(at, op.apply(|position| numbers[position]));
        }
        let intervals: Vec<Interval> = args.iter().map(|&arg| self.interval(arg)).collect();
        let exact = match (op, args) {
            (Op::Mul, [a, b]) if a == b => op.bound(&[Op::Abs.bound(&intervals[..1]); 2]),
            _ => op.bound(&intervals),
        };
        self.shared(at, op, args, exact)
    }

    fn shared(&mut self, at: Token<'s>, op: Op, args: &[NodeId], exact: Interval) -> Result<NodeId> {
        let key = (op.key(), args.to_vec());
        if let Some(&known) = self.known.get(&key) {
            return Ok(known);
        }
        let limit = Profile::Extended.limits().charge;
        if self.charge == limit {
            let fault = at.error(
                Code::Budget,
                format!("the material is too large: it passes its limit of {limit} nodes here"),
            );
            return Err(fault
                .hint("each call of a function or of a pattern with other arguments is a whole copy of it")
                .into());
        }
        self.charge += 1;
        let node = self.make_uncharged(at, op, args, exact.around_singles());
        self.known.insert(key, node);
        Ok(node)
    }

    /// Forgets the nodes from `first` on, which were made only to check a function.
    pub(super) fn forget(&mut self, first: usize, charge: u32) {
        self.tree.nodes.truncate(first);
        self.makers.truncate(first);
        self.known.retain(|_, node| node.0 < first);
        self.charge = charge;
    }

    /// A float stands for each component.
    pub(super) fn component(&mut self, at: Token<'s>, node: NodeId, index: usize) -> Result<NodeId> {
        match self.tree[node].op {
            Op::Vec2 | Op::Rgb => Ok(self.tree[node].args[index]),
            Op::Color(color) => self.constant(at, color.linear[index]),
            _ => Ok(node),
        }
    }

    /// A value of type `ty`, each of whose components `scalar` makes from those of `args`.
    pub(super) fn each(
        &mut self,
        at: Token<'s>,
        ty: Type,
        args: &[NodeId],
        mut scalar: impl FnMut(&mut Self, &[NodeId]) -> Result<NodeId>,
    ) -> Result<NodeId> {
        let (op, count) = match ty {
            Type::Float => return scalar(self, args),
            Type::Vec2 => (Op::Vec2, 2),
            Type::Color => (Op::Rgb, 3),
        };
        let components = (0..count).map(|index| {
            let args: Vec<NodeId> =
                args.iter().map(|&arg| self.component(at, arg, index)).collect::<Result<_>>()?;
            scalar(self, &args)
        });
        let components: Vec<NodeId> = components.collect::<Result<_>>()?;
        self.node(at, op, &components)
    }

    /// `node`, clamped unless it is within `to` already.
    pub(super) fn held(&mut self, at: Token<'s>, node: NodeId, to: Interval) -> Result<NodeId> {
        if self.interval(node).is_within(to) {
            return Ok(node);
        }
        let low = self.constant(at, to.low)?;
        let high = self.constant(at, to.high)?;
        self.node(at, Op::Clamp, &[node, low, high])
    }

    /// Whether these are seen to be whole numbers.
    pub(super) fn are_whole(&self, nodes: [NodeId; 2]) -> bool {
        let mut pending = BTreeSet::from(nodes.map(|node| node.0));
        for _ in 0..MAX_TERMS {
            let Some(index) = pending.pop_last() else { return true };
            let node = &self.tree.nodes[index];
            let sources = match node.op {
                Op::Float(value) if value == libm::floor(value) => &[],
                Op::Floor | Op::Sign => &[],
                Op::Select => &node.args[2..],
                Op::Minus | Op::Add | Op::Sub | Op::Mul | Op::Abs | Op::Min | Op::Max | Op::Clamp => {
                    &node.args[..]
                }
                _ => return false,
            };
            pending.extend(sources.iter().map(|source| source.0));
        }
        false
    }

    /// The least that `high - low` can be, once the terms that they share have cancelled.
    pub(super) fn least_gap(&self, low: NodeId, high: NodeId) -> f64 {
        let mut pending = BTreeMap::from([(high.0, 1.0)]);
        let mut gap = 0.0;
        *pending.entry(low.0).or_default() -= 1.0;
        // A node comes after its arguments, so its weight is whole when it is reached.
        for count in 0.. {
            let Some((index, weight)) = pending.pop_last() else { break };
            let node = &self.tree.nodes[index];
            let factor = |position: usize| {
                if let Op::Float(value) = self.tree[node.args[position]].op { Some(value) } else { None }
            };
            let shares = match node.op {
                Op::Float(value) => {
                    gap += weight * value;
                    continue;
                }
                _ if count >= MAX_TERMS => None,
                Op::Add => Some([1.0, 1.0]),
                Op::Sub => Some([1.0, -1.0]),
                Op::Minus => Some([-1.0, 0.0]),
                Op::Mul => factor(0).map(|by| [0.0, by]).or(factor(1).map(|by| [by, 0.0])),
                _ => None,
            };
            match shares {
                Some(shares) => node
                    .args
                    .iter()
                    .zip(shares)
                    .for_each(|(arg, share)| *pending.entry(arg.0).or_default() += weight * share),
                None => gap += (node.interval * Interval::point(weight)).low,
            }
        }
        gap.max(self.interval(high).low - self.interval(low).high)
    }
}
