//! What a shader declares, found from its tokens alone.
//!
//! In GLSL two names stand side by side only in a declaration, so this needs no grammar of expressions.

use super::tokens::Tokens;
use crate::names::{self, Class};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Declared {
    Uniform,
    Global,
    Local { has_initialiser: bool },
    Function,
}

#[derive(Clone, Copy, Debug)]
pub struct Declaration {
    pub what: Declared,
    /// The token of its name.
    pub name: usize,
    /// The token after its array size or its parameters.
    pub end: usize,
}

/// Finds the declarations, in the order of the source. Parameters and the members of structs are left out.
pub fn outline(tokens: &Tokens) -> Vec<Declaration> {
    let mut found = Vec::new();
    let mut at = 0;
    let mut body_end = 0;
    let mut is_uniform = false;
    while at < tokens.len() {
        let is_local = at < body_end;
        let type_end = match tokens.text(at) {
            "{" if [1, 2].iter().any(|&count| tokens.before(at, count) == "struct") => Some(tokens.skip(at)),
            // The members of a uniform block are globals only if it has no name of its own.
            "{" if is_uniform && tokens.is_word(tokens.skip(at)) => Some(tokens.skip(at)),
            "{" if !is_local && tokens.before(at, 1) == ")" => {
                body_end = tokens.partner(at);
                None
            }
            word @ ("uniform" | ";" | "{") => {
                is_uniform = word == "uniform";
                None
            }
            word if tokens.is_word(at) && !matches!(names::classify(word), Some((Class::Keyword, _))) => {
                Some(at + 1)
            }
            _ => None,
        };
        at = match type_end.map(|end| after_sizes(tokens, end)) {
            Some(first) if tokens.is_word(first) => {
                let what = if is_local {
                    None
                } else if is_uniform {
                    Some(Declared::Uniform)
                } else {
                    Some(Declared::Global)
                };
                declarators(tokens, first, what, &mut found)
            }
            _ => type_end.unwrap_or(at + 1),
        };
    }
    found
}

/// The first token from `at` on that is not part of an array's size. Desktop GLSL has arrays of arrays.
fn after_sizes(tokens: &Tokens, mut at: usize) -> usize {
    while tokens.text(at) == "[" {
        at = tokens.skip(at).min(tokens.len());
    }
    at
}

/// Reads `a, b[2] = …, c`, and returns where that ends. `what` is `None` inside a function.
fn declarators(
    tokens: &Tokens,
    mut name: usize,
    what: Option<Declared>,
    found: &mut Vec<Declaration>,
) -> usize {
    loop {
        let next = tokens.text(name + 1);
        let end = if next == "(" { tokens.skip(name + 1) } else { after_sizes(tokens, name + 1) };
        if next == "(" {
            found.push(Declaration { what: Declared::Function, name, end });
            return end;
        }
        let has_initialiser = tokens.text(end) == "=";
        found.push(Declaration { what: what.unwrap_or(Declared::Local { has_initialiser }), name, end });
        let mut at = end;
        while has_initialiser && !matches!(tokens.text(at), "," | ";" | ")" | "}" | "") {
            at = tokens.skip(at);
        }
        if tokens.text(at) != "," || !tokens.is_word(at + 1) {
            return at;
        }
        name = at + 1;
    }
}
