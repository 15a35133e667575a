//! A digest of every preset's picture and of all the code that is written for it, so that none changes unnoticed.
//!
//! After a change that is meant to alter them, look at the pictures, and then run the tests with `INSTA_UPDATE=always`.

use screentone::{Inputs, Shader, Target};
use serde_json::Value;
use sha2::{Digest, Sha256};

use crate::support::{draw, sized};

const TARGETS: [Target; 9] = [
    Target::Ir,
    Target::Lowered,
    Target::LoweredWgsl,
    Target::Glsl,
    Target::Wgsl,
    Target::Hlsl,
    Target::Shadertoy,
    Target::Godot,
    Target::Three,
];

fn digest(bytes: impl AsRef<[u8]>) -> String {
    format!("{:.16x}", Sha256::digest(bytes))
}

/// A table with the rows that `rows_of` gives for each preset.
fn table(rows_of: impl Fn(&Inputs) -> Vec<(String, String)>) -> String {
    let mut table = String::new();
    for preset in screentone::presets() {
        let shader = Shader::preset(preset.name()).unwrap();
        for (what, digest) in rows_of(&sized(&shader, 320, 180)) {
            table += &format!("{:14} {what:12} {digest}\n", preset.name());
        }
    }
    table
}

#[test]
fn pictures() {
    let digests = table(|inputs| {
        let at = |seconds: f64| {
            let image = draw(inputs.shader(), inputs.clone().set_time(seconds).unwrap());
            (format!("at {seconds} s"), digest(image.rgba()))
        };
        vec![at(0.0), at(1.5)]
    });
    insta::assert_snapshot!(digests);
}

#[test]
fn emitted_code() {
    let digests = table(|inputs| {
        let exported = |target: Target| {
            let export = inputs.export(target, "shader");
            (format!("{target:?}"), export.map_or("refused".to_owned(), |export| digest(export.text())))
        };
        let mut rows = TARGETS.map(exported).to_vec();
        // The bundle's format may change with its version, so only its code is compared.
        let bundle: Value = serde_json::from_str(inputs.export(Target::Bundle, "").unwrap().text()).unwrap();
        rows.push(("Player".to_owned(), digest(bundle["image"]["fragment"].as_str().unwrap())));
        rows
    });
    insta::assert_snapshot!(digests);
}
