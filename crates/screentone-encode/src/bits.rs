//! Packs bits into bytes from the lowest up, as deflate and GIF both do.

/// The bytes that a writer needs beyond those that it fills.
pub const SLACK: usize = 8;

/// A writer into a buffer that is known to be long enough. It stores a whole word each time, which needs no branch.
pub struct Bits<'a> {
    bytes: &'a mut [u8],
    filled: usize,
    pending: u64,
    pending_bits: u32,
}

impl<'a> Bits<'a> {
    /// Carries on after the first `position` bits of `bytes`. The rest of the byte that holds the last must be zero.
    pub fn new(bytes: &'a mut [u8], position: usize) -> Self {
        let filled = position / 8;
        let pending = bytes[filled].into();
        Self { bytes, filled, pending, pending_bits: position as u32 % 8 }
    }

    /// Writes the `count` bits of `value`, which are at most 56.
    #[inline]
    pub fn put(&mut self, value: u64, count: u32) {
        self.pending |= value << self.pending_bits;
        self.pending_bits += count;
        self.bytes[self.filled..self.filled + SLACK].copy_from_slice(&self.pending.to_le_bytes());
        self.filled += self.pending_bits as usize / 8;
        self.pending >>= self.pending_bits & !7;
        self.pending_bits %= 8;
    }

    /// Returns the number of bits in the buffer.
    pub fn position(&self) -> usize {
        8 * self.filled + self.pending_bits as usize
    }
}
