//! Parses the declarations of a material: `@shader`, `@uniform`, `@fn`, `@let` and `@fragment`.

use screentone_ir::{Code, Diagnostic};

use super::{CompileError, Kind, Parser, Result, Symbol, Token, Variable};
use crate::explain::{mistakes, range};
use crate::interval::Interval;
use crate::number::exact;
use crate::syntax::{Declared, Expr};
use crate::tree::{Color, INPUTS, NodeId, Op, Type};
use crate::{Material, Uniform};

const SHADER_FORM: &str = "a material is written `@shader #name { … @fragment { color: …; } }`";
const UNIFORM_FORM: &str =
    "a uniform is written `@uniform name: float(min, max, default);`, with plain numbers";
const LET_FORM: &str = "a let is written `@let name: float(…);` or `@let name: color(…);`";
const FRAGMENT_FORM: &str = "a material ends with one `@fragment { color: …; }` and its own `}`";

const PROFILE_FORM: &str = "the one profile to opt in to is `@profile extended;`";
const LOOP_FORM: &str = "a period is written `@loop 4;`, in seconds";

/// The most errors that are reported for one source. More would only be noise.
const MAX_ERRORS: usize = 20;
const PERIODS: Interval = Interval::new(0.001, 10_000.0);
const MAX_ID_LENGTH: usize = 64;
/// The builtins whose names a let may not take. It may shadow any other.
const BUILTINS_CLOSED_TO_LETS: [&str; 5] = ["sin", "cos", "mix", "clamp", "fract"];

impl<'s> Parser<'s> {
    /// Parses the whole source, and returns the shader's id and the node of its colour.
    pub(super) fn program(&mut self) -> Result<(&'s str, NodeId)> {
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
                let variables = self.builder.variables.len();
                if let Err(error) = declare(self) {
                    self.recover(error, start, variables)?;
                }
            }
        }
        let color = self.fragment()?;
        self.cursor.expect(&["}"])?;
        if self.cursor.peek().kind != Kind::End {
            return Err(self.cursor.unexpected("nothing after the shader's closing `}`").into());
        }
        Ok((id, color))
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
        let name = self.cursor.peek();
        if name.kind == Kind::Word && self.lookup(name.text).is_none() {
            self.declared.push((name, Symbol::Poisoned));
        }
        while !self.cursor.peek().is("@") && self.cursor.peek().kind != Kind::End {
            self.cursor.take();
        }
        self.builder.variables.truncate(variables);
        self.written.clear();
        self.inside = None;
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

    fn uniform(&mut self) -> Result<()> {
        self.cursor.form = UNIFORM_FORM;
        let name = self.new_name(&[], &[])?;
        self.cursor.expect(&[":"])?;
        if self.is_extended() && self.cursor.take_if("color").is_some() {
            return self.color_uniform(name);
        }
        if self.is_extended() && !self.cursor.peek().is("float") {
            let hint = "a uniform is a `float(min, max, default)` or a `color(#RRGGBB)`";
            return Err(self.cursor.unexpected("`float` or `color`").hint(hint).into());
        }
        self.cursor.expect(&["float", "("])?;
        let min = self.cursor.literal(UNIFORM_FORM)?;
        self.cursor.expect(&[","])?;
        let max = self.cursor.literal(UNIFORM_FORM)?;
        self.cursor.expect(&[","])?;
        let default = self.cursor.literal(UNIFORM_FORM)?;
        self.cursor.expect(&[")", ";"])?;

        let range = Interval::new(min.value, max.value);
        let literals = min.span.to(default.span);
        if !range.contains(default.value) {
            let [low, high, value] = [min, max, default].map(|literal| exact(literal.value));
            let message;
            let culprit;
            if min.value > max.value {
                message = format!("the minimum of {name} is {low}, above its maximum of {high}");
                culprit = min.span.to(max.span);
            } else {
                message = format!("the default of {name} is {value}, but must be within [{low}, {high}]");
                culprit = default.span;
            }
            let least = min.value.min(max.value);
            let greatest = min.value.max(max.value);
            let between = default.value.max(least).min(greatest);
            let sorted = [least.min(default.value), between, greatest.max(default.value)];
            let [low, middle, high] = sorted.map(exact);
            let hint =
                format!("the order is minimum, maximum, default, as in `float({low}, {high}, {middle})`");
            return Err(name.error(Code::Range, message).label(culprit, "declared here").hint(hint).into());
        }
        let min = min.value;
        let max = max.value;
        let default = default.value;
        self.declare_uniform(
            name,
            Uniform {
                name: name.text.to_owned(),
                min,
                max,
                default,
                step: screentone_ir::Slider::usual_step(max - min),
                color: None,
            },
        )?;
        self.declared.push((name, Symbol::Uniform(self.builder.variables.len())));
        self.builder.variables.push(Variable {
            name: name.text.to_owned(),
            range,
            default: Some(default),
            literals,
        });
        Ok(())
    }

    /// Parses the rest of a colour uniform. Its three channels are display values, and are decoded to linear light
    /// in the same way as a literal's.
    fn color_uniform(&mut self, name: Token<'s>) -> Result<()> {
        self.cursor.form = "a color uniform is written `@uniform name: color(#RRGGBB);`";
        self.cursor.expect(&["("])?;
        let hash = self.cursor.peek();
        if hash.kind != Kind::Hash {
            return Err(self.cursor.unexpected("a color").hint(self.cursor.form).into());
        }
        let digits = &self.cursor.take().text[1..];
        let default = Color::from_hex(digits).ok_or_else(|| mistakes::not_a_color(hash, true))?;
        self.cursor.expect(&[")", ";"])?;
        self.declare_uniform(
            name,
            Uniform {
                name: name.text.to_owned(),
                min: 0.0,
                max: 1.0,
                default: 0.0,
                step: screentone_ir::Slider::usual_step(1.0),
                color: Some(default.bytes),
            },
        )?;
        let value = self.builder.componentwise(name, Type::Color, &[], |builder, _| {
            builder.variables.push(Variable {
                name: name.text.to_owned(),
                range: Interval::UNIT,
                default: None,
                literals: hash.span,
            });
            let shown = builder.make(name, Op::Uniform(builder.variables.len() - 1), &[])?;
            let power = builder.constant(name, 2.2)?;
            builder.node(name, Op::Pow, &[shown, power])
        })?;
        self.declared.push((name, Symbol::Let(value)));
        Ok(())
    }

    fn declare_uniform(&mut self, name: Token, uniform: Uniform) -> Result<()> {
        if self.uniforms.len() == Material::MAX_UNIFORMS {
            let hint = "write a value that never changes as a number or an `@let`";
            return Err(one_too_many(name, "uniforms", Material::MAX_UNIFORMS).hint(hint).into());
        }
        self.record_declaration(Declared::Uniform(self.uniforms.len()));
        self.uniforms.push(uniform);
        Ok(())
    }

    fn binding(&mut self) -> Result<()> {
        self.cursor.form = LET_FORM;
        let name = self.new_name(&BUILTINS_CLOSED_TO_LETS, self.type_names())?;
        let lets =
            self.outline.iter().filter(|declaration| matches!(declaration.declared, Declared::Let { .. }));
        if lets.count() == self.limits().lets {
            let hint = "write a let that is used once in the place of its use";
            return Err(one_too_many(name, "lets", self.limits().lets).hint(hint).into());
        }
        self.cursor.expect(&[":"])?;
        let (word, ty) = self.type_word(Code::Syntax)?;
        let opener = self.cursor.open()?;
        self.builder.account = Some(name);
        let value = self.declared_value(word, 0)?;
        self.cursor.close(opener)?;
        self.cursor.expect(&[";"])?;
        self.check_declared_type(name, word, ty, value.node)?;
        self.operand(value.node, name.span);
        self.declared.push((name, Symbol::Let(value.node)));
        let value = self.last_written();
        self.record_declaration(Declared::Let { name: name.text.to_owned(), ty, value });
        Ok(())
    }

    fn fragment(&mut self) -> Result<NodeId> {
        self.cursor.form = FRAGMENT_FORM;
        if !self.cursor.take_declaration("fragment") {
            let after_at = self.cursor.take_if("@").is_some();
            return Err(mistakes::not_a_declaration(self.cursor.peek(), after_at).into());
        }
        self.cursor.expect(&["{", "color", ":"])?;
        self.builder.account = None;
        let color = self.expression(0)?;
        if self.builder.ty(color.node) != Type::Color {
            let ty = self.builder.ty(color.node);
            let message = format!("the fragment must be a color, but this is a {ty}");
            let error = self.cursor.peek().error(Code::Type, message);
            let hint = "for shades of grey, blend two colors by it: `mix(#000, #fff, …)`";
            return Err(error.label(color.span, format!("a {ty}")).hint(hint).into());
        }
        self.cursor.expect(&[";"])?;
        let written = self.last_written();
        let (root, alpha) =
            if self.is_extended() { self.with_alpha(color.node)? } else { (color.node, None) };
        self.record_declaration(Declared::Fragment { color: written, alpha });
        self.cursor.expect(&["}"])?;
        Ok(root)
    }

    /// Parses the optional `alpha: …;`. Returns the node that gathers all the channels, and the alpha as written.
    fn with_alpha(&mut self, color: NodeId) -> Result<(NodeId, Option<Expr>)> {
        let at = self.cursor.peek();
        let mut written = None;
        let mut channels =
            (0..3).map(|index| self.builder.component(at, color, index)).collect::<Result<Vec<_>>>()?;
        if self.cursor.take_if("alpha").is_some() {
            self.cursor.expect(&[":"])?;
            let alpha = self.expression(0)?;
            self.expect_type(at, alpha, Type::Float)?;
            range::require_roughly(&self.builder, at, "value", alpha, Interval::UNIT)?;
            self.cursor.expect(&[";"])?;
            channels.push(self.builder.clamp_within(at, alpha.node, Interval::UNIT)?);
            written = Some(self.last_written());
        }
        Ok((self.builder.node(at, Op::Rgb, &channels)?, written))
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
            let types = if self.is_extended() { "`float`, `vec2` or `color`" } else { "`float` or `color`" };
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
        }
        Err(error.into())
    }
}

pub fn one_too_many(name: Token, what: &str, limit: usize) -> Diagnostic {
    name.error(Code::Budget, format!("{name} is one too many: a material has at most {limit} {what}"))
}
