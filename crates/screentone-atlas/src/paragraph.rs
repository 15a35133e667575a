//! Breaks text into lines, and sets them one under another.

use std::ops::Range;

use unicode_bidi::{Direction, get_base_direction};
use unicode_segmentation::UnicodeSegmentation;
use zeno::Vector;

use crate::error::Error;
use crate::shape::{Glyph, Line, Shaper};
use crate::{Align, Typesetting};

/// A longer word, such as a URL, may break after any grapheme. It would otherwise make the whole text tiny.
const MAX_WORD_GRAPHEMES: usize = 24;
const SOFT_HYPHEN: char = '\u{ad}';

/// Splits a text at its line breaks, of any convention, and makes a space of each other control character. There is
/// always one line, and a break at the very end starts no other.
pub fn lines(text: &str) -> Vec<String> {
    let is_break = |character| matches!(character, '\n'..='\r' | '\u{85}' | '\u{2028}' | '\u{2029}');
    let is_blank = |character: char| (character.is_control() && character != '\t') || character == '\u{ffff}';
    let text = text.replace("\r\n", "\n");
    let text = text.strip_suffix(is_break).unwrap_or(&text);
    text.split(is_break).map(|line| line.replace(is_blank, " ")).collect()
}

/// The text between two places where a line may end. Its widths are in ems.
struct Word {
    bytes: Range<usize>,
    advance: f32,
    /// Its width at the end of a line, where the spaces after it take no room.
    trimmed_advance: f32,
}

/// The lines of a text as they were typed, each measured word by word so that it can be wrapped to many widths.
pub struct Words<'t>(Vec<(&'t str, Vec<Word>)>);

/// For each typed line, the bytes of the lines that it is wrapped to.
pub type Wrapping = Vec<Vec<Range<usize>>>;

impl<'t> Words<'t> {
    pub fn measure(typed: &'t [String], shaper: &mut Shaper) -> Result<Self, Error> {
        let mut measured = Vec::new();
        for text in typed {
            let mut words = Vec::new();
            let mut start = 0;
            for end in word_ends(text) {
                let word = &text[start..end];
                let trimmed_advance = shaper.line(word.trim_end())?.advance;
                let spaces = shaper.line(&word[word.trim_end().len()..])?.advance;
                words.push(Word { bytes: start..end, advance: trimmed_advance + spaces, trimmed_advance });
                start = end;
            }
            measured.push((text.as_str(), words));
        }
        Ok(Self(measured))
    }

    /// The width of the widest word, in ems.
    pub fn widest(&self) -> f32 {
        self.0.iter().flat_map(|(_, words)| words).map(|word| word.trimmed_advance).fold(0.0, f32::max)
    }

    /// Puts as many words on each line as fit in `width` ems, and at least one.
    pub fn wrap(&self, width: f32) -> Wrapping {
        let wrap_one = |(text, words): &(&str, Vec<Word>)| {
            let trimmed = |bytes: Range<usize>| bytes.start..bytes.start + text[bytes].trim_end().len();
            let mut lines = Vec::new();
            let mut start = 0;
            let mut used = 0.0;
            for word in words {
                if word.bytes.start > start && used + word.trimmed_advance > width {
                    lines.push(trimmed(start..word.bytes.start));
                    start = word.bytes.start;
                    used = 0.0;
                }
                used += word.advance;
            }
            lines.push(trimmed(start..text.len()));
            lines
        };
        self.0.iter().map(wrap_one).collect()
    }
}

/// The bytes after which a line may end, by Unicode's line breaking algorithm.
fn word_ends(text: &str) -> Vec<usize> {
    // No hyphen is drawn, so a word stays whole at a soft one.
    let allowed = unicode_linebreak::linebreaks(text).map(|(end, _)| end);
    let allowed = allowed.filter(|&end| end == text.len() || !text[..end].ends_with(SOFT_HYPHEN));
    let mut ends = Vec::new();
    let mut start = 0;
    for end in allowed {
        let graphemes = text[start..end].trim_end().grapheme_indices(true);
        if graphemes.clone().count() > MAX_WORD_GRAPHEMES {
            ends.extend(graphemes.skip(1).map(|(at, _)| start + at));
        }
        ends.push(end);
        start = end;
    }
    ends
}

/// The wrapping that leaves each typed line whole.
pub fn unwrapped(typed: &[String]) -> Wrapping {
    typed.iter().map(|text| std::iter::once(0..text.len()).collect()).collect()
}

/// Shaped lines, from the top down.
pub struct Block {
    /// Each has whether it runs from right to left.
    lines: Vec<(Line, bool)>,
}

impl Block {
    pub fn shape(typed: &[String], wrapping: Wrapping, shaper: &mut Shaper) -> Result<Self, Error> {
        let mut lines = Vec::new();
        for (text, parts) in typed.iter().zip(wrapping) {
            let is_rtl = get_base_direction(text.as_str()) == Direction::Rtl;
            for part in parts {
                lines.push((shaper.part(text, part)?, is_rtl));
            }
        }
        Ok(Self { lines })
    }

    pub fn count(&self) -> usize {
        self.lines.len()
    }

    /// The advance of the longest line, in ems.
    pub fn width(&self) -> f32 {
        self.lines.iter().map(|(line, _)| line.advance).fold(0.0, f32::max)
    }

    /// Aligns the lines within `width` ems and joins them, with the first baseline at y = 0.
    pub fn set(self, width: f32, typesetting: &Typesetting) -> Line {
        let mut glyphs = Vec::new();
        for (number, (line, is_rtl)) in self.lines.into_iter().enumerate() {
            let share = match (typesetting.align, is_rtl) {
                (Align::Left, _) | (Align::Start, false) | (Align::End, true) => 0.0,
                (Align::Centre, _) => 0.5,
                (Align::Right, _) | (Align::Start, true) | (Align::End, false) => 1.0,
            };
            let shift = Vector::new(share * (width - line.advance), -typesetting.leading * number as f32);
            glyphs
                .extend(line.glyphs.into_iter().map(|glyph| Glyph { offset: glyph.offset + shift, ..glyph }));
        }
        Line { glyphs, advance: width }
    }
}
