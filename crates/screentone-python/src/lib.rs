//! The extension module of the Python package. The package's own code checks and documents its arguments, and nothing
//! here is public.

mod easel;
mod error;
mod film;
mod loan;
mod media;
mod picture;
mod request;
mod shader;
mod task;

#[pyo3::pymodule(gil_used = true)]
mod _native {
    use pyo3::prelude::*;

    #[pymodule_export]
    use super::{film::Film, media::Media, shader::Shader, shader::Stream};

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    /// The name and the description of each preset.
    #[pyfunction]
    fn presets() -> Vec<(&'static str, &'static str)> {
        screentone::presets().map(|preset| (preset.name(), preset.description())).collect()
    }
}
