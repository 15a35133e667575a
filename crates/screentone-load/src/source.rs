//! Telling what a source is, and handing it to its host.

use crate::hosts::material;
use crate::{Error, ErrorKind, Files, Language, Project, text};

/// How a source is loaded. A material needs only the output and the normals.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// Where glslang runs.
    #[cfg(feature = "glsl")]
    pub worker: screentone_glsl::Worker,
    /// The name of the host to read GLSL as written for. With none, it is recognised from the source.
    pub host: Option<String>,
    /// The name or the location of the output to draw, if that is not the first. For a material it names a map.
    pub output: Option<String>,
    /// How a material's normal map is made.
    pub normals: screentone_material::Normals,
    /// The names and values of macros for every pass.
    pub defines: Vec<(String, String)>,
    /// The id, the position or the title of the shader to take from a list of Shadertoy exports.
    pub pick: Option<String>,
    /// The samplers that will be given an image afterwards, so that the one which the source names may be missing.
    pub bound_later: Vec<String>,
    /// If there is a list, a plain GLSL file gets an entry that calls one of these unit tests in place of its own.
    pub tests: Option<Vec<String>>,
    /// Whether each text directive gets a tiny blank atlas, for a project that is only checked and never drawn.
    pub leaves_texts_blank: bool,
}

enum Form {
    Material,
    Glsl,
    /// It is a Shadertoy export, or a material's IR.
    Json,
}

impl Form {
    /// The ending of the name decides, and failing that the first token.
    fn recognise(name: &str, source: &str) -> Self {
        match Language::of_file(name) {
            Some(Language::Material) => Self::Material,
            Some(Language::Glsl) => Self::Glsl,
            None if text::ending(name) == "json" => Self::Json,
            None => match first_character(source) {
                Some('@') => Self::Material,
                Some('{' | '[') => Self::Json,
                _ => Self::Glsl,
            },
        }
    }
}

/// The first character that is neither a space nor part of a comment.
fn first_character(mut text: &str) -> Option<char> {
    loop {
        text =
            text.trim_start_matches(|character: char| character.is_whitespace() || character == '\u{feff}');
        let around_comment_end = match text.get(..2) {
            Some("//") => text.split_once(['\n', '\r', '\u{2028}', '\u{2029}']),
            Some("/*") => text[2..].split_once("*/"),
            _ => None,
        };
        match around_comment_end {
            Some((_, rest)) => text = rest,
            None => return text.chars().next(),
        }
    }
}

/// Loads a source of any kind. Diagnostics call it `name`, and `files` finds what it names relative to that.
#[cfg_attr(not(feature = "glsl"), expect(unused_variables, reason = "a material names no files"))]
pub fn load(name: &str, source: &str, files: &mut dyn Files, options: &Options) -> Result<Project, Error> {
    let as_material = |loaded: Result<Project, Error>| {
        let mapped = loaded.and_then(|project| project.mapped(options.output.as_deref(), options.normals));
        mapped.map_err(|error| error.in_language(Language::Material))
    };
    match Form::recognise(name, source) {
        Form::Material => as_material(material::load(name, source)),
        Form::Glsl => {
            #[cfg(feature = "glsl")]
            let loaded = crate::glsl::load_file(name, source, files, options);
            #[cfg(not(feature = "glsl"))]
            let loaded = Err(Error::new(
                ErrorKind::Input,
                format!("`{name}` is GLSL, which needs the `glsl` feature"),
            ));
            loaded.map_err(|error| error.in_language(Language::Glsl))
        }
        Form::Json => {
            let json = text::parse_json(name, source)?;
            #[cfg(feature = "glsl")]
            if crate::hosts::shadertoy::is_export(&json) {
                let loaded = crate::hosts::shadertoy::load(name, source, &json, files, options);
                return loaded.map_err(|error| error.in_language(Language::Glsl));
            }
            if material::is_ir(&json) {
                return as_material(material::load_ir(name, json));
            }
            let export = if cfg!(feature = "glsl") {
                "or a Shadertoy export"
            } else {
                "and a Shadertoy export needs the `glsl` feature"
            };
            let message = format!("`{name}` is JSON, but not the IR of a material, {export}");
            Err(Error::new(ErrorKind::Input, message))
        }
    }
}
