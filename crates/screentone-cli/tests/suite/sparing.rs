//! No command destroys a file: not an input, not a read-only one, and not someone's work in an output folder.

use std::fs;

use serde_json::json;

use crate::readers::has_ffmpeg;
use crate::support::{FADE, Folder, Run, has_player};

const COPY: &str = "void mainImage(out vec4 o, vec2 p) { o = texture(iChannel0, p); }";

fn flat(red: f32) -> String {
    format!("void mainImage(out vec4 o, vec2 p) {{ o = vec4({red:?}, 0, 0, 1); }}")
}

/// A shader that reads one file of each kind.
fn project() -> Folder {
    let source = "#include \"lib.glsl\"\n#iChannel0 \"file://wired.png\"\n// @sdf word \"a\" font=face.png\n\
                  uniform sampler2D word;\n\
                  void mainImage(out vec4 o, vec2 p) { o = texture(iChannel0, p) + texture(iChannel1, p) + texture(word, p); }";
    let folder = Folder::new().with("in.glsl", source).with("lib.glsl", "").with("values.png", "{}");
    folder.write("face.png", dejavu::sans::regular());
    folder.run("render woven --size 2x2 -o wired.png").ok();
    folder.run("render woven --size 3x3 -o bound.png").ok();
    folder
}

#[test]
fn every_input_is_known_however_its_path_is_spelled() {
    let folder = project();
    let inputs = ["in.glsl", "lib.glsl", "wired.png", "bound.png", "face.png", "values.png"];
    let before = inputs.map(|name| folder.read(name));
    for input in inputs {
        let hard = format!("hard-{input}");
        let soft = format!("soft-{input}");
        fs::hard_link(folder.path(input), folder.path(&hard)).unwrap();
        // Windows lets few users make a symbolic link.
        #[cfg(unix)]
        std::os::unix::fs::symlink(format!("new/../{input}"), folder.path(&soft)).unwrap();
        let spellings = [input.to_owned(), format!("new/../{input}"), hard];
        for output in spellings.into_iter().chain(cfg!(unix).then_some(soft)) {
            let mut lines = vec!["render in.glsl --format png --size 2x2", "export in.glsl --to wgsl"];
            if input.ends_with(".png") {
                lines.push("diff in.glsl in.glsl --size 2x2");
            }
            for line in lines {
                let run = folder
                    .run(&format!("{line} --texture iChannel1=bound.png --values values.png -o {output}"));
                run.exits(if line.starts_with("diff") { 2 } else { 1 }).says("is an input of this command");
            }
        }
    }
    folder.run("atlas in.glsl word -o new/../face.png").exits(1).says("is an input of this command");
    assert!(inputs.map(|name| folder.read(name)) == before);
    assert!(!folder.path("new").exists());
}

#[test]
fn a_file_behind_a_standard_stream_is_not_replaced() {
    let folder = Folder::new().with("fade", FADE).with("log", "so far\n");
    let source = fs::File::open(folder.path("fade")).unwrap();
    Run::of(folder.command("export - --to ir -o fade").stdin(source))
        .exits(1)
        .says("is an input of this command");
    assert_eq!(folder.read("fade"), FADE.as_bytes());

    let log = fs::File::options().append(true).open(folder.path("log")).unwrap();
    Run::of(folder.command("export fade --to ir -o /dev/stdout").stdout(log)).ok();
    assert!(folder.read("log").starts_with(b"so far\n{"));
}

#[test]
fn a_read_only_file_is_left() {
    let folder = Folder::new().with("old.png", "old");
    let mut permissions = fs::metadata(folder.path("old.png")).unwrap().permissions();
    permissions.set_readonly(true);
    fs::set_permissions(folder.path("old.png"), permissions).unwrap();
    for line in ["render woven --size 2x2", "export woven --to glsl"] {
        folder.run(&format!("{line} -o old.png")).exits(1).says("`old.png`: it is read-only");
    }
    assert_eq!(folder.read("old.png"), b"old");
    assert_eq!(folder.names(), ["old.png"]);
}

#[test]
fn a_bundle_replaces_only_its_own_files() {
    if !has_player() {
        return;
    }
    let folder = Folder::new().with("a.glsl", flat(0.1)).with("other/a.glsl", flat(0.2));
    let export = |arguments: &str| folder.run(&format!("export {arguments} --to bundle --size 4x4"));

    folder.write("a.json", "{\"gain\": 1}");
    export("a.glsl -o .").exits(1).says("a.json` holds something else").says("--force");
    assert_eq!(folder.read("a.json"), b"{\"gain\": 1}");
    assert_eq!(folder.names(), ["a.glsl", "a.json", "other"]);

    export("a.glsl -o site").ok();
    let first = folder.read("site/a.json");
    folder.write("a.glsl", flat(0.3));
    export("./a.glsl -o site").ok();
    let second = folder.read("site/a.json");
    assert!(first != second);

    export("other/a.glsl -o site").exits(1).says("was made from another source");
    assert!(folder.read("site/a.json") == second);
    // The player's script is shared.
    export("other/a.glsl -o site/b.json").ok();

    folder.write("site/a.poster.png", "retouched");
    export("a.glsl -o site").exits(1).says("a.poster.png` has been changed since it was written");
    export("other/a.glsl -o site --force").ok();
    assert!(folder.read("site/a.json") != second);
}

#[test]
fn a_project_that_is_moved_whole_still_owns_its_output() {
    if !has_player() {
        return;
    }
    let folder = Folder::new().with("old/a.glsl", flat(0.1));
    folder.run("export old/a.glsl --to bundle --size 4x4 -o old/site").ok();
    fs::rename(folder.path("old"), folder.path("new")).unwrap();
    folder.write("new/a.glsl", flat(0.9));
    folder.run("export new/a.glsl --to bundle --size 4x4 -o new/site").ok();
}

#[test]
fn force_never_replaces_an_input() {
    if !has_player() {
        return;
    }
    let toy = json!({"renderpass": [{"type": "image", "code": flat(0.1)}]}).to_string();
    let folder = Folder::new().with("toy.json", &toy);
    folder.run("export toy.json --to bundle --size 4x4 -o . --force").exits(1).says("is an input");
    assert_eq!(folder.read("toy.json"), toy.as_bytes());
}

#[test]
fn the_images_beside_engine_code_spare_others() {
    let folder = Folder::new().with("a.glsl", COPY).with("out-iChannel0.png", "mine");
    let line = "export a.glsl --texture iChannel0=photo.png --to three -o out.js";
    folder.run("render woven --size 2x2 -o photo.png").ok();
    folder.run(line).exits(1).says("`out-iChannel0.png` holds something else");
    assert_eq!(folder.read("out-iChannel0.png"), b"mine");
    folder.run(&format!("{line} --force")).ok();
    folder.run("render woven --size 3x3 -o photo.png").ok();
    folder.run(line).ok();
}

#[test]
fn exports_that_share_a_folder_may_run_at_once() {
    if !has_player() {
        return;
    }
    let folder = Folder::new();
    for red in [0.1, 0.9] {
        let start = |number| {
            folder.write(format!("{number}.glsl"), flat(red));
            folder.command(&format!("export {number}.glsl --to bundle --size 4x4 -o site")).spawn().unwrap()
        };
        let children: Vec<_> = (0..4).map(start).collect();
        for child in children {
            Run::ended("export", child.wait_with_output().unwrap()).ok();
        }
    }
}

#[test]
fn a_resumed_film_refuses_frames_of_another_size() {
    for ending in ["png", "jpg", "webp", "exr", "rgba"] {
        let folder = Folder::new();
        let render =
            |options: &str| folder.run(&format!("render woven {options} --skip-existing -o %d.{ending}"));
        render("--size 4x4 --frames 0..2").ok();
        render("--size 6x4 --frames 0..4").exits(1).says("and this film is 6x4");
        render("--size 6x4 --frames 2..4").exits(1).says("and this film is 6x4");
        assert_eq!(folder.names().len(), 2);
        render("--size 4x4 --frames 0..4").ok();
        assert_eq!(folder.names().len(), 4);
    }
}

#[test]
fn a_pattern_for_frames_is_never_taken_as_a_name() {
    let folder = Folder::new();
    folder.run("render woven --size 2x2 --frames 9..11 -o %4d.png").ok();
    for name in ["a####.png", "%04i.png", "%-4d.png", "%.4d.png", "%04dx.png", "a.$F4.png"] {
        folder
            .run(&format!("render woven --size 2x2 --frames 0..2 -o {name}"))
            .exits(1)
            .says("write one as `%04d`");
    }
    assert_eq!(folder.names(), ["0009.png", "0010.png"]);
}

/// The limit on a file's size stands in for a full disk. It does not apply to the pipe that takes the output.
#[cfg(target_os = "linux")]
#[test]
fn a_full_temporary_folder_is_named() {
    let folder = Folder::new().with("tmp/keep", "");
    let limited = |arguments: &str| {
        let mut command = std::process::Command::new("sh");
        let line = format!("ulimit -f 2 && exec \"$0\" render caustics --size 256x256 {arguments}");
        command.args(["-c", &line, env!("CARGO_BIN_EXE_screentone")]);
        Run::of(command.current_dir(folder.path("")).env("TMPDIR", folder.path("tmp")).env("NO_COLOR", "1"))
    };
    let mut outputs = vec!["--format exr -o -", "-o a.exr"];
    if has_ffmpeg() {
        outputs.extend(["--duration 1 -o a.mp4", "--duration 1 -o a.webm"]);
    }
    for arguments in outputs {
        let run = limited(arguments).exits(1).says("the temporary folder");
        assert!(!run.stderr.contains("cannot write"), "{}", run.stderr);
    }
    limited("-o a.png").exits(1).says("cannot write `a.png`");
    assert_eq!(folder.names(), ["tmp"]);
    assert_eq!(fs::read_dir(folder.path("tmp")).unwrap().count(), 1);
}
