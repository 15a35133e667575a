//! Parses each kind of `@uniform`.

use screentone_ir::{Code, Diagnostic, Span};

use super::declarations::one_too_many;
use super::{Kind, Parser, Result, Symbol, Token, Variable};
use crate::explain::mistakes;
use crate::interval::Interval;
use crate::number::exact;
use crate::syntax::Declared;
use crate::tree::{Color, Op, Type};
use crate::{Image, Material, Uniform, UniformKind};

const FORM: &str = "a uniform is written `@uniform name: float(min, max, default);`, with plain numbers";
const KINDS: &str = "a uniform is a `float(min, max, default)`, an `int(min, max, default)`, a `choice(a, b)`, \
                     a `color(#RRGGBB)` or an `image`";
const MAX_OPTIONS: usize = 16;

impl<'s> Parser<'s> {
    pub(super) fn uniform(&mut self) -> Result<()> {
        self.cursor.form = FORM;
        let name = self.new_name(&[], &[])?;
        self.cursor.expect(&[":"])?;
        if !self.is_extended() {
            return self.slider(name, UniformKind::Float);
        }
        match self.cursor.peek().text {
            "float" => self.slider(name, UniformKind::Float),
            "int" => {
                self.cursor.form = "a whole number is written `@uniform name: int(min, max, default);`";
                self.slider(name, UniformKind::Int)
            }
            "choice" => self.choice(name),
            "color" => self.color_uniform(name),
            "image" => self.image(name),
            _ => {
                Err(self.cursor.unexpected("`float`, `int`, `choice`, `color` or `image`").hint(KINDS).into())
            }
        }
    }

    fn slider(&mut self, name: Token<'s>, kind: UniformKind) -> Result<()> {
        let form = self.cursor.form;
        let keyword = kind.name();
        self.cursor.expect(&[keyword, "("])?;
        let min = self.cursor.literal(form)?;
        self.cursor.expect(&[","])?;
        let max = self.cursor.literal(form)?;
        self.cursor.expect(&[","])?;
        let default = self.cursor.literal(form)?;
        self.cursor.expect(&[")", ";"])?;

        let fraction =
            [min, max, default].into_iter().find(|literal| literal.value != libm::floor(literal.value));
        if let Some(fraction) = fraction.filter(|_| kind == UniformKind::Int) {
            let message = format!("{name} is a whole number, and {} is not", exact(fraction.value));
            return Err(Diagnostic::error(Code::Range, fraction.span, message)
                .hint("or declare it as a `float`")
                .into());
        }
        if !Interval::new(min.value, max.value).contains(default.value) {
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
                format!("the order is minimum, maximum, default, as in `{keyword}({low}, {high}, {middle})`");
            return Err(name.error(Code::Range, message).label(culprit, "declared here").hint(hint).into());
        }
        let uniform = Uniform::new(name.text, kind, [min.value, max.value, default.value]);
        self.declare_number(name, uniform, min.span.to(default.span))
    }

    /// Parses a list of names, of which the first is the default.
    fn choice(&mut self, name: Token<'s>) -> Result<()> {
        self.cursor.form = "a choice is written `@uniform name: choice(first, second, third);`";
        self.cursor.expect(&["choice", "("])?;
        let mut options = vec![self.cursor.name()?];
        while self.cursor.take_if(",").is_some() {
            let option = self.cursor.name()?;
            if options.iter().any(|earlier| earlier.is(option.text)) {
                return Err(option
                    .error(Code::Type, format!("{name} already has the option {option}"))
                    .into());
            }
            if options.len() == MAX_OPTIONS {
                let message = format!("{option} is one too many: a choice has at most {MAX_OPTIONS} options");
                return Err(option.error(Code::Budget, message).into());
            }
            options.push(option);
        }
        let listed = options[0].span.to(self.cursor.previous().span);
        self.cursor.expect(&[")", ";"])?;
        let last = (options.len() - 1) as f64;
        let kind = UniformKind::Choice(options.iter().map(|option| option.text.to_owned()).collect());
        self.declare_number(name, Uniform::new(name.text, kind, [0.0, last, 0.0]), listed)
    }

    fn declare_number(&mut self, name: Token<'s>, uniform: Uniform, literals: Span) -> Result<()> {
        let variable = Variable {
            name: name.text.to_owned(),
            range: Interval::new(uniform.min, uniform.max),
            default: Some(uniform.default),
            literals,
            is_whole: uniform.is_whole(),
        };
        self.declare_uniform(name, uniform)?;
        self.declared.push((name, Symbol::Uniform(self.builder.variables.len())));
        self.builder.variables.push(variable);
        Ok(())
    }

    /// Parses a colour. Its three channels are display values, and are decoded to linear light in the same way as a
    /// literal's.
    fn color_uniform(&mut self, name: Token<'s>) -> Result<()> {
        self.cursor.form = "a color uniform is written `@uniform name: color(#RRGGBB);`";
        self.cursor.expect(&["color", "("])?;
        let hash = self.cursor.peek();
        if hash.kind != Kind::Hash {
            return Err(self.cursor.unexpected("a color").hint(self.cursor.form).into());
        }
        let digits = &self.cursor.take().text[1..];
        let default = Color::from_hex(digits).ok_or_else(|| mistakes::not_a_color(hash, true))?;
        self.cursor.expect(&[")", ";"])?;
        self.declare_uniform(
            name,
            Uniform::new(name.text, UniformKind::Color(default.bytes), [0.0, 1.0, 0.0]),
        )?;
        let value = self.builder.componentwise(name, Type::Color, &[], |builder, _| {
            builder.variables.push(Variable {
                name: name.text.to_owned(),
                range: Interval::UNIT,
                default: None,
                literals: hash.span,
                is_whole: false,
            });
            let shown = builder.make(name, Op::Uniform(builder.variables.len() - 1), &[])?;
            builder.decoded(name, shown)
        })?;
        self.declared.push((name, Symbol::Let(value)));
        Ok(())
    }

    fn image(&mut self, name: Token<'s>) -> Result<()> {
        self.cursor.form = "an image is written `@uniform name: image;`, and `-i FILE` gives it a picture";
        self.cursor.expect(&["image", ";"])?;
        let index = self.builder.images.len();
        if index == Material::MAX_IMAGES {
            return Err(one_too_many(name, "images", Material::MAX_IMAGES).into());
        }
        self.builder.images.push(Image { name: name.text.to_owned(), span: name.span, is_read: false });
        self.record_declaration(Declared::Image(index));
        self.declared.push((name, Symbol::Image(index as u8)));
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
}
