//! Folders of inputs, with what is expected of each written inline.
//!
//! A file holds several cases, each under a line `--- its-name ---`. A line that starts with `//~` is an expectation.
//! One that has a range of columns is about the next line of the source, and one without is about the whole case:
//!
//! ```text
//! --- a-misspelt-name ---
//! float radius;
//! //~ 7-13 error TYPE: `raduis` is not declared
//! //~ hint: did you mean `radius`?
//! o.x = raduis;
//! ```
//!
//! Columns count characters from 1, and a range leaves out its end. One that runs on to a later line ends with the
//! number of lines that it goes down, as in `7-2+3`.
//!
//! Whatever comes before the first case is a comment, unless it has the line `{{case}}`. Then it is a template, and
//! each case is put in place of that line.
//!
//! The runner takes the expectations out, gives each source to the test, and writes in what the test found. The result
//! must be the file as it stands. So to add a case, write its source, run the test with `INSTA_UPDATE=always`, and
//! read what that wrote.

use std::fmt::Write;
use std::fs;
use std::ops::Range;
use std::path::{Path, PathBuf};

use crate::generated::{compare_or_update, read};

const MARK: &str = "//~";
const SLOT: &str = "{{case}}\n";

/// One input.
pub struct Case<'a> {
    /// The file that it is in.
    pub path: &'a Path,
    /// The name in its heading.
    pub name: &'a str,
    /// Its text, inside the file's template and with no expectations.
    pub source: &'a str,
}

/// Something that a test found in a case.
#[derive(Debug, PartialEq)]
pub struct Finding {
    bytes: Option<Range<usize>>,
    text: String,
}

impl Finding {
    /// A finding about the whole case. Each line of `text` becomes a line of the expectation.
    pub fn new(text: impl Into<String>) -> Self {
        Self { bytes: None, text: text.into() }
    }

    /// A finding about these bytes of [`Case::source`].
    pub fn at(bytes: Range<usize>, text: impl Into<String>) -> Self {
        Self { bytes: Some(bytes), text: text.into() }
    }

    /// A diagnostic about these bytes, in the form that every suite writes it in.
    pub fn diagnostic(
        bytes: Range<usize>,
        severity: &str,
        code: &str,
        message: &str,
        hints: &[String],
    ) -> Self {
        let mut text = format!("{severity} {code}: {message}");
        for hint in hints {
            text += &format!("\nhint: {hint}");
        }
        Self::at(bytes, text)
    }
}

/// The files that are directly in a folder, in order, with their texts.
///
/// # Panics
/// If there are none, since a test of them would then check nothing.
#[track_caller]
pub fn files(folder: impl AsRef<Path>) -> Vec<(PathBuf, String)> {
    let folder = folder.as_ref();
    let entries = fs::read_dir(folder).unwrap_or_else(|error| panic!("{}: {error}", folder.display()));
    let mut paths: Vec<PathBuf> = entries.map(|entry| entry.expect("a folder's entry").path()).collect();
    paths.retain(|path| path.is_file());
    paths.sort();
    assert!(!paths.is_empty(), "{} has no files", folder.display());
    let with_text = |path: PathBuf| {
        let text = read(&path).unwrap_or_else(|error| panic!("{}: {error}", path.display()));
        (path, text)
    };
    paths.into_iter().map(with_text).collect()
}

/// Gives `test` every case of every file in a folder, and requires it to find what is expected and nothing else.
#[track_caller]
pub fn run(folder: impl AsRef<Path>, test: impl Fn(&Case) -> Vec<Finding>) {
    let mut differences = Vec::new();
    for (path, text) in files(folder) {
        if let Err(difference) = compare_or_update(&path, &annotate_file(&path, &text, &test)) {
            differences.push(difference);
        }
    }
    assert!(differences.is_empty(), "{}", differences.join("\n"));
}

/// The text of a file, with what `test` finds in place of its expectations.
fn annotate_file(path: &Path, text: &str, test: &dyn Fn(&Case) -> Vec<Finding>) -> String {
    let mut preamble = String::new();
    let mut cases: Vec<(&str, String)> = Vec::new();
    for line in text.lines().filter(|line| !line.trim_start().starts_with(MARK)) {
        if let Some(name) = line.strip_prefix("--- ").and_then(|rest| rest.strip_suffix(" ---")) {
            cases.push((name, String::new()));
        } else {
            let section = cases.last_mut().map_or(&mut preamble, |(_, body)| body);
            *section += line;
            section.push('\n');
        }
    }
    assert!(!cases.is_empty(), "{} has no line `--- name ---`", path.display());

    let (before, after) = preamble.split_once(SLOT).unwrap_or_default();
    let mut sections = Vec::new();
    for (name, body) in &cases {
        // The blank line that parts a case from the next is no part of its source.
        let body = body.trim_end_matches('\n');
        let body = if body.is_empty() { String::new() } else { format!("{body}\n") };
        let source = format!("{before}{body}{after}");
        let findings = test(&Case { path, name, source: &source });
        let own_bytes = before.len()..before.len() + body.len();
        sections.push(format!("--- {name} ---\n{}", annotate_case(&source, own_bytes, &findings)));
    }
    preamble.clone() + &sections.join("\n")
}

/// The lines of a source that are the case's own, with each finding above the line where it starts.
fn annotate_case(source: &str, own_bytes: Range<usize>, findings: &[Finding]) -> String {
    let mut text = String::new();
    for finding in findings {
        match &finding.bytes {
            None => write_expectation(&mut text, "", "", &finding.text),
            Some(bytes) if own_bytes.contains(&bytes.start) => {}
            Some(bytes) => {
                // It is in the template or at the very end, where there is no line to stand above.
                let place = format!("at {:?} ", &source[bytes.clone()]);
                write_expectation(&mut text, "", &place, &finding.text);
            }
        }
    }
    let mut line_start = own_bytes.start;
    for line in source[own_bytes].split_inclusive('\n') {
        let line_bytes = line_start..line_start + line.len();
        let indent = &line[..line.len() - line.trim_start_matches(' ').len()];
        for finding in findings {
            if let Some(bytes) = finding.bytes.as_ref().filter(|bytes| line_bytes.contains(&bytes.start)) {
                write_expectation(&mut text, indent, &columns(source, bytes), &finding.text);
            }
        }
        text += line;
        line_start = line_bytes.end;
    }
    text
}

fn columns(source: &str, bytes: &Range<usize>) -> String {
    let column =
        |offset: usize| source[..offset].chars().rev().take_while(|&letter| letter != '\n').count() + 1;
    let start = column(bytes.start);
    let end = column(bytes.end);
    match source[bytes.clone()].matches('\n').count() {
        0 => format!("{start}-{end} "),
        lines => format!("{start}-{end}+{lines} "),
    }
}

fn write_expectation(text: &mut String, indent: &str, place: &str, finding: &str) {
    for line in format!("{place}{finding}").lines() {
        writeln!(text, "{indent}{MARK} {line}").expect("a string takes any text");
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Annotates a file with each `(…)` that its cases have.
    fn annotated(text: &str) -> String {
        annotate_file(Path::new("a.txt"), text, &|case| {
            let finding = |(start, _): (usize, &str)| {
                let end = start + case.source[start..].find(')').unwrap() + 1;
                Finding::at(start..end, format!("brackets\nin {}", case.name))
            };
            case.source.match_indices('(').map(finding).collect()
        })
    }

    #[test]
    fn findings_take_the_place_of_expectations() {
        assert_eq!(
            annotated("A (comment).\n--- a ---\n//~ stale\nx\n  é (y)\n\n--- b ---\n(\n )\n"),
            "A (comment).\n--- a ---\nx\n  //~ 5-8 brackets\n  //~ in a\n  é (y)\n\n\
             --- b ---\n//~ 1-3+1 brackets\n//~ in b\n(\n )\n"
        );
    }

    #[test]
    fn a_template_surrounds_each_case_and_its_findings_are_kept() {
        let once = annotated("f(x)\n{{case}}\n--- a ---\n(y)\n");
        assert_eq!(
            once,
            "f(x)\n{{case}}\n--- a ---\n//~ at \"(x)\" brackets\n//~ in a\n//~ 1-4 brackets\n//~ in a\n(y)\n"
        );
        assert_eq!(annotated(&once), once);
    }
}
