//! Line breaks, wrapping and alignment.

use screentone_atlas::{Align, Atlas, Kind, Request, Typesetting, VerticalAlign};

use crate::picture::{baked, cell, glyph, size, tileset};

/// At this size a character of the built-in font is 24 texels wide, so 16 fit in the box.
const BOX: Typesetting = Typesetting {
    sides: Some([400, 300]),
    size: Some(40.0),
    leading: 1.2,
    align: Align::Left,
    vertical_align: VerticalAlign::Top,
};

fn set(text: &str, typesetting: Typesetting) -> Atlas {
    baked(&Request { typesetting, ..Request::new(Kind::Glyph, text) })
}

#[test]
fn every_kind_of_line_break_is_one() {
    let two = glyph("ab\nc");
    assert_eq!((two.lines, size(&two)), (2, [size(&glyph("ab"))[0], 512 + 553]));
    for text in ["ab\r\nc", "ab\rc", "ab\u{2028}c", "ab\u{85}c", "ab\nc\n"] {
        assert!(glyph(text) == two, "{text:?}");
    }
    assert_eq!(glyph("a\n\nb").lines, 3);
}

#[test]
fn a_control_character_is_a_space() {
    assert!(glyph("a\0b\u{1b}c\u{7f}d") == glyph("a b c d"));
    assert!(tileset("a\r\nb\0") == tileset("a b "));
}

#[test]
fn lines_wrap_between_words() {
    for (text, wrapped) in [
        ("one two three four five six", "one two three\nfour five six"),
        ("exactly sixteen! fit", "exactly sixteen!\nfit"),
        ("a rather well-known thing", "a rather well-\nknown thing"),
        ("keep it at 100\u{a0}km", "keep it at\n100\u{a0}km"),
        ("abcdefghijklmnopqrstuvwxyz", "abcdefghijklmnop\nqrstuvwxyz"),
    ] {
        let atlas = set(text, BOX);
        assert_eq!((atlas.lines, atlas.em.round()), (2, 40.0), "{text}");
        assert!(atlas == set(wrapped, BOX), "{text}");
    }
}

#[test]
fn a_word_that_is_too_wide_shrinks_and_stays_whole() {
    let atlas = set("internationalisation", BOX);
    assert!(atlas.lines == 1 && (30.0..34.0).contains(&atlas.em), "{}", atlas.em);
}

#[test]
fn lines_stand_where_they_are_aligned() {
    let margins = |text, align, vertical_align| {
        cell(&set(text, Typesetting { align, vertical_align, ..BOX }), 0).margins()
    };
    let left = margins("HH", Align::Left, VerticalAlign::Top);
    let centre = margins("HH", Align::Centre, VerticalAlign::Middle);
    let right = margins("HH", Align::Right, VerticalAlign::Bottom);
    assert!(left.left < 8 && left.top < 16, "{left:?}");
    assert!(centre.left.abs_diff(centre.right) <= 1 && centre.top.abs_diff(centre.bottom) <= 3, "{centre:?}");
    assert!(right.right < 8 && right.bottom < 16, "{right:?}");

    let arabic = "\u{633}\u{644}\u{645}";
    assert!(margins(arabic, Align::Start, VerticalAlign::Top).right < 8);
    assert!(margins(arabic, Align::End, VerticalAlign::Top).left < 8);
    assert_eq!(margins("HH", Align::Start, VerticalAlign::Top), left);
}

#[test]
fn a_wrapped_line_runs_the_way_of_its_paragraph() {
    let wrapped = set("\u{633}\u{644}\u{645} aaaaaaaaaaaa bb!", BOX);
    assert!(wrapped == set("\u{633}\u{644}\u{645} aaaaaaaaaaaa\n!bb", BOX));
}

#[test]
fn the_extent_is_the_share_of_the_box_that_the_lines_take() {
    let [width, height] = set("HHHH\nH", BOX).extent.unwrap();
    assert!((width * 400.0 - 4.0 * 24.08).abs() < 0.1 && (height * 300.0 - 40.0 * 2.37).abs() < 0.1);
    assert_eq!(set(" ", BOX).extent, Some([0.0; 2]));
    assert_eq!(glyph("ab").extent, None);
}

#[test]
fn any_text_stays_inside_any_box() {
    let pieces = [
        "a",
        "W",
        "word ",
        " ",
        "\n",
        "-",
        "\u{301}",
        "\u{633}\u{644}",
        "\u{202e}",
        "\u{200b}",
        "\0",
        "\u{1f600}",
        "\u{2588}",
    ];
    let mut rng = fastrand::Rng::with_seed(18);
    for case in 0..300 {
        let length = [0, 1, 5, 40, 200][case % 5];
        let text: String = (0..length).map(|_| pieces[rng.usize(..pieces.len())]).collect();
        let sides = [rng.u32(32..300), rng.u32(32..300)];
        let typesetting = Typesetting {
            sides: Some(sides).filter(|_| case % 7 != 0),
            size: Some(8.0 + 20.0 * rng.f32()).filter(|_| case % 7 == 0 || rng.bool()),
            leading: 0.5 + 3.5 * rng.f32(),
            align: [Align::Start, Align::Centre, Align::Right][case % 3],
            ..BOX
        };
        let atlas = baked(&Request { typesetting, ..Request::new(Kind::Sdf, &text) });
        assert_eq!(size(&atlas), typesetting.sides.unwrap_or(size(&atlas)));
        let picture = cell(&atlas, 0);
        if picture.texels.iter().any(|&texel| texel >= 128) {
            let margins = picture.margins();
            assert!(
                margins.left.min(margins.right).min(margins.top).min(margins.bottom) >= 3,
                "{text:?} {margins:?}"
            );
        }
    }
}
