//! Seams, loops, cost and NaN.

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

fn assert_verdicts(check: &str, source: fn(&str) -> String, cases: &[(&str, &str)]) {
    let outcome = |formula: &str| {
        let line = Folder::new().run_with_input(&format!("check - --json --{check}"), source(formula)).json();
        assert_eq!(line["ok"], line[check]["seamless"], "{line}");
        if line["ok"] == true { line[check]["method"].as_str().unwrap().to_owned() } else { "seam".into() }
    };
    let found = cases.iter().map(|&(formula, wanted)| (formula, wanted, outcome(formula)));
    assert_eq!(found.filter(|(_, wanted, found)| wanted != found).collect::<Vec<_>>(), []);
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
fn hard_edges_tile_if_they_are_the_patterns_own() {
    assert_verdicts(
        "tile",
        grey,
        &[
            (".5 + .5 * sin(uv.x * 6.2831853 * 3. + uv.y * 6.2831853)", "proved"),
            (".5 + .5 * sin(uv.x * 6.2832 * 3.)", "sampled"),
            (".5 + .5 * sin(uv.x * 6.2 * 3.)", "seam"),
            ("step(0., sin(uv.x * 6.2832 * 4.))", "sampled"),
            ("soft(sin(uv.x * 6.2832 * 9. + 1.) + cos(uv.y * 6.2832 * 7.) - .3)", "sampled"),
            ("mod(floor(uv.x * 8.) + floor(uv.y * 8.), 2.)", "sampled"),
            ("mod(floor(uv.x * 5.) + floor(uv.y * 5.), 2.)", "seam"),
            ("mod(floor(uv.x * 7.5) + floor(uv.y * 8.), 2.)", "seam"),
            ("mod(floor(uv.x * 8.) + floor(uv.y * 8.), 2.) * .5 + uv.x * .2", "seam"),
            ("hash(floor(uv * 8.))", "sampled"),
            ("hash(mod(floor(uv * 3.), 3.))", "sampled"),
            ("hash(p)", "sampled"),
            ("fract(uv.x * 3.)", "sampled"),
            ("fract(uv.x * 3.5)", "seam"),
            ("fract(uv.y)", "seam"),
        ],
    );
}

#[test]
fn a_loop_is_judged_just_before_its_clock_wraps() {
    assert_verdicts(
        "loop",
        grey,
        &[
            (".5 + .5 * sin(uv.x + t * 6.2831853)", "proved"),
            (".5 + .5 * sin(uv.x + t * 6.2832)", "sampled"),
            (".5 + .5 * sin(uv.x + iTime)", "seam"),
            ("fract(uv.x + t)", "sampled"),
            ("step(.5, fract(t))", "sampled"),
            ("fract(t * 4.)", "sampled"),
            ("fract(t * 2.5)", "seam"),
            ("fract(t)", "seam"),
        ],
    );
    let ramp = "@shader #a { @uniform phase: float(0, 1, .5); @fragment { color: mix(#000, #fff, phase); } }";
    let folder = Folder::new().with("ramp.tone", ramp).with("fade.tone", FADE);
    folder.run("check ramp.tone --loop --time 0.1").exits(1);
    folder.run("check fade.tone --loop").exits(1).says("has no period");
}

#[test]
fn extended_materials_are_judged_by_the_same_rule() {
    let wave = ".5 + .5 * sin(uv_u * tau * n + time * tau / 4)";
    assert_verdicts(
        "tile",
        extended,
        &[
            (wave, "proved"),
            (".5 + .5 * sin(uv_u * pi * n + 1)", "seam"),
            (".7 * fract(uv_u) + .3 * step(.5, fract(uv_u * 8))", "seam"),
            ("step(.5, fract(fract(uv_u) * 4.5))", "seam"),
            ("mod(floor(uv_u * 8) + floor(uv_v * 8), 2)", "sampled"),
            ("mod(floor(uv_u * 5) + floor(uv_v * 5), 2)", "seam"),
        ],
    );
    assert_verdicts("loop", extended, &[(wave, "proved"), (".5 + .5 * sin(time)", "seam")]);
}

#[test]
fn a_screened_gradient_has_a_seam() {
    assert_verdicts(
        "tile",
        extended,
        &[
            ("step(hash(uv * 128, 128), uv_u)", "seam"),
            ("step(hash(uv * 128, 128), .5 + .4 * sin(uv_u * tau))", "sampled"),
            ("step(fract(uv_u * 16), .1 + uv_u * .8)", "seam"),
            ("step(fract(uv_u * 16), .5 + .4 * cos(uv_u * tau))", "sampled"),
        ],
    );
    let grain = |tone: &str| format!("step(hash(uv * 64 + floor(time * 8) * 7, 1000), {tone})");
    assert_verdicts("loop", extended, &[(&grain("time / 4"), "seam"), (&grain(".5"), "sampled")]);
}

#[test]
fn an_outline_may_graze_the_join() {
    let lines = "--set lines=67 --set tone=0.8 --set bend=0.2";
    for preset in
        ["cells --set count=13", "cells --set count=5 --set wall=.05", &format!("line_screen {lines}")]
    {
        Folder::new().run(&format!("check {preset} --tile --size 128x128")).ok();
    }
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
fn operations_follow_the_bounds_of_loops() {
    let count = |body: &str| {
        let source = format!(
            "// @slider n 1 20 3\nuniform float n; uniform int free;
            void twice(inout vec4 o) {{ for (int i = 0; i < 2; i++) o.x = sin(o.x); }}
            float mark(int i, int j) {{ float a[500]; a[i] = 1.; return a[j]; }}
            void mainImage(out vec4 o, vec2 p) {{ {body} }}"
        );
        Folder::new().run_with_input("check - --json", source).ok().json()["operations"].as_u64()
    };
    let up_to = |end: &str| count(&format!("for (float i = 0.; i < {end}; i++) o.x = sin(o.x);"));
    // A pass is its test, its sine, its step, and one for itself.
    assert_eq!(up_to("20.").unwrap() - up_to("10.").unwrap(), 40);
    assert_eq!(up_to("n"), up_to("20."));
    assert_eq!([up_to("p.x * iTime"), up_to("float(free)")], [None; 2]);
    assert!(
        count("for (int i = 0; i < 1000; i++) for (int j = 0; j < i; j++) twice(o);").unwrap() > 4_000_000
    );
    assert!(count("int i = 0; while (true) { if (++i > 50) break; twice(o); }").unwrap() > 400);
    assert!(count("int i = 0; do twice(o); while (++i < 50);").unwrap() > 400);
    for clears in ["o.x += mark(i, free);", "{ float a[500]; a[i] = 1.; o.x += a[free]; }"] {
        assert!(count(&format!("for (int i = 0; i < 100; i++) {clears}")).unwrap() > 50_000, "{clears}");
    }
    assert_eq!(count("for (int i = 0; i < 9; i++) if (p.x > 3.) i--;"), None);
    assert_eq!(count("int i = 0; while (i < 9) { if (p.x > 3.) continue; i++; }"), None);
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
