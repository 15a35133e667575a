//! Tests that run the `screentone` command as a user would, in one program so that it is linked once.

#![cfg_attr(
    not(target_os = "linux"),
    allow(unused_imports, dead_code, reason = "some tests need Linux or Unix")
)]

mod animation;
mod check;
mod checks;
mod clocks;
mod commands;
mod denying;
mod diagnostics;
mod diff;
mod each;
mod engines;
mod engines_glsl;
mod engines_materials;
mod glsl;
#[cfg(feature = "gpu")]
mod gpu;
mod hosts;
mod images;
mod input;
mod inside;
mod limits;
mod lsp;
mod maps;
mod media;
mod org;
mod output;
mod pages;
mod print;
mod projects;
mod readers;
mod render;
mod scenes;
mod sites;
mod snapshots;
mod sparing;
mod stills;
mod support;
mod systems;
mod texts;
mod unit_tests;
mod video;
mod watch;
