//! `diff`, of shaders and of snapshots.

use screentone_testkit::needs::has_program;

use crate::readers::glsl;
use crate::support::{FADE, Folder, HOT, Run, decode_png};

const GREY: &str = "// @slider level 0 255 100\n// @slider old 0 1 0\nuniform float level, old;\n";
const SPOT: &str = "// @slider level 0 200 100\n// @slider spot 0 99 7\nuniform float level, spot;\n";

fn pair() -> Folder {
    let spotted = glsl("o = vec4(level + (p == vec2(2.5, .5) ? spot : 0.)) / 255.;");
    Folder::new()
        .with("a.glsl", GREY.to_owned() + &glsl("o = vec4(level) / 255.;"))
        .with("b.glsl", SPOT.to_owned() + &spotted)
}

#[test]
fn it_reports_the_source_the_controls_and_the_pictures() {
    let run = pair().run("diff a.glsl b.glsl --size 4x2").exits(1);
    let (source, rest) = run.text().split_once("\n\n").unwrap();
    assert!(
        source.starts_with("--- a.glsl\n+++ b.glsl\n@@ -1,4 +1,4 @@\n-// @slider level 0 255 100\n"),
        "{source}"
    );
    assert_eq!(
        rest,
        "Controls:
  removed  old  float = 0, from 0 to 1 in steps of 0.01
  changed  level  float = 100, from 0 to 200 in steps of 1; was float = 100, from 0 to 255 in steps of 1
  added    spot  float = 7, from 0 to 99 in steps of 1

The pictures differ in 1 of 8 pixels (12.50%).
The greatest gap is 7 of 255, in column 2, row 1 from the top; the mean is 0.875.
"
    );
}

#[test]
fn the_status_follows_the_pictures_alone() {
    let folder = pair();
    for (options, status, words) in [
        ("--tolerance 6", 1, "by more than 6 in 1 of 8"),
        ("--tolerance 7", 0, "within the tolerance of 7"),
        ("--set spot=0 --set old=1 --set level=3", 0, "are the same, at 4x2"),
    ] {
        let run = folder.run(&format!("diff a.glsl b.glsl --size 4x2 {options}")).exits(status);
        assert!(run.text().contains(words) && run.text().starts_with("---"), "{}", run.text());
    }
    let closed = std::io::pipe().unwrap().1;
    Run::of(folder.command("diff a.glsl b.glsl --size 4x2").stdout(closed)).exits(1);
    folder.run("diff woven rings").exits(1);
}

#[test]
fn patch_takes_the_diff_and_how_a_file_was_saved_is_no_change() {
    let changed = FADE.replace("  // @step gain .25\n", "").replace("#fff,", "\t#f00,");
    let saved = format!("\u{feff}{}", FADE.trim_end().replace('\n', "\r\n"));
    let folder = Folder::new().with("a.tone", FADE).with("b.tone", &changed).with("c.tone", saved);
    assert_eq!(
        folder.run("diff a.tone c.tone --size 9x9").ok().text(),
        "The pictures are the same, at 9x9.\n"
    );
    folder.write("changes", folder.run_with_input("diff a.tone - --size 9x9", &changed).exits(1).stdout);
    if has_program("patch") {
        folder.tool("patch", &["a.tone", "changes"]).exits(0);
        assert_eq!(folder.read("a.tone"), changed.as_bytes());
    }
}

#[test]
fn colour_is_ours_alone_and_only_where_it_is_wanted() {
    let folder = Folder::new().with("a.tone", FADE).with("b.tone", FADE.replace("@step gain .25", "\x1b[2J"));
    assert!(!folder.run("diff a.tone b.tone").exits(0).text().contains('\x1b'));
    let run = Run::of(folder.command("diff a.tone b.tone").env_remove("NO_COLOR").env("CLICOLOR_FORCE", "1"))
        .exits(0);
    assert!(
        run.text().contains("\x1b[31m-  // @step gain .25\x1b[0m\n\x1b[32m+  // \u{fffd}[2J\x1b[0m\n"),
        "{:?}",
        run.text()
    );
}

#[test]
fn a_snapshot_gives_the_size_and_the_alpha() {
    let folder = pair();
    for options in ["--size 4x2", "--size 4x2 --alpha", "--size 2x1 --scale 2"] {
        folder.run(&format!("render b.glsl {options} --set level=50 -o b.PNG")).ok();
        let scale = if options.contains("scale") { "--scale 2" } else { "" };
        assert_eq!(
            folder.run(&format!("diff b.PNG b.glsl --set level=50 {scale}")).ok().text(),
            "The pictures are the same, at 4x2.\n"
        );
        folder.run(&format!("diff b.glsl b.PNG {scale}")).exits(1);
    }
    folder.run("render b.glsl --size 2x4 --depth 16 --set level=50 -o tall.png").ok();
    folder.run("diff tall.png b.glsl --set level=50").ok();
    assert!(
        folder.run("diff tall.png b.PNG --tolerance 255 -o both.png").exits(1).text().contains("2x4 and 4x2")
    );
    assert_eq!(decode_png(&folder.read("both.png")).0, (12, 4));
}

#[test]
fn the_sheet_has_old_difference_and_new() {
    let folder = pair();
    for (tolerance, status, shade) in [(0, 1, [255, 7, 0, 255]), (7, 0, [24, 56, 128, 255])] {
        folder
            .run(&format!("diff a.glsl b.glsl --size 4x1 --tolerance {tolerance} -o out/sheet.png"))
            .exits(status);
        let middle = [[0, 0, 0, 255], [0, 0, 0, 255], shade, [0, 0, 0, 255]].concat();
        let wanted =
            [folder.pixels("a.glsl --size 4x1"), middle, folder.pixels("b.glsl --size 4x1")].concat();
        assert_eq!(decode_png(&folder.read("out/sheet.png")), ((12, 1), wanted));
    }
}

#[test]
fn trouble_is_never_mistaken_for_a_difference() {
    let folder =
        pair().with("hot.tone", HOT).with("bad.png", "no").with("long.glsl", glsl("for (;;) o += 1.;"));
    folder.run("render woven --size 2x2 -o kept.png").ok();
    for (line, words) in [
        ("a.glsl hot.tone", "error[RANGE]"),
        ("gone.png a.glsl", "cannot read `gone.png`"),
        ("bad.png a.glsl", "is not a PNG"),
        ("a.glsl long.glsl", "loop iterations"),
        ("a.glsl b.glsl --set levl=1", "did you mean `level`?"),
        ("a.glsl b.glsl --set level=255", "must be within [0, 200]"),
        ("a.glsl b.glsl --tolerance 256", "0..=255"),
        ("a.glsl b.glsl -o -", "goes to a .png file"),
        ("kept.png woven -o kept.png", "is an input of this command"),
        ("- -", "only one side"),
    ] {
        assert_eq!(folder.run(&format!("diff {line}")).exits(2).says(words).text(), "");
    }
}
