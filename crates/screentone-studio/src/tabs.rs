//! Which other files get a tab beside a source.

use screentone::Outline;

use crate::folder::is_vertex_shader;

/// A library may bring dozens of includes.
const MAX_TABS: usize = 24;

/// For a shader of several passes, lists its includes and then its passes. The source itself may be among them.
/// Any other shader has only its vertex shader, if it has one.
pub fn names(outline: &Outline) -> Vec<String> {
    let passes = &outline.passes;
    if passes.len() < 2 {
        let sources = outline.sources.iter().map(|source| source.name.clone());
        return sources.filter(|name| is_vertex_shader(name)).collect();
    }
    let includes = outline.sources.iter().map(|source| &source.name).filter(|name| !passes.contains(name));
    let room = MAX_TABS.saturating_sub(passes.len());
    includes.take(room).chain(passes).cloned().collect()
}
