//! A texture, laid out for gathers.

use std::sync::{Arc, OnceLock};

use screentone_ir::{Halving, Shape, Texels, Texture, Wrap};

use crate::lower::{Header, Image};
use crate::plane::{BORDER_COLUMNS, BORDER_ROWS, Levels, Packing};

/// The texels in one of their own packings, the pairs of each channel, and the stacks.
const PACKINGS: usize = 6;

/// A texture in each of the [planes](crate::plane::Plane) that a kernel may read.
///
/// A plane is laid out when a tile first needs it. So a shader that reads only red takes memory for only that, and one
/// that reads a picture at its own size takes none.
pub struct Upload {
    texture: Arc<Texture>,
    image: Image,
    /// The mip levels after the first.
    smaller: OnceLock<Vec<Texture>>,
    /// For the first level and then for the smaller ones, the bytes of each packing.
    planes: [[OnceLock<Vec<u8>>; PACKINGS]; 2],
}

impl Upload {
    pub fn new(texture: &Arc<Texture>, image: Image) -> Self {
        Self { texture: texture.clone(), image, smaller: OnceLock::new(), planes: Default::default() }
    }

    pub fn header(&self) -> Header {
        let size = self.texture.size();
        let count = if self.image.filter.levels.is_some() { usize::MAX } else { 0 };
        let smaller = Halving::sizes(self.image.shape, size).skip(1).take(count);
        // The first level is in a plane of its own, so it takes no room before the second.
        Header::new(size, [0].into_iter().chain(smaller.map(bordered_texels)))
    }

    /// The bytes of a plane, if it is laid out. It is laid out now if it `is_needed`.
    pub fn plane(&self, levels: Levels, packing: Packing, is_needed: bool) -> Option<&[u8]> {
        if !self.image.has_border(levels, packing) {
            return Some(bytes(self.texture.texels()));
        }
        let number = match packing {
            Packing::Pairs(channel) => usize::from(channel),
            Packing::Stacks => 4,
            Packing::Bytes | Packing::Shorts | Packing::Floats => 5,
        };
        let plane = &self.planes[levels as usize][number];
        if is_needed {
            plane.get_or_init(|| self.lay_out(levels, packing));
        }
        plane.get().map(Vec::as_slice)
    }

    fn lay_out(&self, levels: Levels, packing: Packing) -> Vec<u8> {
        let levels = match levels {
            Levels::First => std::slice::from_ref(&*self.texture),
            Levels::Smaller => self.smaller.get_or_init(|| self.texture.smaller_levels().collect()),
        };
        let texels: usize = levels.iter().map(|level| bordered_texels(level.size()) as usize).sum();
        let length = (texels * packing.stride()).max(packing.span());
        let mut pairs: Vec<[u8; 2]> = Vec::with_capacity(length / 2);
        for level in levels {
            self.for_each_row(level, |row, above| match (packing, level.texels()) {
                (Packing::Stacks, _) | (_, Texels::Alpha8(_)) => {
                    pairs.extend(row.iter().zip(above).map(|(&own, &above)| [own, above]));
                }
                (Packing::Pairs(channel), _) => {
                    // Whole words are shifted, because the compiler does not vectorise a load of every fourth byte.
                    let byte = |texel: &[u8; 4]| (u32::from_le_bytes(*texel) >> (8 * channel)) as u8;
                    let texels = row.as_chunks().0.iter().zip(above.as_chunks().0);
                    pairs.extend(texels.map(|(own, above)| [byte(own), byte(above)]));
                }
                _ => pairs.extend_from_slice(row.as_chunks().0),
            });
        }
        // A texture of one texel has no smaller levels, but every plane has a record.
        pairs.resize(length / 2, [0; 2]);
        pairs.into_flattened()
    }

    /// Calls `visit` on the bytes of each row of a level with its border, and on those of the row above.
    fn for_each_row(&self, level: &Texture, mut visit: impl FnMut(&[u8], &[u8])) {
        let [_, height, layers] = level.size().map(i64::from);
        let mut row = Vec::new();
        let mut above = Vec::new();
        for layer in 0..layers {
            self.copy_row(level, layer, -1, &mut row);
            for y in 0..=height {
                self.copy_row(level, layer, y, &mut above);
                visit(&row, &above);
                std::mem::swap(&mut row, &mut above);
            }
            // Nothing reads above the top of the border.
            visit(&row, &row);
        }
    }

    /// Replaces `out` with a row and the border at its ends. The row may itself be in the border.
    fn copy_row(&self, level: &Texture, layer: i64, y: i64, out: &mut Vec<u8>) {
        let [width, height, layers] = level.size().map(i64::from);
        let all = bytes(level.texels());
        let texel_bytes = all.len() / (width * height * layers) as usize;
        let index = |x: i64| {
            let wrapped = |at: i64, side: i64| {
                if self.image.wrap == Wrap::Repeat { at.rem_euclid(side) } else { at.clamp(0, side - 1) }
            };
            let [x, y, layer] = match self.image.shape {
                Shape::Cube => on_cube(width, [x.min(width), y, layer]),
                _ => [wrapped(x, width), wrapped(y, height), layer],
            };
            ((layer * height + y) * width + x) as usize
        };
        out.clear();
        let mut copy = |x: i64, count: i64| {
            out.extend_from_slice(&all[index(x) * texel_bytes..][..count as usize * texel_bytes]);
        };
        copy(-1, 1);
        if self.image.shape == Shape::Cube && !(0..height).contains(&y) {
            // The edge of the next face may run in any direction.
            (0..width).for_each(|x| copy(x, 1));
        } else {
            copy(0, width);
        }
        (width..).take(BORDER_COLUMNS as usize - 1).for_each(|x| copy(x, 1));
    }
}

/// The texels that a level takes up with its border.
fn bordered_texels([width, height, layers]: [u32; 3]) -> u32 {
    (width + BORDER_COLUMNS) * (height + BORDER_ROWS) * layers
}

fn bytes(texels: &Texels) -> &[u8] {
    match texels {
        Texels::Alpha8(alphas) => alphas,
        Texels::Rgba8(texels) => texels.as_flattened(),
        Texels::Rgba16(texels) => bytemuck::cast_slice(texels),
        Texels::Rgba32(texels) => bytemuck::cast_slice(texels),
    }
}

/// The texel of a cube that is seen through a place on a face, or just beyond its edge.
fn on_cube(side: i64, [x, y, face]: [i64; 3]) -> [i64; 3] {
    let faces = Shape::CUBE_FACES.map(|face| face.map(|axis| axis.map(i64::from)));
    // The place is measured in half texels from the middle of the cube.
    let place = [2 * x + 1 - side, 2 * y + 1 - side, side];
    let axes = faces[face as usize];
    let direction = [0, 1, 2].map(|axis| (0..3).map(|at| axes[at][axis] * place[at]).sum::<i64>());
    let along = |vector: [i64; 3]| (0..3).map(|axis| vector[axis] * direction[axis]).sum::<i64>();
    let face = (0..6).max_by_key(|&face| along(faces[face][2])).expect("a cube has faces");
    let [x, y] = [0, 1].map(|axis| ((along(faces[face][axis]) + side - 1) / 2).clamp(0, side - 1));
    [x, y, face as i64]
}
