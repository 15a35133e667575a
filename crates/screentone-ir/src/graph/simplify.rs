//! Rewrites that give the same bits with less work.

use std::hash::Hash;

use super::range::ordered;
use super::{Def, Graph, Node, Prim, Range, mask};

impl<X: Copy + Eq + Hash> Graph<X> {
    /// A cheaper node with the same value. A lone constant among commuting operands is the second.
    pub(super) fn simplify(&mut self, prim: Prim, args: [Node; 3]) -> Option<Node> {
        use Prim::*;
        let [a, b, _] = args;
        match prim {
            Neg | Abs | Floor | Ceil | Trunc | Round => self.unary(prim, a),
            Sqrt | ToFloat | ToInt => None,
            Add | Sub | Mul | Div => self.arithmetic(prim, a, b),
            MulAdd | MulSub | NegMulAdd => self.fused(prim, args),
            Lesser | Greater => self.extreme(prim, a, b),
            Select => self.select(args),
            _ if prim.compares() => self.comparison(prim, a, b).map(mask),
            _ if prim.combines_masks() => self.logic(prim, a, b),
            _ => self.integer(prim, a, b),
        }
    }

    fn range(&self, node: Node) -> Range {
        self.facts(node).range
    }

    fn float(&self, node: Node) -> Option<f32> {
        self.bits(node).map(f32::from_bits)
    }

    /// The operands of `node`, if it is a `wanted`.
    fn operands(&self, node: Node, wanted: Prim) -> Option<[Node; 3]> {
        match self.def(node) {
            Def::Prim(prim, args) if prim == wanted => Some(args),
            _ => None,
        }
    }

    fn negated(&self, node: Node) -> Option<Node> {
        self.operands(node, Prim::Neg).map(|args| args[0])
    }

    /// The operands of `node`, if it adds a constant to an integer.
    fn offset(&self, node: Node) -> Option<[Node; 3]> {
        self.operands(node, Prim::IntAdd).filter(|args| self.bits(args[1]).is_some())
    }

    fn inverted(&self, node: Node) -> Option<Node> {
        self.operands(node, Prim::MaskAndNot).filter(|args| args[0] == Node::TRUE).map(|args| args[1])
    }

    fn unary(&mut self, prim: Prim, a: Node) -> Option<Node> {
        use Prim::*;
        match (prim, self.def(a)) {
            (Neg, _) => self.negated(a),
            (Abs, Def::Prim(Neg, [inner, ..])) => Some(self.prim(Abs, &[inner])),
            (Abs, _) => self.range(a).low.is_sign_positive().then_some(a),
            (_, Def::Prim(Floor | Ceil | Trunc | Round | ToFloat, _)) => Some(a),
            _ => None,
        }
    }

    fn arithmetic(&mut self, prim: Prim, a: Node, b: Node) -> Option<Node> {
        use Prim::*;
        match (prim, self.negated(a), self.negated(b), self.float(b)) {
            (Add, _, Some(b), _) => Some(self.prim(Sub, &[a, b])),
            (Add, Some(a), _, _) => Some(self.prim(Sub, &[b, a])),
            (Sub, _, Some(b), _) => Some(self.prim(Add, &[a, b])),
            (Add | Sub, _, _, Some(zero @ 0.0)) => {
                // Adding +0 is not idle: it turns -0 into +0.
                let adds_positive = zero.is_sign_positive() == (prim == Add);
                (!adds_positive || !self.range(a).contains((-0.0f32).to_bits())).then_some(a)
            }
            (Mul | Div, _, _, Some(1.0)) => Some(a),
            (Mul | Div, _, _, Some(-1.0)) => Some(self.prim(Neg, &[a])),
            (Mul | Div, Some(a), Some(b), _) => Some(self.prim(prim, &[a, b])),
            (Mul | Div, Some(a), _, Some(factor)) => {
                let factor = self.constant((-factor).to_bits());
                Some(self.prim(prim, &[a, factor]))
            }
            (Div, _, _, Some(divisor)) if divisor.is_normal() && divisor.to_bits() << 9 == 0 => {
                let reciprocal = self.constant(divisor.recip().to_bits());
                Some(self.prim(Mul, &[a, reciprocal]))
            }
            (Mul, _, _, Some(factor @ (0.5 | 0.25))) => self.scaled_sum(a, factor),
            _ => None,
        }
    }

    /// `(x + 1) / 2` and its like, in one step. Halving rounds nothing, unless the sum can be denormal.
    fn scaled_sum(&mut self, sum: Node, factor: f32) -> Option<Node> {
        let [x, offset, _] = self.operands(sum, Prim::Add)?;
        let offset = self.float(offset).filter(|offset| (1e-6..1e6).contains(&offset.abs()))?;
        let [factor, offset] = [factor, offset * factor].map(|number| self.constant(number.to_bits()));
        Some(self.prim(Prim::MulAdd, &[x, factor, offset]))
    }

    fn fused(&mut self, prim: Prim, [a, b, c]: [Node; 3]) -> Option<Node> {
        use Prim::*;
        let exact_product = match (self.float(a), self.float(b)) {
            (Some(x), Some(y)) => f64::from(x * y) == f64::from(x) * f64::from(y),
            (_, factor) => factor.is_some_and(|factor| factor.abs() == 1.0),
        };
        if exact_product {
            let product = self.prim(Mul, &[a, b]);
            return Some(match prim {
                MulAdd => self.prim(Add, &[product, c]),
                MulSub => self.prim(Sub, &[product, c]),
                _ => self.prim(Sub, &[c, product]),
            });
        }
        let opposite = if prim == MulAdd { NegMulAdd } else { MulAdd };
        match (prim, self.negated(a), self.negated(b), self.negated(c)) {
            (MulAdd | NegMulAdd, Some(a), _, _) => Some(self.prim(opposite, &[a, b, c])),
            (MulAdd | NegMulAdd, _, Some(b), _) => Some(self.prim(opposite, &[a, b, c])),
            (MulAdd, _, _, Some(c)) => Some(self.prim(MulSub, &[a, b, c])),
            (MulSub, _, _, Some(c)) => Some(self.prim(MulAdd, &[a, b, c])),
            _ => None,
        }
    }

    fn extreme(&self, prim: Prim, a: Node, b: Node) -> Option<Node> {
        let first = self.range(a);
        let second = self.range(b);
        let (below, above) = if prim == Prim::Lesser { (first, second) } else { (second, first) };
        if a == b || above.high <= below.low {
            return Some(b);
        }
        // Where they tie `b` wins, so a tie must be of the same bits.
        let zeros_differ = below.high == 0.0 && above.low == 0.0 && {
            let has = |range: Range, zero: f32| ordered(range.low, zero) && ordered(zero, range.high);
            (has(below, -0.0) && has(above, 0.0)) || (has(below, 0.0) && has(above, -0.0))
        };
        (!first.nan && !second.nan && below.high <= above.low && !zeros_differ).then_some(a)
    }

    fn comparison(&self, prim: Prim, a: Node, b: Node) -> Option<bool> {
        use Prim::*;
        let x = self.range(a);
        let y = self.range(b);
        let numbers = !x.nan && !y.nan;
        let apart = x.high < y.low || y.high < x.low;
        let (always, never) = match prim {
            Eq => (numbers && a == b, apart),
            Ne => (apart, numbers && a == b),
            Lt => (numbers && x.high < y.low, a == b || x.low >= y.high),
            Le => (numbers && (a == b || x.high <= y.low), x.low > y.high),
            IntEq => (a == b, x.max < y.min || y.max < x.min),
            _ => (x.max < y.min, a == b || x.min >= y.max),
        };
        (always || never).then_some(always)
    }

    fn integer(&mut self, prim: Prim, a: Node, b: Node) -> Option<Node> {
        use Prim::*;
        let x = self.range(a);
        let y = self.range(b);
        let natural = x.min >= 0 && y.min >= 0;
        match (prim, self.bits(b)) {
            (IntAdd | IntSub | Or | Xor | Shl | ShrSigned | ShrUnsigned, Some(0))
            | (IntMul, Some(1))
            | (And, Some(u32::MAX)) => Some(a),
            (IntMul, Some(factor)) if factor.is_power_of_two() => {
                let count = self.constant(factor.ilog2());
                Some(self.prim(Shl, &[a, count]))
            }
            // An added constant moves outwards, so that the hashes of neighbouring cells share one product.
            (IntAdd | IntMul, Some(_)) => {
                let [inner, offset, _] = self.offset(a)?;
                let inner = if prim == IntMul { self.prim(IntMul, &[inner, b]) } else { inner };
                let offset = self.prim(prim, &[offset, b]);
                Some(self.prim(IntAdd, &[inner, offset]))
            }
            (IntAdd, None) => [(a, b), (b, a)].into_iter().find_map(|(sum, other)| {
                // A sum that is worked out less often than this one stays whole.
                let rate = self.facts(sum).rate;
                let [inner, offset, _] =
                    self.offset(sum).filter(|_| rate | self.facts(other).rate == rate)?;
                let inner = self.prim(IntAdd, &[inner, other]);
                Some(self.prim(IntAdd, &[inner, offset]))
            }),
            (And, Some(low_bits)) if low_bits.wrapping_add(1).is_power_of_two() => {
                (x.min >= 0 && x.max as u32 <= low_bits).then_some(a)
            }
            (And | Or, _) if a == b => Some(a),
            (IntSub | Xor, _) if a == b => Some(Node::ZERO),
            (MinUnsigned | MaxUnsigned, _) if !natural => None,
            (MinSigned | MinUnsigned | MaxSigned | MaxUnsigned, _) => {
                let (less, more) =
                    if x.max <= y.min { (a, b) } else { (y.max <= x.min).then_some((b, a))? };
                Some(if matches!(prim, MinSigned | MinUnsigned) { less } else { more })
            }
            _ => None,
        }
    }

    fn select(&mut self, [condition, yes, no]: [Node; 3]) -> Option<Node> {
        if condition == Node::TRUE || yes == no {
            return Some(yes);
        }
        if condition == Node::FALSE {
            return Some(no);
        }
        let same_test = |node| self.operands(node, Prim::Select).filter(|inner| inner[0] == condition);
        let args = match (self.inverted(condition), same_test(yes), same_test(no)) {
            (Some(condition), _, _) => [condition, no, yes],
            (_, Some([_, yes, _]), _) => [condition, yes, no],
            (_, _, Some([_, _, no])) => [condition, yes, no],
            _ => return None,
        };
        Some(self.prim(Prim::Select, &args))
    }

    fn logic(&mut self, prim: Prim, a: Node, b: Node) -> Option<Node> {
        use Prim::*;
        match (prim, a, b) {
            (MaskAnd, _, Node::TRUE) | (MaskOr | MaskXor | MaskAndNot, _, Node::FALSE) => return Some(a),
            (MaskAnd, _, Node::FALSE) | (MaskOr, _, Node::TRUE) => return Some(b),
            (MaskAndNot, _, Node::TRUE) | (MaskAndNot, Node::FALSE, _) => return Some(Node::FALSE),
            (MaskXor, _, Node::TRUE) => return Some(self.prim(MaskAndNot, &[b, a])),
            (MaskAnd | MaskOr, ..) if a == b => return Some(a),
            _ if a == b => return Some(Node::FALSE),
            _ => {}
        }
        let orders = [(a, b), (b, a)];
        for &(outer, inner) in &orders[..if prim.commutes() { 2 } else { 1 }] {
            let (prim, args) = match (prim, self.def(inner)) {
                (MaskAnd, Def::Prim(MaskAnd, [x, y, _])) if outer == x || outer == y => return Some(inner),
                (MaskAnd, Def::Prim(MaskAndNot, [x, y, _])) if x == Node::TRUE || x == outer => {
                    (MaskAndNot, [outer, y])
                }
                (MaskAndNot, Def::Prim(MaskAndNot, [x, y, _])) if x == Node::TRUE || x == outer => {
                    (MaskAnd, [outer, y])
                }
                (MaskAndNot, Def::Prim(MaskAnd, [x, y, _])) if outer == x => (MaskAndNot, [outer, y]),
                (MaskAndNot, Def::Prim(MaskAnd, [x, y, _])) if outer == y => (MaskAndNot, [outer, x]),
                (MaskOr, Def::Prim(MaskAndNot, [x, y, _])) if outer == y => (MaskOr, [outer, x]),
                _ => continue,
            };
            return Some(self.prim(prim, &args));
        }
        None
    }
}
