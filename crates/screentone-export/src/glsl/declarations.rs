//! Rewrites global declarations, and the directives about them, in place in the user's text.

use std::collections::{HashMap, HashSet};

use screentone_glsl::lexer::Kind;

use super::listing::Listing;
use super::renames::Renames;
use super::{Source, Uniform};
use crate::Engine;
use crate::text::{comment, number};

const STORAGE: [&str; 4] = ["uniform", "varying", "in", "out"];

/// What a `uniform`, an `in` or an `out` becomes.
#[derive(Clone)]
pub enum Becomes {
    /// These declarations take its place. If the text is empty, it is removed.
    Text(String),
    /// It loses its storage qualifier, and becomes a plain global variable.
    Variable,
}

impl<'a> Listing<'a> {
    /// Rewrites global declarations. `becomes` is given each variable's storage qualifier and name, and returns its
    /// replacement if it has one. Returns the names of the variables that were replaced.
    pub fn redeclare(&mut self, becomes: impl Fn(&str, &str) -> Option<Becomes>) -> HashSet<&'a str> {
        let code = self.code();
        let mut changed = HashSet::new();
        let words: Vec<&str> = code.iter().map(|&at| self.items[at].original).collect();
        for storage in (0..words.len()).filter(|&at| STORAGE.contains(&words[at])) {
            let Some((start, ends)) = statement(&words, storage) else { continue };
            let text = |from: usize, to: usize| -> String {
                let items = self.items[code[from]..code[to]].iter().filter(|item| item.directive.is_none());
                let text: String = items.map(|item| if item.is_token() { &item.text } else { " " }).collect();
                text.split_whitespace().collect::<Vec<_>>().join(" ")
            };
            let is_name = |&at: &usize| self.items[code[at]].kind == Kind::Word;
            let declarator =
                outside_brackets(&words[..ends[0]], storage + 1).take_while(|&at| words[at] != "=");
            let Some(first) = declarator.filter(is_name).last() else {
                continue;
            };
            let names = [first].into_iter().chain(ends.iter().map(|end| end + 1));
            let mut kept = Vec::new();
            let mut lines = Vec::new();
            for (name, &end) in names.zip(&ends) {
                match becomes(words[storage], words[name]) {
                    None => {
                        kept.push(text(name, end));
                        continue;
                    }
                    Some(Becomes::Variable) => {
                        lines.push(format!("{} {};", text(storage + 1, first), text(name, end)))
                    }
                    Some(Becomes::Text(line)) => lines.push(line),
                }
                changed.insert(words[name]);
            }
            if lines.is_empty() {
                continue;
            }
            if !kept.is_empty() {
                lines.insert(0, format!("{} {};", text(start, first), kept.join(", ")));
            }
            lines.retain(|line| !line.is_empty());
            self.replace(code[start], code[ends[ends.len() - 1]], lines.join("\n"));
        }
        changed
    }

    /// Puts `text` in place of the code from `first` to `last`. A line that this leaves empty goes too.
    fn replace(&mut self, first: usize, last: usize, text: String) {
        let is_line_end =
            |at: usize| self.items.get(at).is_none_or(|item| item.original.ends_with(['\n', '\r']));
        let empties_line = text.is_empty() && is_line_end(first.wrapping_sub(1)) && is_line_end(last + 1);
        let last = if empties_line { last + 1 } else { last };
        for item in self.items.iter_mut().take(last + 1).skip(first) {
            if item.directive.is_none()
                && (item.is_token() || item.kind == Kind::Space || item.original.len() <= 2)
            {
                item.text = "".into();
            }
        }
        self.items[first].text = text.into();
    }

    /// Moves initialisers of globals into functions, because GLSL ES 3.00 allows only constant ones. From each of the
    /// first `count` mentions to the end of its statement, `T a = x, b = y;` becomes
    /// `T a, b; void start() { a = x; b = y; }`.
    ///
    /// Returns the name of the function that each mention starts, and all the mentions that were moved.
    pub fn defer_initialisers(
        &mut self,
        count: usize,
        renames: &mut Renames,
    ) -> (HashMap<usize, String>, HashSet<usize>) {
        let code = self.code();
        let mut functions = HashMap::new();
        let mut deferred = HashSet::new();
        let mut done = 0;
        let words: Vec<&str> = code.iter().map(|&at| self.items[at].original).collect();
        for first in 0..code.len() {
            let Some(mention) = self.items[code[first]].mention else { continue };
            if mention >= count || first < done {
                continue;
            }
            let Some(last) = outside_brackets(&words, first).find(|&at| words[at] == ";") else { break };
            let commas = outside_brackets(&words[..last], first).filter(|&at| words[at] == ",");
            let ends: Vec<usize> = commas.chain([last]).collect();
            let mut declarators = Vec::new();
            for (name, &end) in [first].into_iter().chain(ends.iter().map(|end| end + 1)).zip(&ends) {
                let size_end = (name + 1..end).find(|&at| words[at] == "=").unwrap_or(end);
                // An array that had its size from its initialiser, after its name or its type, must now state it.
                let brackets = [name, size_end].into_iter().find(|&at| words[..at].ends_with(&["[", "]"]));
                if let Some(after) = brackets
                    && let Some(open) = (size_end..end).find(|&at| words[at] == "(")
                {
                    let commas = outside_brackets(&words[..end], open + 1).filter(|&at| words[at] == ",");
                    self.items[code[after - 1]].text = format!("{}]", commas.count() + 1).into();
                }
                let mut declarator = self.items[code[name]].text.to_string();
                for &at in &code[name + 1..size_end] {
                    declarator += &std::mem::take(&mut self.items[at].text);
                }
                declarators.push(declarator);
                deferred.extend(self.items[code[name]].mention);
                self.items[code[end]].text = ";".into();
            }
            let function = functions
                .entry(mention)
                .or_insert_with(|| renames.names.fresh(&format!("start_{}", words[first])));
            let name = &mut self.items[code[first]].text;
            *name = format!("{}; void {function}() {{ {name}", declarators.join(", ")).into();
            self.items[code[last]].text = "; }".into();
            done = last;
        }
        (functions, deferred)
    }

    /// Gives each directive the name and the value that its uniform now has. On Shadertoy a control is a constant,
    /// and in ISF the header describes it, so there its directive becomes a plain remark.
    pub fn update_directives(&mut self, source: &Source, renames: &Renames, engine: Engine) {
        let has_no_directives = matches!(engine, Engine::Shadertoy | Engine::Isf);
        let uniforms: HashMap<&str, &Uniform> =
            source.uniforms.iter().map(|uniform| (uniform.control.name.as_str(), uniform)).collect();
        for item in self.items.iter_mut().filter(|item| item.kind == Kind::LineComment) {
            let Some((keyword, name, rest)) = directive(&item.text) else { continue };
            let new_name = renames.renamed(name);
            let uniform = uniforms.get(name);
            let control = uniform.and_then(|uniform| Some((uniform, uniform.control.slider?)));
            let rewritten = match control {
                Some((uniform, _)) if has_no_directives && keyword == "@select" => {
                    let options = uniform.control.options.iter().enumerate();
                    let options: Vec<_> =
                        options.map(|(index, option)| format!("{index} {option}")).collect();
                    comment(&format!(" {new_name}: {}", options.join(", ")))
                }
                Some((_, slider)) if has_no_directives => {
                    format!("// {new_name}: {} to {}", number(slider.min), number(slider.max))
                }
                Some((uniform, slider)) if uniform.is_set && keyword == "@slider" => {
                    let numbers = [slider.min, slider.max, uniform.numbers[0], slider.step].map(number);
                    format!("// {keyword} {new_name} {}", numbers.join(" "))
                }
                Some((uniform, _)) if uniform.is_set => {
                    format!("// {keyword} {new_name} {} {}", number(uniform.numbers[0]), first_word(rest).1)
                }
                _ if let Some((_, lines)) = source.texts.iter().find(|(text, _)| *text == name) => {
                    format!("// {keyword} {new_name} {} {}", quoted_lines(lines), after_text(rest))
                        .trim_end()
                        .to_owned()
                }
                _ if new_name != name => format!("// {keyword} {new_name} {rest}"),
                _ => continue,
            };
            item.text = rewritten.into();
        }
    }
}

/// Splits one of our comment directives into its keyword, the word after that, and the rest. Returns `None` for any
/// other text.
pub fn directive(text: &str) -> Option<(&str, &str, &str)> {
    let (keyword, rest) = first_word(text.strip_prefix("//")?.trim_start());
    let (name, rest) = first_word(rest);
    let is_ours = ["@slider", "@select", "@loop", "@glyph", "@sdf", "@tileset"].contains(&keyword);
    if is_ours { Some((keyword, name, rest)) } else { None }
}

/// Writes the lines of a text as its directive takes them.
fn quoted_lines(lines: &[String]) -> String {
    let quoted = |line: &String| format!("\"{}\"", line.replace('\\', r"\\").replace('"', r#"\""#));
    lines.iter().map(quoted).collect::<Vec<_>>().join(" ")
}

/// What follows the text of a directive, which is one bare word or any number of quoted lines.
fn after_text(mut rest: &str) -> &str {
    if !rest.starts_with('"') {
        return first_word(rest).1;
    }
    while let Some(line) = rest.strip_prefix('"') {
        let mut characters = line.chars();
        while let Some(character) = characters.next().filter(|&character| character != '"') {
            if character == '\\' {
                characters.next();
            }
        }
        rest = characters.as_str().trim_start();
    }
    rest
}

fn first_word(text: &str) -> (&str, &str) {
    match text.split_once(char::is_whitespace) {
        Some((word, rest)) => (word, rest.trim_start()),
        None => (text, ""),
    }
}

/// Finds the declaration of globals around the storage qualifier at index `storage`. Returns the index of its first
/// token, and that of the `,` or `;` after each variable. Returns `None` for anything else, such as a parameter.
fn statement(words: &[&str], storage: usize) -> Option<(usize, Vec<usize>)> {
    /// The most tokens in a `layout(…)`, which is enough for every qualifier of GLSL ES 3.00 at once.
    const LONGEST_LAYOUT: usize = 16;
    let mut start = storage;
    while let Some(&before) = words[..start].last() {
        let layout =
            || (start.saturating_sub(LONGEST_LAYOUT)..start).rfind(|&at| words[at] == "(")?.checked_sub(1);
        start = match before {
            "flat" | "smooth" | "centroid" | "invariant" => start - 1,
            ")" => layout().filter(|&at| words[at] == "layout")?,
            "(" | "," | "const" => return None,
            _ => break,
        };
    }
    let mut ends = Vec::new();
    let mut is_initialised = false;
    for at in outside_brackets(words, storage + 1) {
        match words[at] {
            "=" if words[storage] == "uniform" => is_initialised = true,
            "=" => break,
            "," => ends.push(at),
            ";" => {
                ends.push(at);
                return Some((start, ends));
            }
            word if matches!(word, "{" | "}")
                || (!is_initialised && matches!(word, "(" | ")"))
                || STORAGE.contains(&word) =>
            {
                break;
            }
            _ => {}
        }
    }
    None
}

/// Returns the indices from `start` on that are not inside a bracket opened since `start`.
fn outside_brackets(words: &[&str], start: usize) -> impl Iterator<Item = usize> {
    let mut depth = 0_usize;
    (start..words.len()).filter(move |&at| {
        let is_outside = depth == 0;
        match words[at] {
            "(" | "[" => depth += 1,
            ")" | "]" => depth = depth.saturating_sub(1),
            _ => {}
        }
        is_outside
    })
}
