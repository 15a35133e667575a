//! Which picture of a shader is wanted.

use screentone_cpu::Frame;
use screentone_emit::bundle::FRAME_RATE;
#[cfg(feature = "glsl")]
use screentone_glsl::Provided;
use screentone_material::{EvaluationError, Material, advance_phase};

use crate::setting::advise;
use crate::{Control, Error, ErrorKind, Setting, Shader, error};

/// A little over, so that frames which all lie half way round the same way, whatever their last bits.
const HALF_FRAME: f64 = 0.500_001;

/// The size, the time and the values of one picture. [`Shader::inputs`] makes them.
///
/// A refused change leaves them as they were.
#[derive(Clone, Debug)]
pub struct Inputs {
    pub(crate) shader: Shader,
    size: [u32; 2],
    scale: f64,
    time: f64,
    /// In an animation, the seconds since its first frame, which `time` leaves out.
    pub(crate) elapsed: f64,
    pub(crate) frame_rate: f64,
    /// A rate that holds in an animation too, whatever that one's own is.
    step_rate: Option<f64>,
    /// The frame that is drawn on the way to another, which takes the place of the time.
    earlier_frame: Option<u32>,
    /// One entry for each of the shader's controls.
    pub(crate) values: Vec<Vec<f64>>,
    #[cfg(feature = "glsl")]
    pub(crate) choices: crate::glsl::provided::Choices,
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
    /// The steps a second of a still, of a page and of Shadertoy.
    pub const DEFAULT_STEP_RATE: f64 = FRAME_RATE;

    pub(crate) fn new(shader: &Shader, size: [u32; 2]) -> Self {
        let values = shader.controls().iter().map(|control| control.default().to_vec()).collect();
        Self {
            shader: shader.clone(),
            size,
            scale: 1.0,
            time: 0.0,
            elapsed: 0.0,
            frame_rate: FRAME_RATE,
            step_rate: None,
            earlier_frame: None,
            values,
            #[cfg(feature = "glsl")]
            choices: Default::default(),
        }
    }

    /// The shader that they are for.
    pub fn shader(&self) -> &Shader {
        &self.shader
    }

    /// The width and height that the shader sees.
    pub fn size(&self) -> (u32, u32) {
        self.size.into()
    }

    /// Sets the size. Each side is from 1 to [`Self::MAX_SIDE`].
    pub fn set_size(&mut self, width: u32, height: u32) -> Result<&mut Self, Error> {
        check_size([width, height])?;
        check_size(scaled([width, height], self.scale))?;
        self.size = [width, height];
        Ok(self)
    }

    /// The width and height that are drawn: the size times the scale, rounded.
    pub fn pixel_size(&self) -> (u32, u32) {
        scaled(self.size, self.scale).into()
    }

    /// Draws the same composition this many times larger. The shader still sees the size, and its derivatives
    /// are between the pixels drawn, so an edge made with `fwidth` stays sharp.
    pub fn set_scale(&mut self, scale: f64) -> Result<&mut Self, Error> {
        if scale.is_nan() || scale <= 0.0 {
            return Err(Error::new(ErrorKind::Input, format!("the scale must be above 0, not {scale}")));
        }
        check_size(scaled(self.size, scale))?;
        self.scale = scale;
        Ok(self)
    }

    /// The time in seconds.
    pub fn time(&self) -> f64 {
        self.time + self.elapsed
    }

    /// Sets the time, which is GLSL's `iTime` and the extended profile's `time`. Otherwise it moves a material's `phase` on from its set value by 0.8 a
    /// second, wrapping within its range.
    pub fn set_time(&mut self, seconds: f64) -> Result<&mut Self, Error> {
        if !seconds.is_finite() {
            return Err(Error::new(
                ErrorKind::Input,
                format!("the time must be a finite number of seconds, not {seconds}"),
            ));
        }
        (self.time, self.elapsed) = (seconds, 0.0);
        Ok(self)
    }

    /// The frames a second, which give GLSL its `iFrame` and `iTimeDelta`, and its buffers their earlier frames.
    pub fn frame_rate(&self) -> f64 {
        #[cfg(feature = "glsl")]
        if let Some(numbers) = self.choices.value_of(&Provided::FrameRate) {
            return numbers[0];
        }
        self.step_rate.unwrap_or(self.frame_rate)
    }

    /// Sets it, from 0.1 to 1000. It starts at 60, and an [`Animation`](crate::Animation) has its own.
    pub fn set_frame_rate(&mut self, fps: f64) -> Result<&mut Self, Error> {
        self.frame_rate = exact_rate(fps)?;
        Ok(self)
    }

    /// Sets the [rate](Self::frame_rate) that the shader sees, from 0.1 to 1000, in an animation too. A film of 30
    /// frames a second then shows every other step of 60, and agrees with a still at each moment.
    pub fn set_step_rate(&mut self, steps: f64) -> Result<&mut Self, Error> {
        self.step_rate = Some(exact_rate(steps)?);
        Ok(self)
    }

    /// The number of the frame that is nearest to a time.
    pub(crate) fn frame_at(&self, seconds: f64) -> f64 {
        (seconds * self.frame_rate() + HALF_FRAME).floor()
    }

    /// The number of their own frame, as if time never wrapped.
    pub(crate) fn frame_number(&self) -> f64 {
        self.earlier_frame.map_or_else(|| self.frame_at(self.given_time()).max(0.0), f64::from)
    }

    pub(crate) fn in_frame(&self, frame: u32) -> Self {
        Self { earlier_frame: Some(frame), ..self.clone() }
    }

    fn given_time(&self) -> f64 {
        #[cfg(feature = "glsl")]
        if let Some(numbers) = self.choices.value_of(&Provided::Time) {
            return numbers[0] + self.elapsed;
        }
        self.time()
    }

    /// The time that GLSL sees, before it wraps. With buffers it is that of a whole frame, so that the frame is
    /// the same however it is reached.
    #[cfg(feature = "glsl")]
    pub(crate) fn clock(&self) -> f64 {
        if self.shader.has_buffers() { self.frame_number() / self.frame_rate() } else { self.given_time() }
    }

    /// The numbers that a control is set to, before time moves them.
    pub fn get(&self, name: &str) -> Option<&[f64]> {
        Some(&self.values[self.position(name)?])
    }

    /// Sets a control, or a uniform that GLSL is provided with, such as `iMouse`. An unknown name or a value
    /// out of range is refused; nothing is clamped.
    pub fn set(&mut self, name: &str, value: impl Into<Setting>) -> Result<&mut Self, Error> {
        let value = value.into();
        if let Some(index) = self.position(name) {
            let numbers = value.resolve(&self.shader.controls()[index].0).map_err(Error::of_uniform)?;
            // A material's colour has a range, though no slider.
            if let Ok(material) = self.shader.material("set") {
                material
                    .evaluator_of([(name, numbers.clone())])
                    .map_err(|fault| Error::of_uniform(fault.to_string()))?;
            }
            self.values[index] = numbers;
            return Ok(self);
        }
        #[cfg(feature = "glsl")]
        if let Some(result) = self.set_provided(name, &value) {
            return result.map(|()| self);
        }
        if name == "__proto__" {
            return Err(error::of_evaluation(&EvaluationError::ReservedName));
        }
        let known = self.shader.controls().iter().map(|control| control.name().to_owned());
        #[cfg(feature = "glsl")]
        let known = known.chain(
            self.shader
                .glsl()
                .into_iter()
                .flat_map(|glsl| glsl.provided())
                .map(|(provided, _)| provided.name),
        );
        let advice = advise(name, known.collect::<Vec<_>>().iter().map(String::as_str));
        Err(Error::of_uniform(format!("the shader has no uniform `{name}`; {advice}")))
    }

    /// A material's exact colour at a point, where (0, 0) is the picture's bottom left and (1, 1) its top
    /// right. Each coordinate is within ±1000, or in the extended profile from 0 to 1.
    pub fn evaluate(&self, u: f64, v: f64) -> Result<Sample, Error> {
        let names = self.shader.controls().iter().map(Control::name);
        let evaluator = self.shader.material("evaluated")?.evaluator_of(names.zip(self.material_values()));
        let sample = evaluator
            .map_err(EvaluationError::from)
            .and_then(|evaluator| evaluator.at(self.time(), self.aspect()).sample([u, v]));
        sample.map(Sample).map_err(|fault| error::of_evaluation(&fault))
    }

    /// The bits of each uniform of the pass that draws the picture.
    pub(crate) fn words(&self) -> Vec<u32> {
        self.words_of(self.shader.0.pipeline.buffers.len())
    }

    /// The same for any pass, by its place in the order.
    #[cfg_attr(not(feature = "glsl"), expect(unused_variables, reason = "a material has one pass"))]
    pub(crate) fn words_of(&self, pass: usize) -> Vec<u32> {
        #[cfg(feature = "glsl")]
        if let Some(glsl) = self.shader.glsl() {
            let found = glsl.parts.iter().zip(self.shader.0.pipeline.passes()).nth(pass);
            return found.map(|(part, pass)| self.glsl_words(part, pass)).unwrap_or_default();
        }
        let time = self
            .shader
            .material("drawn")
            .ok()
            .and_then(Material::period)
            .map(|period| self.time().rem_euclid(period));
        self.material_values().flatten().chain(time).map(|value| (value as f32 + 0.0).to_bits()).collect()
    }

    pub(crate) fn aspect(&self) -> f64 {
        f64::from(self.size[0]) / f64::from(self.size[1])
    }

    /// The numbers of each of a material's controls, once time has moved them.
    pub(crate) fn material_values(&self) -> impl Iterator<Item = Vec<f64>> {
        let moved = self.shader.material("played").ok().and_then(Material::clock).map(|(name, _)| name);
        self.shader.controls().iter().zip(&self.values).map(move |(control, value)| match control.0.slider {
            Some(slider) if Some(control.name()) == moved => {
                vec![advance_phase(slider.min, slider.max, value[0], self.time())]
            }
            _ => value.clone(),
        })
    }

    fn position(&self, name: &str) -> Option<usize> {
        self.shader.controls().iter().position(|control| control.name() == name)
    }
}

fn exact_rate(rate: f64) -> Result<f64, Error> {
    let (frames, seconds) = crate::animation::fraction(rate)?;
    Ok(f64::from(frames) / f64::from(seconds))
}

fn scaled(size: [u32; 2], scale: f64) -> [u32; 2] {
    size.map(|side| (f64::from(side) * scale).round().max(1.0) as u32)
}

fn check_size([width, height]: [u32; 2]) -> Result<(), Error> {
    if width.min(height) == 0 || width.max(height) > Inputs::MAX_SIDE {
        let kind = if width.min(height) == 0 { ErrorKind::Input } else { ErrorKind::Budget };
        return Err(Error::new(
            kind,
            format!("each side of a picture must be from 1 to {} pixels", Inputs::MAX_SIDE),
        ));
    }
    Ok(())
}
