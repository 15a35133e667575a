//! A shader as the web player takes it.

use base64::prelude::{BASE64_STANDARD, Engine};
use screentone_emit::bundle::{Bundle, Image};
use screentone_ir as ir;
use screentone_material::Material;

use crate::texels::write_png;
use crate::{Error, Inputs};

pub(crate) fn json(inputs: &Inputs) -> Result<String, Error> {
    let shader = &inputs.shader;
    let ir::Pass { program, channels } = &shader.0.pass;
    let controls = shader.controls().iter().map(|control| &control.0);
    let clock = shader.material("played").ok().and_then(Material::clock);
    let mut bundle =
        Bundle::new(&shader.language().to_string(), program, controls, clock, inputs.size().into());
    bundle.start.values = inputs.material_values().collect();
    if let Some(period) = shader.material("played").ok().and_then(Material::period) {
        bundle.feed_time(period, inputs.time());
    }
    for (channel, bound) in bundle.image.channels.iter_mut().zip(channels) {
        channel.image = bound.as_ref().map(image).transpose()?;
    }
    #[cfg(feature = "glsl")]
    if let Some(glsl) = shader.glsl() {
        glsl.complete(&mut bundle, inputs);
    }
    Ok(serde_json::to_string(&bundle.finish(program)).map_err(std::io::Error::from)? + "\n")
}

fn image(channel: &ir::Channel) -> Result<Image, Error> {
    let mut png = Vec::new();
    write_png(&channel.texture, &mut png)?;
    Ok(Image::new(BASE64_STANDARD.encode(png), channel.filter, channel.wrap))
}
