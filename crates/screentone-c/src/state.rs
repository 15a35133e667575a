//! What a handle holds: a shader, what has been set, and the renderer that is kept for it.

use std::ffi::CString;
use std::sync::{Mutex, MutexGuard, PoisonError};

use screentone::{Cancel, Error, Inputs, Renderer, Setting, Shader, Stream, Texture};

use crate::guard::{c_string, input};

/// A compiled shader, with its values and its inputs.
pub struct ScreentoneShader {
    pub(crate) shader: Shader,
    pub(crate) control_names: Vec<CString>,
    /// It has a lock of its own, since it is thrown while another thread draws.
    cancel: Mutex<Cancel>,
    state: Mutex<State>,
}

#[derive(Default)]
pub(crate) struct State {
    /// Each name has its latest value.
    values: Vec<(String, Setting)>,
    pictures: Vec<Texture>,
    alpha: bool,
    renderer: Option<Renderer>,
    stream: Stream,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl ScreentoneShader {
    pub(crate) fn new(shader: Shader) -> Self {
        let control_names = shader.controls().iter().map(|control| c_string(control.name())).collect();
        Self { shader, control_names, cancel: Mutex::default(), state: Mutex::default() }
    }

    /// Takes all of these values or, if one is refused, none.
    pub(crate) fn set(&self, values: Vec<(String, Setting)>) -> Result<(), Error> {
        let mut trial = self.shader.inputs();
        for (name, setting) in &values {
            trial.set(name, setting.clone())?;
        }
        let mut state = lock(&self.state);
        state.values.retain(|(old, _)| values.iter().all(|(new, _)| new != old));
        state.values.extend(values);
        Ok(())
    }

    pub(crate) fn reset(&self) {
        lock(&self.state).values.clear();
    }

    pub(crate) fn set_input(&self, index: usize, picture: Texture) -> Result<(), Error> {
        let room = self.shader.free_inputs().count();
        let pictures = &mut lock(&self.state).pictures;
        if index >= room {
            return Err(input(format!(
                "`{}` has {room} free inputs, so none has the index {index}",
                self.shader.name()
            )));
        }
        if index > pictures.len() {
            return Err(input(format!("input {} must be set before input {index}", pictures.len())));
        }
        pictures.splice(index..pictures.len().min(index + 1), [picture]);
        Ok(())
    }

    pub(crate) fn set_alpha(&self, alpha: bool) {
        let mut state = lock(&self.state);
        if std::mem::replace(&mut state.alpha, alpha) != alpha {
            state.renderer = None;
        }
    }

    pub(crate) fn cancel(&self) {
        lock(&self.cancel).cancel();
    }

    /// Gives `draw` the inputs of a picture, which `is_live` if it is the next of the stream.
    pub(crate) fn draw(
        &self,
        (width, height): (u32, u32),
        seconds: f64,
        is_live: bool,
        draw: impl FnOnce(&mut Renderer, &Inputs) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let state = &mut *lock(&self.state);
        let mut inputs = self.shader.with_inputs(&state.pictures)?.inputs();
        for (name, setting) in &state.values {
            inputs.set(name, setting.clone())?;
        }
        inputs.set_size(width, height)?.set_time(seconds)?;

        let mut cancel = lock(&self.cancel);
        if cancel.is_cancelled() {
            *cancel = Cancel::new();
            state.renderer = None;
        }
        let builder = Renderer::builder(&self.shader).alpha(state.alpha).cancel(&cancel);
        drop(cancel);
        // Both are taken out meanwhile, so that a panic leaves neither half changed.
        let mut stream = std::mem::take(&mut state.stream);
        let mut renderer = match state.renderer.take() {
            Some(renderer) => renderer,
            None => {
                stream = Stream::new();
                builder.build()?
            }
        };
        if is_live {
            stream.advance(&mut inputs);
        }
        let drawn = draw(&mut renderer, &inputs);
        state.renderer = Some(renderer);
        if is_live && drawn.is_ok() {
            state.stream = stream;
        }
        drawn
    }
}
