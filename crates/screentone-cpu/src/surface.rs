//! An image of floats that changes from frame to frame.

use std::collections::TryReserveError;

use screentone_ir::{Halving, Shape};

use crate::lower::CANONICAL_NAN;

/// Four floats a texel, top row first, and any mip levels after them.
///
/// A kernel reads its size from a header, so one kernel serves every size.
#[derive(Debug)]
pub struct Surface {
    texels: Vec<[f32; 4]>,
    /// The first texel and the size of each level.
    levels: Vec<(usize, [u32; 3])>,
}

impl Surface {
    /// The word of the header that has the width. The height follows it.
    pub(crate) const SIZE: u32 = 0;
    /// The word that has the number of levels.
    pub(crate) const LEVELS: u32 = 2;
    /// The word that has the first texel of level 0. Those of the others follow it.
    pub(crate) const STARTS: u32 = 3;
    /// The texels that the header takes.
    pub(crate) const HEADER: u32 = 8;

    /// Zeros. No side may be over [`Texture::MAX_SIDE`](screentone_ir::Texture::MAX_SIDE).
    pub fn new([width, height]: [u32; 2], has_mipmaps: bool) -> Result<Self, TryReserveError> {
        let halved = |&size: &[u32; 3]| {
            Halving::new(Shape::Flat, size).filter(|_| has_mipmaps).map(|next| next.size())
        };
        let mut levels = Vec::new();
        let mut count = Self::HEADER as usize;
        for size in std::iter::successors(Some([width, height, 1]), halved) {
            levels.push((count, size));
            count += size[0] as usize * size[1] as usize;
        }
        let mut texels = Vec::new();
        texels.try_reserve_exact(count)?;
        texels.resize(count, [0.0; 4]);
        let starts = levels.iter().map(|&(start, _)| start as u32);
        let header = [width, height, levels.len() as u32].into_iter().chain(starts);
        texels.as_flattened_mut().iter_mut().zip(header).for_each(|(to, word)| *to = f32::from_bits(word));
        Ok(Self { texels, levels })
    }

    /// The texels of the first level.
    pub fn texels_mut(&mut self) -> &mut [[f32; 4]] {
        let end = self.levels.get(1).map_or(self.texels.len(), |&(start, _)| start);
        &mut self.texels[Self::HEADER as usize..end]
    }

    /// Makes the other levels from the first.
    pub fn update_mipmaps(&mut self) {
        let settled = |mean: f32| if mean.is_nan() { f32::from_bits(CANONICAL_NAN) } else { mean };
        for [(start, size), (next, _)] in self.levels.array_windows() {
            let (before, after) = self.texels.split_at_mut(*next);
            let halving = Halving::new(Shape::Flat, *size).expect("only the last level has no next");
            after
                .iter_mut()
                .zip(halving.texels(&before[*start..], |value| value))
                .for_each(|(to, texel)| *to = texel.map(settled));
        }
    }

    pub(crate) fn words(&self) -> &[u32] {
        bytemuck::cast_slice(&self.texels)
    }

    /// The word at `index`, or the last one.
    #[inline(always)]
    pub(crate) fn read(&self, index: u32) -> u32 {
        let words = self.words();
        words[(index as usize).min(words.len() - 1)]
    }
}
