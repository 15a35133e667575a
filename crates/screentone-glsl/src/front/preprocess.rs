//! Running glslang's preprocessor, which expands macros, conditions and includes.

use ::glslang::include::{IncludeHandler, IncludeResult, IncludeType};
use screentone_ir::Code;

use super::clean::{Cleaned, ES_MACRO, VERSION_MACRO, clean, stand_in};
use super::dialect::Dialect;
use super::glslang::{self, LoggedError};
use super::{Ask, Included};
use crate::lexer::{pasted, pieces};
use crate::names::{COLOUR, NOTHING, OURS};
use crate::{Diagnostic, Inclusion, Place};

const MAX_INCLUDE_DEPTH: usize = 32;

pub struct Preprocessed {
    /// Its `#line` directives name files by their index, and what a `mainImage` macro expands to as `entry`.
    pub text: String,
    pub inclusions: Vec<Inclusion>,
}

/// The files that have been read so far. It answers glslang's requests for includes.
pub struct Files<'a> {
    ask: Ask<'a>,
    /// The text of each file.
    pub sources: Vec<String>,
    cleaned: Vec<Cleaned>,
    /// Whether each file has been brought in during this run of the preprocessor.
    is_read: Vec<bool>,
    inclusions: Vec<Inclusion>,
    /// Why an include failed. glslang's callback has no way to return that.
    error: Option<Diagnostic>,
}

impl<'a> Files<'a> {
    pub fn new(sources: Vec<String>, ask: Ask<'a>) -> Result<Self, Diagnostic> {
        let cleaned = sources.iter().enumerate().map(|(file, source)| clean(file, source));
        let cleaned = cleaned.collect::<Result<_, _>>()?;
        Ok(Self { ask, sources, cleaned, is_read: Vec::new(), inclusions: Vec::new(), error: None })
    }

    /// The number in a file's `#version` line.
    pub fn version(&self, file: usize) -> Option<&(String, Place)> {
        self.cleaned[file].version.as_ref()
    }

    /// Whether the version may change what the preprocessor makes of them.
    pub fn ask_version(&self) -> bool {
        self.cleaned.iter().any(|cleaned| cleaned.asks_version)
    }

    /// Preprocesses some of the files in order, as one text.
    pub fn preprocess(
        &mut self,
        order: &[usize],
        defines: &[(String, String)],
        dialect: Dialect,
    ) -> Result<Preprocessed, Diagnostic> {
        // Desktop GLSL has the same preprocessor, and glslang takes far longer to start as that.
        let mut text = String::from("#version 300 es\n#extension GL_GOOGLE_include_directive : enable\n)\n");
        text += &format!("#define {NOTHING}\n#define {} {}\n", VERSION_MACRO.1, dialect.number);
        if dialect.is_es {
            text += &format!("#define {} 1\n", ES_MACRO.1);
        }
        text += "#line 1 \"defines\"\n";
        for (name, value) in defines {
            let value: String = pieces(value).map(|piece| stand_in(piece.text)).collect();
            text += &format!("#define {name} {value}\n");
        }
        self.is_read = (0..self.sources.len()).map(|file| order.contains(&file)).collect();
        for &file in order {
            text += &format!("#line 1 \"{file}\"\n{}", self.cleaned[file].text);
        }
        text +=
            &format!("#line 1 \"entry\"\n#ifdef mainImage\nmainImage({COLOUR}, {OURS}position)\n#endif\n");

        let outcome = glslang::preprocess(&text, self);
        let inclusions = std::mem::take(&mut self.inclusions);
        match (self.error.take(), outcome) {
            (Some(error), _) => Err(error),
            (None, Err(errors)) => Err(explain(&errors[0], &self.sources)),
            (None, Ok(text)) => Ok(Preprocessed { text, inclusions }),
        }
    }
}

impl IncludeHandler for Files<'_> {
    fn include(&mut self, _: IncludeType, header: &str, _: &str, depth: usize) -> Option<IncludeResult> {
        if self.error.is_some() {
            return None;
        }
        // Cleaning replaced each path with the number of its file and its index among that file's includes.
        let (from, index) = header.split_once(' ')?;
        let includer = self.cleaned.get(from.parse::<usize>().ok()?)?;
        let (path, place) = includer.includes.get(index.parse::<usize>().ok()?)?.clone();
        match self.open(&path, place, depth) {
            Ok(included) => Some(included),
            Err(error) => {
                self.error = Some(error);
                None
            }
        }
    }
}

impl Files<'_> {
    fn open(&mut self, path: &str, place: Place, depth: usize) -> Result<IncludeResult, Diagnostic> {
        let Included { file, text } = (self.ask)(path, place.clone())?;
        if let Some(text) = text {
            // A file keeps its number even if it is refused, since another version may be tried without it.
            let cleaned = clean(file, &text);
            self.sources.push(text);
            self.is_read.push(false);
            self.cleaned
                .push(cleaned.unwrap_or_else(|error| Cleaned { error: Some(error), ..Cleaned::default() }));
        }
        let is_new = !std::mem::replace(&mut self.is_read[file], true);
        let cleaned = &self.cleaned[file];
        if let Some(error) = &cleaned.error {
            return Err(error.clone());
        }
        let data = if cleaned.is_once && !is_new { String::new() } else { cleaned.text.clone() };
        if depth > MAX_INCLUDE_DEPTH && !data.is_empty() {
            let message = format!("includes nest more than {MAX_INCLUDE_DEPTH} deep");
            let error = Diagnostic::error(Code::Budget, place, message);
            return Err(error.hint_if(!is_new, "if the file includes itself, start it with `#pragma once`"));
        }
        let from = place.file;
        let start = place.find(&self.sources[place.file]).start;
        let brought_in = if data.is_empty() { None } else { Some(file) };
        self.inclusions.push(Inclusion { from, start, depth, file: brought_in });
        Ok(IncludeResult { name: file.to_string(), data })
    }
}

/// Turns an error of the preprocessor into a diagnostic at the line that it names.
fn explain(error: &LoggedError, sources: &[String]) -> Diagnostic {
    let LoggedError { place, subject, reason } = error;
    let plain = format!("`{subject}`: {}", super::explain::sentence(reason));
    let (name, line) = place.clone().unwrap_or_default();
    let Some((file, source)) = name.parse().ok().and_then(|file: usize| Some((file, sources.get(file)?)))
    else {
        return match name.as_str() {
            "defines" => Diagnostic::error(
                Code::Input,
                Place::START,
                format!("in a macro given as an option, {plain}"),
            ),
            _ if subject == "mainImage" || reason.contains("mainImage") => {
                Diagnostic::error(Code::Syntax, Place::START, "the macro `mainImage` must take two arguments")
            }
            _ => {
                let end = Place::bytes(0, sources[0].trim_end().len()..sources[0].trim_end().len());
                Diagnostic::error(Code::Syntax, end, format!("the source ends too early; {plain}"))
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
    Diagnostic::error(code, whole_line, message).hints(text.chars().find_map(pasted))
}
