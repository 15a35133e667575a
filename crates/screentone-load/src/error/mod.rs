//! The one error type.

mod kind;

use std::{fmt, io};

use screentone_ir::Location;

use crate::{Diagnostic, Language, Outline, Severity};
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
    outline: Outline,
    location: Option<Location>,
    source: Option<Box<dyn std::error::Error + Send + Sync>>,
}

/// These are for Screentone's own crates, and are no part of the public interface.
#[doc(hidden)]
impl Error {
    pub fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self(Box::new(Details {
            kind,
            cause: None,
            message: message.into(),
            diagnostics: Vec::new(),
            language: None,
            outline: Outline::default(),
            location: None,
            source: None,
        }))
    }

    /// An error of a material or a scene, whose specifications give it a code and perhaps the code of its cause.
    pub fn specified(code: &str, cause: Option<&'static str>, message: &dyn fmt::Display) -> Self {
        let mut error = Self::new(ErrorKind::from_code(code), message.to_string());
        error.0.cause = cause;
        error
    }

    /// A refused value, with the code and the cause that a material's evaluator gives one.
    pub fn uniform(message: String) -> Self {
        Self::specified("UNIFORM", Some("UNIFORM"), &message)
    }

    /// A refused source. The error is named after the first error among `diagnostics`.
    pub fn diagnosed(diagnostics: Vec<Diagnostic>) -> Self {
        let error = match diagnostics.iter().find(|diagnostic| diagnostic.severity() == Severity::Error) {
            Some(first) => Self::new(ErrorKind::from_code(first.code()), first.to_string()),
            None => Self::new(ErrorKind::Input, "the source was refused"),
        };
        error.with_diagnostics(diagnostics)
    }

    /// A file that could not be read.
    pub fn reading(name: &str, error: io::Error) -> Self {
        Self::new(ErrorKind::Input, format!("cannot read `{name}`: {error}")).with_source(error)
    }

    #[must_use]
    pub fn in_file(mut self, name: &str) -> Self {
        self.0.message = format!("in `{name}`, {}", self.0.message);
        self
    }

    #[must_use]
    pub fn in_language(mut self, language: Language) -> Self {
        self.0.language = Some(language);
        self
    }

    #[must_use]
    pub fn with_diagnostics(mut self, diagnostics: Vec<Diagnostic>) -> Self {
        self.0.diagnostics = diagnostics;
        self
    }

    /// Says which statement it is about, in the program of the pass that was being drawn.
    #[must_use]
    pub fn at_location(mut self, location: Option<Location>) -> Self {
        self.0.location = location;
        self
    }

    pub fn location(&self) -> Option<Location> {
        self.0.location
    }

    #[must_use]
    pub fn with_outline(mut self, outline: Outline) -> Self {
        self.0.outline = outline;
        self
    }

    #[must_use]
    pub fn with_source(mut self, source: impl std::error::Error + Send + Sync + 'static) -> Self {
        self.0.source = Some(Box::new(source));
        self
    }

    /// What a load had learned of its texts when it failed.
    pub fn outline(&self) -> &Outline {
        &self.0.outline
    }
}

impl Error {
    /// What kind of thing went wrong.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// The [code](ErrorKind::code) of its kind, such as `SYNTAX` or `BUDGET`. More codes may be added.
    pub fn code(&self) -> &'static str {
        self.0.kind.code()
    }

    /// The code of the error that this one wraps, such as `UNIFORM` inside `MATERIAL`.
    pub fn cause_code(&self) -> Option<&'static str> {
        self.0.cause
    }

    /// What is wrong with a source, and where. It is empty if the error is not about a source's text.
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
