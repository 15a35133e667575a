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

impl Slider {
    /// The step of a slider over this span, whose source gives none.
    pub fn usual_step(span: f64) -> f64 {
        if span >= 50.0 {
            1.0
        } else if span >= 5.0 {
            0.1
        } else if span >= 0.05 || span <= 0.0 {
            0.01
        } else {
            // Dividing by a whole number gives the float nearest to each decimal, which multiplying by 0.1 would not.
            let mut powers_of_ten = (3..=18).map(|zeros| 1.0 / 10_u64.pow(zeros) as f64);
            powers_of_ten.find(|step| span / step >= 50.0).unwrap_or(span)
        }
    }
}
