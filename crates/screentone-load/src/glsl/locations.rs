//! From a location in a pass's program back to the text that its author wrote.

use screentone_glsl::{self as compiler, Place};
use screentone_ir::{Code, Location};

use super::source::is_host_text;
use super::{Unit, locate};
use crate::{Diagnostic, Whereabouts};

impl Unit {
    fn place(&self, location: Location) -> Option<&Place> {
        self.places.get(location.0 as usize)
    }

    /// Where a location is, as `file:line`.
    pub(crate) fn line_of(&self, location: Location) -> Option<String> {
        let place = self.place(location)?;
        Some(format!("{}:{}", self.files.get(place.file)?.name, place.line()?))
    }

    /// Where a location is, unless that is in the text of the host.
    pub(crate) fn whereabouts(&self, location: Location) -> Option<Whereabouts<'_>> {
        let place = self.place(location)?;
        let file = self.files.get(place.file).filter(|file| !is_host_text(file))?;
        let statement = self.extents.get(location.index())?.statement.clone();
        Some(Whereabouts {
            file: &file.name,
            text: &file.text,
            line: place.line()?,
            statement,
            token: place.spelling()?,
        })
    }

    /// As [`Line::rank_in_scope`](screentone_ir::Line::rank_in_scope).
    pub(crate) fn rank_in_scope(&self, declared: Location, at: Location) -> Option<u32> {
        let scope = &self.extents.get(declared.index())?.scope;
        scope.contains(self.extents.get(at.index())?.scope.start()).then_some(*scope.start())
    }

    /// A warning at a location, or with none at the start of the source.
    pub(crate) fn warning(
        &self,
        location: Option<Location>,
        message: String,
        hints: Vec<String>,
    ) -> Diagnostic {
        let place = location.and_then(|location| self.place(location)).cloned().unwrap_or(Place::START);
        locate(compiler::Diagnostic::warning(Code::Range, place, message).hints(hints), &self.files)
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
