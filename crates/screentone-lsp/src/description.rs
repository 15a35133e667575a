//! What is said of a name, in whichever markup the editor shows.

use gen_lsp_types::{MarkupContent, MarkupKind};

/// Some lines of code, and the words that follow them.
#[derive(Debug, Default)]
pub struct Description {
    pub code: Vec<String>,
    /// Our own paragraphs, with code between backticks.
    pub paragraphs: Vec<String>,
    /// The lines of an author's comment, which stay text whatever they hold.
    pub remark: Vec<String>,
}

impl Description {
    pub fn is_empty(&self) -> bool {
        self.code.is_empty() && self.paragraphs.is_empty()
    }

    pub fn markup(self, takes_markdown: bool) -> MarkupContent {
        let mut code = self.code.join("\n");
        let mut remark = self.remark.join(" ");
        if takes_markdown {
            // No line of code starts with a backtick, so none can close the fence.
            code = if code.is_empty() { code } else { format!("```glsl\n{code}\n```") };
            remark = escape(&remark);
        }
        let mut parts = [vec![code], self.paragraphs, vec![remark]].concat();
        parts.retain(|part| !part.is_empty());
        let kind = if takes_markdown { MarkupKind::Markdown } else { MarkupKind::PlainText };
        MarkupContent { kind, value: parts.join("\n\n") }
    }
}

/// An editor would fetch the picture that a stranger's comment linked to.
fn escape(text: &str) -> String {
    let mut escaped = String::new();
    for character in text.chars() {
        if r"\`*_[]<>#&~".contains(character) {
            escaped.push('\\');
        }
        escaped.push(character);
    }
    escaped
}
