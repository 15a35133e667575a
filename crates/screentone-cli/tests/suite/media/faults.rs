//! Files that are not what they should be, and an ffmpeg that dies.

use super::{counting, folder, tone, up_to};
use crate::readers::has_ffmpeg;
use crate::support::{Folder, Run};

#[track_caller]
fn assert_refused(folder: &Folder, options: &str, words: &str) {
    folder.write("old.mp4", "old");
    folder.run(&format!("render pass.glsl {options} -o old.mp4")).exits(1).says(words);
    assert_eq!(folder.read("old.mp4"), b"old");
}

#[test]
fn a_file_that_is_cut_short_is_refused() {
    if !has_ffmpeg() {
        return;
    }
    let folder = folder();
    let clip = "-f lavfi -i testsrc2=s=64x48:r=25:d=2";
    let song = tone(440, 3.0);
    for (name, source, options) in [
        ("a.mp4", clip, ""),
        ("fast.mp4", clip, "-movflags +faststart"),
        ("a.mkv", clip, ""),
        ("a.avi", clip, "-q:v 1"),
        ("a.gif", clip, ""),
        ("a.apng", clip, ""),
        ("a.mp3", &song, ""),
        ("a.m4a", &song, "-movflags +faststart"),
        ("a.flac", &song, ""),
        ("a.wav", &song, ""),
    ] {
        folder.ffmpeg(&format!("{source} {options} {name}"));
        let whole = folder.read(name);
        folder.write(name, &whole[..whole.len() * 2 / 3]);
        assert_refused(&folder, &format!("-i {name}"), &format!("`{name}` is damaged"));
    }
}

#[test]
fn damage_within_a_clip_is_not_painted_over() {
    if !has_ffmpeg() {
        return;
    }
    let folder = folder();
    folder.ffmpeg("-f lavfi -i testsrc2=s=128x96:r=25:d=2 -pix_fmt yuv420p -movflags +faststart a.mp4");
    let packets = folder.probe("a.mp4")["packets"].clone();
    let [start, size] =
        ["pos", "size"].map(|key| packets[20][key].as_str().unwrap().parse::<usize>().unwrap());
    for damaged in [start..start + 400, start + size / 2..start + size] {
        let mut file = folder.read("a.mp4");
        file[damaged].fill(0xff);
        folder.write("b.mp4", file);
        assert_refused(&folder, "-i b.mp4", "`b.mp4` is damaged");
    }
}

#[test]
fn a_file_of_another_kind_is_named_and_a_playlist_is_never_followed() {
    if !has_ffmpeg() {
        return;
    }
    let folder = folder();
    folder.ffmpeg(&format!("{} a.ts", counting(5, "5")));
    let playlist = "#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\na.ts\n#EXT-X-ENDLIST\n";
    for (name, contents, words) in [
        ("list.m3u8", playlist, "is a playlist"),
        ("list.mp4", "ffconcat version 1.0\nfile a.ts\n", "is a playlist"),
        // The accent keeps it from being taken for text, so that ffmpeg's own list of formats must stop it.
        ("accent.m3u8", &playlist.replacen('\n', "\n#é\n", 1), "is a playlist"),
        ("notes.mp4", "Some notes.\n", "a clip or a sound"),
        ("binary.mp4", &"\u{1}\u{2}\u{3}".repeat(999), "`binary.mp4` is"),
        ("empty.mp4", "", "is empty"),
    ] {
        folder.write(name, contents);
        assert_refused(&folder, &format!("-i {name}"), words);
    }
}

#[cfg(unix)]
#[test]
fn a_name_is_never_an_option_or_a_protocol() {
    if !has_ffmpeg() {
        return;
    }
    let folder = folder();
    folder.ffmpeg(&format!("{} {} -c:v ffv1 a.mkv", counting(3, "5"), tone(440, 0.6)));
    for name in ["-y.mkv", "concat:b.mkv|c.mkv", "pipe:0", "100%d.mkv", "a;'b\"[c].mkv"] {
        folder.write(name, folder.read("a.mkv"));
        assert_eq!(folder.numbers(&format!("pass.glsl --input={name}")), up_to(3), "{name}");
        folder.run(&format!("render pass.glsl --input={name} -o out.mp4")).ok();
        assert_eq!(folder.facts("out.mp4", "codec_type"), ["video", "audio"], "{name}");
    }
    folder.run("render out.mp4").exits(1).says("is a clip or a sound, and not a shader");
    folder.run("render pass.glsl -i out.mp4 -o ./out.mp4").exits(1).says("is an input of this command");
}

#[cfg(unix)]
#[test]
fn a_missing_dying_or_stuck_decoder_is_an_error_and_is_not_left_running() {
    if !has_ffmpeg() {
        return;
    }
    let folder = folder().with("old.gif", "old");
    folder.ffmpeg(&format!("{} -c:v ffv1 a.mkv", counting(30, "30")));
    Run::of(folder.command("render pass.glsl -i a.mkv -o old.gif").env("PATH", ""))
        .exits(1)
        .says("apt install ffmpeg");
    for (script, options, words) in [
        ("ffmpeg \"$@\" | head -c 5000; kill -KILL $$", "", "failed (signal: 9"),
        ("ffmpeg \"$@\" | head -c 5120", "", "decoding ended after 5 of its 30 frames"),
        ("exec sleep 99", "--timeout .3", "error[TIMEOUT]"),
        ("kill -TERM $PPID; exec sleep 99", "", "interrupted"),
    ] {
        folder
            .tool(
                "sh",
                &["-c", r#"printf '#!/bin/sh\necho $$ > pid\n%s\n' "$0" > mock; chmod +x mock"#, script],
            )
            .ok();
        folder
            .run(&format!("render pass.glsl -i a.mkv --ffmpeg ./mock {options} -o old.gif"))
            .exits(1)
            .says(words);
        assert_eq!(folder.read("old.gif"), b"old");
        folder.tool("sh", &["-c", "kill -0 $(cat pid)"]).exits(1);
    }
}
