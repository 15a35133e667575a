//! How diagnostics are drawn.

use crate::support::{FADE, Folder, HOT, Run};

const RANGE: &str = "\
error[RANGE]: the ratio of `mix` ranges over [0, 2], but must stay within [0, 1]
 --> a.tone:3:22
  |
2 |   @uniform heat: float(0, 2, 1);
  |                        ------- `heat` ranges over [0, 2]
3 |   @fragment { color: mix(#000, #f80, heat); }
  |                      ^^^             ---- this ranges over [0, 2]
  |
  = help: that range comes from `heat` in [0, 2]
  = help: this really happens: it is 2 at `heat` = 2
  = help: narrow `heat` to `float(0, 1, 1)`
  = help: or fit it to the range: `heat / 2`
  = help: or cut off the excess: `clamp(heat, 0, 1)`
";

fn drawn(source: &str) -> String {
    Folder::new().with("a.tone", source).run("check a.tone").exits(1).stderr
}

#[test]
fn a_range_error_is_drawn_the_same_however_the_file_was_saved() {
    for source in
        [HOT, &format!("\u{feff}{HOT}"), &HOT.replace('\n', "\r\n"), &HOT.replace('\n', "\r"), HOT.trim()]
    {
        assert_eq!(drawn(source), RANGE, "{source:?}");
    }
}

#[test]
fn a_misspelt_name_is_underlined_after_wide_characters() {
    let expected = "\
error[TYPE]: unknown name `haet`
 --> a.tone:3:47
  |
3 |   @fragment { color: mix(#000, #f80, /* 色é */ haet); }
  |                                                ^^^^
  |
  = help: did you mean `heat`?
";
    assert_eq!(drawn(&HOT.replace("heat);", "/* 色é */ haet);")), expected);
}

#[test]
fn an_empty_file_is_shown_how_to_start() {
    let expected = "\
error[SYNTAX]: expected `@shader`, found the end of the source
 --> a.tone:1:1
  |
1 |
  | ^
  |
  = help: a material is written `@shader #name { … @fragment { color: …; } }`
";
    assert_eq!(drawn(""), expected);
    Folder::new().run("check -").exits(1).says("starts with `@shader`");
}

#[test]
fn pasted_punctuation_is_named() {
    for (typed, name) in [("0,5", "decimal comma"), ("–.5", "long dash"), ("“.5”", "curly quote")] {
        let drawn = drawn(&FADE.replace(".5", typed));
        assert!(drawn.contains(name), "{drawn}");
    }
}

#[test]
fn terminal_commands_in_the_input_are_not_passed_on() {
    let folder = Folder::new().with("a.tone", HOT.replace("heat);", "/* \x1b]0;title\x07 */ heat);"));
    for line in ["check a.tone", "check \x1b]0;title\x07", "render woven --set gap=\x1b]0;title\x07"] {
        let run = Run::of(folder.command(line).env_remove("NO_COLOR").env("CLICOLOR_FORCE", "1")).exits(1);
        assert!(!run.stderr.contains("\x1b]"), "{:?}", run.stderr);
        run.says("\x1b[");
    }
}

#[test]
fn no_color_wins_over_forced_colour() {
    let folder = Folder::new().with("a.tone", HOT);
    assert_eq!(Run::of(folder.command("check a.tone").env("CLICOLOR_FORCE", "1")).stderr, RANGE);
}

#[test]
fn a_source_cut_off_anywhere_is_diagnosed() {
    let source = "\u{feff}// é\r\n@shader #a {\r\n\t@fragment { color: /* 😀 */ #fff; }\r\n}";
    let folder = Folder::new();
    let mut line = "check".to_owned();
    for (end, _) in source.char_indices() {
        folder.write(format!("{end}.tone"), &source[..end]);
        line += &format!(" {end}.tone");
    }
    assert_eq!(folder.run(&line).exits(1).stderr.matches("error[").count(), source.chars().count());
}

#[test]
fn an_endless_loop_is_shown_at_its_line_in_any_pass_or_include() {
    let spin = "float spin(float x) {\n    for (int i = 0; i < 3; i++) x += 1.;\n    while (x > 0.) x += 1.;\n    return x;\n}\n";
    let main = "void mainImage(out vec4 o, vec2 p) { o = vec4(spin(p.x)); }";
    let folder = Folder::new()
        .with("own.glsl", format!("\u{feff}{spin}{main}").replace('\n', "\r\n"))
        .with("lib.glsl", spin)
        .with("buffer.glsl", format!("#include \"lib.glsl\"\n{main}"))
        .with(
            "a.glsl",
            "#iChannel0 \"buffer.glsl\"\nvoid main() { gl_FragColor = texture(iChannel0, vec2(0)); }",
        );
    let underlined = "3 |     while (x > 0.) x += 1.;\n  |     ^^^^^ this loop had not ended";

    let render = |file: &str| folder.run(&format!("render {file} --size 4x4 --max-steps 50")).exits(1);
    render("own.glsl").says("error[BUDGET]: the pixel in column 0").says("own.glsl:3:5").says(underlined);
    render("a.glsl").says("error[BUDGET]: in `buffer.glsl`, the pixel").says("lib.glsl:3:5").says(underlined);

    let line = folder.run("check --json --tile own.glsl").exits(1).json();
    let blamed = &line["diagnostics"][0];
    assert_eq!(format!("{} {}:{}", blamed["code"], blamed["line"], blamed["column"]), "\"BUDGET\" 3:5");
}
