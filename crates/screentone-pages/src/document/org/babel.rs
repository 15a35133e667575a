//! Reads Org Babel's `:exports`, which says whether a block's code and its results are published. No code is ever run.

use std::collections::HashMap;

use super::lines::{Lines, Start, after, first_word};
use super::shader::parse_options;
use super::survey::Survey;

/// Org exports the results of these without being asked, since they are pictures.
const PICTURE_LANGUAGES: [&str; 7] =
    ["ditaa", "dot", "gnuplot", "latex", "lilypond", "plantuml", "processing"];

#[derive(Clone, Copy)]
pub enum Exports {
    Code,
    Results,
    Both,
    None,
}

/// A value of `:exports` that is none of the four, such as one in Lisp.
#[derive(Clone, Copy)]
pub struct Unknown;

impl Unknown {
    pub const REASON: &str = "this block's `:exports` must be code, results, both or none";
}

type Choice = Result<Exports, Unknown>;

impl Exports {
    pub fn has_code(self) -> bool {
        matches!(self, Self::Code | Self::Both)
    }

    pub fn has_results(self) -> bool {
        matches!(self, Self::Results | Self::Both)
    }

    /// Returns the `:exports` in a line of header arguments, if there is one. Switches such as `-n` may come first.
    pub fn chosen_in(arguments: &str) -> Option<Choice> {
        let options = parse_options(&format!(":switches - {arguments}")).ok()?;
        let (_, value) = options.iter().rfind(|(name, _)| name.eq_ignore_ascii_case("exports"))?;
        Some(match value.to_ascii_lowercase().as_str() {
            "code" => Ok(Self::Code),
            "results" => Ok(Self::Results),
            "both" => Ok(Self::Both),
            "none" => Ok(Self::None),
            _ => Err(Unknown),
        })
    }
}

/// The `:exports` that `header-args` properties put in force at each line of a document.
#[derive(Default)]
pub struct Babel {
    /// For each language, the lines at which the choice changes, in order. The empty name stands for all languages.
    changes: HashMap<String, Vec<(usize, Option<Choice>)>>,
}

impl Babel {
    pub fn new(lines: &Lines, survey: &Survey) -> Self {
        let mut babel = Self::default();
        for (name, arguments) in survey.values("property").map(first_word) {
            babel.set(0, name, arguments);
        }
        // A subtree's properties end with it. So for each that is in force, this stack keeps the subtree's level, the
        // language, and the choice to restore.
        let mut replaced: Vec<(usize, String, Option<Choice>)> = Vec::new();
        let mut level = 0;
        let mut at = 0;
        loop {
            let end = lines.next_headline(at);
            for (name, arguments) in lines.properties(at..end) {
                if let Some((language, old)) = babel.set(at, name, arguments) {
                    replaced.push((level, language, old));
                }
            }
            if end == lines.count() {
                return babel;
            }
            level = lines[end].headline().map_or(0, |(level, _)| level);
            while let Some((_, language, old)) = replaced.pop_if(|(owner, ..)| *owner >= level) {
                babel.changes.entry(language).or_default().push((end, old));
            }
            at = end + 1;
        }
    }

    /// Applies a property if it is `header-args`, and then returns its language and the choice that it replaced.
    fn set(&mut self, at: usize, name: &str, arguments: &str) -> Option<(String, Option<Choice>)> {
        let suffix = after(name, "header-args")?;
        let language = suffix.trim_start_matches(':');
        // With a `+`, the arguments add to the inherited ones instead of replacing them.
        let is_added = language.ends_with('+');
        let language = language.strip_suffix('+').unwrap_or(language).to_ascii_lowercase();
        let changes = self.changes.entry(language.clone()).or_default();
        let old = changes.last().and_then(|&(_, choice)| choice);
        let inherited = if is_added { old } else { None };
        changes.push((at, Exports::chosen_in(arguments).or(inherited)));
        Some((language, old))
    }

    pub fn inherited(&self, at: usize, language: &str) -> Option<Choice> {
        let for_language = |language: &str| {
            let changes = self.changes.get(language)?;
            changes[..changes.partition_point(|&(line, _)| line <= at)].last()?.1
        };
        for_language(&language.to_ascii_lowercase()).or_else(|| for_language(""))
    }

    /// Returns the `:exports` of the source block, shader or `#+CALL:` at this line. A `#+HEADER:` above it wins over
    /// the line itself.
    pub fn exports(&self, lines: &Lines, at: usize) -> Choice {
        let (own, fallback) = match lines.start(at, lines.count()) {
            // To Org, `#+begin_shader` is not a source block, so it does not inherit `header-args`.
            Start::Block { name, parameters, .. } if name == "shader" => (parameters, Ok(Exports::Both)),
            Start::Block { parameters, .. } => {
                let (language, own) = first_word(parameters);
                let draws = language.eq_ignore_ascii_case("shader") || PICTURE_LANGUAGES.contains(&language);
                let default = if draws { Exports::Both } else { Exports::Code };
                (own, self.inherited(at, language).unwrap_or(Ok(default)))
            }
            _ => (lines[at].body, self.inherited(at, "").unwrap_or(Ok(Exports::Results))),
        };
        let headers = lines.keywords_above(at).filter(|(key, _)| key == "header" || key == "headers");
        headers.map(|(_, arguments)| arguments).chain([own]).find_map(Exports::chosen_in).unwrap_or(fallback)
    }
}
