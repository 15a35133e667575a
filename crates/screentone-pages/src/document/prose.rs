//! Reads a document's file, and defines the outline that links into it are resolved against.

use std::collections::HashMap;
use std::fs::File;
use std::io::Read;
use std::path::Path;

use screentone::{Error, ErrorKind};

use super::plain_lines;

/// The most bytes in a document or a chapter.
const MAX_BYTES: usize = 4 << 20;

#[derive(Default)]
pub struct Outline {
    pub title: Option<String>,
    /// The id of each name, target and heading, keyed by the words with which an Org link names it.
    pub places: HashMap<String, String>,
}

pub fn read(path: &Path) -> Result<String, Error> {
    let name = path.display();
    let mut bytes = Vec::new();
    let read = File::open(path).and_then(|file| file.take(MAX_BYTES as u64 + 1).read_to_end(&mut bytes));
    read.map_err(|error| Error::new(ErrorKind::Input, format!("cannot read `{name}`: {error}")))?;
    if bytes.len() > MAX_BYTES {
        return Err(Error::new(
            ErrorKind::Budget,
            format!("`{name}` is larger than the limit of {} MiB", MAX_BYTES >> 20),
        ));
    }
    let text = str::from_utf8(&bytes).map_err(|error| {
        Error::new(
            ErrorKind::Input,
            format!("`{name}` is not UTF-8 text (at byte {}); save it as UTF-8", error.valid_up_to()),
        )
    });
    text.map(plain_lines)
}
