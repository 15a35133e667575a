//! Joining a compiled module with its directives.

use rustc_hash::FxHashMap;
use screentone_ir::{Code, Control, Invalid, Location, Program, Type, nearest_name};

use crate::diagnostic::MAX_DIAGNOSTICS;
use crate::directive::{self, Directive, Meaning, hash};
use crate::front::Module;
use crate::names::OURS;
use crate::spirv::{self, Declared, Stage, Translated};
use crate::{Conventions, Diagnostic, File, Place, Reading, Sampler, Shader, Uniform};

/// Translates a module, with its vertex shader's if it has one, and applies the directives of their files. A malformed
/// directive is reported even if the code has errors too.
pub fn link(
    files: &[File],
    modules: Result<(Module, Option<Module>), Vec<Diagnostic>>,
    mut conventions: Conventions,
) -> Result<Shader, Vec<Diagnostic>> {
    let marks = modules.as_ref().map_or(&[][..], |(module, _)| &module.marks);
    let lines = hash::read(marks, |file| Some(&files.get(file)?.text))?;
    let (directives, mut errors) = directives(files, lines.controls);
    let (module, vertex) = match modules {
        Ok(modules) if errors.is_empty() => modules,
        Ok(_) => return Err(errors),
        Err(in_code) => {
            errors.extend(in_code);
            return Err(errors);
        }
    };
    for wire in &lines.wires {
        let buffer = if wire.reads_pass() { Some(wire.filter) } else { None };
        conventions.readings.push((wire.sampler.to_owned(), Reading { buffer, ..Reading::default() }));
    }

    let mut globals = module.globals.clone();
    globals.extend(vertex.iter().flat_map(|vertex| vertex.globals.clone()));
    let mut ranks = FxHashMap::<&str, usize>::default();
    for (rank, (name, _)) in globals.iter().enumerate() {
        ranks.entry(name).or_insert(rank);
    }
    let entry = module.entry.clone();
    let place_of = |name: &str| {
        let variable = name.split(['.', '[']).next().and_then(|variable| ranks.get(variable));
        variable.map_or(&entry, |&rank| &globals[rank].1).clone()
    };
    let refuse = |invalid: Invalid| match invalid {
        Invalid::Malformed(_) | Invalid::Refused(_) => {
            Diagnostic::error(Code::Input, entry.clone(), invalid.to_string())
        }
        _ => Diagnostic::error(Code::Budget, entry.clone(), invalid.to_string()),
    };
    let rank = &|name: &str| ranks.get(name).copied().unwrap_or(usize::MAX);
    let mut places = Vec::new();
    let fragment_stage = stage(&module, rank, &mut places);
    let vertex_stage = vertex.as_ref().map(|vertex| stage(vertex, rank, &mut places));
    let extents =
        [&module].into_iter().chain(&vertex).flat_map(|module| module.locations.extents()).cloned().collect();
    let mut translated =
        spirv::translate(&fragment_stage, vertex_stage.as_ref(), &conventions).map_err(refuse)?;
    let mut inks = None;
    if translated.has_inks && conventions.output.as_deref().is_none_or(|wanted| wanted == spirv::INKS) {
        let conventions = Conventions { output: Some(spirv::INKS.to_owned()), ..conventions.clone() };
        inks = Some(
            spirv::translate(&fragment_stage, vertex_stage.as_ref(), &conventions).map_err(refuse)?.program,
        );
    }
    for sampler in &mut translated.samplers {
        sampler.place = place_of(&sampler.name);
    }

    let Module { mut anatomy, mut warnings, .. } = module;
    warnings.extend(lines.warnings);
    warnings.extend(match_types(&directives, &translated)?);
    let unsupplied = |name: &String| {
        let known = conventions.varyings.iter().map(|(name, _)| *name).filter(|known| known != name);
        let near = nearest_name(name, known).map(|near| format!("did you mean `{near}`?"));
        let warning = Diagnostic::warning(
            Code::Input,
            place_of(name),
            format!("nothing supplies `{name}`, so it is 0"),
        );
        warning
            .hints([near.as_deref().unwrap_or("a varying of the type `vec2` holds the place in the picture")])
    };
    warnings.extend(translated.supplied.nothing.iter().take(MAX_DIAGNOSTICS).map(unsupplied));
    if let Some(name) = translated.supplied.guessed.first().filter(|_| conventions.wants_vertex) {
        let message = format!("no vertex shader sets `{name}`, so it holds the place in the picture");
        let hint = "if the shader came with a `.vs` file, put that beside it, under the same name";
        warnings.push(Diagnostic::warning(Code::Input, place_of(name), message).hints([hint]));
    }
    if translated.output.is_none() {
        let message = "the shader never writes its colour, so the picture is black";
        let hint = "assign to the `out` parameter of `mainImage`, to `gl_FragColor` or to an `out vec4`";
        warnings.push(Diagnostic::warning(Code::Input, entry.clone(), message).hints([hint]));
    }

    let uniforms = uniforms(&directives, &mut translated, place_of);
    let mut texts = Vec::new();
    let mut period = None;
    let mut passes = Vec::new();
    for directive in directives {
        match directive.meaning {
            Meaning::Text(text) => texts.push(text),
            Meaning::Loop(seconds) => period = Some(seconds),
            Meaning::Passes(paths) => passes.extend(paths),
            Meaning::Control(_) => {}
        }
    }
    if let Some(inks) = &mut inks {
        // The directives have given the uniforms their ranges by now.
        inks.uniforms.clone_from(&translated.program.uniforms);
    }
    let inks = inks.map(Program::validate).transpose().map_err(refuse)?;
    let program = translated.program.validate().map_err(refuse)?;
    let is_plain = |sampler: &Sampler| {
        !sampler.is_read || Reading { buffer: None, ..sampler.reading } == Reading::default()
    };
    anatomy.is_portable &= vertex.is_none()
        && conventions.output.is_none()
        && !translated.supplied.has_others
        && translated.samplers.iter().all(is_plain);
    anatomy.pictures = translated.pictures;
    anatomy.coordinates = translated.supplied.place;
    anatomy.output = translated.output.filter(|(name, _)| !name.starts_with(OURS));
    Ok(Shader {
        program,
        inks,
        places,
        extents,
        uniforms,
        samplers: translated.samplers,
        texts,
        period,
        wires: lines.wires,
        passes,
        anatomy: *anatomy,
        warnings,
    })
}

/// Prepares a module for translation. Its locations are numbered on from those in `places`, to which it adds its own.
fn stage<'a>(module: &'a Module, rank: &'a dyn Fn(&str) -> usize, places: &mut Vec<Place>) -> Stage<'a> {
    let first = places.len() as u32;
    places.extend(module.locations.places());
    let locations = module.locations.for_instructions().into_iter();
    let locations =
        locations.map(|location| location.map(|Location(number)| Location(first + number))).collect();
    Stage { words: &module.words, locations, rank, origin: module.origin }
}

/// Gathers the directives of every file and the controls of `#iUniform` lines. It also returns an error for each that
/// is malformed or repeated.
fn directives(files: &[File], controls: Vec<(Control, Place)>) -> (Vec<Directive>, Vec<Diagnostic>) {
    let mut directives = Vec::new();
    let mut errors = Vec::new();
    let mut seen = FxHashMap::<Option<String>, Place>::default();
    let comments = files.iter().enumerate().flat_map(|(index, file)| directive::scan(index, &file.text));
    let controls = controls
        .into_iter()
        .map(|(control, place)| Ok(Directive { meaning: Meaning::Control(control), place }));
    for found in comments.chain(controls) {
        let unique = found.and_then(|directive| {
            if matches!(directive.meaning, Meaning::Passes(_)) {
                return Ok(directive);
            }
            let name = directive.uniform().map(|(name, _)| name.to_owned());
            let Some(first) = seen.insert(name.clone(), directive.place.clone()) else {
                return Ok(directive);
            };
            let message = match name {
                Some(name) => format!("`{name}` has two directives"),
                None => "the shader has two `@loop` directives".into(),
            };
            Err(Diagnostic::error(Code::Syntax, directive.place, message).label(first, "the other is here"))
        });
        match unique {
            Ok(directive) => directives.push(directive),
            Err(error) => errors.push(error),
        }
    }
    errors.truncate(MAX_DIAGNOSTICS);
    (directives, errors)
}

/// Checks each directive against its uniform. One with none is only a warning, since a condition may have
/// left the declaration out.
fn match_types(directives: &[Directive], translated: &Translated) -> Result<Vec<Diagnostic>, Diagnostic> {
    let uniforms = translated.program.uniforms.iter().zip(&translated.uniforms);
    let samplers = translated.samplers.iter().map(|sampler| (sampler.name.as_str(), sampler.kind));
    let types: FxHashMap<&str, &str> = uniforms
        .map(|(uniform, ty)| (uniform.name.as_str(), ty.type_name.as_str()))
        .chain(samplers)
        .collect();
    let mut warnings = Vec::new();
    for directive in directives {
        let Some((name, wanted)) = directive.uniform() else { continue };
        let place = directive.place.clone();
        let declaration = format!("declare `uniform {wanted} {name};`");
        match types.get(name) {
            Some(&declared) if declared != wanted => {
                let message = format!("`{name}` is of type {declared}, but this directive is for {wanted}");
                return Err(Diagnostic::error(Code::Type, place, message).hints([declaration]));
            }
            None if warnings.len() < MAX_DIAGNOSTICS => {
                let hint = nearest_name(name, types.keys().copied())
                    .map_or(declaration, |near| format!("did you mean `{near}`?"));
                warnings.push(
                    Diagnostic::warning(Code::Type, place, format!("the shader has no uniform `{name}`"))
                        .hints([hint]),
                );
            }
            _ => {}
        }
    }
    Ok(warnings)
}

/// Describes each uniform by its directive or its initialiser, and tells the optimiser the range of each slider.
fn uniforms(
    directives: &[Directive],
    translated: &mut Translated,
    place_of: impl Fn(&str) -> Place,
) -> Vec<Uniform> {
    let meanings: FxHashMap<&str, &Meaning> = directives
        .iter()
        .filter_map(|directive| Some((directive.uniform()?.0, &directive.meaning)))
        .collect();
    let describe = |(uniform, declared): (&mut screentone_ir::Uniform, &Declared)| {
        let place = place_of(&uniform.name);
        if let Some(Meaning::Control(control)) = meanings.get(uniform.name.as_str()) {
            uniform.bounds = control
                .slider
                .filter(|_| uniform.ty == Type::F32)
                .map(|slider| (slider.min as f32, slider.max as f32));
            return Uniform { control: control.clone(), is_own: true, place };
        }
        let mut control =
            Control::plain(&uniform.name, &declared.type_name, uniform.ty, uniform.len as usize);
        if let Some(numbers) = &declared.initialiser {
            control.default.clone_from(numbers);
        }
        Uniform { control, is_own: declared.initialiser.is_some(), place }
    };
    translated.program.uniforms.iter_mut().zip(&translated.uniforms).map(describe).collect()
}
