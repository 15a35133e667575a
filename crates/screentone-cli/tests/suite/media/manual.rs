//! The manual's commands for clips and sound, run as they are printed.

use std::path::Path;

use super::{amplitude, folder, tone};
use crate::readers::has_ffmpeg;
use crate::support::Folder;

/// The language and the text of each fence of a page.
fn fences(page: &str) -> impl Iterator<Item = (&str, &str)> {
    page.split("```").skip(1).step_by(2).filter_map(|fence| fence.split_once('\n'))
}

#[track_caller]
fn run_script(folder: &Folder, script: &str) {
    let bin = Path::new(env!("CARGO_BIN_EXE_screentone")).parent().unwrap().to_str().unwrap();
    folder.tool("sh", &["-ec", &format!("PATH=\"$0:$PATH\"\n{script}"), bin]).exits(0);
}

fn with_clip(seconds: u32) -> Folder {
    let folder = folder();
    let picture = format!("-f lavfi -i testsrc2=s=64x36:r=25:d={seconds}");
    folder.ffmpeg(&format!("{picture} {} clip.mp4", tone(440, seconds.into())));
    folder
}

#[test]
fn the_guides_commands_run() {
    if !has_ffmpeg() {
        return;
    }
    let folder = with_clip(2).with("photos/notes.txt", "");
    folder.write("other.mp4", folder.read("clip.mp4"));
    folder.ffmpeg(&format!("{} song.mp3", tone(880, 2.0)));
    folder.ffmpeg("-i clip.mp4 -frames:v 3 photos/%d.jpg");
    for (language, text) in fences(include_str!("../../../../../docs/video.md")) {
        match language {
            "glsl" => folder.write(text.lines().next().unwrap().trim_start_matches("// "), text),
            "json" => folder.write("keys.json", text),
            _ => run_script(&folder, text),
        }
    }
    for (name, frames) in
        [("out.mp4", "50"), ("part.mp4", "25"), ("joined.mp4", "75"), ("show.mp4", "60"), ("bell.mp4", "90")]
    {
        assert_eq!(folder.facts(name, "codec_type"), ["video", "audio"], "{name}");
        assert_eq!(folder.facts(name, "nb_frames")[0], frames, "{name}");
    }
}

#[test]
fn the_recipe_for_many_machines_gives_the_whole_film_with_its_sound() {
    if !has_ffmpeg() {
        return;
    }
    let folder = with_clip(6);
    let mut recipes = fences(include_str!("../../../../../docs/export.md"));
    run_script(&folder, recipes.find(|(_, text)| text.contains("sound.wav")).unwrap().1);
    assert!(folder.rgba_of("parts/%04d.png") == folder.pixels("crt -i clip.mp4"));
    assert_eq!(folder.facts("whole.mp4", "nb_frames")[0], "150");
    assert!(amplitude(&folder.heard("whole.mp4"), 440, 5.9) > 0.45);
}
