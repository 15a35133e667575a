//! What a source shows of itself before it is compiled, from which its host is told.
//!
//! It reads the tokens of one file, with no preprocessor, so both sides of an `#if` count.

use std::collections::{HashMap, HashSet};

use screentone_glsl::lexer::{Kind, Piece, pieces};
use screentone_glsl::names::{Class, classify};
use screentone_glsl::{File, Place, directed_uniforms};

/// A comment is read once for each name that shares it, so only this many of one declaration may.
const MAX_SHARING: usize = 64;

/// The names that a source declares and uses.
#[derive(Default)]
pub struct Survey<'t> {
    /// The source's name.
    pub name: &'t str,
    /// Its first block comment, and any others that come before its code.
    pub first_block_comments: Vec<Piece<'t>>,
    /// Its last token.
    pub last_token: &'t str,
    /// Its uniforms, in order.
    pub uniforms: Vec<Uniform<'t>>,
    /// Each line that starts with `#`, as its tokens after that.
    pub directives: Vec<Vec<Piece<'t>>>,
    words: HashSet<&'t str>,
    /// The names of its macros, and of whatever it declares outside functions.
    globals: HashSet<&'t str>,
    functions: HashSet<&'t str>,
    /// The names that it uses where it has not declared them.
    undeclared: HashSet<&'t str>,
    /// The names that it uses with no index after them.
    whole: HashSet<&'t str>,
}

/// One name of a `uniform` declaration.
pub struct Uniform<'t> {
    /// Its name.
    pub name: Piece<'t>,
    /// Its type.
    pub type_name: &'t str,
    /// Whether it has an initialiser or a directive, and so is not a host's.
    pub is_own: bool,
    /// The comments after its name, up to the end of the declaration's line. One with none shares the last name's.
    pub comments: Vec<Piece<'t>>,
}

impl Uniform<'_> {
    /// Where its name is.
    pub fn place(&self) -> Place {
        Place::bytes(0, self.name.bytes())
    }
}

impl<'t> Survey<'t> {
    /// Reads a source, which need not be valid.
    pub fn new(file: &'t File) -> Self {
        let mut survey = Self { name: &file.name, ..Self::default() };
        let all: Vec<Piece> = pieces(&file.text).collect();
        let code_start = all.iter().find(|piece| piece.is_code()).map_or(usize::MAX, |piece| piece.start);
        let comments = all.iter().copied().filter(|piece| piece.kind == Kind::BlockComment).enumerate();
        let first_comments = comments.take_while(|(index, piece)| *index == 0 || piece.start < code_start);
        survey.first_block_comments = first_comments.map(|(_, piece)| piece).collect();
        survey.words = all.iter().filter(|piece| piece.kind == Kind::Word).map(|piece| piece.text).collect();
        let mut text = Vec::new();
        for line in all.split_inclusive(|piece| piece.kind == Kind::LineEnd) {
            let mut code = line.iter().copied().filter(Piece::is_code);
            if code.next().is_some_and(|first| first.text == "#") {
                survey.directives.push(code.collect());
            } else {
                text.extend(line.iter().filter(|piece| piece.kind != Kind::Space));
            }
        }
        survey.read_uniforms(&text);
        let directed: HashSet<String> = directed_uniforms(&file.text).collect();
        for uniform in &mut survey.uniforms {
            uniform.is_own |= directed.contains(uniform.name.text);
        }
        text.retain(Piece::is_code);
        survey.last_token = text.last().map_or("", |piece| piece.text);
        let unindexed = text.array_windows().filter(|[_, next]| next.text != "[");
        survey.whole = unindexed.map(|[piece, _]| piece.text).collect();
        let declared = survey.read_scopes(&text);
        survey.read_macros(&declared);
        survey
    }

    /// Whether the word is anywhere in its code.
    pub fn mentions(&self, word: &str) -> bool {
        self.words.contains(word)
    }

    /// Whether it declares the name outside its functions, or as a macro.
    pub fn declares(&self, name: &str) -> bool {
        self.globals.contains(name)
    }

    /// Whether it has a function of this name.
    pub fn has_function(&self, name: &str) -> bool {
        self.functions.contains(name)
    }

    /// Whether it has any function at all.
    pub fn has_functions(&self) -> bool {
        !self.functions.is_empty()
    }

    /// Whether it uses the name and leaves its host to declare it.
    pub fn assumes(&self, name: &str) -> bool {
        self.undeclared.contains(name) && !self.declares(name)
    }

    /// Whether it uses an array of this name other than by its elements.
    pub fn uses_whole(&self, name: &str) -> bool {
        self.whole.contains(name)
    }

    /// Whether it declares a uniform of this name and type, for a host to set.
    pub fn asks_for(&self, name: &str, type_name: &str) -> bool {
        let is_it = |uniform: &Uniform| {
            uniform.name.text == name && uniform.type_name == type_name && !uniform.is_own
        };
        self.declares(name) && self.uniforms.iter().any(is_it)
    }

    /// The uniforms of the type `sampler2D`, each once.
    pub fn images(&self) -> impl Iterator<Item = &Uniform<'t>> {
        let mut seen = HashSet::new();
        self.uniforms
            .iter()
            .filter(move |uniform| uniform.type_name == "sampler2D" && seen.insert(uniform.name.text))
    }

    /// The lines that start with `#` and this word, as their tokens after it.
    pub fn lines(&self, word: &str) -> impl Iterator<Item = &[Piece<'t>]> {
        let split = self.directives.iter().filter_map(|line| line.split_first());
        split.filter(move |(first, _)| first.text == word).map(|(_, rest)| rest)
    }

    /// Finds the uniforms, in code that still has its comments and its line ends.
    fn read_uniforms(&mut self, text: &[Piece<'t>]) {
        let mut rest = text;
        while let Some(start) = rest.iter().position(|piece| piece.text == "uniform") {
            let from = &rest[start + 1..];
            let end = from.iter().position(|piece| piece.text == ";").unwrap_or(from.len());
            let trailing = from[end..].iter().skip(1).take_while(|piece| is_comment(piece)).count();
            let (declaration, after) = from.split_at(from.len().min(end + 1 + trailing));
            self.uniforms.extend(declared_uniforms(declaration));
            rest = after;
        }
    }

    /// Follows the scopes of the code, to find its globals and the names that it does not declare. Returns every name
    /// that it declares anywhere.
    ///
    /// In GLSL two names stand side by side only in a declaration, so this needs no grammar of expressions.
    fn read_scopes(&mut self, code: &[Piece<'t>]) -> HashSet<&'t str> {
        let text = |at: usize| code.get(at).map_or("", |piece| piece.text);
        let mut declared = HashSet::new();
        // Parameters are put with the block that follows them, so the last list may be of one that is not open yet.
        let mut scopes: Vec<Vec<&str>> = vec![Vec::new()];
        let mut visible = HashMap::<&str, u32>::new();
        let mut blocks = 0_usize;
        let mut brackets = 0_usize;
        // While a declaration goes on, this is the depth of brackets at which a comma starts its next name.
        let mut declaring = None;
        for (at, piece) in code.iter().enumerate() {
            let before = text(at.wrapping_sub(1));
            match piece.text {
                "(" | "[" => brackets += 1,
                ")" | "]" => {
                    brackets = brackets.saturating_sub(1);
                    declaring = declaring.filter(|&depth| depth <= brackets || piece.text == "]");
                }
                "{" => {
                    blocks += 1;
                    declaring = None;
                }
                "}" | ";" => {
                    declaring = None;
                    blocks -= usize::from(piece.text == "}" && blocks > 0);
                    let open = if brackets == 0 { blocks + 1 } else { usize::MAX };
                    for name in scopes.drain(open.min(scopes.len())..).flatten() {
                        *visible.entry(name).or_insert(1) -= 1;
                    }
                }
                name if piece.kind == Kind::Word && before != "." => {
                    let follows_type = at > 0 && code[at - 1].kind == Kind::Word && is_type(before);
                    let is_next_name = before == "," && declaring == Some(brackets);
                    if !(follows_type || is_next_name || before == "]") || classify(name).is_some() {
                        if visible.get(name).is_none_or(|&count| count == 0) {
                            self.undeclared.insert(name);
                        }
                        continue;
                    }
                    let is_function = text(at + 1) == "(";
                    let scope = if blocks == 0 { brackets.min(1) } else { blocks };
                    if scope == 0 {
                        self.globals.insert(name);
                        self.functions.extend(Some(name).filter(|_| is_function));
                    }
                    scopes.resize(scopes.len().max(scope + 1), Vec::new());
                    scopes[scope].push(name);
                    *visible.entry(name).or_default() += 1;
                    declared.insert(name);
                    declaring = if is_function { None } else { Some(brackets) };
                }
                _ => {}
            }
        }
        declared
    }

    /// A macro may be expanded in any scope, so a word of its body is undeclared only if no scope declares it.
    fn read_macros(&mut self, declared: &HashSet<&'t str>) {
        for line in &self.directives {
            let [keyword, name, body @ ..] = &line[..] else { continue };
            if keyword.text != "define" {
                continue;
            }
            self.globals.insert(name.text);
            let has_parameters =
                body.first().is_some_and(|open| open.text == "(" && open.start == name.bytes().end);
            let parameters =
                body.iter().map(|piece| piece.text).take_while(|&text| has_parameters && text != ")");
            let mut own: HashSet<&str> = parameters.collect();
            for (before, piece) in [name].into_iter().chain(body).zip(body) {
                if before.start != name.start && before.kind == Kind::Word && is_type(before.text) {
                    own.insert(piece.text);
                }
                let is_known = own.contains(piece.text) || declared.contains(piece.text);
                if piece.kind == Kind::Word && before.text != "." && !is_known {
                    self.undeclared.insert(piece.text);
                }
            }
        }
    }
}

fn is_comment(piece: &Piece) -> bool {
    matches!(piece.kind, Kind::LineComment | Kind::BlockComment)
}

/// Whether a word that stands before another is its type. `struct` counts, since it too declares the next word.
fn is_type(word: &str) -> bool {
    word == "struct" || !matches!(classify(word), Some((Class::Keyword, _)))
}

/// Reads what follows the word `uniform`, with the comments that end its line.
fn declared_uniforms<'t>(declaration: &[Piece<'t>]) -> Vec<Uniform<'t>> {
    let mut uniforms: Vec<Uniform> = Vec::new();
    let mut type_name = None;
    let mut brackets = 0_usize;
    let mut expects_name = true;
    for &piece in declaration {
        match (piece.text, type_name, uniforms.last_mut()) {
            (_, _, Some(last)) if is_comment(&piece) => last.comments.push(piece),
            ("(" | "[" | "{", ..) => brackets += 1,
            (")" | "]" | "}", ..) => brackets = brackets.saturating_sub(1),
            _ if brackets > 0 => {}
            (",", ..) => expects_name = true,
            ("=", _, Some(last)) => last.is_own = true,
            _ if piece.kind != Kind::Word || !is_type(piece.text) => {}
            (word, None, _) => type_name = Some(word),
            (_, Some(type_name), _) if expects_name => {
                uniforms.push(Uniform { name: piece, type_name, is_own: false, comments: Vec::new() });
                expects_name = false;
            }
            _ => {}
        }
    }
    let end = declaration.iter().find(|piece| piece.text == ";").map_or(usize::MAX, |piece| piece.start);
    let shared =
        uniforms.last().and_then(|last| last.comments.iter().copied().find(|comment| comment.start > end));
    for uniform in uniforms.iter_mut().filter(|uniform| uniform.comments.is_empty()).take(MAX_SHARING) {
        uniform.comments.extend(shared);
    }
    uniforms
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_comment_is_shared_by_a_bounded_number_of_names() {
        let text = format!("uniform float {}last; // = 1", "name, ".repeat(1000));
        let file = File { name: "test.glsl".into(), text: text.into() };
        let commented =
            Survey::new(&file).uniforms.into_iter().filter(|uniform| !uniform.comments.is_empty());
        assert_eq!(commented.count(), MAX_SHARING + 1);
    }
}
