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
mod presets;
#[path = "../../../screentone-material/tests/support/random_extended.rs"]
mod random_extended;
#[path = "../../../screentone-material/tests/support/random_material.rs"]
mod random_material;
mod rendering;
#[cfg(feature = "text")]
mod snapshots;
mod support;
