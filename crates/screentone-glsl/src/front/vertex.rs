//! A vertex shader as glslang can compile it in the fragment stage, so that one translator reads both.

use super::tokens::{Token, Tokens};

/// Makes each output a plain global, which may be a matrix or a struct as a fragment's output may not.
pub fn with_plain_outputs(code: Vec<Token>) -> Vec<Token> {
    let tokens = Tokens::new(code);
    let mut plain = Vec::new();
    let mut at = 0;
    while at < tokens.len() {
        let end = tokens.skip(at).min(tokens.len());
        let is_qualifier = tokens.is_word(at + 1);
        match tokens.text(at) {
            "layout" if tokens.text(at + 1) == "(" => {
                at = tokens.skip(at + 1);
                continue;
            }
            "varying" | "out" | "flat" | "smooth" | "noperspective" | "centroid" | "invariant"
                if is_qualifier => {}
            "attribute" => plain.push(Token { text: "in", ..tokens.list[at] }),
            // Brackets are copied whole, so the `out` of a parameter stays.
            _ => plain.extend(&tokens.list[at..end]),
        }
        at = end;
    }
    plain
}
