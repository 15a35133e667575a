//! All that the web player needs to draw a shader. `player/bundle.ts` in the web crate reads it.
//!
//! It is a stored format: a change that an old bundle would not survive needs a new version. In version 2
//! an image's `file` was its `png`, and the origin (2000, 0, 1, 0) stood for a date that was not set. It had no
//! `halving` and no `parts`, and its shaders could not filter a buffer in their own code.
//!
//! Publishing adds two members that take a render to find: `poster`, the URL of a picture, relative to the
//! bundle's own, and `budget`, the most loop iterations a pixel.

use std::collections::BTreeMap;

use screentone_ir::{self as ir, Blend, Expr, Shape, Stmt, Type, Valid, Wrap, walk};
use serde::{Serialize, Serializer};

/// The version that is written.
pub const VERSION: u32 = 3;

/// The frames a second of a shader that is not told another rate.
pub const FRAME_RATE: f64 = 60.0;

/// A compiled shader.
#[derive(Debug, Serialize)]
pub struct Bundle {
    /// [`VERSION`].
    pub version: u32,
    /// `material` or `glsl`.
    pub language: String,
    /// What a user can set.
    pub controls: Vec<Control>,
    /// What playing moves, if anything.
    pub clock: Option<Clock>,
    /// By name.
    pub themes: BTreeMap<&'static str, Theme>,
    /// The passes that draw the buffers, as [`ir::Pipeline`] explains them.
    pub buffers: Vec<Pass>,
    /// Whether a frame can depend on those before it.
    pub feedback: bool,
    /// The pass that draws the picture.
    pub image: Pass,
    /// If a buffer is read with mip levels, the pass that draws them on a GPU that cannot. Its one channel reads
    /// whichever buffer was just drawn.
    pub halving: Option<Pass>,
    /// What channels are bound to, each once.
    pub images: Vec<Image>,
    /// The first picture.
    pub start: Start,
}

impl Bundle {
    /// A pipeline at its defaults, with each uniform fed by its control, and no images yet.
    /// `clock` is the control that playing moves, and how far in a second. Call [`Self::finish`] last.
    pub fn new<'a>(
        language: &str,
        pipeline: &ir::Pipeline,
        controls: impl IntoIterator<Item = &'a ir::Control>,
        clock: Option<(&str, f64)>,
        size: [u32; 2],
    ) -> Self {
        let controls: Vec<Control> = controls.into_iter().map(Control::from).collect();
        let values = controls.iter().map(|control| control.default.clone()).collect();
        Self {
            version: VERSION,
            language: language.to_owned(),
            controls,
            clock: clock.map(|(name, rate)| Clock::Control { name: name.to_owned(), rate }),
            themes: BTreeMap::new(),
            buffers: pipeline.buffers.iter().map(|pass| Pass::new(pass, true)).collect(),
            feedback: pipeline.has_feedback(),
            image: Pass::new(&pipeline.image, false),
            halving: reads_buffer_levels(pipeline).then(Pass::halving),
            images: Vec::new(),
            start: Start { size, rate: FRAME_RATE, time: 0.0, theme: None, values },
        }
    }

    /// In the order that they run.
    pub fn passes(&mut self) -> impl Iterator<Item = &mut Pass> {
        self.buffers.iter_mut().chain([&mut self.image])
    }

    /// Feeds the last uniform with the time, which starts at `seconds` and wraps at `period`.
    pub fn feed_time(&mut self, period: f64, seconds: f64) {
        (self.clock, self.start.time) = (Some(Clock::Time { period: Some(period) }), seconds);
        if let Some(uniform) = self.image.uniforms.last_mut() {
            uniform.source = Source::Time;
        }
    }

    /// Fixes the uniforms that nothing reads, since the player tells from the sources whether the clock or the
    /// pointer can change the picture.
    #[must_use]
    pub fn finish(mut self, pipeline: &ir::Pipeline) -> Self {
        for (pass, ir::Pass { program, .. }) in self.passes().zip(pipeline.passes()) {
            for (uniform, _) in
                pass.uniforms.iter_mut().zip(uniforms_read(program)).filter(|(_, is_read)| !is_read)
            {
                uniform.source = Source::Fixed { value: Vec::new() };
            }
        }
        self
    }
}

fn reads_buffer_levels(pipeline: &ir::Pipeline) -> bool {
    let mut channels = pipeline.passes().flat_map(|pass| &pass.channels).flatten();
    channels.any(|channel| matches!(channel.source, ir::Source::Buffer(_)) && channel.filter.levels.is_some())
}

/// The state in which a published shader starts.
#[derive(Debug, Serialize)]
pub struct Start {
    /// The width and height, which give the picture its shape.
    pub size: [u32; 2],
    /// Frames a second. With buffers, frame N has the time N / `rate`, and `time` is that of some frame.
    pub rate: f64,
    /// In seconds, and with buffers not yet wrapped. A clock that is a control has been moved on in `values` instead.
    pub time: f64,
    /// One of the bundle's themes, if it has any.
    pub theme: Option<&'static str>,
    /// The numbers of each control, in order.
    pub values: Vec<Vec<f64>>,
}

/// A value that a user can set.
#[derive(Debug, Serialize)]
pub struct Control {
    name: String,
    r#type: String,
    #[serde(serialize_with = "scalar")]
    scalar: Type,
    default: Vec<f64>,
    slider: Option<Slider>,
    options: Vec<String>,
}

#[derive(Debug, Serialize)]
struct Slider {
    min: f64,
    max: f64,
    step: f64,
}

impl From<&ir::Control> for Control {
    fn from(control: &ir::Control) -> Self {
        let ir::Control { name, type_name, scalar, default, slider, options } = control.clone();
        let slider = slider.map(|ir::Slider { min, max, step }| Slider { min, max, step });
        Self { name, r#type: type_name, scalar, default, slider, options }
    }
}

/// What playing moves.
#[derive(Debug, Serialize)]
#[serde(tag = "kind", rename_all = "camelCase")]
#[allow(missing_docs, reason = "each variant explains its fields")]
pub enum Clock {
    /// A control, by `rate` a second, wrapping within its range.
    Control { name: String, rate: f64 },
    /// The time, which wraps at `period` seconds.
    Time { period: Option<f64> },
}

/// Colours, as bytes of red, green and blue.
#[derive(Debug, Serialize)]
#[allow(missing_docs)]
pub struct Theme {
    pub accent: [u8; 3],
    pub background: [u8; 3],
}

/// A fragment shader and what feeds it.
#[derive(Debug, Serialize)]
pub struct Pass {
    /// For a buffer, the name of its file or its tab. Otherwise it is empty.
    pub name: String,
    /// From [`crate::glsl::write`].
    pub fragment: String,
    /// Whether it has a loop, and so can run out of steps.
    pub loops: bool,
    /// What fills its words, in order.
    pub uniforms: Vec<Uniform>,
    /// One for each of its samplers, in order.
    pub channels: Vec<Channel>,
}

impl Pass {
    fn new(ir::Pass { program, channels }: &ir::Pass, is_buffer: bool) -> Self {
        let uniform = |uniform: &ir::Uniform| Uniform {
            name: uniform.name.clone(),
            scalar: uniform.ty,
            length: uniform.len,
            source: Source::Control,
        };
        Self {
            name: String::new(),
            fragment: crate::glsl::write(program, channels, is_buffer),
            loops: crate::glsl::loops(program),
            uniforms: program.uniforms.iter().map(uniform).collect(),
            channels: program.samplers.iter().zip(channels).map(Channel::new).collect(),
        }
    }

    fn halving() -> Self {
        let channel = Channel {
            name: String::new(),
            shape: "flat",
            kind: ChannelKind::Buffer,
            buffer: None,
            sampling: Some(sampling(ir::Filter::MIPMAP, Wrap::Clamp)),
            image: None,
        };
        Self {
            name: String::new(),
            fragment: crate::glsl::halving(),
            loops: false,
            uniforms: Vec::new(),
            channels: vec![channel],
        }
    }
}

/// Some words of a pass.
#[derive(Debug, Serialize)]
pub struct Uniform {
    /// The name in the source.
    pub name: String,
    /// The type of each word.
    #[serde(serialize_with = "scalar")]
    pub scalar: Type,
    /// How many words it has. Its source is cut or padded with zeros to fit.
    pub length: u32,
    /// Where its numbers come from.
    pub source: Source,
}

/// Where a uniform's numbers come from.
#[derive(Debug, Serialize)]
#[serde(tag = "kind", rename_all = "camelCase")]
#[allow(missing_docs, reason = "the rest are named after Shadertoy's uniforms")]
pub enum Source {
    /// The control of the same name.
    Control,
    /// These, in every frame.
    Fixed {
        value: Vec<f64>,
    },
    /// The time multiplied by `rate` and rounded, plus `offset`.
    Frame {
        rate: f64,
        offset: f64,
    },
    /// `iMouse`, which is `start` until the pointer is used.
    Mouse {
        start: Vec<f64>,
    },
    /// `iDate`, which is `origin` with the time added to its seconds. With none it is the reader's local time.
    Date {
        origin: Option<[f64; 4]>,
    },
    /// The width and height of a channel's image.
    Size {
        channel: String,
    },
    /// Its width over its height.
    Aspect {
        channel: String,
    },
    Resolution,
    Time,
    ChannelResolution,
    Accent,
    Background,
}

/// For each of a program's uniforms, whether anything reads it.
pub fn uniforms_read(program: &Valid) -> Vec<bool> {
    let mut read = vec![false; program.uniforms.len()];
    crate::with_stack(|| {
        for function in &program.functions {
            walk(&function.body, &mut |stmt| {
                if let Stmt::Let(_, Expr::Uniform(id, _)) = stmt {
                    read[id.index()] = true;
                }
            });
        }
    });
    read
}

/// A sampler.
#[derive(Debug, Serialize)]
pub struct Channel {
    /// The name in the source.
    name: String,
    /// `flat`, `cube` or `volume`.
    shape: &'static str,
    /// What it is for.
    pub kind: ChannelKind,
    /// For that kind, the index among the bundle's buffers.
    buffer: Option<usize>,
    /// WebGL's numbers for its magnifying filter, its minifying filter and its wrap; `None` if it is unbound.
    sampling: Option<[u32; 3]>,
    /// For an image or an atlas, the index among the bundle's images.
    pub image: Option<usize>,
}

impl Channel {
    fn new((sampler, channel): (&ir::Sampler, &Option<ir::Channel>)) -> Self {
        let (kind, buffer) = match channel.as_ref().map(|channel| &channel.source) {
            Some(&ir::Source::Buffer(index)) => (ChannelKind::Buffer, Some(index)),
            Some(ir::Source::Keyboard) => (ChannelKind::Keyboard, None),
            Some(ir::Source::Texture(_)) | None => (ChannelKind::Image, None),
        };
        let shape = match sampler.shape {
            Shape::Flat => "flat",
            Shape::Cube => "cube",
            Shape::Volume => "volume",
        };
        let sampling = channel.as_ref().map(|channel| sampling(channel.filter, channel.wrap));
        Self { name: sampler.name.clone(), shape, kind, buffer, sampling, image: None }
    }
}

/// What a sampler is for.
#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum ChannelKind {
    /// An image of the user's.
    Image,
    /// The texture of a text directive.
    Atlas,
    /// One of the bundle's buffers.
    Buffer,
    /// See [`ir::Source::Keyboard`].
    Keyboard,
    /// Nothing can be bound to it.
    Unsupported,
}

fn sampling(filter: ir::Filter, wrap: Wrap) -> [u32; 3] {
    // Each is followed by its linear counterpart.
    const NEAREST: u32 = 0x2600;
    const NEAREST_MIPMAP_NEAREST: u32 = 0x2700;
    const NEAREST_MIPMAP_LINEAR: u32 = 0x2702;
    let minifying = match filter.levels {
        None => NEAREST,
        Some(Blend::Nearest) => NEAREST_MIPMAP_NEAREST,
        Some(Blend::Linear) => NEAREST_MIPMAP_LINEAR,
    };
    let wrap = match wrap {
        Wrap::Clamp => 0x812f,
        Wrap::Repeat => 0x2901,
        Wrap::Mirror => 0x8370,
    };
    let linear = |blend| u32::from(blend == Blend::Linear);
    [NEAREST + linear(filter.magnify), minifying + linear(filter.minify), wrap]
}

/// The texels of a channel, as one picture. Read from its bottom row up, that has each layer in turn, from the row
/// at v = 0.
#[derive(Debug, Serialize)]
pub struct Image {
    /// Where the picture comes from.
    #[serde(flatten)]
    pub picture: Picture,
    /// 1 for a flat image, 6 for a cube, and a volume's depth.
    pub layers: u32,
}

/// Each file is a PNG, a JPEG or a WebP with no metadata, in Base64.
#[derive(Debug, Serialize)]
#[serde(untagged)]
#[allow(missing_docs, reason = "each variant explains its fields")]
pub enum Picture {
    /// The file as it is.
    Whole { file: String },
    /// A canvas of this width and height, with these drawn on it. They are opaque, since a canvas multiplies by alpha.
    Drawn { size: [u32; 2], parts: Vec<Part> },
}

/// A file that is drawn on a canvas.
#[derive(Debug, Serialize)]
pub struct Part {
    /// In Base64.
    pub file: String,
    /// What `setTransform` takes to put it in its place.
    pub transform: [i64; 6],
}

fn scalar<S: Serializer>(ty: &Type, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(crate::glsl::type_name(*ty))
}
