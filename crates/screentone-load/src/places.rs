//! From the locations in a project's programs to the lines of its sources.

use std::ops::RangeInclusive;
use std::sync::Arc;

use screentone_ir::{self as ir, Code, Location, Severity, Span};

use crate::{Diagnostic, Origin, Project};

/// Where a location is.
#[derive(Clone, Debug)]
pub struct Whereabouts<'a> {
    /// What diagnostics call its file.
    pub file: &'a str,
    /// The text of that file.
    pub text: &'a Arc<str>,
    /// Its line, from 1.
    pub line: usize,
    /// The lines of the statement that it is in. A material's expression has only its own.
    pub statement: RangeInclusive<usize>,
    /// In GLSL, how its token is spelt.
    pub token: &'a str,
}

impl Project {
    /// Where a location in the program of a pass is, if the author wrote what is there.
    #[cfg_attr(not(feature = "glsl"), expect(unused_variables, reason = "a material has one pass"))]
    pub fn whereabouts(&self, pass: usize, location: Location) -> Option<Whereabouts<'_>> {
        match &self.origin {
            Origin::Material(material) => {
                let Span { start, end } = *material.spans().get(location.index())?;
                let [first, last] =
                    [start, end].map(|at| self.in_main_source(Span { start: at, end: at }).line());
                Some(Whereabouts {
                    file: &self.name,
                    text: &self.source,
                    line: first,
                    statement: first..=last,
                    token: "",
                })
            }
            Origin::Scene => None,
            #[cfg(feature = "glsl")]
            Origin::Glsl(units) => units.get(pass)?.whereabouts(location),
        }
    }

    /// A warning of what a pixel of a pass did at a location.
    #[cfg_attr(not(feature = "glsl"), expect(unused_variables, reason = "a material has one pass"))]
    pub fn pixel_warning(
        &self,
        pass: usize,
        location: Option<Location>,
        pixel: (u32, u32),
        message: String,
        hints: Vec<String>,
    ) -> Diagnostic {
        #[cfg(feature = "glsl")]
        if let Origin::Glsl(units) = &self.origin
            && let Some(unit) = units.get(pass)
        {
            return unit.warning(location, message, hints).at_pixel(pixel);
        }
        self.warning(message, hints).at_pixel(pixel)
    }

    /// A warning about the whole shader.
    pub fn warning(&self, message: String, hints: Vec<String>) -> Diagnostic {
        let inner = ir::Diagnostic { message, hints, ..blank(Span::default()) };
        Diagnostic::new(&self.name, &self.source, inner)
    }

    fn in_main_source(&self, span: Span) -> Diagnostic {
        Diagnostic::new(&self.name, &self.source, blank(span))
    }
}

fn blank(span: Span) -> ir::Diagnostic {
    let labels = Vec::new();
    ir::Diagnostic {
        severity: Severity::Warning,
        code: Code::Range,
        message: String::new(),
        span,
        labels,
        hints: Vec::new(),
    }
}
