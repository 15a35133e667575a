//! Leaving out the Markdown footnotes that no published text refers to.

use std::collections::{HashMap, HashSet};

use pulldown_cmark::{Event, Parser, Tag, TagEnd};

use super::markdown::{DIALECT, front_matter};

/// The text with blank lines in place of those footnotes, so that every other line keeps its number.
pub fn without_unused(text: &str) -> String {
    let (matter, text) = front_matter(text);
    let mut definitions = Vec::new();
    // By the label of the footnote that they stand in, if any, the labels that are referred to.
    let mut references: HashMap<Option<String>, Vec<String>> = HashMap::new();
    let mut open = Vec::new();
    for (event, place) in Parser::new_ext(text, DIALECT).into_offset_iter() {
        match event {
            Event::Start(Tag::FootnoteDefinition(label)) => {
                open.push(label.to_lowercase());
                definitions.push((label.to_lowercase(), place));
            }
            Event::End(TagEnd::FootnoteDefinition) => drop(open.pop()),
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
