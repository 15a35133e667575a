//! Passes, their order and their wiring.

use screentone_ir::{Filter, Source, Wrap};
use screentone_load::hosts::shadertoy::read_exports;
use screentone_load::{Outline, Project};
use serde_json::{Value, json};

use crate::{load, shader, try_load};

fn names(outline: &Outline) -> Vec<&str> {
    outline.sources.iter().map(|source| source.name.as_str()).collect()
}

/// What each sampler of each pass reads, and how.
fn wiring(project: &Project) -> Vec<(String, String, Filter, Wrap)> {
    let mut wires = Vec::new();
    for (pass, compiled) in project.passes.iter().zip(project.pipeline.passes()) {
        for (sampler, channel) in pass.samplers.iter().zip(&compiled.channels) {
            let channel = channel.as_ref().unwrap();
            let source = match &channel.source {
                Source::Texture(texture) => format!("{:?} {:?}", texture.shape(), texture.size()),
                other => format!("{other:?}"),
            };
            wires.push((sampler.name.clone(), source, channel.filter, channel.wrap));
        }
    }
    wires
}

fn export(common: &str) -> Value {
    let buffer = |channel, id, filter| json!({"channel": channel, "type": "buffer", "id": id, "sampler": {"filter": filter}});
    let photo = json!({"channel": 2, "type": "texture", "filepath": "/a.png", "sampler": {"wrap": "repeat"}});
    let code = shader("", "GAIN * texture(iChannel0, p)");
    json!({"renderpass": [
        {"type": "image", "code": code, "inputs": [buffer(0, 257, "mipmap"), buffer(1, 258, "linear"), photo]},
        {"type": "buffer", "outputs": [{"id": 258}], "code": code, "inputs": [buffer(0, 257, "nearest")]},
        {"type": "buffer", "outputs": [{"id": 257}], "code": code, "inputs": [{"channel": 0, "type": "keyboard"}]},
        {"type": "common", "code": common},
    ]})
}

#[test]
fn an_export_is_wired_as_its_json_says_and_as_its_imported_files_are() {
    let json = export("#define GAIN 2.");
    let project = load(&[("toy.json", &json.to_string())]);
    let wire =
        |sampler: &str, source: &str, filter, wrap| (sampler.to_owned(), source.to_owned(), filter, wrap);
    let expected = [
        wire("iChannel0", "Buffer(1)", Filter::NEAREST, Wrap::Clamp),
        wire("iChannel0", "Keyboard", Filter::NEAREST, Wrap::Clamp),
        wire("iChannel0", "Buffer(1)", Filter::MIPMAP, Wrap::Clamp),
        wire("iChannel1", "Buffer(0)", Filter::LINEAR, Wrap::Clamp),
        wire("iChannel2", "Flat [3, 2, 1]", Filter::LINEAR, Wrap::Repeat),
    ];
    assert_eq!(wiring(&project), expected);
    assert_eq!(
        names(&project.outline),
        ["Common", "Buffer B", "Buffer A", "Image"].map(|tab| format!("toy.json#{tab}"))
    );

    let exports = read_exports("toy.json", &json, None).unwrap();
    let files: Vec<_> = exports[0].files().collect();
    let image_first: Vec<_> = files.iter().rev().map(|(name, text)| (*name, text.as_str())).collect();
    assert_eq!(wiring(&load(&image_first)), expected);
}

#[test]
fn an_error_in_common_is_at_its_own_line() {
    let error =
        try_load(&[("toy.json", &export("#define GAIN 2.\n\nfloat a = b;").to_string())]).err().unwrap();
    let diagnostic = &error.diagnostics()[0];
    assert_eq!((diagnostic.file(), diagnostic.line(), diagnostic.column()), ("toy.json#Common", 3, 11));
}

#[test]
fn a_load_that_fails_still_tells_its_texts() {
    let lines =
        "#iChannel0 \"b.glsl\"\n#iChannel1 \"a.glsl\"\n#iChannel2 \"gone.glsl\"\n#include \"common.glsl\"";
    // The second cannot even be split into lines of code.
    for main in [shader(lines, "missing"), format!("{lines}\n/* open")] {
        let texts = [("main.glsl", main.as_str()), ("a.glsl", ""), ("b.glsl", ""), ("common.glsl", "")];
        let error = try_load(&texts).err().unwrap();
        assert_eq!(error.outline().passes, ["a.glsl", "b.glsl", "main.glsl"]);
        assert_eq!(names(error.outline()), ["main.glsl", "common.glsl", "a.glsl", "b.glsl"]);
    }
}
