//! Makes a string's distance field from those of its glyphs, which are kept from one string to the next.
//!
//! The field of shapes that do not touch is the greatest of their fields. A field is also nearly linear between its
//! texels, so one copy of a glyph's serves at any fraction of a texel. It differs only near a sharp corner, whose traced
//! tip moves with the grid. This is several times as fast as a transform of the whole string.

use std::collections::HashMap;
use std::ops::RangeInclusive;
use std::sync::Arc;

use zeno::Vector;

use crate::coverage::Coverage;
use crate::field;
use crate::layout::{BORDER, Placement};
use crate::outline::Rect;
use crate::shape::{Glyph, Line};

/// Fewer glyphs are quick to transform, and are drawn large enough for a difference to show.
const MIN_GLYPHS: usize = 25;
/// Smaller letters are quick to transform too, and a texel would be more of them.
const MIN_EM: f32 = 256.0;
/// A narrower field is not linear across a texel, and a wider one would make each glyph's copy large.
const SPREADS: RangeInclusive<f32> = 4.0..=128.0;
/// Glyphs whose bounds are within this many texels may touch, and are transformed together.
const TOUCHING: f32 = 2.0;
/// The places of those glyphs are rounded to this many steps an em, so that the same pair is known again.
const STEPS_PER_EM: f32 = 16_384.0;
/// This holds the letters, digits and punctuation of an alphabet at the usual size.
const MAX_KEPT_BYTES: usize = 32 << 20;

/// The fields of the glyphs that have been drawn. What it holds changes no atlas, but only how long one takes.
#[derive(Default)]
pub struct GlyphFields {
    /// The key is all that a field depends on: the size, the spread, and each outline with its place.
    kept: HashMap<Vec<u32>, Arc<Stamp>>,
    bytes: usize,
}

/// The field of a glyph, or of several that touch.
struct Stamp {
    width: usize,
    /// Where the first glyph's origin is in it.
    origin: Vector,
    /// Each is in 256ths of a level, and the bottom row comes first.
    levels: Vec<u16>,
}

pub fn suits(line: &Line, em: f32, spread: f32) -> bool {
    line.glyphs.len() >= MIN_GLYPHS && em >= MIN_EM && SPREADS.contains(&spread)
}

impl GlyphFields {
    /// Draws the field of a line on a blank atlas of this width.
    pub(crate) fn write(
        &mut self,
        line: &Line,
        placement: Placement,
        spread: f32,
        alpha: &mut [u8],
        width: usize,
    ) {
        let Placement { em, origin } = placement;
        for group in touching(line, TOUCHING / em) {
            let first = group[0].offset;
            let rounded = |ems: f32| (ems * STEPS_PER_EM).round() / STEPS_PER_EM + 0.0;
            let from_first = |glyph: &Glyph| Glyph {
                outline: glyph.outline.clone(),
                offset: Vector::new(rounded(glyph.offset.x - first.x), rounded(glyph.offset.y - first.y)),
                advance: 0.0,
            };
            let group = Line { glyphs: group.into_iter().map(from_first).collect(), advance: 0.0 };
            let stamp = self.stamp(&group, em, spread);
            stamp.press(origin + first * em - stamp.origin, alpha, width);
        }
    }

    fn stamp(&mut self, group: &Line, em: f32, spread: f32) -> Arc<Stamp> {
        let mut key = vec![em.to_bits(), spread.to_bits()];
        for Glyph { outline, offset, .. } in &group.glyphs {
            key.extend([offset.x.to_bits(), offset.y.to_bits(), outline.contours.len() as u32]);
            for contour in &outline.contours {
                key.push(contour.len() as u32);
                key.extend(contour.iter().flat_map(|point| [point.x.to_bits(), point.y.to_bits()]));
            }
        }
        if let Some(stamp) = self.kept.get(&key) {
            return stamp.clone();
        }
        let stamp = Arc::new(Stamp::new(group, em, spread));
        let bytes = size_of_val(&key[..]) + size_of_val(&stamp.levels[..]);
        if self.bytes + bytes > MAX_KEPT_BYTES {
            *self = Self::default();
        }
        if bytes <= MAX_KEPT_BYTES {
            self.bytes += bytes;
            self.kept.insert(key, stamp.clone());
        }
        stamp
    }
}

/// Gathers the glyphs that have ink into groups, no two of which have bounds within `gap` ems.
fn touching(line: &Line, gap: f32) -> Vec<Vec<&Glyph>> {
    let are_near = |one: Rect, other: Rect| {
        let spare = one.size() + other.size() - one.union(other).size();
        spare.x > -gap && spare.y > -gap
    };
    let mut groups: Vec<(Rect, Vec<&Glyph>)> = Vec::new();
    for glyph in &line.glyphs {
        let Some(mut bounds) = glyph.ink() else { continue };
        let mut glyphs = vec![glyph];
        while let Some(near) = groups.iter().position(|(other, _)| are_near(bounds, *other)) {
            let (other, earlier) = groups.swap_remove(near);
            bounds = bounds.union(other);
            glyphs = [earlier, glyphs].concat();
        }
        groups.push((bounds, glyphs));
    }
    groups.into_iter().map(|(_, glyphs)| glyphs).collect()
}

impl Stamp {
    fn new(group: &Line, em: f32, spread: f32) -> Self {
        let ink = group.ink().expect("each glyph of a group has ink").placed(em, Vector::ZERO);
        let margin = (field::reach(spread) + BORDER) as f32;
        let origin = Vector::new(margin - ink.min.x.floor(), margin - ink.min.y.floor());
        let window = [ink.max.x + origin.x, ink.max.y + origin.y].map(|end| (end + margin).ceil() as usize);
        let coverage = Coverage::from_line(group, Placement { em, origin }, window, usize::MAX)
            .expect("the window holds the ink");
        Self { width: coverage.width, origin, levels: field::fine_levels(&coverage, spread) }
    }

    /// Raises an atlas to this field, whose bottom left corner is at `corner`.
    fn press(&self, corner: Vector, alpha: &mut [u8], width: usize) {
        let [left, bottom] = [corner.x, corner.y].map(|texels| texels.floor() as isize);
        let across = corner.x - corner.x.floor();
        let up = corner.y - corner.y.floor();
        let shares = [across * up, (1.0 - across) * up, across * (1.0 - up), (1.0 - across) * (1.0 - up)];
        let weights = shares.map(|share| (share * f32::from(u16::MAX)) as u16);
        let weigh =
            |level: u16, corner: usize| ((u32::from(level) * u32::from(weights[corner])) >> 16) as u16;

        // Each texel is a blend of the stamp's own and of those to the left and below.
        let first = (-left).max(1) as usize;
        let end = (width as isize - left).clamp(first as isize, self.width as isize) as usize;
        let rows = self.levels.chunks_exact(self.width);
        for (y, (below, own)) in (bottom + 1..).zip(rows.clone().zip(rows.skip(1))) {
            let Some(row) = usize::try_from(y).ok().and_then(|y| alpha.chunks_exact_mut(width).nth(y)) else {
                continue;
            };
            let targets = &mut row[first.wrapping_add_signed(left)..][..end - first];
            let lower = below[first - 1..end - 1].iter().zip(&below[first..end]);
            let upper = own[first - 1..end - 1].iter().zip(&own[first..end]);
            for (target, ((&a, &b), (&c, &d))) in targets.iter_mut().zip(lower.zip(upper)) {
                // The weights add up to less than one, so the sum cannot wrap.
                let level =
                    weigh(a, 0).wrapping_add(weigh(b, 1)).wrapping_add(weigh(c, 2)).wrapping_add(weigh(d, 3));
                *target = (*target).max((level >> 8) as u8);
            }
        }
    }
}
