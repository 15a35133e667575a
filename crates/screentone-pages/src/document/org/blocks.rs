//! Blocks whose lines are not Org: shaders, listings and HTML.

use std::ops::Range;

use html_escape::encode_text;
use orgize::export::Container;
use orgize::rowan::ast::AstNode;
use orgize::{SyntaxKind, SyntaxNode};

use super::{Writer, range_of};
use crate::document::Piece;
use crate::document::block::Block;

pub const UNENDED: &str = "this block has no `#+end_shader`, or is in a drawer; a line inside it that starts with `*` \
                           needs a comma before it";

/// Reads `:name some words :other "a :value"`.
fn options_of(text: &str) -> Result<Vec<(String, String)>, String> {
    let mut options = Vec::<(String, String)>::new();
    let unquoted = |value: &str| value.strip_prefix('"')?.strip_suffix('"').map(str::to_owned);
    for word in text.split_whitespace() {
        let is_quoted =
            options.last().is_some_and(|(_, value)| value.starts_with('"') && !value[1..].contains('"'));
        match (word.strip_prefix(':').filter(|name| !name.is_empty() && !is_quoted), options.last_mut()) {
            (Some(name), _) => options.push((name.to_owned(), String::new())),
            (None, Some((_, value))) => value.extend([if value.is_empty() { "" } else { " " }, word]),
            (None, None) => return Err(format!("`{word}` is not an option; write :NAME VALUE")),
        }
    }
    Ok(options.into_iter().map(|(name, value)| (name, unquoted(&value).unwrap_or(value))).collect())
}

fn part(block: &SyntaxNode, kind: SyntaxKind) -> Range<usize> {
    block.children().find(|child| child.kind() == kind).as_ref().map(range_of).unwrap_or_default()
}

impl Writer<'_> {
    /// A block's lines as they were written, less their common margin and the commas that guard them.
    fn content(&mut self, block: &SyntaxNode) -> String {
        let inside = part(block, SyntaxKind::BLOCK_BEGIN).end..part(block, SyntaxKind::BLOCK_END).start;
        self.unopened.extract_if(inside.clone(), |_| true).for_each(drop);
        let lines =
            self.text[inside].split_inclusive('\n').map(|line| (line, line.trim_start_matches([' ', '\t'])));
        let margins =
            lines.clone().filter(|(_, rest)| *rest != "\n").map(|(line, rest)| line.len() - rest.len());
        let margin = margins.min().unwrap_or(0);
        let unguard = |(line, rest): (&str, &str)| {
            let is_guarded = rest.starts_with(',')
                && ["*", "#+"].iter().any(|start| rest.trim_start_matches(',').starts_with(start));
            let indent = line.len() - rest.len();
            [&line[margin.min(indent)..indent], &rest[usize::from(is_guarded)..]].concat()
        };
        lines.map(unguard).collect()
    }

    /// Takes a shader block, with the keywords before it, and says whether it was one.
    pub(super) fn shader(&mut self, container: &Container) -> bool {
        let (node, words_before_options) = match container {
            Container::ExportBlock(block) if self.unopened.remove(&range_of(block.syntax()).start) => {
                (block.syntax(), 1)
            }
            Container::SourceBlock(block)
                if block.language().is_some_and(|name| name.eq_ignore_ascii_case("shader")) =>
            {
                (block.syntax(), 2)
            }
            _ => return false,
        };
        let begin = part(node, SyntaxKind::BLOCK_BEGIN);
        let runs_into_next = self.unopened.range(range_of(node)).next().is_some();
        let (line, source) = ((self.line_of)(begin.start), self.content(node));
        let own =
            self.text[begin].split_whitespace().skip(words_before_options).collect::<Vec<_>>().join(" ");

        let mut options = Vec::new();
        self.keywords.retain(|(_, key, value)| {
            options.push(match key.as_str() {
                "name" => Ok(vec![("id".to_owned(), value.clone())]),
                "attr_diff" | "attr_shader" => options_of(value),
                _ => return true,
            });
            false
        });
        self.place_keywords();
        options.push(if runs_into_next { Err(UNENDED.into()) } else { options_of(&own) });
        let block = options
            .into_iter()
            .collect::<Result<Vec<_>, _>>()
            .and_then(|all| Block::new(line, source, all.concat()));
        self.pieces.push(Piece::Text(std::mem::take(&mut self.html).finish()));
        self.pieces.push(Piece::of_block(line, block));
        true
    }

    /// Writes any other such block, and says whether it was one.
    pub(super) fn verbatim(&mut self, container: &Container) -> bool {
        let listing = |text: String| format!("<pre><code>{}</code></pre>\n", encode_text(&text));
        let html = match container {
            Container::SourceBlock(block) => Some(listing(self.content(block.syntax()))),
            Container::ExampleBlock(block) => Some(listing(self.content(block.syntax()))),
            Container::FixedWidth(lines) => Some(listing(lines.value())),
            Container::ExportBlock(block) => Some(self.content(block.syntax()))
                .filter(|_| block.ty().is_some_and(|ty| ty.eq_ignore_ascii_case("html"))),
            Container::CommentBlock(block) => Some(self.content(block.syntax())).filter(|_| false),
            _ => return false,
        };
        self.html.push_str(html.unwrap_or_default());
        true
    }
}
