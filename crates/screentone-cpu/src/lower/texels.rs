//! Finding and reading the texels of one mip level.

use std::array::from_fn;

use screentone_ir::graph::{Range, Rate};
use screentone_ir::{Shape, Texture, Wrap};

use super::claims::{Claim, Site};
use super::image::{Header, Image, Store};
use super::lane::Lane;
use crate::kernel::{Leaf, Neighbour};
use crate::plane::{BORDER_COLUMNS, BORDER_ROWS, Levels, Packing};

/// A GPU places a sample to this fraction of a texel, and so do we. Shaders count on it when they read an image at the
/// centres of its texels, and expect nothing of the neighbours.
pub const SUBTEXELS: u32 = 256;

pub type Colour<'k> = [Lane<'k>; 4];

/// One mip level, which may differ from lane to lane.
pub struct Mip<'k> {
    pub levels: Levels,
    start: Lane<'k>,
    pub size: [Lane<'k>; 3],
}

/// Where neighbouring pixels read, when they are close enough to share a [window](Leaf::Window).
#[derive(Clone, Copy)]
pub struct Close<'k> {
    /// The column at which the window begins.
    start: Lane<'k>,
    /// How many columns after that each lane reads.
    offset: Lane<'k>,
}

impl<'k> Close<'k> {
    /// The places of these bytes of each lane's record in its window. `None` stands for a byte of 0.
    fn places(self, packing: Packing, bytes: [Option<u8>; 4]) -> Lane<'k> {
        let strides = u32::from_le_bytes([packing.stride() as u8; 4]);
        self.offset
            .int_mul(strides)
            .int_add(u32::from_le_bytes(bytes.map(|byte| byte.unwrap_or(Leaf::NO_BYTE))))
    }
}

impl Image {
    /// A word of the image's [`Header`], which is from 1 to `most`. `any` is any value of the kernel.
    fn header<'k>(&self, any: Lane<'k>, word: u32, most: u32) -> Lane<'k> {
        any.builder.word(Leaf::Word(self.header + word), Rate::Frame, Range::integers(1, most.into()))
    }

    /// How many mip levels it has. `any` is any value of the kernel.
    pub fn level_count<'k>(&self, any: Lane<'k>) -> Lane<'k> {
        match self.filter.levels {
            Some(_) => self.header(any, Header::LEVELS, Header::MAX_LEVELS),
            None => any.with(1),
        }
    }

    /// `any` is any value of the kernel.
    pub fn first_level<'k>(&self, any: Lane<'k>) -> Mip<'k> {
        Mip { levels: Levels::First, start: any.with(0), size: self.size(any.with(0)) }
    }

    /// The nearest level to `level` that the image has. Its size is right for any level, but it can be read only where
    /// that is not the first.
    pub fn smaller_level<'k>(&self, level: Lane<'k>) -> Mip<'k> {
        let level = level.max_signed(0).min_signed(self.level_count(level).int_sub(1));
        let start = level.pick_among_words(self.header + Header::STARTS);
        Mip { levels: Levels::Smaller, start, size: self.size(level) }
    }

    fn size<'k>(&self, level: Lane<'k>) -> [Lane<'k>; 3] {
        let side = |axis: u32| {
            let first = self.header(level, Header::SIZE + axis, Texture::MAX_SIDE);
            (first >> level).max_signed(1)
        };
        match self.shape {
            Shape::Flat => [side(0), side(1), level.with(1)],
            Shape::Cube => [side(0), side(0), level.with(6)],
            Shape::Volume => [side(0), side(1), side(2)],
        }
    }

    /// How many texels come before this one in a plane. If that has a border, the texel may be in it.
    fn index<'k>(&self, mip: &Mip<'k>, packing: Packing, [x, y, z]: [Lane<'k>; 3]) -> Lane<'k> {
        let border = u32::from(self.has_border(mip.levels, packing));
        let width = mip.size[0].int_add(border * BORDER_COLUMNS);
        let height = mip.size[1].int_add(border * BORDER_ROWS);
        let row = match (self.store, self.shape) {
            (Store::Surface(_), _) => height.int_sub(1).int_sub(y),
            (_, Shape::Flat) => y.int_add(border),
            _ => z.int_mul(height).int_add(y.int_add(border)),
        };
        row.int_mul(width).int_add(mip.start).int_add(x.int_add(border))
    }

    /// Claims that the texels at these places in the first level can be read through windows.
    pub fn close_texels<'k>(&self, site: Site<'_, 'k>, [x, y]: [Lane<'k>; 2]) -> Option<Close<'k>> {
        if self.store != Store::Rgba8 || self.shape != Shape::Flat {
            return None;
        }
        // The texture has no border, so a window near the end of a row must begin early.
        let start =
            x.of(Neighbour::First).min_signed(self.first_level(x).size[0].int_sub(site.ledger.window_lanes));
        let offset = x.int_sub(start);
        let doubts = [start.int_lt(0), !offset.unsigned_lt(site.ledger.window_lanes), leaves_row(y)];
        site.claim(Claim::CloseTexels, &doubts).then_some(Close { start, offset })
    }

    /// Claims the same for the footprints that begin there.
    pub fn close_footprints<'k>(&self, site: Site<'_, 'k>, [x, y]: [Lane<'k>; 2]) -> Option<Close<'k>> {
        if !self.has_footprints() || self.shape != Shape::Flat {
            return None;
        }
        let start = x.of(Neighbour::First);
        let mut offset = x.int_sub(start);
        if self.wrap == Wrap::Repeat {
            // A lane that has come round to the left edge finds its texels again in the border on the right.
            offset = offset.int_lt(0).select(offset.int_add(self.first_level(x).size[0]), offset);
        }
        let doubts = [!offset.unsigned_lt(site.ledger.window_lanes), leaves_row(y)];
        site.claim(Claim::CloseFootprints, &doubts).then_some(Close { start, offset })
    }

    /// One texel, as the shader sees it.
    pub fn texel<'k>(&self, mip: &Mip<'k>, at: [Lane<'k>; 3], close: Option<Close<'k>>) -> Colour<'k> {
        let packing = self.packing();
        if let Some(close) = close.filter(|_| is_plane(at)) {
            let window =
                self.index(mip, packing, [close.start, at[1], at[2]]).window(self.plane(mip.levels, packing));
            return [0, 1, 2, 3].map(|channel| {
                let places = close.places(packing, [Some(channel), None, None, None]);
                normalised(window.take(places, Range::integers(0, 255)), 0, 8)
            });
        }
        let index = self.index(mip, packing, at);
        let word = |word: usize| index.gather_plane(self.plane(mip.levels, packing), word as u8);
        from_fn(|channel| match self.store {
            Store::Alpha8 if channel < 3 => index.with(1.0),
            Store::Alpha8 => normalised(word(0), 0, 8),
            Store::Rgba8 => normalised(word(0), channel as u32, 8),
            Store::Rgba16 => normalised(word(channel / 2), channel as u32 % 2, 16),
            Store::Rgba32 | Store::Surface(_) => word(channel),
        })
    }

    /// Blends the 8-bit texel `at` with the next in its row and the two above those. `weights` are those of the texels
    /// to the right and above, in [`SUBTEXELS`].
    ///
    /// Nothing is rounded before the last product, so four equal texels give just what one does.
    pub fn blend_footprint<'k>(
        &self,
        mip: &Mip<'k>,
        at: [Lane<'k>; 3],
        weights: [Lane<'k>; 2],
        close: Option<Close<'k>>,
    ) -> Colour<'k> {
        let close = close.filter(|_| is_plane(at));
        let index =
            self.index(mip, Packing::Stacks, [close.map_or(at[0], |close| close.start), at[1], at[2]]);
        let [right, above] = weights;
        let left_and_right = (right << 16).int_sub(right).int_add(SUBTEXELS);
        let above = above.float() / SUBTEXELS as f32;
        from_fn(|channel| {
            if self.store == Store::Alpha8 && channel < 3 {
                return index.with(1.0);
            }
            let packing = Packing::Pairs(channel as u8);
            let plane = self.plane(mip.levels, packing);
            let rows = if let Some(close) = close {
                let places = [0, 1].map(|row| close.places(packing, [Some(row), None, Some(row + 2), None]));
                places.map(|places| index.window(plane).take(places, Range::ANY))
            } else {
                // The scheduler reads the stacks instead, if more than one channel turns out to be used.
                let footprint = index.gather_plane(plane, 0);
                [footprint & 0x00ff_00ff, footprint.odd_bytes()]
            };
            let [lower, upper] = rows.map(|row| row.dot_halves(left_and_right));
            let blended = upper.int_sub(lower).float().mul_add(above, lower.float());
            let scale = 255f32.recip() / SUBTEXELS as f32;
            (blended * scale).assume(Range::floats(0.0, 1.0, false))
        })
    }
}

/// The lanes that read another row than the first of their group does.
fn leaves_row(y: Lane) -> Lane {
    !y.int_eq(y.of(Neighbour::First))
}

/// Whether a place varies over both axes of the picture. Any other is read once a column, a row or a frame, and needs
/// no window.
fn is_plane([x, y, _]: [Lane; 3]) -> bool {
    x.facts().rate | y.facts().rate == Rate::Pixel
}

/// The field at `index` among those of this many bits in a word, scaled to run from 0 to 1.
fn normalised(word: Lane, index: u32, bits: u32) -> Lane {
    let full = (1u32 << bits) - 1;
    let scale = (full as f32).recip();
    let shift = index * bits;
    if shift + bits == 32 {
        return (word >> shift).float() * scale;
    }
    // The scale does the work of the shift, since a power of two changes no digits.
    (word & (full << shift)).float() * (scale / (1u32 << shift) as f32)
}
