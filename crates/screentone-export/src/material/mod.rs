//! Exports a material as readable code, which keeps the author's names, functions, lets and comments.
//!
//! Every target gets the same function from a point to a colour in linear light. `hosts` puts the uniforms
//! before it and an entry after it. For an engine that lights it, that function also gives the other maps, and `lit`
//! wraps it.

mod expression;
mod helpers;
mod hosts;
mod inputs;
mod language;
mod layout;
mod lit;

use std::collections::HashMap;

use screentone_ir::{Channel, Control};
use screentone_material::syntax::{Declaration, Declared, Expr, Form, INPUTS, Syntax, Type};
use screentone_material::{Field, Material, Profile};

use crate::names::Names;
use crate::text::comments;
use crate::{Engine, Written};
use helpers::Helper;
use language::Language;
use layout::{Asides, Commented};
use lit::Lit;

/// What an export starts with.
pub struct Start<'a> {
    /// The numbers of each uniform.
    pub values: &'a [Vec<f64>],
    /// For each image that has a picture, the name of its file and how it is sampled.
    pub pictures: &'a [Option<(String, &'a Channel)>],
    /// Where its clock starts, if it has one of its own.
    pub seconds: f64,
    /// The picture's width and height.
    pub size: [u32; 2],
    /// Its pixels to an inch.
    pub dpi: f64,
    /// What the slopes of a lit form are multiplied by.
    pub normal_strength: f64,
}

impl Start<'_> {
    fn aspect(&self) -> f64 {
        f64::from(self.size[0]) / f64::from(self.size[1])
    }
}

/// Writes a material for an engine.
pub fn write(material: &Material, engine: Engine, start: &Start) -> Written {
    let syntax = material.syntax();
    let writer = Writer::new(material, &syntax, engine, start);
    let uniforms = material.uniforms().iter().filter(|uniform| writer.is_lit || !uniform.is_color());
    let images = material.images().iter().filter(|_| engine != Engine::Shadertoy);
    let names = uniforms.map(|uniform| &uniform.name).chain(images.map(|image| &image.name));
    let mut notes: Vec<_> =
        names.filter_map(|name| engine.renaming(name, writer.names.bare(&writer.spellings[name]))).collect();
    if engine == Engine::Shadertoy && !start.values.is_empty() {
        notes.push("Shadertoy has no uniforms but its own, so the material's are constants".into());
    }
    if engine == Engine::Shadertoy && !material.images().is_empty() {
        notes.push(
            "Shadertoy takes no images of your own, so choose one of the site's for each channel".into(),
        );
    }
    if material.is_lit() && !writer.is_lit {
        let title = engine.title();
        notes.push(format!(
            "the export to {title} has only the colour; `godot`, `three` and `gltf` have every map"
        ));
    }
    let parts = writer.parts(material, &syntax);
    Written { text: hosts::wrap(engine, parts, start.seconds), notes }
}

/// A uniform, under its name in the target.
struct Uniform {
    control: Control,
    value: f64,
    /// If the target has it as a colour, these are its display values.
    colour: Option<[f64; 3]>,
    /// The author's comments on it. Each host fills in the code.
    comments: Commented,
}

/// An image, under its name in the target.
struct Image<'a> {
    name: String,
    /// The name of its sampler, in a target that keeps the two apart.
    sampler: String,
    bound: Option<&'a (String, &'a Channel)>,
    comments: Commented,
}

/// The translated material, which each host wraps in its own way.
struct Parts<'a> {
    /// The comments before `@shader`.
    header: String,
    uniforms: Vec<Uniform>,
    images: Vec<Image<'a>>,
    /// The helpers, the material's functions, and [`Self::function`].
    code: String,
    /// The name of the material's function. It takes `uv_u` and `uv_v`, then the seconds if [`Self::is_animated`], and
    /// then the outputs of a lit form.
    function: String,
    is_animated: bool,
    has_alpha: bool,
    /// If that function returns alpha too, the name of the helper that converts its result to display values.
    displayed: Option<String>,
    /// In WGSL, the name of the variable whose members the uniforms are. It is empty for other targets.
    block: String,
    lit: Option<Lit>,
    names: Names,
}

struct Writer<'a> {
    engine: Engine,
    language: Language,
    start: &'a Start<'a>,
    is_lit: bool,
    names: Names,
    /// The target's name for each of the source's.
    spellings: HashMap<String, String>,
    /// What stands for a uniform in an expression, where that is not its name.
    readings: HashMap<String, String>,
    /// What stands for `dpi` and for `resolution`.
    open_inputs: HashMap<String, String>,
    images: Vec<Image<'a>>,
    block: String,
    /// The helpers so far, each after those that it uses.
    helpers: Vec<Helper>,
    /// The target's name for each parameter of a helper.
    parameters: HashMap<String, String>,
    /// While a function of the prelude is written, the names of its parameters and lets.
    prelude_scope: Option<HashMap<String, String>>,
    /// The types of the parameters of each function so far.
    signatures: HashMap<String, Vec<Type>>,
    /// The values that are local to the material's function, and so must be passed to any other that reads them.
    passed: Vec<&'static str>,
    /// Those of them that each function so far takes, after its own parameters.
    captures: HashMap<String, Vec<&'static str>>,
    asides: Asides<'a>,
    /// The suffix for each literal in the expression that is being written.
    suffix: &'static str,
}

impl<'a> Writer<'a> {
    fn new(material: &Material, syntax: &'a Syntax, engine: Engine, start: &'a Start<'a>) -> Self {
        let language = Language::for_engine(engine);
        let is_lit = material.is_lit() && matches!(engine, Engine::Godot | Engine::Three);
        let mut own = Vec::from(INPUTS);
        own.extend(["uv", "aspect", "time"].into_iter().filter(|name| provides(material, syntax, name)));
        own.extend(
            syntax.declarations.iter().flat_map(|declaration| names_in(material, &declaration.declared)),
        );
        // The names that can stay are taken first, so that a renamed one never displaces them.
        let is_spliced = is_lit && engine == Engine::Three;
        let mut names =
            if is_spliced { Names::prefixed(lit::THREE_PREFIX) } else { Names::new(language.is_reserved) };
        let kept = own.iter().filter(|name| !is_spliced && names.claim(name));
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
        let images = material.images().iter().zip(start.pictures).map(|(image, bound)| Image {
            name: spellings[&image.name].clone(),
            sampler: names.fresh(&format!("{}_sampler", image.name)),
            bound: bound.as_ref(),
            comments: Commented::default(),
        });
        let mut passed = Vec::from(INPUTS);
        passed.extend(["uv", "time"].into_iter().filter(|name| provides(material, syntax, name)));
        Self {
            engine,
            language,
            start,
            is_lit,
            images: images.collect(),
            names,
            spellings,
            readings,
            open_inputs: HashMap::new(),
            block,
            helpers: Vec::new(),
            parameters: HashMap::new(),
            prelude_scope: None,
            signatures: HashMap::new(),
            passed,
            captures: HashMap::new(),
            asides: Asides(&syntax.asides),
            suffix: "",
        }
    }

    fn parts(mut self, material: &Material, syntax: &Syntax) -> Parts<'a> {
        let mut header = self.asides.above(syntax.start, syntax.start);
        header.pop_if(|last| last.is_empty());
        let indent = self.language.indent;
        let clock = self.clock(material);
        if clock.is_some() && material.period().is_none() {
            self.passed.push("phase");
        }
        let mut uniforms = Vec::new();
        let mut functions = Vec::new();
        let mut body = clock.as_ref().map(|(_, statement)| statement.clone()).unwrap_or_default();
        if provides(material, syntax, "uv") {
            let vec2 = self.language.vec2;
            let [u, v] = INPUTS.map(|name| self.read(name));
            body += &format!("{indent}{} = {vec2}({u}, {v});\n", self.language.local(vec2, &self.read("uv")));
        }
        if provides(material, syntax, "aspect") {
            uniforms.extend(self.aspect(self.start.aspect()));
        }
        for input in ["dpi", "resolution"] {
            if syntax
                .declarations
                .iter()
                .any(|whole| mentions(&whole.declared, &Form::OpenInput(input.into())))
            {
                uniforms.extend(self.open_input(input));
            }
        }
        let Some(Declared::Fragment(fields)) = syntax.declarations.last().map(|last| &last.declared) else {
            unreachable!("a material ends with its fragment")
        };
        let outputs = if self.is_lit { self.outputs(fields) } else { Vec::new() };
        for (index, declaration) in syntax.declarations.iter().enumerate() {
            let next = syntax.declarations.get(index + 1).map_or(u32::MAX, |next| next.span.start);
            let written = self.commented(declaration, next, &outputs);
            match declaration.declared {
                Declared::Uniform(index) => uniforms.extend(self.uniform(material, index, written)),
                Declared::Image(index) => self.images[index].comments = written,
                Declared::Function { .. } => functions.push(written.lines("").trim().to_owned()),
                Declared::Let { .. } | Declared::Fragment(_) => body += &written.lines(indent),
            }
        }

        let has_alpha = fields.iter().any(|(field, _)| *field == Field::Alpha);
        let displayed = (has_alpha || self.is_lit).then(|| self.displayed());
        let result = if displayed.is_some() { self.language.vec4 } else { self.language.vec3 };
        let function = self.names.fresh(material.id());
        let seconds = clock.as_ref().map(|(seconds, _)| seconds.as_str());
        let floats = INPUTS.iter().map(|name| self.spellings[*name].as_str()).chain(seconds);
        let mut parameters: Vec<_> = floats.map(|name| (self.language.float, name)).collect();
        let out_type = |field: &Field| if field.ty() == Type::Color { "out vec3" } else { "out float" };
        parameters.extend(outputs.iter().map(|(field, name)| (out_type(field), name.as_str())));
        functions.push(
            comments(
                "The colour in linear light. The picture runs from (0, 0) at its bottom left to (1, 1).",
            ) + &self.language.function(result, &function, &parameters, body.trim_start_matches('\n')),
        );
        let lit = self.is_lit.then(|| self.lit(outputs, &function, seconds, &mut functions));
        let after = self.asides.above(u32::MAX, u32::MAX).into_iter().filter(|line| !line.is_empty());
        let pieces: Vec<_> = self.helpers.into_iter().map(|helper| helper.text).chain(functions).collect();
        Parts {
            header: header
                .iter()
                .skip_while(|line| line.is_empty())
                .map(|line| format!("{line}\n"))
                .collect(),
            uniforms,
            images: self.images,
            code: pieces.join("\n\n") + "\n" + &after.map(|line| line + "\n").collect::<String>(),
            function,
            is_animated: clock.is_some(),
            has_alpha,
            displayed,
            block: self.block,
            lit,
            names: self.names,
        }
    }

    fn uniform(&mut self, material: &Material, index: usize, mut written: Commented) -> Vec<Uniform> {
        let uniform = &material.uniforms()[index];
        let values = &self.start.values[index];
        let Some(slider) = uniform.control().slider else {
            return self.colour(&uniform.name, values, written);
        };
        if !uniform.options().is_empty() {
            let options: Vec<_> =
                (0..).zip(uniform.options()).map(|(at, option)| format!("{at} is {option}")).collect();
            written.above.push(format!("// {}.", options.join(", ")));
        }
        vec![Uniform::slider_of(self.spellings[&uniform.name].clone(), slider, values[0], written)]
    }

    /// Writes a declaration with its comments, up to the one that starts at `next`.
    fn commented(
        &mut self,
        Declaration { span, declared }: &Declaration,
        next: u32,
        outputs: &[(Field, String)],
    ) -> Commented {
        let head_end = match declared {
            Declared::Function { locals, .. } if !locals.is_empty() => span.start,
            _ => declared.expressions().first().map_or(span.end, |first| first.span.start),
        };
        let above = self.asides.above(span.start, head_end);
        let code = match declared {
            Declared::Uniform(_) | Declared::Image(_) => String::new(),
            Declared::Let { name, ty, value } => {
                let value = self.formula(value);
                format!("{} = {value};", self.language.local(self.language.type_name(*ty), &self.read(name)))
            }
            Declared::Function { name, parameters, .. } => {
                self.signatures.insert(name.clone(), parameters.iter().map(|&(_, ty)| ty).collect());
                let captures = self.captured_by(declared);
                self.captures.insert(name.clone(), captures.clone());
                self.function(&self.spellings[name].clone(), declared, &captures)
            }
            Declared::Fragment(fields) if self.is_lit => self.lit_fragment(fields, outputs),
            Declared::Fragment(fields) => {
                let mut formula =
                    |wanted| Some(self.formula(&fields.iter().find(|(field, _)| *field == wanted)?.1));
                let color = formula(Field::Color).expect("every fragment has a colour");
                match formula(Field::Alpha) {
                    Some(alpha) => format!("return {}({color}, {alpha});", self.language.vec4),
                    None => format!("return {color};"),
                }
            }
        };
        Commented { above, code, beside: self.asides.beside(span.end, next) }
    }

    /// Returns the values that a function must be passed, for itself or for the functions that it calls.
    fn captured_by(&self, function: &Declared) -> Vec<&'static str> {
        let needs = |name: &&'static str| {
            let calls = |(callee, captures): (&String, &Vec<_>)| {
                captures.contains(name) && mentions(function, &Form::Call(callee.clone()))
            };
            mentions(function, &Form::Name((*name).into())) || self.captures.iter().any(calls)
        };
        self.passed.iter().copied().filter(needs).collect()
    }

    /// Writes a function of the material's or of the prelude's, under the name that it has in the target.
    fn function(&mut self, name: &str, declared: &Declared, captures: &[&str]) -> String {
        let Declared::Function { parameters, result, locals, body, .. } = declared else {
            unreachable!("it is a function")
        };
        let indent = self.language.indent;
        let mut statements = String::new();
        for (index, local) in locals.iter().enumerate() {
            let next = locals.get(index + 1).map_or(body.span.start, |next| next.span.start);
            statements += &self.commented(local, next, &[]).lines(indent);
        }
        let above =
            if locals.is_empty() { Vec::new() } else { self.asides.above(body.span.start, body.span.start) };
        let code = format!("return {};", self.formula(body));
        statements += &Commented { above, code, beside: String::new() }.lines(indent);

        let captured =
            captures.iter().map(|&name| (name, if name == "uv" { Type::Vec2 } else { Type::Float }));
        let all = parameters.iter().map(|(name, ty)| (name.as_str(), *ty)).chain(captured);
        let names: Vec<_> = all.map(|(name, ty)| (self.language.type_name(ty), self.read(name))).collect();
        let typed: Vec<_> = names.iter().map(|(ty, name)| (*ty, name.as_str())).collect();
        self.language.function(
            self.language.type_name(*result),
            name,
            &typed,
            statements.trim_start_matches('\n'),
        )
    }
}

/// Returns the names that a declaration brings in, with those that are local to it.
fn names_in<'d>(material: &'d Material, declared: &'d Declared) -> Vec<&'d str> {
    match declared {
        Declared::Uniform(index) => vec![&material.uniforms()[*index].name],
        Declared::Image(index) => vec![&material.images()[*index].name],
        Declared::Function { name, parameters, locals, .. } => {
            let parameters = parameters.iter().map(|(name, _)| name.as_str());
            let locals = locals.iter().flat_map(|local| names_in(material, &local.declared));
            [name.as_str()].into_iter().chain(parameters).chain(locals).collect()
        }
        Declared::Let { name, .. } => vec![name],
        Declared::Fragment(_) => Vec::new(),
    }
}

fn mentions(declared: &Declared, form: &Form) -> bool {
    fn holds(expr: &Expr, form: &Form) -> bool {
        expr.form == *form || expr.parts.iter().any(|part| holds(part, form))
    }
    declared.expressions().into_iter().any(|expr| holds(expr, form))
}

/// Returns whether the material reads this input of the extended profile.
fn provides(material: &Material, syntax: &Syntax, name: &str) -> bool {
    let form = Form::Name(name.to_owned());
    material.profile() == Profile::Extended
        && syntax.declarations.iter().any(|whole| mentions(&whole.declared, &form))
}
