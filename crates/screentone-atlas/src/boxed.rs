//! Fits text into a box of a fixed size, by wrapping it and then shrinking it.

use zeno::Vector;

use crate::error::Error;
use crate::layout::{BORDER, Placement};
use crate::outline::Rect;
use crate::paragraph::{Block, Words};
use crate::shape::{Line, Shaper};
use crate::{Typesetting, VerticalAlign};

/// The room that a line is given above and below its baseline, in ems. It does not follow the ink, so that the
/// baselines of different texts agree.
const ASCENT: f32 = 0.93;
const DESCENT: f32 = 0.24;
/// Each font size that is tried is this share of the one before.
const SHRINK: f32 = 0.97;

pub struct Boxed {
    /// Every line, joined.
    pub line: Line,
    pub placement: Placement,
    pub lines: usize,
    /// The share of the box's width and height that the lines take.
    pub extent: [f32; 2],
}

/// The font size that is tried first.
pub fn full_em(sides: [u32; 2], typesetting: &Typesetting) -> f32 {
    typesetting.size.unwrap_or(f32::MAX).min(sides[1] as f32)
}

/// `reach` is how far the field goes beyond the ink, for which room is left at the box's edges.
pub fn fit(
    typed: &[String],
    sides: [u32; 2],
    reach: usize,
    typesetting: &Typesetting,
    shaper: &mut Shaper,
) -> Result<Boxed, Error> {
    let whole = Vector::new(sides[0] as f32, sides[1] as f32);
    let margin = (reach.max(BORDER) as f32).min(whole.x.min(whole.y) / 4.0);
    let room = whole - Vector::new(2.0 * margin, 2.0 * margin);
    let height_of = |lines: usize| ASCENT + DESCENT + typesetting.leading * (lines - 1) as f32;

    let words = Words::measure(typed, shaper)?;
    let mut em =
        full_em(sides, typesetting).min(room.x / words.widest()).min(room.y / height_of(typed.len()));
    let wrapping = loop {
        let wrapping = words.wrap(room.x / em);
        let lines = wrapping.iter().map(Vec::len).sum();
        if lines == typed.len() || height_of(lines) * em <= room.y {
            break wrapping;
        }
        em *= SHRINK;
    };
    let block = Block::shape(typed, wrapping, shaper)?;
    let lines = block.count();
    let widest = block.width();
    let line = block.set(widest.max(room.x / em), typesetting);

    // Ink may stick out of its line, as a stack of accents does, and must still be inside the room.
    let frame =
        Rect { min: Vector::new(0.0, ASCENT - height_of(lines)), max: Vector::new(line.advance, ASCENT) };
    let frame = line.ink().map_or(frame, |ink| frame.union(ink));
    let em = em.min(room.x / frame.size().x).min(room.y / frame.size().y);
    let spare = room - frame.size() * em;
    let share_below = match typesetting.vertical_align {
        VerticalAlign::Top => 1.0,
        VerticalAlign::Middle => 0.5,
        VerticalAlign::Bottom => 0.0,
    };
    let corner = Vector::new(margin + 0.5 * spare.x, margin + share_below * spare.y);
    let extent = match line.ink() {
        Some(_) => [widest * em / whole.x, frame.size().y * em / whole.y],
        None => [0.0; 2],
    };
    Ok(Boxed { line, placement: Placement { em, origin: corner - frame.min * em }, lines, extent })
}
