//! Baking the textures of text directives.

use std::sync::Arc;

use screentone_atlas::{self as baker, Font, Kind, Request, Rows};
use screentone_glsl::{self as compiler, File, FontName, Text, TextKind};
use screentone_ir::{Code, Texture};
use serde_json::json;

use super::at;
use crate::hosts::screentone::GRID_SUFFIX;
use crate::project::MAX_WARNINGS;
use crate::{Atlas, Error, Files, Purpose};

const MAX_ATLASES: usize = 16;
/// A pass's atlases together may have as many texels as the largest single one.
const MAX_TEXELS: u64 = (Texture::MAX_SIDE as u64).pow(2);
const MAX_FONT_BYTES: usize = 256 << 20;

/// Bakes the texts of a shader, and adds to its warnings. `sources` are the files that it was compiled from.
pub fn bake(
    shader: &mut compiler::Shader,
    sources: &[File],
    files: &mut dyn Files,
) -> Result<Vec<Atlas>, compiler::Diagnostic> {
    if let Some(text) = shader.texts.get(MAX_ATLASES) {
        let message = format!("a shader may have {MAX_ATLASES} text directives");
        return Err(compiler::Diagnostic::error(Code::Budget, text.place.clone(), message));
    }
    let mut atlases = Vec::new();
    let mut texels = 0;
    for text in &shader.texts {
        let refuse = |code, message: String| compiler::Diagnostic::error(code, text.place.clone(), message);
        let font =
            font(text, files, &sources[text.place.file].name).map_err(|error| at(&text.place, &error))?;
        let request = request(text, font, reads_grid(shader, &text.name));
        let baked = baker::bake(&request, files.fonts()).map_err(|error| {
            refuse(if error.is_budget() { Code::Budget } else { Code::Input }, error.to_string())
        })?;
        texels += u64::from(baked.texture.width()) * u64::from(baked.texture.height());
        if texels > MAX_TEXELS {
            let message = format!("the shader's atlases have more than {MAX_TEXELS} texels together");
            return Err(refuse(Code::Budget, message));
        }

        let mut messages: Vec<String> = baked.warnings.iter().take(MAX_WARNINGS).cloned().collect();
        if baked.warnings.len() > MAX_WARNINGS {
            messages.push(format!("no font has {} more characters", baked.warnings.len() - MAX_WARNINGS));
        }
        for message in messages {
            shader.warnings.push(compiler::Diagnostic::warning(Code::Input, text.place.clone(), message));
        }
        let metrics = metrics(&text.name, &request, &baked);
        let baker::Atlas { texture, grid, count, .. } = baked;
        atlases.push(Atlas { name: text.name.clone(), texture: Arc::new(texture), grid, count, metrics });
    }
    Ok(atlases)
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
            files.bytes(&name, MAX_FONT_BYTES).map(Font::Data)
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
    }
}

fn metrics(name: &str, request: &Request, baked: &baker::Atlas) -> String {
    let kind = match request.kind {
        Kind::Glyph => "glyph",
        Kind::Sdf => "sdf",
        Kind::Tileset => "tileset",
    };
    // Each float is written as the shortest decimal that gives it back.
    let short = |number: f32| number.to_string().parse::<serde_json::Number>().ok();
    let metrics = json!({
        "name": name, "kind": kind, "width": baked.texture.width(), "height": baked.texture.height(),
        "aspect": short(baked.aspect()), "grid": baked.grid, "count": baked.count, "cell": baked.cell,
        "spread": short(request.spread).filter(|_| request.kind != Kind::Glyph),
        "em": short(baked.em), "baseline": short(baked.baseline),
    });
    metrics.to_string()
}
