//! What is at a place in a unit's own text.

use std::ops::Range;

use screentone_glsl::lexer::{Kind as Token, Piece, pieces};
use screentone_glsl::names::{Class, classify};

use crate::outline::{Code, Kind};
use crate::position::line_around;
use crate::unit::{Declared, Unit};
use crate::vocabulary::{self, Word};

/// The type of a longer chain of members and macros is not worked out, since a macro may name itself.
const MAX_CHAIN: usize = 32;

/// What kind of word may stand at a place.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Context {
    /// No word has a meaning there, as in a comment, a number or a path.
    Nothing,
    Code,
    /// It follows a dot, after an expression of this type if that is known.
    Member(Option<String>),
    /// It starts with a mark that belongs to the word, as `@let`, `// @slider` and `#define` do.
    Marked(vocabulary::Kind),
    /// It is the name that a directive is about.
    Directed,
}

/// A place in a unit's own text.
pub struct Cursor<'u> {
    pub unit: &'u Unit,
    pub offset: usize,
    /// The bytes of the word that it touches, which may be none.
    pub bytes: Range<usize>,
    pub context: Context,
}

impl<'u> Cursor<'u> {
    pub fn new(unit: &'u Unit, offset: usize) -> Self {
        let text = &*unit.own().file.text;
        let is_in_word = |character: char| character.is_ascii_alphanumeric() || character == '_';
        // On a mark, it is at the word that the mark starts.
        let inside = offset + usize::from(text[offset..].starts_with(['@', '#']));
        let start = text[..inside].trim_end_matches(is_in_word).len();
        let end = text.len() - text[inside..].trim_start_matches(is_in_word).len();
        let context = context(unit, start);
        let bytes = if matches!(context, Context::Marked(_)) { start - 1..end } else { start..end };
        Self { unit, offset, bytes, context }
    }

    pub fn name(&self) -> &'u str {
        &self.unit.own().file.text[self.bytes.clone()]
    }

    /// The declarations of the name that it is on.
    pub fn declarations(&self) -> Vec<Declared<'u>> {
        let own = self.unit.own();
        let here = own.outline.symbols.iter().find(|symbol| symbol.place == self.bytes);
        match (&self.context, here) {
            (_, Some(symbol)) if symbol.kind != Kind::Prototype => vec![(own, symbol)],
            (_, Some(prototype)) => self.unit.resolve(self.name(), prototype.scope.start),
            (Context::Code, _) => self.unit.resolve(self.name(), self.bytes.start),
            (Context::Directed, _) => self.unit.resolve(self.name(), usize::MAX),
            (Context::Member(Some(owner)), _) => member(self.unit, owner, self.name()),
            _ => Vec::new(),
        }
    }

    /// The built-in meaning of the word that it is on, whatever the source declares.
    pub fn word(&self) -> Option<&'static Word> {
        match self.context {
            Context::Code => self.unit.word(self.name()),
            Context::Marked(kind) => {
                self.unit.all_words().iter().find(|word| word.kind == kind && word.name == self.name())
            }
            _ => None,
        }
    }
}

/// The context of the word that starts at a byte.
fn context(unit: &Unit, start: usize) -> Context {
    let text = &*unit.own().file.text;
    let before = &text[..start];
    let line = before[line_around(text, start).start..].trim_start_matches([' ', '\t', '\u{feff}']);
    let earlier: Vec<Piece> = pieces(before).collect();
    let code = Code::new(text, earlier.iter().copied().filter(Piece::is_code).collect());
    let last = earlier.last().map(|piece| (piece.kind, piece.text));
    match last {
        Some((Token::LineComment, comment)) => {
            let words = comment[2..].trim_start();
            let is_named =
                |word: &Word| word.kind == vocabulary::Kind::Directive && word.name == words.trim_end();
            if words == "@" {
                Context::Marked(vocabulary::Kind::Directive)
            } else if unit.words().any(is_named) && !matches!(words.trim_end(), "@passes" | "@loop") {
                Context::Directed
            } else {
                Context::Nothing
            }
        }
        Some((Token::OpenComment | Token::Number, _)) => Context::Nothing,
        _ if text[start..].starts_with(|first: char| first.is_ascii_digit()) => Context::Nothing,
        Some((_, "@")) if unit.is_material => Context::Marked(vocabulary::Kind::Declaration),
        Some((_, "#")) if unit.is_material => Context::Nothing,
        _ if line == "#" => Context::Marked(vocabulary::Kind::Preprocessor),
        _ if line.starts_with('#') && line.contains('"') => Context::Nothing,
        _ if code.before(code.tokens.len()) == "." => {
            Context::Member(type_of(unit, &code, code.tokens.len().wrapping_sub(2), MAX_CHAIN))
        }
        _ => Context::Code,
    }
}

fn member<'u>(unit: &'u Unit, owner: &str, name: &str) -> Vec<Declared<'u>> {
    unit.members(owner).into_iter().filter(|(_, symbol)| symbol.name == name).collect()
}

/// The type of the operand whose last token is `last`.
fn type_of(unit: &Unit, code: &Code, last: usize, depth: usize) -> Option<String> {
    let depth = depth.checked_sub(1)?;
    let offset = code.tokens.get(last)?.start;
    let before_bracket = code.partner(last).wrapping_sub(1);
    match code.text(last) {
        "]" => element(&type_of(unit, code, before_bracket, depth)?),
        ")" => {
            let callee = code.is_word(before_bracket).then(|| code.text(before_bracket));
            let result = callee.and_then(|callee| type_of_name(unit, callee, offset, depth));
            // A generic built-in, and a sum in parentheses, mostly have the type of one of their operands.
            let is_generic = |result: &String| result.len() == 1 && unit.members(result).is_empty();
            result.filter(|result| !is_generic(result)).or_else(|| {
                let inside = std::iter::successors(Some(code.partner(last) + 1), |&at| Some(code.after(at)));
                let ends = inside.take_while(|&at| at < last).take(MAX_CHAIN).map(|at| code.after(at) - 1);
                let operands = ends.filter(|&at| !matches!(code.text(at + 1), "." | "(" | "["));
                let types = operands.filter_map(|at| type_of(unit, code, at, depth.min(2)));
                types.max_by_key(|type_name| vector(type_name).map(|(_, size)| size))
            })
        }
        _ if !code.is_word(last) => None,
        name if code.before(last) == "." => {
            let owner = type_of(unit, code, last.wrapping_sub(2), depth)?;
            let declared = member(unit, &owner, name).first().map(|(_, symbol)| symbol.type_name.clone());
            declared.or_else(|| swizzle(&owner, name))
        }
        name => type_of_name(unit, name, offset, depth),
    }
}

/// The type of a variable, of a function's result, or of what a constructor makes.
fn type_of_name(unit: &Unit, name: &str, offset: usize, depth: usize) -> Option<String> {
    if matches!(classify(name), Some((Class::Type, _))) {
        return Some(name.to_owned());
    }
    match unit.resolve(name, offset).first() {
        Some((_, alias)) if alias.kind == Kind::Macro => {
            type_of_name(unit, &alias.type_name, offset, depth.checked_sub(1)?)
        }
        Some((_, symbol)) => {
            // The type may itself be a macro, as in `#define V vec3`.
            let is_alias = |(_, alias): &Declared| alias.kind == Kind::Macro;
            let alias = unit.resolve(&symbol.type_name, offset).into_iter().find(is_alias);
            Some(alias.map_or(*symbol, |(_, alias)| alias).type_name.clone())
        }
        None if unit.is_material && matches!(name, "rotate" | "voronoi") => Some("vec2".to_owned()),
        None => unit.word(name)?.type_name().map(str::to_owned),
    }
}

/// The letter before `vec` in a vector's type, and its size.
fn vector(type_name: &str) -> Option<(&str, usize)> {
    let (prefix, size) = type_name.split_once("vec")?;
    Some((prefix, size.parse().ok()?)).filter(|_| classify(type_name).is_some())
}

/// The type of an element of an array, a column of a matrix, or a component of a vector.
fn element(type_name: &str) -> Option<String> {
    if let Some((inner, _)) = type_name.rsplit_once('[') {
        return Some(inner.to_owned());
    }
    let rows = type_name.strip_prefix("mat").and_then(|size| size.chars().last());
    rows.map(|rows| format!("vec{rows}")).or_else(|| swizzle(type_name, "x"))
}

/// The type of some components of a vector.
pub fn swizzle(type_name: &str, letters: &str) -> Option<String> {
    let (prefix, size) = vector(type_name)?;
    ["xyzw", "rgba", "stpq"].iter().find(|set| letters.chars().all(|letter| set[..size].contains(letter)))?;
    Some(match (prefix, letters.len()) {
        (_, length @ 2..=4) => format!("{prefix}vec{length}"),
        ("", 1) => "float".to_owned(),
        ("i", 1) => "int".to_owned(),
        ("u", 1) => "uint".to_owned(),
        ("b", 1) => "bool".to_owned(),
        _ => return None,
    })
}
