//! Splits a source into tokens. Their spans count UTF-16 units, as JavaScript and editors do.

use std::fmt;

use screentone_ir::{Code, Diagnostic, Span};

use crate::Profile;
use crate::explain::mistakes;
use crate::json::excerpt;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// A `#` and the word after it, which is a colour or the shader's id.
    Hash,
    Word,
    Number,
    Punctuation,
    LineComment,
    /// White space or a block comment.
    Blank,
    End,
}

#[derive(Clone, Copy, Debug)]
pub struct Token<'s> {
    pub kind: Kind,
    pub text: &'s str,
    pub span: Span,
}

impl Token<'_> {
    pub fn is(&self, text: &str) -> bool {
        self.text == text
    }

    /// Returns whether `next` follows this token with no space between them.
    pub fn touches(&self, next: Token) -> bool {
        self.span.end == next.span.start
    }

    pub fn error(&self, code: Code, message: impl Into<String>) -> Diagnostic {
        Diagnostic::error(code, self.span, message)
    }
}

/// Formats the token as an error message quotes it.
impl fmt::Display for Token<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.kind {
            Kind::End => formatter.write_str("the end of the source"),
            _ => write!(formatter, "`{}`", excerpt(self.text)),
        }
    }
}

pub struct Lexed<'s> {
    /// The tokens that the parser reads. The last is always [`Kind::End`].
    pub tokens: Vec<Token<'s>>,
    /// The white space and comments between those tokens.
    pub trivia: Vec<Token<'s>>,
    pub profile: Profile,
}

/// Splits `source` into tokens, under `profile` unless the source opts in to the extended one.
pub fn tokenize(source: &str, profile: Profile) -> Result<Lexed<'_>, Diagnostic> {
    let mut lexed = Lexed { tokens: Vec::new(), trivia: Vec::new(), profile };
    let mut rest = source;
    let mut start = 0;
    while let Some(first) = rest.chars().next() {
        let most = lexed.profile.limits().tokens;
        let is_extended = lexed.profile == Profile::Extended;
        let (kind, length) = match scan(rest, first) {
            Some(found) => found,
            None if first == '.' && is_extended => (Kind::Punctuation, 1),
            None if first == '/' => {
                let opener = Span { start, end: start + 2 };
                let error = Diagnostic::error(Code::Syntax, opener, "this comment is never closed");
                return Err(error.hint("end it with `*/`"));
            }
            None => {
                let span = Span { start, end: start + 1 };
                return Err(mistakes::foreign_character(first, span, lexed.tokens.last(), is_extended));
            }
        };
        let text = &rest[..length];
        rest = &rest[length..];
        let end = start + text.encode_utf16().count() as u32;
        let token = Token { kind, text, span: Span { start, end } };
        start = token.span.end;
        match kind {
            Kind::Blank | Kind::LineComment => lexed.trivia.push(token),
            _ if lexed.tokens.len() == most => {
                let message = format!("the source passes its limit of {} tokens here", most);
                let hint = "each name, number and punctuation mark is a token; comments are free";
                return Err(token.error(Code::Budget, message).hint(hint));
            }
            _ => lexed.tokens.push(token),
        }
        // The profile changes how the rest is lexed. `@profile` comes first, or straight after `@shader #name {`.
        if let [at, keyword] | [_, _, _, _, at, keyword] = &lexed.tokens[..]
            && at.is("@")
            && keyword.is("profile")
        {
            lexed.profile = Profile::Extended;
        }
    }
    lexed.tokens.push(Token { kind: Kind::End, text: "", span: Span { start, end: start } });
    Ok(lexed)
}

/// Returns whether the first token, after any space and comments, is `@`.
pub fn starts_with_at(mut text: &str) -> bool {
    while let Some((Kind::Blank | Kind::LineComment, length)) =
        text.chars().next().and_then(|first| scan(text, first))
    {
        text = &text[length..];
    }
    text.starts_with('@')
}

/// Returns the kind and the length in bytes of the token that begins `text`, or `None` if no token does.
fn scan(text: &str, first: char) -> Option<(Kind, usize)> {
    let word = |c: char| c.is_ascii_alphanumeric() || c == '_';
    Some(match first {
        _ if is_space(first) => (Kind::Blank, run(text, 0, is_space)),
        _ if text.starts_with("//") => {
            (Kind::LineComment, run(text, 0, |c| !matches!(c, '\r' | '\n' | '\u{2028}' | '\u{2029}')))
        }
        _ if text.starts_with("/*") => (Kind::Blank, text[2..].find("*/")? + 4),
        '#' => (Kind::Hash, run(text, 1, |c| word(c) || c == '-')),
        '0'..='9' => (Kind::Number, number_length(text)),
        '.' if text[1..].starts_with(|c: char| c.is_ascii_digit()) => (Kind::Number, number_length(text)),
        _ if word(first) => (Kind::Word, run(text, 0, word)),
        '@' | '{' | '}' | '(' | ')' | ':' | ';' | ',' | '+' | '-' | '*' | '/' => (Kind::Punctuation, 1),
        _ => return None,
    })
}

/// Returns the end of the run of characters that starts at byte `from` and satisfies `belongs`.
fn run(text: &str, from: usize, belongs: impl Fn(char) -> bool) -> usize {
    text.len() - text[from..].trim_start_matches(belongs).len()
}

fn number_length(text: &str) -> usize {
    let digits = |from| run(text, from, |c| c.is_ascii_digit());
    let mut end = digits(0);
    if text[end..].starts_with('.') {
        end = digits(end + 1);
    }
    if text[end..].starts_with(['e', 'E']) {
        let exponent = end + 1 + usize::from(text[end + 1..].starts_with(['+', '-']));
        if digits(exponent) > exponent {
            end = digits(exponent);
        }
    }
    end
}

/// Tests for JavaScript's white space, which includes the byte-order mark and leaves out U+0085.
pub fn is_space(character: char) -> bool {
    character == '\u{FEFF}' || (character.is_whitespace() && character != '\u{85}')
}
