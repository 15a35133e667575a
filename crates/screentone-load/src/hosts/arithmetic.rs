//! The arithmetic that hosts allow outside GLSL, in the size of a buffer and in a commented default.

use std::ops::Range;

use screentone_glsl::lexer::{Kind, Piece, pieces};

use crate::{Formula, Operator};

/// The most tokens that are read. It bounds the depth of the parser and of the formulas.
const MAX_TOKENS: usize = 256;

const FUNCTIONS: [(&str, Operator, usize); 7] = [
    ("floor", Operator::Floor, 1),
    ("ceil", Operator::Ceil, 1),
    ("abs", Operator::Abs, 1),
    ("sqrt", Operator::Sqrt, 1),
    ("min", Operator::Min, 2),
    ("max", Operator::Max, 2),
    ("pow", Operator::Pow, 2),
];

/// What is wrong with an expression, and the bytes of it that are to blame.
pub type Mistake = (Range<usize>, String);

/// Reads expressions from the start of a text.
pub struct Parser<'t> {
    /// The tokens that are left, with the next one last.
    tokens: Vec<Piece<'t>>,
    end: usize,
    /// Whether the text has more tokens than are read.
    is_cut: bool,
    /// Gives the value of a name, or says why it has none.
    value_of: &'t dyn Fn(&str) -> Result<Formula, String>,
}

impl<'t> Parser<'t> {
    pub fn new(text: &'t str, value_of: &'t dyn Fn(&str) -> Result<Formula, String>) -> Self {
        // ISF writes a `$` before each name.
        let mut code = pieces(text).filter(|piece| piece.is_code() && piece.text != "$");
        let mut tokens: Vec<Piece> = code.by_ref().take(MAX_TOKENS).collect();
        tokens.reverse();
        Self { tokens, end: text.len(), is_cut: code.next().is_some(), value_of }
    }

    /// Reads an expression that must be the whole text.
    pub fn whole(mut self) -> Result<Formula, Mistake> {
        if self.is_cut {
            return Err((0..self.end, format!("it is longer than the limit of {MAX_TOKENS} tokens")));
        }
        let formula = self.sum()?;
        if self.tokens.is_empty() { Ok(formula) } else { Err(self.unexpected()) }
    }

    /// Takes the next token if it has this text.
    pub fn eat(&mut self, text: &str) -> bool {
        self.tokens.pop_if(|next| next.text == text).is_some()
    }

    /// Reads one expression, and leaves what follows it.
    pub fn sum(&mut self) -> Result<Formula, Mistake> {
        let mut sum = self.product()?;
        loop {
            if self.eat("+") {
                sum = sum + self.product()?;
            } else if self.eat("-") {
                sum = sum - self.product()?;
            } else {
                return Ok(sum);
            }
        }
    }

    fn product(&mut self) -> Result<Formula, Mistake> {
        let mut product = self.factor()?;
        loop {
            if self.eat("*") {
                product = product * self.factor()?;
            } else if self.eat("/") {
                product = product / self.factor()?;
            } else {
                return Ok(product);
            }
        }
    }

    fn factor(&mut self) -> Result<Formula, Mistake> {
        if self.eat("-") {
            return Ok(0.0 - self.factor()?);
        }
        self.eat("+");
        let base = self.atom()?;
        Ok(if self.eat("^") { Operator::Pow.of([base, self.factor()?]) } else { base })
    }

    fn atom(&mut self) -> Result<Formula, Mistake> {
        if self.eat("(") {
            let inside = self.sum()?;
            return if self.eat(")") { Ok(inside) } else { Err(self.unexpected()) };
        }
        let Some(token) = self.tokens.pop_if(|next| matches!(next.kind, Kind::Number | Kind::Word)) else {
            return Err(self.unexpected());
        };
        if token.kind == Kind::Number {
            let number = token.text.trim_end_matches(['f', 'F', 'u', 'U']).parse::<f64>().ok();
            let number = number.filter(|number| number.is_finite()).map(Formula::from);
            return number.ok_or_else(|| (token.bytes(), format!("`{}` is not a number", token.text)));
        }
        if !self.eat("(") {
            return (self.value_of)(token.text).map_err(|message| (token.bytes(), message));
        }
        let mut arguments = vec![self.sum()?];
        while self.eat(",") {
            arguments.push(self.sum()?);
        }
        if !self.eat(")") {
            return Err(self.unexpected());
        }
        call(&token.text.to_ascii_lowercase(), arguments).map_err(|message| (token.bytes(), message))
    }

    fn unexpected(&self) -> Mistake {
        match self.tokens.last() {
            Some(next) => (next.bytes(), format!("unexpected `{}`", next.text)),
            None => (0..self.end, "it ends too early".to_owned()),
        }
    }
}

fn call(name: &str, arguments: Vec<Formula>) -> Result<Formula, String> {
    let known = FUNCTIONS.iter().find(|(known, ..)| *known == name);
    match (name, known, &arguments[..]) {
        ("float", _, [number]) => Ok(number.clone()),
        ("round", _, [number]) => Ok((number.clone() + 0.5).floor()),
        ("min" | "max", Some(&(_, operator, _)), [first, rest @ ..]) => {
            Ok(rest.iter().fold(first.clone(), |found, next| operator.of([found, next.clone()])))
        }
        (_, Some(&(_, operator, count)), _) if arguments.len() == count => Ok(operator.of(arguments)),
        (_, Some(&(.., count)), _) => Err(format!("`{name}` takes {count}, not {} numbers", arguments.len())),
        _ => {
            let names = FUNCTIONS.map(|(name, ..)| name).join(", ");
            Err(format!("`{name}` is not one of the functions, which are round, {names}"))
        }
    }
}
