//! Compiling the editor's text, and reporting on it.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use screentone::{Diagnostic, Error, Inputs, Language, Severity, Shader};
use serde::{Deserialize, Serialize};

use crate::document::Id;
use crate::folder::{Folder, Saved, digest};
use crate::refusal::Result;
use crate::tabs;

#[derive(Deserialize)]
pub struct Text {
    pub id: Id,
    pub source: String,
    /// The texts of other tabs, which take the place of their files.
    #[serde(default)]
    pub others: Vec<Other>,
}

#[derive(Deserialize)]
pub struct Other {
    pub id: Id,
    pub source: String,
}

/// A text and its id, as the page holds them.
#[derive(Deserialize, Serialize)]
pub struct Source {
    id: String,
    source: String,
}

#[derive(Deserialize)]
pub struct Settings {
    pub values: Vec<(String, Vec<f64>)>,
    pub time: f64,
}

impl Settings {
    pub fn inputs(&self, shader: &Shader) -> Result<Inputs> {
        let mut inputs = shader.inputs();
        for (name, numbers) in &self.values {
            inputs.set(name, &numbers[..])?;
        }
        inputs.set_time(self.time)?;
        Ok(inputs)
    }
}

#[derive(Serialize)]
pub struct Report {
    language: String,
    problems: Vec<Problem>,
    meters: Vec<Meter>,
    ranges: Vec<Inferred>,
    includes: Vec<String>,
    tabs: Vec<String>,
    /// See [`revision`]. It is `None` for a source that is refused.
    revision: Option<String>,
}

#[derive(Serialize)]
struct Span {
    from: usize,
    to: usize,
}

#[derive(Serialize)]
struct Problem {
    severity: &'static str,
    code: &'static str,
    message: String,
    hints: Vec<String>,
    /// The id of the text that it is in, if that can be opened.
    tab: Option<String>,
    span: Option<Span>,
    place: String,
}

#[derive(Serialize)]
struct Meter {
    name: &'static str,
    used: u32,
    limit: u32,
}

#[derive(Serialize)]
struct Inferred {
    from: usize,
    to: usize,
    range: Option<(f64, f64)>,
}

impl Text {
    /// The path that each text is compiled under, the source's own first.
    fn paths(&self, folder: &Folder) -> Result<Vec<PathBuf>> {
        let others = self.others.iter().map(|other| match &other.id {
            // An include may have any ending.
            Id::File(name) => folder.resolve(name),
            id => id.path_for(folder, ""),
        });
        [self.id.path_for(folder, &self.source)].into_iter().chain(others).collect()
    }

    fn compile_at(&self, folder: &Folder, paths: &[PathBuf]) -> std::result::Result<Shader, Error> {
        let mut loader = folder.loader();
        // An export is a stranger's text, so as on the command line it is kept to its own folder.
        if let (Id::Tab(_), Some(own_folder)) = (&self.id, paths[0].parent()) {
            loader = loader.confine_to(own_folder);
        }
        for (path, other) in paths[1..].iter().zip(&self.others) {
            loader = loader.unsaved(path, &other.source);
        }
        loader.compile(&paths[0].to_string_lossy(), &self.source)
    }

    /// The id of a file that the compiler names, if it is one of the texts or lies in the folder.
    fn id_of(&self, folder: &Folder, paths: &[PathBuf], file: &Path) -> Option<Id> {
        let ids = [&self.id].into_iter().chain(self.others.iter().map(|other| &other.id));
        match paths.iter().zip(ids).find(|(path, _)| *path == file) {
            Some((_, id)) => Some(id.clone()),
            None => folder.name_of(&file.canonicalize().ok()?).map(Id::File),
        }
    }

    /// The includes and passes of its shader, as they were compiled. Given as [`Self::others`], they make the same
    /// shader again whatever is saved in the meantime.
    pub fn other_sources(&self, folder: &Folder, shader: &Shader) -> Result<Vec<Source>> {
        let paths = self.paths(folder)?;
        let own = self.id.to_string();
        let sources = shader.sources().filter_map(|(name, text)| {
            let id = self.id_of(folder, &paths, Path::new(name))?.to_string();
            Some(Source { id, source: Saved::text_of(text) })
        });
        Ok(sources.filter(|source| source.id != own).collect())
    }

    pub fn compile(&self, folder: &Folder) -> Result<Shader> {
        Ok(self.compile_at(folder, &self.paths(folder)?)?)
    }

    /// A source that does not compile still gets a report.
    pub fn check(&self, folder: &Folder) -> Result<(Report, Option<Shader>)> {
        let paths = self.paths(folder)?;
        let compiled = self.compile_at(folder, &paths);
        let (language, diagnostics) = match &compiled {
            Ok(shader) => (shader.language(), shader.warnings()),
            Err(error) => (error.language().unwrap_or(self.id.language()), error.diagnostics()),
        };
        let own = self.id.to_string();
        let id_of = |file: &Path| self.id_of(folder, &paths, file);
        let is_editable = |id: &Id| !matches!(id, Id::File(name) if folder.shader_path(name).is_err());
        let problem = |diagnostic: &Diagnostic| {
            let id = id_of(Path::new(diagnostic.file()));
            let file = match &id {
                Some(id) if id.to_string() == own => String::new(),
                Some(Id::File(name)) => format!("{name}:"),
                Some(Id::Tab(tab)) => format!("{}:", tab.name),
                _ => String::new(),
            };
            let tab = id.filter(is_editable).map(|id| id.to_string());
            Problem {
                severity: if diagnostic.severity() == Severity::Error { "error" } else { "warning" },
                code: diagnostic.code(),
                message: diagnostic.message().to_owned(),
                hints: diagnostic.hints().to_vec(),
                span: tab
                    .is_some()
                    .then(|| span_of(diagnostic, paths.iter().any(|path| path == diagnostic.file()))),
                tab,
                place: format!("{file}{}:{}", diagnostic.line(), diagnostic.column()),
            }
        };
        let faulty = || diagnostics.iter().map(Diagnostic::file);
        let read = compiled.iter().flat_map(Shader::files).chain(faulty().map(Path::new));
        let tabs = match &compiled {
            Ok(shader) => tabs::of_shader(shader),
            Err(_) => {
                [tabs::of_refused(&paths[0], &self.source), faulty().map(str::to_owned).collect()].concat()
            }
        };
        let tabs = tabs.iter().filter_map(|file| id_of(Path::new(file))).filter(is_editable);
        let ranges = (language == Language::Material).then(|| screentone::inferred_ranges(&self.source));
        let mut report = Report {
            language: language.to_string(),
            // Only the page knows which images have been dropped on it, so it is the page that shows an empty channel.
            problems: diagnostics.iter().filter(|one| !one.is_about_unbound_sampler()).map(problem).collect(),
            meters: compiled.iter().flat_map(meters).collect(),
            ranges: ranges.iter().flatten().map(inferred).collect(),
            includes: read.filter_map(id_of).map(|id| id.to_string()).filter(|id| *id != own).collect(),
            tabs: tabs.map(|id| id.to_string()).filter(|id| *id != own).collect(),
            revision: compiled.as_ref().ok().map(revision),
        };
        if let (Err(error), []) = (&compiled, diagnostics) {
            report.refuse(error.code(), error.to_string(), Vec::new());
        }
        Ok((report, compiled.ok()))
    }
}

impl Report {
    /// Adds an error about the whole source.
    pub fn refuse(&mut self, code: &'static str, message: String, hints: Vec<String>) {
        let tab = None;
        let span = None;
        let place = String::new();
        self.problems.insert(0, Problem { severity: "error", code, message, hints, tab, span, place });
    }
}

/// A word that changes whenever something that the shader is made from does: a text, an image or a font.
pub fn revision(shader: &Shader) -> String {
    let texts = [shader.source()].into_iter().chain(shader.sources().map(|(_, text)| text));
    let mut parts: Vec<String> = texts.map(|text| digest(Saved::text_of(text))).collect();
    let sources: HashSet<&Path> = shader.sources().map(|(name, _)| Path::new(name)).collect();
    for file in shader.files().filter(|file| !sources.contains(file)) {
        let stamp = file.metadata().map(|metadata| (metadata.len(), metadata.modified().ok()));
        parts.push(format!("{:?}", stamp.ok()));
    }
    digest(parts.join("\n"))
}

/// In the text as the editor holds it, which a file on disk may not be.
fn span_of(diagnostic: &Diagnostic, is_from_editor: bool) -> Span {
    if is_from_editor {
        return Span { from: diagnostic.utf16_range().start, to: diagnostic.utf16_range().end };
    }
    let units =
        |bytes| Saved::text_of(diagnostic.source().get(..bytes).unwrap_or_default()).encode_utf16().count();
    Span { from: units(diagnostic.byte_range().start), to: units(diagnostic.byte_range().end) }
}

fn meters(shader: &Shader) -> Vec<Meter> {
    let Some((used, limit)) = shader.cost().map(|cost| (cost, cost.limits())) else { return Vec::new() };
    vec![
        Meter { name: "nodes", used: used.nodes(), limit: limit.nodes() },
        Meter { name: "depth", used: used.depth(), limit: limit.depth() },
        Meter { name: "charge", used: used.charge(), limit: limit.charge() },
    ]
}

fn inferred(inferred: &screentone::InferredRange) -> Inferred {
    let units = inferred.utf16_range();
    Inferred { from: units.start, to: units.end, range: inferred.values().map(|values| values.into_inner()) }
}
