//! Each frame of a clip is drawn once, at its own time.

use super::{counting, folder, up_to};
use crate::readers::{glsl, has_ffmpeg};
use crate::support::{Run, decode_png};

const H264: &str = "-pix_fmt yuv420p -c:v libx264 -qp 1 -g 8 -bf 2";
/// Leaves out frames 3, 4 and 10 of a clip, and keeps the times of the rest.
const GAPS: &str = "-vf select=not(between(n\\,3\\,4)+eq(n\\,10)) -fps_mode passthrough";

#[test]
fn every_frame_comes_once_from_any_container_and_a_seek_finds_the_same() {
    if !has_ffmpeg() {
        return;
    }
    let folder = folder();
    for (name, rate, options) in [
        ("a.mp4", "30000/1001", H264.to_owned()),
        ("a.mkv", "60000/1001", H264.to_owned()),
        ("late.mkv", "25", format!("{H264} -output_ts_offset 7.3")),
        ("a.ts", "30000/1001", H264.to_owned()),
        ("open.mp4", "24", format!("{H264} -x264-params open-gop=1")),
        ("a.avi", "25", "-c:v mpeg4 -q:v 1 -bf 2 -g 8".to_owned()),
        ("a.h264", "25", H264.to_owned()),
        ("a.mpg", "25", "-c:v mpeg2video -q:v 1 -bf 2 -g 8".to_owned()),
        ("a.webm", "12", "-pix_fmt yuv420p -c:v libvpx-vp9 -lossless 1 -g 8".to_owned()),
    ] {
        folder.ffmpeg(&format!("{} {options} {name}", counting(40, rate)));
        assert_eq!(folder.numbers(&format!("pass.glsl -i {name}")), up_to(40), "{name}");
        assert_eq!(
            folder.numbers(&format!("pass.glsl -i {name} --frames 22..27")),
            [22, 23, 24, 25, 26],
            "{name}"
        );
    }
    folder.run("render pass.glsl -i a.mkv -o out.mp4").ok();
    let facts = ["width", "r_frame_rate", "nb_frames"].map(|key| folder.facts("out.mp4", key).join(" "));
    assert_eq!(facts, ["16", "60000/1001", "40"]);
}

#[test]
fn a_clip_that_was_cut_without_coding_it_again_starts_where_it_was_cut() {
    if !has_ffmpeg() {
        return;
    }
    let folder = folder();
    folder.ffmpeg(&format!("{} {H264} whole.mp4", counting(20, "10")));
    folder.ffmpeg("-ss 0.5 -i whole.mp4 -c copy cut.mp4");
    assert_eq!(folder.numbers("pass.glsl -i cut.mp4"), up_to(20)[5..]);
}

#[test]
fn a_variable_rate_keeps_each_frame_and_its_time() {
    if !has_ffmpeg() {
        return;
    }
    let feedback = "#iChannel1 \"self\"\n".to_owned()
        + &glsl(
            "o = vec4(texture(iChannel0, uv).r, texelFetch(iChannel1, ivec2(p), 0).g + 1. / 255., float(iFrame) / 255., 1);",
        );
    let folder = folder().with("feedback.glsl", feedback);
    folder.ffmpeg(&format!("{} {GAPS} {H264} a.mp4", counting(14, "10")));
    let kept = [0, 1, 2, 5, 6, 7, 8, 9, 11, 12, 13];
    assert_eq!(folder.numbers("pass.glsl -i a.mp4"), kept);
    assert_eq!(folder.numbers("pass.glsl -i a.mp4 --time 0.35 --duration 0.3"), [2, 5, 6]);
    assert_eq!(folder.numbers("pass.glsl -i a.mp4 --fps 10"), [0, 1, 2, 2, 2, 5, 6, 7, 8, 9, 9, 11, 12, 13]);
    assert_eq!(folder.numbers("feedback.glsl -i a.mp4"), kept);
    let steps = folder.corners("feedback.glsl -i a.mp4");
    assert!((0..).zip(steps).all(|(step, [_, drawn, frame, _])| (drawn, frame) == (step + 1, step)));
    for name in ["out.mp4", "out.webm", "out.mov", "out.gif"] {
        folder.run(&format!("render pass.glsl -i a.mp4 -o {name}")).ok();
        assert_eq!(folder.times(name), kept.map(|frame| 100 * i64::from(frame)), "{name}");
        let greys: Vec<u32> =
            folder.rgba_of(name).iter().step_by(1024).map(|&red| (u32::from(red) + 2) / 4).collect();
        assert_eq!(greys, kept, "{name}");
    }
}

#[test]
fn buffers_see_the_same_frames_at_any_step_rate() {
    if !has_ffmpeg() {
        return;
    }
    let folder = folder().with(
        "buffered.glsl",
        "#iChannel1 \"pass.glsl\"\n".to_owned() + &glsl("o = texture(iChannel1, uv);"),
    );
    folder.ffmpeg(&format!("{} -c:v ffv1 a.mkv", counting(60, "24000/1001")));
    for options in ["", "--step-rate 60", "--step-rate 144"] {
        assert_eq!(folder.numbers(&format!("buffered.glsl -i a.mkv {options}")), up_to(60), "{options}");
    }
    let halved = "-i a.mkv --fps 12000/1001";
    assert_eq!(folder.numbers(&format!("buffered.glsl {halved}")), Vec::from_iter((0..60).step_by(2)));
}

#[test]
fn a_short_clip_begins_again_and_its_time_runs() {
    if !has_ffmpeg() {
        return;
    }
    let folder = folder()
        .with("clock.glsl", glsl("o = vec4(iChannelTime[0] * 100., iFrameRate, 0, 255) / 255.;"))
        .with("wired.glsl", "#iChannel0 \"a.mkv\"\n".to_owned() + &glsl("o = texture(iChannel0, uv);"));
    folder.ffmpeg(&format!("{} -c:v ffv1 a.mkv", counting(4, "10")));
    assert_eq!(folder.numbers("pass.glsl -i a.mkv --duration 1"), [0, 1, 2, 3, 0, 1, 2, 3, 0, 1]);
    assert_eq!(folder.numbers("pass.glsl -i a.mkv --time 0.2"), [2, 3]);
    assert_eq!(folder.numbers("wired.glsl --frames 0..9"), up_to(4));
    assert_eq!(folder.numbers("pass.glsl --texture iChannel0=a.mkv --duration 0.2"), [0, 0, 0, 1, 1, 1]);
    assert_eq!(folder.numbers("wired.glsl --fps 5 --frames 1..4"), [2, 0, 2]);
    assert_eq!(folder.numbers("wired.glsl --time 0.1"), [1]);
    let clock = folder.corners("clock.glsl -i a.mkv --duration 0.6");
    assert_eq!(clock, [0, 10, 20, 30, 0, 10].map(|time| [time, 10, 0, 255]));

    folder.run("render pass.glsl -i a.mkv --time 0.29 -o still.png").ok();
    assert_eq!(decode_png(&folder.read("still.png")), ((16, 16), [8, 8, 8, 255].repeat(256)));
    let piped = folder.run_with_input("render pass.glsl -i - --format rgba -o -", folder.read("a.mkv")).ok();
    assert_eq!(piped.stdout, folder.pixels("pass.glsl -i a.mkv"));
}

#[test]
fn a_turned_clip_is_upright_and_its_pixels_are_made_square() {
    if !has_ffmpeg() {
        return;
    }
    let folder = folder();
    let marked = "-f lavfi -i color=black:s=32x16:r=5:d=0.4,drawbox=w=16:h=8:c=white:t=fill -qp 1";
    folder.ffmpeg(&format!("{marked} plain.mp4"));
    folder.ffmpeg(&format!("{marked} -vf setsar=3/2 wide.mp4"));
    // The matrix follows the 44 bytes of the track's header that come before it.
    for (name, matrix) in [("right.mp4", [0, 1, -1, 0]), ("over.mp4", [-1, 0, 0, -1])] {
        let mut file = folder.read("plain.mp4");
        let start = file.windows(4).position(|name| name == b"tkhd").unwrap() + 44;
        for (word, entry) in [0, 1, 3, 4].into_iter().zip(matrix) {
            file[start + 4 * word..][..4].copy_from_slice(&i32::to_be_bytes(entry << 16));
        }
        folder.write(name, file);
    }
    for (name, size, white_corner) in
        [("wide.mp4", (48, 16), 0), ("right.mp4", (16, 32), 1), ("over.mp4", (32, 16), 3)]
    {
        folder.run(&format!("render pass.glsl -i {name} -o a.png")).ok();
        let (found, rgba) = decode_png(&folder.read("a.png"));
        assert_eq!(found, size, "{name}");
        let corners = [0, size.0 - 1, size.0 * (size.1 - 1), size.0 * size.1 - 1];
        assert_eq!(corners.iter().position(|&at| rgba[4 * at as usize] > 200), Some(white_corner), "{name}");
    }
}

#[test]
fn animations_and_numbered_frames_need_no_ffmpeg() {
    let folder = folder().with("count.glsl", glsl("o = vec4(vec3(iFrame) * 4. / 255., 1);"));
    let without_ffmpeg = |line: &str| Run::of(folder.command(line).env("PATH", ""));
    for (written, read) in [("a.gif", "a.gif"), ("a.apng", "a.apng"), ("in/%03d.png", "in/%03d.png --fps 20")]
    {
        folder.run(&format!("render count.glsl --size 4x4 --fps 20 --duration 0.5 -o {written}")).ok();
        let film = without_ffmpeg(&format!("render pass.glsl -i {read} --format rgba -o -")).ok().stdout;
        assert_eq!(film, folder.pixels("count.glsl --size 4x4 --fps 20 --duration 0.5"), "{read}");
        assert_eq!(
            folder.numbers(&format!("pass.glsl -i {read} --time 0.3 --frames 1..3")),
            [7, 8],
            "{read}"
        );
    }
    without_ffmpeg("render pass.glsl -i in/%03d.png -o in/%03d.png")
        .exits(1)
        .says("is an input of this command");
    std::fs::remove_file(folder.path("in/000.png")).unwrap();
    assert_eq!(folder.numbers("pass.glsl -i in/%03d.png"), up_to(10)[1..]);
    std::fs::remove_file(folder.path("in/004.png")).unwrap();
    without_ffmpeg("render pass.glsl -i in/%03d.png -o a.gif").exits(1).says("there is no `in/004.png`");
}

#[test]
fn other_programs_animations_keep_every_byte() {
    if !has_ffmpeg() {
        return;
    }
    let folder = folder();
    let source = "-f lavfi -i testsrc=s=33x17:r=10:d=0.5";
    for (name, options) in
        [("a.webp", "-pix_fmt bgra -c:v libwebp_anim -lossless 1"), ("a.apng", ""), ("a.gif", "")]
    {
        folder.ffmpeg(&format!("{source} {options} {name}"));
        let expected = if name == "a.gif" { folder.rgba_of(name) } else { folder.decoded(source, "rgba") };
        assert!(folder.pixels(&format!("pass.glsl -i {name}")) == expected, "{name}");
    }
}

#[test]
fn memory_does_not_grow_with_a_clips_length() {
    if !has_ffmpeg() || !screentone_testkit::needs::has_program("time") {
        return;
    }
    let folder = folder();
    let peak = |seconds: u32| {
        let sources =
            format!("-f lavfi -i color=s=320x180:r=25:d={seconds} {}", super::tone(440, seconds.into()));
        folder.ffmpeg(&format!("{sources} -preset ultrafast -c:a flac a.mkv"));
        folder
            .peak_memory("render bars -i a.mkv --size 32x18 -o bars.gif")
            .max(folder.peak_memory("render pass.glsl -i a.mkv --size 32x18 -o a.rgba"))
    };
    let short = peak(2);
    let long = peak(60);
    assert!(long < short + 12, "{short} MiB and then {long}");
}
