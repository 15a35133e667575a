//! A shader as the web player takes it.

use base64::prelude::{BASE64_STANDARD, Engine};
use screentone_emit::bundle::{Bundle, Image};
use screentone_ir as ir;
use screentone_material::Material;

use crate::texels::write_png;
use crate::{Error, Inputs};

pub(crate) fn json(inputs: &Inputs) -> Result<String, Error> {
    let (shader, pipeline) = (&inputs.shader, &inputs.shader.0.pipeline);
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
    let mut png = Vec::new();
    write_png(texture, &mut png)?;
    Ok(Image { png: BASE64_STANDARD.encode(png), layers: texture.size()[2] })
}
