//! Parses expressions by recursive descent: operators, atoms and names.
//!
//! Each function takes the current `nesting`, whose limit bounds the recursion whatever the source is.

use std::f64::consts::{PI, TAU};

use screentone_ir::{Code, Diagnostic};

use super::{CompileError, Function, Kind, Operand, Parser, Result, Symbol, Token};
use crate::Material;
use crate::explain::{self, budget, mistakes, range};
use crate::interval::Interval;
use crate::number::exact;
use crate::syntax::Form;
use crate::tree::{Color, INPUTS, NodeId, Op, Type, input};

/// The most atoms that are read, in all expansions together. Functions that call each other twice over would
/// otherwise take for ever, without making a node.
const MAX_ATOMS: u32 = 200_000;
/// The most operators in a row. The syntax tree gets that deep, and it is walked by recursion.
const MAX_HEIGHT: u32 = 1000;

impl<'s> Parser<'s> {
    pub(super) fn expression(&mut self, nesting: u32) -> Result<Operand> {
        let mut left = self.product(nesting)?;
        while let Some(operator) = self.cursor.take_sign() {
            let right = self.product(nesting + 1)?;
            left = self.binary(operator, if operator.is("+") { Op::Add } else { Op::Sub }, [left, right])?;
        }
        Ok(left)
    }

    /// Parses what is in the parentheses after the type `word`: an expression, or the components of a vector.
    pub(super) fn declared_value(&mut self, word: Token<'s>, nesting: u32) -> Result<Operand> {
        let first = self.expression(nesting)?;
        let Some(ty) = Type::named(word.text).filter(|ty| ty.is_vector() && self.cursor.peek().is(","))
        else {
            return Ok(first);
        };
        let mut args = vec![first];
        while self.cursor.take_if(",").is_some() {
            args.push(self.expression(nesting)?);
        }
        let node = self.vector(word, &args)?;
        let span = first.span.to(self.cursor.previous().span);
        self.record(Form::Builtin(word.text.to_owned()), span, ty, self.written.len() - args.len());
        Ok(Operand { node, span })
    }

    fn product(&mut self, nesting: u32) -> Result<Operand> {
        let mut left = self.atom(nesting)?;
        loop {
            left = if let Some(star) = self.cursor.take_if("*") {
                let right = self.atom(nesting + 1)?;
                self.binary(star, Op::Mul, [left, right])?
            } else if let Some(slash) = self.cursor.take_if("/") {
                self.divide(left, slash, nesting)?
            } else {
                return Ok(left);
            };
        }
    }

    /// Parses a divisor. The base profile has no division, so there it multiplies by a constant's reciprocal.
    fn divide(&mut self, left: Operand, slash: Token<'s>, nesting: u32) -> Result<Operand> {
        if self.is_extended() {
            let right = self.atom(nesting + 1)?;
            return self.binary(slash, Op::Div, [left, right]);
        }
        self.refuse_colors(slash, &[left])?;
        let reciprocal = self.reciprocal(slash)?;
        self.binary(slash, Op::Mul, [left, reciprocal])
    }

    /// Takes a divisor, and makes the constant to multiply by.
    fn reciprocal(&mut self, slash: Token<'s>) -> Result<Operand> {
        let hint = "multiply by the reciprocal instead: let a uniform be the count, say, and not the spacing";
        let divisor = self.cursor.literal(hint).map_err(|mut error| {
            if error.diagnostic.code == Code::Syntax {
                error.diagnostic.message =
                    format!("only a plain number can follow `/`, found {}", self.cursor.peek());
            }
            error
        })?;
        let at = Token { span: divisor.span, ..slash };
        if !Interval::SMALL.contains(1.0 / divisor.value) {
            let message = format!("cannot divide by {}", exact(divisor.value));
            let hint = format!("a divisor must be at least {} from zero", 1.0 / Material::MAX_LITERAL);
            return Err(at.error(Code::Range, message).hint(hint).into());
        }
        self.record(Form::Number(divisor.value), divisor.span, Type::Float, self.written.len());
        Ok(Operand { node: self.builder.float(at, 1.0 / divisor.value)?, span: divisor.span })
    }

    fn binary(&mut self, operator: Token<'s>, op: Op, operands: [Operand; 2]) -> Result<Operand> {
        let has_color = operands.iter().any(|operand| self.builder.ty(operand.node) == Type::Color);
        let node = if self.is_extended() && has_color {
            self.color_arithmetic(operator, op, operands)
        } else if self.is_extended() {
            self.arithmetic(operator, op, &operands).and_then(|node| self.require_bounded(operator, node))
        } else {
            self.refuse_colors(operator, &operands)?;
            self.builder.make(operator, op, &operands.map(|operand| operand.node))
        };
        let node = node.map_err(|error| range::offer_smaller_operand(&self.builder, error, &operands))?;
        let form = Form::Operator(operator.text.to_owned(), operator.span.start);
        let span = operands[0].span.to(operands[1].span);
        let height = self.record(form, span, self.builder.ty(node), self.written.len() - 2);
        if height > MAX_HEIGHT {
            let message = format!("this formula has more than {MAX_HEIGHT} operators in a row");
            let error = operator.error(Code::Budget, message);
            return Err(error.hint("move a part of it to an `@let`").into());
        }
        Ok(self.operand(node, span))
    }

    /// Refuses a value that can leave [`Interval::ANY`]. Steps inside the prelude's functions are exempt, since they
    /// stay far from overflowing.
    fn require_bounded(&self, at: Token, node: NodeId) -> Result<NodeId> {
        let fits = self.in_prelude() || self.builder.interval(node).is_within(Interval::ANY);
        if fits { Ok(node) } else { Err(range::too_large(&self.builder, at, node)) }
    }

    pub(super) fn refuse_colors(&self, at: Token, operands: &[Operand]) -> Result<()> {
        let Some(color) = operands.iter().find(|operand| self.builder.ty(operand.node) == Type::Color) else {
            return Ok(());
        };
        let error = at.error(Code::Type, format!("{at} works on floats, but is given a color"));
        let hint = if self.is_extended() {
            "take its channels, in linear light, with `.r` or `.rgb`"
        } else {
            "colors can only be blended: `mix(#000, paint, .5)` is `paint` at half strength"
        };
        Err(error.label(color.span, "a color").hint(hint).into())
    }

    pub(super) fn atom(&mut self, nesting: u32) -> Result<Operand> {
        let first = self.cursor.peek();
        if nesting > self.limits().nesting {
            return Err(budget::too_nested(first, self.limits().nesting).into());
        }
        self.atoms += 1;
        if self.atoms > MAX_ATOMS {
            let message = format!(
                "the material is too large: with its functions expanded, it has over {MAX_ATOMS} terms"
            );
            return Err(first.error(Code::Budget, message).into());
        }
        if first.kind == Kind::End
            || (first.kind == Kind::Punctuation && !matches!(first.text, "(" | "+" | "-"))
        {
            let error = self.cursor.unexpected("a value");
            return Err(mistakes::missing_value(error, [self.cursor.previous(), first]).into());
        }
        self.cursor.take();
        let first_part = self.written.len();
        let node = match first.kind {
            Kind::Number => self.builder.float(first, self.cursor.number_value(first)?)?,
            Kind::Hash => {
                let color = Color::from_hex(&first.text[1..])
                    .ok_or_else(|| mistakes::not_a_color(first, self.is_extended()))?;
                self.builder.make(first, Op::Color(color), &[])?
            }
            Kind::Word if self.cursor.peek().is("(") => self.call(first, nesting)?,
            Kind::Word => self.named_value(first)?,
            _ if first.is("(") => {
                let inner = self.expression(nesting + 1)?;
                self.cursor.close(first)?;
                inner.node
            }
            _ => {
                let operand = self.atom(nesting + 1)?;
                self.refuse_colors(first, &[operand])?;
                let op = if first.is("+") { Op::Plus } else { Op::Minus };
                if self.is_extended() {
                    self.arithmetic(first, op, &[operand])?
                } else {
                    self.builder.make(first, op, &[operand.node])?
                }
            }
        };
        let span = first.span.to(self.cursor.previous().span);
        self.require_bounded(first, node)?;
        let form = self.form_of_atom(first, node);
        self.record(form, span, self.builder.ty(node), first_part);
        let mut operand = self.operand(node, span);
        while let Some(dot) = self.cursor.take_if(".") {
            operand = self.member(dot, operand)?;
        }
        Ok(operand)
    }

    fn named_value(&mut self, name: Token<'s>) -> Result<NodeId> {
        if self.is_extended() {
            match name.text {
                "pi" => return self.builder.constant(name, PI),
                "tau" => return self.builder.constant(name, TAU),
                _ => {}
            }
        }
        if let Some((function, locals)) = &self.inside {
            match locals.iter().find(|(local, _)| name.is(local.text)) {
                Some(&(_, node)) => return self.builder.reuse(name, node),
                None if !self.is_extended() => return Err(self.hidden_from_function(name, function).into()),
                None => {}
            }
        }
        if let Some(axis) = INPUTS.iter().position(|input| name.is(input)) {
            return self.builder.make(name, Op::Input(axis), &[]);
        }
        match (self.lookup(name.text), name.text) {
            (Some((_, Symbol::Uniform(slot))), _) => self.builder.make(name, Op::Uniform(slot), &[]),
            (Some((_, Symbol::Let(node))), _) => self.builder.reuse(name, node),
            (Some((_, Symbol::Poisoned)), _) => Err(CompileError::cascade()),
            (Some((_, Symbol::Image(_))), _) => {
                let error = name.error(Code::Type, format!("{name} is an image, not a value"));
                Err(error.hint(format!("read its color with `texture({}, uv)`", name.text)).into())
            }
            (None, "dpi") if self.is_extended() => {
                self.respelt = Some(Form::OpenInput(name.text.to_owned()));
                self.builder.leaf(name, Op::Input(input::DPI), Interval::PIXELS)
            }
            (None, "resolution") if self.is_extended() => {
                self.respelt = Some(Form::OpenInput(name.text.to_owned()));
                let width = self.builder.leaf(name, Op::Input(input::WIDTH), Interval::PIXELS)?;
                let height = self.builder.leaf(name, Op::Input(input::HEIGHT), Interval::PIXELS)?;
                self.builder.node(name, Op::Vec2, &[width, height])
            }
            (_, "uv") if self.is_extended() => {
                let axes = [
                    self.builder.make(name, Op::Input(0), &[])?,
                    self.builder.make(name, Op::Input(1), &[])?,
                ];
                self.builder.node(name, Op::Vec2, &axes)
            }
            (_, "aspect") if self.is_extended() => {
                self.builder.leaf(name, Op::Input(input::ASPECT), Interval::ASPECTS)
            }
            (_, "time") if self.is_extended() => {
                let error = name.error(Code::Type, "`time` needs a period");
                let period = self
                    .period
                    .ok_or_else(|| error.hint("declare its seconds after the profile, as in `@loop 4;`"))?;
                self.builder.leaf(name, Op::Input(input::TIME), Interval::new(0.0, period))
            }
            _ => Err(self.not_a_value(name, self.local_names().chain(self.value_names()).collect()).into()),
        }
    }

    fn hidden_from_function(&self, name: Token, function: &Function) -> Diagnostic {
        if !self.value_names().any(|known| name.is(known)) {
            return self.not_a_value(name, self.local_names().collect());
        }
        let owner = function.name;
        let seen = explain::quoted_list(self.local_names());
        let plural = if function.parameters.len() == 1 { "" } else { "s" };
        let message =
            format!("{owner} cannot use {name}: a function sees only its parameter{plural}, {seen}");
        let hint = format!("pass {name} as the argument, or write the formula as an `@let`");
        name.error(Code::Type, message).hint(hint)
    }

    fn not_a_value(&self, name: Token, visible: Vec<&str>) -> Diagnostic {
        if self.function_names().chain(self.builtin_names()).any(|function| name.is(function)) {
            let error = name.error(Code::Type, format!("{name} is a function, not a value"));
            return error.hint(format!("call it: `{}(…)`", name.text));
        }
        let error = name.error(Code::Type, format!("unknown name {name}"));
        if self.builder.account.is_some_and(|account| account.is(name.text)) {
            return error.hint(format!("{name} cannot be used in its own declaration"));
        }
        let unread = &self.cursor.tokens[self.cursor.position..];
        match unread.array_windows().find(|[at, _, later]| at.is("@") && later.is(name.text)) {
            Some([_, _, later]) if self.is_extended() && self.inside.is_some() => error
                .label(later.span, "declared here")
                .hint("a function sees only what is above it; pass this as an argument, or move it into the function"),
            Some([_, _, later]) => {
                error.label(later.span, "declared here").hint(format!("declare {name} above its first use"))
            }
            None => error.hint(mistakes::value_hint(name.text, &visible, self.is_extended())),
        }
    }
}
