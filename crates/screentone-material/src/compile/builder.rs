//! Makes the nodes of the canonical tree, gives each its interval, and charges each to the material's budget.

use std::collections::HashMap;
use std::mem::Discriminant;

use screentone_ir::Span;

use super::{Result, Token};
use crate::explain::{budget, range};
use crate::interval::Interval;
use crate::tree::{NodeId, Op, Tree, Type};
use crate::{Image, Material, Profile};

/// A name with a declared range: a uniform, or the parameter of the function being declared.
#[derive(Clone)]
pub struct Variable {
    pub name: String,
    pub range: Interval,
    /// The default of a float uniform. A parameter or a colour's channel has none.
    pub default: Option<f64>,
    /// Where the numbers of its declaration are written, so that a suggested fix can replace them.
    pub literals: Span,
    /// Whether it takes only whole numbers.
    pub is_whole: bool,
}

/// One charge against the budget. Charges are kept so that an error can say where the budget went.
#[derive(Clone, Copy)]
pub struct Charge<'s> {
    pub token: Token<'s>,
    pub amount: u32,
    /// Whether the token names a let or a parameter, whose tree was copied.
    pub is_use: bool,
    /// The name of the let or function that was being declared, or `None` in the fragment.
    pub account: Option<Token<'s>>,
}

pub struct Builder<'s> {
    pub source: &'s str,
    pub tokens: &'s [Token<'s>],
    /// Every node made, in used and unused declarations alike.
    pub tree: Tree,
    /// For each node, the token that it was made for.
    pub origins: Vec<Token<'s>>,
    /// The variables that [`Op::Uniform`] indexes.
    pub variables: Vec<Variable>,
    /// The images that [`Op::Sample`] indexes.
    pub images: Vec<Image>,
    /// The number of nodes charged so far.
    pub charge: u32,
    pub ledger: Vec<Charge<'s>>,
    /// The [`Charge::account`] of new charges.
    pub account: Option<Token<'s>>,
    pub profile: Profile,
    /// In the extended profile, the node for each operation and its arguments, so that equal nodes are shared.
    pub interned: HashMap<NodeKey, NodeId>,
}

type NodeKey = ((Discriminant<Op>, u64), Vec<NodeId>);

impl<'s> Builder<'s> {
    pub fn new(source: &'s str, tokens: &'s [Token<'s>], profile: Profile) -> Self {
        Self {
            source,
            tokens,
            tree: Tree::default(),
            origins: Vec::new(),
            variables: Vec::new(),
            images: Vec::new(),
            charge: 0,
            ledger: Vec::new(),
            account: None,
            profile,
            interned: HashMap::new(),
        }
    }

    pub fn ty(&self, node: NodeId) -> Type {
        self.tree[node].op.ty()
    }

    pub fn interval(&self, node: NodeId) -> Interval {
        self.tree[node].interval
    }

    pub fn is_whole_uniform(&self, op: Op) -> bool {
        matches!(op, Op::Uniform(slot) if self.variables[slot].is_whole)
    }

    pub fn float(&mut self, at: Token<'s>, value: f64) -> Result<NodeId> {
        self.make(at, Op::Float(value), &[])
    }

    /// Makes a node, with the interval that its operation gives. In the extended profile it makes only leaves.
    pub fn make(&mut self, at: Token<'s>, op: Op, args: &[NodeId]) -> Result<NodeId> {
        if self.profile == Profile::Extended {
            return match op {
                Op::Float(value) => self.constant(at, value),
                Op::Uniform(slot) => self.leaf(at, op, self.variables[slot].range),
                _ => self.leaf(at, op, Interval::UNIT),
            };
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

    /// Makes a node for which the caller knows a tighter interval than its operation gives.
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
        self.origins.push(at);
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
        self.spend(name, self.tree[node].size, true)?;
        Ok(node)
    }

    fn spend(&mut self, token: Token<'s>, amount: u32, is_use: bool) -> Result<()> {
        self.charge += amount;
        self.ledger.push(Charge { token, amount, is_use, account: self.account });
        if self.charge > Material::MAX_CHARGE {
            return Err(budget::overspent(self, token).into());
        }
        Ok(())
    }
}
