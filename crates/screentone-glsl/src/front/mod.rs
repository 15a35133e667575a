//! From text to SPIR-V. This is the part that runs in the worker, since glslang can crash or not end.

mod anatomy;
mod check;
pub(crate) mod clean;
pub(crate) mod desktop;
mod dialect;
mod explain;
mod generate;
mod glslang;
mod locations;
mod outline;
mod preprocess;
mod rewrite;
mod switches;
#[cfg_attr(not(unix), expect(dead_code, reason = "only a worker that forks builds tables ahead"))]
mod tables;
mod tokens;
mod unit;
mod vertex;

use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use crate::directive::hash::{self, Mark};
use crate::names::Version;
use crate::{Anatomy, Diagnostic, Interface, Place};
use dialect::Dialect;
use explain::Explainer;
use glslang::LoggedError;
pub use locations::Extent;
use locations::Locations;
use outline::Declared;
use preprocess::{Files, Preprocessed};
pub use tables::Tables;
use unit::Unit;

/// glslang recurses once for each term of a sum. The pages are touched only if it needs them.
const STACK_BYTES: usize = 256 << 20;

/// What the worker is asked to compile.
#[derive(Clone, Serialize, Deserialize)]
pub struct Job {
    /// The text of each file that is known so far.
    pub sources: Vec<String>,
    /// The files that make the shader, in order.
    pub order: Vec<usize>,
    /// The one among them that is the author's, and may state the version.
    pub main: usize,
    pub is_vertex: bool,
    pub interface: Interface,
    /// Each name is a word, and each value one line of GLSL.
    pub defines: Vec<(String, String)>,
}

/// The answer to an `#include`.
#[derive(Serialize, Deserialize)]
pub struct Included {
    /// Files are numbered in the order that they are first found.
    pub file: usize,
    /// The file's text, which is sent only that first time.
    pub text: Option<String>,
}

/// Finds the file that the `#include` at a place names.
pub type Ask<'a> = &'a mut dyn FnMut(&str, Place) -> Result<Included, Diagnostic>;

/// What the worker makes of a job: the SPIR-V, and what only the tokens tell of it.
#[derive(Serialize, Deserialize)]
pub struct Module {
    pub words: Vec<u32>,
    pub locations: Box<Locations>,
    /// The global variables in the order of the source, each where it is declared or else first used.
    pub globals: Vec<(String, Place)>,
    pub entry: Place,
    pub origin: desktop::Origin,
    /// The lines such as `#iChannel0` that count, each once.
    pub marks: Vec<Mark>,
    pub anatomy: Box<Anatomy>,
    pub warnings: Vec<Diagnostic>,
}

/// Why a source is not valid in one dialect.
struct Rejection {
    errors: Vec<Diagnostic>,
    /// How many tokens were accepted. The dialect that gets furthest is the one that the author most likely meant.
    reach: usize,
    /// Whether no other dialect is worth a try.
    is_final: bool,
}

impl Rejection {
    /// For an error that is found before the grammar is asked.
    fn early(error: Diagnostic) -> Self {
        Self { errors: vec![error], reach: 0, is_final: false }
    }
}

/// Preprocesses, checks and compiles a job in this process, in the first dialect that it is valid in.
pub fn run(mut job: Job, ask: Ask) -> Result<Module, Vec<Diagnostic>> {
    stacker::grow(STACK_BYTES, || {
        let mut files = Files::new(std::mem::take(&mut job.sources), ask)?;
        let (dialects, warning) = dialect::candidates(files.version(job.main));
        let is_stated = files.version(job.main).is_some() && warning.is_none();
        let mut latest: Option<(Dialect, Result<Preprocessed, Diagnostic>)> = None;
        let mut best: Option<Rejection> = None;
        for dialect in dialects {
            latest.take_if(|(earlier, _)| files.ask_version() && !earlier.has_macros_of(dialect));
            let (_, preprocessed) =
                latest.get_or_insert_with(|| (dialect, files.preprocess(&job.order, &job.defines, dialect)));
            let outcome = match preprocessed {
                Ok(preprocessed) => attempt(&job, &files, preprocessed, dialect),
                Err(error) => Err(Rejection::early(error.clone())),
            };
            let rejection = match outcome {
                Ok(mut module) => {
                    module.warnings.extend(warning);
                    return Ok(module);
                }
                Err(rejection) if rejection.is_final => return Err(rejection.errors),
                Err(rejection) => rejection,
            };
            let is_better = |best: &Rejection| {
                // Desktop GLSL is spared the errors that ES finds in conversions further on.
                let has_fewer =
                    dialect.version == Version::Desktop && rejection.errors.len() < best.errors.len();
                is_stated || rejection.reach > best.reach || (rejection.reach == best.reach && has_fewer)
            };
            if best.as_ref().is_none_or(is_better) {
                best = Some(rejection);
            }
        }
        Err(best.expect("there is a dialect to try").errors)
    })
}

/// Compiles a preprocessed source in one dialect.
fn attempt(
    job: &Job,
    files: &Files,
    preprocessed: &Preprocessed,
    dialect: Dialect,
) -> Result<Module, Rejection> {
    let sources = &files.sources;
    let (mut code, entry_macro) = tokens::split(&preprocessed.text);
    let marks = take_marks(&mut code);
    let wires = hash::read(&marks, |file| Some(sources.get(file)?)).map_err(Rejection::early)?.wires;
    if let Some(error) = code.iter().chain(&entry_macro).find_map(|token| clean::stray(token.text, sources)) {
        return Err(Rejection::early(error));
    }
    let mut origin = desktop::Origin::default();
    let mut warnings = Vec::new();
    if dialect.version == Version::Desktop {
        let simplified = desktop::simplify(code)
            .map_err(|error| Rejection { is_final: true, ..Rejection::early(error) })?;
        code = simplified.code;
        origin = simplified.origin;
        warnings.extend(simplified.warning);
    }
    if job.is_vertex {
        code = vertex::with_plain_outputs(code);
    }

    let mut unit = Unit::new(code, entry_macro, &job.interface, &wires, dialect).map_err(Rejection::early)?;
    let words = match check::compile(&mut unit) {
        Ok(words) => words,
        Err(check::Failure { errors, is_final }) => {
            let explainer = Explainer { unit: &unit, sources, interface: &job.interface };
            return Err(Rejection {
                errors: explainer.explain(&errors),
                reach: reach(&unit, &errors),
                is_final,
            });
        }
    };
    let mut anatomy = Box::new(unit.anatomy(job.defines.clone(), preprocessed.inclusions.clone()));
    // An export can make `__VERSION__` 100, and has no other way to be read as anything but ES 3.00.
    anatomy.is_portable &= matches!(dialect.number, 100 | 300) || !files.ask_version();
    let (words, locations) = locations::extract(words, &unit.tokens);
    let globals = globals(&unit);
    Ok(Module {
        words,
        locations: Box::new(locations),
        globals,
        entry: unit.entry,
        origin,
        marks,
        anatomy,
        warnings,
    })
}

/// Takes out the tokens that stand for lines such as `#iChannel0`, and returns the mark of each once.
fn take_marks(code: &mut Vec<tokens::Token>) -> Vec<Mark> {
    let mut marks = Vec::new();
    let mut seen = FxHashSet::default();
    code.retain(|token| {
        let Some(mark) = hash::mark_of(token.text) else { return true };
        if seen.insert(mark) {
            marks.push(mark);
        }
        false
    });
    marks
}

/// How far glslang got, in a measure that the tokens which dialects add or drop do not change.
fn reach(unit: &Unit, errors: &[LoggedError]) -> usize {
    // glslang finds a literal such as `1.0f` before it parses anything, so that tells nothing of the rest.
    if unit.dialect.version == Version::Es100 && errors[0].reason.contains("for this version") {
        return 0;
    }
    // An error in linking has no token, and comes after them all.
    let first = errors.iter().map(|error| error.token().unwrap_or(usize::MAX)).min().unwrap_or(0);
    let is_written = |token: &&tokens::Token| token.origin.is_some();
    1 + unit.tokens.list.iter().take(first).filter(is_written).count()
}

/// Lists the uniforms and the global variables for [`Module::globals`].
fn globals(unit: &Unit) -> Vec<(String, Place)> {
    let tokens = &unit.tokens;
    let global = |declared: &outline::Declaration| {
        let name = tokens.text(declared.name);
        let first =
            tokens.list[declared.name..].iter().find_map(|token| token.origin.filter(|_| token.text == name));
        let place = match first {
            Some((file, line)) => Place::token(file, line, name, 0),
            None => unit.entry.clone(),
        };
        (name.to_owned(), place)
    };
    unit.declarations
        .iter()
        .filter(|declared| matches!(declared.what, Declared::Uniform | Declared::Global))
        .map(global)
        .collect()
}
