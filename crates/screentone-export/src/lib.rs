//! Engine code, for people to read.
//!
//! This crate is internal to Screentone and may change in any release; use the `screentone` crate.

#![forbid(unsafe_code)]
