//! `--backend gpu`.

use screentone::Backend;
use screentone_testkit::needs;

use crate::support::{FADE, Folder, Run, keys};

fn can_run() -> bool {
    needs::has("a GPU", Backend::Gpu.is_available())
}

#[test]
fn stills_films_and_prints_are_close_to_the_cpu() {
    if !can_run() {
        return;
    }
    let trail = "#iChannel0 \"self\"\nvoid mainImage(out vec4 o, vec2 p) {
        o = texelFetch(iChannel0, ivec2(p), 0) * .8 + vec4(p / 200., iTime, 1); }";
    let folder = Folder::new().with("fade.tone", FADE).with("trail.glsl", trail);
    for arguments in [
        "fade.tone --size 300x200 --scale 6",
        "trail.glsl --size 40x30 --duration .2 --samples 2 --threads 1",
    ] {
        let [cpu, gpu] =
            ["auto", "gpu"].map(|backend| folder.pixels(&format!("{arguments} --backend {backend}")));
        assert!(
            cpu.len() == gpu.len() && cpu.iter().zip(&gpu).all(|(a, b)| a.abs_diff(*b) <= 1),
            "{arguments}"
        );
    }
}

#[test]
fn the_benchmark_names_the_adapter() {
    if !can_run() {
        return;
    }
    let folder = Folder::new();
    let line = "bench woven --size 64x48 --runs 2 --backend gpu";
    let report = folder.run(&format!("{line} --json")).ok().json();
    assert_eq!(keys(&report), ["backend", "compile_ms", "min_ms", "median_ms", "adapter"]);
    assert_eq!(report["backend"], "gpu");
    assert!(folder.run(line).ok().text().contains(report["adapter"].as_str().unwrap()));
}

#[test]
fn no_adapter_is_an_error_and_writes_nothing() {
    let folder = Folder::new();
    // A graphics interface that this build does not use.
    let run = Run::of(folder.command("render woven --backend gpu").env("WGPU_BACKEND", "gl"));
    run.exits(1).says("error[BACKEND]").says("no GPU was found").says("`auto`");
    assert_eq!(folder.names(), [""; 0]);
}
