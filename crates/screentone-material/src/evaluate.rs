//! Evaluates a material in binary64. This evaluator defines what a material means, and the back ends follow it.

use screentone_ir::{Channel, nearest_name};
use serde::{Serialize, Serializer};
use serde_json::{Value, json};

use crate::interval::Interval;
use crate::json::{self, RESERVED_NAME, describe, excerpt, number};
use crate::number::exact;
use crate::tree::{Color, Op, Type};
use crate::{EvaluationError, Field, Material, MaterialError, Profile, image};

/// A material with a value in range for each of its uniforms.
#[derive(Clone, Debug)]
pub struct Evaluator {
    material: Material,
    values: Vec<f64>,
    /// The inputs `aspect` and `time`, each within its range.
    moment: [f64; 2],
    /// The inputs `dpi` and `resolution`, each within its range.
    page: [f64; 3],
    /// What is bound to each image. One that is left out has nothing.
    images: Vec<Option<Channel>>,
}

/// The `dpi` and the `resolution` of a sample that is part of no picture.
const USUAL_PAGE: [f64; 3] = [300.0, Material::DEFAULT_SIZE[0] as f64, Material::DEFAULT_SIZE[1] as f64];

impl Material {
    /// Gives each uniform its last override, or else its default. Nothing is clamped.
    pub fn evaluator<'a>(
        &self,
        overrides: impl IntoIterator<Item = (&'a str, f64)>,
    ) -> Result<Evaluator, MaterialError> {
        self.evaluator_of(overrides.into_iter().map(|(name, value)| (name, vec![value])))
    }

    /// Does the same as [`Self::evaluator`], but takes a list for each value, since a colour has three numbers.
    pub fn evaluator_of<'a>(
        &self,
        overrides: impl IntoIterator<Item = (&'a str, Vec<f64>)>,
    ) -> Result<Evaluator, MaterialError> {
        let mut values: Vec<Vec<f64>> = self.uniforms().iter().map(|uniform| uniform.defaults()).collect();
        for (name, numbers) in overrides {
            let index = self.uniform_index(name)?;
            let min = self.uniforms()[index].min;
            let max = self.uniforms()[index].max;
            if numbers.len() != values[index].len() {
                let wanted = if values[index].len() == 1 {
                    "a number"
                } else {
                    "a color: `#RRGGBB`, or three numbers"
                };
                return Err(MaterialError::Uniform(format!("`{name}` must be {wanted}")));
            }
            if let Some(&value) = numbers.iter().find(|&&value| !Interval::new(min, max).contains(value)) {
                let [value, min, max] = [value, min, max].map(exact);
                return Err(MaterialError::Uniform(format!(
                    "`{name}` is {value}, but must be within [{min}, {max}]"
                )));
            }
            if self.uniforms()[index].is_whole() && numbers[0] != libm::floor(numbers[0]) {
                let value = exact(numbers[0]);
                return Err(MaterialError::Uniform(format!(
                    "`{name}` is {value}, but must be a whole number"
                )));
            }
            // Adding zero turns a negative zero into a positive one.
            values[index] = numbers.into_iter().map(|value| value + 0.0).collect();
        }
        Ok(Evaluator {
            material: self.clone(),
            values: values.concat(),
            moment: [1.0, 0.0],
            page: USUAL_PAGE,
            images: Vec::new(),
        })
    }

    /// Does the same as [`Self::evaluator`], but reads the overrides from a JSON object.
    pub fn evaluator_from_json(&self, overrides: &Value) -> Result<Evaluator, MaterialError> {
        let refuse = |subject: &str, needed: &str, value: &Value| {
            MaterialError::Uniform(format!(
                "`{}` must be {needed}, but is {}",
                excerpt(subject),
                describe(value)
            ))
        };
        let members = json::members(overrides).ok_or_else(|| refuse("uniforms", "an object", overrides))?;
        let mut parsed = Vec::new();
        for (name, value) in members {
            let uniform = self.uniforms().iter().find(|uniform| uniform.name == *name);
            let is_color = uniform.is_some_and(|uniform| uniform.is_color());
            let options = uniform.map_or(&[][..], |uniform| uniform.options());
            let numbers = match value {
                Value::String(text) if !options.is_empty() => {
                    options.iter().position(|option| option == text).map(|index| vec![index as f64])
                }
                Value::String(text) if is_color => text
                    .strip_prefix('#')
                    .and_then(Color::from_hex)
                    .map(|color| color.bytes.map(|byte| f64::from(byte) / 255.0).into()),
                Value::Array(items) if is_color => items.iter().map(Value::as_f64).collect(),
                _ => value.as_f64().map(|number| vec![number]),
            };
            let Some(numbers) = numbers else {
                let needed = match options {
                    [] if is_color => "a color".to_owned(),
                    [] => "a number".to_owned(),
                    _ => format!("one of {}", options.join(", ")),
                };
                return Err(refuse(name, &needed, value));
            };
            parsed.push((name.as_str(), numbers));
        }
        self.evaluator_of(parsed)
    }

    /// Returns the colour at one point, together with the inputs that gave it.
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
    if uv.iter().all(|&coordinate| Interval::SMALL.contains(coordinate)) {
        return Ok(());
    }
    let [u, v] = uv.map(exact);
    Err(EvaluationError::Uv(format!("`uv` is ({u}, {v}), but both must be within {}", Interval::SMALL)))
}

pub(crate) fn check_names<'a>(mut names: impl Iterator<Item = &'a str>) -> Result<(), EvaluationError> {
    if names.any(|name| name == RESERVED_NAME) { Err(EvaluationError::ReservedName) } else { Ok(()) }
}

impl Evaluator {
    /// Returns the material that is evaluated.
    pub fn material(&self) -> &Material {
        &self.material
    }

    /// Sets `time`, which wraps at the period, and `aspect`, which is clamped to its range.
    #[must_use]
    pub fn at(self, seconds: f64, aspect: f64) -> Self {
        let time = self.material.period().map_or(0.0, |period| seconds.rem_euclid(period));
        let aspect = Interval::point(aspect).clamped(Interval::ASPECTS).low;
        Self { moment: [aspect, time], ..self }
    }

    /// Sets `dpi` and `resolution`, which are clamped to their range.
    #[must_use]
    pub fn on_page(self, dpi: f64, [width, height]: [u32; 2]) -> Self {
        let page = [dpi, width.into(), height.into()];
        Self { page: page.map(|number| Interval::point(number).clamped(Interval::PIXELS).low), ..self }
    }

    /// Binds the material's images, in order.
    #[must_use]
    pub fn with_images(self, images: Vec<Option<Channel>>) -> Self {
        Self { images, ..self }
    }

    /// Returns the numbers of all the uniforms, in the order of their declarations.
    pub fn values(&self) -> &[f64] {
        &self.values
    }

    /// Returns the uniforms' values as a JSON object.
    pub fn values_to_json(&self) -> Value {
        let mut rest = &self.values[..];
        let mut object = serde_json::Map::new();
        for uniform in self.material.uniforms() {
            let (numbers, later) = rest.split_at(uniform.defaults().len());
            object.insert(uniform.name.clone(), uniform.to_json(numbers));
            rest = later;
        }
        Value::Object(object)
    }

    /// Returns linear red, green and blue at a point. The material's ranges are proved only for coordinates within
    /// ±1000, or [0, 1] in the extended profile. [`Self::sample`] checks that, and this does not.
    pub fn rgb(&self, uv: [f64; 2]) -> [f64; 3] {
        self.node_values(uv)[self.material.0.outputs.color().0].map(|channel| channel.clamp(0.0, 1.0) + 0.0)
    }

    /// Returns the colour at one point, together with the inputs that gave it.
    pub fn sample(self, uv: [f64; 2]) -> Result<Sample, EvaluationError> {
        check_uv(uv)?;
        check_names(self.material.uniforms().iter().map(|uniform| uniform.name.as_str()))?;
        if self.material.profile() == Profile::Extended
            && !uv.iter().all(|&coordinate| Interval::UNIT.contains(coordinate))
        {
            return Err(EvaluationError::Uv(
                "in the extended profile, both coordinates must be within [0, 1]".into(),
            ));
        }
        let mut fields = self.material.0.outputs.0.clone();
        fields.retain(|&(field, _)| field != Field::Color);
        let values = if fields.is_empty() { Vec::new() } else { self.node_values(uv) };
        let fields = fields.into_iter().map(|(field, node)| (field, values[node.0].map(|value| value + 0.0)));
        Ok(Sample { rgb: self.rgb(uv), fields: fields.collect(), uv, evaluator: self })
    }

    fn node_values(&self, uv: [f64; 2]) -> Vec<[f64; 3]> {
        self.material.0.tree.values(|leaf, point| match leaf {
            Op::Input(index @ 0..4) => [uv, self.moment].as_flattened()[index],
            Op::Input(index) => self.page[index - 4],
            Op::Sample { image, channel } => {
                let bound = self.images.get(usize::from(image)).and_then(Option::as_ref);
                image::sample(bound, point, channel.into())
            }
            Op::Uniform(slot) => self.values[slot],
            _ => unreachable!("{leaf:?} has its own value"),
        })
    }
}

/// The colour of a material at one point. It serialises as [`Self::to_json`].
#[derive(Clone, Debug)]
pub struct Sample {
    evaluator: Evaluator,
    uv: [f64; 2],
    rgb: [f64; 3],
    /// The fragment's other fields. A float fills all three channels.
    fields: Vec<(Field, [f64; 3])>,
}

impl Sample {
    /// Returns linear red, green and blue, each within [0, 1].
    pub fn rgb(&self) -> [f64; 3] {
        self.rgb
    }

    /// Returns the colour as JSON, with its source, IR, uniform values and coordinates.
    pub fn to_json(&self) -> Value {
        let material = &self.evaluator.material;
        let mut sample = json!({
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
        });
        if material.profile() == Profile::Extended {
            let [aspect, time] = self.evaluator.moment;
            for (key, value) in [("alpha", Field::Alpha.usual()), ("aspect", aspect), ("time", time)] {
                sample[key] = number(value);
            }
            for &(field, value) in &self.fields {
                let is_color = field.ty() == Type::Color;
                sample[field.name()] = if is_color { value.map(number).into() } else { number(value[0]) };
            }
        }
        sample
    }
}

impl Serialize for Sample {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.to_json().serialize(serializer)
    }
}

#[cfg(test)]
mod tests {
    use screentone_testkit::random::{random_extended, random_material};

    use super::*;

    /// Picks a value in a range. It is often an end, since that is where a wrong interval shows first.
    fn pick(rng: &mut fastrand::Rng, low: f64, high: f64) -> f64 {
        [low, high, (low + (high - low) * rng.f64()).min(high)][rng.usize(0..5).min(2)]
    }

    #[test]
    fn every_node_stays_inside_its_interval() {
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..1000 {
            let source = random_material(&mut rng);
            let material = Material::compile(&source).unwrap_or_else(|error| panic!("{source}{error:?}"));
            for reach in [1.0, 1e-20, 1000.0].repeat(8) {
                let uniforms = material.uniforms().iter();
                let overrides =
                    uniforms.map(|uniform| (uniform.name.as_str(), pick(&mut rng, uniform.min, uniform.max)));
                let evaluator = material.evaluator(overrides).unwrap();
                let uv = [(); 2].map(|()| pick(&mut rng, -reach, reach));
                for (node, value) in material.0.tree.nodes.iter().zip(evaluator.node_values(uv)) {
                    let inside = value.iter().all(|&channel| node.interval.contains(channel));
                    assert!(inside, "{source}{node:?} is {value:?} at {uv:?} with {:?}", evaluator.values());
                }
            }
        }
    }

    #[test]
    fn every_node_of_an_accepted_extended_material_stays_inside_its_interval() {
        let mut rng = fastrand::Rng::with_seed(2);
        let sources: Vec<String> = (0..1500).map(|_| random_extended(&mut rng)).collect();
        let accepted: Vec<Material> = sources
            .iter()
            .filter_map(|source| crate::compile::compile(source).ok())
            .map(|compiled| Material(compiled.into()))
            .collect();
        assert!((300..1400).contains(&accepted.len()), "{} were accepted", accepted.len());
        for material in accepted.iter().cycle().take(accepted.len() * 12) {
            let overrides = material.uniforms().iter().map(|uniform| {
                (
                    uniform.name.as_str(),
                    uniform
                        .defaults()
                        .iter()
                        .map(|_| pick(&mut rng, uniform.min, uniform.max))
                        .map(|value| if uniform.is_whole() { value.round() } else { value })
                        .collect(),
                )
            });
            let evaluator = material
                .evaluator_of(overrides)
                .unwrap()
                .at(pick(&mut rng, 0.0, 3.0), pick(&mut rng, 0.0, 17.0));
            let uv = [(); 2].map(|()| pick(&mut rng, 0.0, 1.0));
            for (node, value) in material.0.tree.nodes.iter().zip(evaluator.node_values(uv)) {
                let inside =
                    value.iter().all(|&channel| channel.is_finite() && node.interval.contains(channel));
                assert!(
                    inside,
                    "{}{node:?} is {value:?} at {uv:?} with {:?}",
                    material.source(),
                    evaluator.values()
                );
            }
        }
    }
}
