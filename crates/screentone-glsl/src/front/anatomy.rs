//! Finding a shader's [`Anatomy`] in its tokens.

use rustc_hash::{FxHashMap, FxHashSet};

use super::outline::{Declaration, Declared};
use super::tokens::Tokens;
use super::unit::Unit;
use crate::anatomy::{Anatomy, Inclusion, Mention};
use crate::names::Version;

impl Unit<'_> {
    /// Gathers what the tokens tell. What only the compiled module tells is left empty.
    pub fn anatomy(&self, defines: Vec<(String, String)>, inclusions: Vec<Inclusion>) -> Anatomy {
        let tokens = &self.tokens;
        let own = |what: Declared| {
            let is_wanted = |declared: &&Declaration| {
                declared.what == what && tokens.list[declared.name].origin.is_some()
            };
            self.declarations
                .iter()
                .filter(is_wanted)
                .map(|declared| tokens.text(declared.name).to_owned())
                .collect()
        };
        Anatomy {
            is_es100: self.dialect.version == Version::Es100,
            needs_desktop: self.is_desktop() && !self.dialect.is_es,
            version: self.dialect.number,
            is_portable: !self.is_desktop(),
            entry: self.entry_kind,
            defines,
            preludes: 0,
            epilogue: None,
            inclusions,
            functions: own(Declared::Function),
            globals: own(Declared::Global),
            late_globals: mentions(tokens, &self.late_globals()),
            built_in_calls: mentions(tokens, &self.built_in_calls),
            coordinates: Vec::new(),
            output: None,
            pictures: Vec::new(),
        }
    }

    /// Finds the global variables whose initialisers are not constant, and returns the tokens that name them.
    fn late_globals(&self) -> FxHashSet<usize> {
        let tokens = &self.tokens;
        let mut varying = FxHashSet::from_iter(["gl_FragCoord"]);
        let mut late = FxHashSet::default();
        let mut scanned = 0;
        let mut is_const = false;
        for &Declaration { what, name, end } in &self.declarations {
            for token in tokens.list.get(scanned..name).unwrap_or_default() {
                // A space stands for the `const` of a constant that glslang cannot fold.
                is_const =
                    matches!(token.text, "const" | " ") || (is_const && !matches!(token.text, ";" | "}"));
            }
            scanned = name;
            match what {
                Declared::Local { .. } => continue,
                Declared::Global if is_const => continue,
                Declared::Global if tokens.text(end) == "=" => {
                    let mut stop = end;
                    while !matches!(tokens.text(stop), "," | ";" | "") {
                        stop = tokens.skip(stop);
                    }
                    let varies = |at| varying.contains(tokens.text(at)) && tokens.before(at, 1) != ".";
                    if (end..stop).any(varies) {
                        late.insert(name);
                    }
                }
                _ => {}
            }
            varying.insert(tokens.text(name));
        }
        late
    }
}

/// Describes where each of the wanted tokens is, in the order of the source.
fn mentions(tokens: &Tokens, wanted: &FxHashSet<usize>) -> Vec<Mention> {
    let words: FxHashSet<&str> = wanted.iter().map(|&at| tokens.text(at)).collect();
    let mut counts = FxHashMap::default();
    let mut found = Vec::new();
    for (at, token) in tokens.list.iter().enumerate().filter(|(_, token)| words.contains(token.text)) {
        let Some((file, line)) = token.origin else { continue };
        let earlier = counts.entry((file, line, token.text)).or_insert(0);
        if wanted.contains(&at) {
            found.push(Mention { file, line, word: token.text.to_owned(), earlier: *earlier });
        }
        *earlier += 1;
    }
    found
}
