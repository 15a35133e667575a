//! Converts coverage to an 8-bit signed distance field.

use crate::coverage::Coverage;
use crate::edge::{Edge, Segment, is_inside};
use crate::transform::{Axis, lower_to_sites};

/// The transform measures to points on the outline up to √2 apart, which overstates a distance d by up
/// to 1 / 4d. So within this many texels, the segments between the points are measured too.
const NEAR: usize = 3;

/// Returns the distance from the outline, in texels, beyond which the field is constant.
pub fn reach(spread: f32) -> usize {
    spread.ceil() as usize
}

/// Writes clamp(0.5 − s / (2 spread)) for each row of `coverage`, s being the distance outside the ink.
pub fn write<'a>(coverage: &Coverage, spread: f32, targets: impl Iterator<Item = &'a mut [u8]>) {
    let squares = squared_distances(coverage, reach(spread));
    // The scale is kept finite, so that a distance of zero gives no NaN at the tiniest spreads.
    let levels_per_texel = (127.5 / spread).min(f32::MAX);
    for ((target, inks), squares) in targets.zip(coverage.rows()).zip(squares.chunks_exact(coverage.width)) {
        for ((alpha, &ink), square) in target.iter_mut().zip(inks).zip(squares) {
            // Levels 127 and 128 lie either side of the outline, and the field counts away from them.
            let steps = floor_below_128(square.sqrt() * levels_per_texel);
            *alpha = if is_inside(ink) { 128 + steps } else { 127 - steps };
        }
    }
}

/// Returns the same field in 256ths of a level.
pub fn fine_levels(coverage: &Coverage, spread: f32) -> Vec<u16> {
    let steps_per_texel = 256.0 * 127.5 / spread;
    let level = |(&ink, square): (&u8, f32)| {
        let steps = square.sqrt() * steps_per_texel;
        (32_768.0 + if is_inside(ink) { steps } else { -steps }) as u16
    };
    coverage.texels.iter().zip(squared_distances(coverage, reach(spread))).map(level).collect()
}

/// Rounds a non-negative `value` down, and limits it to 127.
///
/// Adding 1.5 × 2²³ leaves the nearest integer in the low bits, and vectorises where `as u8` does not. A whole
/// number may come out one lower, but for the caller that is a tie between two equally good levels.
fn floor_below_128(value: f32) -> u8 {
    let value = if value < 127.25 { value } else { 127.25 };
    (value - 0.5 + 12_582_912.0).to_bits() as u8
}

/// Returns each texel's squared distance to the outline. Beyond `reach`, it may be an overestimate.
fn squared_distances(coverage: &Coverage, reach: usize) -> Vec<f32> {
    let x = Axis { len: coverage.width, stride: 1 };
    let y = Axis { len: coverage.height, stride: coverage.width };
    let mut edge = Edge::trace(coverage);
    let mut squares = vec![f32::INFINITY; coverage.texels.len()];
    lower_to_sites(&mut squares, y, x, &mut edge.on_columns, reach);
    lower_to_sites(&mut squares, x, y, &mut edge.on_rows, reach);
    for segment in &edge.segments {
        lower_to_segment(&mut squares, coverage.width, segment);
    }
    squares
}

/// Lowers the squared distances of the texels near a segment to their distances from it. The blank border around
/// the ink keeps those texels inside the window.
fn lower_to_segment(squares: &mut [f32], width: usize, Segment { square, ends: [from, to] }: &Segment) {
    let [left, bottom] = square.map(|texel| texel + 1 - NEAR);
    let dx = to[0] - from[0];
    let dy = to[1] - from[1];
    let per_length_squared = 1.0 / (dx * dx + dy * dy).max(1e-9);
    let offsets: [f32; 2 * NEAR] = std::array::from_fn(|i| i as f32 + 1.0 - NEAR as f32);
    for (row, y) in offsets.map(|y| y - from[1]).into_iter().enumerate() {
        let row = &mut squares[(bottom + row) * width + left..][..2 * NEAR];
        for (old, x) in row.iter_mut().zip(offsets.map(|x| x - from[0])) {
            let t = ((x * dx + y * dy) * per_length_squared).clamp(0.0, 1.0);
            let x = x - t * dx;
            let y = y - t * dy;
            let square = x * x + y * y;
            *old = if square < *old { square } else { *old };
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const SIDE: usize = 120;

    /// Computes coverage by counting samples, so that the rasteriser has no part in these tests.
    fn sample(distance: impl Fn(f64, f64) -> f64) -> Coverage {
        let texels = (0..SIDE * SIDE).map(|index| {
            let x = (index % SIDE) as f64;
            let y = (index / SIDE) as f64;
            if distance(x, y).abs() > 1.0 {
                return if distance(x, y) < 0.0 { 255 } else { 0 };
            }
            // A Fibonacci lattice resolves edges of every slope evenly.
            let offset = |i: u32| (f64::from(i % 987) + 0.5) / 987.0 - 0.5;
            let inside = (0..987).filter(|&i| distance(x + offset(i), y + offset(i * 610)) < 0.0).count();
            (inside as f64 * 255.0 / 987.0).round() as u8
        });
        Coverage { left: 0, bottom: 0, width: SIDE, height: SIDE, texels: texels.collect() }
    }

    fn circle(radius: f64) -> impl Fn(f64, f64) -> f64 {
        move |x, y| (x - 59.3).hypot(y - 60.85) - radius
    }

    /// Returns, for each texel, the true signed distance and the error of the computed one.
    fn errors(distance: impl Fn(f64, f64) -> f64) -> Vec<(f64, f64)> {
        let coverage = sample(&distance);
        let squares = squared_distances(&coverage, usize::MAX);
        let error = |index: usize| {
            let sign = if is_inside(coverage.texels[index]) { -1.0 } else { 1.0 };
            let exact = distance((index % SIDE) as f64, (index / SIDE) as f64);
            (exact, (sign * f64::from(squares[index]).sqrt() - exact).abs())
        };
        (0..SIDE * SIDE).map(error).collect()
    }

    fn assert_close(errors: &[(f64, f64)]) {
        for &(exact, error) in errors {
            // A hard mask would be off by half a texel.
            assert!(error < if exact.abs() < 2.0 { 0.04 } else { 0.1 }, "{error} at {exact}");
        }
    }

    #[test]
    fn follows_a_circle() {
        for radius in [12.4, 30.0, 51.77] {
            assert_close(&errors(circle(radius)));
        }
    }

    #[test]
    fn follows_straight_edges_at_any_slope() {
        for degrees in [0.0_f64, 1.5, 10.0, 26.6, 35.0, 45.0, 88.0] {
            let (sin, cos) = degrees.to_radians().sin_cos();
            assert_close(&errors(|x, y| {
                let x = x - 60.2;
                let y = y - 59.6;
                let along = x * cos + y * sin;
                let across = y * cos - x * sin;
                (along.abs() - 35.0).max(0.0).hypot(across) - 12.3
            }));
        }
    }

    #[test]
    fn alpha_is_the_rounded_formula() {
        let coverage = sample(circle(30.0));
        let squares = squared_distances(&coverage, usize::MAX);
        for spread in [1e-40, 0.3, 1.0, 4.5, 24.0, 500.0, f32::MAX] {
            let mut alpha = vec![0; SIDE * SIDE];
            write(&coverage, spread, alpha.chunks_exact_mut(SIDE));
            for index in (0..SIDE * SIDE).filter(|&index| squares[index] > 0.0) {
                let sign = if is_inside(coverage.texels[index]) { -1.0 } else { 1.0 };
                let distance = sign * f64::from(squares[index]).sqrt();
                let level = (0.5 - distance / (2.0 * f64::from(spread))).clamp(0.0, 1.0) * 255.0;
                assert!((f64::from(alpha[index]) - level).abs() < 0.501, "spread {spread}, texel {index}");
            }
        }
    }
}
