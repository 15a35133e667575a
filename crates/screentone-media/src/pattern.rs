//! Names with a place for a frame's number, such as `in/%04d.png`.

use std::path::{Path, PathBuf};

const MAX_DIGITS: usize = 99;

/// A name with a place for a frame's number.
#[derive(Clone, Debug)]
pub struct Pattern {
    before: String,
    after: String,
    digits: usize,
}

impl Pattern {
    /// The last `%d`, `%Nd` or `%0Nd` is the place, unless a letter follows, as in `50%done`. As in ffmpeg, both
    /// widths pad with zeros. If it `must_be_plain`, `%Nd` is no place, since it may be an escape, as in `my%20d.gif`.
    pub fn parse(path: &Path, must_be_plain: bool) -> Option<Self> {
        let text = path.to_str()?;
        text.rmatch_indices('%').find_map(|(at, _)| {
            let (width, after) = text[at + 1..].split_once('d')?;
            if after.starts_with(char::is_alphabetic) {
                return None;
            }
            let digits = match width.as_bytes() {
                [] => 0,
                [b'1'..=b'9', ..] if must_be_plain => return None,
                [b'0'..=b'9', ..] => width.parse().ok().filter(|&digits| digits <= MAX_DIGITS)?,
                _ => return None,
            };
            Some(Self { before: text[..at].into(), after: after.into(), digits })
        })
    }

    /// The name of a frame.
    pub fn path(&self, frame: u32) -> PathBuf {
        let Self { before, after, digits } = self;
        format!("{before}{frame:0digits$}{after}").into()
    }

    /// The numbers of the frames that exist, in order.
    pub fn numbers(&self) -> std::io::Result<Vec<u32>> {
        let start = self.before.rfind(std::path::is_separator).map_or(0, |separator| separator + 1);
        let (folder, prefix) = self.before.split_at(start);
        let suffix = self.after.split(std::path::is_separator).next().unwrap_or_default();
        let mut numbers = Vec::new();
        for entry in Path::new(".").join(folder).read_dir()? {
            let name = entry?.file_name();
            let digits = name.to_str().and_then(|name| name.strip_prefix(prefix)?.strip_suffix(suffix));
            let number = digits.and_then(|digits| digits.parse().ok());
            numbers.extend(number.filter(|&number| self.path(number).is_file()));
        }
        numbers.sort_unstable();
        numbers.dedup();
        Ok(numbers)
    }
}
