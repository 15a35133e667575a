//! Reads an Org shader block, with the options on its first line and in the keywords above it.

use std::ops::Range;

use super::Reader;
use super::babel::Exports;
use crate::document::Piece;
use crate::document::block::{Block, Shows};

pub const UNENDED: &str = "this block has no `#+end_shader`, or is in a drawer; a line inside it that starts with `*` \
                           needs a comma before it";

/// Header arguments that are for Emacs, and so are none of a shader's options.
const BABEL_ARGUMENTS: [&str; 10] =
    ["exports", "results", "eval", "cache", "session", "tangle", "mkdirp", "comments", "padline", "noweb"];

impl Reader<'_> {
    /// Adds a shader block. `inside` has the indices of the source's lines. They count from 0, so the first is also the
    /// number, counting from 1, of the line that opens the block.
    pub(super) fn shader(&mut self, own_options: &str, inside: Range<usize>, exports: Exports) {
        let line = inside.start;
        let runs_into_next = self.lines.within(inside.clone()).iter().any(|line| line.opens_shader());
        let shows = match exports {
            Exports::None if !runs_into_next => return self.keywords.clear(),
            Exports::Code => Shows::Source,
            Exports::Results => Shows::Picture,
            _ => Shows::Both,
        };
        let mut options = Vec::new();
        for keyword in std::mem::take(&mut self.keywords) {
            match keyword.key.as_str() {
                "name" => options.push(Ok(vec![("id".to_owned(), keyword.value.to_owned())])),
                "attr_diff" | "attr_shader" => options.push(parse_options(keyword.value)),
                _ => self.keywords.push(keyword),
            }
        }
        self.flush_keywords();
        options.push(if runs_into_next { Err(UNENDED.into()) } else { parse_options(own_options) });
        let options: Result<Vec<_>, _> = options.into_iter().collect();
        let block = options.and_then(|all| {
            let mut all = all.concat();
            all.retain(|(name, _)| !BABEL_ARGUMENTS.iter().any(|known| name.eq_ignore_ascii_case(known)));
            Ok(Block { shows, ..Block::new(line, self.content(inside), all)? })
        });
        if let Ok(Block { id: Some(id), .. }) = &block {
            self.page.name(id);
        }
        self.page.push_piece(Piece::from_block(line, block));
    }
}

/// Reads `:name some words :other "a :value"`.
pub fn parse_options(text: &str) -> Result<Vec<(String, String)>, String> {
    let mut options = Vec::<(String, String)>::new();
    let mut is_quoted = false;
    for word in text.split_whitespace() {
        if let Some(name) = word.strip_prefix(':').filter(|name| !name.is_empty() && !is_quoted) {
            options.push((name.to_owned(), String::new()));
            continue;
        }
        let Some((_, value)) = options.last_mut() else {
            return Err(format!("`{word}` is not an option; write :NAME VALUE"));
        };
        if value.is_empty() {
            is_quoted = word.starts_with('"') && !word[1..].contains('"');
        } else {
            is_quoted &= !word.contains('"');
            value.push(' ');
        }
        value.push_str(word);
    }
    let unquoted = |value: &str| value.strip_prefix('"')?.strip_suffix('"').map(str::to_owned);
    Ok(options.into_iter().map(|(name, value)| (name, unquoted(&value).unwrap_or(value))).collect())
}
