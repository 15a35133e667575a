//! The values that a material lets its user set.

use screentone_ir::{Control, Slider, Type};

/// A declared uniform, with `min <= default <= max`.
#[derive(Clone, Debug, PartialEq)]
pub struct Uniform {
    /// The name in the source.
    pub name: String,
    /// The least value.
    pub min: f64,
    /// The greatest value.
    pub max: f64,
    /// The value when none is given.
    pub default: f64,
    /// How far a slider moves at a time. It comes from a comment, and is no part of the IR.
    pub step: f64,
    /// Which values it takes within its range.
    pub kind: UniformKind,
}

/// Which values a uniform takes. The base profile has only floats.
#[derive(Clone, Debug, PartialEq)]
pub enum UniformKind {
    /// Any number.
    Float,
    /// A whole number.
    Int,
    /// The position, from 0, of one of these names.
    Choice(Vec<String>),
    /// Three display channels, which are these bytes by default.
    Color([u8; 3]),
}

impl UniformKind {
    /// Returns the word that declares it.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Float => "float",
            Self::Int => "int",
            Self::Choice(_) => "choice",
            Self::Color(_) => "color",
        }
    }
}

impl Uniform {
    pub(crate) fn new(name: &str, kind: UniformKind, [min, max, default]: [f64; 3]) -> Self {
        let uniform = Self { name: name.to_owned(), min, max, default, step: 1.0, kind };
        if uniform.is_whole() { uniform } else { Self { step: Slider::usual_step(max - min), ..uniform } }
    }

    /// Returns whether it is a colour.
    pub fn is_color(&self) -> bool {
        matches!(self.kind, UniformKind::Color(_))
    }

    /// Returns whether it takes only whole numbers.
    pub fn is_whole(&self) -> bool {
        matches!(self.kind, UniformKind::Int | UniformKind::Choice(_))
    }

    /// Returns the names of a choice's values. Any other uniform has none.
    pub fn options(&self) -> &[String] {
        if let UniformKind::Choice(options) = &self.kind { options } else { &[] }
    }

    /// Returns the uniform's default as a list: one number, or three for a colour.
    pub fn defaults(&self) -> Vec<f64> {
        match self.kind {
            UniformKind::Color(bytes) => bytes.map(|byte| f64::from(byte) / 255.0).into(),
            _ => vec![self.default],
        }
    }

    /// Returns what a user sees of it. A colour is a `vec3`, and has no slider.
    pub fn control(&self) -> Control {
        let Self { ref name, min, max, step, .. } = *self;
        let slider = Some(Slider { min, max, step });
        let control = match &self.kind {
            UniformKind::Float => Control { slider, ..Control::plain(name, "float", Type::F32, 1) },
            UniformKind::Int => Control { slider, ..Control::plain(name, "int", Type::I32, 1) },
            UniformKind::Choice(options) => {
                Control::choice(name, options.iter().cloned().zip((0..).map(f64::from)), 0.0)
            }
            UniformKind::Color(_) => Control::plain(name, "vec3", Type::F32, 3),
        };
        Control { default: self.defaults(), ..control }
    }
}
