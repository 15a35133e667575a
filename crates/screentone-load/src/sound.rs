//! How hosts lay a sound out as an image, and what stands in for one that is not given.

use std::f64::consts::TAU;

use screentone_ir::{Texels, Texture};

/// The samples a second of a Sound pass, and of any sound that is analysed.
pub const SAMPLE_RATE: u32 = 44_100;

/// What a sampler that listens to a sound reads.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(tag = "layout", rename_all = "lowercase")]
#[allow(missing_docs, reason = "each variant explains its field")]
pub enum SoundLayout {
    /// Shadertoy's 512×2 bytes, in red: Web Audio's spectrum in the first row, and its wave in the second.
    Analyser,
    /// ISF's `audio`: the last `width` samples about a half, with a row for left and then one for right.
    Wave { width: u32 },
    /// ISF's `audioFFT`: the square root of the amplitude in each of `width` bands, with the same two rows.
    Spectrum { width: u32 },
    /// Bonzomatic's `texFFT`, which is 1,024 magnitudes in red.
    Fft,
    /// Its `texFFTSmoothed`.
    Smoothed,
    /// Its `texFFTIntegrated`.
    Integrated,
}

impl SoundLayout {
    /// The columns of ISF's images, unless an input asks for fewer.
    pub const ISF_WIDTH: u32 = 512;
    /// The most that an input may ask for.
    pub const MAX_ISF_WIDTH: u32 = 2048;
    /// On the muted site, the time of a channel of music is this far ahead of the shader's.
    pub const STAND_IN_LEAD: f64 = 10.0;

    /// The width and the height of its image.
    pub fn size(self) -> [u32; 2] {
        match self {
            Self::Analyser => [512, 2],
            Self::Wave { width } | Self::Spectrum { width } => [width, 2],
            Self::Fft | Self::Smoothed | Self::Integrated => [1024, 1],
        }
    }

    /// Its image, from the level of each texel in turn. Shadertoy's levels are rounded down to bytes.
    pub fn texture(self, levels: impl Iterator<Item = f32>) -> Texture {
        let texels = match self {
            Self::Analyser => Texels::Rgba8(levels.map(|level| [(255.0 * level) as u8, 0, 0, 255]).collect()),
            Self::Wave { .. } | Self::Spectrum { .. } => {
                Texels::Rgba32(levels.map(|level| [level, level, level, 1.0]).collect())
            }
            Self::Fft | Self::Smoothed | Self::Integrated => {
                Texels::Rgba32(levels.map(|level| [level, 0.0, 0.0, 1.0]).collect())
            }
        };
        let [width, height] = self.size();
        Texture::new(width, height, texels).expect("there is a level for each texel")
    }

    /// Whether what it reads with no sound given moves, as on Shadertoy. Other hosts are silent then.
    pub fn has_stand_in(self) -> bool {
        self == Self::Analyser
    }

    /// What it reads at a time when no sound is given.
    pub fn without_sound(self, seconds: f64) -> Texture {
        let [width, height] = self.size();
        if !self.has_stand_in() {
            let rest = if matches!(self, Self::Wave { .. }) { 0.5 } else { 0.0 };
            return self.texture(std::iter::repeat_n(rest, (width * height) as usize));
        }
        // The web player has the same two formulas. The beat comes twice a second.
        let beat = libm::exp(-4.0 * (2.0 * seconds).rem_euclid(1.0));
        let sine = |turns: f64| libm::sin(TAU * turns);
        let spectrum = |x: f64| {
            let ripple = sine(7.0 * x - 0.4 * seconds) * sine(23.0 * x + 0.7 * seconds);
            (0.8 - 0.55 * x.sqrt()) * (0.7 + 0.3 * beat) + 0.12 * ripple
        };
        let wave = |x: f64| {
            let chord = sine(2.0 * x + seconds) + 0.5 * sine(9.0 * x - 1.5 * seconds);
            0.5 + (0.08 + 0.12 * beat) * chord
        };
        let places = (0..width).map(|column| f64::from(column) / f64::from(width));
        self.texture(places.clone().map(spectrum).chain(places.map(wave)).map(|level| level as f32))
    }
}
