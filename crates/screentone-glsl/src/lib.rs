//! Compiles Shadertoy-style GLSL to a [`Program`](screentone_ir::Program).
//!
//! This crate is internal to Screentone and may change in any release; use the `screentone` crate.
//!
//! ```text
//!            ┌──────────────── front, in a worker ────────────────┐
//! source ──► │ clean ─► preprocess ─► check as ES ─► compile      │ ─► spirv ─► link ─► Shader
//!            └────────────────────────────────────────────────────┘    directives ─┘
//! ```

#![forbid(unsafe_code)]

mod anatomy;
mod directive;
mod fault;
mod front;
pub mod lexer;
mod link;
pub mod names;
mod paths;
mod provided;
pub mod shadertoy;
mod spirv;
mod worker;

use std::path::Path;

use screentone_ir::{Code, Control, Valid};

pub use anatomy::{Anatomy, Entry, Inclusion, Mention};
pub use directive::hash::{Wire, is_hash_line};
pub use directive::{FontName, Text, TextKind};
pub use fault::{Fault, File, Place};
pub use provided::{CHANNELS, Provided, SHADERTOY};
pub use worker::serve_if_asked;

use front::{Included, Job};
use lexer::Kind;

/// The most bytes in a source and its includes together, each file counted once.
pub const MAX_SOURCE_BYTES: usize = 1 << 20;

/// Finds the file at a path that the named file includes, or says why it cannot.
pub type Include<'a> = &'a mut dyn FnMut(&str, &str) -> Result<File, (Code, String)>;

/// How to compile.
pub struct Options<'a> {
    /// The names and values of macros.
    pub defines: &'a [(String, String)],
    /// A program that calls [`serve_if_asked`]. With none, glslang runs in this process with no caps.
    pub worker: Option<&'a Path>,
    /// Where includes come from.
    pub include: Include<'a>,
}

/// A compiled shader.
#[derive(Debug)]
pub struct Shader {
    /// What each pixel does.
    pub program: Valid,
    /// One for each of the program's uniforms.
    pub uniforms: Vec<Uniform>,
    /// One for each of the program's samplers.
    pub samplers: Vec<Sampler>,
    /// The text that is to be baked.
    pub texts: Vec<Text>,
    /// The seconds after which time wraps.
    pub period: Option<f64>,
    /// What its channels read.
    pub wires: Vec<Wire>,
    /// The paths that `@passes` lists.
    pub passes: Vec<(String, Place)>,
    /// How its text is put together.
    pub anatomy: Anatomy,
    /// What may be wrong with it.
    pub warnings: Vec<Fault>,
}

/// Where a uniform's value comes from.
#[derive(Debug)]
pub struct Uniform {
    /// Its name, its type, and what a user may set it to.
    pub control: Control,
    /// What the host gives it, unless it is the shader's own.
    pub provided: Option<Provided>,
}

impl Uniform {
    /// Whether it is the shader's own. One that is left over from a repeated declaration is not.
    pub fn is_control(&self) -> bool {
        self.provided.is_none() && !self.control.name.starts_with(names::OURS)
    }
}

/// A sampler that the shader declares or is given.
#[derive(Clone, Debug)]
pub struct Sampler {
    /// Its name in the source.
    pub name: String,
    /// Its type. Only those that have a [`Shape`](screentone_ir::Shape) can be bound.
    pub kind: &'static str,
    /// Whether any code that can run reads it.
    pub is_read: bool,
    /// Its declaration, or else its first use.
    pub place: Place,
}

impl Sampler {
    /// The type of a two-dimensional image of floats.
    pub const IMAGE: &str = "sampler2D";
}

/// Compiles `files[0]`, and adds the files that it includes. Each [`Fault`] is in one of them.
///
/// # Panics
/// Unless there is just that one file.
pub fn compile(files: &mut Vec<File>, options: Options) -> Result<Shader, Vec<Fault>> {
    assert_eq!(files.len(), 1, "includes are found here");
    let mut bytes = 0;
    let mut count = |text: &str, place: Place| {
        bytes += text.len();
        let message = || {
            format!("the source and its includes are larger than the limit of {} MiB", MAX_SOURCE_BYTES >> 20)
        };
        if bytes > MAX_SOURCE_BYTES { Err(Fault::error(Code::Budget, place, message())) } else { Ok(()) }
    };
    count(&files[0].text, Place::START)?;
    let job = Job { source: files[0].text.to_string(), defines: defines(options.defines)? };
    let mut ask = |path: &str, place: Place| {
        let from = &files.get(place.file).unwrap_or(&files[0]).name;
        let found = (options.include)(path, from)
            .map_err(|(code, message)| Fault::error(code, place.clone(), message))?;
        if let Some(file) = files.iter().position(|known| known.name == found.name) {
            return Ok(Included { file, text: None });
        }
        count(&found.text, place)?;
        let included = Included { file: files.len(), text: Some(found.text.to_string()) };
        files.push(found);
        Ok(included)
    };
    let module = match options.worker {
        Some(program) => worker::run(program, &job, &mut ask),
        None => front::run(job, &mut ask),
    };
    stacker::grow(Valid::STACK_BYTES, || link::link(files, module))
}

/// The last value of each name, checked so that none can be more than a macro.
fn defines(given: &[(String, String)]) -> Result<Vec<(String, String)>, Fault> {
    let mut defines = std::collections::BTreeMap::from([("HW_PERFORMANCE".to_owned(), "1".to_owned())]);
    for (name, value) in given {
        let is_plain = |piece: lexer::Piece| {
            matches!(piece.kind, Kind::Word | Kind::Number | Kind::Symbol)
                || piece.text.trim_matches(' ').is_empty()
        };
        let problem = match lexer::pieces(value).find(|&piece| !is_plain(piece)) {
            _ if !lexer::is_word(name) => format!("{name:?} cannot be the name of a macro"),
            Some(piece) => {
                let advice = piece.text.chars().find_map(lexer::pasted).map(|advice| format!("; {advice}"));
                format!("the macro `{name}` cannot hold {:?}{}", piece.text, advice.unwrap_or_default())
            }
            None => {
                defines.insert(name.clone(), value.clone());
                continue;
            }
        };
        return Err(Fault::error(Code::Input, Place::START, problem));
    }
    Ok(defines.into_iter().collect())
}
