//! What stands within a line, where the parser's own HTML would lose it or leave it unescaped.

use html_escape::{encode_double_quoted_attribute as attribute, encode_text};
use linkify::{LinkFinder, LinkKind};
use orgize::ast::Link;
use orgize::export::{Container, Event, TraversalContext, Traverser};
use orgize::rowan::ast::AstNode;
use orgize::{SyntaxKind, SyntaxNode};

use super::{Writer, range_of};

/// The name in `<<name>>`.
pub fn target(node: &SyntaxNode) -> Option<String> {
    (node.kind() == SyntaxKind::TARGET).then(|| node.to_string().trim_matches(['<', '>']).to_owned())
}

impl Writer<'_> {
    pub(super) fn inline(&mut self, event: Event, context: &mut TraversalContext) {
        let written = |node: &SyntaxNode| &self.text[range_of(node)];
        let html = match &event {
            Event::Text(text) if self.literal_depth == 0 => with_links(text),
            Event::LatexFragment(maths) => encode_text(written(maths.syntax())).into(),
            Event::LatexEnvironment(maths) => format!("<pre>{}</pre>", encode_text(written(maths.syntax()))),
            Event::Timestamp(time) => encode_text(written(time.syntax())).into(),
            Event::Cookie(count) => encode_text(written(count.syntax())).into(),
            Event::Macros(call) => encode_text(written(call.syntax())).into(),
            Event::InlineCall(call) => encode_text(written(call.syntax())).into(),
            Event::InlineSrc(code) => format!("<code>{}</code>", encode_text(&*code.value())),
            Event::Enter(Container::Target(named)) => {
                self.anchor(&target(named.syntax()).unwrap_or_default());
                return context.skip();
            }
            Event::Enter(Container::FnRef(note)) => {
                context.skip();
                let inside = written(note.syntax()).trim_start_matches("[fn:").trim_end_matches(']');
                match inside.split_once(':') {
                    Some((_, words)) => format!(" ({})", with_links(words.trim())),
                    None => format!("<sup><a href=\"#fn-{0}\">{0}</a></sup>", attribute(inside)),
                }
            }
            Event::Enter(Container::FnDef(note)) => {
                context.skip();
                let (name, words) =
                    written(note.syntax()).trim_start_matches("[fn:").split_once(']').unwrap_or_default();
                format!("<p id=\"fn-{0}\"><sup>{0}</sup>{1}</p>\n", attribute(name), with_links(words))
            }
            Event::Enter(Container::Link(link)) => return self.link(&link.clone(), event, context),
            Event::Enter(Container::ListItem(item)) => {
                let state =
                    item.checkbox().map(|mark| if mark.eq_ignore_ascii_case("x") { " checked" } else { "" });
                self.html.event(event, context);
                state.map(|state| format!("<input type=\"checkbox\" disabled{state}> ")).unwrap_or_default()
            }
            _ => {
                match event {
                    Event::Enter(Container::Code(_) | Container::Verbatim(_)) => self.literal_depth += 1,
                    Event::Leave(Container::Code(_) | Container::Verbatim(_) | Container::Link(_)) => {
                        self.literal_depth -= 1
                    }
                    _ => {}
                }
                return self.html.event(event, context);
            }
        };
        self.html.push_str(html);
    }

    fn link(&mut self, link: &Link, event: Event, context: &mut TraversalContext) {
        let path = link.path();
        // Only a link with a description is entered, and later left.
        self.literal_depth += usize::from(link.has_description());
        let Some(id) = self.places.by_path.get(&*path) else {
            self.prose.images.extend(link.is_image().then(|| path.trim_start_matches("file:").to_owned()));
            return self.html.event(event, context);
        };
        self.html.push_str(format!("<a href=\"#{}\">", attribute(id)));
        if !link.has_description() {
            self.html.push_str(format!("{}</a>", encode_text(path.trim_start_matches('*'))));
            context.skip();
        }
    }
}

fn with_links(text: &str) -> String {
    let mut finder = LinkFinder::new();
    let span = |span: linkify::Span| match (span.kind(), span.as_str()) {
        (Some(_), url) if url.starts_with("http") => format!("<a href=\"{0}\">{0}</a>", attribute(url)),
        (_, words) => encode_text(words).into(),
    };
    finder.kinds(&[LinkKind::Url]).spans(text).map(span).collect()
}
