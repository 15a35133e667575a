//! What a compiler has to say about a source, as data.

use std::ops::Range;

/// A half-open range of a source in UTF-16 code units, which is what web editors count.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Span {
    /// The first unit.
    pub start: u32,
    /// One past the last unit.
    pub end: u32,
}

impl Span {
    /// The span of a range of bytes. It takes time in proportion to `bytes.end`.
    ///
    /// # Panics
    /// If either end is not a character boundary of `source`.
    pub fn of_bytes(source: &str, bytes: Range<usize>) -> Self {
        let units = |text: &str| text.encode_utf16().count() as u32;
        let start = units(&source[..bytes.start]);
        Self { start, end: start + units(&source[bytes]) }
    }

    /// The bytes of the whole characters that the span touches.
    pub fn bytes(self, source: &str) -> Range<usize> {
        let mut start = source.len();
        let mut unit = 0;
        for (offset, character) in source.char_indices() {
            let next = unit + character.len_utf16() as u32;
            if (unit..next).contains(&self.start) {
                start = offset;
            }
            if unit >= self.end {
                return start.min(offset)..offset;
            }
            unit = next;
        }
        start..source.len()
    }

    /// The smallest span that covers both.
    pub fn to(self, other: Self) -> Self {
        Self { start: self.start.min(other.start), end: self.end.max(other.end) }
    }
}

/// Whether a diagnostic stops the work.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Severity {
    /// The source is refused.
    Error,
    /// The source is accepted, but may not do what its author meant.
    Warning,
}

/// The kind of a diagnostic.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Code {
    /// The text does not follow the grammar.
    Syntax,
    /// A name or a value is of the wrong kind.
    Type,
    /// A value can leave its allowed interval.
    Range,
    /// A stated limit is passed.
    Budget,
    /// The input is not something that can be read.
    Input,
}

impl Code {
    /// The code as JSON output spells it.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Syntax => "SYNTAX",
            Self::Type => "TYPE",
            Self::Range => "RANGE",
            Self::Budget => "BUDGET",
            Self::Input => "INPUT",
        }
    }
}

/// A few words attached to a place in the source.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Label {
    /// The place.
    pub span: Span,
    /// What is written under it.
    pub text: String,
}

/// An error or a warning about a source.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    /// Whether the source is refused.
    pub severity: Severity,
    /// The kind of error or warning.
    pub code: Code,
    /// One line that stands on its own: lower case, no full stop.
    pub message: String,
    /// The text that it is about.
    pub span: Span,
    /// Words under the places that explain it. One at [`Self::span`] is the caption of that text.
    pub labels: Vec<Label>,
    /// Explanations and fixes, one to an entry. They make sense without the labels.
    pub hints: Vec<String>,
}

impl Diagnostic {
    /// An error at `span`.
    pub fn error(code: Code, span: Span, message: impl Into<String>) -> Self {
        let message = message.into();
        Self { severity: Severity::Error, code, message, span, labels: Vec::new(), hints: Vec::new() }
    }

    /// A warning at `span`.
    pub fn warning(code: Code, span: Span, message: impl Into<String>) -> Self {
        Self { severity: Severity::Warning, ..Self::error(code, span, message) }
    }

    /// Adds words under a place.
    #[must_use]
    pub fn label(mut self, span: Span, text: impl Into<String>) -> Self {
        self.labels.push(Label { span, text: text.into() });
        self
    }

    /// Adds an explanation or a fix.
    #[must_use]
    pub fn hint(mut self, hint: impl Into<String>) -> Self {
        self.hints.push(hint.into());
        self
    }
}

/// The known name that `typed` most likely misspells, if any is close.
pub fn nearest_name<'a>(typed: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let typed = typed.to_ascii_lowercase();
    let length = typed.chars().count();
    let allowed = (length / 3).max(1);
    known
        .into_iter()
        .filter(|name| name.chars().count().abs_diff(length) <= allowed)
        .map(|name| (strsim::osa_distance(&typed, &name.to_ascii_lowercase()), name))
        .filter(|&(distance, _)| distance <= allowed && distance < length)
        .min_by_key(|&(distance, _)| distance)
        .map(|(_, name)| name)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spans_convert_between_bytes_and_utf16() {
        let source = "é😀x";
        assert_eq!(Span::of_bytes(source, 6..7), Span { start: 3, end: 4 });
        assert_eq!(Span { start: 3, end: 4 }.bytes(source), 6..7);
        assert_eq!(Span { start: 1, end: 2 }.bytes(source), 2..6, "half a pair covers the character");
        assert_eq!(Span { start: 1, end: 1 }.bytes(source), 2..2);
        assert_eq!(Span { start: 4, end: 4 }.bytes(source), 7..7);
    }

    #[test]
    fn only_close_names_are_suggested() {
        let known = ["density", "size", "k"];
        assert_eq!(nearest_name("desnity", known), Some("density"));
        assert_eq!(nearest_name("SIZE", known), Some("size"));
        assert_eq!(nearest_name("colour", known), None);
        assert_eq!(nearest_name("q", known), None);
    }
}
