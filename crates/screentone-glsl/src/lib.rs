//! Compiles one GLSL fragment shader to a [`Program`](screentone_ir::Program). Its caller says what the host declares.
//!
//! This crate is internal to Screentone and may change in any release; use the `screentone` crate.
//!
//! ```text
//!            ┌──────────────── front, in a worker ────────────────┐
//! source ──► │ clean ─► preprocess ─► check ─► compile            │ ─► spirv ─► link ─► Shader
//!            └────────────────────────────────────────────────────┘    directives ─┘
//! ```

mod anatomy;
mod conventions;
mod diagnostic;
mod directive;
mod front;
#[doc(hidden)]
pub mod fuzzing;
pub mod lexer;
mod link;
pub mod names;
mod paths;
mod spirv;
mod worker;

use screentone_ir::{Code, Control, Valid};
use serde::{Deserialize, Serialize};

pub use anatomy::{Anatomy, Entry, Inclusion, Mention};
pub use conventions::{Conventions, Reading, Varying};
pub use diagnostic::{Diagnostic, File, Place};
pub use directive::hash::{WIRABLE, Wire, is_hash_line};
pub use directive::{FontName, Text, TextAlign, TextKind, TextOptions, TextValign, directed_uniforms};
pub use front::Extent;
pub use paths::{NamedSources, named_paths, named_sources};
pub use worker::Worker;

use front::{Included, Job, Module};
use lexer::Kind;

/// The most bytes in a source and its includes together, each file counted once.
pub const MAX_SOURCE_BYTES: usize = 1 << 20;

/// Finds the file at a path that the named file includes, or says why it cannot.
pub type Include<'a> = &'a mut dyn FnMut(&str, &str) -> Result<File, (Code, String)>;

/// How to compile.
pub struct Options<'a> {
    /// The names and values of macros.
    pub defines: &'a [(String, String)],
    /// The uniforms and samplers of the host.
    pub interface: Interface,
    /// What else the host does.
    pub conventions: Conventions,
    /// Where glslang runs.
    pub worker: &'a Worker,
    /// Where includes come from.
    pub include: Include<'a>,
}

/// The uniforms and samplers that a host offers to a shader.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Interface {
    /// Each of these is declared for a shader that uses its name and does not declare it first.
    pub implicit: Vec<Declaration>,
    /// A shader must declare these itself, and is told how if it forgets.
    pub explicit: Vec<Declaration>,
    /// These are declared even if they are never used: a sampler's size can be read, and an input can be set.
    pub wired: Vec<Declaration>,
}

/// The name and the type of a uniform.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Declaration {
    /// Its name.
    pub name: String,
    /// Its type, as GLSL spells it.
    pub type_name: String,
}

/// A compiled shader.
#[derive(Debug)]
pub struct Shader {
    /// What each pixel does.
    pub program: Valid,
    /// The same with the output `vec4 cmyk` as its colour, if it has that and no other output was asked for.
    pub inks: Option<Valid>,
    /// Where each of the program's [`Location`](screentone_ir::Location)s is. Each place is one token. That of a
    /// loop is its `for` or its `while`, and that of an operation may be its last operand.
    pub places: Vec<Place>,
    /// What surrounds each location.
    pub extents: Vec<Extent>,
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
    pub warnings: Vec<Diagnostic>,
}

/// A uniform that the shader declares or is given.
#[derive(Clone, Debug)]
pub struct Uniform {
    /// Its name, its type, and what a user may set it to.
    pub control: Control,
    /// Whether a directive or an initialiser describes it. It is then the author's own, whatever its name.
    pub is_own: bool,
    /// Its declaration, or else its first use.
    pub place: Place,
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
    /// How its lookups were written.
    pub reading: Reading,
    /// Its declaration, or else its first use.
    pub place: Place,
}

impl Sampler {
    /// The type of a two-dimensional image of floats.
    pub const IMAGE: &str = "sampler2D";
    /// The type of a one-dimensional image, which is the middle row of a flat one.
    pub const LINE: &str = "sampler1D";
    /// The type of an image whose coordinates count texels.
    pub const RECTANGLE: &str = "sampler2DRect";

    /// Whether it is a cube whose faces lie side by side in a flat buffer.
    pub fn reads_faces(&self) -> bool {
        self.kind == screentone_ir::Shape::Cube.sampler_type() && self.reading.buffer.is_some()
    }
}

/// Compiles `files[0]`, after the other files in order. It adds the files of the conventions, and then those that are
/// included. Each [`Diagnostic`] is in one of them.
pub fn compile(files: &mut Vec<File>, options: Options) -> Result<Shader, Vec<Diagnostic>> {
    let Options { defines, interface, conventions, worker, include } = options;
    let preludes = files.len() - 1;
    let epilogue = conventions.epilogue.as_ref().map(|_| files.len());
    let order = (1..=preludes).chain([0]).chain(epilogue).collect();
    files.extend(conventions.epilogue.clone());
    let vertex_order: Vec<usize> = (files.len()..files.len() + conventions.vertex.len()).collect();
    files.extend(conventions.vertex.clone());

    let job =
        Job { sources: Vec::new(), order, main: 0, is_vertex: false, defines: checked(defines)?, interface };
    let vertex_job = vertex_order.last().map(|&main| Job {
        order: vertex_order.clone(),
        main,
        is_vertex: true,
        ..job.clone()
    });
    let modules = run(job, files, worker, include).and_then(|mut module| {
        module.anatomy.preludes = preludes;
        module.anatomy.epilogue = epilogue;
        Ok((module, vertex_job.map(|job| run(job, files, worker, include)).transpose()?))
    });
    stacker::grow(Valid::STACK_BYTES, || link::link(files, modules, conventions))
}

/// Has the worker do a job with these files, and adds those that it includes.
fn run(
    job: Job,
    files: &mut Vec<File>,
    worker: &Worker,
    include: Include,
) -> Result<Module, Vec<Diagnostic>> {
    let mut bytes = 0;
    let mut count = |text: &str, place: Place| {
        bytes += text.len();
        if bytes <= MAX_SOURCE_BYTES {
            return Ok(());
        }
        let limit = MAX_SOURCE_BYTES >> 20;
        let message = format!("the source and its includes are larger than the limit of {limit} MiB");
        Err(Diagnostic::error(Code::Budget, place, message))
    };
    for file in &*files {
        count(&file.text, Place::START)?;
    }
    let sources = files.iter().map(|file| file.text.to_string()).collect();
    let mut ask = |path: &str, place: Place| {
        let from = &files.get(place.file).unwrap_or(&files[0]).name;
        let found =
            include(path, from).map_err(|(code, message)| Diagnostic::error(code, place.clone(), message))?;
        if let Some(file) = files.iter().position(|known| known.name == found.name) {
            return Ok(Included { file, text: None });
        }
        count(&found.text, place)?;
        let included = Included { file: files.len(), text: Some(found.text.to_string()) };
        files.push(found);
        Ok(included)
    };
    worker.run(Job { sources, ..job }, &mut ask)
}

/// Keeps the last value of each name, and checks that none can be more than a macro.
fn checked(given: &[(String, String)]) -> Result<Vec<(String, String)>, Diagnostic> {
    let mut defines = std::collections::BTreeMap::new();
    for (name, value) in given {
        let is_plain = |piece: lexer::Piece| {
            matches!(piece.kind, Kind::Word | Kind::Number | Kind::Symbol)
                || piece.text.trim_matches(' ').is_empty()
        };
        let refuse = |message: String| Diagnostic::error(Code::Input, Place::START, message);
        if !lexer::is_word(name) {
            return Err(refuse(format!("{name:?} cannot be the name of a macro")));
        }
        if let Some(piece) = lexer::pieces(value).find(|&piece| !is_plain(piece)) {
            let hint = piece.text.chars().find_map(lexer::pasted).map(|hint| format!("; {hint}"));
            return Err(refuse(format!(
                "the macro `{name}` cannot hold {:?}{}",
                piece.text,
                hint.unwrap_or_default()
            )));
        }
        defines.insert(name.clone(), value.clone());
    }
    Ok(defines.into_iter().collect())
}
