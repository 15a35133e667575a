//! Compiles what makes vectors, takes them apart and measures them.

use screentone_ir::Code;

use super::builtins::expect_arity;
use super::{Operand, Parser, Result, Token};
use crate::interval::Interval;
use crate::operation::LEAST_LENGTH;
use crate::syntax::Form;
use crate::tree::{NodeId, Op, Type};

impl<'s> Parser<'s> {
    /// Makes a vector from the floats of its arguments, or from one float for all its components.
    pub(super) fn vector(&mut self, word: Token<'s>, args: &[Operand]) -> Result<NodeId> {
        let ty = Type::named(word.text).expect("the word names a vector");
        let mut floats = Vec::new();
        for arg in args {
            floats.extend(self.builder.components(word, arg.node)?);
        }
        if floats.len() == 1 {
            floats = floats.repeat(ty.components());
        }
        if floats.len() != ty.components() {
            let message = format!("{word} takes {} floats, but is given {}", ty.components(), floats.len());
            let names = ["x", "y", "z"][..ty.components()].join(", ");
            return Err(word
                .error(Code::Type, message)
                .hint(format!("it is written `{ty}({names})`"))
                .into());
        }
        self.builder.gather(word, ty, &floats)
    }

    /// Parses the letters after a dot, each of which chooses a component.
    pub(super) fn member(&mut self, dot: Token<'s>, whole: Operand) -> Result<Operand> {
        let name = self.cursor.take();
        let ty = self.builder.ty(whole.node);
        let positions = |letters: &str| -> Option<Vec<usize>> {
            name.text.chars().map(|letter| letters[..ty.components()].find(letter)).collect()
        };
        let chosen = positions("xyz").or_else(|| positions("rgb")).unwrap_or_default();
        let result = match chosen.len() {
            1 if ty != Type::Float => Type::Float,
            2 if ty != Type::Float => Type::Vec2,
            3 if ty != Type::Float => Type::Vec3,
            _ => {
                let hint = match ty {
                    Type::Float => "only vectors and colors have components",
                    Type::Vec2 => "write up to three of `x` and `y`, as in `.x` or `.yx`",
                    Type::Vec3 => "write up to three of `x`, `y` and `z`, as in `.z` or `.xz`",
                    Type::Color => "write up to three of `r`, `g` and `b`, as in `.r` or `.rgb`",
                };
                return Err(name
                    .error(Code::Type, format!("a {ty} has no component {name}"))
                    .hint(hint)
                    .into());
            }
        };
        let floats: Vec<NodeId> = chosen
            .into_iter()
            .map(|index| self.builder.component(dot, whole.node, index))
            .collect::<Result<_>>()?;
        let node = self.builder.gather(dot, result, &floats)?;
        let span = whole.span.to(name.span);
        self.record(Form::Member(name.text.to_owned()), span, result, self.written.len() - 1);
        Ok(self.operand(node, span))
    }

    /// Compiles `dot`, `length`, `distance` or `normalize`.
    pub(super) fn measure(&mut self, at: Token<'s>, args: &[Operand]) -> Result<NodeId> {
        let vector = match at.text {
            "dot" => {
                let [a, b] = expect_arity(at, args, "p, q")?;
                return self.dot(at, [a, b]);
            }
            "distance" => {
                let [from, to] = expect_arity(at, args, "p, q")?;
                self.require_vector(at, args)?;
                Operand { node: self.arithmetic(at, Op::Sub, &[from, to])?, span: from.span.to(to.span) }
            }
            _ => expect_arity::<1>(at, args, "p")?[0],
        };
        let square = self.dot(at, [vector, vector])?;
        let length = self.builder.node(at, Op::Sqrt, &[square])?;
        if !at.is("normalize") {
            return Ok(length);
        }
        let ty = self.require_vector(at, args)?;
        let least = self.builder.constant(at, LEAST_LENGTH)?;
        let divisor = self.builder.node(at, Op::Max, &[length, least])?;
        self.builder.componentwise(at, ty, &[vector.node, divisor], |builder, args| {
            let share = builder.node(at, Op::Div, args)?;
            builder.clamp_within(at, share, Interval::around_zero(1.0))
        })
    }

    fn require_vector(&self, at: Token, args: &[Operand]) -> Result<Type> {
        match self.numeric(at, args)? {
            Type::Float => {
                Err(at.error(Code::Type, format!("{at} needs a vector, but is given a float")).into())
            }
            ty => Ok(ty),
        }
    }

    /// Two floats stand for two `vec2`s.
    fn dot(&mut self, at: Token<'s>, operands: [Operand; 2]) -> Result<NodeId> {
        let ty = if self.numeric(at, &operands)? == Type::Vec3 { Type::Vec3 } else { Type::Vec2 };
        let products =
            self.builder.componentwise(at, ty, &operands.map(|operand| operand.node), |builder, args| {
                builder.node(at, Op::Mul, args)
            })?;
        let terms = self.builder.components(at, products)?;
        terms[1..].iter().try_fold(terms[0], |sum, &term| self.builder.node(at, Op::Add, &[sum, term]))
    }
}
