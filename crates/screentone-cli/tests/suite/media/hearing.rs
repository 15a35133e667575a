//! The images that hosts make of a sound. The web crate's tests compare Shadertoy's with Chromium's analyser.

use std::f64::consts::TAU;

use super::{RATE, counting, folder, tone};
use crate::readers::{gaps, glsl, has_ffmpeg};
use crate::support::{Folder, Run};

/// A tone at the middle of this bin of a transform of 2,048 samples.
const BIN: usize = 100;
const HERTZ: f64 = BIN as f64 * RATE / 2048.0;

/// A folder with `tone.wav`, whose left channel has that tone at this amplitude for a second.
fn with_tone(amplitude: f64) -> Folder {
    let wave = format!("{amplitude} * sin({TAU} * float(at * {BIN} % 2048) / 2048.)");
    let folder = folder()
        .with("tone.glsl", format!("vec2 mainSound(int at, float time) {{ return vec2({wave}, 0); }}"));
    folder.run("render tone.glsl --duration 1 --depth 32 -o tone.wav").ok();
    folder
}

/// The red of each pixel of a still, drawn with no ffmpeg.
fn reds(folder: &Folder, arguments: &str) -> Vec<u8> {
    let line = format!("render {arguments} --frames 0..1 --format rgba -o -");
    Run::of(folder.command(&line).env("PATH", "")).ok().stdout.into_iter().step_by(4).collect()
}

#[test]
fn shadertoys_texture_has_the_smoothed_spectrum_and_the_wave() {
    let folder = with_tone(0.02);
    // Mixing halves the tone, its two sides halve it again, and the window leaves 0.42 of that.
    let byte = |share: f64| (255.0 * (20.0 * (share * 0.02 * 0.25 * 0.42).log10() + 100.0) / 70.0) as u8;
    let settled = reds(&folder, "pass.glsl -i tone.wav --size 512x2 --time 0.9");
    assert_eq!(settled[512 + BIN], byte(1.0));
    assert_eq!(settled[512 + BIN + 1], byte(0.25 / 0.42));
    assert_eq!(settled[512 + 2 * BIN], 0);
    let first = 0.9 * RATE - 2048.0;
    let wave = (0..512).map(|at| (128.0 + 1.28 * (TAU * HERTZ * (first + f64::from(at)) / RATE).sin()) as u8);
    assert!(gaps(&settled[..512], &Vec::from_iter(wave)).0 < 0.02);
    let rising = reds(&folder, "pass.glsl -i tone.wav --size 512x2 --time 0.1")[512 + BIN];
    assert!((byte(1.0 - 0.8_f64.powi(4))..=byte(1.0 - 0.8_f64.powi(6))).contains(&rising), "{rising}");
}

#[test]
fn any_part_of_a_film_hears_the_same_at_any_rate() {
    let folder = with_tone(0.1);
    let whole = folder.pixels("pass.glsl -i tone.wav --size 512x2 --fps 60");
    let frames: Vec<&[u8]> = whole.chunks(4096).collect();
    assert_eq!(frames.len(), 60);
    assert_ne!(frames[3], frames[4]);
    assert!(
        folder.pixels("pass.glsl -i tone.wav --size 512x2 --fps 60 --frames 4..6") == frames[4..6].concat()
    );
    assert!(folder.pixels("pass.glsl -i tone.wav --size 512x2 --fps 10 --frames 1..2") == frames[6]);
}

#[test]
fn isf_and_bonzomatic_have_images_of_their_own() {
    let isf = |kind: &str| {
        let header = format!(r#"/*{{"INPUTS": [{{"NAME": "sound", "TYPE": "{kind}", "MAX": 256}}]}}*/"#);
        header + "void main() { gl_FragColor = IMG_THIS_PIXEL(sound); }"
    };
    let live = "#version 410 core
        uniform float fGlobalTime;
        uniform sampler1D texFFT, texFFTSmoothed, texFFTIntegrated;
        out vec4 colour;
        void main() {
            colour = vec4(texelFetch(texFFT, 100, 0).r, texelFetch(texFFTSmoothed, 100, 0).r, texelFetch(texFFTIntegrated, 100, 0).r / 30., 1);
        }";
    let folder =
        with_tone(0.64).with("fft.fs", isf("audioFFT")).with("wave.fs", isf("audio")).with("live.glsl", live);
    let spectrum = reds(&folder, "fft.fs -i tone.wav --size 256x2 --time 0.5");
    assert_eq!([spectrum[256 + BIN / 4], spectrum[256 + BIN], spectrum[BIN / 4]], [204, 0, 0]);
    let wave = reds(&folder, "wave.fs -i tone.wav --size 256x2 --time 0.5");
    assert!(wave[..256].iter().all(|&level| level == 128) && wave[256..].iter().max() == Some(&209));

    let [now, smoothed, integrated, _] = folder.corners("live.glsl -i tone.wav --time 0.5 --frames 0..1")[0];
    assert_eq!(now, 163);
    // The window fills in its first three ticks of the thirty.
    assert!((152..=157).contains(&smoothed) && (145..=155).contains(&integrated), "{smoothed} {integrated}");
}

#[test]
fn a_shader_that_wants_music_gets_a_moving_stand_in_or_a_clips_sound() {
    let code =
        "o = vec4(texture(iChannel1, vec2(.1, .25)).r, iChannelTime[1] / 255., texture(iChannel0, uv).r, 1);";
    let folder = folder().with("a.glsl", "#iChannel1 \"sound\"\n".to_owned() + &glsl(code));
    let run = folder.run("render a.glsl --size 1x1 --duration 2 --fps 5 --format rgba -o -");
    let frames = run.exits(0).says("reads a stand-in for music").stdout;
    assert!(frames[0] > 100 && frames[0] != frames[4]);
    assert_eq!([frames[1], frames[21]], [10, 11]);
    if has_ffmpeg() {
        folder.ffmpeg(&format!("{} {} -c:v ffv1 -c:a flac a.mkv", counting(10, "10"), tone(1100, 1.0)));
        assert_eq!(folder.corners("a.glsl -i a.mkv")[9], [255, 1, 36, 255]);
    }
}

#[test]
fn a_song_sounds_the_same_in_any_form() {
    if !has_ffmpeg() {
        return;
    }
    let folder = folder();
    let spectrum = |options: &str, name: &str| {
        folder.ffmpeg(&format!("-f lavfi -i aevalsrc=0.01*sin({HERTZ}*2*PI*t):d=1 {options} {name}"));
        folder.pixels(&format!("pass.glsl -i {name} --size 512x2 --time 0.8 --frames 0..1"))[4 * (512 + BIN)]
    };
    let plain = spectrum("", "a.wav");
    for (options, name) in [
        ("-ar 48000 -c:a pcm_s24le", "a.wav"),
        ("-ar 22050 -af pan=stereo|c0=c0|c1=c0 -c:a pcm_f32le", "a.wav"),
        ("-c:a pcm_f64le", "a.wav"),
        ("-ar 96000", "a.flac"),
        ("", "a.mp3"),
        ("", "a.m4a"),
        ("", "a.opus"),
    ] {
        assert!(spectrum(options, name).abs_diff(plain) <= 2, "{options} {name}");
    }
}
