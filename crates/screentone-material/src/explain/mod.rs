//! Writes the messages and hints of diagnostics. The language fixes only each error's code and span.

pub mod budget;
mod comma;
pub mod mistakes;
pub mod range;
mod repair;
pub mod witness;

use screentone_ir::{Diagnostic, Span};

pub use repair::Repair;

use crate::Profile;
use crate::compile::{CompileError, compile_as};

/// Turns a compile error into diagnostics: its own, and then those of any later declarations.
///
/// Hints that take work are added here, by trying values and by compiling edited sources, so that compiling a
/// valid source never pays for them.
pub fn diagnose(source: &str, error: CompileError) -> Vec<Diagnostic> {
    let CompileError { diagnostic, repairs, unread, witness, later } = error;
    let mut diagnostic = with_witness(diagnostic, witness);
    if let Some(unread) = unread {
        diagnostic.hints.extend(repair::hints(source, unread, &repairs));
        comma::annotate(source, unread, &mut diagnostic);
    }
    if compile_as(source, Profile::Extended).is_ok() {
        diagnostic.hints.push(
            "the extended profile takes this as it is: write `@profile extended;` as the first declaration"
                .into(),
        );
    }
    let mut diagnostics = vec![diagnostic];
    for error in later {
        diagnostics.push(with_witness(error.diagnostic, error.witness));
    }
    diagnostics
}

fn with_witness(diagnostic: Diagnostic, search: Option<witness::WitnessSearch>) -> Diagnostic {
    match search.and_then(|search| search.hint()) {
        Some(hint) => diagnostic.hint(hint),
        None => diagnostic,
    }
}

/// Returns the line on which `span` starts, counting from 1.
pub fn line_of(source: &str, span: Span) -> usize {
    1 + source[..span.bytes(source).start].matches('\n').count()
}

/// Joins items as in "a, b and c".
fn list(items: impl IntoIterator<Item = String>) -> String {
    let items: Vec<String> = items.into_iter().collect();
    match &items[..] {
        [most @ .., last] if !most.is_empty() => format!("{} and {last}", most.join(", ")),
        _ => items.concat(),
    }
}

/// Joins names as in "`a`, `b` and `c`".
pub fn quoted_list<'a>(names: impl IntoIterator<Item = &'a str>) -> String {
    list(names.into_iter().map(|name| format!("`{name}`")))
}

/// A stable sort. All its callers share one copy of the sorting code, where `sort_by_key` would add 5 kB to the
/// WebAssembly for each.
fn sort_by_number<T>(items: &mut [T], key: impl FnMut(&T) -> u32) {
    items.sort_by_cached_key(key);
}
