//! The instruction sets, and how a worker's memory is laid out for each.

use screentone_ir::graph::Prim;

use crate::Backend;

/// The shifts that only move bytes. AVX2 does them as shuffles, since its shifts compete with its multiplications.
pub const BYTE_SHIFTS: [(Prim, u8); 6] = {
    use Prim::{Shl, ShrUnsigned};
    [(Shl, 8), (Shl, 16), (Shl, 24), (ShrUnsigned, 8), (ShrUnsigned, 16), (ShrUnsigned, 24)]
};

/// Returns the shuffle for one of [`BYTE_SHIFTS`]. For each byte of four lanes it gives the source byte, or 255 if
/// the byte is cleared.
pub fn byte_sources((shift, count): (Prim, u8)) -> [u32; 4] {
    let shifted = |bits| shift.apply(bits, count.into(), 0);
    [0x0302_0100, 0x0706_0504, 0x0b0a_0908, 0x0f0e_0d0c].map(|places| shifted(places) | !shifted(u32::MAX))
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Isa {
    Avx512,
    Avx2,
    Neon,
}

impl Isa {
    pub fn from_backend(backend: Backend) -> Option<Self> {
        match backend {
            Backend::Avx512 => Some(Self::Avx512),
            Backend::Avx2 => Some(Self::Avx2),
            Backend::Neon => Some(Self::Neon),
            Backend::Portable => None,
        }
    }

    pub fn lanes(self) -> u32 {
        match self {
            Self::Avx512 => 16,
            Self::Avx2 => 8,
            Self::Neon => 4,
        }
    }

    /// Returns how many vector registers the allocator may use. One more is kept as scratch for use within an
    /// operation.
    pub fn registers(self) -> u8 {
        if self == Self::Avx2 { 15 } else { 31 }
    }
}

/// The layout of a worker's memory, which is counted in vectors. In order, it holds array elements, the lane numbers,
/// the places of windows, byte shuffles, pick tables, row slots and spill slots.
#[derive(Clone, Copy, Debug)]
pub struct Layout {
    pub isa: Isa,
    /// The number of vectors that are interleaved in a tile.
    pub copies: u32,
    pub elements: u32,
    pub picks: u32,
    pub row_slots: u32,
}

impl Layout {
    pub fn lanes(self) -> u32 {
        self.isa.lanes()
    }

    pub fn bytes(self, vectors: u32) -> i32 {
        i32::try_from(u64::from(vectors) * u64::from(self.lanes()) * 4).expect("kernels are limited in size")
    }

    /// Only AVX-512 can broadcast an operand, so elsewhere each frame slot is a whole vector.
    pub fn word_copies(self) -> u32 {
        if self.isa == Isa::Avx512 { 1 } else { self.lanes() }
    }

    pub fn element(self, index: u32, copy: u32) -> u32 {
        index * self.copies + copy
    }

    pub fn lane_numbers(self) -> u32 {
        self.element(self.elements, 0)
    }

    /// Returns the vector that says at which byte each lane's window begins, where a vector holds two of 8 bytes.
    pub fn window_places(self) -> u32 {
        self.lane_numbers() + 1
    }

    /// Returns the vector with the shuffle for the entry of [`BYTE_SHIFTS`] at this index.
    pub fn shuffle(self, number: usize) -> u32 {
        self.window_places() + 1 + number as u32
    }

    /// Returns the first vector of a pick table, which has eight words.
    pub fn pick(self, table: u32) -> u32 {
        self.shuffle(BYTE_SHIFTS.len()) + table * 8u32.div_ceil(self.lanes())
    }

    pub fn row(self, slot: u32, copy: u32) -> u32 {
        self.pick(self.picks) + slot * self.copies + copy
    }

    pub fn spill(self, number: u32) -> u32 {
        self.row(self.row_slots, 0) + number
    }

    /// Returns a vector's offset in bytes from the lane numbers, which is where a kernel's base register points.
    pub fn offset(self, vector: u32) -> i32 {
        self.bytes(vector) - self.bytes(self.lane_numbers())
    }
}
