//! The pace and the date that a shader sees.

use crate::support::Folder;

/// Red is the steps that have been taken, green is `iFrame`, and blue is `iFrameRate`.
const COUNTER: &str = "// @loop 4\n#iChannel0 \"self\"\n\
    void mainImage(out vec4 o, vec2 p) { o = vec4(texture(iChannel0, p).r * 255. + 1., iFrame, iFrameRate, 0) / 255.; }";

/// Frame 0 has the year past 2000, the month and the day, and the others have the hour, the minute and the second.
const CALENDAR: &str = "// @loop 2\nvoid mainImage(out vec4 o, vec2 p) {\n\
    o.rgb = p.x < 1. ? iDate.xyz - vec3(2000, 0, 0) : floor(mod(iDate.w / vec3(3600, 60, 1), 60.));\n\
    o /= 255.; }";

#[test]
fn a_still_and_a_default_film_agree() {
    let folder = Folder::new().with("a.glsl", COUNTER);
    let pixel = |options: &str| folder.pixels(&format!("a.glsl --size 1x1 {options}"));
    let still = pixel("--time 2");
    assert_eq!(still, [121, 120, 60, 255]);
    assert_eq!(pixel("--duration 3")[4 * 60..][..4], still);
    assert_eq!(pixel("--frames 60..61"), still);
    assert_eq!(pixel("--frames 50..51 --fps 25 --step-rate 60"), still);
    assert_eq!(pixel("--frames 50..51 --fps 25"), [51, 50, 25, 255]);
    assert_eq!(pixel("--time 2 --step-rate 10"), [21, 20, 10, 255]);
    assert_eq!(pixel("--frames 60..61 --step-rate 10"), [21, 20, 10, 255]);
    folder.run("render a.glsl --step-rate 0").exits(2);
    folder.run("render a.glsl --step-rate 1001").exits(1).says("from 0.1 to 1000");
}

#[test]
fn a_shader_with_no_buffers_counts_the_same_frames() {
    let source = "void mainImage(out vec4 o, vec2 p) { o = vec4(iFrame, 1. / iTimeDelta, 0, 0) / 255.; }";
    let folder = Folder::new().with("a.glsl", source);
    assert_eq!(folder.pixels("a.glsl --size 1x1 --frames 29..31"), [58, 60, 0, 255, 60, 60, 0, 255]);
}

#[test]
fn a_loop_with_feedback_says_that_it_does_not_join() {
    let folder = Folder::new().with("a.glsl", COUNTER).with("plain.glsl", CALENDAR);
    for output in ["a.gif", "%d.png"] {
        folder
            .run(&format!("render a.glsl --size 2x2 --loop --fps 1 -o {output}"))
            .exits(0)
            .says("does not join");
    }
    folder.run("render a.glsl --size 2x2 --duration 1 -o a.gif").ok();
    folder.run("render plain.glsl --size 2x2 --loop -o a.gif").ok();
}

#[test]
fn the_date_starts_where_it_is_told_and_runs_as_a_clock() {
    let folder = Folder::new().with("a.glsl", CALENDAR);
    let date = |options: &str| {
        let pixels = folder.pixels(&format!("a.glsl --size 2x1 {options}"));
        [&pixels[..3], &pixels[4..7]].concat()
    };
    assert_eq!(date("--time 1.5"), [0, 0, 1, 0, 0, 1]);
    assert_eq!(date("--date 2026-01-31T10:09:00 --time 5.5"), [26, 0, 31, 10, 9, 5]);
    assert_eq!(date("--date 2026-12-31T23:59:58.5 --time 3"), [27, 0, 1, 0, 0, 1]);
    assert_eq!(date("--date 2028-03-01 --time -0.5"), [28, 1, 29, 23, 59, 59]);
    assert_eq!(date("--date 2026-01-31T10:09:00Z --set iDate=2003,4,5,6.5"), [3, 4, 5, 0, 0, 6]);
    assert!(date("--date now")[0] >= 26);
    for wrong in ["2026-02-30", "31/01/2026", "today"] {
        folder.run(&format!("render a.glsl --date {wrong}")).exits(2).says("is not a date such as");
    }
}
