//! Writes range errors. Each says why an interval is as wide as it is, and lists edits that might narrow it.

use screentone_ir::{Code, Diagnostic, Span};

use super::repair::{Repair, Rewrite, edited};
use super::witness::WitnessSearch;
use super::{list, quoted_list};
use crate::Profile;
use crate::compile::{Builder, CompileError, Operand, Result, Token};
use crate::interval::Interval;
use crate::number::{exact, short, short_beside};
use crate::tree::{INPUTS, NodeId, Op};

/// How many variables are tried for narrowing. Each takes dozens of compiles.
const MOST_NARROWED: usize = 3;
/// The most that a few dozen roundings to `f32` can add to an interval, as a fraction of its magnitude.
const ROUNDING: f64 = 4e-6;

/// Refuses an operand that can leave `allowed`. The message calls the operand the `role` of the function `name`.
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
    let causes = Causes { culprit: Some(operand.span), ..Causes::trace(builder, &[operand.node]) };
    let diagnostic = name.error(Code::Range, message).label(operand.span, format!("this {extent}"));
    let mut error = causes.explain(builder, diagnostic);
    error.witness = Some(WitnessSearch::outside(builder, operand.node, allowed));
    if actual.is_point() {
        let nearest = exact(actual.low.clamp(allowed.low, allowed.high));
        let rewrite =
            Rewrite::replace(operand.span, &nearest, format!("the nearest allowed value is `{nearest}`"));
        error.repairs.push(Repair::FirstOf(vec![rewrite]));
        return Err(error);
    }
    if allowed == Interval::UNIT && causes.inputs.is_empty() {
        error.repairs.push(Repair::FirstOf(vec![rescale(builder, operand)]));
    }
    error.repairs.push(Repair::FirstOf(vec![clamp(builder, operand, allowed)]));
    Err(error)
}

/// Does the same as [`require`] with a little slack, for an operand that is then clamped. The extended profile
/// widens intervals to allow for rounding, and that alone should not refuse `.3 * x + .7`.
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

/// Reports that a node can leave [`Interval::ANY`].
pub fn too_large(builder: &Builder, at: Token, node: NodeId) -> Box<CompileError> {
    let extent = extent(builder.interval(node), Interval::ANY);
    let message = format!("a result of {at} {extent}, but every value must stay within {}", Interval::ANY);
    let mut error = Causes::trace(builder, &[node]).explain(builder, at.error(Code::Range, message));
    error.witness = Some(WitnessSearch::outside(builder, node, Interval::ANY));
    error
}

/// Reports that a divisor can come nearer to zero than `least`.
pub fn near_zero(builder: &Builder, at: Token, divisor: Operand, least: f64) -> Box<CompileError> {
    let forbidden = Interval::around_zero(least);
    let extent = extent(builder.interval(divisor.node), forbidden);
    let message = format!("the divisor {extent}, but must stay at least {} from zero", exact(least));
    let diagnostic = at.error(Code::Range, message).label(divisor.span, format!("this {extent}"));
    let mut error = Causes::trace(builder, &[divisor.node]).explain(builder, diagnostic);
    let wrap = |inner: &str| format!("max({inner}, .001)");
    let hint = format!("keep it above zero: `{}`", wrap(quote(builder, divisor.span)));
    let rewrite = Rewrite::replace(divisor.span, &wrap(text(builder, divisor.span)), hint);
    error.repairs.push(Repair::FirstOf(vec![rewrite]));
    error.witness = Some(WitnessSearch::inside(builder, divisor.node, forbidden));
    error
}

/// Adds to an error from [`too_large`] the repair of clamping the widest of `operands`.
pub fn offer_smaller_operand(
    builder: &Builder,
    mut error: Box<CompileError>,
    operands: &[Operand],
) -> Box<CompileError> {
    let magnitude = |operand: &Operand| builder.interval(operand.node).magnitude();
    let widest = operands.iter().max_by(|a, b| magnitude(a).total_cmp(&magnitude(b)));
    if error.diagnostic.code == Code::Range
        && let Some(&widest) = widest
    {
        let limits = [1000.0, 100.0, 10.0, 1.0].map(Interval::around_zero);
        error.repairs.push(Repair::FirstOf(limits.map(|limit| clamp(builder, widest, limit)).into()));
    }
    error
}

/// Reports that the lower bound of a `clamp` can pass its upper bound.
pub fn crossed_bounds(builder: &Builder, name: Token, [x, low, high]: [Operand; 3]) -> Box<CompileError> {
    let lower = builder.interval(low.node);
    let upper = builder.interval(high.node);
    let lower_extent = extent(lower, upper);
    let upper_extent = extent(upper, lower);
    let message = format!(
        "the lower bound of `clamp` {lower_extent} and the upper {upper_extent}, but the lower must never be above the upper"
    );
    let diagnostic = name.error(Code::Range, message).label(low.span.to(high.span), "the bounds");
    let mut error = Causes::trace(builder, &[low.node, high.node]).explain(builder, diagnostic);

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
    error.repairs.push(Repair::FirstOf(vec![swap, separate]));
    error
}

fn extent(actual: Interval, beside: Interval) -> String {
    let verb = if actual.is_point() { "is" } else { "ranges over" };
    format!("{verb} {}", actual.beside(beside))
}

fn text<'s>(builder: &Builder<'s>, span: Span) -> &'s str {
    &builder.source[span.bytes(builder.source)]
}

/// Returns an expression's text for a hint, or an ellipsis if it is too long or not plain ASCII.
fn quote<'s>(builder: &Builder<'s>, span: Span) -> &'s str {
    let text = text(builder, span);
    if is_quotable(text) { text } else { "…" }
}

fn is_quotable(text: &str) -> bool {
    text.len() <= 60 && text.bytes().all(|byte| byte == b' ' || byte.is_ascii_graphic())
}

fn clamp(builder: &Builder, operand: Operand, to: Interval) -> Rewrite {
    let wrap = |inner: &str| {
        if to.high < Interval::ANY.high {
            format!("clamp({inner}, {}, {})", exact(to.low), exact(to.high))
        } else {
            let floor = if to.low > 0.0 { ".001" } else { "0" };
            format!("max({inner}, {floor})")
        }
    };
    let hint = format!("cut off the excess: `{}`", wrap(quote(builder, operand.span)));
    Rewrite::replace(operand.span, &wrap(text(builder, operand.span)), hint)
}

/// Shifts and scales an operand onto [0, 1].
fn rescale(builder: &Builder, operand: Operand) -> Rewrite {
    let Interval { low, high } = builder.interval(operand.node);
    let is_sum = matches!(builder.tree[operand.node].op, Op::Add | Op::Sub);
    let shift = if low == 0.0 {
        String::new()
    } else {
        let sign = if low < 0.0 { '+' } else { '-' };
        format!(" {sign} {}", short_beside(low.abs(), &[0.0]))
    };
    let wrap = |inner: &str| match short(high - low).as_str() {
        "1" => format!("{inner}{shift}"),
        width if is_sum || low != 0.0 => format!("({inner}{shift}) / {width}"),
        width => format!("{inner} / {width}"),
    };
    let hint = format!("fit it to the range: `{}`", wrap(quote(builder, operand.span)));
    Rewrite::replace(operand.span, &wrap(text(builder, operand.span)), hint)
}

/// The nodes that make an interval as wide as it is.
#[derive(Default)]
struct Causes {
    /// The uniforms and parameters, as indices into [`Builder::variables`].
    variables: Vec<usize>,
    /// The expression that is out of range, where there is one to quote.
    culprit: Option<Span>,
    /// Each mention of a coordinate.
    inputs: Vec<NodeId>,
    /// Calls whose interval does not depend on their argument.
    fixed: Vec<NodeId>,
    /// Whether some varying value counts more than once, so that the interval may be wider than the values are.
    repeats: bool,
}

impl Causes {
    fn trace(builder: &Builder, roots: &[NodeId]) -> Self {
        let mut causes = Self::default();
        // The extended profile's intervals depend on every argument, so every variable below a root has a share.
        if builder.profile == Profile::Extended {
            for &root in roots {
                for node in builder.tree.pruned(root).nodes {
                    if let Op::Uniform(slot) = node.op {
                        causes.variables.push(slot);
                    }
                }
            }
            return causes;
        }
        let mut seen = Vec::new();
        let mut pending: Vec<NodeId> = roots.iter().rev().copied().collect();
        while let Some(id) = pending.pop() {
            let node = &builder.tree[id];
            let origin = builder.origins[id.0];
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
                Op::Clamp if origin.is("clamp") || origin.is("smoothstep") => {
                    causes.fixed.push(id);
                    pending.extend(node.args[1..].iter().rev());
                }
                // The two halves of `abs` hold one argument, and its interval allows for that.
                Op::Add if origin.is("abs") => pending.push(builder.tree[node.args[0]].args[0]),
                _ => pending.extend(node.args.iter().rev()),
            }
        }
        causes
    }

    fn explain(&self, builder: &Builder, mut diagnostic: Diagnostic) -> Box<CompileError> {
        let mut origins = Vec::new();
        let mut repairs = Vec::new();
        let is_mentioned = |name: &&str| self.inputs.iter().any(|input| builder.origins[input.0].is(name));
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
            if count < MOST_NARROWED {
                repairs.push(Repair::Narrow(variable.clone()));
            }
        }
        for &call in &self.fixed {
            let origin =
                format!("{} (always counted as {})", builder.origins[call.0], builder.interval(call));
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
        Box::new(CompileError { repairs, ..*Box::<CompileError>::from(diagnostic) })
    }

    /// Makes the rewrite that wraps each mention of a coordinate in `fract`.
    fn wrap_inputs(&self, builder: &Builder, names: &[&str]) -> Rewrite {
        let mentions = self.inputs.iter().map(|input| builder.origins[input.0]);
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
