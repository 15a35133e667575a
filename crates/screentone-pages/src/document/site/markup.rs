//! Finds the addresses and the ids in a page's HTML, whether they came from Markdown, Org or the author's own tags.

use std::collections::HashSet;

use html_escape::encode_double_quoted_attribute as attribute;
use html5gum::{DefaultEmitter, StartTag, Token, Tokenizer};

const ADDRESSES: [&str; 5] = ["href", "src", "poster", "data", "xlink:href"];

fn start_tags(html: &str) -> impl Iterator<Item = StartTag<usize>> {
    let mut emitter = DefaultEmitter::<usize>::new_with_span();
    // What is in a script or a style is not markup.
    emitter.naively_switch_states(true);
    Tokenizer::new_with_emitter(html, emitter).filter_map(|token| match token {
        Ok(Token::StartTag(tag)) => Some(tag),
        _ => None,
    })
}

fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).into_owned()
}

/// Returns the ids and names in a page, which are what a URL's fragment can refer to.
pub fn ids(html: &str) -> HashSet<String> {
    let attributes = start_tags(html).flat_map(|tag| tag.attributes);
    attributes
        .filter(|(name, _)| matches!(&name[..], b"id" | b"name"))
        .map(|(_, value)| text(&value))
        .collect()
}

/// Replaces each address by what `rewrite` gives for it. A tag in which no address changes stays as it was written.
pub fn with_addresses(html: &str, mut rewrite: impl FnMut(&str) -> String) -> String {
    let mut result = String::with_capacity(html.len());
    let mut copied = 0;
    for tag in start_tags(html) {
        let mut written = format!("<{}", text(&tag.name));
        let mut has_changed = false;
        for (name, value) in &tag.attributes {
            let name = text(name);
            let old = text(value);
            let new = match name.as_str() {
                "srcset" if !old.contains("data:") => with_candidates(&old, &mut rewrite),
                "data" if &tag.name[..] != b"object" => old.clone(),
                name if ADDRESSES.contains(&name) => rewrite(&old),
                _ => old.clone(),
            };
            has_changed |= new != old;
            written += &format!(" {name}=\"{}\"", attribute(&new));
        }
        if has_changed {
            result.extend([
                &html[copied..tag.span.start],
                &written,
                if tag.self_closing { "/>" } else { ">" },
            ]);
            copied = tag.span.end;
        }
    }
    result + &html[copied..]
}

/// Rewrites a list such as `small.png 1x, large.png 2x`.
fn with_candidates(list: &str, rewrite: &mut impl FnMut(&str) -> String) -> String {
    let candidates = list.split(',').map(|candidate| match candidate.split_whitespace().next() {
        Some(url) => candidate.replacen(url, &rewrite(url), 1),
        None => candidate.to_owned(),
    });
    candidates.collect::<Vec<_>>().join(",")
}
