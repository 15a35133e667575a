//! Makes the ids of headings.

use std::collections::HashMap;

/// Makes an id from a title as GitHub does, so that links within a document work in both places.
pub fn slug(title: &str) -> String {
    let kept =
        title.trim().chars().filter(|&character| character.is_alphanumeric() || "-_ ".contains(character));
    kept.collect::<String>().to_lowercase().replace(' ', "-")
}

/// How often each id has been given.
#[derive(Default)]
pub struct Slugs(HashMap<String, usize>);

impl Slugs {
    pub fn unique(&mut self, title: &str) -> String {
        let slug = slug(title);
        match *self.0.entry(slug.clone()).and_modify(|count| *count += 1).or_insert(0) {
            0 if !slug.is_empty() => slug,
            count => format!("{slug}-{count}"),
        }
    }
}
