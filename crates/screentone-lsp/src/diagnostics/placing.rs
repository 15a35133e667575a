//! Turning what the compilers say into the protocol's diagnostics, each in the file that the editor shows.

use std::ops::Range;
use std::path::Path;

use gen_lsp_types::{self as lsp, DiagnosticRelatedInformation, DiagnosticSeverity, Location};
use screentone::{Diagnostic, Severity};
use screentone_glsl::File;

use super::library::STAND_IN_ENTRY;
use super::{Outcome, Report, Reporter, plain};
use crate::outline::Outline;
use crate::workspace::{Document, Form, identity};
use crate::{export, position};

/// Following a path reads every source that it leads to, so only this many are followed.
const MAX_LINKS: usize = 64;

impl Reporter<'_> {
    /// Puts each diagnostic in its file. An error in another is also shown where the document names that file.
    pub(super) fn place(&self, document: &Document, outcome: &Outcome) -> Report {
        let main = &outcome.main;
        let mut findings = Vec::new();
        let mut is_pointed_to = identity(&main.name) != document.identity;
        for diagnostic in &outcome.diagnostics {
            let location = self.locate(main, diagnostic, diagnostic.byte_range());
            if location.uri != document.uri && diagnostic.severity() == Severity::Error && !is_pointed_to {
                findings.push((document.uri.clone(), self.pointer(main, diagnostic, &location)));
                is_pointed_to = true;
            }
            findings.push((location.uri, self.convert(main, diagnostic, location.range)));
        }
        if let Some(failure) = &outcome.failure {
            let location = self.workspace.locate(&main.name, &main.text, place_of_failure(main));
            findings
                .push((location.uri, plain(location.range, DiagnosticSeverity::Error, failure.to_string())));
        }
        Report { findings, read: outcome.read.clone(), awaits_includer: false }
    }

    fn convert(&self, main: &File, diagnostic: &Diagnostic, range: lsp::Range) -> lsp::Diagnostic {
        let mut lines = vec![diagnostic.message().to_owned()];
        let mut related = Vec::new();
        for label in diagnostic.labels() {
            if label.byte_range() == diagnostic.byte_range() {
                lines.push(label.text().to_owned());
            } else {
                let location = self.locate(main, diagnostic, label.byte_range());
                related.push(DiagnosticRelatedInformation { location, message: label.text().to_owned() });
            }
        }
        lines.extend(diagnostic.hints().iter().map(|hint| format!("hint: {hint}")));
        let is_error = diagnostic.severity() == Severity::Error;
        let severity = if is_error { DiagnosticSeverity::Error } else { DiagnosticSeverity::Warning };
        lsp::Diagnostic {
            code: Some(lsp::Code::String(diagnostic.code().to_owned())),
            related_information: Some(related).filter(|related| !related.is_empty()),
            ..plain(range, severity, lines.join("\n"))
        }
    }

    /// Where some bytes of a diagnostic's source are. What is in no file, as a host's own text is, goes to the top.
    fn locate(&self, main: &File, diagnostic: &Diagnostic, bytes: Range<usize>) -> Location {
        let name = diagnostic.file();
        if name == main.name || self.workspace.document_of(name).is_some() || Path::new(name).is_file() {
            // A stand-in entry is no part of the document.
            let text = diagnostic.source().strip_suffix(STAND_IN_ENTRY).unwrap_or(diagnostic.source());
            return self.workspace.locate(name, text, bytes);
        }
        let tabs = if Form::of(main) == Form::Json { export::tabs(&main.text) } else { Vec::new() };
        let tab = tabs.iter().find(|tab| tab.code == diagnostic.source());
        self.workspace.locate(&main.name, &main.text, tab.map_or(0..0, |tab| tab.outward(bytes)))
    }

    /// An error for the main source, on the path that leads to another file's.
    fn pointer(&self, main: &File, diagnostic: &Diagnostic, location: &Location) -> lsp::Diagnostic {
        let wanted = identity(diagnostic.file());
        let links = Outline::of_glsl(&main.text).links;
        let link = self.workspace.with_files(main, |files, _| {
            let sources = links.iter().filter(|link| link.is_source());
            sources.take(MAX_LINKS).find(|link| files.leads_to(&link.path, &main.name, &wanted))
        });
        let range = position::range(&main.text, link.map_or(0..0, |link| link.place.clone()));
        let file_name = wanted.file_name().unwrap_or_default().to_string_lossy();
        let message = format!("in `{file_name}`, line {}: {}", diagnostic.line(), diagnostic.message());
        let related =
            DiagnosticRelatedInformation { location: location.clone(), message: "the error is here".into() };
        lsp::Diagnostic {
            related_information: Some(vec![related]),
            ..plain(range, DiagnosticSeverity::Error, message)
        }
    }
}

/// The slip in JSON that does not parse, or else the top of the file.
fn place_of_failure(main: &File) -> Range<usize> {
    let json = main.text.trim_start_matches('\u{feff}');
    let is_json = Form::of(main) == Form::Json;
    let Some(error) = is_json.then(|| serde_json::from_str::<serde::de::IgnoredAny>(json).err()).flatten()
    else {
        return 0..0;
    };
    let line_start: usize =
        json.split_inclusive('\n').take(error.line().saturating_sub(1)).map(str::len).sum();
    let offset = main.text.len() - json.len() + line_start + error.column().saturating_sub(1);
    offset..offset + 1
}
