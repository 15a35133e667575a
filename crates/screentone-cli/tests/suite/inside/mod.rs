//! Looking inside a shader: `probe`, `--show`, `profile`, and what `check` says of NaN and undefined results.

mod guide;
mod hazards;
mod probe;
mod profile;
mod show;

use serde_json::Value;

use crate::support::Folder;

/// A folder with `a.glsl`, whose line 1 has `globals` and opens the entry, so that `body` starts on line 2.
fn shader(globals: &str, body: &str) -> Folder {
    Folder::new().with("a.glsl", format!("{globals} void mainImage(out vec4 o, vec2 p) {{\n{body}\n}}\n"))
}

#[track_caller]
fn probe(folder: &Folder, arguments: &str) -> Value {
    folder.run(&format!("probe {arguments} --json")).ok().json()
}

/// Each value as `line name value`.
fn values(probe: &Value) -> Vec<String> {
    let describe =
        |value: &Value| format!("{} {} {}", value["line"], value["name"].as_str().unwrap(), value["value"]);
    probe["values"].as_array().unwrap().iter().map(describe).collect()
}

/// A buffer that adds 1/16 in each frame, and a picture of half of it.
fn feedback(more: &str) -> Folder {
    let buffer = format!(
        "#iChannel0 \"self\"
        void mainImage(out vec4 o, vec2 p) {{
            float before = texelFetch(iChannel0, ivec2(p), 0).r;
            o = vec4(before + .0625);{more}
        }}"
    );
    shader("#iChannel0 \"sum.glsl\"\n", "o = texelFetch(iChannel0, ivec2(p), 0) * .5;")
        .with("sum.glsl", buffer)
}
