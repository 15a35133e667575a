//! Text as people give it: its limits, its JSON, and hints on its slips.

use std::collections::HashSet;

use screentone_ir::nearest_name;
use serde_json::Value;

use crate::{Error, ErrorKind};

/// The most bytes in a JSON file.
pub const MAX_JSON_BYTES: usize = 64 << 20;
/// Each takes 72 bytes or more once it is parsed, however short its text. The largest scene has about 3,000,000.
const MAX_JSON_VALUES: usize = 4_000_000;
/// Each of these takes several hundred bytes. An export has about a dozen.
const MAX_JSON_CONTAINERS: usize = 500_000;

/// What follows the last dot of a name, in lower case.
pub fn ending(name: &str) -> String {
    name.rsplit_once('.').map_or(String::new(), |(_, ending)| ending.to_ascii_lowercase())
}

/// Refuses a file of more than `limit` bytes.
pub fn validate_size(name: &str, bytes: usize, limit: usize) -> Result<(), Error> {
    if bytes <= limit {
        return Ok(());
    }
    let limit = if limit >= 1 << 20 { format!("{} MiB", limit >> 20) } else { format!("{limit} bytes") };
    Err(Error::new(ErrorKind::Budget, format!("`{name}` is larger than the limit of {limit}")))
}

/// Parses JSON within limits. An error says what was probably meant, where the slip is a common one.
pub fn parse_json(name: &str, text: &str) -> Result<Value, Error> {
    validate_size(name, text.len(), MAX_JSON_BYTES)?;
    validate_json_counts(name, text)?;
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
fn validate_json_counts(name: &str, text: &str) -> Result<(), Error> {
    let mut values = 1;
    let mut containers = 0;
    let mut is_in_string = false;
    let mut bytes = text.bytes();
    while let Some(byte) = bytes.next() {
        match byte {
            b'"' => is_in_string = !is_in_string,
            b'\\' => {
                bytes.next();
            }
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

/// The hint for a number such as `0,5`.
pub const DECIMAL_COMMA: &str = "write a decimal point, not a decimal comma";

/// Gives a hint for a character that word processors put in place of a plain one.
pub fn pasted(character: char) -> Option<&'static str> {
    match character {
        '‘' | '’' | '“' | '”' | '„' => Some("write a straight quote, not a curly quote"),
        '‐'..='―' | '−' => Some("write a plain minus sign, not a long dash"),
        _ => None,
    }
}

/// What to say after a name that is not among `known`: the nearest of them, or else all.
pub fn suggestion<'a>(typed: &str, known: impl Iterator<Item = &'a str>) -> String {
    let mut seen = HashSet::new();
    let known: Vec<&str> = known.filter(|&name| seen.insert(name)).collect();
    match nearest_name(typed, known.iter().copied()) {
        Some(nearest) => format!("did you mean `{nearest}`?"),
        None if known.is_empty() => "there are none".to_owned(),
        None => format!("the choices are {}", known.join(", ")),
    }
}
