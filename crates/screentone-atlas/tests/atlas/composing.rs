//! A field that is put together from kept glyphs, beside the exact one.

use screentone_atlas::{GlyphFields, Kind, NoFonts, Request, Typesetting, bake_with};

use crate::picture::{alpha, baked, size, with_font, with_spread};

#[test]
fn it_is_nearly_the_same_and_does_not_depend_on_what_was_kept() {
    let mut kept = GlyphFields::default();
    let requests = [
        Request::new(Kind::Sdf, "Wavy {text} #42, Zo\u{eb}!"),
        // These touch, and would have seams if they were transformed apart.
        Request::new(Kind::Sdf, "__\u{2500}\u{253c}\u{2588}\u{2588} \u{633}\u{644}\u{645}"),
        Request::new(Kind::Sdf, "two lines\nof it"),
        with_spread(Kind::Sdf, "Wavy lines", 100.0),
        with_font(Kind::Sdf, "Wavy AVA fjord", dejavu::sans::regular()),
    ];
    for mut request in requests {
        // Only a long line is put together.
        let shortest = request.text.lines().map(|line| line.chars().count()).min().unwrap();
        let lines = request.text.lines().map(|line| line.repeat(30_usize.div_ceil(shortest)));
        request.text = lines.collect::<Vec<_>>().join("\n");
        let exact = baked(&request);
        let composed = bake_with(&request, &mut NoFonts, Some(&mut kept)).unwrap();
        assert!(composed == bake_with(&request, &mut NoFonts, Some(&mut GlyphFields::default())).unwrap());
        assert_eq!(
            (size(&composed), composed.em, composed.baseline),
            (size(&exact), exact.em, exact.baseline)
        );

        let gaps: Vec<u8> = alpha(&exact).iter().zip(alpha(&composed)).map(|(a, b)| a.abs_diff(*b)).collect();
        let two_texels = (2.0 * 127.5 / request.spread).ceil() as u8;
        let worst = *gaps.iter().max().unwrap();
        let over_one = gaps.iter().filter(|&&gap| gap > 1).count();
        assert!((1..=two_texels).contains(&worst), "{}: {worst}", request.text);
        assert!(over_one * 200 < gaps.len(), "{}: {over_one} of {}", request.text, gaps.len());
    }
}

#[test]
fn a_short_or_small_string_is_exact() {
    let typesetting = Typesetting { size: Some(100.0), ..Typesetting::default() };
    let small = Request { typesetting, ..Request::new(Kind::Sdf, "Wavy lines".repeat(3)) };
    for request in [Request::new(Kind::Sdf, "Wavy one".repeat(3)), small] {
        assert!(
            bake_with(&request, &mut NoFonts, Some(&mut GlyphFields::default())).unwrap() == baked(&request)
        );
    }
}
