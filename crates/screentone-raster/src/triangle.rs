//! A triangle on the grid of samples: which of them it covers, and how near it is at each.

use glam::DVec3;

use crate::area::Area;

/// A corner is placed to one part in this many of the distance between samples, as on a GPU.
const SUBSAMPLES: i32 = 256;
/// No corner lies more than this many samples from the origin. The largest picture fits inside, and the products of
/// an [`Edge`] still fit in 64 bits.
pub const GUARD_BAND: f64 = (1 << 21) as f64;
/// This is more than the relative error of working out a plane at a point.
const ROUNDING: f64 = 4.0 * f64::EPSILON;

/// One of a mesh's triangles, before any clipping.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Face {
    pub mesh: u32,
    pub index: u32,
}

/// A face, or one of the pieces that clipping leaves of it.
///
/// Its depth is held as *nearness*, which is one over the distance along the view, since that is linear in the picture.
#[derive(Clone, Copy, Debug)]
pub struct Triangle {
    pub face: Face,
    /// They are counter-clockwise, in subsamples.
    corners: [[i32; 2]; 3],
    /// The nearness is this times (column, row, 1). It is that of the face, so it does not depend on rounded corners.
    plane: DVec3,
    /// The nearness is held between these. A sample may lie just outside the true face, where the plane of one that is
    /// seen edge on gives anything at all.
    limits: [f32; 2],
}

impl Triangle {
    /// Takes corners as (column × distance, row × distance, distance), inside the guard band. There is no triangle if
    /// it faces away, or has no area once its corners are rounded.
    pub fn new(face: Face, corners: [DVec3; 3], plane: DVec3, bias: f64) -> Option<Self> {
        let snap = |place: f64| (place.clamp(-GUARD_BAND, GUARD_BAND) * f64::from(SUBSAMPLES)).round() as i32;
        let [a, b, c] = corners.map(|corner| bias / corner.z);
        let triangle = Self {
            face,
            corners: corners.map(|corner| [snap(corner.x / corner.z), snap(corner.y / corner.z)]),
            plane: if plane.is_finite() { plane * bias } else { DVec3::Z * a },
            limits: [(a.min(b).min(c) as f32).next_down(), (a.max(b).max(c) as f32).next_up()],
        };
        (triangle.doubled_area() > 0).then_some(triangle)
    }

    fn doubled_area(&self) -> i64 {
        let [a, b, c] = self.corners.map(|corner| corner.map(i64::from));
        (b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0])
    }

    /// The samples within its bounding box. There may be none.
    pub fn bounds(&self) -> Area {
        let [a, b, c] = self.corners;
        let low = |axis: usize| (a[axis].min(b[axis]).min(c[axis]) + SUBSAMPLES - 1).div_euclid(SUBSAMPLES);
        let high = |axis: usize| a[axis].max(b[axis]).max(c[axis]).div_euclid(SUBSAMPLES);
        Area { low: [low(0), low(1)], high: [high(0), high(1)] }
    }

    /// Whether its widest part is narrower than about this many samples.
    pub fn is_thinner_than(&self, samples: usize) -> bool {
        let Area { low, high } = self.bounds();
        let length = i64::from((high[0] - low[0]).max(high[1] - low[1]) + 2);
        self.doubled_area() < length * samples as i64 * i64::from(SUBSAMPLES).pow(2)
    }

    fn edges(&self) -> [Edge; 3] {
        let [a, b, c] = self.corners;
        [Edge::new(a, b), Edge::new(b, c), Edge::new(c, a)]
    }

    /// Whether it may cover any sample of an area.
    pub fn may_touch(&self, area: Area) -> bool {
        let Some(shared) = self.bounds().within(area) else { return false };
        self.edges().iter().all(|edge| edge.greatest(shared) >= 0)
    }

    /// Whether it covers every sample of an area.
    pub fn covers(&self, area: Area) -> bool {
        self.bounds().within(area) == Some(area) && self.edges().iter().all(|edge| edge.least(area) >= 0)
    }

    /// Gives `visit` each row of an area in which it covers anything, with the first and the last such column.
    pub fn for_each_span(&self, area: Area, mut visit: impl FnMut(i32, i32, i32)) {
        let Some(area) = self.bounds().within(area) else { return };
        let edges = self.edges();
        let Some([bottom, top]) =
            edges.iter().try_fold([area.low[1], area.high[1]], |rows, edge| edge.rows(area, rows))
        else {
            return;
        };
        let mut walks = edges.map(|edge| Walk::new(edge, bottom));
        for row in bottom..top + 1 {
            let mut first = i64::from(area.low[0]);
            let mut last = i64::from(area.high[0]);
            for walk in &mut walks {
                if walk.is_left {
                    first = first.max(-walk.quotient);
                } else {
                    last = last.min(walk.quotient);
                }
                walk.step();
            }
            if first <= last {
                visit(row, first as i32, last as i32);
            }
        }
    }

    fn plane_at(&self, [column, row]: [i32; 2]) -> f64 {
        self.plane.x * f64::from(column) + (self.plane.y * f64::from(row) + self.plane.z)
    }

    pub fn nearness(&self, sample: [i32; 2]) -> f64 {
        self.plane_at(sample).max(self.limits[0].into()).min(self.limits[1].into())
    }

    /// Its greatest nearness in an area. Rounding never reverses an order, so that is exactly at a corner.
    pub fn nearest(&self, area: Area) -> f64 {
        let end = |axis: usize| if self.plane[axis] > 0.0 { area.high[axis] } else { area.low[axis] };
        self.nearness([end(0), end(1)])
    }

    /// What rounding can add to its nearness in an area, or take from it.
    fn error(&self, area: Area) -> f64 {
        ROUNDING * self.plane.abs().dot(DVec3::new(area.high[0].into(), area.high[1].into(), 1.0))
    }

    /// A nearness at each corner of an area. It is at least as near as their blend, all over the area.
    pub fn floor(&self, area: Area) -> [f64; 4] {
        let error = self.error(area);
        area.corners().map(|corner| self.plane_at(corner).min(self.limits[1].into()) - error)
    }

    /// Whether, all over an area, it is behind the triangle that has this [floor](Self::floor).
    pub fn is_behind(&self, floor: [f64; 4], area: Area) -> bool {
        let error = self.error(area);
        let ceiling = |corner| self.plane_at(corner).max(self.limits[0].into()) + error;
        area.corners().into_iter().zip(floor).all(|(corner, floor)| ceiling(corner) < floor)
    }
}

/// A sample is on the inner side of an edge if `across * column + up * row + origin` is 0 or more.
#[derive(Clone, Copy)]
struct Edge {
    across: i64,
    up: i64,
    origin: i64,
}

impl Edge {
    fn new(from: [i32; 2], to: [i32; 2]) -> Self {
        let [x, y] = from.map(i64::from);
        let run = i64::from(to[0]) - x;
        let rise = i64::from(to[1]) - y;
        // A sample that is exactly on an edge belongs to just one of the two triangles that share it.
        let is_top_or_left = rise < 0 || (rise == 0 && run < 0);
        Self {
            across: -rise * i64::from(SUBSAMPLES),
            up: run * i64::from(SUBSAMPLES),
            origin: rise * x - run * y - i64::from(!is_top_or_left),
        }
    }

    /// Its greatest value in an area.
    fn greatest(self, area: Area) -> i64 {
        self.origin + greatest(self.across, area, 0) + greatest(self.up, area, 1)
    }

    /// Its least value in an area.
    fn least(self, area: Area) -> i64 {
        self.origin - greatest(-self.across, area, 0) - greatest(-self.up, area, 1)
    }

    /// Those of some rows in which a column of the area is on its inner side.
    fn rows(self, area: Area, rows: [i32; 2]) -> Option<[i32; 2]> {
        let [mut bottom, mut top] = rows.map(i64::from);
        let best = self.origin + greatest(self.across, area, 0);
        match self.up {
            1.. => bottom = bottom.max(-best.div_euclid(self.up)),
            ..0 => top = top.min(best.div_euclid(-self.up)),
            0 if best < 0 => return None,
            0 => {}
        }
        (bottom <= top).then_some([bottom as i32, top as i32])
    }
}

/// The greatest product of `slope` and an area's coordinate along an axis.
fn greatest(slope: i64, area: Area, axis: usize) -> i64 {
    slope * i64::from(if slope > 0 { area.high[axis] } else { area.low[axis] })
}

/// Follows an edge up the rows, exactly, as Bresenham's line does. A sliver so costs its length, and not its box.
struct Walk {
    /// If the edge is on the left, its first column is minus the quotient. Otherwise its last is the quotient.
    is_left: bool,
    quotient: i64,
    remainder: i64,
    divisor: i64,
    quotient_step: i64,
    remainder_step: i64,
}

impl Walk {
    fn new(edge: Edge, row: i32) -> Self {
        // A level edge limits only the rows, so it is followed as if it stood far to the right.
        let edge = if edge.across == 0 { Edge { across: -1, up: 0, origin: i32::MAX.into() } } else { edge };
        let divisor = edge.across.abs();
        let start = edge.up * i64::from(row) + edge.origin;
        Self {
            is_left: edge.across > 0,
            quotient: start.div_euclid(divisor),
            remainder: start.rem_euclid(divisor),
            divisor,
            quotient_step: edge.up.div_euclid(divisor),
            remainder_step: edge.up.rem_euclid(divisor),
        }
    }

    fn step(&mut self) {
        self.remainder += self.remainder_step;
        let carry = i64::from(self.remainder >= self.divisor);
        self.remainder -= self.divisor & -carry;
        self.quotient += self.quotient_step + carry;
    }
}

#[cfg(test)]
pub mod tests {
    use super::*;

    pub const GRID: Area = Area { low: [0, 0], high: [47, 39] };

    /// A triangle with corners of (column, row, distance), if they are counter-clockwise.
    pub fn triangle(corners: [[f64; 3]; 3], bias: f64) -> Option<Triangle> {
        let corners = corners.map(|[x, y, distance]| DVec3::new(x, y, 1.0) * distance);
        Triangle::new(Face { mesh: 0, index: 0 }, corners, crate::view::plane(corners), bias)
    }

    pub fn holds(triangle: &Triangle, sample: [i32; 2]) -> bool {
        triangle.covers(Area { low: sample, high: sample })
    }

    #[test]
    fn the_spans_of_a_fan_cover_each_sample_once() {
        let mut random = fastrand::Rng::with_seed(1);
        for round in 0..200 {
            // Whole numbers put many samples exactly on an edge or a corner, and the last rounds reach the guard band.
            let reach = if round < 150 { 60.0 } else { GUARD_BAND };
            let centre = [random.i32(0..48).into(), random.i32(0..40).into(), 1.0];
            let mut along = || f64::from(random.i32(-50..=50));
            let rim = [
                [-reach, -reach],
                [along(), -reach],
                [reach, -reach],
                [reach, along()],
                [reach, reach],
                [centre[0], reach],
                [-reach, reach],
                [-reach, centre[1]],
            ];
            let rim = rim.map(|[x, y]| [x, y, 1.0]);
            let mut counts = [[0; 48]; 40];
            for side in 0..rim.len() {
                let piece = triangle([centre, rim[side], rim[(side + 1) % rim.len()]], 1.0).unwrap();
                piece.for_each_span(GRID, |row, first, last| {
                    for column in first..=last {
                        assert!(holds(&piece, [column, row]));
                        counts[row as usize][column as usize] += 1;
                    }
                });
            }
            assert_eq!(counts, [[1; 48]; 40], "round {round}");
        }
    }
}
