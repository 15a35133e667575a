//! Text as a value.

use screentone::{Key, Renderer, Setting, Shader, Target};

use super::{agreed, assert_claims, claiming, compile, compile_in, folder, refusal, with_body};
use crate::support::sized;

/// Texts that look like something else, or that could end a comment, a string or a line.
const AWKWARD: [&str; 14] = [
    "",
    " padded ",
    "007",
    "true",
    "1..2",
    "0...5",
    "#fff",
    "1,2,3",
    r#"say "hi" \" \\ \"#,
    "*/ // /* `${x}` </script> ??/",
    "two\nlines\r\n#error three",
    "bell\u{7} nul\0 tab\t.",
    "\u{633}\u{644}\u{645} 12",
    "\u{263a}\u{fe0f} \u{2665}",
];

fn boxed(text: &str) -> Shader {
    let directive = format!("// @sdf t {text} 4 box=256x64 size=20 align=left\nuniform sampler2D t;");
    compile(&with_body(&directive, "o = texture(t, p / iResolution.xy).aaaa;"))
}

#[test]
fn the_same_renderer_draws_a_text_that_is_set_as_the_source_would() {
    let shader = boxed("Hello");
    assert_eq!(Vec::from_iter(shader.texts()), [("t", "Hello")]);
    let mut renderer = Renderer::new(&shader).unwrap();
    let mut inputs = sized(&shader, 256, 64);
    let first = renderer.render(&inputs).unwrap();
    let kernels = renderer.kernels_compiled();

    let set = renderer.render(inputs.set("t", "Good bye,\nworld").unwrap()).unwrap();
    let written = boxed(r#""Good bye," "world""#);
    assert!(
        set != first && set == Renderer::new(&written).unwrap().render(&sized(&written, 256, 64)).unwrap()
    );
    assert_eq!(inputs.text("t"), Some("Good bye,\nworld"));
    assert_eq!(Vec::from_iter(inputs.shader().texts()), [("t", "Hello")]);
    assert!(renderer.render(inputs.set("t", "Hello").unwrap()).unwrap() == first);
    assert_eq!(renderer.kernels_compiled(), kernels);
}

#[test]
fn a_long_line_has_the_same_field_whether_it_is_set_or_written() {
    let title = "Thirty-five characters make a title";
    let plain = |text: &str| compile(&with_body(&format!("// @sdf t \"{text}\""), "o = vec4(1);"));
    let png = |shader: &Shader| {
        let mut png = Vec::new();
        shader.atlas("t").unwrap().write_png(&mut png).unwrap();
        png
    };
    let mut inputs = plain("Hello").inputs();
    inputs.set("t", "A title that leaves its letters behind").unwrap().set("t", title).unwrap();
    assert!(png(inputs.shader()) == png(&plain(title)));
}

#[test]
fn a_text_stays_text_and_an_export_says_the_same() {
    let shader = boxed(r#""a \" b" "c""#);
    let mut pictures = Vec::new();
    for text in AWKWARD {
        let mut inputs = sized(&shader, 256, 64);
        assert_eq!(inputs.set("t", text).unwrap().text("t"), Some(text));
        assert!(!inputs.has_moving_values());
        let export = inputs.export(Target::Glsl, "a").unwrap();
        let png = |shader: &Shader| {
            let mut png = Vec::new();
            shader.atlas("t").unwrap().write_png(&mut png).unwrap();
            png
        };
        let set = png(inputs.shader());
        assert!(export.files().next().unwrap().1 == set, "{text:?}");
        assert!(png(&compile(export.text())) == set, "{text:?}");
        assert!(!pictures.contains(&set), "{text:?}");
        pictures.push(set);
    }
}

#[test]
fn a_values_file_may_leave_a_number_unquoted() {
    let mut inputs = boxed("a").inputs();
    for (json, text) in [("2024", "2024"), ("-1.5", "-1.5"), ("true", "true"), (r#"" 007""#, " 007")] {
        let (name, setting) = Setting::from_json(&format!(r#"{{"t": {json}}}"#)).unwrap().remove(0);
        assert_eq!(inputs.set(&name, setting).unwrap().text("t"), Some(text));
    }
}

#[test]
fn what_a_text_cannot_be_is_refused_and_changes_nothing() {
    let mut inputs = boxed("a").inputs();
    for (setting, words) in [
        (Setting::from([1.0, 2.0]), "put its value in quotes"),
        (Setting::from(1e20), "put its value in quotes"),
        (Setting::keys([Key::new(0.0, "b")]), "cannot have keys"),
        (Setting::from("x".repeat(1025)), "over 1024 code points"),
    ] {
        let error = inputs.set("t", setting).unwrap_err().to_string();
        assert!(error.contains(words) && error.contains("`t`"), "{error}");
    }
    assert!(inputs.change("t", 1.0, "b").unwrap_err().to_string().contains("cannot change at a time"));
    assert_eq!(inputs.text("t"), Some("a"));
    let misspelt = Shader::preset("card").unwrap().inputs().set("titel", "a").unwrap_err();
    assert!(misspelt.to_string().contains("did you mean `title`?"));
}

#[test]
fn the_uniforms_of_an_atlas_follow_its_text() {
    let claims = [
        "tCount == 70. && tGrid == vec2(9) && textureSize(t, 0) == ivec2(2304)",
        "near(unsampledAspect, 1212. / 512.)",
        "bExtent == vec2(0) && bAspect == 2.",
    ];
    let globals = "// @tileset t ab rows=top\n// @glyph unsampled ab\n// @glyph b ab box=64x32
        uniform sampler2D t; uniform vec2 tGrid, bExtent; uniform float tCount, unsampledAspect, bAspect;";
    let shader = compile(&claiming(globals, "", &claims));
    let mut inputs = shader.inputs();
    inputs.set("t", " ".repeat(70)).unwrap().set("unsampled", "abcd").unwrap().set("b", "").unwrap();
    assert!(inputs.export(Target::Bundle, "").unwrap().text().contains("2.3671875"));
    assert_claims(&shader, inputs, &claims);
}

#[test]
fn a_text_is_set_in_every_pass_and_feedback_starts_again() {
    let text = "// @glyph t \"\" box=32x32\nuniform sampler2D t;\n";
    let buffer = with_body(
        &format!("{text}#iChannel0 \"self\""),
        "o = texture(iChannel0, vec2(.5)) + texture(t, vec2(.5)).a / 255.;",
    );
    let main = with_body(
        &format!("{text}#iChannel0 \"buffer.glsl\""),
        "o = vec4(texture(iChannel0, vec2(.5)).r, texture(t, vec2(.5)).a, 0, 1);",
    );
    let shader = compile_in(&folder(&[("buffer.glsl", &buffer)]), &main);
    assert_eq!(shader.texts().count(), 1);
    let mut renderer = Renderer::new(&shader).unwrap();
    let mut inputs = sized(&shader, 1, 1);
    assert_eq!(renderer.render(inputs.set_time(0.1).unwrap()).unwrap().rgba(), [0, 0, 0, 255]);
    assert_eq!(renderer.render(inputs.set("t", "█").unwrap()).unwrap().rgba(), [7, 255, 0, 255]);
}

#[test]
fn the_warning_of_a_missing_character_follows_the_text() {
    let mut inputs = boxed("a\u{10fffd}").inputs();
    assert!(inputs.set("t", "a").unwrap().warnings().is_empty());
    let warnings = inputs.set("t", "\u{10fffc}").unwrap().warnings();
    assert_eq!((warnings.len(), warnings[0].line()), (1, 1));
    assert!(warnings[0].message().contains("U+10FFFC"));
}

#[test]
fn an_option_that_is_wrong_says_what_it_takes() {
    for (directive, words) in [
        ("@sdf t a box=31x100", "32 to 8192"),
        ("@sdf t a box=100", "such as 1200x400"),
        ("@sdf t a size=4", "from 8 to 2048"),
        ("@sdf t a leading=1,2", "decimal point"),
        ("@sdf t a align=justify", "`start` or `end`"),
        ("@sdf t a valign=top", "needs `box=`"),
        ("@tileset t a size=20", "a tileset has no option `size`"),
    ] {
        let error = refusal(&with_body(&format!("// {directive}"), "o++;"));
        assert!(error.message().contains(words), "{directive}: {error}");
    }
}

#[test]
fn the_card_keeps_any_title_clear_of_its_edges() {
    let shader = Shader::preset("card").unwrap();
    for title in ["Hi".to_owned(), "a long title ".repeat(30), "W".repeat(90), "a\n".repeat(12)] {
        let mut inputs = sized(&shader, 240, 126);
        inputs.set("title", title.as_str()).unwrap().set("subtitle", title.as_str()).unwrap();
        let drawn = agreed(&shader, &inputs);
        let blank = agreed(&shader, inputs.set("title", "").unwrap().set("subtitle", "").unwrap());
        let changed = |at: &usize| drawn.rgba()[4 * at..][..4] != blank.rgba()[4 * at..][..4];
        let places: Vec<_> = (0..240 * 126).filter(changed).map(|at| (at % 240, at / 240)).collect();
        assert!(places.len() > 100, "{title}");
        assert!(places.iter().all(|(x, y)| (16..200).contains(x) && (8..118).contains(y)), "{title}");
    }
}
