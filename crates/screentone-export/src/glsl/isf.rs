//! What the Interactive Shader Format makes of a GLSL source's uniforms and images.
//!
//! Its hosts declare every input themselves, from the header. They filter linearly and clamp, and some keep images in
//! rectangle textures, which only `IMG_NORM_PIXEL` can read.

use std::collections::{BTreeSet, HashMap};

use screentone_glsl::names::{OURS, Version, classify};
use screentone_ir::Code;
use screentone_load::hosts::isf::HOST;
use screentone_load::{Formula, Sampling, Signal};
use serde_json::{Value, json};

use super::declarations::Becomes;
use super::listing::Listing;
use super::renames::Renames;
use super::supply::{Plan, Supply, on_host};
use super::{ExportError, Image, Source, Uniform, listed, root};
use crate::{Engine, isf};

/// The functions whose first two arguments are a flat image and a place in it, and whose third only chooses a mip level.
const LOOKUPS: [&str; 5] = ["texture", "texture2D", "textureLod", "texture2DLod", "texture2DLodEXT"];

/// Whether it goes from one picture to another, as `progress` says.
pub fn is_transition(source: &Source) -> bool {
    source.inputs.len() >= 2 && source.uniforms.iter().any(|uniform| uniform.control.name == "progress")
}

/// Makes an input of each control and image, and works out the provided uniforms from those of ISF.
pub fn plan<'a>(source: &'a Source, renames: &mut Renames<'a>) -> Result<Plan<'a>, ExportError> {
    let mut plan = Plan::default();
    let (category, usual_names) = match source.inputs.len() {
        0 => ("Generator", &[][..]),
        _ if is_transition(source) => ("Transition", &["startImage", "endImage"][..]),
        _ => ("Filter", &["inputImage"][..]),
    };
    for (sampler, name) in source.inputs.iter().zip(usual_names) {
        renames.replace(sampler, name);
    }
    let mut inputs = Vec::new();
    let mut imported = Vec::new();
    let mut images: Vec<&Image> = source.images.iter().collect();
    images.sort_by_key(|image| source.inputs.iter().position(|name| *name == image.sampler.name));
    for Image { sampler, bound } in images {
        if root(&sampler.name) != sampler.name || !sampler.is_flat() {
            let message = format!(
                "ISF has no place for the sampler `{}`: it takes flat images, each by itself",
                sampler.name
            );
            return Err((Code::Input, message));
        }
        let name = renames.renamed(&sampler.name);
        plan.changes.insert(&sampler.name, Becomes::Text(String::new()));
        match bound {
            Some((file, _)) => imported.push((name, file.clone())),
            None => inputs.push(json!({"NAME": name, "TYPE": "image"})),
        }
    }

    let mouse = renames.names.fresh("mouse");
    let mut reads_mouse = false;
    let mut lost = Vec::new();
    for uniform in source.uniforms.iter().filter(|uniform| !uniform.control.name.starts_with(OURS)) {
        let supply = match uniform.provided {
            Some(provided) if !uniform.is_set && !uniform.is_our_constant() => {
                reads_mouse |= provided.value.iter().any(|formula| formula.reads(Signal::Mouse));
                on_host(&HOST, uniform, provided, source.period, &|term| {
                    other_term(term, source, renames, &mouse)
                })
            }
            Some(_) => None,
            None => control(uniform, renames, &mut inputs),
        };
        if supply.is_none() && !uniform.is_our_constant() {
            lost.push(uniform.control.name.as_str());
        }
        plan.declare(source, uniform, supply.unwrap_or(Supply::Fixed), Engine::Isf, renames);
    }
    if reads_mouse {
        inputs.push(json!({"NAME": mouse, "TYPE": "point2D", "DEFAULT": [0, 0]}));
    }
    if !lost.is_empty() {
        plan.notes
            .push(format!("ISF has no input for these, so they are fixed at their values: {}", listed(lost)));
    }
    plan.header = isf::header(category, inputs, &imported);
    Ok(plan)
}

/// Adds the input for a control, if there is one of its type.
fn control<'a>(uniform: &'a Uniform, renames: &mut Renames<'a>, inputs: &mut Vec<Value>) -> Option<Supply> {
    let name = uniform.control.name.as_str();
    let input_name = Some(renames.renamed(name)).filter(|_| root(name) == name)?;
    inputs.push(isf::input(&input_name, uniform.control, &uniform.numbers)?);
    if uniform.control.type_name != "vec3" {
        return Some(Supply::Host);
    }
    // A colour has four components there.
    renames.displace(name, &format!("{input_name}Rgb"));
    Some(Supply::Computed(format!("{input_name}.rgb")))
}

/// Writes a term that is none of ISF's own uniforms. The pointer is an input, in pixels, with no button.
fn other_term(term: &Formula, source: &Source, renames: &Renames, mouse: &str) -> Option<String> {
    Some(match term {
        Formula::Read { signal: Signal::Mouse, part: part @ 0..=1 } => {
            format!("{mouse}.{}", ["x", "y"][*part])
        }
        Formula::Read { signal: Signal::Mouse, .. } => "0.0".into(),
        Formula::Read { signal: Signal::Date, part: 1 } => "DATE.y - 1.0".into(),
        Formula::Image { part: 2, .. } => "1.0".into(),
        Formula::Image { sampler, part }
            if source.images.iter().any(|image| image.sampler.name == *sampler) =>
        {
            format!("IMG_SIZE({}).{}", renames.renamed(sampler), ["x", "y"][*part])
        }
        Formula::Image { .. } => "0.0".into(),
        _ => return None,
    })
}

/// Turns each plain lookup in a named image into a call of a function that filters and wraps as the source expects.
pub fn rewrite_lookups(source: &Source, listing: &mut Listing, renames: &mut Renames, plan: &mut Plan) {
    let tokens: Vec<usize> = (0..listing.items.len()).filter(|&at| listing.items[at].is_token()).collect();
    let images: HashMap<&str, &Image> =
        source.images.iter().map(|image| (&*image.sampler.name, image)).collect();
    let mut readers: HashMap<&str, String> = HashMap::new();
    for &call in tokens.array_windows::<4>() {
        let [function, open, sampler, comma] = call.map(|at| listing.items[at].original);
        let is_lookup = LOOKUPS.contains(&function) && [open, comma] == ["(", ","];
        let Some((&sampler, image)) = images.get_key_value(sampler).filter(|_| is_lookup) else { continue };
        let reader = readers.entry(sampler).or_insert_with(|| define_reader(image, renames, plan));
        listing.items[call[0]].text = reader.clone().into();
        let has_space = listing.items.get(call[3] + 1).is_some_and(|item| item.original == " ");
        for at in [call[2], call[3]].into_iter().chain(has_space.then_some(call[3] + 1)) {
            listing.items[at].text = "".into();
        }
    }
    let is_unusual =
        |name: &&str| images.get(name).is_some_and(|image| sampling(image) != Sampling::LINEAR_CLAMPED);
    let code = listing.code();
    let is_declared = |at: usize| at > 0 && listing.items[code[at - 1]].original.starts_with("sampler");
    let left = (0..code.len())
        .filter(|&at| !is_declared(at))
        .map(|at| &listing.items[code[at]])
        .filter(|item| !item.text.is_empty());
    let left: BTreeSet<&str> = left.map(|item| item.original).filter(is_unusual).collect();
    if !left.is_empty() {
        plan.notes.push(format!(
            "ISF filters linearly and clamps wherever {} is read other than by a plain `texture`",
            listed(left)
        ));
    }
    let is_new = |word: &&str| {
        matches!(classify(word), Some((_, Version::Es300))) && !["layout", "flat"].contains(word)
    };
    let new_words: BTreeSet<&str> = listing.words().map(|word| &*word.text).filter(is_new).collect();
    if !new_words.is_empty() {
        plan.notes.push(format!(
            "it uses {}, so the VJ program must have OpenGL 3.3 or WebGL 2",
            listed(new_words)
        ));
    }
}

/// How the source would read an image, whether it has one yet or not.
fn sampling(image: &Image) -> Sampling {
    let of_bound =
        image.bound.as_ref().map(|(_, channel)| Sampling { filter: channel.filter, wrap: channel.wrap });
    of_bound.or(image.sampler.vacancy).unwrap_or(Sampling::LINEAR_CLAMPED)
}

/// Adds the function that reads an image to the prelude, and returns its name.
fn define_reader(image: &Image, renames: &mut Renames, plan: &mut Plan) -> String {
    let name = renames.renamed(&image.sampler.name);
    let Sampling { filter, wrap } = sampling(image);
    let [reader, at, level] =
        [&format!("read_{name}"), "at", "level"].map(|wanted| renames.names.fresh(wanted));
    if filter.levels.is_some() && image.bound.is_some() {
        plan.notes.push(format!("ISF has no mipmaps, so `{name}` may shimmer where it is shrunk"));
    }
    let lookup =
        crate::isf::Lookup { image: &name, at: &at, filter, wrap, is_imported: image.bound.is_some() };
    let body = lookup.body(|wanted| renames.names.fresh(wanted));
    plan.prelude.push(format!(
        "vec4 {reader}(vec2 {at}) {{\n{body}}}\nvec4 {reader}(vec2 {at}, float {level}) {{ return {reader}({at}); }}"
    ));
    reader
}
