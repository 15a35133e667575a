//! A channel's image, laid out for gathers.

use std::sync::Arc;

use screentone_ir::{Blend, Channel, Filter, Shape, Source, Texels, Texture, Wrap};

use super::cube;
use crate::kernel::Buffer;

/// Footprints take four times the memory of the texels, so a larger image goes without.
const MAX_FOOTPRINTS: usize = 3 << 19;

/// How texels lie in a buffer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Layout {
    /// Two bytes a texel: its alpha, then that of the texel above. One gather then fetches all four
    /// texels of a clamped linear sample.
    AlphaPairs,
    /// One word a texel.
    Rgba8,
    /// Two words a texel.
    Rgba16,
}

/// For each texel, one channel of it, of the next in its row, and of the two above those. A linear sample then
/// takes one gather for each channel that is used, and not four.
#[derive(Clone, Debug)]
pub enum Footprints {
    /// The channel is this everywhere.
    Flat(u8),
    Words(Arc<Buffer>),
}

#[derive(Debug)]
pub enum Store {
    Fixed {
        buffer: Arc<Buffer>,
        layout: Layout,
        size: [u32; 3],
        /// The first texel of each mip level. Each face of a cube has a border, one texel wide.
        levels: Vec<u32>,
        footprints: Option<[Footprints; 4]>,
    },
    /// Indexes [`Frame::surfaces`](crate::Frame::surfaces).
    Surface(u32),
}

#[derive(Debug)]
pub struct Image {
    pub store: Store,
    pub shape: Shape,
    pub filter: Filter,
    pub wrap: Wrap,
}

impl Image {
    pub fn new(&Channel { ref source, filter, wrap }: &Channel) -> Self {
        let (store, shape) = match source {
            Source::Keyboard => (Store::Surface(0), Shape::Flat),
            Source::Buffer(index) => (Store::Surface(1 + *index as u32), Shape::Flat),
            Source::Texture(texture) => (fixed(texture, filter, wrap), texture.shape()),
        };
        Self { store, shape, filter, wrap }
    }
}

fn fixed(texture: &Texture, filter: Filter, wrap: Wrap) -> Store {
    let size = texture.size();
    let has_mipmaps = filter.levels.is_some();
    let layout = match texture.texels() {
        Texels::Alpha8(alphas) if !has_mipmaps && wrap != Wrap::Repeat && texture.shape() == Shape::Flat => {
            let buffer = Arc::new(Buffer::new(alpha_pairs(alphas, size[0] as usize), 2));
            return Store::Fixed {
                buffer,
                layout: Layout::AlphaPairs,
                size,
                levels: vec![0],
                footprints: None,
            };
        }
        Texels::Alpha8(_) | Texels::Rgba8(_) => Layout::Rgba8,
        Texels::Rgba16(_) => Layout::Rgba16,
    };
    let mut bytes = Vec::new();
    let mut levels = Vec::new();
    let mut layers = Vec::new();
    let mut add = |level: &Texture| {
        levels.push((bytes.len() / if layout == Layout::Rgba16 { 8 } else { 4 }) as u32);
        let [width, height, depth] = level.size().map(|side| side as usize);
        let border = if level.shape() == Shape::Cube { 2 } else { 0 };
        layers.extend(std::iter::repeat_n([width + border, height + border], depth));
        let mut texel = |at: usize| match level.texels() {
            Texels::Alpha8(alphas) => bytes.extend([255, 255, 255, alphas[at]]),
            Texels::Rgba8(texels) => bytes.extend(texels[at]),
            Texels::Rgba16(texels) => bytes.extend(texels[at].map(u16::to_le_bytes).as_flattened()),
        };
        match level.shape() {
            Shape::Cube => cube::bordered(level.width()).for_each(texel),
            _ => (0..level.size().iter().product::<u32>() as usize).for_each(&mut texel),
        }
    };
    add(texture);
    std::iter::successors(has_mipmaps.then(|| texture.halved()).flatten(), Texture::halved)
        .for_each(|level| add(&level));
    let blends = [filter.magnify, filter.minify].contains(&Blend::Linear);
    let footprints = (blends && layout == Layout::Rgba8 && bytes.len() / 4 <= MAX_FOOTPRINTS)
        .then(|| footprints(bytes.as_chunks().0, &layers, wrap == Wrap::Repeat));
    Store::Fixed { buffer: Arc::new(Buffer::new(bytes, 4)), layout, size, levels, footprints }
}

/// `layers` has the width and the height of each run of `texels`. Channels that are alike share their words.
fn footprints(texels: &[[u8; 4]], layers: &[[usize; 2]], repeats: bool) -> [Footprints; 4] {
    let mut channels: Vec<Footprints> = Vec::new();
    for channel in 0..4 {
        let twin = (0..channel).find(|&other| texels.iter().all(|texel| texel[other] == texel[channel]));
        channels.push(match twin {
            Some(twin) => channels[twin].clone(),
            None if texels.iter().all(|texel| texel[channel] == texels[0][channel]) => {
                Footprints::Flat(texels[0][channel])
            }
            None => {
                let values: Vec<u8> = texels.iter().map(|texel| texel[channel]).collect();
                Footprints::Words(Arc::new(Buffer::new(squares(&values, layers, repeats), 4)))
            }
        });
    }
    std::array::from_fn(|channel| channels[channel].clone())
}

fn squares(mut values: &[u8], layers: &[[usize; 2]], repeats: bool) -> Vec<u8> {
    let after = |at: usize, side: usize| if repeats { (at + 1) % side } else { (at + 1).min(side - 1) };
    let mut words = Vec::with_capacity(values.len());
    for &[width, height] in layers {
        let layer = values.split_off(..width * height).expect("the layers cover the texels");
        for y in 0..height {
            let [row, above] = [y, after(y, height)].map(|y| &layer[y * width..][..width]);
            let pairs = row.array_windows().zip(above.array_windows());
            words.extend(pairs.map(|(&[a, b], &[c, d])| [a, b, c, d]));
            let last = width - 1;
            let next = after(width - 1, width);
            words.push([row[last], row[next], above[last], above[next]]);
        }
    }
    words.into_flattened()
}

fn alpha_pairs(alphas: &[u8], width: usize) -> Vec<u8> {
    let rows = alphas.chunks_exact(width);
    let above = rows.clone().skip(1).chain([&alphas[alphas.len() - width..]]);
    // The last texel's word runs two bytes past it.
    let mut pairs = vec![[0; 2]; alphas.len() + 1];
    for ((pairs, row), above) in pairs.chunks_exact_mut(width).zip(rows).zip(above) {
        for ((pair, &alpha), &above) in pairs.iter_mut().zip(row).zip(above) {
            *pair = [alpha, above];
        }
    }
    pairs.into_flattened()
}
