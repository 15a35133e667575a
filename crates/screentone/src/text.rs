//! Reading text and JSON, within limits.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use serde_json::Value;

use crate::{Error, ErrorKind};

pub(crate) const MAX_JSON_BYTES: usize = 64 << 20;
/// Each takes 72 bytes or more once it is parsed, however short its text. The largest scene has about 3,000,000.
const MAX_JSON_VALUES: usize = 4_000_000;
/// Each of these takes several hundred bytes. An export has about a dozen.
const MAX_JSON_CONTAINERS: usize = 500_000;
pub(crate) const MAX_GLSL_BYTES: usize = 1 << 20;

pub(crate) fn open(path: &Path) -> Result<File, Error> {
    File::open(path).map_err(|error| Error::reading(&path.to_string_lossy(), error))
}

/// Reads no further than it must to know that there are over `limit` bytes.
pub(crate) fn read_bytes(name: &str, reader: impl Read, limit: usize) -> Result<Vec<u8>, Error> {
    let mut bytes = Vec::new();
    reader.take(limit as u64 + 1).read_to_end(&mut bytes).map_err(|error| Error::reading(name, error))?;
    check_size(name, bytes.len(), limit).map(|()| bytes)
}

pub(crate) fn read_text(name: &str, reader: impl Read, limit: usize) -> Result<String, Error> {
    String::from_utf8(read_bytes(name, reader, limit)?).map_err(|error| {
        let offset = error.utf8_error().valid_up_to();
        Error::new(
            ErrorKind::Input,
            format!("`{name}` is not UTF-8 text (at byte {offset}); save it as UTF-8"),
        )
    })
}

pub(crate) fn check_size(name: &str, bytes: usize, limit: usize) -> Result<(), Error> {
    if bytes <= limit {
        return Ok(());
    }
    let limit = if limit >= 1 << 20 { format!("{} MiB", limit >> 20) } else { format!("{limit} bytes") };
    Err(Error::new(ErrorKind::Budget, format!("`{name}` is larger than the limit of {limit}")))
}

pub(crate) fn read_json(path: &Path) -> Result<Value, Error> {
    let name = path.to_string_lossy();
    parse_json(&name, &read_text(&name, open(path)?, MAX_JSON_BYTES)?)
}

pub(crate) fn parse_json(name: &str, text: &str) -> Result<Value, Error> {
    check_size(name, text.len(), MAX_JSON_BYTES)?;
    check_json_counts(name, text)?;
    let text = text.trim_start_matches('\u{feff}');
    serde_json::from_str(text).map_err(|error| {
        let line = text.lines().nth(error.line().saturating_sub(1)).unwrap_or_default();
        let (before, after) = line.split_at(line.floor_char_boundary(error.column().saturating_sub(1)));
        let after_digit = before
            .trim_end()
            .strip_suffix(',')
            .is_some_and(|rest| rest.ends_with(|c: char| c.is_ascii_digit()));
        let habit = match after.chars().next() {
            Some('0'..='9') if after_digit => Some(DECIMAL_COMMA),
            Some('/' | '#') => Some("JSON has no comments"),
            Some('`') => Some("remove the Markdown fence"),
            Some('\'') => Some("JSON takes only double quotes"),
            _ if ["NaN", "Infinity"].iter().any(|word| after.starts_with(word)) => {
                Some("JSON numbers must be finite")
            }
            _ if text.trim().is_empty() => Some("it is empty"),
            found => found.and_then(pasted),
        };
        let habit = habit.map(|habit| format!("; {habit}")).unwrap_or_default();
        Error::new(ErrorKind::Input, format!("`{name}` is not valid JSON: {error}{habit}"))
    })
}

/// Refuses JSON whose tree would be many times the size of its text, before any of it is built.
fn check_json_counts(name: &str, text: &str) -> Result<(), Error> {
    let mut values = 1;
    let mut containers = 0;
    let mut is_in_string = false;
    let mut bytes = text.bytes();
    while let Some(byte) = bytes.next() {
        match byte {
            b'"' => is_in_string = !is_in_string,
            b'\\' => drop(bytes.next()),
            _ if is_in_string => {}
            b',' | b':' => values += 1,
            b'[' | b'{' => containers += 1,
            _ => {}
        }
    }
    if values > MAX_JSON_VALUES || containers > MAX_JSON_CONTAINERS {
        let limits = format!("{MAX_JSON_VALUES} keys and values, or {MAX_JSON_CONTAINERS} lists and objects");
        return Err(Error::new(ErrorKind::Budget, format!("`{name}` has more than the limit of {limits}")));
    }
    Ok(())
}

pub(crate) const DECIMAL_COMMA: &str = "write a decimal point, not a decimal comma";

/// Advice on a character that word processors put in place of a plain one.
pub(crate) fn pasted(character: char) -> Option<&'static str> {
    match character {
        '‘' | '’' | '“' | '”' | '„' => Some("write a straight quote, not a curly quote"),
        '‐'..='―' | '−' => Some("write a plain minus sign, not a long dash"),
        _ => None,
    }
}
