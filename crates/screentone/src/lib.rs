//! Screentone turns a few lines of shader into a picture. It needs no GPU, gives the same bytes on every
//! CPU, and ends every render.
//!
//! # Draw a preset
//!
//! A [`Shader`] is a compiled source, its [`Inputs`] say which picture of it you want, and a [`Renderer`]
//! draws as many as you like.
//!
//! ```
//! use screentone::{Format, Renderer, Shader};
//!
//! let shader = Shader::preset("halftone_dots")?;
//! let mut inputs = shader.inputs();
//! inputs.set_size(640, 420)?.set("density", 9.0)?.set_time(1.5)?;
//!
//! let mut renderer = Renderer::new(&shader)?;
//! let image = renderer.render(&inputs)?;
//! assert_eq!(image.rgba().len(), 640 * 420 * 4);
//!
//! // A file is written in strips, so its size is not limited by memory.
//! let mut png = Vec::new();
//! renderer.write(&inputs, Format::Png, &mut png)?;
//! assert!(png.starts_with(b"\x89PNG"));
//! # Ok::<(), screentone::Error>(())
//! ```
//!
//! # Make a loop, or a print
//!
//! An [`Animation`] gives the time of each frame, and an [`Output`] is a format with its options.
//!
//! ```
//! use screentone::{Animation, Format, Output, Renderer, Shader};
//!
//! let shader = Shader::preset("halftone_dots")?;
//! let mut inputs = shader.inputs();
//! let mut gif = Vec::new();
//! let mut png = Vec::new();
//! inputs.set_size(64, 64)?;
//! let mut renderer = Renderer::builder(&shader).samples(2).build()?;
//! renderer.write_animation(&inputs, &Animation::looping(&shader, 10.0)?, Format::Gif, &mut gif)?;
//! renderer.write(inputs.set_scale(4.0)?, Output::from(Format::Png).depth(16).dpi(300.0), &mut png)?;
//! assert!(gif.starts_with(b"GIF89a") && inputs.pixel_size() == (256, 256));
//! # Ok::<(), screentone::Error>(())
//! ```
//!
//! # Compile a material, and ask it for exact values
//!
//! A material's ranges are proved for every slider position, and it can be evaluated in binary64.
//!
//! ```
//! use screentone::{Shader, Target};
//!
//! let shader = Shader::compile("fade.tone", "
//!     @shader #fade {
//!       @uniform gain: float(0, 1, .5);
//!       @fragment { color: mix(#000, #fff, fract(uv_u) * gain); }
//!     }")?;
//! assert_eq!(shader.controls()[0].range(), Some(0.0..=1.0));
//! assert_eq!(shader.cost().map(|cost| cost.nodes()), Some(7));
//! assert_eq!(shader.inputs().evaluate(0.5, 0.0)?.linear_rgb(), [0.25; 3]);
//!
//! // Its IR keeps the source, and opens again unless it has been edited.
//! let ir = shader.export(Target::Ir)?;
//! assert_eq!(Shader::compile("fade.json", &ir)?.source(), shader.source());
//! assert_eq!(Shader::compile("fade.json", &ir.replace("\"fract\"", "\"sin\"")).unwrap_err().code(), "IR");
//! # Ok::<(), screentone::Error>(())
//! ```
//!
//! # Draw GLSL
//!
//! The GLSL compiler runs in a capped worker process, so that no source can crash your program or keep it waiting.
//! That takes no setting up. GLSL and its text directives are the default features `glsl` and `text`; without them
//! the crate draws only materials, and needs no C++ compiler.
//!
//! ```
//! # #[cfg(feature = "glsl")] {
//! use screentone::{Renderer, Shader, Texture};
//!
//! let shader = Shader::compile("dim.glsl", "
//!     // @slider gain 0 1 .5
//!     uniform float gain;
//!     void mainImage(out vec4 colour, in vec2 at) {
//!       colour = texture(iChannel0, at / iResolution.xy) * gain;
//!     }")?;
//! let shader = shader.with_texture("iChannel0", &Texture::from_rgba(1, 1, &[200, 100, 40, 255])?)?;
//! let image = Renderer::new(&shader)?.render(shader.inputs().set_size(1, 1)?.set("gain", 0.25)?)?;
//! assert_eq!(image.rgba(), [50, 25, 10, 255]);
//! # }
//! # Ok::<(), screentone::Error>(())
//! ```
//!
//! # Handle errors
//!
//! An [`Error`] has a [kind](ErrorKind) and a message. One about a source also has [`Diagnostic`]s, which are data for
//! you to draw.
//!
//! ```
//! use screentone::Shader;
//!
//! let source = "@shader #hot { @uniform heat: float(0, 2, 1); @fragment { color: mix(#000, #f80, heat); } }";
//! let error = Shader::compile("hot.tone", source).unwrap_err();
//! let diagnostic = &error.diagnostics()[0];
//! assert_eq!((diagnostic.code(), diagnostic.line(), diagnostic.column()), ("RANGE", 1, 66));
//! assert!(diagnostic.hints().iter().any(|hint| hint.contains("heat")));
//!
//! let error = Shader::preset("halftone_dots")?.inputs().set("desnity", 3.0).unwrap_err();
//! assert!(error.to_string().contains("did you mean `density`?"));
//! # Ok::<(), screentone::Error>(())
//! ```
//!
//! # Choose how it runs
//!
//! ```
//! use screentone::{Backend, Cancel, Renderer, Shader};
//!
//! let shader = Shader::preset("contour_bands")?;
//! let cancel = Cancel::new();
//! let mut inputs = shader.inputs();
//! inputs.set_size(99, 33)?;
//! let mut portable = Renderer::builder(&shader).backend(Backend::Portable).threads(1).cancel(&cancel).build()?;
//! assert_eq!(portable.render(&inputs)?, Renderer::new(&shader)?.render(&inputs)?);
//!
//! cancel.cancel(); // from any thread
//! assert_eq!(portable.render(&inputs).unwrap_err().code(), "CANCELLED");
//! # Ok::<(), screentone::Error>(())
//! ```
//!
//! [`bind`] checks a scene and the materials bound to it, and [`Shader::scene`] makes one ready to draw. [`presets`]
//! lists the built-in shaders.
//! [`Renderer::save`] writes a file by its ending, as the crate's `examples` folder shows.

#![forbid(unsafe_code)]

/// The manual's page on this crate, so that its code is tested.
#[cfg(all(doctest, feature = "glsl"))]
#[doc = include_str!("../../../docs/rust.md")]
struct Manual;

mod animation;
#[cfg(feature = "text")]
mod atlas;
#[cfg(feature = "batch")]
mod batch;
mod bundle;
mod check;
mod comparison;
mod control;
#[cfg(feature = "glsl")]
mod date;
mod destination;
mod disk;
mod dump;
mod export;
mod gltf;
#[cfg(feature = "glsl")]
mod host;
mod image;
#[cfg(feature = "glsl")]
mod import;
mod inputs;
pub mod inspect;
mod loader;
mod maps;
#[cfg(feature = "glsl")]
mod media;
#[cfg(feature = "glsl")]
mod metadata;
mod output;
mod preset;
mod print;
mod process;
mod progress;
mod range;
mod read;
mod render;
mod sandbox;
mod scene;
mod setting;
mod shader;
mod size;
#[cfg(feature = "glsl")]
mod snapshot;
mod stream;
mod target;
mod texels;
#[cfg(feature = "glsl")]
mod texture;
mod trial;
#[cfg(feature = "glsl")]
mod unit_tests;
mod values;

pub use animation::Animation;
#[cfg(feature = "text")]
pub use atlas::{Atlas, FONT_NOTICE};
#[cfg(feature = "batch")]
pub use batch::{Batch, Row};
pub use check::{Checker, Join, Seam, Verdict};
pub use comparison::Comparison;
pub use control::Control;
#[cfg(feature = "glsl")]
pub use date::Date;
pub use destination::{Destination, write_file};
#[doc(hidden)]
pub use disk::{Observer, Reference};
pub use export::Export;
pub use gltf::Gltf;
#[cfg(feature = "glsl")]
pub use host::Host;
pub use image::Image;
#[cfg(feature = "glsl")]
pub use import::Import;
pub use inputs::{Inputs, Sample};
pub use inspect::Inspector;
pub use loader::Loader;
#[cfg(feature = "glsl")]
pub use media::Media;
#[cfg(feature = "glsl")]
#[doc(hidden)]
pub use media::{Preview, PreviewImage};
#[cfg(feature = "glsl")]
#[doc(hidden)]
pub use metadata::public::open_without_metadata;
pub use output::{Compression, Format, JPEG_NOTICE, Output};
pub use preset::{Preset, presets};
pub use progress::Progress;
pub use range::{InferredRange, inferred_ranges};
pub use render::{Backend, Cancel, NanPixels, Renderer, RendererBuilder};
#[doc(hidden)]
pub use sandbox::{Denial, Sandbox};
pub use scene::{bind, bind_files};
#[doc(inline)]
pub use screentone_export::gltf::Mesh;
#[doc(hidden)]
pub use screentone_load::Outline;
#[doc(inline)]
pub use screentone_load::{Diagnostic, Ease, Error, ErrorKind, Label, Language, MousePoint, Severity, Theme};
pub use screentone_material::Map;
#[cfg(feature = "glsl")]
#[doc(hidden)]
pub use screentone_media::Pattern;
pub use setting::{Key, Setting};
pub use shader::{Cost, Shader};
pub use size::Size;
#[cfg(feature = "glsl")]
pub use snapshot::Snapshot;
pub use stream::Stream;
pub use target::Target;
#[doc(hidden)]
pub use target::{TargetInfo, TargetKind};
#[cfg(feature = "glsl")]
pub use texture::{Channel, Filter, Texture, Wrap};
#[doc(hidden)]
pub use trial::{LoopTrial, TrialResult};
#[cfg(feature = "glsl")]
pub use unit_tests::{TestOutcome, TestReport, UnitTests};
