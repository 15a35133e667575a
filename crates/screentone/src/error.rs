//! The one error type.

use std::{fmt, io};

use screentone_material::{EvaluationError, MaterialError};

use crate::{Diagnostic, Language, Severity};

/// Why something was refused or failed. Its text names the cause in full.
#[derive(Debug)]
pub struct Error(Box<Details>);

#[derive(Debug)]
struct Details {
    code: &'static str,
    cause: Option<&'static str>,
    message: String,
    diagnostics: Vec<Diagnostic>,
    language: Option<Language>,
    io: Option<io::ErrorKind>,
}

impl Error {
    pub(crate) fn new(code: &'static str, message: impl Into<String>) -> Self {
        let message = message.into();
        Self(Box::new(Details {
            code,
            cause: None,
            message,
            diagnostics: Vec::new(),
            language: None,
            io: None,
        }))
    }

    /// For the crate that publishes pages. It is not part of the public interface.
    #[doc(hidden)]
    pub fn of_publishing(code: &'static str, message: String) -> Self {
        Self::new(code, message)
    }

    /// A refused value, with the code and cause that a material's evaluator gives one.
    pub(crate) fn of_uniform(message: String) -> Self {
        Self::new("UNIFORM", message).caused_by(Some("UNIFORM"))
    }

    pub(crate) fn caused_by(mut self, cause: Option<&'static str>) -> Self {
        self.0.cause = cause;
        self
    }

    pub(crate) fn in_file(mut self, name: &str) -> Self {
        self.0.message = format!("in `{name}`, {}", self.0.message);
        self
    }

    pub(crate) fn in_language(mut self, language: Option<Language>) -> Self {
        self.0.language = self.0.language.or(language);
        self
    }

    /// A refusal of a source, named after the first error among `diagnostics`.
    pub(crate) fn diagnosed(diagnostics: Vec<Diagnostic>) -> Self {
        let first = diagnostics.iter().find(|diagnostic| diagnostic.severity() == Severity::Error);
        let mut error = first.map_or(Self::new("INPUT", "the source was refused"), |first| {
            Self::new(first.code(), first.to_string())
        });
        error.0.diagnostics = diagnostics;
        error
    }

    pub(crate) fn reading(name: &str, error: &io::Error) -> Self {
        let mut refusal = Self::new("INPUT", format!("cannot read `{name}`: {error}"));
        refusal.0.io = Some(error.kind());
        refusal
    }

    /// The kind of fault, in capitals. More codes may be added.
    ///
    /// | Code | Meaning |
    /// |---|---|
    /// | `SYNTAX`, `TYPE`, `RANGE` | a source does not compile |
    /// | `BUDGET` | a stated limit is passed |
    /// | `INPUT` | a file, a name or an option cannot be used |
    /// | `UNIFORM`, `UV` | a value is unknown or out of range |
    /// | `IR`, `PROFILE` | a material's IR is edited, or of another kind |
    /// | `MATERIAL`, `SCENE`, `REFERENCE`, `VERSION` | a scene or its bindings are refused |
    /// | `BACKEND` | this machine cannot run the back end |
    /// | `OUTPUT` | writing failed |
    /// | `CANCELLED`, `TIMEOUT` | a render was stopped |
    pub fn code(&self) -> &'static str {
        self.0.code
    }

    /// The code of the refusal that this one wraps, such as `UNIFORM` inside `MATERIAL`.
    pub fn cause_code(&self) -> Option<&'static str> {
        self.0.cause
    }

    /// The places in a source that are at fault; empty if the error is not about a source's text.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.0.diagnostics
    }

    /// The language that a refused source was taken to be in, if that was known.
    pub fn language(&self) -> Option<Language> {
        self.0.language
    }

    /// What the system said, if reading or writing failed.
    pub fn io_kind(&self) -> Option<io::ErrorKind> {
        self.0.io
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.message)
    }
}

impl std::error::Error for Error {}

/// A failure to write, or an [`Error`] that was passed through a writer.
impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        error.downcast().unwrap_or_else(|error| {
            let mut failure = Self::new("OUTPUT", error.to_string());
            failure.0.io = Some(error.kind());
            failure
        })
    }
}

// Functions rather than `From`, which would put internal types in the public interface.

pub(crate) fn of_material(error: &MaterialError) -> Error {
    Error::new(error.code(), error.to_string()).caused_by(error.cause())
}

pub(crate) fn of_evaluation(error: &EvaluationError) -> Error {
    Error::new(error.code(), error.to_string()).caused_by(error.cause())
}

pub(crate) fn of_cpu(error: &screentone_cpu::Error) -> Error {
    use screentone_cpu::Error::*;
    match error {
        Unavailable(_) | NoExecutableMemory(_) => {
            Error::new("BACKEND", format!("{error}; `portable` runs anywhere"))
        }
        TooLarge | NoMemory | Steps { .. } => Error::new("BUDGET", error.to_string()),
        Cancelled => Error::new("CANCELLED", error.to_string()),
    }
}
