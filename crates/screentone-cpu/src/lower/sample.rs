//! Texture sampling, as gathers and arithmetic.

use std::array::from_fn;

use screentone_ir::graph::{Range, Rate};
use screentone_ir::{Blend, Shape, Texture, Wrap};

use super::cube::Face;
use super::image::{Content, Header, Image, Store};
use super::lane::Lane;
use crate::kernel::{Leaf, Plane, RegionKind};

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
            let step =
                if self.shape == Shape::Cube { Face::facing(uv).movement(uv, &step).into() } else { step };
            let texels: Vec<Lane> = step.iter().zip(size).map(|(&step, side)| step * side.float()).collect();
            let (&last, others) = texels.split_last().expect("an image has axes");
            others.iter().fold(last * last, |sum, &texels| texels.mul_add(texels, sum))
        });
        dx.greater(dy).log2() * 0.5
    }

    /// A filtered sample at a level of detail. Work that only lanes outside `active` would need may be skipped.
    pub fn sample<'k>(
        &self,
        uv: &[Lane<'k>],
        detail: Lane<'k>,
        offset: [i32; 3],
        active: Lane<'k>,
    ) -> Colour<'k> {
        let (uv, layer) = match self.shape {
            Shape::Cube => (Face::facing(uv).place(uv).into(), Face::facing(uv).index()),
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

    /// A sample by the minifying filter, from the mip level or the two levels that `detail` calls for.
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
        let lerp = if self.store == Store::Rgba32 { lerp_floats } else { lerp };
        where_needed(point.active, blend.gt(0.0), sharper, || lerp(sharper, within(level.int_add(1)), blend))
    }

    /// A word of the image's [`Header`], which is from 1 to `most`. `any` is any value of the kernel.
    fn header<'k>(&self, any: Lane<'k>, word: u32, most: u32) -> Lane<'k> {
        any.builder.word(Leaf::Word(self.header + word), Rate::Frame, Range::integers(1, most.into()))
    }

    /// How many mip levels it has. `any` is any value of the kernel.
    fn levels<'k>(&self, any: Lane<'k>) -> Lane<'k> {
        match self.filter.levels {
            Some(_) => self.header(any, Header::LEVELS, Header::MAX_LEVELS),
            None => any.with(1),
        }
    }

    /// The nearest level to `level` that the image has.
    fn mip<'k>(&self, level: Lane<'k>) -> Mip<'k> {
        let level = level.max_signed(0).min_signed(self.levels(level).int_sub(1));
        let start = if self.filter.levels.is_none() || level.is(0) {
            level.with(0)
        } else {
            level.pick_among_words(self.header + Header::STARTS)
        };
        let side = |axis: u32| {
            let first = self.header(level, Header::SIZE + axis, Texture::MAX_SIDE);
            (first >> level).max_signed(1)
        };
        let size = match self.shape {
            Shape::Flat => [side(0), side(1), level.with(1)],
            Shape::Cube => [side(0), side(0), level.with(6)],
            Shape::Volume => [side(0), side(1), side(2)],
        };
        Mip { start, size }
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
        let lerp = if self.holds_floats() { lerp_floats } else { lerp };
        let square = |z: usize| {
            let [a, b, c, d] = if self.has_pairs() {
                self.footprint(self.index(&mip, [taps[0].at[0], taps[1].at[0], taps[2].at[z]]))
            } else {
                [[0, 0, z], [1, 0, z], [0, 1, z], [1, 1, z]].map(corner)
            };
            lerp(lerp(a, b, across), lerp(c, d, across), up)
        };
        match (self.store, self.shape) {
            // A buffer is mostly read at the centres of its texels, where one of the four is enough.
            (Store::Surface(_), _) => {
                where_needed(point.active, (across + up).gt(0.0), corner([0; 3]), || square(0))
            }
            (_, Shape::Volume) => lerp(square(0), square(1), deep),
            _ => square(0),
        }
    }

    /// The 8-bit texel at `index`, the next in its row, and the two above those. It takes one gather for each channel
    /// that is used.
    fn footprint<'k>(&self, index: Lane<'k>) -> [Colour<'k>; 4] {
        let words = self.contents.map(|content| match content {
            Content::Flat(value) => index.with(u32::from_le_bytes([value; 4])),
            Content::Channel(channel) => index.gather_plane(Plane::Pairs(self.sampler, channel)),
        });
        [0, 2, 1, 3].map(|byte| words.map(|word| field(word, byte, 8)))
    }

    /// Wraps a coordinate, and finds the texels on either side of it along an axis of `side` texels.
    fn taps<'k>(&self, coordinate: Lane<'k>, offset: i32, side: Lane<'k>, blend: Blend) -> Taps<'k> {
        let size = side.float();
        let moved = if offset == 0 { coordinate } else { coordinate + side.with(offset as f32) / size };
        let wrap = self.wrap;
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
        let position = if let Store::Surface(_) = self.store {
            (position * SUBTEXELS).round() * SUBTEXELS.recip()
        } else {
            position
        };
        // A cube's border holds the texels beyond each edge, so its taps may be one outside the face.
        let has_border = self.shape == Shape::Cube;
        let position = if has_border {
            position.greater(-0.5).lesser(size - 0.5)
        } else if wrap == Wrap::Repeat {
            position.greater(-0.5)
        } else {
            inside(position)
        };
        let first = position.floor().int();
        let second = first.int_add(1);
        let at = if has_border {
            [first, second]
        } else if wrap == Wrap::Repeat {
            // Read as unsigned, a first tap of -1 is past the end, and so becomes the last texel.
            [first.min_unsigned(side.int_sub(1)), second.int_lt(side).select(second, 0)]
        } else {
            [first, second.min_signed(side.int_sub(1))]
        };
        Taps { at, weight: position.fract() }
    }

    /// How many texels come before this one in its plane.
    fn index<'k>(&self, mip: &Mip<'k>, [x, y, z]: [Lane<'k>; 3]) -> Lane<'k> {
        let [width, height, _] = mip.size;
        let width = if self.has_margin() { width.int_add(1) } else { width };
        let (row, width, x) = match (self.shape, self.store) {
            (_, Store::Surface(_)) => (height.int_sub(1).int_sub(y), width, x),
            (Shape::Flat, _) => (y, width, x),
            (Shape::Volume, _) => (z.int_mul(height).int_add(y), width, x),
            // Each face has a border, one texel wide.
            (Shape::Cube, _) => {
                (z.int_mul(height.int_add(2)).int_add(y.int_add(1)), width.int_add(2), x.int_add(1))
            }
        };
        row.int_mul(width).int_add(mip.start).int_add(x)
    }

    /// Channels as they are stored: floats, or from 0 to 255 or 65,535.
    fn texel<'k>(&self, mip: &Mip<'k>, at: [Lane<'k>; 3]) -> Colour<'k> {
        let index = self.index(mip, at);
        let texels = Plane::Texels(self.sampler);
        let floats = |plane| [0, 1, 2, 3].map(|channel| (index << 2).int_add(channel).gather_plane(plane));
        match self.store {
            Store::Alpha8 => self.footprint(index)[0],
            Store::Rgba8 => {
                let word = index.gather_plane(texels);
                [0, 1, 2, 3].map(|channel| field(word, channel, 8))
            }
            Store::Rgba16 => {
                let words = [0, 1].map(|half| (index << 1).int_add(half).gather_plane(texels));
                from_fn(|channel| field(words[channel / 2], channel as u32 % 2, 16))
            }
            Store::Rgba32 => floats(texels),
            Store::Surface(surface) => floats(Plane::Surface(surface)),
        }
    }

    /// Scales channels as they are stored to what the shader sees.
    fn normalise<'k>(&self, stored: Colour<'k>) -> Colour<'k> {
        let full: f32 = match self.store {
            Store::Rgba32 | Store::Surface(_) => return stored,
            Store::Rgba16 => 65_535.0,
            Store::Alpha8 | Store::Rgba8 => 255.0,
        };
        stored.map(|channel| channel * full.recip())
    }
}

/// Gives what `work` gives in the lanes of `needs`, and `plain` in the others. The work is skipped if no active lane
/// needs it.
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

/// The field at `index` among those of this many bits in a word, as a float.
fn field(word: Lane, index: u32, bits: u32) -> Lane {
    ((word >> (index * bits)) & ((1u32 << bits) - 1)).float()
}

fn lerp<'k>(from: Colour<'k>, to: Colour<'k>, t: Lane<'k>) -> Colour<'k> {
    from_fn(|i| if from[i].is(to[i]) { from[i] } else { (to[i] - from[i]).mul_add(t, from[i]) })
}

/// A texel with no weight changes nothing, even if it is infinite or NaN.
fn lerp_floats<'k>(from: Colour<'k>, to: Colour<'k>, t: Lane<'k>) -> Colour<'k> {
    from_fn(|i| t.gt(0.0).select(t.mul_add(to[i], t.neg_mul_add(from[i], from[i])), from[i]))
}
