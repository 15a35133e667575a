//! Draws a [`Pass`](screentone_ir::Pass) on the CPU.
//!
//! This crate is internal to Screentone and may change in any release; use the `screentone` crate.
//!
//! ```text
//! Program ─ lower ─► Kernel ─ schedule ─► Plan ─┬─ interpreter ─┬─► Renderer
//!                                               └─ jit ─────────┘
//! ```
//!
//! Everything that decides a result happens in `lower`, before an instruction set is chosen. What
//! follows only places and runs exact primitives, which is why every back end gives the same bytes.

mod backend;
mod blame;
mod buffers;
mod cancel;
mod channels;
mod compile;
mod dump;
mod error;
mod interpreter;
#[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
mod jit;
mod kernel;
mod lower;
mod machine;
mod memory;
mod nans;
mod plane;
mod render;
mod resolve;
mod rows;
mod schedule;
mod share;
mod surface;
mod table;
mod tape;
mod texture;
mod tiles;
pub mod trace;
mod tuning;

pub use backend::Backend;
pub use blame::{Sample, blame};
pub use buffers::{Buffers, Keys};
pub use cancel::Cancel;
pub use dump::dump_tape;
pub use error::Error;
pub use nans::Nans;
pub use render::{Format, Frame, Options, Renderer};
pub use resolve::{Pixel, Resolve, Resolver};
pub use rows::filled_rows;
pub use surface::Surface;
