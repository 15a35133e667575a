//! The builtins that are written in the language itself, so that one text serves the checker and every engine.

use std::sync::LazyLock;

use super::lexer::{Lexed, tokenize};
use super::{Function, Parser};
use crate::Profile;
use crate::syntax::Declaration;

const SOURCE: &str = include_str!("prelude.tone");
/// Those that a material may call.
pub const PUBLIC: [&str; 6] = ["rotate", "hash", "noise", "fbm", "voronoi", "mix_oklab"];

static LEXED: LazyLock<Lexed<'static>> =
    LazyLock::new(|| tokenize(SOURCE, Profile::Extended).expect("the prelude is valid"));

pub(super) static PRELUDE: LazyLock<(Vec<Function<'static>>, Vec<Declaration>)> = LazyLock::new(|| {
    let mut parser = Parser { is_prelude: true, ..Parser::new(SOURCE, &LEXED) };
    if let Err(fault) = parser.program() {
        unreachable!("the prelude is valid: {:?}", fault.diagnostic);
    }
    (parser.functions, parser.outline)
});

/// The functions behind the builtins that no engine has, each after those that it calls.
pub fn prelude() -> &'static [Declaration] {
    &PRELUDE.1
}
