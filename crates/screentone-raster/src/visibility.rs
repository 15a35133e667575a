//! Finds the nearest triangle at each sample.
//!
//! As in Warnock's method, an area is halved again and again, and each half keeps only the triangles that can show in
//! it. So a pile of large triangles costs the length of the edges that show, and not the sum of their areas.

use screentone_cpu::{Cancel, Error};

use crate::area::Area;
use crate::triangle::Triangle;

/// An area with no side longer than this is not halved. A triangle thinner than this is drawn without halving too.
const LEAF_SIDE: usize = 16;
/// So few triangles are sooner drawn than sifted.
const FEW: usize = 4;
/// A run of this many triangles is drawn between two looks at the switch, and at the farthest sample.
const RUN: usize = 256;
/// This marks a sample that no triangle covers.
const NOTHING: u32 = u32::MAX;

/// Those of the candidates that may show in an area, in the same order. The rest miss it, or lie behind one that covers
/// all of it.
pub fn sift(triangles: &[Triangle], candidates: &[u32], area: Area) -> Vec<u32> {
    let mut floor = [f64::NEG_INFINITY; 4];
    let mut kept = Vec::new();
    for &index in candidates {
        let triangle = &triangles[index as usize];
        if !triangle.may_touch(area) || triangle.is_behind(floor, area) {
            continue;
        }
        kept.push(index);
        if triangle.covers(area) {
            let own = triangle.floor(area);
            if own.iter().sum::<f64>() > floor.iter().sum() {
                floor = own;
            }
        }
    }
    kept
}

/// A depth buffer, which also knows whose each depth is.
pub struct Visibility {
    area: Area,
    nearness: Vec<f64>,
    owners: Vec<u32>,
}

impl Visibility {
    /// Draws the candidates in an area. Nothing beyond the distance `far` is seen.
    pub fn new(
        triangles: &[Triangle],
        candidates: &[u32],
        area: Area,
        far: f64,
        cancel: &Cancel,
    ) -> Result<Self, Error> {
        let samples = area.size().iter().product();
        let mut visibility =
            Self { area, nearness: vec![1.0 / far; samples], owners: vec![NOTHING; samples] };
        visibility.fill(triangles, candidates, area, cancel)?;
        Ok(visibility)
    }

    /// The index of the triangle that is seen at a sample.
    pub fn owner(&self, sample: [i32; 2]) -> Option<u32> {
        Some(self.owners[self.index(sample)]).filter(|&owner| owner != NOTHING)
    }

    fn index(&self, [column, row]: [i32; 2]) -> usize {
        let Area { low, high } = self.area;
        ((row - low[1]) * (high[0] - low[0] + 1) + column - low[0]) as usize
    }

    fn fill(
        &mut self,
        triangles: &[Triangle],
        candidates: &[u32],
        area: Area,
        cancel: &Cancel,
    ) -> Result<(), Error> {
        if candidates.len() <= FEW || area.longer_side() <= LEAF_SIDE {
            return self.draw_all(triangles, candidates, area, cancel);
        }
        let (thin, wide): (Vec<u32>, Vec<u32>) =
            candidates.iter().partition(|&&index| triangles[index as usize].is_thinner_than(LEAF_SIDE));
        for half in area.halves() {
            self.fill(triangles, &sift(triangles, &wide, half), half, cancel)?;
        }
        self.draw_all(triangles, &thin, area, cancel)
    }

    /// Draws triangles one by one. Many together can hide what no single one does, so any that lies behind the area's
    /// farthest sample is skipped.
    fn draw_all(
        &mut self,
        triangles: &[Triangle],
        indices: &[u32],
        area: Area,
        cancel: &Cancel,
    ) -> Result<(), Error> {
        let mut farthest = 0.0;
        for (number, run) in indices.chunks(RUN).enumerate() {
            if cancel.is_cancelled() {
                return Err(Error::Cancelled);
            }
            // The triangles are shuffled, so the farthest sample comes nearer ever more slowly.
            if number.is_power_of_two() {
                farthest = self.farthest(area);
            }
            for &index in run {
                let triangle = &triangles[index as usize];
                if triangle.nearest(area) >= farthest {
                    self.draw(triangle, index, area);
                }
            }
        }
        Ok(())
    }

    fn farthest(&self, area: Area) -> f64 {
        let [width, _] = area.size();
        let rows =
            (area.low[1]..=area.high[1]).map(|row| &self.nearness[self.index([area.low[0], row])..][..width]);
        rows.flatten().copied().fold(f64::INFINITY, f64::min)
    }

    fn draw(&mut self, triangle: &Triangle, index: u32, area: Area) {
        triangle.for_each_span(area, |row, first, last| {
            let span = self.index([first, row])..self.index([last, row]) + 1;
            let samples = self.nearness[span.clone()].iter_mut().zip(&mut self.owners[span]);
            for ((held, owner), column) in samples.zip(first..) {
                let nearness = triangle.nearness([column, row]);
                // A tie must not go to whichever is drawn first, since that depends on how the area was halved.
                if nearness > *held || (nearness == *held && index < *owner) {
                    *held = nearness;
                    *owner = index;
                }
            }
        });
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::triangle::tests::{GRID, holds, triangle};

    /// Triangles of every size, which either cut through one another or lie in one slanted plane.
    fn pile(seed: u64, count: usize, is_flat: bool) -> Vec<Triangle> {
        let mut random = fastrand::Rng::with_seed(seed);
        let any = |number| {
            let reach = [4.0, 30.0, 300.0][random.usize(..3)];
            let centre = [random.f64() * 48.0, random.f64() * 40.0];
            let corners = [(); 3].map(|()| {
                let [x, y] = centre.map(|centre| centre + (random.f64() - 0.5) * reach);
                [x, y, if is_flat { 1.0 / (0.5 + x / 900.0 + y / 1700.0) } else { 1.0 + 3.0 * random.f64() }]
            });
            triangle(corners, 1.0 - f64::from(number * 7919 % 1009) * 1e-12)
        };
        (0..).filter_map(any).take(count).collect()
    }

    #[test]
    fn skipping_what_is_hidden_changes_no_sample() {
        const FAR: f64 = 3.5;
        for (seed, count) in [3, 20, 60, 200, 700, 700].into_iter().enumerate() {
            let triangles = pile(seed as u64, count, seed % 2 == 1);
            let candidates = sift(&triangles, &Vec::from_iter(0..count as u32), GRID);
            let found = Visibility::new(&triangles, &candidates, GRID, FAR, &Cancel::default()).unwrap();
            for sample in (0..48 * 40).map(|at| [at % 48, at / 48]) {
                let seen = triangles.iter().zip(0..).filter(|(triangle, _)| holds(triangle, sample));
                let seen = seen.map(|(triangle, index)| (triangle.nearness(sample), index));
                let nearest =
                    seen.filter(|&(nearness, _)| nearness > 1.0 / FAR).max_by(|a, b| a.0.total_cmp(&b.0));
                assert_eq!(found.owner(sample), nearest.map(|(_, index)| index), "{count} at {sample:?}");
            }
        }
    }

    #[test]
    fn few_of_many_layers_in_one_plane_are_kept() {
        let mut random = fastrand::Rng::with_seed(1);
        let corners = [[-99.0, -99.0, 1.0], [400.0, -99.0, 2.0], [-99.0, 400.0, 3.0]];
        let layer = |_| triangle(corners, 1.0 - f64::from(random.u32(..1 << 17)) * 1e-13).unwrap();
        let triangles = Vec::from_iter((0..10_000).map(layer));
        assert!(sift(&triangles, &Vec::from_iter(0..10_000), GRID).len() < 30);
    }
}
