//! Rasterises outlines to antialiased coverage.

use zeno::{Command, Mask, Vector};

use crate::layout::{BORDER, Placement};
use crate::outline::Rect;
use crate::shape::{Glyph, Line};

/// How much ink is in each texel of a rectangular window on a cell, from 0 to 255. The bottom row comes first.
pub struct Coverage {
    pub left: usize,
    pub bottom: usize,
    pub width: usize,
    pub height: usize,
    pub texels: Vec<u8>,
}

impl Coverage {
    /// Rasterises a line of text into a window that spans its ink and `margin` texels around it, clipped to the cell.
    /// Returns `None` if the line has no ink.
    pub fn from_line(line: &Line, placement: Placement, cell: [usize; 2], margin: usize) -> Option<Self> {
        let ink = line.ink()?.placed(placement.em, placement.origin);
        let mut whole = Self::around(ink, margin.max(BORDER), [0, 0], cell)?;
        for glyph in &line.glyphs {
            if let Some(part) = whole.fill(glyph, placement) {
                whole.merge(part);
            }
        }
        Some(whole)
    }

    pub fn rows(&self) -> impl Iterator<Item = &[u8]> {
        self.texels.chunks_exact(self.width)
    }

    /// Makes a blank window around `ink` and a margin, clipped to the texels from `start` up to `end`.
    fn around(ink: Rect, margin: usize, start: [usize; 2], end: [usize; 2]) -> Option<Self> {
        let span = |axis: usize, min: f32, max: f32| {
            let first = (min.floor() as usize).saturating_sub(margin).max(start[axis]);
            let last = (max.ceil() as usize).saturating_add(margin).min(end[axis]);
            if first < last { Some((first, last - first)) } else { None }
        };
        let (left, width) = span(0, ink.min.x, ink.max.x)?;
        let (bottom, height) = span(1, ink.min.y, ink.max.y)?;
        Some(Self { left, bottom, width, height, texels: vec![0; width * height] })
    }

    /// Rasterises one glyph into a window of its own, which lies within this one.
    fn fill(&self, glyph: &Glyph, Placement { em, origin }: Placement) -> Option<Self> {
        let start = [self.left, self.bottom];
        let end = [self.left + self.width, self.bottom + self.height];
        let mut part = Self::around(glyph.ink()?.placed(em, origin), 0, start, end)?;
        let shift = origin - Vector::new(part.left as f32, part.bottom as f32) + glyph.offset * em;
        let mut path = Vec::new();
        for contour in &glyph.outline.contours {
            let mut points = contour.iter().map(|&point| point * em + shift);
            path.extend(points.next().map(Command::MoveTo));
            path.extend(points.map(Command::LineTo));
            path.push(Command::Close);
        }
        Mask::new(&path).size(part.width as u32, part.height as u32).render_into(&mut part.texels, None);
        Some(part)
    }

    /// Merges a glyph's coverage into this one.
    ///
    /// Where both have an edge in the same texel, the right result depends on how they meet. Ink that abuts must
    /// add up, or it would leave a seam. Ink that overlaps, as at the joins of Arabic, must take the greater value,
    /// or it would raise a bump. The edges' gradients tell the two cases apart.
    fn merge(&mut self, part: Self) {
        let left = part.left - self.left;
        let bottom = part.bottom - self.bottom;
        let mut overlaps = Vec::new();
        for (y, new) in part.rows().enumerate() {
            let start = (bottom + y) * self.width + left;
            let old = &self.texels[start..][..part.width];
            if old.iter().fold(0, |any, texel| any | texel) == 0 {
                continue;
            }
            for x in (0..part.width).filter(|&x| (1..255).contains(&old[x]) && (1..255).contains(&new[x])) {
                let a = self.gradient(left + x, bottom + y);
                let b = part.gradient(x, y);
                // Where two corners meet, their edges agree on one axis and face each other on the other.
                let steep = i32::from(old[x].max(new[x]));
                let faces = |axis: usize| a[axis] * b[axis] < 0 && a[axis].abs().min(b[axis].abs()) >= steep;
                if a[0] * b[0] + a[1] * b[1] > 0 && !faces(0) && !faces(1) {
                    overlaps.push((start + x, old[x].max(new[x])));
                }
            }
        }
        for (old, new) in self.texels.chunks_exact_mut(self.width).skip(bottom).zip(part.rows()) {
            for (old, &new) in old[left..].iter_mut().zip(new) {
                *old = old.saturating_add(new);
            }
        }
        for (index, texel) in overlaps {
            self.texels[index] = texel;
        }
    }

    fn gradient(&self, x: usize, y: usize) -> [i32; 2] {
        let at = |x: usize, y: usize| {
            if x < self.width && y < self.height { i32::from(self.texels[y * self.width + x]) } else { 0 }
        };
        [at(x + 1, y) - at(x.wrapping_sub(1), y), at(x, y + 1) - at(x, y.wrapping_sub(1))]
    }
}

#[cfg(test)]
mod tests {
    use std::rc::Rc;

    use super::*;
    use crate::outline::Outline;

    /// Returns the coverage of bars that reach from y = 4 to y = 8.25.
    fn bars(spans: &[(f32, f32)]) -> Vec<u8> {
        let glyphs = spans.iter().map(|&(left, right)| {
            let contour = [(left, 4.0), (right, 4.0), (right, 8.25), (left, 8.25)].map(Vector::from);
            let ink = Some(Rect { min: contour[0], max: contour[2] });
            let outline = Rc::new(Outline { contours: vec![contour.to_vec()], ink });
            Glyph { outline, offset: Vector::ZERO, advance: 0.0 }
        });
        let line = Line { glyphs: glyphs.collect(), advance: 0.0 };
        Coverage::from_line(&line, Placement { em: 1.0, origin: Vector::ZERO }, [32, 16], 0).unwrap().texels
    }

    #[test]
    fn glyphs_meet_with_no_seam_and_no_bump() {
        let whole = bars(&[(4.0, 28.0)]);
        for halves in [[(4.0, 15.5), (15.5, 28.0)], [(4.0, 19.0), (12.0, 28.0)]] {
            let joined = bars(&halves);
            assert!(joined.iter().zip(&whole).all(|(a, b)| a.abs_diff(*b) <= 2), "{halves:?}: {joined:?}");
        }
    }
}
