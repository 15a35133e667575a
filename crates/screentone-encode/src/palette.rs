//! Chooses one palette for a whole GIF, so that a colour that does not change looks the same in every frame.

use std::cmp::Reverse;
use std::sync::atomic::{AtomicU8, Ordering};

use quantette::deps::palette::convert::FromColorUnclamped;
use quantette::deps::palette::{Oklab, Srgb};
use quantette::{PaletteSize, Pipeline, QuantizeMethod};

/// The most colours in a palette. The last of the 256 indices is kept for transparency.
const MAX_COLOURS: usize = 255;
/// A colour that covers at least one pixel in this many is kept exactly.
const FLAT_SHARE: u64 = 50;
/// About how many samples the clustering is given.
const CLUSTERED: f64 = 500_000.0;
/// How many colours of the palette are mixed to dither one.
const MIXED: usize = 16;
const BAYER: [[usize; 4]; 4] = [[0, 8, 2, 10], [12, 4, 14, 6], [3, 11, 1, 9], [15, 7, 13, 5]];
/// The number of slots in the cache of mixes. It is prime, so that every channel affects a colour's slot.
const REMEMBERED_MIXES: usize = 32_749;
/// A pixel with less alpha than this is transparent.
pub const OPAQUE: u8 = 128;

fn key_of([red, green, blue]: [u8; 3]) -> usize {
    u32::from_be_bytes([0, red, green, blue]) as usize
}

/// A histogram of colours, with a counter for each 24-bit value.
pub struct Census(Vec<u32>);

impl Default for Census {
    fn default() -> Self {
        Self(vec![0; 1 << 24])
    }
}

impl Census {
    /// Adds RGBA pixels to the histogram, leaving out transparent ones.
    pub fn count(&mut self, pixels: &[u8]) {
        let mut add = |[colour @ .., alpha]: [u8; 4], times: u32| {
            if alpha >= OPAQUE {
                let count = &mut self.0[key_of(colour)];
                *count = count.saturating_add(times);
            }
        };
        // Flat areas are counted in groups. Looking for the end of each run would be slower in a gradient.
        let (groups, rest) = pixels.as_chunks::<4>().0.as_chunks::<8>();
        for group in groups {
            if *group == [group[0]; 8] {
                add(group[0], 8);
            } else {
                group.iter().for_each(|&pixel| add(pixel, 1));
            }
        }
        rest.iter().for_each(|&pixel| add(pixel, 1));
    }

    /// Chooses the palette. If the colours all fit, they are used as they are. Otherwise those that cover large areas
    /// are kept exactly, and the rest are clustered in Oklab.
    pub fn into_palette(self) -> Palette {
        let seen = || {
            let counted = (0u32..).map(u32::to_be_bytes).zip(&self.0).filter(|(_, count)| **count > 0);
            counted.map(|([_, colour @ ..], &count)| (colour, u64::from(count)))
        };
        let mut total = 0;
        let mut weight = 0.0;
        let mut distinct = 0;
        // A colour is weighted by the square root of its count, so a wide gradient cannot starve a small bright detail.
        for (_, count) in seen() {
            total += count;
            weight += (count as f64).sqrt();
            distinct += 1;
        }
        let is_kept = |count: u64| distinct <= MAX_COLOURS || count * FLAT_SHARE >= total;
        let mut colours = Vec::new();
        let mut clustered = Vec::new();
        let mut residual = 0.0;
        for (colour, count) in seen() {
            if is_kept(count) {
                colours.push(colour);
                continue;
            }
            // Each colour gets a number of samples in proportion to its weight, and fractions carry to the next.
            residual += (count as f64).sqrt() * CLUSTERED / weight;
            clustered.extend(std::iter::repeat_n(Srgb::from(colour), residual as usize));
            residual = residual.fract();
        }
        let room = PaletteSize::from_usize_clamped(MAX_COLOURS - colours.len());
        let pipeline = Pipeline::new().palette_size(room).quantize_method(QuantizeMethod::kmeans());
        if let Ok(input) = pipeline.input_slice(&clustered) {
            colours.extend(input.output_srgb8_palette().into_iter().map(<[u8; 3]>::from));
        }
        Palette::new(colours)
    }
}

/// A palette of at most 255 colours, sorted from light to dark.
pub struct Palette {
    colours: Vec<[u8; 3]>,
    in_oklab: Vec<Oklab>,
    /// A cache with an entry for each 24-bit colour: its nearest index plus one, or 0 until it is looked up.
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

    /// Returns the index that stands for transparency, which follows the last colour.
    pub(crate) fn transparent(&self) -> u8 {
        self.colours.len() as u8
    }

    /// Returns the GIF's colour table, which has one more entry for transparency.
    pub(crate) fn table(&self) -> Vec<u8> {
        [self.colours.as_flattened(), &[0; 3]].concat()
    }

    #[inline]
    pub(crate) fn nearest(&self, colour: [u8; 3]) -> u8 {
        let key = key_of(colour);
        self.nearest[key].load(Ordering::Relaxed).checked_sub(1).unwrap_or_else(|| self.learn(key))
    }

    /// Fills in one entry of the cache, and returns its index.
    #[cold]
    fn learn(&self, key: usize) -> u8 {
        let [_, colour @ ..] = (key as u32).to_be_bytes();
        let index = self.search(oklab(colour));
        self.nearest[key].store(index + 1, Ordering::Relaxed);
        index
    }

    /// Finds the nearest colour. The palette is sorted by lightness, so the search goes outwards from the same
    /// lightness, and stops in each direction once lightness alone is further than the best so far.
    fn search(&self, wanted: Oklab) -> u8 {
        let mut best = 0;
        let mut least = f32::INFINITY;
        // This returns whether a colour further along could still be nearer.
        let mut consider = |index: usize| {
            let Oklab { l, a, b } = self.in_oklab[index] - wanted;
            let distance = l * l + a * a + b * b;
            if distance < least {
                best = index as u8;
                least = distance;
            }
            l * l <= least
        };
        let middle = self.in_oklab.partition_point(|other| other.l > wanted.l);
        for index in middle..self.in_oklab.len() {
            if !consider(index) {
                break;
            }
        }
        for index in (0..middle).rev() {
            if !consider(index) {
                break;
            }
        }
        best
    }

    /// Returns an ordered ditherer, which depends only on a pixel's colour and position. Error diffusion would shimmer
    /// wherever anything before a pixel moved.
    pub(crate) fn ditherer(&self) -> impl FnMut([u8; 3], usize, usize) -> u8 {
        let mut recent = vec![None; REMEMBERED_MIXES];
        move |colour, x, y| {
            let slot = &mut recent[key_of(colour) % REMEMBERED_MIXES];
            slot.take_if(|(other, _)| *other != colour);
            let (_, mix) = slot.get_or_insert_with(|| (colour, self.mix(colour)));
            mix[BAYER[y % 4][x % 4]]
        }
    }

    /// Returns palette indices whose mean is near the colour, sorted from light to dark. Each pick makes up for the
    /// error of those before it.
    fn mix(&self, colour: [u8; 3]) -> [u8; MIXED] {
        let mut residual = [0i16; 3];
        let mut mix = std::array::from_fn(|_| {
            // Once there is an error to make up, a coarser guess does as well, and is more often found in the cache.
            let coarse = if residual == [0; 3] { 0 } else { 1 };
            let index = self.nearest(std::array::from_fn(|at| {
                (i16::from(colour[at]) + residual[at]).clamp(0, 255) as u8 | coarse
            }));
            let given = self.colours[usize::from(index)];
            residual = std::array::from_fn(|at| residual[at] + i16::from(colour[at]) - i16::from(given[at]));
            index
        });
        mix.sort_unstable();
        mix
    }
}
