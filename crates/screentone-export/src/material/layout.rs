//! Carries the author's comments and line breaks into the exported code.

use screentone_material::syntax::Aside;

use crate::text::comment;

/// The comments and line ends of the source that have not been written yet.
pub struct Asides<'a>(pub &'a [Aside]);

/// A declaration with its comments.
#[derive(Default)]
pub struct Commented {
    /// The comment lines above it. An empty string is a blank line.
    pub above: Vec<String>,
    pub code: String,
    pub beside: String,
}

impl Commented {
    /// Writes it as whole lines. Only the first line of `code` is indented, since the rest already are.
    pub fn lines(&self, indent: &str) -> String {
        let line =
            |text: &String| if text.is_empty() { "\n".to_owned() } else { format!("{indent}{text}\n") };
        let last = format!("{} {}", self.code, self.beside).trim_end().to_owned();
        self.above.iter().chain([&last]).map(line).collect()
    }
}

impl Asides<'_> {
    /// Takes the asides before offset `end`, and returns the comment on each line that they touch, or an empty string
    /// where there is none. A line with a `// @step` is left out, since each target has its own way to give a step.
    fn lines(&mut self, end: u32) -> Vec<String> {
        let (taken, rest) = self.0.split_at(self.0.partition_point(|aside| aside.at < end));
        self.0 = rest;
        let mut lines = Vec::new();
        for (index, line) in taken.split(|aside| aside.comment.is_none()).enumerate() {
            let texts: Vec<&str> = line.iter().filter_map(|aside| aside.comment.as_deref()).collect();
            let text = texts.concat();
            if text.split_whitespace().next() == Some("@step") {
                // The first line also holds code, so it stays, without its comment.
                if index == 0 {
                    lines.push(String::new());
                }
            } else if texts.is_empty() {
                lines.push(String::new());
            } else {
                lines.push(comment(&text));
            }
        }
        lines
    }

    /// Takes the comments and blank lines above a declaration that starts at `start`, and the comments inside it that
    /// come before `head_end`.
    pub fn above(&mut self, start: u32, head_end: u32) -> Vec<String> {
        let mut lines = self.lines(start);
        lines.pop_if(|last| last.is_empty());
        if lines.first().is_some_and(String::is_empty) {
            lines.remove(0);
        }
        lines.extend(self.lines(head_end).into_iter().filter(|line| !line.is_empty()));
        lines.dedup_by(|a, b| a.is_empty() && b.is_empty());
        lines
    }

    /// Takes the comments that are left in a declaration which ends at `end`, and those after it on its line, up to
    /// the declaration at `next`.
    pub fn beside(&mut self, end: u32, next: u32) -> String {
        let line_end = self.0.iter().find(|aside| aside.at >= end && aside.comment.is_none());
        let mut lines = self.lines(line_end.map_or(next, |aside| aside.at.min(next)));
        lines.retain(|line| !line.is_empty());
        lines.join(" ")
    }

    /// Breaks the line of `code` if the source does before `end`, and starts the next with `indent`.
    pub fn follow(&mut self, end: u32, indent: &str, code: &mut String) {
        let mut lines = self.lines(end);
        if lines.len() <= 1 && lines.iter().all(String::is_empty) {
            return;
        }
        lines.pop_if(|last| last.is_empty());
        for (index, line) in lines.iter().enumerate().filter(|(index, line)| *index == 0 || !line.is_empty())
        {
            code.truncate(code.trim_end().len());
            if !line.is_empty() {
                code.extend(if index == 0 { [" ", "", line] } else { ["\n", indent, line] });
            }
        }
        code.extend(["\n", indent]);
    }
}
