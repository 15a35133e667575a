//! Where a host gets each uniform's value and each sampler's image.

use std::collections::{HashMap, HashSet};

use screentone_glsl::names::OURS;
use screentone_glsl::{CHANNELS, Provided, SHADERTOY, Sampler};
use screentone_ir::{Code, Type};

use super::declarations::Becomes;
use super::renames::Renames;
use super::{Image, Refusal, Source, Uniform, has_directive, listed, root, sampling};
use crate::Engine;
use crate::reserved::from_glsl::by_shadertoy;
use crate::text::{float, number};

enum Supply {
    /// It stays a uniform.
    Host,
    /// It keeps the value that it has now.
    Fixed,
    /// The entry sets it to this.
    Computed(String),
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
}

/// Whether a shader may use the name with no declaration. Its own is then dropped for one in the prelude.
pub fn is_given(name: &str) -> bool {
    SHADERTOY.iter().any(|(known, ..)| *known == name) || CHANNELS.contains(&name)
}

pub fn plan<'a>(source: &'a Source, engine: Engine, renames: &mut Renames<'a>) -> Result<Plan<'a>, Refusal> {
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
        let is_live = !matches!(uniform.provided, Some(provided) if is_fact(provided));
        lost.extend((matches!(supply, Supply::Fixed) && is_live).then_some(name));
        plan.declare(uniform, supply, engine, renames);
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

/// Whether only Screentone knows it, and it never changes as the shader plays.
fn is_fact(provided: &Provided) -> bool {
    use Provided::{Accent, AspectOf, Background, CountOf, GridOf};
    matches!(provided, Accent | Background | AspectOf(_) | GridOf(_) | CountOf(_))
}

fn supply(source: &Source, uniform: &Uniform, is_set: bool, engine: Engine, renames: &Renames) -> Supply {
    let name = &uniform.control.name;
    let ty = uniform.control.type_name.as_str();
    let looped = |time: &str| source.period.map(|period| format!("mod({time}, {})", float(period)));
    let starts_at_zero = uniform.numbers.iter().all(|&number| number == 0.0);
    let provided = match (engine, uniform.provided) {
        (Engine::Three, _) => return Supply::Host,
        (Engine::Glsl, None) if has_directive(uniform.control) || (!is_set && starts_at_zero) => {
            return Supply::Host;
        }
        (_, Some(provided)) if !is_set && !is_fact(provided) => provided,
        _ => return Supply::Fixed,
    };
    if engine == Engine::Glsl {
        let looped = looped(name).filter(|_| *provided == Provided::Time && ty == "float");
        return looped.map_or(Supply::Host, Supply::Computed);
    }
    let (value, its_type) = match provided {
        Provided::SizeOf(sampler) => {
            match CHANNELS.iter().position(|&channel| channel == renames.of(sampler)) {
                Some(channel) => (format!("iChannelResolution[{channel}]"), "vec3"),
                None => return Supply::Fixed,
            }
        }
        Provided::Time if let Some(looped) = looped("iTime") => (looped, "float"),
        _ => match SHADERTOY.iter().find(|(.., given)| given == provided) {
            Some(&(given, its_type, _)) => (given.to_owned(), its_type),
            None => return Supply::Fixed,
        },
    };
    let its_length = its_type.strip_prefix("vec").and_then(|length| length.parse().ok()).unwrap_or(1);
    match its_type == ty {
        true if value == *name => Supply::Host,
        true => Supply::Computed(value),
        false if ty.contains('[') || its_type.contains('[') => Supply::Fixed,
        // As we do, it takes the components that it has room for.
        false => Supply::Computed(format!(
            "{ty}({value}{})",
            ", 0".repeat(uniform.numbers.len().saturating_sub(its_length))
        )),
    }
}

impl<'a> Plan<'a> {
    fn declare(&mut self, uniform: &'a Uniform, supply: Supply, engine: Engine, renames: &mut Renames<'a>) {
        let name = uniform.control.name.as_str();
        let ty = &uniform.control.type_name;
        let is_member = root(name) != name;
        let is_time = uniform.provided == Some(&Provided::Time);
        let is_hosted = |name| engine == Engine::Shadertoy && by_shadertoy(name);
        match supply {
            Supply::Computed(ref value) if is_time && value.contains("mod(") => {
                renames.displace(name, "loopTime")
            }
            Supply::Computed(_) | Supply::Fixed if is_hosted(name) => renames.displace(name, name),
            _ => {}
        }
        let new_name = renames.of(name);
        let declaration = match supply {
            Supply::Host if !is_given(name) => {
                self.notes.extend(engine.renaming(name, &new_name));
                return;
            }
            Supply::Host if engine == Engine::Shadertoy => String::new(),
            Supply::Host => format!("uniform {ty} {name};"),
            Supply::Fixed if is_member => {
                self.steps.push(format!("{new_name} = {};", literal(uniform)));
                self.changes.insert(root(name), Becomes::Variable);
                return;
            }
            Supply::Fixed => format!("const {ty} {new_name} = {};", literal(uniform)),
            Supply::Computed(value) => {
                self.prelude.extend((engine == Engine::Glsl).then(|| format!("uniform {ty} {name};")));
                self.steps.push(format!("{new_name} = {value};"));
                format!("{ty} {new_name};")
            }
        };
        let (early, in_place) =
            if is_given(name) { (declaration, String::new()) } else { (String::new(), declaration) };
        self.prelude.extend(Some(early).filter(|early| !early.is_empty()));
        self.changes.insert(name, Becomes::Text(in_place));
    }

    fn declare_samplers(&mut self, source: &'a Source, engine: Engine, renames: &Renames) {
        for Image { sampler, bound } in &source.images {
            let name = renames.of(&sampler.name);
            self.notes.extend(engine.renaming(&sampler.name, &name));
            if is_given(&name) {
                self.prelude.push(format!("uniform {} {name};", sampler.kind));
                self.changes.insert(&sampler.name, Becomes::Text(String::new()));
            }
            if let (Some((file, channel)), Engine::Glsl) = (bound, engine) {
                self.remarks.push(format!("{name} reads {file}: {}, bottom row first.", sampling(channel)));
            }
        }
    }

    /// Shadertoy has four channels, and no other samplers.
    fn wire_channels(&mut self, source: &'a Source, renames: &mut Renames<'a>) -> Result<(), Refusal> {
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
                None if sampler.is_read && (channel != name || sampler.kind != Sampler::IMAGE) => {
                    format!("on Shadertoy, {alias} needs an input of the type {}", sampler.kind)
                }
                None => continue,
            };
            self.remarks.push(format!("Note: {}.", note.replace('`', "")));
            self.notes.push(note);
        }
        Ok(())
    }
}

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
    let array = control.type_name.strip_suffix(']').and_then(|ty| ty.split_once('['));
    match array.and_then(|(element, length)| Some((element, length.parse::<usize>().ok()?))) {
        Some((element, length)) => {
            let items: Vec<_> =
                numbers.chunks(numbers.len() / length).map(|item| value(element, item)).collect();
            format!("{}({})", control.type_name, items.join(", "))
        }
        None => value(&control.type_name, numbers),
    }
}
