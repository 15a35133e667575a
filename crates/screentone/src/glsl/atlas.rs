//! The textures that text directives bake.

use std::fmt;
use std::io::Write;
use std::sync::Arc;

use screentone_atlas::{self as baker, Font, Kind, Request, Rows, SystemFonts};
use screentone_glsl::{Fault, File, FontName, Text, TextKind};
use screentone_ir::{Channel, Code, Filter, Source, Texture, Wrap};
use serde_json::json;

use super::files::{Files, Refusal};
use super::{MAX_WARNINGS, Part};
use crate::setting::advise;
use crate::{Error, ErrorKind, Shader};

/// The licence of the built-in font. A program that ships with the `text` feature must pass it on.
pub const FONT_NOTICE: &str = baker::FONT_NOTICE;

const MAX_ATLASES: usize = 16;
/// As many as the largest single atlas has.
const MAX_TEXELS: u64 = (Texture::MAX_SIDE as u64).pow(2);

/// The texture of a `@glyph`, `@sdf` or `@tileset` directive. [`Shader::atlas`] gives one.
#[derive(Clone)]
pub struct Atlas {
    name: String,
    texture: Arc<Texture>,
    pub(super) grid: [u32; 2],
    pub(super) count: u32,
    metrics: String,
}

impl Atlas {
    /// The width and height in texels.
    pub fn size(&self) -> (u32, u32) {
        (self.texture.width(), self.texture.height())
    }

    /// Its size, grid, spread, font size and baseline, as one line of JSON.
    pub fn metrics_json(&self) -> &str {
        &self.metrics
    }

    /// Writes it as an RGBA PNG, top row first: white, with the coverage or the distance in alpha.
    pub fn write_png(&self, out: impl Write) -> Result<(), Error> {
        crate::texels::write_png(&self.texture, out)
    }

    fn new(name: &str, request: &Request, baked: baker::Atlas) -> Self {
        let kind = match request.kind {
            Kind::Glyph => "glyph",
            Kind::Sdf => "sdf",
            Kind::Tileset => "tileset",
        };
        // The shortest decimal that gives the same float.
        let short = |number: f32| number.to_string().parse::<serde_json::Number>().ok();
        let metrics = json!({
            "name": name, "kind": kind, "width": baked.texture.width(), "height": baked.texture.height(),
            "aspect": short(baked.aspect()), "grid": baked.grid, "count": baked.count, "cell": baked.cell,
            "spread": short(request.spread).filter(|_| request.kind != Kind::Glyph),
            "em": short(baked.em), "baseline": short(baked.baseline),
        });
        let baker::Atlas { texture, grid, count, .. } = baked;
        Self { name: name.to_owned(), texture: Arc::new(texture), grid, count, metrics: metrics.to_string() }
    }
}

impl fmt::Debug for Atlas {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Atlas({})", self.metrics)
    }
}

/// Text, for GLSL.
impl Shader {
    /// What the text directive of this name baked.
    pub fn atlas(&self, name: &str) -> Result<&Atlas, Error> {
        let atlases = || {
            self.glsl().into_iter().flat_map(|glsl| glsl.parts.iter().rev()).flat_map(|part| &part.atlases)
        };
        atlases().find(|atlas| atlas.name == name).ok_or_else(|| {
            let known = atlases().map(|atlas| atlas.name.as_str());
            Error::new(
                ErrorKind::Input,
                format!("the shader has no text directive named `{name}`; {}", advise(name, known)),
            )
        })
    }
}

impl Part {
    pub(super) fn atlas(&self, name: &str) -> Option<&Atlas> {
        self.atlases.iter().find(|atlas| atlas.name == name)
    }

    pub(super) fn baked_channel(&self, sampler: &str) -> Option<Channel> {
        Some(Channel {
            source: Source::Texture(self.atlas(sampler)?.texture.clone()),
            filter: Filter::LINEAR,
            wrap: Wrap::Clamp,
        })
    }
}

/// Returns the atlases, and `warnings` with theirs added. `grids_read` names those whose grid the shader asks for.
pub(super) fn bake(
    texts: &[Text],
    grids_read: &[&str],
    disk: &mut Files,
    files: &[File],
    mut warnings: Vec<Fault>,
) -> Result<(Vec<Atlas>, Vec<Fault>), Fault> {
    if let Some(text) = texts.get(MAX_ATLASES) {
        return Err(Fault::error(
            Code::Budget,
            text.place.clone(),
            format!("a shader may have {MAX_ATLASES} text directives"),
        ));
    }
    let mut atlases = Vec::new();
    let mut fonts = SystemFonts::new();
    let mut texels = 0;
    for text in texts {
        let refuse = |(code, message): Refusal| Fault::error(code, text.place.clone(), message);
        let reads_grid = grids_read.contains(&text.name.as_str());
        let request = request(text, reads_grid, disk, &files[text.place.file].name).map_err(refuse)?;
        let baked = baker::bake(&request, &mut fonts).map_err(|error| {
            refuse((if error.is_budget() { Code::Budget } else { Code::Input }, error.to_string()))
        })?;
        texels += u64::from(baked.texture.width()) * u64::from(baked.texture.height());
        if texels > MAX_TEXELS {
            return Err(refuse((
                Code::Budget,
                format!("the shader's atlases have more than {MAX_TEXELS} texels together"),
            )));
        }
        let more = baked.warnings.len().checked_sub(MAX_WARNINGS).filter(|&more| more > 0);
        let messages = baked
            .warnings
            .iter()
            .take(MAX_WARNINGS)
            .cloned()
            .chain(more.map(|more| format!("no font has {more} more characters")));
        warnings.extend(messages.map(|message| Fault::warning(Code::Input, text.place.clone(), message)));
        atlases.push(Atlas::new(&text.name, &request, baked));
    }
    Ok((atlases, warnings))
}

fn request(text: &Text, reads_grid: bool, disk: &mut Files, from: &str) -> Result<Request, Refusal> {
    let kind = match text.kind {
        TextKind::Glyph => Kind::Glyph,
        TextKind::Sdf => Kind::Sdf,
        TextKind::Tileset => Kind::Tileset,
    };
    let font = match &text.font {
        None => Font::BuiltIn,
        Some(FontName::Family(family)) => Font::Family(family.clone()),
        Some(FontName::Path(path)) => Font::Data(disk.font(path, from)?),
    };
    let spread = text.spread.unwrap_or(baker::DEFAULT_SPREAD);
    let rows = match text.rows_from_top {
        Some(true) => Rows::FromTop,
        // A shader that does not ask for the grid has its size written in, so that must not change.
        None if reads_grid => Rows::FromBothEnds,
        Some(false) | None => Rows::FromBottom,
    };
    Ok(Request { kind, text: text.text.clone(), spread, font, rows })
}
