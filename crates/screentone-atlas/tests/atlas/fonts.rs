//! Which font draws a character.

use screentone_atlas::{Error, Font, FontData, Fonts, Kind, NoFonts, Request, SystemFonts, bake};
use screentone_testkit::needs;

use crate::picture::{Cell, baked, cell, glyph, tileset, with_font};

/// Has DejaVu Sans, which has the Braille and Hebrew that the built-in font lacks.
#[derive(Default)]
struct Host {
    asked: String,
}

impl Fonts for Host {
    fn family(&mut self, name: &str) -> Option<FontData> {
        (name == "Sans").then(|| FontData::new(dejavu::sans::regular(), 0))
    }

    fn fallback(&mut self, character: char) -> Option<FontData> {
        self.asked.push(character);
        self.family("Sans")
    }
}

fn with_family(text: &str, name: &str) -> Request {
    Request { font: Font::Family(name.into()), ..Request::new(Kind::Glyph, text) }
}

#[test]
fn a_font_comes_from_bytes_or_from_a_family() {
    let from_bytes = baked(&with_font(Kind::Glyph, "Ag", dejavu::sans::regular()));
    assert!(from_bytes != glyph("Ag"));
    assert!(bake(&with_family("Ag", "Sans"), &mut Host::default()).unwrap() == from_bytes);
    assert!(baked(&with_font(Kind::Glyph, "Ag", dejavu::sans_mono::bold())) == glyph("Ag"));
    let error = bake(&with_family("Ag", "Nope"), &mut Host::default()).err().unwrap();
    assert_eq!(error.to_string(), r#"no font family named "Nope" is installed"#);
}

#[test]
fn the_built_in_font_has_what_the_requested_one_lacks() {
    let arabic = "\u{633}\u{644}\u{645}";
    assert!(baked(&with_font(Kind::Glyph, arabic, dejavu::serif::regular())) == glyph(arabic));
}

#[test]
fn the_host_is_asked_once_and_only_for_what_is_missing() {
    let mut host = Host::default();
    assert!(bake(&Request::new(Kind::Glyph, "Aé"), &mut host).unwrap() == glyph("Aé"));
    let braille = bake(&Request::new(Kind::Tileset, "⠿⠿"), &mut host).unwrap();
    assert!(braille == baked(&with_font(Kind::Tileset, "⠿⠿", dejavu::sans::regular())));
    assert_eq!((host.asked.as_str(), braille.warnings.len()), ("⠿", 0));
}

#[test]
fn a_missing_character_gets_a_box_and_one_warning() {
    let atlas = tileset("漢A漢⠿");
    assert_eq!(atlas.warnings, ["no font has '漢' (U+6F22)", "no font has '⠿' (U+283F)"]);
    assert!(!cell(&atlas, 0).is_blank() && cell(&atlas, 0) == cell(&atlas, 3));
    let offered_in_vain = bake(&Request::new(Kind::Glyph, "漢⠿"), &mut Host::default()).unwrap();
    assert_eq!(offered_in_vain.warnings, ["no font has '漢' (U+6F22)"]);
}

#[test]
fn what_is_not_a_whole_font_is_an_error() {
    let font = dejavu::sans_mono::bold();
    let cut = [0, 4, 12, 300, 5_000, font.len() / 2].map(|length| &font[..length]);
    for bytes in cut.into_iter().chain([b"<!DOCTYPE html>".as_slice(), b"wOF2\0\x01\0\0", &[0; 999]]) {
        let error = bake(&with_font(Kind::Glyph, "Ag", bytes), &mut NoFonts).err();
        assert!(matches!(error, Some(Error::UnreadableFont(_))), "{} bytes: {error:?}", bytes.len());
    }
}

#[test]
fn a_damaged_font_gives_an_error_or_a_well_formed_atlas() {
    let font = dejavu::sans_mono::bold();
    let number = |at: usize| u32::from_be_bytes(font[at..at + 4].try_into().unwrap()) as usize;
    let mut rng = fastrand::Rng::with_seed(3);
    let mut refused = 0;
    for table in (0..usize::from(font[5])).cycle().take(100) {
        let start = number(20 + 16 * table);
        let length = number(24 + 16 * table).min(12_000);
        let mut bytes = font.to_vec();
        for _ in 0..=length / 10 {
            bytes[start + rng.usize(..length)] = rng.u8(..);
        }
        match bake(&with_font(Kind::Tileset, "A@q\u{301}", &bytes), &mut NoFonts) {
            Ok(atlas) => {
                let on_border = |cell: &Cell, along| {
                    [3, 252].iter().any(|&side| cell.is_ink(side, along) || cell.is_ink(along, side))
                };
                let cells = [0, 1, 2].map(|index| cell(&atlas, index));
                assert!(!cells.iter().any(|cell| (0..256).any(|along| on_border(cell, along))));
            }
            Err(error) => {
                assert!(matches!(error, Error::UnreadableFont(_)), "{error}");
                refused += 1;
            }
        }
    }
    assert!((1..100).contains(&refused), "{refused}");
}

#[test]
fn system_fonts_give_families_and_fallback() {
    let mut system = SystemFonts::new();
    if !needs::has("the font DejaVu Sans", system.family("DejaVu Sans").is_some()) {
        return;
    }
    assert!(bake(&with_family("Ag", "dejavu sans"), &mut system).unwrap() != glyph("Ag"));
    let braille = bake(&Request::new(Kind::Tileset, "⠿"), &mut system).unwrap();
    assert!(braille.warnings.is_empty() && braille.texture != tileset("⠿").texture);
}
