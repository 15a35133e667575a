//! The name of each row's output, such as `cards/{id}.png`.

use std::path::{Path, PathBuf, is_separator};

use screentone_load::text::suggestion;

use super::records::Cell;
use super::{bad_row, is_same_name};
use crate::{Error, ErrorKind};

/// It stands for the row's number, unless a column has this name.
const ROW_NUMBER: &str = "row";

enum Piece {
    Literal(char),
    Column(String),
}

pub struct Template {
    /// What comes before the first name that has a column in it. It is empty or ends with a separator.
    folder: String,
    /// The pieces of each name after that.
    names: Vec<Vec<Piece>>,
}

impl Template {
    pub fn parse(output: &Path) -> Result<Self, Error> {
        let refuse = |reason: &str| {
            Error::new(ErrorKind::Input, format!("the output `{}` {reason}", output.display()))
        };
        let mut rest = output.to_str().ok_or_else(|| refuse("is not UTF-8"))?;
        let mut folder = String::new();
        let mut names = Vec::new();
        let mut name = Vec::new();
        while let Some(first) = rest.chars().next() {
            let is_doubled = rest.starts_with("{{") || rest.starts_with("}}");
            rest = &rest[first.len_utf8() + usize::from(is_doubled)..];
            if first == '{' && !is_doubled {
                let unclosed = || refuse("has a `{` that is not closed; write `{{` for a brace");
                let (column, after) = rest.split_once('}').ok_or_else(unclosed)?;
                name.push(Piece::Column(column.trim().to_owned()));
                rest = after;
            } else if !is_separator(first) {
                name.push(Piece::Literal(first));
            } else if names.is_empty()
                && let Some(literal) = literal(&name)
            {
                folder.extend(literal.chars().chain([first]));
                name.clear();
            } else {
                names.push(std::mem::take(&mut name));
            }
        }
        names.push(name);
        let template = Self { folder, names };
        if template.columns().next().is_none() {
            return Err(refuse(
                "would be the same file for every row; put a column in it, as in `cards/{id}.png`",
            ));
        }
        Ok(template)
    }

    /// The folder that no cell can lead out of.
    pub fn folder(&self) -> &Path {
        Path::new(if self.folder.is_empty() { "." } else { &self.folder })
    }

    fn columns(&self) -> impl Iterator<Item = &str> {
        self.names.iter().flatten().filter_map(|piece| match piece {
            Piece::Column(column) => Some(column.as_str()),
            Piece::Literal(_) => None,
        })
    }

    pub fn uses(&self, column: &str) -> bool {
        self.columns().any(|used| is_same_name(used, column))
    }

    /// Says which of its columns the rows lack, if any.
    pub fn validate_columns(&self, known: &[String]) -> Result<(), String> {
        let is_known =
            |used: &str| used == ROW_NUMBER || known.iter().any(|column| is_same_name(column, used));
        let Some(missing) = self.columns().find(|used| !is_known(used)) else { return Ok(()) };
        let hint = suggestion(missing, known.iter().map(String::as_str).filter(|column| !column.is_empty()));
        Err(format!("has no column `{missing}` for the output's name; {hint}"))
    }

    /// The path for the row of this number, from 1.
    pub fn path(&self, cells: &[(String, Cell)], number: usize) -> Result<PathBuf, Error> {
        let mut path = PathBuf::from(&self.folder);
        for pieces in &self.names {
            let mut name = String::new();
            let mut filled = Vec::new();
            for piece in pieces {
                match piece {
                    Piece::Literal(character) => name.push(*character),
                    Piece::Column(column) => {
                        let text = text_of(column, cells, number)?;
                        name += &text;
                        filled.push((column, text));
                    }
                }
            }
            if let Some((column, _)) = filled.first() {
                if filled.iter().all(|(_, text)| text.is_empty()) {
                    return Err(bad_row(format!("`{column}` is empty, and the output is named after it")));
                }
                if name.trim_matches(['.', ' ']).is_empty() || (cfg!(windows) && is_windows_device(&name)) {
                    return Err(bad_row(format!(
                        "`{column}` makes `{name}`, which cannot name a file or a folder"
                    )));
                }
            }
            path.push(name);
        }
        Ok(path)
    }
}

/// The text of a name that has no column in it.
fn literal(pieces: &[Piece]) -> Option<String> {
    pieces
        .iter()
        .map(|piece| if let Piece::Literal(character) = piece { Some(character) } else { None })
        .collect()
}

/// What a column puts in a name.
fn text_of(column: &str, cells: &[(String, Cell)], number: usize) -> Result<String, Error> {
    let exact = cells.iter().find(|(name, _)| name == column);
    let text = match exact.or_else(|| cells.iter().find(|(name, _)| is_same_name(name, column))) {
        Some((_, cell)) => cell.text().map_err(|error| error.in_file(column))?.unwrap_or_default(),
        None if column == ROW_NUMBER => number.to_string(),
        None => String::new(),
    };
    let is_forbidden = |character: &char| {
        character.is_control()
            || "/\\".contains(*character)
            || (cfg!(windows) && "<>:\"|?*".contains(*character))
    };
    match text.trim().chars().find(is_forbidden) {
        Some(character) => {
            Err(bad_row(format!("`{column}` holds {character:?}, which cannot be in a file's name")))
        }
        None => Ok(text.trim().to_owned()),
    }
}

/// Windows takes such a name for a device, whatever its ending and its folder.
fn is_windows_device(name: &str) -> bool {
    let stem = name.split('.').next().unwrap_or(name).trim_end().to_ascii_uppercase();
    let is_port =
        |kind: &str| stem.strip_prefix(kind).is_some_and(|number| matches!(number.as_bytes(), [b'0'..=b'9']));
    ["CON", "PRN", "AUX", "NUL"].contains(&stem.as_str()) || is_port("COM") || is_port("LPT")
}
