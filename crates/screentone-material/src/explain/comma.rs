//! Detects decimal commas. `0,5` lexes as valid tokens, so the only sure sign is that a point fixes the statement.

use screentone_ir::{Code, Diagnostic, Label, Span};

use super::quoted_list;
use super::repair::edited;
use super::sort_by_number;
use crate::compile::{CompileError, Kind, Token, compile, tokenize};

/// How many commas near the error are tried, in every combination.
const MOST_TRIED: usize = 6;

/// A possible decimal comma: digits, a comma and digits, with no space between them.
type Suspect<'s> = [Token<'s>; 3];

/// The result of compiling the source with some of its commas replaced by points.
struct Reading<'s> {
    points: Vec<Suspect<'s>>,
    error: Option<Box<CompileError>>,
}

/// Adds a note to `diagnostic` if a decimal comma may have caused it.
pub fn annotate(source: &str, unread: u32, diagnostic: &mut Diagnostic) {
    if !matches!(diagnostic.code, Code::Syntax | Code::Type) {
        return;
    }
    let Ok(lexed) = tokenize(source, crate::Profile::Base) else { return };
    let at = diagnostic.span.start;
    let mut statements = lexed.tokens.split_inclusive(|token| token.is(";"));
    let Some(statement @ [.., last]) =
        statements.find(|tokens| tokens.iter().any(|token| token.span.start >= at))
    else {
        return;
    };
    let Some(Reading { points, error }) = best_reading(source, statement, at) else { return };

    let spelt = |mark: &str| {
        let numbers = points.iter().map(|[whole, _, fraction]| [whole.text, mark, fraction.text].concat());
        quoted_list(numbers.collect::<Vec<_>>().iter().map(String::as_str))
    };
    let typed = spelt(",");
    let advice = format!("write a point: {}", spelt("."));
    match error {
        Some(error) if error.diagnostic.span.start < last.span.end => {
            // A call's ranges are checked after its arity, so a range error at the same place is progress.
            let is_further = error.unread < Some(unread)
                || (error.unread == Some(unread) && error.diagnostic.code == Code::Range);
            if is_further {
                diagnostic.hints.push(format!("if {typed} has a decimal comma, {advice}"));
            }
        }
        _ => {
            let verdict =
                if points.len() == 1 { "looks like a decimal comma" } else { "look like decimal commas" };
            diagnostic.message = format!("{}: {typed} {verdict}", diagnostic.message);
            diagnostic.hints.insert(0, advice);
            let label = |[whole, _, fraction]: &Suspect| Label {
                span: whole.span.to(fraction.span),
                text: "read as two numbers".to_owned(),
            };
            diagnostic.labels = points.iter().map(label).collect();
        }
    }
}

/// Returns the reading that compiles furthest with the fewest points. A tie goes to the one with the latest
/// points, which reads `0,0,5` as `0, 0.5`.
fn best_reading<'s>(source: &str, statement: &[Token<'s>], error_at: u32) -> Option<Reading<'s>> {
    let mut suspects: Vec<Suspect> = statement.array_windows().copied().filter(is_suspect).collect();
    sort_by_number(&mut suspects, |[_, comma, _]| comma.span.start.abs_diff(error_at));
    suspects.truncate(MOST_TRIED);
    sort_by_number(&mut suspects, |[_, comma, _]| comma.span.start);

    // Each bit of `choice` says whether one suspect is read as a point.
    let read = |choice: u32| {
        let points: Vec<Suspect> =
            (0..suspects.len()).filter(|bit| choice >> bit & 1 == 1).map(|bit| suspects[bit]).collect();
        let edits: Vec<(Span, String)> =
            points.iter().map(|[_, comma, _]| (comma.span, ".".to_owned())).collect();
        Reading { points, error: compile(&edited(source, &edits)).err() }
    };
    let readings = (1..1 << suspects.len()).rev().map(read);
    readings.min_by_key(|Reading { points, error }| {
        // A reading that compiles has `None` here, which sorts first.
        let shortfall = error.as_ref().map(|error| (error.unread, error.diagnostic.code != Code::Range));
        (shortfall, points.len())
    })
}

fn is_suspect([whole, comma, fraction]: &Suspect) -> bool {
    let is_digits = |token: &Token| {
        token.kind == Kind::Number
            && token.text.len() <= 20
            && token.text.bytes().all(|byte| byte.is_ascii_digit())
    };
    is_digits(whole)
        && comma.is(",")
        && is_digits(fraction)
        && whole.touches(*comma)
        && comma.touches(*fraction)
}
