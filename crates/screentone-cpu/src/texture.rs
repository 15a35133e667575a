//! A texture, laid out for gathers.

use std::sync::{Arc, OnceLock};

use rayon::prelude::*;
use screentone_ir::{Halving, Shape, Texels, Texture, Wrap};

use crate::lower::{Header, Image};
use crate::plane::{BORDER_COLUMNS, BORDER_ROWS, Levels, Packing};

/// The texels in one of their own packings, the pairs of each channel, and the stacks.
const PACKINGS: usize = 6;
/// A thread lays out about this much of a plane at a time.
const PART_BYTES: usize = 1 << 19;
/// After this many frames have taken their planes from the one before, the next finds out anew which it needs.
const MAX_STREAK: u32 = 63;

type Plane = OnceLock<(Packing, Vec<u8>)>;

/// Some rows of one level of a plane. Rows are counted with the border, and on from one layer to the next.
struct Part<'a> {
    level: &'a Texture,
    first_row: i64,
    bytes: &'a mut [u8],
}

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
    planes: [[Plane; PACKINGS]; 2],
    /// How many uploads in a row have [followed](Self::follow) another, up to this one.
    streak: u32,
}

impl Upload {
    pub fn new(texture: &Arc<Texture>, image: Image) -> Self {
        Self {
            texture: texture.clone(),
            image,
            smaller: OnceLock::new(),
            planes: Default::default(),
            streak: 0,
        }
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
        let plane = &self.planes[levels as usize][slot(packing)];
        if is_needed {
            // This thread must not wait for the pool, where it could take up a tile that waits for this very plane.
            plane.get_or_init(|| {
                let mut bytes = Vec::new();
                self.parts(levels, packing, &mut bytes)
                    .into_iter()
                    .for_each(|part| self.lay_out(part, packing));
                (packing, bytes)
            });
        }
        plane.get().map(|(_, bytes)| bytes.as_slice())
    }

    /// Lays out the planes that the frame before had, in their memory and on the present rayon pool.
    pub fn follow(&mut self, before: Self) {
        if before.image != self.image
            || before.texture.size() != self.texture.size()
            || before.streak == MAX_STREAK
        {
            return;
        }
        self.streak = before.streak + 1;
        let refill = |levels: Levels, planes: [Plane; PACKINGS]| {
            for (packing, mut bytes) in planes.into_iter().filter_map(OnceLock::into_inner) {
                self.parts(levels, packing, &mut bytes)
                    .into_par_iter()
                    .for_each(|part| self.lay_out(part, packing));
                self.planes[levels as usize][slot(packing)].get_or_init(|| (packing, bytes));
            }
        };
        if before.planes.iter().flatten().any(|plane| plane.get().is_some()) {
            let [first, smaller] = before.planes;
            rayon::join(|| refill(Levels::Smaller, smaller), || refill(Levels::First, first));
        }
    }

    /// Gives `plane` its length, and cuts it into runs of rows.
    fn parts<'a>(&'a self, levels: Levels, packing: Packing, plane: &'a mut Vec<u8>) -> Vec<Part<'a>> {
        let levels = match levels {
            Levels::First => std::slice::from_ref(&*self.texture),
            Levels::Smaller => self.smaller.get_or_init(|| self.texture.smaller_levels().collect()),
        };
        let length_of = |level: &Texture| bordered_texels(level.size()) as usize * packing.stride();
        // A texture of one texel has no smaller levels, but every plane has a record.
        let length = levels.iter().map(length_of).sum::<usize>().max(packing.span());
        if plane.len() != length {
            *plane = vec![0; length];
        }
        let mut rest = plane.as_mut_slice();
        let mut parts = Vec::new();
        for level in levels {
            let bytes = rest.split_off_mut(..length_of(level)).expect("the plane holds every level");
            let row_bytes = (level.width() + BORDER_COLUMNS) as usize * packing.stride();
            let rows = PART_BYTES.div_ceil(row_bytes);
            let runs = bytes.chunks_mut(rows * row_bytes).zip((0..).step_by(rows));
            parts.extend(runs.map(|(bytes, first_row)| Part { level, first_row, bytes }));
        }
        parts
    }

    fn lay_out(&self, Part { level, first_row, bytes }: Part, packing: Packing) {
        let height = i64::from(level.height());
        let layer_rows = height + i64::from(BORDER_ROWS);
        let row_bytes = (level.width() + BORDER_COLUMNS) as usize * packing.stride();
        let mut row = Vec::new();
        let mut above = Vec::new();
        for (out, number) in bytes.chunks_exact_mut(row_bytes).zip(first_row..) {
            let layer = number / layer_rows;
            let y = number % layer_rows - 1;
            if number == first_row || y == -1 {
                self.copy_row(level, layer, y, &mut row);
            }
            // Nothing reads above the top of the border.
            self.copy_row(level, layer, (y + 1).min(height), &mut above);
            let (pairs, _) = out.as_chunks_mut();
            match (packing, level.texels()) {
                (Packing::Stacks, _) | (_, Texels::Alpha8(_)) => {
                    for (pair, (&own, &above)) in pairs.iter_mut().zip(row.iter().zip(&above)) {
                        *pair = [own, above];
                    }
                }
                (Packing::Pairs(channel), _) => {
                    // Whole words are shifted, because the compiler does not vectorise a load of every fourth byte.
                    let byte = |texel: &[u8; 4]| (u32::from_le_bytes(*texel) >> (8 * channel)) as u8;
                    let texels = row.as_chunks().0.iter().zip(above.as_chunks().0);
                    for (pair, (own, above)) in pairs.iter_mut().zip(texels) {
                        *pair = [byte(own), byte(above)];
                    }
                }
                _ => out.copy_from_slice(&row),
            }
            std::mem::swap(&mut row, &mut above);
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

fn slot(packing: Packing) -> usize {
    match packing {
        Packing::Pairs(channel) => usize::from(channel),
        Packing::Stacks => 4,
        Packing::Bytes | Packing::Shorts | Packing::Floats => 5,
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
