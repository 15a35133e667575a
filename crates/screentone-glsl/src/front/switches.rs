//! Splitting a long `switch` into short ones.
//!
//! glslang compares each label with every earlier one of its `switch`, so its time grows with the square of their
//! number. Here each run of labels gets a `switch` of its own, which is the last case of the run before:
//!
//! ```text
//! { int V; switch (V = int(~~(selector))) { default: switch (V) {
//!   case 0: … case 255: …
//!   V = int(256); default: switch (V) {
//!     case 256: … case 511: …
//! } } } }
//! ```
//!
//! A `break` leaves the innermost, and so falls off the end of all the others. Falling through from one run to the
//! next sets `V` to that one's first label. Declarations stay in scope, since the runs are nested. The text also has a
//! second variable, for a `default` of the shader's own.

use rustc_hash::FxHashSet;

use super::tokens::Tokens;
use crate::names::OURS;

const RUN_LABELS: usize = 256;

struct Label {
    /// The token `case` or `default`.
    at: usize,
    /// The label's value as glslang is to read it, or `None` for `default`.
    value: Option<String>,
}

/// Returns the text to put before each of some tokens, to split the `switch` at this one. There is none if it is short,
/// or has an error that glslang should report as it is written.
pub fn split(tokens: &Tokens, switch: usize, spellings: &[impl AsRef<str>]) -> Vec<(usize, String)> {
    let open = tokens.skip(switch + 1);
    let labels = labels(tokens, open, spellings);
    let mut seen = FxHashSet::default();
    if labels.len() <= RUN_LABELS
        || labels[0].at != open + 1
        || !labels.iter().all(|label| seen.insert(&label.value))
    {
        return Vec::new();
    }
    let value = format!("{OURS}case{switch}");
    let detour = format!("{OURS}detour{switch}");
    // The two complements keep the rule that a selector is an integer.
    let mut insertions = vec![
        (switch, format!("{{ int {value}, {detour};")),
        (switch + 2, format!("{value} = int(~~(")),
        (open - 1, "))".to_owned()),
    ];

    let runs = runs(&labels);
    let has_default = |run: &[Label]| run.iter().any(|label| label.value.is_none());
    let first_value = |run: &[Label]| run[0].value.clone().unwrap_or_default();
    for (index, &run) in runs.iter().enumerate() {
        let first = first_value(run);
        let mut text = match index.checked_sub(1) {
            None => "default:".to_owned(),
            Some(last) if has_default(runs[last]) => format!("{value} = int({first}); case {first}:"),
            Some(_) => format!("{value} = int({first}); default:"),
        };
        // The shader's own `default` leaves none to lead on from its run. So every later label is first turned
        // into the next run's first one, which leads on instead.
        let later = if has_default(run) { &runs[index + 1..] } else { &[] };
        text += &format!(" {detour} = {value};");
        for later_run in later {
            let cases: String = later_run
                .iter()
                .flat_map(|label| &label.value)
                .map(|value| format!("case {value}: "))
                .collect();
            text += &format!(" switch ({value}) {{ {cases}{detour} = int({}); }}", first_value(later[0]));
        }
        insertions.push((run[0].at, format!("{text} switch ({detour}) {{")));
    }
    insertions.push((tokens.partner(open), "}".repeat(runs.len() + 1)));
    insertions
}

/// Divides labels into runs. Every run but the first starts with a `case`, since falling into it needs a value.
fn runs(mut labels: &[Label]) -> Vec<&[Label]> {
    let mut runs = Vec::new();
    while !labels.is_empty() {
        let end = (RUN_LABELS..labels.len()).find(|&at| labels[at].value.is_some()).unwrap_or(labels.len());
        let (run, rest) = labels.split_at(end);
        runs.push(run);
        labels = rest;
    }
    runs
}

/// Finds the labels of the body that starts at `open`, without those of any `switch` inside it.
fn labels(tokens: &Tokens, open: usize, spellings: &[impl AsRef<str>]) -> Vec<Label> {
    let close = tokens.partner(open);
    let mut labels = Vec::new();
    if tokens.text(open) != "{" || close >= tokens.len() {
        return labels;
    }
    let mut at = open + 1;
    while at < close {
        match tokens.text(at) {
            "default" => labels.push(Label { at, value: None }),
            "case" => {
                let Some(colon) = end_of_label(tokens, at, close) else { return Vec::new() };
                let words: Vec<&str> = spellings[at + 1..colon].iter().map(AsRef::as_ref).collect();
                labels.push(Label { at, value: Some(format!("({})", words.join(" "))) });
                at = colon;
            }
            _ => {}
        }
        at = tokens.skip(at);
    }
    labels
}

/// Finds the first colon that belongs to no `?`.
fn end_of_label(tokens: &Tokens, mut at: usize, close: usize) -> Option<usize> {
    let mut open_choices = 0;
    while at < close {
        match tokens.text(at) {
            "?" => open_choices += 1,
            ":" if open_choices == 0 => return Some(at),
            ":" => open_choices -= 1,
            _ => {}
        }
        at = tokens.skip(at);
    }
    None
}
