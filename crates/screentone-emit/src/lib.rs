//! A program as GLSL ES 3.00 or WGSL, for machines to read, and the bundle that the web player takes.
//!
//! This crate is internal to Screentone and may change in any release; use the `screentone` crate.

#![forbid(unsafe_code)]

pub mod bundle;
pub mod glsl;
mod text;
pub mod wgsl;
