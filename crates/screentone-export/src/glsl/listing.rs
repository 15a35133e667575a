//! The user's text as one list of pieces, with its includes in place and its macros unexpanded.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};

use screentone_glsl::lexer::{Kind, Piece, pieces};
use screentone_glsl::{CHANNELS, Inclusion, Mention, is_hash_line};
use screentone_ir::Code;

use super::{Refusal, Source, has_directive};
use crate::text::{comment, is_disruptive, number};

/// A file that only a guard keeps from being read again is written out each time.
const MAX_BYTES: usize = 4 << 20;

pub struct Item<'a> {
    pub kind: Kind,
    /// As the source has it.
    pub original: &'a str,
    /// As it will be written.
    pub text: Cow<'a, str>,
    /// The word after the `#` of its line, if that is for the preprocessor.
    pub directive: Option<&'a str>,
    /// Its index among the mentions that the listing was asked to find.
    pub mention: Option<usize>,
}

impl Item<'_> {
    pub fn is_token(&self) -> bool {
        matches!(self.kind, Kind::Word | Kind::Number | Kind::Symbol)
    }
}

pub struct Listing<'a> {
    pub items: Vec<Item<'a>>,
    /// The names that some `#define` has, whether or not it is obeyed.
    pub macros: HashSet<&'a str>,
}

struct Reader<'a> {
    source: &'a Source<'a>,
    /// Those that have not been met yet.
    inclusions: &'a [Inclusion],
    /// By file, line, word and earlier uses of the word on the line.
    mentions: HashMap<(usize, usize, &'a str, usize), usize>,
    read: HashSet<usize>,
    bytes: usize,
    listing: Listing<'a>,
}

impl<'a> Listing<'a> {
    /// `defines` is lines for before the source.
    pub fn new(
        source: &'a Source,
        defines: &'a str,
        mentions: impl Iterator<Item = &'a Mention>,
    ) -> Result<Self, Refusal> {
        let key = |(index, at): (_, &'a Mention)| ((at.file, at.line, at.word.as_str(), at.earlier), index);
        let mut reader = Reader {
            source,
            inclusions: &source.anatomy.inclusions,
            mentions: mentions.enumerate().map(key).collect(),
            read: HashSet::new(),
            bytes: 0,
            listing: Self { items: Vec::new(), macros: HashSet::new() },
        };
        reader.read(usize::MAX, defines, 0)?;
        reader.read(0, &source.files[0].text, 1)?;
        Ok(reader.listing)
    }

    pub fn words(&self) -> impl Iterator<Item = &Item<'a>> {
        self.items.iter().filter(|item| item.kind == Kind::Word)
    }

    /// The indices of the tokens that the compiler sees, if no macro is among them.
    pub fn code(&self) -> Vec<usize> {
        (0..self.items.len())
            .filter(|&at| self.items[at].is_token() && self.items[at].directive.is_none())
            .collect()
    }

    pub fn text(&self) -> String {
        self.items.iter().map(|item| &*item.text).collect()
    }
}

impl<'a> Reader<'a> {
    fn read(&mut self, file: usize, text: &'a str, depth: usize) -> Result<(), Refusal> {
        self.bytes += text.len();
        if self.bytes > MAX_BYTES {
            let message = format!(
                "with its includes in place the source is larger than {} MiB; start each with `#pragma once`",
                MAX_BYTES >> 20
            );
            return Err((Code::Budget, message));
        }
        let is_first_reading = self.read.insert(file);
        let all: Vec<Piece> = pieces(text.trim_start_matches('\u{feff}')).collect();
        let mut number = 1;
        let skipped = text.len() - text.trim_start_matches('\u{feff}').len();
        let mut uses = HashMap::new();
        for line in all.split_inclusive(|piece| piece.kind == Kind::LineEnd) {
            let code: Vec<&Piece> = line.iter().filter(|piece| piece.is_code()).take(3).collect();
            let word = |at: usize| code.get(at).map_or("", |piece| piece.text);
            let directive = (word(0) == "#").then(|| word(1));
            self.listing.macros.extend((directive == Some("define")).then(|| word(2)));
            if directive == Some("include") {
                let start = code.get(2).map(|path| skipped + path.start);
                self.include(line, |next| (next.from, Some(next.start), next.depth) == (file, start, depth))?;
                number += line.iter().map(Piece::line_ends).sum::<usize>();
                continue;
            }
            if directive.is_some_and(is_hash_line) {
                self.declare(word(1), line);
                number += line.iter().map(Piece::line_ends).sum::<usize>();
                continue;
            }
            // The prelude has the version, and each extension of WebGL's is part of GLSL ES 3.00.
            let is_dropped = matches!(
                (directive, word(2)),
                (Some("version" | "extension" | "line"), _) | (Some("pragma"), "once")
            );
            let has_comment =
                line.iter().any(|piece| matches!(piece.kind, Kind::LineComment | Kind::BlockComment));
            for piece in line {
                let mut mention = None;
                if piece.kind == Kind::Word && !self.mentions.is_empty() {
                    let earlier =
                        uses.entry((number, piece.text)).and_modify(|count| *count += 1).or_insert(0);
                    mention = self.mentions.get(&(file, number, piece.text, *earlier)).copied();
                }
                number += piece.line_ends();
                // A uniform may have only one directive.
                let is_repeat = !is_first_reading && super::declarations::directive(piece.text).is_some();
                if !(is_repeat || (is_dropped && (piece.is_code() || !has_comment))) {
                    let kind = piece.kind;
                    let original = piece.text;
                    let text = plain(piece);
                    self.listing.items.push(Item { kind, original, text, directive, mention });
                }
            }
        }
        let last_line = text.trim_end_matches(['\n', '\r']);
        if !text.is_empty() && last_line.len() == text.len() {
            self.add("\n".into());
        }
        // A backslash takes one line end away.
        if last_line.ends_with('\\') {
            self.add("\n".into());
        }
        Ok(())
    }

    fn include(&mut self, line: &[Piece], is_this: impl Fn(&Inclusion) -> bool) -> Result<(), Refusal> {
        let written: String = line.iter().map(|piece| piece.text).collect();
        let remark =
            |before: &str, after: &str| comment(&format!(" {before}{}{after}", written.trim())) + "\n";
        let Some(inclusion) = self.inclusions.first().filter(|next| is_this(next)) else {
            self.add(remark("", " is not in use, and is left out"));
            return Ok(());
        };
        self.inclusions = &self.inclusions[1..];
        if let Some(file) = inclusion.file {
            self.add(remark("", ""));
            self.read(file, &self.source.files[file].text, inclusion.depth + 1)?;
            self.add(remark("End of ", ""));
        }
        Ok(())
    }

    /// Plain GLSL in place of a line such as `#iUniform`, if that declares anything which the prelude does not.
    fn declare(&mut self, keyword: &str, line: &[Piece]) {
        let words: Vec<&str> =
            line.iter().filter(|piece| piece.is_code()).take(4).map(|piece| piece.text).collect();
        let (ty, name): (&'a str, &'a str) = if keyword == "iUniform" {
            let mut controls = self.source.uniforms.iter().map(|uniform| uniform.control);
            let Some(control) = controls.find(|control| words.get(3) == Some(&control.name.as_str())) else {
                return;
            };
            if let Some(slider) = control.slider.filter(|_| has_directive(control)) {
                let numbers = [slider.min, slider.max, control.default[0], slider.step].map(number);
                let text = format!("// @slider {} {}", control.name, numbers.join(" ")).into();
                self.listing.items.push(Item {
                    kind: Kind::LineComment,
                    original: "",
                    text,
                    directive: None,
                    mention: None,
                });
                self.add("\n".into());
            }
            (&control.type_name, &control.name)
        } else {
            let is_wired_here = words.get(2) != Some(&":") && !CHANNELS.contains(&keyword);
            let image =
                self.source.images.iter().find(|image| image.sampler.name == keyword && is_wired_here);
            let Some(image) = image else { return };
            (image.sampler.kind, &image.sampler.name)
        };
        for piece in ["uniform ", ty, " ", name, ";\n"].into_iter().flat_map(pieces) {
            let kind = piece.kind;
            let original = piece.text;
            self.listing.items.push(Item {
                kind,
                original,
                text: original.into(),
                directive: None,
                mention: None,
            });
        }
    }

    fn add(&mut self, lines: String) {
        let item =
            Item { kind: Kind::LineEnd, original: "", text: lines.into(), directive: None, mention: None };
        self.listing.items.push(item);
    }
}

/// The piece with only the spaces and line ends that every compiler knows.
fn plain<'a>(piece: &Piece<'a>) -> Cow<'a, str> {
    let is_odd = |character: char| match piece.kind {
        Kind::Space => !matches!(character, ' ' | '\t'),
        _ => character != '\n' && is_disruptive(character),
    };
    if piece.text.contains(is_odd) {
        piece.text.replace("\r\n", "\n").replace('\r', "\n").replace(is_odd, " ").into()
    } else {
        piece.text.into()
    }
}
