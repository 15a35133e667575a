//! The extended profile's operators and builtins, and the conditions on them.

use screentone_ir::Code;

use super::builtins::counted;
use super::{Builder, Operand, Parser, Result, Token};
use crate::explain::{range, witness::Quest};
use crate::interval::Interval;
use crate::number::short;
use crate::operation::LEAST_POSITIVE;
use crate::syntax::Form;
use crate::tree::{NodeId, Op, Type};

/// Those that the base profile lacks, and that are not in the prelude.
pub const NEW_BUILTINS: [&str; 15] = [
    "sqrt", "floor", "round", "sign", "step", "aastep", "mod", "exp", "log", "atan2", "length", "dot",
    "select", "ramp", "vec2",
];
/// What only the prelude may call: a hash of two whole numbers, and a colour from its linear channels.
pub const PRIMITIVES: [&str; 2] = ["hash_cell", "light"];

/// The least divisor, and the least gap between the edges of `smoothstep`.
const LEAST_DIVISOR: f64 = 1e-6;
/// A literal of that size must pass, however it rounds to `f32`.
const DIVISORS: Interval = Interval::new(LEAST_DIVISOR * 0.999_999, Interval::ANY.high);
const POSITIVE: Interval = Interval::new(LEAST_POSITIVE, Interval::ANY.high);
const NOT_NEGATIVE: Interval = Interval::new(0.0, Interval::ANY.high);
/// Beyond this, 32 bits lose an angle.
const ANGLES: Interval = Interval::around_zero(10_000.0);
const MAX_STOPS: usize = 16;

impl<'s> Parser<'s> {
    /// The type of an operation on each component of these.
    fn numeric(&self, at: Token, operands: &[Operand]) -> Result<Type> {
        self.refuse_colors(at, operands)?;
        let has_vector = operands.iter().any(|operand| self.builder.ty(operand.node) == Type::Vec2);
        Ok(if has_vector { Type::Vec2 } else { Type::Float })
    }

    /// Refuses an operand that is not a `wanted`. A float may stand for a vector.
    pub(super) fn expect_type(&self, at: Token, operand: Operand, wanted: Type) -> Result<()> {
        let given = self.builder.ty(operand.node);
        if given == wanted || (given, wanted) == (Type::Float, Type::Vec2) {
            return Ok(());
        }
        let fault = at.error(Code::Type, format!("{at} needs a {wanted} here, but is given a {given}"));
        let hint = (given == Type::Vec2 && wanted == Type::Float)
            .then_some("take one component with `.x` or `.y`, or its `length`");
        Err(hint
            .into_iter()
            .fold(fault.label(operand.span, format!("a {given}")), |fault, hint| fault.hint(hint))
            .into())
    }

    /// The type of a choice or a blend between two values.
    fn common(&self, at: Token, [a, b]: [Operand; 2]) -> Result<Type> {
        if self.builder.ty(a.node) == Type::Color {
            return self.expect_type(at, b, Type::Color).map(|()| Type::Color);
        }
        self.numeric(at, &[a, b])
    }

    fn map(
        &mut self,
        at: Token<'s>,
        operands: &[Operand],
        scalar: impl FnMut(&mut Builder<'s>, &[NodeId]) -> Result<NodeId>,
    ) -> Result<NodeId> {
        let ty = self.numeric(at, operands)?;
        let nodes = operands.iter().map(|operand| operand.node).collect::<Vec<_>>();
        self.builder.each(at, ty, &nodes, scalar)
    }

    pub(super) fn operate(&mut self, at: Token<'s>, op: Op, operands: &[Operand]) -> Result<NodeId> {
        self.map(at, operands, |builder, args| {
            let divisor = args.get(1).filter(|_| op == Op::Div).map(|&node| (node, builder.interval(node)));
            match divisor {
                Some((node, interval)) if interval.low < DIVISORS.low && interval.high > -DIVISORS.low => {
                    Err(range::near_zero(builder, at, Operand { node, ..operands[1] }, LEAST_DIVISOR))
                }
                _ if op == Op::Plus => Ok(args[0]),
                _ => builder.node(at, op, args),
            }
        })
    }

    fn require(&self, name: Token, role: &str, operand: Operand, allowed: Interval) -> Result<()> {
        self.refuse_colors(name, &[operand])?;
        range::require(&self.builder, name, role, operand, allowed)
    }

    /// Takes the arguments of a builtin, which lie at `nesting`.
    pub(super) fn extended_builtin(&mut self, name: Token<'s>, nesting: u32) -> Result<NodeId> {
        let args = self.arguments(nesting)?;
        let op = match name.text {
            "sin" => Op::Sin,
            "cos" => Op::Cos,
            "fract" => Op::Fract,
            "floor" => Op::Floor,
            "abs" => Op::Abs,
            "sign" => Op::Sign,
            "exp" => Op::Exp,
            "log" => Op::Log,
            "sqrt" => Op::Sqrt,
            "min" | "max" => {
                return self.operate(
                    name,
                    if name.is("min") { Op::Min } else { Op::Max },
                    &counted::<2>(name, &args, "a, b")?,
                );
            }
            _ => return self.compound(name, &args),
        };
        let [x] = counted(name, &args, "x")?;
        let domain = match op {
            Op::Sin | Op::Cos => ANGLES,
            Op::Log => POSITIVE,
            Op::Sqrt => NOT_NEGATIVE,
            _ => Interval::EVERYTHING,
        };
        self.require(name, "argument", x, domain)?;
        self.operate(name, op, &[x])
    }

    fn compound(&mut self, at: Token<'s>, args: &[Operand]) -> Result<NodeId> {
        match at.text {
            "radians" | "round" => self.map(at, &counted::<1>(at, args, "x")?, |builder, x| {
                if at.is("radians") {
                    let scale = builder.constant(at, std::f64::consts::PI / 180.0)?;
                    return builder.node(at, Op::Mul, &[x[0], scale]);
                }
                let half = builder.constant(at, 0.5)?;
                let raised = builder.node(at, Op::Add, &[x[0], half])?;
                builder.node(at, Op::Floor, &[raised])
            }),
            "step" | "aastep" => self.map(at, &counted::<2>(at, args, "edge, x")?, |builder, args| {
                if at.is("aastep") {
                    let beyond = builder.node(at, Op::Sub, &[args[1], args[0]])?;
                    return builder.node(at, Op::SoftStep, &[beyond]);
                }
                let zero = builder.constant(at, 0.0)?;
                let one = builder.constant(at, 1.0)?;
                builder.node(at, Op::Select, &[args[1], args[0], zero, one])
            }),
            "mod" => {
                let [x, y] = counted(at, args, "x, y")?;
                self.require(at, "divisor", y, DIVISORS)?;
                self.map(at, &[x, y], |builder, args| builder.modulo(at, args[0], args[1]))
            }
            "pow" => self.power(at, counted(at, args, "x, y")?),
            "clamp" => {
                let operands @ [_, low, high] = counted(at, args, "x, low, high")?;
                self.map(at, &operands, |builder, args| {
                    builder.require_order(at, [args[1], args[2]], [low, high], 0.0)?;
                    builder.node(at, Op::Clamp, args)
                })
            }
            "smoothstep" => {
                let operands @ [low, high, _] = counted(at, args, "low, high, x")?;
                self.map(at, &operands, |builder, args| {
                    builder.require_order(at, [args[0], args[1]], [low, high], DIVISORS.low)?;
                    builder.smooth(at, args[0], args[1], args[2])
                })
            }
            "mix" => {
                let [a, b, ratio] = counted(at, args, "a, b, ratio")?;
                let ty = match self.common(at, [a, b])? {
                    Type::Color => self.expect_type(at, ratio, Type::Float).map(|()| Type::Color)?,
                    _ => self.numeric(at, args)?,
                };
                range::require_roughly(&self.builder, at, "ratio", ratio, Interval::UNIT)?;
                self.builder.blend(at, ty, [a.node, b.node, ratio.node])
            }
            "select" => {
                let operands @ [x, edge, below, otherwise] = counted(at, args, "x, edge, below, otherwise")?;
                [x, edge].into_iter().try_for_each(|operand| self.expect_type(at, operand, Type::Float))?;
                let ty = self.common(at, [below, otherwise])?;
                self.builder.each(at, ty, &operands.map(|operand| operand.node), |builder, args| {
                    builder.node(at, Op::Select, args)
                })
            }
            "ramp" => self.ramp(at, args),
            "length" | "dot" => {
                let [a, b] = if at.is("dot") {
                    counted(at, args, "p, q")?
                } else {
                    [counted::<1>(at, args, "p")?[0]; 2]
                };
                [a, b].into_iter().try_for_each(|operand| self.expect_type(at, operand, Type::Vec2))?;
                let products = self.builder.each(at, Type::Vec2, &[a.node, b.node], |builder, args| {
                    builder.node(at, Op::Mul, args)
                })?;
                let terms = self.builder.tree[products].args.clone();
                let sum = self.builder.node(at, Op::Add, &terms)?;
                if at.is("dot") { Ok(sum) } else { self.builder.node(at, Op::Sqrt, &[sum]) }
            }
            _ => {
                let (op, floats) = match at.text {
                    "vec2" => (Op::Vec2, counted::<2>(at, args, "x, y")?.to_vec()),
                    "atan2" => (Op::Atan2, counted::<2>(at, args, "y, x")?.to_vec()),
                    "hash_cell" => (Op::Hash, args.to_vec()),
                    "light" => (Op::Rgb, args.to_vec()),
                    other => unreachable!("`{other}` is not a builtin"),
                };
                floats.iter().try_for_each(|&operand| self.expect_type(at, operand, Type::Float))?;
                self.builder.node(at, op, &floats.iter().map(|operand| operand.node).collect::<Vec<_>>())
            }
        }
    }

    fn power(&mut self, at: Token<'s>, [base, exponent]: [Operand; 2]) -> Result<NodeId> {
        if let Some(&Form::Number(whole @ 2.0..=8.0)) = self.written.last().map(|written| &written.form)
            && whole == libm::trunc(whole)
        {
            return self.map(at, &[base], |builder, base| builder.whole_power(at, base[0], whole as u32));
        }
        self.require(at, "base", base, NOT_NEGATIVE)?;
        if !self.builder.interval(base.node).is_within(POSITIVE) {
            self.require(at, "exponent", exponent, Interval::new(0.000_999_999, Interval::ANY.high))
                .map_err(|mut fault| {
                    fault
                        .diagnostic
                        .hints
                        .insert(0, "the base can be 0, which has only positive powers".into());
                    fault
                })?;
        }
        self.operate(at, Op::Pow, &[base, exponent])
    }

    fn ramp(&mut self, at: Token<'s>, args: &[Operand]) -> Result<NodeId> {
        let Some((&place, stops)) =
            args.split_first().filter(|(_, stops)| (2..=MAX_STOPS).contains(&stops.len()))
        else {
            let fault =
                at.error(Code::Type, format!("`ramp` takes a place, and from 2 to {MAX_STOPS} colors"));
            return Err(fault.hint("it is written `ramp(t, #000, #f80, #fff)`").into());
        };
        self.expect_type(at, place, Type::Float)?;
        stops.iter().try_for_each(|&stop| self.expect_type(at, stop, Type::Color))?;
        range::require_roughly(&self.builder, at, "place", place, Interval::UNIT)?;
        let builder = &mut self.builder;
        let spans = builder.constant(at, (stops.len() - 1) as f64)?;
        let scaled = builder.node(at, Op::Mul, &[place.node, spans])?;
        stops[1..].iter().zip(0..).try_fold(stops[0].node, |so_far, (stop, index)| {
            let start = builder.constant(at, index.into())?;
            let ratio = builder.node(at, Op::Sub, &[scaled, start])?;
            builder.blend(at, Type::Color, [so_far, stop.node, ratio])
        })
    }
}

impl<'s> Builder<'s> {
    fn require_order(
        &mut self,
        at: Token<'s>,
        [low, high]: [NodeId; 2],
        written: [Operand; 2],
        least: f64,
    ) -> Result<()> {
        let gap = self.least_gap(low, high);
        if gap >= least {
            return Ok(());
        }
        let needed =
            if least > 0.0 { format!("at least {} above", short(least)) } else { "at or above".to_owned() };
        let message = format!(
            "the upper bound of {at} must stay {needed} the lower, but their difference can be {}",
            short(gap)
        );
        let mut fault: Box<super::Fault> =
            at.error(Code::Range, message).label(written[0].span.to(written[1].span), "the bounds").into();
        if at.is("smoothstep") && self.least_gap(high, low) >= least {
            fault.diagnostic.hints.push("to fall, write `1 - smoothstep(low, high, x)`".into());
        }
        let difference = self.node(at, Op::Sub, &[high, low])?;
        fault.quest = Some(Quest::outside(self, difference, Interval::new(least, f64::MAX)));
        Err(fault)
    }

    fn blend(&mut self, at: Token<'s>, ty: Type, args: [NodeId; 3]) -> Result<NodeId> {
        self.each(at, ty, &args, |builder, args| {
            let ratio = builder.held(at, args[2], Interval::UNIT)?;
            builder.node(at, Op::Lerp, &[args[0], args[1], ratio])
        })
    }

    fn modulo(&mut self, at: Token<'s>, x: NodeId, y: NodeId) -> Result<NodeId> {
        let quotient = self.node(at, Op::Div, &[x, y])?;
        let turns = self.node(at, Op::Floor, &[quotient])?;
        let whole = self.node(at, Op::Mul, &[y, turns])?;
        let rest = self.node(at, Op::Sub, &[x, whole])?;
        let short_by = if self.are_whole([x, y]) { 1.0 } else { 0.0 };
        self.held(at, rest, Interval::new(0.0, self.interval(y).high - short_by))
    }

    /// The edges are in order, but in `f32` they may still meet.
    fn smooth(&mut self, at: Token<'s>, low: NodeId, high: NodeId, x: NodeId) -> Result<NodeId> {
        let past = self.node(at, Op::Sub, &[x, low])?;
        let width = self.node(at, Op::Sub, &[high, low])?;
        let width = self.held(at, width, Interval::new(DIVISORS.low, 2.0 * DIVISORS.high))?;
        let ramp = self.node(at, Op::Div, &[past, width])?;
        let t = self.held(at, ramp, Interval::UNIT)?;
        let square = self.node(at, Op::Mul, &[t, t])?;
        let double = self.node(at, Op::Add, &[t, t])?;
        let three = self.constant(at, 3.0)?;
        let falling = self.node(at, Op::Sub, &[three, double])?;
        let curve = self.node(at, Op::Mul, &[square, falling])?;
        self.held(at, curve, Interval::UNIT)
    }

    /// By squaring, so that an even power is seen not to be negative.
    fn whole_power(&mut self, at: Token<'s>, base: NodeId, exponent: u32) -> Result<NodeId> {
        if exponent == 1 {
            return Ok(base);
        }
        let half = self.whole_power(at, base, exponent / 2)?;
        let square = self.node(at, Op::Mul, &[half, half])?;
        if exponent.is_multiple_of(2) { Ok(square) } else { self.node(at, Op::Mul, &[square, base]) }
    }
}
