//! The builtins that are written in the language itself, so that one text serves the checker and every engine.

use std::sync::LazyLock;

use super::lexer::{Lexed, tokenize};
use super::{Function, Parser};
use crate::Profile;
use crate::syntax::Declaration;

const SOURCE: &str = include_str!("prelude.tone");
/// The prelude's functions that a material may call. The rest are their helpers.
pub const PUBLIC: &[&str] = &["rotate", "hash", "noise", "fbm", "voronoi", "mix_oklab"];
/// More of those, whose names a source may take for its own functions.
pub const OPEN: &[&str] = &["cross", "voronoi_id", "voronoi_point"];

static LEXED: LazyLock<Lexed<'static>> =
    LazyLock::new(|| tokenize(SOURCE, Profile::Extended).expect("the prelude is valid"));

/// The compiled prelude.
pub(super) struct Prelude {
    pub functions: Vec<Function<'static>>,
    declarations: Vec<Declaration>,
}

pub(super) static PRELUDE: LazyLock<Prelude> = LazyLock::new(|| {
    let mut parser = Parser { is_prelude: true, ..Parser::new(SOURCE, &LEXED) };
    if let Err(error) = parser.program() {
        unreachable!("the prelude is valid: {:?}", error.diagnostic);
    }
    Prelude { functions: parser.functions, declarations: parser.outline }
});

/// Returns the functions behind the builtins that engines lack. Each comes after the functions that it calls.
pub fn prelude() -> &'static [Declaration] {
    &PRELUDE.declarations
}
