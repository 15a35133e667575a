//! Turns a source and the files that it names into a [`Project`], and says what that is given at each step.
//!
//! This crate is internal to Screentone and may change in any release; use the `screentone` crate.
//!
//! ```text
//! source ──► load ──► Project ──┐
//!             ▲  hosts/         ├──► Moment ──► words, textures and keys for a back end
//!           Files    Timeline ──┘       └─────► bundle
//! ```
//!
//! It opens no file, starts no thread and knows no back end, so it also runs as WebAssembly. Everything that differs
//! from one shader host to another is in [`hosts`].

#![forbid(unsafe_code)]

pub mod bundle;
mod diagnostic;
mod error;
mod files;
mod formula;
#[cfg(feature = "glsl")]
pub mod glsl;
pub mod hosts;
mod language;
mod maps;
mod places;
mod project;
mod shown;
mod sound;
mod source;
pub mod text;
mod theme;
mod timeline;
#[cfg(test)]
mod typescript;

pub use diagnostic::{Diagnostic, Label, Severity};
pub use error::{Error, ErrorKind};
pub use files::{FileKind, Files, Purpose};
pub use formula::{Formula, Operator, Signal};
pub use language::Language;
pub use places::Whereabouts;
pub use project::{
    Atlas, Binding, Clock, Origin, Outline, Pass, Playing, Project, Role, Sampler, Sampling, SourceText,
    Transition, Uniform,
};
pub use sound::{SAMPLE_RATE, SoundLayout};
pub use source::{Options, load};
pub use theme::Theme;
pub use timeline::{
    Cadence, Curve, DEFAULT_DPI, DEFAULT_STEP_RATE, Ease, FRAME_SLACK, HALF_STEP, Joins, Keyframe, Keys,
    Moment, MousePath, MousePoint, Past, Timeline,
};
