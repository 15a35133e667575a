//! Shadertoy's exports and shaders with passes, through each command.

use serde_json::{Value, json};

use crate::support::Folder;

/// Red counts the frames, green those in which A was held, and blue is an image's.
fn toy(title: &str) -> Value {
    let buffer = json!({"channel": 0, "type": "buffer", "id": "4dXGR8"});
    let keys = json!({"channel": 1, "type": "keyboard"});
    let photo = json!({"channel": 1, "type": "texture", "filepath": "/media/a/photo.png"});
    let code =
        |body: &str| format!("void mainImage(out vec4 o, vec2 p) {{ o = texture(iChannel0, p); {body} }}");
    json!({"info": {"id": "abc123", "name": title, "username": "tester"}, "renderpass": [
        {"type": "image", "inputs": [buffer, photo], "code": code("o /= 255.; o.b = texture(iChannel1, p).b;")},
        {"type": "buffer", "inputs": [buffer, keys], "outputs": [{"id": "4dXGR8"}],
         "code": code("o += vec4(1, texelFetch(iChannel1, ivec2(65, 0), 0).x, 0, 0);")},
    ]})
}

fn project() -> Folder {
    let blue = "void main() { gl_FragColor = vec4(0, 0, .2, 1); }";
    let folder = Folder::new().with("toy.json", toy("Counter").to_string()).with("blue.glsl", blue);
    folder.run("render blue.glsl --size 2x2 -o media/photo.png").ok();
    folder
}

#[test]
fn time_and_frames_run_the_earlier_frames_first() {
    let folder = project();
    let pixels = |options: &str| folder.pixels(&format!("toy.json --media media --size 1x1 {options}"));
    assert_eq!(pixels(""), [1, 0, 51, 255]);
    assert_eq!(pixels("--time 0.5"), [31, 0, 51, 255]);
    assert_eq!(pixels("--frames 30..32 --fps 60"), [31, 0, 51, 255, 32, 0, 51, 255]);
    assert_eq!(pixels("--time 0.5 --fps 30"), pixels("--frames 15..16 --fps 30"));
    assert_eq!(pixels("--time 0.5 --key a=0.1..0.2")[1], 6);
    assert_eq!(pixels("--time 0.5 --key 65")[1], 31);
    folder.run("render toy.json --key meta").exits(2).says("a key is a letter");

    // A resumed run draws the frames whose files it skips.
    let run = "render toy.json --media media --size 1x1 -o out/%d.png --skip-existing --frames";
    folder.run(&format!("{run} 1..3")).ok();
    folder.run(&format!("{run} 0..4")).exits(0);
    assert_eq!(crate::support::decode_png(&folder.read("out/3.png")).1[0], 7);
}

#[test]
fn missing_media_are_named() {
    let folder = project();
    folder
        .run("render toy.json --size 8x8")
        .exits(0)
        .says("cannot find `media/a/photo.png`")
        .says("--media DIR");
    assert!(folder.path("toy.png").exists());
    folder.run("render toy.json --media absent").exits(2).says("there is no such folder");
    folder.run("render toy.json --media media -o media/photo.png").exits(1);
}

#[test]
fn import_writes_a_file_a_pass_and_spares_edits() {
    let folder = project();
    let run =
        folder.run("import toy.json -o out").exits(0).says("`media/a/photo.png` is not part of an export");
    assert_eq!(run.text().trim_end().replace('\\', "/"), "out/image.glsl");
    assert_eq!(folder.pixels("out/image.glsl --media media --size 1x1 --time 0.5"), [31, 0, 51, 255]);
    folder.run("diff toy.json out/image.glsl --media media --size 8x8 --time 0.1").exits(0);

    folder.run("import toy.json -o out").exits(0);
    folder.write("out/buffer-a.glsl", "// mine");
    folder.run("import toy.json -o out").exits(1).says("buffer-a.glsl` holds something else");
    assert_eq!(folder.read("out/buffer-a.glsl"), b"// mine");
    folder.run("import toy.json -o out --force").exits(0);
    assert!(folder.read("out/buffer-a.glsl").starts_with(b"// Title: Counter\n// Author: tester\n"));
    folder.run("import blue.glsl").exits(1).says("blue.glsl");
}

#[test]
fn import_takes_along_the_images_that_it_finds() {
    let folder = project();
    folder.run("import toy.json --media media -o named").ok();
    folder.write("media/a/photo.png", folder.read("media/photo.png"));
    folder.run("import toy.json -o beside").ok();
    folder.run("import toy.json -o .").ok();
    for main in ["named/image.glsl", "beside/image.glsl", "image.glsl"] {
        assert_eq!(folder.pixels(&format!("{main} --size 1x1")), [1, 0, 51, 255]);
    }
}

#[cfg(unix)]
#[test]
fn an_export_reads_nothing_outside_its_folder() {
    let folder = project().with("private/secret.glsl", "const float secret = .2;");
    folder.write("private/photo.png", folder.read("media/photo.png"));
    folder.write("private/face.ttf", dejavu::sans::regular());
    folder.write("downloads/near.glsl", "");
    std::os::unix::fs::symlink("../private", folder.path("downloads/link")).unwrap();
    let absolute = folder.path("private/secret.glsl");
    let export = |line: &str| {
        let code = format!("{line}\nvoid mainImage(out vec4 o, vec2 p) {{ o = texture(iChannel0, p); }}");
        folder.write(
            "downloads/toy.json",
            json!({"renderpass": [{"type": "image", "code": code}]}).to_string(),
        );
    };
    for line in [
        "#include \"../private/secret.glsl\"",
        &format!("#include \"{}\"", absolute.display()),
        "#include \"link/secret.glsl\"",
        "#iChannel0 \"file://../private/photo.png\"",
        "// @sdf word \"a\" font=../private/face.ttf",
    ] {
        export(line);
        let bundle = "export downloads/toy.json --to bundle --size 2x2";
        assert_eq!(folder.run(bundle).exits(1).says("files outside `downloads` may not be read").text(), "");
        folder.run(&format!("{bundle} -I private")).exits(0);
        // The link does not go with the files, so only the other paths would still lead outside.
        if !line.contains("link/") {
            folder.run("import downloads/toy.json").exits(1).says("may not read files outside its folder");
        }
    }
    export("#include \"near.glsl\"");
    folder.run("check downloads/toy.json").exits(0);
}

#[test]
fn a_held_key_is_whole_and_leaves_its_neighbour_alone() {
    let keys = json!({"channel": 0, "type": "keyboard", "sampler": {"filter": "linear", "wrap": "repeat"}});
    // This is how the site's shaders usually read it: off the texel's centre.
    let code = "float key(float code, float row) { return texture(iChannel0, vec2(code / 256., row)).x; }\n\
                void mainImage(out vec4 o, vec2 p) { o = vec4(key(65.5, .25), key(66., .25), key(65.5, -.1), 1); }";
    let export = json!({"renderpass": [{"type": "image", "inputs": [keys], "code": code}]});
    let folder = Folder::new().with("toy.json", export.to_string());
    folder.write("plain.glsl", format!("#iChannel0 \"keyboard\"\n{code}"));
    for shader in ["toy.json", "plain.glsl"] {
        assert_eq!(folder.pixels(&format!("{shader} --size 1x1 --time 1 --key a")), [255, 0, 255, 255]);
    }
}

#[test]
fn each_shader_of_a_list_gets_a_folder() {
    let folder =
        Folder::new().with("all.json", json!([toy("../My Toy"), toy("my toy"), toy("")]).to_string());
    let run = folder.run("import all.json").exits(0);
    let written: Vec<String> = run.text().lines().map(|line| line.replace('\\', "/")).collect();
    assert_eq!(written, ["all/my-toy/image.glsl", "all/my-toy-2/image.glsl", "all/abc123/image.glsl"]);
    folder.run("import all.json --pick 2 -o one").exits(0);
    assert!(folder.read("one/image.glsl").starts_with(b"// Title: my toy\n"));
}

#[test]
fn the_other_commands_take_an_export() {
    let folder = project();
    let report = folder.run("check toy.json --media media --json").ok().json();
    assert_eq!((&report["ok"], &report["language"]), (&json!(true), &json!("glsl")));
    folder.run("check toy.json --media media --tile --size 32x32").ok();
    assert!(
        folder.run("bench toy.json --media media --size 8x8 --runs 2 --json").ok().json()["min_ms"].is_f64()
    );
    folder.run("export toy.json --media media --to godot").exits(1).says("buffers");

    let piped = folder
        .run_with_input("render - --media media --size 1x1 -o - --format rgba", folder.read("toy.json"));
    assert_eq!(piped.ok().stdout, [1, 0, 51, 255]);
}
