//! The words of one directive.

use std::ops::Range;

use screentone_ir::Code;

use crate::lexer::{is_word, pasted};
use crate::{Fault, Place};

pub struct Word {
    pub text: String,
    pub is_quoted: bool,
    pub place: Place,
}

pub struct Words<'t> {
    file: usize,
    rest: &'t str,
    /// Of the whole directive.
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

    pub fn malformed(&self, place: Place, message: String) -> Fault {
        Fault::error(Code::Syntax, place, message).hints([format!(
            "write `{}{}`",
            if self.usage.starts_with('@') { "// " } else { "" },
            self.usage
        )])
    }

    /// Whether nothing but a comment is left.
    pub fn is_finished(&self) -> bool {
        self.rest.is_empty() || self.rest.starts_with("//") || self.rest.starts_with("/*")
    }

    pub fn finish(&mut self) -> Result<(), Fault> {
        if self.is_finished() {
            return Ok(());
        }
        let word = self.word("a word")?;
        Err(self.malformed(word.place, format!("unexpected `{}` at the end of the directive", word.text)))
    }

    /// Takes `key=`, if that is next.
    pub fn key(&mut self) -> Option<Word> {
        let (key, value) = self.rest.split_once('=').filter(|(key, _)| is_word(key))?;
        let word = Word { text: key.to_owned(), is_quoted: false, place: self.next_bytes(key.len()) };
        self.rest = value.trim_start();
        Some(word)
    }

    /// Whether the next word is meant as a number, however badly.
    pub fn is_at_number(&self) -> bool {
        self.rest.starts_with(|first: char| first.is_ascii_digit() || "+-.–−".contains(first))
    }

    fn next_bytes(&self, len: usize) -> Place {
        let start = self.bytes.end - self.rest.len();
        Place::bytes(self.file, start..start + len)
    }

    /// A bare word or a quoted text. `what` names it in an error.
    pub fn word(&mut self, what: &str) -> Result<Word, Fault> {
        let (text, len) = match self.rest.chars().next() {
            None => return Err(self.malformed(self.place(), format!("the directive lacks {what}"))),
            Some('"') => self.quoted()?,
            Some(quote @ ('“' | '”' | '„' | '‘' | '’')) => {
                let message = format!("{what} starts with the curly quote {quote}");
                return Err(Fault::error(Code::Syntax, self.next_bytes(quote.len_utf8()), message)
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

    /// As [`Self::word`], but in either kind of quotes, inside which a backslash is itself. A bare word ends at one.
    pub fn path(&mut self, what: &str) -> Result<Word, Fault> {
        let quote = self.rest.chars().next().filter(|first| matches!(first, '"' | '\''));
        let (text, len) = match quote.map(|quote| self.rest[1..].split_once(quote)) {
            Some(Some((text, _))) => (text, text.len() + 2),
            None if let Some((bare, _)) = self.rest.split_once('"').filter(|(bare, _)| is_word(bare)) => {
                (bare, bare.len())
            }
            _ => return self.word(what),
        };
        let word = Word { text: text.to_owned(), is_quoted: quote.is_some(), place: self.next_bytes(len) };
        self.rest = self.rest[len..].trim_start();
        Ok(word)
    }

    /// The text, and the bytes that it takes with its quotes.
    fn quoted(&self) -> Result<(String, usize), Fault> {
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
        let advice = match text.chars().rfind(|&character| matches!(character, '“' | '”' | '"')) {
            Some('"') => Some(r#"`\"` is a quote inside the text; write `\\` for a backslash"#),
            curly => curly.and_then(pasted),
        };
        Err(Fault::error(Code::Syntax, self.next_bytes(self.rest.len()), "the text has no closing quote")
            .hints(advice))
    }

    pub fn name(&mut self) -> Result<Word, Fault> {
        let word = self.word("the name of a uniform")?;
        if word.is_quoted || !is_word(&word.text) {
            return Err(self.malformed(word.place, format!("`{}` is not the name of a uniform", word.text)));
        }
        Ok(word)
    }

    /// A number that is finite as a float.
    pub fn number(&mut self, what: &str) -> Result<(f64, Place), Fault> {
        let Word { text, place, .. } = self.word(what)?;
        if let Some(number) = text.parse::<f64>().ok().filter(|&number| (number as f32).is_finite()) {
            return Ok((number, place));
        }
        let has_decimal_comma =
            text.replacen(',', ".", 1).parse::<f64>().is_ok() && text.trim_end_matches(',').contains(',');
        let habit = text
            .chars()
            .find_map(pasted)
            .or(has_decimal_comma.then_some("write a decimal point, not a decimal comma"));
        let habit = habit.map(|habit| format!("; {habit}")).unwrap_or_default();
        Err(self.malformed(place, format!("{what} must be a finite number, not `{text}`{habit}")))
    }

    pub fn positive(&mut self, what: &str) -> Result<f64, Fault> {
        match self.number(what)? {
            (number, _) if number as f32 > 0.0 => Ok(number),
            (number, place) => {
                Err(Fault::error(Code::Range, place, format!("{what} must be above 0, not {number}")))
            }
        }
    }
}
