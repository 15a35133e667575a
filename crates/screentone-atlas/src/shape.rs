//! Turns text into positioned outlines: it resolves the direction, chooses a font for each grapheme, and shapes.

use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::rc::Rc;

use harfrust::{GlyphId, Script};
use unicode_bidi::ParagraphBidiInfo;
use unicode_segmentation::UnicodeSegmentation;
use zeno::Vector;

use crate::Font;
use crate::error::Error;
use crate::face::Face;
use crate::fonts::{FontData, Fonts};
use crate::outline::{Outline, Rect};

/// Shaped text, in ems from the left end of its baseline.
#[derive(Default)]
pub struct Line {
    /// The glyphs from left to right, including blank ones.
    pub glyphs: Vec<Glyph>,
    pub advance: f32,
}

pub struct Glyph {
    pub outline: Rc<Outline>,
    pub offset: Vector,
    pub advance: f32,
}

impl Glyph {
    pub fn ink(&self) -> Option<Rect> {
        self.outline.ink.map(|ink| ink.placed(1.0, self.offset))
    }
}

impl Line {
    pub fn ink(&self) -> Option<Rect> {
        self.glyphs.iter().filter_map(Glyph::ink).reduce(Rect::union)
    }
}

/// A stretch of text with one face and one script.
struct Run {
    range: Range<usize>,
    face: usize,
    script: Option<Script>,
}

pub struct Shaper<'a> {
    host: &'a mut dyn Fonts,
    /// The requested face, the built-in one, and then those the host has offered.
    faces: Vec<Face>,
    /// How many of `faces` are tried before the host is asked.
    preferred: usize,
    /// The face that the host offered for each character that it has been asked about.
    offers: HashMap<char, Option<usize>>,
    outlines: HashMap<(usize, GlyphId), Rc<Outline>>,
    /// The largest size that will be drawn, in texels.
    em: f32,
    warned: HashSet<char>,
    warnings: Vec<String>,
}

impl<'a> Shaper<'a> {
    pub fn new(font: &Font, host: &'a mut dyn Fonts, em: f32) -> Result<Self, Error> {
        let requested = match font {
            Font::BuiltIn => None,
            Font::Data(bytes) => Some(FontData::new(bytes.clone(), 0)),
            Font::Family(name) => Some(host.family(name).ok_or_else(|| Error::UnknownFamily(name.clone()))?),
        };
        let built_in = FontData::new(dejavu::sans_mono::bold(), 0);
        let faces = requested.into_iter().chain([built_in]).map(Face::new).collect::<Result<Vec<_>, _>>()?;
        Ok(Self {
            host,
            preferred: faces.len(),
            faces,
            offers: HashMap::new(),
            outlines: HashMap::new(),
            em,
            warned: HashSet::new(),
            warnings: Vec::new(),
        })
    }

    pub fn into_warnings(self) -> Vec<String> {
        self.warnings
    }

    /// Shapes a line of text. Its first letter decides which way the line runs.
    pub fn line(&mut self, text: &str) -> Result<Line, Error> {
        self.part(text, 0..text.len())
    }

    /// Shapes these bytes of a paragraph as a line, which runs the way that the whole paragraph does.
    pub fn part(&mut self, paragraph: &str, bytes: Range<usize>) -> Result<Line, Error> {
        if bytes.is_empty() {
            return Ok(Line::default());
        }
        // Fonts have no glyph for a tab.
        let text = &paragraph.replace('\t', " ");
        let (levels, stretches) = ParagraphBidiInfo::new(text, None).visual_runs(bytes);
        let mut line = Line::default();
        for stretch in stretches {
            let rtl = levels[stretch.start].is_rtl();
            let mut runs = self.runs(text, stretch);
            if rtl {
                runs.reverse();
            }
            for run in runs {
                self.append(&mut line, text, run, rtl)?;
            }
        }
        Ok(line)
    }

    fn runs(&mut self, text: &str, stretch: Range<usize>) -> Vec<Run> {
        let mut runs: Vec<Run> = Vec::new();
        for (start, grapheme) in text[stretch.clone()].grapheme_indices(true) {
            let range = stretch.start + start..stretch.start + start + grapheme.len();
            let face = self.face_for(grapheme);
            let script = script_of(grapheme);
            match runs.last_mut() {
                Some(run) if run.face == face && run.script.zip(script).is_none_or(|(a, b)| a == b) => {
                    run.range.end = range.end;
                    run.script = run.script.or(script);
                }
                _ => runs.push(Run { range, face, script }),
            }
        }
        runs
    }

    /// Returns the first face that has the whole grapheme. Failing that, it warns and returns a face that has the
    /// base character.
    fn face_for(&mut self, grapheme: &str) -> usize {
        if let Some(face) = self.find_face(grapheme) {
            return face;
        }
        let base = &grapheme[..grapheme.ceil_char_boundary(1)];
        let face = self.find_face(base).unwrap_or(0);
        for character in grapheme.chars() {
            let alone = character.to_string();
            if !self.faces[face].covers(&alone) && self.warned.insert(character) {
                let name = format!("{character:?} (U+{:04X})", u32::from(character));
                let warning = match self.find_face(&alone) {
                    None => format!("no font has {name}"),
                    Some(_) => format!("no font has {name} together with {base:?}"),
                };
                self.warnings.push(warning);
            }
        }
        face
    }

    fn find_face(&mut self, grapheme: &str) -> Option<usize> {
        if let Some(face) = (0..self.preferred).find(|&face| self.faces[face].covers(grapheme)) {
            return Some(face);
        }
        for character in grapheme.chars() {
            if let Some(face) = self.offer(character)
                && self.faces[face].covers(grapheme)
            {
                return Some(face);
            }
        }
        None
    }

    /// Returns the host's fallback face for a character. The host is asked only once for each.
    fn offer(&mut self, character: char) -> Option<usize> {
        *self.offers.entry(character).or_insert_with(|| {
            let data = self.host.fallback(character)?;
            if let Some(known) = self.faces.iter().position(|face| *face.data() == data) {
                return Some(known);
            }
            self.faces.push(Face::new(data).ok()?);
            Some(self.faces.len() - 1)
        })
    }

    fn append(&mut self, line: &mut Line, text: &str, run: Run, rtl: bool) -> Result<(), Error> {
        let face = &self.faces[run.face];
        let shaped = face.shape(text, run.range, run.script, rtl);
        let in_ems = |units: i32| units as f32 / face.units_per_em();
        for (info, position) in shaped.glyph_infos().iter().zip(shaped.glyph_positions()) {
            let key = (run.face, GlyphId::new(info.glyph_id));
            let outline = match self.outlines.get(&key) {
                Some(outline) => outline.clone(),
                None => Rc::new(face.outline(key.1, self.em)?),
            };
            self.outlines.insert(key, outline.clone());
            let offset = Vector::new(line.advance + in_ems(position.x_offset), in_ems(position.y_offset));
            let advance = in_ems(position.x_advance);
            line.glyphs.push(Glyph { outline, offset, advance });
            line.advance += advance;
        }
        Ok(())
    }
}

/// Returns a grapheme's script, or `None` for digits, punctuation and the like, which go with the letters around them.
fn script_of(grapheme: &str) -> Option<Script> {
    let mut scripts = grapheme.chars().map(|character| harfrust::unicode::script(character.into()));
    scripts.find(|script| ![Script::COMMON, Script::INHERITED, Script::UNKNOWN].contains(script))
}
