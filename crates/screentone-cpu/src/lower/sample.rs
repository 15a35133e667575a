//! Texture sampling, as gathers and arithmetic.

use std::array::from_fn;

use screentone_ir::{Filter, Wrap};

use super::image::{Image, Layout};
use super::lane::Lane;
use crate::kernel::RegionKind;

type Colour<'k> = [Lane<'k>; 4];

/// One mip level, which may differ from lane to lane.
struct Mip<'k> {
    start: Lane<'k>,
    size: [Lane<'k>; 2],
}

impl Image {
    /// The width (axis 0) or height of a level.
    pub fn side<'k>(&self, axis: usize, level: Lane<'k>) -> Lane<'k> {
        self.mip(level).size[axis]
    }

    /// The texel at whole coordinates; zeros if there is none.
    pub fn fetch<'k>(&self, xy: [Lane<'k>; 2], level: Lane<'k>) -> Colour<'k> {
        let mip = self.mip(level);
        let exists = level.unsigned_lt(self.levels.len() as u32)
            & xy[0].unsigned_lt(mip.size[0])
            & xy[1].unsigned_lt(mip.size[1]);
        self.normalise(self.texel(&mip, xy)).map(|channel| exists.select(channel, 0.0))
    }

    /// The level of detail at which a pixel's step, `dx` or `dy` in texture coordinates, is one texel.
    pub fn detail<'k>(&self, dx: [Lane<'k>; 2], dy: [Lane<'k>; 2]) -> Lane<'k> {
        let squared_texels = |step: [Lane<'k>; 2]| {
            let [u, v] = from_fn(|axis| step[axis] * self.size[axis] as f32);
            u.mul_add(u, v * v)
        };
        squared_texels(dx).greater(squared_texels(dy)).log2() * 0.5
    }

    pub fn sample<'k>(
        &self,
        uv: [Lane<'k>; 2],
        detail: Lane<'k>,
        offset: [i32; 2],
        active: Lane<'k>,
    ) -> Colour<'k> {
        if self.filter != Filter::Mipmap {
            return self.normalise(self.within_level(detail.with(0), uv, offset));
        }
        let detail = detail.greater(0.0).lesser((self.levels.len() - 1) as f32);
        let (level, blend) = (detail.int(), detail.fract());
        let sharper = self.within_level(level, uv, offset);
        // A magnified image needs no second level, and that is half the work.
        let between = blend.gt(0.0);
        let region = uv[0].builder.open();
        let coarser = self.within_level(level.int_add(1), uv, offset);
        let blended: Colour = from_fn(|i| lerp(sharper[i], coarser[i], blend));
        uv[0].builder.close(RegionKind::Guard((active & between).node));
        self.normalise(from_fn(|i| between.select(blended[i].after(region), sharper[i])))
    }

    fn mip<'k>(&self, level: Lane<'k>) -> Mip<'k> {
        let level = level.max_signed(0).min_signed(self.levels.len() as u32 - 1);
        let size = self.size.map(|side| (level.with(side) >> level).max_signed(1));
        Mip { start: level.pick_among(&self.levels), size }
    }

    fn within_level<'k>(&self, level: Lane<'k>, uv: [Lane<'k>; 2], offset: [i32; 2]) -> Colour<'k> {
        let mip = self.mip(level);
        let size = mip.size.map(Lane::float);
        let wrapped: [Lane; 2] = from_fn(|axis| {
            let moved = if offset[axis] == 0 {
                uv[axis]
            } else {
                uv[axis] + level.with(offset[axis] as f32) / size[axis]
            };
            match self.wrap {
                Wrap::Clamp => moved,
                Wrap::Repeat => moved.fract(),
                Wrap::Mirror => level.with(1.0) - (moved * 0.5).fract().mul_add(2.0, -1.0).abs(),
            }
        });
        let inside = |axis: usize, position: Lane<'k>| position.greater(0.0).lesser(size[axis] - 1.0);
        if self.filter == Filter::Nearest {
            return self.texel(&mip, from_fn(|axis| inside(axis, wrapped[axis] * size[axis]).int()));
        }

        let [(left, right, across), (lower, upper, up)] = from_fn(|axis| {
            let (position, side) = (wrapped[axis].mul_add(size[axis], -0.5), mip.size[axis]);
            let position =
                if self.wrap == Wrap::Repeat { position.greater(-0.5) } else { inside(axis, position) };
            let first = position.floor().int();
            let second = first.int_add(1);
            if self.wrap == Wrap::Repeat {
                (first.min_unsigned(side.int_sub(1)), second.int_lt(side).select(second, 0), position.fract())
            } else {
                (first, second.min_signed(side.int_sub(1)), position.fract())
            }
        });
        let corners: [Colour; 4] = if self.layout == Layout::AlphaPairs {
            // At the right edge the second pair belongs to another row, but its weight is 0.
            let word = lower.int_mul(mip.size[0]).int_add(left).gather(&self.buffer);
            [0, 2, 1, 3].map(|byte| white(field(word, byte, 8)))
        } else {
            [[left, lower], [right, lower], [left, upper], [right, upper]].map(|xy| self.texel(&mip, xy))
        };
        from_fn(|i| {
            let [a, b, c, d] = corners.map(|corner| corner[i]);
            lerp(lerp(a, b, across), lerp(c, d, across), up)
        })
    }

    /// Channels as they are stored, from 0 to 255 or 65,535.
    fn texel<'k>(&self, mip: &Mip<'k>, [x, y]: [Lane<'k>; 2]) -> Colour<'k> {
        let index = y.int_mul(mip.size[0]).int_add(mip.start).int_add(x);
        match self.layout {
            Layout::AlphaPairs => white(field(index.gather(&self.buffer), 0, 8)),
            Layout::Rgba8 => {
                let word = index.gather(&self.buffer);
                [0, 1, 2, 3].map(|channel| field(word, channel, 8))
            }
            Layout::Rgba16 => {
                let words = [0, 1].map(|half| (index << 1).int_add(half).gather(&self.buffer));
                from_fn(|channel| field(words[channel / 2], channel as u32 % 2, 16))
            }
        }
    }

    fn normalise<'k>(&self, stored: Colour<'k>) -> Colour<'k> {
        let full: f32 = if self.layout == Layout::Rgba16 { 65_535.0 } else { 255.0 };
        stored.map(|channel| channel * full.recip())
    }
}

fn field(word: Lane, index: u32, bits: u32) -> Lane {
    ((word >> (index * bits)) & ((1u32 << bits) - 1)).float()
}

fn white(alpha: Lane) -> Colour {
    [alpha.with(255.0), alpha.with(255.0), alpha.with(255.0), alpha]
}

fn lerp<'k>(from: Lane<'k>, to: Lane<'k>, t: Lane<'k>) -> Lane<'k> {
    if from.is(to) { from } else { (to - from).mul_add(t, from) }
}
