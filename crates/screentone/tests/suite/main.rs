//! Tests of the public interface, in one program so that it is linked once.

mod agreement;
mod diagnostics;
mod editors;
#[cfg(feature = "text")]
mod glsl;
#[cfg(all(feature = "gpu", feature = "text"))]
mod gpu;
mod inputs;
mod loading;
mod maps;
mod presets;
#[cfg(feature = "glsl")]
mod print;
mod rendering;
mod scenes;
#[cfg(feature = "text")]
mod snapshots;
mod support;
