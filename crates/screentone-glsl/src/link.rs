//! Joining a compiled module with its directives and with what the host provides.

use rustc_hash::FxHashMap;
use screentone_ir::{Code, Control, Invalid, Type, nearest_name};

use crate::directive::{self, Directive, Meaning, hash};
use crate::fault::MAX_FAULTS;
use crate::front::Module;
use crate::names::OURS;
use crate::spirv::{self, Translated};
use crate::{Fault, File, Place, Provided, Shader, Uniform};

/// A malformed directive is reported even if the code is at fault too.
pub fn link(files: &[File], module: Result<Module, Vec<Fault>>) -> Result<Shader, Vec<Fault>> {
    let marks = module.as_ref().map_or(&[][..], |module| &module.marks);
    let lines = hash::read(marks, |file| Some(&files.get(file)?.text))?;
    let (directives, mut faults) = directives(files, lines.controls);
    let Module { words, globals, entry, mut anatomy, mut warnings, .. } = match module {
        Ok(module) if faults.is_empty() => module,
        other => {
            faults.extend(other.err().into_iter().flatten());
            return Err(faults);
        }
    };
    let ranks: FxHashMap<&str, usize> =
        globals.iter().enumerate().map(|(rank, (name, _))| (name.as_str(), rank)).collect();
    let place_of = |name: &str| {
        let variable = name.split(['.', '[']).next().and_then(|variable| ranks.get(variable));
        variable.map_or(&entry, |&rank| &globals[rank].1).clone()
    };
    let refuse = |invalid: Invalid| {
        let code = if matches!(invalid, Invalid::Malformed(_)) { Code::Input } else { Code::Budget };
        Fault::error(code, entry.clone(), invalid.to_string())
    };
    let mut translated =
        spirv::translate(&words, |name| ranks.get(name).copied().unwrap_or(usize::MAX)).map_err(refuse)?;
    translated.samplers.iter_mut().for_each(|sampler| sampler.place = place_of(&sampler.name));

    warnings.extend(lines.warnings);
    warnings.extend(match_types(&directives, &translated)?);
    let unsupplied = |name: &String| {
        Fault::warning(Code::Input, place_of(name), format!("nothing supplies `{name}`, so it is 0"))
    };
    warnings.extend(translated.unsupplied.iter().take(MAX_FAULTS).map(unsupplied));
    if translated.output.is_none() {
        let warning = Fault::warning(
            Code::Input,
            entry.clone(),
            "the shader never writes its colour, so the picture is black",
        );
        warnings.push(
            warning.hints([
                "assign to the `out` parameter of `mainImage`, to `gl_FragColor` or to an `out vec4`",
            ]),
        );
    }

    let uniforms = uniforms(&directives, &mut translated);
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
    let program = translated.program.validate().map_err(refuse)?;
    anatomy.coordinates = translated.coordinates;
    anatomy.output = translated.output.filter(|(name, _)| !name.starts_with(OURS));
    Ok(Shader {
        program,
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

fn directives(files: &[File], controls: Vec<(Control, Place)>) -> (Vec<Directive>, Vec<Fault>) {
    let mut directives = Vec::new();
    let mut faults = Vec::new();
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
            let message = name.map_or("the shader has two `@loop` directives".into(), |name| {
                format!("`{name}` has two directives")
            });
            Err(Fault::error(Code::Syntax, directive.place, message).label(first, "the other is here"))
        });
        match unique {
            Ok(directive) => directives.push(directive),
            Err(fault) => faults.push(fault),
        }
    }
    faults.truncate(MAX_FAULTS);
    (directives, faults)
}

/// Checks each directive against its uniform. One with none is only a warning, since a condition may have
/// left the declaration out.
fn match_types(directives: &[Directive], translated: &Translated) -> Result<Vec<Fault>, Fault> {
    let uniforms = translated.program.uniforms.iter().zip(&translated.uniform_types);
    let samplers = translated.samplers.iter().map(|sampler| (sampler.name.as_str(), sampler.kind));
    let types: FxHashMap<&str, &str> =
        uniforms.map(|(uniform, ty)| (uniform.name.as_str(), ty.as_str())).chain(samplers).collect();
    let mut warnings = Vec::new();
    for directive in directives {
        let Some((name, wanted)) = directive.uniform() else { continue };
        let place = directive.place.clone();
        let declaration = format!("declare `uniform {wanted} {name};`");
        match types.get(name) {
            Some(&declared) if declared != wanted => {
                let message = format!("`{name}` is of type {declared}, but this directive is for {wanted}");
                return Err(Fault::error(Code::Type, place, message).hints([declaration]));
            }
            None if warnings.len() < MAX_FAULTS => {
                let advice = nearest_name(name, types.keys().copied())
                    .map_or(declaration, |near| format!("did you mean `{near}`?"));
                warnings.push(
                    Fault::warning(Code::Type, place, format!("the shader has no uniform `{name}`"))
                        .hints([advice]),
                );
            }
            _ => {}
        }
    }
    Ok(warnings)
}

/// Also tells the optimiser the range of each slider.
fn uniforms(directives: &[Directive], translated: &mut Translated) -> Vec<Uniform> {
    let meanings: FxHashMap<&str, &Meaning> = directives
        .iter()
        .filter_map(|directive| Some((directive.uniform()?.0, &directive.meaning)))
        .collect();
    let describe = |(uniform, type_name): (&mut screentone_ir::Uniform, &String)| {
        if let Some(Meaning::Control(control)) = meanings.get(uniform.name.as_str()) {
            uniform.bounds = control
                .slider
                .filter(|_| uniform.ty == Type::F32)
                .map(|slider| (slider.min as f32, slider.max as f32));
            return Uniform { control: control.clone(), provided: None };
        }
        let name = uniform.name.clone();
        let type_name = type_name.clone();
        let default = vec![0.0; uniform.len as usize];
        Uniform {
            provided: Provided::named(&name, |atlas| matches!(meanings.get(atlas), Some(Meaning::Text(_)))),
            control: Control {
                name,
                type_name,
                scalar: uniform.ty,
                default,
                slider: None,
                options: Vec::new(),
            },
        }
    };
    translated.program.uniforms.iter_mut().zip(&translated.uniform_types).map(describe).collect()
}
