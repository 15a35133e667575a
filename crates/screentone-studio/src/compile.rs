//! Compiling the editor's text, and reporting on it.

use std::path::Path;

use screentone::{Diagnostic, Error, Inputs, Language, Loader, Severity, Shader, Texture};
use serde::{Deserialize, Serialize};

use crate::document::Id;
use crate::folder::Folder;
use crate::refusal::Result;

#[derive(Deserialize)]
pub struct Text {
    pub id: Id,
    pub source: String,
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
    fn compile_at(&self, folder: &Folder, path: &Path) -> std::result::Result<Shader, Error> {
        Loader::new().confine_to(folder.root()).compile(&path.to_string_lossy(), &self.source)
    }

    pub fn compile(&self, folder: &Folder) -> Result<Shader> {
        Ok(self.compile_at(folder, &self.id.path_for(folder, &self.source)?)?)
    }

    /// A source that does not compile still gets a report.
    pub fn check(&self, folder: &Folder) -> Result<(Report, Option<Shader>)> {
        let path = self.id.path_for(folder, &self.source)?;
        let compiled = self.compile_at(folder, &path);
        let quiet = compiled.as_ref().ok().map(without_empty_channels).transpose()?;
        let (language, diagnostics) = match &compiled {
            Ok(shader) => (shader.language(), quiet.as_ref().unwrap_or(shader).warnings()),
            Err(error) => (error.language().unwrap_or(self.id.language()), error.diagnostics()),
        };
        let name_of = |file: &str| folder.name_of(&Path::new(file).canonicalize().ok()?);
        let problem = |diagnostic: &Diagnostic| {
            let (is_own, units) = (diagnostic.file() == path.to_string_lossy(), diagnostic.utf16_range());
            let file = name_of(diagnostic.file()).filter(|_| !is_own).map(|name| name + ":");
            Problem {
                severity: if diagnostic.severity() == Severity::Error { "error" } else { "warning" },
                code: diagnostic.code(),
                message: diagnostic.message().to_owned(),
                hints: diagnostic.hints().to_vec(),
                span: is_own.then_some(Span { from: units.start, to: units.end }),
                place: format!("{}{}:{}", file.unwrap_or_default(), diagnostic.line(), diagnostic.column()),
            }
        };
        let faulty = diagnostics.iter().map(Diagnostic::file).filter(|&file| file != path.to_string_lossy());
        let included = compiled.iter().flat_map(Shader::includes).chain(faulty);
        let ranges = (language == Language::Material).then(|| screentone::inferred_ranges(&self.source));
        let mut report = Report {
            language: language.to_string(),
            problems: diagnostics.iter().map(problem).collect(),
            meters: compiled.iter().flat_map(meters).collect(),
            ranges: ranges.iter().flatten().map(inferred).collect(),
            includes: included.filter_map(name_of).map(|name| Id::File(name).to_string()).collect(),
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
        self.problems
            .insert(0, Problem { severity: "error", code, message, hints, span: None, place: String::new() });
    }
}

/// Only the page knows which images have been dropped on it, so it is the page that shows an empty channel.
fn without_empty_channels(shader: &Shader) -> Result<Shader> {
    let black = Texture::from_rgba(1, 1, &[0, 0, 0, 255])?;
    Ok(shader.samplers().try_fold(shader.clone(), |bound, name| bound.with_texture(name, &black))?)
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
