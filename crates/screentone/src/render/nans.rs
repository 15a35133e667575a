//! The pixels that a shader gave no number for.

/// The pixels of a picture or an animation that had NaN in a channel, which is drawn as 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct NanPixels {
    count: u64,
    frame: u32,
    first: (u32, u32),
}

impl NanPixels {
    /// How many there were, in all frames together. A pixel counts once, however many samples it has.
    pub fn count(self) -> u64 {
        self.count
    }

    /// The number of the first frame that had any; 0 for a still.
    pub fn frame(self) -> u32 {
        self.frame
    }

    /// The column, and the row from the top, of that frame's first one in reading order.
    pub fn first(self) -> (u32, u32) {
        self.first
    }

    /// Adds a band's NaN pixels to the total. Bands must be added in the order that they are shown.
    pub(super) fn add(total: &mut Option<Self>, frame: u32, band: screentone_cpu::Nans) {
        if let Some((row, column)) = band.first {
            total.get_or_insert(Self { count: 0, frame, first: (column, row) }).count += band.count;
        }
    }
}
