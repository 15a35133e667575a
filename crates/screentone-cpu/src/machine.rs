//! What the interpreter and the JIT both offer.

use std::ops::Range;
use std::sync::atomic::AtomicBool;

use crate::tape::Inputs;

/// The pixels that run together. Both sides are even, so a tile holds whole quads.
#[derive(Clone, Copy, Debug)]
pub struct Tile {
    pub width: usize,
    pub height: usize,
}

/// Why drawing ended early.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Halt {
    Stopped,
    /// A tile's loops ran so long that one of its pixels may be past its budget.
    OutOfFuel,
    /// A tile needs this one of the plan's planes, which is not laid out yet.
    Lacks(u32),
}

/// Where a run of tiles goes: one word a pixel, in `tile.height` rows for each plane, `stride` bytes apart.
pub struct Canvas<'a> {
    pub bytes: &'a mut [u8],
    pub stride: usize,
}

/// A plan, ready to run.
pub trait Machine: Send + Sync {
    fn tile(&self) -> Tile;

    /// The bytes that the column stage leaves for each tile.
    fn column_bytes(&self) -> usize;

    /// One thread's state for one frame. A tile may take `fuel` steps, and `stop` ends any work promptly.
    fn worker<'a>(&'a self, inputs: &'a Inputs, fuel: u64, stop: &'a AtomicBool) -> Box<dyn Worker + 'a>;
}

pub trait Worker {
    /// Runs the column stage for a row of tiles with these x coordinates.
    fn set_columns(&mut self, xs: &[f32]) -> Result<(), Halt>;

    /// Runs the row stage for a tile's y coordinates, top first.
    fn set_rows(&mut self, ys: &[f32]) -> Result<(), Halt>;

    /// Draws some of the tiles of [`Self::set_columns`], the first at the canvas's left edge.
    fn draw(&mut self, tiles: Range<usize>, canvas: Canvas) -> Result<(), Halt>;
}
