//! Splits an Org text into lines, and classifies each by the element that it starts.

use std::collections::HashMap;
use std::ops::{Index, Range};

#[derive(Clone, Copy)]
pub struct Line<'t> {
    pub text: &'t str,
    /// The bytes of space before the body.
    pub indent: usize,
    /// The text without space at either end.
    pub body: &'t str,
}

/// What a line starts. `last` is the index of the line that closes it.
pub enum Start<'t> {
    Blank,
    Text,
    /// A comment or a `CLOCK:` line.
    Hidden,
    Rule,
    TableRow,
    /// The top of a table that is drawn with `+` and `-`.
    DrawnTable,
    FixedWidth,
    Keyword {
        key: String,
        value: &'t str,
    },
    Item(Item<'t>),
    Footnote {
        label: &'t str,
        text: &'t str,
    },
    /// A `#+begin_` block. `last` is `None` only for a shader, since any other block that is not closed is text.
    Block {
        name: String,
        parameters: &'t str,
        last: Option<usize>,
    },
    Drawer {
        last: usize,
    },
    Maths {
        last: usize,
    },
}

pub struct Item<'t> {
    pub is_ordered: bool,
    /// What follows the bullet.
    pub text: &'t str,
}

pub struct Lines<'t> {
    all: Vec<Line<'t>>,
    /// The indices of the lines that can close something, keyed by their bodies in lower case.
    closers: HashMap<String, Vec<usize>>,
}

impl<'t> Index<usize> for Lines<'t> {
    type Output = Line<'t>;

    fn index(&self, at: usize) -> &Line<'t> {
        &self.all[at]
    }
}

impl<'t> Lines<'t> {
    pub fn new(text: &'t str) -> Self {
        let all: Vec<Line> = text.lines().map(Line::new).collect();
        let mut closers: HashMap<String, Vec<usize>> = HashMap::new();
        for (at, line) in all.iter().enumerate() {
            if ["#+end_", ":end:", "\\end{"].iter().any(|start| after(line.body, start).is_some()) {
                closers.entry(line.body.to_ascii_lowercase()).or_default().push(at);
            }
        }
        Self { all, closers }
    }

    pub fn count(&self) -> usize {
        self.all.len()
    }

    pub fn within(&self, range: Range<usize>) -> &[Line<'t>] {
        &self.all[range]
    }

    /// Returns the index of the first headline from this line on, or the number of lines if there is none.
    pub fn next_headline(&self, from: usize) -> usize {
        (from..self.count()).find(|&at| self.all[at].headline().is_some()).unwrap_or(self.count())
    }

    /// Returns the first line of a section after its planning line, which holds the headline's dates.
    pub fn after_plan(&self, section: Range<usize>) -> usize {
        let is_plan =
            |body: &str| ["SCHEDULED:", "DEADLINE:", "CLOSED:"].iter().any(|word| body.starts_with(word));
        let has_plan = section.start > 0 && !section.is_empty() && is_plan(self.all[section.start].body);
        section.start + usize::from(has_plan)
    }

    /// Returns the names and values in the drawer that starts a section. Comments may come before a file's drawer.
    pub fn properties(&self, section: Range<usize>) -> impl Iterator<Item = (&'t str, &'t str)> {
        let mut starts =
            (self.after_plan(section.clone())..section.end).map(|at| (at, self.start(at, section.end)));
        let inside = match starts.find(|(_, start)| !matches!(start, Start::Hidden | Start::Blank)) {
            Some((at, Start::Drawer { last })) => at + 1..last,
            _ => 0..0,
        };
        self.all[inside].iter().filter_map(|line| {
            let (name, value) = first_word(line.body);
            Some((name.strip_prefix(':')?.strip_suffix(':')?, value))
        })
    }

    /// Returns the keys and values of the keywords that belong to the element at this line, the nearest first.
    pub fn keywords_above(&self, at: usize) -> impl Iterator<Item = (String, &'t str)> {
        self.all[..at].iter().rev().map_while(|line| match line.start_alone() {
            Start::Keyword { key, value } if key != "call" => Some((key, value)),
            _ => None,
        })
    }

    /// Returns where the footnote that starts at this line ends: at the next footnote, or at two blank lines.
    pub fn footnote_end(&self, first: usize, end: usize) -> usize {
        self.first_outside_blocks(first + 1..end, |at| {
            matches!(self.all[at].start_alone(), Start::Footnote { .. }) || self.is_gap(at, end)
        })
    }

    /// Returns the end of the results after a `#+RESULTS:`. They are one element, or nothing if a blank line follows.
    pub fn results_end(&self, from: usize, end: usize) -> usize {
        let is_affiliated = |at: usize| match self.start(at, end) {
            Start::Keyword { key, .. } => key == "name" || key == "caption" || key.starts_with("attr_"),
            _ => false,
        };
        let Some(first) = (from..end).find(|&at| !is_affiliated(at)) else { return end };
        let run_end = |goes_on: fn(Start) -> bool| {
            (first + 1..end).find(|&at| !goes_on(self.start(at, end))).unwrap_or(end)
        };
        match self.start(first, end) {
            Start::Block { last: Some(last), .. } | Start::Drawer { last } | Start::Maths { last } => {
                last + 1
            }
            Start::FixedWidth => run_end(|start| matches!(start, Start::FixedWidth)),
            Start::TableRow | Start::DrawnTable => {
                run_end(|start| matches!(start, Start::TableRow | Start::DrawnTable))
            }
            Start::Text => run_end(|start| matches!(start, Start::Text)),
            Start::Item(_) => self.first_outside_blocks(first + 1..end, |at| {
                let line = self.all[at];
                match line.start_alone() {
                    Start::Blank => self.is_gap(at, end),
                    Start::Item(_) => line.indent < self.all[first].indent,
                    _ => line.indent <= self.all[first].indent,
                }
            }),
            _ => first,
        }
    }

    /// Returns whether two blank lines start here.
    fn is_gap(&self, at: usize, end: usize) -> bool {
        at + 1 < end && self.all[at].body.is_empty() && self.all[at + 1].body.is_empty()
    }

    fn first_outside_blocks(&self, range: Range<usize>, is_it: impl Fn(usize) -> bool) -> usize {
        let mut at = range.start;
        while at < range.end && !is_it(at) {
            at = match self.start(at, range.end) {
                Start::Block { last: Some(last), .. } | Start::Drawer { last } | Start::Maths { last } => {
                    last + 1
                }
                _ => at + 1,
            };
        }
        at
    }

    /// Returns what the line at this index starts, in a container that ends before the index `end`.
    pub fn start(&self, at: usize, end: usize) -> Start<'t> {
        let line = self.all[at];
        let closer = |body: &str| {
            let indices = self.closers.get(&body.to_ascii_lowercase())?;
            let next = indices.get(indices.partition_point(|&index| index <= at))?;
            if *next < end { Some(*next) } else { None }
        };
        let body = line.body;
        if let Some((name, parameters)) = line.block() {
            let last = closer(&format!("#+end_{name}"));
            if last.is_some() || name == "shader" {
                return Start::Block { name, parameters, last };
            }
        }
        if is_drawer(body)
            && let Some(last) = closer(":end:")
        {
            return Start::Drawer { last };
        }
        if let Some((name, _)) = body.strip_prefix("\\begin{").and_then(|rest| rest.split_once('}'))
            && let Some(last) = closer(&format!("\\end{{{name}}}"))
        {
            return Start::Maths { last };
        }
        line.start_alone()
    }
}

impl<'t> Line<'t> {
    fn new(text: &'t str) -> Self {
        let rest = text.trim_start_matches([' ', '\t']);
        Self { text, indent: text.len() - rest.len(), body: rest.trim_ascii_end() }
    }

    /// If the line is a headline, returns its level and what follows its stars.
    pub fn headline(self) -> Option<(usize, &'t str)> {
        let rest = self.text.trim_start_matches('*');
        let level = self.text.len() - rest.len();
        if level > 0 && rest.starts_with([' ', '\t']) { Some((level, rest.trim())) } else { None }
    }

    /// If the line opens a block, returns the name after `#+begin_` in lower case, and the rest of the line.
    pub fn block(self) -> Option<(String, &'t str)> {
        let (name, parameters) = first_word(after(self.body, "#+begin_")?);
        Some((name.to_ascii_lowercase(), parameters))
    }

    pub fn opens_shader(self) -> bool {
        self.block().is_some_and(|(name, _)| name == "shader")
    }

    /// Classifies the line by itself, leaving aside the elements that need a later line to close them.
    fn start_alone(self) -> Start<'t> {
        let body = self.body;
        let (word, rest) = first_word(body);
        let number = word.strip_suffix(['.', ')']).unwrap_or_default();
        let is_ordered = !number.is_empty() && number.bytes().all(|byte| byte.is_ascii_digit());
        // The time in `#+RESULTS[(2026-01-02 10:00:00) HASH]:` has colons of its own.
        if let Some((_, value)) = after(body, "#+results[").and_then(|rest| rest.split_once("]:")) {
            return Start::Keyword { key: "results".to_owned(), value: value.trim() };
        }
        if let Some((key, value)) = body.strip_prefix("#+").and_then(|rest| rest.split_once(':')) {
            // A caption may have a short form, in brackets.
            let key = key.split('[').next().unwrap_or_default();
            if !key.contains([' ', '\t']) {
                return Start::Keyword { key: key.to_ascii_lowercase(), value: value.trim() };
            }
        }
        if let Some((label, text)) = self.text.strip_prefix("[fn:").and_then(|rest| rest.split_once(']'))
            && is_name(label)
        {
            return Start::Footnote { label, text };
        }
        match word {
            "" => Start::Blank,
            "#" => Start::Hidden,
            "CLOCK:" if rest.starts_with('[') => Start::Hidden,
            ":" => Start::FixedWidth,
            "-" | "+" => Start::Item(Item { is_ordered, text: rest }),
            "*" if self.indent > 0 => Start::Item(Item { is_ordered, text: rest }),
            _ if is_ordered => Start::Item(Item { is_ordered, text: rest }),
            _ if body.starts_with('|') => Start::TableRow,
            _ if body.len() >= 5 && body.bytes().all(|byte| byte == b'-') => Start::Rule,
            _ if body.starts_with("+-") && body.bytes().all(|byte| b"+-".contains(&byte)) => {
                Start::DrawnTable
            }
            _ => Start::Text,
        }
    }
}

/// Strips a prefix that may be in any letter case.
pub fn after<'t>(text: &'t str, prefix: &str) -> Option<&'t str> {
    let (start, rest) = text.split_at_checked(prefix.len())?;
    if start.eq_ignore_ascii_case(prefix) { Some(rest) } else { None }
}

/// Splits a text into its first word and the rest.
pub fn first_word(text: &str) -> (&str, &str) {
    let (word, rest) = text.split_once([' ', '\t']).unwrap_or((text, ""));
    (word, rest.trim_start())
}

/// Returns whether the text can be the name of a drawer or a footnote.
pub fn is_name(text: &str) -> bool {
    !text.is_empty() && text.chars().all(|character| character.is_alphanumeric() || "-_".contains(character))
}

fn is_drawer(body: &str) -> bool {
    let name = body.strip_prefix(':').and_then(|rest| rest.strip_suffix(':'));
    name.is_some_and(|name| is_name(name) && !name.eq_ignore_ascii_case("end"))
}
