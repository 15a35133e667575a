//! Gathering a GLSL shader's text, values and images for an engine.

use std::collections::HashSet;

use screentone_export::Engine;
use screentone_export::glsl::{Image, Source, Uniform, write};
use screentone_ir::{Channel, Code, Shape, Type};
use screentone_load::glsl::Unit;
use screentone_load::{Binding, Formula, Signal};

use super::{Export, file_name};
use crate::{Error, ErrorKind, Inputs};

/// Exports a shader of one pass, with its images as PNG files. `unit` is that of the main source.
pub fn export(inputs: &Inputs, unit: &Unit, engine: Engine, stem: &str) -> Result<Export, Error> {
    if inputs.shader.has_buffers() {
        let name = inputs.shader.name();
        let engine = engine.title();
        let hint = "`html` and `bundle` hold them all, and `import` writes each pass of an export as a file";
        let message = format!("`{name}` draws to buffers, and an export to {engine} holds one pass; {hint}");
        return Err(Error::new(ErrorKind::Input, message));
    }
    let samplers = &inputs.shader.project().passes[0].samplers;
    let mut pass = inputs.shown()?.pipeline.image.clone();
    let mut notes = Vec::new();
    for (sampler, channel) in samplers.iter().zip(&mut pass.channels) {
        let is_flat =
            |channel: &mut Channel| channel.texture().is_some_and(|texture| texture.shape() == Shape::Flat);
        if channel.take_if(|channel| !is_flat(channel)).is_some() && sampler.is_read {
            notes.push(format!(
                "`{}` reads a cube, a volume or the keyboard, which is not exported",
                sampler.name
            ));
        }
    }
    let mut taken = HashSet::new();
    let images = samplers.iter().zip(&pass.channels).map(|(sampler, channel)| {
        let bound = match channel {
            Some(channel) if sampler.is_read => Some((file_name(stem, &sampler.name, &mut taken), channel)),
            _ => None,
        };
        Image { sampler, bound }
    });
    let texts = set_texts(inputs);
    let source = Source {
        files: &unit.files,
        anatomy: &unit.anatomy,
        given: &unit.given,
        inputs: inputs.shader.free_inputs().collect(),
        pass: &pass,
        uniforms: uniforms(inputs)?,
        images: images.collect(),
        texts: &texts,
        period: inputs.shader.period(),
        size: inputs.size().into(),
    };
    let refuse = |(code, message)| {
        Error::new(if code == Code::Budget { ErrorKind::Budget } else { ErrorKind::Input }, message)
    };
    let mut export = Export::from_written(write(&source, engine).map_err(refuse)?);
    export.notes.append(&mut notes);
    export.add_images(source.images.into_iter().filter_map(|image| image.bound))?;
    Ok(export)
}

/// The lines of each text that is not what the source says.
#[cfg(feature = "text")]
fn set_texts(inputs: &Inputs) -> Vec<(&str, Vec<String>)> {
    let atlases = inputs.shader.project().passes[0].atlases.iter();
    let set = atlases.filter(|atlas| atlas.text != atlas.directive.default_text());
    set.map(|atlas| (atlas.name.as_str(), atlas.directive.lines(&atlas.text))).collect()
}

#[cfg(not(feature = "text"))]
fn set_texts(_: &Inputs) -> Vec<(&str, Vec<String>)> {
    Vec::new()
}

fn uniforms(inputs: &Inputs) -> Result<Vec<Uniform<'_>>, Error> {
    // A uniform counts as set if it differs from what it would be at the same size and time.
    let mut unset = inputs.shader.inputs();
    let (width, height) = inputs.size();
    let usual = unset.set_size(width, height)?.set_time(inputs.time())?.shown()?;
    let moment = inputs.shown()?;
    let unless_live = |term: &Formula| match term {
        Formula::Read { signal: Signal::Size | Signal::Time | Signal::Date, .. } => None,
        _ => moment.known(0, term).map(Formula::from),
    };

    let mut uniforms = Vec::new();
    for uniform in &inputs.shader.project().passes[0].uniforms {
        let control = &uniform.declared;
        let as_seen = |numbers: Vec<f64>| {
            Vec::from_iter(numbers.into_iter().map(|number| narrowed(number, control.scalar)))
        };
        let exact = moment.numbers(0, uniform);
        let seen = as_seen(exact.clone());
        let provided = uniform.provided();
        uniforms.push(Uniform {
            control,
            provided,
            formulas: provided
                .map_or(Vec::new(), |provided| moment.formulas(provided, exact.len(), &unless_live)),
            is_set: seen != as_seen(usual.numbers(0, uniform)),
            numbers: if matches!(uniform.binding, Binding::Control(_)) { exact } else { seen },
        });
    }
    Ok(uniforms)
}

/// The number that a shader sees. For a float it is the shortest decimal that gives the same bits.
fn narrowed(number: f64, scalar: Type) -> f64 {
    match scalar {
        Type::F32 => (number as f32 + 0.0).to_string().parse().unwrap_or_default(),
        Type::I32 => f64::from(number as i32),
        Type::U32 => f64::from(number as u32),
        Type::Bool => f64::from(number != 0.0),
    }
}
