//! The outline of a material.
//!
//! Its own lexer stops at the first slip. GLSL's never does, and splits names, numbers and comments in the same way.

use screentone_glsl::lexer::{Piece, pieces};

use super::{Code, Kind, Outline, Symbol, spell};

impl Outline {
    pub fn of_material(text: &str) -> Self {
        let mut outline = Self::default();
        let tokens: Vec<Piece> = pieces(text).filter(Piece::is_code).collect();
        // Inside a function's braces, this is the position of that function among the symbols.
        let mut block = None;
        for declaration in tokens.chunk_by(|one, next| one.text != ";" && next.text != "@") {
            let code = Code::new(text, declaration.to_vec());
            let is_next_declaration = code.text(0) == "@" && code.text(1) != "let";
            if let Some(function) = block.take_if(|_| code.text(0) == "}" || is_next_declaration) {
                outline.close_block(function, declaration[0].start);
            }
            let first = outline.symbols.len();
            match [code.text(0), code.text(1)] {
                ["@", "profile"] => outline.is_extended = true,
                ["@", "uniform" | "let" | "fn"] if code.is_word(2) => outline.read_declaration(&code),
                _ => {}
            }
            if code.text(1) == "fn" && code.is_word(2) && declaration.iter().any(|token| token.text == "{") {
                block = Some(first);
            }
        }
        if let Some(function) = block {
            outline.close_block(function, text.len());
        }
        outline
    }

    /// Keeps the parameters and the lets that follow a function within its braces, which end at `end`.
    fn close_block(&mut self, function: usize, end: usize) {
        self.symbols[function].extent.end = end;
        self.symbols[function].scope.start = end + 1;
        for local in &mut self.symbols[function + 1..] {
            local.scope.end = end;
            local.is_global = false;
        }
    }

    fn read_declaration(&mut self, code: &Code) {
        let tokens = code
            .tokens
            .split_last()
            .filter(|(last, _)| last.text == ";")
            .map_or(&code.tokens[..], |(_, rest)| rest);
        let is_function = code.text(1) == "fn";
        let colon = if code.text(3) == "(" { code.after(3) } else { 3 };
        let shown = if is_function { tokens.len().min(colon + 2) } else { tokens.len() };
        let extent = tokens[0].start..tokens[tokens.len() - 1].bytes().end;
        // One that is still being typed has no semicolon, and a cursor may be well past its last token.
        let end = code.tokens.get(tokens.len()).map_or(extent.end + 1, |semicolon| semicolon.start);
        self.symbols.push(Symbol {
            name: code.text(2).to_owned(),
            kind: if is_function { Kind::Function } else { Kind::Variable },
            place: tokens[2].bytes(),
            extent,
            scope: end + 1..usize::MAX,
            is_global: true,
            type_name: code.text(colon + 1).to_owned(),
            owner: None,
            signature: spell(&tokens[..shown]),
        });
        for name in (4..colon).filter(|&at| code.is_word(at) && code.text(at + 1) == ":") {
            let next = if code.text(name + 3) == "(" { code.after(name + 3) } else { name + 3 };
            let parameter = &tokens[name..next.min(tokens.len())];
            self.symbols.push(Symbol {
                name: code.text(name).to_owned(),
                kind: Kind::Variable,
                place: tokens[name].bytes(),
                extent: tokens[name].bytes(),
                scope: tokens[name].start..end,
                is_global: false,
                type_name: code.text(name + 2).to_owned(),
                owner: None,
                signature: spell(parameter),
            });
        }
    }
}
