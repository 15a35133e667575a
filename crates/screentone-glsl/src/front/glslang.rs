//! The three ways in which glslang is run, and its log as data.

use glslang::error::GlslangError;
use glslang::include::IncludeHandler;
use glslang::{
    Compiler, CompilerOptions, Shader, ShaderInput, ShaderMessage, ShaderOptions, ShaderSource, ShaderStage,
    SpirvVersion, Target,
};

/// One error from the log.
#[derive(Clone, Debug, Default)]
pub struct Complaint {
    /// The name and the line that it gives; an error in linking has neither.
    pub place: Option<(String, usize)>,
    /// The token or the construct that it is about.
    pub subject: String,
    pub reason: String,
}

/// There is at least one complaint.
pub type Outcome<T> = Result<T, Vec<Complaint>>;

/// The crate always parses what it has preprocessed. So `source` must put a token that cannot start a
/// shader before its first, which ends that at once; these options keep it from being an error.
pub fn preprocess(source: &str, includes: &mut dyn IncludeHandler) -> Outcome<String> {
    let messages = ShaderMessage::ONLY_PREPROCESSOR | ShaderMessage::RELAXED_ERRORS;
    run(source, Target::None(None), messages, Some(includes), |shader| Ok(shader.get_preprocessed_code()))
}

/// Relaxed as browsers are: a global's initialiser need not be constant, nor a precision be given.
pub fn check(source: &str) -> Outcome<()> {
    let messages = ShaderMessage::RELAXED_ERRORS | ShaderMessage::CASCADING_ERRORS;
    let mut complaints =
        run(source, Target::None(None), messages, None, |_| Ok(())).err().unwrap_or_default();
    complaints.retain(|complaint| complaint.subject != "calling user function from global scope");
    if complaints.is_empty() { Ok(()) } else { Err(complaints) }
}

/// Desktop 3.30 allows all that ES does. 1.30 allows most, and glslang takes a quarter of the time to start it.
pub fn compile(source: &str) -> Outcome<Vec<u32>> {
    let compile_as = |version: u32| {
        let source = format!("#version {version}\n{source}");
        let target = Target::None(Some(SpirvVersion::SPIRV1_0));
        run(&source, target, ShaderMessage::RELAXED_ERRORS, None, |shader| shader.compile())
    };
    compile_as(130).or_else(|_| compile_as(330))
}

fn run<T>(
    source: &str,
    target: Target,
    messages: ShaderMessage,
    includes: Option<&mut dyn IncludeHandler>,
    finish: impl FnOnce(&Shader) -> Result<T, GlslangError>,
) -> Outcome<T> {
    let failed = |reason: String| vec![Complaint { reason, ..Complaint::default() }];
    let compiler = Compiler::acquire().ok_or_else(|| failed("glslang did not start".into()))?;
    let options = CompilerOptions {
        target,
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
            finish(&builder.parse()?)
        });
    result.map_err(|error| match &error {
        GlslangError::ParseError(log) | GlslangError::LinkError(log) => Some(complaints(&log.log))
            .filter(|found| !found.is_empty())
            .unwrap_or_else(|| failed(log.log.clone())),
        _ => failed(error.to_string()),
    })
}

/// An entry is `ERROR: name:line: 'subject' : reason`. One from linking runs over several lines.
fn complaints(log: &str) -> Vec<Complaint> {
    let complaint = |entry: &str| {
        if let Some(reason) = entry.strip_prefix("Linking fragment stage: ") {
            return Some(Complaint { reason: reason.to_owned(), ..Complaint::default() });
        }
        let (place, rest) = entry.lines().next()?.split_once(": '")?;
        let ((name, line), (subject, reason)) = place.split_once(':').zip(rest.split_once("' : "))?;
        let place = Some((name.to_owned(), line.parse().ok()?));
        let reason = reason.split_whitespace().collect::<Vec<_>>().join(" ");
        (reason != "compilation terminated").then(|| Complaint { place, subject: subject.to_owned(), reason })
    };
    log.split("ERROR: ").filter_map(complaint).collect()
}
