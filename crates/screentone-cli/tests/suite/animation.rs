//! Frames, loops, GIF and APNG, and sharing a film among machines.

use screentone_testkit::needs::has_program;
use serde_json::Value;

use crate::readers::{gaps, glsl, has_ffmpeg};
use crate::support::{FADE, Folder};

/// Each frame's red, green and blue are a hundred times `iTime`, `iFrame`, and `iFrameRate`.
fn clock(directive: &str) -> Folder {
    let body = "o = vec4(100. * iTime, iFrame, iFrameRate * iTimeDelta * iFrameRate, 255) / 255.;";
    Folder::new().with("a.glsl", format!("{directive}\n{}", glsl(body)))
}

fn ticks(folder: &Folder, options: &str) -> Vec<[u8; 3]> {
    let pixels = folder.pixels(&format!("a.glsl --size 1x1 {options}"));
    pixels.chunks(4).map(|pixel| [pixel[0], pixel[1], pixel[2]]).collect()
}

fn delays(probe: &Value) -> Vec<f64> {
    let packets = probe["packets"].as_array().unwrap();
    packets.iter().map(|packet| packet["duration_time"].as_str().unwrap().parse().unwrap()).collect()
}

#[test]
fn frames_are_evenly_spaced_from_the_time_given() {
    let folder = clock("");
    assert_eq!(
        ticks(&folder, "--duration .3 --fps 10 --time 1"),
        [[100, 10, 10], [110, 11, 10], [120, 12, 10]]
    );
    assert_eq!(ticks(&folder, "--frames 999998..1000000 --fps 0.1234").len(), 2);
    assert_eq!(ticks(&folder, "--frames 29..31"), [[97, 58, 60], [100, 60, 60]]);
    assert_eq!(ticks(&folder, "--duration 1 --fps 5/2 --frames 2..99"), [[80, 2, 3]]);
    assert_eq!(
        [".001", ".7", "2.01"].map(|seconds| ticks(&folder, &format!("--duration {seconds}")).len()),
        [1, 21, 60]
    );
    assert!(
        folder.pixels("caustics --size 40x30 --frames 7..8 --fps 20")
            == folder.pixels("caustics --size 40x30 --time .35")
    );
}

#[test]
fn frames_are_counted_one_by_one_wherever_the_film_starts() {
    for (options, first) in
        [("--time .25 --fps 30", 8), ("--time .5 --fps 25", 13), ("--set iTime=.05 --fps 30", 2)]
    {
        let counted = ticks(&clock(""), &format!("--frames 0..200 {options}"));
        assert!(counted.iter().map(|tick| tick[1]).eq(first..first + 200), "{options}: {counted:?}");
    }
}

#[test]
fn a_loop_is_one_period_in_whole_frames_without_the_first_again() {
    // 4.2 frames would fit, so four are stretched over it.
    assert_eq!(
        ticks(&clock("// @loop 0.84"), "--loop --fps 5"),
        [[0, 0, 5], [21, 1, 5], [42, 2, 5], [63, 3, 5]]
    );

    let source =
        "@shader #a { @uniform phase: float(1, 2, 1.5); @fragment { color: mix(#000, #fff, phase - 1); } }";
    let folder = Folder::new().with("a.tone", source);
    let stills =
        [1.5, 1.75, 1.0, 1.25].map(|phase| folder.pixels(&format!("a.tone --size 1x1 --set phase={phase}")));
    assert_eq!(folder.pixels("a.tone --size 1x1 --loop --fps 3"), stills.concat());
    folder.run("render a.tone --size 1x1 --loop --fps 3 -o a.gif").ok();
    if has_ffmpeg() {
        assert_eq!(folder.rgba_of("a.gif"), stills.concat());
    }
}

#[test]
fn a_film_that_cannot_be_is_refused() {
    let folder = clock("").with("fade.tone", FADE);
    for (options, status, words) in [
        ("a.glsl --loop", 1, "add a line `// @loop SECONDS`"),
        ("a.glsl -o a.mp4", 1, "give --loop, or --duration S"),
        ("woven -o %d.png", 1, "needs a length"),
        ("fade.tone --loop", 1, "a uniform named `phase`"),
        ("a.glsl --duration 1 --frames 30..40", 1, "the animation has 0..30"),
        ("a.glsl --duration 1e9", 1, "at most 10000000 frames"),
        ("a.glsl --duration 1 --fps 5000", 1, "from 0.1 to 1000"),
        ("a.glsl --duration 1 --fps 0", 2, "above 0"),
        ("a.glsl --duration 1,5", 2, "decimal comma"),
        ("a.glsl --duration 1 --loop", 2, "cannot be used with"),
        ("a.glsl --frames 5..5", 2, "B is left out"),
        ("a.glsl --frames 5", 2, "such as 0..100"),
    ] {
        folder.run(&format!("render {options}")).exits(status).says(words);
    }
    assert_eq!(folder.names(), ["a.glsl", "fade.tone"]);
    folder.run("render fade.tone --size 1x1 --duration 1").exits(0).says("every frame is the same");
}

#[test]
fn an_apng_holds_every_frame_exactly() {
    if !has_ffmpeg() {
        return;
    }
    let folder = Folder::new().with("a.glsl", glsl("o = vec4(uv, iTime, fract(uv.x + iTime));"));
    for (name, options) in
        [("a.png", "--size 1100x1000 --frames 1..4"), ("a.apng", "--size 7x5 --alpha --duration .5")]
    {
        folder.run(&format!("render a.glsl {options} -o {name}")).ok();
        assert!(folder.rgba_of(name) == folder.pixels(&format!("a.glsl {options}")), "{options}");
        let probe = folder.probe(name);
        assert_eq!(probe["streams"][0]["codec_name"], "apng");
        assert!(delays(&probe).iter().all(|delay| (delay - 1.0 / 30.0).abs() < 1e-4));
    }
}

#[test]
fn delays_add_up_to_the_duration() {
    if !has_ffmpeg() {
        return;
    }
    let folder = Folder::new();
    let period = std::f64::consts::TAU / 0.8;
    for (options, frames, seconds) in [
        ("--duration 1", 30, 1.0),
        ("--duration 2.5 --fps 24", 60, 2.5),
        ("--duration 3 --fps 50", 150, 3.0),
        ("--loop --fps 7", 55, period),
    ] {
        for (name, tick) in [("a.gif", 0.01), ("a.apng", 0.001)] {
            folder.run(&format!("render halftone_dots --size 8x8 {options} -o {name}")).ok();
            let delays = delays(&folder.probe(name));
            assert_eq!(delays.len(), frames, "{name} {options}");
            assert!(
                (delays.iter().sum::<f64>() - seconds).abs() <= tick * 0.51,
                "{name} {options}: {delays:?}"
            );
            assert!(
                delays.iter().all(|delay| (delay - seconds / frames as f64).abs() < tick && *delay >= 0.02)
            );
        }
    }
}

#[test]
fn a_gif_of_few_colours_is_exact_with_alpha_too() {
    if !has_ffmpeg() {
        return;
    }
    let body =
        "o = vec4(floor(4. * uv) / 4., floor(iTime * 10.) / 10., 1) * step(.3, distance(uv, vec2(iTime)));";
    let folder = Folder::new().with("a.glsl", glsl(body));
    for options in ["", "--alpha", "--dither"] {
        let options = format!("a.glsl --size 61x47 --duration 1 {options}");
        folder.run(&format!("render {options} -o a.gif")).ok();
        let unseen_as_zero = |rgba: Vec<u8>| {
            rgba.chunks(4).flat_map(|pixel| pixel.iter().map(|byte| byte & pixel[3])).collect::<Vec<_>>()
        };
        assert!(
            unseen_as_zero(folder.rgba_of("a.gif")) == folder.pixels(&options.replace("--dither", "")),
            "{options}"
        );
    }
    folder.write("clear.glsl", glsl("discard;"));
    folder.run("render clear.glsl --size 9x9 --alpha --duration .1 -o b.gif").exits(0);
    assert!(folder.rgba_of("b.gif").chunks(4).all(|pixel| pixel[3] == 0));
}

#[test]
fn a_gif_is_close_keeps_flat_and_brief_colours_and_does_not_flicker() {
    if !has_ffmpeg() {
        return;
    }
    // The top half is still; a quarter is flat; and a few pixels flash green in one frame.
    let body = "o = vec4(uv.x, uv.y * .5, uv.y > .5 ? .3 : iTime, 1);
                if (uv.x < .25) o.rgb = vec3(201, 17, 93) / 255.;
                if (iFrame == 26 && distance(p, vec2(100, 20)) < 4.) o.rgb = vec3(0, 1, 0);";
    let folder = Folder::new().with("a.glsl", glsl(body));
    let frame = 4 * 160 * 120;
    let options = "a.glsl --size 160x120 --duration 1";
    let wanted = folder.pixels(options);
    let [plain, dithered] = ["", "--dither"].map(|dither| {
        folder.run(&format!("render {options} {dither} -o a.gif")).ok();
        let got = folder.rgba_of("a.gif");
        assert!(got.chunks(frame).all(|later| later[..frame / 2] == got[..frame / 2]), "{dither}");
        assert!(got.chunks(4 * 160).all(|row| row[..4 * 40] == [201, 17, 93, 255].repeat(40)), "{dither}");
        assert!(gaps(&got[13 * frame + 4 * (100 * 160 + 100)..][..4], &[0, 255, 0, 255]).1 < 8, "{dither}");
        folder.run(&format!("render {options} {dither} --frames 20..23 -o b.gif")).ok();
        assert!(folder.rgba_of("b.gif") == got[20 * frame..23 * frame], "{dither}");
        got
    });
    assert!(gaps(&plain, &wanted).0 < 4.0, "{:?}", gaps(&plain, &wanted));
    // From a distance, which is the mean of 4×4 pixels, dithering is much closer. That holds inside the
    // gradient: the colours at its ends lie beyond every cluster, where no mix can reach.
    let blurred = |rgba: &[u8]| -> Vec<u8> {
        let rows = (5..25).flat_map(|frame| (16..100).step_by(4).map(move |y| 120 * frame + y));
        let corners = rows.flat_map(|row| (56..144).step_by(4).map(move |x| 4 * (160 * row + x)));
        let mean =
            |at: usize| (0..16).map(|i| u32::from(rgba[at + 4 * (i % 4 + i / 4 * 160)])).sum::<u32>() / 16;
        corners.flat_map(|at| [0, 1, 2].map(|channel| mean(at + channel) as u8)).collect()
    };
    let [plain, dithered] = [plain, dithered].map(|got| gaps(&blurred(&got), &blurred(&wanted)).0);
    assert!(dithered < plain / 2.0, "{dithered} and {plain}");
}

#[test]
fn frames_are_named_by_their_number() {
    let folder = Folder::new();
    folder.run("render woven --size 2x2 --frames 9..11 -o 100%_%03d.jpg").ok();
    folder.run("render woven --size 2x2 --frames 99..101 -o %d.exr").ok();
    folder.run("render woven --size 2x2 -o 50%done.png").ok();
    folder.run("render woven --size 2x2 --frames 0..2 -o 9%done%10d.gif").ok();
    assert_eq!(
        folder.names(),
        ["100%_009.jpg", "100%_010.jpg", "100.exr", "50%done.png", "9%done%10d.gif", "99.exr"]
    );
}

const FILM: &str = "render caustics --size 48x27 --duration 1 --fps 22";

fn assert_same_film(folder: &Folder, name: &str) {
    folder.run(&format!("{FILM} -o whole/%04d.png")).ok();
    assert_eq!(std::fs::read_dir(folder.path(name)).unwrap().count(), 22);
    for frame in 0..22 {
        assert!(
            folder.read(&format!("{name}/{frame:04}.png")) == folder.read(&format!("whole/{frame:04}.png")),
            "{frame}"
        );
    }
    assert!(folder.read("whole/0000.png") != folder.read("whole/0001.png"));
}

#[test]
fn a_run_resumes_where_files_are_missing() {
    let folder = Folder::new();
    folder.run(&format!("{FILM} --frames 3..9 --threads 1 -o out/%04d.png")).ok();
    let fourth = folder.read("out/0004.png");
    folder.write("out/0004.png", "kept");
    folder.write("out/0005.png", "");
    for _ in 0..2 {
        folder.run(&format!("{FILM} --skip-existing -o out/%04d.png")).ok();
    }
    folder.run(&format!("{FILM} --skip-existing -o out/0004.png")).ok();
    assert_eq!(folder.read("out/0004.png"), b"kept");
    folder.write("out/0004.png", fourth);
    assert_same_film(&folder, "out");
}

#[cfg(unix)]
#[test]
fn the_manuals_commands_share_a_film_among_jobs() {
    let manual = include_str!("../../../../docs/export.md");
    let example = |start: &str| {
        let text = manual[manual.find(start).unwrap()..].split("```").next().unwrap();
        let shortened =
            text.replace("--duration 60", "--size 48x27 --duration 1 --fps 22").replace("100", "5");
        shortened.replace(
            "screentone render film.glsl",
            concat!("'", env!("CARGO_BIN_EXE_screentone"), "' render caustics"),
        )
    };
    let mut scripts = vec![format!("for SLURM_ARRAY_TASK_ID in 4 3 2 1 0; do\n{}\ndone", example("#SBATCH"))];
    if has_program("parallel") {
        scripts.push(example("seq 0 100 1799").replace("1799", "21"));
    }
    for script in scripts {
        let folder = Folder::new();
        folder
            .tool("sh", &["-c", &format!("export PARALLEL_HOME=$PWD SLURM_CPUS_PER_TASK=2\n{script}")])
            .exits(0);
        assert_same_film(&folder, "frames");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn memory_does_not_grow_with_the_frames() {
    if !has_program("time") {
        return;
    }
    let folder = Folder::new();
    for format in ["gif", "apng", "rgba"] {
        let peak = |seconds| {
            folder.peak_memory(&format!("render halftone_dots --size 400x400 --threads 2 --duration {seconds} --format {format} -o /dev/null"))
        };
        // The longer one has 180 MiB of pixels.
        let [short, long] = [1, 10].map(peak);
        assert!(long < short + 12, "{format}: {short} MiB, then {long} MiB");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn long_work_shows_a_bar_on_a_terminal() {
    if !has_program("script") {
        return;
    }
    let folder = Folder::new();
    let line = "render caustics --duration 9999 --timeout 3 --format rgba -o /dev/null";
    let command = format!("stty cols 80; TERM=xterm '{}' {line}", env!("CARGO_BIN_EXE_screentone"));
    let shown = folder.tool("script", &["-qec", &command, "/dev/null"]).exits(1);
    assert!(
        ["299970 frames [", "%, ", " left", "timeout of 3 s"].iter().all(|part| shown.text().contains(part)),
        "{}",
        shown.text()
    );
}

#[cfg(target_os = "linux")]
#[test]
fn a_terminal_that_closes_leaves_nothing() {
    if !has_program("script") {
        return;
    }
    crate::support::hear_hang_ups();
    let folder = Folder::new();
    let script = format!(
        "'{}' render caustics --duration 9999 --timeout 60 -o out/a.apng &
         until [ -n \"$(ls -A out 2> /dev/null)\" ]; do sleep .01; done; kill -HUP $!; wait $!",
        env!("CARGO_BIN_EXE_screentone")
    );
    assert!(folder.tool("script", &["-qec", &script, "/dev/null"]).exits(1).text().contains("interrupted"));
    assert_eq!(std::fs::read_dir(folder.path("out")).unwrap().count(), 0);
}
