//! Draws a [`Pipeline`](screentone_ir::Pipeline) on a GPU, from the WGSL that `screentone-emit` writes.
//!
//! This crate is internal to Screentone and may change in any release; use the `screentone` crate.
//!
//! A [`Renderer`] has a `stage` for each pass and the `images` that they read. Each drawing is a `job`: a run of
//! `tiles`, one to a submission, whose sizes the stage's `pace` chooses.

#![forbid(unsafe_code)]

mod device;
mod error;
mod images;
mod job;
mod mipmaps;
mod pace;
mod render;
mod stage;
mod tiles;

pub use device::Device;
pub use error::Error;
pub use job::{Nans, Watch};
pub use render::{Frame, Options, Renderer};
pub use screentone_emit::wgsl::kernel::Format;
