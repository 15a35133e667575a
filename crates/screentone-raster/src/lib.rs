//! Draws a scene's triangles on the CPU.
//!
//! This crate is internal to Screentone and may change in any release; use the `screentone` crate.
//!
//! ```text
//! World ─ view ─► Triangles ─ visibility ─► the nearest at each sample ─ tile ─► Quads ─ shading ─► pixels
//! ```
//!
//! Several samples a pixel are just a finer grid, whose rows are counted from the bottom. Which samples a triangle
//! covers is decided in integers, and its depth and UVs come from binary64 arithmetic that no CPU fuses. A triangle is
//! skipped only where that provably changes nothing. So a pixel is the same however the picture is cut up.

#![forbid(unsafe_code)]

mod area;
mod renderer;
mod shading;
mod tile;
mod triangle;
mod view;
mod visibility;

pub use renderer::Renderer;
pub use shading::Material;
