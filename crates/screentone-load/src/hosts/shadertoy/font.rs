//! A stand-in for the site's font sheet, with the built-in font's glyphs in its layout.

use screentone_atlas::{CellLayout, bake_cells};

const SIDE: usize = 64;
const COLUMNS: usize = 16;
/// These give the site's cap height of 37 texels, and a field in which a whole cell is one unit.
const LAYOUT: CellLayout = CellLayout { side: SIDE, em: 51.0, baseline: 14.2, spread: 32.0 };

/// The sheet is Latin-1, with these in the places of the control characters. The font lacks the site's signs for a
/// player's buttons and for a loudspeaker, so the nearest that it has stand for them.
const FIRST_SYMBOLS: &str = "⇤«◀●■▶‖»⇥♩♪♫♬♭♮♯←↑→↓↔↕↖↗↘↙↺↻★☻◁◀";
const GREEK_AND_SYMBOLS: &str = "αβγδεθλμξπρστφψωΓΔΘΛΠΣΦΨΩ∞ƒ∘∫∂∇√";

/// The sheet's texels, top row first. Red is the coverage, and alpha the distance, which is above a half outside. Green
/// and blue are the direction away from the glyph, to the right and down.
pub fn sheet() -> Vec<[u8; 4]> {
    let latin = |codes: std::ops::RangeInclusive<u8>| {
        codes.map(|code| if matches!(code, 127 | 173) { ' ' } else { char::from(code) })
    };
    let characters =
        FIRST_SYMBOLS.chars().chain(latin(32..=127)).chain(GREEK_AND_SYMBOLS.chars()).chain(latin(160..=255));
    let cells = bake_cells(characters, LAYOUT).expect("the built-in font is sound");
    let texel = |index: usize| {
        let column = index % (SIDE * COLUMNS);
        let row = index / (SIDE * COLUMNS);
        let cell = &cells[row / SIDE * COLUMNS + column / SIDE];
        let x = column % SIDE;
        let y = SIDE - 1 - row % SIDE;
        let [right, up] = outward(&cell.field, x, y);
        let byte = |part: f32| (127.5 + 127.5 * part).round() as u8;
        [cell.coverage[y * SIDE + x], byte(right), byte(-up), 255 - cell.field[y * SIDE + x]]
    };
    (0..(SIDE * COLUMNS).pow(2)).map(texel).collect()
}

/// The direction in which a field falls, by Sobel's differences. It is shorter where two edges are as near.
fn outward(field: &[u8], x: usize, y: usize) -> [f32; 2] {
    let at = |right: isize, up: isize| {
        let [x, y] =
            [(x, right), (y, up)].map(|(start, step)| start.saturating_add_signed(step).min(SIDE - 1));
        f32::from(field[y * SIDE + x])
    };
    let weights = [(-1, 1.0), (0, 2.0), (1, 1.0)];
    let right: f32 = weights.iter().map(|&(up, weight)| weight * (at(-1, up) - at(1, up))).sum();
    let up: f32 = weights.iter().map(|&(right, weight)| weight * (at(right, -1) - at(right, 1))).sum();
    // The field falls by 4 levels a texel, and the differences span 8 texels in all.
    let length = (right * right + up * up).sqrt().max(28.0);
    [right / length, up / length]
}
