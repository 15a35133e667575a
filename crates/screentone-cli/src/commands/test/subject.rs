//! Telling the shaders from the libraries, includes and passes that have the same endings.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use screentone::{Language, Loader, Outline, Snapshot};

/// A source, and what is to be done with it.
pub struct Subject {
    pub path: PathBuf,
    /// Whether it is a shader of its own, which is compared with a stored picture.
    pub is_drawn: bool,
    /// Whether it compiles as a shader.
    pub compiles: bool,
    /// Whether another source includes it or has it as a pass. It then need not compile alone.
    pub is_part: bool,
    /// Whether `test_` is anywhere in its text or its includes, without which there is no need to look for tests.
    pub mentions_tests: bool,
}

/// What one attempt to compile a source shows. The shader is not kept, since its images may be large.
struct Survey {
    path: PathBuf,
    real: PathBuf,
    compiles: bool,
    /// Whether it has an entry, or is in a form that needs none.
    seems_shader: bool,
    is_vertex_shader: bool,
    mentions_tests: bool,
    /// The real paths of its includes and its passes.
    parts: HashSet<PathBuf>,
    passes: HashSet<PathBuf>,
}

pub fn real_path(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| path.to_owned())
}

impl Survey {
    fn new(loader: &Loader, path: PathBuf) -> Self {
        let loaded = loader.open(&path);
        let outline: &Outline =
            loaded.as_ref().map_or_else(|error| error.outline(), |shader| shader.outline());
        let language =
            loaded.as_ref().map_or_else(|error| error.language(), |shader| Some(shader.language()));
        let mentions = |word: &str| outline.sources.iter().any(|source| source.text.contains(word));
        let is_plain_glsl = language == Some(Language::Glsl);
        Self {
            real: real_path(&path),
            compiles: loaded.is_ok(),
            seems_shader: loaded.is_ok()
                || !is_plain_glsl
                || loader.unit_tests(&path).is_ok_and(|tests| !tests.is_library()),
            is_vertex_shader: mentions("gl_Position")
                && !["mainImage", "gl_Frag", "FRAG"].into_iter().any(mentions),
            mentions_tests: mentions("test_"),
            parts: outline.sources.iter().map(|source| real_path(source.name.as_ref())).collect(),
            passes: outline.passes.iter().map(|name| real_path(name.as_ref())).collect(),
            path,
        }
    }
}

/// Decides what each source is. Parts come first, so that a library's tests are first run in the library itself.
pub fn sort_out(loader: &Loader, paths: Vec<PathBuf>) -> Vec<Subject> {
    let surveys: Vec<Survey> = paths.into_iter().map(|path| Survey::new(loader, path)).collect();
    let by_path: HashMap<&PathBuf, &Survey> = surveys.iter().map(|survey| (&survey.real, survey)).collect();
    let mut parts = HashSet::new();
    let mut passes = HashSet::new();
    for whole in &surveys {
        // Where two name each other, neither is left to the other.
        let is_below =
            |part: &&PathBuf| by_path.get(part).is_some_and(|part| !part.parts.contains(&whole.real));
        parts.extend(whole.parts.iter().filter(is_below).filter(|part| **part != whole.real));
        passes.extend(whole.passes.iter().filter(is_below).filter(|pass| **pass != whole.real));
    }
    let subject = |survey: &Survey| {
        let is_pass = passes.contains(&survey.real);
        let is_part = is_pass || parts.contains(&survey.real) || survey.is_vertex_shader;
        let stands_alone = if survey.compiles { !is_pass } else { survey.seems_shader && !is_part };
        Subject {
            path: survey.path.clone(),
            // A slip in the name of its entry must not turn a shader that was tested into a library that is not.
            is_drawn: stands_alone || Snapshot::path_for(&survey.path).exists(),
            compiles: survey.compiles,
            is_part,
            mentions_tests: survey.mentions_tests,
        }
    };
    let mut subjects: Vec<Subject> = surveys.iter().map(subject).collect();
    subjects.sort_by_key(|subject| !subject.is_part);
    subjects
}
