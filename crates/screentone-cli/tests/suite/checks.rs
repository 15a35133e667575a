//! `check --tile`, `check --loop` and NaN. The check crate's own tests have the verdicts on many shaders.

use serde_json::{Value, json};

use crate::support::{FADE, Folder};

/// GLSL whose grey is `grey`, of `uv` and of `t`, the share of its period.
fn grey(grey: &str) -> String {
    format!(
        "// @loop 4
        float hash(vec2 p) {{ return fract(sin(dot(p, vec2(12.9898, 78.233))) * 437.585); }}
        float soft(float x) {{ return clamp(.5 + x / max(fwidth(x), 1e-6), 0., 1.); }}
        void mainImage(out vec4 o, vec2 p) {{ vec2 uv = p / iResolution.xy; float t = iTime / 4.; o = vec4({grey}); }}"
    )
}

fn extended(grey: &str) -> String {
    format!(
        "@shader #a {{ @profile extended; @loop 4; @uniform n: float(1, 4, 3);
           @fragment {{ color: mix(#000, #fff, {grey}); }} }}"
    )
}

#[test]
fn the_halftone_tiles_at_whole_densities() {
    let folder = Folder::new();
    let whole = folder.run("check halftone_dots --tile --loop").ok();
    for line in ["tile: seamless (proved)", "ink tiles at every step", "loop: seamless (proved)"] {
        assert!(whole.text().contains(line), "{}", whole.text());
    }
    let line = folder.run("check halftone_dots --tile --set density=6.25 --json").exits(1).json();
    assert_eq!(line["tile"]["steps"]["density"], (2..=12).collect::<Value>());
    assert_eq!(line["tile"]["steps"]["ink"], json!([0]));
    assert_eq!(line["tile"]["seams"].as_array().unwrap().len(), 2);
}

#[test]
fn a_seam_has_its_size_and_place() {
    let source = grey(".4 * uv.x * step(.75, uv.y) * step(uv.y, .8)");
    let line = Folder::new().run_with_input("check - --tile --json", source).exits(1).json();
    let [seam] = &line["tile"]["seams"].as_array().unwrap()[..] else { panic!("{line}") };
    assert_eq!(
        [&seam["join"], &seam["jump"], &seam["uv"][0]],
        [&json!("left-right"), &json!(102), &json!(1)]
    );
    assert!((0.75..0.8).contains(&seam["uv"][1].as_f64().unwrap()), "{seam}");
    // `fract(uv_u)` is 0 at both ends, but not just inside them.
    Folder::new().with("fade.tone", FADE).run("check fade.tone --tile").exits(1);
}

#[test]
fn json_says_how_a_verdict_was_reached_and_whether_the_cost_has_a_bound() {
    for check in ["tile", "loop"] {
        for (tau, method) in [("6.2831853", "proved"), ("6.2832", "sampled")] {
            let source = grey(&format!(".5 + .5 * sin(uv.x * {tau} * 3. + t * {tau})"));
            let line = Folder::new().run_with_input(&format!("check - --json --{check}"), source).ok().json();
            assert_eq!(
                [&line[check]["seamless"], &line[check]["method"]],
                [&json!(true), &json!(method)],
                "{check}"
            );
        }
    }
    let unbounded = "void mainImage(out vec4 o, vec2 p) { for (float i = 0.; i < iTime; i++) o += p.x; }";
    assert_eq!(
        Folder::new().run_with_input("check - --json", unbounded).ok().json()["operations"],
        Value::Null
    );
}

#[test]
fn a_loop_is_judged_whatever_the_time_and_needs_a_period() {
    let ramp = "@shader #a { @uniform phase: float(0, 1, .5); @fragment { color: mix(#000, #fff, phase); } }";
    let folder = Folder::new().with("ramp.tone", ramp).with("fade.tone", FADE);
    folder.run("check ramp.tone --loop --time 0.1").exits(1);
    folder.run("check fade.tone --loop").exits(1).says("has no period");
}

#[test]
fn a_slider_that_is_not_searched_is_named() {
    let source = extended("n / 4").replace("float(1, 4, 3);", "float(1, 4, 3); // @step n .0001");
    let run = Folder::new().run_with_input("check - --tile", source).ok();
    assert!(run.text().contains("n has too many steps"), "{}", run.text());
}

#[test]
fn a_slow_check_times_out() {
    let slow = "// @loop 1\nvoid mainImage(out vec4 o, vec2 p) { for (int i = 0; i < 900000; i++) o = sin(o + p.xyxy); }";
    Folder::new().run_with_input("check - --loop --timeout 0.05", slow).exits(1).says("TIMEOUT");
}

#[test]
fn nan_pixels_are_counted_alike_however_they_are_drawn() {
    let source = "void mainImage(out vec4 o, vec2 p) {
        o = vec4(.2, p.x > 30. && p.y < 10. && iTime > .15 ? sqrt(-p.x) : 0., .6, sqrt(-p.y)); }";
    let folder = Folder::new().with("a.glsl", source);
    let render = |options: &str| folder.run(&format!("render a.glsl --size 37x21 {options}"));
    let clean = render("-o - --format rgba").ok().stdout;
    for options in ["", "--backend portable", "--threads 3", "--samples 3"] {
        let run = render(&format!("--time 1 -o - --format rgba {options}")).exits(0);
        assert_eq!(run.says("70 pixels have NaN").says("column 30, row 11 from the top").stdout, clean);
    }
    render("--alpha").exits(0).says("777 pixels");
    for name in ["a.gif", "%d.png"] {
        render(&format!("--fps 10 --frames 1..5 -o {name}")).exits(0).says("210 pixels").says("in frame 2");
    }
}

#[test]
fn an_image_that_does_not_tile_is_a_seam_where_its_edge_meets_the_pictures() {
    let folder = Folder::new();
    for (image, formula) in [("sky", "uv.y"), ("waves", ".5 + .5 * sin(uv.y * 6.2832)"), ("grain", "hash(p)")]
    {
        folder.write("image.glsl", grey(formula));
        folder.run(&format!("render image.glsl --size 64x48 -o {image}.png")).ok();
    }
    for (image, place, joins) in [
        ("sky", "uv", vec!["top-bottom"]),
        ("sky", "uv + .5", vec![]),
        ("waves", "uv", vec![]),
        ("grain", "uv", vec![]),
    ] {
        folder.write("a.glsl", grey(&format!("texture(iChannel0, {place})")));
        for size in ["1280x720", "32x24"] {
            let line = folder
                .run(&format!("check a.glsl --tile --json --size {size} --texture iChannel0={image}.png"))
                .json();
            let found: Vec<&Value> =
                line["tile"]["seams"].as_array().unwrap().iter().map(|seam| &seam["join"]).collect();
            assert_eq!(found, joins, "{image} at {place}, {size}");
        }
    }
}
