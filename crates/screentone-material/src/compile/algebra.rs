//! Builds the nodes of the extended profile.
//!
//! Vectors and colours are scalarised, so every operation is on floats. Constants are folded and common
//! subexpressions are shared as the nodes are made.

use screentone_ir::Code;

use super::{Builder, Result, Token};
use crate::Profile;
use crate::interval::Interval;
use crate::tree::{NodeId, Op, Type};

/// The most nodes that are visited to cancel terms, or to prove that a number is whole.
const MAX_TERMS: usize = 200;

/// The indices of some nodes, in order, each with a weight. They are few, and a B-tree would swell the npm package.
#[derive(Default)]
struct Terms(Vec<(usize, f64)>);

impl Terms {
    fn add(&mut self, node: NodeId, weight: f64) {
        match self.0.binary_search_by_key(&node.0, |term| term.0) {
            Ok(place) => self.0[place].1 += weight,
            Err(place) => self.0.insert(place, (node.0, weight)),
        }
    }

    fn pop_last(&mut self) -> Option<(usize, f64)> {
        self.0.pop()
    }
}

impl<'s> Builder<'s> {
    /// Makes a node without arguments: a number, an input or a uniform.
    pub(super) fn leaf(&mut self, at: Token<'s>, op: Op, interval: Interval) -> Result<NodeId> {
        self.intern(at, op, &[], interval)
    }

    /// Makes a number. Its interval covers both the binary64 value and the `f32` that a back end uses for it.
    pub(super) fn constant(&mut self, at: Token<'s>, value: f64) -> Result<NodeId> {
        let single = Interval::point(f64::from(value as f32));
        self.leaf(at, Op::Float(value + 0.0), single.hull(Interval::point(value)))
    }

    /// Makes an operation on floats, or gathers floats into a vector or a colour. The caller must have checked that
    /// the arguments lie in the operation's domain.
    pub(super) fn node(&mut self, at: Token<'s>, op: Op, args: &[NodeId]) -> Result<NodeId> {
        let constants: Option<Vec<f64>> = args.iter().map(|&arg| self.constant_value(arg)).collect();
        if let Some(constants) = constants
            && op.ty() == Type::Float
            && !matches!(op, Op::Sample { .. })
        {
            return self.constant(at, op.apply(|position| constants[position]));
        }
        let intervals: Vec<Interval> = args.iter().map(|&arg| self.interval(arg)).collect();
        let exact = match (op, args) {
            // A square is never negative, which multiplying two independent intervals would not show.
            (Op::Mul, [a, b]) if a == b => op.bound(&[Op::Abs.bound(&intervals[..1]); 2]),
            _ => op.bound(&intervals),
        };
        self.intern(at, op, args, exact)
    }

    fn constant_value(&self, node: NodeId) -> Option<f64> {
        match self.tree[node].op {
            Op::Float(value) => Some(value),
            _ => None,
        }
    }

    /// Returns the existing node with this operation and these arguments, or else makes one and charges for it.
    fn intern(&mut self, at: Token<'s>, op: Op, args: &[NodeId], exact: Interval) -> Result<NodeId> {
        let key = (op.key(), args.to_vec());
        if let Some(&known) = self.interned.get(&key) {
            return Ok(known);
        }
        let limit = Profile::Extended.limits().charge;
        if self.charge == limit {
            let message = format!("the material is too large: it passes its limit of {limit} nodes here");
            let hint = "each call of a function or of a pattern with other arguments is a whole copy of it";
            return Err(at.error(Code::Budget, message).hint(hint).into());
        }
        self.charge += 1;
        let node = self.make_uncharged(at, op, args, exact.widened_to_f32());
        self.interned.insert(key, node);
        Ok(node)
    }

    /// Removes the nodes from index `first` on, which were made only to check a function, and restores `charge`.
    pub(super) fn roll_back(&mut self, first: usize, charge: u32) {
        self.tree.nodes.truncate(first);
        self.origins.truncate(first);
        self.interned.retain(|_, node| node.0 < first);
        self.charge = charge;
    }

    /// Returns one component of a vector or a colour. A float is broadcast, so it is its own component.
    pub(super) fn component(&mut self, at: Token<'s>, node: NodeId, index: usize) -> Result<NodeId> {
        match self.tree[node].op {
            op if op.gathers() => Ok(self.tree[node].args[index]),
            Op::Color(color) => self.constant(at, color.linear[index]),
            _ => Ok(node),
        }
    }

    /// Builds a value of type `ty` by calling `scalar` once for each component, with that component of each argument.
    pub(super) fn componentwise(
        &mut self,
        at: Token<'s>,
        ty: Type,
        args: &[NodeId],
        mut scalar: impl FnMut(&mut Self, &[NodeId]) -> Result<NodeId>,
    ) -> Result<NodeId> {
        let mut components = Vec::new();
        for index in 0..ty.components() {
            let scalar_args: Vec<NodeId> =
                args.iter().map(|&arg| self.component(at, arg, index)).collect::<Result<_>>()?;
            components.push(scalar(self, &scalar_args)?);
        }
        self.gather(at, ty, &components)
    }

    /// Makes a value of type `ty` from its floats.
    pub(super) fn gather(&mut self, at: Token<'s>, ty: Type, components: &[NodeId]) -> Result<NodeId> {
        match ty {
            Type::Float => Ok(components[0]),
            Type::Vec2 => self.node(at, Op::Vec2, components),
            Type::Vec3 => self.node(at, Op::Vec3, components),
            Type::Color => self.node(at, Op::Rgb, components),
        }
    }

    /// Returns each float of a value.
    pub(super) fn components(&mut self, at: Token<'s>, node: NodeId) -> Result<Vec<NodeId>> {
        (0..self.ty(node).components()).map(|index| self.component(at, node, index)).collect()
    }

    /// Clamps `node` to `to`, unless its interval shows that it is already within it.
    pub(super) fn clamp_within(&mut self, at: Token<'s>, node: NodeId, to: Interval) -> Result<NodeId> {
        if self.interval(node).is_within(to) {
            return Ok(node);
        }
        let low = self.constant(at, to.low)?;
        let high = self.constant(at, to.high)?;
        self.node(at, Op::Clamp, &[node, low, high])
    }

    /// Returns whether both nodes can be proved to be whole numbers.
    pub(super) fn are_whole(&self, nodes: [NodeId; 2]) -> bool {
        let mut pending = Terms::default();
        nodes.iter().for_each(|&node| pending.add(node, 1.0));
        for _ in 0..MAX_TERMS {
            let Some((index, _)) = pending.pop_last() else { return true };
            let node = &self.tree.nodes[index];
            let sources = match node.op {
                Op::Float(value) if value == libm::floor(value) => &[],
                Op::Floor | Op::Sign => &[],
                op if self.is_whole_uniform(op) => &[],
                Op::Select => &node.args[2..],
                Op::Minus | Op::Add | Op::Sub | Op::Mul | Op::Abs | Op::Min | Op::Max | Op::Clamp => {
                    &node.args[..]
                }
                _ => return false,
            };
            sources.iter().for_each(|&source| pending.add(source, 1.0));
        }
        false
    }

    /// Returns a lower bound on `high - low`.
    ///
    /// Subtracting the intervals would lose that `x + 1` is always above `x`. So the difference is expanded into a
    /// weighted sum of nodes, in which shared terms cancel, and only the terms that remain are bounded.
    pub(super) fn least_gap(&self, low: NodeId, high: NodeId) -> f64 {
        let mut pending = Terms::default();
        pending.add(high, 1.0);
        pending.add(low, -1.0);
        let mut gap = 0.0;
        // Nodes are visited from last to first. Each comes after its arguments, so its weight is final by then.
        for count in 0.. {
            let Some((index, weight)) = pending.pop_last() else { break };
            let node = &self.tree.nodes[index];
            let factor = |position: usize| self.constant_value(node.args[position]);
            let shares = match node.op {
                Op::Float(value) => {
                    gap += weight * value;
                    continue;
                }
                _ if count >= MAX_TERMS => None,
                Op::Add => Some([1.0, 1.0]),
                Op::Sub => Some([1.0, -1.0]),
                Op::Minus => Some([-1.0, 0.0]),
                Op::Mul => match (factor(0), factor(1)) {
                    (Some(left), _) => Some([0.0, left]),
                    (_, Some(right)) => Some([right, 0.0]),
                    _ => None,
                },
                _ => None,
            };
            match shares {
                Some(shares) => {
                    for (arg, share) in node.args.iter().zip(shares) {
                        pending.add(*arg, weight * share);
                    }
                }
                None => gap += (node.interval * Interval::point(weight)).low,
            }
        }
        gap.max(self.interval(high).low - self.interval(low).high)
    }
}
