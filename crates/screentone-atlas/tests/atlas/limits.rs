//! Both sides of every limit.

use screentone_atlas::{Error, Kind, NoFonts, Request, bake};

use crate::picture::{alpha, baked, cell, glyph, size, tileset, with_spread};

fn refusal(kind: Kind, text: &str) -> Error {
    bake(&Request::new(kind, text), &mut NoFonts).map(|atlas| size(&atlas)).unwrap_err()
}

fn assert_over_budget(kind: Kind, text: &str, expected: Error, limit: &str) {
    let error = refusal(kind, text);
    assert_eq!(error, expected);
    assert!(error.is_budget() && error.to_string().contains(limit), "{error}");
}

#[test]
fn empty_text_gives_a_blank_atlas() {
    for (kind, side) in [(Kind::Glyph, 512), (Kind::Sdf, 512), (Kind::Tileset, 2048)] {
        let atlas = baked(&Request::new(kind, ""));
        assert_eq!((size(&atlas), atlas.count), ([side; 2], 1));
        assert!(alpha(&atlas).iter().all(|&texel| texel == 0));
    }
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
fn a_string_that_would_pass_16384_texels_is_baked_smaller() {
    assert_eq!(size(&baked(&Request::new(Kind::Sdf, ".".repeat(58)))), [16_193, 512]);
    for count in [59, 200, 1024] {
        let atlas = baked(&Request::new(Kind::Sdf, "H".repeat(count)));
        let [width, height] = size(&atlas);
        assert!((16_300..=16_384).contains(&width), "{count}: {width}");
        // It keeps its proportions, so a shader draws it as it would the full size.
        assert!((atlas.em / height as f32 - 0.9).abs() < 0.02, "{count}");
        assert!((atlas.spread.unwrap() / atlas.em - 24.0 / 460.8).abs() < 1e-4, "{count}");
        assert_eq!(cell(&atlas, 0).pieces().len(), count);
    }
    for text in ["H\n".repeat(512), ("H".repeat(31) + "\n").repeat(32)] {
        let [width, height] = size(&baked(&Request::new(Kind::Glyph, text)));
        assert!(height <= 16_384 && width * height <= 1 << 24, "{width}x{height}");
    }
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
