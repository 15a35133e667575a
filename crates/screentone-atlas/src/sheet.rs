//! Glyphs of the built-in font in cells of a layout that someone else has fixed.

use zeno::Vector;

use crate::coverage::Coverage;
use crate::layout::Placement;
use crate::shape::Shaper;
use crate::{Error, Font, NoFonts, field};

/// A field needs blank texels around the ink, which may reach the edge of its cell. So this many more are baked.
const BORDER: usize = 8;

/// Where a glyph stands in a square cell. All are in texels.
#[derive(Clone, Copy, Debug)]
pub struct CellLayout {
    /// The width and the height of the cell.
    pub side: usize,
    /// The font size.
    pub em: f32,
    /// The height of the baseline above the bottom of the cell.
    pub baseline: f32,
    /// How far the field reaches to each side of the outline.
    pub spread: f32,
}

/// One glyph, as two squares of bytes with the bottom row first.
#[derive(Clone, Debug)]
pub struct Cell {
    /// How much of each texel it covers.
    pub coverage: Vec<u8>,
    /// Its signed distance field, which is above a half inside.
    pub field: Vec<u8>,
}

/// Bakes each character, centred in a cell of its own.
pub fn bake_cells(characters: impl Iterator<Item = char>, layout: CellLayout) -> Result<Vec<Cell>, Error> {
    let CellLayout { side, em, baseline, spread } = layout;
    let mut fonts = NoFonts;
    let mut shaper = Shaper::new(&Font::BuiltIn, &mut fonts, em)?;
    let window = side + 2 * BORDER;
    let crop = |texels: &[u8]| -> Vec<u8> {
        texels
            .chunks_exact(window)
            .skip(BORDER)
            .take(side)
            .flat_map(|row| &row[BORDER..][..side])
            .copied()
            .collect()
    };
    let mut cells = Vec::new();
    for character in characters {
        let line = shaper.line(character.encode_utf8(&mut [0; 4]))?;
        let origin = Vector::new((window as f32 - line.advance * em) / 2.0, BORDER as f32 + baseline);
        // With a margin as large as the window, none of that is left out.
        let Some(coverage) = Coverage::from_line(&line, Placement { em, origin }, [window; 2], window) else {
            cells.push(Cell { coverage: vec![0; side * side], field: vec![0; side * side] });
            continue;
        };
        let mut field = vec![0; window * window];
        field::write(&coverage, spread, field.chunks_exact_mut(window));
        cells.push(Cell { coverage: crop(&coverage.texels), field: crop(&field) });
    }
    Ok(cells)
}
