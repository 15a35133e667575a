//! Reading tokens in order, and saying what was expected when one is absent.

use screentone_ir::{Code, Diagnostic, Span};

use super::{Kind, Result, Token};
use crate::explain::habits;
use crate::interval::Interval;

const MAX_NAME_LENGTH: usize = 32;

/// A number with at most one sign.
#[derive(Clone, Copy)]
pub struct Literal {
    pub value: f64,
    pub span: Span,
}

pub struct Cursor<'s> {
    pub tokens: &'s [Token<'s>],
    pub position: usize,
    /// How the declaration being read is written, as a hint.
    pub form: &'static str,
    /// The greatest literal.
    largest: f64,
}

impl<'s> Cursor<'s> {
    pub fn new(tokens: &'s [Token<'s>], largest: f64) -> Self {
        Self { tokens, position: 0, form: "", largest }
    }

    pub fn peek(&self) -> Token<'s> {
        self.tokens[self.position]
    }

    pub fn previous(&self) -> Token<'s> {
        self.tokens[self.position.saturating_sub(1)]
    }

    pub fn unread(&self) -> u32 {
        self.tokens[self.tokens.len() - 1].span.end - self.peek().span.start
    }

    /// Takes the next token. The end is never passed.
    pub fn take(&mut self) -> Token<'s> {
        let token = self.peek();
        self.position += usize::from(token.kind != Kind::End);
        token
    }

    pub fn take_if(&mut self, text: &str) -> Option<Token<'s>> {
        self.peek().is(text).then(|| self.take())
    }

    pub fn take_sign(&mut self) -> Option<Token<'s>> {
        self.take_if("+").or_else(|| self.take_if("-"))
    }

    /// Takes `@` and `keyword` if both are next.
    pub fn take_declaration(&mut self, keyword: &str) -> bool {
        let found = self.peek().is("@") && self.tokens[self.position + 1].is(keyword);
        self.position += 2 * usize::from(found);
        found
    }

    /// Takes tokens that the form of a declaration calls for.
    pub fn expect(&mut self, texts: &[&str]) -> Result<()> {
        for text in texts {
            if self.take_if(text).is_none() {
                let fault = habits::missing_token(self.unexpected(&format!("`{text}`")), text, self.around());
                return Err(if fault.hints.is_empty() { fault.hint(self.form) } else { fault }.into());
            }
        }
        Ok(())
    }

    /// Takes the `(` of an expression.
    pub fn open(&mut self) -> Result<Token<'s>> {
        self.expect(&["("])?;
        Ok(self.previous())
    }

    /// Takes the `)` that closes `opener`.
    pub fn close(&mut self, opener: Token) -> Result<Token<'s>> {
        self.take_if(")").ok_or_else(|| {
            let fault = self.unexpected("`)`").label(opener.span, "this is still open");
            habits::missing_token(fault, ")", self.around()).into()
        })
    }

    pub fn unexpected(&self, expected: &str) -> Diagnostic {
        let found = self.peek();
        found.error(Code::Syntax, format!("expected {expected}, found {found}"))
    }

    fn around(&self) -> [Token<'s>; 2] {
        [self.previous(), self.peek()]
    }

    /// Takes the name of something being declared.
    pub fn name(&mut self) -> Result<Token<'s>> {
        let name = self.peek();
        if name.kind != Kind::Word {
            let rule = "a name is an ASCII letter or `_`, then letters, digits and `_`";
            return Err(self.unexpected("a name").hint(rule).into());
        }
        if name.text.len() > MAX_NAME_LENGTH {
            let message =
                format!("this name has {} characters, and the limit is {MAX_NAME_LENGTH}", name.text.len());
            return Err(name.error(Code::Syntax, message).into());
        }
        Ok(self.take())
    }

    /// Takes a literal. `rule` is the hint for anything else.
    pub fn literal(&mut self, rule: &str) -> Result<Literal> {
        let start = self.peek().span;
        let negative = self.take_sign().is_some_and(|sign| sign.is("-"));
        if self.peek().kind != Kind::Number {
            return Err(self.unexpected("a plain number").hint(rule).into());
        }
        let number = self.take();
        let magnitude = self.number_value(number)?;
        Ok(Literal { value: if negative { 0.0 - magnitude } else { magnitude }, span: start.to(number.span) })
    }

    pub fn number_value(&self, number: Token) -> Result<f64> {
        let value: f64 = number.text.parse().expect("a number token is a decimal number");
        if value > self.largest {
            let message = format!(
                "{number} is too large: a number must be within {}",
                Interval::around_zero(self.largest)
            );
            let hint = "inside a formula, write a larger value as a product, such as `50 * 100`";
            return Err(number.error(Code::Range, message).hint(hint).into());
        }
        if value != 0.0 && value as f32 == 0.0 {
            let message = format!("{number} is too small: as a 32-bit float it would be zero");
            return Err(number.error(Code::Range, message).hint("write `0`, or at least `1e-45`").into());
        }
        Ok(value)
    }
}
