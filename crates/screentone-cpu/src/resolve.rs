//! From a pixel's samples, as floats, to what a picture stores. It uses only exact arithmetic, so that its
//! bytes are the same on every CPU.

use std::ops::Range;
use std::sync::LazyLock;

use screentone_ir::Encoding;

/// A straight line across one of 2^10 parts of the mantissa is within 4e-7 of either power.
const SEGMENT_BITS: u32 = 10;
const WITHIN_SEGMENT_BITS: u32 = 23 - SEGMENT_BITS;

/// More than decoding and encoding together can change a value by, and under a third of a 16-bit step.
const ROUND_TRIP: f32 = 4e-6;

static DECODE: LazyLock<Power> = LazyLock::new(|| Power::new(2.2));
static ENCODE: LazyLock<Power> = LazyLock::new(|| Power::new(1.0 / 2.2));

/// How to finish a frame that is drawn as [`Format::Float`](crate::Format::Float).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Resolve {
    /// The number of samples along each side of a pixel. They are averaged in linear light, weighted by any alpha.
    pub samples: u32,
    /// Whether to keep the shader's alpha.
    pub alpha: bool,
    /// What is stored.
    pub pixel: Pixel,
}

impl Resolve {
    /// Where each sample lies in its pixel, from 0 to 1 across and up. Each is drawn as a whole picture, shifted,
    /// which keeps derivatives in output pixels.
    pub fn offsets(self) -> impl Iterator<Item = [f64; 2]> {
        let side = self.samples;
        let offset = move |at| (f64::from(at) + 0.5) / f64::from(side);
        (0..side * side).map(move |index| [index % side, index / side].map(offset))
    }
}

/// Red, green, blue and alpha, as they are stored. NaN is stored as 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pixel {
    /// A byte each, encoded for display.
    Rounded8,
    /// The same, rounded up or down by a pattern that stays in place from frame to frame.
    Dithered8,
    /// Two bytes each, high first, encoded for display.
    Rounded16,
    /// Little-endian floats of linear light, multiplied by alpha. GLSL's may pass 1.
    Light,
    /// Floats in the machine's own order, encoded for display. Those of GLSL are not clamped.
    Unclamped,
    /// A byte for each of four amounts of ink. Samples are averaged as plain numbers, and the fourth is no alpha.
    Inks,
}

impl Pixel {
    /// The bytes in one pixel.
    pub fn bytes(self) -> usize {
        match self {
            Self::Rounded8 | Self::Dithered8 | Self::Inks => 4,
            Self::Rounded16 => 8,
            Self::Light | Self::Unclamped => 16,
        }
    }
}

/// `x` to a fixed power, for finite `x >= 0`: the mantissa's share times the exponent's.
struct Power {
    of_mantissa: [f32; (1 << SEGMENT_BITS) + 1],
    of_exponent: [f32; 256],
}

impl Power {
    fn new(power: f64) -> Self {
        let mantissa = |at: usize| 1.0 + at as f64 / f64::from(1 << SEGMENT_BITS);
        let exponent = |at: usize| if at == 0 { 0.0 } else { libm::exp2((at as f64 - 127.0) * power) };
        Self {
            of_mantissa: std::array::from_fn(|at| libm::pow(mantissa(at), power) as f32),
            of_exponent: std::array::from_fn(|at| exponent(at) as f32),
        }
    }

    fn apply(&self, x: f32) -> f32 {
        let bits = x.to_bits();
        let segment = (bits >> WITHIN_SEGMENT_BITS) as usize % (1 << SEGMENT_BITS);
        let share = (bits % (1 << WITHIN_SEGMENT_BITS)) as f32 / (1 << WITHIN_SEGMENT_BITS) as f32;
        let low = self.of_mantissa[segment];
        let high = self.of_mantissa[segment + 1];
        (low + (high - low) * share) * self.of_exponent[usize::from((bits >> 23) as u8)]
    }
}

/// A pixel's samples so far. Those that equal the first are only counted, so that a flat colour comes out
/// exactly as one sample would give it.
#[derive(Clone, Copy)]
struct Gathered {
    first: [f32; 4],
    like_first: u32,
    /// The sum of the other samples, in linear light.
    others: [f32; 4],
}

/// Averages the samples of some rows, whichever back end drew them.
pub struct Resolver {
    resolve: Resolve,
    encoding: Encoding,
    /// The least value of a sample's channels.
    floor: f32,
    /// The greatest red, green, blue and alpha of a sample.
    ceilings: [f32; 4],
    width: usize,
    /// The picture's column at which its rows start, which decides their dither.
    left: u32,
    gathered: Vec<Gathered>,
}

impl Resolver {
    /// The scratch memory that a pixel takes, with the floats of one sample.
    pub const PIXEL_BYTES: usize = 16 + size_of::<Gathered>();

    /// Makes one for rows of `width` pixels.
    pub fn new(resolve: Resolve, encoding: Encoding, width: usize) -> Self {
        let (floor, ceilings) = match (resolve.pixel, encoding) {
            (Pixel::Unclamped, Encoding::Display) if resolve.samples == 1 => {
                (f32::NEG_INFINITY, [f32::INFINITY; 4])
            }
            // The light of this ceiling is 1e33, which leaves room to add samples up.
            (Pixel::Light | Pixel::Unclamped, Encoding::Display) => (0.0, [1e15, 1e15, 1e15, 1.0]),
            _ => (0.0, [1.0; 4]),
        };
        Self { resolve, encoding, floor, ceilings, width, left: 0, gathered: Vec::new() }
    }

    /// The same for rows that start at this column of the picture.
    #[must_use]
    pub fn starting_at(self, left: u32) -> Self {
        Self { left, ..self }
    }

    /// Adds the rows' [`Format::Float`](crate::Format::Float) pixels at the next of [`Resolve::offsets`].
    pub fn gather(&mut self, floats: &[u8]) {
        let Self { floor, ceilings, .. } = *self;
        let keeps_alpha = self.resolve.alpha;
        let sample_of = |bytes: &[u8; 16]| {
            let mut sample: [f32; 4] = std::array::from_fn(|channel| {
                let value = f32::from_le_bytes(bytes.as_chunks().0[channel]);
                if value.is_nan() { 0.0 } else { value.clamp(floor, ceilings[channel]) + 0.0 }
            });
            sample[3] = if keeps_alpha { sample[3] } else { 1.0 };
            sample
        };
        let samples = floats.as_chunks().0.iter().map(sample_of);
        if self.gathered.is_empty() {
            self.gathered.extend(samples.map(|first| Gathered { first, like_first: 1, others: [0.0; 4] }));
            return;
        }
        let are_inks = self.resolve.pixel == Pixel::Inks;
        for (pixel, sample) in self.gathered.iter_mut().zip(samples) {
            if sample == pixel.first {
                pixel.like_first += 1;
            } else {
                let light = if are_inks { sample } else { light(sample, self.encoding) };
                pixel.others = std::array::from_fn(|channel| pixel.others[channel] + light[channel]);
            }
        }
    }

    /// Forgets what was gathered, to start on other rows.
    pub fn clear(&mut self) {
        self.gathered.clear();
    }

    /// Stores the rows, counted from the top, once every sample is gathered.
    pub fn store(&self, rows: Range<usize>, out: &mut [u8]) {
        let lines = out.chunks_exact_mut(self.width * self.resolve.pixel.bytes());
        for ((y, line), pixels) in rows.zip(lines).zip(self.gathered.chunks_exact(self.width)) {
            self.store_row(pixels, y as u32, line);
        }
    }

    fn store_row(&self, pixels: &[Gathered], y: u32, line: &mut [u8]) {
        let shown = pixels.iter().map(|pixel| self.shown(pixel));
        match self.resolve.pixel {
            Pixel::Rounded8 => line.as_chunks_mut().0.iter_mut().zip(shown).for_each(|(to, colour)| {
                *to = colour.map(|value| rounded(value, 255.0) as u8);
            }),
            Pixel::Dithered8 => {
                line.as_chunks_mut().0.iter_mut().zip(shown).zip(self.left..).for_each(|((to, colour), x)| {
                    *to = colour.map(|value| (value * 255.0 + threshold(x, y)) as u8);
                })
            }
            Pixel::Rounded16 => {
                line.as_chunks_mut().0.iter_mut().zip(shown.flatten()).for_each(|(to, value)| {
                    *to = (rounded(value, 65_535.0) as u16).to_be_bytes();
                })
            }
            Pixel::Unclamped => {
                for (to, value) in line.as_chunks_mut().0.iter_mut().zip(shown.flatten()) {
                    *to = value.to_ne_bytes();
                }
            }
            Pixel::Inks => line.as_chunks_mut().0.iter_mut().zip(pixels).for_each(|(to, pixel)| {
                *to = self.mean(pixel).map(|amount| rounded(amount, 255.0) as u8);
            }),
            Pixel::Light => {
                let values = pixels.iter().flat_map(|pixel| self.mean(pixel));
                line.as_chunks_mut()
                    .0
                    .iter_mut()
                    .zip(values)
                    .for_each(|(to, value)| *to = value.to_le_bytes());
            }
        }
    }

    /// Whether all of a pixel's samples were the same.
    fn is_flat(&self, pixel: &Gathered) -> bool {
        pixel.like_first == self.resolve.samples.pow(2)
    }

    fn mean(&self, pixel: &Gathered) -> [f32; 4] {
        let first =
            if self.resolve.pixel == Pixel::Inks { pixel.first } else { light(pixel.first, self.encoding) };
        let count = self.resolve.samples.pow(2) as f32;
        if self.is_flat(pixel) {
            return first;
        }
        std::array::from_fn(|channel| {
            (first[channel] * pixel.like_first as f32 + pixel.others[channel]) / count
        })
    }

    /// The pixel's colour, encoded for display and not multiplied by alpha.
    fn shown(&self, pixel: &Gathered) -> [f32; 4] {
        let encode = |light: f32| ENCODE.apply(if self.ceilings[0] > 1.0 { light } else { light.min(1.0) });
        match (self.is_flat(pixel), self.encoding, pixel.first) {
            (true, Encoding::Display, colour) => colour,
            (_, Encoding::Data, _) => self.mean(pixel),
            (true, Encoding::Linear, [red, green, blue, alpha]) => {
                [encode(red), encode(green), encode(blue), alpha]
            }
            (false, _, first) => match self.mean(pixel) {
                [.., 0.0] => [0.0; 4],
                mean @ [.., alpha] => std::array::from_fn(|channel| {
                    let value = if channel == 3 { alpha } else { encode(mean[channel] / alpha) };
                    // A channel that does not vary must round as it does in the flat pixels around it.
                    if (value - first[channel]).abs() <= ROUND_TRIP * value { first[channel] } else { value }
                }),
            },
        }
    }
}

/// A sample in linear light, multiplied by its alpha.
fn light([red, green, blue, alpha]: [f32; 4], encoding: Encoding) -> [f32; 4] {
    let decode = |value: f32| alpha * if encoding == Encoding::Display { DECODE.apply(value) } else { value };
    [decode(red), decode(green), decode(blue), alpha]
}

/// Rounds as the kernel rounds a byte: the exact product, with halves to even. Adding 2^52 leaves it in the low bits.
fn rounded(value: f32, top: f64) -> u64 {
    (f64::from(value) * top + (1u64 << 52) as f64).to_bits()
}

/// Roberts's R2 sequence, whose neighbours differ much. It keeps clear of 0 and 1, so an exact level stays flat.
fn threshold(x: u32, y: u32) -> f32 {
    let turn = x.wrapping_mul(0xc13f_a9a9).wrapping_add(y.wrapping_mul(0x91e1_0da6));
    ((turn >> 24) as f32 + 0.5) / 256.0
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_tables_give_both_powers_closely() {
        for x in (0..40_000).map(|at| libm::exp2f(at as f32 / 1000.0 - 30.0)) {
            for (table, power) in [(&DECODE, 2.2), (&ENCODE, 1.0 / 2.2)] {
                let ratio = f64::from(table.apply(x)) / libm::pow(x.into(), power);
                assert!((ratio - 1.0).abs() < 6e-7, "{x} to the {power}: {ratio}");
            }
        }
        assert_eq!(
            [DECODE.apply(0.0), DECODE.apply(1.0), ENCODE.apply(0.0), ENCODE.apply(1.0)],
            [0.0, 1.0, 0.0, 1.0]
        );
    }
}
