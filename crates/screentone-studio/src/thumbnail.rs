//! The gallery's pictures. Each is of a shader's saved text, with the values and the images that are kept for it.

use std::time::{Duration, Instant};

use screentone::{Cancel, Format, Inputs, Language, Renderer, Shader, Texture};

use crate::compile::Text;
use crate::document::{Id, is_shared_code};
use crate::error::Result;
use crate::folder::Folder;
use crate::footage;
use crate::kept::{self, Chosen, Image, Keyed};
use crate::picture::sampled;
use crate::shadertoy::{self, Tab};

const THUMBNAIL_SIZE: (u32, u32) = (320, 210);
/// A material is made for a square, and fills any other shape by stretching. Its card crops it instead.
const MATERIAL_SIZE: (u32, u32) = (320, 320);
/// A thumbnail is not of the first frame, because many shaders start from black.
const THUMBNAIL_SECONDS: f64 = 2.0;
const THUMBNAIL_PROGRESS: f64 = 0.45;
const THUMBNAIL_TIMEOUT: Duration = Duration::from_secs(10);
/// With buffers a picture may take every frame before it. So it is smaller, and goes on to each of these shares of
/// the time only while little has been spent.
const BUFFERED_SIZE: (u32, u32) = (160, 105);
const BUFFERED_STAGES: [f64; 7] = [0.0, 0.025, 0.05, 0.125, 0.25, 0.5, 1.0];
const BUFFERED_PATIENCE: Duration = Duration::from_millis(400);
/// The shaders of these hosts change a picture, so with none their cards would all be black.
const FILTER_HOSTS: [&str; 5] = ["isf", "transition", "p5", "comfyui", "ghostty"];
const SAMPLE_SIZE: (u32, u32) = (96, 64);

/// Draws a PNG. It gives `None` for code that is only there to be included, which is no error.
pub fn draw(folder: &Folder, id: Id, cancel: &Cancel) -> Result<Option<Vec<u8>>> {
    let inputs = match id {
        Id::File(name) if shadertoy::is_json(&name) => {
            let shader = shadertoy::compile(folder, &name)?;
            kept_inputs(folder, &Id::Tab(Tab::main(folder, &name, None)?), shader)
        }
        id => {
            let text = Text { source: id.saved(folder)?.source, id, others: Vec::new() };
            let compiled = text.compile(folder);
            if compiled.is_err() && text.id.file().is_some_and(|name| is_shared_code(name, &text.source)) {
                return Ok(None);
            }
            kept_inputs(folder, &text.id, compiled?)
        }
    };
    render(inputs, cancel).map(Some)
}

fn render(mut inputs: Inputs, cancel: &Cancel) -> Result<Vec<u8>> {
    let shader = inputs.shader();
    let (width, height) = if shader.has_buffers() {
        BUFFERED_SIZE
    } else if shader.language() == Language::Material {
        MATERIAL_SIZE
    } else {
        THUMBNAIL_SIZE
    };
    let stages: &[f64] = if shader.has_buffers() { &BUFFERED_STAGES } else { &[1.0] };
    let mut renderer =
        Renderer::builder(shader).threads(1).timeout(THUMBNAIL_TIMEOUT).cancel(cancel).build()?;
    let mut png = Vec::new();
    let start = Instant::now();
    for share in stages {
        png.clear();
        inputs.set_size(width, height)?.set_time(share * THUMBNAIL_SECONDS)?;
        renderer.write(&inputs, Format::Png, &mut png)?;
        if start.elapsed() > BUFFERED_PATIENCE {
            break;
        }
    }
    Ok(png)
}

/// Gives a shader the images and the values that are kept for it. What cannot be read, or does not suit the saved text,
/// is left out here, since the page reports it when the shader is opened.
fn kept_inputs(folder: &Folder, id: &Id, mut shader: Shader) -> Inputs {
    let Ok(kept) = kept::read(folder, id) else { return shader.inputs() };
    for (channel, image) in &kept.images {
        if let Ok(bound) = bind(folder, &shader, channel, image) {
            shader = bound;
        }
    }
    // A preset has its test cards.
    let filled = if matches!(id, Id::Preset(_)) { None } else { with_samples(&shader) };
    let mut inputs = filled.unwrap_or(shader.clone()).inputs();
    if shader.is_transition() {
        // At its default, a transition would show only its first picture.
        let _ = inputs.set("progress", THUMBNAIL_PROGRESS);
    }
    for (name, chosen) in &kept.values {
        if let Some(numbers) = shown_value(&shader, name, chosen) {
            let _ = inputs.set(name, &numbers[..]);
        } else if let Some(text) = chosen.text.as_deref().filter(|_| inputs.text(name).is_some()) {
            let _ = inputs.set(name, text);
        }
    }
    inputs
}

/// Gives each free input of a filter or a material a chequered gradient, warm and cool in turn.
fn with_samples(shader: &Shader) -> Option<Shader> {
    let is_filter = shader.host().is_some_and(|host| FILTER_HOSTS.contains(&host.name()));
    if !is_filter && shader.language() != Language::Material {
        return None;
    }
    let (width, height) = SAMPLE_SIZE;
    let sample = |input: usize| {
        let texel = |at: u32| {
            let (x, y) = (at % width, at / width);
            let strong = if (x ^ y) & 16 == 0 { 240 } else { 170 };
            let (across, down) = (2 * x as u8, 2 * y as u8);
            if input.is_multiple_of(2) { [strong, across, down, 255] } else { [down, across, strong, 255] }
        };
        Texture::from_rgba(width, height, &Vec::from_iter((0..width * height).flat_map(texel))).ok()
    };
    let samples: Option<Vec<Texture>> = (0..shader.free_inputs().count()).map(sample).collect();
    shader.with_inputs(&samples?).ok()
}

fn bind(folder: &Folder, shader: &Shader, channel: &str, image: &Keyed<Image>) -> Result<Shader> {
    let Image { name, filter, wrap, footage } = &image.facts;
    let media = match footage {
        Some(_) => footage::open(folder, name, &image.key)?,
        None => Texture::read(name, &kept::image(folder, &image.key)?[..])?.into(),
    };
    Ok(shader.with_media(channel, &sampled(media, *filter, *wrap))?)
}

/// As on the page, a value that the user has set is clamped to its range, and one that playing has left is not.
fn shown_value(shader: &Shader, name: &str, chosen: &Chosen) -> Option<Vec<f64>> {
    let mut controls = shader.controls().iter();
    let control = controls.find(|control| control.name() == name && control.type_name() == chosen.r#type)?;
    if !chosen.is_played
        && let Some(range) = control.range()
    {
        return Some(
            chosen.numbers.iter().map(|number| number.max(*range.start()).min(*range.end())).collect(),
        );
    }
    Some(chosen.numbers.clone())
}
