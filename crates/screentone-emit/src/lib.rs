//! A program as GLSL ES 3.00 or WGSL, for machines to read, and the bundle that the web player takes.
//!
//! This crate is internal to Screentone and may change in any release; use the `screentone` crate.

#![forbid(unsafe_code)]

pub mod bundle;
pub mod glsl;
mod text;
pub mod wgsl;

/// Runs a pass that recurses through a program's blocks.
fn with_stack(pass: impl FnOnce()) {
    // WebAssembly is given only materials, which have no blocks.
    #[cfg(target_family = "wasm")]
    pass();
    #[cfg(not(target_family = "wasm"))]
    stacker::grow(screentone_ir::Valid::STACK_BYTES, pass);
}
