//! Bakes text into textures: coverage, a signed distance field, or a grid of fields.
//!
//! This crate is internal to Screentone, and its API may change in any release. Use `screentone`.
//!
//! Text is shaped into outlines (`shape`), set in lines (`paragraph`), placed in cells (`layout`, `boxed`) and filled
//! (`coverage`). The antialiased edge is then traced (`edge`), and the distance to it found (`transform`, `field`). All
//! of it uses integers and the correctly rounded float operations, so every CPU gives the same bytes.
//!
//! ```
//! use screentone_atlas::{Kind, NoFonts, Request, bake};
//!
//! let atlas = bake(&Request::new(Kind::Tileset, "0123456789"), &mut NoFonts)?;
//! assert_eq!((atlas.texture.width(), atlas.grid, atlas.count), (2048, [8, 8], 10));
//! # Ok::<(), screentone_atlas::Error>(())
//! ```

#![forbid(unsafe_code)]

mod boxed;
mod compose;
mod coverage;
mod edge;
mod error;
mod face;
mod field;
mod fonts;
mod layout;
mod outline;
mod paragraph;
mod shape;
mod sheet;
mod system;
mod transform;

use std::sync::Arc;

use screentone_ir::{Texels, Texture};

pub use crate::compose::GlyphFields;
use crate::coverage::Coverage;
pub use crate::error::Error;
pub use crate::fonts::{FontData, Fonts, NoFonts};
pub use crate::sheet::{Cell, CellLayout, bake_cells};
pub use crate::system::SystemFonts;

/// The licence of the built-in font, DejaVu Sans Mono Bold. It must ship with any program that bakes text.
pub const FONT_NOTICE: &str = include_str!("../FONT-NOTICE.txt");

/// The spread of a directive that gives none, in texels.
pub const DEFAULT_SPREAD: f32 = 24.0;

/// What an atlas holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    /// How much of each texel the text covers.
    Glyph,
    /// The signed distance field of the text.
    Sdf,
    /// A grid of distance fields, one grapheme a cell.
    Tileset,
}

/// The font to try first. What it lacks comes from the built-in font, and then from the host.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Font {
    /// DejaVu Sans Mono Bold.
    #[default]
    BuiltIn,
    /// The bytes of a TrueType or OpenType file. Of a collection, the first face is used.
    Data(Arc<[u8]>),
    /// A family that the host knows.
    Family(String),
}

/// Where a tileset's first row is. Glyphs are upright either way.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rows {
    /// The first row is at v = 0.
    FromBottom,
    /// The first row is at v = 1.
    FromTop,
    /// The first row is at both ends, so that a shader may count from either. The grid grows until each row fits twice.
    FromBothEnds,
}

/// Where a line stands from side to side.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Align {
    Left,
    Centre,
    Right,
    /// It is at the side that its script starts from.
    Start,
    /// It is at the other side.
    End,
}

/// Where the lines stand in a box that is higher than they are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum VerticalAlign {
    Top,
    Middle,
    Bottom,
}

/// How the lines of a string are set. A tileset ignores it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Typesetting {
    /// The width and height of an atlas that the text is wrapped and shrunk to fit. Each is from 32 to 8192 texels.
    pub sides: Option<[u32; 2]>,
    /// The font size in texels, before any shrinking. It is from 8 to 2048.
    pub size: Option<f32>,
    /// The ems from one baseline to the next, from 0.5 to 4.
    pub leading: f32,
    /// Where each line stands.
    pub align: Align,
    /// Where they all stand, if there is a box.
    pub vertical_align: VerticalAlign,
}

impl Default for Typesetting {
    fn default() -> Self {
        Self {
            sides: None,
            size: None,
            leading: 1.2,
            align: Align::Centre,
            vertical_align: VerticalAlign::Middle,
        }
    }
}

/// What to bake.
#[derive(Clone, Debug, PartialEq)]
pub struct Request {
    /// What the atlas holds.
    pub kind: Kind,
    /// The text, or a tileset's characters. It may be empty.
    pub text: String,
    /// How far the field reaches to each side of the outline, in texels. [`Kind::Glyph`] ignores it.
    pub spread: f32,
    /// The font to try first.
    pub font: Font,
    /// Where a tileset's first row is.
    pub rows: Rows,
    /// How a string is set.
    pub typesetting: Typesetting,
}

impl Request {
    /// Makes a request with the default spread, the built-in font and the first row at v = 0.
    pub fn new(kind: Kind, text: impl Into<String>) -> Self {
        Self {
            kind,
            text: text.into(),
            spread: DEFAULT_SPREAD,
            font: Font::BuiltIn,
            rows: Rows::FromBottom,
            typesetting: Typesetting::default(),
        }
    }

    /// The lines that are drawn, before any wrapping, with a space for each control character. A tileset has one line,
    /// with a space for each line break too.
    pub fn lines(&self) -> Vec<String> {
        let lines = paragraph::lines(&self.text);
        if self.kind == Kind::Tileset { vec![lines.join(" ")] } else { lines }
    }
}

/// A baked texture and its metrics.
#[derive(Clone, Debug, PartialEq)]
pub struct Atlas {
    /// The texels, as [`Texels::Alpha8`], with the row at v = 0 first.
    pub texture: Texture,
    /// The numbers of columns and rows of cells, which are both 1 unless this is a tileset.
    pub grid: [u32; 2],
    /// The number of cells in use, including spaces and repeats. It is 1 unless this is a tileset.
    pub count: u32,
    /// A cell's width and height in texels.
    pub cell: [u32; 2],
    /// The font size in texels, after any shrinking.
    pub em: f32,
    /// The height of the first baseline above the bottom of a cell, in texels.
    pub baseline: f32,
    /// How many lines a cell has, once they are wrapped.
    pub lines: u32,
    /// How far the field reaches, in texels, if there is one. It shrinks with a string that is baked smaller.
    pub spread: Option<f32>,
    /// For text in a box, the share of the box's width and height that the lines take.
    pub extent: Option<[f32; 2]>,
    /// A warning for each character that no font has.
    pub warnings: Vec<String>,
}

impl Atlas {
    /// Returns the texture's width divided by its height.
    pub fn aspect(&self) -> f32 {
        self.texture.width() as f32 / self.texture.height() as f32
    }
}

/// Bakes the request. `fonts` is asked only for a named family, and for characters that neither the
/// requested font nor the built-in one has.
pub fn bake(request: &Request, fonts: &mut dyn Fonts) -> Result<Atlas, Error> {
    bake_with(request, fonts, None)
}

/// As [`bake`], for one of many texts. With `kept`, the field of a long string of large letters is put together from
/// those of its glyphs. It has the same size and metrics, and its distances differ by a texel or two near sharp corners.
pub fn bake_with(
    request: &Request,
    fonts: &mut dyn Fonts,
    mut kept: Option<&mut GlyphFields>,
) -> Result<Atlas, Error> {
    let spread = if request.kind == Kind::Glyph { None } else { Some(request.spread) };
    if let Some(spread) = spread
        && !(spread.is_finite() && spread > 0.0)
    {
        return Err(Error::Spread(spread));
    }
    let (layout, warnings) = layout::lay_out(request, spread.map_or(0, field::reach), fonts)?;
    // A field that is under a texel wide could not place the outline between texels.
    let spread = spread.map(|spread| (spread * layout.reduction).max(spread.min(1.0)));

    let [columns, rows] = layout.grid.map(|cells| cells as usize);
    let cell = layout.cell.map(|texels| texels as usize);
    let width = columns * cell[0];
    let height = rows * cell[1];
    let mut alpha = vec![0; width * height];
    for (index, (line, placement)) in layout.cells.iter().enumerate() {
        if let (Kind::Sdf, Some(kept), Some(spread)) = (request.kind, &mut kept, spread)
            && compose::suits(line, placement.em, spread)
        {
            kept.write(line, *placement, spread, &mut alpha, width);
            continue;
        }
        let margin = spread.map_or(0, field::reach);
        let Some(coverage) = Coverage::from_line(line, *placement, cell, margin) else {
            continue;
        };
        let row = if request.rows == Rows::FromTop { rows - 1 - index / columns } else { index / columns };
        let left = index % columns * cell[0] + coverage.left;
        let bottom = row * cell[1] + coverage.bottom;
        let targets = alpha[bottom * width..].chunks_exact_mut(width);
        let targets = targets.map(|target| &mut target[left..left + coverage.width]);
        match spread {
            Some(spread) => field::write(&coverage, spread, targets),
            None => {
                for (target, row) in targets.zip(coverage.rows()) {
                    target.copy_from_slice(row);
                }
            }
        }
    }
    if request.rows == Rows::FromBothEnds {
        let row_texels = width * cell[1];
        for row in 0..layout.cells.len().div_ceil(columns) {
            alpha.copy_within(row * row_texels..(row + 1) * row_texels, (rows - 1 - row) * row_texels);
        }
    }
    let (_, first) = layout.cells[0];
    Ok(Atlas {
        texture: Texture::new(width as u32, height as u32, Texels::Alpha8(alpha))
            .expect("the layout keeps to the size limit"),
        grid: layout.grid,
        count: layout.cells.len() as u32,
        cell: layout.cell,
        em: first.em,
        baseline: first.origin.y,
        lines: layout.lines as u32,
        spread,
        extent: layout.extent,
        warnings,
    })
}
