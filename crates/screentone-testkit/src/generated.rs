//! Files that are generated, and yet committed so that they can be read and reviewed.

use std::path::Path;
use std::{env, fs};

use similar::TextDiff;

/// Requires the file at `path` to hold `text`. With `INSTA_UPDATE=always`, the switch that renews snapshots too, it
/// rewrites the file instead.
///
/// Cargo runs a test in the folder of its crate, so a relative path starts there.
#[track_caller]
pub fn assert_generated(path: impl AsRef<Path>, text: impl AsRef<str>) {
    if let Err(difference) = compare_or_update(path.as_ref(), text.as_ref()) {
        panic!("{difference}");
    }
}

/// As [`assert_generated`], but it returns what it would panic with, so that several files can be reported together.
pub(crate) fn compare_or_update(path: &Path, text: &str) -> Result<(), String> {
    let stored = read(path).unwrap_or_default();
    if stored == text && path.exists() {
        return Ok(());
    }
    let name = path.display().to_string();
    if env::var("INSTA_UPDATE").is_ok_and(|mode| mode == "always") {
        return fs::write(path, text).map_err(|error| format!("cannot write {name}: {error}"));
    }
    let diff = TextDiff::from_lines(stored.as_str(), text);
    Err(format!(
        "{name} differs from what is generated now. If the change is meant, run the test with INSTA_UPDATE=always.\n{}",
        diff.unified_diff().header(&name, "now")
    ))
}

/// Reads a file of the tree with LF line ends, since Git may have checked it out with others.
pub(crate) fn read(path: &Path) -> std::io::Result<String> {
    Ok(fs::read_to_string(path)?.replace("\r\n", "\n"))
}
