//! A shader as the web player takes it.

use std::io::Write;

use base64::prelude::{BASE64_STANDARD, Engine};
use screentone_emit::bundle::{self, Bundle, Channel, ChannelKind, Clock, Image, Pass, Source, Uniform};
use screentone_emit::glsl;
use screentone_ir::{self as ir, Texels, Texture};

use crate::{Error, Shader};

pub(crate) fn json(shader: &Shader) -> Result<String, Error> {
    let ir::Pass { program, channels } = &shader.0.pass;
    let uniform = |uniform: &ir::Uniform| Uniform {
        name: uniform.name.clone(),
        scalar: uniform.ty,
        length: uniform.len,
        source: Source::Control,
    };
    let channel = |(name, bound): (&String, &Option<ir::Channel>)| {
        let image = bound.as_ref().map(image).transpose()?;
        Ok(Channel { name: name.clone(), kind: ChannelKind::Image, image })
    };
    let phase = shader.controls().iter().find(|control| control.name() == "phase");
    let bundle = Bundle {
        version: bundle::VERSION,
        language: shader.language().to_string(),
        controls: shader.controls().iter().map(|control| (&control.0).into()).collect(),
        clock: phase.map(|phase| Clock::Control {
            name: phase.name().to_owned(),
            rate: screentone_material::PHASE_PER_SECOND,
        }),
        themes: Default::default(),
        image: Pass {
            fragment: glsl::write(program),
            loops: glsl::loops(program),
            uniforms: program.uniforms.iter().map(uniform).collect(),
            channels: program.samplers.iter().zip(channels).map(channel).collect::<Result<_, Error>>()?,
        },
    };
    #[cfg(feature = "glsl")]
    let bundle = match shader.glsl() {
        Some(glsl) => glsl.complete(bundle),
        None => bundle,
    };
    Ok(serde_json::to_string(&bundle).map_err(std::io::Error::from)? + "\n")
}

fn image(channel: &ir::Channel) -> Result<Image, Error> {
    let mut png = Vec::new();
    write_png(&channel.texture, &mut png)?;
    Ok(Image::new(BASE64_STANDARD.encode(png), channel.filter, channel.wrap))
}

/// As 8-bit RGBA, top row first.
pub(crate) fn write_png(texture: &Texture, out: impl Write) -> Result<(), Error> {
    let (width, height) = (texture.width(), texture.height());
    let format = screentone_encode::Format::Png { alpha: true };
    screentone_encode::write(out, format, [width, height], |rows, bytes| {
        for (row, pixels) in rows.zip(bytes.as_chunks_mut().0.chunks_exact_mut(width as usize)) {
            let start = ((height - 1 - row) * width) as usize;
            for (pixel, at) in pixels.iter_mut().zip(start..) {
                *pixel = match texture.texels() {
                    Texels::Alpha8(alpha) => [255, 255, 255, alpha[at]],
                    Texels::Rgba8(texels) => texels[at],
                    Texels::Rgba16(texels) => texels[at].map(|wide| ((u32::from(wide) + 128) / 257) as u8),
                };
            }
        }
        Ok(())
    })
}
