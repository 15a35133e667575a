//! Which picture of a shader is wanted.

use screentone_cpu::Frame;
use screentone_material::{EvaluationError, advance_phase};

use crate::setting::advise;
use crate::{Control, Error, Setting, Shader, error};

/// The size, the time and the values of one picture. [`Shader::inputs`] makes them.
///
/// A refused change leaves them as they were.
#[derive(Clone, Debug)]
pub struct Inputs {
    pub(crate) shader: Shader,
    size: [u32; 2],
    time: f64,
    /// One entry for each of the shader's controls.
    values: Vec<Vec<f64>>,
}

/// A material's colour at one point, worked out in binary64.
#[derive(Clone, Debug)]
pub struct Sample(screentone_material::Sample);

impl Sample {
    /// Red, green and blue in linear light, from 0 to 1.
    pub fn linear_rgb(&self) -> [f64; 3] {
        self.0.rgb()
    }

    /// The colour with the material, the values and the point that gave it, as JSON.
    pub fn to_json(&self) -> String {
        self.0.to_json().to_string()
    }
}

impl Inputs {
    /// The most pixels on a side of a picture.
    pub const MAX_SIDE: u32 = Frame::MAX_SIDE;

    pub(crate) fn new(shader: &Shader, size: [u32; 2]) -> Self {
        let values = shader.controls().iter().map(|control| control.default().to_vec()).collect();
        Self { shader: shader.clone(), size, time: 0.0, values }
    }

    /// The width and height in pixels.
    pub fn size(&self) -> (u32, u32) {
        self.size.into()
    }

    /// Sets the size. Each side is from 1 to [`Self::MAX_SIDE`].
    pub fn set_size(&mut self, width: u32, height: u32) -> Result<&mut Self, Error> {
        if width.min(height) == 0 || width.max(height) > Self::MAX_SIDE {
            let code = if width.min(height) == 0 { "INPUT" } else { "BUDGET" };
            return Err(Error::new(
                code,
                format!("each side of a picture must be from 1 to {} pixels", Self::MAX_SIDE),
            ));
        }
        self.size = [width, height];
        Ok(self)
    }

    /// The time in seconds.
    pub fn time(&self) -> f64 {
        self.time
    }

    /// Sets the time. It moves a material's `phase` on from its set value by 0.8 a second, wrapping
    /// within its range.
    pub fn set_time(&mut self, seconds: f64) -> Result<&mut Self, Error> {
        if !seconds.is_finite() {
            return Err(Error::new(
                "INPUT",
                format!("the time must be a finite number of seconds, not {seconds}"),
            ));
        }
        self.time = seconds;
        Ok(self)
    }

    /// The numbers that a control is set to, before time moves them.
    pub fn get(&self, name: &str) -> Option<&[f64]> {
        Some(&self.values[self.position(name)?])
    }

    /// Sets a control. An unknown name or a value out of range is refused; nothing is clamped.
    pub fn set(&mut self, name: &str, value: impl Into<Setting>) -> Result<&mut Self, Error> {
        if name == "__proto__" && self.position(name).is_none() {
            return Err(error::of_evaluation(&EvaluationError::ReservedName));
        }
        let controls = self.shader.controls();
        let index = self.position(name).ok_or_else(|| {
            let advice = advise(name, controls.iter().map(Control::name));
            Error::of_uniform(format!("the shader has no uniform `{name}`; {advice}"))
        })?;
        self.values[index] = value.into().resolve(&controls[index].0).map_err(Error::of_uniform)?;
        Ok(self)
    }

    /// A material's exact colour at a point, where (0, 0) is the picture's bottom left and (1, 1) its top
    /// right. Each coordinate is within ±1000.
    pub fn evaluate(&self, u: f64, v: f64) -> Result<Sample, Error> {
        let names = self.shader.controls().iter().map(Control::name);
        let sample = self.shader.0.material.sample(names.zip(self.material_values()), [u, v]);
        sample.map(Sample).map_err(|fault| error::of_evaluation(&fault))
    }

    /// The bits of each of the program's uniforms.
    pub(crate) fn words(&self) -> Vec<u32> {
        self.material_values().map(|value| (value as f32 + 0.0).to_bits()).collect()
    }

    fn material_values(&self) -> impl Iterator<Item = f64> {
        self.shader.controls().iter().zip(&self.values).map(|(control, value)| match control.0.slider {
            Some(slider) if control.name() == "phase" => {
                advance_phase(slider.min, slider.max, value[0], self.time)
            }
            _ => value[0],
        })
    }

    fn position(&self, name: &str) -> Option<usize> {
        self.shader.controls().iter().position(|control| control.name() == name)
    }
}
