//! Babel's `:exports`, which says whether a block's code and its results are published. No code is ever run.

use std::collections::HashMap;

use super::lines::{Lines, Start, after, first_word};
use super::shader::options_of;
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

    /// What a line of header arguments chooses, if it does. Switches such as `-n` may come first.
    pub fn chosen_in(arguments: &str) -> Option<Choice> {
        let options = options_of(&format!(":switches - {arguments}")).ok()?;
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

/// What the `header-args` properties choose, at every line.
#[derive(Default)]
pub struct Babel {
    /// By language, or by the empty name for all, each line from which the choice is another.
    changes: HashMap<String, Vec<(usize, Option<Choice>)>>,
}

impl Babel {
    pub fn new(lines: &Lines, survey: &Survey) -> Self {
        let mut babel = Self::default();
        for (name, arguments) in survey.values("property").map(first_word) {
            babel.set(0, name, arguments);
        }
        // For each property of a subtree that is open: its level, its language and the choice that it replaced.
        let mut replaced: Vec<(usize, String, Option<Choice>)> = Vec::new();
        let mut level = 0;
        let mut at = 0;
        loop {
            let end = lines.next_headline(at);
            for (name, arguments) in lines.properties(at..end) {
                replaced.extend(babel.set(at, name, arguments).map(|(language, old)| (level, language, old)));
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

    /// Takes in a property, if it is `header-args`, and gives its language and the choice before it.
    fn set(&mut self, at: usize, name: &str, arguments: &str) -> Option<(String, Option<Choice>)> {
        let suffix = after(name, "header-args")?;
        let language = suffix.trim_start_matches(':');
        let (language, is_added) = language.strip_suffix('+').map_or((language, false), |bare| (bare, true));
        let language = language.to_ascii_lowercase();
        let changes = self.changes.entry(language.clone()).or_default();
        let old = changes.last().and_then(|&(_, choice)| choice);
        changes.push((at, Exports::chosen_in(arguments).or(old.filter(|_| is_added))));
        Some((language, old))
    }

    pub fn inherited(&self, at: usize, language: &str) -> Option<Choice> {
        let of_language = |language: &str| {
            let changes = self.changes.get(language)?;
            changes[..changes.partition_point(|&(line, _)| line <= at)].last()?.1
        };
        of_language(&language.to_ascii_lowercase()).or_else(|| of_language(""))
    }

    /// That of the source block, the shader or the `#+CALL:` at this line. A `#+HEADER:` wins over the line itself.
    pub fn exports(&self, lines: &Lines, at: usize) -> Choice {
        let (own, fallback) = match lines.start(at, lines.count()) {
            // To Org this is no source block, so the properties of those are not meant for it.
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
