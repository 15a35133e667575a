//! A scene is written in binary64 and drawn in 32-bit floats, so its shapes must hold in both.

use glam::{DMat3, DVec3};

use crate::error::{Code, Fault};
use crate::field::Field;

/// The bound on positions, translations and UVs.
pub const EXTENT: std::ops::RangeInclusive<f64> = -1000.0..=1000.0;

/// How the numbers that a check reads and works out are rounded.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Precision {
    Double,
    Single,
}

impl Precision {
    /// A fault in binary64 comes before one in 32-bit floats alone.
    pub const BOTH: [Self; 2] = [Self::Double, Self::Single];

    pub fn number(self, number: f64) -> f64 {
        match self {
            Self::Double => number,
            Self::Single => f64::from(number as f32),
        }
    }

    pub fn vector(self, vector: DVec3) -> DVec3 {
        vector.map(|number| self.number(number))
    }

    pub fn matrix(self, matrix: DMat3) -> DMat3 {
        DMat3::from_cols_array(&matrix.to_cols_array().map(|number| self.number(number)))
    }

    /// Whether rounding turns the number into zero.
    pub fn loses(self, number: f64) -> bool {
        number != 0.0 && self.number(number) == 0.0
    }

    /// A fault with `code`, or in 32-bit floats with `REPRESENTATION`.
    pub fn fault(self, field: &Field, code: Code, predicate: impl std::fmt::Display) -> Fault {
        match self {
            Self::Double => field.fault(code, predicate),
            Self::Single => field.fault(Code::Representation, format_args!("{predicate}, in 32-bit floats")),
        }
    }
}
