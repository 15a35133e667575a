//! Texture sampling, as gathers and arithmetic.

use std::array::from_fn;

use screentone_ir::graph::Range;
use screentone_ir::{Blend, Shape, Texture, Wrap};

use super::cube::Face;
use super::image::{Footprints, Image, Layout, Store};
use super::lane::Lane;
use crate::Surface;
use crate::kernel::RegionKind;

/// A GPU places a sample to this fraction of a texel. Shaders count on that when they read a buffer at the centres
/// of its texels, frame after frame, and expect nothing of the neighbours.
const SUBTEXELS: f32 = 256.0;

type Colour<'k> = [Lane<'k>; 4];

/// One mip level, which may differ from lane to lane.
struct Mip<'k> {
    start: Lane<'k>,
    size: [Lane<'k>; 3],
}

/// Where a filtered sample is taken.
struct Point<'k> {
    uv: Vec<Lane<'k>>,
    offset: [i32; 3],
    /// The face of a cube; otherwise 0.
    layer: Lane<'k>,
    active: Lane<'k>,
}

/// Two neighbouring texels along an axis, and the weight of the second.
#[derive(Clone, Copy)]
struct Taps<'k> {
    at: [Lane<'k>; 2],
    weight: Lane<'k>,
}

impl Image {
    /// The width (axis 0), height or depth of a level.
    pub fn side<'k>(&self, axis: usize, level: Lane<'k>) -> Lane<'k> {
        self.mip(level).size[axis]
    }

    /// The texel at whole coordinates; zeros if there is none.
    pub fn fetch<'k>(&self, at: &[Lane<'k>], level: Lane<'k>) -> Colour<'k> {
        let mip = self.mip(level);
        let is_inside = |all: Lane<'k>, (at, &side): (&Lane<'k>, &Lane<'k>)| all & at.unsigned_lt(side);
        let exists = at.iter().zip(&mip.size).fold(level.unsigned_lt(self.levels(level)), is_inside);
        let texel = self.texel(&mip, from_fn(|axis| at.get(axis).copied().unwrap_or(level.with(0))));
        self.normalise(texel).map(|channel| exists.select(channel, 0.0))
    }

    /// The level of detail at which the longer of a pixel's steps, in texture coordinates, is one texel.
    pub fn detail<'k>(&self, uv: &[Lane<'k>], steps: [Vec<Lane<'k>>; 2]) -> Lane<'k> {
        let size = self.mip(uv[0].with(0)).size;
        let [dx, dy] = steps.map(|step| {
            let step = if self.shape == Shape::Cube { Face::of(uv).movement(uv, &step).into() } else { step };
            let texels: Vec<Lane> = step.iter().zip(size).map(|(&step, side)| step * side.float()).collect();
            let (&last, others) = texels.split_last().expect("an image has axes");
            others.iter().fold(last * last, |sum, &texels| texels.mul_add(texels, sum))
        });
        dx.greater(dy).log2() * 0.5
    }

    pub fn sample<'k>(
        &self,
        uv: &[Lane<'k>],
        detail: Lane<'k>,
        offset: [i32; 3],
        active: Lane<'k>,
    ) -> Colour<'k> {
        let (uv, layer) = match self.shape {
            Shape::Cube => (Face::of(uv).place(uv).into(), Face::of(uv).index()),
            _ => (uv.into(), detail.with(0)),
        };
        let point = Point { uv, offset, layer, active };
        let minified = self.minified(&point, detail);
        if self.filter.magnify == self.filter.minify {
            return self.normalise(minified);
        }
        let magnified = self.within_level(&point, detail.with(0), self.filter.magnify);
        self.normalise(from_fn(|i| detail.gt(0.0).select(minified[i], magnified[i])))
    }

    fn minified<'k>(&self, point: &Point<'k>, detail: Lane<'k>) -> Colour<'k> {
        let within = |level| self.within_level(point, level, self.filter.minify);
        let Some(levels) = self.filter.levels else { return within(detail.with(0)) };
        let detail = detail.greater(0.0).lesser(self.levels(detail).int_sub(1).float());
        if levels == Blend::Nearest {
            return within((detail - 0.5).ceil().int());
        }
        let level = detail.int();
        let blend = detail.fract();
        let sharper = within(level);
        // A magnified image needs no second level, and that is half the work.
        where_needed(point.active, blend.gt(0.0), sharper, || lerp(sharper, within(level.int_add(1)), blend))
    }

    /// A word of a surface's header.
    fn header(surface: u32, word: Lane<'_>, most: u32) -> Lane<'_> {
        word.gather_surface(surface).assume(Range::integers(1, most.into()))
    }

    /// `any` is any value of the kernel.
    fn levels<'k>(&self, any: Lane<'k>) -> Lane<'k> {
        match self.store {
            Store::Fixed { ref levels, .. } => any.with(levels.len() as u32),
            Store::Surface(_) if self.filter.levels.is_none() => any.with(1),
            Store::Surface(surface) => Self::header(surface, any.with(Surface::LEVELS), 16),
        }
    }

    fn mip<'k>(&self, level: Lane<'k>) -> Mip<'k> {
        let level = level.max_signed(0).min_signed(self.levels(level).int_sub(1));
        let (start, size) = match self.store {
            Store::Fixed { ref levels, size, .. } => {
                (level.pick_among(levels), size.map(|side| level.with(side)))
            }
            Store::Surface(surface) => {
                let side = |axis| Self::header(surface, level.with(Surface::SIZE + axis), Texture::MAX_SIDE);
                let start = match self.filter.levels {
                    Some(_) => level.int_add(Surface::STARTS).gather_surface(surface),
                    None => level.with(Surface::HEADER),
                };
                (start, [side(0), side(1), level.with(1)])
            }
        };
        Mip { start, size: size.map(|side| (side >> level).max_signed(1)) }
    }

    fn within_level<'k>(&self, point: &Point<'k>, level: Lane<'k>, blend: Blend) -> Colour<'k> {
        let mip = self.mip(level);
        let whole = Taps { at: [point.layer; 2], weight: level.with(0.0) };
        let taps: [Taps; 3] = from_fn(|axis| match point.uv.get(axis) {
            Some(&coordinate) => self.taps(coordinate, point.offset[axis], mip.size[axis], blend),
            None => whole,
        });
        let corner = |ends: [usize; 3]| self.texel(&mip, from_fn(|axis| taps[axis].at[ends[axis]]));
        if blend == Blend::Nearest {
            return corner([0; 3]);
        }
        let [across, up, deep] = taps.map(|taps| taps.weight);
        let square = |[a, b, c, d]: [Colour<'k>; 4], lerp: fn(_, _, _) -> Colour<'k>| {
            lerp(lerp(a, b, across), lerp(c, d, across), up)
        };
        let corners = |z: usize| match &self.store {
            Store::Fixed { footprints: Some(channels), .. } => {
                let index = self.index(&mip, [taps[0].at[0], taps[1].at[0], taps[2].at[z]]);
                let words = channels.each_ref().map(|channel| match channel {
                    Footprints::Flat(value) => index.with(u32::from_le_bytes([*value; 4])),
                    Footprints::Words(words) => index.gather(words),
                });
                [0, 1, 2, 3].map(|byte| words.map(|word| field(word, byte, 8)))
            }
            _ => [[0, 0, z], [1, 0, z], [0, 1, z], [1, 1, z]].map(corner),
        };
        match self.store {
            Store::Fixed { layout: Layout::AlphaPairs, ref buffer, .. } => {
                // At the right edge the second pair belongs to another row, but its weight is 0.
                let word = taps[1].at[0].int_mul(mip.size[0]).int_add(taps[0].at[0]).gather(buffer);
                square([0, 2, 1, 3].map(|byte| white(field(word, byte, 8))), lerp)
            }
            Store::Surface(_) => where_needed(point.active, (across + up).gt(0.0), corner([0; 3]), || {
                square(corners(0), lerp_floats)
            }),
            _ if self.shape == Shape::Volume => {
                lerp(square(corners(0), lerp), square(corners(1), lerp), deep)
            }
            _ => square(corners(0), lerp),
        }
    }

    fn taps<'k>(&self, coordinate: Lane<'k>, offset: i32, side: Lane<'k>, blend: Blend) -> Taps<'k> {
        let size = side.float();
        let moved = if offset == 0 { coordinate } else { coordinate + side.with(offset as f32) / size };
        let wrap = if self.shape == Shape::Cube { Wrap::Clamp } else { self.wrap };
        let wrapped = match wrap {
            Wrap::Clamp => moved,
            Wrap::Repeat => moved.fract(),
            Wrap::Mirror => side.with(1.0) - (moved * 0.5).fract().mul_add(2.0, -1.0).abs(),
        };
        let inside = |position: Lane<'k>| position.greater(0.0).lesser(size - 1.0);
        if blend == Blend::Nearest {
            return Taps { at: [inside(wrapped * size).int(); 2], weight: side.with(0.0) };
        }
        let position = wrapped.mul_add(size, -0.5);
        let position = match self.store {
            Store::Surface(_) => (position * SUBTEXELS).round() * SUBTEXELS.recip(),
            Store::Fixed { .. } => position,
        };
        let position = match wrap {
            _ if self.shape == Shape::Cube => position.greater(-0.5).lesser(size - 0.5),
            Wrap::Repeat => position.greater(-0.5),
            _ => inside(position),
        };
        let first = position.floor().int();
        let second = first.int_add(1);
        let at = match wrap {
            _ if self.shape == Shape::Cube => [first, second],
            Wrap::Repeat => [first.min_unsigned(side.int_sub(1)), second.int_lt(side).select(second, 0)],
            _ => [first, second.min_signed(side.int_sub(1))],
        };
        Taps { at, weight: position.fract() }
    }

    fn index<'k>(&self, mip: &Mip<'k>, [x, y, z]: [Lane<'k>; 3]) -> Lane<'k> {
        let [width, height, _] = mip.size;
        let (row, width, x) = match (self.shape, &self.store) {
            (_, Store::Surface(_)) => (height.int_sub(1).int_sub(y), width, x),
            (Shape::Flat, _) => (y, width, x),
            (Shape::Volume, _) => (z.int_mul(height).int_add(y), width, x),
            (Shape::Cube, _) => {
                (z.int_mul(height.int_add(2)).int_add(y.int_add(1)), width.int_add(2), x.int_add(1))
            }
        };
        row.int_mul(width).int_add(mip.start).int_add(x)
    }

    /// Channels as they are stored: floats, or from 0 to 255 or 65,535.
    fn texel<'k>(&self, mip: &Mip<'k>, at: [Lane<'k>; 3]) -> Colour<'k> {
        let index = self.index(mip, at);
        match self.store {
            Store::Fixed { layout: Layout::AlphaPairs, ref buffer, .. } => {
                white(field(index.gather(buffer), 0, 8))
            }
            Store::Fixed { layout: Layout::Rgba8, ref buffer, .. } => {
                let word = index.gather(buffer);
                [0, 1, 2, 3].map(|channel| field(word, channel, 8))
            }
            Store::Fixed { layout: Layout::Rgba16, ref buffer, .. } => {
                let words = [0, 1].map(|half| (index << 1).int_add(half).gather(buffer));
                from_fn(|channel| field(words[channel / 2], channel as u32 % 2, 16))
            }
            Store::Surface(surface) => {
                [0, 1, 2, 3].map(|channel| (index << 2).int_add(channel).gather_surface(surface))
            }
        }
    }

    fn normalise<'k>(&self, stored: Colour<'k>) -> Colour<'k> {
        let full: f32 = match self.store {
            Store::Surface(_) => return stored,
            Store::Fixed { layout: Layout::Rgba16, .. } => 65_535.0,
            Store::Fixed { .. } => 255.0,
        };
        stored.map(|channel| channel * full.recip())
    }
}

/// `plain`, and in the lanes of `needs` what `work` gives, which is skipped if none of them is active.
fn where_needed<'k>(
    active: Lane<'k>,
    needs: Lane<'k>,
    plain: Colour<'k>,
    work: impl FnOnce() -> Colour<'k>,
) -> Colour<'k> {
    let region = needs.builder.open();
    let worked = work();
    needs.builder.close(RegionKind::Guard((active & needs).node));
    from_fn(|i| needs.select(worked[i].after(region), plain[i]))
}

fn field(word: Lane, index: u32, bits: u32) -> Lane {
    ((word >> (index * bits)) & ((1u32 << bits) - 1)).float()
}

fn white(alpha: Lane) -> Colour {
    [alpha.with(255.0), alpha.with(255.0), alpha.with(255.0), alpha]
}

fn lerp<'k>(from: Colour<'k>, to: Colour<'k>, t: Lane<'k>) -> Colour<'k> {
    from_fn(|i| if from[i].is(to[i]) { from[i] } else { (to[i] - from[i]).mul_add(t, from[i]) })
}

/// A texel with no weight changes nothing, even if it is infinite or NaN.
fn lerp_floats<'k>(from: Colour<'k>, to: Colour<'k>, t: Lane<'k>) -> Colour<'k> {
    from_fn(|i| t.gt(0.0).select(t.mul_add(to[i], t.neg_mul_add(from[i], from[i])), from[i]))
}
