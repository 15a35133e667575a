//! Decimal commas. `0,5` is two good tokens, so the only sure sign is that a point mends the statement.

use screentone_ir::{Code, Diagnostic, Label, Span};

use super::quoted_list;
use super::repair::edited;
use crate::compile::{Fault, Kind, Token, compile, tokenize};

/// How many commas near the fault are tried, in every combination.
const MOST_TRIED: usize = 6;

/// Digits, a comma and digits, with no space between.
type Suspect<'s> = [Token<'s>; 3];

/// The source with some commas read as points.
struct Reading<'s> {
    points: Vec<Suspect<'s>>,
    fault: Option<Box<Fault>>,
}

/// Says so in `diagnostic` if a decimal comma may have caused it.
pub fn notice(source: &str, unread: u32, diagnostic: &mut Diagnostic) {
    let (Code::Syntax | Code::Type, Ok(lexed)) = (diagnostic.code, tokenize(source, crate::Profile::Base))
    else {
        return;
    };
    let at = diagnostic.span.start;
    let mut statements = lexed.tokens.split_inclusive(|token| token.is(";"));
    let Some(statement @ [.., last]) =
        statements.find(|tokens| tokens.iter().any(|token| token.span.start >= at))
    else {
        return;
    };
    let Some(Reading { points, fault }) = best_reading(source, statement, at) else { return };

    let spelt = |mark: &str| {
        let numbers = points.iter().map(|[whole, _, fraction]| [whole.text, mark, fraction.text].concat());
        quoted_list(numbers.collect::<Vec<_>>().iter().map(String::as_str))
    };
    let typed = spelt(",");
    let advice = format!("write a point: {}", spelt("."));
    match fault {
        Some(fault) if fault.diagnostic.span.start < last.span.end => {
            // Ranges are checked after counts, at the same place.
            let is_further = fault.unread < Some(unread)
                || (fault.unread == Some(unread) && fault.diagnostic.code == Code::Range);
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

/// The reading that compiles furthest with the fewest points. Of equals it is the one with the latest
/// points, which takes `0,0,5` as `0, 0.5`.
fn best_reading<'s>(source: &str, statement: &[Token<'s>], fault_at: u32) -> Option<Reading<'s>> {
    let mut suspects: Vec<Suspect> = statement.array_windows().copied().filter(is_suspect).collect();
    suspects.sort_by_key(|[_, comma, _]| comma.span.start.abs_diff(fault_at));
    suspects.truncate(MOST_TRIED);
    suspects.sort_by_key(|[_, comma, _]| comma.span.start);

    let read = |choice: u32| {
        let points: Vec<Suspect> =
            (0..suspects.len()).filter(|bit| choice >> bit & 1 == 1).map(|bit| suspects[bit]).collect();
        let edits: Vec<(Span, String)> =
            points.iter().map(|[_, comma, _]| (comma.span, ".".to_owned())).collect();
        Reading { points, fault: compile(&edited(source, &edits)).err() }
    };
    (1..1 << suspects.len()).rev().map(read).min_by_key(|Reading { points, fault }| {
        (fault.as_ref().map(|fault| (fault.unread, fault.diagnostic.code != Code::Range)), points.len())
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
