//! Texture sampling: choosing the mip levels and the texels in each, and blending them.
//!
//! Most samples need far less than a filter can do. So the common case comes first, and the rest is under guards that
//! a tile skips unless one of its pixels needs them. A plane that only a skipped guard reads is never laid out.

use std::array::from_fn;

use screentone_ir::{Blend, Shape, Wrap};

use super::claims::{Claim, Site};
use super::cube::Face;
use super::detail::Detail;
use super::image::Image;
use super::lane::Lane;
use super::texels::{Close, Colour, Mip, SUBTEXELS};
use crate::kernel::RegionKind;
use crate::plane::Levels;

/// Adding this to a float from 0 to 2^23 rounds it to a whole number, which lands in the low bits of the sum.
const ROUNDER: f32 = 8_388_608.0;

/// Where a filtered sample is taken.
struct Point<'a, 'k> {
    site: Site<'a, 'k>,
    uv: Vec<Lane<'k>>,
    offset: [i32; 3],
    /// The face of a cube; otherwise 0.
    layer: Lane<'k>,
}

/// Where a linear sample falls along an axis.
#[derive(Clone, Copy)]
struct Between<'k> {
    /// The texel before it, from -1 to the last.
    before: Lane<'k>,
    /// The weight of the texel after it, in [`SUBTEXELS`].
    weight: Lane<'k>,
}

impl<'k> Between<'k> {
    fn fraction(self) -> Lane<'k> {
        self.weight.float() / SUBTEXELS as f32
    }
}

impl Image {
    /// The width (axis 0), height or depth of a level.
    pub fn side<'k>(&self, axis: usize, level: Lane<'k>) -> Lane<'k> {
        self.smaller_level(level).size[axis]
    }

    /// The texel at whole coordinates; zeros if there is none. Only the `active` lanes need be right.
    pub fn fetch<'k>(
        &self,
        site: Site<'_, 'k>,
        at: &[Lane<'k>],
        level: Lane<'k>,
        active: Lane<'k>,
    ) -> Colour<'k> {
        let smaller = self.smaller_level(level);
        let is_inside = |all: Lane<'k>, (at, &side): (&Lane<'k>, &Lane<'k>)| all & at.unsigned_lt(side);
        let exists = at.iter().zip(&smaller.size).fold(level.unsigned_lt(self.level_count(level)), is_inside);
        let at = from_fn(|axis| at.get(axis).copied().unwrap_or(level.with(0)));
        let mut texel = self.texel(&self.first_level(level), at, self.close_texels(site, [at[0], at[1]]));
        if self.filter.levels.is_some() {
            texel =
                where_needed(active, level.with(0).int_lt(level), texel, |_| self.texel(&smaller, at, None));
        }
        texel.map(|channel| exists.select(channel, 0.0))
    }

    /// A filtered sample, at a level of detail if the filter needs one. Only the `active` lanes need be right.
    pub fn sample<'k>(
        &self,
        site: Site<'_, 'k>,
        uv: &[Lane<'k>],
        detail: Option<Detail<'k>>,
        offset: [i32; 3],
        active: Lane<'k>,
    ) -> Colour<'k> {
        let point = match self.shape {
            Shape::Cube => {
                Point { site, uv: Face::facing(uv).place(uv).into(), offset, layer: Face::facing(uv).index() }
            }
            _ => Point { site, uv: uv.into(), offset, layer: active.with(0) },
        };
        let first = self.first_level(active);
        let enlarge = |active| self.within(&first, &point, self.filter.magnify, active);
        let Some(detail) = detail.filter(|detail| !site.claim(Claim::Unshrunk, &detail.signs)) else {
            return enlarge(active);
        };
        let is_past_first = detail.is_halved & active.with(1).int_lt(self.level_count(active));
        let enlarged = guarded(active.and_not(is_past_first), enlarge);
        where_needed(active, detail.may_shrink(), enlarged, |active| {
            let at_first = if self.filter.minify == self.filter.magnify {
                enlarged
            } else {
                self.within(&first, &point, self.filter.minify, active)
            };
            let shrunk = self.shrunk(&point, detail.level, at_first, active);
            from_fn(|i| detail.is_shrunk().select(shrunk[i], enlarged[i]))
        })
    }

    /// A sample by the minifying filter, from the mip level or the two levels that `detail` calls for. `at_first` is
    /// that of the first level.
    fn shrunk<'k>(
        &self,
        point: &Point<'_, 'k>,
        detail: Lane<'k>,
        at_first: Colour<'k>,
        active: Lane<'k>,
    ) -> Colour<'k> {
        let Some(levels) = self.filter.levels else { return at_first };
        let smaller =
            |level, active| self.within(&self.smaller_level(level), point, self.filter.minify, active);
        let detail = detail.greater(0.0).lesser(self.level_count(detail).int_sub(1).float());
        let level = if levels == Blend::Nearest { (detail - 0.5).ceil().int() } else { detail.int() };
        let sharper =
            where_needed(active, level.with(0).int_lt(level), at_first, |active| smaller(level, active));
        if levels == Blend::Nearest {
            return sharper;
        }
        let blend = detail.fract();
        where_needed(active, blend.gt(0.0), sharper, |active| {
            self.lerp(sharper, smaller(level.int_add(1), active), blend)
        })
    }

    /// A sample from one mip level.
    fn within<'k>(&self, mip: &Mip<'k>, point: &Point<'_, 'k>, blend: Blend, active: Lane<'k>) -> Colour<'k> {
        let wrapped =
            |axis: usize| Some(self.wrapped(*point.uv.get(axis)?, point.offset[axis], mip.size[axis]));
        // Claims are made only of the first level, and only for the filter that every sample begins with.
        let site = (mip.levels == Levels::First && blend == self.filter.magnify).then_some(point.site);
        if blend == Blend::Nearest {
            let at =
                from_fn(|axis| wrapped(axis).map_or(point.layer, |wrapped| nearest(wrapped, mip.size[axis])));
            return self.texel(mip, at, site.and_then(|site| self.close_texels(site, [at[0], at[1]])));
        }
        let [across, up, deep] = from_fn(|axis| Some(self.between(wrapped(axis)?, mip.size[axis])));
        let [across, up] = [across, up].map(|between| between.expect("an image has two axes"));
        if let Some(deep) = deep {
            let [near, far] =
                self.neighbours(deep, mip.size[2]).map(|z| self.square(mip, [across, up], z, None));
            return self.lerp(near, far, deep.fraction());
        }

        let blends = [across, up].map(|between| active.with(0).int_lt(between.weight));
        let [xs, ys] = self.corners(mip, [across, up]);
        let centre = self.texel(
            mip,
            [xs[0], ys[0], point.layer],
            site.and_then(|site| self.close_texels(site, [xs[0], ys[0]])),
        );
        let close = site.and_then(|site| self.close_footprints(site, [across.before, up.before]));
        let square = |_| self.square(mip, [across, up], point.layer, close);
        if site.is_some_and(|site| site.claim(Claim::Centred, &blends)) {
            centre
        } else if self.has_footprints() {
            square(active)
        } else {
            // Buffers are mostly read at the centres of their texels, where one of the four is enough.
            where_needed(active, blends[0] | blends[1], centre, square)
        }
    }

    /// Blends the four texels around a point in one layer.
    fn square<'k>(
        &self,
        mip: &Mip<'k>,
        [across, up]: [Between<'k>; 2],
        layer: Lane<'k>,
        close: Option<Close<'k>>,
    ) -> Colour<'k> {
        if self.has_footprints() {
            return self.blend_footprint(
                mip,
                [across.before, up.before, layer],
                [across.weight, up.weight],
                close,
            );
        }
        let [xs, ys] = self.corners(mip, [across, up]);
        let [lower, upper] = ys.map(|y| {
            let [left, right] = xs.map(|x| self.texel(mip, [x, y, layer], None));
            self.lerp(left, right, across.fraction())
        });
        self.lerp(lower, upper, up.fraction())
    }

    /// The two columns and the two rows of the texels around a point.
    fn corners<'k>(&self, mip: &Mip<'k>, point: [Between<'k>; 2]) -> [[Lane<'k>; 2]; 2] {
        from_fn(|axis| {
            if self.has_border(mip.levels, self.packing()) {
                [point[axis].before, point[axis].before.int_add(1)]
            } else {
                self.neighbours(point[axis], mip.size[axis])
            }
        })
    }

    /// The texels on either side of a point, along an axis of `side` texels that has no border.
    fn neighbours<'k>(&self, point: Between<'k>, side: Lane<'k>) -> [Lane<'k>; 2] {
        let last = side.int_sub(1);
        let after = point.before.int_add(1);
        if self.wrap == Wrap::Repeat {
            // Read as unsigned, -1 is past the end, and so becomes the last texel.
            [point.before.min_unsigned(last), after.int_lt(side).select(after, 0)]
        } else {
            [point.before, after.min_signed(last)]
        }
    }

    /// Moves a coordinate by whole texels, and applies any repeat or mirror. Clamping is left to the caller.
    fn wrapped<'k>(&self, coordinate: Lane<'k>, offset: i32, side: Lane<'k>) -> Lane<'k> {
        let moved =
            if offset == 0 { coordinate } else { coordinate + side.with(offset as f32) / side.float() };
        match self.wrap {
            Wrap::Clamp => moved,
            Wrap::Repeat => moved.fract(),
            Wrap::Mirror => side.with(1.0) - (moved * 0.5).fract().mul_add(2.0, -1.0).abs(),
        }
    }

    /// Places a wrapped coordinate along an axis of `side` texels.
    fn between<'k>(&self, coordinate: Lane<'k>, side: Lane<'k>) -> Between<'k> {
        const TEXEL: f32 = SUBTEXELS as f32;
        // The position is in subtexels from the centre of texel -1, so that it is never negative.
        const EDGE: f32 = ROUNDER + TEXEL / 2.0;
        let length = side.float() * TEXEL;
        let position = coordinate.mul_add(length, EDGE);
        let position = match (self.shape, self.wrap) {
            (Shape::Cube, _) => position.greater(EDGE).lesser(length + EDGE),
            // Only a NaN is out of range here.
            (_, Wrap::Repeat) => position.greater(EDGE),
            _ => position.greater(ROUNDER + TEXEL).lesser(length + ROUNDER),
        };
        let whole = (position & 0x007f_ffff) >> SUBTEXELS.ilog2();
        Between { before: whole.int_add(-1), weight: position & (SUBTEXELS - 1) }
    }

    fn lerp<'k>(&self, from: Colour<'k>, to: Colour<'k>, t: Lane<'k>) -> Colour<'k> {
        from_fn(|i| {
            if self.holds_floats() {
                // A texel with no weight changes nothing, even if it is infinite or NaN.
                t.gt(0.0).select(t.mul_add(to[i], t.neg_mul_add(from[i], from[i])), from[i])
            } else if from[i].is(to[i]) {
                from[i]
            } else {
                (to[i] - from[i]).mul_add(t, from[i])
            }
        })
    }
}

/// The texel that holds a wrapped coordinate, along an axis of `side` texels.
fn nearest<'k>(coordinate: Lane<'k>, side: Lane<'k>) -> Lane<'k> {
    let size = side.float();
    (coordinate * size).greater(0.0).lesser(size - 1.0).int()
}

/// Gives what `work` gives in the lanes of `mask`, and anything in the others. It is skipped if there are none.
fn guarded<'k>(mask: Lane<'k>, work: impl FnOnce(Lane<'k>) -> Colour<'k>) -> Colour<'k> {
    if mask.is(true) {
        return work(mask);
    }
    let region = mask.builder.open();
    let worked = work(mask);
    mask.builder.close(RegionKind::Guard(mask.node));
    worked.map(|channel| channel.after(region))
}

/// Gives what `work` gives in the lanes of `needs`, and `plain` in the others. The work is skipped if no active lane
/// needs it.
fn where_needed<'k>(
    active: Lane<'k>,
    needs: Lane<'k>,
    plain: Colour<'k>,
    work: impl FnOnce(Lane<'k>) -> Colour<'k>,
) -> Colour<'k> {
    if needs.is(false) {
        return plain;
    }
    let worked = guarded(active & needs, work);
    from_fn(|i| needs.select(worked[i], plain[i]))
}
