//! Decimal commas. `0,5` is two good tokens, so the only sure sign is that a point mends the statement.

use screentone_ir::{Code, Diagnostic, Span};

use super::repair::edited;
use super::{habits, quoted_list};
use crate::compile::{Kind, Token, compile, tokenize};

/// How many commas near the fault are tried, in every combination.
const MOST_TRIED: usize = 6;

/// Rewords `diagnostic` if a decimal comma caused it.
pub fn notice(source: &str, unread: u32, diagnostic: &mut Diagnostic) {
    let (Code::Syntax | Code::Type, Ok(lexed)) = (diagnostic.code, tokenize(source)) else { return };
    let fault = diagnostic.span.start;
    let mut statements = lexed.tokens.split_inclusive(|token| token.is(";"));
    let Some(statement) = statements.find(|tokens| tokens.iter().any(|token| token.span.start >= fault))
    else {
        return;
    };

    let mut suspects: Vec<&[Token; 3]> =
        statement.array_windows().filter(|window| is_suspect(window)).collect();
    suspects.sort_by_key(|[_, comma, _]| comma.span.start.abs_diff(fault));
    suspects.truncate(MOST_TRIED);
    suspects.sort_by_key(|[_, comma, _]| comma.span.start);

    // The best reading gets furthest with the fewest points; of equals, the last reads `0,0,5` as `0, 0.5`.
    let readings = (1..1_u32 << suspects.len()).rev().filter_map(|choice| {
        let chosen: Vec<&[Token; 3]> = suspects
            .iter()
            .enumerate()
            .filter(|(bit, _)| choice >> bit & 1 == 1)
            .map(|(_, &suspect)| suspect)
            .collect();
        let edits: Vec<(Span, String)> =
            chosen.iter().map(|[_, comma, _]| (comma.span, ".".to_owned())).collect();
        // `None` is the least: the source compiles.
        let stop = match compile(&edited(source, &edits)) {
            Ok(_) => None,
            Err(fault) => Some((fault.unread?, fault.diagnostic.span.start)),
        };
        Some((stop, chosen))
    });
    let Some((stop, chosen)) =
        readings.min_by_key(|(stop, chosen)| (stop.map(|(unread, _)| unread), chosen.len()))
    else {
        return;
    };

    let spelt = |mark: &str| -> Vec<String> {
        chosen.iter().map(|[whole, _, fraction]| [whole.text, mark, fraction.text].concat()).collect()
    };
    let typed = quoted_list(spelt(",").iter().map(String::as_str));
    let advice = habits::write_a_point(&spelt(".").join("`, `"));
    let statement_end = statement[statement.len() - 1].span.end;
    if stop.is_none_or(|(_, next_fault)| next_fault >= statement_end) {
        let verb = if chosen.len() == 1 { "has a decimal comma" } else { "have decimal commas" };
        *diagnostic =
            Diagnostic::error(diagnostic.code, diagnostic.span, format!("{typed} {verb}")).hint(advice);
        for [whole, _, fraction] in chosen {
            diagnostic.labels.push(screentone_ir::Label {
                span: whole.span.to(fraction.span),
                text: "read as two numbers".to_owned(),
            });
        }
    } else if stop.is_some_and(|(still_unread, next_fault)| still_unread < unread && next_fault != fault) {
        diagnostic.hints.push(format!("if {typed} has a decimal comma, {advice}"));
    }
}

fn is_suspect([whole, comma, fraction]: &[Token; 3]) -> bool {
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
