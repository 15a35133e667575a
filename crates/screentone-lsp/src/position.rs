//! Between bytes and the protocol's positions, which count lines and UTF-16 code units.

use std::ops::Range;

use gen_lsp_types::{self as lsp, Position};

/// The byte at which each line starts. A line ends at LF, CRLF or CR.
fn line_starts(text: &str) -> impl Iterator<Item = usize> {
    let ends = text.match_indices(['\n', '\r']).filter(|&(at, _)| !text[at..].starts_with("\r\n"));
    [0].into_iter().chain(ends.map(|(at, _)| at + 1))
}

/// The bytes of the line that holds an offset, without its line end.
pub fn line_around(text: &str, offset: usize) -> Range<usize> {
    let start = text[..offset].rfind(['\n', '\r']).map_or(0, |at| at + 1);
    start..text[offset..].find(['\n', '\r']).map_or(text.len(), |length| offset + length)
}

/// The byte that follows so many UTF-16 code units, or the end of the text.
pub fn offset_of_units(text: &str, units: usize) -> usize {
    let mut passed = 0;
    let is_reached = |character: char| {
        passed += character.len_utf16();
        passed > units
    };
    text.find(is_reached).unwrap_or(text.len())
}

/// The byte at a position. One that is past the end of its line, or of the text, means that end.
pub fn offset(text: &str, position: Position) -> usize {
    let Some(start) = line_starts(text).nth(position.line as usize) else { return text.len() };
    start + offset_of_units(&text[line_around(text, start)], position.character as usize)
}

pub fn position(text: &str, offset: usize) -> Position {
    let offset = text.floor_char_boundary(offset);
    let (line, start) =
        line_starts(text).take_while(|&start| start <= offset).enumerate().last().unwrap_or_default();
    Position { line: line as u32, character: text[start..offset].encode_utf16().count() as u32 }
}

pub fn range(text: &str, bytes: Range<usize>) -> lsp::Range {
    lsp::Range { start: position(text, bytes.start), end: position(text, bytes.end) }
}
