//! Highlights a source in either language, as lines of HTML with a class for each kind of token.

use html_escape::encode_text;
use screentone::Language;

const KEYWORDS: &str = "break case const continue default discard do else false for highp if in inout layout lowp \
                        mediump out precision return struct switch true uniform varying while";
const SCALARS: [&str; 5] = ["void", "bool", "int", "uint", "float"];

/// Returns HTML for each of `source.lines()`. No span crosses a line's end, so that a changeset can take any line.
pub fn lines(source: &str, language: Language) -> Vec<String> {
    let mut html = String::new();
    let mut rest = source;
    while !rest.is_empty() {
        let (class, length) = token(rest, language);
        for (index, part) in rest[..length].split('\n').enumerate() {
            if index > 0 {
                html.push('\n');
            }
            // mdBook would act on `{{#include}}` if it ran after this.
            let text = encode_text(part).replace('{', "&#123;");
            if class.is_empty() || part.is_empty() {
                html += &text;
            } else {
                html += &format!("<span class=\"st-{class}\">{text}</span>");
            }
        }
        rest = &rest[length..];
    }
    html.lines().map(str::to_owned).collect()
}

/// Returns the class of the first token, and its length in bytes.
fn token(text: &str, language: Language) -> (&'static str, usize) {
    let is_wordy = |character: char| character.is_ascii_alphanumeric() || character == '_';
    let run = |from: usize, belongs: &dyn Fn(char) -> bool| {
        text[from..].find(|c| !belongs(c)).map_or(text.len(), |at| from + at)
    };
    match text.as_bytes() {
        [b'/', b'/', ..] => {
            let is_directive = text[2..].trim_start_matches([' ', '\t']).starts_with('@');
            (if is_directive { "directive" } else { "comment" }, run(0, &|c| c != '\n'))
        }
        [b'/', b'*', ..] => ("comment", text[2..].find("*/").map_or(text.len(), |at| at + 4)),
        [b'#', ..] if language == Language::Material => ("number", run(1, &is_wordy)),
        [b'#', ..] => ("directive", run(1, &is_wordy)),
        [b'@', ..] => ("keyword", run(1, &is_wordy)),
        [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] => ("number", run(0, &|c| is_wordy(c) || c == '.')),
        [first, ..] if is_wordy(char::from(*first)) => {
            let (word, after) = text.split_at(run(0, &is_wordy));
            let is_material = language == Language::Material;
            let class = if !is_material && KEYWORDS.split(' ').any(|keyword| keyword == word) {
                "keyword"
            } else if is_type(word) || (is_material && word == "color") {
                "type"
            } else if after.starts_with('(') {
                "call"
            } else {
                ""
            };
            (class, word.len())
        }
        _ => ("", text.ceil_char_boundary(1)),
    }
}

fn is_type(word: &str) -> bool {
    let plain = word.strip_prefix(['b', 'i', 'u']).unwrap_or(word);
    let size = ["vec", "mat", "sampler"].iter().find_map(|kind| plain.strip_prefix(kind));
    SCALARS.contains(&word) || size.is_some_and(|size| size.starts_with(['2', '3', '4']) || size == "Cube")
}
