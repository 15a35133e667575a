//! The versions of GLSL that a source may be in.

use screentone_ir::Code;

use crate::names::Version;
use crate::{Diagnostic, Place};

const DESKTOP_NUMBERS: [u32; 13] = [110, 120, 130, 140, 150, 330, 400, 410, 420, 430, 440, 450, 460];

/// One way to read a source.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Dialect {
    /// The grammar and the built-in functions that it is compiled with.
    pub version: Version,
    /// What `__VERSION__` is.
    pub number: u32,
    /// Whether `GL_ES` is defined.
    pub is_es: bool,
}

impl Dialect {
    const ES_100: Self = Self { version: Version::Es100, number: 100, is_es: true };
    const ES_300: Self = Self { version: Version::Es300, number: 300, is_es: true };
    const DESKTOP: Self = Self { version: Version::Desktop, number: 460, is_es: false };

    /// Whether a preprocessor makes the same of any source in both.
    pub fn has_macros_of(self, other: Self) -> bool {
        self.number == other.number && self.is_es == other.is_es
    }
}

/// The dialects to try in turn, given a source's `#version` line. There is a warning if that names no real version.
pub fn candidates(stated: Option<&(String, Place)>) -> (Vec<Dialect>, Option<Diagnostic>) {
    let any = vec![Dialect::ES_300, Dialect::ES_100, Dialect::DESKTOP];
    let Some((number, place)) = stated else { return (any, None) };
    // Most sources of a later version are valid ES 3.00 too, which compiles sooner and can be exported as it is.
    let later = |number, is_es| {
        [Version::Es300, Version::Desktop].map(|version| Dialect { version, number, is_es }).into()
    };
    match number.parse() {
        Ok(100) => (vec![Dialect::ES_100], None),
        Ok(300) => (vec![Dialect::ES_300], None),
        Ok(number @ (310 | 320)) => (later(number, true), None),
        Ok(number) if DESKTOP_NUMBERS.contains(&number) => (later(number, false), None),
        _ => {
            let message = format!("GLSL has no version {number}, so this line is ignored");
            (any, Some(Diagnostic::warning(Code::Input, place.clone(), message)))
        }
    }
}
