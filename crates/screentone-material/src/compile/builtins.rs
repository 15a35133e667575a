//! Parses calls of the base profile's builtins, and checks the types and ranges of their arguments.

use screentone_ir::{Code, Diagnostic};

use super::{Kind, Operand, Parser, Result, Token};
use crate::Material;
use crate::explain::range;
use crate::interval::Interval;
use crate::number::{exact, short_beside};
use crate::tree::{Color, NodeId, Op, Type};

pub const BUILTINS: [&str; 12] =
    ["sin", "cos", "fract", "abs", "min", "max", "clamp", "mix", "smoothstep", "pow", "radians", "rgb"];

const RGB_FORM: &str = "`rgb` takes three plain whole numbers from 0 to 255; to vary a color, use `mix`";
const EXPONENTS: Interval = Interval::new(2.0, 8.0);

impl<'s> Parser<'s> {
    /// Parses and compiles a call of one of [`BUILTINS`], whose name has been read. Its arguments are `nesting` deep.
    pub(super) fn builtin(&mut self, name: Token<'s>, nesting: u32) -> Result<NodeId> {
        if name.is("rgb") || name.is("pow") {
            self.cursor.open()?;
            return if name.is("rgb") { self.rgb(name) } else { self.pow(name, nesting) };
        }
        let args = self.arguments(nesting)?;
        match name.text {
            "mix" => self.mix(name, expect_arity(name, &args, "a, b, ratio")?),
            "clamp" => self.clamp(name, expect_arity(name, &args, "x, low, high")?),
            "smoothstep" => self.smoothstep(name, expect_arity(name, &args, "low, high, x")?),
            "min" | "max" => {
                let [a, b] = self.small_floats(name, expect_arity(name, &args, "a, b")?)?;
                if name.is("min") { self.builder.min(name, a, b) } else { self.builder.max(name, a, b) }
            }
            _ => {
                let [x] = self.small_floats(name, expect_arity(name, &args, "x")?)?;
                match name.text {
                    "sin" => self.builder.make(name, Op::Sin, &[x]),
                    "cos" => self.builder.make(name, Op::Cos, &[x]),
                    "fract" => self.builder.make(name, Op::Fract, &[x]),
                    "abs" => self.builder.abs(name, x),
                    "radians" => self.builder.radians(name, x),
                    other => unreachable!("`{other}` is not a builtin"),
                }
            }
        }
    }

    /// Parses a list of arguments in parentheses.
    pub(super) fn arguments(&mut self, nesting: u32) -> Result<Vec<Operand>> {
        let opener = self.cursor.open()?;
        let mut args = Vec::new();
        if !self.cursor.peek().is(")") {
            args.push(self.expression(nesting)?);
            while self.cursor.take_if(",").is_some() {
                args.push(self.expression(nesting)?);
            }
        }
        self.cursor.close(opener)?;
        Ok(args)
    }

    /// Checks that each argument is a float within [`Interval::SMALL`], as most builtins require.
    fn small_floats<const N: usize>(&self, name: Token, args: [Operand; N]) -> Result<[NodeId; N]> {
        self.refuse_colors(name, &args)?;
        for arg in args {
            range::require(&self.builder, name, "argument", arg, Interval::SMALL)?;
        }
        Ok(args.map(|arg| arg.node))
    }

    fn mix(&mut self, name: Token<'s>, [a, b, ratio]: [Operand; 3]) -> Result<NodeId> {
        let [first, second, third] = [a, b, ratio].map(|arg| self.builder.ty(arg.node));
        let form = "it is written `mix(a, b, ratio)`, and gives `a` at ratio 0 and `b` at ratio 1";
        if third != Type::Float {
            let error = name.error(Code::Type, "the ratio of `mix` must be a float, but is a color");
            return Err(error.label(ratio.span, "a color").hint(form).into());
        }
        if first != second {
            let message =
                format!("`mix` blends two colors or two floats, but is given a {first} and a {second}");
            let error = name.error(Code::Type, message).hint(form);
            return Err(error
                .label(a.span, format!("a {first}"))
                .label(b.span, format!("a {second}"))
                .into());
        }
        range::require(&self.builder, name, "ratio", ratio, Interval::UNIT)?;
        let nodes = [a.node, b.node, ratio.node];
        let node = match first {
            Type::Color => self.builder.make(name, Op::Mix, &nodes),
            _ => self.builder.mix_floats(name, nodes),
        };
        node.map_err(|error| range::offer_smaller_operand(&self.builder, error, &[a, b]))
    }

    fn clamp(&mut self, name: Token<'s>, args: [Operand; 3]) -> Result<NodeId> {
        self.refuse_colors(name, &args)?;
        if self.builder.interval(args[1].node).high > self.builder.interval(args[2].node).low {
            return Err(range::crossed_bounds(&self.builder, name, args));
        }
        self.builder.make(name, Op::Clamp, &args.map(|arg| arg.node))
    }

    fn smoothstep(&mut self, name: Token<'s>, args: [Operand; 3]) -> Result<NodeId> {
        self.refuse_colors(name, &args)?;
        let low = self.edge(name, args[0])?;
        let high = self.edge(name, args[1])?;
        let edges = args[0].span.to(args[1].span);
        if low >= high {
            let [from, to] = [low, high].map(exact);
            let message = format!("the edges of `smoothstep` must rise, but go from {from} to {to}");
            let hint = if low > high {
                format!("for a falling ramp, write `1 - smoothstep({to}, {from}, …)`")
            } else {
                "for a hard step, put the edges 0.002 apart".to_owned()
            };
            return Err(name.error(Code::Range, message).label(edges, "the edges").hint(hint).into());
        }
        let slope = 1.0 / (high - low);
        if slope > Material::MAX_LITERAL {
            let least = 1.0 / Material::MAX_LITERAL;
            let gap = short_beside(high - low, &[least]);
            let message =
                format!("the edges of `smoothstep` are {gap} apart, but must be at least {least} apart");
            let hint = "put them 0.002 apart, which leaves room for rounding";
            return Err(name.error(Code::Range, message).label(edges, "the edges").hint(hint).into());
        }
        let [x] = self.small_floats(name, [args[2]])?;
        let node = self.builder.smoothstep(name, args[0].node, slope, x);
        node.map_err(|error| range::offer_smaller_operand(&self.builder, error, &args[2..]))
    }

    /// Returns the value of an edge of `smoothstep`, which must be a number with at most one sign.
    fn edge(&self, name: Token, edge: Operand) -> Result<f64> {
        let tree = &self.builder.tree;
        let node = &tree[edge.node];
        let unsigned = if matches!(node.op, Op::Plus | Op::Minus) { &tree[node.args[0]] } else { node };
        if matches!(unsigned.op, Op::Float(_)) {
            return Ok(node.interval.low);
        }
        let error = name.error(Code::Type, "the edges of `smoothstep` must be plain numbers");
        let hint = "to move the edge, shift the last argument instead: `smoothstep(0, .1, x - edge)`";
        Err(error.label(edge.span, "not a plain number").hint(hint).into())
    }

    fn pow(&mut self, name: Token<'s>, nesting: u32) -> Result<NodeId> {
        let malformed = || {
            name.error(Code::Type, "`pow` takes a value and a plain whole number from 2 to 8")
                .hint("write it as in `pow(x, 3)`, with no sign, name or arithmetic in the exponent")
        };
        if self.cursor.peek().is(")") {
            return Err(malformed().into());
        }
        let base = self.expression(nesting)?;
        if self.cursor.take_if(",").is_none() || self.cursor.peek().kind != Kind::Number {
            return Err(malformed().into());
        }
        let exponent = self.atom(nesting)?;
        self.cursor.take_if(")").ok_or_else(malformed)?;
        self.refuse_colors(name, &[base])?;
        let power = self.builder.interval(exponent.node).low;
        if !is_whole_within(power, EXPONENTS) {
            let message =
                format!("the exponent of `pow` is {}, but must be a whole number from 2 to 8", exact(power));
            let hint = if power < 1.0 {
                "there are no roots; for a curve that rises fast and levels off, write `1 - pow(1 - x, 2)`"
            } else {
                "`pow` is repeated multiplication; multiply or blend whole powers for other curves"
            };
            return Err(name
                .error(Code::Range, message)
                .label(exponent.span, "the exponent")
                .hint(hint)
                .into());
        }
        let node = self.builder.pow(name, base.node, power as u32);
        node.map_err(|error| range::offer_smaller_operand(&self.builder, error, &[base]))
    }

    fn rgb(&mut self, name: Token<'s>) -> Result<NodeId> {
        let outer_form = std::mem::replace(&mut self.cursor.form, RGB_FORM);
        let mut bytes = [0; 3];
        for (byte, follower) in bytes.iter_mut().zip([",", ",", ")"]) {
            let channel = self.cursor.literal(RGB_FORM)?;
            if !is_whole_within(channel.value, Interval::new(0.0, 255.0)) {
                let value = exact(channel.value);
                let message = format!("this channel is {value}, but must be a whole number from 0 to 255");
                let scaled = if Interval::UNIT.contains(channel.value) {
                    channel.value * 255.0
                } else {
                    channel.value
                };
                let hint = format!("the nearest on that scale is `{}`", libm::round(scaled) as u8);
                return Err(Diagnostic::error(Code::Range, channel.span, message).hint(hint).into());
            }
            *byte = channel.value as u8;
            self.cursor.expect(&[follower])?;
        }
        self.cursor.form = outer_form;
        self.builder.make(name, Op::Color(Color::new(bytes)), &[])
    }
}

/// Checks that a call has exactly `N` arguments. `parameters` names them for the hint.
pub fn expect_arity<const N: usize>(name: Token, args: &[Operand], parameters: &str) -> Result<[Operand; N]> {
    args.try_into().map_err(|_| {
        let plural = if N == 1 { "" } else { "s" };
        let message = format!("{name} takes {N} argument{plural}, but is given {}", args.len());
        name.error(Code::Type, message).hint(format!("it is written `{}({parameters})`", name.text)).into()
    })
}

fn is_whole_within(value: f64, range: Interval) -> bool {
    range.contains(value) && libm::trunc(value) == value
}
