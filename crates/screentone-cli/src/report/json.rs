//! Errors and warnings as JSON. A warning that is written so is counted, as one that is shown is.

use screentone::{Diagnostic, Error, ErrorKind, Severity};
use serde_json::{Value, json};

use super::count_warning;

pub fn diagnostic(diagnostic: &Diagnostic) -> Value {
    let is_error = diagnostic.severity() == Severity::Error;
    if !is_error {
        count_warning();
    }
    let mut item = json!({
        "file": diagnostic.file(),
        "severity": if is_error { "error" } else { "warning" },
        "code": diagnostic.code(),
        "message": diagnostic.message(),
        "start": diagnostic.utf16_range().start,
        "end": diagnostic.utf16_range().end,
        "line": diagnostic.line(),
        "column": diagnostic.column(),
        "hints": diagnostic.hints(),
    });
    if let Some(pixel) = diagnostic.pixel() {
        item["pixel"] = json!(pixel);
    }
    item
}

/// The diagnostics of an error about this file.
pub fn error(file: &str, error: &Error) -> Vec<Value> {
    if error.diagnostics().is_empty() {
        return vec![at_start(file, "error", error.code(), &error.to_string())];
    }
    error.diagnostics().iter().map(diagnostic).collect()
}

pub fn warning(file: &str, message: &str) -> Value {
    count_warning();
    at_start(file, "warning", ErrorKind::Input.code(), message)
}

/// What is about the whole file is placed at its start.
fn at_start(file: &str, severity: &str, code: &str, message: &str) -> Value {
    json!({
        "file": file, "severity": severity, "code": code, "message": message,
        "start": 0, "end": 0, "line": 1, "column": 1, "hints": [],
    })
}
