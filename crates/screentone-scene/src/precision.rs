//! Rounding to each precision. A scene is written in binary64 and drawn in 32-bit floats, so it must be valid in both.

use glam::{DMat3, DVec3};

use crate::error::{Code, ValidationError};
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
    /// The order of checking. An error in binary64 is reported before one that only 32-bit floats have.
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

    /// Returns whether rounding turns a number that is not zero into zero.
    pub fn underflows(self, number: f64) -> bool {
        number != 0.0 && self.number(number) == 0.0
    }

    /// Makes an error with `code`, or with `REPRESENTATION` if it arises in 32-bit floats.
    pub fn error(self, field: &Field, code: Code, predicate: impl std::fmt::Display) -> ValidationError {
        match self {
            Self::Double => field.error(code, predicate),
            Self::Single => field.error(Code::Representation, format_args!("{predicate}, in 32-bit floats")),
        }
    }
}
