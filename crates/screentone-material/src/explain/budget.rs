//! Writes the errors for a material that is too large or too deep, saying where the budget went.

use std::cmp::Reverse;

use screentone_ir::{Code, Diagnostic};

use super::list;
use super::sort_by_number;
use crate::Material;
use crate::compile::{Builder, Token};
use crate::tree::NodeId;

/// How many of the largest charges are named.
const SHOWN: usize = 4;

/// The sum of the charges for one name or operator.
struct Total<'s> {
    /// The distinct places charged, in order.
    places: Vec<Token<'s>>,
    amount: u32,
}

/// Adds up charges whose tokens have the same text; the largest come first.
fn totals<'s>(charges: impl Iterator<Item = (Token<'s>, u32)>) -> Vec<Total<'s>> {
    let mut totals: Vec<Total> = Vec::new();
    for (token, amount) in charges {
        match totals.iter_mut().find(|total| total.places[0].is(token.text)) {
            Some(total) => {
                total.amount += amount;
                if !total.places.iter().any(|place| place.span == token.span) {
                    total.places.push(token);
                }
            }
            None => totals.push(Total { places: vec![token], amount }),
        }
    }
    sort_by_number(&mut totals, |total| u32::MAX - total.amount);
    totals
}

/// Reports that the charge has passed its limit, and names the declarations and copies that cost most.
pub fn overspent(builder: &Builder, at: Token) -> Diagnostic {
    let charge = builder.charge;
    let limit = Material::MAX_CHARGE;
    let message = format!(
        "the material is too large: its charge reaches {charge} nodes here, and the limit is {limit}"
    );
    let mut error = at.error(Code::Budget, message);
    let ledger = || builder.ledger.iter();

    let declarations = totals(ledger().filter_map(|entry| Some((entry.account?, entry.amount))));
    let mut shares = Vec::new();
    for Total { places, amount } in declarations.iter().take(SHOWN) {
        let name = places[0];
        let unused = builder.tokens.iter().filter(|token| token.is(name.text)).count() == 1;
        let remark = if unused { " (never used, but charged)" } else { "" };
        shares.push(format!("{amount} to {name}{remark}"));
        error = error.label(name.span, format!("charged {amount}"));
    }
    let others: u32 = declarations.iter().skip(SHOWN).map(|total| total.amount).sum();
    let fragment: u32 = ledger().filter(|entry| entry.account.is_none()).map(|entry| entry.amount).sum();
    for (amount, whom) in [(others, "other declarations"), (fragment, "the fragment")] {
        if amount > 0 {
            shares.push(format!("{amount} to {whom}"));
        }
    }
    error = error.hint(format!("so far the charge is {}", list(shares)));

    let repeats = ledger().filter(|entry| entry.is_use || repetition(entry.token.text).is_some());
    let mut repeats = totals(repeats.map(|entry| (entry.token, entry.amount)));
    repeats.retain(|total| total.amount as usize > total.places.len());
    repeats.truncate(SHOWN);
    let Some(largest) = repeats.first() else {
        return error.hint("each number, name, operator and call costs 1; work out constant parts yourself");
    };
    let costs = repeats.iter().map(|Total { places, amount }| {
        let plural = if places.len() == 1 { "" } else { "s" };
        format!("{amount} for {} use{plural} of {}", places.len(), places[0])
    });
    let name = largest.places[0];
    let advice = match repetition(name.text) {
        Some(rule) => format!("{name} {rule}, so keep that argument small"),
        None => format!(
            "each use of {name} is charged as a whole copy of its formula, so use it less or simplify it"
        ),
    };
    error.hint(format!("of that, copies and expansions take {}", list(costs))).hint(advice)
}

/// Says how a builtin's expansion repeats an argument, if it does.
fn repetition(builtin: &str) -> Option<&'static str> {
    match builtin {
        "smoothstep" => Some("holds three copies of its last argument"),
        "pow" => Some("holds one copy of its base for each power"),
        "abs" => Some("holds two copies of its argument"),
        "mix" => Some("of floats holds two copies of its first argument"),
        _ => None,
    }
}

/// Reports that `root` is too deep, and shows its deepest chain of operations.
pub fn too_deep(builder: &Builder, root: NodeId) -> Diagnostic {
    let tree = &builder.tree;
    let deepest_arg =
        |&node: &NodeId| tree[node].args.iter().copied().min_by_key(|&arg| Reverse(tree[arg].depth));
    let mut chain: Vec<Token> =
        std::iter::successors(Some(root), deepest_arg).map(|node| builder.origins[node.0]).collect();
    chain.reverse();
    let mut steps = Vec::new();
    for run in chain.chunk_by(|a, b| a.is(b.text)) {
        if run.len() == 1 {
            steps.push(run[0].to_string());
        } else {
            steps.push(format!("{} ({} levels)", run[0], run.len()));
        }
    }

    let depth = tree[root].depth;
    let limit = Material::MAX_DEPTH;
    let at = builder.origins[root.0];
    let mut error = at
        .error(Code::Budget, format!("the formula is {depth} operations deep here, and the limit is {limit}"))
        .hint(format!("the deepest chain, from the inside out, is {}", steps.join(" → ")));
    if chain[0].span != at.span {
        error = error.label(chain[0].span, "the deepest chain starts here");
    }
    if chain.iter().any(|token| token.is("smoothstep")) {
        error = error
            .hint("`smoothstep` adds 7 levels; a straight ramp, `clamp((x - low) * slope, 0, 1)`, adds 3");
    }
    error.hint("regroup to shorten it: `(a * b) * (c * d)` is a level less than `a * b * c * d`; an `@let` saves none")
}

pub fn too_nested(at: Token, limit: u32) -> Diagnostic {
    at.error(Code::Budget, format!("the text nests more than {limit} levels deep here"))
        .hint(
            "each enclosing parenthesis, sign and call is a level, as is the right side of `+`, `-` and `*`",
        )
        .hint("remove spare parentheses, or move an inner part to an `@let`")
}
