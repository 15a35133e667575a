//! The `#iChannel` and `#iUniform` lines: images, cubes, volumes, stand-ins and controls.

use std::fs;

use image::RgbImage;
use screentone::{Loader, Texture};
use tempfile::TempDir;

use super::{
    agreed, assert_claims, claiming, compile, compile_in, folder, refusal, try_in, warnings, with_body,
};
use crate::support::sized;

const BYTES: &str = "#define bytes(colour) ivec3(round(255. * colour.rgb))";

fn save(folder: &TempDir, name: &str, side: u32, colour: impl Fn(u32, u32) -> [u8; 3]) {
    fs::create_dir_all(folder.path().join(name).parent().unwrap()).unwrap();
    RgbImage::from_fn(side, side, |x, y| colour(x, y).into()).save(folder.path().join(name)).unwrap();
}

/// Red counts the faces by 40, and green and blue the columns and the rows, from the top, by 100.
fn save_cube(folder: &TempDir, names: [&str; 6]) {
    for (name, face) in names.into_iter().zip(0..) {
        save(folder, name, 2, |x, y| [40 * face, 100 * x as u8, 100 * y as u8]);
    }
}

#[track_caller]
fn reads(folder: &TempDir, wiring: &str, claims: &[&str]) {
    let shader = compile_in(folder, &claiming(&format!("{wiring}\n{BYTES}"), "", claims));
    assert_eq!(warnings(&shader), [""; 0]);
    assert_claims(&shader, shader.inputs(), claims);
}

#[test]
fn an_image_is_upright_linear_and_repeating_unless_a_line_says_otherwise() {
    let files = folder(&[]);
    save(&files, "my pics/é.png", 2, |x, y| [200 * x as u8, 200 * y as u8, 0]);
    let wiring = r#"
        #iChannel0 "file://my pics/é.png"
        #  iChannel1 'my pics\é.png' // a comment
        #iChannel1::VFlip "false"
        #iChannel1::WrapMode "Clamp"
        #iChannel1::MagFilter "Nearest"
        #iChannel1::MinFilter "NearestMipMapNearest"
        #if 0
        #iChannel7 "file://absent.png"
        #else
        #iChannel7 "file://./my pics/é.png"
        #endif"#;
    reads(
        &files,
        wiring,
        &[
            "bytes(texture(iChannel0, vec2(1.25, .75) + z)) == ivec3(0)",
            "bytes(textureLod(iChannel0, vec2(.5, .25) + z, 5.)) == ivec3(100, 200, 0)",
            "bytes(texture(iChannel1, vec2(1.25, .55) + z)) == ivec3(200, 200, 0)",
            "bytes(textureLod(iChannel1, vec2(z), .6)) == ivec3(100, 100, 0)",
            "texture(iChannel7, p) == texture(iChannel0, p)",
        ],
    );
}

#[test]
fn a_cube_has_the_faces_of_opengl_and_no_seams() {
    let files = folder(&[]);
    save_cube(&files, ["a.png", "a_1.png", "a_2.png", "a_3.png", "a_4.png", "a_5.png"]);
    save_cube(&files, ["s-px.png", "s-nx.png", "s-py.png", "s-ny.png", "s-pz.png", "s-nz.png"]);
    let wiring = r#"#iChannel0 "file://a.png"
        #iChannel0::Type "CubeMap"
        #iChannel1 "file://s-{}.png"
        #iChannel1::Type "CubeMap"
        #iChannel1::MinFilter "LinearMipMapLinear"
        #define to(x, y, w) bytes(texture(iChannel0, vec3(x, y, w) + z))"#;
    // Each looks at the top right texel of a face, as table 3.21 of OpenGL ES 3.0 places it.
    reads(
        &files,
        wiring,
        &[
            "to(2, 1, -1) == ivec3(0, 100, 0) && to(-2, 1, 1) == ivec3(40, 100, 0)",
            "to(1, 2, -1) == ivec3(80, 100, 0) && to(1, -2, 1) == ivec3(120, 100, 0)",
            "to(1, 1, 2) == ivec3(160, 100, 0) && to(-10, 10, -20) == ivec3(200, 100, 0)",
            "to(2, 1, 2) == ivec3(80, 50, 0)",
            "texture(iChannel1, vec3(1, 2, 3) + z) == texture(iChannel0, vec3(1, 2, 3))",
            "bytes(textureLod(iChannel1, vec3(z, -1, 0), 1.)) == ivec3(120, 50, 50)",
            "textureSize(iChannel0, n) == ivec2(2) && iChannelResolution[1] == vec3(2, 2, 1)",
        ],
    );

    save(&files, "a_3.png", 3, |_, _| [0; 3]);
    let error = try_in(&files, &with_body(wiring, "o = texture(iChannel0, p.xyy);")).unwrap_err();
    assert!(error.diagnostics()[0].message().ends_with("a_3.png` is 3x3"), "{error}");
}

#[test]
fn a_volume_is_blended_along_three_axes() {
    let files = folder(&[]);
    let header = *b"BIN\0\x02\0\0\0\x01\0\0\0\x02\0\0\0\x01\0\0\0";
    fs::write(files.path().join("v.bin"), [&header[..], &[0, 40, 100, 220]].concat()).unwrap();
    let wiring = "#iChannel0 \"file://v.bin\"\n#define at(x, w) bytes(texture(iChannel0, vec3(x, 0, w) + z))";
    reads(
        &files,
        wiring,
        &[
            "at(.75, .25) == ivec3(40, 0, 0) && at(.25, -.25).r == 100",
            "at(.25, .5).r == 50 && at(.5, .5).r == 90",
            "bytes(texelFetch(iChannel0, ivec3(1, n, 1), 0)).r == 220",
            "textureSize(iChannel0, n) == ivec3(2, 1, 2) && iChannelResolution[0] == vec3(2, 1, 2)",
        ],
    );

    for (bytes, reason) in
        [(&header[..9], "it is too short"), (&header[..], "its length does not fit its size")]
    {
        fs::write(files.path().join("v.bin"), bytes).unwrap();
        let error =
            try_in(&files, &with_body(wiring, "o.rgb = vec3(texture(iChannel0, p.xyy));")).unwrap_err();
        assert!(error.diagnostics()[0].message().ends_with(reason), "{error}");
    }
}

#[test]
fn what_cannot_be_had_gets_a_stand_in_and_a_warning() {
    let cases = [
        (
            "\"file://media/a/b.jpg\"",
            "p / 64.",
            "cannot find `media/a/b.jpg`, so `iChannel0` reads stand-in noise",
        ),
        ("\"https://www.shadertoy.com/media/a/b.png\"", "p / 64.", "cannot find `https://"),
        ("\"file://presets/tex00.jpg\"", "p / 64.", "cannot find `presets/tex00.jpg`, so `iChannel0` reads"),
        ("\"file://media/a/b.bin\"", "p.xyx / 64.", "cannot find `media/a/b.bin`, so `iChannel0` reads"),
        (
            "\"media/a/b.png\"\n#iChannel0::Type \"CubeMap\"",
            "vec3(p - 32., 9)",
            "cannot find `media/a/b.png`",
        ),
        ("\"file://media/a/b.webm\"", "p / 64.", "cannot find `media/a/b.webm`, so `iChannel0` reads"),
        ("\"webcam\"", "p / 64.", "there is no webcam"),
        ("\"file://media/a/b.mp3\"", "p / 64.", "no sound is given, so `iChannel0` reads a stand-in"),
    ];
    for (target, place, warning) in cases {
        let shader = compile(&with_body(
            &format!("#iChannel0 {target}"),
            &format!("o = texture(iChannel0, {place});"),
        ));
        assert!(
            matches!(warnings(&shader)[..], [only] if only.starts_with(warning)),
            "{:?}",
            shader.warnings()
        );
        let image = agreed(&shader, &sized(&shader, 64, 64));
        let reds = || image.rgba().iter().step_by(4);
        assert!(reds().max().unwrap() - reds().min().unwrap() > 80, "{target}");
    }
}

#[test]
fn the_authors_own_media_get_no_stand_in() {
    let cases = [
        ("\"file://a/b.jpg\"", "p", "cannot find `a/b.jpg` in "),
        ("\"file://media/b.png\"", "p", "cannot find `media/b.png` in "),
        ("\"file://b.bin\"", "p.xyx", "cannot find `b.bin` in "),
        ("\"b.png\"\n#iChannel0::Type \"CubeMap\"", "p.xyx", "cannot find `b.png` in "),
        (
            "\"b_{}.png\"\n#iChannel0::Type \"CubeMap\"",
            "p.xyx",
            "the cube `b_{}.png` lacks a face: cannot find `b_e.png` in ",
        ),
        ("\"file://b.webm\"", "p", "cannot find `b.webm` in "),
        ("\"file://b.mp3\"", "p", "cannot find `b.mp3` in "),
    ];
    for (target, place, reason) in cases {
        let source = with_body(&format!("#iChannel0 {target}"), &format!("o = texture(iChannel0, {place});"));
        let error = try_in(&folder(&[]), &source).unwrap_err();
        assert!(error.diagnostics()[0].message().starts_with(reason), "{error}");
    }
}

#[test]
fn a_media_folder_or_a_bound_texture_takes_the_place_of_a_stand_in() {
    let source = with_body("#iChannel0 \"file://media/a/red.png\"", "o = texture(iChannel0, p);");
    let mut shaders = vec![
        compile(&source)
            .with_texture("iChannel0", &Texture::from_rgba(1, 1, &[255, 0, 0, 255]).unwrap())
            .unwrap(),
    ];
    for name in ["red.png", "a/red.png", "media/a/red.png"] {
        let media = folder(&[]);
        save(&media, name, 1, |_, _| [255, 0, 0]);
        shaders
            .push(Loader::new().trust_glsl().media_folder(media.path()).compile("t.glsl", &source).unwrap());
    }
    for shader in shaders {
        assert_eq!(warnings(&shader), [""; 0]);
        assert_eq!(agreed(&shader, &sized(&shader, 1, 1)).rgba(), [255, 0, 0, 255]);
    }
}

#[test]
fn a_uniform_line_declares_a_control() {
    let lines = "#iUniform float k = 1.0 in { 0.0, 5.0 } step 0.2
        #iUniform color3 tint = color3(1.0, .5, 0)
        #iUniform vec2 shift = vec2(-1) in {-2., 2.};
        #iUniform int count in { 3, 9 }";
    let claims = ["k == 1. && tint == vec3(1, .5, 0) && shift == vec2(-1) && count == 3"];
    let shader = compile(&claiming(lines, "", &claims));
    assert_claims(&shader, shader.inputs(), &claims);
    let control = |name| shader.controls().iter().find(|control| control.name() == name).unwrap();
    assert_eq!((control("k").range(), control("k").step()), (Some(0.0..=5.0), Some(0.2)));
    assert_eq!((control("count").type_name(), control("count").step()), ("int", Some(1.0)));
    assert_eq!((control("tint").type_name(), control("tint").range()), ("vec3", None));
    assert_eq!(shader.inputs().set("k", 6.0).unwrap_err().code(), "UNIFORM");
}

#[test]
fn a_malformed_line_is_refused_where_it_goes_wrong() {
    let cases = [
        ("#iChannel0", 2, "what the channel reads"),
        ("#iChannel0 \"\"", 12, "the path is empty"),
        ("#iChannel12 \"self\"", 2, "`iChannel0` to `iChannel9`"),
        ("#iChannel0::MinFilter \"Liner\"", 23, "not `Liner`"),
        ("#iChannel0::Wrap \"Clamp\"", 13, "not `Wrap`"),
        ("#iUniform mat2 k", 11, "not `mat2`"),
        ("#iUniform float k = 9 in { 0, 5 }", 17, "the default 9 is outside [0, 5]"),
        ("#iUniform float k in { 5, 5 }", 27, "must be above the minimum"),
        ("#iUniform int k = 1.5", 19, "expected a whole number"),
        ("#iUniform vec3 k = vec3(1, 2)", 29, "the value has 2 numbers"),
        ("#iUniform float k = 1 step 0", 28, "the step must be above 0"),
    ];
    for (line, column, words) in cases {
        let fault = refusal(&with_body(line, ""));
        assert!(fault.message().contains(words), "{line}: {}", fault.message());
        assert_eq!((fault.line(), fault.column()), (1, column), "{line}");
    }
    assert_eq!(refusal(&with_body("#iChannel0 \"self\"\n#iChannel0 \"self\"", "")).line(), 2);
    let idle = compile(&with_body("#iChannel0::WrapMode \"Clamp\"", ""));
    assert!(warnings(&idle)[0].starts_with("this changes nothing"));
}
