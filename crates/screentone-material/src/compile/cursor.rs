//! Reads tokens in order, and reports what was expected when a token is missing.

use screentone_ir::{Code, Diagnostic, Span};

use super::{Kind, Result, Token};
use crate::explain::mistakes;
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
    /// The syntax of the declaration that is being read, which errors give as a hint.
    pub form: &'static str,
    /// The greatest magnitude that a literal may have.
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

    /// Returns how many UTF-16 units of the source have yet to be read.
    pub fn unread(&self) -> u32 {
        self.tokens[self.tokens.len() - 1].span.end - self.peek().span.start
    }

    /// Takes the next token. At the end of the source it keeps returning [`Kind::End`].
    pub fn take(&mut self) -> Token<'s> {
        let token = self.peek();
        if token.kind != Kind::End {
            self.position += 1;
        }
        token
    }

    pub fn take_if(&mut self, text: &str) -> Option<Token<'s>> {
        if self.peek().is(text) { Some(self.take()) } else { None }
    }

    pub fn take_sign(&mut self) -> Option<Token<'s>> {
        self.take_if("+").or_else(|| self.take_if("-"))
    }

    /// Takes `@` and `keyword` if both are next.
    pub fn take_declaration(&mut self, keyword: &str) -> bool {
        let found = self.peek().is("@") && self.tokens[self.position + 1].is(keyword);
        if found {
            self.position += 2;
        }
        found
    }

    /// Takes each of `texts` in order, or reports the first that is missing.
    pub fn expect(&mut self, texts: &[&str]) -> Result<()> {
        for text in texts {
            if self.take_if(text).is_none() {
                let unexpected = self.unexpected(&format!("`{text}`"));
                let mut error = mistakes::missing_token(unexpected, text, self.around());
                if error.hints.is_empty() {
                    error = error.hint(self.form);
                }
                return Err(error.into());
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
            let error = self.unexpected("`)`").label(opener.span, "this is still open");
            mistakes::missing_token(error, ")", self.around()).into()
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

    /// Takes a number with an optional sign. If something else is there, the error has `rule` as its hint.
    pub fn literal(&mut self, rule: &str) -> Result<Literal> {
        let start = self.peek().span;
        let negative = self.take_sign().is_some_and(|sign| sign.is("-"));
        if self.peek().kind != Kind::Number {
            return Err(self.unexpected("a plain number").hint(rule).into());
        }
        let number = self.take();
        let magnitude = self.number_value(number)?;
        // Subtracting from zero, unlike negating, never gives a negative zero.
        let value = if negative { 0.0 - magnitude } else { magnitude };
        Ok(Literal { value, span: start.to(number.span) })
    }

    pub fn number_value(&self, number: Token) -> Result<f64> {
        // A number token is a decimal number, so it can fail only by its size.
        let value = crate::number::read(number.text).unwrap_or(f64::INFINITY);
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
