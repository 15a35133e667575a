//! A shader as the web player takes it.

use base64::prelude::{BASE64_STANDARD, Engine};
use screentone_emit::bundle::{Bundle, Image, Part, Picture};
use screentone_ir as ir;
use screentone_material::Material;

use crate::metadata::stripped;
use crate::texels::write_png;
use crate::{Error, Inputs};

pub(crate) fn json(inputs: &Inputs) -> Result<String, Error> {
    let shader = &inputs.shader;
    let pipeline = &inputs.shader.0.pipeline;
    let controls = shader.controls().iter().map(|control| &control.0);
    let clock = shader.material("played").ok().and_then(Material::clock);
    let mut bundle =
        Bundle::new(&shader.language().to_string(), pipeline, controls, clock, inputs.size().into());
    bundle.start.values = inputs.material_values().collect();
    if let Some(period) = shader.material("played").ok().and_then(Material::period) {
        bundle.feed_time(period, inputs.time());
    }
    let bound = pipeline.passes().flat_map(|pass| &pass.channels);
    let mut textures: Vec<&ir::Texture> = Vec::new();
    for (channel, bound) in bundle.passes().flat_map(|pass| &mut pass.channels).zip(bound) {
        channel.image = bound.as_ref().and_then(ir::Channel::texture).map(|texture| {
            textures.iter().position(|&known| *known == **texture).unwrap_or_else(|| {
                textures.push(texture);
                textures.len() - 1
            })
        });
    }
    bundle.images = textures.into_iter().map(image).collect::<Result<_, _>>()?;
    #[cfg(feature = "glsl")]
    if let Some(glsl) = shader.glsl() {
        glsl.complete(&mut bundle, inputs);
    }
    Ok(serde_json::to_string(&bundle.finish(pipeline)).map_err(std::io::Error::from)? + "\n")
}

fn image(texture: &ir::Texture) -> Result<Image, Error> {
    let layers = texture.size()[2];
    if let Some(picture) = of_originals(texture) {
        return Ok(Image { picture, layers });
    }
    let mut png = Vec::new();
    write_png(texture, &mut png)?;
    Ok(Image { picture: Picture::Whole { file: BASE64_STANDARD.encode(png) }, layers })
}

/// The picture from the files that it was read from, if a browser can make the same texels of them.
fn of_originals(texture: &ir::Texture) -> Option<Picture> {
    let encoded = |original: &ir::Original| Some(BASE64_STANDARD.encode(stripped(&original.file)?));
    let [width, height, layers] = texture.size();
    match texture.originals() {
        [] => None,
        [only] if !only.is_transposed && !only.is_mirrored && !only.is_inverted => {
            Some(Picture::Whole { file: encoded(only)? })
        }
        originals if is_opaque(texture) => {
            // The first layer is at the bottom.
            let parts = originals.iter().zip((0..layers).rev()).map(|(original, row)| {
                Some(Part { file: encoded(original)?, transform: transform(original, width, height, row) })
            });
            Some(Picture::Drawn { size: [width, height * layers], parts: parts.collect::<Option<_>>()? })
        }
        _ => None,
    }
}

fn is_opaque(texture: &ir::Texture) -> bool {
    matches!(texture.texels(), ir::Texels::Rgba8(texels) if texels.iter().all(|texel| texel[3] == u8::MAX))
}

/// The matrix that draws a file as the layer of this size in this row of a canvas, counted from the top.
fn transform(original: &ir::Original, width: u32, height: u32, row: u32) -> [i64; 6] {
    let across = if original.is_mirrored { -1 } else { 1 };
    let down = if original.is_inverted { -1 } else { 1 };
    let left = i64::from(width * u32::from(original.is_mirrored));
    let top = i64::from(height * (row + u32::from(original.is_inverted)));
    if original.is_transposed { [0, down, across, 0, left, top] } else { [across, 0, 0, down, left, top] }
}
