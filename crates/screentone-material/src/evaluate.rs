//! The binary64 evaluator: the authority on what a material means.

use screentone_ir::nearest_name;
use serde::{Serialize, Serializer};
use serde_json::{Value, json};

use crate::interval::Interval;
use crate::json::{self, RESERVED_NAME, describe, excerpt, number};
use crate::number::exact;
use crate::tree::Op;
use crate::{EvaluationError, Material, MaterialError};

/// The channels of each node; a float fills all three.
type NodeValues = [[f64; 3]; Material::MAX_NODES as usize];

/// A material with a value in range for each of its uniforms.
#[derive(Clone, Debug)]
pub struct Evaluator {
    material: Material,
    values: Vec<f64>,
}

impl Material {
    /// Gives each uniform its last override, or else its default. Nothing is clamped.
    pub fn evaluator<'a>(
        &self,
        overrides: impl IntoIterator<Item = (&'a str, f64)>,
    ) -> Result<Evaluator, MaterialError> {
        let mut values: Vec<f64> = self.uniforms().iter().map(|uniform| uniform.default).collect();
        for (name, value) in overrides {
            let index = self.uniform_index(name)?;
            let (min, max) = (self.uniforms()[index].min, self.uniforms()[index].max);
            if !Interval::new(min, max).holds(value) {
                let [value, min, max] = [value, min, max].map(exact);
                return Err(MaterialError::Uniform(format!(
                    "`{name}` is {value}, but must be within [{min}, {max}]"
                )));
            }
            values[index] = value + 0.0;
        }
        Ok(Evaluator { material: self.clone(), values })
    }

    /// As [`Self::evaluator`], from a JSON object of numbers.
    pub fn evaluator_from_json(&self, overrides: &Value) -> Result<Evaluator, MaterialError> {
        let refuse = |subject: &str, needed: &str, value: &Value| {
            MaterialError::Uniform(format!(
                "`{}` must be {needed}, but is {}",
                excerpt(subject),
                describe(value)
            ))
        };
        let members = json::members(overrides).ok_or_else(|| refuse("uniforms", "an object", overrides))?;
        let numbers = members.iter().map(|(name, value)| {
            Ok((name.as_str(), value.as_f64().ok_or_else(|| refuse(name, "a number", value))?))
        });
        self.evaluator(numbers.collect::<Result<Vec<_>, MaterialError>>()?)
    }

    /// The colour at one point, with all that it was worked out from.
    pub fn sample<'a>(
        &self,
        overrides: impl IntoIterator<Item = (&'a str, f64)>,
        uv: [f64; 2],
    ) -> Result<Sample, EvaluationError> {
        check_uv(uv)?;
        let overrides: Vec<(&str, f64)> = overrides.into_iter().collect();
        check_names(overrides.iter().map(|&(name, _)| name))?;
        self.evaluator(overrides)?.sample(uv)
    }

    fn uniform_index(&self, name: &str) -> Result<usize, MaterialError> {
        let names = || self.uniforms().iter().map(|uniform| uniform.name.as_str());
        names().position(|known| known == name).ok_or_else(|| {
            let advice = match nearest_name(name, names()) {
                Some(nearest) => format!("did you mean `{nearest}`?"),
                None if self.uniforms().is_empty() => "it declares none".to_owned(),
                None => format!("it declares {}", names().collect::<Vec<_>>().join(", ")),
            };
            MaterialError::Uniform(format!("the material has no uniform `{}`; {advice}", excerpt(name)))
        })
    }
}

pub(crate) fn check_uv(uv: [f64; 2]) -> Result<(), EvaluationError> {
    if uv.iter().all(|&coordinate| Interval::SMALL.holds(coordinate)) {
        return Ok(());
    }
    let [u, v] = uv.map(exact);
    Err(EvaluationError::Uv(format!("`uv` is ({u}, {v}), but both must be within {}", Interval::SMALL)))
}

pub(crate) fn check_names<'a>(mut names: impl Iterator<Item = &'a str>) -> Result<(), EvaluationError> {
    if names.any(|name| name == RESERVED_NAME) { Err(EvaluationError::ReservedName) } else { Ok(()) }
}

impl Evaluator {
    /// The material.
    pub fn material(&self) -> &Material {
        &self.material
    }

    /// The value of each uniform, in the order declared.
    pub fn values(&self) -> &[f64] {
        &self.values
    }

    /// The same values as a JSON object.
    pub fn values_to_json(&self) -> Value {
        let named = self.material.uniforms().iter().zip(&self.values);
        named.map(|(uniform, &value)| (uniform.name.as_str(), number(value))).collect()
    }

    /// Linear red, green and blue at a point, without allocating. The material's ranges are proved for
    /// coordinates within ±1000, which [`Self::sample`] checks and this does not.
    pub fn rgb(&self, uv: [f64; 2]) -> [f64; 3] {
        let root = self.material.0.tree.nodes.len() - 1;
        self.node_values(uv)[root].map(|channel| channel.clamp(0.0, 1.0) + 0.0)
    }

    /// The colour at one point, with all that it was worked out from.
    pub fn sample(self, uv: [f64; 2]) -> Result<Sample, EvaluationError> {
        check_uv(uv)?;
        check_names(self.material.uniforms().iter().map(|uniform| uniform.name.as_str()))?;
        Ok(Sample { rgb: self.rgb(uv), uv, evaluator: self })
    }

    fn node_values(&self, uv: [f64; 2]) -> NodeValues {
        let mut values: NodeValues = [[0.0; 3]; _];
        for (index, node) in self.material.0.tree.nodes.iter().enumerate() {
            let color = |position: usize| values[node.args[position].0];
            let float = |position: usize| color(position)[0];
            values[index] = match node.op {
                Op::Float(value) => [value; 3],
                Op::Color(color) => color.linear,
                Op::Uniform(index) => [self.values[index]; 3],
                Op::Input(axis) => [uv[axis]; 3],
                Op::Plus => [float(0); 3],
                Op::Minus => [-float(0); 3],
                Op::Add => [float(0) + float(1); 3],
                Op::Sub => [float(0) - float(1); 3],
                Op::Mul => [float(0) * float(1); 3],
                Op::Sin => [libm::sin(float(0)); 3],
                Op::Cos => [libm::cos(float(0)); 3],
                Op::Fract => [float(0) - libm::floor(float(0)); 3],
                Op::Clamp => [float(0).max(float(1)).min(float(2)); 3],
                Op::Mix => {
                    let ratio = float(2).clamp(0.0, 1.0);
                    [0, 1, 2].map(|channel| color(0)[channel] * (1.0 - ratio) + color(1)[channel] * ratio)
                }
            };
        }
        values
    }
}

/// The colour of a material at one point. It serialises as [`Self::to_json`].
#[derive(Clone, Debug)]
pub struct Sample {
    evaluator: Evaluator,
    uv: [f64; 2],
    rgb: [f64; 3],
}

impl Sample {
    /// Linear red, green and blue, each within [0, 1].
    pub fn rgb(&self) -> [f64; 3] {
        self.rgb
    }

    /// The colour with its source, IR, uniform values and coordinates.
    pub fn to_json(&self) -> Value {
        let material = &self.evaluator.material;
        json!({
            "format": "barocss-gpu-authored-material-sample",
            "version": 0,
            "profile": "binary64-linear-rgb-v0",
            "colorSpace": "linear-rgb",
            "uvUnit": "dimensionless",
            "source": material.source(),
            "material": material.to_ir(),
            "uniforms": self.evaluator.values_to_json(),
            "uv": self.uv.map(number),
            "linearRGB": self.rgb.map(number),
        })
    }
}

impl Serialize for Sample {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.to_json().serialize(serializer)
    }
}

#[cfg(test)]
#[path = "../tests/support/random_material.rs"]
mod random_material;

#[cfg(test)]
mod tests {
    use super::random_material::random_material;
    use super::*;

    /// Often an end, where a wrong interval shows first.
    fn pick(rng: &mut fastrand::Rng, low: f64, high: f64) -> f64 {
        [low, high, (low + (high - low) * rng.f64()).min(high)][rng.usize(0..5).min(2)]
    }

    #[test]
    fn every_node_stays_inside_its_interval() {
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..1000 {
            let source = random_material(&mut rng);
            let material = Material::compile(&source).unwrap_or_else(|fault| panic!("{source}{fault:?}"));
            for reach in [1.0, 1e-20, 1000.0].repeat(8) {
                let uniforms = material.uniforms().iter();
                let overrides =
                    uniforms.map(|uniform| (uniform.name.as_str(), pick(&mut rng, uniform.min, uniform.max)));
                let evaluator = material.evaluator(overrides).unwrap();
                let uv = [(); 2].map(|()| pick(&mut rng, -reach, reach));
                for (node, value) in material.0.tree.nodes.iter().zip(evaluator.node_values(uv)) {
                    let inside = value.iter().all(|&channel| node.interval.holds(channel));
                    assert!(inside, "{source}{node:?} is {value:?} at {uv:?} with {:?}", evaluator.values());
                }
            }
        }
    }
}
