//! The exact Euclidean distance transform of Felzenszwalb and Huttenlocher ("Distance Transforms of
//! Sampled Functions", 2012), in integers.
//!
//! Its first pass measures along parallel lines, and so does not need sites to be at texel centres: they
//! may be anywhere on those lines. That is what lets the field follow an antialiased edge exactly.

/// The number of fixed-point steps in a texel, in which the position of a site is measured.
pub const UNIT: i64 = 256;

/// A point on one of the parallel lines through texel centres.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Site {
    pub line: usize,
    /// The position along the line, in steps of 1 / [`UNIT`] from its first texel.
    pub at: i64,
}

/// One direction of a grid.
#[derive(Clone, Copy)]
pub struct Axis {
    pub len: usize,
    /// How far apart neighbours are stored.
    pub stride: usize,
}

/// Lowers each of `squares` to the squared distance in texels to the nearest site. Sites more than
/// `reach` texels away may be overlooked. Lines run `along`, and are numbered `across`.
pub fn lower_to_sites(squares: &mut [f32], along: Axis, across: Axis, sites: &mut [Site], reach: usize) {
    sites.sort_unstable();
    let reach = reach.min(along.len + across.len);
    let mut lines: Vec<_> = sites.chunk_by(|a, b| a.line == b.line).map(Cursor::new).collect();
    let mut envelope = Envelope::default();
    for step in 0..along.len {
        for line in &mut lines {
            let distance = line.distance(step as i64 * UNIT);
            if distance <= reach as i64 * UNIT {
                envelope.push(line.line as i64, distance * distance);
            }
        }
        envelope.drain_into(&mut squares[step * along.stride..], across, reach as i64);
    }
}

/// Walks along one line, between the two sites around it.
struct Cursor<'a> {
    line: usize,
    behind: i64,
    ahead: i64,
    rest: std::slice::Iter<'a, Site>,
}

impl<'a> Cursor<'a> {
    const FAR: i64 = 1 << 40;

    fn new(sites: &'a [Site]) -> Self {
        Self { line: sites[0].line, behind: -Self::FAR, ahead: sites[0].at, rest: sites[1..].iter() }
    }

    /// Returns the distance to the nearest site on the line. `at` must never decrease from one call to the next.
    fn distance(&mut self, at: i64) -> i64 {
        while self.ahead < at {
            self.behind = self.ahead;
            self.ahead = self.rest.next().map_or(Self::FAR, |site| site.at);
        }
        (at - self.behind).min(self.ahead - at)
    }
}

/// The function x ↦ UNIT² (x − vertex)² + height, and where it becomes the lowest.
///
/// With 2¹⁴ texels a side, `rise` is under 2⁴⁷ and `run` under 2¹⁴, so their products fit.
#[derive(Clone, Copy)]
struct Parabola {
    vertex: i64,
    height: i64,
    /// This parabola is below the one before it for x > rise / (2 UNIT² run).
    rise: i64,
    run: i64,
}

/// The lower envelope of parabolas, from left to right.
#[derive(Default)]
struct Envelope(Vec<Parabola>);

impl Envelope {
    /// Adds a parabola, and drops those that it hides. `vertex` must be to the right of every earlier one.
    fn push(&mut self, vertex: i64, height: i64) {
        while let Some(last) = self.0.last() {
            let run = vertex - last.vertex;
            let rise = height - last.height + UNIT * UNIT * run * (vertex + last.vertex);
            if rise * last.run > last.rise * run {
                self.0.push(Parabola { vertex, height, rise, run });
                return;
            }
            self.0.pop();
        }
        // The fraction -1/0 stands for minus infinity, so the first parabola starts before every other.
        self.0.push(Parabola { vertex, height, rise: -1, run: 0 });
    }

    /// Lowers a row of `squares` to the envelope, and empties the envelope for the next row.
    fn drain_into(&mut self, squares: &mut [f32], across: Axis, reach: i64) {
        let mut x = 0;
        for (index, parabola) in self.0.iter().enumerate() {
            // This parabola is the lowest until the next one starts. The last one ends at 1/0, which is infinity.
            let (rise, run) = self.0.get(index + 1).map_or((1, 0), |next| (next.rise, next.run));
            let last = (parabola.vertex + reach).min(across.len as i64 - 1);
            x = x.max(parabola.vertex - reach);
            while x <= last && 2 * UNIT * UNIT * run * x <= rise {
                let gap = (x - parabola.vertex) * UNIT;
                let square = (gap * gap + parabola.height) as f32 / (UNIT * UNIT) as f32;
                let old = &mut squares[x as usize * across.stride];
                *old = if square < *old { square } else { *old };
                x += 1;
            }
        }
        self.0.clear();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn assert_exact(along: Axis, across: Axis, mut sites: Vec<Site>, reach: usize) {
        let mut squares = vec![f32::INFINITY; along.len * across.len];
        lower_to_sites(&mut squares, along, across, &mut sites, reach);
        for (step, line) in (0..along.len).flat_map(|step| (0..across.len).map(move |line| (step, line))) {
            let to = |site: &Site| {
                (site.at - step as i64 * UNIT).pow(2) + ((site.line as i64 - line as i64) * UNIT).pow(2)
            };
            let nearest = sites.iter().map(to).min().map_or(f32::INFINITY, |least| least as f32 / 65536.0);
            let found = squares[step * along.stride + line * across.stride];
            if nearest <= reach as f32 * reach as f32 {
                assert_eq!(found, nearest, "step {step} of line {line}");
            } else {
                assert!(found >= nearest, "step {step} of line {line}");
            }
        }
    }

    #[test]
    fn agrees_with_brute_force() {
        let mut rng = fastrand::Rng::with_seed(7);
        for case in 0..600 {
            let x = Axis { len: rng.usize(1..40), stride: 1 };
            let y = Axis { len: rng.usize(1..40), stride: x.len };
            let (along, across) = if rng.bool() { (x, y) } else { (y, x) };
            // Sites at texel centres are the classic transform, and full of ties.
            let grain = [1, UNIT][case % 2];
            let sites = (0..[0, 1, 3, 20, 300][case % 5]).map(|_| Site {
                line: rng.usize(0..across.len),
                at: rng.i64(0..=(along.len as i64 - 1) * UNIT / grain) * grain,
            });
            assert_exact(along, across, sites.collect(), [usize::MAX, 9, 1][case % 3]);
        }
    }

    #[test]
    fn is_exact_across_the_widest_atlas() {
        let x = Axis { len: 16_384, stride: 1 };
        let y = Axis { len: 3, stride: 16_384 };
        let sites = |sites: [(usize, i64); 3]| sites.map(|(line, at)| Site { line, at }).to_vec();
        assert_exact(y, x, sites([(0, 511), (16_382, 1), (16_383, 300)]), usize::MAX);
        assert_exact(x, y, sites([(0, 3), (1, 16_383 * UNIT), (2, 77)]), usize::MAX);
    }
}
