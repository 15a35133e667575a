//! The compiler's stages as text, for people to read.

use std::fmt::Write;

use screentone_cpu as cpu;
use screentone_ir::Pass;

use crate::render::cpu_error;
use crate::{Error, Shader};

/// The compiler's stages. Their text is for people to read, and may change in any release.
impl Shader {
    /// The program that each pass compiles to, with the source's names and lines.
    pub fn dump_ir(&self) -> String {
        let mut text = String::new();
        for (index, (heading, pass)) in self.headed_passes().enumerate() {
            let place = |location| self.project().line_of(index, location).unwrap_or_default();
            write!(text, "{heading}{}", pass.program.display_with(&place)).expect("a string has room");
        }
        text
    }

    /// The steps that the CPU takes for each pass, by the stage that they run in.
    pub fn dump_tape(&self) -> Result<String, Error> {
        self.refuse_scene("looked inside")?;
        let mut text = String::new();
        for (heading, pass) in self.headed_passes() {
            text += &heading;
            text += &cpu::dump_tape(pass, cpu::Options::default()).map_err(|error| cpu_error(&error))?;
        }
        Ok(text)
    }

    /// Each pass in the order that they run, after the lines that name it.
    fn headed_passes(&self) -> impl Iterator<Item = (String, &Pass)> {
        let project = self.project();
        let headings = project.passes.iter().enumerate().map(|(index, pass)| {
            let gap = if index == 0 { "" } else { "\n" };
            let target = if index < project.pipeline.buffers.len() { "a buffer" } else { "the picture" };
            format!("{gap}// {} draws {target}.\n", pass.name)
        });
        headings.zip(project.pipeline.passes())
    }
}
