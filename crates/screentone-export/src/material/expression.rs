//! Writes a material's expressions.

use std::f64::consts::{PI, TAU};

use screentone_material::syntax::{Expr, Form, Type};

use super::Writer;
use crate::text::float;

impl Writer<'_> {
    pub(super) fn read(&self, name: &str) -> String {
        if let Some(scope) = &self.prelude_scope {
            scope[name].clone()
        } else if let Some(reading) = self.readings.get(name) {
            reading.clone()
        } else {
            self.spellings[name].clone()
        }
    }

    /// Writes an expression that is the whole of a statement's value.
    pub(super) fn formula(&mut self, expr: &Expr) -> String {
        let mut code = String::new();
        self.expression(expr, 1, &mut code);
        code
    }

    /// Appends an expression to `code`. Every target has our precedence, so the author's parentheses are enough.
    pub(super) fn expression(&mut self, expr: &Expr, depth: usize, code: &mut String) {
        let indent = self.language.indent.repeat(depth);
        self.asides.follow(expr.span.start, &indent, code);
        let (function, arguments, types) = match (&expr.form, &expr.parts[..]) {
            (Form::Number(value), _) => return code.extend([&float(*value), self.suffix]),
            (Form::Name(name), _) if self.prelude_scope.is_none() && !self.spellings.contains_key(name) => {
                return code.push_str(&self.constant(name, if name == "pi" { PI } else { TAU }));
            }
            (Form::Member(name), whole) => {
                self.expression(&whole[0], depth, code);
                return code.extend([".", name]);
            }
            (Form::Name(name), _) => return code.push_str(&self.read(name)),
            (Form::OpenInput(name), _) => return code.push_str(&self.open_inputs[name]),
            (Form::Color([red, green, blue]), _) => {
                return code.push_str(&format!("{}(0x{red:02X}{green:02X}{blue:02X})", self.hex_color()));
            }
            (Form::Operator(operator, at), operands) => {
                let (operator, right) = match unsigned(&operands[1]) {
                    Some((true, magnitude)) if operator == "-" => ("+", magnitude),
                    _ => (operator.as_str(), &operands[1]),
                };
                let deeper = indent + self.language.indent;
                if expr.ty == Type::Color {
                    code.extend([&self.held_color(), "("]);
                }
                self.expression(&operands[0], depth, code);
                code.push(' ');
                self.asides.follow(*at, &deeper, code);
                code.extend([operator, " "]);
                self.asides.follow(right.span.start, &deeper, code);
                self.expression(right, depth, code);
                return code.push_str(if expr.ty == Type::Color { ")" } else { "" });
            }
            (Form::Sign(_), _) => {
                let (is_negated, magnitude) = unsigned(expr).expect("it has a sign");
                if is_negated {
                    code.push('-');
                }
                return self.expression(magnitude, depth, code);
            }
            (Form::Group, inner) => (String::new(), inner, vec![expr.ty]),
            (Form::Builtin(name), _) => self.builtin(name, expr),
            (Form::FallingStep, arguments) => (self.falling_step(expr.ty), arguments, vec![expr.ty; 3]),
            (&Form::Sample(reading, image), point) => (self.sample(reading, image), point, vec![Type::Vec2]),
            (Form::Call(name), arguments) if self.prelude_scope.is_some() => {
                let (function, types) =
                    self.prelude_function(name).expect("the prelude calls its own functions");
                (function, arguments, types)
            }
            (Form::Call(name), arguments) => {
                (self.spellings[name].clone(), arguments, self.signatures[name].clone())
            }
        };
        // What is left is a call or a group. Its arguments are indented one level more than the line that opens it.
        let line = code.rsplit_once('\n').map(|(_, line)| line.len() - line.trim_start().len());
        let depth = line.map_or(1, |spaces| spaces / self.language.indent.len());
        let outer_suffix = self.suffix;
        if matches!(expr.form, Form::Builtin(_) | Form::FallingStep) && is_constant(expr) {
            self.suffix = self.language.exact_suffix;
        }
        code.extend([&function, "("]);
        for (index, argument) in arguments.iter().enumerate() {
            if index > 0 {
                code.push_str(", ");
            }
            let needs_splat = argument.ty == Type::Float && types[index].is_vector();
            if needs_splat {
                code.push_str(&self.splat(types[index]));
                code.push('(');
            }
            self.expression(argument, depth + 1, code);
            if needs_splat {
                code.push(')');
            }
        }
        if let (Form::Call(name), None) = (&expr.form, &self.prelude_scope) {
            self.captures[name].iter().for_each(|captured| code.extend([", ", &self.read(captured)]));
        }
        self.asides.follow(expr.span.end, &self.language.indent.repeat(depth), code);
        code.push(')');
        self.suffix = outer_suffix;
    }
}

fn is_constant(expr: &Expr) -> bool {
    !matches!(expr.form, Form::Name(_) | Form::OpenInput(_)) && expr.parts.iter().all(is_constant)
}

/// Folds the unary signs of an expression. Returns whether they negate it and the atom under them, or `None` if it has
/// no sign.
///
/// WGSL has no unary plus. Godot takes out spaces and parentheses, so that two minus signs would be a decrement.
fn unsigned(expr: &Expr) -> Option<(bool, &Expr)> {
    match &expr.form {
        Form::Sign(sign) => {
            let (is_negated, atom) = unsigned(&expr.parts[0]).unwrap_or((false, &expr.parts[0]));
            Some((is_negated != (sign == "-"), atom))
        }
        Form::Group => unsigned(&expr.parts[0]),
        _ => None,
    }
}
