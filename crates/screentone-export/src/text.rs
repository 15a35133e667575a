//! Formats numbers for generated code, and escapes users' text so that it stays text there.

use screentone_ir::{Channel, Filter, Wrap};

/// Writes a float literal that every target reads. It has a point, even with an exponent.
pub fn float(value: f64) -> String {
    let text = format!("{:?}", value + 0.0);
    if text.contains('.') { text } else { text.replace('e', ".0e") }
}

/// Writes a number for people or for JavaScript, with no point if it is whole.
pub fn number(value: f64) -> String {
    let text = format!("{:?}", value + 0.0);
    text.strip_suffix(".0").unwrap_or(&text).to_owned()
}

/// Describes how an image is sampled, for a comment or a note.
pub fn sampling(channel: &Channel) -> String {
    let filter = match channel.filter {
        Filter::NEAREST => "nearest".into(),
        Filter::LINEAR => "linear".into(),
        Filter::MIPMAP => "mipmap".into(),
        other => format!("{} when shrunk and {:?} when enlarged", other.minify_name(), other.magnify),
    };
    let wrap = match channel.wrap {
        Wrap::Clamp => "clamp",
        Wrap::Repeat => "repeat",
        Wrap::Mirror => "mirror",
    };
    format!("filter {filter}, wrap {wrap}")
}

/// Returns whether some compiler ends a line or the file at this character.
pub fn is_disruptive(character: char) -> bool {
    (character.is_control() && character != '\t') || matches!(character, '\u{2028}' | '\u{2029}' | '\u{ffff}')
}

/// Writes a `//` comment that ends where its line does, and that cannot be read as one of our directives.
pub fn comment(text: &str) -> String {
    let text = text.replace(is_disruptive, " ");
    let before = if text.trim_start().starts_with('@') { " -" } else { "" };
    // A backslash, or its trigraph, would join the next line on.
    let after = if ["\\", "??/"].iter().any(|end| text.trim_end().ends_with(end)) { " ." } else { "" };
    format!("//{before}{}{after}", text.trim_end())
}

/// Writes each line of `text` as a comment.
pub fn comments(text: &str) -> String {
    text.lines().map(|line| comment(&format!(" {line}")) + "\n").collect()
}

/// Writes a JavaScript template literal of exactly this text, which is also safe inside a `<script>`.
pub fn template(text: &str) -> String {
    format!("`{}`", within_script(&text.replace('\\', r"\\").replace('`', r"\`").replace("${", r"\${")))
}

/// Writes a JavaScript string literal of exactly this text, which is also safe inside a `<script>`.
pub fn quoted(text: &str) -> String {
    within_script(&serde_json::Value::from(text).to_string())
}

fn within_script(literal: &str) -> String {
    let escapes = [("</", r"<\/"), ("<!", r"<\!"), ("\u{2028}", r"\u2028"), ("\u{2029}", r"\u2029")];
    escapes.into_iter().fold(literal.to_owned(), |text, (plain, escaped)| text.replace(plain, escaped))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn floats_have_a_point() {
        assert_eq!([3.0, -0.0, 0.1, 1e-7, 2.5e-9].map(float), ["3.0", "0.0", "0.1", "1.0e-7", "2.5e-9"]);
    }

    #[test]
    fn a_comment_cannot_reach_the_next_line() {
        assert_eq!(comment(" a\nb\u{85}c\u{2028}d \\ "), r"// a b c d \ .");
        assert_eq!(comment(" @loop 3"), "// - @loop 3");
    }
}
