//! The two texts that glslang reads: one to check as WebGL would, and one to compile.
//!
//! Each has one token to a line, so the line of an error is the index of its token.

use std::borrow::Cow;

use rustc_hash::FxHashMap;

use super::outline::Declared;
use super::switches;
use super::unit::{OUTPUT, Unit, stand_ins};
use crate::names::{self, Class, OURS, RENAMED, UNSET, Version};

/// This is put before a name that WebGL allows and glslang's check does not.
pub const OWN: &str = "screentone_own_";

/// Text to put before a token, on its line.
type Insertions = FxHashMap<usize, String>;

/// The token that a line of either text holds.
pub fn token_of_line(line: usize) -> usize {
    line.saturating_sub(1)
}

impl Unit<'_> {
    /// Writes the shader as GLSL ES, for glslang to check.
    pub fn text_to_check(&self) -> String {
        let mut text = String::from(match self.dialect.version {
            Version::Es300 | Version::Desktop => "#version 300 es\n",
            Version::Es100 => {
                "#version 100\n#extension GL_OES_standard_derivatives : enable\n#extension GL_EXT_shader_texture_lod : enable\n"
            }
        });
        text += "#line 1\n";
        let spellings: Vec<Cow<str>> = (0..self.tokens.len()).map(|at| self.checked_spelling(at)).collect();
        self.write_lines(text, &spellings, Insertions::default())
    }

    fn checked_spelling(&self, at: usize) -> Cow<'_, str> {
        let word = self.tokens.text(at);
        match self.replacement(at) {
            _ if word == OUTPUT => "".into(),
            Some(_)
                if self.dialect.version == Version::Es100
                    && (word == "varying" || word.starts_with("texture")) =>
            {
                word.into()
            }
            Some(replacement) => replacement,
            None if self.hides_built_in(at) || self.may_be_taken(word) => format!("{OWN}{word}").into(),
            None => word.into(),
        }
    }

    fn switches(&self) -> impl Iterator<Item = usize> {
        (0..self.tokens.len())
            .filter(|&at| self.tokens.text(at) == "switch" && !self.own_words.contains("switch"))
    }

    /// Adds a line to `text` for each token, and splits the long switches.
    fn write_lines(&self, mut text: String, spellings: &[Cow<str>], mut insertions: Insertions) -> String {
        for (at, inserted) in
            self.switches().flat_map(|switch| switches::split(&self.tokens, switch, spellings))
        {
            insertions.entry(at).or_default().extend([&inserted, " "]);
        }
        for (at, spelling) in spellings.iter().enumerate() {
            text.extend([insertions.get(&at).map_or("", String::as_str), spelling, "\n"]);
        }
        text
    }

    /// Writes the shader for glslang to compile. It makes SPIR-V from neither version of ES that we take, so this is
    /// always desktop GLSL, less its directives.
    pub fn text_to_compile(&self) -> String {
        let spellings: Vec<Cow<str>> = (0..self.tokens.len()).map(|at| self.compiled_spelling(at)).collect();
        let mut insertions = Insertions::default();
        let mut insert_before = |at: usize, text: &str| insertions.entry(at).or_default().extend([text, " "]);
        for &super::outline::Declaration { what, name, end } in &self.declarations {
            match what {
                // SPIR-V hoists a local to its function's start, so one with no initialiser would keep its
                // value from the last time round a loop. `T a` becomes `T U, a = U`, where `U` means zero.
                Declared::Local { has_initialiser: false } => {
                    insert_before(name, &format!("{UNSET}{name} {},", spellings[name + 1..end].join(" ")));
                    insert_before(end, &format!("= {UNSET}{name}"));
                }
                // In 1.00, and with many desktop drivers, a body may declare the name of a parameter again.
                Declared::Function
                    if self.dialect.version != Version::Es300 && self.tokens.text(end) == "{" =>
                {
                    insert_before(end, "{");
                    insert_before(self.tokens.partner(end), "}");
                }
                _ => {}
            }
        }
        // 3.30 refuses a last case that is empty.
        for switch in self.switches() {
            let open = self.tokens.skip(switch + 1);
            if self.tokens.text(open + 1) != "}" {
                insert_before(self.tokens.partner(open), "break;");
            }
        }

        self.write_lines(String::new(), &spellings, insertions)
    }

    /// Spells a token for compiling. The shader's own names are renamed, so that desktop GLSL cannot claim them.
    fn compiled_spelling(&self, at: usize) -> Cow<'_, str> {
        let word = self.tokens.text(at);
        let is_kept = match (self.replacement(at), self.classify(word)) {
            (Some(ours), _) if ours.starts_with(OURS) => return format!("{RENAMED}{ours}").into(),
            (Some(replacement), _) => return replacement,
            _ if word == OUTPUT => return "out".into(),
            (None, Some((_, since))) => {
                since <= self.dialect.version && !self.hides_built_in(at) && !self.own_words.contains(word)
            }
            (None, None) => {
                !self.tokens.is_word(at)
                    || word == "main"
                    || word.starts_with("gl_")
                    || names::could_be_swizzle(word)
                    || (self.dialect.version != Version::Es100 && self.is_layout_qualifier(at))
            }
        };
        if is_kept { word.into() } else { format!("{RENAMED}{word}").into() }
    }

    /// Returns what stands for a token that cannot go to glslang as it is written.
    fn replacement(&self, at: usize) -> Option<Cow<'_, str>> {
        let word = self.tokens.text(at);
        Some(match word {
            "lowp" | "mediump" => "highp".into(),
            "varying" => "in".into(),
            _ if self.repeats.contains(&at) => format!("{OURS}repeat{at}").into(),
            _ if word.starts_with("gl_") => {
                stand_ins(self.dialect).find(|(name, ..)| *name == word)?.1.into()
            }
            _ if self.tokens.text(at + 1) == "(" && !self.functions.contains(word) => {
                names::modern_texture_function(word)?.into()
            }
            _ => return None,
        })
    }

    /// Whether the token is the shader's own variable or function, with the name of a built-in function.
    fn hides_built_in(&self, at: usize) -> bool {
        let word = self.tokens.text(at);
        let is_own_function = || {
            self.functions.contains(word)
                && self.tokens.before(at, 1) != "."
                && !self.built_in_calls.contains(&at)
        };
        matches!(self.classify(word), Some((Class::Function, _)))
            && (self.tokens.text(at + 1) != "(" || is_own_function())
    }

    /// Whether glslang may reserve a word that WebGL does not. It reserves the `dmat` types, and the functions of
    /// extensions that are off, such as `average`.
    fn may_be_taken(&self, word: &str) -> bool {
        let is_fixed = word == "main" || self.classify(word).is_some() || names::could_be_swizzle(word);
        word.starts_with("dmat") || (self.functions.contains(word) && !is_fixed)
    }

    /// Whether the token names both a function of the shader's and one that the version has.
    pub fn overloads_built_in(&self, at: usize) -> bool {
        let word = self.tokens.text(at);
        self.functions.contains(word)
            && self.classify(word).is_some_and(|(_, since)| since <= self.dialect.version)
    }

    fn is_layout_qualifier(&self, at: usize) -> bool {
        const QUALIFIERS: [&str; 7] =
            ["location", "index", "shared", "packed", "std140", "row_major", "column_major"];
        let open = || {
            (1..=at.min(2 * QUALIFIERS.len()))
                .find(|&count| matches!(self.tokens.before(at, count), "(" | ")"))
        };
        QUALIFIERS.contains(&self.tokens.text(at))
            && open().is_some_and(|open| self.tokens.before(at, open + 1) == "layout")
    }
}
