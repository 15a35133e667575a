//! Collects Org footnotes. Only those that published text refers to are written, at the end and in numbered order.

use std::collections::HashMap;

use html_escape::encode_double_quoted_attribute as attribute;

use super::Reader;
use super::lines::Start;

#[derive(Default)]
pub struct Footnotes {
    /// Whether `#+OPTIONS: f:nil` leaves them all out.
    pub are_hidden: bool,
    notes: Vec<Note>,
    indices: HashMap<String, usize>,
}

struct Note {
    label: String,
    /// The HTML of an inline footnote, which is defined where it is referred to.
    html: Option<String>,
}

impl Footnotes {
    /// Returns the index of a footnote, and the HTML that refers to it. An empty label makes a new footnote.
    pub fn refer(&mut self, label: &str) -> (usize, String) {
        let count = self.notes.len();
        // A label in the source cannot have a dot, so this one collides with none.
        let label = if label.is_empty() { format!("inline.{}", count + 1) } else { label.to_owned() };
        let index = *self.indices.entry(label.clone()).or_insert(count);
        let html = format!("<sup><a href=\"#fn-{}\">{}</a></sup>", attribute(&label), index + 1);
        if index == count {
            self.notes.push(Note { label, html: None });
        }
        (index, html)
    }

    pub fn define(&mut self, index: usize, html: String) {
        self.notes[index].html.get_or_insert(html);
    }
}

impl Reader<'_> {
    pub(super) fn footnotes(&mut self) {
        if !self.page.footnotes.notes.is_empty() {
            self.page.html += "<hr>\n";
        }
        // The last section's attachments are not those of the footnotes.
        self.page.links.enter(None, None);
        // A footnote may refer to further ones, so the list grows meanwhile.
        let mut index = 0;
        while let Some(note) = self.page.footnotes.notes.get_mut(index) {
            index += 1;
            let opening = format!("<p id=\"fn-{}\"><sup>{index}</sup>", attribute(&note.label));
            if let Some(html) = note.html.take() {
                self.page.html += &format!("{opening} {html}</p>\n");
            } else if let Some(definition) = self.survey.footnotes.get(note.label.as_str()).cloned()
                && let Start::Footnote { text, .. } = self.lines.start(definition.start, definition.end)
            {
                self.at = definition.start;
                self.page.line = self.at;
                self.paragraph(&opening, text, definition.end, None);
                self.section(definition.end);
            }
        }
    }
}
