//! Rectangles of pixels or of samples.

/// A rectangle on a grid, with rows counted from the bottom. Both of its corners are inside it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Area {
    pub low: [i32; 2],
    pub high: [i32; 2],
}

impl Area {
    /// The columns and the rows of one that is not empty.
    pub fn size(self) -> [usize; 2] {
        [0, 1].map(|axis| (self.high[axis] - self.low[axis] + 1) as usize)
    }

    pub fn longer_side(self) -> usize {
        let [width, height] = self.size();
        width.max(height)
    }

    /// What it shares with another, if anything.
    pub fn within(self, other: Self) -> Option<Self> {
        let low = [self.low[0].max(other.low[0]), self.low[1].max(other.low[1])];
        let high = [self.high[0].min(other.high[0]), self.high[1].min(other.high[1])];
        (low[0] <= high[0] && low[1] <= high[1]).then_some(Self { low, high })
    }

    pub fn corners(self) -> [[i32; 2]; 4] {
        [self.low, [self.high[0], self.low[1]], [self.low[0], self.high[1]], self.high]
    }

    /// Cuts its longer side, which must be over 2, at an even distance from the low end. So no quad is cut.
    pub fn halves(self) -> [Self; 2] {
        let size = self.size();
        let axis = usize::from(size[1] > size[0]);
        let middle = self.low[axis] + (size[axis] / 2).next_multiple_of(2) as i32;
        let mut halves = [self; 2];
        halves[0].high[axis] = middle - 1;
        halves[1].low[axis] = middle;
        halves
    }

    /// The samples of these pixels, with this many along each side of a pixel.
    pub fn samples(self, side: u32) -> Self {
        let side = side as i32;
        Self { low: self.low.map(|low| low * side), high: self.high.map(|high| (high + 1) * side - 1) }
    }
}
