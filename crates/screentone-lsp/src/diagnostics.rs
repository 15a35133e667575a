//! Compiling a document as a render would, and placing what the compilers say.

use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use gen_lsp_types::{self as lsp, DiagnosticRelatedInformation, DiagnosticSeverity, Location, Uri};
use screentone::{Diagnostic, Error, Severity};
use screentone_glsl::lexer::{self, pieces};
use screentone_glsl::{File, MAX_SOURCE_BYTES};

use crate::cursor::{Context, Cursor};
use crate::export;
use crate::includer::{has_entry, is_other_stage};
use crate::outline::{Kind, Outline};
use crate::position::{self, line_around};
use crate::unit::Unit;
use crate::vocabulary;
use crate::workspace::{Document, Form, Workspace, identity};

/// It is put after a file that no shader includes, so that the compiler has somewhere to start.
const STAND_IN_ENTRY: &str = "\n\nvoid mainImage(out vec4 screentone_out, in vec2 screentone_at) {}\n";
/// Each name on a line costs a pass over the text, so only this many are asked about.
const MAX_NAMES: usize = 64;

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

    /// Checks a file that has no entry and no includer, as far as it stands alone.
    fn report_library(&self, document: &Document, unit: &Unit) -> Report {
        let file = &document.file;
        let text = format!("{}{STAND_IN_ENTRY}", file.text);
        let mut outcome = load(self.workspace, &File { name: file.name.clone(), text: text.into() });
        outcome.diagnostics.retain(|found| found.severity() == Severity::Error);
        let foreign = outcome.diagnostics.iter().enumerate().find_map(|(index, found)| {
            let start = Some(found.byte_range().start)
                .filter(|&start| found.file() == file.name && start < file.text.len())?;
            Some((index, foreign_name(unit, line_around(&file.text, start))?))
        });
        if let Some((index, _)) = foreign {
            outcome.diagnostics.truncate(index);
        }
        let mut report = Report { awaits_includer: true, ..self.place(document, &outcome) };
        if let Some((_, bytes)) = foreign {
            let message = format!(
                "`{}` is not declared here, and no shader nearby includes this file, so the rest is not checked",
                &file.text[bytes.clone()]
            );
            let note = plain(position::range(&file.text, bytes), DiagnosticSeverity::Information, message);
            report.findings.push((document.uri.clone(), note));
        }
        report
    }

    fn compile(&mut self, main: &File) -> Rc<Outcome> {
        self.compiled.entry(main.name.clone()).or_insert_with(|| Rc::new(load(self.workspace, main))).clone()
    }

    /// Puts each diagnostic in its file. An error in another is also shown where the document names that file.
    fn place(&self, document: &Document, outcome: &Outcome) -> Report {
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
            sources.take(MAX_NAMES).find(|link| files.leads_to(&link.path, &main.name, &wanted))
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

/// The first name that nothing declares, on a line or in a macro that the line uses. An includer may well declare it.
fn foreign_name(unit: &Unit, line: Range<usize>) -> Option<Range<usize>> {
    let own = unit.own();
    let words = |bytes: Range<usize>| {
        let words = pieces(&own.file.text[bytes.clone()]).filter(|piece| piece.kind == lexer::Kind::Word);
        words.map(move |word| bytes.start + word.start).take(MAX_NAMES).collect::<Vec<_>>()
    };
    // An `#error` is there for the condition on the line above it.
    let is_raised = own.file.text[line.clone()].trim_start().starts_with("#error");
    let above = line_around(&own.file.text, own.file.text[..line.start].trim_end().len());
    let mut starts = words(if is_raised { above } else { line });
    for next in 0..MAX_NAMES {
        let cursor = Cursor::new(unit, *starts.get(next)?);
        let declarations = cursor.declarations();
        let is_built_in = cursor.name() == "defined"
            || cursor.word().is_some_and(|word| word.kind != vocabulary::Kind::Uniform);
        if cursor.context == Context::Code && declarations.is_empty() && !is_built_in {
            return Some(cursor.bytes);
        }
        let macros = declarations
            .iter()
            .filter(|(source, symbol)| symbol.kind == Kind::Macro && std::ptr::eq(*source, own));
        starts.extend(macros.flat_map(|(_, symbol)| words(symbol.place.end..symbol.extent.end)));
    }
    None
}
