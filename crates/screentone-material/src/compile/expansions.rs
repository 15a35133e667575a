//! Expands the builtins that the base profile defines in terms of other operations.
//!
//! The order in which nodes are made is part of the language: it decides which limit is met first.

use super::{Builder, Result, Token};
use crate::Material;
use crate::interval::Interval;
use crate::tree::{NodeId, Op};

impl<'s> Builder<'s> {
    /// Expands to `a + (b - a) * ratio`.
    pub(super) fn mix_floats(&mut self, at: Token<'s>, [a, b, ratio]: [NodeId; 3]) -> Result<NodeId> {
        self.copy(at, a, 1)?;
        let difference = self.make(at, Op::Sub, &[b, a])?;
        let part = self.make(at, Op::Mul, &[difference, ratio])?;
        self.make(at, Op::Add, &[a, part])
    }

    /// Expands to `degrees * (π / 180)`.
    pub(super) fn radians(&mut self, at: Token<'s>, degrees: NodeId) -> Result<NodeId> {
        let scale = self.float(at, std::f64::consts::PI / 180.0)?;
        self.make(at, Op::Mul, &[degrees, scale])
    }

    /// Expands to `clamp(a, b, 1000)`.
    pub(super) fn max(&mut self, at: Token<'s>, a: NodeId, b: NodeId) -> Result<NodeId> {
        let ceiling = self.float(at, Material::MAX_LITERAL)?;
        self.make_within(at, Op::Clamp, &[a, b, ceiling], self.combine_ends(a, b, f64::max))
    }

    /// Expands to `clamp(a, -1000, b)`.
    pub(super) fn min(&mut self, at: Token<'s>, a: NodeId, b: NodeId) -> Result<NodeId> {
        let limit = self.float(at, Material::MAX_LITERAL)?;
        let floor = self.make(at, Op::Minus, &[limit])?;
        self.make_within(at, Op::Clamp, &[a, floor, b], self.combine_ends(a, b, f64::min))
    }

    /// Expands to `clamp(x, 0, 1000) + clamp(-x, 0, 1000)`.
    pub(super) fn abs(&mut self, at: Token<'s>, x: NodeId) -> Result<NodeId> {
        self.copy(at, x, 1)?;
        let above = self.clamp_from_zero(at, x, Material::MAX_LITERAL)?;
        let negated = self.make(at, Op::Minus, &[x])?;
        let below = self.clamp_from_zero(at, negated, Material::MAX_LITERAL)?;
        self.make_within(at, Op::Add, &[above, below], Interval::new(0.0, self.interval(x).magnitude()))
    }

    /// Expands to `clamp((t * t) * (3 - 2 * t), 0, 1)`, where `t` is `clamp((x - edge) * slope, 0, 1)`.
    pub(super) fn smoothstep(
        &mut self,
        at: Token<'s>,
        edge: NodeId,
        slope: f64,
        x: NodeId,
    ) -> Result<NodeId> {
        let offset = self.make(at, Op::Sub, &[x, edge])?;
        let slope = self.float(at, slope)?;
        let ramp = self.make(at, Op::Mul, &[offset, slope])?;
        let t = self.clamp_from_zero(at, ramp, 1.0)?;
        self.copy(at, t, 2)?;
        let square = self.make(at, Op::Mul, &[t, t])?;
        let two = self.float(at, 2.0)?;
        let double = self.make(at, Op::Mul, &[two, t])?;
        let three = self.float(at, 3.0)?;
        let falling = self.make(at, Op::Sub, &[three, double])?;
        let curve = self.make(at, Op::Mul, &[square, falling])?;
        self.clamp_from_zero(at, curve, 1.0)
    }

    /// Expands to repeated multiplication from the left, as in `(x * x) * x`.
    pub(super) fn pow(&mut self, at: Token<'s>, x: NodeId, exponent: u32) -> Result<NodeId> {
        self.copy(at, x, exponent - 1)?;
        let mut product = x;
        for _ in 1..exponent {
            product = self.make(at, Op::Mul, &[product, x])?;
        }
        Ok(product)
    }

    fn clamp_from_zero(&mut self, at: Token<'s>, x: NodeId, high: f64) -> Result<NodeId> {
        let low = self.float(at, 0.0)?;
        let high = self.float(at, high)?;
        self.make(at, Op::Clamp, &[x, low, high])
    }

    /// Returns the interval of a minimum or a maximum, by applying `choose` to the low ends and to the high ends.
    fn combine_ends(&self, a: NodeId, b: NodeId, choose: fn(f64, f64) -> f64) -> Interval {
        let a = self.interval(a);
        let b = self.interval(b);
        Interval::new(choose(a.low, b.low), choose(a.high, b.high))
    }
}
