//! The values that a user can set.

/// A uniform as its user sees it. It feeds the [`Uniform`](crate::Uniform) of the same name.
#[derive(Clone, Debug, PartialEq)]
pub struct Control {
    /// The name in the source.
    pub name: String,
    /// The type as GLSL spells it: `float`, `vec3`, `int[4]`.
    pub type_name: String,
    /// The type of each component.
    pub scalar: crate::Type,
    /// One number for each component; booleans are 0 and 1.
    pub default: Vec<f64>,
    /// The allowed range, where the source declares one.
    pub slider: Option<Slider>,
    /// Names for the values 0, 1, 2… of a choice; otherwise empty.
    pub options: Vec<String>,
}

/// A closed range, and the step at which a slider moves through it. Values between steps are allowed.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Slider {
    /// The least value.
    pub min: f64,
    /// The greatest value.
    pub max: f64,
    /// Greater than zero.
    pub step: f64,
}
