//! Comments such as `// @slider`, which give a shader controls, a period and text.

pub(crate) mod hash;
mod text;
mod uniform;
mod words;

use rustc_hash::FxHashSet;
use screentone_ir::{Code, Control, Slider, Type};

use crate::lexer::{Kind, pieces};
use crate::{Diagnostic, Place};
pub use text::{FontName, Text, TextAlign, TextKind, TextOptions, TextValign};
use words::{Word, Words};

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
            "@glyph" => {
                (r#"@glyph NAME "TEXT" [font=…] [box=WxH]"#, |words| text::parse(words, TextKind::Glyph))
            }
            "@sdf" => (r#"@sdf NAME "TEXT" [SPREAD] [font=…] [box=WxH]"#, |words| {
                text::parse(words, TextKind::Sdf)
            }),
            "@tileset" => (r#"@tileset NAME "CHARS" [SPREAD] [font=…] [rows=top]"#, |words| {
                text::parse(words, TextKind::Tileset)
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

/// The names of the uniforms that a source's comments give a directive.
pub fn directed_uniforms(source: &str) -> impl Iterator<Item = String> {
    scan(0, source).flatten().filter_map(|directive| Some(directive.uniform()?.0.to_owned()))
}
