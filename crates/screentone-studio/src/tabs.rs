//! Which other files get a tab beside a source.

use std::path::Path;

use screentone::{Language, Shader};

/// A library may bring dozens of includes.
const MAX_TABS: usize = 24;

/// For a shader of several passes, its includes and then its passes. The source itself may be among them.
pub fn of_shader(shader: &Shader) -> Vec<String> {
    let passes: Vec<&str> = shader.passes().collect();
    if passes.len() < 2 {
        return Vec::new();
    }
    let includes = shader.includes().filter(|name| !passes.contains(name));
    let room = MAX_TABS.saturating_sub(passes.len());
    includes.take(room).chain(passes.iter().copied()).map(str::to_owned).collect()
}

/// A source that is refused does not tell its passes, so these are the shaders that it seems to name.
pub fn of_refused(path: &Path, source: &str) -> Vec<String> {
    if !source.contains("#iChannel") {
        return Vec::new();
    }
    let words = source.split(|letter: char| letter == '"' || letter.is_whitespace());
    let mut names: Vec<&str> = words.map(|word| word.trim_start_matches("file://")).collect();
    names.retain(|name| Language::of_file(name) == Some(Language::Glsl));
    names.sort_by_key(|&name| (!name.contains("common"), name));
    names.dedup();
    let beside = |name| path.with_file_name(name).to_string_lossy().into_owned();
    names.into_iter().take(MAX_TABS).map(beside).collect()
}
