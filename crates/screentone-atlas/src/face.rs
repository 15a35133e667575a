//! Wraps one font face: checks that it is usable, shapes text with it, and extracts its outlines.

use std::ops::Range;

use harfrust::font::glyph::outline::{DrawMemory, DrawOptions};
use harfrust::{Buffer, Direction, GlyphId, Script, ShapeOptions, ShaperFont};

use crate::error::Error;
use crate::fonts::FontData;
use crate::outline::{Flattener, Outline};

pub struct Face {
    data: FontData,
    font: harfrust::Font,
}

impl Face {
    pub fn new(data: FontData) -> Result<Self, Error> {
        let unreadable = |reason: &str| Error::UnreadableFont(reason.to_owned());
        let mut font = harfrust::Font::new(data.bytes.clone(), data.index)
            .ok_or_else(|| unreadable("it is not a TrueType or OpenType file (.ttf, .otf or .ttc)"))?;
        if font.units_per_em() == 0 || font.outline_glyphs().is_empty() {
            return Err(unreadable("it has no outlines; it is damaged, or holds only bitmaps"));
        }
        if !font.charmap().has_unicode() {
            return Err(unreadable("it has no table of Unicode characters"));
        }
        if let Some(weight) = data.weight {
            font = font.instance_builder().variations([("wght", weight)]).build();
        }
        Ok(Self { data, font })
    }

    pub fn data(&self) -> &FontData {
        &self.data
    }

    pub fn units_per_em(&self) -> f32 {
        self.font.units_per_em().into()
    }

    pub fn has(&self, character: char) -> bool {
        self.font.charmap().map_unicode(character).is_some_and(|glyph| self.draws(glyph))
    }

    /// Returns whether the glyph can be drawn. The missing-glyph box cannot, nor can a colour picture that has no
    /// plain outline behind it.
    pub fn draws(&self, glyph: GlyphId) -> bool {
        let is_picture = self.font.color_glyphs().get(glyph).is_some()
            || self.font.bitmap_strikes().iter().any(|strike| strike.get(glyph).is_some());
        let has_ink = || self.outline(glyph, 1.0).is_ok_and(|outline| outline.ink.is_some());
        glyph != GlyphId::NOTDEF && (!is_picture || has_ink())
    }

    /// Returns whether the whole grapheme can be drawn. A font needs no glyph for a joiner or a variation selector,
    /// and may have an accented letter in another normal form, so only shaping can tell for certain.
    pub fn covers(&self, grapheme: &str) -> bool {
        if grapheme.chars().all(|character| self.has(character)) {
            return true;
        }
        let shaped = self.shape(grapheme, 0..grapheme.len(), None, false);
        shaped.glyph_infos().iter().all(|glyph| self.draws(GlyphId::new(glyph.glyph_id)))
    }

    /// Shapes `text[run]` into glyphs from left to right, in font units. The rest of `text` decides how the
    /// letters at the run's ends join.
    pub fn shape(&self, text: &str, run: Range<usize>, script: Option<Script>, rtl: bool) -> Buffer {
        let mut buffer = Buffer::new();
        buffer.push_str(&text[run.clone()]);
        buffer.set_pre_context(&text[..run.start]);
        buffer.set_post_context(&text[run.end..]);
        buffer.set_direction(if rtl { Direction::RightToLeft } else { Direction::LeftToRight });
        buffer.set_script(script);
        harfrust::shape(&ShaperFont::new(&self.font), &mut buffer, ShapeOptions::new())
            .expect("a fresh buffer with a direction can be shaped");
        buffer
    }

    /// Returns the glyph's outline in ems, flattened finely enough for a font size of up to `em` texels.
    pub fn outline(&self, glyph: GlyphId, em: f32) -> Result<Outline, Error> {
        let damaged = || Error::UnreadableFont(format!("its glyph {} is damaged", glyph.to_u32()));
        let mut flattener = Flattener::new(self.units_per_em(), em);
        let source = self.font.outline_glyphs().get(glyph).ok_or_else(damaged)?;
        source.draw(&DrawOptions::new(), DrawMemory::Scratch, &mut flattener).map_err(|_| damaged())?;
        Ok(flattener.finish())
    }
}
