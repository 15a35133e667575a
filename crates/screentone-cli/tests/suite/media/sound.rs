//! The sound of a film: kept from its inputs, or made by a Sound pass.

use serde_json::json;

use super::{RATE, amplitude, counting, folder, tone};
use crate::readers::{glsl, has_ffmpeg};
use crate::support::{Folder, Run};

/// A tone that begins after half a second.
const LATE_TONE: &str = "-f lavfi -i aevalsrc=0.5*sin(1000*2*PI*t)*gte(t\\,0.5):d=2:s=48000";

fn onset(samples: &[f64]) -> f64 {
    samples.iter().position(|level| level.abs() > 0.25).unwrap() as f64 / RATE
}

/// The left and right of each sample of a WAV file of 16 bits that the command wrote.
fn pairs(file: &[u8]) -> Vec<[i16; 2]> {
    file[44..].as_chunks().0.as_chunks().0.iter().map(|pair| pair.map(i16::from_le_bytes)).collect()
}

#[test]
fn every_track_is_copied_where_the_container_allows() {
    if !has_ffmpeg() {
        return;
    }
    let folder = folder();
    let sources = format!("{} {} {}", counting(20, "10"), tone(440, 2.0), tone(880, 2.0));
    folder.ffmpeg(&format!("{sources} -map 0 -map 1 -map 2 -metadata location=+51.5-000.1/ a.mp4"));
    for (name, codecs) in
        [("out.mp4", "h264 aac aac"), ("out.mov", "prores aac aac"), ("out.webm", "vp9 opus opus")]
    {
        folder.run(&format!("render pass.glsl -i a.mp4 -o {name}")).ok();
        assert_eq!(folder.facts(name, "codec_name").join(" "), codecs);
        assert!((amplitude(&folder.heard(name), 440, 1.9) - 0.5).abs() < 0.03, "{name}");
        assert!(
            !folder.probe(name)["format"].to_string().contains("51.5"),
            "{name} says where it was filmed"
        );
    }
    let packets = |name: &str| folder.ffmpeg(&format!("-i {name} -map 0:a:1 -c copy -f data -"));
    assert!(packets("out.mp4") == packets("a.mp4"));
    folder.run("render pass.glsl -i a.mp4 --mute -o mute.mp4").ok();
    assert_eq!(folder.facts("mute.mp4", "codec_type"), ["video"]);
}

#[test]
fn sound_stays_in_step_whenever_the_streams_start() {
    if !has_ffmpeg() {
        return;
    }
    let folder = folder();
    let clip = counting(20, "10");
    for (name, sources, seconds) in [
        ("a.mp4", format!("{clip} {LATE_TONE}"), 0.5),
        ("a.mov", format!("{clip} {LATE_TONE} -c:a pcm_s16le"), 0.5),
        ("a.ts", format!("{clip} {LATE_TONE} -c:v libx264 -c:a ac3"), 0.5),
        ("late_sound.mkv", format!("{clip} -itsoffset 0.3 {LATE_TONE} -c:a flac"), 0.8),
        ("late_picture.mkv", format!("-itsoffset 0.2 {clip} {LATE_TONE} -c:a flac -output_ts_offset 5"), 0.3),
        ("late_picture.mp4", format!("-itsoffset 0.2 {clip} {LATE_TONE} -fps_mode passthrough"), 0.3),
    ] {
        folder.ffmpeg(&format!("{sources} {name}"));
        for (options, skipped) in [
            ("-o out.mp4", 0.0),
            ("-o out.wav", 0.0),
            ("--time 0.2 -o out.mov", 0.2),
            ("--frames 1..9 -o out.mp4", 0.1),
        ] {
            folder.run(&format!("render pass.glsl -i {name} {options}")).ok();
            let found = onset(&folder.heard(&options[options.len() - 7..]));
            assert!((found - (seconds - skipped)).abs() < 0.003, "{name} {options}: {found}");
        }
    }
}

#[test]
fn sound_ends_with_the_film_and_begins_again_with_its_clip() {
    if !has_ffmpeg() {
        return;
    }
    let folder = folder();
    folder.ffmpeg(&format!("{} {LATE_TONE} a.mp4", counting(20, "10")));
    folder.run("render pass.glsl -i a.mp4 --duration 1 -o short.mp4").ok();
    assert!((folder.heard("short.mp4").len() as f64 / RATE - 1.0).abs() < 0.05);
    folder.ffmpeg(&format!("{} {LATE_TONE} outlasting.mp4", counting(10, "10")));
    for (options, seconds) in [("", 2.0), ("--duration 1", 1.0)] {
        folder.run(&format!("render pass.glsl -i outlasting.mp4 {options} -o out.mp4")).ok();
        assert!((folder.heard("out.mp4").len() as f64 / RATE - seconds).abs() < 0.05, "{options}");
    }
    folder.run("render pass.glsl -i a.mp4 --duration 5 -o long.mp4").ok();
    let heard = folder.heard("long.mp4");
    assert!((heard.len() as f64 / RATE - 5.0).abs() < 0.05);
    assert!((onset(&heard[(4.1 * RATE) as usize..]) - 0.4).abs() < 0.003);
}

#[test]
fn a_song_gives_the_length_and_the_sound_to_any_shader() {
    if !has_ffmpeg() {
        return;
    }
    let folder = folder();
    folder.run("render woven --size 16x16 -o cover.png").ok();
    folder.ffmpeg(&format!("{} -i cover.png -map 0 -map 1 -c:v copy song.mp3", tone(440, 1.5)));
    folder.ffmpeg(&format!("{} {} clip.mp4", counting(10, "10"), tone(880, 1.0)));
    for (arguments, frames) in
        [("bars", "45"), ("woven", "45"), ("pass.glsl -i cover.png", "45"), ("pass.glsl -i clip.mp4", "10")]
    {
        folder.run(&format!("render {arguments} -i song.mp3 --size 16x16 -o a.mp4")).ok();
        assert_eq!(folder.facts("a.mp4", "codec_name"), ["h264", "mp3"], "{arguments}");
        assert_eq!(folder.facts("a.mp4", "nb_frames")[0], frames, "{arguments}");
        assert!(amplitude(&folder.heard("a.mp4"), 440, 0.9) > 0.45, "{arguments}");
    }
}

#[test]
fn surround_is_mixed_down_without_growing_quieter() {
    if !has_ffmpeg() {
        return;
    }
    let folder = folder();
    folder.ffmpeg("-f lavfi -i aevalsrc=0.4*sin(440*2*PI*t)|0|0.4*sin(880*2*PI*t)|0|0|0:c=5.1:d=1 song.flac");
    folder.run("render woven -i song.flac -o a.wav").ok();
    let heard = folder.heard("a.wav");
    assert!(
        (amplitude(&heard, 440, 0.5) - 0.4).abs() < 0.005
            && (amplitude(&heard, 880, 0.5) - 0.283).abs() < 0.005
    );
}

fn with_export(sound: &str) -> Folder {
    let tab = |kind: &str, code: &str| json!({"type": kind, "code": code, "inputs": [], "outputs": []});
    let tabs =
        [tab("image", &glsl("o = vec4(PITCH);")), tab("common", "#define PITCH 441."), tab("sound", sound)];
    folder().with("toy.json", json!({"info": {}, "renderpass": tabs}).to_string())
}

#[test]
fn a_sound_pass_is_given_each_sample_and_its_time() {
    let folder = with_export(
        "vec2 mainSound(int at, float time) { return vec2(float(at % 30000) / 32768., time - 1.5); }",
    );
    Run::of(folder.command("render toy.json --duration 3.01 -o a.wav").env("PATH", "")).ok();
    let samples = pairs(&folder.read("a.wav"));
    assert_eq!(samples.len(), 132_741);
    for (at, [left, right]) in (0..).zip(&samples) {
        let time = (f64::from(at) / RATE - 1.5).clamp(-1.0, 1.0) * 32_768.0;
        assert!(
            i32::from(*left) == at % 30_000 && (f64::from(*right) - time).abs() <= 1.0,
            "{at}: {left} {right}"
        );
    }
    folder
        .run("render toy.json --duration 3 --frames 31..40 --backend portable --threads 1 -o part.wav")
        .ok();
    assert_eq!(pairs(&folder.read("part.wav")), samples[31 * 1470..40 * 1470]);
    folder.run("import toy.json -o toy").exits(0);
    folder.run("render toy/image.glsl --duration 3.01 -o imported.wav").ok();
    assert!(folder.read("imported.wav") == folder.read("a.wav"));
}

#[test]
fn a_plain_file_may_have_a_sound_pass_with_controls() {
    let sound = "uniform float gain = .5;\nvec2 mainSound(float time) { return vec2(gain, sqrt(-gain)); }\n";
    let folder = folder().with("alone.glsl", sound).with("both.glsl", glsl("o = vec4(1);") + sound);
    folder.run("render alone.glsl -o a.wav").ok();
    let samples = pairs(&folder.read("a.wav"));
    assert!(samples.len() == 180 * 44_100 && samples.iter().all(|&pair| pair == [16_384, 0]));
    folder.run("render both.glsl --set gain=0..1 --duration 1 -o a.wav").ok();
    let rising = pairs(&folder.read("a.wav"));
    assert!(rising[0][0] == 0 && rising[44_099][0] == i16::MAX && rising.is_sorted());
    assert_eq!(folder.reds("both.glsl"), [255]);
    folder.run("render woven --duration 1 -o b.wav").exits(1).says("has no Sound pass");
}

#[test]
fn a_sound_pass_goes_into_a_film_beside_any_song() {
    if !has_ffmpeg() {
        return;
    }
    let folder =
        with_export("vec2 mainSound(float time) { return vec2(.3 * sin(6.2831853 * PITCH * time)); }");
    folder.ffmpeg(&format!("{} song.flac", tone(1000, 1.0)));
    for (options, song) in [("--duration 1", 0.0), ("-i song.flac", 0.5)] {
        folder.run(&format!("render toy.json --size 16x16 {options} -o a.mp4")).ok();
        let heard = folder.heard("a.mp4");
        assert!(
            (amplitude(&heard, 441, 0.5) - 0.3).abs() < 0.02
                && (amplitude(&heard, 1000, 0.5) - song).abs() < 0.02
        );
    }
}

#[test]
fn a_broken_sound_pass_stops_only_what_needs_it() {
    let folder = with_export("vec2 mainSound(int at, float time) { return vec2(pich); }");
    folder.run("render toy.json --size 2x2 -o a.png").exits(0).says("the Sound pass cannot be played");
    folder.run("render toy.json --duration 1 -o a.wav").exits(1).says("toy.json#Sound:1:");
    let folder =
        with_export("vec2 mainSound(float time) { while (time >= 0.) time += 1.; return vec2(time); }");
    folder.run("render toy.json --duration 1 --max-steps 99 -o a.wav").exits(1).says("error[BUDGET]");
}
