//! The process in which Screentone's shared libraries compile GLSL.

use std::io::Write;
use std::process::ExitCode;

// Any program that links the crate serves before its `main`, if it was started as a worker.
use screentone_glsl as _;

fn main() -> ExitCode {
    let _ = writeln!(
        std::io::stderr(),
        "Screentone's library starts this program by itself. The command is `screentone`."
    );
    ExitCode::FAILURE
}
