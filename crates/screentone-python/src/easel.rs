//! A renderer that is kept between calls, and the arrays that it draws.

use numpy::{IntoPyArray, PyArrayMethods};
use pyo3::prelude::*;
use screentone::{Cancel, Error, Inputs, Renderer, Shader};

use crate::error::input;
use crate::request::Drawing;
use crate::task;

/// A renderer with its switch. One whose work was interrupted is never used again, since a switch stays thrown.
pub struct Easel {
    pub drawing: Drawing,
    cancel: Cancel,
    /// It is compiled by the first task, so that the GIL is not held meanwhile.
    renderer: Option<Renderer>,
}

impl Easel {
    pub fn new(drawing: &Drawing) -> Self {
        Self { drawing: drawing.clone(), cancel: Cancel::new(), renderer: None }
    }

    /// Runs `work` as a [task](task::run), and gives itself back unless that was interrupted.
    pub fn run<T: Send + 'static>(
        mut self,
        py: Python,
        shader: &Shader,
        work: impl FnOnce(&mut Renderer) -> Result<T, Error> + Send + 'static,
    ) -> PyResult<(Self, PyResult<T>)> {
        let shader = shader.clone();
        let (easel, outcome) = task::run(py, &self.cancel.clone(), move || {
            let mut renderer = match self.renderer.take() {
                Some(renderer) => renderer,
                None => self.drawing.renderer(&shader, &self.cancel)?,
            };
            let outcome = work(&mut renderer);
            self.renderer = Some(renderer);
            Ok((self, outcome))
        })?;
        Ok((easel, outcome.map_err(|error| crate::error::raise(py, &error))))
    }
}

/// A picture that is to become an array.
pub struct Picture {
    size: (u32, u32),
    channels: Channels,
}

enum Channels {
    Bytes(Vec<u8>),
    Shorts(Vec<u16>),
    Floats(Vec<f32>),
}

impl Picture {
    /// `dtype` is NumPy's name for the type of a channel.
    pub fn draw(renderer: &mut Renderer, inputs: &Inputs, dtype: &str) -> Result<Self, Error> {
        let channels = match dtype {
            "uint8" => Channels::Bytes(renderer.render(inputs)?.into_rgba()),
            "uint16" => Channels::Shorts(renderer.render_16(inputs)?),
            "float32" => Channels::Floats(renderer.render_floats(inputs)?),
            other => return Err(input(format!("`dtype` is uint8, uint16 or float32, and not {other}"))),
        };
        Ok(Self { size: inputs.pixel_size(), channels })
    }

    /// The array takes over the memory, so nothing is copied.
    pub fn into_array(self, py: Python<'_>) -> PyResult<Bound<'_, PyAny>> {
        let (width, height) = self.size;
        let shape = [height as usize, width as usize, 4];
        Ok(match self.channels {
            Channels::Bytes(channels) => channels.into_pyarray(py).reshape(shape)?.into_any(),
            Channels::Shorts(channels) => channels.into_pyarray(py).reshape(shape)?.into_any(),
            Channels::Floats(channels) => channels.into_pyarray(py).reshape(shape)?.into_any(),
        })
    }
}
