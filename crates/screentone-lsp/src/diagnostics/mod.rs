//! Compiling a document as a render would, on its own or as part of a shader.

mod library;
mod placing;

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;
use std::rc::Rc;

use gen_lsp_types::{self as lsp, DiagnosticSeverity, Uri};
use screentone::{Diagnostic, Error, Severity};
use screentone_glsl::{File, MAX_SOURCE_BYTES};

use crate::includer::{has_entry, is_other_stage};
use crate::unit::Unit;
use crate::workspace::{Document, Form, Workspace, identity};

/// What was found for one document, in it and in the files that it is compiled with.
#[derive(Clone, Debug, Default)]
pub struct Report {
    pub findings: Vec<(Uri, lsp::Diagnostic)>,
    /// The identities of the sources that were read.
    pub read: HashSet<PathBuf>,
    /// Whether any edit may change it, by including the document.
    pub awaits_includer: bool,
}

/// What the compilers say of one shader.
struct Outcome {
    main: File,
    diagnostics: Vec<Diagnostic>,
    /// An error that has no place.
    failure: Option<Error>,
    read: HashSet<PathBuf>,
}

impl Outcome {
    fn is_refused(&self) -> bool {
        self.failure.is_some() || self.diagnostics.iter().any(|found| found.severity() == Severity::Error)
    }
}

/// Reports on the documents of one state of the workspace. A shader that several are part of is compiled once.
pub struct Reporter<'w> {
    workspace: &'w Workspace,
    compiled: HashMap<String, Rc<Outcome>>,
}

impl<'w> Reporter<'w> {
    pub fn new(workspace: &'w Workspace) -> Self {
        Self { workspace, compiled: HashMap::new() }
    }

    pub fn report(&mut self, document: &Document) -> Report {
        let file = &document.file;
        let is_blank = file.text.trim_start_matches('\u{feff}').trim().is_empty();
        let outcome = match Form::of(file) {
            _ if is_blank => None,
            // An editor that sends Shadertoy's exports sends all its other JSON too.
            Form::Json if !["\"renderpass\"", "\"shaderId\""].iter().any(|key| file.text.contains(key)) => {
                None
            }
            Form::Glsl if is_other_stage(file) => {
                self.workspace.fragment_for(file).map(|main| self.compile(&main))
            }
            Form::Glsl if file.text.len() <= MAX_SOURCE_BYTES => return self.report_glsl(document),
            _ => Some(self.compile(file)),
        };
        let unchecked = || Report { awaits_includer: true, ..Report::default() };
        outcome.map_or_else(unchecked, |outcome| self.place(document, &outcome))
    }

    fn report_glsl(&mut self, document: &Document) -> Report {
        let file = &document.file;
        let unit = Unit::of_glsl(self.workspace, file, file);
        let is_shader = unit.sources.iter().any(|source| source.is_written() && has_entry(&source.file));
        let alone = is_shader.then(|| self.compile(file));
        if let Some(outcome) = alone.as_ref().filter(|outcome| !outcome.is_refused()) {
            // Passes share their uniforms, so the shader that reads this one may give the default that it lacks.
            let lacks_default = outcome.diagnostics.iter().any(|found| found.unset_uniform().is_some());
            let reader = lacks_default.then(|| self.workspace.reader_of(file)).flatten();
            let whole = reader.map(|main| self.compile(&main)).filter(|whole| !whole.is_refused());
            let report = self.place(document, whole.as_ref().unwrap_or(outcome));
            return Report { awaits_includer: lacks_default, ..report };
        }
        // An includer may stop before it comes to the file, or leave it out by an `#if`, and then tells nothing of it.
        let as_part = self.workspace.includer_of(file).map(|main| self.compile(&main));
        match as_part.filter(|outcome| outcome.read.contains(&document.identity)).or(alone) {
            Some(outcome) => {
                Report { awaits_includer: outcome.is_refused(), ..self.place(document, &outcome) }
            }
            None => self.report_library(document, &unit),
        }
    }

    fn compile(&mut self, main: &File) -> Rc<Outcome> {
        self.compiled.entry(main.name.clone()).or_insert_with(|| Rc::new(load(self.workspace, main))).clone()
    }
}

/// A diagnostic that is only a message.
pub fn plain(range: lsp::Range, severity: DiagnosticSeverity, message: String) -> lsp::Diagnostic {
    lsp::Diagnostic {
        range,
        severity: Some(severity),
        source: Some("screentone".to_owned()),
        message: lsp::Message::String(message),
        ..Default::default()
    }
}

fn load(workspace: &Workspace, main: &File) -> Outcome {
    workspace.with_files(main, |files, options| {
        let (mut diagnostics, failure) = match screentone_load::load(&main.name, &main.text, files, options) {
            Ok(project) => (project.warnings(), None),
            Err(error) if error.diagnostics().is_empty() => (Vec::new(), Some(error)),
            Err(error) => (error.diagnostics().to_vec(), None),
        };
        diagnostics.retain(|diagnostic| !awaits_input(diagnostic));
        let read = files.sources.iter().chain([&main.name]).map(identity).collect();
        Outcome { main: main.clone(), diagnostics, failure, read }
    })
}

/// Whether a warning only says that a picture or a sound is still to be given, which no edit would mend.
fn awaits_input(diagnostic: &Diagnostic) -> bool {
    let asks_for_input = diagnostic.hints().iter().any(|hint| hint.starts_with("`-i FILE`"));
    diagnostic.severity() == Severity::Warning && (asks_for_input || diagnostic.is_about_unbound_sampler())
}
