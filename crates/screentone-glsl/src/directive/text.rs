//! The directives that bake text.

use std::ops::RangeInclusive;
use std::path::Path;

use screentone_ir::Code;

use super::words::{Word, Words};
use super::{Directive, Meaning};
use crate::{Diagnostic, Place};

const BOX_SIDES: RangeInclusive<u32> = 32..=8192;
const SIZES: RangeInclusive<f32> = 8.0..=2048.0;
const LEADINGS: RangeInclusive<f32> = 0.5..=4.0;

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
    /// The text, with its escapes resolved and a line feed between its lines.
    pub text: String,
    /// How far the distance field reaches beyond the outline, in texels.
    pub spread: Option<f32>,
    /// The font to try first.
    pub font: Option<FontName>,
    /// Whether `rows=` says `top`, if it is given.
    pub rows_from_top: Option<bool>,
    /// How its lines are set.
    pub options: TextOptions,
    /// The whole directive.
    pub place: Place,
}

/// The options of a string's directive, where they are given.
#[derive(Clone, Copy, Debug, Default)]
#[allow(missing_docs, reason = "each is named after its option")]
pub struct TextOptions {
    /// The width and the height of `box=`.
    pub sides: Option<[u32; 2]>,
    pub size: Option<f32>,
    pub leading: Option<f32>,
    pub align: Option<TextAlign>,
    pub valign: Option<TextValign>,
}

/// What `align=` says.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "each is named after its word")]
pub enum TextAlign {
    Left,
    Centre,
    Right,
    Start,
    End,
}

/// What `valign=` says.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "each is named after its word")]
pub enum TextValign {
    Top,
    Middle,
    Bottom,
}

pub(super) fn parse(words: &mut Words, kind: TextKind) -> Result<Directive, Diagnostic> {
    let name = words.name()?;
    let given = words.word("the text")?;
    let mut lines = vec![given.text];
    while kind != TextKind::Tileset && given.is_quoted && words.is_at_quote() {
        lines.push(words.word("a line")?.text);
    }
    let has_spread = kind != TextKind::Glyph && words.is_at_number();
    let spread = if has_spread { Some(words.positive("the spread")? as f32) } else { None };
    let mut text = Text {
        name: name.text,
        kind,
        text: lines.join("\n"),
        spread,
        font: None,
        rows_from_top: None,
        options: TextOptions::default(),
        place: words.place(),
    };
    while let Some(key) = words.key() {
        option(&mut text, key, words)?;
    }
    if let Err(error) = words.finish() {
        return Err(error.hint_if(!given.is_quoted, "put text of several words in double quotes"));
    }
    if text.options.valign.is_some() && text.options.sides.is_none() {
        return Err(
            words.malformed(words.place(), "`valign` places text in a box, so it needs `box=`".into())
        );
    }
    Ok(Directive { meaning: Meaning::Text(text), place: name.place })
}

/// Reads the value that follows `key=`.
fn option(text: &mut Text, key: Word, words: &mut Words) -> Result<(), Diagnostic> {
    let what = format!("a value after `{}=`", key.text);
    let options = &mut text.options;
    match key.text.as_str() {
        "font" => text.font = Some(font_name(words.word(&what)?)),
        "rows" => text.rows_from_top = Some(choice(words, "rows", &[("top", true), ("bottom", false)])?),
        "box" | "size" | "leading" | "align" | "valign" if text.kind == TextKind::Tileset => {
            return Err(words.malformed(key.place, format!("a tileset has no option `{}`", key.text)));
        }
        "box" => options.sides = Some(sides(words.word(&what)?)?),
        "size" => options.size = Some(number_within(words, "the size", SIZES)?),
        "leading" => options.leading = Some(number_within(words, "the leading", LEADINGS)?),
        "align" => {
            use TextAlign::*;
            let choices = [
                ("left", Left),
                ("center", Centre),
                ("centre", Centre),
                ("right", Right),
                ("start", Start),
                ("end", End),
            ];
            options.align = Some(choice(words, "align", &choices)?);
        }
        "valign" => {
            use TextValign::*;
            options.valign =
                Some(choice(words, "valign", &[("top", Top), ("middle", Middle), ("bottom", Bottom)])?);
        }
        other => return Err(words.malformed(key.place, format!("there is no option `{other}`"))),
    }
    Ok(())
}

fn choice<T: Copy>(words: &mut Words, key: &str, choices: &[(&str, T)]) -> Result<T, Diagnostic> {
    let value = words.word(&format!("a value after `{key}=`"))?;
    if let Some(&(_, chosen)) = choices.iter().find(|(word, _)| *word == value.text) {
        return Ok(chosen);
    }
    let listed: Vec<String> = choices.iter().map(|(word, _)| format!("`{word}`")).collect();
    let (last, others) = listed.split_last().expect("there are choices");
    Err(words
        .malformed(value.place, format!("`{key}` is {} or {last}, not `{}`", others.join(", "), value.text)))
}

fn number_within(words: &mut Words, what: &str, range: RangeInclusive<f32>) -> Result<f32, Diagnostic> {
    let (number, place) = words.number(what)?;
    if range.contains(&(number as f32)) {
        return Ok(number as f32);
    }
    let message = format!("{what} must be from {} to {}, not {number}", range.start(), range.end());
    Err(Diagnostic::error(Code::Range, place, message))
}

fn sides(word: Word) -> Result<[u32; 2], Diagnostic> {
    let side = |digits: &str| digits.parse().ok().filter(|side| BOX_SIDES.contains(side));
    let sides =
        word.text.split_once(['x', 'X', '×']).and_then(|(width, height)| Some([side(width)?, side(height)?]));
    sides.ok_or_else(|| {
        let (least, most) = BOX_SIDES.into_inner();
        let message = format!(
            "a box is a width and a height of {least} to {most} texels, such as 1200x400, not `{}`",
            word.text
        );
        Diagnostic::error(Code::Range, word.place, message)
    })
}

/// A quoted word names a family. But a path with spaces needs quotes too, so its ending tells it from one.
fn font_name(word: Word) -> FontName {
    let ending = Path::new(&word.text).extension().unwrap_or_default();
    let is_file = ["ttf", "otf", "ttc", "otc"].iter().any(|known| ending.eq_ignore_ascii_case(known));
    if word.is_quoted && !is_file { FontName::Family(word.text) } else { FontName::Path(word.text) }
}
