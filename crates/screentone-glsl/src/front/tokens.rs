//! The preprocessed shader as tokens that know where they came from.

use crate::Place;
use crate::lexer::{Kind, pieces};

#[derive(Clone, Copy, Debug)]
pub struct Token<'t> {
    pub text: &'t str,
    pub kind: Kind,
    /// Its file and line, unless it was added to the source.
    pub origin: Option<(usize, usize)>,
}

/// The tokens of text that is added to the source.
pub fn added(text: &str) -> impl Iterator<Item = Token<'_>> {
    pieces(text).filter(|piece| piece.is_code()).map(|piece| Token {
        text: piece.text,
        kind: piece.kind,
        origin: None,
    })
}

/// Splits the preprocessor's output into the tokens of the shader's files, and those that a `mainImage` macro expands
/// to.
pub fn split(preprocessed: &str) -> (Vec<Token<'_>>, Vec<Token<'_>>) {
    let mut code = Vec::new();
    let mut entry = Vec::new();
    let mut name = "";
    let mut line = 0;
    for text in preprocessed.lines() {
        if let Some((number, file)) =
            text.trim_start().strip_prefix("#line ").and_then(|rest| rest.split_once(' '))
        {
            line = number.parse().unwrap_or(line);
            name = file.trim_matches('"');
            continue;
        }
        // The only quotes left are those around the number that `__FILE__` gave.
        let tokens = added(text).filter(|token| token.text != "\"");
        match name.parse() {
            Ok(file) => code.extend(tokens.map(|token| Token { origin: Some((file, line)), ..token })),
            Err(_) if name == "entry" => entry.extend(tokens),
            Err(_) => {}
        }
        line += 1;
    }
    (code, entry)
}

/// Tokens with their brackets paired. They need not be valid GLSL.
pub struct Tokens<'t> {
    pub list: Vec<Token<'t>>,
    /// For each bracket, the other of its pair. A token that has none holds the length of the list.
    partners: Vec<usize>,
}

impl<'t> Tokens<'t> {
    pub fn new(list: Vec<Token<'t>>) -> Self {
        let mut partners = vec![list.len(); list.len()];
        let mut open = [const { Vec::new() }; 3];
        for (at, token) in list.iter().enumerate() {
            let kind_among = |brackets: [&str; 3]| brackets.iter().position(|&bracket| bracket == token.text);
            if let Some(kind) = kind_among(["(", "[", "{"]) {
                open[kind].push(at);
            } else if let Some(start) = kind_among([")", "]", "}"]).and_then(|kind| open[kind].pop()) {
                partners[start] = at;
                partners[at] = start;
            }
        }
        Self { list, partners }
    }

    pub fn len(&self) -> usize {
        self.list.len()
    }

    /// Returns the text of a token, which is empty past the end.
    pub fn text(&self, at: usize) -> &'t str {
        self.list.get(at).map_or("", |token| token.text)
    }

    /// Returns the text of the token `count` places before `at`, which is empty before the start.
    pub fn before(&self, at: usize, count: usize) -> &'t str {
        self.text(at.wrapping_sub(count))
    }

    pub fn is_word(&self, at: usize) -> bool {
        self.list.get(at).is_some_and(|token| token.kind == Kind::Word)
    }

    /// Returns the other bracket of a pair, or the length of the list if there is none.
    pub fn partner(&self, at: usize) -> usize {
        self.partners.get(at).copied().unwrap_or(self.len())
    }

    /// The token after this one or, if it opens a bracket, after that closes.
    pub fn skip(&self, at: usize) -> usize {
        1 + if matches!(self.text(at), "(" | "[" | "{") { self.partner(at) } else { at }
    }

    /// Returns the place of a token, unless it was added to the source. This takes time in proportion to its line.
    pub fn place(&self, at: usize) -> Option<Place> {
        let Token { text, origin, .. } = *self.list.get(at)?;
        let earlier = self.list[..at].iter().rev().take_while(|other| other.origin == origin);
        let (file, line) = origin?;
        let nth = earlier.filter(|other| other.text == text).count();
        Some(Place::token(file, line, text, nth))
    }
}
