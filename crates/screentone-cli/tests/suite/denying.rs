//! `--deny-warnings`.

use crate::readers::glsl;
use crate::support::Folder;

fn folder() -> Folder {
    Folder::new()
        .with("unset.glsl", "uniform float level;\n".to_owned() + &glsl("o = vec4(level);"))
        .with("nan.glsl", glsl("o = vec4(sqrt(-p.x));"))
        .with("rows.csv", "id\n1\n")
        .with("old.png", "old")
}

#[test]
fn any_warning_fails_and_keeps_the_old_file() {
    for (line, status) in [
        ("render unset.glsl --size 2x2 -o old.png", 1),
        ("render nan.glsl --size 2x2 -o old.png", 1),
        ("render woven --size 2x2 --fps 9 -o old.png", 1),
        ("render nan.glsl --size 2x2 --each rows.csv", 1),
        ("export unset.glsl --to wgsl -o old.png", 1),
        ("diff unset.glsl unset.glsl --size 2x2 -o old.png", 2),
        ("check unset.glsl", 1),
        ("test unset.glsl --update", 1),
        ("test nan.glsl --update", 1),
    ] {
        let folder = folder();
        folder.run(&format!("{line} --deny-warnings")).exits(status).says("--deny-warnings refuses");
        assert_eq!(folder.read("old.png"), b"old", "{line}");
        assert!(!folder.path("snapshots").exists(), "{line}");
        folder.run(line).exits(0).says("warning");
    }
    folder().run("--deny-warnings render unset.glsl --size 2x2 --set level=1").ok();
}

#[test]
fn json_says_which_file_was_warned_of() {
    let folder = folder();
    let lines = folder.run("check unset.glsl woven --json --deny-warnings").exits(1).json_lines();
    assert_eq!([&lines[0]["ok"], &lines[1]["ok"]], [false, true]);
    assert_eq!(lines[0]["diagnostics"][0]["severity"], "warning");
    assert!(folder.run("check unset.glsl --deny-warnings").text().starts_with("unset.glsl: failed"));
    assert_eq!(folder.run("test unset.glsl --update --json --deny-warnings").exits(1).json()["ok"], false);
}
