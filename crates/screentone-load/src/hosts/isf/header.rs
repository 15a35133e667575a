//! The JSON in the comment that starts an ISF file, read as leniently as real files need.

use std::collections::HashSet;

use screentone_glsl::lexer::{Piece, is_word};
use screentone_glsl::{Diagnostic, Place, names};
use screentone_ir::{Code, nearest_name};
use serde_json::Value;

use crate::hosts::Survey;
use crate::project::MAX_WARNINGS;
use crate::text::pasted;

/// Real headers nest four deep. The parser recurses once for each level.
const MAX_DEPTH: usize = 32;

pub struct Header<'t> {
    /// The comment's text, from its opening brace.
    piece: Option<Piece<'t>>,
    pub json: Value,
}

/// The keys of the header itself, and then those of an input, a pass or an imported image.
const KEYS: [&str; 10] = [
    "ISFVSN",
    "VSN",
    "DESCRIPTION",
    "CREDIT",
    "CATEGORIES",
    "KEYWORDS",
    "INPUTS",
    "PASSES",
    "IMPORTED",
    "PERSISTENT_BUFFERS",
];
const ITEM_KEYS: [&str; 16] = [
    "NAME",
    "TYPE",
    "LABEL",
    "DESCRIPTION",
    "DEFAULT",
    "MIN",
    "MAX",
    "IDENTITY",
    "VALUES",
    "LABELS",
    "TARGET",
    "PERSISTENT",
    "FLOAT",
    "WIDTH",
    "HEIGHT",
    "PATH",
];

/// The inside of the comment that holds the header. A licence may come before it.
pub fn text<'t>(survey: &Survey<'t>) -> Option<Piece<'t>> {
    survey.first_block_comments.iter().copied().find_map(as_header)
}

/// The inside of a comment, if that starts as a JSON object does, or as a header that has lost its brace.
fn as_header(comment: Piece) -> Option<Piece> {
    let inside = &comment.text[2..comment.text.len() - 2];
    let text = inside.trim_start_matches(|character: char| character.is_whitespace() || character == '*');
    let start = comment.start + 2 + inside.len() - text.len();
    let text = text.trim_end_matches(|character: char| character.is_whitespace() || character == '*');
    let starts_with_key = KEYS.iter().any(|key| text.starts_with(&format!("\"{key}\"")));
    Some(Piece { text, start, ..comment }).filter(|_| text.starts_with('{') || starts_with_key)
}

impl<'t> Header<'t> {
    /// A source with no header has no inputs and one pass.
    pub fn read(survey: &Survey<'t>) -> Result<Self, Diagnostic> {
        let Some(piece) = text(survey) else { return Ok(Self { piece: None, json: Value::Null }) };
        let at = |code, offset: usize, message: String| {
            let length = piece.text[offset..].chars().next().map_or(0, char::len_utf8);
            Diagnostic::error(
                code,
                Place::bytes(0, piece.start + offset..piece.start + offset + length),
                message,
            )
        };
        if !piece.text.starts_with('{') {
            return Err(at(Code::Syntax, 0, "the ISF header must start with `{`".to_owned()));
        }
        let plain = without_controls_in_strings(piece.text).map_err(|offset| {
            at(Code::Budget, offset, format!("the header nests more than {MAX_DEPTH} deep"))
        })?;
        let json = json5::from_str(&plain).map_err(|error| {
            let offset = error.position().map_or(plain.len(), |position| offset_of(position, &plain));
            let cause = error.code().map_or("it cannot be read".to_owned(), |code| code.to_string());
            let hint = piece.text[offset..].chars().next().and_then(pasted);
            at(Code::Syntax, offset, format!("the ISF header is not valid JSON: {cause}")).hints(hint)
        })?;
        Ok(Self { piece: Some(piece), json })
    }

    /// Warns of each key that is nearly one of ISF's. Programs add keys of their own, so others pass.
    pub fn misspellings(&self) -> Vec<Diagnostic> {
        let sections =
            ["INPUTS", "PASSES", "IMPORTED"].into_iter().flat_map(|section| self.items(section)).flatten();
        let objects =
            [(&self.json, &KEYS[..])].into_iter().chain(sections.map(|(_, item)| (item, &ITEM_KEYS[..])));
        let mut seen = HashSet::new();
        objects
            .flat_map(|(object, known)| {
                let keys = object.as_object().into_iter().flat_map(|members| members.keys());
                keys.filter_map(move |key| Some((key, nearest_name(key, known.iter().copied())?)))
                    .filter(move |(_, meant)| find_member(object, meant).is_none())
            })
            .filter(|(key, _)| seen.insert(*key))
            .take(MAX_WARNINGS)
            .map(|(key, meant)| {
                let message = format!("ISF has no key {key:?}, so it changes nothing");
                Diagnostic::warning(Code::Input, self.place(&[key]), message)
                    .hints([format!("did you mean `{meant}`?")])
            })
            .collect()
    }

    /// Finds each of some words after the one before, and returns the place of the last that is there. The parser keeps
    /// no places, and a name and a key are nearly always enough to find a value again.
    pub fn place(&self, words: &[&str]) -> Place {
        let Some(piece) = self.piece else { return Place::START };
        let mut found = 0..1;
        for word in words {
            let rest = &piece.text[found.end..];
            let quoted = rest.find(&format!("\"{word}\"")).map(|quote| quote + 1);
            if let Some(start) = quoted.or_else(|| rest.find(word)) {
                found = found.end + start..found.end + start + word.len();
            }
        }
        Place::bytes(0, piece.start + found.start..piece.start + found.end)
    }

    /// An error at the last of some words.
    pub fn error(&self, words: &[&str], message: String) -> Diagnostic {
        Diagnostic::error(Code::Syntax, self.place(words), message)
    }

    /// The items of a list at the top level. Version 1 may have an object in its place, whose keys are the items' names.
    pub fn items(&self, key: &str) -> Result<Vec<(Option<&str>, &Value)>, Diagnostic> {
        match member(&self.json, key) {
            Value::Null => Ok(Vec::new()),
            Value::Array(items) => Ok(items.iter().map(|item| (None, item)).collect()),
            Value::Object(items) if key != "PASSES" => {
                Ok(items.iter().map(|(name, item)| (Some(&**name), item)).collect())
            }
            _ => Err(self.error(&[key], format!("`{key}` must be a list"))),
        }
    }

    /// Checks that a name in a section can be declared in GLSL, so that it is never more than a name.
    pub fn name<'n>(&self, section: &str, name: &'n str) -> Result<&'n str, Diagnostic> {
        let trimmed = name.trim();
        let is_keyword = matches!(
            names::classify(trimmed),
            Some((names::Class::Keyword | names::Class::Type, names::Version::Es100))
        );
        if !is_word(trimmed) || is_keyword || trimmed.starts_with("gl_") || trimmed.starts_with(names::OURS) {
            return Err(self.error(&[section, name], format!("{name:?} cannot be a name in GLSL")));
        }
        Ok(trimmed)
    }
}

/// The member of an object, by its key in any letter case. It is null if there is none.
pub fn member<'v>(object: &'v Value, key: &str) -> &'v Value {
    find_member(object, key).unwrap_or(&Value::Null)
}

fn find_member<'v>(object: &'v Value, key: &str) -> Option<&'v Value> {
    let alike =
        || object.as_object()?.iter().find(|(own, _)| own.eq_ignore_ascii_case(key)).map(|(_, value)| value);
    object.get(key).or_else(alike)
}

/// A number, which may be written as text or as a boolean.
pub fn number(value: &Value) -> Option<f64> {
    let number = match value {
        Value::Bool(flag) => f64::from(*flag),
        Value::String(text) => match text.trim().to_ascii_lowercase().as_str() {
            "true" | "yes" => 1.0,
            "false" | "no" => 0.0,
            digits => digits.parse().ok()?,
        },
        _ => value.as_f64()?,
    };
    Some(number).filter(|&number| (number as f32).is_finite())
}

pub fn is_true(value: &Value) -> bool {
    number(value).is_some_and(|number| number > 0.0)
}

/// Puts a space for each control character inside a string, which real headers have and JSON forbids. Every byte keeps its
/// place. It fails with the offset of a bracket that lies too deep.
fn without_controls_in_strings(text: &str) -> Result<String, usize> {
    let mut plain = String::with_capacity(text.len());
    let mut quote = None;
    let mut is_escaped = false;
    let mut is_comment = false;
    let mut depth = 0_usize;
    for (offset, character) in text.char_indices() {
        let was_escaped = std::mem::take(&mut is_escaped);
        match (quote, character) {
            _ if is_comment => is_comment = !matches!(character, '\n' | '\r' | '\u{2028}' | '\u{2029}'),
            (Some(_), _) if character.is_ascii_control() => {
                plain.push(' ');
                continue;
            }
            (Some(_), _) if was_escaped => {}
            (Some(_), '\\') => is_escaped = true,
            (Some(open), _) if character == open => quote = None,
            (None, '"' | '\'') => quote = Some(character),
            (None, '/') => is_comment = true,
            (None, '{' | '[') if depth == MAX_DEPTH => return Err(offset),
            (None, '{' | '[') => depth += 1,
            (None, '}' | ']') => depth = depth.saturating_sub(1),
            _ => {}
        }
        plain.push(character);
    }
    Ok(plain)
}

/// The byte at a line and a column, as the parser counts them.
fn offset_of(position: json5::Position, text: &str) -> usize {
    let mut ends = text
        .match_indices(['\n', '\r', '\u{2028}', '\u{2029}'])
        .filter(|(at, _)| !text[*at..].starts_with("\r\n"));
    let start = match position.line.checked_sub(1) {
        None => 0,
        Some(earlier) => ends.nth(earlier).map_or(text.len(), |(at, end)| at + end.len()),
    };
    text[start..].char_indices().nth(position.column).map_or(text.len(), |(at, _)| start + at)
}
