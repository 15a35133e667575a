//! The textures that text directives bake.

use std::fmt;
use std::io::Write;
use std::sync::{Mutex, PoisonError};

use screentone_atlas::{GlyphFields, SystemFonts};
use screentone_load::text::suggestion;

use crate::process::PerProcess;
use crate::{Error, ErrorKind, Inputs, Shader};

/// The licence of the built-in font. A program that ships with the `text` feature must pass it on.
pub const FONT_NOTICE: &str = screentone_atlas::FONT_NOTICE;

/// Listing the installed fonts and transforming a glyph are most of the work of baking a title, so both are kept from one
/// text to the next. A bake takes one set out meanwhile, since a server may start a thread for each request.
static KEPT: PerProcess<Mutex<Vec<(SystemFonts, GlyphFields)>>> = PerProcess::new();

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

impl Inputs {
    /// What the text directive of this name says, whether it has been [set](Self::set) or not.
    pub fn text(&self, name: &str) -> Option<&str> {
        self.shader.0.atlases.iter().find(|atlas| atlas.0.name == name).map(|atlas| atlas.0.text.as_str())
    }
}

impl Shader {
    /// The same shader with another text, for which nothing is compiled again.
    pub(crate) fn with_text(&self, name: &str, text: &str) -> Result<Self, Error> {
        if self.0.atlases.iter().all(|atlas| atlas.0.name != name || atlas.0.text == text) {
            return Ok(self.clone());
        }
        let mut project = self.project().clone();
        let kept = || KEPT.get().lock().unwrap_or_else(PoisonError::into_inner);
        let (mut fonts, mut fields) = kept().pop().unwrap_or_default();
        let baked = project.set_text(name, text, &mut fonts, &mut fields);
        kept().push((fonts, fields));
        baked.map_err(|error| Error::new(error.kind(), format!("`{name}` cannot be baked: {error}")))?;
        Ok(self.rebound(project, self.programme().clone()))
    }

    /// What the text directive of this name baked. The [shader of some inputs](Inputs::shader) has their texts.
    pub fn atlas(&self, name: &str) -> Result<&Atlas, Error> {
        let atlases = &self.0.atlases;
        atlases.iter().find(|atlas| atlas.0.name == name).ok_or_else(|| {
            let hint = suggestion(name, atlases.iter().map(|atlas| atlas.0.name.as_str()));
            Error::new(ErrorKind::Input, format!("the shader has no text directive named `{name}`; {hint}"))
        })
    }
}
