//! One palette for a whole GIF, so that a colour that stays is drawn the same in every frame.

use std::cmp::Reverse;
use std::sync::atomic::{AtomicU8, Ordering};

use quantette::deps::palette::convert::FromColorUnclamped;
use quantette::deps::palette::{Oklab, Srgb};
use quantette::{PaletteSize, Pipeline, QuantizeMethod};

/// The last of 256 indices is for transparency.
const MAX_COLOURS: usize = 255;
/// A colour that covers one pixel in this many is kept exactly.
const FLAT_SHARE: u64 = 50;
/// About how many colours the clustering is given.
const CLUSTERED: f64 = 500_000.0;
/// How many colours of the palette are mixed to dither one.
const MIXED: usize = 16;
const BAYER: [[usize; 4]; 4] = [[0, 8, 2, 10], [12, 4, 14, 6], [3, 11, 1, 9], [15, 7, 13, 5]];
/// A prime, so that every channel moves a colour to another slot.
const REMEMBERED_MIXES: usize = 32_749;
/// A pixel with less alpha is transparent.
pub const OPAQUE: u8 = 128;

fn key_of([red, green, blue]: [u8; 3]) -> usize {
    u32::from_be_bytes([0, red, green, blue]) as usize
}

/// How often each colour has been seen.
pub struct Census(Vec<u32>);

impl Default for Census {
    fn default() -> Self {
        Self(vec![0; 1 << 24])
    }
}

impl Census {
    /// Counts some RGBA pixels.
    pub fn count(&mut self, pixels: &[u8]) {
        for run in pixels.as_chunks::<4>().0.chunk_by(|a, b| a == b) {
            let [colour @ .., alpha] = run[0];
            if alpha >= OPAQUE {
                let count = &mut self.0[key_of(colour)];
                *count = count.saturating_add(run.len() as u32);
            }
        }
    }

    /// The colours themselves if they fit, and otherwise the flat ones with clusters of the rest in Oklab.
    pub fn into_palette(self) -> Palette {
        let seen = || {
            let counted = (0u32..).map(u32::to_be_bytes).zip(&self.0).filter(|(_, count)| **count > 0);
            counted.map(|([_, colour @ ..], &count)| (colour, u64::from(count)))
        };
        let mut total = 0;
        let mut weight = 0.0;
        let mut distinct = 0;
        // By the square root of its count, a wide gradient does not starve a small bright detail.
        seen().for_each(|(_, count)| {
            (total, weight, distinct) = (total + count, weight + (count as f64).sqrt(), distinct + 1)
        });
        let is_kept = |count: u64| distinct <= MAX_COLOURS || count * FLAT_SHARE >= total;
        let mut colours = Vec::new();
        let mut clustered = Vec::new();
        let mut owed = 0.0;
        for (colour, count) in seen() {
            if is_kept(count) {
                colours.push(colour);
                continue;
            }
            owed += (count as f64).sqrt() * CLUSTERED / weight;
            clustered.extend(std::iter::repeat_n(Srgb::from(colour), owed as usize));
            owed = owed.fract();
        }
        let room = PaletteSize::from_usize_clamped(MAX_COLOURS - colours.len());
        let pipeline = Pipeline::new().palette_size(room).quantize_method(QuantizeMethod::kmeans());
        if let Ok(input) = pipeline.input_slice(&clustered) {
            colours.extend(input.output_srgb8_palette().into_iter().map(<[u8; 3]>::from));
        }
        Palette::new(colours)
    }
}

/// At most 255 colours, from light to dark.
pub struct Palette {
    colours: Vec<[u8; 3]>,
    in_oklab: Vec<Oklab>,
    /// For each colour that has been looked up, its nearest index plus one.
    nearest: Vec<AtomicU8>,
}

fn oklab(colour: [u8; 3]) -> Oklab {
    Oklab::from_color_unclamped(Srgb::from(colour).into_linear::<f32>())
}

impl Palette {
    fn new(mut colours: Vec<[u8; 3]>) -> Self {
        colours.resize(colours.len().max(1), [0; 3]);
        colours.sort_by_cached_key(|&colour| (Reverse(oklab(colour).l.to_bits()), colour));
        colours.dedup();
        let in_oklab = colours.iter().copied().map(oklab).collect();
        Self { colours, in_oklab, nearest: (0..1 << 24).map(|_| AtomicU8::new(0)).collect() }
    }

    /// The index after the last colour.
    pub(crate) fn transparent(&self) -> u8 {
        self.colours.len() as u8
    }

    /// The colours, and one more for transparency.
    pub(crate) fn table(&self) -> Vec<u8> {
        [self.colours.as_flattened(), &[0; 3]].concat()
    }

    pub(crate) fn nearest(&self, colour: [u8; 3]) -> u8 {
        let known = &self.nearest[key_of(colour)];
        known.load(Ordering::Relaxed).checked_sub(1).unwrap_or_else(|| {
            let index = self.search(oklab(colour));
            known.store(index + 1, Ordering::Relaxed);
            index
        })
    }

    /// Goes both ways from the same lightness, until that alone is further than the best so far.
    fn search(&self, wanted: Oklab) -> u8 {
        let mut best = 0;
        let mut least = f32::INFINITY;
        let mut consider = |index: usize| {
            let Oklab { l, a, b } = self.in_oklab[index] - wanted;
            if l * l + a * a + b * b < least {
                (best, least) = (index as u8, l * l + a * a + b * b);
            }
            (l * l <= least).then_some(())
        };
        let middle = self.in_oklab.partition_point(|other| other.l > wanted.l);
        (middle..self.in_oklab.len()).try_for_each(&mut consider);
        (0..middle).rev().try_for_each(consider);
        best
    }

    /// Dithers by a pixel's place alone. Error diffusion would shimmer wherever anything before a pixel moved.
    pub(crate) fn ditherer(&self) -> impl FnMut([u8; 3], usize, usize) -> u8 {
        let mut recent = vec![None; REMEMBERED_MIXES];
        move |colour, x, y| {
            let slot = &mut recent[key_of(colour) % REMEMBERED_MIXES];
            slot.take_if(|(other, _)| *other != colour);
            slot.get_or_insert_with(|| (colour, self.mix(colour))).1[BAYER[y % 4][x % 4]]
        }
    }

    /// Indices whose mean is near the colour, from light to dark.
    fn mix(&self, colour: [u8; 3]) -> [u8; MIXED] {
        let mut owed = [0i16; 3];
        let mut mix = std::array::from_fn(|_| {
            // Once anything is owed, coarser guesses do as well, and are found in the cache.
            let coarse = if owed == [0; 3] { 0 } else { 1 };
            let index = self.nearest(std::array::from_fn(|at| {
                (i16::from(colour[at]) + owed[at]).clamp(0, 255) as u8 | coarse
            }));
            let given = self.colours[usize::from(index)];
            owed = std::array::from_fn(|at| owed[at] + i16::from(colour[at]) - i16::from(given[at]));
            index
        });
        mix.sort_unstable();
        mix
    }
}
