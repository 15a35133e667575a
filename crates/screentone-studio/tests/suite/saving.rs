//! Saves and drafts, none of which may lose a text.

use serde_json::{Value, json};

use crate::client::{GLSL, Studio};

fn save(studio: &Studio, source: &str, base: &Value, overwrites: bool) -> Value {
    let request = json!({"id": "file:a.glsl", "source": source, "base": base, "overwrites": overwrites});
    studio.send("PUT", "document", request).json()
}

#[test]
fn a_save_keeps_the_files_line_ends_and_byte_order_mark() {
    let studio = Studio::new(&[("a.glsl", "\u{feff}one\r\ntwo")]);
    let saved = &studio.open("file:a.glsl").json()["saved"];
    assert_eq!(saved["source"], "one\ntwo");
    assert_eq!(save(&studio, "one\nthree\n", &saved["revision"], false)["isWritten"], true);
    assert_eq!(studio.read("a.glsl"), "\u{feff}one\r\nthree\r\n");
}

#[test]
fn a_change_on_disk_stops_a_save_and_is_set_aside_if_it_is_written_over() {
    let studio = Studio::new(&[("a.glsl", "first")]);
    let first = &studio.open("file:a.glsl").json()["saved"];
    studio.write("a.glsl", "theirs");

    let stopped = save(&studio, "mine", &first["revision"], false);
    assert_eq!([&stopped["isWritten"], &stopped["saved"]["source"]], [&json!(false), &json!("theirs")]);
    assert_eq!(studio.read("a.glsl"), "theirs");

    let forced = save(&studio, "mine", &stopped["saved"]["revision"], true);
    assert_eq!(studio.read("a.glsl"), "mine");
    assert_eq!(studio.read(forced["aside"]["file"].as_str().unwrap()), "theirs");
}

#[test]
fn a_draft_that_a_browser_tab_has_not_seen_is_not_lost_to_it() {
    let studio = Studio::new(&[]);
    let keep = |tab: &str, source: Option<&str>| {
        let draft = source.map(|source| json!({"source": source, "base": null}));
        studio.send("PUT", "draft", json!({"id": "file:new.glsl", "draft": draft, "tab": tab})).json()
    };
    assert_eq!(keep("left", Some("one")), Value::Null);
    assert_eq!(keep("left", Some("two")), Value::Null);
    assert_eq!(studio.get("library").json()["files"][0]["name"], "new.glsl", "it has only a draft");

    keep("right", None);
    assert_eq!(studio.open("file:new.glsl").json()["draft"]["source"], "two");
    let aside = keep("right", Some("three"));
    assert_eq!([&aside["source"], &aside["origin"]], ["two", "otherTab"]);

    keep("right", None);
    let discard = format!("kept/aside?id=file:new.glsl&key={}", aside["key"].as_str().unwrap());
    studio.send("DELETE", &discard, Value::Null).bytes();
    assert!(!studio.path(".screentone").exists(), "the store goes with its last file");
}

#[test]
fn saving_elsewhere_copies_what_is_beside_a_shader_and_shares_the_rest() {
    let source = format!("#include \"own.glsl\"\n#include \"../shared.glsl\"\n{GLSL}");
    let studio = Studio::new(&[("art/own.glsl", "own"), ("shared.glsl", ""), ("new/deep/own.glsl", "other")]);
    let save_as = |agreed: &Value| {
        let request =
            json!({"id": "file:art/a.glsl", "source": source, "name": "new/deep/b", "agreed": agreed});
        studio.send("POST", "save-as", request).json()
    };

    let taken = &save_as(&json!([]))["taken"];
    assert_eq!(taken[0]["name"], "new/deep/own.glsl");
    assert!(!studio.path("new/deep/b.glsl").exists());

    assert_eq!(
        save_as(taken),
        json!({"saved": {"id": "file:new/deep/b.glsl", "moved": ["file:art/a.glsl"]}})
    );
    assert_eq!(studio.read("new/deep/b.glsl"), source.replace("../", "../../"));
    assert_eq!(studio.read("new/deep/own.glsl"), "own");
    assert_eq!(studio.open("file:new/deep/own.glsl").json()["kept"]["asides"][0]["source"], "other");
}
