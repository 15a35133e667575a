//! `render` of a scene.

use serde_json::{Value, json};

use crate::support::{Folder, decode_png};

const BLOCKS: &str = include_str!("../../../../docs/shaders/blocks.json");
const BINDING_CASES: &str = include_str!("../../../screentone-scene/tests/data/bindings.jsonl");
const BOUND: &str = "blocks.json --bindings paint.json --size 48x27";

/// The manual's scene, with a material that moves on its floor.
fn folder() -> Folder {
    let folder = Folder::new().with("blocks.json", BLOCKS);
    let ir = folder.run("export halftone_dots --to ir -o -").ok().json();
    let bindings = json!({
        "format": "barocss-gpu-engine-uv-repeating-material-bindings", "version": 0, "sceneId": "blocks",
        "bindings": [{ "materialId": "floor", "material": ir, "uniforms": { "density": 4 } }],
    });
    folder.with("paint.json", bindings.to_string())
}

#[test]
fn a_scene_is_drawn_with_or_without_bindings() {
    let folder = folder();
    folder.run(&format!("render {BOUND}")).ok();
    let bound = folder.pixels(BOUND);
    assert_eq!(decode_png(&folder.read("blocks.png")), ((48, 27), bound.clone()));
    let unlit = folder.pixels("blocks.json --size 48x27");
    assert_ne!(unlit, bound);
    let saved_on_windows = format!("\u{feff}{}", BLOCKS.replace('\n', "\r\n"));
    let piped = folder.run_with_input("render - --size 48x27 -o - --format rgba", saved_on_windows);
    assert_eq!(piped.ok().stdout, unlit);
}

#[test]
fn a_film_of_a_scene_has_the_stills_of_its_times() {
    let folder = folder();
    folder.run(&format!("render {BOUND} --duration 1 --fps 2 -o frames/%d.png")).ok();
    let later = folder.pixels(&format!("{BOUND} --time 0.5"));
    assert_eq!(decode_png(&folder.read("frames/1.png")).1, later);
    assert_ne!(folder.pixels(BOUND), later);
    assert_eq!(folder.pixels(&format!("{BOUND} --loop --fps 1")).len(), 8 * later.len());
    folder.run(&format!("render {BOUND} --loop --fps 1 -o loop.gif")).ok();
    assert!(folder.read("loop.gif").starts_with(b"GIF89a"));
    folder.run("render blocks.json --size 8x8 --time 1").exits(0).says("the same at every time");
}

#[test]
fn a_bad_scene_gets_the_error_that_bind_gives() {
    let folder = Folder::new();
    let mut refused = 0;
    for line in BINDING_CASES.lines() {
        let case: Value = serde_json::from_str(line).unwrap();
        folder.write("scene.json", case["scene"].to_string());
        folder.write("bindings.json", case["bindings"].to_string());
        let answer = folder.run("bind scene.json bindings.json").json();
        let run = folder.run("render scene.json --bindings bindings.json --size 8x8");
        match answer["code"].as_str() {
            Some(code) => {
                run.exits(1).says(&format!("[{code}]")).says(answer["message"].as_str().unwrap());
                refused += 1;
            }
            None => drop(run.ok()),
        }
    }
    assert!(refused > 10);
}

#[test]
fn what_cannot_apply_to_a_scene_is_refused() {
    let folder = folder();
    for option in
        ["--set density=3", "--each rows.csv", "--show a@1", "-i a.png", "--map a", "--key a", "-D A"]
    {
        let name = option.split(' ').next().unwrap();
        folder.run(&format!("render {BOUND} {option}")).exits(1).says(&format!("{name} is for a shader"));
    }
    folder.run(&format!("render {BOUND} --backend gpu")).exits(1).says("is a scene");
    folder.run(&format!("render {BOUND} --format png -o paint.json")).exits(1).says("is an input");
    folder.run("render woven --bindings paint.json").exits(1).says("only a scene takes bindings");
    folder.run("check blocks.json").exits(1).says("`screentone render` draws it");
    assert_eq!(folder.names(), ["blocks.json", "paint.json"]);
}
