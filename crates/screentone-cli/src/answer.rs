//! The one line of JSON with which `eval` and `bind` answer.

use screentone::ErrorKind;
use serde_json::json;

use crate::output;
use crate::report::Error;

/// Prints a line of JSON either way, so that a program need read only standard output.
pub fn print(result: Result<String, screentone::Error>) -> Result<(), Error> {
    let error = match result {
        Ok(json) => return output::print(&(json + "\n")),
        Err(error) => error,
    };
    let (code, cause) = match error.kind() {
        // The request format gives an error in its material's IR as the cause of a `MATERIAL` error.
        ErrorKind::Ir => ("MATERIAL", Some("IR")),
        kind => (kind.code(), error.cause_code()),
    };
    let answer = json!({"ok": false, "code": code, "cause": cause, "message": error.to_string()});
    // The error decides the exit status, whether or not anyone reads this.
    let _ = output::print(&format!("{answer}\n"));
    Err(error.into())
}
