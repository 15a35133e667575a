//! Making nodes: their intervals, and the budget that they are charged to.

use std::collections::HashMap;
use std::mem::Discriminant;

use screentone_ir::Span;

use super::{Result, Token};
use crate::explain::{budget, range};
use crate::interval::Interval;
use crate::tree::{NodeId, Op, Tree, Type};
use crate::{Material, Profile};

/// A name with a declared range: a uniform, or the parameter of the function being declared.
#[derive(Clone)]
pub struct Variable {
    pub name: String,
    pub range: Interval,
    /// A parameter has none.
    pub default: Option<f64>,
    /// The numbers in its declaration.
    pub literals: Span,
}

/// Where a charge came from.
#[derive(Clone, Copy)]
pub struct Entry<'s> {
    pub token: Token<'s>,
    pub amount: u32,
    /// The token is a let or a parameter, whose tree was copied.
    pub is_use: bool,
    /// The name of the let or function being declared; `None` in the fragment.
    pub account: Option<Token<'s>>,
}

pub struct Builder<'s> {
    pub source: &'s str,
    pub tokens: &'s [Token<'s>],
    /// Every node made, in used and unused declarations alike.
    pub tree: Tree,
    /// For each node, the token that it was made for.
    pub makers: Vec<Token<'s>>,
    /// What [`Op::Uniform`] indexes.
    pub variables: Vec<Variable>,
    pub charge: u32,
    pub ledger: Vec<Entry<'s>>,
    /// The [`Entry::account`] of new charges.
    pub account: Option<Token<'s>>,
    pub profile: Profile,
    /// In the extended profile, the node for each operation and arguments.
    pub known: HashMap<NodeKey, NodeId>,
}

type NodeKey = ((Discriminant<Op>, u64), Vec<NodeId>);

impl<'s> Builder<'s> {
    pub fn new(source: &'s str, tokens: &'s [Token<'s>], profile: Profile) -> Self {
        Self {
            source,
            tokens,
            tree: Tree::default(),
            makers: Vec::new(),
            variables: Vec::new(),
            charge: 0,
            ledger: Vec::new(),
            account: None,
            profile,
            known: HashMap::new(),
        }
    }

    pub fn ty(&self, node: NodeId) -> Type {
        self.tree[node].op.ty()
    }

    pub fn interval(&self, node: NodeId) -> Interval {
        self.tree[node].interval
    }

    pub fn float(&mut self, at: Token<'s>, value: f64) -> Result<NodeId> {
        self.make(at, Op::Float(value), &[])
    }

    /// Makes a node, with the interval that its operation gives. In the extended profile it makes only leaves.
    pub fn make(&mut self, at: Token<'s>, op: Op, args: &[NodeId]) -> Result<NodeId> {
        match (self.profile, op) {
            (Profile::Base, _) => {}
            (_, Op::Float(value)) => return self.constant(at, value),
            (_, Op::Uniform(slot)) => return self.leaf(at, op, self.variables[slot].range),
            _ => return self.leaf(at, op, Interval::UNIT),
        }
        let arg = |position: usize| self.interval(args[position]);
        let interval = match op {
            Op::Float(value) => Interval::point(value),
            Op::Color(_) | Op::Mix | Op::Fract => Interval::UNIT,
            Op::Uniform(index) => self.variables[index].range,
            Op::Input(_) => Interval::SMALL,
            Op::Plus => arg(0),
            Op::Minus => -arg(0),
            Op::Add => arg(0) + arg(1),
            Op::Sub => arg(0) - arg(1),
            Op::Mul => arg(0) * arg(1),
            Op::Sin | Op::Cos => Interval::around_zero(1.0),
            Op::Clamp => Interval::new(arg(1).low, arg(2).high),
            _ => unreachable!("the base profile has no {op:?}"),
        };
        self.make_within(at, op, args, interval)
    }

    /// Makes a node whose interval the caller knows better.
    pub fn make_within(
        &mut self,
        at: Token<'s>,
        op: Op,
        args: &[NodeId],
        interval: Interval,
    ) -> Result<NodeId> {
        self.spend(at, 1, false)?;
        let node = self.make_uncharged(at, op, args, interval);
        if self.tree[node].depth > Material::MAX_DEPTH {
            return Err(budget::too_deep(self, node).into());
        }
        if !interval.is_within(Interval::ANY) {
            return Err(range::too_large(self, at, node));
        }
        Ok(node)
    }

    pub fn make_uncharged(&mut self, at: Token<'s>, op: Op, args: &[NodeId], interval: Interval) -> NodeId {
        self.makers.push(at);
        self.tree.push(op, args, interval)
    }

    /// Charges for the copies of `node` that an expansion holds. They share its storage.
    pub fn copy(&mut self, at: Token<'s>, node: NodeId, copies: u32) -> Result<()> {
        self.spend(at, copies * self.tree[node].size, false)
    }

    /// Charges for a mention of a let or a parameter.
    pub fn reuse(&mut self, name: Token<'s>, node: NodeId) -> Result<NodeId> {
        if self.profile == Profile::Extended {
            return Ok(node);
        }
        self.spend(name, self.tree[node].size, true).map(|()| node)
    }

    fn spend(&mut self, token: Token<'s>, amount: u32, is_use: bool) -> Result<()> {
        self.charge += amount;
        self.ledger.push(Entry { token, amount, is_use, account: self.account });
        if self.charge > Material::MAX_CHARGE { Err(budget::overspent(self, token).into()) } else { Ok(()) }
    }
}
