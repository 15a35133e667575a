//! Declaring functions, and expanding their calls.

use screentone_ir::{Code, Diagnostic, nearest_name};

use super::declarations::one_too_many;
use super::library::{NEW_BUILTINS, PRIMITIVES};
use super::prelude::{PRELUDE, PUBLIC};
use super::{BUILTINS, Fault, Function, Meaning, Operand, Parameter, Parser, Result, Token, Variable};
use crate::explain::{self, habits, range};
use crate::interval::Interval;
use crate::number::exact;
use crate::syntax::Declared;
use crate::tree::{NodeId, Op, Type};

const FORM: &str = "a function has one parameter, and is written `@fn name(x: float(min, max)): float(…);`";
const EXTENDED_FORM: &str =
    "a function is written `@fn name(x: float(min, max), p: vec2(min, max), c: color): float(…);`";

impl<'s> Parser<'s> {
    pub(super) fn builtin_names(&self) -> Vec<&'static str> {
        let more = NEW_BUILTINS.into_iter().chain(PUBLIC.into_iter().filter(|_| !self.is_prelude));
        BUILTINS.into_iter().chain(more.filter(|_| self.is_extended())).collect()
    }

    /// Whether the text being read is the prelude's.
    pub(super) fn in_prelude(&self) -> bool {
        self.is_prelude || self.inside.as_ref().is_some_and(|(function, _)| function.is_prelude)
    }

    pub(super) fn function(&mut self) -> Result<()> {
        self.cursor.form = if self.is_extended() { EXTENDED_FORM } else { FORM };
        let name = self.new_name(&self.builtin_names(), self.type_names())?;
        let most = self.limits().functions;
        if self.function_names().count() == most {
            let hint = "write the body of a function in place of its calls";
            return Err(one_too_many(name, "functions", most).hint(hint).into());
        }
        self.cursor.expect(&["("])?;
        let first_variable = self.builder.variables.len();
        let first_node = self.builder.tree.nodes.len();
        let charge = self.builder.charge;
        let mut parameters = vec![self.parameter(name, &[])?];
        while self.is_extended() && self.cursor.take_if(",").is_some() {
            parameters.push(self.parameter(name, &parameters)?);
        }
        self.cursor.expect(&[")", ":"])?;
        let (word, ty) = self.type_word(Code::Type)?;
        let opener = self.cursor.open()?;

        // The body is checked once for the whole declared range. That tree is never used.
        let stand_ins = parameters.iter().map(|parameter| self.stand_in(parameter)).collect::<Result<_>>()?;
        let function = Function {
            name,
            parameters,
            result: word,
            tokens: self.cursor.tokens,
            body: self.cursor.position,
            is_prelude: self.is_prelude,
        };
        self.builder.account = Some(name);
        self.inside = Some((function.clone(), stand_ins));
        let body = self.declared_value(word, 0)?;
        self.inside = None;

        self.check_declared_type(name, word, ty, body.node)?;
        self.builder.variables.truncate(first_variable);
        if self.is_extended() {
            self.builder.forget(first_node, charge);
        }
        self.cursor.close(opener)?;
        self.cursor.expect(&[";"])?;
        let parameters = function
            .parameters
            .iter()
            .map(|parameter| (parameter.name.text.to_owned(), parameter.ty))
            .collect();
        let body = self.last_written();
        self.record_declaration(Declared::Function {
            name: name.text.to_owned(),
            parameters,
            result: ty,
            body,
        });
        self.declared.push((name, Meaning::Function(self.functions.len())));
        self.functions.push(function);
        Ok(())
    }

    fn parameter(&mut self, function: Token, earlier: &[Parameter]) -> Result<Parameter<'s>> {
        let builtins = if self.is_extended() { &[][..] } else { &BUILTINS };
        let name = self.new_name(builtins, self.type_names())?;
        if name.is(function.text) || earlier.iter().any(|other| other.name.is(name.text)) {
            let whose = if name.is(function.text) { "its function" } else { "another" };
            return Err(name
                .error(Code::Type, format!("the parameter {name} has the name of {whose}"))
                .into());
        }
        self.cursor.expect(&[":"])?;
        let found = self.cursor.peek();
        let form = self.cursor.form;
        let ty = match Type::named(found.text) {
            Some(ty) if ty == Type::Float || self.is_extended() => ty,
            _ => {
                let wanted =
                    if self.is_extended() { "a `float`, a `vec2` or a `color`" } else { "a `float`" };
                return Err(found
                    .error(Code::Type, format!("a parameter must be {wanted}, found {found}"))
                    .hint(form)
                    .into());
            }
        };
        self.cursor.take();
        if ty == Type::Color {
            return Ok(Parameter { name, ty, range: Interval::UNIT, literals: found.span });
        }
        self.cursor.expect(&["("])?;
        let min = self.cursor.literal(form)?;
        self.cursor.expect(&[","])?;
        let max = self.cursor.literal(form)?;
        let literals = min.span.to(max.span);
        if min.value > max.value {
            let [low, high] = [min.value, max.value].map(exact);
            let message =
                format!("the minimum of the parameter {name} is {low}, above its maximum of {high}");
            let fault = function.error(Code::Range, message).label(literals, "declared here");
            return Err(fault.hint(format!("write `{ty}({high}, {low})`")).into());
        }
        self.cursor.expect(&[")"])?;
        Ok(Parameter { name, ty, range: Interval::new(min.value, max.value), literals })
    }

    /// A value that ranges over all that the parameter may be.
    fn stand_in(&mut self, &Parameter { name, ty, range, literals }: &Parameter<'s>) -> Result<NodeId> {
        let interval = if self.is_extended() { range.around_singles() } else { range };
        let mut members =
            [".x", ".y", ".z"].into_iter().map(|member| if ty == Type::Float { "" } else { member });
        self.builder.each(name, ty, &[], |builder, _| {
            let name_of_part = format!("{}{}", name.text, members.next().unwrap_or_default());
            builder.variables.push(Variable { name: name_of_part, range, default: None, literals });
            Ok(builder.make_uncharged(name, Op::Uniform(builder.variables.len() - 1), &[], interval))
        })
    }

    pub(super) fn call(&mut self, name: Token<'s>, nesting: u32) -> Result<NodeId> {
        let in_prelude = self.in_prelude();
        let function = match self.lookup(name.text).filter(|_| self.is_prelude || !in_prelude) {
            Some((_, Meaning::Function(index))) => Some(self.functions[index].clone()),
            Some((_, Meaning::Broken)) => return Err(Fault::echo()),
            _ if self.is_extended() && !self.is_prelude && (in_prelude || PUBLIC.contains(&name.text)) => {
                PRELUDE.0.iter().find(|function| function.name.is(name.text)).cloned()
            }
            _ => None,
        };
        let is_builtin =
            self.builtin_names().contains(&name.text) || (in_prelude && PRIMITIVES.contains(&name.text));
        match (function, self.inside.as_ref().map(|(caller, _)| caller.name)) {
            (function, Some(caller))
                if !self.is_extended() && (function.is_some() || name.is(caller.text)) =>
            {
                let message = format!("{caller} cannot call {name}: a function calls only builtins");
                let hint = "nest the calls where they are used, as in `outer(inner(x))`";
                Err(name.error(Code::Syntax, message).hint(hint).into())
            }
            (Some(function), _) => self.inline(name, function, nesting + 1),
            _ if is_builtin && self.is_extended() && !name.is("rgb") => {
                self.extended_builtin(name, nesting + 1)
            }
            _ if is_builtin => self.builtin(name, nesting + 1),
            (_, Some(caller)) if name.is(caller.text) => {
                Err(name.error(Code::Syntax, format!("{name} cannot call itself")).into())
            }
            _ => Err(self.not_a_function(name).into()),
        }
    }

    fn not_a_function(&self, name: Token) -> Diagnostic {
        if self.value_names().chain(self.parameter_names()).any(|value| name.is(value)) {
            let fault = name.error(Code::Syntax, format!("{name} is a value, not a function"));
            return fault.hint(format!("to multiply, write `{} * (…)`", name.text));
        }
        let habit = habits::function_hint(name.text)
            .filter(|_| !self.is_extended() || ["lerp", "saturate"].contains(&name.text));
        let hint = habit.map(str::to_owned).unwrap_or_else(|| {
            match nearest_name(name.text, self.function_names().chain(self.builtin_names())) {
                Some(nearest) => format!("did you mean `{nearest}`?"),
                None => format!("the builtins are {}", explain::quoted_list(self.builtin_names())),
            }
        });
        name.error(Code::Syntax, format!("unknown function {name}")).hint(hint)
    }

    fn arguments_for(&mut self, name: Token<'s>, function: &Function, nesting: u32) -> Result<Vec<Operand>> {
        if self.is_extended() {
            let args = self.arguments(nesting)?;
            let count = function.parameters.len();
            if args.len() == count {
                return Ok(args);
            }
            let names: Vec<&str> = function.parameters.iter().map(|parameter| parameter.name.text).collect();
            let fault = name.error(
                Code::Type,
                format!(
                    "{name} takes {count} argument{}, but is given {}",
                    if count == 1 { "" } else { "s" },
                    args.len()
                ),
            );
            return Err(fault.hint(format!("it is written `{}({})`", name.text, names.join(", "))).into());
        }
        let wrong_count = || {
            name.error(Code::Type, format!("{name} takes exactly one argument, and then `)`"))
                .label(function.parameters[0].name.span, "its parameter")
        };
        self.cursor.open()?;
        if self.cursor.take_if(")").is_some() {
            return Err(wrong_count().into());
        }
        let argument = self.expression(nesting)?;
        self.cursor.take_if(")").ok_or_else(wrong_count)?;
        self.refuse_colors(name, &[argument])?;
        Ok(vec![argument])
    }

    /// The value that a parameter stands for in a call.
    fn pass(
        &mut self,
        name: Token<'s>,
        function: &Function,
        parameter: &Parameter,
        argument: Operand,
    ) -> Result<NodeId> {
        self.expect_type(name, argument, parameter.ty)?;
        let role = if function.parameters.len() == 1 {
            "argument".into()
        } else {
            format!("argument {}", parameter.name)
        };
        range::require_roughly(&self.builder, name, &role, argument, parameter.range).map_err(
            |mut fault| {
                if !function.is_prelude {
                    fault.diagnostic = fault
                        .diagnostic
                        .label(parameter.name.span, format!("declared as {}", parameter.range));
                }
                fault
            },
        )?;
        if !self.is_extended() || parameter.ty == Type::Color {
            return Ok(argument.node);
        }
        // Rounding may take it just outside the range that the body was proved for.
        let proved = parameter.range.around_singles();
        self.builder
            .each(name, parameter.ty, &[argument.node], |builder, part| builder.held(name, part[0], proved))
    }

    /// Takes the arguments of a call, and compiles the function's body with them.
    fn inline(&mut self, name: Token<'s>, function: Function<'s>, nesting: u32) -> Result<NodeId> {
        let arguments = self.arguments_for(name, &function, nesting)?;
        let passed = function
            .parameters
            .iter()
            .zip(arguments)
            .map(|(parameter, argument)| self.pass(name, &function, parameter, argument));
        let values = passed.collect::<Result<_>>()?;
        let Function { is_prelude, result, .. } = function;

        let resume = (self.cursor.tokens, self.cursor.position);
        (self.cursor.tokens, self.cursor.position) = (function.tokens, function.body);
        let outer = self.inside.replace((function, values));
        let body = self.declared_value(result, nesting).inspect(|_| drop(self.last_written()));
        self.inside = outer;
        (self.cursor.tokens, self.cursor.position) = resume;
        body.map(|body| body.node).map_err(|mut fault| {
            // Only a budget can run out in there, and the user has no such text to look at.
            if is_prelude {
                return name.error(fault.diagnostic.code, fault.diagnostic.message).into();
            }
            let line = explain::line_of(self.builder.source, name.span);
            let hint =
                format!("this happens in the call of {name} on line {line}, which expands to the whole body");
            fault.diagnostic =
                fault.diagnostic.label(name.span.to(self.cursor.previous().span), "in this call").hint(hint);
            fault
        })
    }
}
