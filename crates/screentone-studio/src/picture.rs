//! The picture that the page shows, as the CPU renderer takes it.

use base64::prelude::{BASE64_STANDARD, Engine};
use screentone::{Inputs, Shader, Texture, Theme};
use serde::{Deserialize, Serialize};

use crate::compile::{self, Settings, Text};
use crate::error::{Error, Result};
use crate::folder::Folder;

/// All that decides the picture, so that the server can draw it again.
#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Picture {
    #[serde(flatten)]
    text: Text,
    #[serde(flatten)]
    settings: Settings,
    /// The revision from the shader's report. A picture whose files have changed since then is refused.
    revision: String,
    size: (u32, u32),
    theme: String,
    /// What `iDate` is at time 0, as `--date` takes it.
    date: Option<String>,
    images: Vec<Image>,
}

/// An image on a channel. Its file comes with the request.
#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(rename = "BoundImage"))]
struct Image {
    channel: String,
    name: String,
    base64: String,
    filter: Filter,
    wrap: Wrap,
}

/// How an image is read between its texels.
#[derive(Clone, Copy, Deserialize, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "lowercase")]
pub enum Filter {
    Nearest,
    Linear,
    Mipmap,
}

/// What lies outside an image.
#[derive(Clone, Copy, Deserialize, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "lowercase")]
pub enum Wrap {
    Clamp,
    Repeat,
    Mirror,
}

/// How an image is sampled.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Style {
    filter: Filter,
    wrap: Wrap,
}

/// Where a shader's host puts the pictures that it is given, and how it samples them.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Intake {
    /// The samplers that wait for a picture, in the host's order.
    inputs: Vec<(String, Style)>,
    /// How any other sampler reads a picture. It is also what `--texture` does with no `--filter` or `--wrap`.
    usual: Style,
}

impl Intake {
    pub fn of(shader: &Shader) -> Self {
        let style = |input| {
            let (filter, wrap) = shader.sampling(input);
            let filter = match filter {
                screentone::Filter::Nearest => Filter::Nearest,
                screentone::Filter::Linear => Filter::Linear,
                _ => Filter::Mipmap,
            };
            let wrap = match wrap {
                screentone::Wrap::Clamp => Wrap::Clamp,
                screentone::Wrap::Mirror => Wrap::Mirror,
                _ => Wrap::Repeat,
            };
            Style { filter, wrap }
        };
        let inputs = shader.free_inputs().map(|name| (name.to_owned(), style(Some(name))));
        Self { inputs: inputs.collect(), usual: style(None) }
    }
}

/// Decodes an image that the user has dropped.
pub fn read_texture(name: &str, bytes: &[u8], filter: Filter, wrap: Wrap) -> Result<Texture> {
    let filter = match filter {
        Filter::Nearest => screentone::Filter::Nearest,
        Filter::Linear => screentone::Filter::Linear,
        Filter::Mipmap => screentone::Filter::Mipmap,
    };
    let wrap = match wrap {
        Wrap::Clamp => screentone::Wrap::Clamp,
        Wrap::Repeat => screentone::Wrap::Repeat,
        Wrap::Mirror => screentone::Wrap::Mirror,
    };
    Ok(Texture::read(name, bytes)?.with_filter(filter).with_wrap(wrap))
}

impl Image {
    fn bind(&self, shader: &Shader) -> Result<Shader> {
        let bytes = BASE64_STANDARD.decode(&self.base64).map_err(|error| Error::new(error.to_string()))?;
        let texture = read_texture(&self.name, &bytes, self.filter, self.wrap)?;
        Ok(shader.with_texture(&self.channel, &texture)?)
    }
}

impl Picture {
    pub fn inputs(&self, folder: &Folder) -> Result<Inputs> {
        let mut shader = self.text.compile(folder)?;
        // The texts come with the request, but images and fonts are read from the disk.
        if compile::revision(&shader) != self.revision {
            return Err(Error::new(
                "A file that the shader reads has changed on disk since this picture was drawn. Run it again first.",
            ));
        }
        for image in &self.images {
            shader = image.bind(&shader)?;
        }
        let mut inputs = self.settings.inputs(&shader)?;
        let Some(theme) = Theme::all().find(|theme| theme.name() == self.theme) else {
            return Err(Error::new(format!("there is no theme named `{}`", self.theme)));
        };
        inputs.set_size(self.size.0, self.size.1)?.set_theme(theme);
        if let Some(date) = &self.date {
            inputs.set_date(date.parse()?);
        }
        Ok(inputs)
    }
}
