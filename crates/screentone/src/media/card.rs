//! The test cards that a built-in filter or transition shows until it is given pictures.

use std::sync::Arc;

use screentone_ir::{Source, Texels, Texture};

use crate::Shader;

const SIZE: [u32; 2] = [640, 360];
/// For each card, the colours of the sky at the top and at the horizon, of the sun, and of the nearest hills.
const PALETTES: [[[f32; 3]; 4]; 2] = [
    [[38.0, 52.0, 128.0], [255.0, 138.0, 92.0], [255.0, 246.0, 200.0], [34.0, 20.0, 52.0]],
    [[20.0, 120.0, 200.0], [200.0, 240.0, 235.0], [255.0, 255.0, 255.0], [14.0, 84.0, 52.0]],
];

/// Hills under a low sun, which have the gradients, the edges and the highlight that a filter needs.
fn card(index: usize) -> Texture {
    let [top, horizon, sun, hills] = PALETTES[index % 2];
    let [width, height] = SIZE;
    let mix = |from: [f32; 3], to: [f32; 3], share: f32| {
        [0, 1, 2].map(|channel| from[channel] + (to[channel] - from[channel]) * share.clamp(0.0, 1.0))
    };
    let wave = |along: f32| {
        let share = 2.0 * (along.rem_euclid(1.0) - 0.5).abs();
        share * share * (3.0 - 2.0 * share)
    };
    let texel = |at: u32| {
        let [x, y] = [at % width, at / width].map(|along| along as f32 / height as f32);
        let [across, up] = [x - [1.15, 0.5][index % 2], y - 0.64];
        let from_sun = (across * across + up * up).sqrt();
        let mut colour = mix(mix(horizon, top, 1.6 * y - 0.6), sun, (0.14 - from_sun) * height as f32);
        for ridge in [1.0, 2.0, 3.0] {
            let phase = 0.37 * ridge + 0.5 * index as f32;
            let crest =
                0.56 - 0.15 * ridge + 0.11 * wave(0.5 * x + phase) + 0.04 * wave(1.7 * x + 2.0 * phase);
            colour = mix(colour, mix(horizon, hills, 0.1 + 0.3 * ridge), (crest - y) * height as f32);
        }
        [colour[0] as u8, colour[1] as u8, colour[2] as u8, u8::MAX]
    };
    Texture::new(width, height, Texels::Rgba8((0..width * height).map(texel).collect()))
        .expect("it fits its size")
}

impl Shader {
    /// The same shader with a test card on each free input, which stays free, and with no warning of what it lacks.
    #[doc(hidden)]
    #[must_use]
    pub fn with_test_cards(&self) -> Self {
        let mut project = self.project().clone();
        for (index, (name, sampling)) in self.project().vacant_inputs().enumerate() {
            let channel = sampling.of(Source::Texture(Arc::new(card(index))));
            for (pass, sampler) in project.places(|sampler| sampler.name == name && sampler.vacancy.is_some())
            {
                project.rewire(pass, sampler, channel.clone()).vacancy = Some(sampling);
            }
        }
        for (pass, sampler) in project.places(screentone_load::Sampler::awaits_sound) {
            project.passes[pass].samplers[sampler].warning = None;
        }
        self.rebound(project, self.programme().clone())
    }
}
