//! Finding and reading a shader.

use crate::support::{FADE, Folder, Run};

#[test]
fn a_file_wins_over_a_preset_but_a_folder_does_not() {
    let folder = Folder::new().with("woven", FADE).with("fade.tone", FADE).with("caustics/notes", "");
    assert_eq!(folder.pixels("woven --size 5x5"), folder.pixels("fade.tone --size 5x5"));
    assert_eq!(folder.pixels("caustics --size 5x5"), Folder::new().pixels("caustics --size 5x5"));
}

#[test]
fn a_file_draws_the_same_however_it_was_saved_or_given() {
    let folder = Folder::new().with("fade.tone", FADE);
    let expected = folder.pixels("fade.tone --size 5x3");
    for source in [
        format!("\u{feff}{FADE}"),
        FADE.replace('\n', "\r\n"),
        FADE.replace("  ", "\t"),
        FADE.trim_end().to_owned(),
        format!("// «Dégradé» — 渐变 😀\n{FADE}"),
    ] {
        for name in ["SAVED.TONE", "saved.txt"] {
            folder.write(name, &source);
            assert_eq!(folder.pixels(&format!("{name} --size 5x3")), expected, "{source:?}");
        }
        assert_eq!(
            folder.run_with_input("render - --size 5x3 -o - --format rgba", &source).ok().stdout,
            expected
        );
        assert_eq!(folder.run("check SAVED.TONE --json").ok().json()["uniforms"][0]["step"], 0.25);
    }
}

#[test]
fn paths_may_hold_spaces_and_accents() {
    let shader = "mes œuvres/dégradé 1.tone";
    let values = "mes œuvres/réglages 色.json";
    let folder = Folder::new().with(shader, FADE).with(values, r#"{"gain": 1}"#);
    Run::of(folder.command("render --size 1x1").args([
        shader,
        "--values",
        values,
        "-o",
        "à voir/été 2.rgba",
    ]))
    .ok();
    assert_eq!(folder.read("à voir/été 2.rgba"), [186, 186, 186, 255]);
    Run::of(folder.command("render --size 1x1").arg(shader)).ok();
    assert!(folder.path("dégradé 1.png").is_file());
    assert_eq!(Run::of(folder.command("check --json").arg(shader)).ok().json()["file"], shader);
}

#[cfg(target_os = "linux")]
#[test]
fn a_path_need_not_be_utf8() {
    use std::os::unix::ffi::OsStrExt;
    let [shader, picture] = [&b"caf\xe9.tone"[..], b"caf\xe9.png"].map(std::ffi::OsStr::from_bytes);
    let folder = Folder::new().with(shader, FADE);
    Run::of(folder.command("render --size 1x1").arg(shader)).ok();
    assert!(folder.path(picture).is_file());
}

#[test]
fn text_that_is_not_utf8_is_refused() {
    let utf16: Vec<u8> = format!("\u{feff}{FADE}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    for (bytes, offset) in [(utf16, 0), ([b"// caf\xe9\n", FADE.as_bytes()].concat(), 6)] {
        let folder = Folder::new().with("a", &bytes);
        let message = format!("is not UTF-8 text (at byte {offset}); save it as UTF-8");
        for line in ["check a", "render a", "render woven --values a", "bind a a"] {
            folder.run(line).exits(1).says(&format!("`a` {message}"));
        }
        folder.run_with_input("check -", bytes).exits(1).says(&message);
    }
}

#[test]
fn files_past_a_limit_are_refused() {
    let folder = Folder::new().with("long.tone", FADE.to_owned() + &" ".repeat(65_536));
    folder.run("check long.tone").exits(1).says("error[BUDGET]");
    std::fs::File::create(folder.path("huge.json")).unwrap().set_len((64 << 20) + 1).unwrap();
    for line in ["check huge.json", "render woven --values huge.json", "bind huge.json huge.json"] {
        folder.run(line).exits(1).says("error[BUDGET]: `huge.json` is larger than the limit of 64 MiB");
    }
    folder.write("deep.json", "[".repeat(100_000));
    folder.run("check deep.json").exits(1).says("`deep.json` is not valid JSON");
}
