//! Tests that run the `screentone` command as a user would, in one program so that it is linked once.

mod check;
mod commands;
mod diagnostics;
mod glsl;
mod input;
mod limits;
mod output;
mod render;
mod support;
