//! How much work goes in one submission. A driver's watchdog resets the GPU if one takes about two seconds.
//!
//! Tiles start small, and are sized by the time that the last one took. That alone would be caught out where a
//! cheap sky meets costly ground. So each pixel also gets only its share of the loop iterations that the GPU has
//! been seen to run in [`CEILING`], and a tile in which one needs more is drawn again in smaller pieces.

use std::time::Duration;

use crate::tiles::Tile;

/// The seconds that a tile is meant to take, and the most if even the smallest one takes longer.
const AIM: [f64; 2] = [0.05, 0.5];
/// The seconds that a tile may take if every pixel uses its share, for each end of [`AIM`].
const CEILING: [f64; 2] = [0.4, 1.0];
const MAX_GROWTH: f64 = 8.0;
/// What is left of [`Pace::demand`] after each tile that had enough.
const MEMORY: f64 = 0.97;

/// What has been learnt of one pass on one GPU.
pub struct Pace {
    /// Whether a tile has been drawn. The first one's time may hold the driver's compiling.
    is_warm: bool,
    /// The size that the times call for.
    pixels: f64,
    /// The seconds that the last of the smallest tiles took. A GPU may draw far larger ones in the same time.
    latency: f64,
    /// The most loop iterations a second that were seen, counting one for each pixel.
    speed: f64,
    /// The share that a pixel should have, after one ran out.
    demand: f64,
}

impl Pace {
    pub fn new() -> Self {
        Self { is_warm: false, pixels: 0.0, latency: 0.0, speed: 0.0, demand: 1.0 }
    }

    fn aim(&self) -> f64 {
        (3.0 * self.latency).clamp(AIM[0], AIM[1])
    }

    /// The loop iterations that a whole tile may run.
    fn capacity(&self) -> f64 {
        self.speed * (self.aim() * CEILING[0] / AIM[0]).min(CEILING[1])
    }

    /// The most pixels in the next tile.
    pub fn pixels(&self) -> u32 {
        (self.pixels.min(self.capacity() / self.demand) as u32).clamp(Tile::MIN_PIXELS, Tile::MAX_PIXELS)
    }

    /// The loop iterations that each pixel of a tile may run. The smallest get the whole budget.
    pub fn share(&self, pixels: u32, budget: u32) -> u32 {
        if pixels <= Tile::MIN_PIXELS {
            budget
        } else {
            budget.min((self.capacity() / f64::from(pixels)) as u32)
        }
    }

    /// Learns from a tile whose pixels ran `steps` in all. `short` is its share, if that was too small.
    pub fn record(&mut self, pixels: u32, steps: u64, time: Duration, short: Option<u32>) {
        if !std::mem::replace(&mut self.is_warm, true) {
            return;
        }
        let size = f64::from(pixels);
        let seconds = time.as_secs_f64().max(1e-6);
        if pixels <= Tile::MIN_PIXELS {
            self.latency = seconds;
        }
        self.speed = self.speed.max((size + steps as f64) / seconds);
        self.demand =
            short.map_or(self.demand * MEMORY, |share| self.demand.max(4.0 * f64::from(share))).max(1.0);
        let fitting = size * (self.aim() / seconds).min(MAX_GROWTH);
        // A quick tile at a picture's edge is no reason to shrink the others.
        self.pixels = if seconds < self.aim() { self.pixels.max(fitting) } else { fitting };
        if short.is_some() {
            self.pixels = self.pixels.min(size / 2.0);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::tiles::Tiles;

    /// Draws 1920x1080 on a model of a GPU that has `lanes`, each of which takes `step` seconds an iteration.
    /// It gives the longest submission, and the total time over the least possible.
    fn simulate(lanes: f64, step: f64, steps_in_row: fn(u32) -> u32) -> (f64, f64) {
        let mut pace = Pace::new();
        let mut tiles = Tiles::new(1920, 0..1080);
        let mut times = Vec::new();
        while let Some(tile) = tiles.next(pace.pixels()) {
            let share = pace.share(tile.pixels(), 1_000_000);
            let [columns, rows] = tile.extent;
            let needs = || (tile.corner[1]..tile.corner[1] + rows).map(steps_in_row);
            let steps: u64 = needs().map(|need| u64::from(need.min(share)) * u64::from(columns)).sum();
            let most = needs().max().unwrap();
            let seconds = 1e-4 + step * (steps as f64 / lanes).max(most.min(share).into());
            pace.record(
                tile.pixels(),
                steps,
                Duration::from_secs_f64(seconds),
                (most > share).then_some(share),
            );
            if most > share {
                tiles.put_back(tile);
            }
            times.push(seconds);
        }
        let least = (0..1080).map(|row| 1920.0 * f64::from(steps_in_row(row))).sum::<f64>() * step / lanes;
        (times.iter().copied().fold(0.0, f64::max), times.iter().sum::<f64>() / least)
    }

    #[test]
    fn submissions_are_short_and_little_is_wasted() {
        let pictures: [fn(u32) -> u32; 3] = [
            |_| 100_000,
            |row| if row < 600 { 2 } else { 100_000 },
            |row| if row % 97 == 96 { 900_000 } else { 5_000 },
        ];
        for (index, picture) in pictures.into_iter().enumerate() {
            for (lanes, step) in [(16.0, 5e-8), (500.0, 1e-6), (10_000.0, 1e-6)] {
                let (longest, cost) = simulate(lanes, step, picture);
                let is_even = index < 2;
                assert!(
                    longest < 1.5 && (cost < 1.5 || !is_even),
                    "picture {index}, {lanes} lanes: {longest} s, {cost}"
                );
            }
        }
    }

    #[test]
    fn a_light_shader_soon_has_the_largest_tiles() {
        let mut pace = Pace::new();
        for _ in 0..6 {
            pace.record(pace.pixels(), 0, Duration::from_micros(200), None);
        }
        assert_eq!(pace.pixels(), Tile::MAX_PIXELS);
    }
}
