//! Errors and warnings, as the package's own classes.

use pyo3::prelude::*;
use screentone::{Diagnostic, ErrorKind, Severity};

/// The fields of the package's `Diagnostic`, in order.
pub type Fields = (&'static str, &'static str, String, String, usize, usize, Vec<String>, String);

pub fn fields(diagnostic: &Diagnostic) -> Fields {
    let severity = if diagnostic.severity() == Severity::Error { "error" } else { "warning" };
    let source = diagnostic.source();
    let (before, after) = source.split_at_checked(diagnostic.byte_range().start).unwrap_or_default();
    let start = before.rfind(['\n', '\r']).map_or(0, |end| end + 1);
    let end = before.len() + after.find(['\n', '\r']).unwrap_or(after.len());
    (
        severity,
        diagnostic.code(),
        diagnostic.message().to_owned(),
        diagnostic.file().to_owned(),
        diagnostic.line(),
        diagnostic.column(),
        diagnostic.hints().to_vec(),
        source[start..end].trim_start_matches('\u{feff}').to_owned(),
    )
}

pub fn input(message: impl Into<String>) -> screentone::Error {
    screentone::Error::new(ErrorKind::Input, message)
}

pub fn raise(py: Python, error: &screentone::Error) -> PyErr {
    exception(py, &error.to_string(), error.code(), error.diagnostics().iter().map(fields).collect())
}

/// A `screentone.Error`.
pub fn exception(py: Python, message: &str, code: &str, diagnostics: Vec<Fields>) -> PyErr {
    let module = py.import("screentone._errors");
    match module.and_then(|module| module.call_method1("error", (message, code, diagnostics))) {
        Ok(error) => PyErr::from_value(error),
        Err(error) => error,
    }
}

/// Issues each sentence as a `screentone.ShaderWarning`.
pub fn warn(py: Python, sentences: Vec<String>) -> PyResult<()> {
    for sentence in sentences {
        py.import("screentone._errors")?.call_method1("warn", (sentence,))?;
    }
    Ok(())
}
