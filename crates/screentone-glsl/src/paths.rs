//! The files that a source names, found without compiling it.

use crate::FontName;
use crate::directive::{self, Meaning, hash};
use crate::front::clean::clean;

/// Every path in a source's includes, channels, passes and fonts, as it is written, whatever `#if` says.
pub fn named_paths(source: &str) -> Vec<String> {
    let mut paths = Vec::new();
    if let Ok(cleaned) = clean(0, source) {
        // Each line is read alone, so that a fault in one hides no other.
        let marks = cleaned.text.split_whitespace().filter_map(hash::mark_of);
        let lines = marks.filter_map(|mark| hash::read(&[mark], |_| Some(source)).ok());
        paths.extend(lines.flat_map(|line| line.wires).map(|wire| wire.target));
        paths.extend(cleaned.includes.into_iter().map(|(path, _)| path));
    }
    for directive in directive::scan(0, source).flatten() {
        match &directive.meaning {
            Meaning::Passes(passes) => paths.extend(passes.iter().map(|(path, _)| path.clone())),
            Meaning::Text(text) if let Some(FontName::Path(path)) = &text.font => paths.push(path.clone()),
            _ => {}
        }
    }
    paths
}
