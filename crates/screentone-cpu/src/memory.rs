//! What gathers and picks read while a frame is drawn.

use std::sync::Arc;

use crate::kernel::Gathered;

/// Words that begin every `stride` bytes. With a stride of 2 they overlap.
#[derive(Clone, Copy, Debug)]
pub struct Words<'a> {
    bytes: &'a [u8],
    stride: u8,
}

impl<'a> Words<'a> {
    /// There is at least one word, so that a clamped index can always be read.
    pub fn new(bytes: &'a [u8], stride: u8) -> Self {
        assert!(matches!(stride, 2 | 4) && bytes.len() >= 4, "there is a word to read");
        Self { bytes, stride }
    }

    /// Words that lie one after another.
    pub fn whole(words: &'a [u32]) -> Self {
        Self::new(bytemuck::cast_slice(words), 4)
    }

    /// The word at `index`, or the last one.
    #[inline(always)]
    pub fn read(self, index: u32) -> u32 {
        // Each stride has its own arm, so that the interpreter's loops multiply by a constant.
        if self.stride == 4 {
            let words = self.bytes.as_chunks().0;
            u32::from_le_bytes(words[(index as usize).min(words.len() - 1)])
        } else {
            let at = 2 * (index as usize).min((self.bytes.len() - 4) / 2);
            u32::from_le_bytes(bytemuck::pod_read_unaligned(&self.bytes[at..at + 4]))
        }
    }

    /// The address of word 0, the stride, and the greatest index that may be read.
    #[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
    pub fn layout(self) -> (*const u8, u8, u32) {
        let last = (self.bytes.len() - 4) / usize::from(self.stride);
        let last = i32::try_from(last).expect("gathers take signed indices");
        (self.bytes.as_ptr(), self.stride, last as u32)
    }
}

/// The contents of a kernel's [`Data`](crate::kernel::Data) in one frame.
#[derive(Debug, Default)]
pub struct Contents<'a> {
    pub constants: &'a [Arc<[u32]>],
    pub planes: Vec<Words<'a>>,
    pub picks: Vec<[u32; 8]>,
}

impl<'a> Contents<'a> {
    /// What a gather reads.
    #[inline(always)]
    pub fn words(&self, from: Gathered) -> Words<'a> {
        match from {
            Gathered::Constant(table) => Words::whole(&self.constants[table as usize]),
            Gathered::Plane(plane) => self.planes[plane as usize],
        }
    }
}
