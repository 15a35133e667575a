//! Bringing HDR and wide primaries to what an sRGB screen can show.

use rayon::prelude::*;

/// HDR puts the white of a sheet of paper at this many candelas a square metre (ITU-R BT.2408).
const PAPER_WHITE: f64 = 203.0;
/// HLG is shown as on a screen of this peak, whose system gamma is 1.2 (ITU-R BT.2100).
const HLG_PEAK: f64 = 1000.0;
/// Up to this share of paper white, HDR's light is kept. What is brighter is pressed smoothly into the rest.
const KNEE: f32 = 0.6;
const LEVELS: usize = 1 << 16;

/// Rows of matrices from linear light in other primaries to that in sRGB's.
const FROM_BT2020: [[f32; 3]; 3] =
    [[1.6605, -0.5876, -0.0729], [-0.1246, 1.1329, -0.0083], [-0.0182, -0.1006, 1.1188]];
const FROM_DISPLAY_P3: [[f32; 3]; 3] =
    [[1.2249, -0.2249, 0.0], [-0.0421, 1.0421, 0.0], [-0.0196, -0.0786, 1.0982]];
const UNCHANGED: [[f32; 3]; 3] = [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]];

#[derive(Clone, Copy, Debug, PartialEq)]
enum Transfer {
    Standard,
    Pq,
    Hlg,
}

/// The tables that convert one stream's colours. Each has an entry for every level of 16 bits.
pub struct Light {
    transfer: Transfer,
    matrix: [[f32; 3]; 3],
    /// The light of a channel. For HLG it is that of the scene, from 0 to 1, and otherwise 1 is paper white.
    linear: Vec<f32>,
    /// For HLG, what a scene's luminance multiplies its light by on the screen.
    gains: Vec<f32>,
    /// The level in sRGB of light from 0 to 1.
    encoded: Vec<u16>,
}

impl Light {
    /// Takes ffprobe's names. There is nothing to convert in standard range and primaries.
    pub fn new(transfer: &str, primaries: &str) -> Option<Self> {
        let transfer = match transfer {
            "smpte2084" => Transfer::Pq,
            "arib-std-b67" => Transfer::Hlg,
            _ => Transfer::Standard,
        };
        let matrix = match primaries {
            "smpte432" => FROM_DISPLAY_P3,
            "bt2020" => FROM_BT2020,
            _ if transfer == Transfer::Standard => return None,
            "bt709" => UNCHANGED,
            _ => FROM_BT2020,
        };
        let levels = || (0..LEVELS).map(|level| level as f64 / (LEVELS - 1) as f64);
        let gain = |luminance| (HLG_PEAK / PAPER_WHITE * libm::pow(luminance, 0.2)) as f32;
        Some(Self {
            transfer,
            matrix,
            linear: levels().map(|signal| transfer.light(signal) as f32).collect(),
            gains: levels().map(gain).collect(),
            encoded: levels().map(|light| (srgb(light) * (LEVELS - 1) as f64).round() as u16).collect(),
        })
    }

    /// Converts texels in place, on the present rayon pool.
    pub fn to_srgb(&self, texels: &mut [[u16; 4]]) {
        let level = |share: f32| usize::from((share * (LEVELS - 1) as f32 + 0.5) as u16);
        let dot = |row: [f32; 3], light: [f32; 3]| row[0] * light[0] + row[1] * light[1] + row[2] * light[2];
        texels.par_iter_mut().with_min_len(1 << 14).for_each(|texel| {
            let mut light = [0, 1, 2].map(|channel| self.linear[usize::from(texel[channel])]);
            if self.transfer == Transfer::Hlg {
                let gain = self.gains[level(dot([0.2627, 0.678, 0.0593], light))];
                light = light.map(|channel| channel * gain);
            }
            let light = self.matrix.map(|row| dot(row, light));
            // All three channels are scaled alike, which keeps the hue.
            let brightest = light[0].max(light[1]).max(light[2]);
            let is_pressed = self.transfer != Transfer::Standard && brightest > KNEE;
            let excess = brightest - KNEE;
            let scale =
                if is_pressed { (KNEE + excess / (1.0 + excess / (1.0 - KNEE))) / brightest } else { 1.0 };
            for (channel, light) in texel.iter_mut().zip(light) {
                *channel = self.encoded[level(light * scale)];
            }
        });
    }
}

impl Transfer {
    fn light(self, signal: f64) -> f64 {
        match self {
            Self::Standard if signal <= 0.04045 => signal / 12.92,
            Self::Standard => libm::pow((signal + 0.055) / 1.055, 2.4),
            Self::Pq => {
                let root = libm::pow(signal, 32.0 / 2523.0);
                let ratio = (root - 107.0 / 128.0).max(0.0) / (2413.0 / 128.0 - 2392.0 / 128.0 * root);
                10_000.0 / PAPER_WHITE * libm::pow(ratio, 8192.0 / 1305.0)
            }
            Self::Hlg if signal <= 0.5 => signal * signal / 3.0,
            Self::Hlg => (libm::exp((signal - 0.559_910_73) / 0.178_832_77) + 0.284_668_92) / 12.0,
        }
    }
}

fn srgb(light: f64) -> f64 {
    if light <= 0.003_130_8 { 12.92 * light } else { 1.055 * libm::pow(light, 1.0 / 2.4) - 0.055 }
}

impl std::fmt::Debug for Light {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.transfer.fmt(f)
    }
}
