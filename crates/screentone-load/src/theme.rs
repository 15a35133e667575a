//! The colours that a page lends to its shaders.

/// A pair of colours for `iAccent` and `iBackground`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Theme {
    /// Amber on near black.
    #[default]
    Amber,
    /// Green on near black.
    Green,
    /// Pale grey on near black.
    Mono,
    /// Dark grey on pale grey.
    Lite,
}

impl Theme {
    /// Every theme.
    pub fn all() -> impl Iterator<Item = Self> {
        [Self::Amber, Self::Green, Self::Mono, Self::Lite].into_iter()
    }

    /// Its name, as `--theme` takes it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Amber => "amber",
            Self::Green => "green",
            Self::Mono => "mono",
            Self::Lite => "lite",
        }
    }

    /// `iAccent`, as bytes of red, green and blue.
    pub fn accent(self) -> [u8; 3] {
        match self {
            Self::Amber => [0xdf, 0xa2, 0x2c],
            Self::Green => [0x5f, 0xd7, 0x5f],
            Self::Mono => [0xcd, 0xd3, 0xc8],
            Self::Lite => [0x2f, 0x33, 0x2b],
        }
    }

    /// `iBackground`, as bytes of red, green and blue.
    pub fn background(self) -> [u8; 3] {
        if self == Self::Lite { [0xd3, 0xd6, 0xcd] } else { [0x0d, 0x0e, 0x0c] }
    }
}
