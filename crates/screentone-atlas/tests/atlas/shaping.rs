//! Direction, joining and kerning.

use screentone_atlas::{Atlas, Kind};

use crate::picture::{baked, cell, glyph, size, with_font};

fn sans(text: &str) -> Atlas {
    let atlas = baked(&with_font(Kind::Glyph, text, dejavu::sans::regular()));
    assert_eq!(atlas.warnings, [""; 0]);
    atlas
}

/// The characters from left to right as they are written here, whatever their script.
fn forced(text: &str) -> String {
    format!("\u{202d}{text}\u{202c}")
}

#[test]
fn hebrew_runs_from_right_to_left() {
    // Lamed is the tallest letter, and yod the shortest.
    let heights = cell(&sans("\u{5dc}\u{5d9}"), 0).pieces();
    assert!(heights.len() == 2 && heights[1] > 2 * heights[0], "{heights:?}");
}

#[test]
fn mixed_directions_follow_the_first_letter() {
    let cases = [
        ("ab \u{5d0}\u{5d1} c", "ab \u{5d1}\u{5d0} c"),
        ("\u{5d0}\u{5d1} 12 ab!", "!ab 12 \u{5d1}\u{5d0}"),
        ("\u{5d0}(\u{5d1}", "\u{5d1})\u{5d0}"),
    ];
    for (typed, shown) in cases {
        assert!(sans(typed) == sans(&forced(shown)), "{typed}");
    }
}

#[test]
fn arabic_letters_join() {
    let word = glyph("\u{633}\u{644}\u{645}");
    assert_eq!(cell(&word, 0).pieces().len(), 1);
    // The same word in its initial, medial and final forms.
    assert!(word == glyph("\u{feb3}\u{fee0}\u{fee2}"));
    assert!(word != glyph("\u{633}\u{200c}\u{644}\u{200c}\u{645}"));
}

#[test]
fn pairs_are_kerned() {
    assert!(size(&sans("AVAV"))[0] + 30 < size(&sans("AAVV"))[0]);
}

#[test]
fn both_normal_forms_give_the_same_atlas() {
    assert!(glyph("Zo\u{eb} \u{c5}") == glyph("Zoe\u{308} A\u{30a}"));
}
