//! From text to SPIR-V. This is the part that runs in the worker, since glslang can crash or not end.

mod anatomy;
mod check;
pub(crate) mod clean;
mod explain;
mod glslang;
mod outline;
mod preprocess;
mod rewrite;
mod switches;
mod tokens;
mod unit;

use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use crate::directive::hash::{self, Mark};
use crate::{Anatomy, Fault, Place};
use explain::Explainer;
use outline::Declared;
use unit::Unit;

const ONLY_ES: &str = "only GLSL ES 3.00 and 1.00 are supported";
/// glslang recurses once for each term of a sum. The pages are touched only if it needs them.
const STACK_BYTES: usize = 256 << 20;

#[derive(Serialize, Deserialize)]
pub struct Job {
    pub source: String,
    /// Each name is a word, and each value one line of GLSL.
    pub defines: Vec<(String, String)>,
}

#[derive(Serialize, Deserialize)]
pub struct Included {
    /// Files are numbered in the order that they are first found.
    pub file: usize,
    /// Given only that first time.
    pub text: Option<String>,
}

/// Finds the file that the `#include` at a place names.
pub type Ask<'a> = &'a mut dyn FnMut(&str, Place) -> Result<Included, Fault>;

#[derive(Serialize, Deserialize)]
pub struct Module {
    pub words: Vec<u32>,
    /// The global variables in the order of the source, each where it is declared or else first used.
    pub globals: Vec<(String, Place)>,
    pub entry: Place,
    /// The lines such as `#iChannel0` that count, each once.
    pub marks: Vec<Mark>,
    pub anatomy: Box<Anatomy>,
    pub warnings: Vec<Fault>,
}

pub fn run(job: Job, ask: Ask) -> Result<Module, Vec<Fault>> {
    stacker::grow(STACK_BYTES, || {
        let defines = job.defines.clone();
        let preprocess::Preprocessed { text, sources, version, inclusions, warnings } =
            preprocess::preprocess(job, ask)?;
        let (mut code, entry_macro) = tokens::split(&text);
        let mut marks = Vec::new();
        let mut seen = FxHashSet::default();
        code.retain(|token| {
            hash::mark_of(token.text)
                .inspect(|&mark| marks.extend(seen.insert(mark).then_some(mark)))
                .is_none()
        });
        let wires = hash::read(&marks, |file| Some(sources.get(file)?))?.wires;
        if let Some(fault) =
            code.iter().chain(&entry_macro).find_map(|token| clean::stray(token.text, &sources))
        {
            return Err(fault.into());
        }
        let mut unit = Unit::new(code, entry_macro, &wires)?;
        let compiled = check::check(&mut unit, version)
            .and_then(|version| Ok((version, glslang::compile(&unit.text_to_compile(version))?)));
        match compiled {
            Ok((read_as, words)) => {
                let anatomy = Box::new(unit.anatomy([version, Some(read_as)], defines, inclusions));
                Ok(Module { words, globals: globals(&unit), entry: unit.entry, marks, anatomy, warnings })
            }
            Err(complaints) => {
                let faults = Explainer { unit: &unit, sources: &sources }.explain(&complaints);
                Err(faults.into_iter().map(|fault| fault.hints(warnings.first().map(|_| ONLY_ES))).collect())
            }
        }
    })
}

fn globals(unit: &Unit) -> Vec<(String, Place)> {
    let tokens = &unit.tokens;
    let global = |declared: &outline::Declaration| {
        let name = tokens.text(declared.name);
        let first =
            tokens.list[declared.name..].iter().find_map(|token| token.origin.filter(|_| token.text == name));
        (
            name.to_owned(),
            first.map_or_else(|| unit.entry.clone(), |(file, line)| Place::token(file, line, name, 0)),
        )
    };
    unit.declarations
        .iter()
        .filter(|declared| matches!(declared.what, Declared::Uniform | Declared::Global))
        .map(global)
        .collect()
}
