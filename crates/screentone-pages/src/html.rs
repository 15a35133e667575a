//! The markup of a page and of one element. Users' text enters it only through here, and stays text.

use std::path::{Component, Path};

use html_escape::{encode_double_quoted_attribute as attribute, encode_text};
use html5gum::{Token, Tokenizer};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use screentone::{Inputs, Language};

const RESERVED_IN_URL: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');

/// Until its script has run, a browser takes the element for inline text, which can have no size. Any rule of the
/// page's own wins over this.
pub const UNDEFINED_STYLE: &str = ":where(screentone-view:not(:defined, [hidden])) { display: block; width: 640px; max-width: 100%; min-height: 0 }";

/// Where an element finds its bundle.
#[derive(Clone, Copy)]
pub enum Content<'a> {
    /// A URL.
    At(&'a str),
    /// Its JSON.
    Inline(&'a str),
}

/// The relative URL of a file in the same folder.
pub fn url_of(name: &str) -> String {
    utf8_percent_encode(name, RESERVED_IN_URL).to_string()
}

/// The relative URL by which a page leads to another file. Both paths are from the top of their site.
pub fn url_between(page: &Path, target: &Path) -> String {
    let names = |path: &Path| -> Vec<String> {
        let components = path.components().filter(|component| *component != Component::CurDir);
        components.map(|component| url_of(&component.as_os_str().to_string_lossy())).collect()
    };
    let folder = names(page.parent().unwrap_or(page));
    let target = names(target);
    let shared = folder.iter().zip(&target).take_while(|(ours, theirs)| ours == theirs).count();
    "../".repeat(folder.len() - shared) + &target[shared..].join("/")
}

/// What a piece of HTML says, without its tags.
pub fn text_of(html: &str) -> String {
    let texts = Tokenizer::new(html).filter_map(|token| match token {
        Ok(Token::String(text)) => Some(String::from_utf8_lossy(&text).into_owned()),
        _ => None,
    });
    texts.collect()
}

/// A `<screentone-view>` with controls, around its poster.
pub fn view(content: Content, poster_url: &str, inputs: &Inputs, label: &str) -> String {
    let (width, height) = inputs.size();
    // As the live picture does, a material stretches to its box, and GLSL mostly keeps its proportions.
    let fit = if inputs.shader().language() == Language::Material { "fill" } else { "cover" };
    let (src, inline) = match content {
        Content::At(url) => (format!(" src=\"{}\"", attribute(url)), String::new()),
        Content::Inline(json) => {
            // JSON has `<` only inside strings, where it could end the script or open a comment.
            let json = json.trim_end().replace('<', "\\u003c");
            (String::new(), format!("  <script type=\"application/json\">{json}</script>\n"))
        }
    };
    let poster_url = attribute(poster_url);
    let label = attribute(label);
    format!(
        "<screentone-view{src} controls>\n  \
         <img src=\"{poster_url}\" width=\"{width}\" height=\"{height}\" alt=\"{label}\" \
         style=\"display: block; width: 100%; height: 100%; max-height: inherit; object-fit: {fit}\">\n{inline}</screentone-view>"
    )
}

/// A page that shows one element, whose picture has this shape, and asks for nothing else. `scripts` is HTML.
pub fn page(title: &str, (width, height): (u32, u32), view: &str, scripts: &str) -> String {
    let heading = encode_text(title);
    let main = format!(
        "<main style=\"--aspect: {width} / {height}\">\n<h1 dir=\"auto\">{heading}</h1>\n{view}\n</main>"
    );
    document(title, include_str!("page.css"), &format!("{main}\n{scripts}"))
}

pub fn document(title: &str, style: &str, body: &str) -> String {
    let title = encode_text(title);
    format!(
        r#"<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{title}</title>
<link rel="icon" href="data:,">
<style>
{style}</style>
</head>
<body>
{body}
</body>
</html>
"#
    )
}
