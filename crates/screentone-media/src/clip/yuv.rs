//! From planes of luma and chroma to RGBA.
//!
//! Each sum and product is rounded by itself, so every CPU gives the same texels, whatever vectors it has.

use rayon::prelude::*;

/// Fewer rows than this do not repay handing them to another thread.
const SHARED_ROWS: usize = 64;
/// Adding this to a float from 0 to 65,535 leaves the nearest whole number in its low bits.
const ROUNDER: f32 = 8_388_608.0;

/// How a frame's samples are laid out: luma, blue chroma, red chroma, and perhaps alpha.
#[derive(Clone, Copy, Debug)]
pub struct Planes {
    /// Whether chroma has half the columns, and half the rows.
    pub halved: [bool; 2],
    pub bits: u32,
    pub has_alpha: bool,
}

impl Planes {
    /// ffmpeg's name for this pixel format.
    pub fn name(self) -> String {
        let alpha = if self.has_alpha { "a" } else { "" };
        let sampling = match self.halved {
            [_, true] => "420",
            [true, false] => "422",
            [false, false] => "444",
        };
        let depth = if self.bits > 8 { format!("{}le", self.bits) } else { String::new() };
        format!("yuv{alpha}{sampling}p{depth}")
    }

    fn chroma_size(self, size: [usize; 2]) -> [usize; 2] {
        [0, 1].map(|axis| if self.halved[axis] { size[axis].div_ceil(2) } else { size[axis] })
    }

    /// The samples in all the planes of a frame.
    pub fn samples(self, size: [usize; 2]) -> usize {
        let [columns, rows] = self.chroma_size(size);
        size[0] * size[1] * (1 + usize::from(self.has_alpha)) + 2 * columns * rows
    }
}

/// What a stream's samples mean.
#[derive(Clone, Copy, Debug)]
pub struct Yuv {
    pub planes: Planes,
    /// The shares of red and of blue in luma.
    pub weights: [f32; 2],
    pub is_full_range: bool,
    /// Whether a sample of chroma lies between two columns, as in JPEG, rather than on the left one.
    pub is_centred: bool,
}

/// A sample as a frame stores it.
pub trait Sample: Copy + Sync {
    type Texel: Send;
    /// The level of a texel's channel that a shader reads as 1.
    const WHITE: f32;
    fn level(self) -> f32;
    /// Takes the low bits of each channel.
    fn texel(channels: [u32; 4]) -> Self::Texel;
}

impl Sample for u8 {
    type Texel = [u8; 4];
    const WHITE: f32 = 255.0;

    #[inline(always)]
    fn level(self) -> f32 {
        self.into()
    }

    #[inline(always)]
    fn texel([red, green, blue, alpha]: [u32; 4]) -> [u8; 4] {
        (red & 0xff | (green & 0xff) << 8 | (blue & 0xff) << 16 | alpha << 24).to_le_bytes()
    }
}

impl Sample for [u8; 2] {
    type Texel = [u16; 4];
    const WHITE: f32 = 65_535.0;

    #[inline(always)]
    fn level(self) -> f32 {
        u16::from_le_bytes(self).into()
    }

    #[inline(always)]
    fn texel(channels: [u32; 4]) -> [u16; 4] {
        channels.map(|channel| channel as u16)
    }
}

impl Yuv {
    /// Converts a frame to texels whose bottom row comes first, on the present rayon pool.
    pub fn convert<S: Sample>(&self, frame: &[S], size: [usize; 2], texels: &mut [S::Texel]) {
        let arch = pulp::Arch::new();
        texels.par_rchunks_mut(SHARED_ROWS * size[0]).enumerate().for_each(|(band, texels)| {
            arch.dispatch(Band { yuv: self, frame, size, top: band * SHARED_ROWS, texels });
        });
    }

    /// Fills a row of one chroma plane, at the luma's size, about its neutral level. Samples are blended linearly.
    #[inline(always)]
    fn upsample<S: Sample>(
        &self,
        plane: &[S],
        size: [usize; 2],
        y: usize,
        padded: &mut [f32],
        out: &mut [f32],
    ) {
        let [columns, rows] = self.planes.chroma_size(size);
        let [near, far] = match (self.planes.halved[1], y % 2) {
            (false, _) => [y, y],
            (true, 0) => [y / 2, (y / 2).saturating_sub(1)],
            (true, _) => [y / 2, (y / 2 + 1).min(rows - 1)],
        };
        let neutral = (1 << (self.planes.bits - 1)) as f32;
        let blended = if self.planes.halved[0] { &mut padded[1..] } else { &mut *out };
        let pairs = plane[near * columns..][..columns].iter().zip(&plane[far * columns..][..columns]);
        for (to, (near, far)) in blended.iter_mut().zip(pairs) {
            *to = 0.75 * near.level() + 0.25 * far.level() - neutral;
        }
        if !self.planes.halved[0] {
            return;
        }
        padded[0] = padded[1];
        padded[columns + 1] = padded[columns];
        let [of_left, of_right] = if self.is_centred { [0.25, 0.25] } else { [0.0, 0.5] };
        let around = padded.iter().zip(&padded[1..]).zip(&padded[2..]);
        for (to, ((&left, &own), &right)) in out.as_chunks_mut().0.iter_mut().zip(around) {
            *to = [own + (left - own) * of_left, own + (right - own) * of_right];
        }
    }
}

/// Some rows of a frame, from `top` down. They are converted in a function that is compiled for this CPU's vectors.
struct Band<'a, S: Sample> {
    yuv: &'a Yuv,
    frame: &'a [S],
    size: [usize; 2],
    top: usize,
    texels: &'a mut [S::Texel],
}

impl<S: Sample> pulp::WithSimd for Band<'_, S> {
    type Output = ();

    #[inline(always)]
    fn with_simd<V: pulp::Simd>(self, _: V) {
        let Self { yuv, frame, size: size @ [width, height], top, texels } = self;
        let [columns, rows] = yuv.planes.chroma_size(size);
        let (lumas, rest) = frame.split_at(width * height);
        let (blue_plane, rest) = rest.split_at(columns * rows);
        let (red_plane, alphas) = rest.split_at(columns * rows);

        let greatest = ((1 << yuv.planes.bits) - 1) as f32;
        let unit = (1 << (yuv.planes.bits - 8)) as f32;
        let [black, luma_span, chroma_span] = if yuv.is_full_range {
            [0.0, greatest, greatest]
        } else {
            [16.0, 219.0, 224.0].map(|level| level * unit)
        };
        let luma_gain = S::WHITE / luma_span;
        let [red_gain, blue_gain] = yuv.weights.map(|weight| 2.0 * (1.0 - weight) * S::WHITE / chroma_span);
        let green_weight = 1.0 - yuv.weights[0] - yuv.weights[1];
        let red_loss = red_gain * yuv.weights[0] / green_weight;
        let blue_loss = blue_gain * yuv.weights[1] / green_weight;

        let mut padded = vec![0.0; columns + 2];
        let mut blues = vec![0.0; width + 1];
        let mut reds = vec![0.0; width + 1];
        let mut opacities = vec![S::WHITE; width];
        for (y, row) in (top..).zip(texels.rchunks_exact_mut(width)) {
            yuv.upsample(blue_plane, size, y, &mut padded, &mut blues);
            yuv.upsample(red_plane, size, y, &mut padded, &mut reds);
            for (to, alpha) in opacities.iter_mut().zip(alphas.get(y * width..).unwrap_or_default()) {
                *to = alpha.level() * (S::WHITE / greatest);
            }
            let samples = lumas[y * width..].iter().zip(&opacities).zip(blues.iter().zip(&reds));
            for (to, ((luma, &opacity), (blue, red))) in row.iter_mut().zip(samples) {
                let grey = (luma.level() - black) * luma_gain;
                let green = grey - red * red_loss - blue * blue_loss;
                let whole = |level: f32| (level.clamp(0.0, S::WHITE) + ROUNDER).to_bits();
                *to = S::texel([
                    whole(grey + red * red_gain),
                    whole(green),
                    whole(grey + blue * blue_gain),
                    whole(opacity),
                ]);
            }
        }
    }
}
