//! The words of one directive.

use std::ops::Range;

use screentone_ir::Code;

use crate::lexer::{Kind, is_word, pasted, pieces};
use crate::{Diagnostic, Place};

pub struct Word {
    pub text: String,
    pub is_quoted: bool,
    pub place: Place,
}

/// Reads the words of a directive from left to right.
pub struct Words<'t> {
    file: usize,
    rest: &'t str,
    /// The bytes of the whole directive in its file.
    bytes: Range<usize>,
    usage: &'static str,
}

impl<'t> Words<'t> {
    /// `rest` is what follows the directive's name, and ends where `bytes` do.
    pub fn new(file: usize, bytes: Range<usize>, rest: &'t str, usage: &'static str) -> Self {
        Self { file, rest: rest.trim_start(), bytes, usage }
    }

    pub fn place(&self) -> Place {
        Place::bytes(self.file, self.bytes.clone())
    }

    /// Makes a syntax error whose hint shows how the directive is written.
    pub fn malformed(&self, place: Place, message: String) -> Diagnostic {
        let comment = if self.usage.starts_with('@') { "// " } else { "" };
        Diagnostic::error(Code::Syntax, place, message).hints([format!("write `{comment}{}`", self.usage)])
    }

    /// Whether nothing but a comment is left.
    pub fn is_finished(&self) -> bool {
        self.rest.is_empty() || self.rest.starts_with("//") || self.rest.starts_with("/*")
    }

    /// Refuses any word that is left.
    pub fn finish(&mut self) -> Result<(), Diagnostic> {
        if self.is_finished() {
            return Ok(());
        }
        let word = self.word("a word")?;
        Err(self.malformed(word.place, format!("unexpected `{}` at the end of the directive", word.text)))
    }

    /// Takes `key=`, if that is next.
    pub fn key(&mut self) -> Option<Word> {
        let (key, value) = self.name_before('=')?;
        let word = Word { text: key.to_owned(), is_quoted: false, place: self.next_bytes(key.len()) };
        self.rest = value.trim_start();
        Some(word)
    }

    /// If a name and then this sign come next, returns the name and what follows the sign. It looks no further than the
    /// name, so that a line of many words takes linear time.
    fn name_before(&self, sign: char) -> Option<(&'t str, &'t str)> {
        let name = pieces(self.rest).next().filter(|piece| piece.kind == Kind::Word)?.text;
        Some((name, self.rest[name.len()..].strip_prefix(sign)?))
    }

    /// Whether the next word is meant as a number, however badly.
    pub fn is_at_number(&self) -> bool {
        self.rest.starts_with(|first: char| first.is_ascii_digit() || "+-.–−".contains(first))
    }

    /// Whether the next word is in quotes.
    pub fn is_at_quote(&self) -> bool {
        self.rest.starts_with('"')
    }

    fn next_bytes(&self, len: usize) -> Place {
        let start = self.bytes.end - self.rest.len();
        Place::bytes(self.file, start..start + len)
    }

    /// Reads a bare word or a quoted text. `what` names it in an error.
    pub fn word(&mut self, what: &str) -> Result<Word, Diagnostic> {
        let (text, len) = match self.rest.chars().next() {
            None => return Err(self.malformed(self.place(), format!("the directive lacks {what}"))),
            Some('"') => self.quoted()?,
            Some(quote @ ('“' | '”' | '„' | '‘' | '’')) => {
                let message = format!("{what} starts with the curly quote {quote}");
                return Err(Diagnostic::error(Code::Syntax, self.next_bytes(quote.len_utf8()), message)
                    .hints(pasted(quote)));
            }
            Some(_) => {
                let len = self.rest.find(char::is_whitespace).unwrap_or(self.rest.len());
                (self.rest[..len].to_owned(), len)
            }
        };
        let word = Word { text, is_quoted: self.rest.starts_with('"'), place: self.next_bytes(len) };
        self.rest = self.rest[len..].trim_start();
        Ok(word)
    }

    /// Reads a word as [`Self::word`] does, but takes either kind of quotes, inside which a backslash is itself. A bare
    /// word ends at a double quote.
    pub fn path(&mut self, what: &str) -> Result<Word, Diagnostic> {
        let quote = self.rest.chars().next().filter(|first| matches!(first, '"' | '\''));
        let (text, len) = match quote.map(|quote| self.rest[1..].split_once(quote)) {
            Some(Some((text, _))) => (text, text.len() + 2),
            None if let Some((bare, _)) = self.name_before('"') => (bare, bare.len()),
            _ => return self.word(what),
        };
        let word = Word { text: text.to_owned(), is_quoted: quote.is_some(), place: self.next_bytes(len) };
        self.rest = self.rest[len..].trim_start();
        Ok(word)
    }

    /// Returns the quoted text that comes next, and how many bytes it takes with its quotes.
    fn quoted(&self) -> Result<(String, usize), Diagnostic> {
        let mut text = String::new();
        let mut characters = self.rest.char_indices().skip(1).peekable();
        while let Some((at, character)) = characters.next() {
            text.push(match character {
                '"' => return Ok((text, at + 1)),
                '\\' => {
                    characters.next_if(|&(_, next)| matches!(next, '"' | '\\')).map_or('\\', |(_, next)| next)
                }
                _ => character,
            });
        }
        let hint = match text.chars().rfind(|&character| matches!(character, '“' | '”' | '"')) {
            Some('"') => Some(r#"`\"` is a quote inside the text; write `\\` for a backslash"#),
            curly => curly.and_then(pasted),
        };
        Err(Diagnostic::error(
            Code::Syntax,
            self.next_bytes(self.rest.len()),
            "the text has no closing quote",
        )
        .hints(hint))
    }

    pub fn name(&mut self) -> Result<Word, Diagnostic> {
        let word = self.word("the name of a uniform")?;
        if word.is_quoted || !is_word(&word.text) {
            return Err(self.malformed(word.place, format!("`{}` is not the name of a uniform", word.text)));
        }
        Ok(word)
    }

    /// Reads a number that is finite as a 32-bit float.
    pub fn number(&mut self, what: &str) -> Result<(f64, Place), Diagnostic> {
        let Word { text, place, .. } = self.word(what)?;
        if let Some(number) = text.parse::<f64>().ok().filter(|&number| (number as f32).is_finite()) {
            return Ok((number, place));
        }
        let has_decimal_comma =
            text.replacen(',', ".", 1).parse::<f64>().is_ok() && text.trim_end_matches(',').contains(',');
        let habit = match text.chars().find_map(pasted) {
            Some(hint) => format!("; {hint}"),
            None if has_decimal_comma => "; write a decimal point, not a decimal comma".to_owned(),
            None => String::new(),
        };
        Err(self.malformed(place, format!("{what} must be a finite number, not `{text}`{habit}")))
    }

    pub fn positive(&mut self, what: &str) -> Result<f64, Diagnostic> {
        let (number, place) = self.number(what)?;
        if number as f32 > 0.0 {
            return Ok(number);
        }
        Err(Diagnostic::error(Code::Range, place, format!("{what} must be above 0, not {number}")))
    }
}
