//! The words of each language, with their signatures and meanings, for the server and for the studio's editor.
//!
//! They are written in `glsl.txt` and `material.txt`. A line such as `[function isf]` gives the kind of the words below
//! it, and the host or the profile that alone has them. An indented line describes the lines just above it. A provided
//! uniform has only its meaning there, since its name and its type come from its host.

#[cfg(test)]
mod tests;

use std::sync::LazyLock;

use screentone_load::hosts::{self, Host};

/// What [`Word::only_in`] holds for the words of a material's extended profile.
pub const EXTENDED: &str = "extended";

/// The signatures of GLSL's functions stand for families of types by these words.
const FAMILIES: [(&str, &str); 5] = [
    ("T", "`T` is a float or a vector of floats."),
    ("I", "`I` is an int or a vector of ints."),
    ("U", "`U` is a uint or a vector of uints."),
    ("B", "`B` is a bool or a vector of bools."),
    ("M", "`M` is a matrix."),
];

pub static GLSL: LazyLock<Vec<Word>> = LazyLock::new(glsl);
pub static MATERIAL: LazyLock<Vec<Word>> = LazyLock::new(|| parse(include_str!("material.txt")));

/// What a word is, which decides where it may stand.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Keyword,
    Type,
    /// It has a value without being declared.
    Value,
    /// Its host gives it a value once the shader declares it.
    Uniform,
    Function,
    Declaration,
    /// It starts a line comment.
    Directive,
    /// It starts a line, with its `#`.
    Preprocessor,
}

/// A word that a language or a host gives a meaning to.
#[derive(Clone, Debug)]
pub struct Word {
    pub name: String,
    pub kind: Kind,
    /// How it is written, once for each overload.
    pub signatures: Vec<String>,
    /// What it means, with code between backticks.
    pub meaning: String,
    /// The text that completes it, if that is more than its name. Each `#{…}` is a place to fill in.
    pub template: Option<String>,
    /// The name of the one host or profile that has it.
    pub only_in: Option<&'static str>,
}

impl Word {
    /// The type of a value, or the one that a function returns.
    pub fn type_name(&self) -> Option<&str> {
        let signature = self.signatures.first()?;
        signature.trim_start_matches("uniform ").split_once(' ').map(|(type_name, _)| type_name)
    }

    /// Its meaning, followed by what its signatures' families are and by who provides it.
    pub fn description(&self) -> String {
        let is_used = |family: &str| {
            self.signatures.iter().any(|signature| signature.split([' ', '(']).any(|word| word == family))
        };
        let mut sentences = vec![self.meaning.clone()];
        let families = FAMILIES.iter().filter(|(family, _)| is_used(family));
        sentences.extend(families.map(|(_, sentence)| (*sentence).to_owned()));
        sentences.extend(self.only_in.map(|name| match hosts::named(name) {
            Ok(host) => format!("It comes from {}.", host.title),
            Err(_) => "It needs `@profile extended;`.".to_owned(),
        }));
        sentences.join(" ")
    }
}

/// Rewrites each place of a template, given its number from 1 and the text that it starts with.
pub fn fill(template: &str, place: impl Fn(usize, &str) -> String) -> String {
    let mut parts = template.split("#{");
    let mut text = parts.next().unwrap_or_default().to_owned();
    for (part, number) in parts.zip(1..) {
        let (inside, after) = part.split_once('}').expect("each place of a template is closed");
        text += &place(number, inside);
        text += after;
    }
    text
}

fn glsl() -> Vec<Word> {
    let (meanings, mut words): (Vec<Word>, Vec<Word>) =
        parse(include_str!("glsl.txt")).into_iter().partition(|word| word.kind == Kind::Uniform);
    let is_common = |host: &Host| hosts::COMMON.iter().any(|common| common.name == host.name);
    let common = hosts::COMMON.iter().map(|host| (host, None));
    let others = hosts::RECOGNISED.iter().filter(|host| !is_common(host)).map(|host| (host, Some(host.name)));
    for (host, only_in) in common.chain(others) {
        // twigl declares a uniform for a shader that does not, though its classic mode never asks it to.
        let kind = if host.declares_uniforms || host.name == "twigl" { Kind::Value } else { Kind::Uniform };
        let uniforms = (host.uniforms)().into_iter().map(|uniform| (uniform.name, uniform.type_name));
        let samplers = host.samplers.iter().map(|&name| (name.to_owned(), "sampler2D"));
        for (name, type_name) in uniforms.chain(samplers) {
            let described = meanings.iter().find(|word| word.name == name);
            let meaning = described.map(|word| word.meaning.clone()).unwrap_or_default();
            let signatures = vec![format!("uniform {type_name} {name}")];
            words.push(Word { name, kind, signatures, meaning, template: None, only_in });
        }
    }
    words
}

fn parse(text: &'static str) -> Vec<Word> {
    let mut words: Vec<Word> = Vec::new();
    let mut kind = Kind::Keyword;
    let mut only_in = None;
    for line in text.lines().filter(|line| !line.is_empty()) {
        if let Some(heading) = line.strip_prefix('[') {
            let mut parts = heading.trim_end_matches(']').split(' ');
            kind = kind_named(parts.next().unwrap_or_default());
            only_in = parts.next();
        } else if let Some(meaning) = line.strip_prefix("  ") {
            for word in words.iter_mut().rev().take_while(|word| word.meaning.is_empty()) {
                word.meaning = meaning.to_owned();
            }
        } else {
            for word in read_line(line, kind, only_in) {
                match words.last_mut().filter(|last| last.name == word.name) {
                    Some(overloaded) => overloaded.signatures.extend(word.signatures),
                    None => words.push(word),
                }
            }
        }
    }
    words
}

fn read_line(line: &str, kind: Kind, only_in: Option<&'static str>) -> Vec<Word> {
    let word = |name: &str, signature: &str, template| Word {
        name: name.to_owned(),
        kind,
        signatures: vec![signature.to_owned()],
        meaning: String::new(),
        template,
        only_in,
    };
    let head = line.split('(').next().unwrap_or_default();
    match kind {
        Kind::Keyword | Kind::Type | Kind::Uniform => {
            line.split(' ').map(|name| word(name, name, None)).collect()
        }
        Kind::Value | Kind::Function => vec![word(head.rsplit(' ').next().unwrap_or_default(), line, None)],
        Kind::Declaration | Kind::Directive | Kind::Preprocessor => {
            let signature = fill(&line.replace(r"\n\t#{}\n", " … "), |_, text| text.to_owned());
            let template = line.replace(r"\n", "\n").replace(r"\t", "\t");
            vec![word(head.split(' ').next().unwrap_or_default(), &signature, Some(template))]
        }
    }
}

fn kind_named(name: &str) -> Kind {
    match name {
        "keyword" => Kind::Keyword,
        "type" => Kind::Type,
        "value" => Kind::Value,
        "uniform" => Kind::Uniform,
        "function" => Kind::Function,
        "declaration" => Kind::Declaration,
        "directive" => Kind::Directive,
        "preprocessor" => Kind::Preprocessor,
        _ => panic!("the vocabulary has no kind `{name}`"),
    }
}
