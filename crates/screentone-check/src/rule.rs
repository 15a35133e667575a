//! Decides what counts as a seam. The manual's page on checks gives the same rule in words.

use std::f64::consts::GOLDEN_RATIO;

use screentone_cpu::Error;

use crate::probe::Slice;

/// How far from a line its two sides are drawn, as a fraction of the span. It is 128 steps of an `f32` below 1,
/// and three times what writing 6.2832 for 2π moves an edge by.
const NEAR: f64 = 1.0 / 131_072.0;
/// Where each side is drawn again, to learn how fast it changes.
const FAR: f64 = 5.0 * NEAR;
/// Rounding alone can make two colours differ by this many levels of 255.
const TOLERANCE: u8 = 1;
/// The most equal cells into which a span is divided, when looking for a pattern with borders of its own.
const MAX_CELLS: u32 = 128;
/// How many of the borders between those cells are drawn.
const MAX_BORDERS: u32 = 8;
/// How many times larger than at those borders the jump at the join may be, since random cells differ by chance.
const SLACK: f64 = 1.25;
/// The greatest fraction of an edge along which outlines may run, within `NEAR` of it, without being a seam.
const GRAZED: f64 = 1.0 / 32.0;
/// The number of equal bands whose mean colours are compared, and the number of slices that are drawn in each.
const BANDS: u32 = 8;
const BAND_SLICES: u32 = 64;
/// The step across the join may be this many times the greatest step between bands, plus [`DRIFT_TOLERANCE`] levels.
/// An even gradient gives a ratio of 7, and up to four random cells give at most 3.
const DRIFT_SLACK: f64 = 3.0;
const DRIFT_TOLERANCE: f64 = 8.0;

/// A place in a span, from 0 to 1, and the side of it that is looked at.
#[derive(Clone, Copy)]
pub enum Side {
    Before(f64),
    After(f64),
}

impl Side {
    /// Returns the place that is this far to the side.
    pub fn at(self, distance: f64) -> f64 {
        match self {
            Self::Before(place) => place - distance,
            Self::After(place) => place + distance,
        }
    }
}

/// How finely a slice is drawn. A rough slice has fewer points, and serves to tell what kind of pattern this is.
#[derive(Clone, Copy, PartialEq)]
pub enum Detail {
    Fine,
    Rough,
}

/// Draws the slice at some distance to one side of a place.
pub type Draw<'a> = &'a dyn Fn(Side, f64, Detail) -> Result<Slice, Error>;

/// The worst point of a seam. Its place is in fractions of the slice, from the left and from the bottom.
pub struct Jump {
    pub levels: u8,
    pub place: [f64; 2],
}

/// How much two slices differ at each point. It is 0 wherever rounding or their slopes explain the difference.
struct Gaps {
    columns: usize,
    levels: Vec<u8>,
}

impl Gaps {
    fn between(draw: Draw, sides: [Side; 2], detail: Detail) -> Result<Self, Error> {
        let a = draw(sides[0], NEAR, detail)?;
        let b = draw(sides[1], NEAR, detail)?;
        let apart = |a: &[u8; 4], b: &[u8; 4]| (0..4).map(|at| a[at].abs_diff(b[at])).fold(0, u8::max);
        let mut levels: Vec<u8> = a.colours.iter().zip(&b.colours).map(|(a, b)| apart(a, b)).collect();
        let mut allowed = vec![TOLERANCE; levels.len()];
        if levels.iter().any(|&gap| gap > TOLERANCE) {
            for (near, side) in [&a, &b].into_iter().zip(sides) {
                let far = draw(side, FAR, detail)?;
                for ((allowed, near), far) in allowed.iter_mut().zip(&near.colours).zip(&far.colours) {
                    *allowed = allowed.saturating_add(apart(near, far).saturating_mul(2));
                }
            }
        }
        for (gap, allowed) in levels.iter_mut().zip(allowed) {
            *gap = if *gap > allowed { *gap } else { 0 };
        }
        Ok(Self { columns: a.columns, levels })
    }

    /// Returns the fraction of the points that differ.
    fn share(&self) -> f64 {
        self.levels.iter().filter(|&&gap| gap > 0).count() as f64 / self.levels.len() as f64
    }

    fn most(&self) -> f64 {
        self.levels.iter().copied().fold(0, u8::max).into()
    }

    /// Returns the greatest jump. It ignores a lone point, and in a picture a lone line, because an outline may cross
    /// the join just there.
    fn worst(&self) -> Option<Jump> {
        let columns = self.columns;
        let rows = self.levels.len() / self.columns;
        let below = if rows > 1 { columns } else { 0 };
        let is_wide = |&at: &usize| {
            at % columns + 1 < columns
                && [0, 1, below, below + 1].iter().all(|step| self.levels.get(at + step) > Some(&0))
        };
        let at = (0..self.levels.len()).rev().filter(is_wide).max_by_key(|&at| self.levels[at])?;
        let centre = |index: usize, count: usize| (index as f64 + 0.5) / count as f64;
        let place = [centre(at % columns, columns), 1.0 - centre(at / columns, rows)];
        Some(Jump { levels: self.levels[at], place })
    }
}

/// Does the same as [`seam`], for something that cannot be drawn between its pixels or its frames. The slices are the
/// last but one, the last, the first and the second.
pub fn sampled_seam(slices: &[Slice; 4]) -> Result<Option<Jump>, Error> {
    let draw = |side, distance, _| {
        let at = match (side, distance == NEAR) {
            (Side::Before(_), false) => 0,
            (Side::Before(_), true) => 1,
            (Side::After(_), true) => 2,
            (Side::After(_), false) => 3,
        };
        Ok(slices[at].clone())
    };
    Ok(Gaps::between(&draw, [Side::Before(1.0), Side::After(0.0)], Detail::Fine)?.worst())
}

/// Returns the worst point of the seam, or `None` if the end of the span joins its start.
pub fn seam(draw: Draw) -> Result<Option<Jump>, Error> {
    let ends = [Side::Before(1.0), Side::After(0.0)];
    let repeats = [Side::After(1.0), Side::After(0.0)];
    let gaps = Gaps::between(draw, ends, Detail::Fine)?;
    let jump = gaps.worst();
    let beyond = Gaps::between(draw, repeats, Detail::Rough)?;
    if jump.is_none() {
        // Matching ends can still be wrong. A checkerboard with an odd count matches just where it should change.
        let lacks_border = beyond.share() > 0.9 && has_cells(draw, beyond.share(), 0.0)?;
        return Ok(if lacks_border { beyond.worst() } else { None });
    }
    // An outline that grazes the join jumps at several points in a row.
    let is_edge = gaps.columns == gaps.levels.len();
    if is_edge && gaps.share() <= GRAZED && Gaps::between(draw, repeats, Detail::Fine)?.worst().is_none() {
        return Ok(None);
    }
    let join = Gaps::between(draw, ends, Detail::Rough)?;
    // Where the formula itself repeats, the join is one of its borders, however hard.
    let hardness = if beyond.worst().is_none() { 0.0 } else { join.most() / SLACK };
    let is_own_border = has_cells(draw, join.share(), hardness)? && !drifts(draw)?;
    Ok(if is_own_border { None } else { jump })
}

/// Returns whether the tone changes far more across the join than anywhere else. Every jump of a dithered gradient is
/// as hard as any other, so only its mean shows the seam.
fn drifts(draw: Draw) -> Result<bool, Error> {
    let apart = |a: [f64; 4], b: [f64; 4]| (0..4).map(|at| (a[at] - b[at]).abs()).fold(0.0, f64::max);
    let mut previous = mean_colour(draw, 0)?;
    let last = mean_colour(draw, BANDS - 1)?;
    let step = (apart(previous, last) - DRIFT_TOLERANCE) / DRIFT_SLACK;
    if step <= 0.0 {
        return Ok(false);
    }
    for band in 1..BANDS {
        let next = mean_colour(draw, band)?;
        if apart(previous, next) >= step {
            return Ok(false);
        }
        previous = next;
    }
    Ok(true)
}

fn mean_colour(draw: Draw, band: u32) -> Result<[f64; 4], Error> {
    let mut sums = [0u64; 4];
    let mut count = 0;
    for slice in 1..=BAND_SLICES {
        // Steps of the golden ratio never fall into step with a pattern's period.
        let place = (f64::from(band) + (f64::from(slice) * GOLDEN_RATIO).fract()) / f64::from(BANDS);
        let colours = draw(Side::After(place), 0.0, Detail::Rough)?.colours;
        count += colours.len();
        for colour in colours {
            for (sum, level) in sums.iter_mut().zip(colour) {
                *sum += u64::from(level);
            }
        }
    }
    Ok(sums.map(|sum| sum as f64 / count as f64))
}

/// Returns whether the span divides into equal cells whose borders look like the join: they jump at about this `share`
/// of their points, and somewhere by `hardness` levels.
fn has_cells(draw: Draw, share: f64, hardness: f64) -> Result<bool, Error> {
    'counts: for cells in 2..=MAX_CELLS {
        let mut most = 0.0;
        let borders = (cells - 1).min(MAX_BORDERS);
        for border in 0..borders {
            let place = f64::from(1 + border * (cells - 1) / borders) / f64::from(cells);
            let gaps = Gaps::between(draw, [Side::Before(place), Side::After(place)], Detail::Rough)?;
            if gaps.share() <= share / 4.0 {
                continue 'counts;
            }
            most = gaps.most().max(most);
        }
        if most >= hardness {
            return Ok(true);
        }
    }
    Ok(false)
}
