//! Reads the rows of a CSV or a JSON Lines file, one at a time.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, BufRead, BufReader, BufWriter, Read, Seek, SeekFrom, Take, Write};

use encoding_rs_io::DecodeReaderBytesBuilder;
use screentone_load::text::{ending, parse_json};
use serde_json::value::RawValue;

use super::{bad_row, is_same_name};
use crate::{Error, ErrorKind};

const MAX_ROW_BYTES: u64 = 1 << 20;
const DELIMITERS: [u8; 4] = [b',', b';', b'\t', b'|'];
/// No UTF-8 text has this byte. It is the delimiter of a file of one column, whose cells may hold any of the others.
const NO_DELIMITER: u8 = 0xff;
/// A title and notes may stand above the header, which is looked for among this many rows.
const MAX_HEADER_ROW: usize = 20;

/// What a row has in one column.
#[derive(Debug)]
pub enum Cell {
    /// It is from a CSV file, where everything is text.
    Typed(Vec<u8>),
    Json(Box<RawValue>),
}

impl Cell {
    /// Its text, or `None` for JSON's null. A number keeps the digits that it was written with.
    pub fn text(&self) -> Result<Option<String>, Error> {
        match self {
            Self::Typed(bytes) => Ok(Some(utf8(bytes)?.to_owned())),
            Self::Json(json) if json.get().starts_with(['[', '{']) => {
                Err(bad_row("a list or an object is no text"))
            }
            Self::Json(json) if json.get().starts_with(['"', 'n']) => {
                serde_json::from_str(json.get()).map_err(|error| bad_row(error.to_string()))
            }
            Self::Json(json) => Ok(Some(json.get().to_owned())),
        }
    }
}

fn utf8(bytes: &[u8]) -> Result<&str, Error> {
    str::from_utf8(bytes).map_err(|_| bad_row("the text is not UTF-8; save the file as UTF-8"))
}

/// A row that is not empty.
pub struct Record {
    /// The line of the file that it starts on, from 1.
    pub line: u64,
    /// The name of each column, and its cell.
    pub cells: Result<Vec<(String, Cell)>, Error>,
}

pub struct Records {
    name: String,
    /// A copy of the text, so that a pipe can be read twice and a file that is saved meanwhile changes nothing.
    copy: File,
    /// Where the first row is.
    start: Position,
    header: Vec<String>,
    /// Whether a space follows each delimiter, as it may in a file that is typed.
    is_spaced: bool,
    reader: Reader,
}

/// How much of the file lies before a place.
#[derive(Clone, Copy, Default)]
struct Position {
    bytes: u64,
    lines: u64,
}

enum Reader {
    Table(Box<Table>),
    /// It has how many lines have been read.
    JsonLines(BufReader<File>, u64),
}

impl Records {
    /// `is_used` says whether a column of some name would be of any use, by which the header is recognised.
    pub fn read(name: &str, source: impl Read, is_used: &dyn Fn(&str) -> bool) -> Result<Self, Error> {
        let copy = copy_as_utf8(source).map_err(|error| Error::reading(name, error))?;
        let mut opening = Vec::new();
        at(&copy, 0)?.take(1024).read_to_end(&mut opening)?;
        let first = opening.trim_ascii_start().first();
        let refuse = |reason: &str| Err(Error::new(ErrorKind::Input, format!("`{name}` {reason}")));
        if opening.starts_with(b"PK\x03\x04") || opening.starts_with(b"\xd0\xcf\x11\xe0") {
            return refuse("is a workbook; save its sheet as CSV");
        }
        if first == Some(&b'[') && ending(name).starts_with("json") {
            return refuse("is one JSON list; write an object on each line, with nothing around them");
        }
        let reader = Reader::JsonLines(BufReader::new(at(&copy, 0)?), 0);
        let mut records = Self {
            name: name.to_owned(),
            copy,
            start: Position::default(),
            header: Vec::new(),
            is_spaced: false,
            reader,
        };
        if first != Some(&b'{') && !["jsonl", "ndjson"].contains(&ending(name).as_str()) {
            records.find_header(&opening, is_used)?;
        }
        Ok(records)
    }

    /// Takes the row and the delimiter that give the most useful names, and of those the first.
    fn find_header(&mut self, opening: &[u8], is_used: &dyn Fn(&str) -> bool) -> Result<(), Error> {
        let stated = stated_delimiter(opening);
        let mut best: Option<(_, Vec<String>, u8, Position, bool)> = None;
        for &delimiter in stated.as_ref().map_or(&DELIMITERS[..], std::slice::from_ref) {
            let mut table = Table::new(&self.copy, Position::default(), delimiter)?;
            for _ in 0..MAX_HEADER_ROW {
                let Ok(Some((line, Ok(cells)))) = table.next(&self.name) else { break };
                if line == 1 && stated.is_some() {
                    continue;
                }
                let names: Vec<String> =
                    cells.iter().map(|cell| String::from_utf8_lossy(cell).trim().to_owned()).collect();
                let used = names.iter().filter(|name| is_used(name)).count();
                let rank = (used, std::cmp::Reverse(line), names.len());
                if best.as_ref().is_none_or(|(best, ..)| rank > *best) {
                    let is_spaced =
                        cells.len() > 1 && cells.iter().skip(1).all(|cell| cell.starts_with(b" "));
                    best = Some((rank, names, delimiter, table.position(), is_spaced));
                }
            }
        }
        let refuse = |reason: String| Error::new(ErrorKind::Input, format!("`{}` {reason}", self.name));
        let (_, header, delimiter, start, is_spaced) =
            best.ok_or_else(|| refuse("has no header and no rows".to_owned()))?;
        let used: Vec<&String> = header.iter().filter(|name| is_used(name)).collect();
        if let Some(twice) = (0..used.len()).find(|&at| used[..at].contains(&used[at])) {
            return Err(refuse(format!("has two columns named `{}`", used[twice])));
        }
        let delimiter = if header.len() == 1 { NO_DELIMITER } else { delimiter };
        self.reader = Reader::Table(Box::new(Table::new(&self.copy, start, delimiter)?));
        self.header = header;
        self.is_spaced = is_spaced;
        self.start = start;
        Ok(())
    }

    /// The names of a CSV file's columns. JSON Lines has none.
    pub fn header(&self) -> &[String] {
        &self.header
    }

    pub fn delimiter(&self) -> Option<u8> {
        if let Reader::Table(table) = &self.reader { Some(table.delimiter) } else { None }
    }

    pub fn rewind(&mut self) -> Result<(), Error> {
        self.reader = match self.delimiter() {
            Some(delimiter) => Reader::Table(Box::new(Table::new(&self.copy, self.start, delimiter)?)),
            None => Reader::JsonLines(BufReader::new(at(&self.copy, 0)?), 0),
        };
        Ok(())
    }

    /// It fails only if nothing more can be read. What is wrong with one row is in its record.
    pub fn next(&mut self) -> Result<Option<Record>, Error> {
        match &mut self.reader {
            Reader::Table(table) => loop {
                let Some((line, cells)) = table.next(&self.name)? else { return Ok(None) };
                if !cells.as_ref().is_ok_and(|cells| repeats(&self.header, cells) || is_fence(cells)) {
                    return Ok(Some(Record {
                        line,
                        cells: cells.and_then(|cells| named(&self.header, &cells, self.is_spaced)),
                    }));
                }
            },
            Reader::JsonLines(reader, line) => loop {
                let mut bytes = Vec::new();
                *line += 1;
                match reader.take(MAX_ROW_BYTES).read_until(b'\n', &mut bytes)? as u64 {
                    0 => return Ok(None),
                    MAX_ROW_BYTES => return Err(too_long(&self.name, *line)),
                    _ if bytes.trim_ascii().is_empty() => {}
                    _ => return Ok(Some(Record { line: *line, cells: members(&bytes) })),
                }
            },
        }
    }
}

/// Copies text to a temporary file as UTF-8, with no byte-order mark and with a line feed at the end of every line.
fn copy_as_utf8(source: impl Read) -> io::Result<File> {
    let decoded = DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(source);
    let mut copy = BufWriter::new(tempfile::tempfile()?);
    let mut previous = b'\n';
    for byte in BufReader::new(decoded).bytes() {
        let byte = byte?;
        if (previous, byte) != (b'\r', b'\n') {
            copy.write_all(&[if byte == b'\r' { b'\n' } else { byte }])?;
        }
        previous = byte;
    }
    // After this empty line, only a row with an open quote reads to the very end.
    copy.write_all(b"\n\n")?;
    Ok(copy.into_inner()?)
}

/// Another handle to the copy, at a byte. They share their position, so only the newest may be read.
fn at(copy: &File, byte: u64) -> io::Result<File> {
    let mut file = copy.try_clone()?;
    file.seek(SeekFrom::Start(byte))?;
    Ok(file)
}

/// The delimiter that a first line such as `sep=;` states for Excel.
fn stated_delimiter(opening: &[u8]) -> Option<u8> {
    let opening = opening.strip_prefix(b"\"").unwrap_or(opening);
    let (key, rest) = opening.split_at_checked(4)?;
    rest.first().copied().filter(|&delimiter| key.eq_ignore_ascii_case(b"sep=") && delimiter != b'\n')
}

fn too_long(name: &str, line: u64) -> Error {
    let message = format!(
        "`{name}`, line {line}: a row is longer than the limit of 1 MiB; is a closing quote missing?"
    );
    Error::new(ErrorKind::Budget, message)
}

/// A reader of CSV that knows the line of each row.
struct Table {
    reader: csv::Reader<Take<File>>,
    delimiter: u8,
    start: Position,
    /// The bytes in the whole file.
    length: u64,
}

/// The line that a row starts on, and its cells.
type TableRow = (u64, Result<csv::ByteRecord, Error>);

impl Table {
    fn new(copy: &File, start: Position, delimiter: u8) -> io::Result<Self> {
        let mut builder = csv::ReaderBuilder::new();
        builder.delimiter(delimiter).has_headers(false).flexible(true);
        let reader = builder.from_reader(at(copy, start.bytes)?.take(0));
        Ok(Self { reader, delimiter, start, length: copy.metadata()?.len() })
    }

    fn position(&self) -> Position {
        let read = self.reader.position();
        Position { bytes: self.start.bytes + read.byte(), lines: self.start.lines + read.line() - 1 }
    }

    /// Gives the next row that has anything in it.
    fn next(&mut self, name: &str) -> Result<Option<TableRow>, Error> {
        let mut cells = csv::ByteRecord::new();
        let mut before = self.position();
        while cells.iter().all(|cell| cell.trim_ascii().is_empty()) {
            before = self.position();
            self.reader.get_mut().set_limit(MAX_ROW_BYTES);
            let has_row = self.reader.read_byte_record(&mut cells).map_err(io::Error::from)?;
            if self.position().bytes - before.bytes >= MAX_ROW_BYTES {
                return Err(too_long(name, before.lines + 1));
            }
            if !has_row {
                return Ok(None);
            }
        }
        // The reader's own line for a row is that of the empty lines before it, so this counts back from the end.
        let end = self.position();
        let count = |wanted: u8| cells.as_slice().iter().filter(|&&byte| byte == wanted).count() as u64;
        let line = end.lines - count(b'\n');
        if end.bytes == self.length {
            let message = "a quote is never closed, so this row takes in the rest of the file";
            return Ok(Some((line + 1, Err(bad_row(message)))));
        }
        // The reader lets a later row's quote close one that was left open, and joins the rows between. What gives that
        // away is an odd number of quotes, which are those in the cells and every other byte that the reader dropped.
        let separators = (line - 1 - before.lines) + cells.len() as u64;
        let quotes = count(b'"') + (end.bytes - before.bytes) - separators - cells.as_slice().len() as u64;
        if line < end.lines && quotes % 2 == 1 {
            let message = format!("a quote is not closed, so this row runs on to line {}", end.lines);
            return Ok(Some((line, Err(bad_row(message)))));
        }
        Ok(Some((line, Ok(cells))))
    }
}

/// Whether a row is the header again, as it is where files have been joined.
fn repeats(header: &[String], cells: &csv::ByteRecord) -> bool {
    let is_name = |(name, cell): (&String, &[u8])| is_same_name(name, String::from_utf8_lossy(cell).trim());
    header.len() > 1 && cells.len() == header.len() && header.iter().zip(cells).all(is_name)
}

/// Whether a row is the end of the Markdown block that the table was copied from.
fn is_fence(cells: &csv::ByteRecord) -> bool {
    cells.as_slice() == b"```"
}

/// Spreadsheets may leave out a row's last cells when they are empty, or add empty ones.
fn named(header: &[String], cells: &csv::ByteRecord, is_spaced: bool) -> Result<Vec<(String, Cell)>, Error> {
    let columns = header.iter().rposition(|name| !name.is_empty()).map_or(0, |last| last + 1);
    if cells.iter().skip(header.len()).any(|cell| !cell.trim_ascii().is_empty()) {
        let advice = "put a cell that holds the delimiter in double quotes";
        return Err(bad_row(format!(
            "the row has {} cells, and the header {columns}; {advice}",
            cells.len()
        )));
    }
    let cell = |column: usize| {
        let bytes = cells.get(column).unwrap_or_default();
        Cell::Typed(bytes.strip_prefix(b" ").filter(|_| is_spaced).unwrap_or(bytes).to_vec())
    };
    Ok((0..columns).map(|column| (header[column].clone(), cell(column))).collect())
}

fn members(line: &[u8]) -> Result<Vec<(String, Cell)>, Error> {
    // Each of several files that have been joined may have had a byte-order mark.
    let line = utf8(line)?.trim_start_matches('\u{feff}').trim_end();
    let Ok(members) = serde_json::from_str::<BTreeMap<String, Box<RawValue>>>(line) else {
        parse_json("the row", line)?;
        return Err(bad_row("the row is not a JSON object"));
    };
    Ok(members.into_iter().map(|(name, json)| (name, Cell::Json(json))).collect())
}
