//! Finds where each construct within a paragraph ends.
//!
//! The possible ends of each kind are indexed when they are first asked for, so later searches need not scan the text.

use std::collections::HashMap;

/// What may follow the marker that closes emphasis.
const AFTER_EMPHASIS: &[u8] = b" \t\n-.,;:!?'\")}[\\";

pub struct Ends<'t> {
    text: &'t [u8],
    occurrences: HashMap<&'static str, Vec<usize>>,
    /// For each emphasis marker, the offsets at which it can close emphasis.
    emphases: HashMap<u8, Vec<usize>>,
    /// For each kind of opening bracket, a map from the offset of each to the offset of its match.
    partners: HashMap<u8, HashMap<usize, usize>>,
}

impl<'t> Ends<'t> {
    pub fn new(text: &'t str) -> Self {
        Self {
            text: text.as_bytes(),
            occurrences: HashMap::new(),
            emphases: HashMap::new(),
            partners: HashMap::new(),
        }
    }

    /// Returns the first offset of a pattern at or after `from`.
    pub fn next(&mut self, pattern: &'static str, from: usize) -> Option<usize> {
        let text = self.text;
        let list = || (0..text.len()).filter(|&at| text[at..].starts_with(pattern.as_bytes())).collect();
        first_from(self.occurrences.entry(pattern).or_insert_with(list), from)
    }

    /// Returns whether none of the patterns starts in `from..to`.
    pub fn is_clear(&mut self, patterns: &[&'static str], from: usize, to: usize) -> bool {
        patterns.iter().all(|pattern| self.next(pattern, from).is_none_or(|at| at >= to))
    }

    /// Finds the marker before `limit` that closes the one at `opening`. Emphasis may cross at most one line end.
    pub fn emphasis(&mut self, opening: usize, limit: usize) -> Option<usize> {
        let text = self.text;
        let marker = text[opening];
        let can_close = |at: usize| text[at] == marker && !text[at - 1].is_ascii_whitespace();
        let is_followed = |at: usize| text.get(at + 1).is_none_or(|byte| AFTER_EMPHASIS.contains(byte));
        let list = || (1..text.len()).filter(|&at| can_close(at) && is_followed(at)).collect();
        let closers = self.emphases.entry(marker).or_insert_with(list);
        let closing = match first_from(closers, opening + 2) {
            Some(at) if at < limit => at,
            // Within other emphasis, the last character needs nothing after it.
            _ if limit > opening + 2 && can_close(limit - 1) => limit - 1,
            _ => return None,
        };
        let second_line = self.next("\n", opening).map_or(closing, |at| at + 1);
        if self.is_clear(&["\n"], second_line, closing) { Some(closing) } else { None }
    }

    /// Finds the bracket or the brace that matches the one at `opening`.
    pub fn partner(&mut self, opening: usize) -> Option<usize> {
        let text = self.text;
        let (open, close) = match text.get(opening)? {
            b'[' => (b'[', b']'),
            b'{' => (b'{', b'}'),
            _ => return None,
        };
        let list = || {
            let mut partners = HashMap::new();
            let mut unclosed = Vec::new();
            for (at, &byte) in text.iter().enumerate() {
                if byte == open {
                    unclosed.push(at);
                } else if byte == close
                    && let Some(opening) = unclosed.pop()
                {
                    partners.insert(opening, at);
                }
            }
            partners
        };
        self.partners.entry(open).or_insert_with(list).get(&opening).copied()
    }
}

fn first_from(offsets: &[usize], from: usize) -> Option<usize> {
    offsets.get(offsets.partition_point(|&at| at < from)).copied()
}
