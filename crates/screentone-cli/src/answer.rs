//! The one line of JSON with which `eval` and `bind` answer.

use screentone::{Error, ErrorKind};
use serde_json::json;

use crate::output;
use crate::report::Failure;

/// Prints a line of JSON either way, so that a program need read only standard output.
pub fn print(result: Result<String, Error>) -> Result<(), Failure> {
    let error = match result {
        Ok(json) => return output::print(&(json + "\n")),
        Err(error) => error,
    };
    let (code, cause) = match error.kind() {
        // A request reports a fault of its material as a cause.
        ErrorKind::Ir => ("MATERIAL", Some("IR")),
        kind => (kind.code(), error.cause_code()),
    };
    let refusal = json!({"ok": false, "code": code, "cause": cause, "message": error.to_string()});
    // The refusal decides the exit status, whether or not anyone reads this.
    let _ = output::print(&format!("{refusal}\n"));
    Err(error.into())
}
