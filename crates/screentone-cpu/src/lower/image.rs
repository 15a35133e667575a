//! A texture, laid out for gathers.

use std::sync::Arc;

use screentone_ir::{Channel, Filter, Texels, Wrap};

use crate::kernel::Buffer;

/// How texels lie in the buffer.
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
pub struct Image {
    pub buffer: Arc<Buffer>,
    pub layout: Layout,
    pub size: [u32; 2],
    /// The first texel of each mip level.
    pub levels: Vec<u32>,
    pub filter: Filter,
    pub wrap: Wrap,
}

impl Image {
    pub fn new(Channel { texture, filter, wrap }: &Channel) -> Self {
        let (size, filter, wrap) = ([texture.width(), texture.height()], *filter, *wrap);
        let mipmaps = filter == Filter::Mipmap;
        let (layout, (bytes, levels)) = match texture.texels() {
            Texels::Alpha8(alphas) if !mipmaps && wrap != Wrap::Repeat => {
                (Layout::AlphaPairs, (alpha_pairs(alphas, size[0] as usize), vec![0]))
            }
            Texels::Alpha8(alphas) => {
                let white = alphas.iter().map(|&alpha| [255, 255, 255, alpha]).collect();
                (Layout::Rgba8, pyramid(white, size, mipmaps, |value| value as u8, u8::to_le_bytes))
            }
            Texels::Rgba8(texels) => {
                (Layout::Rgba8, pyramid(texels.clone(), size, mipmaps, |value| value as u8, u8::to_le_bytes))
            }
            Texels::Rgba16(texels) => (
                Layout::Rgba16,
                pyramid(texels.clone(), size, mipmaps, |value| value as u16, u16::to_le_bytes),
            ),
        };
        let stride = if layout == Layout::AlphaPairs { 2 } else { 4 };
        Self { buffer: Arc::new(Buffer::new(bytes, stride)), layout, size, levels, filter, wrap }
    }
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

/// The bytes of the levels one after another, and where each starts. A texel is the linear sample of
/// the level before at its centre, which for even sizes is the mean of four.
fn pyramid<T: Copy + Into<f32>, const N: usize>(
    mut level: Vec<[T; 4]>,
    mut size: [u32; 2],
    mipmaps: bool,
    narrow: impl Fn(f32) -> T,
    to_bytes: impl Fn(T) -> [u8; N],
) -> (Vec<u8>, Vec<u32>) {
    let (mut bytes, mut starts) = (Vec::new(), Vec::new());
    loop {
        starts.push(bytes.len() as u32 / 4);
        bytes.extend(level.as_flattened().iter().map(|&channel| to_bytes(channel)));
        if !mipmaps || size == [1, 1] {
            return (bytes.into_flattened(), starts);
        }
        let [columns, rows] = size.map(taps);
        let at = |x: usize, y: usize, channel: usize| level[y * size[0] as usize + x][channel].into();
        let texel = |&(left, right, across): &Tap, &(lower, upper, up): &Tap| {
            std::array::from_fn(|channel| {
                let row = |y| at(left, y, channel) * (1.0 - across) + at(right, y, channel) * across;
                narrow(row(lower) * (1.0 - up) + row(upper) * up + 0.5)
            })
        };
        level = rows.iter().flat_map(|row| columns.iter().map(|column| texel(column, row))).collect();
        size = [columns.len() as u32, rows.len() as u32];
    }
}

/// Two neighbouring texels, and the weight of the second.
type Tap = (usize, usize, f32);

fn taps(side: u32) -> Vec<Tap> {
    let half = (side / 2).max(1);
    let tap = |index| {
        let centre = (f64::from(index) + 0.5) * f64::from(side) / f64::from(half) - 0.5;
        (centre as usize, (centre as usize + 1).min(side as usize - 1), centre.fract() as f32)
    };
    (0..half).map(tap).collect()
}
