//! Compiling the editor's text, and reporting on it.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use screentone::inspect::Hazard;
use screentone::{Inputs, Language, Shader};
use serde::{Deserialize, Serialize};

use crate::document::Id;
use crate::error::Result;
use crate::folder::{Folder, Saved, digest};
use crate::inspect::Spot;
use crate::tabs;

/// A shader as the editor holds it. The server keeps no text, so each request carries those that it is about.
#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Text {
    pub id: Id,
    pub source: String,
    /// The texts of other tabs, which take the place of their files.
    #[serde(default)]
    pub others: Vec<Other>,
}

/// The text of an include or of a pass.
#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Other {
    pub id: Id,
    pub source: String,
}

/// A text and its id, as the page holds them.
#[derive(Deserialize, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Source {
    id: String,
    source: String,
}

/// The controls and the texts that are not at their defaults, by name, and the time in seconds.
#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Settings {
    pub values: Vec<(String, Vec<f64>)>,
    #[serde(default)]
    pub texts: Vec<(String, String)>,
    pub time: f64,
}

impl Settings {
    pub fn inputs(&self, shader: &Shader) -> Result<Inputs> {
        let mut inputs = shader.inputs();
        for (name, numbers) in &self.values {
            inputs.set(name, &numbers[..])?;
        }
        for (name, text) in &self.texts {
            inputs.set(name, text.as_str())?;
        }
        inputs.set_time(self.time)?;
        Ok(inputs)
    }
}

/// What the compiler has to say about a text, whether or not that compiles.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Report {
    #[cfg_attr(test, ts(type = "Language"))]
    language: String,
    /// The program or the site that it is written for, if it is GLSL that compiles.
    host: Option<String>,
    diagnostics: Vec<Diagnostic>,
    meters: Vec<Meter>,
    ranges: Vec<Inferred>,
    /// The ids of the other files that it reads, which the page watches for changes.
    includes: Vec<String>,
    /// The ids of the texts that get a tab beside it.
    tabs: Vec<String>,
    /// A word that changes with any text, image or font of the shader. A shader that does not compile has none.
    revision: Option<String>,
}

/// A range of a text in UTF-16 units, which is what the editor counts.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
struct Span {
    from: usize,
    to: usize,
}

/// An error or a warning, placed in the tab that shows it.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Diagnostic {
    severity: Severity,
    code: &'static str,
    message: String,
    hints: Vec<String>,
    /// The id of the text that it is in, if that can be opened.
    tab: Option<String>,
    span: Option<Span>,
    /// Where it is, in words: `3:14`, or `noise.glsl:3:14` in an include.
    place: String,
    /// For a warning of what a pixel did, this is the pixel.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(test, ts(optional))]
    spot: Option<Spot>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "lowercase")]
enum Severity {
    Error,
    Warning,
}

/// How much of one of its budgets a material uses.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
struct Meter {
    name: &'static str,
    used: u32,
    limit: u32,
}

/// An expression of a material, and the least and the greatest value that it can have. A colour has no range.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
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

    fn compile_at(&self, folder: &Folder, paths: &[PathBuf]) -> Result<Shader, screentone::Error> {
        let mut loader = folder.loader();
        // An export is a stranger's text, so as on the command line it is kept to its own folder.
        if matches!(self.id, Id::Tab(_))
            && let Some(own_folder) = paths[0].parent()
        {
            loader = loader.confine_to(own_folder);
        }
        for (path, other) in paths[1..].iter().zip(&self.others) {
            loader = loader.unsaved(path, &other.source);
        }
        let shader = loader.compile(&paths[0].to_string_lossy(), &self.source)?;
        Ok(if self.has_test_cards() { shader.with_test_cards() } else { shader })
    }

    /// A preset that is a filter or a transition shows test cards, as it does on the command line, and keeps them while
    /// it is edited. A text that is written over any other preset has none.
    pub fn has_test_cards(&self) -> bool {
        let Id::Preset(preset) = &self.id else { return false };
        preset.source().contains("iChannel0") || preset.source().contains("vec4 transition")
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

    /// Places a diagnostic in the tab that shows its file, if the editor can open that.
    fn describe(
        &self,
        folder: &Folder,
        paths: &[PathBuf],
        diagnostic: &screentone::Diagnostic,
    ) -> Diagnostic {
        let id = self.id_of(folder, paths, Path::new(diagnostic.file()));
        let file = match &id {
            Some(id) if id.to_string() == self.id.to_string() => String::new(),
            Some(Id::File(name)) => format!("{name}:"),
            Some(Id::Tab(tab)) => format!("{}:", tab.name),
            _ => String::new(),
        };
        let tab = id.filter(|id| is_editable(folder, id)).map(|id| id.to_string());
        let is_from_editor = paths.iter().any(|path| path == diagnostic.file());
        let is_error = diagnostic.severity() == screentone::Severity::Error;
        Diagnostic {
            severity: if is_error { Severity::Error } else { Severity::Warning },
            code: diagnostic.code(),
            message: diagnostic.message().to_owned(),
            hints: diagnostic.hints().to_vec(),
            span: if tab.is_some() { Some(span_of(diagnostic, is_from_editor)) } else { None },
            tab,
            place: format!("{file}{}:{}", diagnostic.line(), diagnostic.column()),
            spot: None,
        }
    }

    /// Places a warning that came from running the shader.
    pub fn describe_warning(&self, folder: &Folder, warning: &screentone::Diagnostic) -> Result<Diagnostic> {
        Ok(self.describe(folder, &self.paths(folder)?, warning))
    }

    /// Places a hazard as any warning is placed, and gives it the pixel that met it.
    pub fn describe_hazard(
        &self,
        folder: &Folder,
        hazard: &Hazard,
        spot: Option<Spot>,
    ) -> Result<Diagnostic> {
        let described = self.describe_warning(folder, hazard.diagnostic())?;
        let message = described.message.replace(hazard.pass(), title_of(hazard.pass()));
        Ok(Diagnostic { message, spot, ..described })
    }

    /// The name that the compiler has for each text of the shader that the editor can open, and its id.
    pub fn tabs_by_name(&self, folder: &Folder, shader: &Shader) -> Result<Vec<(String, String)>> {
        let paths = self.paths(folder)?;
        let own = paths[0].to_string_lossy();
        let others = shader.sources().map(|(name, _)| name).filter(|name| *name != own);
        let tab_of = |name: &str| {
            let id = self.id_of(folder, &paths, Path::new(name)).filter(|id| is_editable(folder, id))?;
            Some((name.to_owned(), id.to_string()))
        };
        Ok([&*own].into_iter().chain(others).filter_map(tab_of).collect())
    }

    /// Underlines the first error of a report at the place of `diagnostic`, and gives that file a tab if it has none.
    pub fn place_first_error(
        &self,
        folder: &Folder,
        diagnostic: &screentone::Diagnostic,
        report: &mut Report,
    ) -> Result<()> {
        let Diagnostic { tab, span, place, .. } = self.describe(folder, &self.paths(folder)?, diagnostic);
        let lacks_tab = |tab: &String| *tab != self.id.to_string() && !report.tabs.contains(tab);
        report.tabs.extend(tab.clone().filter(lacks_tab));
        let first = &mut report.diagnostics[0];
        first.tab = tab;
        first.span = span;
        first.place = place;
        Ok(())
    }

    /// Compiles the text and reports on it. A source that does not compile still gets a report.
    pub fn check(&self, folder: &Folder) -> Result<(Report, Option<Shader>)> {
        let paths = self.paths(folder)?;
        let compiled = self.compile_at(folder, &paths);
        let (language, diagnostics) = match &compiled {
            Ok(shader) => (shader.language(), shader.warnings()),
            Err(error) => (error.language().unwrap_or(self.id.language()), error.diagnostics()),
        };
        let own = self.id.to_string();
        let id_of = |file: &Path| self.id_of(folder, &paths, file);
        let (mut read, mut tabs) = match &compiled {
            Ok(shader) => (shader.files().collect(), tabs::names(shader.outline())),
            Err(error) => (Vec::new(), tabs::names(error.outline())),
        };
        for diagnostic in diagnostics {
            read.push(Path::new(diagnostic.file()));
            // A file with an error gets a tab, so that it can be mended there.
            if compiled.is_err() {
                tabs.push(diagnostic.file().to_owned());
            }
        }
        let tabs = tabs.iter().filter_map(|file| id_of(Path::new(file))).filter(|id| is_editable(folder, id));
        // Only the page knows which images have been dropped on it, so it is the page that shows an empty channel.
        let shown = diagnostics.iter().filter(|diagnostic| !diagnostic.is_about_unbound_sampler());
        let ranges = if language == Language::Material {
            screentone::inferred_ranges(&self.source)
        } else {
            Vec::new()
        };
        let mut report = Report {
            language: language.to_string(),
            host: None,
            diagnostics: shown.map(|diagnostic| self.describe(folder, &paths, diagnostic)).collect(),
            meters: Vec::new(),
            ranges: ranges.iter().map(inferred).collect(),
            includes: read
                .into_iter()
                .filter_map(id_of)
                .map(|id| id.to_string())
                .filter(|id| *id != own)
                .collect(),
            tabs: tabs.map(|id| id.to_string()).filter(|id| *id != own).collect(),
            revision: None,
        };
        match &compiled {
            Ok(shader) => {
                report.host = shader.host().map(|host| host.to_string());
                report.meters = meters(shader);
                report.revision = Some(revision(shader));
            }
            Err(error) if diagnostics.is_empty() => {
                report.refuse(error.code(), error.to_string(), Vec::new())
            }
            Err(_) => {}
        }
        Ok((report, compiled.ok()))
    }
}

impl Report {
    /// Adds an error about the whole source.
    pub fn refuse(&mut self, code: &'static str, message: String, hints: Vec<String>) {
        self.diagnostics.insert(
            0,
            Diagnostic {
                severity: Severity::Error,
                code,
                message,
                hints,
                tab: None,
                span: None,
                place: String::new(),
                spot: None,
            },
        );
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

/// The name of a file or a pass, with no folders.
fn title_of(name: &str) -> &str {
    name.rsplit(std::path::is_separator).next().unwrap_or(name)
}

/// An include may have any ending, but the editor opens only shaders.
fn is_editable(folder: &Folder, id: &Id) -> bool {
    match id {
        Id::File(name) => folder.shader_path(name).is_ok(),
        Id::Preset(_) | Id::Tab(_) => true,
    }
}

/// Where a diagnostic is in the text as the editor holds it. A file on disk may have a byte-order mark or CRLF line
/// ends, which the editor drops.
fn span_of(diagnostic: &screentone::Diagnostic, is_from_editor: bool) -> Span {
    if is_from_editor {
        return Span { from: diagnostic.utf16_range().start, to: diagnostic.utf16_range().end };
    }
    let units =
        |bytes| Saved::text_of(diagnostic.source().get(..bytes).unwrap_or_default()).encode_utf16().count();
    Span { from: units(diagnostic.byte_range().start), to: units(diagnostic.byte_range().end) }
}

fn meters(shader: &Shader) -> Vec<Meter> {
    let Some(used) = shader.cost() else { return Vec::new() };
    let limit = used.limits();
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
