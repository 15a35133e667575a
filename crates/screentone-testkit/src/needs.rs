//! What a test does on a machine that lacks something which it needs.
//!
//! Plain `cargo test` must pass with only the tools of the build, so such a test says that it was skipped, and
//! passes. `scripts/test` installs everything first and sets `SCREENTONE_TEST_STRICT`, which makes a skip a failure.
//!
//! ```text
//! if !has_program("ffmpeg") {
//!     return;
//! }
//! ```

use std::io::{self, Write};
use std::{env, thread};

const STRICT: &str = "SCREENTONE_TEST_STRICT";

/// Returns `is_present`. If that is false, it reports that the test goes without `what`, such as "a GPU".
///
/// # Panics
/// If it is false and `SCREENTONE_TEST_STRICT` is set.
#[must_use]
#[track_caller]
pub fn has(what: &str, is_present: bool) -> bool {
    if !is_present {
        assert!(env::var_os(STRICT).is_none(), "this test needs {what}, and {STRICT} is set");
        let thread = thread::current();
        let test = thread.name().unwrap_or("a test");
        report_skip(&format!("what {test} does with {what}, which this machine lacks"));
    }
    is_present
}

/// As [`has`], for a program on `PATH`.
#[must_use]
#[track_caller]
pub fn has_program(name: &str) -> bool {
    let file = format!("{name}{}", env::consts::EXE_SUFFIX);
    let folders = env::var_os("PATH").unwrap_or_default();
    has(name, env::split_paths(&folders).any(|folder| folder.join(&file).is_file()))
}

/// Says what is not tested. Call it directly only for what nobody can install, such as another CPU's instructions.
pub fn report_skip(what: &str) {
    // The test harness hides what a passing test prints with `eprintln!`, but not what it writes to the stream.
    io::stderr().write_all(format!("skipped: {what}\n").as_bytes()).expect("standard error is open");
}
