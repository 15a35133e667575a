//! The one error type.

mod kind;

use std::{fmt, io};

use screentone_material::{EvaluationError, MaterialError};

use crate::{Diagnostic, Language, Severity};
pub use kind::ErrorKind;

/// Why something was refused or failed. Its text names the cause in full.
#[derive(Debug)]
pub struct Error(Box<Details>);

#[derive(Debug)]
struct Details {
    kind: ErrorKind,
    cause: Option<&'static str>,
    message: String,
    diagnostics: Vec<Diagnostic>,
    language: Option<Language>,
    source: Option<Box<dyn std::error::Error + Send + Sync>>,
}

impl Error {
    pub(crate) fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        let message = message.into();
        Self(Box::new(Details {
            kind,
            cause: None,
            message,
            diagnostics: Vec::new(),
            language: None,
            source: None,
        }))
    }

    /// For the crate that publishes pages. It is not part of the public interface.
    #[doc(hidden)]
    pub fn of_publishing(kind: ErrorKind, message: String) -> Self {
        Self::new(kind, message)
    }

    /// A refused value, with the code and cause that a material's evaluator gives one.
    pub(crate) fn of_uniform(message: String) -> Self {
        Self::new(ErrorKind::Uniform, message).caused_by(Some("UNIFORM"))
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
        let mut error = first.map_or(Self::new(ErrorKind::Input, "the source was refused"), |first| {
            Self::new(ErrorKind::from_code(first.code()), first.to_string())
        });
        error.0.diagnostics = diagnostics;
        error
    }

    pub(crate) fn with_source(mut self, source: impl std::error::Error + Send + Sync + 'static) -> Self {
        self.0.source = Some(Box::new(source));
        self
    }

    pub(crate) fn reading(name: &str, error: io::Error) -> Self {
        Self::new(ErrorKind::Input, format!("cannot read `{name}`: {error}")).with_source(error)
    }

    /// What kind of thing went wrong.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// The [code](ErrorKind::code) of its kind, such as `SYNTAX` or `BUDGET`. More codes may be added.
    pub fn code(&self) -> &'static str {
        self.0.kind.code()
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
        self.0.source.as_ref()?.downcast_ref().map(io::Error::kind)
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.message)
    }
}

impl std::error::Error for Error {
    /// The error of the system or of an image's decoder, if one of them failed.
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        self.0.source.as_deref().map(|source| source as _)
    }
}

/// A failure to write, or an [`Error`] that was passed through a writer.
impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        error
            .downcast()
            .unwrap_or_else(|error| Self::new(ErrorKind::Output, error.to_string()).with_source(error))
    }
}

// Functions rather than `From`, which would put internal types in the public interface.

pub(crate) fn of_material(error: &MaterialError) -> Error {
    Error::new(ErrorKind::from_code(error.code()), error.to_string()).caused_by(error.cause())
}

pub(crate) fn of_evaluation(error: &EvaluationError) -> Error {
    Error::new(ErrorKind::from_code(error.code()), error.to_string()).caused_by(error.cause())
}

pub(crate) fn of_cpu(error: &screentone_cpu::Error) -> Error {
    use screentone_cpu::Error::*;
    match error {
        Unavailable(_) | NoExecutableMemory(_) => {
            Error::new(ErrorKind::Backend, format!("{error}; `portable` runs anywhere"))
        }
        TooLarge | NoMemory => Error::new(ErrorKind::Budget, error.to_string()),
        Steps { .. } => Error::new(ErrorKind::LoopSteps, error.to_string()),
        Cancelled => Error::new(ErrorKind::Cancelled, error.to_string()),
    }
}
