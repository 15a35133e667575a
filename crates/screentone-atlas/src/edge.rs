//! Finds the outline in coverage to a small fraction of a texel, by marching squares.
//!
//! Coverage, unlike the font's curves, has no edges inside the ink where contours or glyphs overlap.
//! Positions here count from the centre of the first texel.

use crate::coverage::Coverage;
use crate::transform::{Site, UNIT};

/// A piece of the outline inside the square between four texel centres.
pub struct Segment {
    /// The texel at the square's bottom left corner.
    pub square: [usize; 2],
    /// The segment's two ends, relative to that texel's centre.
    pub ends: [[f32; 2]; 2],
}

#[derive(Default)]
pub struct Edge {
    /// Where the outline crosses each row of texel centres.
    pub on_rows: Vec<Site>,
    /// Where the outline crosses each column of texel centres.
    pub on_columns: Vec<Site>,
    pub segments: Vec<Segment>,
}

pub fn is_inside(coverage: u8) -> bool {
    coverage >= 128
}

impl Edge {
    /// Traces the outline. The outermost texels of `coverage` must be outside the ink.
    pub fn trace(coverage: &Coverage) -> Self {
        const BLOCK: usize = 16;
        let mut edge = Self::default();
        let mut mixed = vec![0; coverage.width.next_multiple_of(BLOCK)];
        for (y, (low, high)) in coverage.rows().zip(coverage.rows().skip(1)).enumerate() {
            // Few squares hold an edge, so they are picked out with loops that vectorise.
            let corners = low.iter().zip(&low[1..]).zip(high.iter().zip(&high[1..]));
            for (mixed, ((a, b), (c, d))) in mixed.iter_mut().zip(corners) {
                *mixed = u8::from(is_inside((a ^ b) | (a ^ c) | (a ^ d)));
            }
            for (block, &flags) in mixed.as_chunks::<BLOCK>().0.iter().enumerate() {
                let mut flags = u128::from_le_bytes(flags);
                while flags != 0 {
                    let x = block * BLOCK + flags.trailing_zeros() as usize / 8;
                    edge.add_square([x, y], [low[x], low[x + 1], high[x], high[x + 1]]);
                    flags &= flags - 1;
                }
            }
        }
        edge
    }

    fn add_square(&mut self, square @ [x, y]: [usize; 2], corners @ [a, b, c, d]: [u8; 4]) {
        let bottom = crossing(a, b);
        let left = crossing(a, c);
        if let Some(t) = bottom {
            self.on_rows.push(Site { line: y, at: x as i64 * UNIT + t });
        }
        if let Some(t) = left {
            self.on_columns.push(Site { line: x, at: y as i64 * UNIT + t });
        }

        let in_texels = |t: i64| t as f32 / UNIT as f32;
        let sides = [
            bottom.map(|t| [in_texels(t), 0.0]),
            crossing(b, d).map(|t| [1.0, in_texels(t)]),
            crossing(c, d).map(|t| [in_texels(t), 1.0]),
            left.map(|t| [0.0, in_texels(t)]),
        ];
        // When all four sides are crossed, the middle of the square decides which corners connect.
        let mean = corners.iter().map(|&corner| u32::from(corner)).sum::<u32>() / 4;
        let first = usize::from(is_inside(mean as u8) != is_inside(a));
        let mut points = (first..first + 4).filter_map(|side| sides[side % 4]);
        while let (Some(from), Some(to)) = (points.next(), points.next()) {
            self.segments.push(Segment { square, ends: [from, to] });
        }
    }
}

/// Returns how far the outline is from a texel's centre towards its neighbour's, if it passes between them.
///
/// When a straight edge cuts across the pair, their ink together is the length inside. When it runs
/// nearly along the pair, their coverage differs by under a half and is linear in position. The two
/// rules agree where they meet. Interpolation alone is off by up to 0.09 texels, in a ripple.
fn crossing(from: u8, to: u8) -> Option<i64> {
    if is_inside(from) == is_inside(to) {
        return None;
    }
    let from = i32::from(from);
    let to = i32::from(to);
    let unit = UNIT as i32;
    let past_middle = (from + to - 255) * unit / (2 * (from - to)).clamp(-255, 255);
    Some((unit / 2 + past_middle).into())
}
