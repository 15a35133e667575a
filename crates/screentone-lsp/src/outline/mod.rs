//! What one text declares, and which files it names.
//!
//! An editor's text seldom compiles, so this reads tokens and never fails. It has no preprocessor, so both sides of an
//! `#if` count.

mod code;
mod glsl;
mod material;

use std::ops::Range;

use screentone::Language;
use screentone_glsl::lexer::{self, Piece, pieces};

pub use code::Code;

/// A longer declaration is cut short when it is shown.
const MAX_SIGNATURE_TOKENS: usize = 80;
const MAX_REMARK_LINES: usize = 20;

/// What a declared name is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Variable,
    Function,
    /// It is a function with no body.
    Prototype,
    Struct,
    Member,
    Macro,
}

/// A declared name. All places are in bytes.
#[derive(Clone, Debug)]
pub struct Symbol {
    pub name: String,
    pub kind: Kind,
    /// Where its name is.
    pub place: Range<usize>,
    /// The whole declaration, without a function's body.
    pub extent: Range<usize>,
    /// Where its name means it.
    pub scope: Range<usize>,
    /// Whether other files see it.
    pub is_global: bool,
    /// Its type, with `[]` for each dimension; or a function's result; or the one word that a macro stands for.
    pub type_name: String,
    /// The struct that it is a member of.
    pub owner: Option<String>,
    /// Its declaration, on one line.
    pub signature: String,
}

/// A path that a text names.
#[derive(Clone, Debug)]
pub struct Link {
    pub path: String,
    pub place: Range<usize>,
    /// Whether the file is compiled as part of this one. Otherwise it is a pass, or what a channel reads.
    pub is_include: bool,
}

impl Link {
    /// Whether it names GLSL, and not a picture or a word such as `self`.
    pub fn is_source(&self) -> bool {
        self.is_include || Language::of_file(&self.path).is_some()
    }
}

/// The declarations and the paths of one text.
#[derive(Clone, Debug, Default)]
pub struct Outline {
    pub symbols: Vec<Symbol>,
    pub links: Vec<Link>,
    /// Whether it is a material that opts in to the extended profile.
    pub is_extended: bool,
}

/// Spells tokens on one line, with one space wherever the source has anything between two.
fn spell<'t>(tokens: impl IntoIterator<Item = &'t Piece<'t>>) -> String {
    let mut text = String::new();
    let mut end = None;
    for (count, token) in tokens.into_iter().enumerate() {
        if count == MAX_SIGNATURE_TOKENS {
            return text + " …";
        }
        if end.is_some_and(|end| end != token.start) {
            text.push(' ');
        }
        text += token.text;
        end = Some(token.bytes().end);
    }
    text
}

/// The words of a line comment that starts with `@`, such as `// @slider gain 0 1 .5`.
pub fn directive<'t>(comment: &Piece<'t>) -> Option<&'t str> {
    let words = comment.text.strip_prefix("//")?.trim();
    (comment.kind == lexer::Kind::LineComment && words.starts_with('@')).then_some(words)
}

impl Symbol {
    /// The directives that name it, such as its `@slider`.
    pub fn directives<'t>(&self, text: &'t str) -> Vec<&'t str> {
        let names_it = |words: &&str| self.is_global && words.split_whitespace().nth(1) == Some(&self.name);
        pieces(text).filter_map(|piece| directive(&piece)).filter(names_it).take(MAX_REMARK_LINES).collect()
    }

    /// What its author says of it: the comment that ends its line, or else those on the lines just above.
    pub fn remark(&self, text: &str) -> Vec<String> {
        let is_comment =
            |piece: &Piece| matches!(piece.kind, lexer::Kind::LineComment | lexer::Kind::BlockComment);
        let all: Vec<Piece> = pieces(text).filter(|piece| piece.kind != lexer::Kind::Space).collect();
        let (before, _) = all.split_at(all.partition_point(|piece| piece.start < self.extent.start));
        let after = &all[all.partition_point(|piece| piece.start < self.extent.end)..];
        let trailing = after.iter().find(|piece| !matches!(piece.text, ";" | "," | "{"));
        let mut comments: Vec<&Piece> = trailing.into_iter().filter(|piece| is_comment(piece)).collect();
        if comments.is_empty() {
            let mut lines = before.rsplit(|piece| piece.kind == lexer::Kind::LineEnd);
            if lines.next().is_some_and(<[Piece]>::is_empty) {
                let above = lines.take_while(|line| !line.is_empty() && line.iter().all(is_comment));
                comments = above.flat_map(|line| line.iter().rev()).collect();
                comments.reverse();
            }
        }
        let lines = comments
            .iter()
            .filter(|comment| directive(comment).is_none())
            .flat_map(|comment| comment.text.lines());
        let bare =
            lines.map(|line| line.trim_matches(|mark: char| mark.is_whitespace() || "/*".contains(mark)));
        bare.filter(|line| !line.is_empty()).take(MAX_REMARK_LINES).map(str::to_owned).collect()
    }
}
