//! Sizes, and where glyphs go.

use screentone_atlas::{Kind, Request, Rows};

use crate::picture::{baked, cell, glyph, shared_margins, size, tileset, with_font};

/// The advance of every letter of the built-in font, in ems.
const ADVANCE: f32 = 1233.0 / 2048.0;

#[test]
fn one_character_gets_2048_a_side() {
    for (kind, text) in [(Kind::Glyph, "A"), (Kind::Sdf, "A"), (Kind::Glyph, "e\u{301}")] {
        let atlas = baked(&Request::new(kind, text));
        assert_eq!((size(&atlas), atlas.cell, atlas.grid, atlas.count), ([2048; 2], [2048; 2], [1; 2], 1));
        assert_eq!((atlas.em, atlas.aspect()), (0.9 * 2048.0, 1.0));
    }
}

#[test]
fn a_string_is_512_high_and_51_wider_than_its_text_on_each_side() {
    for kind in [Kind::Glyph, Kind::Sdf] {
        let atlas = baked(&Request::new(kind, "Hello, world!"));
        let width = (13.0 * ADVANCE * 0.9 * 512.0).ceil() as u32 + 2 * 51;
        assert_eq!((size(&atlas), atlas.cell, atlas.count), ([width, 512], [width, 512], 1));
        assert_eq!((atlas.em, atlas.aspect()), (0.9 * 512.0, width as f32 / 512.0));
    }
}

#[test]
fn a_narrow_string_is_square() {
    assert_eq!(size(&baked(&with_font(Kind::Glyph, "ii", dejavu::sans::regular()))), [512, 512]);
}

#[test]
fn spaces_at_the_ends_of_a_string_make_room() {
    let [plain, before, after] = ["HH", " HH", "HH "].map(|text| cell(&glyph(text), 0).margins());
    assert!(before.left > plain.left + 250 && before.right < plain.right + 25, "{before:?}");
    assert!(after.right > plain.right + 250 && after.left < plain.left + 25, "{after:?}");
}

#[test]
fn a_tileset_has_8_by_8_cells_of_256() {
    for count in [1, 64] {
        let atlas = tileset(&".".repeat(count));
        assert_eq!((size(&atlas), atlas.cell, atlas.grid), ([2048; 2], [256; 2], [8; 2]));
        assert_eq!((atlas.count as usize, atlas.em), (count, 0.9 * 256.0));
    }
}

#[test]
fn an_index_is_in_column_i_mod_8_and_row_i_over_8() {
    for index in [0, 7, 8, 21, 63] {
        let text = " ".repeat(index) + "F";
        let from_top = baked(&Request { rows: Rows::FromTop, ..Request::new(Kind::Tileset, &text) });
        let from_bottom = tileset(&text);
        let flipped = (7 - index / 8) * 8 + index % 8;
        let inked = |atlas| (0..64).filter(|&index| !cell(atlas, index).is_blank()).collect::<Vec<_>>();
        assert_eq!((inked(&from_bottom), inked(&from_top)), (vec![index], vec![flipped]));
        assert!(cell(&from_bottom, index) == cell(&from_top, flipped));
    }
}

#[test]
fn glyphs_are_upright_with_v_running_up() {
    for kind in [Kind::Glyph, Kind::Sdf, Kind::Tileset] {
        let letter = cell(&baked(&Request::new(kind, "L")), 0);
        let margins = letter.margins();
        let left = margins.left + 2;
        let right = letter.width - margins.right - 3;
        let bottom = margins.bottom + 2;
        let top = letter.height - margins.top - 3;
        let corners = [(left, top), (left, bottom), (right, bottom), (right, top)];
        assert_eq!(corners.map(|(x, y)| letter.is_ink(x, y)), [true, true, true, false], "{kind:?}");
    }
}

#[test]
fn cells_share_a_baseline() {
    let atlas = tileset("Hx.p");
    let [capital, small, stop, descender] = [0, 1, 2, 3].map(|index| cell(&atlas, index).margins());
    for margins in [capital, small, stop] {
        assert!((margins.bottom as f32 - atlas.baseline).abs() <= 0.51, "{margins:?}, {}", atlas.baseline);
    }
    assert!(descender.bottom + 40 < capital.bottom);
    assert!(capital.top + 30 < small.top && small.top + 60 < stop.top);
}

#[test]
fn the_ink_together_is_centred() {
    let cases = [(Kind::Tileset, "Hx.p"), (Kind::Tileset, "_,"), (Kind::Glyph, "'"), (Kind::Sdf, "Ly.")];
    for (kind, text) in cases {
        let margins = shared_margins(&baked(&Request::new(kind, text)));
        assert!(margins.left.abs_diff(margins.right) <= 1, "{text}: {margins:?}");
        assert!(margins.bottom.abs_diff(margins.top) <= 1, "{text}: {margins:?}");
    }
}

#[test]
fn box_drawing_stems_stay_in_one_column() {
    let atlas = tileset("│├┤");
    let stem = |index| cell(&atlas, index).texels[20 * 256..][..256].to_vec();
    assert!(stem(0).iter().any(|&texel| texel > 128));
    assert_eq!((stem(1), stem(2)), (stem(0), stem(0)));
}

#[test]
fn ink_near_a_border_shrinks_every_glyph_alike() {
    let plain = tileset("H");
    let shrunk = tileset("H█");
    let margins = shared_margins(&shrunk);
    assert_eq!((margins.bottom, margins.top), (4, 4));
    let scale = shrunk.em / plain.em;
    let [before, after] = [&plain, &shrunk].map(|atlas| cell(atlas, 0).pieces()[0] as f32);
    assert!(scale < 0.95 && (after - before * scale).abs() < 1.5, "{before} to {after} at {scale}");

    let string = cell(&glyph("H█"), 0).margins();
    assert_eq!((string.bottom, string.top), (4, 4));
    let wide = shared_margins(&baked(&with_font(Kind::Tileset, "i‱", dejavu::sans::bold())));
    assert_eq!((wide.left, wide.right), (4, 4));
}

#[test]
fn spaces_and_repeats_keep_their_cells() {
    let atlas = tileset("A A\tB ");
    assert_eq!((atlas.count, atlas.warnings.len()), (6, 0));
    assert_eq!(
        [0, 1, 2, 3, 4, 5].map(|i| cell(&atlas, i).is_blank()),
        [false, true, false, true, false, true]
    );
    assert!(cell(&atlas, 0) == cell(&atlas, 2) && cell(&atlas, 0) != cell(&atlas, 4));
}

#[test]
fn text_with_no_ink_gives_a_blank_atlas() {
    for kind in [Kind::Glyph, Kind::Sdf, Kind::Tileset] {
        for text in [" ", "  ", "\u{200d}"] {
            let atlas = baked(&Request::new(kind, text));
            assert!(cell(&atlas, 0).is_blank() && atlas.baseline.is_finite() && atlas.em > 200.0);
        }
    }
}

#[test]
fn a_cell_holds_one_grapheme() {
    let atlas = tileset("e\u{301}éeq\u{323}\u{307}🇯🇵");
    assert_eq!(atlas.count, 5);
    assert!(cell(&atlas, 0) == cell(&atlas, 1));
    assert!(cell(&atlas, 0).margins().top + 25 < cell(&atlas, 2).margins().top);
}

#[test]
fn past_64_the_grid_grows() {
    for (count, side) in [(65, 9), (81, 9), (82, 10)] {
        let text = " ".repeat(count - 1) + "F";
        let atlas = tileset(&text);
        assert_eq!((atlas.grid, size(&atlas), atlas.count as usize), ([side; 2], [side * 256; 2], count));
        assert!(cell(&atlas, count - 1) == cell(&tileset("F"), 0));
    }
}
