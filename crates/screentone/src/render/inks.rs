//! Drawing a shader's `cmyk` output in place of its colour, for the files that can hold four inks.

use super::{Renderer, RendererBuilder};
use crate::{Error, ErrorKind, Inputs, Output};

impl Renderer {
    /// Whether a file of this kind takes the shader's inks. It fails if the other options do not suit them.
    pub(super) fn wants_inks(&self, output: &Output) -> Result<bool, Error> {
        let has_inks = self.settings.shader.project().inks().is_some();
        if !has_inks || !output.format.is_for_print() || output.is_grey {
            return Ok(false);
        }
        let conflict = match output.bits() {
            _ if self.settings.alpha => "cannot keep alpha",
            16 => "has 8 or 1 bits a channel, not 16",
            _ => return Ok(true),
        };
        Err(Error::new(
            ErrorKind::Input,
            format!("CMYK {conflict}; `--map` picks another output than `cmyk`"),
        ))
    }

    /// Gives `write` the renderer and the inputs that draw what this kind of file holds.
    pub(super) fn for_output<E: From<Error>>(
        &mut self,
        inputs: &Inputs,
        output: &Output,
        write: impl FnOnce(&mut Self, &Inputs) -> Result<(), E>,
    ) -> Result<(), E> {
        let inputs = inputs.for_output(output)?;
        // Inputs of another shader are left for the renderer to refuse.
        let are_own = inputs.shader.project().shares_programs(self.settings.shader.project());
        if !are_own || !self.wants_inks(output)? {
            return write(self, &inputs);
        }
        let mut inputs = inputs.into_owned();
        inputs.shader = inputs.shader.drawing_inks();
        let shader = inputs.shader.clone();
        // Black is in the place of alpha.
        let mut inking =
            RendererBuilder { shader, alpha: true, draws_inks: true, ..self.settings.clone() }.build()?;
        let written = write(&mut inking, &inputs);
        self.nans = std::mem::take(&mut inking.nans);
        written
    }
}
