//! Leaves out the Markdown footnotes that no published text refers to.

use std::collections::{HashMap, HashSet};

use pulldown_cmark::{Event, Parser, Tag, TagEnd};

use super::markdown::{DIALECT, front_matter};

/// Replaces unused footnotes with blank lines, so that every other line keeps its number.
pub fn without_unused(text: &str) -> String {
    let (matter, text) = front_matter(text);
    let mut definitions = Vec::new();
    // The labels that each footnote refers to. Those in the main text are under `None`.
    let mut references: HashMap<Option<String>, Vec<String>> = HashMap::new();
    let mut open = Vec::new();
    for (event, place) in Parser::new_ext(text, DIALECT).into_offset_iter() {
        match event {
            Event::Start(Tag::FootnoteDefinition(label)) => {
                open.push(label.to_lowercase());
                definitions.push((label.to_lowercase(), place));
            }
            Event::End(TagEnd::FootnoteDefinition) => {
                open.pop();
            }
            Event::FootnoteReference(label) => {
                references.entry(open.last().cloned()).or_default().push(label.to_lowercase());
            }
            _ => {}
        }
    }

    let mut used = HashSet::new();
    let mut pending = references.remove(&None).unwrap_or_default();
    while let Some(label) = pending.pop() {
        pending.extend(references.remove(&Some(label.clone())).unwrap_or_default());
        used.insert(label);
    }

    let mut kept = matter.to_owned();
    let mut copied = 0;
    for (label, place) in definitions {
        if place.start >= copied && !used.contains(&label) {
            kept += &text[copied..place.start];
            // The definition's range runs on through the margin of the next line, which is not its own.
            let definition = text[place.clone()].trim_end_matches([' ', '\t', '>']);
            copied = if definition.ends_with('\n') { place.start + definition.len() } else { place.end };
            kept.extend(definition.matches('\n'));
        }
    }
    kept + &text[copied..]
}
