//! The lines of the VS Code shader-toy extension, such as `#iChannel0`, which wire channels and declare controls.
//!
//! They obey `#if`: cleaning leaves a mark in place of each, and those that survive the preprocessor count.

use std::hash::{BuildHasher, RandomState};
use std::sync::LazyLock;

use screentone_ir::{Blend, Code, Control, Filter, Shape, Wrap, nearest_name};

use super::uniform::control;
use super::words::Words;
use crate::lexer::pasted;
use crate::names::OURS;
use crate::{Diagnostic, Place};

/// The file of such a line, and the byte at which the word after its `#` starts.
pub type Mark = (usize, usize);

/// How the word for a mark starts. A source can spell any word that it knows, if only by `##`, and could then have a
/// comment or a byte past its end read as a line. So this has a number that it cannot know. The process that writes a
/// mark is the one that reads it.
static MARK_START: LazyLock<String> =
    LazyLock::new(|| format!("{OURS}line_{}_", RandomState::new().hash_one(())));

/// The samplers that a line may wire, and so declare.
pub const WIRABLE: [&str; 10] = [
    "iChannel0",
    "iChannel1",
    "iChannel2",
    "iChannel3",
    "iChannel4",
    "iChannel5",
    "iChannel6",
    "iChannel7",
    "iChannel8",
    "iChannel9",
];

/// The lines that we refuse, each by its first words and with a hint at what to do instead.
const UNSUPPORTED: [(&str, &str); 6] = [
    ("iVertex", "a vertex shader is run only beside an ISF file"),
    ("pragma glslify", "run glslify on the file first, or bring the code in with `#include`"),
    ("pragma include", "write `#include` and the path"),
    ("pragma import", "write `#include` and the path"),
    ("pragma map", r#"wire a channel to the file, as in `#iChannel0 "photo.png"`"#),
    (
        "pragma parameter",
        "RetroArch's shaders are not supported; `// @slider NAME MIN MAX DEFAULT` makes a control",
    ),
];

/// What a channel reads, and how.
#[derive(Clone, Debug)]
pub struct Wire {
    /// The name of the channel.
    pub sampler: &'static str,
    /// A path, a URL or a word such as `self`, without any `file://`.
    pub target: String,
    /// Where the target is written.
    pub place: Place,
    /// The filter, which is linear unless a line sets it.
    pub filter: Filter,
    /// The wrap mode, which repeats unless a line sets it.
    pub wrap: Wrap,
    /// The shape, if a line states it or the target's ending tells it.
    pub shape: Option<Shape>,
    /// Whether an image's last row lies at v = 0, if that is stated.
    pub is_flipped: Option<bool>,
}

/// What the lines of one pass say.
#[derive(Default)]
pub struct Lines {
    pub wires: Vec<Wire>,
    /// The controls, each with the place of its name.
    pub controls: Vec<(Control, Place)>,
    pub warnings: Vec<Diagnostic>,
}

/// Whether a `#` and this word start such a line.
pub fn is_hash_line(word: &str) -> bool {
    word.starts_with("iChannel")
        || matches!(
            word,
            "iUniform" | "iKeyboard" | "iVertex" | "iFirstPersonControls" | "StrictCompatibility"
        )
}

/// Whether a `#pragma` with these words after it asks for something that we lack. Any other is ignored, as in GLSL.
pub(crate) fn is_refused_pragma(words: &[&str]) -> bool {
    // An export only tells glslify what a file offers.
    let is_export = words.starts_with(&["glslify", ":", "export"]);
    let is_refused = |(known, _): &(&str, &str)| known.strip_prefix("pragma ") == words.first().copied();
    !is_export && UNSUPPORTED.iter().any(is_refused)
}

/// What the preprocessor is given in place of a line: its mark, and for a control its declaration.
pub(crate) fn stand_in(mark @ (file, start): Mark, source: &str) -> String {
    let (word, end) = extent(start, source);
    let mut text = format!("{}{file}_{start} ", *MARK_START);
    if word == "iUniform"
        && let Ok((control, _)) = control(mark, &source[start..end])
    {
        text += &format!("uniform {} {};", control.type_name, control.name);
    }
    text
}

/// Reads back a mark that [`stand_in`] wrote. Any other word gives `None`.
pub(crate) fn mark_of(word: &str) -> Option<Mark> {
    let (file, start) = word.strip_prefix(MARK_START.as_str())?.split_once('_')?;
    file.parse().ok().zip(start.parse().ok())
}

/// Returns the first word of the line that starts at this byte, and the byte at which the line ends.
fn extent(start: usize, source: &str) -> (&str, usize) {
    let rest = source.get(start..).unwrap_or_default();
    let line = rest.split(['\n', '\r']).next().unwrap_or_default().trim_end();
    let word = line.split(|next: char| !next.is_ascii_alphanumeric()).next().unwrap_or_default();
    (word, start + line.len())
}

/// Parses the lines at these marks. `text_of` gives the text of each file.
pub(crate) fn read<'t>(
    marks: &[Mark],
    text_of: impl Fn(usize) -> Option<&'t str>,
) -> Result<Lines, Diagnostic> {
    let mut lines = Lines::default();
    let mut wires = Vec::<Wire>::new();
    for &(file, start) in marks {
        let source = text_of(file).unwrap_or_default();
        let (word, end) = extent(start, source);
        let place = Place::bytes(file, start..start + word.len());
        let second = extent(end - source[start + word.len()..end].trim_start().len(), source).0;
        let opening = if word == "pragma" { format!("{word} {second}") } else { word.to_owned() };
        if let Some((_, hint)) = UNSUPPORTED.iter().find(|&&(known, _)| known == opening) {
            return Err(Diagnostic::error(Code::Input, place, format!("`#{opening}` is not supported"))
                .hints([*hint]));
        }
        if word == "iUniform" {
            lines.controls.push(control((file, start), &source[start..end])?);
        }
        if !word.starts_with("iChannel") {
            continue;
        }
        let Some(&sampler) = WIRABLE.iter().find(|&&known| known == word) else {
            return Err(Diagnostic::error(
                Code::Syntax,
                place,
                "the channels are `iChannel0` to `iChannel9`",
            ));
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
            lines.warnings.push(Diagnostic::warning(Code::Input, wire.place, message));
            continue;
        }
        let is_volume = wire.target.to_ascii_lowercase().ends_with(".bin");
        if is_volume && wire.shape.is_none() {
            wire.shape = Some(Shape::Volume);
        }
        lines.wires.push(wire);
    }
    Ok(lines)
}

impl Wire {
    /// Whether it reads what a pass draws, which is its own or that of another GLSL file.
    pub fn reads_pass(&self) -> bool {
        let ending = self.target.rsplit_once('.').unwrap_or_default().1.to_ascii_lowercase();
        self.target == "self" || matches!(ending.as_str(), "glsl" | "frag" | "fs")
    }

    /// Reads the rest of a line such as `#iChannel0 "file://a.png"`, which gives the channel its target.
    fn aim(&mut self, words: &mut Words) -> Result<(), Diagnostic> {
        let word = words.path("what the channel reads")?;
        let target = word.text.strip_prefix("file://").unwrap_or(&word.text);
        if target.is_empty() {
            return Err(words.malformed(word.place, "the path is empty".into()));
        }
        if !self.target.is_empty() {
            let error =
                Diagnostic::error(Code::Syntax, word.place, format!("`{}` is wired twice", self.sampler));
            return Err(error.label(self.place.clone(), "the other is here"));
        }
        self.target = target.to_owned();
        self.place = word.place;
        words.finish()
    }

    /// Reads the rest of a line such as `#iChannel0::WrapMode "Clamp"`, which changes one setting.
    fn set(&mut self, words: &mut Words) -> Result<(), Diagnostic> {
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

/// Reads the next word as one of `choices`, in any letter case. `what` names it in an error.
fn choose<T: Copy>(words: &mut Words, what: &str, choices: &[(&str, T)]) -> Result<T, Diagnostic> {
    let word = words.path(what)?;
    let names = || choices.iter().map(|&(name, _)| name);
    if let Some(&(_, choice)) = choices.iter().find(|(name, _)| name.eq_ignore_ascii_case(&word.text)) {
        return Ok(choice);
    }
    let message = format!("{what} is one of {}, not `{}`", names().collect::<Vec<_>>().join(", "), word.text);
    let near = nearest_name(&word.text, names()).map(|near| format!("did you mean `{near}`?"));
    let habit = word.text.chars().find_map(pasted);
    Err(Diagnostic::error(Code::Syntax, word.place, message).hints(near).hints(habit))
}
