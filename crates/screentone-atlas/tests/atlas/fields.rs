//! The values of texels.

use screentone_atlas::{Kind, Request};

use crate::picture::{alpha, baked, cell, glyph, with_spread};

/// The built-in font's hyphen is a rectangle of this size, in ems.
const HYPHEN: [f32; 2] = [631.0 / 2048.0, 291.0 / 2048.0];

#[test]
fn coverage_adds_up_to_the_area() {
    let atlas = glyph("-");
    let area = alpha(&atlas).iter().map(|&texel| u32::from(texel)).sum::<u32>() as f32 / 255.0;
    assert!((area - HYPHEN[0] * HYPHEN[1] * atlas.em * atlas.em).abs() < 20.0, "{area}");
    assert!(alpha(&atlas).iter().any(|texel| (20..235).contains(texel)));
}

#[test]
fn alpha_follows_the_distance_to_the_outline() {
    assert_eq!(Request::new(Kind::Sdf, "-").spread, 24.0);
    for (kind, spread) in
        [(Kind::Sdf, 24.0), (Kind::Tileset, 1.0), (Kind::Tileset, 24.0), (Kind::Tileset, 300.0)]
    {
        let atlas = baked(&with_spread(kind, "-", spread));
        let field = cell(&atlas, 0);
        for (index, &found) in field.texels.iter().enumerate() {
            let at = [index % field.width, index / field.width];
            let [x, y] = [0, 1].map(|axis| {
                (at[axis] as f32 + 0.5 - field.width as f32 / 2.0).abs() - HYPHEN[axis] * atlas.em / 2.0
            });
            let distance = x.max(0.0).hypot(y.max(0.0)) + x.max(y).min(0.0);
            let level = (0.5 - distance / (2.0 * spread)).clamp(0.0, 1.0) * 255.0;
            // In texels. Coverage cannot tell where in a texel a corner is.
            let slack = if x.min(y) > -1.5 { 0.75 } else { 0.02 };
            let error = (f32::from(found) - level).abs();
            assert!(error <= 0.5 + slack * 127.5 / spread, "{kind:?} {spread} {at:?}: {found} for {level}");
        }
    }
}

#[test]
fn a_field_at_one_half_has_the_shape_of_the_coverage() {
    let coverage = glyph("g@&");
    for spread in [f32::MIN_POSITIVE, 0.01, 24.0, f32::MAX] {
        let field = baked(&with_spread(Kind::Sdf, "g@&", spread));
        let inside = |atlas| alpha(atlas).iter().map(|&texel| texel >= 128);
        assert!(inside(&field).eq(inside(&coverage)), "{spread}");
    }
}

#[test]
fn a_cell_depends_on_its_own_glyph_alone() {
    for spread in [0.5, 24.0, 200.0, 1e9] {
        // The block at the end fixes the size and the baseline.
        let [alone, crowded] = ["         g         █", "Égg     █gÉ     ███ "]
            .map(|text| baked(&with_spread(Kind::Tileset, &format!("{text}É█"), spread)));
        assert!(cell(&alone, 9) == cell(&crowded, 9), "{spread}");
        assert!([1, 8, 10, 17].iter().all(|&index| cell(&alone, index).is_blank()), "{spread}");
    }
}

/// These change with the font, the shaper and the rasteriser. They never change with the machine.
#[test]
fn bytes_are_the_same_on_every_machine() {
    let fnv = |hash: u64, &byte: &u8| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
    let cases = [(Kind::Glyph, "Hello, world!"), (Kind::Sdf, "سلام Zoë"), (Kind::Tileset, "Ag@09é┼Ωж")];
    let hashes = cases.map(|(kind, text)| {
        let hash = alpha(&baked(&Request::new(kind, text))).iter().fold(0xcbf2_9ce4_8422_2325, fnv);
        format!("{hash:016x}")
    });
    assert_eq!(hashes, ["b1882af701c159ee", "d7235ff45efb6eaa", "19868518f5aabdeb"]);
}
