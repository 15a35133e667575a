//! The outline of a program: `@shader`, `@uniform`, `@fn`, `@let` and `@fragment`.

use screentone_ir::{Code, Diagnostic};

use super::{BUILTINS, Function, Kind, Meaning, Parser, Result, Token, Variable};
use crate::Material;
use crate::explain::habits;
use crate::interval::Interval;
use crate::number::exact;
use crate::syntax::Declared;
use crate::tree::{INPUTS, NodeId, Op, Type};

const SHADER_FORM: &str = "a material is written `@shader #name { … @fragment { color: …; } }`";
const UNIFORM_FORM: &str =
    "a uniform is written `@uniform name: float(min, max, default);`, with plain numbers";
const FUNCTION_FORM: &str =
    "a function has one parameter, and is written `@fn name(x: float(min, max)): float(…);`";
const LET_FORM: &str = "a let is written `@let name: float(…);` or `@let name: color(…);`";
const FRAGMENT_FORM: &str = "a material ends with one `@fragment { color: …; }` and its own `}`";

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
        self.cursor.expect(&["@", "shader"])?;
        let id = self.shader_id()?;
        self.cursor.expect(&["{"])?;
        while self.cursor.take_declaration("uniform") {
            self.uniform()?;
        }
        while self.cursor.take_declaration("fn") {
            self.function()?;
        }
        while self.cursor.take_declaration("let") {
            self.binding()?;
        }
        let color = self.fragment()?;
        self.cursor.expect(&["}"])?;
        if self.cursor.peek().kind != Kind::End {
            return Err(self.cursor.unexpected("nothing after the shader's closing `}`").into());
        }
        Ok((id, color))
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
        self.cursor.expect(&[":", "float", "("])?;
        let min = self.cursor.literal(UNIFORM_FORM)?;
        self.cursor.expect(&[","])?;
        let max = self.cursor.literal(UNIFORM_FORM)?;
        self.cursor.expect(&[","])?;
        let default = self.cursor.literal(UNIFORM_FORM)?;
        self.cursor.expect(&[")", ";"])?;

        let (range, literals) = (Interval::new(min.value, max.value), min.span.to(default.span));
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
        let index = self.builder.variables.len();
        if index == Material::MAX_UNIFORMS {
            let hint = "write a value that never changes as a number or an `@let`";
            return Err(one_too_many(name, "uniforms", Material::MAX_UNIFORMS).hint(hint).into());
        }
        let variable = Variable { name: name.text.to_owned(), range, default: Some(default.value), literals };
        self.builder.variables.push(variable);
        self.declared.push((name, Meaning::Uniform(index)));
        self.record_declaration(Declared::Uniform(index));
        Ok(())
    }

    fn function(&mut self) -> Result<()> {
        self.cursor.form = FUNCTION_FORM;
        let name = self.new_name(&BUILTINS, &Type::NAMES)?;
        if self.function_names().count() == Material::MAX_FUNCTIONS {
            let hint = "write the body of a function in place of its calls";
            return Err(one_too_many(name, "functions", Material::MAX_FUNCTIONS).hint(hint).into());
        }
        self.cursor.expect(&["("])?;
        let (parameter, variable) = self.parameter(name)?;
        self.cursor.expect(&[")", ":"])?;
        let (word, ty) = self.type_word(Code::Type)?;
        let opener = self.cursor.open()?;

        // The body is checked once for the whole declared range. That tree is never used.
        let function = Function { name, parameter, range: variable.range, body: self.cursor.position };
        let stand_in = Op::Uniform(self.builder.variables.len());
        self.builder.variables.push(variable);
        self.builder.account = Some(name);
        self.inside = Some((function, self.builder.make_uncharged(parameter, stand_in, &[], function.range)));
        let body = self.expression(0)?;
        self.inside = None;
        self.builder.variables.pop();

        self.check_declared_type(name, word, ty, body.node)?;
        self.cursor.close(opener)?;
        self.cursor.expect(&[";"])?;
        self.declared.push((name, Meaning::Function(function)));
        let (parameters, body) = (vec![(parameter.text.to_owned(), Type::Float)], self.last_written());
        self.record_declaration(Declared::Function {
            name: name.text.to_owned(),
            parameters,
            result: ty,
            body,
        });
        Ok(())
    }

    fn parameter(&mut self, function: Token) -> Result<(Token<'s>, Variable)> {
        let name = self.new_name(&BUILTINS, &Type::NAMES)?;
        if name.is(function.text) {
            return Err(name
                .error(Code::Type, format!("the parameter {name} has the name of its function"))
                .into());
        }
        self.cursor.expect(&[":"])?;
        if self.cursor.take_if("float").is_none() {
            let found = self.cursor.peek();
            let message = format!("a parameter must be a `float`, found {found}");
            return Err(found.error(Code::Type, message).hint(FUNCTION_FORM).into());
        }
        self.cursor.expect(&["("])?;
        let min = self.cursor.literal(FUNCTION_FORM)?;
        self.cursor.expect(&[","])?;
        let max = self.cursor.literal(FUNCTION_FORM)?;
        let literals = min.span.to(max.span);
        if min.value > max.value {
            let [low, high] = [min.value, max.value].map(exact);
            let message =
                format!("the minimum of the parameter {name} is {low}, above its maximum of {high}");
            let fault = function.error(Code::Range, message).label(literals, "declared here");
            return Err(fault.hint(format!("write `float({high}, {low})`")).into());
        }
        self.cursor.expect(&[")"])?;
        let range = Interval::new(min.value, max.value);
        Ok((name, Variable { name: name.text.to_owned(), range, default: None, literals }))
    }

    fn binding(&mut self) -> Result<()> {
        self.cursor.form = LET_FORM;
        let name = self.new_name(&BUILTINS_CLOSED_TO_LETS, &Type::NAMES)?;
        let lets = self.declared.iter().filter(|(_, meaning)| matches!(meaning, Meaning::Let(_)));
        if lets.count() == Material::MAX_LETS {
            let hint = "write a let that is used once in the place of its use";
            return Err(one_too_many(name, "lets", Material::MAX_LETS).hint(hint).into());
        }
        self.cursor.expect(&[":"])?;
        let (word, ty) = self.type_word(Code::Syntax)?;
        let opener = self.cursor.open()?;
        self.builder.account = Some(name);
        let value = self.expression(0)?;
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
            let fault =
                self.cursor.peek().error(Code::Type, "the fragment must be a color, but this is a float");
            let hint = "for shades of grey, blend two colors by it: `mix(#000, #fff, …)`";
            return Err(fault.label(color.span, "a float").hint(hint).into());
        }
        self.cursor.expect(&[";"])?;
        let value = self.last_written();
        self.record_declaration(Declared::Fragment(value));
        self.cursor.expect(&["}"])?;
        Ok(color.node)
    }

    /// Takes a name that is no input, no earlier declaration and none of `builtins` and `types`.
    fn new_name(&mut self, builtins: &[&str], types: &[&str]) -> Result<Token<'s>> {
        let name = self.cursor.name()?;
        let taken = |by: &str| {
            name.error(Code::Type, format!("{name} is already the name of {by}")).hint("choose another name")
        };
        Err(match self.lookup(name.text) {
            Some((earlier, meaning)) => {
                let by = match meaning {
                    Meaning::Uniform(_) => "a uniform",
                    Meaning::Function(_) => "a function",
                    Meaning::Let(_) => "a let",
                };
                taken(by).label(earlier.span, "first declared here")
            }
            None if INPUTS.contains(&name.text) => taken("a coordinate"),
            None if builtins.contains(&name.text) => taken("a builtin"),
            None if types.contains(&name.text) => taken("a type").hint(self.cursor.form),
            None => return Ok(name),
        }
        .into())
    }

    fn type_word(&mut self, code: Code) -> Result<(Token<'s>, Type)> {
        let word = self.cursor.peek();
        let Some(ty) = Type::named(word.text) else {
            let fault = word.error(code, format!("expected the type `float` or `color`, found {word}"));
            return Err(fault
                .hint(habits::type_hint(word.text).unwrap_or_else(|| self.cursor.form.to_owned()))
                .into());
        };
        Ok((self.cursor.take(), ty))
    }

    fn check_declared_type(&self, name: Token, word: Token, declared: Type, value: NodeId) -> Result<()> {
        let actual = self.builder.ty(value);
        if actual == declared {
            return Ok(());
        }
        let message = format!("{name} is declared as a {declared}, but its value is a {actual}");
        Err(word.error(Code::Type, message).hint(format!("write `{actual}` in place of {word}")).into())
    }
}

fn one_too_many(name: Token, what: &str, limit: usize) -> Diagnostic {
    name.error(Code::Budget, format!("{name} is one too many: a material has at most {limit} {what}"))
}
