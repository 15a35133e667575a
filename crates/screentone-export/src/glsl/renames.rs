//! The words that must change for a host to read the text as we do.

use std::collections::{HashMap, HashSet};

use screentone_glsl::lexer::{Kind, pieces};
use screentone_glsl::names::{Class, Version, classify, could_be_swizzle, modern_texture_function};

use super::listing::Listing;
use super::{Source, root};
use crate::Engine;
use crate::names::Names;
use crate::reserved::{self, from_glsl};

const PREDEFINED: [&str; 5] = ["__FILE__", "__LINE__", "__VERSION__", "GL_ES", "GL_FRAGMENT_PRECISION_HIGH"];

pub struct Renames<'a> {
    /// It has every word of the text.
    pub names: Names,
    new: HashMap<&'a str, String>,
    /// Variables with the names of built-in functions. Before a `(`, such a word is still the function.
    hiding: HashSet<&'a str>,
}

impl<'a> Renames<'a> {
    /// Those that the language and the host call for, whatever supplies the uniforms.
    pub fn new(source: &'a Source, listing: &Listing<'a>, engine: Engine) -> Self {
        let mut renames =
            Self { names: Names::new(reserved::glsl), new: HashMap::new(), hiding: HashSet::new() };
        let anatomy = source.anatomy;
        let mut words: Vec<&str> = listing.words().map(|word| word.original).collect();
        words.retain(|word| renames.names.avoid(word));
        let set = |names: &'a [String]| -> HashSet<&str> { names.iter().map(String::as_str).collect() };
        let functions = set(&anatomy.functions);
        let globals = set(&anatomy.globals);
        let uniforms = source.uniforms.iter().map(|uniform| &uniform.control.name);
        let uniforms: HashSet<&str> = uniforms
            .chain(source.images.iter().map(|image| &image.sampler.name))
            .map(|name| root(name))
            .collect();
        let in_code: HashSet<&str> =
            listing.words().filter(|word| word.directive.is_none()).map(|word| word.original).collect();

        for word in words {
            let is_function = functions.contains(word);
            let is_macro = listing.macros.contains(word);
            let is_variable = globals.contains(word) || uniforms.contains(word);
            let class = classify(word);
            let is_built_in = matches!(class, Some((Class::Function, _)));
            let is_taken_by_host = match engine {
                Engine::Shadertoy => (is_function || globals.contains(word)) && from_glsl::by_shadertoy(word),
                Engine::Three => from_glsl::by_three(word),
                _ => false,
            };
            let came_later =
                class.map_or_else(|| from_glsl::keyword(word), |(_, since)| since == Version::Es300);
            let is_reserved_form = word.contains("__") || word.trim_start_matches('_').starts_with("webgl_");
            let modern = match word {
                "varying" => Some("in"),
                // Shadertoy has declared `mainImage` already, at this precision.
                "lowp" | "mediump" if engine == Engine::Shadertoy => Some("highp"),
                "gl_MaxVaryingVectors" => Some("gl_MaxFragmentInputVectors"),
                "gl_FragDepthEXT" => Some("gl_FragDepth"),
                _ => modern_texture_function(word),
            };
            if let Some(modern) = modern.filter(|_| !is_function && !is_variable && !is_macro) {
                renames.replace(word, modern);
            } else if is_taken_by_host
                || (anatomy.is_es100 && came_later)
                || (is_function && (is_built_in || from_glsl::function(word)))
                || (is_reserved_form && in_code.contains(word) && !is_macro && !PREDEFINED.contains(&word))
            {
                renames.displace(word, word);
            } else if is_variable && is_built_in {
                renames.displace(word, word);
                renames.hiding.insert(word);
            }
        }
        if anatomy.states_es100 {
            renames.replace("__VERSION__", "100");
        }
        renames
    }

    pub fn replace(&mut self, word: &'a str, by: &str) {
        self.new.insert(word, by.to_owned());
    }

    /// Gives the word a free name that is near to `wanted`.
    pub fn displace(&mut self, word: &'a str, wanted: &str) {
        self.new.insert(word, self.names.fresh(wanted));
    }

    /// A name, or a path such as `lights[0].colour`, as it will be written.
    pub fn of(&self, path: &str) -> String {
        pieces(path).map(|piece| self.new.get(piece.text).map_or(piece.text, String::as_str)).collect()
    }

    /// `is_kept` says whether a word with this [`mention`](super::listing::Item::mention) is to stay.
    pub fn apply(&self, listing: &mut Listing, is_kept: impl Fn(usize) -> bool) {
        let tokens: Vec<usize> =
            (0..listing.items.len()).filter(|&at| listing.items[at].is_token()).collect();
        let mut is_in_struct = false;
        for (index, &at) in tokens.iter().enumerate() {
            let near = |index: usize| tokens.get(index).map_or("", |&at| listing.items[at].original);
            let [earlier, before, word, after] =
                [2, 1, 0, -1].map(|back| near(index.wrapping_add_signed(-back)));
            let item = &listing.items[at];
            // A browser refuses a condition on a macro that is not defined.
            let is_undefined = matches!(item.directive, Some("if" | "elif"))
                && item.kind == Kind::Word
                && !(before == "#"
                    || word == "defined"
                    || before == "defined"
                    || [earlier, before] == ["defined", "("])
                && !(listing.macros.contains(word) || PREDEFINED.contains(&word) || word == "HW_PERFORMANCE");
            is_in_struct = word == "struct" || (is_in_struct && word != "}");
            let is_member = before == "." || (is_in_struct && matches!(after, "," | ";" | "["));
            let stays = item.mention.is_some_and(&is_kept)
                || (before == "#" && item.directive == Some(word))
                || (is_member && (could_be_swizzle(word) || after == "("))
                || (after == "(" && self.hiding.contains(word));
            if is_undefined {
                listing.items[at].text = format!("0 /* {word} */").into();
            } else if let Some(new) = self.new.get(word).filter(|_| !stays) {
                listing.items[at].text = new.clone().into();
            }
        }
    }
}
