//! Baking the textures of text directives.

use std::sync::Arc;

use screentone_atlas::{
    self as baker, Align, Font, Fonts, GlyphFields, Kind, Request, Rows, Typesetting, VerticalAlign,
};
use screentone_glsl::{self as compiler, File, FontName, Place, Text, TextAlign, TextKind, TextValign};
use screentone_ir::{Code, Source, Texture};
use serde_json::json;

use super::{at, locate};
use crate::hosts::screentone::{GRID_SUFFIX, uniform_of};
use crate::project::MAX_WARNINGS;
use crate::{Atlas, Binding, Error, ErrorKind, Files, Project, Purpose};

const MAX_ATLASES: usize = 16;
/// A pass's atlases together may have as many texels as the largest single one.
const MAX_TEXELS: u64 = (Texture::MAX_SIDE as u64).pow(2);
const MAX_FONT_BYTES: usize = 256 << 20;

/// A text directive, with all that is needed to bake it again with another text.
#[derive(Debug)]
pub struct Directive {
    name: String,
    /// It has the text that the source gives.
    request: Request,
    /// The file that the directive is in, and its place there as if that were the only file.
    file: File,
    place: Place,
}

/// Bakes the texts of a shader. `sources` are the files that it was compiled from.
pub fn bake(
    shader: &compiler::Shader,
    sources: &[File],
    files: &mut dyn Files,
) -> Result<Vec<Atlas>, compiler::Diagnostic> {
    if let Some(text) = shader.texts.get(MAX_ATLASES) {
        let message = format!("a shader may have {MAX_ATLASES} text directives");
        return Err(compiler::Diagnostic::error(Code::Budget, text.place.clone(), message));
    }
    let mut atlases = Vec::new();
    // The source's own text is baked as one that is set would be, so that the two give the same bytes.
    let mut kept = GlyphFields::default();
    for text in &shader.texts {
        let refuse = |error| at(&text.place, &error);
        let file = sources[text.place.file].clone();
        let font = font(text, files, &file.name).map_err(refuse)?;
        let request = request(text, font, reads_grid(shader, &text.name));
        let mut place = text.place.clone();
        place.file = 0;
        let directive = Arc::new(Directive { name: text.name.clone(), request, file, place });
        atlases.push(directive.bake(&text.text, files.fonts(), &mut kept).map_err(refuse)?);
        validate_texels(&atlases).map_err(refuse)?;
    }
    Ok(atlases)
}

fn validate_texels(atlases: &[Atlas]) -> Result<(), Error> {
    let texels = |atlas: &Atlas| u64::from(atlas.texture.width()) * u64::from(atlas.texture.height());
    if atlases.iter().map(texels).sum::<u64>() <= MAX_TEXELS {
        return Ok(());
    }
    let message = format!("the shader's atlases have more than {MAX_TEXELS} texels together");
    Err(Error::new(ErrorKind::Budget, message))
}

impl Directive {
    /// The text that the source gives.
    pub fn default_text(&self) -> &str {
        &self.request.text
    }

    /// The lines that it would draw for a text, before any wrapping. They have no control character but tabs.
    pub fn lines(&self, text: &str) -> Vec<String> {
        Request::new(self.request.kind, text).lines()
    }

    fn bake(
        self: &Arc<Self>,
        text: &str,
        fonts: &mut dyn Fonts,
        kept: &mut GlyphFields,
    ) -> Result<Atlas, Error> {
        let request = Request { text: text.to_owned(), ..self.request.clone() };
        let baked = baker::bake_with(&request, fonts, Some(kept)).map_err(|error| {
            Error::new(
                if error.is_budget() { ErrorKind::Budget } else { ErrorKind::Input },
                error.to_string(),
            )
        })?;
        let mut messages: Vec<String> = baked.warnings.iter().take(MAX_WARNINGS).cloned().collect();
        if baked.warnings.len() > MAX_WARNINGS {
            messages.push(format!("no font has {} more characters", baked.warnings.len() - MAX_WARNINGS));
        }
        let warning = |message| {
            let warning = compiler::Diagnostic::warning(Code::Input, self.place.clone(), message);
            locate(warning, std::slice::from_ref(&self.file))
        };
        Ok(Atlas {
            name: self.name.clone(),
            metrics: metrics(&self.name, request.kind, &baked),
            text: request.text,
            texture: Arc::new(baked.texture),
            grid: baked.grid,
            count: baked.count,
            extent: baked.extent,
            warnings: messages.into_iter().map(warning).collect(),
            directive: self.clone(),
        })
    }
}

impl Project {
    /// Bakes another text for the directives of this name, in every pass. The programs stay as they are, and so does a
    /// picture that has been bound in the place of an atlas.
    pub fn set_text(
        &mut self,
        name: &str,
        text: &str,
        fonts: &mut dyn Fonts,
        kept: &mut GlyphFields,
    ) -> Result<(), Error> {
        // Passes that include one file each have its directive, and can share its atlas.
        let mut last: Option<Atlas> = None;
        for (pass, drawn) in self.passes.iter_mut().zip(self.pipeline.passes_mut()) {
            let Some(atlas) = pass.atlases.iter_mut().find(|atlas| atlas.name == name) else { continue };
            let shared = last.filter(|last| last.directive.request == atlas.directive.request);
            let is_of_directive = |other: &Atlas| Arc::ptr_eq(&other.directive, &atlas.directive);
            // The lock is never waited for, since in a forked copy its holder may be gone.
            let latest = || {
                let all = self.latest_atlases.try_lock().ok()?;
                all.iter().find(|other| is_of_directive(other) && other.text == text).cloned()
            };
            let baked = match shared.or_else(latest) {
                Some(baked) => baked,
                None => atlas.directive.bake(text, fonts, kept)?,
            };
            if let Ok(mut all) = self.latest_atlases.try_lock() {
                all.retain(|other| !Arc::ptr_eq(&other.directive, &baked.directive));
                all.push(baked.clone());
            }
            let old = std::mem::replace(atlas, baked.clone());
            for channel in drawn.channels.iter_mut().flatten() {
                if matches!(&channel.source, Source::Texture(texture) if Arc::ptr_eq(texture, &old.texture)) {
                    channel.source = Source::Texture(baked.texture.clone());
                }
            }
            for uniform in &mut pass.uniforms {
                if let Binding::Provided(provided) = &mut uniform.binding
                    && !provided.is_portable
                    && let Some(new) = uniform_of(&baked, &provided.name)
                {
                    *provided = new;
                }
            }
            validate_texels(&pass.atlases)?;
            last = Some(baked);
        }
        match &mut self.sound {
            Some(Ok(sound)) => Arc::make_mut(sound).set_text(name, text, fonts, kept),
            _ => Ok(()),
        }
    }
}

/// Whether the shader asks for the columns and rows of an atlas.
fn reads_grid(shader: &compiler::Shader, atlas: &str) -> bool {
    let name = format!("{atlas}{GRID_SUFFIX}");
    let is_grid = |uniform: &compiler::Uniform| uniform.control.name == name && !uniform.is_own;
    let position = shader.uniforms.iter().position(is_grid);
    position.is_some_and(|position| screentone_emit::uniforms_read(&shader.program)[position])
}

fn font(text: &Text, files: &mut dyn Files, from: &str) -> Result<Font, Error> {
    match &text.font {
        None => Ok(Font::BuiltIn),
        Some(FontName::Family(family)) => Ok(Font::Family(family.clone())),
        Some(FontName::Path(path)) => {
            let name = files.find(path, from, Purpose::Font).map_err(|error| {
                if path.contains(['.', '/']) {
                    return error;
                }
                Error::new(error.kind(), format!("{error}; the name of a family needs quotes"))
            })?;
            files.bytes(&name, MAX_FONT_BYTES).map(|bytes| Font::Data(bytes.into()))
        }
    }
}

fn request(text: &Text, font: Font, reads_grid: bool) -> Request {
    let kind = match text.kind {
        TextKind::Glyph => Kind::Glyph,
        TextKind::Sdf => Kind::Sdf,
        TextKind::Tileset => Kind::Tileset,
    };
    let rows = match text.rows_from_top {
        Some(true) => Rows::FromTop,
        // A shader that does not ask for the grid has its size written in, so that must not change.
        None if reads_grid => Rows::FromBothEnds,
        Some(false) | None => Rows::FromBottom,
    };
    Request {
        kind,
        text: text.text.clone(),
        spread: text.spread.unwrap_or(baker::DEFAULT_SPREAD),
        font,
        rows,
        typesetting: typesetting(text),
    }
}

fn typesetting(text: &Text) -> Typesetting {
    let usual = Typesetting::default();
    let align = text.options.align.map_or(usual.align, |align| match align {
        TextAlign::Left => Align::Left,
        TextAlign::Centre => Align::Centre,
        TextAlign::Right => Align::Right,
        TextAlign::Start => Align::Start,
        TextAlign::End => Align::End,
    });
    let vertical_align = text.options.valign.map_or(usual.vertical_align, |valign| match valign {
        TextValign::Top => VerticalAlign::Top,
        TextValign::Middle => VerticalAlign::Middle,
        TextValign::Bottom => VerticalAlign::Bottom,
    });
    let leading = text.options.leading.unwrap_or(usual.leading);
    Typesetting { sides: text.options.sides, size: text.options.size, leading, align, vertical_align }
}

fn metrics(name: &str, kind: Kind, baked: &baker::Atlas) -> String {
    let kind = match kind {
        Kind::Glyph => "glyph",
        Kind::Sdf => "sdf",
        Kind::Tileset => "tileset",
    };
    // Each float is written as the shortest decimal that gives it back.
    let short = |number: f32| number.to_string().parse::<serde_json::Number>().ok();
    let metrics = json!({
        "name": name, "kind": kind, "width": baked.texture.width(), "height": baked.texture.height(),
        "aspect": short(baked.aspect()), "grid": baked.grid, "count": baked.count, "cell": baked.cell,
        "spread": baked.spread.and_then(short),
        "em": short(baked.em), "baseline": short(baked.baseline), "lines": baked.lines,
    });
    metrics.to_string()
}
