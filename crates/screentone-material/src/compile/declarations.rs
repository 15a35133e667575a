//! Parses the declarations of a material: `@shader` and `@let`, and the order of the rest.

use screentone_ir::{Code, Diagnostic};

use super::{CompileError, Kind, Parser, Result, Symbol, Token};
use crate::explain::mistakes;
use crate::interval::Interval;
use crate::maps::Outputs;
use crate::syntax::Declared;
use crate::tree::{INPUTS, NodeId, Type};

const SHADER_FORM: &str = "a material is written `@shader #name { … @fragment { color: …; } }`";
const LET_FORM: &str = "a let is written `@let name: float(…);` or `@let name: color(…);`";

const PROFILE_FORM: &str = "the one profile to opt in to is `@profile extended;`";
const LOOP_FORM: &str = "a period is written `@loop 4;`, in seconds";

/// The most errors that are reported for one source. More would only be noise.
const MAX_ERRORS: usize = 20;
const PERIODS: Interval = Interval::new(0.001, 10_000.0);
const MAX_ID_LENGTH: usize = 64;
/// The builtins whose names a let may not take. It may shadow any other.
const BUILTINS_CLOSED_TO_LETS: [&str; 5] = ["sin", "cos", "mix", "clamp", "fract"];

impl<'s> Parser<'s> {
    /// Parses the whole source, and returns the shader's id and the nodes of its fragment.
    pub(super) fn program(&mut self) -> Result<(&'s str, Outputs)> {
        self.cursor.form = SHADER_FORM;
        if !self.cursor.peek().is("@") {
            let unexpected = self.cursor.unexpected("`@shader`");
            return Err(mistakes::not_a_material(unexpected, self.cursor.tokens).hint(SHADER_FORM).into());
        }
        let has_profile = self.profile()?;
        self.cursor.expect(&["@", "shader"])?;
        let id = self.shader_id()?;
        self.cursor.expect(&["{"])?;
        if !has_profile {
            self.profile()?;
        }
        if self.is_extended() && self.cursor.take_declaration("loop") {
            self.loop_period()?;
        }
        let kinds: [(_, fn(&mut Self) -> _); 3] =
            [("uniform", Self::uniform), ("fn", Self::function), ("let", Self::binding)];
        for (keyword, declare) in kinds {
            while self.cursor.take_declaration(keyword) {
                let start = self.cursor.position;
                self.start = self.cursor.tokens[start - 2].span;
                let variables = self.builder.variables.len();
                if let Err(error) = declare(self) {
                    self.recover(error, start, variables)?;
                }
            }
        }
        self.start = self.cursor.peek().span;
        let outputs = self.fragment()?;
        self.cursor.expect(&["}"])?;
        if self.cursor.peek().kind != Kind::End {
            return Err(self.cursor.unexpected("nothing after the shader's closing `}`").into());
        }
        Ok((id, outputs))
    }

    /// Takes `@profile extended;`, and says whether it was there.
    fn profile(&mut self) -> Result<bool> {
        if !self.cursor.take_declaration("profile") {
            return Ok(false);
        }
        let outer = std::mem::replace(&mut self.cursor.form, PROFILE_FORM);
        self.cursor.expect(&["extended", ";"])?;
        self.cursor.form = outer;
        Ok(true)
    }

    fn loop_period(&mut self) -> Result<()> {
        self.cursor.form = LOOP_FORM;
        let seconds = self.cursor.literal(LOOP_FORM)?;
        if !PERIODS.contains(seconds.value) {
            let message = format!("a period must be within {PERIODS} seconds");
            return Err(Diagnostic::error(Code::Range, seconds.span, message).into());
        }
        self.period = Some(seconds.value);
        self.cursor.expect(&[";"])
    }

    /// Records the error of the declaration whose name is at token `start`, and skips to the next declaration.
    ///
    /// The base profile stops at its first error, and an exhausted budget would fail every later declaration too.
    /// In those cases the error is returned instead.
    fn recover(&mut self, mut error: Box<CompileError>, start: usize, variables: usize) -> Result<()> {
        let is_last_allowed = self.errors.len() + 1 == MAX_ERRORS;
        if !self.is_extended() || error.diagnostic.code == Code::Budget || is_last_allowed {
            return Err(error);
        }
        error.unread = Some(self.cursor.unread());
        self.errors.push(*error);
        self.cursor.position = start;
        self.inside = None;
        let name = self.cursor.peek();
        if name.kind == Kind::Word && self.lookup(name.text).is_none() {
            self.declared.push((name, Symbol::Poisoned));
        }
        // The lets in a function's braces are part of it.
        let mut is_in_block = false;
        while (is_in_block && self.cursor.take_declaration("let"))
            || (!self.cursor.peek().is("@") && self.cursor.peek().kind != Kind::End)
        {
            match self.cursor.take().text {
                "{" => is_in_block = true,
                "}" => is_in_block = false,
                _ => {}
            }
        }
        self.builder.variables.truncate(variables);
        self.written.clear();
        self.respelt = None;
        Ok(())
    }

    fn shader_id(&mut self) -> Result<&'s str> {
        let token = self.cursor.peek();
        let Some(id) = token.text.strip_prefix('#') else {
            let example = if token.kind == Kind::Word { token.text } else { "name" };
            let hint = format!("write `@shader #{example} {{`");
            return Err(self.cursor.unexpected("a `#` and the shader's name").hint(hint).into());
        };
        if !id.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_') {
            return Err(token
                .error(Code::Syntax, "the shader's name must begin with a letter or `_`")
                .into());
        }
        if id.len() > MAX_ID_LENGTH {
            let message =
                format!("the shader's name has {} characters, and the limit is {MAX_ID_LENGTH}", id.len());
            return Err(token.error(Code::Syntax, message).into());
        }
        self.cursor.take();
        Ok(id)
    }

    fn binding(&mut self) -> Result<()> {
        self.cursor.form = LET_FORM;
        let name = self.let_name()?;
        let lets =
            self.outline.iter().filter(|declaration| matches!(declaration.declared, Declared::Let { .. }));
        if lets.count() == self.limits().lets {
            let hint = "write a let that is used once in the place of its use";
            return Err(one_too_many(name, "lets", self.limits().lets).hint(hint).into());
        }
        self.builder.account = Some(name);
        let (node, declared) = self.let_value(name, 0)?;
        self.declared.push((name, Symbol::Let(node)));
        self.record_declaration(declared);
        Ok(())
    }

    pub(super) fn let_name(&mut self) -> Result<Token<'s>> {
        self.new_name(&BUILTINS_CLOSED_TO_LETS, self.closed_type_names())
    }

    /// Parses all of a let that follows its name.
    pub(super) fn let_value(&mut self, name: Token<'s>, nesting: u32) -> Result<(NodeId, Declared)> {
        self.cursor.expect(&[":"])?;
        let (word, ty) = self.type_word(Code::Syntax)?;
        let opener = self.cursor.open()?;
        let value = self.declared_value(word, nesting)?;
        self.cursor.close(opener)?;
        self.cursor.expect(&[";"])?;
        self.check_declared_type(name, word, ty, value.node)?;
        self.operand(value.node, name.span);
        Ok((value.node, Declared::Let { name: name.text.to_owned(), ty, value: self.last_written() }))
    }

    /// Takes the name of a new declaration. It must not be an input, an earlier name, or in `builtins` or `types`.
    pub(super) fn new_name(&mut self, builtins: &[&str], types: &[&str]) -> Result<Token<'s>> {
        let name = self.cursor.name()?;
        let taken = |by: &str| {
            name.error(Code::Type, format!("{name} is already the name of {by}")).hint("choose another name")
        };
        let error = match self.lookup(name.text) {
            Some((earlier, symbol)) => {
                let by = match symbol {
                    Symbol::Uniform(_) => "a uniform",
                    Symbol::Image(_) => "an image",
                    Symbol::Function(_) => "a function",
                    Symbol::Let(_) if self.uniforms.iter().any(|uniform| name.is(&uniform.name)) => {
                        "a uniform"
                    }
                    Symbol::Let(_) => "a let",
                    Symbol::Poisoned => "something else",
                };
                taken(by).label(earlier.span, "first declared here")
            }
            None if INPUTS.contains(&name.text) => taken("a coordinate"),
            None if self.provided_names().contains(&name.text) => taken("an input or a constant"),
            None if builtins.contains(&name.text) => taken("a builtin"),
            None if types.contains(&name.text) => taken("a type").hint(self.cursor.form),
            None => return Ok(name),
        };
        Err(error.into())
    }

    pub(super) fn type_word(&mut self, code: Code) -> Result<(Token<'s>, Type)> {
        let word = self.cursor.peek();
        let Some(ty) = Type::named(word.text).filter(|_| self.type_names().contains(&word.text)) else {
            let types =
                if self.is_extended() { "`float`, `vec2`, `vec3` or `color`" } else { "`float` or `color`" };
            let error = word.error(code, format!("expected the type {types}, found {word}"));
            let hint = mistakes::type_hint(word.text).unwrap_or_else(|| self.cursor.form.to_owned());
            return Err(error.hint(hint).into());
        };
        Ok((self.cursor.take(), ty))
    }

    pub(super) fn check_declared_type(
        &self,
        name: Token,
        word: Token,
        declared: Type,
        value: NodeId,
    ) -> Result<()> {
        let actual = self.builder.ty(value);
        if actual == declared {
            return Ok(());
        }
        let message = format!("{name} is declared as a {declared}, but its value is a {actual}");
        let mut error = word.error(Code::Type, message).hint(format!("write `{actual}` in place of {word}"));
        if actual == Type::Float && declared == Type::Vec2 {
            error = error.hint("or give both components: `vec2(x, y)`");
        } else if actual != Type::Color && declared == Type::Vec3 {
            error = error.hint("or give all three components: `vec3(x, y, z)`");
        }
        Err(error.into())
    }
}

pub fn one_too_many(name: Token, what: &str, limit: usize) -> Diagnostic {
    name.error(Code::Budget, format!("{name} is one too many: a material has at most {limit} {what}"))
}
