//! Covering rows of a picture with tiles of a changing size.

use std::ops::Range;

/// A tile's columns start at a multiple of this, and so on a quad's edge.
const GRAIN: u32 = 16;
/// The longest side of a tile, which every GPU can draw to.
pub const MAX_SIDE: u32 = 2048;

/// A rectangle of a picture. Its rows are counted from the top.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Tile {
    pub corner: [u32; 2],
    pub extent: [u32; 2],
}

impl Tile {
    /// No tile is asked to have fewer pixels, and one of this many is never split.
    pub const MIN_PIXELS: u32 = GRAIN * GRAIN;
    /// A picture of 1920x1080 is four such tiles, so that one is read back while the next is drawn.
    pub const MAX_PIXELS: u32 = 1 << 19;

    pub fn pixels(self) -> u32 {
        self.extent[0] * self.extent[1]
    }

    /// The picture's column and row for a pixel of the tile.
    pub fn place(self, index: u32) -> [u32; 2] {
        [self.corner[0] + index % self.extent[0], self.corner[1] + index / self.extent[0]]
    }
}

/// The parts of a picture that are yet to be drawn, the next one last. They may be of any size.
pub struct Tiles(Vec<Tile>);

impl Tiles {
    pub fn new(width: u32, rows: Range<u32>) -> Self {
        let whole = Tile { corner: [0, rows.start], extent: [width, rows.len() as u32] };
        Self(if rows.is_empty() { Vec::new() } else { vec![whole] })
    }

    /// Cuts off a tile of at most this many pixels, which is [`Tile::MIN_PIXELS`] or more.
    pub fn next(&mut self, pixels: u32) -> Option<Tile> {
        let Tile { corner: [left, top], extent: [width, height] } = self.0.pop()?;
        let whole_grains = |side: u32| (side / GRAIN * GRAIN).clamp(GRAIN, MAX_SIDE);
        let rows = if height <= (pixels / width).min(MAX_SIDE) {
            height
        } else {
            whole_grains(pixels / width).min(height)
        };
        let columns =
            if width <= (pixels / rows).min(MAX_SIDE) { width } else { whole_grains(pixels / rows) };
        let below = Tile { corner: [left, top + rows], extent: [width, height - rows] };
        let beside = Tile { corner: [left + columns, top], extent: [width - columns, rows] };
        self.0.extend([below, beside].into_iter().filter(|rest| !rest.extent.contains(&0)));
        Some(Tile { corner: [left, top], extent: [columns, rows] })
    }

    /// Has a tile drawn again, before any other.
    pub fn put_back(&mut self, tile: Tile) {
        self.0.push(tile);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tiles_of_any_size_cover_each_pixel_once() {
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..200 {
            let [width, height] =
                rng.choice([[5000, 40], [300, 300], [20, 5000]]).unwrap().map(|most| rng.u32(1..most));
            let top = rng.u32(..height);
            let mut counts = vec![0; (width * height) as usize];
            let mut tiles = Tiles::new(width, top..height);
            loop {
                let pixels = (rng.u32(..=Tile::MAX_PIXELS) >> rng.u32(..12)).max(Tile::MIN_PIXELS);
                let Some(tile) = tiles.next(pixels) else { break };
                assert!(tile.pixels() <= pixels && tile.corner[0] % 2 == 0, "{tile:?}");
                assert!(tile.extent.iter().all(|side| (1..=MAX_SIDE).contains(side)), "{tile:?}");
                if rng.u8(..4) == 0 {
                    tiles.put_back(tile);
                } else {
                    (0..tile.pixels())
                        .map(|at| tile.place(at))
                        .for_each(|[x, y]| counts[(y * width + x) as usize] += 1);
                }
            }
            let (above, drawn) = counts.split_at((top * width) as usize);
            assert!(above.iter().all(|&count| count == 0) && drawn.iter().all(|&count| count == 1));
        }
    }
}
