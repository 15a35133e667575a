//! The bundle as it is stored. The player's TypeScript types are generated from these.
//!
//! A change that a released bundle would not survive needs a new version, and a step in `player/upgrade.ts` of the
//! web crate, which also describes the earlier versions.

use screentone_ir as ir;
use serde::{Serialize, Serializer};

use crate::{Language, Operator, Role, Signal, SoundLayout};

/// The version that is written.
pub const VERSION: u32 = 4;

/// A compiled shader.
#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Bundle {
    /// The version of the format.
    pub(super) version: u32,
    /// The language that it was written in.
    pub(super) language: Language,
    /// What a user can set.
    pub(super) controls: Vec<Control>,
    /// What playing moves, if anything.
    pub(super) clock: Option<Clock>,
    /// The themes that a page can choose, by name.
    #[serde(serialize_with = "as_object")]
    #[cfg_attr(test, ts(as = "std::collections::BTreeMap<String, Theme>"))]
    pub(super) themes: Vec<(&'static str, Theme)>,
    /// The passes that draw the buffers, in the order that they run.
    pub(super) buffers: Vec<Pass>,
    /// Whether a frame can depend on those before it.
    pub(super) feedback: bool,
    /// How many texels are in the buffers whose size does not follow the picture's, if there are any. Drawing a
    /// smaller picture saves none of their cost.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(test, ts(optional))]
    pub(super) fixed: Option<f64>,
    /// The pass that draws the picture.
    pub(super) image: Pass,
    /// If a buffer is read with mip levels, this pass draws them on a GPU that cannot. Its one channel reads whichever
    /// buffer was just drawn.
    #[cfg_attr(test, ts(optional = nullable))]
    pub(super) halving: Option<Pass>,
    /// The Sound pass, if there is one. Its pixels are the samples from its time on, at 44,100 a second, in rows from
    /// the bottom. It writes floats, as a buffer's pass does, with left in red and right in green.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(test, ts(optional))]
    pub(super) sound: Option<Pass>,
    /// The images that channels are bound to, each once.
    pub(super) images: Vec<Image>,
    /// The first picture.
    pub(super) start: Start,
    /// The most loop iterations a pixel. It takes a render to find, so publishing adds it.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(test, ts(optional))]
    pub budget: Option<u32>,
    /// The URL of a picture, relative to the bundle's own. Publishing adds it too.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(test, ts(optional = nullable))]
    pub poster: Option<String>,
}

fn as_object<S: Serializer>(themes: &[(&str, Theme)], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_map(themes.iter().map(|(name, theme)| (name, theme)))
}

impl Bundle {
    /// Its file, which is one line of JSON.
    pub fn to_json(&self) -> String {
        serde_json::to_string(self).expect("every key of a bundle is a string") + "\n"
    }
}

/// The state in which a published shader starts.
#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Start {
    /// The width and height, which give the picture its shape.
    pub size: [u32; 2],
    /// The steps a second. With buffers, step N has the time N / `rate`, and `time` is that of some step.
    pub rate: f64,
    /// The time in seconds, which with buffers has not been wrapped. A clock that is a control has instead been moved
    /// on in `values`.
    pub time: f64,
    /// One of the bundle's themes, if it has any.
    pub theme: Option<&'static str>,
    /// If the user or the host has placed the mouse, it is this until the pointer is used, in pixels of a picture of
    /// `size`.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(test, ts(optional))]
    pub mouse: Option<Vec<f64>>,
    /// The numbers of each control, in order.
    pub values: Vec<Vec<f64>>,
}

/// A value that a user can set.
#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Control {
    name: String,
    r#type: String,
    scalar: Scalar,
    default: Vec<f64>,
    slider: Option<Slider>,
    options: Vec<String>,
    /// The number that each option stands for, unless those are 0, 1, 2 and so on.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(test, ts(optional))]
    values: Option<Vec<f64>>,
    /// Whether it is true for only one frame each time that it is set.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(test, ts(optional))]
    event: Option<bool>,
    /// Whether the size of some buffer follows it, so that changing it empties the buffers.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(test, ts(optional))]
    resizes: Option<bool>,
}

#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Slider {
    min: f64,
    max: f64,
    step: f64,
}

impl Control {
    pub(super) fn new(control: &ir::Control, resizes: bool) -> Self {
        let ir::Control { name, type_name, scalar, default, slider, options, option_values, is_event } =
            control.clone();
        let is_counted = option_values.iter().zip(0..).all(|(&value, index)| value == f64::from(index));
        let values = if is_counted { None } else { Some(option_values) };
        let event = is_event.then_some(true);
        let resizes = resizes.then_some(true);
        let slider = slider.map(|ir::Slider { min, max, step }| Slider { min, max, step });
        Self {
            name,
            r#type: type_name,
            scalar: scalar.into(),
            default,
            slider,
            options,
            values,
            event,
            resizes,
        }
    }
}

/// The type of one component.
#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "lowercase")]
pub enum Scalar {
    Float,
    Int,
    Uint,
    Bool,
}

impl From<ir::Type> for Scalar {
    fn from(ty: ir::Type) -> Self {
        match ty {
            ir::Type::F32 => Self::Float,
            ir::Type::I32 => Self::Int,
            ir::Type::U32 => Self::Uint,
            ir::Type::Bool => Self::Bool,
        }
    }
}

/// What playing moves: a control, by `rate` a second and within its range, or the time, which wraps at `period`.
#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(tag = "kind", rename_all = "lowercase")]
pub enum Clock {
    Control { name: String, rate: f64 },
    Time { period: Option<f64> },
}

/// Two colours, as bytes of red, green and blue.
#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Theme {
    accent: [u8; 3],
    background: [u8; 3],
}

impl From<crate::Theme> for Theme {
    fn from(theme: crate::Theme) -> Self {
        Self { accent: theme.accent(), background: theme.background() }
    }
}

/// A fragment shader and what feeds it.
#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Pass {
    /// For a buffer this is the name of its file or its tab, and otherwise it is empty.
    pub name: String,
    /// The shader, in GLSL ES 3.00.
    pub fragment: String,
    /// Whether it has a loop, and so can run out of steps.
    pub loops: bool,
    /// What fills its words, in order.
    pub uniforms: Vec<Uniform>,
    /// There is one for each of its samplers, in order.
    pub channels: Vec<Channel>,
    /// The width and height of its buffer in terms of the picture's, before they are rounded down. With none, it
    /// has the picture's size.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(test, ts(optional))]
    pub size: Option<[Formula; 2]>,
    /// Whether its buffer has a byte for each channel, rather than a float.
    pub bytes: bool,
}

/// Some words of a pass.
#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Uniform {
    /// The name in the source.
    pub name: String,
    /// The type of each word.
    pub scalar: Scalar,
    /// How many words it has.
    pub length: usize,
    /// The formula for each word, with any that are missing 0. With none, it is the control of the same name.
    pub formulas: Option<Vec<Formula>>,
    /// Whether the pointer moves the mouse for it even while no button is held.
    pub hovers: bool,
}

/// A number, or a list that starts with the name of a signal or an operator. Lists keep the player's code small.
#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(untagged)]
pub enum Formula {
    Number(f64),
    Read(Signal, usize),
    Named(#[cfg_attr(test, ts(type = "\"image\" | \"control\""))] &'static str, usize, String),
    Unary(Operator, Box<Formula>),
    Binary(Operator, Box<Formula>, Box<Formula>),
}

impl From<&crate::Formula> for Formula {
    fn from(formula: &crate::Formula) -> Self {
        let stored = |operand: &crate::Formula| Box::new(operand.into());
        match formula {
            crate::Formula::Number(number) => Self::Number(*number),
            crate::Formula::Read { signal, part } => Self::Read(*signal, *part),
            crate::Formula::Image { sampler, part } => Self::Named("image", *part, sampler.clone()),
            crate::Formula::Control(name) => Self::Named("control", 0, name.clone()),
            crate::Formula::Apply { operator, operands } => match operands.get(1) {
                None => Self::Unary(*operator, stored(&operands[0])),
                Some(right) => Self::Binary(*operator, stored(&operands[0]), stored(right)),
            },
        }
    }
}

/// A sampler.
#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Channel {
    /// The name in the source.
    pub name: String,
    /// How the layers of its image are put together.
    pub shape: Shape,
    /// What it is for.
    pub kind: Role,
    /// If it reads a buffer, this is the index of that among the bundle's.
    pub buffer: Option<usize>,
    /// WebGL's numbers for its magnifying filter, its minifying filter and its wrap, unless it is unbound.
    pub sampling: Option<[u32; 3]>,
    /// If it reads an image or an atlas, this is the index of that among the bundle's images.
    pub image: Option<usize>,
    /// If it listens to a sound, this is how its host lays that out. Its image is then that of the first picture.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(test, ts(optional))]
    pub sound: Option<SoundLayout>,
}

#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "lowercase")]
pub enum Shape {
    Flat,
    Cube,
    Volume,
}

impl From<ir::Shape> for Shape {
    fn from(shape: ir::Shape) -> Self {
        match shape {
            ir::Shape::Flat => Self::Flat,
            ir::Shape::Cube => Self::Cube,
            ir::Shape::Volume => Self::Volume,
        }
    }
}

/// The texels of a channel, as one picture. Read from its bottom row up, that has each layer in turn, from the row at
/// v = 0.
#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Image {
    /// Where the picture comes from.
    #[serde(flatten)]
    pub picture: Picture,
    /// This is 1 for a flat image, 6 for a cube, and the depth of a volume.
    pub layers: u32,
}

/// One file as it is, or a canvas of `size` with several drawn on it. Those are opaque, since a canvas multiplies by
/// alpha. Each file is a PNG, a JPEG or a WebP with no metadata, in Base64. An image of floats has no file: `halves`
/// is its RGBA as little-endian 16-bit floats, bottom row first, in Base64.
#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(untagged)]
#[allow(missing_docs, reason = "the enum's own comment explains them")]
pub enum Picture {
    Whole { file: String },
    Drawn { size: [u32; 2], parts: Vec<Part> },
    Floats { size: [u32; 2], halves: String },
}

/// A file that is drawn on a canvas.
#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Part {
    /// The file, in Base64.
    pub file: String,
    /// What `setTransform` takes to put it in its place.
    pub transform: [i32; 6],
}
