//! Walks the headlines that divide an Org text into sections, and writes the title and the headings.

use std::ops::Range;

use html_escape::encode_double_quoted_attribute as attribute;

use super::Reader;
use super::selection::{Headline, Selection};

impl<'t> Reader<'t> {
    pub(super) fn document(&mut self) {
        let Selection { has_preamble, headlines } = Selection::new(&self.lines, &self.survey);
        let preamble = 0..self.lines.next_headline(0);
        if let Some(id) = self.property("ID", preamble.clone()) {
            self.page.outline.places.insert(format!("id:{id}"), String::new());
        }
        self.enter(preamble.clone());
        let body = |headline: &Headline| headline.at + 1..self.lines.next_headline(headline.at + 1);
        let open = headlines.iter().filter(|headline| !headline.is_folded).map(body);
        let sections: Vec<Range<usize>> = [preamble.clone()].into_iter().chain(open).collect();
        self.title(&sections);
        if has_preamble {
            self.section(preamble.end);
        }
        for headline in headlines {
            let end = self.lines.next_headline(headline.at + 1);
            self.enter(headline.at + 1..end);
            self.heading(&headline, headline.at + 1..end);
            if !headline.is_folded {
                self.section(end);
            }
        }
        self.footnotes();
    }

    /// Moves to the text of a section, which comes after its dates.
    fn enter(&mut self, section: Range<usize>) {
        self.at = self.lines.after_plan(section.clone());
        self.page.line = self.at;
        let folder = self.property("DIR", section.clone()).or(self.property("ATTACH_DIR", section.clone()));
        let id = self.property("ID", section);
        self.page.links.enter(folder, id);
    }

    pub(super) fn section(&mut self, end: usize) {
        self.elements(end, None);
        self.flush_keywords();
    }

    /// Writes the title and the subtitles. Only keywords inside `sections` count, and those must be in order.
    fn title(&mut self, sections: &[Range<usize>]) {
        let published = |(at, value): (usize, &'t str)| {
            let section = sections.get(sections.partition_point(|section| section.end <= at))?;
            if section.contains(&at) { Some(value) } else { None }
        };
        let title = self.survey.placed_values("title").filter_map(published).collect::<Vec<_>>().join(" ");
        if !title.is_empty() {
            self.page.html += "<h1>";
            let start = self.page.html.len();
            self.page.inline(&title);
            self.page.outline.title = Some(crate::html::text_of(&self.page.html[start..]));
            self.page.html += "</h1>\n";
        }
        for subtitle in self.survey.placed_values("subtitle").filter_map(published) {
            self.page.html += "<p><i>";
            self.page.inline(subtitle);
            self.page.html += "</i></p>\n";
        }
    }

    fn heading(&mut self, Headline { level, state, title, .. }: &Headline, section: Range<usize>) {
        let id = match self.property("CUSTOM_ID", section.clone()) {
            Some(own) => own.to_owned(),
            None => self.slugs.unique(title),
        };
        let global = self.property("ID", section).map(|id| format!("id:{id}"));
        for words in [format!("*{title}"), (*title).to_owned()].into_iter().chain(global) {
            self.page.outline.places.entry(words).or_insert_with(|| id.clone());
        }
        let level = (level + usize::from(self.page.outline.title.is_some())).min(6);
        self.page.html += &format!("\n<h{level} id=\"{}\">", attribute(&id));
        if let Some(state) = state {
            self.page.html.extend([*state, " "]);
        }
        self.page.inline(title);
        self.page.html += &format!("</h{level}>\n");
    }

    fn property(&self, name: &str, section: Range<usize>) -> Option<&'t str> {
        self.lines.properties(section).find(|(key, _)| key.eq_ignore_ascii_case(name)).map(|(_, value)| value)
    }
}
