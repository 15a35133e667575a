//! glslang's tables of built-in symbols. It builds one for each version when that is first used, which takes far longer
//! than compiling a small shader, and keeps it until the process ends.

use std::sync::atomic::{AtomicU8, Ordering};

use super::glslang;

/// The first line of each version that glslang is given.
const VERSIONS: [&str; 5] =
    ["#version 300 es\n", "#version 130\n", "#version 100\n", "#version 330\n", "#version 460\n"];

static USED: AtomicU8 = AtomicU8::new(0);

/// A set of tables, with a bit for each of [`VERSIONS`].
#[derive(Clone, Copy)]
pub struct Tables(pub u8);

impl Tables {
    /// The two that a shader in ES 3.00 needs.
    pub const USUAL: Self = Self(0b11);

    /// Those that this process has built.
    pub fn used() -> Self {
        Self(USED.load(Ordering::Relaxed))
    }

    /// Records that glslang is about to read this source.
    pub fn note(source: &str) {
        if let Some(bit) = VERSIONS.iter().position(|version| source.starts_with(version)) {
            USED.fetch_or(1 << bit, Ordering::Relaxed);
        }
    }

    /// Builds those of the set that this process lacks.
    pub fn build(self) {
        let lacking = self.0 & !Self::used().0;
        for (bit, version) in VERSIONS.iter().enumerate() {
            if lacking & (1 << bit) != 0 {
                glslang::start(version);
            }
        }
    }
}
