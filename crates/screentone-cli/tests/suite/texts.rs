//! Each command that takes values, given a text.

use crate::support::{Folder, has_player};

fn source(text: &str) -> String {
    format!(
        "// @sdf title \"{text}\" 4 box=128x32\nuniform sampler2D title;
         void mainImage(out vec4 o, vec2 p) {{ o = texture(title, p / iResolution.xy).aaaa; }}\n"
    )
}

fn folder() -> Folder {
    let folder = Folder::new().with("a.glsl", source("default")).with("b.glsl", source("1..2"));
    folder.with("v.json", r#"{"title": "1..2"}"#)
}

#[test]
fn render_diff_bench_and_atlas_take_a_text() {
    let folder = folder();
    let written = folder.pixels("b.glsl --size 128x32");
    assert!(folder.pixels("a.glsl --size 128x32") != written);
    folder.run("atlas b.glsl title -o written.png").ok();
    folder.run("render b.glsl --size 128x32 -o b.png").ok();
    for values in ["--set title=1..2", "--values v.json"] {
        assert!(folder.pixels(&format!("a.glsl --size 128x32 {values}")) == written);
        folder.run(&format!("diff a.glsl b.png {values}")).ok();
        folder.run(&format!("bench a.glsl --size 8x8 --runs 1 {values}")).ok();
        assert_eq!(folder.run(&format!("atlas a.glsl title {values}")).ok().json()["lines"], 1);
        assert!(folder.read("title.png") == folder.read("written.png"));
    }
    assert!(folder.pixels("a.glsl --size 8x8 --set title=").chunks(4).all(|pixel| pixel == [0, 0, 0, 255]));
}

#[test]
fn check_lists_the_texts_and_warns_of_the_one_that_is_set() {
    let folder = folder();
    assert!(folder.run("check a.glsl").ok().text().contains("  title  text = \"default\"\n"));
    let line = folder.run("check a.glsl --json --set title=\u{10fffd}").ok().json();
    assert_eq!(line["texts"], serde_json::json!([{"name": "title", "default": "default"}]));
    assert!(line["diagnostics"][0]["message"].as_str().unwrap().contains("U+10FFFD"));
}

#[test]
fn a_bundle_and_a_page_show_the_text_that_was_set() {
    if !has_player() {
        return;
    }
    let folder = folder();
    let image = |arguments: &str| {
        folder.run(&format!("export {arguments} --to bundle -o out/x.json --force")).ok();
        let bundle: serde_json::Value = serde_json::from_slice(&folder.read("out/x.json")).unwrap();
        bundle["images"][0]["file"].as_str().unwrap().to_owned()
    };
    let written = image("b.glsl");
    assert!(image("a.glsl --set title=1..2") == written && image("a.glsl") != written);
    assert!(folder.run("export a.glsl --to html --set title=1..2").ok().text().contains(&written));

    folder.write("page.md", "```shader file=a.glsl set=title=1..2\n```\n");
    folder.run("page page.md -o site").ok();
    let mut files = std::fs::read_dir(folder.path("site")).unwrap().map(|entry| entry.unwrap().path());
    assert!(files.any(|file| std::fs::read_to_string(file).is_ok_and(|text| text.contains(&written))));
}
