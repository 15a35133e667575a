//! Reading bytes, text and JSON, within limits.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use screentone_load::text::{MAX_JSON_BYTES, parse_json, validate_size};
use serde_json::Value;

use crate::{Error, ErrorKind};

pub(crate) fn open(path: &Path) -> Result<File, Error> {
    File::open(path).map_err(|error| Error::reading(&path.to_string_lossy(), error))
}

/// Reads no further than it must to know that there are over `limit` bytes.
pub(crate) fn bytes(name: &str, reader: impl Read, limit: usize) -> Result<Vec<u8>, Error> {
    let mut bytes = Vec::new();
    reader.take(limit as u64 + 1).read_to_end(&mut bytes).map_err(|error| Error::reading(name, error))?;
    validate_size(name, bytes.len(), limit)?;
    Ok(bytes)
}

pub(crate) fn text(name: &str, reader: impl Read, limit: usize) -> Result<String, Error> {
    String::from_utf8(bytes(name, reader, limit)?).map_err(|error| {
        let offset = error.utf8_error().valid_up_to();
        Error::new(
            ErrorKind::Input,
            format!("`{name}` is not UTF-8 text (at byte {offset}); save it as UTF-8"),
        )
    })
}

pub(crate) fn json(name: &str, reader: impl Read) -> Result<Value, Error> {
    parse_json(name, &text(name, reader, MAX_JSON_BYTES)?)
}

pub(crate) fn json_file(path: &Path) -> Result<Value, Error> {
    json(&path.to_string_lossy(), open(path)?)
}
