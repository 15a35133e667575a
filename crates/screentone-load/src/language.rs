//! The languages that a shader can be written in.

use std::fmt;
use std::path::Path;

use serde::Serialize;

/// The language of a shader. It displays as `check --json` names it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Language {
    /// The bounded material language.
    Material,
    /// GLSL, of any version and for any host.
    Glsl,
}

impl Language {
    /// The language that a file's ending gives it, in any letter case. JSON may hold either, and gives none.
    pub fn of_file(path: impl AsRef<Path>) -> Option<Self> {
        match crate::text::ending(&path.as_ref().to_string_lossy()).as_str() {
            "tone" => Some(Self::Material),
            "glsl" | "frag" | "fs" => Some(Self::Glsl),
            _ => None,
        }
    }
}

impl fmt::Display for Language {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Material => "material",
            Self::Glsl => "glsl",
        })
    }
}
