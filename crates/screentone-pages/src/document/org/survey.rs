//! A first pass over an Org text, which finds what applies wherever it is written: settings, footnotes and results.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use super::babel::{Babel, Exports};
use super::lines::{Lines, Start, after};

/// The blocks whose contents are not parsed as Org.
const VERBATIM_BLOCKS: [&str; 6] = ["src", "example", "export", "comment", "verse", "shader"];

#[derive(Default)]
pub struct Survey<'t> {
    /// The line and the value of each keyword, in order, under its key in lower case.
    keywords: HashMap<String, Vec<(usize, &'t str)>>,
    /// The lines of each footnote's definition, under its label.
    pub footnotes: HashMap<&'t str, Range<usize>>,
    /// The lines of the source blocks, the shaders and the `#+CALL:`s.
    sources: Vec<usize>,
    /// The lines of the `#+RESULTS:`, each with the name of its source, or an empty one.
    results: HashMap<usize, &'t str>,
}

impl<'t> Survey<'t> {
    pub fn new(lines: &Lines<'t>) -> Self {
        let mut survey = Self::default();
        let mut at = 0;
        while at < lines.count() {
            let end = lines.next_headline(at);
            survey.section(lines, at..end);
            at = end + 1;
        }
        survey
    }

    fn section(&mut self, lines: &Lines<'t>, section: Range<usize>) {
        // This stack holds the closing line of each block that is open.
        let mut ends = Vec::new();
        let mut at = section.start;
        while at < section.end {
            let end = ends.last().copied().unwrap_or(section.end);
            if at == end {
                ends.pop();
                at += 1;
                continue;
            }
            match lines.start(at, end) {
                Start::Keyword { key, value } => match key.as_str() {
                    "call" => self.sources.push(at),
                    "results" => {
                        self.results.insert(at, value);
                    }
                    _ => self.keywords.entry(key).or_default().push((at, value)),
                },
                Start::Footnote { label, .. } => {
                    self.footnotes.entry(label).or_insert_with(|| at..lines.footnote_end(at, end));
                }
                Start::Block { name, last: Some(last), .. } if VERBATIM_BLOCKS.contains(&name.as_str()) => {
                    if name == "src" || name == "shader" {
                        self.sources.push(at);
                    }
                    at = last;
                }
                Start::Block { last: Some(last), .. } | Start::Drawer { last } => ends.push(last),
                Start::Maths { last } => at = last,
                _ => {}
            }
            at += 1;
        }
    }

    pub fn placed_values(&self, key: &str) -> impl Iterator<Item = (usize, &'t str)> {
        self.keywords.get(key).into_iter().flatten().copied()
    }

    pub fn values(&self, key: &str) -> impl Iterator<Item = &'t str> {
        self.placed_values(key).map(|(_, value)| value)
    }

    pub fn words(&self, key: &str) -> impl Iterator<Item = &'t str> {
        self.values(key).flat_map(str::split_whitespace)
    }

    /// Returns a setting of `#+OPTIONS:`, given a name such as `arch:`.
    pub fn option(&self, name: &str) -> Option<&'t str> {
        self.words("options").filter_map(|word| after(word, name)).last()
    }

    /// Returns the lines of the `#+RESULTS:` that their sources do not export. A named one may be far from its source.
    pub fn hidden_results(&self, lines: &Lines, babel: &Babel) -> HashSet<usize> {
        let mut hidden = HashSet::new();
        let mut hidden_names = HashSet::new();
        for &at in &self.sources {
            if babel.exports(lines, at).is_ok_and(Exports::has_results) {
                continue;
            }
            let names = lines.keywords_above(at).filter(|(key, _)| key == "name");
            hidden_names.extend(names.map(|(_, name)| name.to_lowercase()));
            let last = match lines.start(at, lines.count()) {
                Start::Block { last: Some(last), .. } => last,
                _ => at,
            };
            // Results may have a caption or a name above them.
            let is_between = |&next: &usize| match lines.start(next, lines.count()) {
                Start::Keyword { key, .. } => key != "results" && key != "call",
                start => matches!(start, Start::Blank),
            };
            let next = (last + 1..lines.count()).find(|next| !is_between(next));
            if let Some(next) = next
                && self.results.get(&next) == Some(&"")
            {
                hidden.insert(next);
            }
        }
        let named = self.results.iter().filter(|(_, name)| hidden_names.contains(&name.to_lowercase()));
        hidden.extend(named.map(|(&at, _)| at));
        hidden
    }
}
