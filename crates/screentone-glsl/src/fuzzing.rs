//! The parts of the compiler that `fuzz/` runs without glslang, and what makes their seeds.

use screentone_ir::{Code, Control, Invalid, Valid};

use crate::directive::{self, Meaning, hash};
use crate::front::{self, Job, clean::clean};
use crate::spirv::{self, Stage, Translated};
use crate::{Conventions, Diagnostic, Interface, Place};

/// What a source's directives and its lines such as `#iChannel0` say.
#[derive(Default)]
pub struct Directives {
    pub controls: Vec<Control>,
    pub places: Vec<Place>,
    pub diagnostics: Vec<Diagnostic>,
}

/// Reads them as if every `#if` held.
pub fn directives(source: &str) -> Directives {
    let mut found = Directives::default();
    for directive in directive::scan(0, source) {
        let Ok(directive) = directive.map_err(|error| found.diagnostics.push(error)) else { continue };
        found.places.push(directive.place);
        match directive.meaning {
            Meaning::Control(control) => found.controls.push(control),
            Meaning::Passes(paths) => found.places.extend(paths.into_iter().map(|(_, place)| place)),
            Meaning::Text(text) => found.places.push(text.place),
            Meaning::Loop(_) => {}
        }
    }
    let lines = clean(0, source).and_then(|cleaned| {
        found.places.extend(cleaned.includes.into_iter().map(|(_, place)| place));
        let marks: Vec<_> = cleaned.text.split_whitespace().filter_map(hash::mark_of).collect();
        hash::read(&marks, |file| (file == 0).then_some(source))
    });
    let lines = lines.map_err(|error| found.diagnostics.push(error)).unwrap_or_default();
    found.diagnostics.extend(lines.warnings);
    found.places.extend(lines.wires.into_iter().map(|wire| wire.place));
    for (control, place) in lines.controls {
        found.controls.push(control);
        found.places.push(place);
    }
    found
}

/// Compiles a source that has no includes to SPIR-V, in this process.
pub fn words(source: &str, interface: Interface, is_vertex: bool) -> Result<Vec<u32>, Vec<Diagnostic>> {
    let sources = vec![source.to_owned()];
    let job = Job { sources, order: vec![0], main: 0, is_vertex, interface, defines: Vec::new() };
    let ask = &mut |_: &str, place| Err(Diagnostic::error(Code::Input, place, "a seed has no includes"));
    Ok(front::run(job, ask)?.words)
}

/// Translates the SPIR-V of a fragment shader, with that of its vertex shader if it has one.
pub fn translate(
    fragment: &[u32],
    vertex: Option<&[u32]>,
    conventions: &Conventions,
) -> Result<Translated, Invalid> {
    fn stage(words: &[u32]) -> Stage<'_> {
        Stage { words, locations: vec![None; words.len()], rank: &|_| 0, origin: Default::default() }
    }
    let translate = || spirv::translate(&stage(fragment), vertex.map(stage).as_ref(), conventions);
    stacker::grow(Valid::STACK_BYTES, translate)
}
