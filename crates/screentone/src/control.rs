//! The uniforms of a shader, as its user sees them.

use std::ops::RangeInclusive;

/// A value that a shader lets you set.
#[derive(Clone, Debug, PartialEq)]
pub struct Control(pub(crate) screentone_ir::Control);

impl Control {
    /// The name of the uniform.
    pub fn name(&self) -> &str {
        &self.0.name
    }

    /// Its type as GLSL spells it, such as `float`, `vec3` or `int[4]`.
    pub fn type_name(&self) -> &str {
        &self.0.type_name
    }

    /// Its value until it is set: a number for each component, with booleans as 0 and 1.
    pub fn default(&self) -> &[f64] {
        &self.0.default
    }

    /// The values that it takes, if the source limits them.
    pub fn range(&self) -> Option<RangeInclusive<f64>> {
        self.0.slider.map(|slider| slider.min..=slider.max)
    }

    /// How far a slider should move at a time. Values between steps are allowed.
    pub fn step(&self) -> Option<f64> {
        self.0.slider.map(|slider| slider.step)
    }

    /// For a choice, the names of the values that it takes; otherwise empty.
    pub fn options(&self) -> &[String] {
        &self.0.options
    }

    /// The number that each of those stands for. They are 0, 1, 2 and so on, unless an ISF input lists others.
    pub fn option_values(&self) -> &[f64] {
        &self.0.option_values
    }

    /// Whether it is an ISF event: a boolean that is true for only one step each time that it is set.
    pub fn is_event(&self) -> bool {
        self.0.is_event
    }
}
