//! Counting the pixels whose colour is NaN.

/// The NaN pixels among some rows. It does not depend on the order in which they were drawn.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Nans {
    /// How many pixels had one in any sample.
    pub count: u64,
    /// The row from the top, then the column, of the first in reading order.
    pub first: Option<(u32, u32)>,
}

impl Nans {
    /// Adds rows that start at `top`, with a mark for each pixel.
    pub fn add(&mut self, marks: &[bool], top: usize, width: usize) {
        let Some(at) = marks.iter().position(|&mark| mark) else { return };
        let count = marks.iter().filter(|&&mark| mark).count() as u64;
        self.add_counted(count, ((top + at / width) as u32, (at % width) as u32));
    }

    /// Adds `count` pixels, the first of which is in the row and the column of `place`.
    pub fn add_counted(&mut self, count: u64, place: (u32, u32)) {
        self.count += count;
        self.first = Some(self.first.map_or(place, |first| first.min(place)));
    }
}
