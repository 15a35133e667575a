//! `test`, of pictures.

use std::path::Path;

use serde_json::json;

use crate::readers::glsl;
use crate::support::{FADE, Folder, HOT, Run, decode_png};

fn grey(level: u8) -> String {
    glsl(&format!("o = vec4({level}. / 255.);"))
}

/// The status and the file of each line of `--json`.
fn statuses(run: &Run) -> Vec<String> {
    let line = |line: &serde_json::Value| {
        format!("{} {}", line["status"].as_str().unwrap(), line["file"].as_str().unwrap().replace('\\', "/"))
    };
    run.json_lines().iter().map(line).collect()
}

#[test]
fn a_picture_is_recorded_compared_and_explained() {
    let folder = Folder::new().with("a.glsl", grey(10));
    folder.run("test").exits(1).says("there is no stored picture");
    assert!(!folder.path("snapshots/a.glsl.png").exists());
    assert_eq!(folder.run("test --update").ok().text(), "recorded a.glsl\n\n1 recorded\n");
    assert_eq!(
        decode_png(&folder.read("snapshots/a.glsl.png")),
        ((320, 180), folder.pixels("a.glsl --size 320x180"))
    );
    assert_eq!(folder.run("test").ok().text(), "passed   a.glsl\n\n1 passed\n");
    folder.run("diff snapshots/a.glsl.png a.glsl").ok();

    folder.write("a.glsl", grey(13));
    let line = folder.run("test --json").exits(1).json();
    assert_eq!(json!([line["ok"], line["comparison"]["greatest_gap"]]), json!([false, 3]));
    for (part, pixel) in [("expected", [10, 10, 10]), ("actual", [13, 13, 13]), ("difference", [255, 3, 0])] {
        assert_eq!(decode_png(&folder.read(line[part].as_str().unwrap())).1[..3], pixel);
    }
    Run::of(folder.command("test").stdout(std::io::pipe().unwrap().1)).exits(1);
    folder.run("test --tolerance 3").ok();
    assert!(!folder.path("snapshots/failures").exists());
    folder.run("test --update").ok();
    folder.run("test").ok();
}

#[test]
fn a_stored_picture_keeps_its_size_time_and_alpha() {
    let folder = Folder::new().with("a.glsl", glsl("o = vec4(iTime / 4., 0, 0, 1);"));
    folder.run("test --update --size 4x2 --time 2 --alpha").ok();
    assert_eq!(statuses(&folder.run("test --update --json").ok()), ["passed a.glsl"]);
    assert_eq!(decode_png(&folder.read("snapshots/a.glsl.png")), ((4, 2), [128, 0, 0, 255].repeat(8)));
    folder.run("test --time 1").exits(1);
    assert!(folder.run("test --size 2x2").exits(1).text().contains("4x2 and 2x2"));
    folder.write("a.glsl", glsl("o = vec4(iTime / 4., 0, 0, .5);"));
    folder.run("test").exits(1);
}

#[test]
fn only_shaders_of_their_own_get_pictures() {
    let folder = Folder::new()
        .with("a.tone", FADE)
        .with("a.glsl", "#iChannel0 \"buffer.glsl\"\n".to_owned() + &glsl("o = texture(iChannel0, p);"))
        .with("buffer.glsl", "#iChannel0 \"self\"\n".to_owned() + &glsl("o = texture(iChannel0, p) + .2;"))
        .with("base.frag", "#ifndef LEVEL\n#define LEVEL .2\n#endif\n".to_owned() + &glsl("o = vec4(LEVEL);"))
        .with("bright.frag", "#define LEVEL .9\n#include \"base.frag\"\n#include \"lib/needy.glsl\"\n")
        .with("lib/needy.glsl", "float level() { return LEVEL; }")
        .with("lib/unused.glsl", "const float PI = 3.14;")
        .with("lib/empty.glsl", "")
        .with("lib/quad.glsl", "attribute vec4 at; void main() { gl_Position = at; }")
        .with("filter.fs", glsl("o = texture(iChannel0, p / iResolution.xy);"))
        .with("toy.json", json!({"info": {}, "renderpass": [{"type": "image", "code": grey(3)}]}).to_string())
        .with("package.json", "{}")
        .with(".hidden/a.tone", HOT)
        .with("node_modules/a.tone", HOT)
        .with("lib/target/a.tone", HOT);
    let wanted = ["base.frag", "a.glsl", "a.tone", "bright.frag", "filter.fs", "toy.json"];
    assert_eq!(
        statuses(&folder.run("test --update --json").ok()),
        wanted.map(|name| format!("recorded {name}"))
    );
    assert_eq!(
        statuses(&folder.run("test . a.glsl ./lib --json").ok()),
        wanted.map(|name| format!("passed {name}"))
    );
    let filtered = decode_png(&folder.read("snapshots/filter.fs.png")).1;
    assert_ne!(filtered[..4], filtered[filtered.len() - 4..]);

    folder.run("test node_modules").exits(1).says("error[RANGE]");
    folder.run("test buffer.glsl --update").ok();
    assert!(statuses(&folder.run("test --json").ok()).contains(&"passed buffer.glsl".to_owned()));
}

#[test]
fn what_is_broken_is_never_taken_for_a_library_or_a_part() {
    let folder = Folder::new().with("a.glsl", grey(1));
    folder.run("test --update").ok();
    folder.write("a.glsl", grey(1).replace("mainImage", "mainimage"));
    folder.run("test --update").exits(1).says("the shader has no entry");
    folder.write("a.glsl", grey(1));
    folder.write("one.glsl", "#pragma once\n#include \"two.glsl\"\n");
    folder.write("two.glsl", "#pragma once\n#include \"one.glsl\"\nfloat f() { return gone; }");
    folder.run("test").exits(1).says("two.glsl:3");
    let endless = Folder::new().with("a.glsl", glsl("for (;;) o += 1.;")).with("b.tone", FADE);
    assert_eq!(
        statuses(&endless.run("test --update --json --max-steps 99").exits(1)),
        ["failed a.glsl", "recorded b.tone"]
    );
}

#[test]
fn values_come_from_a_file_beside_the_shader() {
    let folder = Folder::new()
        .with("a.tone", FADE)
        .with("a.glsl", "uniform float level;\n".to_owned() + &glsl("o = vec4(level);"))
        .with("a.values.json", r#"{"gain": 1}"#);
    folder.run("test --update").exits(1).says("in `a.values.json`, the shader has no uniform `gain`");
    folder.write("a.glsl.values.json", r#"{"level": 0.2}"#);
    folder.run("test --update").ok();
    assert_eq!(decode_png(&folder.read("snapshots/a.glsl.png")).1[0], 51);
    assert!(
        decode_png(&folder.read("snapshots/a.tone.png")).1
            == folder.pixels("a.tone --size 256x256 --set gain=1")
    );
}

#[test]
fn only_our_own_files_are_replaced_or_removed() {
    let folder = Folder::new().with("a.glsl", grey(1)).with("b.glsl", grey(2));
    folder.run("render woven --size 2x2 -o mine.png").ok();
    let mine = ["snapshots/a.glsl.png", "snapshots/gone.glsl.png", "snapshots/failures/a.glsl.actual.png"];
    mine.iter().for_each(|name| folder.write(name, folder.read("mine.png")));
    folder.run("test").exits(1);
    folder.run("test --update").exits(1).says("is not a snapshot that Screentone wrote");
    assert!(mine.iter().all(|name| folder.read(name) == folder.read("mine.png")));

    folder.write("snapshots/best.png", folder.read("snapshots/b.glsl.png"));
    std::fs::remove_file(folder.path("snapshots/a.glsl.png")).unwrap();
    folder.run("test --update").ok();
    std::fs::remove_file(folder.path("b.glsl")).unwrap();
    folder.run("test").exits(0).says("b.glsl.png` is gone");
    folder.run("test --deny-warnings").exits(1);
    assert_eq!(statuses(&folder.run("test --update --json").ok()), ["passed a.glsl", "removed b.glsl"]);
    assert!(!folder.path("snapshots/b.glsl.png").exists() && folder.path("snapshots/best.png").exists());
}

#[test]
fn a_stored_picture_has_a_version() {
    let stored = |note: &str| {
        let mut file = Vec::new();
        let mut encoder = png::Encoder::new(&mut file, 1, 1);
        encoder.add_text_chunk("Screentone snapshot".into(), note.into()).unwrap();
        encoder.write_header().unwrap().write_image_data(&[128]).unwrap();
        Folder::new().with("a.glsl", glsl("o = vec4(iTime / 4.);")).with("snapshots/a.glsl.png", file)
    };
    stored(r#"{"version":1,"time":2.0,"alpha":false}"#).run("test").ok();
    stored(r#"{"version":2}"#).run("test --update").exits(1).says("version 2; this release reads 1");
}

#[test]
fn finding_nothing_is_no_success() {
    let folder = Folder::new().with("lib.glsl", "const float PI = 3.14;");
    folder.run("test").exits(1).says("there is nothing to test");
    folder.run("test --update --json").exits(1).says("there is nothing to test");
    folder.run("test gone").exits(1).says("cannot read `gone`");
    folder.run("test -").exits(1).says("standard input");
    folder.run("test --size big").exits(2);
}

#[test]
fn the_guides_commands_print_what_it_shows() {
    let folder = Folder::new();
    let page = include_str!("../../../../docs/testing.md");
    let mut printed = String::new();
    for (language, text) in page.split("```").skip(1).step_by(2).filter_map(|fence| fence.split_once('\n')) {
        match language {
            "glsl" => folder.write(Path::new("art").join(&text.lines().next().unwrap()[3..]), text),
            "sh" => {
                for line in text.lines() {
                    let words =
                        line.split('#').next().unwrap().replace("screentone", "").replace("--watch", "");
                    printed = folder.run(&words).ok().text().replace('\\', "/");
                }
            }
            _ => assert_eq!(printed, text),
        }
    }
    assert!(printed.ends_with("3 passed\n"));
}

#[test]
fn diff_gives_its_report_as_json() {
    let shader = |controls: &str, body: &str| format!("uniform float {controls};\n{}", glsl(body));
    let folder = Folder::new()
        .with("a.glsl", shader("old, both = 1.", "o = vec4(0);"))
        .with("b.glsl", shader("spot, both = 2.", "o = vec4(p == vec2(2.5, .5)) * 8. / 255.;"));
    let mut line = folder.run("diff a.glsl b.glsl --size 4x2 --json").exits(1).json();
    assert!(line["source"].take().as_str().unwrap().starts_with("--- a.glsl\n+++ b.glsl\n@@"));
    let wanted = json!({
        "ok": true, "old": "a.glsl", "new": "b.glsl", "same": false, "old_size": [4, 2], "new_size": [4, 2],
        "tolerance": 0, "pixels": 8, "differing_pixels": 1, "greatest_gap": 8, "mean_gap": 1.0, "worst_pixel": [2, 1],
        "source": null, "controls": {"added": ["spot"], "removed": ["old"], "changed": ["both"]},
    });
    assert_eq!(line, wanted);
    assert_eq!(folder.run("diff a.glsl b.glsl --size 4x2 --json --tolerance 8").ok().json()["same"], true);
    let refusal = folder.run("diff a.glsl gone.png --json").exits(2).json();
    assert_eq!(json!([refusal["ok"], refusal["code"]]), json!([false, "INPUT"]));
}
