//! What the hosts of GLSL share: compiling passes, wiring their channels, and putting them in order.
//!
//! A host describes its passes as [`PassSource`]s, and [`load`] makes a project of them.

#[cfg(feature = "text")]
mod atlas;
mod channels;
mod controls;
mod generated;
mod link;
mod locations;
mod media;
mod pass;
mod showing;
mod source;
pub mod unit_tests;
mod unset;

use std::sync::Arc;

use screentone_glsl::{self as compiler, Anatomy, File, Place};
use screentone_ir::Valid;

use crate::hosts::{self, Survey, vscode};
use crate::{Diagnostic, Error, Files, Options, Project, text};
#[cfg(feature = "text")]
pub use atlas::Directive;
pub use generated::Generated;
pub use link::{MAX_DRAWS, MAX_PASSES, load};
pub use media::flipped;
pub(crate) use media::too_many_texels;
pub(crate) use showing::showing;
pub use source::{Input, PassSource, Wire, host_text};

/// The text of one compiled pass, which exports rewrite and run-time errors point into.
#[derive(Debug)]
pub struct Unit {
    /// Its code, then its preludes, what its host adds, and the files that all those include.
    pub files: Vec<File>,
    /// How they are put together.
    pub anatomy: Anatomy,
    /// The names of the uniforms and samplers that it may use with no declaration, since a host declares them.
    pub given: Vec<String>,
    /// What draws its inks, if it has an output for those.
    pub(crate) separation: Option<Separation>,
    /// Where each location of its program is.
    places: Vec<Place>,
    /// What surrounds each.
    extents: Vec<compiler::Extent>,
}

/// The two programs of a pass that has an output named `cmyk`. They have the same uniforms and samplers.
#[derive(Debug)]
pub(crate) struct Separation {
    pub colour: Arc<Valid>,
    pub inks: Arc<Valid>,
}

/// Loads a plain file, with the passes that it names.
pub(crate) fn load_file(
    name: &str,
    source: &str,
    files: &mut dyn Files,
    options: &Options,
) -> Result<Project, Error> {
    text::validate_size(name, source.len(), compiler::MAX_SOURCE_BYTES)?;
    let code = File { name: name.to_owned(), text: source.into() };
    let host = options.host.as_deref().map(hosts::named).transpose()?;
    let described = describe(code, host, files)?;
    match &options.tests {
        Some(tests) => unit_tests::load(&described, tests, files, options),
        None => load(described, files, options),
    }
}

/// Makes the passes of a plain file, as its host would run it. The last is the file's own. The fuzzers call it.
#[doc(hidden)]
pub fn describe(
    code: File,
    host: Option<&'static hosts::Host>,
    files: &mut dyn Files,
) -> Result<Vec<PassSource>, Error> {
    let survey = Survey::new(&code);
    let host = host.unwrap_or_else(|| hosts::recognise(&survey));
    let mut pass = PassSource { host, ..PassSource::new(code.clone()) };
    if hosts::COMMON.iter().all(|common| common.name != host.name) {
        let defines = host.defines.iter().filter(|(name, _)| !survey.declares(name));
        pass.defines.extend(defines.map(|&(name, value)| (name.to_owned(), value.to_owned())));
    }
    let needed = vscode::extend(&mut pass, &survey);
    Ok(needed.into_iter().chain((host.describe)(pass, &survey, files)?).collect())
}

/// Finds the place of a compiler's diagnostic in the files of its pass.
fn locate(diagnostic: compiler::Diagnostic, files: &[File]) -> Diagnostic {
    let (file, located) = diagnostic.locate(files);
    Diagnostic::new(&file.name, &file.text, located)
}

/// The error of a pass that is refused for these reasons.
pub(crate) fn to_error(diagnostics: impl IntoIterator<Item = compiler::Diagnostic>, files: &[File]) -> Error {
    Error::diagnosed(diagnostics.into_iter().map(|diagnostic| locate(diagnostic, files)).collect())
}

/// Shows an error about a file at the place that names the file.
fn at(place: &Place, error: &Error) -> compiler::Diagnostic {
    compiler::Diagnostic::error(error.kind().diagnostic_code(), place.clone(), error.to_string())
}
