//! Helpers that bake and measure.

use screentone_atlas::{Atlas, Font, Kind, NoFonts, Request, bake};
use screentone_ir::Texels;

pub fn baked(request: &Request) -> Atlas {
    bake(request, &mut NoFonts).unwrap()
}

pub fn glyph(text: &str) -> Atlas {
    baked(&Request::new(Kind::Glyph, text))
}

pub fn tileset(text: &str) -> Atlas {
    baked(&Request::new(Kind::Tileset, text))
}

pub fn with_spread(kind: Kind, text: &str, spread: f32) -> Request {
    Request { spread, ..Request::new(kind, text) }
}

pub fn with_font(kind: Kind, text: &str, font: &[u8]) -> Request {
    Request { font: Font::Data(font.into()), ..Request::new(kind, text) }
}

pub fn size(atlas: &Atlas) -> [u32; 2] {
    [atlas.texture.width(), atlas.texture.height()]
}

pub fn alpha(atlas: &Atlas) -> &[u8] {
    let Texels::Alpha8(alpha) = atlas.texture.texels() else { panic!("an atlas has only alpha") };
    alpha
}

/// One cell, the bottom row first.
#[derive(PartialEq)]
pub struct Cell {
    pub width: usize,
    pub height: usize,
    pub texels: Vec<u8>,
}

/// The texels that are clear of ink along each border of a cell.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Margins {
    pub left: usize,
    pub right: usize,
    pub bottom: usize,
    pub top: usize,
}

/// Cells count along the rows from v = 0.
pub fn cell(atlas: &Atlas, index: usize) -> Cell {
    let [width, height] = atlas.cell.map(|texels| texels as usize);
    let columns = atlas.grid[0] as usize;
    let rows = alpha(atlas).chunks_exact(columns * width).skip(index / columns * height).take(height);
    let rows: Vec<_> = rows.map(|row| &row[index % columns * width..][..width]).collect();
    Cell { width, height, texels: rows.concat() }
}

impl Cell {
    pub fn is_blank(&self) -> bool {
        self.texels.iter().all(|&texel| texel == 0)
    }

    pub fn is_ink(&self, x: usize, y: usize) -> bool {
        self.texels[y * self.width + x] >= 128
    }

    pub fn margins(&self) -> Margins {
        let in_column = |x| (0..self.height).any(|y| self.is_ink(x, y));
        let in_row = |y| (0..self.width).any(|x| self.is_ink(x, y));
        Margins {
            left: (0..self.width).position(in_column).unwrap(),
            right: (0..self.width).rev().position(in_column).unwrap(),
            bottom: (0..self.height).position(in_row).unwrap(),
            top: (0..self.height).rev().position(in_row).unwrap(),
        }
    }

    /// The height of each stretch of columns that hold ink, from left to right.
    pub fn pieces(&self) -> Vec<usize> {
        let columns: Vec<Vec<usize>> =
            (0..self.width).map(|x| (0..self.height).filter(|&y| self.is_ink(x, y)).collect()).collect();
        let pieces = columns.split(Vec::is_empty).map(<[_]>::concat);
        pieces.filter_map(|ys| Some(ys.iter().max()? - ys.iter().min()? + 1)).collect()
    }
}

/// The least margins among the cells in use.
pub fn shared_margins(atlas: &Atlas) -> Margins {
    let all = (0..atlas.count as usize).map(|index| cell(atlas, index).margins());
    all.reduce(|a, b| Margins {
        left: a.left.min(b.left),
        right: a.right.min(b.right),
        bottom: a.bottom.min(b.bottom),
        top: a.top.min(b.top),
    })
    .unwrap()
}
