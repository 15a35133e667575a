//! Operators, names and calls of declared functions.
//!
//! `nesting` bounds this module's recursion, whatever the source.

use screentone_ir::{Code, Diagnostic, nearest_name};

use super::cursor::number_value;
use super::{BUILTINS, Function, Kind, Meaning, Operand, Parser, Result, Token};
use crate::Material;
use crate::explain::{self, budget, habits, range};
use crate::interval::Interval;
use crate::number::exact;
use crate::syntax::Form;
use crate::tree::{Color, INPUTS, NodeId, Op, Type};

impl<'s> Parser<'s> {
    pub(super) fn expression(&mut self, nesting: u32) -> Result<Operand> {
        let mut left = self.product(nesting)?;
        while let Some(operator) = self.cursor.take_sign() {
            let right = self.product(nesting + 1)?;
            left = self.binary(operator, if operator.is("+") { Op::Add } else { Op::Sub }, [left, right])?;
        }
        Ok(left)
    }

    fn product(&mut self, nesting: u32) -> Result<Operand> {
        let mut left = self.atom(nesting)?;
        loop {
            let (operator, right) = if let Some(operator) = self.cursor.take_if("*") {
                (operator, self.atom(nesting + 1)?)
            } else if let Some(operator) = self.cursor.take_if("/") {
                self.require_floats(operator, &[left])?;
                (operator, self.reciprocal(operator)?)
            } else {
                return Ok(left);
            };
            left = self.binary(operator, Op::Mul, [left, right])?;
        }
    }

    /// Takes a divisor, and makes the constant to multiply by.
    fn reciprocal(&mut self, slash: Token<'s>) -> Result<Operand> {
        let hint = "multiply by the reciprocal instead: let a uniform be the count, say, and not the spacing";
        let divisor = self.cursor.literal(hint).map_err(|mut fault| {
            if fault.diagnostic.code == Code::Syntax {
                fault.diagnostic.message =
                    format!("only a plain number can follow `/`, found {}", self.cursor.peek());
            }
            fault
        })?;
        let at = Token { span: divisor.span, ..slash };
        if !Interval::SMALL.holds(1.0 / divisor.value) {
            let message = format!("cannot divide by {}", exact(divisor.value));
            let hint = format!("a divisor must be at least {} from zero", 1.0 / Material::MAX_LITERAL);
            return Err(at.error(Code::Range, message).hint(hint).into());
        }
        self.record(Form::Number(divisor.value), divisor.span, self.written.len());
        Ok(Operand { node: self.builder.float(at, 1.0 / divisor.value)?, span: divisor.span })
    }

    fn binary(&mut self, operator: Token<'s>, op: Op, operands: [Operand; 2]) -> Result<Operand> {
        self.require_floats(operator, &operands)?;
        let node = self.builder.make(operator, op, &operands.map(|operand| operand.node));
        let node = node.map_err(|fault| range::offer_smaller_operand(&self.builder, fault, &operands))?;
        let span = operands[0].span.to(operands[1].span);
        self.record(
            Form::Operator(operator.text.to_owned(), operator.span.start),
            span,
            self.written.len() - 2,
        );
        Ok(self.operand(node, span))
    }

    pub(super) fn require_floats(&self, at: Token, operands: &[Operand]) -> Result<()> {
        let Some(color) = operands.iter().find(|operand| self.builder.ty(operand.node) == Type::Color) else {
            return Ok(());
        };
        let fault = at.error(Code::Type, format!("{at} works on floats, but is given a color"));
        let hint = "colors can only be blended: `mix(#000, paint, .5)` is `paint` at half strength";
        Err(fault.label(color.span, "a color").hint(hint).into())
    }

    pub(super) fn atom(&mut self, nesting: u32) -> Result<Operand> {
        let first = self.cursor.peek();
        if nesting > Material::MAX_NESTING {
            return Err(budget::too_nested(first).into());
        }
        if first.kind == Kind::End || (first.kind == Kind::Mark && !matches!(first.text, "(" | "+" | "-")) {
            let fault = self.cursor.unexpected("a value");
            return Err(habits::missing_value(fault, [self.cursor.previous(), first]).into());
        }
        self.cursor.take();
        let first_part = self.written.len();
        let node = match first.kind {
            Kind::Number => self.builder.float(first, number_value(first)?)?,
            Kind::Hash => {
                let color = Color::from_hex(&first.text[1..]).ok_or_else(|| habits::not_a_color(first))?;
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
                self.require_floats(first, &[operand])?;
                self.builder.make(first, if first.is("+") { Op::Plus } else { Op::Minus }, &[operand.node])?
            }
        };
        let span = first.span.to(self.cursor.previous().span);
        self.record(self.form_of_atom(first, node), span, first_part);
        Ok(self.operand(node, span))
    }

    fn named_value(&mut self, name: Token<'s>) -> Result<NodeId> {
        if let Some((function, argument)) = self.inside {
            if name.is(function.parameter.text) {
                return self.builder.reuse(name, argument);
            }
            return Err(self.hidden_from_function(name, function).into());
        }
        if let Some(axis) = INPUTS.iter().position(|input| name.is(input)) {
            return self.builder.make(name, Op::Input(axis), &[]);
        }
        match self.lookup(name.text) {
            Some((_, Meaning::Uniform(index))) => self.builder.make(name, Op::Uniform(index), &[]),
            Some((_, Meaning::Let(node))) => self.builder.reuse(name, node),
            _ => Err(self.not_a_value(name, self.value_names().collect()).into()),
        }
    }

    fn hidden_from_function(&self, name: Token, function: Function) -> Diagnostic {
        let Function { name: owner, parameter, .. } = function;
        if !self.value_names().any(|known| name.is(known)) {
            return self.not_a_value(name, vec![parameter.text]);
        }
        name.error(
            Code::Type,
            format!("{owner} cannot use {name}: a function sees only its parameter, {parameter}"),
        )
        .hint(format!("pass {name} as the argument, or write the formula as an `@let`"))
    }

    fn not_a_value(&self, name: Token, visible: Vec<&str>) -> Diagnostic {
        if self.function_names().chain(BUILTINS).any(|function| name.is(function)) {
            let fault = name.error(Code::Type, format!("{name} is a function, not a value"));
            return fault.hint(format!("call it: `{}(…)`", name.text));
        }
        let fault = name.error(Code::Type, format!("unknown name {name}"));
        if self.builder.account.is_some_and(|account| account.is(name.text)) {
            return fault.hint(format!("{name} cannot be used in its own declaration"));
        }
        let unread = &self.cursor.tokens[self.cursor.position..];
        match unread.array_windows().find(|[at, _, later]| at.is("@") && later.is(name.text)) {
            Some([_, _, later]) => {
                fault.label(later.span, "declared here").hint(format!("declare {name} above its first use"))
            }
            None => fault.hint(habits::value_hint(name.text, &visible)),
        }
    }

    fn call(&mut self, name: Token<'s>, nesting: u32) -> Result<NodeId> {
        let function = match self.lookup(name.text) {
            Some((_, Meaning::Function(function))) => Some(function),
            _ => None,
        };
        match (function, self.inside) {
            (_, Some((caller, _))) if function.is_some() || name.is(caller.name.text) => {
                let message = format!("{} cannot call {name}: a function calls only builtins", caller.name);
                let hint = "nest the calls where they are used, as in `outer(inner(x))`";
                Err(name.error(Code::Syntax, message).hint(hint).into())
            }
            (Some(function), _) => self.inline(name, function, nesting + 1),
            _ if BUILTINS.contains(&name.text) => self.builtin(name, nesting + 1),
            _ => Err(self.not_a_function(name).into()),
        }
    }

    fn not_a_function(&self, name: Token) -> Diagnostic {
        let parameter = self.inside.map(|(function, _)| function.parameter.text);
        if self.value_names().chain(parameter).any(|value| name.is(value)) {
            let fault = name.error(Code::Syntax, format!("{name} is a value, not a function"));
            return fault.hint(format!("to multiply, write `{} * (…)`", name.text));
        }
        let hint =
            habits::function_hint(name.text).map(str::to_owned).unwrap_or_else(|| {
                match nearest_name(name.text, self.function_names().chain(BUILTINS)) {
                    Some(nearest) => format!("did you mean `{nearest}`?"),
                    None => format!("the builtins are {}", explain::quoted_list(BUILTINS)),
                }
            });
        name.error(Code::Syntax, format!("unknown function {name}")).hint(hint)
    }

    /// Takes the argument of a call, and compiles the function's body with it.
    fn inline(&mut self, name: Token<'s>, function: Function<'s>, nesting: u32) -> Result<NodeId> {
        let wrong_count = || {
            name.error(Code::Type, format!("{name} takes exactly one argument, and then `)`"))
                .label(function.parameter.span, "its parameter")
        };
        self.cursor.open()?;
        if self.cursor.take_if(")").is_some() {
            return Err(wrong_count().into());
        }
        let argument = self.expression(nesting)?;
        self.cursor.take_if(")").ok_or_else(wrong_count)?;
        self.require_floats(name, &[argument])?;
        range::require(&self.builder, name, "argument", argument, function.range).map_err(|mut fault| {
            let declared = format!("declared as {}", function.range);
            fault.diagnostic = fault.diagnostic.label(function.parameter.span, declared);
            fault
        })?;

        let resume = std::mem::replace(&mut self.cursor.position, function.body);
        self.inside = Some((function, argument.node));
        let body = self.expression(nesting).inspect(|_| drop(self.last_written()));
        self.inside = None;
        self.cursor.position = resume;
        body.map(|body| body.node).map_err(|mut fault| {
            let line = explain::line_of(self.builder.source, name.span);
            let hint =
                format!("this happens in the call of {name} on line {line}, which expands to the whole body");
            fault.diagnostic =
                fault.diagnostic.label(name.span.to(self.cursor.previous().span), "in this call").hint(hint);
            fault
        })
    }
}
