//! Gathering a GLSL shader's text, values and images for an engine.

use std::collections::HashSet;

use screentone_export::Engine;
use screentone_export::glsl::{Image, Source, Uniform, write};
use screentone_ir::{Channel, Code, Shape, Texels, Type};

use super::Export;
use crate::glsl::{Glsl, Part};
use crate::texels::write_png;
use crate::{Error, ErrorKind, Inputs};

pub fn export(inputs: &Inputs, glsl: &Glsl, engine: Engine, stem: &str) -> Result<Export, Error> {
    if inputs.shader.has_buffers() {
        let name = inputs.shader.name();
        let engine = engine.title();
        let advice =
            "`html` and `bundle` hold them all, and `import` writes each pass of an export as a file";
        return Err(Error::new(
            ErrorKind::Input,
            format!("`{name}` draws to buffers, and an export to {engine} holds one pass; {advice}"),
        ));
    }
    let period = glsl.period;
    let glsl = glsl.main();
    let mut pass = inputs.shader.0.pipeline.image.clone();
    let mut taken = HashSet::new();
    let mut notes = Vec::new();
    for (sampler, channel) in glsl.samplers.iter().zip(&mut pass.channels) {
        let is_flat =
            |channel: &mut Channel| channel.texture().is_some_and(|texture| texture.shape() == Shape::Flat);
        if channel.take_if(|channel| !is_flat(channel)).is_some() && sampler.is_read {
            notes.push(format!(
                "`{}` reads a cube, a volume or the keyboard, which is not exported",
                sampler.name
            ));
        }
    }
    let images = glsl.samplers.iter().zip(&pass.channels).map(|(sampler, channel)| {
        let read = channel.as_ref().filter(|_| sampler.is_read);
        Image { sampler, bound: read.map(|channel| (file_name(stem, &sampler.name, &mut taken), channel)) }
    });
    let source = Source {
        files: &glsl.files,
        anatomy: &glsl.anatomy,
        pass: &pass,
        uniforms: uniforms(inputs, glsl)?,
        images: images.collect(),
        period,
        size: inputs.size().into(),
    };
    let refuse = |(code, message)| {
        Error::new(if code == Code::Budget { ErrorKind::Budget } else { ErrorKind::Input }, message)
    };
    let mut export = Export::of(write(&source, engine).map_err(refuse)?);
    export.notes.append(&mut notes);
    let bound = source.images.into_iter().filter_map(|image| image.bound);
    for (name, texture) in bound.filter_map(|(name, channel)| Some((name, channel.texture()?))) {
        if matches!(texture.texels(), Texels::Rgba16(_)) {
            export.notes.push(format!("`{name}` has 8 bits a channel, where the texture had 16"));
        }
        let mut png = Vec::new();
        write_png(texture, &mut png)?;
        export.files.push((name, png));
    }
    Ok(export)
}

/// Some file systems ignore case, so two samplers may not share a name in any case.
fn file_name(stem: &str, sampler: &str, taken: &mut HashSet<String>) -> String {
    let mut name = sampler.replace(['[', '.'], "-").replace(']', "");
    while !taken.insert(name.to_lowercase()) {
        name.push('-');
    }
    format!("{stem}-{name}.png")
}

fn uniforms<'a>(inputs: &Inputs, glsl: &'a Part) -> Result<Vec<Uniform<'a>>, Error> {
    let mut unset = inputs.shader.inputs();
    let (width, height) = inputs.size();
    let words = inputs.words();
    let usual = unset.set_size(width, height)?.set_time(inputs.time())?.words();
    let mut end = 0;
    let mut own = inputs.values.iter();
    let uniforms = glsl.uniforms.iter().map(|uniform| {
        let control = &uniform.control;
        let start = end;
        end += control.default.len();
        let number = |&word: &u32| match control.scalar {
            // The shortest decimal that gives the same float.
            Type::F32 => f32::from_bits(word).to_string().parse().unwrap_or_default(),
            Type::I32 => f64::from(word as i32),
            Type::U32 | Type::Bool => f64::from(word),
        };
        let exact = uniform.is_control().then(|| own.next()).flatten().cloned();
        Uniform {
            control,
            provided: uniform.provided.as_ref(),
            numbers: exact.unwrap_or_else(|| words[start..end].iter().map(number).collect()),
            is_set: words[start..end] != usual[start..end],
        }
    });
    Ok(uniforms.collect())
}
