//! Decides the size of an atlas, and where the text goes in its cells.

use screentone_ir::Texture;
use unicode_segmentation::UnicodeSegmentation;
use zeno::Vector;

use crate::error::Error;
use crate::outline::Rect;
use crate::shape::{Glyph, Line};
use crate::{Kind, Rows};

const CHARACTER_SIDE: u32 = 2048;
const STRING_HEIGHT: u32 = 512;
const STRING_PADDING: u64 = 51;
const TILE_SIDE: u32 = 256;
const MIN_COLUMNS: u32 = 8;
const EM_PER_HEIGHT: f32 = 0.9;

/// The texels that are kept clear of ink along each border of a cell.
pub const BORDER: usize = 4;
pub const MAX_CELLS: usize = (Texture::MAX_SIDE / TILE_SIDE).pow(2) as usize;
/// The most code points in a string, which bounds the work of measuring it. The widest atlas is 35 ems, so this
/// leaves ample room for marks.
pub const MAX_STRING_CHARS: usize = 1024;
/// The most code points in a grapheme. Unicode's stream-safe text has at most 30 marks in a row.
pub const MAX_GRAPHEME_CHARS: usize = 32;

/// The part of the layout that follows from the text alone, before any font is read.
pub struct Plan<'a> {
    /// The text of each cell.
    pub texts: Vec<&'a str>,
    pub grid: [u32; 2],
    cell_height: u32,
    /// Whether the cell widens to hold its text. Other cells are square.
    widens: bool,
}

impl<'a> Plan<'a> {
    pub fn new(kind: Kind, text: &'a str, rows: Rows) -> Result<Self, Error> {
        if kind != Kind::Tileset && text.chars().nth(MAX_STRING_CHARS).is_some() {
            return Err(Error::TooLong);
        }
        let graphemes: Vec<&str> = text.graphemes(true).take(MAX_CELLS + 1).collect();
        let overlong = graphemes.iter().find(|grapheme| grapheme.chars().nth(MAX_GRAPHEME_CHARS).is_some());
        if let Some(base) = overlong.and_then(|grapheme| grapheme.chars().next()) {
            return Err(Error::GraphemeTooLong(base));
        }
        match (kind, graphemes.len()) {
            (_, 0) => Err(Error::EmptyText),
            (Kind::Tileset, count) if count > MAX_CELLS => Err(Error::TooManyCells),
            (Kind::Tileset, count) if count > MAX_CELLS / 2 && rows == Rows::FromBothEnds => {
                Err(Error::TooManyToRepeat)
            }
            (Kind::Tileset, count) => {
                let grid = tileset_grid(count as u32, rows);
                Ok(Self { texts: graphemes, grid, cell_height: TILE_SIDE, widens: false })
            }
            (_, 1) => Ok(Self { texts: graphemes, grid: [1; 2], cell_height: CHARACTER_SIDE, widens: false }),
            _ => Ok(Self { texts: vec![text], grid: [1; 2], cell_height: STRING_HEIGHT, widens: true }),
        }
    }

    /// Returns the font size in texels, before any shrinking to make the ink fit.
    pub fn full_em(&self) -> f32 {
        EM_PER_HEIGHT * self.cell_height as f32
    }
}

/// Returns a tileset's columns and rows. Up to 64 characters get 8 columns, and more get the smallest square that
/// holds them.
fn tileset_grid(count: u32, rows: Rows) -> [u32; 2] {
    let rows_needed = |columns: u32| {
        let filled = count.div_ceil(columns);
        // The middle row is as far from one end as from the other, so it serves both.
        if rows == Rows::FromBothEnds { 2 * filled - 1 } else { filled }
    };
    let mut columns = MIN_COLUMNS;
    while count > MIN_COLUMNS.pow(2) && rows_needed(columns) > columns {
        columns += 1;
    }
    [columns, rows_needed(columns).max(columns)]
}

/// The transform from a line's ems to texels, which count from the bottom left of its cell.
#[derive(Clone, Copy)]
pub struct Placement {
    pub em: f32,
    pub origin: Vector,
}

/// The size and position that all cells share.
pub struct Layout {
    pub cell: [u32; 2],
    pub em: f32,
    pub baseline: f32,
    /// The x coordinate at which the [`middle`] of each line is placed.
    axis: f32,
}

impl Layout {
    pub fn new(plan: &Plan, lines: &[Line]) -> Result<Self, Error> {
        let extents =
            lines.iter().filter_map(|line| Some(extent(line)?.placed(1.0, Vector::new(-middle(line), 0.0))));
        let all = extents.reduce(Rect::union).unwrap_or(Rect { min: Vector::ZERO, max: Vector::ZERO });
        let size = all.size();
        let room = (plan.cell_height as usize - 2 * BORDER) as f32;
        let extent_to_fit = if plan.widens { size.y } else { size.x.max(size.y) };
        let em = plan.full_em().min(room / extent_to_fit);

        let mut cell = [plan.cell_height; 2];
        if plan.widens {
            let text = (lines[0].advance.max(size.x) * em).ceil() as u64;
            let width = text.saturating_add(2 * STRING_PADDING);
            if width > Texture::MAX_SIDE.into() {
                return Err(Error::TooWide(width));
            }
            cell[0] = cell[0].max(width as u32);
        }
        let origin = Vector::new(cell[0] as f32, cell[1] as f32) * 0.5 - all.centre() * em;
        Ok(Self { cell, em, baseline: origin.y, axis: origin.x })
    }

    pub fn placement(&self, line: &Line) -> Placement {
        Placement { em: self.em, origin: Vector::new(self.axis - middle(line) * self.em, self.baseline) }
    }
}

/// Cells line up on the middle of the advance, which keeps the side bearings that the font's designer
/// chose: the stems of `├` and `┤` stay in one column. A lone mark has no advance, so its ink is used.
fn middle(line: &Line) -> f32 {
    match line.ink() {
        Some(ink) if line.advance <= 0.0 => ink.centre().x,
        _ => line.advance * 0.5,
    }
}

/// Returns the bounds of the ink, widened over any spaces at the ends of the line, which were typed to make room.
fn extent(line: &Line) -> Option<Rect> {
    let is_space = |glyph: &Glyph| glyph.outline.ink.is_none() && glyph.advance > 0.0;
    let mut extent = line.ink()?;
    if line.glyphs.first().is_some_and(is_space) {
        extent.min.x = extent.min.x.min(0.0);
    }
    if line.glyphs.last().is_some_and(is_space) {
        extent.max.x = extent.max.x.max(line.advance);
    }
    Some(extent)
}
