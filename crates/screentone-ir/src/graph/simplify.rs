//! Algebraic simplification: peephole rewrites that give the same bits with less work.

use std::hash::Hash;

use super::range::ordered;
use super::{Def, Graph, Node, Prim, Range, mask};

impl<X: Copy + Eq + Hash> Graph<X> {
    /// Returns a cheaper node with the same value, if there is one. The operands are in canonical order, so a lone
    /// constant among commuting operands is the second.
    pub(super) fn simplify(&mut self, prim: Prim, args: [Node; 3]) -> Option<Node> {
        use Prim::*;
        let [a, b, _] = args;
        match prim {
            Neg | Abs | Floor | Ceil | Trunc | Round => self.unary(prim, a),
            Sqrt | ToFloat | ToInt | OddBytes | DotHalves => None,
            Add | Sub | Mul | Div => self.arithmetic(prim, a, b),
            MulAdd | MulSub | NegMulAdd => self.fused(prim, args),
            Lesser | Greater => self.extreme(prim, a, b),
            Select => self.select(args),
            _ if prim.compares() => {
                self.comparison(prim, a, b).map(mask).or_else(|| self.without_root(prim, a, b))
            }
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

    /// Returns the operands of `node`, if its primitive is `wanted`.
    fn operands(&self, node: Node, wanted: Prim) -> Option<[Node; 3]> {
        match self.def(node) {
            Def::Prim(prim, args) if prim == wanted => Some(args),
            _ => None,
        }
    }

    /// Returns `x`, if `node` is `-x`.
    fn negated(&self, node: Node) -> Option<Node> {
        self.operands(node, Prim::Neg).map(|args| args[0])
    }

    /// Returns the operands of `node`, if it adds a constant to an integer.
    fn offset(&self, node: Node) -> Option<[Node; 3]> {
        self.operands(node, Prim::IntAdd).filter(|args| self.bits(args[1]).is_some())
    }

    /// Returns `mask`, if `node` is `!mask`.
    fn inverted(&self, node: Node) -> Option<Node> {
        self.operands(node, Prim::MaskAndNot).filter(|args| args[0] == Node::TRUE).map(|args| args[1])
    }

    fn unary(&mut self, prim: Prim, a: Node) -> Option<Node> {
        use Prim::*;
        match (prim, self.def(a)) {
            (Neg, _) => self.negated(a),
            (Abs, Def::Prim(Neg, [inner, ..])) => Some(self.prim(Abs, &[inner])),
            (Abs, _) if self.range(a).low.is_sign_positive() => Some(a),
            (Abs, _) => None,
            // Rounding a whole number changes nothing.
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
                // Adding +0 is not the identity: it turns -0 into +0.
                let adds_positive = zero.is_sign_positive() == (prim == Add);
                if adds_positive && self.range(a).contains((-0.0f32).to_bits()) { None } else { Some(a) }
            }
            (Mul | Div, _, _, Some(1.0)) => Some(a),
            (Mul | Div, _, _, Some(-1.0)) => Some(self.prim(Neg, &[a])),
            (Mul | Div, Some(a), Some(b), _) => Some(self.prim(prim, &[a, b])),
            (Mul | Div, Some(a), _, Some(factor)) => {
                let factor = self.constant((-factor).to_bits());
                Some(self.prim(prim, &[a, factor]))
            }
            // A power of two, whose mantissa is zero, has an exact reciprocal.
            (Div, _, _, Some(divisor)) if divisor.is_normal() && divisor.to_bits() << 9 == 0 => {
                let reciprocal = self.constant(divisor.recip().to_bits());
                Some(self.prim(Mul, &[a, reciprocal]))
            }
            (Mul, _, _, Some(factor @ (0.5 | 0.25))) => self.scaled_sum(a, factor),
            _ => None,
        }
    }

    /// Turns `(x + 1) / 2` and its like into one fused multiply-add. The bits are the same, because halving does not
    /// round unless the sum is denormal, which an offset of moderate size rules out.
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

    /// Picks one operand of a minimum or a maximum, if their ranges show which must win.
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
        let a_wins = !first.nan && !second.nan && below.high <= above.low && !zeros_differ;
        if a_wins { Some(a) } else { None }
    }

    /// Returns the result of a comparison, if the operands' ranges decide it.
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
        if always || never { Some(always) } else { None }
    }

    /// Compares a square with a bound's, in place of its root with the bound, as in `length(z) > 2.0`.
    fn without_root(&mut self, prim: Prim, a: Node, b: Node) -> Option<Node> {
        let root_is_first = self.bits(b).is_some();
        let (root, bound) = if root_is_first { (a, b) } else { (b, a) };
        let [square, ..] = self.operands(root, Prim::Sqrt)?;
        let bound = self.float(bound).filter(|bound| (1e-15..1e15).contains(bound))?;
        // The root of a negative is NaN, which is not below anything.
        if !matches!(prim, Prim::Lt | Prim::Le) || (root_is_first && self.range(square).low < 0.0) {
            return None;
        }
        // A few squares round to the same root. The test turns at the least of them, or else at the greatest.
        let turns_at_least = root_is_first == (prim == Prim::Lt);
        let outwards = if turns_at_least { f32::next_down } else { f32::next_up };
        let mut limit = bound * bound;
        while outwards(limit).sqrt() == bound {
            limit = outwards(limit);
        }
        let limit = self.constant(limit.to_bits());
        Some(self.prim(prim, &if root_is_first { [square, limit] } else { [limit, square] }))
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
            (IntAdd, None) => self.reassociate(a, b).or_else(|| self.reassociate(b, a)),
            (And, Some(low_bits)) if low_bits.wrapping_add(1).is_power_of_two() => {
                let clears_nothing = x.min >= 0 && x.max as u32 <= low_bits;
                if clears_nothing { Some(a) } else { None }
            }
            (And | Or, _) if a == b => Some(a),
            (IntSub | Xor, _) if a == b => Some(Node::ZERO),
            (MinUnsigned | MaxUnsigned, _) if !natural => None,
            (MinSigned | MinUnsigned | MaxSigned | MaxUnsigned, _) => {
                let is_min = matches!(prim, MinSigned | MinUnsigned);
                if x.max <= y.min {
                    Some(if is_min { a } else { b })
                } else if y.max <= x.min {
                    Some(if is_min { b } else { a })
                } else {
                    None
                }
            }
            _ => None,
        }
    }

    /// Rewrites `(inner + constant) + other` as `(inner + other) + constant`, if `sum` has that form.
    fn reassociate(&mut self, sum: Node, other: Node) -> Option<Node> {
        let [inner, offset, _] = self.offset(sum)?;
        // A sum at a slower rate is hoisted, so splitting it would add work at the faster rate.
        let rate = self.facts(sum).rate;
        if rate | self.facts(other).rate != rate {
            return None;
        }
        let inner = self.prim(Prim::IntAdd, &[inner, other]);
        Some(self.prim(Prim::IntAdd, &[inner, offset]))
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
        // The absorption laws remove an inner operation that repeats an operand of the outer one.
        let orders: &[_] = if prim.commutes() { &[(a, b), (b, a)] } else { &[(a, b)] };
        for &(outer, inner) in orders {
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
