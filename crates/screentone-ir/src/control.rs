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
    /// For a choice, the name of each value that it takes; otherwise empty.
    pub options: Vec<String>,
    /// The number that each of those names stands for.
    pub option_values: Vec<f64>,
    /// Whether it is a boolean that is true for only one step each time that it is set.
    pub is_event: bool,
}

impl Control {
    /// A uniform of `components` numbers whose source gives it neither a range nor a default.
    pub fn plain(name: &str, type_name: &str, scalar: crate::Type, components: usize) -> Self {
        Self {
            name: name.to_owned(),
            type_name: type_name.to_owned(),
            scalar,
            default: vec![0.0; components],
            slider: None,
            options: Vec::new(),
            option_values: Vec::new(),
            is_event: false,
        }
    }

    /// The same for a scalar, a vector or a square matrix, by its type in GLSL.
    pub fn of_type(name: &str, type_name: &str) -> Option<Self> {
        use crate::Type::{Bool, F32, I32, U32};
        let stem = type_name.trim_end_matches(['2', '3', '4']);
        let side = type_name[stem.len()..].parse().unwrap_or(1).min(4);
        let (scalar, components) = match stem {
            "float" | "vec" => (F32, side),
            "mat" => (F32, side * side),
            "int" | "ivec" => (I32, side),
            "uint" | "uvec" => (U32, side),
            "bool" | "bvec" => (Bool, side),
            _ => return None,
        };
        Some(Self::plain(name, type_name, scalar, components))
    }

    /// An `int` that takes one of some named values, of which there must be at least one.
    pub fn choice(name: &str, options: impl IntoIterator<Item = (String, f64)>, default: f64) -> Self {
        let (options, option_values): (_, Vec<f64>) = options.into_iter().unzip();
        let min = option_values.iter().copied().fold(default, f64::min);
        let max = option_values.iter().copied().fold(default, f64::max);
        let slider = Some(Slider { min, max, step: 1.0 });
        Self {
            default: vec![default],
            slider,
            options,
            option_values,
            ..Self::plain(name, "int", crate::Type::I32, 1)
        }
    }

    /// The number that a component of its type would hold for another. It is `None` for one that no float holds.
    pub fn nearest(&self, number: f64) -> Option<f64> {
        let held = match self.scalar {
            crate::Type::F32 => number,
            crate::Type::I32 => f64::from(number as i32),
            crate::Type::U32 => f64::from(number as u32),
            crate::Type::Bool => f64::from(number != 0.0),
        };
        Some(held).filter(|_| (number as f32).is_finite())
    }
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
