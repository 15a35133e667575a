//! The picture that the page shows, as the CPU renderer takes it.

use base64::prelude::{BASE64_STANDARD, Engine};
use screentone::{Inputs, Map, Media, MousePoint, Shader, Texture, Theme};
use serde::{Deserialize, Serialize};

use crate::compile::{self, Settings, Text};
use crate::error::{Error, Result};
use crate::folder::Folder;
use crate::footage;
use crate::kept::Key;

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
    /// The map of a material that is shown alone, as `--map` takes it.
    #[serde(default)]
    map: Option<String>,
    /// What `iDate` is at time 0, as `--date` takes it.
    date: Option<String>,
    /// They are bound in this order, so the last clip or song leads a film.
    images: Vec<Image>,
    /// What a shader with feedback saw of the mouse, step by step.
    #[serde(default)]
    mouse: Vec<PathPoint>,
}

/// A point of `$mouse` in a values file.
#[derive(Clone, Copy, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
struct PathPoint {
    time: f64,
    at: [f64; 2],
    down: bool,
}

/// An image, a clip or a song on a channel.
#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(rename = "BoundImage"))]
struct Image {
    channel: String,
    name: String,
    content: Content,
    filter: Filter,
    wrap: Wrap,
}

/// An image's file comes with the request, and a clip's or a song's is in the store.
#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "lowercase")]
enum Content {
    Base64(String),
    Footage(Key),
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
    /// If it is a transition, these are the two inputs whose clips it joins.
    joins: Option<[String; 2]>,
    /// The seconds that the clips and sounds which its source names last.
    length: Option<f64>,
    /// Whether its inputs show test cards until they are given pictures.
    cards: bool,
}

impl Intake {
    pub fn of(shader: &Shader, cards: bool) -> Self {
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
        Self {
            inputs: inputs.collect(),
            usual: style(None),
            joins: shader.joining_inputs().map(|names| names.map(str::to_owned)),
            length: shader.inputs().length(),
            cards,
        }
    }
}

pub fn sampled(media: Media, filter: Filter, wrap: Wrap) -> Media {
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
    media.with_filter(filter).with_wrap(wrap)
}

impl Image {
    fn open(&self, folder: &Folder) -> Result<Media> {
        let media = match &self.content {
            Content::Base64(text) => {
                let bytes = BASE64_STANDARD.decode(text).map_err(|error| Error::new(error.to_string()))?;
                Texture::read(&self.name, &bytes[..])?.into()
            }
            Content::Footage(key) => footage::open(folder, &self.name, key)?,
        };
        Ok(sampled(media, self.filter, self.wrap))
    }
}

impl Picture {
    /// Binds as the copied command does: with `-i` for a transition that is given a clip, and else with `--texture`.
    fn bind(&self, folder: &Folder, mut shader: Shader) -> Result<Shader> {
        let mut named: Vec<(&str, Media)> = Vec::new();
        for image in &self.images {
            named.push((&image.channel, image.open(folder)?));
        }
        let shown_on = |side: &&str| named.iter().find(|(name, media)| name == side && !media.is_sound());
        let sides = shader.joining_inputs().map(Vec::from).unwrap_or_default();
        let mut joined: Vec<Media> =
            sides.iter().filter_map(shown_on).map(|(_, media)| media.clone()).collect();
        if joined.len() == 2 && joined.iter().any(|media| media.length().is_some()) {
            named.retain(|(name, _)| !sides.contains(name));
        } else {
            joined.clear();
        }
        for (name, media) in &named {
            shader = shader.with_media(name, media)?;
        }
        Ok(if joined.is_empty() { shader } else { shader.with_media_inputs(&joined)? })
    }

    pub fn text(&self) -> &Text {
        &self.text
    }

    pub fn inputs(&self, folder: &Folder) -> Result<Inputs> {
        self.inputs_for(&self.shader(folder)?)
    }

    /// Its shader, with the images bound and the map chosen.
    pub fn shader(&self, folder: &Folder) -> Result<Shader> {
        let shader = self.text.compile(folder)?;
        // The texts come with the request, but images and fonts are read from the disk.
        if compile::revision(&shader) != self.revision {
            return Err(Error::new(
                "A file that the shader reads has changed on disk since this picture was drawn. Run it again first.",
            ));
        }
        let shader = self.bind(folder, shader)?;
        let Some(name) = &self.map else { return Ok(shader) };
        let Some(map) = Map::all().find(|map| map.name() == name) else {
            return Err(Error::new(format!("there is no map named `{name}`")));
        };
        Ok(shader.with_map(map)?)
    }

    /// `shader` is its own, or one that was made from that.
    pub fn inputs_for(&self, shader: &Shader) -> Result<Inputs> {
        let mut inputs = self.settings.inputs(shader)?;
        let path = self.mouse.iter().map(|&PathPoint { time, at, down }| MousePoint { time, at, down });
        inputs.move_mouse(&Vec::from_iter(path))?;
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
