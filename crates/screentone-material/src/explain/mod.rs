//! What a diagnostic says beyond its code and its span, which the language fixes.

pub mod budget;
mod comma;
pub mod habits;
pub mod range;
mod repair;

use screentone_ir::{Diagnostic, Span};

pub use repair::Repair;

use crate::compile::Fault;

/// Completes a fault's diagnostic with what can be learnt by compiling edited sources.
pub fn diagnose(source: &str, fault: Fault) -> Diagnostic {
    let Fault { mut diagnostic, repairs, unread } = fault;
    if let Some(unread) = unread {
        diagnostic.hints.extend(repair::hints(source, unread, &repairs));
        comma::notice(source, unread, &mut diagnostic);
    }
    diagnostic
}

/// The line, from 1, on which `span` starts.
pub fn line_of(source: &str, span: Span) -> usize {
    1 + source[..span.bytes(source).start].matches('\n').count()
}

/// "a, b and c"
fn list(items: impl IntoIterator<Item = String>) -> String {
    let items: Vec<String> = items.into_iter().collect();
    match &items[..] {
        [most @ .., last] if !most.is_empty() => format!("{} and {last}", most.join(", ")),
        _ => items.concat(),
    }
}

/// "`a`, `b` and `c`"
pub fn quoted_list<'a>(names: impl IntoIterator<Item = &'a str>) -> String {
    list(names.into_iter().map(|name| format!("`{name}`")))
}
