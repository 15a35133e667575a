//! The textures that text directives bake.

use std::fmt;
use std::io::Write;

use screentone_load::text::suggestion;

use crate::{Error, ErrorKind, Shader};

/// The licence of the built-in font. A program that ships with the `text` feature must pass it on.
pub const FONT_NOTICE: &str = screentone_atlas::FONT_NOTICE;

/// The texture of a `@glyph`, `@sdf` or `@tileset` directive. [`Shader::atlas`] gives one.
#[derive(Clone)]
pub struct Atlas(pub(crate) screentone_load::Atlas);

impl Atlas {
    /// The width and height in texels.
    pub fn size(&self) -> (u32, u32) {
        (self.0.texture.width(), self.0.texture.height())
    }

    /// Its size, grid, spread, font size and baseline, as one line of JSON.
    pub fn metrics_json(&self) -> &str {
        &self.0.metrics
    }

    /// Writes it as an RGBA PNG, top row first: white, with the coverage or the distance in alpha.
    pub fn write_png(&self, out: impl Write) -> Result<(), Error> {
        crate::texels::write_png(&self.0.texture, out)
    }
}

impl fmt::Debug for Atlas {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Atlas({})", self.0.metrics)
    }
}

impl Shader {
    /// What the text directive of this name baked.
    pub fn atlas(&self, name: &str) -> Result<&Atlas, Error> {
        let atlases = &self.0.atlases;
        atlases.iter().find(|atlas| atlas.0.name == name).ok_or_else(|| {
            let hint = suggestion(name, atlases.iter().map(|atlas| atlas.0.name.as_str()));
            Error::new(ErrorKind::Input, format!("the shader has no text directive named `{name}`; {hint}"))
        })
    }
}
