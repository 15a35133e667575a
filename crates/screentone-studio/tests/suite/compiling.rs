//! What the editor is told about a text.

use screentone_testkit::cases::{self, Finding};
use serde_json::{Value, json};

use crate::client::{FADE, GLSL, Studio};

/// The byte at which an offset in UTF-16 units falls.
fn byte_at(source: &str, units: &Value) -> usize {
    let before: Vec<u16> = source.encode_utf16().take(units.as_u64().unwrap() as usize).collect();
    String::from_utf16(&before).unwrap().len()
}

/// The name of each file in `tests/run` ends as a shader's does, which gives the language of its cases.
#[test]
fn a_run_underlines_each_diagnostic_and_plays_what_it_can() {
    let studio = Studio::new(&[]);
    cases::run("tests/run", |case| {
        let id = format!("file:a.{}", case.path.extension().unwrap().display());
        let request = json!({"id": id, "source": case.source, "values": [], "time": 0});
        let run = studio.send("POST", "run", request).json();

        let mut findings = Vec::new();
        if run["playable"].is_object() {
            findings
                .push(Finding::new(format!("plays, with a budget of {} steps", run["playable"]["budget"])));
        }
        for meter in run["meters"].as_array().unwrap() {
            findings.push(Finding::new(format!(
                "meter {}: {} of {}",
                meter["name"], meter["used"], meter["limit"]
            )));
        }
        for diagnostic in run["diagnostics"].as_array().unwrap() {
            let [severity, code, message] =
                ["severity", "code", "message"].map(|key| diagnostic[key].as_str().unwrap());
            let text = format!("{severity} {code}: {message}");
            let span = &diagnostic["span"];
            if span.is_null() {
                findings.push(Finding::new(text));
            } else {
                assert_eq!(diagnostic["tab"], id);
                findings.push(Finding::at(
                    byte_at(case.source, &span["from"])..byte_at(case.source, &span["to"]),
                    text,
                ));
            }
        }
        findings
    });
}

#[test]
fn an_error_in_an_include_is_placed_in_its_tab_and_unsaved_text_wins() {
    // The editor holds the file with neither the byte-order mark nor the carriage return.
    let studio = Studio::new(&[("lib/part.glsl", "\u{feff}// 😀\r\nfloat a = b;")]);
    let source = format!("#include \"lib/part.glsl\"\n{GLSL}");
    let report = studio.check("file:a.glsl", &source).json();
    insta::assert_snapshot!("error_in_an_include", format!("{report:#}"));

    let others = json!([{"id": "file:lib/part.glsl", "source": "float a;"}]);
    let report =
        studio.send("POST", "check", json!({"id": "file:a.glsl", "source": source, "others": others})).json();
    assert_eq!([&report["diagnostics"], &report["includes"]], [&json!([]), &json!(["file:lib/part.glsl"])]);
}

#[test]
fn a_pasted_export_is_put_in_the_folder_once_and_opens_as_tabs() {
    let studio = Studio::new(&[]);
    let passes = json!([{"type": "image", "code": GLSL}, {"type": "common", "code": "// Shared."}]);
    let export = json!({"info": {"id": "abc", "name": "My Toy!"}, "renderpass": passes});
    for _ in 0..2 {
        assert_eq!(studio.send("POST", "shadertoy", export.clone()).json(), "my-toy.json");
    }
    let document = studio.open("file:my-toy.json").json();
    assert_eq!(document["id"], "export:abc:image.glsl:my-toy.json");
    assert_eq!(document["export"]["tabs"], json!(["export:abc:common.glsl:my-toy.json", document["id"]]));
}

#[test]
fn a_material_gives_its_exact_colour_and_reads_a_values_file() {
    let studio = Studio::new(&[]);
    let point =
        json!({"id": "file:a.tone", "source": FADE, "values": [["gain", [0.25]]], "time": 0, "uv": [0.5, 0]});
    assert_eq!(studio.send("POST", "sample", point).json(), json!([0.125, 0.125, 0.125]));

    let read = |json: &str| {
        studio.send("POST", "values", json!({"id": "file:a.tone", "source": FADE, "json": json}))
    };
    assert_eq!(read(r#"{"gain": 0.75}"#).json(), json!([["gain", [0.75]]]));
    read(r#"{"gain": 2}"#).says(422, "`gain` is 2");
}
