//! The picture that the page shows, as the CPU renderer takes it, and thumbnails.

use std::time::{Duration, Instant};

use base64::prelude::{BASE64_STANDARD, Engine};
use screentone::{Cancel, Filter, Format, Inputs, Language, Renderer, Shader, Texture, Theme, Wrap};
use serde::Deserialize;

use crate::compile::{self, Settings, Text};
use crate::document::{Id, is_shared_code};
use crate::folder::Folder;
use crate::refusal::{Refusal, Result};
use crate::shadertoy;

const THUMBNAIL_SIZE: (u32, u32) = (320, 210);
/// A material is made for a square, and fills any other shape by stretching. Its card crops it instead.
const MATERIAL_SIZE: (u32, u32) = (320, 320);
/// Many shaders start from black.
const THUMBNAIL_SECONDS: f64 = 2.0;
const THUMBNAIL_TIMEOUT: Duration = Duration::from_secs(10);
/// With buffers a picture may take every frame before it. So it is smaller, and goes on to each of these shares of
/// the time only while little has been spent.
const BUFFERED_SIZE: (u32, u32) = (160, 105);
const BUFFERED_STAGES: [f64; 7] = [0.0, 0.025, 0.05, 0.125, 0.25, 0.5, 1.0];
const BUFFERED_PATIENCE: Duration = Duration::from_millis(400);

#[derive(Deserialize)]
pub struct Picture {
    #[serde(flatten)]
    text: Text,
    #[serde(flatten)]
    settings: Settings,
    /// That of the shader which the page shows.
    revision: String,
    size: (u32, u32),
    theme: String,
    /// What `iDate` is at time 0.
    date: Option<String>,
    images: Vec<Image>,
}

#[derive(Deserialize)]
struct Image {
    channel: String,
    name: String,
    base64: String,
    filter: String,
    wrap: String,
}

pub fn choose<T>(name: &str, choices: impl IntoIterator<Item = (&'static str, T)>) -> Result<T> {
    let chosen = choices.into_iter().find(|&(known, _)| known == name);
    chosen.map(|(_, choice)| choice).ok_or_else(|| Refusal::new(format!("there is no choice named `{name}`")))
}

impl Image {
    fn bind(&self, shader: &Shader) -> Result<Shader> {
        let bytes = BASE64_STANDARD.decode(&self.base64).map_err(|error| Refusal::new(error.to_string()))?;
        let filters = [("nearest", Filter::Nearest), ("linear", Filter::Linear), ("mipmap", Filter::Mipmap)];
        let wraps = [("clamp", Wrap::Clamp), ("repeat", Wrap::Repeat), ("mirror", Wrap::Mirror)];
        let texture = Texture::read(&self.name, &bytes[..])?;
        let texture =
            texture.with_filter(choose(&self.filter, filters)?).with_wrap(choose(&self.wrap, wraps)?);
        Ok(shader.with_texture(&self.channel, &texture)?)
    }
}

impl Picture {
    pub fn inputs(&self, folder: &Folder) -> Result<Inputs> {
        let shader = self.text.compile(folder)?;
        // The texts come with the request, but images and fonts are read from the disk.
        if compile::revision(&shader) != self.revision {
            return Err(Refusal::new(
                "A file that the shader reads has changed on disk since this picture was drawn. Run it again first.",
            ));
        }
        let shader = self.images.iter().try_fold(shader, |shader, image| image.bind(&shader))?;
        let mut inputs = self.settings.inputs(&shader)?;
        let theme = choose(&self.theme, Theme::all().map(|theme| (theme.name(), theme)))?;
        inputs.set_size(self.size.0, self.size.1)?.set_theme(theme);
        if let Some(date) = &self.date {
            inputs.set_date(date.parse()?);
        }
        Ok(inputs)
    }
}

/// `None` for code that is only there to be included.
pub fn thumbnail(folder: &Folder, id: Id, cancel: &Cancel) -> Result<Option<Vec<u8>>> {
    let shader = match id {
        Id::File(name) if shadertoy::is_json(&name) => shadertoy::compile(folder, &name)?,
        id => {
            let text = Text { source: id.saved(folder)?.source, id, others: Vec::new() };
            let compiled = text.compile(folder);
            if compiled.is_err() && text.id.file().is_some_and(|name| is_shared_code(name, &text.source)) {
                return Ok(None);
            }
            compiled?
        }
    };
    let ((width, height), stages) = if shader.has_buffers() {
        (BUFFERED_SIZE, &BUFFERED_STAGES[..])
    } else if shader.language() == Language::Material {
        (MATERIAL_SIZE, &[1.0][..])
    } else {
        (THUMBNAIL_SIZE, &[1.0][..])
    };
    let mut renderer =
        Renderer::builder(&shader).threads(1).timeout(THUMBNAIL_TIMEOUT).cancel(cancel).build()?;
    let (mut inputs, mut png, start) = (shader.inputs(), Vec::new(), Instant::now());
    for share in stages {
        png.clear();
        inputs.set_size(width, height)?.set_time(share * THUMBNAIL_SECONDS)?;
        renderer.write(&inputs, Format::Png, &mut png)?;
        if start.elapsed() > BUFFERED_PATIENCE {
            break;
        }
    }
    Ok(Some(png))
}
