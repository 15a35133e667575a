//! The files that a source names, found without compiling it and whatever `#if` says.

use crate::FontName;
use crate::directive::{self, Meaning, hash};
use crate::front::clean::clean;

/// Paths as a source writes them.
#[derive(Debug, Default)]
pub struct NamedSources {
    /// The paths of its includes.
    pub includes: Vec<String>,
    /// The paths in its `@passes` and its channels. The latter may also be images, or words such as `self`.
    pub passes: Vec<String>,
}

/// Finds the paths that may lead to other sources.
pub fn named_sources(source: &str) -> NamedSources {
    let mut named = NamedSources::default();
    if !add_hash_lines(source, &mut named) {
        // A comment or a condition that is left open spoils the whole, but most lines can still be read alone.
        for line in source.lines() {
            add_hash_lines(line, &mut named);
        }
    }
    for directive in directive::scan(0, source).flatten() {
        if let Meaning::Passes(passes) = directive.meaning {
            named.passes.extend(passes.into_iter().map(|(path, _)| path));
        }
    }
    named
}

/// Adds the paths of a text's includes and channels. Returns false if it cannot be split into lines of code.
fn add_hash_lines(text: &str, named: &mut NamedSources) -> bool {
    let Ok(cleaned) = clean(0, text) else { return false };
    // Each line is read alone, so that an error in one hides no other.
    let marks = cleaned.text.split_whitespace().filter_map(hash::mark_of);
    let lines = marks.filter_map(|mark| hash::read(&[mark], |_| Some(text)).ok());
    named.passes.extend(lines.flat_map(|line| line.wires).map(|wire| wire.target));
    named.includes.extend(cleaned.includes.into_iter().map(|(path, _)| path));
    true
}

/// Finds every path in a source's channels, passes, includes and fonts.
pub fn named_paths(source: &str) -> Vec<String> {
    let NamedSources { includes, passes } = named_sources(source);
    let mut paths = [passes, includes].concat();
    for directive in directive::scan(0, source).flatten() {
        if let Meaning::Text(text) = directive.meaning
            && let Some(FontName::Path(path)) = text.font
        {
            paths.push(path);
        }
    }
    paths
}
