//! The author's comments and line breaks, carried into the code that is written.

use screentone_material::syntax::Aside;

use crate::text::comment;

/// The asides that have not been written yet.
pub struct Asides<'a>(pub &'a [Aside]);

/// A declaration with its comments.
#[derive(Default)]
pub struct Commented {
    /// An empty one is a blank line.
    pub above: Vec<String>,
    pub code: String,
    pub beside: String,
}

impl Commented {
    /// Whole lines. Those of `code` after its first have their own indentation.
    pub fn lines(&self, indent: &str) -> String {
        let line =
            |text: &String| if text.is_empty() { "\n".to_owned() } else { format!("{indent}{text}\n") };
        let last = format!("{} {}", self.code, self.beside).trim_end().to_owned();
        self.above.iter().chain([&last]).map(line).collect()
    }
}

impl Asides<'_> {
    /// Takes those before `end`, as the comment on each line that they touch; empty where there is none.
    /// A line with a `// @step` is left out, since each target has its own way to give a step.
    fn lines(&mut self, end: u32) -> Vec<String> {
        let taken;
        (taken, self.0) = self.0.split_at(self.0.partition_point(|aside| aside.at < end));
        let lines = taken.split(|aside| aside.comment.is_none()).enumerate().filter_map(|(index, line)| {
            let texts: Vec<&str> = line.iter().filter_map(|aside| aside.comment.as_deref()).collect();
            match texts.concat() {
                text if text.split_whitespace().next() == Some("@step") => (index == 0).then(String::new),
                _ if texts.is_empty() => Some(String::new()),
                text => Some(comment(&text)),
            }
        });
        lines.collect()
    }

    /// The comments and blank lines above a declaration that starts at `start`, with the comments inside it that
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

    /// The comments that are left in a declaration which ends at `end`, or follow it on its line before `next`.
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
