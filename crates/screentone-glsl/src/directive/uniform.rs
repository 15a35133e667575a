//! Parsing `#iUniform TYPE NAME [= VALUE] [in { LEAST, GREATEST }] [step STEP]`.

use screentone_ir::{Code, Control, Slider, Type};

use super::hash::Mark;
use crate::lexer::{Kind, Piece, pasted, pieces};
use crate::{Diagnostic, Place};

const USAGE: &str =
    "write `#iUniform float NAME = 1.0 in { 0.0, 5.0 } step 0.2`; what follows the name is optional";

/// For each type, how it is written here, its name in GLSL, and the type and the number of its components.
const TYPES: [(&str, &str, Type, usize); 9] = [
    ("float", "float", Type::F32, 1),
    ("vec2", "vec2", Type::F32, 2),
    ("vec3", "vec3", Type::F32, 3),
    ("vec4", "vec4", Type::F32, 4),
    ("color3", "vec3", Type::F32, 3),
    ("int", "int", Type::I32, 1),
    ("ivec2", "ivec2", Type::I32, 2),
    ("ivec3", "ivec3", Type::I32, 3),
    ("ivec4", "ivec4", Type::I32, 4),
];

/// Reads the tokens of one line.
struct Reader<'t> {
    mark: Mark,
    /// The tokens that are left, in reverse, so that the next is popped from the end.
    tokens: Vec<Piece<'t>>,
    /// Where the token that was taken last is. Errors point there.
    place: Place,
}

/// Returns the control that a line declares, and the place of its name. `line` starts at the word `iUniform`.
pub fn control(mark: Mark, line: &str) -> Result<(Control, Place), Diagnostic> {
    let mut tokens: Vec<Piece> = pieces(line).filter(Piece::is_code).collect();
    tokens.reverse();
    let mut reader = Reader { mark, tokens, place: Place::START };
    reader.eat("iUniform");
    let written = reader.take("a type")?.text;
    let Some(&(_, type_name, scalar, len)) = TYPES.iter().find(|&&(known, ..)| known == written) else {
        return Err(reader
            .malformed(format!("the type is one of {}, not `{written}`", TYPES.map(|ty| ty.0).join(", "))));
    };
    let name = reader.take("a name")?;
    let place = reader.place.clone();
    if name.kind != Kind::Word {
        return Err(reader.malformed(format!("`{}` is not the name of a uniform", name.text)));
    }
    let default = if reader.eat("=") { Some(reader.value(scalar, len)?) } else { None };
    let range = if reader.eat("in") { Some(reader.range(scalar, len)?) } else { None };
    let step = if reader.eat("step") { Some(reader.step(scalar, len)?) } else { None };
    reader.eat(";");
    if !reader.tokens.is_empty() {
        let unexpected = reader.take("")?.text;
        return Err(reader.malformed(format!("unexpected `{unexpected}` at the end of the line")));
    }

    let default = default.unwrap_or(vec![range.map_or(0.0, |(min, _)| min); len]);
    let slider = range.map(|(min, max)| Slider {
        min,
        max,
        step: step.unwrap_or(if scalar == Type::F32 { Slider::usual_step(max - min) } else { 1.0 }),
    });
    if let Some((min, max)) = range
        && let Some(outside) = default.iter().find(|number| !(min..=max).contains(number))
    {
        return Err(Diagnostic::error(
            Code::Range,
            place,
            format!("the default {outside} is outside [{min}, {max}]"),
        ));
    }
    Ok((Control { default, slider, ..Control::plain(name.text, type_name, scalar, len) }, place))
}

impl<'t> Reader<'t> {
    fn malformed(&self, message: String) -> Diagnostic {
        let habit = message.chars().find_map(pasted);
        Diagnostic::error(Code::Syntax, self.place.clone(), message).hints([habit.unwrap_or(USAGE)])
    }

    /// Takes the next token. `what` names it in the error if there is none.
    fn take(&mut self, what: &str) -> Result<Piece<'t>, Diagnostic> {
        let token = self.tokens.pop().ok_or_else(|| self.malformed(format!("the line lacks {what}")))?;
        let (file, start) = self.mark;
        self.place = Place::bytes(file, start + token.start..start + token.bytes().end);
        Ok(token)
    }

    /// Takes the next token if it has this text, and says whether it did.
    fn eat(&mut self, text: &str) -> bool {
        self.tokens.last().is_some_and(|next| next.text == text) && self.take(text).is_ok()
    }

    fn expect(&mut self, text: &str) -> Result<(), Diagnostic> {
        match self.take(&format!("a `{text}`"))?.text {
            found if found == text => Ok(()),
            found => Err(self.malformed(format!("expected `{text}`, not `{found}`"))),
        }
    }

    fn number(&mut self, scalar: Type) -> Result<f64, Diagnostic> {
        let sign = if self.eat("-") { -1.0 } else { 1.0 };
        self.eat("+");
        let text = self.take("a number")?.text;
        let number = text.trim_end_matches(['f', 'F']).parse::<f64>().ok().map(|number| sign * number + 0.0);
        match number {
            Some(number) if scalar == Type::F32 && (number as f32).is_finite() => Ok(number),
            Some(number) if f64::from(number as i32) == number => Ok(number),
            _ => {
                let kind = if scalar == Type::F32 { "finite" } else { "whole" };
                Err(self.malformed(format!("expected a {kind} number, not `{text}`")))
            }
        }
    }

    /// Reads a number, or a constructor of numbers. One number stands for every component.
    fn value(&mut self, scalar: Type, len: usize) -> Result<Vec<f64>, Diagnostic> {
        let is_constructor = TYPES.iter().any(|(name, ..)| self.eat(name));
        if is_constructor {
            self.expect("(")?;
        }
        let mut numbers = vec![self.number(scalar)?];
        while is_constructor && !self.eat(")") {
            self.expect(",")?;
            numbers.push(self.number(scalar)?);
        }
        match numbers[..] {
            [one] => Ok(vec![one; len]),
            _ if numbers.len() == len => Ok(numbers),
            _ => Err(self.malformed(format!("the value has {} numbers, and the type {len}", numbers.len()))),
        }
    }

    /// Reads `{ LEAST, GREATEST }`. A slider has one range, so this one holds that of every component.
    fn range(&mut self, scalar: Type, len: usize) -> Result<(f64, f64), Diagnostic> {
        self.expect("{")?;
        let min = self.value(scalar, len)?.into_iter().fold(f64::MAX, f64::min);
        self.expect(",")?;
        let max = self.value(scalar, len)?.into_iter().fold(f64::MIN, f64::max);
        let place = self.place.clone();
        self.expect("}")?;
        if min >= max {
            return Err(Diagnostic::error(
                Code::Range,
                place,
                format!("the maximum {max} must be above the minimum {min}"),
            ));
        }
        Ok((min, max))
    }

    fn step(&mut self, scalar: Type, len: usize) -> Result<f64, Diagnostic> {
        let step = self.value(scalar, len)?.into_iter().fold(f64::MAX, f64::min);
        if step as f32 > 0.0 {
            return Ok(step);
        }
        Err(Diagnostic::error(
            Code::Range,
            self.place.clone(),
            format!("the step must be above 0, not {step}"),
        ))
    }
}
