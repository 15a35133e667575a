//! A channel's image, laid out for gathers.

use std::sync::Arc;

use screentone_ir::{Channel, Filter, Shape, Source, Texels, Texture, Wrap};

use super::cube;
use crate::kernel::Buffer;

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

#[derive(Debug)]
pub enum Store {
    Fixed {
        buffer: Arc<Buffer>,
        layout: Layout,
        size: [u32; 3],
        /// The first texel of each mip level. Each face of a cube has a border, one texel wide.
        levels: Vec<u32>,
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
            Source::Texture(texture) => (fixed(texture, filter.levels.is_some(), wrap), texture.shape()),
        };
        Self { store, shape, filter, wrap }
    }
}

fn fixed(texture: &Texture, has_mipmaps: bool, wrap: Wrap) -> Store {
    let size = texture.size();
    let layout = match texture.texels() {
        Texels::Alpha8(alphas) if !has_mipmaps && wrap != Wrap::Repeat && texture.shape() == Shape::Flat => {
            let buffer = Arc::new(Buffer::new(alpha_pairs(alphas, size[0] as usize), 2));
            return Store::Fixed { buffer, layout: Layout::AlphaPairs, size, levels: vec![0] };
        }
        Texels::Alpha8(_) | Texels::Rgba8(_) => Layout::Rgba8,
        Texels::Rgba16(_) => Layout::Rgba16,
    };
    let (mut bytes, mut levels) = (Vec::new(), Vec::new());
    let mut add = |level: &Texture| {
        levels.push((bytes.len() / if layout == Layout::Rgba16 { 8 } else { 4 }) as u32);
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
    Store::Fixed { buffer: Arc::new(Buffer::new(bytes, 4)), layout, size, levels }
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
