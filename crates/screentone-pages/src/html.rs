//! The markup of a page and of one element. Users' text enters it only through here, and stays text.

use html_escape::{encode_double_quoted_attribute as attribute, encode_text};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

const RESERVED_IN_URL: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');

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

/// A `<screentone-view>` with controls, around its poster.
pub fn view(content: Content, poster_url: &str, (width, height): (u32, u32), label: &str) -> String {
    let (src, inline) = match content {
        Content::At(url) => (format!(" src=\"{}\"", attribute(url)), String::new()),
        Content::Inline(json) => {
            // JSON has `<` only inside strings, where it could end the script or open a comment.
            let json = json.trim_end().replace('<', "\\u003c");
            (String::new(), format!("  <script type=\"application/json\">{json}</script>\n"))
        }
    };
    let (poster_url, label) = (attribute(poster_url), attribute(label));
    format!(
        "<screentone-view{src} controls>\n  \
         <img src=\"{poster_url}\" width=\"{width}\" height=\"{height}\" alt=\"{label}\" \
         style=\"max-width: 100%; height: auto\">\n{inline}</screentone-view>"
    )
}

/// A page that shows one element, whose picture has this shape, and asks for nothing else.
pub fn page(title: &str, (width, height): (u32, u32), view: &str, script: &str) -> String {
    let heading = encode_text(title);
    let main = format!(
        "<main style=\"--aspect: {width} / {height}\">\n<h1 dir=\"auto\">{heading}</h1>\n{view}\n</main>"
    );
    document(title, include_str!("page.css"), &format!("{main}\n<script>{script}</script>"))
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
