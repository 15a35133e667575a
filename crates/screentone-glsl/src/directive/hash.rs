//! The lines of the VS Code shader-toy extension, such as `#iChannel0`, which wire channels and declare controls.
//!
//! They obey `#if`: cleaning leaves a mark in place of each, and those that survive the preprocessor count.

use screentone_ir::{Blend, Code, Control, Filter, Shape, Wrap, nearest_name};

use super::uniform::control;
use super::words::Words;
use crate::lexer::pasted;
use crate::names::OURS;
use crate::provided::WIRABLE;
use crate::{Fault, Place};

/// The file of such a line, and the byte at which the word after its `#` starts.
pub type Mark = (usize, usize);

const UNSUPPORTED: [(&str, &str); 3] = [
    ("iKeyboard", r#"wire a channel to it, as in `#iChannel0 "keyboard"`"#),
    ("iVertex", "only fragment shaders are drawn"),
    ("iFirstPersonControls", "move the camera with `iMouse`, or with a keyboard channel"),
];

/// What a channel reads, and how.
#[derive(Clone, Debug)]
pub struct Wire {
    /// The name of the channel.
    pub sampler: &'static str,
    /// A path, a URL or a word such as `self`, without any `file://`.
    pub target: String,
    /// Of the target.
    pub place: Place,
    /// Linear unless it is set.
    pub filter: Filter,
    /// Repeating unless it is set.
    pub wrap: Wrap,
    /// If it is stated, or the target's ending tells.
    pub shape: Option<Shape>,
    /// Whether an image's last row lies at v = 0, if that is stated.
    pub is_flipped: Option<bool>,
}

/// What the lines of one pass say.
#[derive(Default)]
pub struct Lines {
    pub wires: Vec<Wire>,
    /// Each with the place of its name.
    pub controls: Vec<(Control, Place)>,
    pub warnings: Vec<Fault>,
}

/// Whether a `#` and this word start such a line.
pub fn is_hash_line(word: &str) -> bool {
    word.starts_with("iChannel")
        || matches!(word, "iUniform" | "StrictCompatibility")
        || UNSUPPORTED.iter().any(|&(known, _)| known == word)
}

/// What the preprocessor is given in place of a line: its mark, and for a control its declaration.
pub(crate) fn stand_in(mark @ (file, start): Mark, source: &str) -> String {
    let (word, end) = extent(start, source);
    let declared = (word == "iUniform").then(|| control(mark, &source[start..end]).ok()).flatten();
    let declaration = declared.map(|(control, _)| format!("uniform {} {};", control.type_name, control.name));
    format!("{OURS}line_{file}_{start} {}", declaration.unwrap_or_default())
}

pub(crate) fn mark_of(word: &str) -> Option<Mark> {
    let (file, start) = word.strip_prefix(OURS)?.strip_prefix("line_")?.split_once('_')?;
    file.parse().ok().zip(start.parse().ok())
}

/// The line's first word, and the byte at which it ends.
fn extent(start: usize, source: &str) -> (&str, usize) {
    let line =
        source.get(start..).unwrap_or_default().split(['\n', '\r']).next().unwrap_or_default().trim_end();
    (line.split(|next: char| !next.is_ascii_alphanumeric()).next().unwrap_or_default(), start + line.len())
}

/// `text_of` gives the text of each file.
pub(crate) fn read<'t>(marks: &[Mark], text_of: impl Fn(usize) -> Option<&'t str>) -> Result<Lines, Fault> {
    let mut lines = Lines::default();
    let mut wires = Vec::<Wire>::new();
    for &(file, start) in marks {
        let source = text_of(file).unwrap_or_default();
        let (word, end) = extent(start, source);
        let place = Place::bytes(file, start..start + word.len());
        if let Some((_, advice)) = UNSUPPORTED.iter().find(|&&(known, _)| known == word) {
            return Err(
                Fault::error(Code::Input, place, format!("`#{word}` is not supported")).hints([*advice])
            );
        }
        if word == "iUniform" {
            lines.controls.push(control((file, start), &source[start..end])?);
        }
        if !word.starts_with("iChannel") {
            continue;
        }
        let Some(&sampler) = WIRABLE.iter().find(|&&known| known == word) else {
            return Err(Fault::error(Code::Syntax, place, "the channels are `iChannel0` to `iChannel9`"));
        };
        let at = wires.iter().position(|wire| wire.sampler == sampler).unwrap_or(wires.len());
        if at == wires.len() {
            let filter = Filter::LINEAR;
            let wrap = Wrap::Repeat;
            wires.push(Wire {
                sampler,
                target: String::new(),
                place,
                filter,
                wrap,
                shape: None,
                is_flipped: None,
            });
        }
        let rest = source[start + word.len()..end].trim_start();
        let words = |rest, usage| Words::new(file, start..end, rest, usage);
        match rest.strip_prefix("::") {
            Some(rest) => wires[at].set(&mut words(rest, r#"#iChannel0::SETTING "VALUE""#))?,
            None => wires[at].aim(&mut words(rest, r#"#iChannel0 "file://PATH""#))?,
        }
    }
    for mut wire in wires {
        if wire.target.is_empty() {
            let message =
                format!("this changes nothing, because no `#{} \"…\"` wires the channel", wire.sampler);
            lines.warnings.push(Fault::warning(Code::Input, wire.place, message));
            continue;
        }
        let is_volume = wire.target.to_ascii_lowercase().ends_with(".bin");
        wire.shape = wire.shape.or(is_volume.then_some(Shape::Volume));
        lines.wires.push(wire);
    }
    Ok(lines)
}

impl Wire {
    fn aim(&mut self, words: &mut Words) -> Result<(), Fault> {
        let word = words.path("what the channel reads")?;
        let target = word.text.strip_prefix("file://").unwrap_or(&word.text);
        if target.is_empty() {
            return Err(words.malformed(word.place, "the path is empty".into()));
        }
        if !self.target.is_empty() {
            let fault = Fault::error(Code::Syntax, word.place, format!("`{}` is wired twice", self.sampler));
            return Err(fault.label(self.place.clone(), "the other is here"));
        }
        (self.target, self.place) = (target.to_owned(), word.place);
        words.finish()
    }

    fn set(&mut self, words: &mut Words) -> Result<(), Fault> {
        use Blend::{Linear, Nearest};
        const SETTINGS: [(&str, &str); 5] = [
            ("MinFilter", "min"),
            ("MagFilter", "mag"),
            ("WrapMode", "wrap"),
            ("Type", "type"),
            ("VFlip", "flip"),
        ];
        match choose(words, "the setting", &SETTINGS)? {
            "min" => {
                let filters = [
                    ("Nearest", (Nearest, None)),
                    ("NearestMipMapNearest", (Nearest, Some(Nearest))),
                    ("NearestMipMapLinear", (Nearest, Some(Linear))),
                    ("Linear", (Linear, None)),
                    ("LinearMipMapNearest", (Linear, Some(Nearest))),
                    ("LinearMipMapLinear", (Linear, Some(Linear))),
                ];
                (self.filter.minify, self.filter.levels) = choose(words, "the filter", &filters)?;
            }
            "mag" => {
                self.filter.magnify =
                    choose(words, "the filter", &[("Nearest", Nearest), ("Linear", Linear)])?
            }
            "wrap" => {
                let wraps = [("Clamp", Wrap::Clamp), ("Repeat", Wrap::Repeat), ("Mirror", Wrap::Mirror)];
                self.wrap = choose(words, "the mode", &wraps)?;
            }
            "type" => {
                let shapes =
                    [("Texture2D", Shape::Flat), ("CubeMap", Shape::Cube), ("Volume", Shape::Volume)];
                self.shape = Some(choose(words, "the type", &shapes)?);
            }
            _ => self.is_flipped = Some(choose(words, "the flip", &[("True", true), ("False", false)])?),
        }
        words.finish()
    }
}

/// The next word, in any letter case.
fn choose<T: Copy>(words: &mut Words, what: &str, choices: &[(&str, T)]) -> Result<T, Fault> {
    let word = words.path(what)?;
    let names = || choices.iter().map(|&(name, _)| name);
    let chosen = choices.iter().find(|(name, _)| name.eq_ignore_ascii_case(&word.text));
    chosen.map(|&(_, choice)| choice).ok_or_else(|| {
        let message =
            format!("{what} is one of {}, not `{}`", names().collect::<Vec<_>>().join(", "), word.text);
        let near = nearest_name(&word.text, names()).map(|near| format!("did you mean `{near}`?"));
        Fault::error(Code::Syntax, word.place, message).hints(near).hints(word.text.chars().find_map(pasted))
    })
}
