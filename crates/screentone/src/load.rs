//! From a name and some text to a [`Shader`].

use std::fmt;
use std::io::{self, Read};
use std::path::Path;
use std::sync::Arc;

use screentone_material::Material;
use serde_json::{Value, json};

use crate::{Diagnostic, Error, ErrorKind, Preset, Shader, error, presets, text};

/// The language of a shader. It displays as `check --json` names it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Language {
    /// The bounded material language.
    Material,
    /// GLSL ES, as Shadertoy and WebGL take it.
    Glsl,
}

impl Language {
    /// The language that a file's ending gives it, in any letter case. JSON may hold either, and gives none.
    pub fn of_file(path: impl AsRef<Path>) -> Option<Self> {
        Form::of_name(&path.as_ref().to_string_lossy())?.language()
    }
}

impl fmt::Display for Language {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Material => "material",
            Self::Glsl => "glsl",
        })
    }
}

#[derive(Clone, Copy)]
enum Form {
    Source(Language),
    Json,
}

impl Form {
    fn of_name(name: &str) -> Option<Self> {
        match name.rsplit_once('.')?.1.to_ascii_lowercase().as_str() {
            "tone" => Some(Self::Source(Language::Material)),
            "glsl" | "frag" | "fs" => Some(Self::Source(Language::Glsl)),
            "json" => Some(Self::Json),
            _ => None,
        }
    }

    /// By the first token.
    fn of_text(mut text: &str) -> Self {
        loop {
            text = text
                .trim_start_matches(|character: char| character.is_whitespace() || character == '\u{feff}');
            let after_comment = match text.get(..2) {
                Some("//") => text.split_once(['\n', '\r', '\u{2028}', '\u{2029}']),
                Some("/*") => text[2..].split_once("*/"),
                _ => None,
            };
            match (after_comment, text.chars().next()) {
                (Some((_, rest)), _) => text = rest,
                (None, Some('@')) => return Self::Source(Language::Material),
                (None, Some('{' | '[')) => return Self::Json,
                _ => return Self::Source(Language::Glsl),
            }
        }
    }

    fn language(self) -> Option<Language> {
        if let Self::Source(language) = self { Some(language) } else { None }
    }
}

/// Compiles shaders. [`Shader::compile`], [`Shader::open`] and [`Shader::preset`] use a new one.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Loader {
    #[cfg(feature = "glsl")]
    pub(crate) glsl: crate::glsl::Options,
}

impl Loader {
    /// A loader with the default options.
    pub fn new() -> Self {
        Self::default()
    }

    /// Compiles a source. Diagnostics call it `name`.
    ///
    /// The ending of `name` gives the language, in any letter case: `.tone` is a material, `.glsl`, `.frag`
    /// and `.fs` are GLSL, and `.json` is a Shadertoy export or a material's IR. Otherwise the first token decides.
    /// Includes, passes, images and fonts are found relative to `name`.
    pub fn compile(&self, name: &str, source: &str) -> Result<Shader, Error> {
        self.compile_at(Path::new(name), source)
    }

    fn compile_at(&self, path: &Path, source: &str) -> Result<Shader, Error> {
        let name = &*path.to_string_lossy();
        let form = Form::of_name(name).unwrap_or_else(|| Form::of_text(source));
        let compiled = match form {
            Form::Source(Language::Material) => match Material::compile_all(source) {
                Ok(material) => Ok(Shader::of_material(name, material)),
                Err(faults) => {
                    let source = Arc::from(source);
                    Err(Error::diagnosed(
                        faults.into_iter().map(|fault| Diagnostic::new(name, &source, fault)).collect(),
                    ))
                }
            },
            Form::Source(Language::Glsl) => text::check_size(name, source.len(), text::MAX_GLSL_BYTES)
                .and_then(|()| self.compile_glsl(path, source)),
            Form::Json => self.compile_json(path, source),
        };
        compiled.map_err(|error| error.in_language(form.language()))
    }

    fn compile_json(&self, path: &Path, source: &str) -> Result<Shader, Error> {
        let name = path.to_string_lossy();
        let json = text::parse_json(&name, source)?;
        #[cfg(feature = "glsl")]
        if let Some(compiled) = crate::glsl::shadertoy::compile(&self.glsl, path, source, &json) {
            return compiled.map_err(|error| error.in_language(Some(Language::Glsl)));
        }
        of_ir(&name, json)
    }

    #[cfg(feature = "glsl")]
    fn compile_glsl(&self, path: &Path, source: &str) -> Result<Shader, Error> {
        crate::glsl::compile(&self.glsl, path, source)
    }

    #[cfg(not(feature = "glsl"))]
    fn compile_glsl(&self, path: &Path, _: &str) -> Result<Shader, Error> {
        Err(Error::new(
            ErrorKind::Input,
            format!("`{}` is GLSL, which needs the `glsl` feature", path.display()),
        ))
    }

    /// Reads UTF-8 text, no more of it than its language allows, and compiles it.
    pub fn read(&self, name: &str, reader: impl Read) -> Result<Shader, Error> {
        self.read_at(Path::new(name), Ok(reader))
    }

    /// Reads a file and compiles it.
    pub fn open(&self, path: impl AsRef<Path>) -> Result<Shader, Error> {
        self.read_at(path.as_ref(), text::open(path.as_ref()))
    }

    fn read_at(&self, path: &Path, reader: Result<impl Read, Error>) -> Result<Shader, Error> {
        let name = path.to_string_lossy();
        let language = Language::of_file(path);
        let limit = match language {
            Some(Language::Material) => Material::MAX_SOURCE_BYTES,
            Some(Language::Glsl) => text::MAX_GLSL_BYTES,
            None => text::MAX_JSON_BYTES,
        };
        let source = reader.and_then(|reader| text::read_text(&name, reader, limit));
        self.compile_at(path, &source.map_err(|error| error.in_language(language))?)
    }

    /// Compiles a built-in shader. One in GLSL needs no worker, unless macros are defined.
    pub fn preset(&self, name: &str) -> Result<Shader, Error> {
        let preset = Preset::named(name)?;
        let loader = Self {
            #[cfg(feature = "glsl")]
            glsl: self.glsl.for_preset(),
        };
        loader.compile(preset.file_name(), preset.source())
    }

    /// Opens the file of this name or, if there is none, the preset.
    pub fn file_or_preset(&self, name: impl AsRef<Path>) -> Result<Shader, Error> {
        let path = name.as_ref();
        let name = name.as_ref().to_string_lossy();
        let preset = Preset::named(&name);
        if preset.is_ok() && !path.is_file() {
            return self.preset(&name);
        }
        self.open(path).map_err(|error| {
            let advice = match (preset, presets().find(|preset| preset.file_name() == name)) {
                _ if error.io_kind() != Some(io::ErrorKind::NotFound) => return error,
                (_, Some(meant)) => format!("; did you mean the preset `{}`?", meant.name()),
                (Err(unknown), None) if !name.contains(['.', '/', '\\']) => format!(", and {unknown}"),
                _ => return error,
            };
            Error::new(ErrorKind::Input, format!("there is no file `{name}`{advice}"))
        })
    }
}

fn of_ir(name: &str, ir: Value) -> Result<Shader, Error> {
    if ir.get("shaderId").is_none() {
        let export = if cfg!(feature = "glsl") {
            "or a Shadertoy export"
        } else {
            "and a Shadertoy export needs the `glsl` feature"
        };
        return Err(Error::new(
            ErrorKind::Input,
            format!("`{name}` is JSON, but not the IR of a material, {export}"),
        ));
    }
    let fault = match Material::from_ir(&ir) {
        Ok(material) => return Ok(Shader::of_material(name, material)),
        Err(fault) => fault,
    };
    // The evaluator tells another profile, or an oversized file, from an edit.
    let request = Value::from_iter([("material", ir), ("uniforms", json!({})), ("uv", json!([0, 0]))]);
    let error = match screentone_material::evaluate(&request) {
        Err(refusal) if refusal.cause() != Some("IR") => error::of_evaluation(&refusal),
        _ => error::of_material(&fault),
    };
    Err(error.in_file(name).in_language(Some(Language::Material)))
}
