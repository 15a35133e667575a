//! The values of the uniforms that a GLSL shader is given.

use screentone_glsl::{CHANNELS, Provided, SHADERTOY};
use screentone_ir::{self as ir, Channel, Type};

use super::Glsl;
use crate::{Error, Inputs, Setting};

pub(super) const STILL_FRAME_RATE: f64 = 60.0;
/// A little over, so that frames which all lie half way round the same way, whatever their last bits.
const HALF_FRAME: f64 = 0.500_001;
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
    /// The last for each counts.
    overrides: Vec<(Provided, Vec<f64>)>,
}

impl Glsl {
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

    /// The uniforms that the shader declares first, and then those that any shader may use.
    pub(crate) fn provided(&self) -> impl Iterator<Item = (ir::Control, Provided)> {
        let declared = self
            .uniforms
            .iter()
            .filter_map(|uniform| Some((uniform.control.clone(), uniform.provided.clone()?)));
        declared.chain(SHADERTOY.into_iter().map(|(name, type_name, provided)| {
            let len = match type_name {
                "vec3" => 3,
                "vec4" | "float[4]" => 4,
                "vec3[4]" => 12,
                _ => 1,
            };
            let scalar = if type_name == "int" { Type::I32 } else { Type::F32 };
            let (name, type_name) = (name.to_owned(), type_name.to_owned());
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
    pub(crate) fn glsl_words(&self, glsl: &Glsl) -> Vec<u32> {
        let (mut words, mut own) = (Vec::new(), self.values.iter());
        for uniform in &glsl.uniforms {
            let numbers = match &uniform.provided {
                Some(provided) => self.provided_value(glsl, provided),
                None => uniform.is_control().then(|| own.next()).flatten().cloned().unwrap_or_default(),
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

    fn provided_value(&self, glsl: &Glsl, provided: &Provided) -> Vec<f64> {
        let chosen =
            self.choices.overrides.iter().find(|(other, _)| other == provided).map(|(_, numbers)| numbers);
        let number = |of: Provided| self.provided_value(glsl, &of)[0];
        let colour = |bytes: [u8; 3]| bytes.map(|byte| f64::from(byte) / 255.0).to_vec();
        let size = |name: &str| {
            let channel = glsl
                .samplers
                .iter()
                .zip(&self.shader.0.pass.channels)
                .find(|(sampler, _)| sampler.name == name);
            channel
                .and_then(|(_, channel)| channel.clone())
                .or_else(|| glsl.baked_channel(name))
                .map_or([0.0; 2], size_of)
        };
        match (provided, chosen) {
            (Provided::Time, _) => {
                let time = chosen.map_or(self.time(), |numbers| numbers[0] + self.elapsed);
                vec![glsl.period.map_or(time, |period| time.rem_euclid(period))]
            }
            (_, Some(numbers)) => numbers.clone(),
            (Provided::Resolution, _) => vec![self.size().0.into(), self.size().1.into(), 1.0],
            (Provided::FrameRate, _) => vec![self.frame_rate.unwrap_or(STILL_FRAME_RATE)],
            (Provided::TimeDelta, _) => vec![1.0 / number(Provided::FrameRate)],
            (Provided::Frame, _) => {
                vec![(number(Provided::Time) * number(Provided::FrameRate) + HALF_FRAME).floor()]
            }
            (Provided::SampleRate, _) => vec![SAMPLE_RATE],
            (Provided::Date, _) => vec![2000.0, 0.0, 1.0, number(Provided::Time)],
            (Provided::Mouse | Provided::ChannelTime, _) => Vec::new(),
            (Provided::ChannelResolution, _) => {
                CHANNELS.map(size).iter().flat_map(|&[width, height]| [width, height, 1.0]).collect()
            }
            (Provided::Accent, _) => colour(self.choices.theme.accent()),
            (Provided::Background, _) => colour(self.choices.theme.background()),
            (Provided::SizeOf(sampler), _) => size(sampler).to_vec(),
            (Provided::AspectOf(sampler), _) => vec![size(sampler)[0] / size(sampler)[1]],
            (Provided::GridOf(_) | Provided::CountOf(_), _) => glsl.atlas_fact(provided),
        }
    }
}

fn size_of(channel: Channel) -> [f64; 2] {
    [channel.texture.width(), channel.texture.height()].map(f64::from)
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
