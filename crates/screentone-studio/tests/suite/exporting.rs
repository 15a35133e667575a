//! The Export menu's routes.

use std::io::Cursor;

use screentone::{Format, Renderer, Shader};
use screentone_testkit::needs;
use serde_json::{Value, json};

use crate::client::{FADE, GLSL, Studio};

/// The request for a picture of 8×4 pixels, with the revision that the page would have from its last run.
fn order(studio: &Studio, id: &str, source: &str, form: &str) -> Value {
    let revision = &studio.check(id, source).json()["revision"];
    json!({
        "id": id, "source": source, "revision": revision, "values": [], "time": 0, "size": [8, 4],
        "theme": "amber", "images": [], "job": "job", "stem": "art", "form": form, "options": {},
    })
}

/// The name of an export and, for an archive, those of its files.
fn names(studio: &Studio, order: Value) -> String {
    let name = studio.send("POST", "export", order).json()["name"].as_str().unwrap().to_owned();
    let bytes = studio.get("exported?job=job").bytes();
    assert!(!bytes.is_empty());
    if !name.ends_with(".zip") {
        return name;
    }
    let mut archive = zip::ZipArchive::new(Cursor::new(bytes)).unwrap();
    let files: Vec<String> =
        (0..archive.len()).map(|at| archive.by_index(at).unwrap().name().unwrap().to_string()).collect();
    format!("{name}: {}", files.join(", "))
}

#[test]
fn the_menu_lists_each_target_and_the_server_writes_it() {
    if !needs::has("Node.js, to build the web player", screentone_web::element().is_ok()) {
        return;
    }
    let studio = Studio::new(&[]);
    let mut table = String::new();
    for target in studio.get("library").json()["targets"].as_array().unwrap() {
        let form = target["name"].as_str().unwrap();
        let glsl = studio.send("POST", "export", order(&studio, "file:a.glsl", GLSL, form));
        assert_eq!(glsl.status == 200, target["takesGlsl"], "{form}");
        table += &format!("{target}\n  {}\n", names(&studio, order(&studio, "file:a.tone", FADE, form)));
    }
    insta::assert_snapshot!("menu", table);
}

#[test]
fn a_picture_is_the_librarys_and_is_given_once() {
    let studio = Studio::new(&[]);
    let mut order = order(&studio, "file:a.tone", FADE, "png");
    order["values"] = json!([["gain", [0.75]]]);
    assert_eq!(studio.send("POST", "export", order).json(), json!({"name": "art.png", "notices": []}));

    let shader = Shader::compile("a.tone", FADE).unwrap();
    let mut inputs = shader.inputs();
    inputs.set_size(8, 4).unwrap().set("gain", 0.75).unwrap();
    let mut png = Vec::new();
    Renderer::new(&shader).unwrap().write(&inputs, Format::Png, &mut png).unwrap();
    assert_eq!(studio.get("exported?job=job").bytes(), png);
    studio.get("exported?job=job").says(422, "is gone");
}

#[test]
fn numbered_frames_come_in_an_archive() {
    let studio = Studio::new(&[]);
    let mut order = order(&studio, "file:a.glsl", GLSL, "frames");
    order["options"] = json!({"fps": 2, "duration": 1});
    assert_eq!(names(&studio, order), "art.zip: art/0000.png, art/0001.png");
}

#[test]
fn an_order_that_cannot_be_made_says_why() {
    let studio = Studio::new(&[]);
    for (field, value, words) in [
        ("form", "xcf", "no format or target named `xcf`"),
        ("stem", "../art", "cannot hold a slash"),
        ("theme", "plaid", "no theme named `plaid`"),
        ("revision", "0", "has changed on disk"),
    ] {
        let mut order = order(&studio, "file:a.tone", FADE, "png");
        order[field] = value.into();
        studio.send("POST", "export", order).says(422, words);
    }
}
