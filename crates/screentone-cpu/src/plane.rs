//! The forms in which a kernel is given images.

use screentone_ir::SamplerId;

/// Part of an image, which a kernel is given anew for each frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Plane {
    /// All the levels of one of [`Frame::surfaces`](crate::Frame::surfaces).
    Surface(u32),
    Texture {
        sampler: SamplerId,
        levels: Levels,
        packing: Packing,
    },
}

/// The columns of border in a plane that has one. One is on the left. Those on the right go on far enough that a
/// window which begins at the last texel is whole.
pub const BORDER_COLUMNS: u32 = 8;
/// The rows of border: one below each layer, and one above.
pub const BORDER_ROWS: u32 = 2;

/// Which mip levels of a texture a plane holds. They are apart so that the smaller ones need never be made for a
/// texture that is not shrunk.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Levels {
    First,
    Smaller,
}

/// What a plane holds for each texel. A kernel reads the words of a *record*, which begins at a texel and may run on
/// into the next.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Packing {
    /// Four bytes, as one word.
    Bytes,
    /// Four 16-bit channels, as two words.
    Shorts,
    /// Four floats.
    Floats,
    /// One 8-bit channel of the texel, then that of the texel above. Its one word runs on into the next texel's pair,
    /// and so is the whole *footprint* of a linear sample.
    Pairs(u8),
    /// The pairs of all four channels. Word `c` is the footprint of channel `c`, so 16 bytes hold all that a linear
    /// sample needs.
    Stacks,
}

impl Packing {
    /// The bytes from one record to the next.
    pub fn stride(self) -> usize {
        match self {
            Self::Pairs(_) => 2,
            Self::Bytes => 4,
            Self::Shorts | Self::Stacks => 8,
            Self::Floats => 16,
        }
    }

    /// The bytes in a record.
    pub fn span(self) -> usize {
        match self {
            Self::Pairs(_) | Self::Stacks => 2 * self.stride(),
            Self::Bytes | Self::Shorts | Self::Floats => self.stride(),
        }
    }
}

impl Plane {
    /// A plane that has as many records as this one. The pairs of all a texture's channels give the same.
    #[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
    pub fn of_same_size(self) -> Self {
        match self {
            Self::Texture { sampler, levels, packing: Packing::Pairs(_) } => {
                Self::Texture { sampler, levels, packing: Packing::Pairs(0) }
            }
            _ => self,
        }
    }

    pub fn packing(self) -> Packing {
        match self {
            Self::Surface(_) => Packing::Floats,
            Self::Texture { packing, .. } => packing,
        }
    }
}
