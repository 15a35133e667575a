//! The bounded material language: its compiler, its IR, its text lowerings and its binary64 evaluator.
//!
//! This crate is internal to Screentone and may change in any release; use the `screentone` crate.
//!
//! [`Material::compile`] turns a source into a canonical tree whose ranges are proved for every value of
//! every uniform. Everything else reads that tree.
//!
//! ```
//! use screentone_material::Material;
//!
//! let material = Material::compile(
//!     "@shader #fade {
//!        @uniform gain: float(0, 1, .5);
//!        @fragment { color: mix(#000, #fff, fract(uv_u) * gain); }
//!      }",
//! )
//! .unwrap();
//! assert_eq!(material.sample([("gain", 1.0)], [0.25, 0.0]).unwrap().rgb(), [0.25; 3]);
//! ```

#![forbid(unsafe_code)]

mod clock;
mod compile;
mod error;
mod evaluate;
mod explain;
mod image;
mod interval;
mod ir;
pub mod json;
mod lower;
mod maps;
mod material;
mod number;
mod opaque;
mod operation;
mod profile;
mod program;
mod provenance;
mod request;
pub mod syntax;
mod tree;
mod uniform;

pub use clock::{PHASE_PER_SECOND, advance_phase};
pub use compile::{Inferred, builtins, infer};
pub use error::{EvaluationError, MaterialError};
pub use evaluate::{Evaluator, Sample};
pub use image::Image;
pub use maps::{Field, Map, Normals};
pub use material::Material;
pub use profile::{Limits, Profile};
pub use request::evaluate;
pub use uniform::{Uniform, UniformKind};
