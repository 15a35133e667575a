//! Reads the user's text into one editable list of tokens, with its includes in place and its macros unexpanded.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};

use screentone_glsl::lexer::{Kind, Piece, pieces};
use screentone_glsl::{Inclusion, Mention, is_hash_line};
use screentone_ir::Code;
use screentone_load::hosts::shadertoy::CHANNELS;

use super::{ExportError, Source, has_directive};
use crate::text::{comment, is_disruptive, number};

/// The limit on the text with its includes in place. It can grow fast, because a file that relies on an include guard
/// is written out at every inclusion.
const MAX_BYTES: usize = 4 << 20;

pub struct Item<'a> {
    pub kind: Kind,
    /// The text as the source has it.
    pub original: &'a str,
    /// The text as it will be written.
    pub text: Cow<'a, str>,
    /// If its line is a preprocessor directive, the word after the `#`.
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
    /// The inclusions that have not been reached yet.
    inclusions: &'a [Inclusion],
    /// The index of each mention, keyed by its file, line and word, and by how often the word came earlier on the line.
    mentions: HashMap<(usize, usize, &'a str, usize), usize>,
    read: HashSet<usize>,
    bytes: usize,
    listing: Listing<'a>,
}

impl<'a> Listing<'a> {
    /// Reads the source, after the lines in `defines`, and marks each of the `mentions` where it occurs.
    pub fn new(
        source: &'a Source,
        defines: &'a str,
        mentions: impl Iterator<Item = &'a Mention>,
    ) -> Result<Self, ExportError> {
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
        for prelude in 1..=source.anatomy.preludes {
            reader.read(prelude, &source.files[prelude].text, 1)?;
        }
        for file in [0].into_iter().chain(source.anatomy.epilogue) {
            reader.read(file, &source.files[file].text, 1)?;
        }
        Ok(reader.listing)
    }

    pub fn words(&self) -> impl Iterator<Item = &Item<'a>> {
        self.items.iter().filter(|item| item.kind == Kind::Word)
    }

    /// Returns the indices of the tokens outside directives. They are what the compiler sees, unless one is a macro.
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
    fn read(&mut self, file: usize, text: &'a str, depth: usize) -> Result<(), ExportError> {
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
            let directive = if word(0) == "#" { Some(word(1)) } else { None };
            if directive == Some("define") {
                self.listing.macros.insert(word(2));
            }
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
                let is_left_out = is_repeat || (is_dropped && (piece.is_code() || !has_comment));
                if !is_left_out {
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
        // A backslash at the very end would join the next line on, so it gets a line end of its own to remove.
        if last_line.ends_with('\\') {
            self.add("\n".into());
        }
        Ok(())
    }

    fn include(&mut self, line: &[Piece], is_this: impl Fn(&Inclusion) -> bool) -> Result<(), ExportError> {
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

    /// Writes plain GLSL in place of a line such as `#iUniform`, if that declares anything which the prelude does not.
    fn declare(&mut self, keyword: &str, line: &[Piece]) {
        let words: Vec<&str> =
            line.iter().filter(|piece| piece.is_code()).take(4).map(|piece| piece.text).collect();
        let (ty, name): (&'a str, &'a str) = if keyword == "iUniform" {
            let mut controls = self.source.uniforms.iter().map(|uniform| uniform.control);
            let Some(control) = controls.find(|control| words.get(3) == Some(&control.name.as_str())) else {
                return;
            };
            if let Some(slider) = control.slider
                && has_directive(control)
            {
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
            (image.sampler.type_name, &image.sampler.name)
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

/// Returns the piece's text, with unusual spaces and line ends replaced by those that every compiler knows.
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
