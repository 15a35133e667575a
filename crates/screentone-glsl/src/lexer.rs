//! Splitting GLSL into pieces, before or after the preprocessor.

use std::ops::Range;

/// What a piece of text is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Kind {
    Word,
    Number,
    Symbol,
    /// Any white space that does not end a line, or a byte-order mark.
    Space,
    /// LF, CRLF or CR.
    LineEnd,
    /// A backslash and the line end that it removes.
    Continuation,
    LineComment,
    BlockComment,
    /// A `/*` with no end, and the rest of the text.
    OpenComment,
    /// A character that GLSL does not use.
    Stray,
}

/// A token, or what lies between tokens, and the byte at which it starts.
#[derive(Clone, Copy, Debug)]
#[allow(missing_docs)]
pub struct Piece<'t> {
    pub kind: Kind,
    pub text: &'t str,
    pub start: usize,
}

impl Piece<'_> {
    /// Where it is in its text.
    pub fn bytes(&self) -> Range<usize> {
        self.start..self.start + self.text.len()
    }

    /// Whether it is a token.
    pub fn is_code(&self) -> bool {
        matches!(self.kind, Kind::Word | Kind::Number | Kind::Symbol | Kind::Stray)
    }

    /// How many lines end inside it.
    pub fn line_ends(&self) -> usize {
        self.text.matches(['\n', '\r']).count() - self.text.matches("\r\n").count()
    }
}

/// Splits a text so that every byte of it is in exactly one piece.
pub fn pieces(text: &str) -> impl Iterator<Item = Piece<'_>> {
    let mut start = 0;
    std::iter::from_fn(move || {
        let (kind, len) = first_piece(&text[start..])?;
        start += len;
        Some(Piece { kind, text: &text[start - len..start], start: start - len })
    })
}

/// Whether a text is one name, and nothing else.
pub fn is_word(text: &str) -> bool {
    first_piece(text) == Some((Kind::Word, text.len()))
}

/// Gives a hint for a character that word processors and chat programs put in place of a plain one.
pub(crate) fn pasted(character: char) -> Option<&'static str> {
    match character {
        '‘' | '’' | '“' | '”' | '„' | '«' | '»' => {
            Some("write a straight quote, not a curly quote")
        }
        '‐'..='―' | '−' => Some("write a plain minus sign, not a long dash"),
        '×' | '·' => Some("write `*` to multiply"),
        '！'..='～' => Some("write the plain character, not its full-width form"),
        '`' => Some("remove the Markdown fence"),
        _ => None,
    }
}

/// Returns the kind and the length of the piece that `text` starts with.
fn first_piece(text: &str) -> Option<(Kind, usize)> {
    let first = text.chars().next()?;
    let run = |belongs: fn(char) -> bool| text.find(|character| !belongs(character)).unwrap_or(text.len());
    Some(match text.as_bytes() {
        [b'\n' | b'\r', ..] => (Kind::LineEnd, line_end(text.as_bytes())),
        [b'\\', rest @ ..] if line_end(rest) > 0 => (Kind::Continuation, 1 + line_end(rest)),
        [b'/', b'/', ..] => (Kind::LineComment, line_comment(text.as_bytes())),
        [b'/', b'*', ..] => match text[2..].find("*/") {
            Some(inside) => (Kind::BlockComment, inside + 4),
            None => (Kind::OpenComment, text.len()),
        },
        [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] => (Kind::Number, number(text.as_bytes())),
        [b'a'..=b'z' | b'A'..=b'Z' | b'_', ..] => {
            (Kind::Word, run(|c| c.is_ascii_alphanumeric() || c == '_'))
        }
        [b'<', b'<', b'=', ..] | [b'>', b'>', b'=', ..] => (Kind::Symbol, 3),
        [once, twice, ..] if once == twice && b"+-<>&|^#".contains(once) => (Kind::Symbol, 2),
        [operator, b'=', ..] if b"+-*/%<>=!&|^".contains(operator) => (Kind::Symbol, 2),
        [symbol, ..] if b"+-*/%<>=!&|^~?:;,.#()[]{}".contains(symbol) => (Kind::Symbol, 1),
        _ if is_space(first) => (Kind::Space, run(is_space)),
        _ => (Kind::Stray, first.len_utf8()),
    })
}

/// Code copied from a web page brings no-break and zero-width spaces with it.
fn is_space(character: char) -> bool {
    (character.is_whitespace() && !matches!(character, '\n' | '\r'))
        || matches!(character, '\u{feff}' | '\u{200b}')
}

/// Returns the length of the line end that `bytes` start with, or 0 if there is none.
fn line_end(bytes: &[u8]) -> usize {
    match bytes {
        [b'\r', b'\n', ..] => 2,
        [b'\r' | b'\n', ..] => 1,
        _ => 0,
    }
}

/// Returns the length of a `//` comment. A backslash at the end of the line continues it, as GLSL ES 3.00 has it.
fn line_comment(bytes: &[u8]) -> usize {
    let mut at = 0;
    while at < bytes.len() && line_end(&bytes[at..]) == 0 {
        at += 1 + if bytes[at] == b'\\' { line_end(&bytes[at + 1..]) } else { 0 };
    }
    at
}

/// Returns the length of a number, with any letters that follow it, whether or not it is well formed.
fn number(bytes: &[u8]) -> usize {
    let is_hexadecimal = matches!(bytes, [b'0', b'x' | b'X', ..]);
    let continues = |pair: &&[u8]| match pair[1] {
        b'+' | b'-' => !is_hexadecimal && pair[0].eq_ignore_ascii_case(&b'e'),
        next => next.is_ascii_alphanumeric() || next == b'.',
    };
    1 + bytes.windows(2).take_while(continues).count()
}
