//! `check`.

use serde_json::json;

use crate::support::{FADE, Folder, HOT};

fn folder() -> Folder {
    Folder::new().with("fade.tone", FADE).with("hot.tone", HOT)
}

#[test]
fn it_shows_budgets_and_controls_and_goes_on_after_a_refusal() {
    let summary = "\
fade.tone: ok (material)
  nodes 7/256, depth 4/16, charge 7/256
  gain  float = 0.5, from 0 to 1 in steps of 0.25
";
    assert_eq!(folder().run("check fade.tone").ok().text(), summary);
    assert_eq!(folder().run("check hot.tone fade.tone").exits(1).says("error[RANGE]").text(), summary);
}

#[test]
fn json_is_one_line_a_file_in_order() {
    let run = folder().run("check --json hot.tone fade.tone").exits(1);
    assert_eq!(run.stderr, "");
    assert_eq!(
        run.json_lines(),
        [
            json!({"file": "hot.tone", "ok": false, "language": "material", "diagnostics": [{
                "file": "hot.tone", "severity": "error", "code": "RANGE",
                "message": "the ratio of `mix` ranges over [0, 2], but must stay within [0, 1]",
                "start": 69, "end": 72, "line": 3, "column": 22,
                "hints": [
                    "that range comes from `heat` in [0, 2]",
            "this really happens: it is 2 at `heat` = 2",
                    "narrow `heat` to `float(0, 1, 1)`",
                    "or fit it to the range: `heat / 2`",
                    "or cut off the excess: `clamp(heat, 0, 1)`",
                ],
            }]}),
            json!({
                "file": "fade.tone", "ok": true, "language": "material", "diagnostics": [],
                "uniforms": [{"name": "gain", "type": "float", "default": 0.5, "min": 0, "max": 1, "step": 0.25}],
                "nodes": 7, "depth": 4, "charge": 7, "operations": 14,
            }),
        ]
    );
}

#[test]
fn json_counts_the_source_as_given() {
    let saved = format!("\u{feff}// 😀\n{HOT}").replace('\n', "\r\n");
    let line = Folder::new().run_with_input("check - --json", saved).exits(1).json();
    let place = ["start", "end", "line", "column"].map(|key| line["diagnostics"][0][key].clone());
    assert_eq!(place, [79, 82, 4, 22]);
    assert_eq!(line["file"], "-");
}

#[test]
fn a_fault_of_the_whole_file_is_a_diagnostic_at_its_start() {
    let lines = Folder::new().run("check --json gone.tone gone").exits(1).json_lines();
    assert_eq!([&lines[0]["language"], &lines[1]["language"]], [&json!("material"), &json!(null)]);
    for line in lines {
        let diagnostic = &line["diagnostics"][0];
        assert_eq!((&line["ok"], &diagnostic["code"]), (&json!(false), &json!("INPUT")));
        assert_eq!(["start", "end", "line", "column"].map(|key| diagnostic[key].clone()), [0, 0, 1, 1]);
    }
}

#[test]
fn a_warning_does_not_fail_the_check() {
    let folder = Folder::new().with("a.tone", FADE.replace("@step gain", "@step gian"));
    folder.run("check a.tone").exits(0).says("warning[TYPE]");
    let line = folder.run("check a.tone --json").ok().json();
    assert_eq!(line["diagnostics"][0]["severity"], "warning");
    assert_eq!(line["uniforms"][0]["step"], 0.01);
}

const TWO_PASSES: &str =
    "#iChannel0 \"sum.glsl\"\nvoid mainImage(out vec4 o, vec2 p) { o = texture(iChannel0, p); }";
const SUM: &str = "void mainImage(out vec4 o, vec2 p) {\n    float total = sqrt(p.x) + floor(iTime);\n    o = vec4(total);\n}";

#[test]
fn the_dump_of_the_ir_has_each_pass_with_its_names_and_lines() {
    let folder = folder().with("a.glsl", TWO_PASSES).with("sum.glsl", SUM);
    let run = folder.run("check --dump ir a.glsl").ok();
    let (buffer, picture) = run.text().split_once("\n// a.glsl draws the picture.\n").unwrap();
    assert!(buffer.starts_with("// sum.glsl draws a buffer.\n"), "{buffer}");
    assert!(buffer.contains("total") && buffer.contains("sum.glsl:2"), "{buffer}");
    assert!(picture.contains("iChannel0") && picture.contains("a.glsl:2"), "{picture}");

    let material = folder.run("check --dump ir hot.tone fade.tone").exits(1).says("error[RANGE]");
    assert!(material.text().contains("gain"), "{}", material.text());
    folder.run("check --dump ir --json a.glsl").exits(2);
}

#[test]
fn the_dump_of_the_tape_shows_the_stage_of_each_step() {
    let run = Folder::new().with("sum.glsl", SUM).run("check --dump tape sum.glsl").ok();
    let (frame, later) = run.text().split_once("\ncolumn").unwrap();
    let (column, _) = later.split_once("\nrow").unwrap();
    assert!(frame.contains("iTime") && !frame.contains("Sqrt"), "{frame}");
    assert!(column.contains("Sqrt"), "{column}");
}

#[test]
fn a_shader_that_a_phone_would_refuse_is_marked() {
    for (head, number, needs_desktop) in
        [("", "2", true), ("", "2.", false), ("#version 330\n", "2", true), ("#version 330\n", "2.", false)]
    {
        let source =
            format!("{head}void mainImage(out vec4 o, vec2 p) {{ float k = {number}; o = vec4(k); }}");
        let folder = Folder::new().with("a.glsl", &source);
        assert_eq!(
            folder.run("check a.glsl").ok().text().contains("needs: desktop GLSL"),
            needs_desktop,
            "{source}"
        );
        assert_eq!(
            folder.run("check a.glsl --json").ok().json()["desktop"] == true,
            needs_desktop,
            "{source}"
        );
    }
}
