//! Comments such as `// @slider`, which give a shader controls, a period and text.

pub(crate) mod hash;
mod uniform;
mod words;

use std::path::Path;

use rustc_hash::FxHashSet;
use screentone_ir::{Code, Control, Slider, Type};

use crate::lexer::{Kind, pieces};
use crate::{Diagnostic, Place};
use words::{Word, Words};

/// What a text directive bakes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "each is named after its directive")]
pub enum TextKind {
    Glyph,
    Sdf,
    Tileset,
}

/// The `font=` of a text directive.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum FontName {
    /// A file, whose path is relative to the directive's own file.
    Path(String),
    /// An installed family.
    Family(String),
}

/// A `@glyph`, `@sdf` or `@tileset` directive.
#[derive(Clone, Debug)]
pub struct Text {
    /// The sampler that reads it.
    pub name: String,
    /// What is baked.
    pub kind: TextKind,
    /// The text, with its escapes resolved.
    pub text: String,
    /// How far the distance field reaches beyond the outline, in texels.
    pub spread: Option<f32>,
    /// The font to try first.
    pub font: Option<FontName>,
    /// Whether `rows=` says `top`, if it is given.
    pub rows_from_top: Option<bool>,
    /// The whole directive.
    pub place: Place,
}

/// What a directive asks for.
pub(crate) enum Meaning {
    Control(Control),
    Loop(f64),
    Passes(Vec<(String, Place)>),
    Text(Text),
}

pub(crate) struct Directive {
    pub meaning: Meaning,
    /// Where the uniform's name is, or else the whole directive.
    pub place: Place,
}

impl Directive {
    /// The name and the type of the uniform that it is for.
    pub fn uniform(&self) -> Option<(&str, &str)> {
        match &self.meaning {
            Meaning::Control(control) => Some((&control.name, &control.type_name)),
            Meaning::Text(text) => Some((&text.name, crate::Sampler::IMAGE)),
            Meaning::Loop(_) | Meaning::Passes(_) => None,
        }
    }
}

type Parser = fn(&mut Words) -> Result<Directive, Diagnostic>;

/// Parses the directives of one file, in order. A comment that starts with any other word is skipped.
pub(crate) fn scan(file: usize, source: &str) -> impl Iterator<Item = Result<Directive, Diagnostic>> {
    pieces(source).filter(|piece| piece.kind == Kind::LineComment).filter_map(move |comment| {
        let line = comment.text.split(['\n', '\r']).next()?.trim_end();
        let directive = line[2..].trim_start();
        let (name, rest) = directive.split_at(directive.find(char::is_whitespace).unwrap_or(directive.len()));
        let (usage, parse): (_, Parser) = match name {
            "@slider" => ("@slider NAME MIN MAX DEFAULT [STEP]", slider),
            "@select" => ("@select NAME DEFAULT_INDEX OPTION…", select),
            "@loop" => ("@loop SECONDS", period),
            "@passes" => ("@passes FILE…", passes),
            "@glyph" => (r#"@glyph NAME "TEXT" [font=…]"#, |words| text(words, TextKind::Glyph)),
            "@sdf" => (r#"@sdf NAME "TEXT" [SPREAD] [font=…]"#, |words| text(words, TextKind::Sdf)),
            "@tileset" => (r#"@tileset NAME "CHARS" [SPREAD] [font=…] [rows=top]"#, |words| {
                text(words, TextKind::Tileset)
            }),
            _ => return None,
        };
        let end = comment.start + line.len();
        let mut words = Words::new(file, end - directive.len()..end, rest, usage);
        Some(parse_whole(&mut words, parse))
    })
}

/// Runs a parser, and refuses any words that it leaves.
fn parse_whole(words: &mut Words, parse: Parser) -> Result<Directive, Diagnostic> {
    let directive = parse(words)?;
    words.finish()?;
    Ok(directive)
}

fn control(name: Word, scalar: Type, default: f64, slider: Slider, options: Vec<String>) -> Directive {
    let type_name = if scalar == Type::F32 { "float" } else { "int" }.to_owned();
    let option_values = (0..options.len()).map(|index| index as f64).collect();
    let plain = Control::plain(&name.text, &type_name, scalar, 1);
    let control = Control { default: vec![default], slider: Some(slider), options, option_values, ..plain };
    Directive { meaning: Meaning::Control(control), place: name.place }
}

fn slider(words: &mut Words) -> Result<Directive, Diagnostic> {
    let name = words.name()?;
    let (min, _) = words.number("the minimum")?;
    let (max, at_max) = words.number("the maximum")?;
    let (default, at_default) = words.number("the default")?;
    if min >= max {
        return Err(Diagnostic::error(
            Code::Range,
            at_max,
            format!("the maximum {max} must be above the minimum {min}"),
        ));
    }
    if !(min..=max).contains(&default) {
        return Err(Diagnostic::error(
            Code::Range,
            at_default,
            format!("the default {default} is outside [{min}, {max}]"),
        ));
    }
    let step =
        if words.is_finished() { Slider::usual_step(max - min) } else { words.positive("the step")? };
    Ok(control(name, Type::F32, default, Slider { min, max, step }, Vec::new()))
}

fn passes(words: &mut Words) -> Result<Directive, Diagnostic> {
    let mut paths = Vec::new();
    while paths.is_empty() || !words.is_finished() {
        let Word { text, place, .. } = words.path("the file of a pass")?;
        paths.push((text, place));
    }
    Ok(Directive { meaning: Meaning::Passes(paths), place: words.place() })
}

fn select(words: &mut Words) -> Result<Directive, Diagnostic> {
    let name = words.name()?;
    let (default, at_default) = words.number("the default index")?;
    let mut options = Vec::new();
    let mut seen = FxHashSet::default();
    while options.is_empty() || !words.is_finished() {
        let option = words.word("an option")?;
        if !seen.insert(option.text.clone()) {
            return Err(Diagnostic::error(
                Code::Syntax,
                option.place,
                format!("the option `{}` is listed twice", option.text),
            ));
        }
        options.push(option.text);
    }
    let max = (options.len() - 1) as f64;
    if default.fract() != 0.0 || !(0.0..=max).contains(&default) {
        let message = format!("the default index must be a whole number from 0 to {max}, not {default}");
        return Err(Diagnostic::error(Code::Range, at_default, message));
    }
    Ok(control(name, Type::I32, default, Slider { min: 0.0, max, step: 1.0 }, options))
}

fn period(words: &mut Words) -> Result<Directive, Diagnostic> {
    Ok(Directive { meaning: Meaning::Loop(words.positive("the number of seconds")?), place: words.place() })
}

fn text(words: &mut Words, kind: TextKind) -> Result<Directive, Diagnostic> {
    let name = words.name()?;
    let given = words.word("the text")?;
    let has_spread = kind != TextKind::Glyph && words.is_at_number();
    let spread = if has_spread { Some(words.positive("the spread")? as f32) } else { None };
    let mut text = Text {
        name: name.text,
        kind,
        text: given.text,
        spread,
        font: None,
        rows_from_top: None,
        place: words.place(),
    };
    while let Some(key) = words.key() {
        let value = words.word(&format!("a value after `{}=`", key.text))?;
        match (key.text.as_str(), value.text.as_str()) {
            ("font", _) => text.font = Some(font_name(value)),
            ("rows", order @ ("top" | "bottom")) => text.rows_from_top = Some(order == "top"),
            ("rows", other) => {
                return Err(
                    words.malformed(value.place, format!("`rows` is `top` or `bottom`, not `{other}`"))
                );
            }
            (other, _) => return Err(words.malformed(key.place, format!("there is no option `{other}`"))),
        }
    }
    if let Err(error) = words.finish() {
        return Err(error.hint_if(!given.is_quoted, "put text of several words in double quotes"));
    }
    Ok(Directive { meaning: Meaning::Text(text), place: name.place })
}

/// A quoted word names a family. But a path with spaces needs quotes too, so its ending tells it from one.
fn font_name(word: Word) -> FontName {
    let ending = Path::new(&word.text).extension().unwrap_or_default();
    let is_file = ["ttf", "otf", "ttc", "otc"].iter().any(|known| ending.eq_ignore_ascii_case(known));
    if word.is_quoted && !is_file { FontName::Family(word.text) } else { FontName::Path(word.text) }
}

/// The names of the uniforms that a source's comments give a directive.
pub fn directed_uniforms(source: &str) -> impl Iterator<Item = String> {
    scan(0, source).flatten().filter_map(|directive| Some(directive.uniform()?.0.to_owned()))
}
