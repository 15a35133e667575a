//! Sweeps, keys, and a path for the mouse.

use serde_json::{Value, json};

use crate::readers::glsl;
use crate::support::{FADE, Folder};

const CONTROLS: &str =
    "// @slider gain 0 1 0\nuniform float gain;\nuniform vec3 tint = vec3(0);\nuniform int count = 0;\n";

fn folder() -> Folder {
    let sum = "#iChannel0 \"self\"\n".to_owned()
        + CONTROLS
        + &glsl("o = texelFetch(iChannel0, ivec2(p), 0) + gain * 10. / 255.;");
    Folder::new()
        .with("a.glsl", CONTROLS.to_owned() + &glsl("o = vec4(gain, tint.g, float(count) / 255., 1);"))
        .with("sum.glsl", sum)
        .with("fade.tone", FADE)
}

fn with_values(values: &Value) -> Folder {
    folder().with("v.json", values.to_string())
}

#[test]
fn a_sweep_runs_from_the_first_frame_to_the_last() {
    let folder = folder();
    let film = "a.glsl --set gain=0..1 --set tint=#fff..0,0,0 --set count=-0..2 --duration 2 --fps 3";
    let frames = folder.corners(film);
    let expected = [[0, 255, 0], [51, 204, 0], [102, 153, 1], [153, 102, 1], [204, 51, 2], [255, 0, 2]];
    assert_eq!(frames, expected.map(|[red, green, blue]| [red, green, blue, 255]));
    assert_eq!(folder.corners(&format!("{film} --frames 4..6 --time 7")), frames[4..]);
    let material = folder.pixels("fade.tone --size 2x2 --set gain=1..0.25 --duration 2 --fps 2");
    assert_eq!(material[32..48], folder.pixels("fade.tone --size 2x2 --set gain=0.5"));

    folder
        .run("render a.glsl --set gain=0..1 --frames 0..3 -o a.gif")
        .exits(1)
        .says("--frames needs --duration");
    folder.run("render a.glsl --set gain=0..2 --duration 1 -o a.gif").exits(1).says("must be within [0, 1]");
    folder.run("render a.glsl --set gain=0...5 --duration 1 -o a.gif").exits(1).says("write two dots");
    folder.run("render a.glsl --set gain=0..1 --size 2x2").exits(0).says("only the first value");
}

#[test]
fn feedback_sees_each_step_of_a_moving_value() {
    let folder = folder();
    let film = "sum.glsl --set gain=0..1 --duration 2 --fps 3";
    assert_eq!(folder.reds(film), [0, 2, 6, 12, 20, 30]);
    assert_eq!(folder.reds(&format!("{film} --frames 4..5")), [20]);
    // The last frame lies between two steps, and still has the last value.
    folder.write("shown.glsl", "#iChannel0 \"a.glsl\"\n".to_owned() + &glsl("o = texture(iChannel0, uv);"));
    assert_eq!(folder.reds("shown.glsl --set gain=0..1 --duration 1 --fps 7 --step-rate 10")[6], 255);
}

#[test]
fn keys_are_reached_by_their_easing_and_stay_in_range() {
    let key = |time: f64, value: f64, ease: &str| json!({"time": time, "value": value, "ease": ease});
    let keys = [
        key(2.0, 0.0, "hold"),
        key(0.5, 0.2, "linear"),
        key(1.5, 1.0, "ease-in"),
        key(3.0, 1.0, "cubic-bezier(0, 9, 1, 9)"),
    ];
    let folder = with_values(&json!({"gain": {"keys": keys}}));
    let reds = folder.reds("a.glsl --values v.json --duration 4 --fps 2");
    assert_eq!(reds, [51, 51, 115, 255, 0, 255, 255, 255]);
    assert_eq!(folder.reds("a.glsl --values v.json --time 1"), [115]);
    folder.run("export a.glsl --values v.json --to glsl").exits(0).says("holds no keys");
    assert_eq!(folder.reds("a.glsl --values v.json --time 1 --set gain=1"), [255]);
    assert_eq!(
        folder.pixels("fade.tone --size 2x2 --values v.json --time 2.5"),
        folder.pixels("fade.tone --size 2x2 --set gain=1")
    );
}

#[test]
fn a_mistake_in_keys_or_a_path_is_named() {
    for (values, words) in [
        (json!({"gain": {"keys": []}}), "at least one key"),
        (json!({"gain": {"keys": [{"value": 1}]}}), "number 1, that needs a `time`"),
        (json!({"gain": {"keys": [{"time": 0, "value": 1, "eas": "hold"}]}}), "did you mean `ease`"),
        (json!({"gain": {"keys": [{"time": 0, "value": 1, "ease": "bounce"}]}}), "`bounce` is no easing"),
        (json!({"gain": {"keys": [{"time": 0, "value": 3}]}}), "must be within [0, 1]"),
        (json!({"iTime": {"keys": [{"time": 0, "value": 3}]}}), "part of the clock"),
        (json!({"$mouse": [{"time": 0, "at": [1]}]}), "two numbers as `at`"),
    ] {
        with_values(&values).run("render a.glsl --values v.json").exits(1).says(words);
    }
}

#[test]
fn each_host_sees_the_mouse_by_its_own_rules() {
    let point = |time: u32, at: [f64; 2], down: bool| json!({"time": time, "at": at, "down": down});
    let path = [
        point(0, [0.0, 0.0], false),
        point(1, [0.2, 0.4], true),
        point(3, [0.6, 0.8], false),
        point(4, [1.0, 1.0], false),
    ];
    let folder = with_values(&json!({"$mouse": path}))
        .with("toy.glsl", glsl("o = (iMouse * 50. + 100.) / 255.;"))
        .with("sandbox.glsl", "uniform vec2 mouse;\nvoid main() { gl_FragColor = vec4(mouse, 0, 1); }");
    let film = "--values v.json --duration 5 --fps 1 --alpha";
    let dragged =
        [[100; 4], [120, 140, 120, 140], [140, 160, 120, 60], [160, 180, 80, 60], [160, 180, 80, 60]];
    assert_eq!(folder.corners(&format!("toy.glsl {film}")), dragged);
    assert_eq!(folder.reds(&format!("sandbox.glsl {film}")), [0, 51, 102, 153, 255]);
    assert_eq!(folder.reds("toy.glsl --set iMouse=0,0,0,0..2,0,0,0 --duration 3 --fps 1"), [100, 150, 200]);
}
