//! A NaN or an undefined result, in words.

use std::fmt;

use screentone_cpu::trace::{self, Cause, Pixel};
use screentone_ir::{Number, Op, SamplerId, Source, Type, Variable, Wrap};

use super::replay::Stage;
use crate::Diagnostic;

/// The significant digits of an operand.
const DIGITS: usize = 4;

/// Something that a pixel did which a GPU may do otherwise, and which reached its colour.
///
/// It displays as one sentence, such as "`sqrt` of -0.53 at march.glsl:14 makes NaN, in pixel 3,40".
#[derive(Clone, Debug)]
pub struct Hazard {
    diagnostic: Diagnostic,
    action: String,
    outcome: String,
    pass: String,
    made_nan: bool,
    /// Hazards that have the same text here need one mend.
    pub(super) fault: String,
}

impl Hazard {
    /// It as a warning, with its place, its [pixel](Diagnostic::pixel) and how to mend it.
    pub fn diagnostic(&self) -> &Diagnostic {
        &self.diagnostic
    }

    /// What was done and where, such as "`sqrt` of -0.53 at march.glsl:14".
    pub fn origin(&self) -> String {
        format!("{} at {}:{}", self.action, self.diagnostic.file(), self.diagnostic.line())
    }

    /// The name of the pass that did it.
    pub fn pass(&self) -> &str {
        &self.pass
    }

    /// Whether it made a NaN from numbers. Otherwise it has a result here that GLSL does not promise.
    pub fn made_nan(&self) -> bool {
        self.made_nan
    }
}

impl fmt::Display for Hazard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.origin(), self.outcome)
    }
}

/// A hazard that may have an earlier cause.
pub struct Found {
    pub hazard: Hazard,
    /// If it is a NaN that was read from a buffer, these are the buffer and the texel.
    pub read_from: Option<(usize, Pixel)>,
}

impl Found {
    pub fn new(stage: &Stage, traced: &trace::Hazard) -> Self {
        let trace::Hazard { cause, location, made_nan, pixel: [x, y], .. } = traced;
        let project = stage.moment.project;
        let token = location
            .and_then(|location| project.whereabouts(stage.index, location))
            .map_or("", |found| found.token);
        let Wording { action, subject, advice } = Wording::new(stage, cause, token);
        let verb = if *made_nan { "makes NaN" } else { "is undefined in GLSL" };
        let mut outcome = format!("{verb}, in pixel {x},{y}");
        if stage.is_buffer() {
            outcome += &format!(" of `{}` in frame {}", stage.name(), stage.moment.step());
        }
        let risk = if *made_nan {
            "it reaches the colour, and a GPU may draw something else for it, even after a `clamp` or a `max`"
        } else {
            "Screentone gives it a result, but a GPU may give another"
        };
        let hints = [risk, advice].into_iter().filter(|hint| !hint.is_empty()).map(str::to_owned).collect();
        let diagnostic =
            project.pixel_warning(stage.index, *location, (*x, *y), format!("{action} {outcome}"), hints);
        // A variable that is never set is one fault, wherever it is read.
        let line = if matches!(cause, Cause::Unset(..)) { 0 } else { diagnostic.line() };
        let fault = format!("{}:{line} {subject}", diagnostic.file());
        let hazard =
            Hazard { diagnostic, action, outcome, pass: stage.name().to_owned(), made_nan: *made_nan, fault };
        let read_from = if let Cause::Sampled(sampler, place) = cause {
            texel_of_buffer(stage, *sampler, place)
        } else {
            None
        };
        Self { hazard, read_from }
    }
}

/// The buffer that a sampler reads, and its texel at these coordinates.
fn texel_of_buffer(stage: &Stage, sampler: SamplerId, place: &[Number]) -> Option<(usize, Pixel)> {
    let channel = stage.pass().channels[sampler.index()].as_ref()?;
    let Source::Buffer(buffer) = channel.source else { return None };
    let size = stage.moment.size(buffer);
    let [x, y] = [0, 1].map(|axis| {
        let at = place[axis].get();
        let side = f64::from(size[axis]);
        let texel = match (place[axis].ty, channel.wrap) {
            (Type::F32, Wrap::Repeat) => at.rem_euclid(1.0) * side,
            (Type::F32, _) => at * side,
            _ => at,
        };
        (texel as u32).min(size[axis] - 1)
    });
    Some((buffer, [x, size[1] - 1 - y]))
}

struct Wording {
    /// What was done, as a noun phrase.
    action: String,
    /// The function or the variable that it is about.
    subject: String,
    advice: &'static str,
}

impl Wording {
    /// `token` is what the source has at the place.
    fn new(stage: &Stage, cause: &Cause, token: &str) -> Self {
        let program = &stage.pass().program;
        let sampler_name = |sampler: &SamplerId| program.samplers[sampler.index()].name.as_str();
        let (action, subject, advice) = match cause {
            Cause::Op(op, operands) => return Self::of_operation(*op, operands, token),
            Cause::Constant => ("an expression of constants".to_owned(), "constant", ""),
            Cause::Unset(variable, element) => {
                let Variable { name, len, .. } = &program.variables[variable.index()];
                let scalar = if *len > 1 { Variable::element_name(name, element) } else { name.clone() };
                let variable = name.split(['.', '[']).next().unwrap_or_default();
                let advice = "give it a value first; an `out` parameter starts with none too";
                // A function's `out` parameters are read as it ends.
                let verb = if matches!(token, "}" | "return") { "returning" } else { "a read of" };
                (format!("{verb} `{scalar}` before it is set"), variable, advice)
            }
            Cause::Index { index, len } => (
                format!("an index of {index}, out of range for a length of {len},"),
                "index",
                "clamp the index",
            ),
            Cause::Outside(sampler, place) => {
                let texel = bracketed(&place[..place.len() - 1]);
                let action =
                    format!("`texelFetch` of {texel}, which is outside `{}`,", sampler_name(sampler));
                (action, "texelFetch", "clamp the coordinates to `textureSize` less 1")
            }
            Cause::Sampled(sampler, place) => (
                format!("a sample of `{}` at {}", sampler_name(sampler), bracketed(&place[..2])),
                "sample",
                "",
            ),
        };
        Self { action, subject: subject.to_owned(), advice }
    }

    fn of_operation(op: Op, operands: &[Number], token: &str) -> Self {
        let shown: Vec<String> = operands.iter().map(|operand| format!("{operand:.DIGITS$}")).collect();
        let is_whole = operands[0].ty != Type::F32;
        let (name, advice) = match op {
            Op::Add => ("+", ""),
            Op::Sub => ("-", ""),
            Op::Mul => ("*", ""),
            Op::Div => ("/", "keep the divisor from 0"),
            Op::Mod if is_whole => ("%", "keep both operands above 0"),
            Op::Mod => ("mod", "keep the divisor from 0"),
            Op::Shl | Op::Shr => (if op == Op::Shl { "<<" } else { ">>" }, "keep the count from 0 to 31"),
            Op::Sqrt => ("sqrt", "write `sqrt(max(x, 0.))`"),
            Op::InverseSqrt => ("inversesqrt", "keep the operand above 0"),
            Op::Log | Op::Log2 => (if op == Op::Log { "log" } else { "log2" }, "keep the operand above 0"),
            Op::Asin | Op::Acos => {
                (if op == Op::Asin { "asin" } else { "acos" }, "clamp the operand from -1 to 1")
            }
            Op::Pow => ("pow", "write `pow(max(x, 0.), y)` or `pow(abs(x), y)`, or for a square `x * x`"),
            Op::Atan2 => ("atan", "move the point off the origin"),
            Op::SmoothStep => ("smoothstep", "for a falling ramp, write `1. - smoothstep(low, high, x)`"),
            Op::Clamp => ("clamp", "give the lower bound first"),
            Op::Convert(Type::U32) => ("uint", "convert a negative number by `uint(int(x))`"),
            Op::Convert(_) => ("int", "clamp the number first"),
            Op::DerivativeX | Op::DerivativeY => ("derivative", "take the derivative before the branch"),
            Op::Bitcast(_) => ("uintBitsToFloat", ""),
            _ => ("", ""),
        };
        let name = if name.is_empty() { format!("{op:?}").to_lowercase() } else { name.to_owned() };
        let action = match (op, &shown[..]) {
            _ if token == "normalize" => {
                let advice = "the vector has no length, or one too great; test that first";
                return Self {
                    action: "`normalize` of a vector with no direction".into(),
                    subject: token.into(),
                    advice,
                };
            }
            (Op::DerivativeX | Op::DerivativeY, _) => {
                "a derivative in a branch that the pixel's neighbour does not take".into()
            }
            (Op::SmoothStep, [from, to, _]) if operands[0].get() > operands[1].get() => {
                format!("`smoothstep` with reversed edges, {from} and {to},")
            }
            (Op::SmoothStep, [from, to, _]) => format!("`smoothstep` with the edges {from} and {to}"),
            (Op::Clamp, [_, low, high]) => format!("`clamp` with reversed bounds, {low} and {high},"),
            (_, [left, right]) if !name.starts_with(char::is_alphabetic) => {
                format!("`{left} {name} {right}`")
            }
            _ => format!("`{name}` of {}", shown.join(" and ")),
        };
        Self { action, subject: name, advice }
    }
}

fn bracketed(numbers: &[Number]) -> String {
    let shown: Vec<String> = numbers.iter().map(|number| format!("{number:.DIGITS$}")).collect();
    format!("({})", shown.join(", "))
}
