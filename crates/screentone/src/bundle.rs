//! A shader as the web player takes it.

use base64::prelude::{BASE64_STANDARD, Engine};
use screentone_emit::bundle::{
    self, Bundle, Channel, ChannelKind, Clock, Image, Pass, Source, Start, Uniform,
};
use screentone_emit::glsl;
use screentone_ir as ir;
use screentone_material::{PHASE_PER_SECOND, advance_phase};

use crate::texels::write_png;
use crate::{Error, Inputs};

pub(crate) fn json(inputs: &Inputs) -> Result<String, Error> {
    let shader = &inputs.shader;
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
    let mut bundle = Bundle {
        version: bundle::VERSION,
        language: shader.language().to_string(),
        controls: shader.controls().iter().map(|control| (&control.0).into()).collect(),
        clock: phase.map(|phase| Clock::Control { name: phase.name().to_owned(), rate: PHASE_PER_SECOND }),
        themes: Default::default(),
        image: Pass {
            fragment: glsl::write(program),
            loops: glsl::loops(program),
            uniforms: program.uniforms.iter().map(uniform).collect(),
            channels: program.samplers.iter().zip(channels).map(channel).collect::<Result<_, Error>>()?,
        },
        start: Start { size: inputs.size().into(), time: 0.0, theme: None, values: inputs.values.clone() },
    };
    #[cfg(feature = "glsl")]
    if let Some(glsl) = shader.glsl() {
        glsl.complete(&mut bundle, inputs);
    }
    if let Some(Clock::Control { name, .. }) = &bundle.clock {
        for (control, value) in shader.controls().iter().zip(&mut bundle.start.values) {
            if let Some(slider) = control.0.slider.filter(|_| control.name() == name) {
                value[0] = advance_phase(slider.min, slider.max, value[0], inputs.time());
            }
        }
    }
    // The player tells from the sources whether the clock or the pointer can change the picture.
    for (uniform, is_read) in bundle.image.uniforms.iter_mut().zip(bundle::uniforms_read(program)) {
        if !is_read {
            uniform.source = Source::Fixed { value: Vec::new() };
        }
    }
    Ok(serde_json::to_string(&bundle).map_err(std::io::Error::from)? + "\n")
}

fn image(channel: &ir::Channel) -> Result<Image, Error> {
    let mut png = Vec::new();
    write_png(&channel.texture, &mut png)?;
    Ok(Image::new(BASE64_STANDARD.encode(png), channel.filter, channel.wrap))
}
