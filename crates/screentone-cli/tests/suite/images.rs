//! Image files that are missing, damaged or only untidy.

use std::process::Command;

use crate::readers::{gaps, has_ffmpeg};
use crate::support::{Folder, Run};

const COPY: &str = "void mainImage(out vec4 o, vec2 p) { o = texture(iChannel0, p / iResolution.xy); }";

fn draw(folder: &Folder, image: &[u8]) -> Run {
    folder.write("image", image);
    folder.run("render copy.glsl --texture iChannel0=image --size 32x32 --format rgba -o -")
}

fn photo(folder: &Folder, ending: &str) -> Vec<u8> {
    folder.run(&format!("render marble --size 203x150 -o photo.{ending}")).ok();
    folder.read(&format!("photo.{ending}"))
}

/// As a baseline file, with restart markers, and progressive.
fn jpegs(folder: &Folder) -> Vec<Vec<u8>> {
    let (_, rgba) = crate::support::decode_png(&photo(folder, "png"));
    let encode = |is_progressive: bool, restarts: u16| {
        let mut file = Vec::new();
        let mut encoder = jpeg_encoder::Encoder::new(&mut file, 80);
        encoder.set_progressive(is_progressive);
        encoder.set_restart_interval(restarts);
        // A thumbnail ends with the same marker as the picture.
        encoder.add_app_segment(5, vec![0xff, 0xd8, 0xff, 0xd9]).unwrap();
        encoder.encode(&rgba, 203, 150, jpeg_encoder::ColorType::Rgba).unwrap();
        file
    };
    vec![photo(folder, "jpg"), encode(false, 4), encode(true, 0)]
}

#[test]
fn part_of_an_image_is_an_error() {
    let folder = Folder::new().with("copy.glsl", COPY);
    for whole in jpegs(&folder).into_iter().chain(["png", "webp"].map(|ending| photo(&folder, ending))) {
        draw(&folder, &whole).ok();
        for share in [30, 50, 97] {
            let part = &whole[..whole.len() * share / 100];
            draw(&folder, part).exits(1).says("`image` is damaged");
            // A program that mends files adds the marker that ends a JPEG.
            draw(&folder, &[part, &[0xff, 0xd9]].concat()).exits(1).says("`image` is damaged");
        }
    }
}

#[test]
fn an_untidy_jpeg_draws_as_a_clean_one() {
    let folder = Folder::new().with("copy.glsl", COPY);
    let clean = photo(&folder, "jpg");
    let expected = draw(&folder, &clean).ok().stdout;
    let first_segment_end = 4 + usize::from(u16::from_be_bytes([clean[4], clean[5]]));
    let (head, tail) = clean.split_at(first_segment_end);
    let with_stray_bytes = [head, &[0; 9], tail].concat();
    let with_second_picture = [&clean[..], &clean[..clean.len() / 2]].concat();
    let with_no_last_marker = clean[..clean.len() - 2].to_vec();
    for untidy in [with_stray_bytes, with_second_picture, with_no_last_marker] {
        assert!(draw(&folder, &untidy).ok().stdout == expected);
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_jpeg_that_claims_a_huge_size_is_refused_in_little_memory() {
    let folder = Folder::new().with("copy.glsl", COPY);
    for mut file in jpegs(&folder) {
        let frame = file.windows(3).position(|bytes| matches!(bytes, [0xff, 0xc0 | 0xc2, 0])).unwrap();
        file[frame + 5..frame + 9].copy_from_slice(&[0x40, 0, 0x40, 0]);
        folder.write("huge.jpg", file);
        let line = "ulimit -d 400000 && exec \"$0\" check copy.glsl --texture iChannel0=huge.jpg";
        let mut command = Command::new("sh");
        command.args(["-c", line, env!("CARGO_BIN_EXE_screentone")]).current_dir(folder.path(""));
        Run::of(&mut command).exits(1).says("does not hold all of its 16384x16384 pixels");
    }
}

#[test]
fn a_mistyped_image_is_an_error_unless_another_is_bound() {
    let folder = Folder::new().with("a.glsl", format!("#iChannel0 \"file://phto.png\"\n{COPY}"));
    photo(&folder, "png");
    for line in ["check a.glsl", "render a.glsl"] {
        folder.run(line).exits(1).says("cannot find `phto.png`").says("a.glsl:1:");
    }
    folder.run("render a.glsl --texture iChannel0=photo.png --size 2x2").ok();
}

#[test]
fn a_whole_jpeg_is_read_however_it_is_sampled() {
    if !has_ffmpeg() {
        return;
    }
    let folder = Folder::new().with("copy.glsl", COPY);
    let expected = draw(&folder, &photo(&folder, "png")).ok().stdout;
    for pixels in ["yuvj420p", "yuvj422p", "yuvj444p"] {
        folder
            .tool(
                "ffmpeg",
                &["-v", "error", "-y", "-i", "photo.png", "-q:v", "2", "-pix_fmt", pixels, "a.jpg"],
            )
            .ok();
        let drawn = draw(&folder, &folder.read("a.jpg")).ok().stdout;
        assert!(gaps(&drawn, &expected).0 < 2.0, "{pixels}");
    }
}
