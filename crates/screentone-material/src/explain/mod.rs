//! What a diagnostic says beyond its code and its span, which the language fixes.

pub mod budget;
mod comma;
pub mod habits;
pub mod range;
mod repair;
pub mod witness;

use screentone_ir::{Diagnostic, Span};

pub use repair::Repair;

use crate::Profile;
use crate::compile::{Fault, compile_as};

/// Completes a fault's diagnostic with what can be learnt by trying values and by compiling edited sources. Those
/// of any later faults follow it.
pub fn diagnose(source: &str, fault: Fault) -> Vec<Diagnostic> {
    let witnessed = |mut diagnostic: Diagnostic, quest: Option<witness::Quest>| {
        diagnostic.hints.extend(quest.and_then(|quest| quest.hint()));
        diagnostic
    };
    let Fault { diagnostic, repairs, unread, quest, later } = fault;
    let mut diagnostic = witnessed(diagnostic, quest);
    if let Some(unread) = unread {
        diagnostic.hints.extend(repair::hints(source, unread, &repairs));
        comma::notice(source, unread, &mut diagnostic);
    }
    if compile_as(source, Profile::Extended).is_ok() {
        diagnostic.hints.push(
            "the extended profile takes this as it is: write `@profile extended;` as the first declaration"
                .into(),
        );
    }
    [diagnostic]
        .into_iter()
        .chain(later.into_iter().map(|fault| witnessed(fault.diagnostic, fault.quest)))
        .collect()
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
