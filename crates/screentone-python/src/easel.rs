//! A renderer that is kept between calls.

use pyo3::prelude::*;
use screentone::{Cancel, Error, Renderer, Shader};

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
