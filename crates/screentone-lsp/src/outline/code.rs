//! Tokens with their brackets paired, in text that may be half written.

use screentone_glsl::lexer::{Kind, Piece};
use screentone_glsl::names::{Class, classify};

/// Tokens, and how their brackets nest.
pub struct Code<'t> {
    pub tokens: Vec<Piece<'t>>,
    /// For an opening bracket, the last token inside it or its closer. For a closer, its opener. Otherwise itself.
    partners: Vec<usize>,
    /// The innermost bracket that is open around each token.
    parents: Vec<Option<usize>>,
    source: &'t str,
}

impl<'t> Code<'t> {
    /// A bracket that is never closed ends where it plainly must: a `(` with its statement, and a `{` at the next
    /// function. So one slip does not change what every later name means.
    pub fn new(source: &'t str, tokens: Vec<Piece<'t>>) -> Self {
        let count = tokens.len();
        let mut code = Self { tokens, partners: (0..count).collect(), parents: vec![None; count], source };
        let mut open: Vec<usize> = Vec::new();
        for at in 0..count {
            let text = code.text(at);
            let starts_function = code.starts_function(at);
            while let Some(&opener) = open.last() {
                let is_block = code.text(opener) == "{";
                let is_cut = match text {
                    "{" | "}" => !is_block,
                    ";" => !is_block && code.before(opener) != "for",
                    _ => starts_function,
                };
                if !is_cut {
                    break;
                }
                code.partners[opener] = at - 1;
                open.pop();
            }
            code.parents[at] = open.last().copied();
            match (open.last().map_or("", |&opener| code.text(opener)), text) {
                (_, "(" | "[" | "{") => open.push(at),
                ("(", ")") | ("[", "]") | ("{", "}") => {
                    let opener = open.pop().expect("it was just seen");
                    code.partners.swap(opener, at);
                }
                _ => {}
            }
        }
        for opener in open {
            code.partners[opener] = count - 1;
        }
        code
    }

    /// The text of a token, which is empty past the end.
    pub fn text(&self, at: usize) -> &'t str {
        self.tokens.get(at).map_or("", |token| token.text)
    }

    /// The text of the token before this one.
    pub fn before(&self, at: usize) -> &'t str {
        self.text(at.wrapping_sub(1))
    }

    pub fn is_word(&self, at: usize) -> bool {
        self.tokens.get(at).is_some_and(|token| token.kind == Kind::Word)
    }

    /// Whether a token is a word that a shader may declare.
    pub fn is_name(&self, at: usize) -> bool {
        self.is_word(at) && matches!(classify(self.text(at)), None | Some((Class::Function, _)))
    }

    pub fn partner(&self, at: usize) -> usize {
        self.partners.get(at).copied().unwrap_or(at)
    }

    pub fn parent(&self, at: usize) -> Option<usize> {
        self.parents[at]
    }

    /// The token after this one, or after the brackets that it opens.
    pub fn after(&self, at: usize) -> usize {
        self.partner(at).max(at) + 1
    }

    /// If a type starts here and a name follows it, the position of that name.
    pub fn declared_name(&self, at: usize) -> Option<usize> {
        let is_built_in = matches!(classify(self.text(at)), Some((Class::Type, _)));
        if !(is_built_in || self.is_name(at)) || self.before(at) == "." {
            return None;
        }
        let name = if self.text(at + 1) == "[" { self.after(at + 1) } else { at + 1 };
        // A word that is being typed stands before the next line's first, and declares nothing.
        let is_on_one_line = || {
            !self.source[self.tokens[name - 1].bytes().end..self.tokens[name].start].contains(['\n', '\r'])
        };
        (self.is_name(name) && (is_built_in || is_on_one_line())).then_some(name)
    }

    /// Whether a function is declared here, at the very start of a line.
    fn starts_function(&self, at: usize) -> bool {
        self.source[..self.tokens[at].start].ends_with(['\n', '\r'])
            && self.text(at + 2) == "("
            && self.declared_name(at) == Some(at + 1)
    }
}
