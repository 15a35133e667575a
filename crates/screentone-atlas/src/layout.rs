//! Decides the size of an atlas, and where the text goes in its cells.

use screentone_ir::Texture;
use unicode_segmentation::UnicodeSegmentation;
use zeno::Vector;

use crate::error::Error;
use crate::outline::Rect;
use crate::paragraph::{self, Block};
use crate::shape::{Glyph, Line, Shaper};
use crate::{Fonts, Kind, Request, Rows, boxed};

const CHARACTER_SIDE: u32 = 2048;
const STRING_HEIGHT: u32 = 512;
const STRING_PADDING: f32 = 51.0;
/// However small a string is baked, it has this many texels a side, which leaves room inside its borders.
const MIN_STRING_SIDE: u32 = 16;
/// A string of many lines is baked smaller if it would have more texels than this.
const MAX_STRING_TEXELS: f32 = (1 << 24) as f32;
const TILE_SIDE: u32 = 256;
const MIN_COLUMNS: u32 = 8;
const EM_PER_HEIGHT: f32 = 0.9;

/// The texels that are kept clear of ink along each border of a cell.
pub const BORDER: usize = 4;
pub const MAX_CELLS: usize = (Texture::MAX_SIDE / TILE_SIDE).pow(2) as usize;
/// The most code points in a string, which bounds the work of measuring it. A line of this many letters is still
/// legible in the widest atlas.
pub const MAX_STRING_CHARS: usize = 1024;
/// The most code points in a grapheme. Unicode's stream-safe text has at most 30 marks in a row.
pub const MAX_GRAPHEME_CHARS: usize = 32;

/// The cells of an atlas, and what is drawn where in each.
pub struct Layout {
    /// The glyphs of each cell that is in use.
    pub cells: Vec<(Line, Placement)>,
    pub grid: [u32; 2],
    pub cell: [u32; 2],
    /// How many lines of text a cell has.
    pub lines: usize,
    /// How much smaller than its full size it is, to keep within the limits.
    pub reduction: f32,
    /// For text in a box, the share of that which the lines take.
    pub extent: Option<[f32; 2]>,
}

/// Shapes and places the text of a request, and gives a warning for each character that no font has. `reach` is how far
/// the field goes beyond the ink.
pub fn lay_out(
    request: &Request,
    reach: usize,
    fonts: &mut dyn Fonts,
) -> Result<(Layout, Vec<String>), Error> {
    let Request { kind, text, font, rows, typesetting, .. } = request;
    if *kind != Kind::Tileset && text.chars().nth(MAX_STRING_CHARS).is_some() {
        return Err(Error::TooLong);
    }
    let typed = request.lines();
    let graphemes: Vec<&str> =
        typed.iter().flat_map(|line| line.graphemes(true)).take(MAX_CELLS + 1).collect();
    let overlong = graphemes.iter().find(|grapheme| grapheme.chars().nth(MAX_GRAPHEME_CHARS).is_some());
    if let Some(base) = overlong.and_then(|grapheme| grapheme.chars().next()) {
        return Err(Error::GraphemeTooLong(base));
    }

    let mut shaper;
    let is_character = typed.len() == 1 && graphemes.len() == 1 && typesetting.size.is_none();
    let layout = match typesetting.sides {
        _ if *kind == Kind::Tileset => {
            // Shaders divide by the count, so an empty tileset has one blank cell.
            let graphemes = if graphemes.is_empty() { vec![""] } else { graphemes };
            let grid = tileset_grid(graphemes.len(), *rows)?;
            shaper = Shaper::new(font, fonts, EM_PER_HEIGHT * TILE_SIDE as f32)?;
            let lines = graphemes.iter().map(|text| shaper.line(text)).collect::<Result<_, _>>()?;
            Layout { grid, ..Layout::squares(lines, TILE_SIDE) }
        }
        Some(sides) => {
            shaper = Shaper::new(font, fonts, boxed::full_em(sides, typesetting))?;
            let boxed::Boxed { line, placement, lines, extent } =
                boxed::fit(&typed, sides, reach, typesetting, &mut shaper)?;
            Layout { lines, extent: Some(extent), ..Layout::new(vec![(line, placement)], sides) }
        }
        None if is_character => {
            shaper = Shaper::new(font, fonts, EM_PER_HEIGHT * CHARACTER_SIDE as f32)?;
            Layout::squares(vec![shaper.line(graphemes[0])?], CHARACTER_SIDE)
        }
        None => {
            let usual_em = EM_PER_HEIGHT * STRING_HEIGHT as f32;
            let em = typesetting.size.unwrap_or(usual_em);
            shaper = Shaper::new(font, fonts, em)?;
            let block = Block::shape(&typed, paragraph::unwrapped(&typed), &mut shaper)?;
            let drop = typesetting.leading * (block.count() - 1) as f32;
            let width = block.width();
            Layout {
                lines: typed.len(),
                ..Layout::string(block.set(width, typesetting), drop, em / usual_em)
            }
        }
    };
    Ok((layout, shaper.into_warnings()))
}

/// Returns a tileset's columns and rows. Up to 64 characters get 8 columns, and more get the smallest square that
/// holds them.
fn tileset_grid(count: usize, rows: Rows) -> Result<[u32; 2], Error> {
    if count > MAX_CELLS {
        return Err(Error::TooManyCells);
    }
    if count > MAX_CELLS / 2 && rows == Rows::FromBothEnds {
        return Err(Error::TooManyToRepeat);
    }
    let count = count as u32;
    let rows_needed = |columns: u32| {
        let filled = count.div_ceil(columns);
        // The middle row is as far from one end as from the other, so it serves both.
        if rows == Rows::FromBothEnds { 2 * filled - 1 } else { filled }
    };
    let mut columns = MIN_COLUMNS;
    while count > MIN_COLUMNS.pow(2) && rows_needed(columns) > columns {
        columns += 1;
    }
    Ok([columns, rows_needed(columns).max(columns)])
}

/// The transform from a line's ems to texels, which count from the bottom left of its cell.
#[derive(Clone, Copy)]
pub struct Placement {
    pub em: f32,
    pub origin: Vector,
}

impl Layout {
    fn new(cells: Vec<(Line, Placement)>, cell: [u32; 2]) -> Self {
        Self { cells, grid: [1; 2], cell, lines: 1, reduction: 1.0, extent: None }
    }

    /// Gives each line a square cell.
    fn squares(lines: Vec<Line>, side: u32) -> Self {
        let size = joint_extent(&lines).size();
        let em = (EM_PER_HEIGHT * side as f32).min(room_in(side) / size.x.max(size.y));
        Self::centred(lines, [side; 2], em)
    }

    /// Gives a string a cell that is as large as it needs, at `scale` times the usual size. Its last baseline is `drop`
    /// ems below its first.
    fn string(line: Line, drop: f32, scale: f32) -> Self {
        let lines = vec![line];
        let size = joint_extent(&lines).size();
        let width_in_ems = lines[0].advance.max(size.x);
        let measure = |scale: f32| {
            let least = (STRING_HEIGHT as f32 * scale).round().max(MIN_STRING_SIDE as f32);
            let full_em = EM_PER_HEIGHT * STRING_HEIGHT as f32 * scale;
            let height = least + (drop * full_em).round();
            let em = full_em.min(room_in(height as u32) / size.y);
            let padding = (STRING_PADDING * scale).round().max(BORDER as f32);
            ([least.max((width_in_ems * em).ceil() + 2.0 * padding), height], em)
        };
        let mut reduction = 1.0;
        loop {
            let ([width, height], em) = measure(scale * reduction);
            let room = (Texture::MAX_SIDE as f32 / width.max(height))
                .min((MAX_STRING_TEXELS / (width * height)).sqrt());
            if room >= 1.0 {
                return Self { reduction, ..Self::centred(lines, [width as u32, height as u32], em) };
            }
            // Rounding may leave it a texel too large, so each turn takes off a little more.
            reduction *= room.min(0.999);
        }
    }

    /// Places the lines at one size and on one baseline, so that their ink together is centred in a cell.
    fn centred(lines: Vec<Line>, cell: [u32; 2], em: f32) -> Self {
        let shared = Vector::new(cell[0] as f32, cell[1] as f32) * 0.5 - joint_extent(&lines).centre() * em;
        let place = |line: Line| {
            let origin = Vector::new(shared.x - middle(&line) * em, shared.y);
            (line, Placement { em, origin })
        };
        Self::new(lines.into_iter().map(place).collect(), cell)
    }
}

/// The texels that are between the borders of a side.
fn room_in(side: u32) -> f32 {
    (side as usize - 2 * BORDER) as f32
}

/// Returns the bounds of all the lines, with the [`middle`] of each at x = 0.
fn joint_extent(lines: &[Line]) -> Rect {
    let extents =
        lines.iter().filter_map(|line| Some(extent(line)?.placed(1.0, Vector::new(-middle(line), 0.0))));
    extents.reduce(Rect::union).unwrap_or(Rect { min: Vector::ZERO, max: Vector::ZERO })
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
