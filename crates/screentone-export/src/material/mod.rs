//! A material with its own names, functions, lets and comments.
//!
//! Every target gets the same function from a point to a colour in linear light. `hosts` puts the uniforms
//! before it and an entry after it.

mod hosts;
mod language;
mod layout;

use std::collections::{BTreeMap, HashMap};

use screentone_ir::Control;
use screentone_material::syntax::{Declaration, Declared, Expr, Form, INPUTS, Syntax};
use screentone_material::{Material, PHASE_PER_SECOND};

use crate::names::Names;
use crate::text::{comments, float, number};
use crate::{Engine, Written};
use language::Language;
use layout::{Asides, Commented};

/// `values` has one for each uniform. `seconds` is where a clock of the export's own starts.
pub fn write(material: &Material, engine: Engine, values: &[f64], seconds: f64) -> Written {
    let syntax = material.syntax();
    let writer = Writer::new(material, &syntax, engine);
    let note = |name: &String| engine.renaming(name, &writer.spellings[name]);
    let mut notes: Vec<_> = material.uniforms().iter().filter_map(|uniform| note(&uniform.name)).collect();
    if engine == Engine::Shadertoy && !values.is_empty() {
        notes.push("Shadertoy has no uniforms but its own, so the material's are constants".into());
    }
    let parts = writer.parts(material, &syntax, values);
    Written { text: hosts::wrap(engine, parts, seconds), notes }
}

/// A uniform, under its name in the target.
struct Uniform {
    control: Control,
    value: f64,
    /// Its code is for the host to fill in.
    comments: Commented,
}

/// What every host needs.
struct Parts {
    /// The comments before `@shader`.
    header: String,
    uniforms: Vec<Uniform>,
    /// The helpers, the material's functions, and [`Self::function`].
    code: String,
    /// Takes `uv_u` and `uv_v`, and then the seconds if [`Self::is_animated`].
    function: String,
    is_animated: bool,
    /// The variable whose members the uniforms are, in WGSL.
    block: String,
    names: Names,
}

struct Writer<'a> {
    language: Language,
    names: Names,
    /// The target's name for each of the source's.
    spellings: HashMap<String, String>,
    /// What stands for a uniform in an expression, where that is not its name.
    readings: HashMap<String, String>,
    block: String,
    /// The name and the text of each helper in use, by the name that it would like.
    helpers: BTreeMap<String, (String, String)>,
    asides: Asides<'a>,
    /// What follows each number here.
    suffix: &'static str,
}

impl<'a> Writer<'a> {
    fn new(material: &Material, syntax: &'a Syntax, engine: Engine) -> Self {
        let language = Language::of(engine);
        let mut own = Vec::from(INPUTS);
        for Declaration { declared, .. } in &syntax.declarations {
            match declared {
                Declared::Uniform(index) => own.push(&material.uniforms()[*index].name),
                Declared::Function { name, parameters, .. } => {
                    own.extend(
                        [name].into_iter().chain(parameters.iter().map(|(name, _)| name)).map(String::as_str),
                    );
                }
                Declared::Let { name, .. } => own.push(name),
                Declared::Fragment(_) => {}
            }
        }
        // The names that can stay are taken first, so that a renamed one never displaces them.
        let mut names = Names::new(language.is_reserved);
        let kept = own.iter().filter(|name| names.claim(name));
        let mut spellings: HashMap<_, _> = kept.map(|&name| (name.to_owned(), name.to_owned())).collect();
        for name in own {
            spellings.entry(name.to_owned()).or_insert_with(|| names.fresh(name));
        }
        let block = if engine == Engine::Wgsl { names.fresh("params") } else { String::new() };
        let members = material.uniforms().iter().filter(|_| engine == Engine::Wgsl);
        let readings = members
            .map(|member| (member.name.clone(), format!("{block}.{}", spellings[&member.name])))
            .collect();
        Self {
            language,
            names,
            spellings,
            readings,
            block,
            helpers: BTreeMap::new(),
            asides: Asides(&syntax.asides),
            suffix: "",
        }
    }

    fn parts(mut self, material: &Material, syntax: &Syntax, values: &[f64]) -> Parts {
        let mut header = self.asides.above(syntax.start, syntax.start);
        header.pop_if(|last| last.is_empty());
        let (controls, indent) = (material.controls(), self.language.indent);
        let clock = self.clock(material);
        let (mut uniforms, mut functions) = (Vec::new(), Vec::new());
        let mut body = clock.as_ref().map(|(_, statement)| statement.clone()).unwrap_or_default();
        for (index, Declaration { span, declared }) in syntax.declarations.iter().enumerate() {
            let head_end = match declared {
                Declared::Uniform(_) => span.end,
                Declared::Function { body: value, .. }
                | Declared::Let { value, .. }
                | Declared::Fragment(value) => value.span.start,
            };
            let (above, code) = (self.asides.above(span.start, head_end), self.declaration(declared));
            let next = syntax.declarations.get(index + 1).map_or(u32::MAX, |next| next.span.start);
            let written = Commented { above, code, beside: self.asides.beside(span.end, next) };
            match declared {
                &Declared::Uniform(index) => {
                    let name = self.spellings[&controls[index].name].clone();
                    let control = Control { name, ..controls[index].clone() };
                    uniforms.push(Uniform { control, value: values[index], comments: written });
                }
                Declared::Function { .. } => functions.push(written.lines("").trim().to_owned()),
                Declared::Let { .. } | Declared::Fragment(_) => body += &written.lines(indent),
            }
        }

        let function = self.names.fresh(material.id());
        let parameters = INPUTS.into_iter().chain(clock.as_ref().map(|(seconds, _)| seconds.as_str()));
        let parameters: Vec<_> = parameters.map(|name| (self.language.float, name)).collect();
        let body = body.trim_start_matches('\n');
        functions.push(
            comments(
                "The colour in linear light. The picture runs from (0, 0) at its bottom left to (1, 1).",
            ) + &self.language.function(self.language.vec3, &function, &parameters, body),
        );
        let after = self.asides.above(u32::MAX, u32::MAX).into_iter().filter(|line| !line.is_empty());
        let pieces: Vec<_> = self.helpers.into_values().map(|(_, text)| text).chain(functions).collect();
        Parts {
            header: header
                .iter()
                .skip_while(|line| line.is_empty())
                .map(|line| format!("{line}\n"))
                .collect(),
            uniforms,
            code: pieces.join("\n\n") + "\n" + &after.map(|line| line + "\n").collect::<String>(),
            function,
            is_animated: clock.is_some(),
            block: self.block,
            names: self.names,
        }
    }

    /// If `phase` can move: the name of the parameter that has the time, and the lines that move it.
    fn clock(&mut self, material: &Material) -> Option<(String, String)> {
        let phase = material
            .uniforms()
            .iter()
            .find(|uniform| uniform.name == "phase" && uniform.min < uniform.max)?;
        let (seconds, now, start) =
            (self.names.fresh("seconds"), self.names.fresh("phase_now"), self.read("phase"));
        let Language { float: ty, indent, .. } = self.language;
        let [min, span, rate] = [phase.min, phase.max - phase.min, PHASE_PER_SECOND].map(float);
        let (less, plus) = match phase.min {
            0.0 => (String::new(), String::new()),
            ..0.0 => (format!(" + {}", float(-phase.min)), format!("{min} + ")),
            _ => (format!(" - {min}"), format!("{min} + ")),
        };
        // Not `mod`, which in HLSL and WGSL keeps the sign of a negative time.
        let fract = self.language.builtin("fract");
        let moved = format!("{plus}{span} * {fract}(({start}{less} + {rate} * {seconds}) / {span})");
        let value = self.language.select(&format!("{seconds} == 0.0"), &start, &moved);
        let above = format!(
            "// Time moves the phase by {} a second, round and round its range.",
            number(PHASE_PER_SECOND)
        );
        let statement = format!("{indent}{above}\n{indent}{} = {value};\n", self.language.local(ty, &now));
        self.readings.insert("phase".into(), now);
        Some((seconds, statement))
    }

    fn read(&self, name: &str) -> String {
        self.readings.get(name).unwrap_or(&self.spellings[name]).clone()
    }

    fn declaration(&mut self, declared: &Declared) -> String {
        let mut formula = |value| {
            let mut code = String::new();
            self.expression(value, 1, &mut code);
            code
        };
        match declared {
            Declared::Uniform(_) => String::new(),
            Declared::Fragment(value) => format!("return {};", formula(value)),
            Declared::Let { name, ty, value } => {
                let value = formula(value);
                format!(
                    "{} = {value};",
                    self.language.local(self.language.type_name(*ty), &self.spellings[name])
                )
            }
            Declared::Function { name, parameters, result, body } => {
                let (value, language) = (formula(body), &self.language);
                let parameters: Vec<_> = parameters
                    .iter()
                    .map(|(name, ty)| (language.type_name(*ty), &*self.spellings[name]))
                    .collect();
                language.formula(language.type_name(*result), &self.spellings[name], &parameters, &value)
            }
        }
    }

    /// Every target has the language's order of operations, so the author's parentheses are enough.
    fn expression(&mut self, expr: &Expr, depth: usize, code: &mut String) {
        let indent = self.language.indent.repeat(depth);
        self.asides.follow(expr.span.start, &indent, code);
        let (function, arguments) = match (&expr.form, &expr.parts[..]) {
            (Form::Number(value), _) => return code.extend([&float(*value), self.suffix]),
            (Form::Name(name), _) => return code.push_str(&self.read(name)),
            (Form::Color([red, green, blue]), _) => {
                return code.push_str(&format!("{}(0x{red:02X}{green:02X}{blue:02X})", self.hex_color()));
            }
            (Form::Operator(operator, at), operands) => {
                let (operator, right) = match unsigned(&operands[1]) {
                    Some((true, magnitude)) if operator == "-" => ("+", magnitude),
                    _ => (operator.as_str(), &operands[1]),
                };
                let deeper = indent + self.language.indent;
                self.expression(&operands[0], depth, code);
                code.push(' ');
                self.asides.follow(*at, &deeper, code);
                code.extend([operator, " "]);
                self.asides.follow(right.span.start, &deeper, code);
                return self.expression(right, depth, code);
            }
            (Form::Sign(_), _) => {
                let (is_negated, magnitude) = unsigned(expr).expect("it has a sign");
                code.extend(is_negated.then_some('-'));
                return self.expression(magnitude, depth, code);
            }
            (Form::Group, inner) => (String::new(), inner),
            (Form::Builtin(name), [base, Expr { form: Form::Number(exponent), .. }]) if name == "pow" => {
                (self.whole_power(*exponent as usize), std::slice::from_ref(base))
            }
            (Form::Builtin(name), arguments) => (self.language.builtin(name).to_owned(), arguments),
            (Form::Call(name), arguments) => (self.spellings[name].clone(), arguments),
        };
        // Its arguments go one level deeper than the line that it opens on.
        let line = code.rsplit_once('\n').map(|(_, line)| line.len() - line.trim_start().len());
        let depth = line.map_or(1, |spaces| spaces / self.language.indent.len());
        let outer_suffix = self.suffix;
        if matches!(expr.form, Form::Builtin(_)) && is_constant(expr) {
            self.suffix = self.language.exact_suffix;
        }
        code.extend([&function, "("]);
        for (index, argument) in arguments.iter().enumerate() {
            code.push_str(if index == 0 { "" } else { ", " });
            self.expression(argument, depth + 1, code);
        }
        self.asides.follow(expr.span.end, &self.language.indent.repeat(depth), code);
        code.push(')');
        self.suffix = outer_suffix;
    }

    /// The name of a helper of one parameter, which `define` writes at its first use from both names.
    fn helper(
        &mut self,
        wanted: &str,
        parameter: &str,
        define: impl Fn(&Language, &str, &str) -> String,
    ) -> String {
        let (name, _) = self.helpers.entry(wanted.to_owned()).or_insert_with(|| {
            // In Godot a parameter may not hide a uniform.
            let name = self.names.fresh(wanted);
            let text = define(&self.language, &name, &self.names.fresh(parameter));
            (name, text)
        });
        name.clone()
    }

    fn hex_color(&mut self) -> String {
        self.helper("hex_color", "hex", |language, name, hex| {
            let Language { float, int, vec3, .. } = *language;
            let bytes = format!("{float}({hex} >> 16), {float}(({hex} >> 8) & 255), {float}({hex} & 255)");
            let value = format!("pow({vec3}({bytes}) / 255.0, {vec3}(2.2, 2.2, 2.2))");
            comments("From 0xRRGGBB to linear light.") + &language.formula(vec3, name, &[(int, hex)], &value)
        })
    }

    fn whole_power(&mut self, exponent: usize) -> String {
        self.helper(&format!("pow{exponent}"), "base", |language, name, base| {
            let (float, value) = (language.float, vec![base; exponent].join(" * "));
            comments("Unlike pow, this takes a negative base.")
                + &language.formula(float, name, &[(float, base)], &value)
        })
    }
}

fn is_constant(expr: &Expr) -> bool {
    !matches!(expr.form, Form::Name(_)) && expr.parts.iter().all(is_constant)
}

/// If the expression is an atom under signs: whether they negate it, and the atom.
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
