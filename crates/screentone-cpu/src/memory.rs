//! What gathers and picks read while a frame is drawn.

use std::sync::Arc;

use crate::kernel::Gathered;
use crate::plane::Packing;

/// Records of one packing.
#[derive(Clone, Copy, Debug)]
pub struct Records<'a> {
    bytes: &'a [u8],
    pub packing: Packing,
    /// The greatest index that may be read.
    pub last: u32,
}

impl<'a> Records<'a> {
    /// There is at least one record, so that a clamped index can always be read.
    pub fn new(bytes: &'a [u8], packing: Packing) -> Self {
        let room = bytes.len().checked_sub(packing.span()).expect("there is a record to read");
        let last = room / packing.stride();
        assert!(last < 1 << 30, "twice an index fits the signed integers that gathers take");
        Self { bytes, packing, last: last as u32 }
    }

    /// One record of zeros.
    pub fn blank(packing: Packing) -> Self {
        Self::new(&[0; 16], packing)
    }

    /// Records of one word each.
    pub fn words(words: &'a [u32]) -> Self {
        Self::new(bytemuck::cast_slice(words), Packing::Bytes)
    }

    /// A word of the record at `index`, or of the last one.
    #[inline(always)]
    pub fn read(self, index: u32, word: u8) -> u32 {
        let record = index.min(self.last) as usize * self.packing.stride();
        let word = usize::from(word);
        if self.packing == Packing::Stacks {
            let pair = |at: usize| u16::from_le_bytes(bytemuck::pod_read_unaligned(&self.bytes[at..at + 2]));
            let left = record + 2 * word;
            return u32::from(pair(left)) | u32::from(pair(left + self.packing.stride())) << 16;
        }
        let at = record + 4 * word;
        u32::from_le_bytes(bytemuck::pod_read_unaligned(&self.bytes[at..at + 4]))
    }

    /// The greatest index at which a window of this many words may begin.
    pub fn last_window(self, words: u32) -> u32 {
        let room = self.bytes.len().checked_sub(4 * words as usize);
        (room.expect("a window is claimed only of a plane that has one") / self.packing.stride()) as u32
    }

    /// The window of four words at `index`, or the last one.
    pub fn window(self, index: u32) -> [u32; 4] {
        let start = index.min(self.last_window(4)) as usize * self.packing.stride();
        bytemuck::pod_read_unaligned::<[u32; 4]>(&self.bytes[start..start + 16]).map(u32::from_le)
    }

    #[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
    pub fn address(self) -> *const u8 {
        self.bytes.as_ptr()
    }
}

/// The contents of a kernel's [`Data`](crate::kernel::Data) in one frame.
#[derive(Debug, Default)]
pub struct Contents<'a> {
    pub constants: &'a [Arc<[u32]>],
    /// A plane that is not laid out is blank.
    pub planes: Vec<Records<'a>>,
    pub is_laid_out: Vec<bool>,
    pub lists: Vec<Vec<u32>>,
    pub picks: Vec<[u32; 8]>,
}

impl Contents<'_> {
    /// The records that a gather reads, and which word of each.
    #[inline(always)]
    pub fn source(&self, from: Gathered) -> (Records<'_>, u8) {
        match from {
            Gathered::Constant(table) => (Records::words(&self.constants[table as usize]), 0),
            Gathered::List(list) => (Records::words(&self.lists[list as usize]), 0),
            Gathered::Plane { plane, word } => (self.planes[plane as usize], word),
        }
    }
}
