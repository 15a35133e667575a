//! The support that Screentone's test suites share. This crate is not published.
//!
//! | To | Use |
//! |---|---|
//! | run a folder of inputs whose expected diagnostics are written inline | [`cases`] |
//! | keep a generated file in the tree current | [`assert_generated`] |
//! | skip a test that needs what this machine lacks | [`needs`] |
//! | make materials for a property test | [`random`] |
//! | run the suite that every back end must pass | `conformance`, behind the feature of that name |
//! | declare Rust types in TypeScript | `typescript`, behind the feature of that name |
//! | have naga validate WGSL | `assert_valid_wgsl`, behind the feature `wgsl` |

#![forbid(unsafe_code)]

pub mod cases;
#[cfg(feature = "conformance")]
pub mod conformance;
mod generated;
pub mod needs;
pub mod random;
#[cfg(feature = "typescript")]
pub mod typescript;
#[cfg(feature = "wgsl")]
mod wgsl;

pub use generated::assert_generated;
#[cfg(feature = "wgsl")]
pub use wgsl::assert_valid_wgsl;
