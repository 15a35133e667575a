//! Printing each result as it comes, for people or as JSON, and counting them.

use std::collections::{BTreeMap, HashSet};
use std::path::Path;

use screentone::{Diagnostic, ErrorKind};
use serde_json::{Map, Value, json};

use crate::output;
use crate::report::{self, Error, printable};

pub enum Kind {
    Picture,
    Function {
        name: String,
        line: usize,
    },
    /// It is a file with no picture, which is refused or has warnings.
    Source,
}

/// They are in the order that the summary counts them.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Status {
    Passed,
    Failed,
    Recorded,
    Removed,
    Stale,
    Compiled,
}

impl Status {
    fn word(self) -> &'static str {
        match self {
            Self::Passed => "passed",
            Self::Failed => "failed",
            Self::Recorded => "recorded",
            Self::Removed => "removed",
            Self::Stale => "stale",
            Self::Compiled => "compiled",
        }
    }
}

/// One result.
pub struct Entry {
    pub kind: Kind,
    pub file: String,
    pub status: Status,
    pub error: Option<screentone::Error>,
    pub warnings: Vec<Diagnostic>,
    /// Warnings that have no place in a source.
    pub notices: Vec<String>,
    /// Further lines for people.
    pub notes: Vec<String>,
    /// Further keys for JSON.
    pub facts: Map<String, Value>,
}

impl Entry {
    /// Makes the result of a test that has passed.
    pub fn new(kind: Kind, file: &Path) -> Self {
        Self {
            kind,
            file: file.to_string_lossy().into_owned(),
            status: Status::Passed,
            error: None,
            warnings: Vec::new(),
            notices: Vec::new(),
            notes: Vec::new(),
            facts: Map::new(),
        }
    }

    pub fn failed(self, error: screentone::Error) -> Self {
        Self { status: Status::Failed, error: Some(error), ..self }
    }

    fn show(&self) -> Result<(), Error> {
        let word = if self.status == Status::Failed { "FAILED" } else { self.status.word() };
        let mut text = format!("{word:9}{}", self.file);
        if let Kind::Function { name, line } = &self.kind {
            text += &format!(":{line}: {name}");
        }
        text.extend(self.notes.iter().map(|note| format!("\n{:9}{note}", "")));
        print(&printable(&text))?;
        report::diagnostics(&self.warnings);
        self.notices.iter().for_each(|notice| report::warning(notice));
        self.error.iter().for_each(report::error);
        Ok(())
    }

    fn json(self) -> Value {
        let earlier = report::warning_count();
        let mut diagnostics: Vec<Value> = self.warnings.iter().map(report::json::diagnostic).collect();
        diagnostics.extend(self.notices.iter().map(|notice| report::json::warning(&self.file, notice)));
        diagnostics.extend(self.error.iter().flat_map(|error| report::json::error(&self.file, error)));
        let is_ok = self.status != Status::Failed && !report::has_denied_since(earlier);
        let mut line = match self.kind {
            Kind::Picture => json!({"kind": "picture", "file": self.file}),
            Kind::Function { name, line } => {
                json!({"kind": "function", "file": self.file, "line": line, "name": name})
            }
            Kind::Source => json!({"kind": "source", "file": self.file}),
        };
        line["ok"] = is_ok.into();
        line["status"] = self.status.word().into();
        line["diagnostics"] = diagnostics.into();
        for (key, value) in self.facts {
            line[key] = value;
        }
        line
    }
}

pub struct Results {
    is_json: bool,
    counts: BTreeMap<Status, usize>,
    /// The warnings that have been told, since each file that includes a library finds the same things in it.
    warned: HashSet<(std::path::PathBuf, usize, String)>,
}

impl Results {
    pub fn new(is_json: bool) -> Self {
        Self { is_json, counts: BTreeMap::new(), warned: HashSet::new() }
    }

    pub fn add(&mut self, mut entry: Entry) -> Result<(), Error> {
        if let Some(error) = entry.error.take_if(|error| error.kind() == ErrorKind::Cancelled) {
            return Err(error.into());
        }
        entry.warnings.retain(|warning| {
            let file = super::subject::real_path(warning.file().as_ref());
            self.warned.insert((file, warning.byte_range().start, warning.message().to_owned()))
        });
        if entry.status != Status::Compiled {
            *self.counts.entry(entry.status).or_default() += 1;
        } else if entry.warnings.is_empty() {
            return Ok(());
        }
        if self.is_json { print(&entry.json().to_string()) } else { entry.show() }
    }

    pub fn finish(self) -> Result<(), Error> {
        // A wrong path in CI must not pass for a suite that has.
        if self.counts.keys().all(|status| matches!(status, Status::Stale | Status::Removed)) {
            return Err(Error::Message(
                "there is nothing to test: no shader, and no function named `test_…`".into(),
            ));
        }
        if !self.is_json {
            let counts: Vec<String> =
                self.counts.iter().map(|(status, count)| format!("{count} {}", status.word())).collect();
            print(&format!("\n{}", counts.join(", ")))?;
        }
        if self.counts.contains_key(&Status::Failed) { Err(Error::Reported) } else { Ok(()) }
    }
}

/// The exit status covers every test, even once nothing reads the results.
fn print(line: &str) -> Result<(), Error> {
    match output::print(&format!("{line}\n")) {
        Err(Error::PipeClosed) => Ok(()),
        printed => printed,
    }
}
