//! Scenes, and the materials bound to them, checked as JSON.
//!
//! This crate is internal to Screentone and may change in any release; use the `screentone` crate.
//!
//! Only the first error is reported, so the order of the checks is part of the format.

#![forbid(unsafe_code)]

mod bindings;
mod camera;
mod error;
mod field;
mod geometry;
mod nodes;
mod placement;
mod precision;
mod scene;
mod world;

pub use bindings::{MAX_ENTRIES, Prepared, prepare};
pub use camera::Camera;
pub use error::{BindingsError, ValidationError};
pub use geometry::MAX_NUMBERS;
pub use world::{Bound, Mesh, Paint, Shape, World};
