//! What compiling finds out about a shader's text, for those who rewrite that text for another host.

use serde::{Deserialize, Serialize};

/// The facts that cannot be had without the preprocessor or the types.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Anatomy {
    /// Whether it was read as GLSL ES 1.00.
    pub is_es100: bool,
    /// Whether it compiled only as desktop GLSL.
    pub needs_desktop: bool,
    /// What `__VERSION__` was.
    pub version: u32,
    /// Whether its text means the same to WebGL. It does not if it needs desktop GLSL, or something that its host
    /// does for it outside the text.
    pub is_portable: bool,
    /// What a pixel runs.
    pub entry: Entry,
    /// The macros that are defined before the source.
    pub defines: Vec<(String, String)>,
    /// How many files come before the source. They follow it in the list of files.
    pub preludes: usize,
    /// The file that comes after the source, if any.
    pub epilogue: Option<usize>,
    /// Each `#include` that was obeyed, in order.
    pub inclusions: Vec<Inclusion>,
    /// The names of its own functions.
    pub functions: Vec<String>,
    /// The names of its global variables, other than uniforms.
    pub globals: Vec<String>,
    /// The global variables whose initialisers are not constant, in order.
    pub late_globals: Vec<Mention>,
    /// The calls that go to a built-in function although the shader has a function of that name.
    pub built_in_calls: Vec<Mention>,
    /// The inputs that are given the place in the picture, from 0 to 1.
    pub coordinates: Vec<String>,
    /// The name and the type of the shader's own `out` variable that holds the colour.
    pub output: Option<(String, String)>,
    /// The name or the location of each output that it writes a picture to.
    pub pictures: Vec<String>,
}

/// The kinds of entry.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Entry {
    /// `void main()`.
    Main,
    /// The function `mainImage`. `is_plain` holds if its parameters are qualified as Shadertoy declares them.
    Function {
        #[allow(missing_docs)]
        is_plain: bool,
    },
    /// A macro named `mainImage`.
    Macro,
}

/// One `#include`, on one occasion.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Inclusion {
    /// The file that has the line.
    pub from: usize,
    /// The byte at which its path opens.
    pub start: usize,
    /// How deeply the line is nested in includes. It is 1 in the main file.
    pub depth: usize,
    /// The file that it brought in, or `None` if `#pragma once` kept that out.
    pub file: Option<usize>,
}

/// A word of the preprocessed text. The source has it at the same place, unless it came from a macro.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[allow(missing_docs)]
pub struct Mention {
    pub file: usize,
    /// Lines count from 1.
    pub line: usize,
    pub word: String,
    /// How many times the line has the word before this.
    pub earlier: usize,
}
