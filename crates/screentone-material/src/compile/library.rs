//! Compiles the extended profile's operators and builtins, and checks the types and ranges of their arguments.

use screentone_ir::Code;

use super::builtins::expect_arity;
use super::{Builder, Operand, Parser, Result, Token};
use crate::explain::{range, witness::WitnessSearch};
use crate::interval::Interval;
use crate::number::short;
use crate::operation::LEAST_POSITIVE;
use crate::syntax::{Form, Reading};
use crate::tree::{NodeId, Op, Type};

/// The builtins that the extended profile adds, apart from those that the prelude defines.
pub const EXTENDED_BUILTINS: [&str; 15] = [
    "sqrt", "floor", "round", "sign", "step", "aastep", "mod", "exp", "log", "atan2", "length", "dot",
    "select", "ramp", "vec2",
];
/// More of those, whose names a source may take for its own functions, as a stored one may have done.
pub const OPEN_BUILTINS: [&str; 7] =
    ["vec3", "distance", "normalize", "pick", "texture", "texture_data", "texture_alpha"];
/// The builtins that only the prelude may call: a hash of two whole numbers, and a colour from linear channels.
pub const PRIMITIVES: [&str; 2] = ["hash_cell", "light"];

/// The least divisor, and the least gap between the edges of `smoothstep`.
const LEAST_DIVISOR: f64 = 1e-6;
/// The allowed positive divisors. The margin lets a literal of [`LEAST_DIVISOR`] pass, however it rounds to `f32`.
const DIVISORS: Interval = Interval::new(LEAST_DIVISOR * 0.999_999, Interval::ANY.high);
const POSITIVE: Interval = Interval::new(LEAST_POSITIVE, Interval::ANY.high);
const NOT_NEGATIVE: Interval = Interval::new(0.0, Interval::ANY.high);
/// The allowed arguments of `sin` and `cos`. Beyond these, an `f32` holds an angle too coarsely.
const ANGLES: Interval = Interval::around_zero(10_000.0);
const MAX_STOPS: usize = 16;

impl<'s> Parser<'s> {
    /// Returns the result type of a componentwise operation: that of its vectors, and with none a float.
    pub(super) fn numeric(&self, at: Token, operands: &[Operand]) -> Result<Type> {
        self.refuse_colors(at, operands)?;
        let mut types = operands.iter().map(|operand| self.builder.ty(operand.node));
        let ty = types.find(|ty| ty.is_vector()).unwrap_or(Type::Float);
        operands.iter().try_for_each(|&operand| self.expect_type(at, operand, ty))?;
        Ok(ty)
    }

    /// Refuses an operand that is not a `wanted`. A float may stand for a vector.
    pub(super) fn expect_type(&self, at: Token, operand: Operand, wanted: Type) -> Result<()> {
        let given = self.builder.ty(operand.node);
        if given == wanted || (given == Type::Float && wanted.is_vector()) {
            return Ok(());
        }
        let message = format!("{at} needs a {wanted} here, but is given a {given}");
        let error = at.error(Code::Type, message).label(operand.span, format!("a {given}"));
        let hint = match (given, wanted) {
            (Type::Vec2 | Type::Vec3, Type::Float) => "take one component with `.x` or `.y`, or its `length`",
            (Type::Vec3, Type::Vec2) => "take two components, as with `.xy`",
            (Type::Vec2, Type::Vec3) => "add a third component, as in `vec3(p, 0)`",
            (Type::Color, Type::Float) => "take one channel, as with `.r`",
            (Type::Color, Type::Vec3) => "take its channels with `.rgb`",
            _ => return Err(error.into()),
        };
        Err(error.hint(hint).into())
    }

    /// Returns the result type of a choice or a blend among values.
    fn common(&self, at: Token, values: &[Operand]) -> Result<Type> {
        if self.builder.ty(values[0].node) == Type::Color {
            values.iter().try_for_each(|&value| self.expect_type(at, value, Type::Color))?;
            return Ok(Type::Color);
        }
        self.numeric(at, values)
    }

    /// Applies `scalar` to each component of the operands, which must be floats or vectors.
    fn map(
        &mut self,
        at: Token<'s>,
        operands: &[Operand],
        scalar: impl FnMut(&mut Builder<'s>, &[NodeId]) -> Result<NodeId>,
    ) -> Result<NodeId> {
        let ty = self.numeric(at, operands)?;
        let nodes = operands.iter().map(|operand| operand.node).collect::<Vec<_>>();
        self.builder.componentwise(at, ty, &nodes, scalar)
    }

    pub(super) fn arithmetic(&mut self, at: Token<'s>, op: Op, operands: &[Operand]) -> Result<NodeId> {
        self.map(at, operands, |builder, args| builder.operate(at, op, args, operands))
    }

    fn require(&self, name: Token, role: &str, operand: Operand, allowed: Interval) -> Result<()> {
        self.refuse_colors(name, &[operand])?;
        range::require(&self.builder, name, role, operand, allowed)
    }

    /// Parses and compiles a call of a builtin, whose name has been read. Its arguments are `nesting` deep.
    pub(super) fn extended_builtin(&mut self, name: Token<'s>, nesting: u32) -> Result<NodeId> {
        match name.text {
            "texture" => return self.sample(name, Reading::Color, nesting),
            "texture_data" => return self.sample(name, Reading::Data, nesting),
            "texture_alpha" => return self.sample(name, Reading::Alpha, nesting),
            _ => {}
        }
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
            "min" => return self.arithmetic(name, Op::Min, &expect_arity::<2>(name, &args, "a, b")?),
            "max" => return self.arithmetic(name, Op::Max, &expect_arity::<2>(name, &args, "a, b")?),
            _ => return self.compound(name, &args),
        };
        let [x] = expect_arity(name, &args, "x")?;
        let domain = match op {
            Op::Sin | Op::Cos => ANGLES,
            Op::Log => POSITIVE,
            Op::Sqrt => NOT_NEGATIVE,
            _ => Interval::EVERYTHING,
        };
        self.require(name, "argument", x, domain)?;
        self.arithmetic(name, op, &[x])
    }

    /// Compiles the builtins that are more than one operation, or that have conditions of their own.
    fn compound(&mut self, at: Token<'s>, args: &[Operand]) -> Result<NodeId> {
        match at.text {
            "radians" => self.map(at, &expect_arity::<1>(at, args, "x")?, |builder, x| {
                let scale = builder.constant(at, std::f64::consts::PI / 180.0)?;
                builder.node(at, Op::Mul, &[x[0], scale])
            }),
            "round" => self.map(at, &expect_arity::<1>(at, args, "x")?, |builder, x| {
                let half = builder.constant(at, 0.5)?;
                let raised = builder.node(at, Op::Add, &[x[0], half])?;
                builder.node(at, Op::Floor, &[raised])
            }),
            "aastep" => self.map(at, &expect_arity::<2>(at, args, "edge, x")?, |builder, args| {
                let beyond = builder.node(at, Op::Sub, &[args[1], args[0]])?;
                builder.node(at, Op::SoftStep, &[beyond])
            }),
            "step" => self.map(at, &expect_arity::<2>(at, args, "edge, x")?, |builder, args| {
                let zero = builder.constant(at, 0.0)?;
                let one = builder.constant(at, 1.0)?;
                builder.node(at, Op::Select, &[args[1], args[0], zero, one])
            }),
            "mod" => {
                let [x, y] = expect_arity(at, args, "x, y")?;
                self.require(at, "divisor", y, DIVISORS)?;
                self.map(at, &[x, y], |builder, args| builder.modulo(at, args[0], args[1]))
            }
            "pow" => self.power(at, expect_arity(at, args, "x, y")?),
            "clamp" => {
                let operands @ [_, low, high] = expect_arity(at, args, "x, low, high")?;
                self.map(at, &operands, |builder, args| {
                    builder.require_order(at, [args[1], args[2]], [low, high], 0.0)?;
                    builder.node(at, Op::Clamp, args)
                })
            }
            "smoothstep" => {
                let operands @ [low, high, _] = expect_arity(at, args, "low, high, x")?;
                let mut falls = false;
                let node = self.map(at, &operands, |builder, args| {
                    if builder.least_gap(args[1], args[0]) >= DIVISORS.low {
                        falls = true;
                        let rising = builder.smoothstep_between(at, args[1], args[0], args[2])?;
                        let one = builder.constant(at, 1.0)?;
                        return builder.node(at, Op::Sub, &[one, rising]);
                    }
                    builder.require_order(at, [args[0], args[1]], [low, high], DIVISORS.low)?;
                    builder.smoothstep_between(at, args[0], args[1], args[2])
                })?;
                self.respelt = falls.then_some(Form::FallingStep);
                Ok(node)
            }
            "mix" => {
                let [a, b, ratio] = expect_arity(at, args, "a, b, ratio")?;
                let ty = match self.common(at, &[a, b])? {
                    Type::Color => {
                        self.expect_type(at, ratio, Type::Float)?;
                        Type::Color
                    }
                    _ => self.numeric(at, args)?,
                };
                range::require_roughly(&self.builder, at, "ratio", ratio, Interval::UNIT)?;
                self.builder.blend(at, ty, [a.node, b.node, ratio.node])
            }
            "select" => {
                let operands @ [x, edge, below, otherwise] =
                    expect_arity(at, args, "x, edge, below, otherwise")?;
                self.expect_type(at, x, Type::Float)?;
                self.expect_type(at, edge, Type::Float)?;
                let ty = self.common(at, &[below, otherwise])?;
                self.builder.componentwise(at, ty, &operands.map(|operand| operand.node), |builder, args| {
                    builder.node(at, Op::Select, args)
                })
            }
            "ramp" => self.ramp(at, args),
            "pick" => self.pick(at, args),
            "dot" | "length" | "distance" | "normalize" => self.measure(at, args),
            "vec2" | "vec3" => self.vector(at, args),
            "rgb" => self.computed_rgb(at, args),
            _ => {
                let (op, floats) = match at.text {
                    "atan2" => (Op::Atan2, expect_arity::<2>(at, args, "y, x")?.to_vec()),
                    "hash_cell" => (Op::Hash, args.to_vec()),
                    "light" => (Op::Rgb, args.to_vec()),
                    other => unreachable!("`{other}` is not a builtin"),
                };
                let mut nodes = Vec::new();
                for operand in floats {
                    self.expect_type(at, operand, Type::Float)?;
                    nodes.push(operand.node);
                }
                self.builder.node(at, op, &nodes)
            }
        }
    }

    /// Compiles `pick`, which takes the one of its values that an index counts to.
    fn pick(&mut self, at: Token<'s>, args: &[Operand]) -> Result<NodeId> {
        if !(3..=MAX_STOPS + 1).contains(&args.len()) {
            let error =
                at.error(Code::Type, format!("`pick` takes an index, and from 2 to {MAX_STOPS} values"));
            return Err(error.hint("it is written `pick(index, first, second)`, and counts from 0").into());
        }
        let index = args[0];
        let values = &args[1..];
        self.expect_type(at, index, Type::Float)?;
        let ty = self.common(at, values)?;
        range::require_roughly(
            &self.builder,
            at,
            "index",
            index,
            Interval::new(0.0, (values.len() - 1) as f64),
        )?;
        let nodes: Vec<NodeId> = values.iter().map(|value| value.node).collect();
        self.builder.componentwise(at, ty, &nodes, |builder, values| {
            (0..).zip(&values[1..]).try_fold(values[0], |earlier, (count, &value)| {
                let edge = builder.constant(at, f64::from(count) + 0.5)?;
                builder.node(at, Op::Select, &[index.node, edge, earlier, value])
            })
        })
    }

    /// Compiles `pow`. A small whole literal exponent becomes multiplication, which allows a negative base.
    fn power(&mut self, at: Token<'s>, [base, exponent]: [Operand; 2]) -> Result<NodeId> {
        if let Some(&Form::Number(whole @ 2.0..=8.0)) = self.written.last().map(|written| &written.form)
            && whole == libm::trunc(whole)
        {
            return self.map(at, &[base], |builder, base| builder.whole_power(at, base[0], whole as u32));
        }
        self.require(at, "base", base, NOT_NEGATIVE)?;
        if !self.builder.interval(base.node).is_within(POSITIVE) {
            let positive_powers = Interval::new(0.000_999_999, Interval::ANY.high);
            if let Err(mut error) = self.require(at, "exponent", exponent, positive_powers) {
                error.diagnostic.hints.insert(0, "the base can be 0, which has only positive powers".into());
                return Err(error);
            }
        }
        self.arithmetic(at, Op::Pow, &[base, exponent])
    }

    fn ramp(&mut self, at: Token<'s>, args: &[Operand]) -> Result<NodeId> {
        if !(3..=MAX_STOPS + 1).contains(&args.len()) {
            let error =
                at.error(Code::Type, format!("`ramp` takes a place, and from 2 to {MAX_STOPS} colors"));
            return Err(error.hint("it is written `ramp(t, #000, #f80, #fff)`").into());
        }
        let place = args[0];
        let stops = &args[1..];
        self.expect_type(at, place, Type::Float)?;
        for &stop in stops {
            self.expect_type(at, stop, Type::Color)?;
        }
        range::require_roughly(&self.builder, at, "place", place, Interval::UNIT)?;
        let builder = &mut self.builder;
        let spans = builder.constant(at, (stops.len() - 1) as f64)?;
        let scaled = builder.node(at, Op::Mul, &[place.node, spans])?;
        let mut color = stops[0].node;
        for (index, stop) in stops[1..].iter().enumerate() {
            let start = builder.constant(at, index as f64)?;
            let ratio = builder.node(at, Op::Sub, &[scaled, start])?;
            color = builder.blend(at, Type::Color, [color, stop.node, ratio])?;
        }
        Ok(color)
    }
}

impl<'s> Builder<'s> {
    /// Applies an operation to one component of its operands, as they are `written`.
    pub(super) fn operate(
        &mut self,
        at: Token<'s>,
        op: Op,
        args: &[NodeId],
        written: &[Operand],
    ) -> Result<NodeId> {
        if op == Op::Plus {
            return Ok(args[0]);
        }
        if op == Op::Div {
            let divisor = Operand { node: args[1], ..written[1] };
            let interval = self.interval(divisor.node);
            if interval.low < DIVISORS.low && interval.high > -DIVISORS.low {
                return Err(range::near_zero(self, at, divisor, LEAST_DIVISOR));
            }
        }
        self.node(at, op, args)
    }

    /// Refuses two bounds unless `high` is always at least `least` above `low`.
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
        let mut error: Box<super::CompileError> =
            at.error(Code::Range, message).label(written[0].span.to(written[1].span), "the bounds").into();
        if at.is("smoothstep") {
            error.diagnostic.hints.push("the edges may rise or fall, but must keep their order".into());
        }
        let difference = self.node(at, Op::Sub, &[high, low])?;
        error.witness = Some(WitnessSearch::outside(self, difference, Interval::new(least, f64::MAX)));
        Err(error)
    }

    fn blend(&mut self, at: Token<'s>, ty: Type, args: [NodeId; 3]) -> Result<NodeId> {
        self.componentwise(at, ty, &args, |builder, args| {
            let ratio = builder.clamp_within(at, args[2], Interval::UNIT)?;
            builder.node(at, Op::Lerp, &[args[0], args[1], ratio])
        })
    }

    fn modulo(&mut self, at: Token<'s>, x: NodeId, y: NodeId) -> Result<NodeId> {
        let quotient = self.node(at, Op::Div, &[x, y])?;
        let turns = self.node(at, Op::Floor, &[quotient])?;
        let whole = self.node(at, Op::Mul, &[y, turns])?;
        let rest = self.node(at, Op::Sub, &[x, whole])?;
        // The remainder of whole numbers is at most one less than the divisor.
        let short_by = if self.are_whole([x, y]) { 1.0 } else { 0.0 };
        self.clamp_within(at, rest, Interval::new(0.0, self.interval(y).high - short_by))
    }

    /// Builds `smoothstep`. Its edges are proved to be in order, but in `f32` they may still meet, so the width
    /// is clamped.
    fn smoothstep_between(&mut self, at: Token<'s>, low: NodeId, high: NodeId, x: NodeId) -> Result<NodeId> {
        let past = self.node(at, Op::Sub, &[x, low])?;
        let width = self.node(at, Op::Sub, &[high, low])?;
        let width = self.clamp_within(at, width, Interval::new(DIVISORS.low, 2.0 * DIVISORS.high))?;
        let ramp = self.node(at, Op::Div, &[past, width])?;
        let t = self.clamp_within(at, ramp, Interval::UNIT)?;
        let square = self.node(at, Op::Mul, &[t, t])?;
        let double = self.node(at, Op::Add, &[t, t])?;
        let three = self.constant(at, 3.0)?;
        let falling = self.node(at, Op::Sub, &[three, double])?;
        let curve = self.node(at, Op::Mul, &[square, falling])?;
        self.clamp_within(at, curve, Interval::UNIT)
    }

    /// Raises to a whole power by squaring, so that the interval of an even power is never negative.
    fn whole_power(&mut self, at: Token<'s>, base: NodeId, exponent: u32) -> Result<NodeId> {
        if exponent == 1 {
            return Ok(base);
        }
        let half = self.whole_power(at, base, exponent / 2)?;
        let square = self.node(at, Op::Mul, &[half, half])?;
        if exponent.is_multiple_of(2) { Ok(square) } else { self.node(at, Op::Mul, &[square, base]) }
    }
}
