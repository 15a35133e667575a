//! The outline of a program: `@shader`, `@uniform`, `@fn`, `@let` and `@fragment`.

use screentone_ir::{Code, Diagnostic};

use super::{Fault, Kind, Meaning, Parser, Result, Token, Variable};
use crate::explain::{habits, range};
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

/// More would be noise.
const MAX_FAULTS: usize = 20;
const PERIODS: Interval = Interval::new(0.001, 10_000.0);
const MAX_ID_LENGTH: usize = 64;
/// A let may take the name of any other builtin.
const BUILTINS_CLOSED_TO_LETS: [&str; 5] = ["sin", "cos", "mix", "clamp", "fract"];

impl<'s> Parser<'s> {
    /// The shader's id and its colour.
    pub(super) fn program(&mut self) -> Result<(&'s str, NodeId)> {
        self.cursor.form = SHADER_FORM;
        if !self.cursor.peek().is("@") {
            return Err(habits::not_a_material(self.cursor.unexpected("`@shader`"), self.cursor.tokens)
                .hint(SHADER_FORM)
                .into());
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
                declare(self).or_else(|fault| self.recover(fault, start, variables))?;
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
        if !PERIODS.holds(seconds.value) {
            return Err(Diagnostic::error(
                Code::Range,
                seconds.span,
                format!("a period must be within {PERIODS} seconds"),
            )
            .into());
        }
        self.period = Some(seconds.value);
        self.cursor.expect(&[";"])
    }

    /// In the extended profile, keeps the fault of the declaration whose name is at `start`, and goes to the next.
    fn recover(&mut self, mut fault: Box<Fault>, start: usize, variables: usize) -> Result<()> {
        if !self.is_extended() || fault.diagnostic.code == Code::Budget || self.faults.len() + 1 == MAX_FAULTS
        {
            return Err(fault);
        }
        fault.unread = Some(self.cursor.unread());
        self.faults.push(*fault);
        self.cursor.position = start;
        let name = self.cursor.peek();
        if name.kind == Kind::Word && self.lookup(name.text).is_none() {
            self.declared.push((name, Meaning::Broken));
        }
        while !self.cursor.peek().is("@") && self.cursor.take().kind != Kind::End {}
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
        if !range.holds(default.value) {
            let [low, high, value] = [min, max, default].map(|literal| exact(literal.value));
            let (message, culprit) = if min.value > max.value {
                (
                    format!("the minimum of {name} is {low}, above its maximum of {high}"),
                    min.span.to(max.span),
                )
            } else {
                (
                    format!("the default of {name} is {value}, but must be within [{low}, {high}]"),
                    default.span,
                )
            };
            let mut sorted = [min.value, max.value, default.value];
            sorted.sort_by(f64::total_cmp);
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
        self.declared.push((name, Meaning::Uniform(self.builder.variables.len())));
        self.builder.variables.push(Variable {
            name: name.text.to_owned(),
            range,
            default: Some(default),
            literals,
        });
        Ok(())
    }

    /// Its three numbers are as a display takes them, and are decoded as a literal's are.
    fn color_uniform(&mut self, name: Token<'s>) -> Result<()> {
        self.cursor.form = "a color uniform is written `@uniform name: color(#RRGGBB);`";
        self.cursor.expect(&["("])?;
        let hash = self.cursor.peek();
        if hash.kind != Kind::Hash {
            return Err(self.cursor.unexpected("a color").hint(self.cursor.form).into());
        }
        let color = Some(
            Color::from_hex(&self.cursor.take().text[1..])
                .ok_or_else(|| habits::not_a_color(hash, true))?
                .bytes,
        );
        self.cursor.expect(&[")", ";"])?;
        self.declare_uniform(
            name,
            Uniform {
                name: name.text.to_owned(),
                min: 0.0,
                max: 1.0,
                default: 0.0,
                step: screentone_ir::Slider::usual_step(1.0),
                color,
            },
        )?;
        let value = self.builder.each(name, Type::Color, &[], |builder, _| {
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
        self.declared.push((name, Meaning::Let(value)));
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
        self.declared.push((name, Meaning::Let(value.node)));
        let value = self.last_written();
        self.record_declaration(Declared::Let { name: name.text.to_owned(), ty, value });
        Ok(())
    }

    fn fragment(&mut self) -> Result<NodeId> {
        self.cursor.form = FRAGMENT_FORM;
        if !self.cursor.take_declaration("fragment") {
            let after_at = self.cursor.take_if("@").is_some();
            return Err(habits::not_a_declaration(self.cursor.peek(), after_at).into());
        }
        self.cursor.expect(&["{", "color", ":"])?;
        self.builder.account = None;
        let color = self.expression(0)?;
        if self.builder.ty(color.node) != Type::Color {
            let ty = self.builder.ty(color.node);
            let fault = self
                .cursor
                .peek()
                .error(Code::Type, format!("the fragment must be a color, but this is a {ty}"));
            let hint = "for shades of grey, blend two colors by it: `mix(#000, #fff, …)`";
            return Err(fault.label(color.span, format!("a {ty}")).hint(hint).into());
        }
        self.cursor.expect(&[";"])?;
        let written = self.last_written();
        let (root, alpha) =
            if self.is_extended() { self.with_alpha(color.node)? } else { (color.node, None) };
        self.record_declaration(Declared::Fragment { color: written, alpha });
        self.cursor.expect(&["}"])?;
        Ok(root)
    }

    /// Takes any `alpha: …;`, and makes the node that holds each channel.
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
            channels.push(self.builder.held(at, alpha.node, Interval::UNIT)?);
            written = Some(self.last_written());
        }
        Ok((self.builder.node(at, Op::Rgb, &channels)?, written))
    }

    /// Takes a name that is no input, no earlier declaration and none of `builtins` and `types`.
    pub(super) fn new_name(&mut self, builtins: &[&str], types: &[&str]) -> Result<Token<'s>> {
        let name = self.cursor.name()?;
        let taken = |by: &str| {
            name.error(Code::Type, format!("{name} is already the name of {by}")).hint("choose another name")
        };
        Err(match self.lookup(name.text) {
            Some((earlier, meaning)) => {
                let by = match meaning {
                    Meaning::Uniform(_) => "a uniform",
                    Meaning::Function(_) => "a function",
                    Meaning::Let(_) if self.uniforms.iter().any(|uniform| name.is(&uniform.name)) => {
                        "a uniform"
                    }
                    Meaning::Let(_) => "a let",
                    Meaning::Broken => "something else",
                };
                taken(by).label(earlier.span, "first declared here")
            }
            None if INPUTS.contains(&name.text) => taken("a coordinate"),
            None if self.provided_names().contains(&name.text) => taken("an input or a constant"),
            None if builtins.contains(&name.text) => taken("a builtin"),
            None if types.contains(&name.text) => taken("a type").hint(self.cursor.form),
            None => return Ok(name),
        }
        .into())
    }

    pub(super) fn type_word(&mut self, code: Code) -> Result<(Token<'s>, Type)> {
        let word = self.cursor.peek();
        let Some(ty) = Type::named(word.text).filter(|_| self.type_names().contains(&word.text)) else {
            let types = if self.is_extended() { "`float`, `vec2` or `color`" } else { "`float` or `color`" };
            let fault = word.error(code, format!("expected the type {types}, found {word}"));
            return Err(fault
                .hint(habits::type_hint(word.text).unwrap_or_else(|| self.cursor.form.to_owned()))
                .into());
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
        let fault = word.error(Code::Type, message).hint(format!("write `{actual}` in place of {word}"));
        let lacks_component = (actual, declared) == (Type::Float, Type::Vec2);
        Err(if lacks_component { fault.hint("or give both components: `vec2(x, y)`") } else { fault }.into())
    }
}

pub fn one_too_many(name: Token, what: &str, limit: usize) -> Diagnostic {
    name.error(Code::Budget, format!("{name} is one too many: a material has at most {limit} {what}"))
}
