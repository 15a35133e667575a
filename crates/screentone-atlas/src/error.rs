//! The errors that baking an atlas can give.

use screentone_ir::Texture;

use crate::layout::{MAX_CELLS, MAX_GRAPHEME_CHARS, MAX_STRING_CHARS};

const MAX_SIDE: u32 = Texture::MAX_SIDE;

/// Why a request cannot be baked.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Error {
    /// The spread is not a finite number above zero.
    #[error("the spread must be a finite number of texels above 0, not {0}")]
    Spread(f32),
    /// A font cannot be used, for this reason.
    #[error("the font cannot be read: {0}")]
    UnreadableFont(String),
    /// The host has no family of this name.
    #[error("no font family named {0:?} is installed")]
    UnknownFamily(String),
    /// A string has so many code points that it was refused without being measured.
    #[error("the text has over {MAX_STRING_CHARS} code points, which is the limit")]
    TooLong,
    /// A tileset has more characters than the largest grid has cells.
    #[error("the tileset has over {MAX_CELLS} characters, the most that fit in {MAX_SIDE} texels a side")]
    TooManyCells,
    /// A tileset has too many characters for its rows to be stored from both ends.
    #[error(
        "a tileset of over {} characters must say where its first row is; add `rows=bottom` or `rows=top`",
        MAX_CELLS / 2
    )]
    TooManyToRepeat,
    /// The grapheme that starts with this character has too many marks or joined parts.
    #[error(
        "the character that starts with {0:?} is made of over {MAX_GRAPHEME_CHARS} code points, which is \
         the limit"
    )]
    GraphemeTooLong(char),
}

impl Error {
    /// Returns whether the request is well formed but past a limit on size.
    pub fn is_budget(&self) -> bool {
        matches!(self, Self::TooLong | Self::TooManyCells | Self::TooManyToRepeat | Self::GraphemeTooLong(_))
    }
}
