//! Renames the words that another host would read differently from us, or keeps for itself.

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
    /// The supply of fresh names, which avoids every word of the text.
    pub names: Names,
    new: HashMap<&'a str, String>,
    /// Variables with the names of built-in functions. Before a `(`, such a word is still the function.
    hiding: HashSet<&'a str>,
}

impl<'a> Renames<'a> {
    /// Finds the renames that the language and the host call for, however the uniforms are supplied.
    pub fn new(source: &'a Source, listing: &Listing<'a>, engine: Engine) -> Self {
        let is_reserved: fn(&str) -> bool = if engine == Engine::Isf {
            |name| reserved::glsl(name) || reserved::isf(name)
        } else {
            reserved::glsl
        };
        let mut renames =
            Self { names: Names::new(is_reserved), new: HashMap::new(), hiding: HashSet::new() };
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
                Engine::Isf => from_glsl::by_isf(word),
                _ => false,
            };
            let came_later = match class {
                Some((_, since)) => since == Version::Es300,
                None => from_glsl::keyword(word),
            };
            let is_reserved_form = word.contains("__") || word.trim_start_matches('_').starts_with("webgl_");
            let modern = match word {
                // Some hosts of ISF have only the old names, and the others have both.
                "texture2D" | "textureCube" if engine == Engine::Isf => None,
                "varying" => Some("in"),
                // Shadertoy has declared `mainImage` already, at this precision.
                "lowp" | "mediump" if engine == Engine::Shadertoy => Some("highp"),
                "gl_MaxVaryingVectors" => Some("gl_MaxFragmentInputVectors"),
                "gl_FragDepthEXT" => Some("gl_FragDepth"),
                _ => modern_texture_function(word),
            };
            if let Some(modern) = modern
                && !is_function
                && !is_variable
                && !is_macro
            {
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
        if anatomy.version == 100 {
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

    /// Returns a name, or a path such as `lights[0].colour`, as it will be written.
    pub fn renamed(&self, path: &str) -> String {
        pieces(path).map(|piece| self.new.get(piece.text).map_or(piece.text, String::as_str)).collect()
    }

    /// Renames the words of the listing. `is_kept` says whether a word with this
    /// [`mention`](super::listing::Item::mention) keeps its name.
    pub fn apply(&self, listing: &mut Listing, is_kept: impl Fn(usize) -> bool) {
        let tokens: Vec<usize> =
            (0..listing.items.len()).filter(|&at| listing.items[at].is_token()).collect();
        let mut is_in_struct = false;
        for (index, &at) in tokens.iter().enumerate() {
            let near = |index: usize| tokens.get(index).map_or("", |&at| listing.items[at].original);
            let earlier = near(index.wrapping_sub(2));
            let before = near(index.wrapping_sub(1));
            let word = near(index);
            let after = near(index + 1);
            let item = &listing.items[at];
            // A browser refuses a condition on a macro that is not defined.
            let is_in_condition = matches!(item.directive, Some("if" | "elif")) && before != "#";
            let is_defined_test =
                word == "defined" || before == "defined" || [earlier, before] == ["defined", "("];
            let is_macro =
                || listing.macros.contains(word) || PREDEFINED.contains(&word) || word == "HW_PERFORMANCE";
            let is_undefined = is_in_condition && item.kind == Kind::Word && !is_defined_test && !is_macro();
            is_in_struct = word == "struct" || (is_in_struct && word != "}");
            let is_member = before == "." || (is_in_struct && matches!(after, "," | ";" | "["));
            let stays = item.mention.is_some_and(&is_kept)
                || (before == "#" && item.directive == Some(word))
                || (is_member && (could_be_swizzle(word) || after == "("))
                || (after == "(" && self.hiding.contains(word));
            if is_undefined {
                listing.items[at].text = format!("0 /* {word} */").into();
            } else if !stays && let Some(new) = self.new.get(word) {
                listing.items[at].text = new.clone().into();
            }
        }
    }
}
