//! Writes the inline objects of a paragraph as HTML: emphasis, links, footnotes, maths and the like.

use std::ops::Range;

use html_escape::{encode_double_quoted_attribute as attribute, encode_text};
use linkify::{LinkFinder, LinkKind};
use orgize::Org;
use orgize::ast::Entity;

use super::babel::Exports;
use super::ends::Ends;
use super::lines::is_name;
use super::link::{address, is_image};
use super::{Page, with_stack_room};

/// What may come before the marker that opens emphasis.
const BEFORE_EMPHASIS: &[u8] = b" \t\n-({'\"";
/// The kinds of link that may stand in angle brackets.
const LINK_TYPES: [&str; 8] = ["http", "https", "ftp", "mailto", "news", "file", "attachment", "id"];
/// The most bytes in the name of an entity, a language or a footnote.
const MAX_NAME: usize = 128;
/// The most bytes in a word that is searched for a bare URL.
const MAX_BARE_URL: usize = 2048;

enum Object<'t> {
    /// More Org text, to be written between these two pieces of HTML.
    Nested(&'static str, Range<usize>, &'static str),
    Literal(&'t str),
    Code(&'t str),
    Html(String),
    Link {
        path: &'t str,
        description: Option<Range<usize>>,
    },
    Target(&'t str),
    Footnote {
        label: &'t str,
        definition: Option<Range<usize>>,
    },
}

/// An object, and the offset after it.
type Found<'t> = Option<(Object<'t>, usize)>;

impl Page {
    pub(super) fn inline(&mut self, text: &str) {
        Inline { text, ends: Ends::new(text), page: self, is_in_link: false }.write(0..text.len());
    }

    /// Returns the HTML for an entity such as `alpha`. It asks the orgize crate, which has Org's table of them.
    fn entity(&mut self, name: &str) -> Option<String> {
        let look_up = || Some(Org::parse(format!("\\{name}")).first_node::<Entity>()?.html().to_owned());
        self.entities.entry(name.to_owned()).or_insert_with(look_up).clone()
    }
}

struct Inline<'t, 'p> {
    text: &'t str,
    ends: Ends<'t>,
    page: &'p mut Page,
    is_in_link: bool,
}

impl<'t> Inline<'t, '_> {
    fn write(&mut self, range: Range<usize>) {
        let mut plain = range.start;
        let mut at = range.start;
        while at < range.end {
            let starts_word = at == plain || BEFORE_EMPHASIS.contains(&self.text.as_bytes()[at - 1]);
            let Some((object, end)) =
                self.find(at, range.end, starts_word).filter(|(_, end)| *end <= range.end)
            else {
                at += 1;
                continue;
            };
            self.write_plain(&self.text[plain..at]);
            with_stack_room(|| self.write_object(object));
            plain = end;
            at = end;
        }
        self.write_plain(&self.text[plain..range.end]);
    }

    /// Parses the object that starts at an offset, if one does. This runs at every byte, so it must not scan the text.
    fn find(&mut self, at: usize, limit: usize, starts_word: bool) -> Found<'t> {
        let bytes = self.text.as_bytes();
        let follows_text = at > 0 && !bytes[at - 1].is_ascii_whitespace();
        match bytes[at..limit] {
            [b'_', b'{', ..] if follows_text => self.braced("<sub>", at + 1, "</sub>"),
            [b'^', b'{', ..] if follows_text => self.braced("<sup>", at + 1, "</sup>"),
            [b'*' | b'/' | b'_' | b'+' | b'=' | b'~', next, ..]
                if starts_word && !next.is_ascii_whitespace() =>
            {
                self.emphasis(at, limit)
            }
            [b'[', b'[', ..] => self.link(at),
            [b'[', b'f', b'n', b':', ..] => self.footnote(at),
            [b'<', b'<', b'<', ..] => {
                let closing = self.target_end(at + 3, ">>>")?;
                Some((Object::Nested("", at + 3..closing, ""), closing + 3))
            }
            [b'<', b'<', ..] => {
                let closing = self.target_end(at + 2, ">>")?;
                Some((Object::Target(&self.text[at + 2..closing]), closing + 2))
            }
            [b'<', b'a'..=b'z', ..] if !self.is_in_link => self.angle_link(at),
            [b'@', b'@', ..] => self.snippet(at, limit),
            [b's', b'r', b'c', b'_', ..] if starts_word => self.source(at, limit),
            [b'{', b'{', b'{', ..] => self.literal(at, "}}}"),
            [b'$', b'$', ..] => self.literal(at, "$$"),
            [b'$', next, ..] if !b" \t\n.,;".contains(&next) => {
                let closing = self.ends.next("$", at + 1)?;
                let is_closed = !b" \t\n.,".contains(&bytes[closing - 1])
                    && bytes
                        .get(closing + 1)
                        .is_none_or(|byte| byte.is_ascii() && !byte.is_ascii_alphanumeric());
                if is_closed { Some((Object::Literal(&self.text[at..=closing]), closing + 1)) } else { None }
            }
            [b'\\', b'(', ..] => self.literal(at, "\\)"),
            [b'\\', b'[', ..] => self.literal(at, "\\]"),
            [b'\\', b'\\'] | [b'\\', b'\\', b'\n', ..] => Some((Object::Html("<br>".into()), at + 2)),
            [b'\\', b'_', b' ', ..] => {
                let spaces = self.name(at + 2, |character| character == ' ').len();
                Some((Object::Html("&ensp;".repeat(spaces)), at + 2 + spaces))
            }
            [b'\\', b'a'..=b'z' | b'A'..=b'Z', ..] => {
                let name = self.name(at + 1, |character| character.is_ascii_alphanumeric());
                let end = at + 1 + name.len();
                let braces = if self.text[end..].starts_with("{}") { 2 } else { 0 };
                Some((Object::Html(self.page.entity(name)?), end + braces))
            }
            _ => None,
        }
    }

    fn name(&self, from: usize, is_allowed: impl Fn(char) -> bool) -> &'t str {
        let rest = &self.text[from..];
        let end = rest.char_indices().find(|&(at, character)| at >= MAX_NAME || !is_allowed(character));
        &rest[..end.map_or(rest.len(), |(at, _)| at)]
    }

    fn braced(&mut self, before: &'static str, brace: usize, after: &'static str) -> Found<'t> {
        let closing = self.ends.partner(brace)?;
        Some((Object::Nested(before, brace + 1..closing, after), closing + 1))
    }

    fn literal(&mut self, at: usize, closer: &'static str) -> Found<'t> {
        let end = self.ends.next(closer, at + 2)? + closer.len();
        Some((Object::Literal(&self.text[at..end]), end))
    }

    fn emphasis(&mut self, at: usize, limit: usize) -> Found<'t> {
        let closing = self.ends.emphasis(at, limit)?;
        let inside = at + 1..closing;
        let object = match self.text.as_bytes()[at] {
            b'*' => Object::Nested("<b>", inside, "</b>"),
            b'/' => Object::Nested("<i>", inside, "</i>"),
            b'_' => Object::Nested("<u>", inside, "</u>"),
            b'+' => Object::Nested("<s>", inside, "</s>"),
            _ => Object::Code(&self.text[inside]),
        };
        Some((object, closing + 1))
    }

    /// Parses `[[path]]` or `[[path][description]]`.
    fn link(&mut self, at: usize) -> Found<'t> {
        let path_end = self.ends.next("]", at + 2)?;
        if path_end == at + 2 || !self.ends.is_clear(&["[", "\n"], at + 2, path_end) {
            return None;
        }
        let path = &self.text[at + 2..path_end];
        match self.text.as_bytes().get(path_end + 1)? {
            b']' => Some((Object::Link { path, description: None }, path_end + 2)),
            b'[' => {
                let description = path_end + 2..self.ends.next("]]", path_end + 2)?;
                let end = description.end + 2;
                if !self.ends.is_clear(&["[["], description.start, description.end) {
                    return None;
                }
                Some((Object::Link { path, description: Some(description) }, end))
            }
            _ => None,
        }
    }

    /// Parses a link such as `<https://example.org>`.
    fn angle_link(&mut self, at: usize) -> Found<'t> {
        let kind = self.name(at + 1, |character| character.is_ascii_lowercase());
        if !LINK_TYPES.contains(&kind) || !self.text[at + 1 + kind.len()..].starts_with(':') {
            return None;
        }
        let closing = self.target_end(at + 1, ">")?;
        Some((Object::Link { path: &self.text[at + 1..closing], description: None }, closing + 1))
    }

    /// Parses `[fn:label]`, or `[fn:label:text]` with or without its label.
    fn footnote(&mut self, at: usize) -> Found<'t> {
        let label = self.name(at + 4, |character| !":]".contains(character));
        let label_end = at + 4 + label.len();
        match self.text.as_bytes().get(label_end)? {
            b']' if is_name(label) => Some((Object::Footnote { label, definition: None }, label_end + 1)),
            b':' if label.is_empty() || is_name(label) => {
                let closing = self.ends.partner(at)?;
                let space = usize::from(self.text.as_bytes()[label_end + 1] == b' ');
                Some((
                    Object::Footnote { label, definition: Some(label_end + 1 + space..closing) },
                    closing + 1,
                ))
            }
            _ => None,
        }
    }

    fn target_end(&mut self, from: usize, closer: &'static str) -> Option<usize> {
        let closing = self.ends.next(closer, from)?;
        let name = &self.text[from..closing];
        let is_tight = !name.is_empty() && !name.starts_with(' ') && !name.ends_with(' ');
        if is_tight && self.ends.is_clear(&["<", ">", "\n"], from, closing) { Some(closing) } else { None }
    }

    /// Parses an export snippet such as `@@html:<kbd>@@`. One for another format is left out.
    fn snippet(&mut self, at: usize, limit: usize) -> Found<'t> {
        let format = self.name(at + 2, |character| character.is_ascii_alphanumeric() || character == '-');
        let colon = at + 2 + format.len();
        if format.is_empty() || !self.text[colon..].starts_with(':') {
            return None;
        }
        let closing = self.ends.next("@@", colon).filter(|closing| closing + 2 <= limit)?;
        let html = if format.eq_ignore_ascii_case("html") { &self.text[colon + 1..closing] } else { "" };
        Some((Object::Html(html.to_owned()), closing + 2))
    }

    /// Parses `src_glsl{code}`, which may have options in brackets before the code, and its results after it.
    fn source(&mut self, at: usize, limit: usize) -> Found<'t> {
        let language = self.name(at + 4, |character| !character.is_whitespace() && !"[{".contains(character));
        let bracket = at + 4 + language.len();
        let mut brace = bracket;
        if self.text[brace..].starts_with('[') {
            brace = self.ends.partner(brace)? + 1;
        }
        if language.is_empty() || !self.text[brace..].starts_with('{') {
            return None;
        }
        let closing = self.ends.partner(brace).filter(|&closing| closing < limit)?;
        let own = Exports::chosen_in(self.text[bracket..brace].trim_matches(['[', ']']));
        let chosen = own.or_else(|| self.page.babel.inherited(self.page.line, language));
        let exports = match chosen {
            Some(Ok(exports)) => exports,
            // An `:exports` that cannot be read might have hidden the code, so nothing is published.
            Some(Err(_)) => Exports::None,
            None => Exports::Both,
        };
        let mut end = closing + 1;
        let gap = self.name(end, |character| character.is_ascii_whitespace()).len();
        if !exports.has_results() && self.text[end + gap..].starts_with("{{{results(") {
            end = self.ends.next(")}}}", end).map(|at| at + 4).filter(|&at| at <= limit).unwrap_or(end);
        }
        let object = if exports.has_code() {
            Object::Code(&self.text[brace + 1..closing])
        } else {
            Object::Literal("")
        };
        Some((object, end))
    }

    fn write_object(&mut self, object: Object) {
        match object {
            Object::Nested(before, inside, after) => {
                self.page.html += before;
                self.write(inside);
                self.page.html += after;
            }
            Object::Literal(text) => self.page.html += &encode_text(text),
            Object::Code(text) => self.page.html += &format!("<code>{}</code>", encode_text(text)),
            Object::Html(html) => self.page.html += &html,
            Object::Target(name) => self.page.anchor(name),
            Object::Link { path, description } => self.write_link(path, description),
            Object::Footnote { .. } if self.page.footnotes.are_hidden => {}
            Object::Footnote { label, definition } => self.write_footnote(label, definition),
        }
    }

    fn write_footnote(&mut self, label: &str, definition: Option<Range<usize>>) {
        let (index, reference) = self.page.footnotes.refer(label);
        self.page.html += &reference;
        if let Some(definition) = definition {
            let outer = std::mem::take(&mut self.page.html);
            self.write(definition);
            let note = std::mem::replace(&mut self.page.html, outer);
            self.page.footnotes.define(index, note);
        }
    }

    fn write_image(&mut self, path: &str) {
        let attributes = std::mem::take(&mut self.page.image_attributes);
        self.page.html += &format!("<img src=\"{}\"{attributes}>", attribute(&address(path)));
    }

    fn write_link(&mut self, path: &str, description: Option<Range<usize>>) {
        let path = &self.page.links.expanded(path);
        if description.is_none() && is_image(path) {
            return self.write_image(path);
        }
        self.page.html += &format!("<a href=\"{}\">", attribute(&address(path)));
        match description {
            None => self.page.html += &encode_text(path.trim_start_matches("file:").trim_start_matches('*')),
            Some(range)
                if let shown = &self.text[range.clone()]
                    && (shown.starts_with("file:") || shown.starts_with("attachment:"))
                    && is_image(shown) =>
            {
                self.write_image(&self.page.links.expanded(shown));
            }
            Some(range) => {
                self.is_in_link = true;
                self.write(range);
                self.is_in_link = false;
            }
        }
        self.page.html += "</a>";
    }

    fn write_plain(&mut self, text: &str) {
        for word in text.split_inclusive(char::is_whitespace) {
            if self.is_in_link || word.len() > MAX_BARE_URL || !word.contains("http") {
                self.page.html += &encode_text(word);
                continue;
            }
            for span in LinkFinder::new().kinds(&[LinkKind::Url]).spans(word) {
                if span.kind().is_some() && span.as_str().starts_with("http") {
                    self.page.html += &format!("<a href=\"{0}\">{0}</a>", attribute(span.as_str()));
                } else {
                    self.page.html += &encode_text(span.as_str());
                }
            }
        }
    }
}
