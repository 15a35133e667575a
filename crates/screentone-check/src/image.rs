//! Detects the seam of an image that was not made to tile.
//!
//! A filter that repeats an image blends its opposite edges, so the formula has no jump there at all. The seam shows
//! only between whole texels.

use crate::join::{Seam, Span};

/// The mean step across the join may be this many times the mean step beside it, plus [`TOLERANCE`] levels.
const SLACK: f64 = 3.0;
const TOLERANCE: f64 = 2.0;

/// The seam across the width or the height of a picture, if its colours change far more there than between the
/// lines beside it. Means are compared, so grain and noise pass. `colour_at` counts rows from the bottom.
pub fn abrupt_join(span: Span, size: [u32; 2], colour_at: impl Fn([u32; 2]) -> [u8; 4]) -> Option<Seam> {
    let axis = usize::from(span == Span::Height);
    let last = size[axis].checked_sub(1).filter(|&last| last >= 3)?;
    let length = size[1 - axis];
    let gap = |lines: [u32; 2], along: u32| {
        let [a, b] = lines.map(|line| colour_at(if axis == 0 { [line, along] } else { [along, line] }));
        a.iter().zip(b).map(|(a, b)| a.abs_diff(b)).fold(0, u8::max)
    };
    let mean_gap =
        |lines| (0..length).map(|along| f64::from(gap(lines, along))).sum::<f64>() / f64::from(length);
    let beside = mean_gap([last - 1, last]).max(mean_gap([0, 1]));
    if mean_gap([last, 0]) <= SLACK * beside + TOLERANCE {
        return None;
    }
    let worst = (0..length).max_by_key(|&along| gap([last, 0], along))?;
    let place = (f64::from(worst) + 0.5) / f64::from(length);
    let uv = if axis == 0 { [1.0, place] } else { [place, 1.0] };
    Some(Seam { span, levels: gap([last, 0], worst), uv })
}
