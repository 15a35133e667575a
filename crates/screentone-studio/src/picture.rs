//! The picture that the page shows, as the CPU renderer takes it.

use base64::prelude::{BASE64_STANDARD, Engine};
use screentone::{Filter, Inputs, Shader, Texture, Theme, Wrap};
use serde::Deserialize;

use crate::compile::{self, Settings, Text};
use crate::folder::Folder;
use crate::refusal::{Refusal, Result};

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

/// An image that the user has dropped, with the page's words for how it is sampled.
pub fn read_texture(name: &str, bytes: &[u8], filter: &str, wrap: &str) -> Result<Texture> {
    let filters = [("nearest", Filter::Nearest), ("linear", Filter::Linear), ("mipmap", Filter::Mipmap)];
    let wraps = [("clamp", Wrap::Clamp), ("repeat", Wrap::Repeat), ("mirror", Wrap::Mirror)];
    Ok(Texture::read(name, bytes)?.with_filter(choose(filter, filters)?).with_wrap(choose(wrap, wraps)?))
}

impl Image {
    fn bind(&self, shader: &Shader) -> Result<Shader> {
        let bytes = BASE64_STANDARD.decode(&self.base64).map_err(|error| Refusal::new(error.to_string()))?;
        let texture = read_texture(&self.name, &bytes, &self.filter, &self.wrap)?;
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
