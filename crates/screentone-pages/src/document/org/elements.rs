//! Writes the elements of a section as HTML: paragraphs, lists, tables, blocks and keywords.

use std::ops::Range;

use html_escape::{encode_double_quoted_attribute as attribute, encode_text};

use super::babel::Unknown;
use super::lines::{Item, Line, Start, first_word, is_name};
use super::link::MAX_PREFIX;
use super::{Keyword, Reader, shader, with_stack_room};
use crate::document::Piece;

impl<'t> Reader<'t> {
    /// Reads up to the line at `end`. In a list item, whose bullet has the indent `margin`, it also stops at a line
    /// that is indented no further, and at two blank lines.
    pub(super) fn elements(&mut self, end: usize, margin: Option<usize>) {
        while self.at < end {
            let line = self.lines[self.at];
            let is_outside = match margin {
                None => false,
                Some(_) if line.body.is_empty() => {
                    self.at + 1 < end && self.lines[self.at + 1].body.is_empty()
                }
                Some(margin) => line.indent <= margin,
            };
            if is_outside {
                return;
            }
            with_stack_room(|| self.element(end, margin));
        }
    }

    fn element(&mut self, end: usize, margin: Option<usize>) {
        let first = self.at;
        let start = self.lines.start(first, end);
        self.page.line = first;
        let image_attributes =
            if matches!(start, Start::Text) { self.html_attributes() } else { String::new() };
        if matches!(start, Start::Footnote { .. }) || self.hidden_results.contains(&first) {
            // The caption of what is left out goes with it.
            self.keywords.clear();
        }
        if !matches!(start, Start::Blank | Start::Hidden | Start::Keyword { .. } | Start::Block { .. }) {
            self.flush_keywords();
        }
        match start {
            Start::Blank | Start::Hidden => self.at += 1,
            Start::Keyword { .. } if self.hidden_results.contains(&first) => {
                self.at = self.lines.results_end(first + 1, end);
            }
            Start::Keyword { key, value } => {
                self.at += 1;
                self.keyword(Keyword { line: first + 1, key, value });
            }
            Start::Rule => {
                self.at += 1;
                self.page.html += "<hr>\n";
            }
            Start::Text => {
                self.page.image_attributes = image_attributes;
                self.paragraph("<p>", self.lines[first].body, end, margin);
                self.page.image_attributes.clear();
            }
            Start::Footnote { .. } => self.at = self.lines.footnote_end(first, end),
            Start::Item(item) => self.list(&item, end),
            Start::TableRow => self.table(end),
            Start::DrawnTable => {
                let rows = self.take_while(end, |line| line.body.starts_with(['|', '+']));
                self.listing(&self.content(rows));
            }
            Start::FixedWidth => {
                let rows = self.take_while(end, |line| first_word(line.body).0 == ":");
                let rows = self.lines.within(rows).iter().map(|line| line.body.get(2..).unwrap_or_default());
                self.listing(&rows.collect::<Vec<_>>().join("\n"));
            }
            Start::Maths { last } => {
                self.at = last + 1;
                self.page.html += &format!("<pre>{}</pre>\n", encode_text(&self.content(first..self.at)));
            }
            Start::Drawer { last } => {
                self.at = last + 1;
                if let Some(at) = (first..last).find(|&at| self.lines[at].opens_shader()) {
                    self.page.push_piece(Piece::Error(at + 1, shader::UNENDED.into()));
                }
            }
            Start::Block { last: None, .. } => {
                self.at += 1;
                self.keywords.clear();
                self.page.push_piece(Piece::Error(first + 1, shader::UNENDED.into()));
            }
            Start::Block { name, parameters, last: Some(last) } => {
                self.block(&name, parameters, first + 1..last);
                self.at = last + 1;
            }
        }
    }

    /// Moves past the consecutive lines that satisfy `is_one`, and returns their indices.
    pub(super) fn take_while(&mut self, end: usize, is_one: impl Fn(&Line) -> bool) -> Range<usize> {
        let first = self.at;
        self.at += self.lines.within(first..end).iter().take_while(|line| is_one(line)).count();
        first..self.at
    }

    /// Writes a paragraph that starts on the current line. `text` is the part of that line which belongs to it.
    pub(super) fn paragraph(&mut self, opening: &str, text: &str, end: usize, margin: Option<usize>) {
        let mut text = text.to_owned();
        self.at += 1;
        while self.at < end
            && margin.is_none_or(|margin| self.lines[self.at].indent > margin)
            && matches!(self.lines.start(self.at, end), Start::Text)
        {
            text.extend(["\n", self.lines[self.at].body]);
            self.at += 1;
        }
        if !text.is_empty() || opening != "<p>" {
            self.page.html += opening;
            self.page.inline(&text);
            self.page.html += "</p>\n";
        }
    }

    fn keyword(&mut self, keyword: Keyword<'t>) {
        let value = keyword.value;
        match keyword.key.as_str() {
            "html" => self.page.html.extend([value, "\n"]),
            "link" if value.len() > MAX_PREFIX => {
                let reason = format!("this `#+LINK:` is longer than the limit of {MAX_PREFIX} bytes");
                self.page.push_piece(Piece::Error(keyword.line, reason));
            }
            _ => self.keywords.push(keyword),
        }
    }

    /// Returns the attributes that the pending `#+ATTR_HTML:` keywords give, as HTML.
    fn html_attributes(&self) -> String {
        let keywords = self.keywords.iter().filter(|keyword| keyword.key == "attr_html");
        let options = keywords.flat_map(|keyword| shader::parse_options(keyword.value).unwrap_or_default());
        let options = options.filter(|(name, value)| is_name(name) && value != "nil");
        options.map(|(name, value)| format!(" {name}=\"{}\"", attribute(&value))).collect()
    }

    /// Writes out the pending keywords, for an element that is not a shader.
    pub(super) fn flush_keywords(&mut self) {
        for Keyword { line, key, value } in std::mem::take(&mut self.keywords) {
            match key.as_str() {
                "name" => self.page.anchor(value),
                "caption" => {
                    self.page.html += "<p><b>";
                    self.page.inline(value);
                    self.page.html += "</b></p>\n";
                }
                "attr_diff" | "attr_shader" => {
                    self.page
                        .push_piece(Piece::Error(line, format!("no shader block follows this `#+{key}:`")));
                }
                _ => {}
            }
        }
    }

    fn block(&mut self, name: &str, parameters: &str, inside: Range<usize>) {
        let (language, options) = first_word(parameters);
        if name == "shader" || name == "src" {
            let exports = match self.page.babel.exports(&self.lines, self.at) {
                Ok(exports) => exports,
                Err(Unknown) => {
                    return self.page.push_piece(Piece::Error(inside.start, Unknown::REASON.into()));
                }
            };
            if name == "shader" {
                return self.shader(parameters, inside, exports);
            }
            if language.eq_ignore_ascii_case("shader") {
                return self.shader(options, inside, exports);
            }
            if !exports.has_code() {
                // Its name may still be the place that a link leads to.
                self.keywords.retain(|keyword| keyword.key != "caption");
                return self.flush_keywords();
            }
        }
        self.flush_keywords();
        let (opening, closing) = match name {
            "src" | "example" => return self.listing(&self.content(inside)),
            "export" if language.eq_ignore_ascii_case("html") => {
                let html = self.content(inside);
                return self.page.html.push_str(&html);
            }
            "export" | "comment" => return,
            "verse" => {
                let verse = self.content(inside);
                self.page.html += "<p class=\"verse\">";
                self.page.inline(verse.trim_end());
                return self.page.html.push_str("</p>\n");
            }
            "quote" => ("<blockquote>", "</blockquote>\n"),
            "center" => ("<div class=\"center\">", "</div>\n"),
            _ => ("", ""),
        };
        self.page.html += opening;
        self.at = inside.start;
        self.elements(inside.end, None);
        self.flush_keywords();
        self.page.html += closing;
    }

    /// Returns lines as they were written, without their common margin or the commas that escape them.
    pub(super) fn content(&self, range: Range<usize>) -> String {
        let lines = self.lines.within(range);
        let margin =
            lines.iter().filter(|line| !line.body.is_empty()).map(|line| line.indent).min().unwrap_or(0);
        let mut content = String::new();
        for line in lines {
            let (indent, rest) = line.text.split_at(line.indent);
            let guarded = rest.trim_start_matches(',');
            let is_guarded = rest.starts_with(',') && (guarded.starts_with('*') || guarded.starts_with("#+"));
            content.extend([&indent[margin.min(line.indent)..], &rest[usize::from(is_guarded)..], "\n"]);
        }
        content
    }

    fn listing(&mut self, text: &str) {
        self.page.html += &format!("<pre><code>{}</code></pre>\n", encode_text(text));
    }

    fn list(&mut self, first: &Item, end: usize) {
        let indent = self.lines[self.at].indent;
        let has_terms = !first.is_ordered && term_of(first.text).is_some();
        let tag = if first.is_ordered {
            "ol"
        } else if has_terms {
            "dl"
        } else {
            "ul"
        };
        self.page.html += &format!("<{tag}>");
        while self.at < end
            && self.lines[self.at].indent == indent
            && let Start::Item(item) = self.lines.start(self.at, end)
        {
            let text = self.open_item(item.text, has_terms);
            self.paragraph("<p>", text, end, Some(indent));
            self.elements(end, Some(indent));
            self.page.html += if has_terms { "</dd>" } else { "</li>" };
        }
        self.page.html += &format!("</{tag}>\n");
    }

    /// Writes an item's number, box and term, and returns the rest of its first line.
    fn open_item(&mut self, mut text: &'t str, has_terms: bool) -> &'t str {
        let mut opening = "<li>".to_owned();
        if let Some((counter, rest)) = text.strip_prefix("[@").and_then(|rest| rest.split_once(']'))
            && counter.bytes().all(|byte| byte.is_ascii_alphanumeric())
        {
            opening = format!("<li value=\"{counter}\">");
            text = rest.trim_start();
        }
        let mut checkbox = "";
        if let Some((mark @ ("[ ]" | "[-]" | "[X]" | "[x]"), rest)) = text.split_at_checked(3) {
            checkbox = match mark {
                "[X]" | "[x]" => "<input type=\"checkbox\" disabled checked> ",
                _ => "<input type=\"checkbox\" disabled> ",
            };
            text = rest.trim_start();
        }
        if has_terms {
            let (term, rest) = term_of(text).unwrap_or(("", text));
            self.page.html += "<dt>";
            self.page.inline(term);
            opening = "</dt><dd>".to_owned();
            text = rest;
        }
        self.page.html.extend([&opening, checkbox]);
        text
    }
}

/// Splits `term :: description` into its two sides.
fn term_of(text: &str) -> Option<(&str, &str)> {
    text.split_once(" :: ").or_else(|| Some((text.strip_suffix(" ::")?, "")))
}
