//! Arithmetic on the few things that change while a shader plays.
//!
//! A host describes each uniform that it provides as formulas. The renderer, the web player and the exports evaluate
//! or translate formulas, and know no uniform by its name. So they cannot disagree, and a new uniform needs no change
//! to any of them.

use std::ops;

use serde::Serialize;

/// A number that is worked out anew for each step.
#[derive(Clone, Debug, PartialEq)]
#[allow(missing_docs, reason = "each variant explains its fields")]
pub enum Formula {
    /// It is always this.
    Number(f64),
    /// It is one part of a signal, counted from 0.
    Read { signal: Signal, part: usize },
    /// It is the width (part 0), the height or the depth of what a sampler reads. An unbound one is 0 by 0 by 1.
    /// Part 3 is the seconds into the clip or the sound that it plays, or else 0.
    Image { sampler: String, part: usize },
    /// It is the number that the control of this name starts with.
    Control(String),
    /// It is the result of an operator, on one operand or two.
    Apply { operator: Operator, operands: Vec<Formula> },
}

/// Something that whoever draws a shader supplies.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "lowercase")]
pub enum Signal {
    /// The width and the height of the pass, in pixels.
    Size,
    /// The seconds since the start, wrapped by the shader's period.
    Time,
    /// The steps a second.
    Rate,
    /// How many of the pixels that a pass sees make an inch on paper.
    Dpi,
    /// The bits a channel of the file that is being written, or else 8.
    Depth,
    /// How many pixels are drawn for each that the pass sees, across and up.
    Scale,
    /// Where the pointer is, and then where it was pressed, in pixels from the bottom left. The third part is
    /// negative once the button is up, and the fourth after the step of the press.
    Mouse,
    /// The year, the month from 0, the day from 1, and the seconds since midnight.
    Date,
    /// The red, green and blue of the theme's accent, from 0 to 1.
    Accent,
    /// The same for the theme's background.
    Background,
}

/// An operation on binary64 numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "lowercase")]
#[allow(missing_docs, reason = "each is what it says")]
pub enum Operator {
    #[serde(rename = "+")]
    Add,
    #[serde(rename = "-")]
    Subtract,
    #[serde(rename = "*")]
    Multiply,
    #[serde(rename = "/")]
    Divide,
    // The web player finds the rest in JavaScript's `Math`, by these names.
    Floor,
    Ceil,
    Abs,
    Sqrt,
    Min,
    Max,
    Pow,
}

impl Operator {
    /// Applies it to as many operands as it takes.
    pub fn of(self, operands: impl Into<Vec<Formula>>) -> Formula {
        Formula::Apply { operator: self, operands: operands.into() }
    }

    fn apply(self, operands: &[f64]) -> f64 {
        let first = operands[0];
        let second = operands.last().copied().unwrap_or(first);
        match self {
            Self::Add => first + second,
            Self::Subtract => first - second,
            Self::Multiply => first * second,
            Self::Divide => first / second,
            Self::Floor => first.floor(),
            Self::Ceil => first.ceil(),
            Self::Abs => first.abs(),
            Self::Sqrt => first.sqrt(),
            Self::Min => first.min(second),
            Self::Max => first.max(second),
            Self::Pow => libm::pow(first, second),
        }
    }
}

impl Signal {
    /// Reads one part of it.
    pub const fn part(self, part: usize) -> Formula {
        Formula::Read { signal: self, part }
    }

    /// Reads its first `N` parts.
    pub fn parts<const N: usize>(self) -> [Formula; N] {
        std::array::from_fn(|part| self.part(part))
    }
}

impl Formula {
    /// The width of the pass.
    pub const WIDTH: Self = Signal::Size.part(0);
    /// The height of the pass.
    pub const HEIGHT: Self = Signal::Size.part(1);
    /// The time.
    pub const TIME: Self = Signal::Time.part(0);
    /// The steps a second.
    pub const RATE: Self = Signal::Rate.part(0);

    /// The part of [`Self::Image`] that is a time.
    pub const POSITION: usize = 3;

    /// The seconds into the clip or the sound that a sampler plays.
    pub fn position(sampler: &str) -> Self {
        Self::Image { sampler: sampler.to_owned(), part: Self::POSITION }
    }

    /// The number of the step that is nearest to the time.
    pub fn step() -> Self {
        (Self::TIME * Self::RATE + crate::HALF_STEP).floor()
    }

    /// Where the pointer is, from (0, 0) at the bottom left to (1, 1).
    pub fn pointer() -> [Self; 2] {
        [Signal::Mouse.part(0) / Self::WIDTH, Signal::Mouse.part(1) / Self::HEIGHT]
    }

    /// The width, the height and the depth of what a sampler reads.
    pub fn image_size(sampler: &str) -> [Self; 3] {
        std::array::from_fn(|part| Self::Image { sampler: sampler.to_owned(), part })
    }

    /// Rounds it down to a whole number.
    #[must_use]
    pub fn floor(self) -> Self {
        Self::Apply { operator: Operator::Floor, operands: vec![self] }
    }

    /// Its value, if that is a constant.
    pub fn number(&self) -> Option<f64> {
        if let Self::Number(number) = *self { Some(number) } else { None }
    }

    /// Whether its value depends on a signal.
    pub fn reads(&self, wanted: Signal) -> bool {
        match self {
            Self::Number(_) | Self::Image { .. } | Self::Control(_) => false,
            Self::Read { signal, .. } => *signal == wanted,
            Self::Apply { operands, .. } => operands.iter().any(|operand| operand.reads(wanted)),
        }
    }

    /// Replaces each term for which `known` has a replacement, outermost first, and folds the constants.
    #[must_use]
    pub fn substitute(&self, known: &dyn Fn(&Self) -> Option<Self>) -> Self {
        if let Some(replacement) = known(self) {
            return replacement;
        }
        let Self::Apply { operator, operands } = self else { return self.clone() };
        let operands: Vec<Self> = operands.iter().map(|operand| operand.substitute(known)).collect();
        match operands.iter().map(Self::number).collect::<Option<Vec<f64>>>() {
            Some(numbers) => Self::Number(operator.apply(&numbers)),
            None => operator.of(operands),
        }
    }
}

impl From<f64> for Formula {
    fn from(number: f64) -> Self {
        Self::Number(number)
    }
}

macro_rules! operators {
    ($($trait:ident::$method:ident => $operator:ident),*) => {$(
        impl<T: Into<Formula>> ops::$trait<T> for Formula {
            type Output = Formula;

            fn $method(self, right: T) -> Formula {
                Formula::Apply { operator: Operator::$operator, operands: vec![self, right.into()] }
            }
        }

        impl ops::$trait<Formula> for f64 {
            type Output = Formula;

            fn $method(self, right: Formula) -> Formula {
                Formula::Number(self).$method(right)
            }
        }
    )*};
}

operators!(Add::add => Add, Sub::sub => Subtract, Mul::mul => Multiply, Div::div => Divide);
