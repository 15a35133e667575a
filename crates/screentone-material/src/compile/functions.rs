//! Parses function declarations, and inlines each call by compiling the function's body again.

use screentone_ir::{Code, Diagnostic, nearest_name};

use super::declarations::one_too_many;
use super::library::{EXTENDED_BUILTINS, OPEN_BUILTINS, PRIMITIVES};
use super::prelude::{OPEN, PRELUDE, PUBLIC};
use super::{BUILTINS, CompileError, Function, Operand, Parameter, Parser, Result, Symbol, Token, Variable};
use crate::explain::{self, mistakes, range};
use crate::interval::Interval;
use crate::number::exact;
use crate::syntax::{Declaration, Declared};
use crate::tree::{NodeId, Op, Type};

const FORM: &str = "a function has one parameter, and is written `@fn name(x: float(min, max)): float(…);`";
const EXTENDED_FORM: &str =
    "a function is written `@fn name(x: float(min, max), p: vec2(min, max), c: color): float(…);`";
const BLOCK_FORM: &str = "a function's body is written `{ @let a: float(…); return …; }`";
const MAX_LOCALS: usize = 64;

impl<'s> Parser<'s> {
    pub(super) fn builtin_names(&self) -> Vec<&'static str> {
        let mut names = self.closed_builtin_names();
        if self.is_extended() {
            names.extend(OPEN_BUILTINS);
            names.extend(OPEN.iter().filter(|_| !self.is_prelude));
        }
        names
    }

    /// Returns the builtins whose names no function may take.
    fn closed_builtin_names(&self) -> Vec<&'static str> {
        let mut names = BUILTINS.to_vec();
        if self.is_extended() {
            names.extend(EXTENDED_BUILTINS);
            // While the prelude itself is compiled, its functions are ordinary declarations.
            names.extend(PUBLIC.iter().filter(|_| !self.is_prelude));
        }
        names
    }

    /// Returns whether the tokens being read are the prelude's, either in its declarations or in an inlined call.
    pub(super) fn in_prelude(&self) -> bool {
        self.is_prelude || self.inside.as_ref().is_some_and(|(function, _)| function.is_prelude)
    }

    pub(super) fn function(&mut self) -> Result<()> {
        self.cursor.form = if self.is_extended() { EXTENDED_FORM } else { FORM };
        let name = self.new_name(&self.closed_builtin_names(), self.closed_type_names())?;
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
        let is_block = self.is_extended() && self.cursor.take_if("{").is_some();
        let opener = if is_block { None } else { Some(self.cursor.open()?) };
        if is_block {
            self.cursor.form = BLOCK_FORM;
        }

        // The body is checked once for the whole declared range. That tree is never used.
        let placeholders = parameters
            .iter()
            .map(|parameter| Ok((parameter.name, self.placeholder(parameter)?)))
            .collect::<Result<_>>()?;
        let function = Function {
            name,
            parameters,
            result: word,
            tokens: self.cursor.tokens,
            body: self.cursor.position,
            is_block,
            scope: self.declared.len(),
            is_prelude: self.is_prelude,
        };
        self.builder.account = Some(name);
        self.inside = Some((function.clone(), placeholders));
        let (locals, body) = self.body(word, is_block, 0)?;
        self.inside = None;

        self.check_declared_type(name, word, ty, body.node)?;
        self.builder.variables.truncate(first_variable);
        if self.is_extended() {
            self.builder.roll_back(first_node, charge);
        }
        if let Some(opener) = opener {
            self.cursor.close(opener)?;
            self.cursor.expect(&[";"])?;
        } else {
            self.cursor.expect(&[";", "}"])?;
            self.cursor.take_if(";");
        }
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
            locals,
            body,
        });
        self.declared.push((name, Symbol::Function(self.functions.len())));
        self.functions.push(function);
        Ok(())
    }

    /// Parses a function's lets, if it has a block, and then its result, whose type is `word`.
    fn body(&mut self, word: Token<'s>, is_block: bool, nesting: u32) -> Result<(Vec<Declaration>, Operand)> {
        let mut locals = Vec::new();
        if !is_block {
            return Ok((locals, self.declared_value(word, nesting)?));
        }
        while self.cursor.take_declaration("let") {
            locals.push(self.local(locals.len(), nesting)?);
        }
        self.cursor.expect(&["return"])?;
        Ok((locals, self.expression(nesting)?))
    }

    /// Parses a let that has this many before it in its function.
    fn local(&mut self, earlier: usize, nesting: u32) -> Result<Declaration> {
        let start = self.cursor.tokens[self.cursor.position - 2].span;
        let name = self.let_name()?;
        let is_function = self.inside.as_ref().is_some_and(|(function, _)| function.name.is(name.text));
        if is_function || self.local_names().any(|taken| name.is(taken)) {
            let error = name.error(Code::Type, format!("{name} is already a name in this function"));
            return Err(error.hint("choose another name").into());
        }
        if earlier == MAX_LOCALS {
            let message = format!("{name} is one too many: a function has at most {MAX_LOCALS} lets");
            return Err(name.error(Code::Budget, message).into());
        }
        let (node, declared) = self.let_value(name, nesting)?;
        self.inside.as_mut().expect("a function is being read").1.push((name, node));
        Ok(Declaration { span: start.to(self.cursor.previous().span), declared })
    }

    fn parameter(&mut self, function: Token, earlier: &[Parameter]) -> Result<Parameter<'s>> {
        let builtins = if self.is_extended() { &[][..] } else { &BUILTINS };
        let name = self.new_name(builtins, self.closed_type_names())?;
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
                let wanted = if self.is_extended() {
                    "a `float`, a `vec2`, a `vec3` or a `color`"
                } else {
                    "a `float`"
                };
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
            let error = function.error(Code::Range, message).label(literals, "declared here");
            return Err(error.hint(format!("write `{ty}({high}, {low})`")).into());
        }
        self.cursor.expect(&[")"])?;
        Ok(Parameter { name, ty, range: Interval::new(min.value, max.value), literals })
    }

    /// Makes a value that ranges over everything that the parameter may be, with which to check the body.
    fn placeholder(&mut self, &Parameter { name, ty, range, literals }: &Parameter<'s>) -> Result<NodeId> {
        let interval = if self.is_extended() { range.widened_to_f32() } else { range };
        let suffixes: &[&str] = if ty == Type::Float { &[""] } else { &[".x", ".y", ".z"] };
        let mut suffixes = suffixes.iter().copied();
        self.builder.componentwise(name, ty, &[], |builder, _| {
            let name_of_part = format!("{}{}", name.text, suffixes.next().unwrap_or_default());
            builder.variables.push(Variable {
                name: name_of_part,
                range,
                default: None,
                literals,
                is_whole: false,
            });
            Ok(builder.make_uncharged(name, Op::Uniform(builder.variables.len() - 1), &[], interval))
        })
    }

    pub(super) fn call(&mut self, name: Token<'s>, nesting: u32) -> Result<NodeId> {
        let in_prelude = self.in_prelude();
        let is_public = PUBLIC.contains(&name.text) || OPEN.contains(&name.text);
        let function = match self.lookup(name.text) {
            Some((_, Symbol::Function(index))) => Some(self.functions[index].clone()),
            Some((_, Symbol::Poisoned)) => return Err(CompileError::cascade()),
            _ if self.is_extended() && !self.is_prelude && (in_prelude || is_public) => {
                PRELUDE.functions.iter().find(|function| function.name.is(name.text)).cloned()
            }
            _ => None,
        };
        let is_builtin =
            self.builtin_names().contains(&name.text) || (in_prelude && PRIMITIVES.contains(&name.text));
        let caller = self.inside.as_ref().map(|(caller, _)| caller.name);
        let is_recursive = caller.is_some_and(|caller| name.is(caller.text));
        if let Some(caller) = caller
            && !self.is_extended()
            && (function.is_some() || is_recursive)
        {
            let message = format!("{caller} cannot call {name}: a function calls only builtins");
            let hint = "nest the calls where they are used, as in `outer(inner(x))`";
            return Err(name.error(Code::Syntax, message).hint(hint).into());
        }
        if let Some(function) = function {
            self.inline(name, function, nesting + 1)
        } else if is_builtin && self.is_extended() && !(name.is("rgb") && self.has_plain_bytes()) {
            self.extended_builtin(name, nesting + 1)
        } else if is_builtin {
            self.builtin(name, nesting + 1)
        } else if is_recursive {
            Err(name.error(Code::Syntax, format!("{name} cannot call itself")).into())
        } else {
            Err(self.not_a_function(name).into())
        }
    }

    fn not_a_function(&self, name: Token) -> Diagnostic {
        if self.value_names().chain(self.local_names()).any(|value| name.is(value)) {
            let error = name.error(Code::Syntax, format!("{name} is a value, not a function"));
            return error.hint(format!("to multiply, write `{} * (…)`", name.text));
        }
        // The other hints work around what the base profile lacks, so they would mislead in the extended one.
        let hint_applies = !self.is_extended() || ["lerp", "saturate"].contains(&name.text);
        let known = self.function_names().chain(self.builtin_names());
        let hint = if hint_applies && let Some(hint) = mistakes::function_hint(name.text) {
            hint.to_owned()
        } else if let Some(nearest) = nearest_name(name.text, known) {
            format!("did you mean `{nearest}`?")
        } else {
            format!("the builtins are {}", explain::quoted_list(self.builtin_names()))
        };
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
            let plural = if count == 1 { "" } else { "s" };
            let message = format!("{name} takes {count} argument{plural}, but is given {}", args.len());
            let error = name.error(Code::Type, message);
            return Err(error.hint(format!("it is written `{}({})`", name.text, names.join(", "))).into());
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

    /// Checks an argument against its parameter, and returns the node that the parameter stands for in this call.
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
        if let Err(mut error) = range::require_roughly(&self.builder, name, &role, argument, parameter.range)
        {
            if !function.is_prelude {
                let label = format!("declared as {}", parameter.range);
                error.diagnostic = error.diagnostic.label(parameter.name.span, label);
            }
            return Err(error);
        }
        if !self.is_extended() || parameter.ty == Type::Color {
            return Ok(argument.node);
        }
        // Rounding may take it just outside the range that the body was proved for.
        let proved = parameter.range.widened_to_f32();
        self.builder.componentwise(name, parameter.ty, &[argument.node], |builder, part| {
            builder.clamp_within(name, part[0], proved)
        })
    }

    /// Takes the arguments of a call, and compiles the function's body with them.
    fn inline(&mut self, name: Token<'s>, function: Function<'s>, nesting: u32) -> Result<NodeId> {
        let arguments = self.arguments_for(name, &function, nesting)?;
        let mut values = Vec::new();
        for (parameter, argument) in function.parameters.iter().zip(arguments) {
            values.push((parameter.name, self.pass(name, &function, parameter, argument)?));
        }
        let Function { is_prelude, is_block, result, .. } = function;

        let caller_tokens = std::mem::replace(&mut self.cursor.tokens, function.tokens);
        let caller_position = std::mem::replace(&mut self.cursor.position, function.body);
        let outer = self.inside.replace((function, values));
        let body = self.body(result, is_block, nesting);
        self.inside = outer;
        self.cursor.tokens = caller_tokens;
        self.cursor.position = caller_position;

        match body {
            Ok((_, body)) => {
                // The syntax tree keeps the call, and not the inlined body.
                self.last_written();
                Ok(body.node)
            }
            // Only a budget can run out in the prelude. The user cannot see its text, so the call is blamed.
            Err(error) if is_prelude => {
                Err(name.error(error.diagnostic.code, error.diagnostic.message).into())
            }
            Err(error) => Err(self.note_call(error, name)),
        }
    }

    /// Adds the call of `name`, which has just been read, to an error from its inlined body.
    fn note_call(&self, mut error: Box<CompileError>, name: Token) -> Box<CompileError> {
        let call = name.span.to(self.cursor.previous().span);
        let line = explain::line_of(self.builder.source, name.span);
        let hint =
            format!("this happens in the call of {name} on line {line}, which expands to the whole body");
        error.diagnostic = error.diagnostic.label(call, "in this call").hint(hint);
        error
    }
}
