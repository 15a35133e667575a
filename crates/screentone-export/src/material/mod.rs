//! Exports a material as readable code, which keeps the author's names, functions, lets and comments.
//!
//! Every target gets the same function from a point to a colour in linear light. `hosts` puts the uniforms
//! before it and an entry after it.

mod helpers;
mod hosts;
mod language;
mod layout;

use std::collections::HashMap;
use std::f64::consts::{PI, TAU};

use screentone_ir::{Control, Slider};
use screentone_material::syntax::{Declaration, Declared, Expr, Form, INPUTS, Syntax, Type};
use screentone_material::{Material, PHASE_PER_SECOND};

use crate::names::Names;
use crate::text::{comments, float, number};
use crate::{Engine, Written};
use helpers::Helper;
use language::Language;
use layout::{Asides, Commented};

/// Writes a material for an engine. `values` has the numbers of each uniform. `seconds` is where the export's clock
/// starts, if it has one of its own, and `aspect` is the picture's width over its height.
pub fn write(material: &Material, engine: Engine, values: &[Vec<f64>], seconds: f64, aspect: f64) -> Written {
    let syntax = material.syntax();
    let writer = Writer::new(material, &syntax, engine);
    let note = |name: &String| engine.renaming(name, &writer.spellings[name]);
    let mut notes: Vec<_> = material
        .uniforms()
        .iter()
        .filter(|uniform| uniform.color.is_none())
        .filter_map(|uniform| note(&uniform.name))
        .collect();
    if engine == Engine::Shadertoy && !values.is_empty() {
        notes.push("Shadertoy has no uniforms but its own, so the material's are constants".into());
    }
    let parts = writer.parts(material, &syntax, values, aspect);
    Written { text: hosts::wrap(engine, parts, seconds), notes }
}

/// A uniform, under its name in the target.
struct Uniform {
    control: Control,
    value: f64,
    /// The author's comments on it. Each host fills in the code.
    comments: Commented,
}

/// The translated material, which each host wraps in its own way.
struct Parts {
    /// The comments before `@shader`.
    header: String,
    uniforms: Vec<Uniform>,
    /// The helpers, the material's functions, and [`Self::function`].
    code: String,
    /// The name of the material's function. It takes `uv_u` and `uv_v`, and then the seconds if [`Self::is_animated`].
    function: String,
    is_animated: bool,
    /// If that function returns alpha too, the name of the helper that converts its result to display values.
    displayed: Option<String>,
    /// In WGSL, the name of the variable whose members the uniforms are. It is empty for other targets.
    block: String,
    names: Names,
}

struct Writer<'a> {
    engine: Engine,
    language: Language,
    names: Names,
    /// The target's name for each of the source's.
    spellings: HashMap<String, String>,
    /// What stands for a uniform in an expression, where that is not its name.
    readings: HashMap<String, String>,
    block: String,
    /// The helpers so far, each after those that it uses.
    helpers: Vec<Helper>,
    /// The target's name for each parameter of a helper.
    parameters: HashMap<String, String>,
    /// While a function of the prelude is written, the names of its parameters.
    prelude_scope: Option<HashMap<String, String>>,
    /// The types of the parameters of each function so far.
    signatures: HashMap<String, Vec<Type>>,
    asides: Asides<'a>,
    /// The suffix for each literal in the expression that is being written.
    suffix: &'static str,
}

impl<'a> Writer<'a> {
    fn new(material: &Material, syntax: &'a Syntax, engine: Engine) -> Self {
        let language = Language::for_engine(engine);
        let mut own = Vec::from(INPUTS);
        own.extend(["uv", "aspect", "time"].into_iter().filter(|name| provides(material, syntax, name)));
        for Declaration { declared, .. } in &syntax.declarations {
            match declared {
                Declared::Uniform(index) => own.push(&material.uniforms()[*index].name),
                Declared::Function { name, parameters, .. } => {
                    own.push(name);
                    own.extend(parameters.iter().map(|(name, _)| name.as_str()));
                }
                Declared::Let { name, .. } => own.push(name),
                Declared::Fragment { .. } => {}
            }
        }
        // The names that can stay are taken first, so that a renamed one never displaces them.
        let mut names = Names::new(language.is_reserved);
        let kept = own.iter().filter(|name| names.claim(name));
        let mut spellings: HashMap<_, _> = kept.map(|&name| (name.to_owned(), name.to_owned())).collect();
        for name in own {
            spellings.entry(name.to_owned()).or_insert_with(|| names.fresh(name));
        }
        let mut block = String::new();
        let mut readings = HashMap::new();
        if engine == Engine::Wgsl {
            block = names.fresh("params");
            for member in material.uniforms() {
                readings.insert(member.name.clone(), format!("{block}.{}", spellings[&member.name]));
            }
        }
        Self {
            engine,
            language,
            names,
            spellings,
            readings,
            block,
            helpers: Vec::new(),
            parameters: HashMap::new(),
            prelude_scope: None,
            signatures: HashMap::new(),
            asides: Asides(&syntax.asides),
            suffix: "",
        }
    }

    fn parts(mut self, material: &Material, syntax: &Syntax, values: &[Vec<f64>], aspect: f64) -> Parts {
        let mut header = self.asides.above(syntax.start, syntax.start);
        header.pop_if(|last| last.is_empty());
        let controls = material.controls();
        let indent = self.language.indent;
        let clock = self.clock(material);
        let mut uniforms = Vec::new();
        let mut functions = Vec::new();
        let mut body = clock.as_ref().map(|(_, statement)| statement.clone()).unwrap_or_default();
        if provides(material, syntax, "uv") {
            let vec2 = self.language.vec2;
            let [u, v] = INPUTS.map(|name| self.read(name));
            body += &format!("{indent}{} = {vec2}({u}, {v});\n", self.language.local(vec2, &self.read("uv")));
        }
        if provides(material, syntax, "aspect") {
            uniforms.extend(self.aspect(aspect));
        }
        for (index, Declaration { span, declared }) in syntax.declarations.iter().enumerate() {
            let head_end = match declared {
                Declared::Uniform(_) => span.end,
                Declared::Function { body: value, .. }
                | Declared::Let { value, .. }
                | Declared::Fragment { color: value, .. } => value.span.start,
            };
            let above = self.asides.above(span.start, head_end);
            let code = self.declaration(declared);
            let next = syntax.declarations.get(index + 1).map_or(u32::MAX, |next| next.span.start);
            let written = Commented { above, code, beside: self.asides.beside(span.end, next) };
            match declared {
                &Declared::Uniform(index) if controls[index].slider.is_none() => {
                    uniforms.extend(self.channels(&controls[index].name, &values[index], written));
                }
                &Declared::Uniform(index) => {
                    let name = self.spellings[&controls[index].name].clone();
                    let control = Control { name, ..controls[index].clone() };
                    uniforms.push(Uniform { control, value: values[index][0], comments: written });
                }
                Declared::Function { .. } => functions.push(written.lines("").trim().to_owned()),
                Declared::Let { .. } | Declared::Fragment { .. } => body += &written.lines(indent),
            }
        }

        let has_alpha = matches!(
            syntax.declarations.last(),
            Some(Declaration { declared: Declared::Fragment { alpha: Some(_), .. }, .. })
        );
        let displayed = if has_alpha { Some(self.displayed()) } else { None };
        let result = if has_alpha { self.language.vec4 } else { self.language.vec3 };
        let function = self.names.fresh(material.id());
        let parameters = INPUTS.into_iter().chain(clock.as_ref().map(|(seconds, _)| seconds.as_str()));
        let parameters: Vec<_> = parameters.map(|name| (self.language.float, name)).collect();
        let body = body.trim_start_matches('\n');
        functions.push(
            comments(
                "The colour in linear light. The picture runs from (0, 0) at its bottom left to (1, 1).",
            ) + &self.language.function(result, &function, &parameters, body),
        );
        let after = self.asides.above(u32::MAX, u32::MAX).into_iter().filter(|line| !line.is_empty());
        let pieces: Vec<_> = self.helpers.into_iter().map(|helper| helper.text).chain(functions).collect();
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
            displayed,
            block: self.block,
            names: self.names,
        }
    }

    /// Returns the expression that reads a uniform which the export has added.
    fn reading_of(&self, name: &str) -> String {
        if self.block.is_empty() { name.to_owned() } else { format!("{}.{name}", self.block) }
    }

    /// Splits a colour uniform into three sliders, since every target can show those and give them defaults.
    fn channels(&mut self, name: &str, values: &[f64], comments: Commented) -> Vec<Uniform> {
        let mut comments = Some(comments);
        let channel = |(channel, &value)| {
            let slider = Slider { min: 0.0, max: 1.0, step: 0.01 };
            Uniform::new(self.names.fresh(&format!("{name}_{channel}")), slider, value, comments.take())
        };
        let channels: Vec<_> = "rgb".chars().zip(values).map(channel).collect();
        let readings: Vec<_> =
            channels.iter().map(|channel| self.reading_of(&channel.control.name)).collect();
        let reading = format!("{}({})", self.linear_color(), readings.join(", "));
        self.readings.insert(name.to_owned(), reading);
        channels
    }

    /// Decides how `aspect` is read. Returns a uniform for it if the target does not know the picture's size.
    fn aspect(&mut self, value: f64) -> Option<Uniform> {
        let name = self.spellings["aspect"].clone();
        let size = match self.engine {
            Engine::Glsl => "u_resolution",
            Engine::Shadertoy => "iResolution",
            Engine::Isf => "RENDERSIZE",
            _ => {
                self.readings.insert("aspect".into(), self.reading_of(&name));
                let slider = Slider { min: 0.0625, max: 16.0, step: 0.01 };
                return Some(Uniform::new(name, slider, value.clamp(slider.min, slider.max), None));
            }
        };
        self.readings.insert("aspect".into(), format!("clamp({size}.x / {size}.y, 0.0625, 16.0)"));
        None
    }

    /// If the material is animated, returns the name of the parameter for the seconds, and the statements that compute
    /// `time` or `phase` from it.
    fn clock(&mut self, material: &Material) -> Option<(String, String)> {
        if let Some(period) = material.period().map(float) {
            let time = self.spellings.get("time")?;
            let seconds = self.names.fresh("seconds");
            let language = &self.language;
            let local = language.local(language.float, time);
            let fract = language.builtin("fract");
            let statement =
                format!("{}{local} = {period} * {fract}({seconds} / {period});\n", language.indent);
            return Some((seconds, statement));
        }
        let (name, _) = material.clock()?;
        let phase =
            material.uniforms().iter().find(|uniform| uniform.name == name && uniform.min < uniform.max)?;
        let seconds = self.names.fresh("seconds");
        let now = self.names.fresh("phase_now");
        let start = self.read("phase");
        let Language { float: ty, indent, .. } = self.language;
        let [min, span, rate] = [phase.min, phase.max - phase.min, PHASE_PER_SECOND].map(float);
        let (less, plus) = match phase.min {
            0.0 => (String::new(), String::new()),
            ..0.0 => (format!(" + {}", float(-phase.min)), format!("{min} + ")),
            _ => (format!(" - {min}"), format!("{min} + ")),
        };
        // The phase wraps with `fract`, because in HLSL and WGSL `mod` keeps the sign of a negative time.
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
        if let Some(scope) = &self.prelude_scope {
            scope[name].clone()
        } else if let Some(reading) = self.readings.get(name) {
            reading.clone()
        } else {
            self.spellings[name].clone()
        }
    }

    fn declaration(&mut self, declared: &Declared) -> String {
        let mut formula = |value| {
            let mut code = String::new();
            self.expression(value, 1, &mut code);
            code
        };
        match declared {
            Declared::Uniform(_) => String::new(),
            Declared::Fragment { color, alpha: None } => format!("return {};", formula(color)),
            Declared::Fragment { color, alpha: Some(alpha) } => {
                let color = formula(color);
                let alpha = formula(alpha);
                format!("return {}({color}, {alpha});", self.language.vec4)
            }
            Declared::Let { name, ty, value } => {
                let value = formula(value);
                format!(
                    "{} = {value};",
                    self.language.local(self.language.type_name(*ty), &self.spellings[name])
                )
            }
            Declared::Function { name, parameters, result, body } => {
                let value = formula(body);
                let language = &self.language;
                self.signatures.insert(name.clone(), parameters.iter().map(|&(_, ty)| ty).collect());
                let parameters: Vec<_> = parameters
                    .iter()
                    .map(|(name, ty)| (language.type_name(*ty), &*self.spellings[name]))
                    .collect();
                language.expression_function(
                    language.type_name(*result),
                    &self.spellings[name],
                    &parameters,
                    &value,
                )
            }
        }
    }

    /// Appends an expression to `code`. Every target has our precedence, so the author's parentheses are enough.
    fn expression(&mut self, expr: &Expr, depth: usize, code: &mut String) {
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
                if is_negated {
                    code.push('-');
                }
                return self.expression(magnitude, depth, code);
            }
            (Form::Group, inner) => (String::new(), inner, vec![expr.ty]),
            (Form::Builtin(name), _) => self.builtin(name, expr),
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
        if matches!(expr.form, Form::Builtin(_)) && is_constant(expr) {
            self.suffix = self.language.exact_suffix;
        }
        code.extend([&function, "("]);
        for (index, argument) in arguments.iter().enumerate() {
            if index > 0 {
                code.push_str(", ");
            }
            let needs_splat = argument.ty == Type::Float && types[index] == Type::Vec2;
            if needs_splat {
                code.push_str(&self.splat());
                code.push('(');
            }
            self.expression(argument, depth + 1, code);
            if needs_splat {
                code.push(')');
            }
        }
        self.asides.follow(expr.span.end, &self.language.indent.repeat(depth), code);
        code.push(')');
        self.suffix = outer_suffix;
    }
}

impl Uniform {
    fn new(name: String, slider: Slider, value: f64, comments: Option<Commented>) -> Self {
        let type_name = "float".into();
        let scalar = screentone_ir::Type::F32;
        let control = Control {
            name,
            type_name,
            scalar,
            default: vec![value],
            slider: Some(slider),
            options: Vec::new(),
            option_values: Vec::new(),
            is_event: false,
        };
        Self { control, value, comments: comments.unwrap_or_default() }
    }
}

/// Returns whether the material reads this input of the extended profile.
fn provides(material: &Material, syntax: &Syntax, name: &str) -> bool {
    fn mentions(expr: &Expr, name: &str) -> bool {
        matches!(&expr.form, Form::Name(own) if own == name)
            || expr.parts.iter().any(|part| mentions(part, name))
    }
    material.profile() == screentone_material::Profile::Extended
        && syntax.declarations.iter().any(|declaration| match &declaration.declared {
            Declared::Let { value, .. } => mentions(value, name),
            Declared::Fragment { color, alpha } => {
                mentions(color, name) || alpha.as_ref().is_some_and(|alpha| mentions(alpha, name))
            }
            Declared::Uniform(_) | Declared::Function { .. } => false,
        })
}

fn is_constant(expr: &Expr) -> bool {
    !matches!(expr.form, Form::Name(_)) && expr.parts.iter().all(is_constant)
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
