//! Macros, conditions and includes.

use ::glslang::include::{IncludeHandler, IncludeResult, IncludeType};
use screentone_ir::Code;

use super::clean::{Cleaned, clean};
use super::glslang::{self, Complaint};
use super::{Ask, Included, Job};
use crate::lexer::pasted;
use crate::names::{COLOUR, NOTHING, OURS, Version};
use crate::{Fault, Inclusion, Place};

const MAX_INCLUDE_DEPTH: usize = 32;

pub struct Preprocessed {
    /// Its `#line` directives name files by their index, and what a `mainImage` macro expands to as `entry`.
    pub text: String,
    /// The text of each file.
    pub sources: Vec<String>,
    pub version: Option<Version>,
    pub inclusions: Vec<Inclusion>,
    pub warnings: Vec<Fault>,
}

struct Files<'a> {
    ask: Ask<'a>,
    sources: Vec<String>,
    cleaned: Vec<Cleaned>,
    inclusions: Vec<Inclusion>,
    fault: Option<Fault>,
}

pub fn preprocess(job: Job, ask: Ask) -> Result<Preprocessed, Fault> {
    let main = clean(0, &job.source)?;
    let (version, warning) = match &main.version {
        None => (None, None),
        Some((number, _)) if number == "100" => (Some(Version::Es100), None),
        Some((number, _)) if number == "300" => (Some(Version::Es300), None),
        Some((number, place)) => {
            let message = format!("version {number} is read as GLSL ES 3.00, or failing that as 1.00");
            (None, Some(Fault::warning(Code::Input, place.clone(), message)))
        }
    };
    let mut text = format!("#version {}\n", if version == Some(Version::Es100) { "100" } else { "300 es" });
    text += "#extension GL_GOOGLE_include_directive : enable\n)\n";
    text += &format!("#define {NOTHING}\n#line 1 \"defines\"\n");
    for (name, value) in &job.defines {
        text += &format!("#define {name} {value}\n");
    }
    text += &format!("#line 1 \"0\"\n{}#line 1 \"entry\"\n", main.text);
    text += &format!("#ifdef mainImage\nmainImage({COLOUR}, {OURS}position)\n#endif\n");

    let mut files =
        Files { ask, sources: vec![job.source], cleaned: vec![main], inclusions: Vec::new(), fault: None };
    let outcome = glslang::preprocess(&text, &mut files);
    match (files.fault, outcome) {
        (Some(fault), _) => Err(fault),
        (None, Err(complaints)) => {
            Err(explain(&complaints[0], &files.sources).hints(warning.map(|_| super::ONLY_ES)))
        }
        (None, Ok(text)) => {
            let Files { sources, inclusions, .. } = files;
            Ok(Preprocessed { text, sources, version, inclusions, warnings: Vec::from_iter(warning) })
        }
    }
}

impl IncludeHandler for Files<'_> {
    fn include(&mut self, _: IncludeType, header: &str, _: &str, depth: usize) -> Option<IncludeResult> {
        let (from, index) = header.split_once(' ').filter(|_| self.fault.is_none())?;
        let (path, place) = self
            .cleaned
            .get(from.parse::<usize>().ok()?)?
            .includes
            .get(index.parse::<usize>().ok()?)?
            .clone();
        self.open(&path, place, depth).map_err(|fault| self.fault = Some(fault)).ok()
    }
}

impl Files<'_> {
    fn open(&mut self, path: &str, place: Place, depth: usize) -> Result<IncludeResult, Fault> {
        let Included { file, text } = (self.ask)(path, place.clone())?;
        let is_new = text.is_some();
        if let Some(text) = text {
            self.cleaned.push(clean(file, &text)?);
            self.sources.push(text);
        }
        let cleaned = &self.cleaned[file];
        let data = if cleaned.is_once && !is_new { String::new() } else { cleaned.text.clone() };
        if depth > MAX_INCLUDE_DEPTH && !data.is_empty() {
            let fault = Fault::error(
                Code::Budget,
                place,
                format!("includes nest more than {MAX_INCLUDE_DEPTH} deep"),
            );
            return Err(
                fault.hints((!is_new).then_some("if the file includes itself, start it with `#pragma once`"))
            );
        }
        let from = place.file;
        let start = place.find(&self.sources[place.file]).start;
        self.inclusions.push(Inclusion { from, start, depth, file: (!data.is_empty()).then_some(file) });
        Ok(IncludeResult { name: file.to_string(), data })
    }
}

fn explain(complaint: &Complaint, sources: &[String]) -> Fault {
    let Complaint { place, subject, reason } = complaint;
    let plain = format!("`{subject}`: {}", super::explain::sentence(reason));
    let (name, line) = place.clone().unwrap_or_default();
    let Some((file, source)) = name.parse().ok().and_then(|file: usize| Some((file, sources.get(file)?)))
    else {
        return match name.as_str() {
            "defines" => {
                Fault::error(Code::Input, Place::START, format!("in a macro given as an option, {plain}"))
            }
            _ if subject == "mainImage" || reason.contains("mainImage") => {
                Fault::error(Code::Syntax, Place::START, "the macro `mainImage` must take two arguments")
            }
            _ => {
                let end = Place::bytes(0, sources[0].trim_end().len()..sources[0].trim_end().len());
                Fault::error(Code::Syntax, end, format!("the source ends too early; {plain}"))
            }
        };
    };
    let whole_line = Place::token(file, line, "", 0);
    let text = &source[whole_line.find(source)];
    let message = match subject.as_str() {
        "#error" => text.to_owned(),
        "#include" => "`#include` needs a path in straight double quotes".to_owned(),
        "" => super::explain::sentence(reason),
        _ => plain,
    };
    let code =
        if reason.contains("too long") || reason.contains("nesting") { Code::Budget } else { Code::Syntax };
    Fault::error(code, whole_line, message).hints(text.chars().find_map(pasted))
}
