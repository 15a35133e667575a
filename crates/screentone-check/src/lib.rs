//! Checks whether a program tiles and loops, and bounds what a pixel of it costs.
//!
//! This crate is internal to Screentone and may change in any release; use the `screentone` crate.
//!
//! Both joins ask one question of a *span*, which is the width, the height or the period: does its end meet
//! its start? `probe` draws slices across the span, `rule` judges them, and `proof` tries to show that the
//! two ends are one expression.

#![forbid(unsafe_code)]

mod bounds;
mod cost;
mod image;
mod join;
mod probe;
mod proof;
mod rule;

pub use cost::operations;
pub use image::abrupt_join;
pub use join::{Limits, Seam, Span, Tiling, Verdict, looping, looping_of_frames, tiling_of_pixels};
