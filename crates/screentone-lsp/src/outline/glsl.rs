//! The outline of GLSL.
//!
//! Two names stand side by side only in a declaration, so this needs no grammar of expressions.

use std::collections::HashMap;
use std::ops::Range;

use screentone_glsl::lexer::{self, Piece, pieces};

use super::{Code, Kind, Link, Outline, Symbol, directive, spell};

const QUALIFIERS: [&str; 12] = [
    "const",
    "uniform",
    "varying",
    "attribute",
    "in",
    "out",
    "inout",
    "lowp",
    "mediump",
    "highp",
    "flat",
    "smooth",
];
/// The end of a statement with no braces is looked for this far, so that a chain of them takes no quadratic time.
const MAX_STATEMENT_TOKENS: usize = 1024;

impl Outline {
    pub fn of_glsl(text: &str) -> Self {
        let mut outline = Self::default();
        let all: Vec<Piece> = pieces(text).collect();
        let mut tokens = Vec::new();
        let mut macros = HashMap::new();
        for line in all.split(|piece| piece.kind == lexer::Kind::LineEnd) {
            let code: Vec<Piece> = line.iter().copied().filter(Piece::is_code).collect();
            match (&code[..], line.last()) {
                ([hash, rest @ ..], Some(last)) if hash.text == "#" => {
                    outline.read_hash_line(text, rest, hash.start..last.bytes().end, &mut macros);
                }
                _ => tokens.extend(code),
            }
            outline.links.extend(line.last().into_iter().flat_map(listed_passes));
        }
        Reader { code: &Code::new(text, tokens), end: usize::MAX, symbols: &mut outline.symbols }.read();
        outline
    }

    /// Reads the tokens after a `#`. `macros` has the indices of the macros that no `#undef` has ended, by name.
    fn read_hash_line<'t>(
        &mut self,
        text: &'t str,
        tokens: &[Piece<'t>],
        line: Range<usize>,
        macros: &mut HashMap<&'t str, Vec<usize>>,
    ) {
        let Some((keyword, rest)) = tokens.split_first() else { return };
        match (keyword.text, rest) {
            ("define", [name, ..]) if name.kind == lexer::Kind::Word => {
                macros.entry(name.text).or_default().push(self.symbols.len());
                self.read_macro(text, rest, line);
            }
            ("undef", [name, ..]) => {
                for index in macros.remove(name.text).unwrap_or_default() {
                    self.symbols[index].scope.end = name.bytes().end;
                }
            }
            ("iUniform", [type_name, name, ..]) => self.symbols.push(Symbol {
                name: name.text.to_owned(),
                kind: Kind::Variable,
                place: name.bytes(),
                extent: line.start..tokens[tokens.len() - 1].bytes().end,
                scope: 0..usize::MAX,
                is_global: true,
                type_name: type_name.text.replace("color3", "vec3"),
                owner: None,
                signature: format!("#{}", spell(tokens)),
            }),
            ("include", _) => self.links.extend(quoted_path(text, keyword.bytes().end..line.end, true)),
            (channel, [next, ..]) if channel.starts_with("iChannel") && next.text != ":" => {
                self.links.extend(quoted_path(text, keyword.bytes().end..line.end, false));
            }
            _ => {}
        }
    }

    /// Reads a macro from its name on.
    fn read_macro(&mut self, text: &str, tokens: &[Piece], line: Range<usize>) {
        let code = Code::new(text, tokens.to_vec());
        let name = tokens[0];
        let has_parameters = code.text(1) == "(" && tokens[1].start == name.bytes().end;
        let body = if has_parameters { code.after(1) } else { 1 };
        let is_alias = !has_parameters && tokens.len() == 2;
        let symbol = Symbol {
            name: name.text.to_owned(),
            kind: Kind::Macro,
            place: name.bytes(),
            extent: line.start..tokens[tokens.len() - 1].bytes().end,
            scope: line.end..usize::MAX,
            is_global: true,
            type_name: if is_alias { code.text(1).to_owned() } else { String::new() },
            owner: None,
            signature: format!("#define {}", spell(tokens)),
        };
        self.symbols.push(symbol);
        for parameter in tokens[1..body].iter().filter(|token| token.kind == lexer::Kind::Word) {
            self.symbols.push(Symbol {
                name: parameter.text.to_owned(),
                kind: Kind::Variable,
                place: parameter.bytes(),
                extent: parameter.bytes(),
                scope: parameter.start..line.end,
                is_global: false,
                type_name: String::new(),
                owner: None,
                signature: format!("#define {}", spell(&tokens[..body])),
            });
        }
        Reader { code: &Code::new(text, tokens[body..].to_vec()), end: line.end, symbols: &mut self.symbols }
            .read();
    }
}

/// The lexer knows no strings, so a path is read from the text itself.
fn quoted_path(text: &str, within: Range<usize>, is_include: bool) -> Option<Link> {
    let rest = text[within.clone()].trim_start().strip_prefix(['"', '\'', '<'])?;
    let start = within.end - rest.len();
    let written = &rest[..rest.find(['"', '>']).or(rest.find('\''))?];
    let path = written.trim_start_matches("file://").to_owned();
    Some(Link { path, place: start..start + written.len(), is_include })
}

fn listed_passes(comment: &Piece) -> Vec<Link> {
    let Some(list) = directive(comment).and_then(|words| words.strip_prefix("@passes ")) else {
        return Vec::new();
    };
    let mut start = comment.start + comment.text.trim_end().len() - list.len();
    let mut is_quoted = false;
    let is_gap = |character: char| {
        is_quoted ^= character == '"';
        character == '"' || (matches!(character, ' ' | '\t') && !is_quoted)
    };
    let mut links = Vec::new();
    for path in list.split(is_gap) {
        if !path.is_empty() {
            links.push(Link { path: path.to_owned(), place: start..start + path.len(), is_include: false });
        }
        start += path.len() + 1;
    }
    links
}

/// Finds the declarations in some code.
struct Reader<'a, 't> {
    code: &'a Code<'t>,
    /// The byte at which its outermost scope ends. That of a macro's body ends with the line.
    end: usize,
    symbols: &'a mut Vec<Symbol>,
}

impl Reader<'_, '_> {
    fn read(&mut self) {
        let code = self.code;
        for at in 0..code.tokens.len() {
            if self.opens_members(at + 2) {
                self.read_struct(at);
            } else if let Some(name) = code.declared_name(at) {
                self.read_declarators(at, name);
            }
        }
    }

    /// Whether a token is the `{` of a named struct, or of a block of uniforms.
    fn opens_members(&self, at: usize) -> bool {
        let code = self.code;
        at >= 2
            && code.text(at) == "{"
            && code.is_name(at - 1)
            && matches!(code.text(at - 2), "struct" | "uniform")
    }

    fn read_struct(&mut self, keyword: usize) {
        let code = self.code;
        let last = code.partner(keyword + 2);
        let mut symbol = self.symbol(Kind::Struct, keyword, keyword + 1, keyword + 1);
        symbol.type_name = symbol.name.clone();
        symbol.signature = spell(&code.tokens[keyword..=last]);
        self.symbols.push(symbol);
        if code.text(last) == "}" && code.is_name(last + 1) && code.declared_name(last + 1).is_none() {
            self.read_declarators(keyword + 1, last + 1);
        }
    }

    /// Reads the names that share the type at `type_at`, from the first on.
    fn read_declarators(&mut self, type_at: usize, first_name: usize) {
        let code = self.code;
        let qualifiers = (0..type_at).rev().take_while(|&at| QUALIFIERS.contains(&code.text(at))).count();
        let start = type_at - qualifiers;
        let is_array_type = code.text(type_at + 1) == "[";
        let type_tokens = &code.tokens[start..if is_array_type { first_name } else { type_at + 1 }];
        let mut name = first_name;
        loop {
            let is_function = code.text(name + 1) == "(";
            let next = if is_function { code.after(name + 1) } else { self.end_of_declarator(name) };
            let kind = match (is_function, code.text(next)) {
                (true, ";") => Kind::Prototype,
                (true, _) => Kind::Function,
                (false, _) => Kind::Variable,
            };
            let mut symbol = self.symbol(kind, start, name, next - 1);
            let dimensions = usize::from(is_array_type) + self.dimensions(name);
            symbol.type_name = code.text(type_at).to_owned() + &"[]".repeat(dimensions);
            symbol.signature = spell(type_tokens.iter().chain(&code.tokens[name..next]));
            if let Some(opener) = code.parent(name).filter(|&opener| self.opens_members(opener)) {
                // The members of a block of uniforms that has no name are globals.
                if code.text(opener - 2) == "uniform" && code.text(code.after(opener)) == ";" {
                    symbol.scope.end = usize::MAX;
                    symbol.is_global = true;
                } else {
                    symbol.kind = Kind::Member;
                    symbol.owner = Some(code.before(opener).to_owned());
                }
            }
            self.symbols.push(symbol);
            name = next + 1;
            let goes_on = !is_function && code.text(next) == "," && code.is_name(name);
            if !goes_on || code.declared_name(name).is_some() {
                return;
            }
        }
    }

    fn dimensions(&self, name: usize) -> usize {
        let brackets = std::iter::successors(Some(name + 1), |&at| Some(self.code.after(at)));
        brackets.take_while(|&at| self.code.text(at) == "[").count()
    }

    /// The token after a variable's name, its sizes and its initialiser.
    fn end_of_declarator(&self, name: usize) -> usize {
        let code = self.code;
        let mut at = name + 1;
        loop {
            let is_end = match code.text(at) {
                "" | "," | ";" | ")" | "}" => true,
                "{" => code.before(at) != "=",
                // The semicolon may not have been typed yet.
                _ => code.declared_name(at).is_some(),
            };
            if is_end {
                return at;
            }
            at = code.after(at);
        }
    }

    /// Makes the symbol that the tokens from `first` to `last` declare. As in GLSL, it is not seen until after them.
    fn symbol(&self, kind: Kind, first: usize, name: usize, last: usize) -> Symbol {
        let code = self.code;
        let parent = code.parent(name);
        let end = code.tokens[last].bytes().end;
        Symbol {
            name: code.text(name).to_owned(),
            kind,
            place: code.tokens[name].bytes(),
            extent: code.tokens[first].start..end,
            // A cursor just after the initialiser is still inside it.
            scope: end + 1..parent.map_or(self.end, |opener| self.end_of_scope(opener)),
            is_global: parent.is_none() && self.end == usize::MAX,
            type_name: String::new(),
            owner: None,
            signature: String::new(),
        }
    }

    /// What is declared in parentheses is a parameter or a loop's variable, and lasts through the next statement.
    fn end_of_scope(&self, opener: usize) -> usize {
        let code = self.code;
        let mut first = opener;
        for _ in 0..MAX_STATEMENT_TOKENS {
            let next = code.after(first);
            let is_end = matches!(code.text(first), "" | "{" | "}" | ";");
            if is_end && (first == opener || code.text(next) != "else") {
                break;
            }
            first = next;
        }
        let last = code.after(first) - 1;
        match code.text(last) {
            "}" | ";" if code.text(first) != "{" || code.partner(last) == first => code.tokens[last].start,
            // It was never closed, so it lasts up to whatever comes next.
            _ => code.tokens.get(last + 1).map_or(self.end, |token| token.start),
        }
    }
}
