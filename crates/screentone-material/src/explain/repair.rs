//! Tries edits on the source, so that every fix that a hint suggests is known to work.

use screentone_ir::{Code, Span};

use super::sort_by_number;
use crate::compile::{Variable, compile};
use crate::interval::Interval;
use crate::number::exact;

/// A candidate fix for an error.
pub enum Repair {
    /// Suggests the first of these rewrites that works.
    FirstOf(Vec<Rewrite>),
    /// Suggests the widest part of the variable's declared range that works.
    Narrow(Variable),
}

pub struct Rewrite {
    /// The replacements to make, which must not overlap.
    pub edits: Vec<(Span, String)>,
    pub hint: String,
}

impl Rewrite {
    pub fn replace(span: Span, text: &str, hint: String) -> Self {
        Self { edits: vec![(span, text.to_owned())], hint }
    }
}

/// How far compiling gets. Later variants are better.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Outcome {
    /// It stops no later than it did before the edit.
    Stuck,
    /// It passes the error, but then runs over budget, which the edit may have caused.
    OverBudget,
    /// It passes the error, and stops at another.
    Further,
    Compiles,
}

/// Returns hints for the repairs that make the source compile. If none does, as when the source has a second
/// error, it returns hints for those that get past this one.
pub fn hints(source: &str, unread: u32, repairs: &[Repair]) -> Vec<String> {
    for needed in [Outcome::Compiles, Outcome::Further, Outcome::OverBudget] {
        let reaches = |least, edits: &[(Span, String)]| outcome(&edited(source, edits), unread) >= least;
        let works = |rewrite: &Rewrite| reaches(needed, &rewrite.edits);
        let tried = repairs.iter().filter_map(|repair| match repair {
            Repair::FirstOf(rewrites) => Some(rewrites.iter().find(|rewrite| works(rewrite))?.hint.clone()),
            // A parameter that is too narrow refuses later calls. So if the first search finds nothing, the second
            // asks only to get past this error.
            Repair::Narrow(variable) => [needed, Outcome::OverBudget]
                .into_iter()
                .find_map(|least| narrow(variable, |edits| reaches(least, edits)).filter(works))
                .map(|rewrite| rewrite.hint),
        });
        let caveat =
            if needed == Outcome::OverBudget { " (the material is then over its budget)" } else { "" };
        let mut hints = Vec::new();
        for hint in tried {
            let conjunction = if hints.is_empty() { "" } else { "or " };
            hints.push(format!("{conjunction}{hint}{caveat}"));
        }
        if !hints.is_empty() {
            return hints;
        }
    }
    Vec::new()
}

fn outcome(source: &str, unread_before: u32) -> Outcome {
    match compile(source) {
        Ok(_) => Outcome::Compiles,
        Err(error) => match (error.unread, error.diagnostic.code) {
            (Some(unread), Code::Budget) if unread <= unread_before => Outcome::OverBudget,
            (Some(unread), _) if unread < unread_before => Outcome::Further,
            _ => Outcome::Stuck,
        },
    }
}

pub fn edited(source: &str, edits: &[(Span, String)]) -> String {
    let mut edits: Vec<&(Span, String)> = edits.iter().collect();
    sort_by_number(&mut edits, |(span, _)| span.start);
    let mut result = String::new();
    let mut rest = source;
    let mut read = 0;
    for (span, text) in edits {
        let bytes = Span { start: span.start - read, end: span.end - read }.bytes(rest);
        result.extend([&rest[..bytes.start], text]);
        rest = &rest[bytes.end..];
        read = span.end;
    }
    result + rest
}

/// Grows a range outwards from one value that works. Narrower ranges give narrower intervals, so each
/// end can be found by bisection.
fn narrow(variable: &Variable, works: impl Fn(&[(Span, String)]) -> bool) -> Option<Rewrite> {
    let declared = variable.range;
    let literals = |range: Interval| {
        let default = variable.default.map(|default| default.clamp(range.low, range.high));
        [range.low, range.high].into_iter().chain(default).map(exact).collect::<Vec<_>>().join(", ")
    };
    let range_works = |range| works(&[(variable.literals, literals(range))]);
    let seeds = variable.default.into_iter().chain([0.0, declared.low, declared.high]);
    let seed =
        seeds.filter(|&seed| declared.contains(seed)).find(|&seed| range_works(Interval::point(seed)))?;

    // New ends lie on a grid of round numbers, a thousand or more to the declared range.
    let scale = libm::pow(10.0, 3.0 - libm::floor(libm::log10(declared.high - declared.low)));
    let (scale, keyword) = if variable.is_whole { (scale.min(1.0), "int") } else { (scale, "float") };
    let high = furthest(seed, declared.high, scale, |high| range_works(Interval::new(seed, high)));
    let low = furthest(seed, declared.low, scale, |low| range_works(Interval::new(low, high)));
    let narrowed = literals(Interval::new(low, high));
    let hint = format!("narrow `{}` to `{keyword}({narrowed})`", variable.name);
    if low < high { Some(Rewrite::replace(variable.literals, &narrowed, hint)) } else { None }
}

/// Bisects for the value nearest to `goal` that works, given that `good` does.
fn furthest(mut good: f64, goal: f64, scale: f64, works: impl Fn(f64) -> bool) -> f64 {
    if works(goal) {
        return goal;
    }
    let mut bad = goal;
    loop {
        let middle = libm::round((good + bad) / 2.0 * scale) / scale;
        if !(good.min(bad) < middle && middle < good.max(bad)) {
            return good;
        }
        if works(middle) { good = middle } else { bad = middle }
    }
}
