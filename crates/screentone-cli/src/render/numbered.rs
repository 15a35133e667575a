//! Names such as `out/%04d.png`.

use std::path::{Path, PathBuf};

const MAX_DIGITS: usize = 99;

/// A name with a place for a frame's number.
pub struct Numbered {
    before: String,
    after: String,
    digits: usize,
}

impl Numbered {
    /// The last `%d` or `%0Nd` is the place, unless a letter follows, as in `50%done`.
    pub fn parse(path: &Path) -> Option<Self> {
        let text = path.to_str()?;
        text.rmatch_indices('%').find_map(|(at, _)| {
            let (width, after) = text[at + 1..]
                .split_once('d')
                .filter(|(_, after)| !after.starts_with(char::is_alphabetic))?;
            let digits = match width.as_bytes() {
                [] => 0,
                [b'0', ..] => width.parse().ok().filter(|&digits| digits <= MAX_DIGITS)?,
                _ => return None,
            };
            Some(Self { before: text[..at].into(), after: after.into(), digits })
        })
    }

    pub fn path(&self, frame: u32) -> PathBuf {
        let Self { before, after, digits } = self;
        format!("{before}{frame:0digits$}{after}").into()
    }
}
