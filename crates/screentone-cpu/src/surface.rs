//! An image of floats that changes from frame to frame.

use std::collections::TryReserveError;

use rayon::prelude::*;
use screentone_ir::{Halving, Precision, Shape};

use crate::lower::Header;

/// Fewer texels of a mip level than this do not repay handing them to another thread.
const MIN_SHARED_TEXELS: usize = 4096;

/// Four floats a texel, top row first, and any mip levels after them.
#[derive(Debug)]
pub struct Surface {
    texels: Vec<[f32; 4]>,
    /// The first texel and the size of each level.
    levels: Vec<(usize, [u32; 3])>,
}

impl Surface {
    /// A surface of zeros. No side may be over [`Texture::MAX_SIDE`](screentone_ir::Texture::MAX_SIDE).
    pub fn new([width, height]: [u32; 2], has_mipmaps: bool) -> Result<Self, TryReserveError> {
        let most = if has_mipmaps { usize::MAX } else { 1 };
        let mut levels = Vec::new();
        let mut count = 0;
        for size in Halving::sizes(Shape::Flat, [width, height, 1]).take(most) {
            levels.push((count, size));
            count += size[0] as usize * size[1] as usize;
        }
        let mut texels = Vec::new();
        texels.try_reserve_exact(count)?;
        texels.resize(count, [0.0; 4]);
        Ok(Self { texels, levels })
    }

    /// The width and the height of the first level.
    pub fn size(&self) -> [u32; 2] {
        let (_, [width, height, _]) = self.levels[0];
        [width, height]
    }

    /// The texels of the first level.
    pub fn texels_mut(&mut self) -> &mut [[f32; 4]] {
        let end = self.levels.get(1).map_or(self.texels.len(), |&(start, _)| start);
        &mut self.texels[..end]
    }

    /// The column, and the row from the top, of the texel with a NaN that is nearest to one.
    pub fn nearest_nan(&self, [column, row]: [u32; 2]) -> Option<[u32; 2]> {
        let [width, height] = self.size();
        let texels = self.texels[..width as usize * height as usize].iter().zip(0..);
        let nans = texels.filter(|(texel, _)| texel.iter().any(|channel| channel.is_nan()));
        let places = nans.map(|(_, index)| [index % width, index / width]);
        places.min_by_key(|[x, y]| x.abs_diff(column).pow(2) + y.abs_diff(row).pow(2))
    }

    /// Makes the other levels from the first, on the present rayon pool.
    pub fn update_mipmaps(&mut self, precision: Precision) {
        match precision {
            Precision::Float => self.halve_levels(Halving::canonical),
            Precision::Byte => self.halve_levels(|mean| f32::from((mean * 255.0 + 0.5) as u8) / 255.0),
        }
    }

    fn halve_levels(&mut self, narrow: impl Fn(f32) -> f32 + Sync) {
        for [(start, size), (next, _)] in self.levels.array_windows() {
            let (before, after) = self.texels.split_at_mut(*next);
            let halving = Halving::new(Shape::Flat, *size).expect("only the last level has no next");
            let [width, height, _] = halving.size().map(|side| side as usize);
            let rows = after[..width * height].par_chunks_exact_mut(width).enumerate();
            rows.with_min_len(MIN_SHARED_TEXELS.div_ceil(width)).for_each(|(y, row)| {
                for (to, texel) in row.iter_mut().zip(halving.row(&before[*start..], y, &narrow)) {
                    *to = texel;
                }
            });
        }
    }

    pub(crate) fn header(&self) -> Header {
        let (_, size) = self.levels[0];
        Header::new(size, self.levels.iter().map(|(_, [width, height, _])| width * height))
    }

    pub(crate) fn bytes(&self) -> &[u8] {
        bytemuck::cast_slice(&self.texels)
    }
}
