//! The language server behind `screentone lsp`, and the vocabulary that it shares with the studio's editor.
//!
//! This crate is internal to Screentone and may change in any release; use the `screentone` command.
//!
//! ```text
//!                      ┌─► checker, on its own thread ─► the real compilers ─► diagnostics
//! editor ─► server ─► workspace
//!                      └─► unit: outlines and vocabulary ─► hover, completion, definition
//! ```
//!
//! Only diagnostics need a compile of GLSL. The rest is read from tokens, so it works in a text that is half written
//! and never waits for glslang.

#![forbid(unsafe_code)]

mod checker;
mod completion;
mod cursor;
mod definition;
mod description;
mod diagnostics;
mod export;
mod files;
mod hover;
mod includer;
mod outline;
mod position;
mod server;
#[cfg(test)]
mod tests;
mod unit;
mod uri;
mod vocabulary;
mod workspace;

pub use server::{Ending, serve};
