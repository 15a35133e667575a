//! Formats of one picture, and how it is sampled.

use std::io::Cursor;

use screentone_testkit::needs::has_program;

use crate::readers::{gaps, glsl, has_ffmpeg};
use crate::support::{FADE, Folder, decode_png};

const VEIL: &str = "o = vec4(uv, fract(p.x * p.y / 97.), .1 + .9 * uv.x);";

fn with(body: &str) -> Folder {
    Folder::new().with("a.glsl", glsl(body))
}

fn words(bytes: &[u8]) -> Vec<u16> {
    bytes.as_chunks().0.iter().map(|&pair| u16::from_be_bytes(pair)).collect()
}

/// Green, blue, red and alpha planes.
fn floats(folder: &Folder, name: &str, pixels: &str) -> Vec<f32> {
    let bytes = folder.decoded(&format!("-i {name}"), pixels);
    bytes.as_chunks().0.iter().map(|&word| f32::from_le_bytes(word)).collect()
}

#[test]
fn lossless_formats_hold_the_pixels_at_every_size_and_effort() {
    let folder = with(VEIL);
    let has_ffmpeg = has_ffmpeg();
    for (size, alpha) in
        [("1x1", ""), ("3x5", "--alpha"), ("2001x1100", ""), ("40000x37", "--alpha"), ("2x40000", "")]
    {
        let options = format!("a.glsl --size {size} {alpha}");
        let mut lengths = Vec::new();
        let wanted = folder.pixels(&options);
        for effort in ["none", "fast", "balanced"] {
            folder.run(&format!("render {options} --compression {effort} -o a.png")).ok();
            if has_ffmpeg {
                assert!(folder.rgba_of("a.png") == wanted, "{options} {effort}");
            }
            assert!(decode_png(&folder.read("a.png")).1 == wanted, "{options} {effort}");
            lengths.push(folder.read("a.png").len());
        }
        assert!(
            wanted.len() < 100 || (lengths[0] > lengths[1] && lengths[1] > lengths[2]),
            "{options}: {lengths:?}"
        );
    }
    if !has_ffmpeg {
        return;
    }
    for alpha in ["", "--alpha"] {
        for file in ["a.webp", "a.png --compression best"] {
            folder.run(&format!("render a.glsl --size 301x203 {alpha} -o {file}")).ok();
            let name = file.split(' ').next().unwrap();
            assert!(
                folder.rgba_of(name) == folder.pixels(&format!("a.glsl --size 301x203 {alpha}")),
                "{file}"
            );
        }
    }
}

#[test]
fn a_file_is_the_same_on_any_threads_and_back_end() {
    let folder = Folder::new();
    for options in [
        "png --size 1500x1500",
        "png --depth 16 --samples 2",
        "png --dither --scale 1.5",
        "exr",
        "jpg",
        "gif --frames 2..4",
        "gif --frames 0..11",
        "apng --frames 2..4",
    ] {
        let size = if options.contains("--size") { "" } else { "--size 333x77" };
        let file = |how: &str| {
            folder.run(&format!("render caustics {size} --format {options} {how} -o -")).ok().stdout
        };
        let usual = file("");
        assert!(
            usual == file("--threads 1 --backend portable") && usual == file("--threads 13"),
            "{options}"
        );
    }
}

#[test]
fn a_jpeg_comes_close_and_follows_the_quality() {
    if !has_ffmpeg() {
        return;
    }
    let folder = Folder::new();
    let wanted = folder.pixels("contour_bands --size 1501x803");
    for name in ["a.jpg", "a.JPEG"] {
        let [low, high] = [30, 95].map(|quality| {
            folder.run(&format!("render contour_bands --size 1501x803 --quality {quality} -o {name}")).ok();
            (folder.read(name).len(), gaps(&folder.rgba_of(name), &wanted).0)
        });
        assert!(low.0 < high.0 && low.1 > high.1 && high.1 < 1.0, "{name}: {low:?}, {high:?}");
    }
}

#[test]
fn sixteen_bits_hold_the_exact_value() {
    if !has_ffmpeg() {
        return;
    }
    let folder = with("o = vec4(uv.x, -1, 2, 1. - uv.x);").with("fade.tone", FADE);
    folder.run("render a.glsl --size 4096x2 --depth 16 --alpha -o a.png").ok();
    folder.run("render fade.tone --size 4096x2 --depth 16 -o b.png").ok();
    let [a, b] = ["-i a.png", "-i b.png"].map(|input| words(&folder.decoded(input, "rgba64be")));
    for x in 0..4096 {
        let u = (x as f64 + 0.5) / 4096.0;
        let grey = (u / 2.0).powf(1.0 / 2.2);
        for (got, wanted) in a[4 * x..]
            .iter()
            .zip([u, 0.0, 1.0, 1.0 - u])
            .chain(b[4 * x..].iter().zip([grey, grey, grey, 1.0]))
        {
            assert!((f64::from(*got) - wanted * 65535.0).abs() < 0.55, "column {x}: {got} for {wanted}");
        }
    }
}

/// The top of the picture is smooth, and the bottom is noise.
#[test]
fn a_compressed_exr_holds_the_same_floats_at_every_effort() {
    if !has_ffmpeg() {
        return;
    }
    let folder =
        with("o = uv.y > .5 ? vec4(uv, .5, 1) : vec4(exp2(fract(sin(p.xyx * p.yxx + 1.) * 4e4) * 9.), 1);");
    for size in ["1x1", "701x67"] {
        for depth in [32, 16] {
            let [none, fast, balanced] = ["none", "fast", "balanced"].map(|effort| {
                let options = format!("--size {size} --depth {depth} --compression {effort}");
                folder.run(&format!("render a.glsl {options} -o a.exr")).ok();
                (floats(&folder, "a.exr", "gbrpf32le"), folder.read("a.exr").len())
            });
            assert!(fast.0 == none.0 && balanced.0 == none.0, "{size} {depth}");
            // A block too small to shrink is stored as it is.
            assert!(if size == "1x1" { fast.1 == none.1 } else { fast.1 < none.1 * 3 / 4 }, "{size} {depth}");
        }
    }
}

#[test]
fn an_exr_is_linear_light_times_alpha_and_passes_one() {
    if !has_ffmpeg() {
        return;
    }
    let folder = with("o = vec4(.5, 3. * uv.y, sqrt(-p.x), .25);").with("fade.tone", FADE);
    let near = |got: f32, wanted: f32, share: f32| {
        assert!((got - wanted).abs() <= wanted * share, "{got} for {wanted}")
    };
    for (options, share) in [("", 2e-6), ("--compression none", 2e-6), ("--depth 16", 1e-3)] {
        folder
            .run(&format!("render a.glsl --size 3x50 --alpha {options} -o a.exr"))
            .exits(0)
            .says("150 pixels have NaN");
        let planes = floats(&folder, "a.exr", "gbrapf32le");
        for (row, at) in (0..50).flat_map(|row| (3 * row..3 * row + 3).map(move |at| (row, at))) {
            let green = 3.0 * (49.5 - row as f32) / 50.0;
            let wanted = [green.powf(2.2), 0.0, 0.5f32.powf(2.2), 1.0].map(|light| light / 4.0);
            (0..4).for_each(|plane| near(planes[150 * plane + at], wanted[plane], share));
        }
    }
    folder.run("render fade.tone --size 4x1 -o b.exr").ok();
    assert_eq!(floats(&folder, "b.exr", "gbrpf32le")[..4], [0.0625, 0.1875, 0.3125, 0.4375]);
}

#[test]
fn samples_are_averaged_in_linear_light_and_by_alpha() {
    // Half of each pixel is white, which is 186 and not 128.
    let half = with("o = vec4(step(.5, fract(p.x)), step(.75, fract(p.y)), .5, 1);");
    assert_eq!(half.pixels("a.glsl --size 3x3 --samples 4"), [186, 136, 128, 255].repeat(9));
    // What is transparent lends no colour, and an overbright sample outweighs no other.
    let edge = with("o = fract(p.x) < .5 ? vec4(9, 0, 0, 1) : vec4(0, 1, 0, 0);");
    assert_eq!(edge.pixels("a.glsl --size 1x1 --samples 2 --alpha"), [255, 0, 0, 128]);
    assert_eq!(edge.pixels("a.glsl --size 1x1 --samples 2"), [186, 186, 0, 255]);
    // A flat colour is as one sample gives it, even half way between two levels.
    let flat = with("o = vec4(floor(p) / 510., .1, .7);");
    assert!(
        flat.pixels("a.glsl --size 511x9 --samples 3 --alpha") == flat.pixels("a.glsl --size 511x9 --alpha")
    );
}

#[test]
fn samples_leave_the_resolution_and_derivatives_in_output_pixels() {
    let folder = with("o = vec4(iResolution.x, 50. * dFdx(p.x), 100. * fwidth(p.y), 255) / 255.;");
    assert_eq!(folder.pixels("a.glsl --size 7x5 --samples 4"), [7, 50, 100, 255].repeat(35));
}

#[test]
fn a_scale_keeps_the_composition_and_sharpens_edges() {
    let folder = with("o = vec4(iResolution.x / 255., dFdx(p.x), (p.y - 2.) / fwidth(p.y) + .5, 1);");
    let column: Vec<_> =
        folder.pixels("a.glsl --size 5x3 --scale 4").chunks(4 * 20).map(|row| row[..3].to_vec()).collect();
    assert_eq!(column, [vec![vec![5, 64, 255]; 4], vec![vec![5, 64, 0]; 8]].concat());
    assert_eq!(folder.pixels("a.glsl --size 5x3 --scale 1.5").len(), 4 * 8 * 5);
    assert!(folder.pixels("woven --size 32x16 --scale 4") == folder.pixels("woven --size 128x64"));
}

#[test]
fn dithering_keeps_the_mean_of_a_band_and_leaves_exact_levels_flat() {
    let folder = with("o = vec4(100.3, 51, 255, 255) / 255.;");
    let pixels = folder.pixels("a.glsl --size 64x64 --dither");
    assert!(pixels.chunks(4).all(|pixel| matches!(pixel, [100 | 101, 51, 255, 255])));
    for row in pixels.chunks(4 * 64) {
        let raised = row.iter().filter(|&&level| level == 101).count();
        assert!((17..=22).contains(&raised), "{raised} of 64");
    }
}

#[test]
fn the_dpi_is_recorded() {
    let folder = Folder::new();
    let file = |format: &str| {
        folder.run(&format!("render woven --size 9x9 --dpi 300 --format {format} -o -")).ok().stdout
    };
    let png = png::Decoder::new(Cursor::new(file("png"))).read_info().unwrap().info().pixel_dims.unwrap();
    assert_eq!((png.xppu, png.yppu, png.unit), (11_811, 11_811, png::Unit::Meter));
    assert_eq!(file("jpeg")[6..18], *b"JFIF\0\x01\x02\x01\x01\x2c\x01\x2c");
    let attribute = [&b"xDensity\0float\0\x04\0\0\0"[..], &300f32.to_le_bytes()].concat();
    assert!(file("exr").windows(attribute.len()).any(|bytes| bytes == attribute));
    if !has_ffmpeg() {
        return;
    }
    folder.write("a.webp", file("webp"));
    let frames =
        folder.tool("ffprobe", &["-v", "error", "-of", "json", "-show_frames", "a.webp"]).ok().json();
    let tags = &frames["frames"][0]["tags"];
    assert_eq!(
        [&tags["XResolution"], &tags["YResolution"]].map(|tag| tag.as_str().unwrap().replace(' ', "")),
        ["300000:1000"; 2]
    );
}

#[test]
fn what_a_format_cannot_hold_is_refused_before_drawing() {
    // Any drawing would end in a refusal of its own.
    let folder = with("for (;;) o += 1.;");
    for (options, words) in [
        ("--size 16384x1 -o a.webp", "WebP holds at most 16383 pixels a side, and the picture is 16384x1"),
        ("--size 1x32768 --scale 2 -o a.jpg", "JPEG holds at most 65500"),
        ("--size 65536x1 --duration 1 -o a.gif", "GIF holds at most 65535"),
        ("--size 8192x8192 --duration 1 -o a.mp4", "35651584 pixels a frame"),
        ("--size 40000x1 --scale 2", "from 1 to 65536"),
        ("--scale 0", "above 0"),
        ("--samples 33", "from 1 to 32"),
        ("--dpi 0", "from 1 to 65535"),
        ("--depth 16 -o a.jpg", "JPEG has 8 bits a channel, not 16"),
        ("--depth 8 -o a.exr", "EXR has 32 or 16 bits"),
        ("--alpha -o a.jpg", "JPEG cannot keep alpha"),
        ("--alpha --duration 1 -o a.mp4", "MP4 cannot keep alpha"),
        ("--duration 1 -o a.jpg", "JPEG holds one picture"),
        ("--duration 1 -o %04d.gif", "numbered frames are stills"),
        ("--duration 1 --fps 60 -o a.gif", "no more than 50"),
        ("-o a.psd", ".png, .jpg, .webp, .exr"),
    ] {
        folder.run(&format!("render a.glsl {options}")).exits(1).says(words);
    }
    let mut formats = vec!["png", "jpg", "webp", "exr", "gif --duration 1", "apng --duration 1"];
    if has_ffmpeg() {
        formats.push("mp4 --duration 1");
    }
    for format in formats {
        folder
            .run(&format!("render a.glsl --max-steps 9 --format {format}"))
            .exits(1)
            .says("more than 9 loop iterations");
    }
    assert_eq!(folder.names(), ["a.glsl"]);
    folder.run("render woven --size 2x2 --quality 5").exits(0).says("the quality changes nothing in PNG");
}

#[cfg(target_os = "linux")]
#[test]
fn a_huge_png_streams() {
    if !has_program("time") {
        return;
    }
    let folder = Folder::new();
    let peak = folder.peak_memory("render halftone_dots --size 16384x16384 --threads 32 -o a.png");
    assert!(peak < 200, "{peak} MiB");
    let mut reader = png::Decoder::new(Cursor::new(folder.read("a.png"))).read_info().unwrap();
    assert_eq!(std::iter::from_fn(|| reader.next_row().unwrap().map(drop)).count(), 16_384);
    reader.finish().unwrap();
}
