//! Transitions between clips, and slide shows.

use super::{RATE, amplitude, counting, folder, tone, up_to};
use crate::readers::{glsl, has_ffmpeg};
use crate::support::Folder;

/// Its red is the first picture's, its green the second's, and its blue is `progress`.
const SPY: &str =
    "vec4 transition(vec2 uv) { return vec4(getFromColor(uv).r, getToColor(uv).g, progress, 1); }";
const ISF_FADE: &str = r#"/*{"INPUTS": [{"NAME": "startImage", "TYPE": "image"}, {"NAME": "endImage", "TYPE": "image"},
    {"NAME": "progress", "TYPE": "float"}]}*/
    void main() { gl_FragColor = mix(IMG_THIS_NORM_PIXEL(startImage), IMG_THIS_NORM_PIXEL(endImage), progress); }"#;

/// A folder with `photos`, in which the greys of 10, 20 and 250 come in that order.
fn with_photos() -> Folder {
    let folder = folder().with("spy.glsl", SPY).with("photos/notes.txt", "").with("photos/._1.png", "");
    for (name, size, level) in [("1.png", "8x8", 10), ("2.PNG", "64x40", 20), ("10.jpg", "4x9", 250)] {
        folder.write("grey.glsl", glsl(&format!("o = vec4({level}. / 255.);")));
        folder.run(&format!("render grey.glsl --size {size} -o photos/{name}")).ok();
    }
    folder
}

#[test]
fn two_clips_overlap_and_lose_no_frame() {
    if !has_ffmpeg() {
        return;
    }
    let folder = folder().with("spy.glsl", SPY);
    folder.ffmpeg(&format!("{} -c:v ffv1 a.mkv", counting(45, "30000/1001")));
    let frames = folder.corners("spy.glsl -i a.mkv -i a.mkv");
    let numbers = |channel: usize| Vec::from_iter(frames.iter().map(|pixel| u32::from(pixel[channel]) / 4));
    assert_eq!(frames.len(), 60);
    assert_eq!(numbers(0)[..45], up_to(45));
    assert_eq!(numbers(1)[15..], up_to(45));
    assert!((0..30).all(|frame| frames[15 + frame][2].abs_diff((frame * 255 / 30) as u8) <= 1));
    assert_eq!(folder.corners("spy.glsl -i a.mkv -i a.mkv --frames 40..50"), frames[40..50]);
    assert_eq!(folder.numbers("fade.glsl -i a.mkv -i a.mkv --transition 0"), up_to(45).repeat(2));
    assert_eq!(
        folder.corners("spy.glsl -i a.mkv -i a.mkv --set progress=0.4 --frames 3..4"),
        [[12, 12, 102, 255]]
    );
    folder
        .run("render spy.glsl -i a.mkv -i a.mkv --transition 2 -o a.gif")
        .exits(1)
        .says("have room for 1.50");
}

#[test]
fn clips_of_other_sizes_and_rates_join_in_a_row_and_their_sound_crossfades() {
    if !has_ffmpeg() {
        return;
    }
    let folder = folder().with("fade.fs", ISF_FADE);
    let banded = "color=black:s=96x16:r=24:d=3,drawbox=x=32:w=32:c=white:t=fill";
    folder.ffmpeg(&format!("-f lavfi -i color=black:s=16x16:r=10:d=2 {} -c:a flac a.mkv", tone(400, 2.0)));
    folder.ffmpeg(&format!("-f lavfi -i {banded} {} -ar 32000 -c:a flac b.mkv", tone(1000, 3.0)));
    folder.ffmpeg("-f lavfi -i color=black:s=8x30:r=50:d=2 c.mkv");
    for shader in ["fade.glsl", "fade.fs"] {
        let reds = folder.reds(&format!("{shader} -i a.mkv -i b.mkv -i c.mkv"));
        assert_eq!(reds.len(), 50, "{shader}");
        assert_eq!([10, 12, 20, 30, 38, 49].map(|frame| reds[frame]), [0, 51, 255, 255, 51, 0], "{shader}");
    }
    folder.run("render fade.glsl -i a.mkv -i b.mkv -i c.mkv -o a.mov").ok();
    let heard = folder.heard("a.mov");
    assert!((heard.len() as f64 / RATE - 5.0).abs() < 0.01);
    for (seconds, levels) in
        [(0.5, [0.5, 0.0]), (1.25, [0.375, 0.125]), (2.5, [0.0, 0.5]), (3.5, [0.0, 0.25]), (4.5, [0.0; 2])]
    {
        let found = [400, 1000].map(|hertz| amplitude(&heard, hertz, seconds));
        assert!(
            (found[0] - levels[0]).abs() < 0.01 && (found[1] - levels[1]).abs() < 0.01,
            "{seconds}: {found:?}"
        );
    }
}

#[test]
fn between_two_pictures_progress_runs_over_the_film() {
    let folder = with_photos();
    let pair = "spy.glsl -i photos/1.png -i photos/2.PNG";
    let progress = |options: &str| {
        Vec::from_iter(folder.corners(&format!("{pair} {options}")).iter().map(|pixel| pixel[2]))
    };
    assert_eq!(progress("--duration 2 --fps 3"), [0, 51, 102, 153, 204, 255]);
    assert_eq!(progress("--duration 2 --fps 3 --frames 4..6"), [204, 255]);
    assert_eq!(progress("--duration 1 --fps 2 --set progress=0.2"), [51, 51]);
    assert_eq!(progress("--hold 1 --fps 2"), [0, 0, 0, 128, 255, 255]);
    assert_eq!(progress(""), [128]);
}

#[test]
fn a_folder_of_photos_is_a_slide_show() {
    let folder = with_photos();
    assert_eq!(folder.reds("fade.glsl -i photos --fps 1"), [10, 10, 10, 10, 20, 20, 20, 20, 250, 250, 250]);
    assert_eq!(folder.reds("fade.glsl -i photos --fps 2 --hold 0.5"), [10, 10, 15, 20, 20, 135, 250]);
    assert_eq!(folder.reds("fade.glsl -i photos --fps 2 --duration 3.5"), [10, 10, 15, 20, 20, 135, 250]);
    assert_eq!(folder.reds("fade.glsl -i photos --fps 1 --time 3 --duration 2"), [10, 20]);
    folder.write("tone.glsl", "vec2 mainSound(float time) { return vec2(0); }");
    folder.run("render tone.glsl --duration 5 -o song.wav").ok();
    assert_eq!(folder.reds("fade.glsl -i photos -i song.wav --fps 1"), [10, 10, 20, 20, 250]);
    folder.run("render fade.glsl -i photos -o photos/1.png").exits(1).says("is an input of this command");
    folder.run("render cube -i photos/1.png").exits(0).says("only one picture or clip");
    folder.run("render bars -i photos/1.png").exits(1).says("listens to a sound");
    folder.run("render pass.glsl -i photos").exits(1).says("takes one picture");
}

#[test]
fn each_built_in_transition_starts_and_ends_on_its_pictures() {
    let folder = with_photos();
    for name in ["cube", "burn", "dot_wipe", "whip"] {
        let film = folder
            .pixels(&format!("{name} -i photos/1.png -i photos/10.jpg --size 64x36 --duration 1 --fps 3"));
        let frames: Vec<Vec<u8>> =
            film.chunks(64 * 36 * 4).map(|frame| frame.iter().step_by(4).copied().collect()).collect();
        assert!(frames[0].iter().all(|&red| red == 10) && frames[2].iter().all(|&red| red == 250), "{name}");
        assert!(frames[1].iter().any(|&red| red < 60) && frames[1].iter().any(|&red| red > 150), "{name}");
    }
}
