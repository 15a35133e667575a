//! From a location in a pass's program back to the text that its author wrote.

use screentone_glsl::{self as compiler, Place};
use screentone_ir::{Code, Location};

use super::{Unit, locate};
use crate::Diagnostic;

impl Unit {
    fn place(&self, location: Location) -> Option<&Place> {
        self.places.get(location.0 as usize)
    }

    /// Where a location is, as `file:line`.
    pub(crate) fn line_of(&self, location: Location) -> Option<String> {
        let place = self.place(location)?;
        Some(format!("{}:{}", self.files.get(place.file)?.name, place.line()?))
    }

    /// The error of a pixel that ran out of steps in the loop at this location.
    pub(crate) fn long_loop(&self, location: Location, message: &str) -> Option<Diagnostic> {
        let place = self.place(location)?;
        // Several passes may share the file that the loop is in, so the message then says which was being drawn.
        let is_in_own_file = place.file == 0;
        let message = if is_in_own_file {
            message.to_owned()
        } else {
            format!("in `{}`, {message}", self.files[0].name)
        };
        let error = compiler::Diagnostic::error(Code::Budget, place.clone(), message);
        Some(locate(error.label(place.clone(), "this loop had not ended"), &self.files))
    }
}
