//! Images that a program samples.

/// How a sample between texels is made.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Filter {
    /// The texel that holds the point.
    Nearest,
    /// A blend of the four texels around the point.
    Linear,
    /// Linear within the two mip levels around the level of detail, and between them.
    Mipmap,
}

/// What lies outside [0, 1].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Wrap {
    /// The edge texel.
    Clamp,
    /// The image again.
    Repeat,
    /// The image again, every other copy reversed.
    Mirror,
}

/// Texels in rows, the row at v = 0 first. No colour decoding is applied to them.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Texels {
    /// White, with this alpha.
    Alpha8(Vec<u8>),
    /// Red, green, blue and alpha.
    Rgba8(Vec<[u8; 4]>),
    /// Red, green, blue and alpha.
    Rgba16(Vec<[u16; 4]>),
}

/// An image whose size agrees with its texels.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Texture {
    width: u32,
    height: u32,
    texels: Texels,
}

impl Texture {
    /// The most texels on a side.
    pub const MAX_SIDE: u32 = 16_384;

    /// `None` unless each side is from 1 to [`Self::MAX_SIDE`] and there are `width * height` texels.
    pub fn new(width: u32, height: u32, texels: Texels) -> Option<Self> {
        let count = match &texels {
            Texels::Alpha8(texels) => texels.len(),
            Texels::Rgba8(texels) => texels.len(),
            Texels::Rgba16(texels) => texels.len(),
        };
        let fits = [width, height].iter().all(|side| (1..=Self::MAX_SIDE).contains(side));
        (fits && count == (width * height) as usize).then_some(Self { width, height, texels })
    }

    /// Texels in a row.
    pub fn width(&self) -> u32 {
        self.width
    }

    /// Rows.
    pub fn height(&self) -> u32 {
        self.height
    }

    /// The texels.
    pub fn texels(&self) -> &Texels {
        &self.texels
    }
}
