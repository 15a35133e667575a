//! Errors and warnings at places in a shader's files, in a form that can cross the worker's pipe.

use std::ops::Range;
use std::sync::Arc;

use screentone_ir::{self as ir, Code, Label, Severity, Span};
use serde::{Deserialize, Serialize};

use crate::lexer::{Piece, pieces};

/// The most errors, and the most warnings, that one shader gets.
pub(crate) const MAX_DIAGNOSTICS: usize = 10;

/// A source or one of its includes.
#[derive(Clone, Debug, PartialEq)]
pub struct File {
    /// What diagnostics call it. Two files of one name are the same file.
    pub name: String,
    /// Its text.
    pub text: Arc<str>,
}

/// A place in one of a shader's files. It is found only when a diagnostic needs it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Place {
    /// Indexes the shader's files; the first is the source itself.
    pub file: usize,
    within: Within,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
enum Within {
    Bytes(Range<usize>),
    Token { line: usize, text: String, nth: usize },
}

impl Place {
    /// Where a diagnostic about the whole shader goes.
    pub const START: Self = Self::bytes(0, 0..0);

    /// Makes the place of some bytes in the file of this index.
    pub const fn bytes(file: usize, bytes: Range<usize>) -> Self {
        Self { file, within: Within::Bytes(bytes) }
    }

    /// Makes the place of the token of this spelling that has `nth` like it earlier on its line, which counts from 1.
    /// If a macro made the token, the place is the whole line.
    pub(crate) fn token(file: usize, line: usize, text: &str, nth: usize) -> Self {
        Self { file, within: Within::Token { line, text: text.to_owned(), nth } }
    }

    /// The place of some of its own bytes, counted from its start. It stays whole if it is not a range that holds them.
    #[must_use]
    pub fn within(self, part: Range<usize>) -> Self {
        match &self.within {
            Within::Bytes(bytes) if part.end <= bytes.len() => {
                Self::bytes(self.file, bytes.start + part.start..bytes.start + part.end)
            }
            _ => self,
        }
    }

    /// The line of a token, from 1. It is known without a search, which a range of bytes would need.
    pub fn line(&self) -> Option<usize> {
        match self.within {
            Within::Token { line, .. } => Some(line),
            Within::Bytes(_) => None,
        }
    }

    /// The spelling of a token.
    pub fn spelling(&self) -> Option<&str> {
        match &self.within {
            Within::Token { text, .. } => Some(text),
            Within::Bytes(_) => None,
        }
    }

    /// Searches the text of the place's file for its bytes.
    pub(crate) fn find(&self, source: &str) -> Range<usize> {
        let (wanted, text, nth) = match &self.within {
            Within::Bytes(bytes) => {
                return source.floor_char_boundary(bytes.start)..source.floor_char_boundary(bytes.end);
            }
            Within::Token { line, text, nth } => (*line, text, *nth),
        };
        let numbered = pieces(source).scan(1, |next_line, piece| {
            let line = *next_line;
            *next_line += piece.line_ends();
            Some((line, piece))
        });
        let on_line = numbered.skip_while(|&(line, _)| line < wanted).take_while(|&(line, _)| line == wanted);
        let code: Vec<Piece> = on_line.map(|(_, piece)| piece).filter(Piece::is_code).collect();
        let alike = code.iter().filter(|piece| piece.text == text).take(nth + 1).last();
        match (alike, code.first().zip(code.last())) {
            (Some(piece), _) => piece.bytes(),
            (None, Some((first, last))) => first.start..last.bytes().end,
            (None, None) => source.trim_end().len()..source.trim_end().len(),
        }
    }
}

/// Lets serde read and write the IR's [`Code`].
#[derive(Serialize, Deserialize)]
#[serde(remote = "Code")]
enum CodeName {
    Syntax,
    Type,
    Range,
    Budget,
    Input,
}

/// An error or a warning.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Diagnostic(Box<Details>);

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Details {
    #[serde(with = "CodeName")]
    code: Code,
    is_warning: bool,
    place: Place,
    message: String,
    labels: Vec<(Place, String)>,
    hints: Vec<String>,
}

impl Diagnostic {
    /// Makes an error, for which the shader is refused.
    pub fn error(code: Code, place: Place, message: impl Into<String>) -> Self {
        let message = message.into();
        let labels = Vec::new();
        let hints = Vec::new();
        Self(Box::new(Details { code, is_warning: false, place, message, labels, hints }))
    }

    /// Makes a warning about something that may not be what the author meant.
    pub fn warning(code: Code, place: Place, message: impl Into<String>) -> Self {
        let mut warning = Self::error(code, place, message);
        warning.0.is_warning = true;
        warning
    }

    /// Adds words under a place. They are shown if that is in the diagnostic's own file.
    #[must_use]
    pub fn label(mut self, place: Place, text: impl Into<String>) -> Self {
        self.0.labels.push((place, text.into()));
        self
    }

    /// Adds explanations or fixes.
    #[must_use]
    pub fn hints(mut self, hints: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.0.hints.extend(hints.into_iter().map(Into::into));
        self
    }

    /// Adds a hint that applies only if the condition holds.
    #[must_use]
    pub(crate) fn hint_if(self, condition: bool, hint: &str) -> Self {
        if condition { self.hints([hint]) } else { self }
    }

    /// Returns the file that it is in, and the diagnostic with its places found. This takes time in proportion to that
    /// file.
    pub fn locate(self, files: &[File]) -> (&File, ir::Diagnostic) {
        let Details { code, is_warning, place, message, labels, hints } = *self.0;
        let file = files.get(place.file).unwrap_or(&files[0]);
        let span = |place: &Place| Span::of_bytes(&file.text, place.find(&file.text));
        let labels = labels.into_iter().filter(|(other, _)| other.file == place.file);
        let labels = labels.map(|(place, text)| Label { span: span(&place), text }).collect();
        let severity = if is_warning { Severity::Warning } else { Severity::Error };
        (file, ir::Diagnostic { severity, code, message, span: span(&place), labels, hints })
    }
}

impl From<Diagnostic> for Vec<Diagnostic> {
    fn from(diagnostic: Diagnostic) -> Self {
        vec![diagnostic]
    }
}
