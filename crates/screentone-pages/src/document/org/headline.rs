//! Headlines, which divide an Org text into sections.

use html_escape::encode_double_quoted_attribute as attribute;

use super::Reader;
use super::lines::{Start, after, first_word};

struct Headline<'t> {
    /// `TODO` or `DONE`.
    state: Option<&'t str>,
    title: &'t str,
    /// Whether it is left out, with all that is under it.
    is_private: bool,
}

impl<'t> Headline<'t> {
    fn new(text: &'t str) -> Self {
        let is_tags = |word: &str| {
            let is_allowed = |character: char| character.is_alphanumeric() || ":_@#%".contains(character);
            word.len() > 2 && word.starts_with(':') && word.ends_with(':') && word.chars().all(is_allowed)
        };
        let (mut title, tags) = match text.rsplit_once([' ', '\t']).unwrap_or(("", text)) {
            (title, tags) if is_tags(tags) => (title.trim_end(), tags),
            _ => (text, ""),
        };
        let mut state = None;
        if let (word @ ("TODO" | "DONE"), rest) = first_word(title) {
            state = Some(word);
            title = rest;
        }
        if let [b'[', b'#', _, b']', ..] = title.as_bytes() {
            title = title[4..].trim_start();
        }
        Self { state, title, is_private: first_word(title).0 == "COMMENT" || tags.contains(":noexport:") }
    }
}

impl<'t> Reader<'t> {
    pub(super) fn document(&mut self) {
        let end = self.next_headline(usize::MAX);
        if let Some(id) = self.property("ID", end) {
            self.page.outline.places.insert(format!("id:{id}"), String::new());
        }
        self.section(end);
        while self.at < self.lines.count() {
            let (level, text) = self.lines[self.at].headline().expect("a section ends at a headline");
            self.at += 1;
            let headline = Headline::new(text);
            if headline.is_private {
                self.at = self.next_headline(level);
            } else {
                let end = self.next_headline(usize::MAX);
                self.heading(level, &headline, end);
                self.section(end);
            }
        }
    }

    /// The index of the next headline with no more than this many stars, or of the end.
    fn next_headline(&self, deepest: usize) -> usize {
        let is_one = |&at: &usize| self.lines[at].headline().is_some_and(|(level, _)| level <= deepest);
        (self.at..self.lines.count()).find(is_one).unwrap_or(self.lines.count())
    }

    fn section(&mut self, end: usize) {
        self.elements(end, None);
        self.place_keywords();
    }

    fn heading(&mut self, level: usize, Headline { state, title, .. }: &Headline, end: usize) {
        let is_plan =
            |body: &str| ["SCHEDULED:", "DEADLINE:", "CLOSED:"].iter().any(|word| body.starts_with(word));
        if self.at < end && is_plan(self.lines[self.at].body) {
            self.at += 1;
        }
        let id = match self.property("CUSTOM_ID", end) {
            Some(own) => own.to_owned(),
            None => self.slugs.unique(title),
        };
        let global = self.property("ID", end).map(|id| format!("id:{id}"));
        for words in [format!("*{title}"), (*title).to_owned()].into_iter().chain(global) {
            self.page.outline.places.entry(words).or_insert_with(|| id.clone());
        }
        let level = (level + usize::from(self.page.outline.title.is_some())).min(6);
        self.page.html += &format!("\n<h{level} id=\"{}\">", attribute(&id));
        self.page.html.extend(state.iter().flat_map(|state| [*state, " "]));
        self.page.inline(title);
        self.page.html += &format!("</h{level}>\n");
    }

    /// A value in the drawer that starts at the next line.
    fn property(&self, name: &str, end: usize) -> Option<&'t str> {
        if self.at >= end {
            return None;
        }
        let Start::Drawer { last } = self.lines.start(self.at, end) else { return None };
        let key = format!(":{name}:");
        self.lines.within(self.at..last).iter().find_map(|line| after(line.body, &key)).map(str::trim)
    }
}
