//! The values of the uniforms that a GLSL shader is given.

use std::collections::HashMap;
use std::ops::Range;

use screentone_glsl::{CHANNELS, Provided, SHADERTOY};
use screentone_ir::{self as ir, Channel, Pass, Pipeline, Source, Type};

use super::{Glsl, Part};
use crate::{Control, Date, Error, Inputs, Setting};

pub(super) const SAMPLE_RATE: f64 = 44_100.0;

/// A pair of colours for `iAccent` and `iBackground`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Theme {
    /// Amber on near black.
    #[default]
    Amber,
    /// Green on near black.
    Green,
    /// Pale grey on near black.
    Mono,
    /// Dark grey on pale grey.
    Lite,
}

impl Theme {
    /// Every theme.
    pub fn all() -> impl Iterator<Item = Self> {
        [Self::Amber, Self::Green, Self::Mono, Self::Lite].into_iter()
    }

    /// Its name, as `--theme` takes it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Amber => "amber",
            Self::Green => "green",
            Self::Mono => "mono",
            Self::Lite => "lite",
        }
    }

    /// `iAccent`, as bytes of red, green and blue.
    pub fn accent(self) -> [u8; 3] {
        match self {
            Self::Amber => [0xdf, 0xa2, 0x2c],
            Self::Green => [0x5f, 0xd7, 0x5f],
            Self::Mono => [0xcd, 0xd3, 0xc8],
            Self::Lite => [0x2f, 0x33, 0x2b],
        }
    }

    /// `iBackground`, as bytes of red, green and blue.
    pub fn background(self) -> [u8; 3] {
        if self == Self::Lite { [0xd3, 0xd6, 0xcd] } else { [0x0d, 0x0e, 0x0c] }
    }
}

/// What the user has chosen for the provided uniforms.
#[derive(Clone, Debug, Default)]
pub(crate) struct Choices {
    theme: Theme,
    pub(super) date: Option<Date>,
    /// The last for each counts.
    overrides: Vec<(Provided, Vec<f64>)>,
    /// A key's code, and the seconds for which it is held.
    pub presses: Vec<(u8, Range<f64>)>,
}

impl Part {
    /// An atlas's grid or count.
    pub(super) fn atlas_fact(&self, provided: &Provided) -> Vec<f64> {
        match provided {
            #[cfg(feature = "text")]
            Provided::GridOf(name) if let Some(atlas) = self.atlas(name) => {
                atlas.grid.map(f64::from).to_vec()
            }
            #[cfg(feature = "text")]
            Provided::CountOf(name) if let Some(atlas) = self.atlas(name) => vec![atlas.count.into()],
            _ => Vec::new(),
        }
    }
}

impl Glsl {
    /// The uniforms that the shader declares first, and then those that any shader may use.
    pub(crate) fn provided(&self) -> impl Iterator<Item = (ir::Control, Provided)> {
        let declared = self
            .parts
            .iter()
            .rev()
            .flat_map(|part| &part.uniforms)
            .filter_map(|uniform| Some((uniform.control.clone(), uniform.provided.clone()?)));
        declared.chain(SHADERTOY.into_iter().map(|(name, type_name, provided)| {
            let len = match type_name {
                "vec3" => 3,
                "vec4" | "float[4]" => 4,
                "vec3[4]" => 12,
                _ => 1,
            };
            let scalar = if type_name == "int" { Type::I32 } else { Type::F32 };
            let name = name.to_owned();
            let type_name = type_name.to_owned();
            (
                ir::Control {
                    name,
                    type_name,
                    scalar,
                    default: vec![0.0; len],
                    slider: None,
                    options: Vec::new(),
                },
                provided,
            )
        }))
    }
}

/// Themes, for GLSL.
impl Inputs {
    /// Sets `iAccent` and `iBackground`, unless [`Self::set`] has.
    pub fn set_theme(&mut self, theme: Theme) -> &mut Self {
        self.choices.theme = theme;
        self
    }

    /// `None` if nothing of this name is provided.
    pub(crate) fn set_provided(&mut self, name: &str, value: &Setting) -> Option<Result<(), Error>> {
        let (control, provided) = self.shader.glsl()?.provided().find(|(control, _)| control.name == name)?;
        Some(value.resolve(&control).map_err(Error::of_uniform).map(|numbers| {
            self.choices.overrides.retain(|(other, _)| *other != provided);
            self.choices.overrides.push((provided, numbers));
        }))
    }

    /// A uniform that is declared with another type than the usual takes the components that it has room for.
    pub(crate) fn glsl_words(&self, part: &Part, pass: &Pass) -> Vec<u32> {
        let names = self.shader.controls().iter().map(Control::name);
        let own: HashMap<_, _> = names.zip(&self.values).collect();
        let mut words = Vec::new();
        for uniform in &part.uniforms {
            let numbers = match &uniform.provided {
                Some(provided) => self.provided_value(part, pass, provided),
                None => {
                    own.get(uniform.control.name.as_str()).map(|&numbers| numbers.clone()).unwrap_or_default()
                }
            };
            let numbers =
                numbers.into_iter().chain(std::iter::repeat(0.0)).take(uniform.control.default.len());
            words.extend(numbers.map(|number| match uniform.control.scalar {
                Type::F32 => (number as f32 + 0.0).to_bits(),
                Type::I32 => number as i32 as u32,
                Type::U32 => number as u32,
                Type::Bool => (number != 0.0).into(),
            }));
        }
        words
    }

    fn provided_value(&self, part: &Part, pass: &Pass, provided: &Provided) -> Vec<f64> {
        let colour = |bytes: [u8; 3]| bytes.map(|byte| f64::from(byte) / 255.0).to_vec();
        let size = |name: &str| {
            let channel = part.samplers.iter().zip(&pass.channels).find(|(sampler, _)| sampler.name == name);
            let channel =
                channel.and_then(|(_, channel)| channel.clone()).or_else(|| part.baked_channel(name));
            channel.map_or([0, 0, 1], |channel| self.size_of(&channel)).map(f64::from)
        };
        match (provided, self.choices.value_of(provided)) {
            (Provided::Time, _) => vec![self.glsl_time()],
            (_, Some(numbers)) => numbers.into(),
            (Provided::Resolution, _) => vec![self.size().0.into(), self.size().1.into(), 1.0],
            (Provided::FrameRate, _) => vec![self.frame_rate()],
            (Provided::TimeDelta, _) => vec![1.0 / self.frame_rate()],
            (Provided::Frame, _) => vec![self.frame_at(self.glsl_time())],
            (Provided::SampleRate, _) => vec![SAMPLE_RATE],
            (Provided::Date, _) => match self.choices.date {
                Some(date) => date.after(self.clock()).into(),
                None => vec![2000.0, 0.0, 1.0, self.glsl_time()],
            },
            (Provided::Mouse | Provided::ChannelTime, _) => Vec::new(),
            (Provided::ChannelResolution, _) => CHANNELS.map(size).concat(),
            (Provided::Accent, _) => colour(self.choices.theme.accent()),
            (Provided::Background, _) => colour(self.choices.theme.background()),
            (Provided::SizeOf(sampler), _) => size(sampler)[..2].into(),
            (Provided::AspectOf(sampler), _) => vec![size(sampler)[0] / size(sampler)[1]],
            (Provided::GridOf(_) | Provided::CountOf(_), _) => part.atlas_fact(provided),
        }
    }

    /// `iTime`.
    pub(super) fn glsl_time(&self) -> f64 {
        self.shader.period().map_or(self.clock(), |period| self.clock().rem_euclid(period))
    }

    /// As `iChannelResolution` has it.
    fn size_of(&self, channel: &Channel) -> [u32; 3] {
        let [width, height] = match &channel.source {
            Source::Texture(texture) if texture.shape() == ir::Shape::Volume => return texture.size(),
            Source::Texture(texture) => [texture.width(), texture.height()],
            Source::Buffer(_) => self.size().into(),
            Source::Keyboard => Pipeline::KEYBOARD_SIZE,
        };
        [width, height, 1]
    }
}

impl Choices {
    pub(crate) fn theme(&self) -> Theme {
        self.theme
    }

    /// Leaves `iTime` and `iFrame` to the clock.
    pub(crate) fn forget_time(&mut self) {
        self.overrides.retain(|(provided, _)| !matches!(provided, Provided::Time | Provided::Frame));
    }

    /// The numbers that a provided uniform was set to.
    pub(crate) fn value_of(&self, provided: &Provided) -> Option<&[f64]> {
        self.overrides.iter().find(|(other, _)| other == provided).map(|(_, numbers)| &numbers[..])
    }
}
