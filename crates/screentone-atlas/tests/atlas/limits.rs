//! Both sides of every limit.

use screentone_atlas::{Error, Kind, NoFonts, Request, bake};

use crate::picture::{baked, cell, glyph, size, tileset, with_spread};

fn refusal(kind: Kind, text: &str) -> Error {
    bake(&Request::new(kind, text), &mut NoFonts).map(|atlas| size(&atlas)).unwrap_err()
}

fn assert_over_budget(kind: Kind, text: &str, expected: Error, limit: &str) {
    let error = refusal(kind, text);
    assert_eq!(error, expected);
    assert!(error.is_budget() && error.to_string().contains(limit), "{error}");
}

#[test]
fn text_cannot_be_empty() {
    for kind in [Kind::Glyph, Kind::Sdf, Kind::Tileset] {
        assert_eq!(refusal(kind, ""), Error::EmptyText);
    }
    assert!(!Error::EmptyText.is_budget());
}

#[test]
fn a_spread_is_finite_and_above_zero() {
    for spread in [0.0, -0.0, -1.0, f32::NAN, f32::INFINITY] {
        for kind in [Kind::Sdf, Kind::Tileset] {
            let error = bake(&with_spread(kind, "ab", spread), &mut NoFonts).err().unwrap();
            assert!(matches!(error, Error::Spread(_)) && !error.is_budget(), "{error}");
        }
        assert!(baked(&with_spread(Kind::Glyph, "ab", spread)) == glyph("ab"));
    }
}

#[test]
fn a_string_is_at_most_16384_wide() {
    assert_eq!(size(&baked(&Request::new(Kind::Sdf, ".".repeat(58)))), [16_193, 512]);
    assert_over_budget(Kind::Sdf, &".".repeat(59), Error::TooWide(16_471), "16384");
}

#[test]
fn a_string_has_at_most_1024_code_points() {
    let text = "ab".to_owned() + &"\u{200b}".repeat(1022);
    assert_eq!(size(&glyph(&text)), size(&glyph("ab")));
    assert_over_budget(Kind::Glyph, &(text + "c"), Error::TooLong, "1024");
    assert_over_budget(Kind::Sdf, &"a".repeat(1 << 20), Error::TooLong, "1024");
}

#[test]
fn a_tileset_has_at_most_4096_cells() {
    let atlas = tileset(&(" ".repeat(4095) + "F"));
    assert_eq!((size(&atlas), atlas.grid, atlas.count), ([16_384; 2], [64; 2], 4096));
    assert!(cell(&atlas, 4095) == cell(&tileset("F"), 0));
    for count in [4097, 1 << 20] {
        assert_over_budget(Kind::Tileset, &"a".repeat(count), Error::TooManyCells, "4096");
    }
}

#[test]
fn a_grapheme_has_at_most_32_code_points() {
    let text = "a".to_owned() + &"\u{301}".repeat(31);
    assert_eq!(tileset(&text).count, 1);
    for kind in [Kind::Sdf, Kind::Tileset] {
        assert_over_budget(kind, &format!("x{text}\u{301}"), Error::GraphemeTooLong('a'), "32");
    }
}
