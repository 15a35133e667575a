//! `render` and its options.

use screentone::{Backend, Renderer, Shader};

use crate::support::{FADE, Folder, decode_png};

#[test]
fn the_default_is_a_png_of_1024_named_after_the_shader() {
    let folder = Folder::new();
    assert_eq!(folder.run("render halftone_dots").ok().text(), "");
    let shader = Shader::preset("halftone_dots").unwrap();
    let image = Renderer::new(&shader).unwrap().render(&shader.inputs()).unwrap();
    assert!(decode_png(&folder.read("halftone_dots.png")) == ((1024, 1024), image.into_rgba()));
}

#[test]
fn default_names_fall_in_the_working_folder() {
    let folder = Folder::new().with("art/fade.v2.tone", FADE);
    folder.run("render art/fade.v2.tone --size 2x2").ok();
    folder.run("render woven --size 2x2 --format rgba").ok();
    folder.run_with_input("render - --size 2x2", FADE).ok();
    assert_eq!(folder.names(), ["art", "fade.v2.png", "shader.png", "woven.rgba"]);
}

#[test]
fn the_ending_or_the_option_picks_the_format() {
    let folder = Folder::new().with("fade.tone", FADE);
    // 255 × 0.125^(1/2.2) and 255 × 0.375^(1/2.2)
    let pixels = vec![99, 99, 99, 255, 163, 163, 163, 255];
    for output in ["a.PNG", "b", "c.rgba", "d.bin --format rgba"] {
        folder.run(&format!("render fade.tone --size 2x1 -o {output}")).ok();
    }
    let piped = folder.run("render fade.tone --size 2x1 -o -").ok().stdout;
    for file in [folder.read("a.PNG"), folder.read("b"), piped] {
        assert_eq!(decode_png(&file), ((2, 1), pixels.clone()));
    }
    for raw in [folder.read("c.rgba"), folder.read("d.bin"), folder.pixels("fade.tone --size 2×1")] {
        assert_eq!(raw, pixels);
    }
    folder.run("render fade.tone -o e.bmp").exits(1).says("cannot write a `.bmp` file");
}

#[test]
fn values_come_from_a_file_and_set_wins() {
    let folder = Folder::new()
        .with("fade.tone", FADE)
        .with("none.json", r#"{"gain": 0}"#)
        .with("stale.json", r#"{"gain": 7}"#);
    for (options, red) in [
        ("", 136),
        ("--set gain=1", 186),
        ("--set gain=1 --set gain=0", 0),
        ("--values none.json", 0),
        ("--set gain=1 --values none.json", 186),
        ("--values stale.json --set gain=1", 186),
    ] {
        assert_eq!(folder.pixels(&format!("fade.tone --size 1x1 {options}"))[0], red, "{options}");
    }
}

#[test]
fn time_advances_phase() {
    let folder = Folder::new().with("fade.tone", FADE);
    let woven = |options: &str| folder.pixels(&format!("woven --size 31x17 {options}"));
    assert_ne!(woven("--time 2.5"), woven(""));
    assert_eq!(woven("--time 2.5"), woven("--set phase=2"));
    assert_eq!(woven("--time -2.5 --set phase=3"), woven("--set phase=1"));
    folder.run("render fade.tone --size 1x1 --time 1").exits(0).says("warning: --time changes nothing");
}

#[test]
fn each_back_end_draws_the_same_or_is_refused() {
    let folder = Folder::new();
    let expected = folder.pixels("caustics --size 67x35");
    for backend in [Backend::Auto, Backend::Avx512, Backend::Avx2, Backend::Neon, Backend::Portable] {
        let arguments = format!("caustics --size 67x35 --backend {backend} --threads 3 --timeout 3600");
        if backend.is_available() {
            assert_eq!(folder.pixels(&arguments), expected, "{backend}");
        } else {
            folder.run(&format!("render {arguments}")).exits(1).says("error[BACKEND]");
        }
    }
}

#[test]
fn wrong_usage_exits_with_2() {
    let folder = Folder::new();
    for (line, words) in [
        ("", "Usage:"),
        ("rendr woven", "'render'"),
        ("render", "<SHADER>"),
        ("render woven --sise 2x2", "'--size'"),
        ("render woven --size 20", "such as 1920x1080"),
        ("render woven --size 2.5x2", "such as 1920x1080"),
        ("render woven --set gap", "then `=`"),
        ("render woven --time 1,5", "decimal comma"),
        ("render woven --time –1", "long dash"),
        ("render woven --timeout 0", "above 0"),
        ("render woven --timeout -1", "above 0"),
        ("render woven --threads 0", "--threads"),
        ("render woven --backend sse2", "portable"),
        ("render woven --format bmp", "png"),
        ("check", "<SHADER>"),
        ("eval woven", "--uv"),
        ("eval woven --uv 1", "two numbers"),
        ("export woven", "--to"),
        ("export woven --to svg", "lowered"),
        ("bind scene.json", "BINDINGS"),
        ("bench woven --runs 0", "--runs"),
        ("completions dos", "bash"),
    ] {
        assert_eq!(folder.run(line).exits(2).says(words).text(), "");
    }
    assert!(folder.names().is_empty());
}
