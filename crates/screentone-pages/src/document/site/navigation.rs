//! Writes the links that lead from one page of a site to the others.

use html_escape::{encode_double_quoted_attribute as attribute, encode_text};

use super::Page;
use crate::html::url_between;

fn link(from: &Page, to: &Page, relation: &str) -> String {
    let url = url_between(&from.path, &to.path);
    format!("<a href=\"{}\"{relation}>{}</a>", attribute(&url), encode_text(&to.title))
}

/// Writes a table of contents, for a site in which no lesson is the index.
pub fn contents(index: &Page, lessons: &[Page]) -> String {
    let items: String =
        lessons.iter().map(|lesson| format!("<li>{}</li>\n", link(index, lesson, ""))).collect();
    format!("<h1>{}</h1>\n<ol class=\"st-contents\">\n{items}</ol>\n", encode_text(&index.title))
}

/// Puts the body of the lesson at `at` below a link to the index and above links to its neighbours.
pub fn around(body: &str, at: usize, lessons: &[Page], index: &Page) -> String {
    let page = &lessons[at];
    let mut html = String::new();
    if page.path != index.path {
        html += &format!("<nav class=\"st-home\" aria-label=\"Site\">{}</nav>\n", link(page, index, ""));
    }
    html += body;
    let previous = lessons[..at].last().map(|previous| link(page, previous, " rel=\"prev\""));
    let next = lessons.get(at + 1).map(|next| link(page, next, " rel=\"next\""));
    let neighbours: String = previous.into_iter().chain(next).collect();
    if !neighbours.is_empty() {
        html += &format!("<nav class=\"st-neighbours\" aria-label=\"Lessons\">{neighbours}</nav>\n");
    }
    html
}
