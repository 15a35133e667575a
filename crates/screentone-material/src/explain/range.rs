//! Why an interval is as wide as it is, and the edits that might narrow it.

use screentone_ir::{Code, Diagnostic, Span};

use super::repair::{Repair, Rewrite, edited};
use super::witness::Quest;
use super::{list, quoted_list};
use crate::Profile;
use crate::compile::{Builder, Fault, Operand, Result, Token};
use crate::interval::Interval;
use crate::number::{exact, short, short_beside};
use crate::tree::{INPUTS, NodeId, Op};

/// How many variables are tried for narrowing. Each takes dozens of compiles.
const MOST_NARROWED: usize = 3;
/// What a few dozen roundings to `f32` can add to an interval, as a share of its size.
const ROUNDING: f64 = 4e-6;

/// Refuses an operand that can leave `allowed`. `role` is what it is to the function `name`.
pub fn require(
    builder: &Builder,
    name: Token,
    role: &str,
    operand: Operand,
    allowed: Interval,
) -> Result<()> {
    let actual = builder.interval(operand.node);
    if actual.is_within(allowed) {
        return Ok(());
    }
    let extent = extent(actual, allowed);
    let message = format!("the {role} of {name} {extent}, but must stay within {allowed}");
    let causes = Causes { culprit: Some(operand.span), ..Causes::of(builder, &[operand.node]) };
    let mut fault = causes
        .explain(builder, name.error(Code::Range, message).label(operand.span, format!("this {extent}")));
    fault.quest = Some(Quest::outside(builder, operand.node, allowed));
    if actual.is_point() {
        let nearest = exact(actual.low.clamp(allowed.low, allowed.high));
        let rewrite =
            Rewrite::replace(operand.span, &nearest, format!("the nearest allowed value is `{nearest}`"));
        fault.repairs.push(Repair::FirstOf(vec![rewrite]));
        return Err(fault);
    }
    if allowed == Interval::UNIT && causes.inputs.is_empty() {
        fault.repairs.push(Repair::FirstOf(vec![rescale(builder, operand)]));
    }
    fault.repairs.push(Repair::FirstOf(vec![clamp(builder, operand, allowed)]));
    Err(fault)
}

/// As [`require`], for an operand that is then clamped. The extended profile's intervals allow for rounding, which
/// should not refuse `.3 * x + .7`.
pub fn require_roughly(
    builder: &Builder,
    name: Token,
    role: &str,
    operand: Operand,
    allowed: Interval,
) -> Result<()> {
    let slack = if builder.profile == Profile::Extended { ROUNDING * allowed.magnitude() } else { 0.0 };
    if builder.interval(operand.node).is_within(allowed + Interval::around_zero(slack)) {
        return Ok(());
    }
    require(builder, name, role, operand, allowed)
}

/// A node can leave [`Interval::ANY`].
pub fn too_large(builder: &Builder, at: Token, node: NodeId) -> Box<Fault> {
    let extent = extent(builder.interval(node), Interval::ANY);
    let message = format!("a result of {at} {extent}, but every value must stay within {}", Interval::ANY);
    let mut fault = Causes::of(builder, &[node]).explain(builder, at.error(Code::Range, message));
    fault.quest = Some(Quest::outside(builder, node, Interval::ANY));
    fault
}

/// A divisor can come nearer to zero than `least`.
pub fn near_zero(builder: &Builder, at: Token, divisor: Operand, least: f64) -> Box<Fault> {
    let forbidden = Interval::around_zero(least);
    let extent = extent(builder.interval(divisor.node), forbidden);
    let message = format!("the divisor {extent}, but must stay at least {} from zero", exact(least));
    let diagnostic = at.error(Code::Range, message).label(divisor.span, format!("this {extent}"));
    let mut fault = Causes::of(builder, &[divisor.node]).explain(builder, diagnostic);
    let wrap = |inner: &str| format!("max({inner}, .001)");
    let hint = format!("keep it above zero: `{}`", wrap(quote(builder, divisor.span)));
    fault.repairs.push(Repair::FirstOf(vec![Rewrite::replace(
        divisor.span,
        &wrap(text(builder, divisor.span)),
        hint,
    )]));
    fault.quest = Some(Quest::inside(builder, divisor.node, forbidden));
    fault
}

/// Adds to a fault from [`too_large`] the repair of clamping the widest of `operands`.
pub fn offer_smaller_operand(builder: &Builder, mut fault: Box<Fault>, operands: &[Operand]) -> Box<Fault> {
    let magnitude = |operand: &Operand| builder.interval(operand.node).magnitude();
    let widest = operands.iter().max_by(|a, b| magnitude(a).total_cmp(&magnitude(b)));
    if let (Code::Range, Some(&widest)) = (fault.diagnostic.code, widest) {
        let limits = [1000.0, 100.0, 10.0, 1.0].map(Interval::around_zero);
        fault.repairs.push(Repair::FirstOf(limits.map(|limit| clamp(builder, widest, limit)).into()));
    }
    fault
}

/// The lower bound of a `clamp` can pass its upper bound.
pub fn crossed_bounds(builder: &Builder, name: Token, [x, low, high]: [Operand; 3]) -> Box<Fault> {
    let lower = builder.interval(low.node);
    let upper = builder.interval(high.node);
    let lower_extent = extent(lower, upper);
    let upper_extent = extent(upper, lower);
    let message = format!(
        "the lower bound of `clamp` {lower_extent} and the upper {upper_extent}, but the lower must never be above the upper"
    );
    let diagnostic = name.error(Code::Range, message).label(low.span.to(high.span), "the bounds");
    let mut fault = Causes::of(builder, &[low.node, high.node]).explain(builder, diagnostic);

    let value = quote(builder, x.span);
    let a = quote(builder, low.span);
    let b = quote(builder, high.span);
    let swap = Rewrite {
        edits: vec![(low.span, text(builder, high.span).into()), (high.span, text(builder, low.span).into())],
        hint: format!("swap the bounds: `clamp({value}, {b}, {a})`"),
    };
    let separate = Rewrite {
        edits: vec![(name.span, "min(max".into()), (low.span, format!("{})", text(builder, low.span)))],
        hint: format!("apply the bounds one at a time: `min(max({value}, {a}), {b})`"),
    };
    fault.repairs.push(Repair::FirstOf(vec![swap, separate]));
    fault
}

fn extent(actual: Interval, beside: Interval) -> String {
    format!("{} {}", if actual.is_point() { "is" } else { "ranges over" }, actual.beside(beside))
}

fn text<'s>(builder: &Builder<'s>, span: Span) -> &'s str {
    &builder.source[span.bytes(builder.source)]
}

/// An expression as a hint shows it: whole if it is short and plain, else left out.
fn quote<'s>(builder: &Builder<'s>, span: Span) -> &'s str {
    let text = text(builder, span);
    if is_quotable(text) { text } else { "…" }
}

fn is_quotable(text: &str) -> bool {
    text.len() <= 60 && text.bytes().all(|byte| byte == b' ' || byte.is_ascii_graphic())
}

fn clamp(builder: &Builder, operand: Operand, to: Interval) -> Rewrite {
    let wrap = |inner: &str| match to.low {
        _ if to.high < Interval::ANY.high => format!("clamp({inner}, {}, {})", exact(to.low), exact(to.high)),
        low => format!("max({inner}, {})", if low > 0.0 { ".001" } else { "0" }),
    };
    let hint = format!("cut off the excess: `{}`", wrap(quote(builder, operand.span)));
    Rewrite::replace(operand.span, &wrap(text(builder, operand.span)), hint)
}

/// Shifts and scales an operand onto [0, 1].
fn rescale(builder: &Builder, operand: Operand) -> Rewrite {
    let Interval { low, high } = builder.interval(operand.node);
    let is_sum = matches!(builder.tree[operand.node].op, Op::Add | Op::Sub);
    let shift = match short_beside(low.abs(), &[0.0]) {
        _ if low == 0.0 => String::new(),
        amount => format!(" {} {amount}", if low < 0.0 { '+' } else { '-' }),
    };
    let wrap = |inner: &str| match short(high - low).as_str() {
        "1" => format!("{inner}{shift}"),
        width if is_sum || low != 0.0 => format!("({inner}{shift}) / {width}"),
        width => format!("{inner} / {width}"),
    };
    let hint = format!("fit it to the range: `{}`", wrap(quote(builder, operand.span)));
    Rewrite::replace(operand.span, &wrap(text(builder, operand.span)), hint)
}

/// The nodes at which an interval's width enters.
#[derive(Default)]
struct Causes {
    /// Indices of variables.
    variables: Vec<usize>,
    /// The expression that is out of range, where there is one to quote.
    culprit: Option<Span>,
    /// Each mention of a coordinate.
    inputs: Vec<NodeId>,
    /// Calls whose interval does not depend on their argument.
    fixed: Vec<NodeId>,
    /// Some varying value counts more than once, so the interval may be wider than the values are.
    repeats: bool,
}

impl Causes {
    fn of(builder: &Builder, roots: &[NodeId]) -> Self {
        let mut causes = Self::default();
        // Its intervals follow every argument, so all the variables below have a share.
        if builder.profile == Profile::Extended {
            let below = roots.iter().flat_map(|&root| builder.tree.pruned(root).nodes);
            causes.variables.extend(
                below.filter_map(|node| if let Op::Uniform(slot) = node.op { Some(slot) } else { None }),
            );
            return causes;
        }
        let mut seen = Vec::new();
        let mut pending: Vec<NodeId> = roots.iter().rev().copied().collect();
        while let Some(id) = pending.pop() {
            let node = &builder.tree[id];
            let maker = builder.makers[id.0];
            if node.interval.is_point() {
                continue;
            }
            if seen.contains(&id) {
                causes.repeats = true;
                continue;
            }
            seen.push(id);
            match node.op {
                Op::Uniform(index) if causes.variables.contains(&index) => causes.repeats = true,
                Op::Uniform(index) => causes.variables.push(index),
                Op::Input(_) => causes.inputs.push(id),
                Op::Sin | Op::Cos | Op::Fract => causes.fixed.push(id),
                Op::Clamp if maker.is("clamp") || maker.is("smoothstep") => {
                    causes.fixed.push(id);
                    pending.extend(node.args[1..].iter().rev());
                }
                // The two halves of `abs` hold one argument, and its interval allows for that.
                Op::Add if maker.is("abs") => pending.push(builder.tree[node.args[0]].args[0]),
                _ => pending.extend(node.args.iter().rev()),
            }
        }
        causes
    }

    fn explain(&self, builder: &Builder, mut diagnostic: Diagnostic) -> Box<Fault> {
        let mut origins = Vec::new();
        let mut repairs = Vec::new();
        let is_mentioned = |name: &&str| self.inputs.iter().any(|input| builder.makers[input.0].is(name));
        let inputs: Vec<&str> = INPUTS.into_iter().filter(is_mentioned).collect();
        if !inputs.is_empty() {
            origins.extend(inputs.iter().map(|name| format!("`{name}` in {}", Interval::SMALL)));
            repairs.push(Repair::FirstOf(vec![self.wrap_inputs(builder, &inputs)]));
        }
        for (count, variable) in self.variables.iter().map(|&index| &builder.variables[index]).enumerate() {
            let origin = format!("`{}` in {}", variable.name, variable.range);
            diagnostic = diagnostic
                .label(variable.literals, format!("`{}` ranges over {}", variable.name, variable.range));
            origins.push(origin);
            repairs.extend((count < MOST_NARROWED).then(|| Repair::Narrow(variable.clone())));
        }
        for &call in &self.fixed {
            let origin = format!("{} (always counted as {})", builder.makers[call.0], builder.interval(call));
            if !origins.contains(&origin) {
                origins.push(origin);
            }
        }
        if !origins.is_empty() {
            diagnostic = diagnostic.hint(format!("that range comes from {}", list(origins)));
        }
        if self.repeats {
            diagnostic = diagnostic.hint(
                "each mention of a value is bounded on its own, so the range may be wider than the values really are",
            );
        }
        Box::new(Fault { repairs, ..*Box::<Fault>::from(diagnostic) })
    }

    fn wrap_inputs(&self, builder: &Builder, names: &[&str]) -> Rewrite {
        let mentions = self.inputs.iter().map(|input| builder.makers[input.0]);
        let edits: Vec<(Span, String)> =
            mentions.map(|mention| (mention.span, format!("fract({})", mention.text))).collect();
        let example = match self.culprit {
            Some(culprit)
                if is_quotable(text(builder, culprit))
                    && edits.iter().all(|(span, _)| span.to(culprit) == culprit) =>
            {
                let whole = edited(builder.source, &edits);
                let growth = (whole.len() - builder.source.len()) as u32;
                whole[Span { end: culprit.end + growth, ..culprit }.bytes(&whole)].to_owned()
            }
            _ => edits[0].1.clone(),
        };
        let names = quoted_list(names.iter().copied());
        let hint = format!(
            "wrap {names} in `fract`, which gives [0, 1] and changes nothing within the picture: `{example}`"
        );
        Rewrite { edits, hint }
    }
}
