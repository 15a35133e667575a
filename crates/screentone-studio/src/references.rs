//! The places where a GLSL text names another file.
//!
//! They are read from its lines and not from the compiler, because a text that has an error can be saved too, and
//! because a line that `#if` leaves out today may count tomorrow.

use std::ops::Range;

use crate::folder::is_source;

pub struct Reference<'t> {
    /// The path as it is written, without quotes or `file://`.
    pub path: &'t str,
    /// Where `path` lies in the text.
    bytes: Range<usize>,
    /// Where the whole word lies, with any `file://`, if it has no quotes. It needs them if its new path has a space.
    bare_word: Option<Range<usize>>,
}

pub fn find(text: &str) -> Vec<Reference<'_>> {
    let mut references = imported(text);
    let mut start = 0;
    for line in text.split(['\n', '\r']) {
        let end = start + line.len();
        start = end + 1;
        let Some((mut rest, takes_several)) = paths_of(line) else { continue };
        while let Some((reference, after)) = next_word(rest, end) {
            references.push(reference);
            rest = if takes_several { after } else { "" };
        }
    }
    references.sort_by_key(|reference| reference.bytes.start);
    references.dedup_by(|later, earlier| later.bytes.start < earlier.bytes.end);
    references
}

/// The strings of an ISF header that may be the paths of its imported images. Headers are often not valid JSON.
fn imported(text: &str) -> Vec<Reference<'_>> {
    let header = text.split_once("*/").map_or("", |(header, _)| header);
    let Some(mut start) = header.to_ascii_uppercase().find("\"IMPORTED\"") else { return Vec::new() };
    let mut references = Vec::new();
    // Every other piece lies between quotes.
    for (index, path) in header[start..].split('"').enumerate() {
        if index % 2 == 1 && path.contains('.') && !is_source(path) {
            references.push(Reference { path, bytes: start..start + path.len(), bare_word: None });
        }
        start += path.len() + 1;
    }
    references
}

/// The end of a line, from its first path on, and whether more may follow that.
fn paths_of(line: &str) -> Option<(&str, bool)> {
    if let Some(directive) = line.trim_start_matches('\u{feff}').trim_start().strip_prefix('#') {
        let directive = directive.trim_start();
        if let Some(rest) = directive.strip_prefix("include") {
            return Some((rest, false));
        }
        if let Some(numbered) = directive.strip_prefix("iChannel") {
            let rest = numbered.trim_start_matches(|letter: char| letter.is_ascii_digit()).trim_start();
            return (!rest.starts_with("::")).then_some((rest, false));
        }
    }
    let (code, comment) = line.split_once("//")?;
    // glslCanvas names a sampler's image in the comment after it.
    if code.contains("sampler2D") && !comment.trim_start().starts_with('@') {
        return Some((comment, false));
    }
    let (name, rest) = comment.trim_start().split_once(char::is_whitespace)?;
    match name {
        "@passes" => Some((rest, true)),
        "@glyph" | "@sdf" | "@tileset" => Some((rest.rsplit_once("font=")?.1, false)),
        _ => None,
    }
}

/// The first word of `rest`, which ends at the byte `end` of the text, and what follows the word.
fn next_word(rest: &str, end: usize) -> Option<(Reference<'_>, &str)> {
    let rest = rest.trim_start();
    if rest.starts_with("//") || rest.starts_with("/*") {
        return None;
    }
    let closer = match rest.chars().next()? {
        quote @ ('"' | '\'') => Some(quote),
        '<' => Some('>'),
        _ => None,
    };
    let (word, after) = match closer {
        Some(closer) => rest[1..].split_once(closer)?,
        None => rest.split_once(char::is_whitespace).unwrap_or((rest, "")),
    };
    let word_start = end - rest.len() + usize::from(closer.is_some());
    let word_end = word_start + word.len();
    let path = word.strip_prefix("file://").unwrap_or(word);
    let bare_word = closer.is_none().then_some(word_start..word_end);
    Some((Reference { path, bytes: word_end - path.len()..word_end, bare_word }, after))
}

/// The text with other paths in place of some of its own, which must be in order.
pub fn rewrite(text: &str, changes: &[(Reference, String)]) -> String {
    let mut rewritten = String::new();
    let mut done = 0;
    for (Reference { bytes, bare_word, .. }, path) in changes {
        match bare_word {
            Some(word) if path.contains(char::is_whitespace) => {
                let scheme = &text[word.start..bytes.start];
                rewritten += &text[done..word.start];
                rewritten += &format!("\"{scheme}{path}\"");
            }
            _ => {
                rewritten += &text[done..bytes.start];
                rewritten += path;
            }
        }
        done = bytes.end;
    }
    rewritten + &text[done..]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_way_of_naming_a_file_is_found_and_rewritten() {
        let text = "\u{feff}#include \"é.glsl\"\r\n # include <b.h>\n#iChannel0 file://c.png // d.png\n\
                    #iChannel0::WrapMode \"Clamp\"\n// @passes e.glsl 'f g.glsl' // h.glsl\n\
                    uniform sampler2D i; // @sdf i \"font=j\" font=k.ttf rows=top\n// see l.glsl\n#include \"open";
        let references = find(text);
        let paths: Vec<&str> = references.iter().map(|reference| reference.path).collect();
        assert_eq!(paths, ["é.glsl", "b.h", "c.png", "e.glsl", "f g.glsl", "k.ttf"]);

        let moved = paths.iter().map(|path| format!("x y/{path}"));
        let changes: Vec<_> = references.into_iter().zip(moved).collect();
        assert_eq!(
            rewrite(text, &changes),
            "\u{feff}#include \"x y/é.glsl\"\r\n # include <x y/b.h>\n#iChannel0 \"file://x y/c.png\" // d.png\n\
             #iChannel0::WrapMode \"Clamp\"\n// @passes \"x y/e.glsl\" 'x y/f g.glsl' // h.glsl\n\
             uniform sampler2D i; // @sdf i \"font=j\" font=\"x y/k.ttf\" rows=top\n// see l.glsl\n#include \"open"
        );
    }
}
