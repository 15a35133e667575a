//! Where a host gets each uniform's value and each sampler's image.

use std::collections::{HashMap, HashSet};

use screentone_glsl::names::OURS;
use screentone_ir::{Code, Type};
use screentone_load::Formula;
use screentone_load::hosts::shadertoy::{self, CHANNELS};
use screentone_load::hosts::{Host, Provided};

use super::declarations::Becomes;
use super::formula::Spelling;
use super::renames::Renames;
use super::{ExportError, Image, Source, Uniform, has_directive, listed, root, sampling};
use crate::Engine;
use crate::reserved::from_glsl::by_shadertoy;
use crate::text::{float, number};

/// Where one uniform's value comes from in the exported code.
pub enum Supply {
    /// It stays a uniform.
    Host,
    /// It keeps the value that it has now.
    Fixed,
    /// The entry sets it to this.
    Computed(String),
    /// It is an array, and the entry sets its elements to these.
    Elements(Vec<String>),
}

/// How the uniforms and the samplers are declared and set.
#[derive(Default)]
pub struct Plan<'a> {
    /// Declarations for before the text.
    pub prelude: Vec<String>,
    /// What becomes of the declarations in the text, by name.
    pub changes: HashMap<&'a str, Becomes>,
    /// Statements for the start of the entry.
    pub steps: Vec<String>,
    /// Lines for the comment at the top.
    pub remarks: Vec<String>,
    pub notes: Vec<String>,
    /// The text that must open the file.
    pub header: String,
}

/// Decides how each uniform and sampler is supplied, and renames those that need it.
pub fn plan<'a>(
    source: &'a Source,
    engine: Engine,
    renames: &mut Renames<'a>,
) -> Result<Plan<'a>, ExportError> {
    if engine == Engine::Isf {
        return super::isf::plan(source, renames);
    }
    let mut plan = Plan::default();
    if engine == Engine::Shadertoy {
        plan.wire_channels(source, renames)?;
    } else {
        plan.declare_samplers(source, engine, renames);
    }
    // A struct is a uniform whole, or not at all.
    let set = source.uniforms.iter().filter(|uniform| uniform.is_set);
    let set: HashSet<&str> = set.map(|uniform| root(&uniform.control.name)).collect();
    let mut lost = Vec::new();
    for uniform in source.uniforms.iter().filter(|uniform| !uniform.control.name.starts_with(OURS)) {
        let name = uniform.control.name.as_str();
        let supply = supply(source, uniform, set.contains(root(name)), engine, renames);
        if matches!(supply, Supply::Fixed) && !uniform.is_our_constant() {
            lost.push(name);
        }
        if let (Supply::Host, Engine::Glsl, Some(provided)) = (&supply, engine, uniform.provided)
            && !provided.is_portable
            && let Some(value) = on_shadertoy(uniform, provided, source.period, renames)
        {
            plan.remarks.push(format!("Set {name} to what Shadertoy would call {value}."));
        }
        plan.declare(source, uniform, supply, engine, renames);
    }
    if !lost.is_empty() {
        let reason = match engine {
            Engine::Shadertoy => "Shadertoy has no uniforms but its own",
            _ => "a uniform has no default in GLSL",
        };
        plan.notes.push(format!("{reason}, so these are fixed at their values: {}", listed(lost)));
    }
    Ok(plan)
}

fn supply(source: &Source, uniform: &Uniform, is_set: bool, engine: Engine, renames: &Renames) -> Supply {
    let name = &uniform.control.name;
    let starts_at_zero = uniform.numbers.iter().all(|&number| number == 0.0);
    // A host's own choices may have names and numbers that `@select` cannot give.
    let keeps_directive =
        has_directive(uniform.control) && (uniform.control.options.is_empty() || !source.is_given(name));
    let provided = match (engine, uniform.provided) {
        (Engine::Three, _) => return Supply::Host,
        (Engine::Glsl, None) if keeps_directive || (!is_set && starts_at_zero) => {
            return Supply::Host;
        }
        (_, Some(provided)) if !is_set && !uniform.is_our_constant() => provided,
        _ => return Supply::Fixed,
    };
    if engine == Engine::Glsl {
        return match source.period {
            Some(period) if uniform.is_time() && uniform.control.type_name == "float" => {
                Supply::Computed(looped(name, period))
            }
            _ => Supply::Host,
        };
    }
    match on_shadertoy(uniform, provided, source.period, renames) {
        Some(value) if value == *name => Supply::Host,
        Some(value) => Supply::Computed(value),
        None => Supply::Fixed,
    }
}

pub fn looped(time: &str, period: f64) -> String {
    format!("mod({time}, {})", float(period))
}

/// Writes a provided uniform in terms of Shadertoy's, if that can be done.
fn on_shadertoy(
    uniform: &Uniform,
    provided: &Provided,
    period: Option<f64>,
    renames: &Renames,
) -> Option<String> {
    let size = |term: &Formula| {
        let Formula::Image { sampler, part } = term else { return None };
        let channel = CHANNELS.iter().position(|&channel| channel == renames.renamed(sampler))?;
        Some(format!("iChannelResolution[{channel}].{}", &"xyz"[*part..=*part]))
    };
    match on_host(&shadertoy::HOST, uniform, provided, period, &size)? {
        Supply::Computed(value) => Some(value),
        _ => None,
    }
}

/// Writes a provided uniform in terms of another host's, if that can be done. `other` writes a term that none of those
/// holds.
pub fn on_host(
    host: &Host,
    uniform: &Uniform,
    provided: &Provided,
    period: Option<f64>,
    other: &dyn Fn(&Formula) -> Option<String>,
) -> Option<Supply> {
    let ty = uniform.control.type_name.as_str();
    let sites = (host.uniforms)();
    let is_looped = period.is_some() && uniform.is_time();
    let twin = sites.iter().find(|site| site.value == provided.value && site.type_name == ty);
    // Constants are alike only by chance, unless they are the same uniform.
    let is_constant = provided.value.iter().all(|formula| formula.number().is_some());
    if let Some(twin) = twin.filter(|twin| !is_looped && (!is_constant || twin.name == provided.name)) {
        return Some(Supply::Computed(twin.name.clone()));
    }

    let held = |term: &Formula| {
        sites.iter().filter(|site| !site.type_name.contains('[')).find_map(|site| {
            let part = site.value.iter().position(|component| component == term)?;
            Some(match site.type_name {
                "float" => site.name.clone(),
                "int" => format!("float({})", site.name),
                _ => format!("{}.{}", site.name, "xyzw".get(part..=part)?),
            })
        })
    };
    let term = |term: &Formula| match (term, period) {
        (Formula::Number(_), _) => None,
        (_, Some(period)) if *term == Formula::TIME => Some(looped(&held(term)?, period)),
        _ => held(term).or_else(|| other(term)),
    };
    let spelling = Spelling { library: "", number: float, term: &term };
    // As in a render, it takes the components that it has room for, and any others are 0.
    let mut formulas = provided.value.clone();
    formulas.resize(uniform.numbers.len(), Formula::Number(0.0));
    let components: Vec<String> =
        formulas.iter().map(|formula| spelling.write(formula)).collect::<Option<_>>()?;
    let value = |ty: &str, components: &[String]| match components {
        [only] if ty == "float" => only.clone(),
        _ => format!("{ty}({})", components.join(", ")),
    };
    Some(match array(ty) {
        Some((element, length)) => Supply::Elements(
            components.chunks(components.len() / length).map(|item| value(element, item)).collect(),
        ),
        None => Supply::Computed(value(ty, &components)),
    })
}

/// The type of an array's elements, and their number.
fn array(type_name: &str) -> Option<(&str, usize)> {
    let (element, length) = type_name.strip_suffix(']')?.split_once('[')?;
    Some((element, length.parse().ok()?))
}

impl<'a> Plan<'a> {
    pub fn declare(
        &mut self,
        source: &Source,
        uniform: &'a Uniform,
        supply: Supply,
        engine: Engine,
        renames: &mut Renames<'a>,
    ) {
        let name = uniform.control.name.as_str();
        let ty = &uniform.control.type_name;
        let is_member = root(name) != name;
        let is_time = uniform.is_time();
        let is_hosted = |name| engine == Engine::Shadertoy && by_shadertoy(name);
        match supply {
            Supply::Computed(ref value) if is_time && value.contains("mod(") => {
                renames.displace(name, "loopTime")
            }
            Supply::Computed(_) | Supply::Fixed if is_hosted(name) => renames.displace(name, name),
            _ => {}
        }
        let new_name = renames.renamed(name);
        let declaration = match supply {
            Supply::Host if matches!(engine, Engine::Shadertoy | Engine::Isf) => String::new(),
            Supply::Host if !source.is_given(name) => {
                self.notes.extend(engine.renaming(name, &new_name));
                return;
            }
            Supply::Host => {
                match uniform.control.slider.filter(|_| engine == Engine::Glsl && ty == "float") {
                    Some(slider) => {
                        let numbers = [slider.min, slider.max, uniform.numbers[0], slider.step].map(number);
                        format!("// @slider {new_name} {}\nuniform {ty} {new_name};", numbers.join(" "))
                    }
                    None => format!("uniform {ty} {new_name};"),
                }
            }
            Supply::Elements(values) => {
                self.steps.extend(
                    (0..).zip(&values).map(|(index, value)| format!("{new_name}[{index}] = {value};")),
                );
                format!("{} {new_name}[{}];", root(ty), values.len())
            }
            Supply::Fixed if is_member => {
                self.steps.push(format!("{new_name} = {};", literal(uniform)));
                self.changes.insert(root(name), Becomes::Variable);
                return;
            }
            Supply::Fixed => format!("const {ty} {new_name} = {};", literal(uniform)),
            Supply::Computed(value) => {
                if engine == Engine::Glsl {
                    self.prelude.push(format!("uniform {ty} {name};"));
                }
                self.steps.push(format!("{new_name} = {value};"));
                format!("{ty} {new_name};")
            }
        };
        if source.is_given(name) {
            if !declaration.is_empty() {
                self.prelude.push(declaration);
            }
            self.changes.insert(name, Becomes::Text(String::new()));
        } else {
            self.changes.insert(name, Becomes::Text(declaration));
        }
    }

    fn declare_samplers(&mut self, source: &'a Source, engine: Engine, renames: &Renames) {
        for Image { sampler, bound } in &source.images {
            let name = renames.renamed(&sampler.name);
            if let Some(note) = engine.renaming(&sampler.name, &name) {
                self.notes.push(note);
            }
            if source.is_given(&sampler.name) {
                self.prelude.push(format!("uniform {} {name};", sampler.type_name));
                self.changes.insert(&sampler.name, Becomes::Text(String::new()));
            }
            if let (Some((file, channel)), Engine::Glsl) = (bound, engine) {
                self.remarks.push(format!("{name} reads {file}: {}, bottom row first.", sampling(channel)));
            }
        }
    }

    /// Gives each sampler one of Shadertoy's four channels, since it has no other samplers.
    fn wire_channels(&mut self, source: &'a Source, renames: &mut Renames<'a>) -> Result<(), ExportError> {
        let is_free = |channel: &&str| source.images.iter().all(|image| image.sampler.name != *channel);
        let mut free = CHANNELS.into_iter().filter(is_free);
        for Image { sampler, bound } in &source.images {
            let name = sampler.name.as_str();
            let refuse =
                |why: &str| (Code::Input, format!("Shadertoy has no place for the sampler `{name}`: {why}"));
            let channel = match name {
                _ if CHANNELS.contains(&name) => name,
                _ if root(name) != name => return Err(refuse("it takes none in an array or a struct")),
                _ if sampler.is_read => free.next().ok_or_else(|| refuse("its four channels are in use"))?,
                _ => CHANNELS[0],
            };
            renames.replace(name, channel);
            self.changes.insert(name, Becomes::Text(String::new()));
            let alias = if channel == name {
                format!("`{name}`")
            } else {
                format!("`{channel}`, which was `{name}`,")
            };
            let note = match bound {
                Some((file, channel)) => format!(
                    "Shadertoy takes no images of your own, so {alias} is empty unless a browser extension loads \
                     `{file}` into it ({}, VFlip)",
                    sampling(channel)
                ),
                None if sampler.is_read && (channel != name || !sampler.is_flat()) => {
                    format!("on Shadertoy, {alias} needs an input of the type {}", sampler.type_name)
                }
                None => continue,
            };
            self.remarks.push(format!("Note: {}.", note.replace('`', "")));
            self.notes.push(note);
        }
        Ok(())
    }
}

/// Writes a uniform's present value as a GLSL constant.
fn literal(Uniform { control, numbers, .. }: &Uniform) -> String {
    let scalar = |&value: &f64| match control.scalar {
        Type::F32 => float(value),
        Type::I32 if value == f64::from(i32::MIN) => format!("int({}u)", -value),
        Type::I32 => number(value),
        Type::U32 => format!("{value}u"),
        Type::Bool => (value != 0.0).to_string(),
    };
    let value = |ty: &str, numbers: &[f64]| match numbers {
        [one] => scalar(one),
        _ => format!("{ty}({})", numbers.iter().map(scalar).collect::<Vec<_>>().join(", ")),
    };
    match array(&control.type_name) {
        Some((element, length)) => {
            let items: Vec<_> =
                numbers.chunks(numbers.len() / length).map(|item| value(element, item)).collect();
            format!("{}({})", control.type_name, items.join(", "))
        }
        None => value(&control.type_name, numbers),
    }
}
