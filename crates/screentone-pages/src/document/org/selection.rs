//! Parses headlines, and chooses those that are published.

use std::collections::HashSet;

use super::lines::{Lines, first_word};
use super::survey::Survey;

pub struct Headline<'t> {
    /// The index of its line.
    pub at: usize,
    pub level: usize,
    /// Its task keyword, such as `TODO`.
    pub state: Option<&'t str>,
    pub title: &'t str,
    /// Its tags, separated by colons.
    tags: &'t str,
    /// Whether what is under it is left out.
    pub is_folded: bool,
}

impl<'t> Headline<'t> {
    fn new(at: usize, level: usize, text: &'t str, states: &States) -> Self {
        let is_tags = |word: &str| {
            let is_allowed = |character: char| character.is_alphanumeric() || ":_@#%".contains(character);
            word.len() > 2 && word.starts_with(':') && word.ends_with(':') && word.chars().all(is_allowed)
        };
        let (mut title, tags) = match text.rsplit_once([' ', '\t']).unwrap_or(("", text)) {
            (title, tags) if is_tags(tags) => (title.trim_end(), tags),
            _ => (text, ""),
        };
        let mut state = None;
        let (word, rest) = first_word(title);
        if states.open.contains(word) || states.done.contains(word) {
            state = Some(word);
            title = rest;
        }
        if let [b'[', b'#', _, b']', ..] = title.as_bytes() {
            title = title[4..].trim_start();
        }
        Self { at, level, state, title, tags, is_folded: false }
    }

    fn has_any(&self, tags: &HashSet<&str>) -> bool {
        self.tags.split(':').any(|tag| tags.contains(tag))
    }
}

/// The words that make a headline a task.
struct States<'t> {
    open: HashSet<&'t str>,
    done: HashSet<&'t str>,
}

impl<'t> States<'t> {
    fn new(survey: &Survey<'t>) -> Self {
        let mut states = Self { open: HashSet::from(["TODO"]), done: HashSet::from(["DONE"]) };
        // A state may have its key after it, as in `NEXT(n)`.
        let names = |words: &'t str| words.split_whitespace().filter_map(|word| word.split('(').next());
        for sequence in ["todo", "seq_todo", "typ_todo"].into_iter().flat_map(|key| survey.values(key)) {
            let sides = sequence.split_once('|').or_else(|| sequence.rsplit_once([' ', '\t']));
            let (open, done) = sides.unwrap_or(("", sequence));
            states.open.extend(names(open));
            states.done.extend(names(done));
        }
        states
    }
}

pub struct Selection<'t> {
    /// Whether the text before the first headline is published.
    pub has_preamble: bool,
    pub headlines: Vec<Headline<'t>>,
}

impl<'t> Selection<'t> {
    pub fn new(lines: &Lines<'t>, survey: &Survey<'t>) -> Self {
        let states = States::new(survey);
        let all = (0..lines.count()).filter_map(|at| {
            let (level, text) = lines[at].headline()?;
            Some(Headline::new(at, level, text, &states))
        });
        let mut headlines: Vec<Headline> = all.collect();
        prune(&mut headlines, |headline| first_word(headline.title).0 == "COMMENT");

        let file_tags: Vec<&str> = survey.words("filetags").flat_map(|tags| tags.split(':')).collect();
        let mut selecting: HashSet<&str> = survey.words("select_tags").collect();
        if selecting.is_empty() {
            selecting.insert("export");
        }
        let is_all_selected = file_tags.iter().any(|tag| selecting.contains(tag)) && !headlines.is_empty();
        let has_selected = !is_all_selected && headlines.iter().any(|headline| headline.has_any(&selecting));
        if has_selected {
            keep_selected(&mut headlines, &selecting);
        }

        // Org forgets `noexport` once other tags are named, but nobody who writes it wants to be published.
        let excluding: HashSet<&str> = survey.words("exclude_tags").chain(["noexport"]).collect();
        let is_all_excluded = file_tags.iter().any(|tag| excluding.contains(tag));
        let tasks = survey.option("tasks:");
        let is_hidden_task = |state: &str| match tasks {
            Some("nil") => true,
            Some("todo") => states.done.contains(state),
            Some("done") => !states.done.contains(state),
            _ => false,
        };
        let archives = survey.option("arch:");
        let archiving = HashSet::from(["ARCHIVE"]);
        prune(&mut headlines, |headline| {
            let is_archived = headline.has_any(&archiving);
            headline.is_folded = is_archived && archives != Some("t");
            is_all_excluded
                || headline.has_any(&excluding)
                || headline.state.is_some_and(is_hidden_task)
                || (is_archived && archives == Some("nil"))
                // This is where Org keeps the definitions, which are published apart.
                || headline.title == "Footnotes"
        });
        Self { has_preamble: !is_all_selected && !has_selected, headlines }
    }
}

/// Removes each headline that is hidden, and all that are under one that is hidden or folded.
fn prune(headlines: &mut Vec<Headline>, mut is_hidden: impl FnMut(&mut Headline) -> bool) {
    let mut deepest = usize::MAX;
    headlines.retain_mut(|headline| {
        if headline.level > deepest {
            return false;
        }
        let is_hidden = is_hidden(headline);
        deepest = if is_hidden || headline.is_folded { headline.level } else { usize::MAX };
        !is_hidden
    });
}

/// Keeps the subtrees that have one of the tags, and the headlines above those.
fn keep_selected(headlines: &mut Vec<Headline>, tags: &HashSet<&str>) {
    let mut selected = HashSet::new();
    let mut ancestors: Vec<&Headline> = Vec::new();
    let mut root_level = None;
    for headline in headlines.iter() {
        while ancestors.pop_if(|ancestor| ancestor.level >= headline.level).is_some() {}
        ancestors.push(headline);
        // The selected subtree ends at the next headline that is no deeper than its root.
        if root_level.is_some_and(|level| headline.level <= level) {
            root_level = None;
        }
        if root_level.is_none() && headline.has_any(tags) {
            root_level = Some(headline.level);
        }
        if root_level.is_some() {
            selected.extend(ancestors.drain(..).map(|ancestor| ancestor.at));
        }
    }
    headlines.retain(|headline| selected.contains(&headline.at));
}
