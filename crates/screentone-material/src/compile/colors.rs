//! Compiles what makes colours in the extended profile: `rgb`, arithmetic, and the reading of images.

use screentone_ir::{Code, Diagnostic};

use super::{Builder, CompileError, Kind, Operand, Parser, Result, Symbol, Token};
use crate::explain::range;
use crate::interval::Interval;
use crate::syntax::{Form, Reading};
use crate::tree::{NodeId, Op, Type};

const BYTES: Interval = Interval::new(0.0, 255.0);
/// Beyond these, an `f32` cannot tell an image's texels apart.
const PLACES: Interval = Interval::around_zero(10_000.0);

impl<'s> Parser<'s> {
    /// Returns whether the arguments that come next are three plain bytes, which make a literal colour.
    pub(super) fn has_plain_bytes(&self) -> bool {
        let is_byte = |token: &Token| token.kind == Kind::Number && token.text.parse::<u8>().is_ok();
        let Some([_, red, comma, green, other_comma, blue, end]) =
            self.cursor.tokens[self.cursor.position..].first_chunk()
        else {
            return false;
        };
        [red, green, blue].into_iter().all(is_byte) && comma.is(",") && other_comma.is(",") && end.is(")")
    }

    /// Compiles `rgb` of three floats or of a `vec3`, on the scale of a literal's bytes.
    pub(super) fn computed_rgb(&mut self, at: Token<'s>, args: &[Operand]) -> Result<NodeId> {
        let ty = match args {
            [_] => Type::Vec3,
            [_, _, _] => Type::Float,
            _ => {
                let message =
                    format!("`rgb` takes 3 floats or a vec3, but is given {} arguments", args.len());
                return Err(at
                    .error(Code::Type, message)
                    .hint("it is written `rgb(red, green, blue)`")
                    .into());
            }
        };
        let mut bytes = Vec::new();
        for &arg in args {
            self.expect_type(at, arg, ty)?;
            range::require_roughly(&self.builder, at, "channel", arg, BYTES)?;
            for index in 0..ty.components() {
                bytes.push(self.builder.component(at, arg.node, index)?);
            }
        }
        let bytes = self.builder.gather(at, Type::Vec3, &bytes)?;
        // Inside a call the ranges are narrower than those that the function was written for.
        let is_as_declared =
            self.inside.as_ref().is_none_or(|(function, _)| function.scope == self.declared.len());
        if is_as_declared && self.builder.interval(bytes).high <= 1.001 {
            let message = "`rgb` takes channels from 0 to 255, and these never pass 1, so the color is black";
            self.warnings
                .push(Diagnostic::warning(Code::Range, at.span, message).hint("multiply each by 255"));
        }
        self.builder.componentwise(at, Type::Color, &[bytes], |builder, byte| {
            let full = builder.constant(at, BYTES.high)?;
            let share = builder.node(at, Op::Div, &[byte[0], full])?;
            let shown = builder.clamp_within(at, share, Interval::UNIT)?;
            builder.decoded(at, shown)
        })
    }

    /// Compiles an operator that has a colour on one side or both. The result is held between black and white.
    pub(super) fn color_arithmetic(
        &mut self,
        at: Token<'s>,
        op: Op,
        operands: [Operand; 2],
    ) -> Result<NodeId> {
        let types = operands.map(|operand| self.builder.ty(operand.node));
        let is_allowed = match (op, types) {
            (_, [Type::Vec2, _] | [_, Type::Vec2]) => false,
            (Op::Mul, _) | (Op::Add, [Type::Color, Type::Color]) => true,
            (Op::Div, [_, divisor]) => divisor != Type::Color,
            _ => false,
        };
        if !is_allowed {
            let [left, right] = types;
            let error = at.error(Code::Type, format!("{at} cannot take a {left} and a {right}"));
            let hint =
                "a color can be multiplied, divided by a number or added to a color; `.rgb` makes it a vec3";
            return Err(error.hint(hint).into());
        }
        self.builder.componentwise(at, Type::Color, &operands.map(|operand| operand.node), |builder, args| {
            let channel = builder.operate(at, op, args, &operands)?;
            builder.clamp_within(at, channel, Interval::UNIT)
        })
    }

    /// Parses the arguments of a builtin that reads an image, and compiles it.
    pub(super) fn sample(&mut self, at: Token<'s>, reading: Reading, nesting: u32) -> Result<NodeId> {
        let form = format!("it is written `{}(photo, uv)`, after `@uniform photo: image;`", at.text);
        let opener = self.cursor.open()?;
        let name = self.cursor.take();
        let image = match self.lookup(name.text) {
            Some((_, Symbol::Image(image))) => image,
            Some((_, Symbol::Poisoned)) => return Err(CompileError::cascade()),
            _ => {
                return Err(name
                    .error(Code::Type, format!("{at} needs an image, and {name} is none"))
                    .hint(form)
                    .into());
            }
        };
        if self.cursor.take_if(",").is_none() {
            return Err(self.cursor.unexpected("`,` and a point").hint(form).into());
        }
        let point = self.expression(nesting)?;
        self.cursor.close(opener)?;
        self.expect_type(at, point, Type::Vec2)?;
        range::require(&self.builder, at, "point", point, PLACES)?;
        let place = [self.builder.component(at, point.node, 0)?, self.builder.component(at, point.node, 1)?];
        let (ty, channels) = match reading {
            Reading::Color => (Type::Color, 0..3),
            Reading::Data => (Type::Vec3, 0..3),
            Reading::Alpha => (Type::Float, 3..4),
        };
        let mut floats = Vec::new();
        for channel in channels {
            let stored = self.builder.node(at, Op::Sample { image, channel }, &place)?;
            floats.push(if ty == Type::Color { self.builder.decoded(at, stored)? } else { stored });
        }
        self.respelt = Some(Form::Sample(reading, image.into()));
        self.builder.gather(at, ty, &floats)
    }
}

impl<'s> Builder<'s> {
    /// Turns a display value from 0 to 1 into linear light.
    pub(super) fn decoded(&mut self, at: Token<'s>, shown: NodeId) -> Result<NodeId> {
        let power = self.constant(at, 2.2)?;
        self.node(at, Op::Pow, &[shown, power])
    }
}
