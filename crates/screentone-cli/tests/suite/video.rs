//! MP4 and WebM, and an ffmpeg that is missing or fails.

use crate::readers::{gaps, glsl, has_ffmpeg};
use crate::support::{Folder, Run};

/// Bars 32 pixels wide of strong, pale and dark colours, which move on by one bar a frame.
const BARS: &str =
    "vec3 bars[8] = vec3[](vec3(1, 0, 0), vec3(0, 1, 0), vec3(0, 0, 1), vec3(1), vec3(0), vec3(.5),
                                          vec3(.95, .92, .84), vec3(.09, .18, .26));
                    o = vec4(bars[(int(p.x) / 32 + iFrame) % 8], p.x < 128. ? 1. : .5);";

fn bars() -> Folder {
    Folder::new().with("a.glsl", glsl(BARS))
}

fn middles(rgba: &[u8]) -> Vec<u8> {
    rgba.chunks(4).skip(16).step_by(32).flatten().copied().collect()
}

#[test]
fn video_has_every_frame_in_the_pictures_colours_and_says_what_they_are() {
    if !has_ffmpeg() {
        return;
    }
    let folder = bars();
    let options = "a.glsl --size 256x32 --duration 1 --fps 12";
    for (name, codec) in [("a.mp4", "h264"), ("a.webm", "vp9")] {
        folder.run(&format!("render {options} -o {name}")).ok();
        let probe = folder.probe(name);
        let keys = [
            "codec_name",
            "pix_fmt",
            "color_range",
            "color_space",
            "color_primaries",
            "color_transfer",
            "r_frame_rate",
        ];
        let facts = keys.map(|key| probe["streams"][0][key].as_str().unwrap_or("none"));
        assert_eq!(facts, [codec, "yuv420p", "tv", "bt709", "bt709", "iec61966-2-1", "12/1"]);
        assert!((probe["format"]["duration"].as_str().unwrap().parse::<f64>().unwrap() - 1.0).abs() < 0.002);
        let (mean, most) = gaps(&middles(&folder.rgba_of(name)), &middles(&folder.pixels(options)));
        assert!(mean < 0.7 && most <= 4, "{name}: {mean} and {most}");
    }
    let place = |name: &[u8]| folder.read("a.mp4").windows(4).position(|bytes| bytes == name).unwrap();
    assert!(place(b"moov") < place(b"mdat"), "a browser can start before it has the whole file");
}

#[test]
fn webm_keeps_alpha_and_any_video_can_go_to_a_pipe() {
    if !has_ffmpeg() {
        return;
    }
    let folder = bars();
    let options = "a.glsl --size 256x32 --frames 0..2 --fps 30000/1001 --alpha";
    folder.write("a.webm", folder.run(&format!("render {options} --format webm -o -")).ok().stdout);
    assert!(
        gaps(
            &middles(&folder.decoded("-c:v libvpx-vp9 -i a.webm", "rgba")),
            &middles(&folder.pixels(options))
        )
        .1 <= 4
    );
    folder.write(
        "a.mp4",
        folder.run("render a.glsl --size 16x16 --duration 1 --fps 30000/1001 --format mp4 -o -").ok().stdout,
    );
    assert_eq!(folder.probe("a.mp4")["streams"][0]["r_frame_rate"], "30000/1001");
}

#[test]
fn an_odd_size_is_padded_with_its_own_edge() {
    if !has_ffmpeg() {
        return;
    }
    let folder = Folder::new().with("a.glsl", glsl("o = vec4(p.x > iResolution.x - 1. || p.y < 1.);"));
    for (size, [width, height]) in
        [("33x17", [34, 18]), ("32x17", [32, 18]), ("1x1", [2, 2]), ("1501x1001", [1502, 1002])]
    {
        let run = folder.run(&format!("render a.glsl --size {size} --frames 0..2 --quality 100 -o a.mp4"));
        run.exits(0).says(&format!("{size} is padded to {width}x{height}"));
        let grey = folder.decoded("-i a.mp4", "gray");
        assert_eq!(grey.len(), 2 * width * height);
        let white_columns = if size.starts_with("32") { 1 } else { 2 };
        let is_white = |at: usize| at % width >= width - white_columns || at / width % height >= height - 2;
        assert!(grey.iter().enumerate().all(|(at, &level)| (level > 128) == is_white(at)), "{size}");
    }
}

#[cfg(unix)]
fn with_ffmpeg(script: &str) -> Folder {
    let folder = Folder::new().with("old.mp4", "old").with("tmp/kept", "");
    // A program that this process wrote could still be open in a child of another test, and so refuse to run.
    folder.tool("sh", &["-c", r#"printf '#!/bin/sh\n%s\n' "$0" > ffmpeg; chmod +x ffmpeg"#, script]).ok();
    folder
}

#[cfg(unix)]
#[track_caller]
fn assert_nothing_is_left(folder: &Folder) {
    assert_eq!(folder.read("old.mp4"), b"old");
    assert!(folder.names().iter().all(|name| !name.starts_with('.')));
    assert_eq!(std::fs::read_dir(folder.path("tmp")).unwrap().count(), 1);
}

#[cfg(unix)]
#[test]
fn a_missing_failing_or_stuck_ffmpeg_is_an_error_and_leaves_nothing() {
    let write = r#"for last; do :; done; echo part > "$last""#;
    for (script, options, words) in [
        ("", "--ffmpeg ./gone", "cannot run `./gone`: it was not found; video needs ffmpeg"),
        (
            "echo \"Unknown encoder 'libx264'\" >&2; exit 1",
            "",
            "failed (exit status: 1)\n               Unknown encoder 'libx264'",
        ),
        (&format!("cat > /dev/null; {write}; exit 3"), "", "failed (exit status: 3)"),
        (&format!("head -c 9 > /dev/null; {write}"), "", "ended before it had read every frame"),
        ("yes chatter | head -n 99999 >&2; cat > /dev/null", "", "wrote nothing"),
        (&format!("{write}; exec sleep 99"), "--timeout .3", "error[TIMEOUT]"),
    ] {
        let folder = with_ffmpeg(script);
        let program = if options.contains("--ffmpeg") { "" } else { "--ffmpeg ./ffmpeg" };
        let mut command = folder
            .command(&format!("render woven --size 200x200 --duration 1 {program} {options} -o old.mp4"));
        Run::of(command.env("TMPDIR", folder.path("tmp"))).exits(1).says(words);
        assert_nothing_is_left(&folder);
    }
    let folder = Folder::new();
    Run::of(folder.command("render woven --duration 1 -o a.webm").env("PATH", ""))
        .exits(1)
        .says("cannot run `ffmpeg`");
    assert!(folder.names().is_empty());
}

#[cfg(unix)]
#[test]
fn an_interruption_ends_ffmpeg_and_leaves_nothing() {
    let folder = with_ffmpeg("echo $$ > pid; kill -TERM $PPID; exec sleep 99");
    let mut command = folder.command("render woven --duration 9 --ffmpeg ./ffmpeg -o old.mp4");
    Run::of(command.env("TMPDIR", folder.path("tmp"))).exits(1).says("interrupted");
    assert_nothing_is_left(&folder);
    folder.tool("sh", &["-c", "kill -0 $(cat pid)"]).exits(1);
}

#[cfg(unix)]
#[test]
fn the_manuals_recipes_keep_the_pictures_colours() {
    if !has_ffmpeg() {
        return;
    }
    let manual = include_str!("../../../../docs/export.md");
    let folder = Folder::new().with("a.glsl", glsl("o = vec4(26, 204, 51, 255) / 255.;"));
    folder.run("render a.glsl --size 64x64 --frames 0..2 -o frames/%04d.png").ok();
    for (start, film) in
        [("screentone render drift --size", "drift.mov"), ("ffmpeg -framerate 30", "film.mp4")]
    {
        let recipe = manual[manual.find(start).unwrap()..].split("```").next().unwrap();
        let ours = concat!("'", env!("CARGO_BIN_EXE_screentone"), "' render a.glsl");
        let script = recipe.replace("screentone render drift", ours).replace("1920x1080", "64x64");
        folder.tool("sh", &["-c", &script.replace("--duration 10", "--duration .1")]).exits(0);

        let probe = folder.probe(film);
        let tags = ["color_space", "color_primaries", "color_transfer"].map(|key| &probe["streams"][0][key]);
        assert_eq!(tags, ["bt709", "bt709", "iec61966-2-1"], "{film}");
        assert!(gaps(&folder.rgba_of(film)[..4], &[26, 204, 51, 255]).1 <= 2, "{film}");
    }
}
