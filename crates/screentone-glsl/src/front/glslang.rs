//! The three ways in which glslang is run, and its log as data.

use glslang::error::GlslangError;
use glslang::include::IncludeHandler;
use glslang::{
    Compiler, CompilerOptions, Shader, ShaderInput, ShaderMessage, ShaderOptions, ShaderSource, ShaderStage,
    Target,
};

use super::{Tables, generate};
use crate::names;

/// One error from the log.
#[derive(Clone, Debug, Default)]
pub struct LoggedError {
    /// The name of the file and the line that it gives. An error in linking has neither.
    pub place: Option<(String, usize)>,
    /// The token or the construct that it is about.
    pub subject: String,
    pub reason: String,
}

/// The result of a run of glslang. A failure holds at least one error.
pub type Outcome<T> = Result<T, Vec<LoggedError>>;

/// Runs the preprocessor. The `glslang` crate always parses what it has preprocessed. So `source` must put a token that
/// cannot start a shader before its first, which ends that at once; these options keep it from being an error.
pub fn preprocess(source: &str, includes: &mut dyn IncludeHandler) -> Outcome<String> {
    let messages = ShaderMessage::ONLY_PREPROCESSOR | ShaderMessage::RELAXED_ERRORS;
    run(source, messages, Some(includes), |shader| shader.get_preprocessed_code())
}

/// Checks a shader with rules as relaxed as a browser's: a global's initialiser need not be constant, nor a precision
/// be given.
pub fn check(source: &str) -> Outcome<()> {
    let messages = ShaderMessage::RELAXED_ERRORS | ShaderMessage::CASCADING_ERRORS;
    let mut errors = run(source, messages, None, |_| ()).err().unwrap_or_default();
    errors.retain(|error| error.subject != "calling user function from global scope");
    if errors.is_empty() { Ok(()) } else { Err(errors) }
}

/// Compiles to SPIR-V, as desktop GLSL. Version 3.30 allows all that ES does. 1.30 allows most, and is tried first
/// because glslang takes a quarter of the time to start it.
pub fn compile(source: &str) -> Outcome<Vec<u32>> {
    let compile_as = |version: u32| {
        // Before 3.30, `#line` numbers its own line, and not the next.
        let line = if version < 330 { 0 } else { 1 };
        let extension = "#extension GL_ARB_shading_language_packing : enable";
        to_spirv(&format!("#version {version}\n{extension}\n#line {line}\n{source}"))
    };
    compile_as(130).or_else(|_| compile_as(330))
}

/// Compiles a source that needs desktop GLSL, and that nothing has checked.
pub fn compile_desktop(source: &str) -> Outcome<Vec<u32>> {
    to_spirv(&format!("#version 460\n#line 1\n{source}"))
}

/// Has glslang build the tables for a `#version` line. Their contents depend on whether SPIR-V is the target, so this
/// takes the way that a shader of the version will.
pub fn start(version: &str) {
    // The error ends the run as soon as the tables are there.
    let source = format!("{version}#error\n");
    let is_es = matches!(version, "#version 100\n" | "#version 300 es\n");
    let _ = if is_es { check(&source) } else { to_spirv(&source).map(drop) };
}

fn to_spirv(source: &str) -> Outcome<Vec<u32>> {
    Tables::note(source);
    generate::spirv(source).map_err(|log| {
        let mut errors = read_log(&log);
        for error in &mut errors {
            error.subject = names::original(&error.subject).to_owned();
        }
        errors
    })
}

/// Parses a source without compiling it.
fn run<T>(
    source: &str,
    messages: ShaderMessage,
    includes: Option<&mut dyn IncludeHandler>,
    finish: impl FnOnce(&Shader) -> T,
) -> Outcome<T> {
    Tables::note(source);
    let compiler = Compiler::acquire().ok_or_else(|| failed("glslang did not start".into()))?;
    let options = CompilerOptions {
        target: Target::None(None),
        messages: messages | ShaderMessage::SUPPRESS_WARNINGS,
        ..CompilerOptions::default()
    };
    let source = ShaderSource::from(source);
    let no_defines = None::<&[(&str, Option<&str>)]>;
    let includes = includes.map(|includes| includes as &mut dyn IncludeHandler);
    let result =
        ShaderInput::new(&source, ShaderStage::Fragment, &options, no_defines, includes).and_then(|input| {
            let mut builder = Shader::new(compiler, input);
            builder.options(ShaderOptions::AUTO_MAP_BINDINGS | ShaderOptions::AUTO_MAP_LOCATIONS);
            Ok(finish(&builder.parse()?))
        });
    result.map_err(|error| match &error {
        GlslangError::ParseError(log) => read_log(&log.log),
        _ => failed(error.to_string()),
    })
}

fn failed(reason: String) -> Vec<LoggedError> {
    vec![LoggedError { reason, ..LoggedError::default() }]
}

/// Returns the errors in the log of a run that failed. If none has the usual form, the whole log is one.
fn read_log(log: &str) -> Vec<LoggedError> {
    let found: Vec<LoggedError> = log.split("ERROR: ").filter_map(read_entry).collect();
    if found.is_empty() { failed(log.to_owned()) } else { found }
}

/// Parses what follows `ERROR: `, which is `name:line: 'subject' : reason`. An entry from linking runs over several
/// lines instead.
fn read_entry(entry: &str) -> Option<LoggedError> {
    if let Some(reason) = entry.strip_prefix("Linking fragment stage: ") {
        return Some(LoggedError { reason: reason.to_owned(), ..LoggedError::default() });
    }
    let (place, rest) = entry.lines().next()?.split_once(": '")?;
    let (name, line) = place.split_once(':')?;
    let (subject, reason) = rest.split_once("' : ")?;
    let place = Some((name.to_owned(), line.parse().ok()?));
    let reason = reason.split_whitespace().collect::<Vec<_>>().join(" ");
    if reason == "compilation terminated" {
        return None;
    }
    Some(LoggedError { place, subject: subject.to_owned(), reason })
}
