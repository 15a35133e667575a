//! From text to tokens.

use std::fmt;

use screentone_ir::{Code, Diagnostic, Span};

use crate::Profile;
use crate::explain::habits;
use crate::json::excerpt;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// `#` and what follows: a colour or the shader's id.
    Hash,
    Word,
    Number,
    Mark,
    LineComment,
    /// Space, or a block comment.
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

    /// Whether `next` follows with nothing between.
    pub fn touches(&self, next: Token) -> bool {
        self.span.end == next.span.start
    }

    pub fn error(&self, code: Code, message: impl Into<String>) -> Diagnostic {
        Diagnostic::error(code, self.span, message)
    }
}

/// The token as a message quotes it.
impl fmt::Display for Token<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.kind {
            Kind::End => formatter.write_str("the end of the source"),
            _ => write!(formatter, "`{}`", excerpt(self.text)),
        }
    }
}

pub struct Lexed<'s> {
    /// The last is [`Kind::End`].
    pub tokens: Vec<Token<'s>>,
    /// Space and comments.
    pub between: Vec<Token<'s>>,
    pub profile: Profile,
}

/// `profile` holds unless the source opts in to another.
pub fn tokenize(source: &str, profile: Profile) -> Result<Lexed<'_>, Diagnostic> {
    let mut lexed = Lexed { tokens: Vec::new(), between: Vec::new(), profile };
    let mut rest = source;
    let mut start = 0;
    while let Some(first) = rest.chars().next() {
        let most = lexed.profile.limits().tokens;
        let is_member = first == '.' && lexed.profile == Profile::Extended;
        let Some((kind, length)) = scan(rest, first).or(is_member.then_some((Kind::Mark, 1))) else {
            return Err(if first == '/' {
                Diagnostic::error(
                    Code::Syntax,
                    Span { start, end: start + 2 },
                    "this comment is never closed",
                )
                .hint("end it with `*/`")
            } else {
                habits::foreign_character(
                    first,
                    Span { start, end: start + 1 },
                    lexed.tokens.last(),
                    lexed.profile == Profile::Extended,
                )
            });
        };
        let text;
        (text, rest) = rest.split_at(length);
        let token =
            Token { kind, text, span: Span { start, end: start + text.encode_utf16().count() as u32 } };
        start = token.span.end;
        match kind {
            Kind::Blank | Kind::LineComment => lexed.between.push(token),
            _ if lexed.tokens.len() == most => {
                let message = format!("the source passes its limit of {} tokens here", most);
                let hint = "each name, number and punctuation mark is a token; comments are free";
                return Err(token.error(Code::Budget, message).hint(hint));
            }
            _ => lexed.tokens.push(token),
        }
        // It is the first declaration, before `@shader #name {` or after.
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

/// Whether the first token is `@`.
pub fn starts_with_at(mut text: &str) -> bool {
    while let Some((Kind::Blank | Kind::LineComment, length)) =
        text.chars().next().and_then(|first| scan(text, first))
    {
        text = &text[length..];
    }
    text.starts_with('@')
}

/// The kind and the length in bytes of the token that begins `text`.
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
        '@' | '{' | '}' | '(' | ')' | ':' | ';' | ',' | '+' | '-' | '*' | '/' => (Kind::Mark, 1),
        _ => return None,
    })
}

/// The end of the run of `belongs` that starts at byte `from`.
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

/// JavaScript's white space, which has the byte-order mark and lacks U+0085.
pub fn is_space(character: char) -> bool {
    character == '\u{FEFF}' || (character.is_whitespace() && character != '\u{85}')
}
