//! Files for print, as libtiff, Poppler and ffmpeg read them.

use screentone_testkit::needs::has_program;

use crate::readers::{glsl, has_ffmpeg};
use crate::support::{Folder, decode_png};

/// Its width is no whole number of bytes at one bit.
const SIZE: &str = "--size 37x21";

fn folder() -> Folder {
    let inks = "out vec4 proof; out vec4 cmyk;
        void main() { proof = vec4(1, 0, 0, 1); cmyk = vec4(gl_FragCoord.xy / iResolution.xy, .2, 0); }";
    Folder::new()
        .with("colour.glsl", glsl("o = vec4(uv, .3, 1. - .5 * uv.x);"))
        .with("grey.glsl", glsl("o = vec4(vec3(uv.x * uv.y), uv.x);"))
        .with("inks.glsl", inks)
}

fn has_poppler() -> bool {
    ["pdfinfo", "pdfimages", "pdftoppm"].into_iter().all(has_program)
}

/// What a program prints, with each run of spaces as one.
#[track_caller]
fn printed(folder: &Folder, line: &str) -> String {
    let words: Vec<&str> = line.split(' ').collect();
    folder.tool(words[0], &words[1..]).ok().text().split_whitespace().collect::<Vec<_>>().join(" ")
}

#[track_caller]
fn assert_prints(folder: &Folder, line: &str, facts: &[&str]) {
    let text = printed(folder, line);
    for fact in facts {
        assert!(text.contains(fact), "{line} does not say {fact:?}, but {text}");
    }
}

/// In its strict mode, which [`Folder::rgba_of`] uses, ffmpeg refuses even the baseline tags that it has no use for.
#[track_caller]
fn tiff_pixels(folder: &Folder, name: &str) -> Vec<u8> {
    let line = format!(
        "-v error -xerror -i {name} -sws_flags accurate_rnd+full_chroma_int -f rawvideo -pix_fmt rgba -"
    );
    folder.tool("ffmpeg", &line.split(' ').collect::<Vec<_>>()).ok().stdout
}

#[test]
fn a_png_can_be_grey_or_have_one_bit() {
    if !has_ffmpeg() {
        return;
    }
    let folder = folder();
    let colours = folder.pixels(&format!("colour.glsl {SIZE}"));
    let luma = |pixel: &[u8]| {
        0.2126 * f64::from(pixel[0]) + 0.7152 * f64::from(pixel[1]) + 0.0722 * f64::from(pixel[2])
    };
    for (options, form, tolerance) in [
        ("--grey", "gray", 0.51),
        ("--gray --alpha", "ya8", 0.51),
        ("--grey --depth 16", "gray16be", 1.5),
        ("--depth 1", "monob", 127.51),
    ] {
        folder.run(&format!("render colour.glsl {SIZE} {options} -o a.png")).ok();
        assert_eq!(folder.probe("a.png")["streams"][0]["pix_fmt"], form);
        let greys = folder.decoded("-i a.png", "gray");
        assert_eq!(greys.len(), 37 * 21);
        for (&grey, pixel) in greys.iter().zip(colours.chunks(4)) {
            assert!((f64::from(grey) - luma(pixel)).abs() < tolerance, "{options}: {grey} for {pixel:?}");
        }
    }
    folder.write("flat.glsl", glsl("o = vec4(.2);"));
    folder.run("render flat.glsl --size 100x100 --depth 1 --dither -o a.png").ok();
    let whites = folder.decoded("-i a.png", "gray").iter().filter(|&&grey| grey == 255).count();
    assert!(whites.abs_diff(2000) < 50, "{whites}");
}

#[test]
fn a_tiff_holds_what_a_png_does() {
    if !has_ffmpeg() || !has_program("tiffinfo") {
        return;
    }
    let folder = folder();
    for (options, bits, meaning) in [
        ("colour.glsl", 8, "RGB color"),
        ("colour.glsl --alpha", 8, "RGB color"),
        ("colour.glsl --depth 16 --compression best", 16, "RGB color"),
        ("colour.glsl --compression none", 8, "RGB color"),
        ("colour.glsl --grey", 8, "min-is-black"),
        ("grey.glsl --grey --depth 16", 16, "min-is-black"),
        ("grey.glsl", 8, "min-is-black"),
        ("tone_sheet --depth 1", 1, "min-is-white"),
    ] {
        for name in ["a.tiff", "a.png"] {
            folder.run(&format!("render {options} {SIZE} --dpi 254.5 -o {name}")).ok();
        }
        let bits = format!("Bits/Sample: {bits}");
        assert_prints(&folder, "tiffinfo -D a.tiff", &[&bits, meaning, "254.5, 254.5 pixels/inch"]);
        assert!(tiff_pixels(&folder, "a.tiff") == folder.rgba_of("a.png"), "{options}");
    }
}

#[test]
fn a_pdf_has_its_true_size_and_every_pixel() {
    if !has_ffmpeg() || !has_poppler() {
        return;
    }
    let folder = folder();
    for (options, image) in [
        ("colour.glsl", "rgb 3 8"),
        ("colour.glsl --compression none", "rgb 3 8"),
        ("grey.glsl", "gray 1 8"),
        ("tone_sheet --set lpi=10 --depth 1", "gray 1 1"),
    ] {
        for name in ["a.pdf", "a.png"] {
            folder.run(&format!("render {options} --size A6 --dpi 100 -o {name}")).ok();
        }
        assert_prints(&folder, "pdfinfo a.pdf", &["Pages: 1", "Page size: 297.638 x 419.528 pts"]);
        assert_prints(&folder, "pdfimages -list a.pdf", &[&format!("413 583 {image}"), "100 100"]);
        printed(&folder, "pdfimages -png a.pdf image");
        assert!(folder.rgba_of("image-000.png") == folder.rgba_of("a.png"), "{options}");
    }
    // The page is drawn the right way up, with green at the top and red at the right.
    folder.run("render colour.glsl --size 600x300 -o a.pdf").ok();
    printed(&folder, "pdftoppm -r 10 -png -singlefile a.pdf page");
    let (size, page) = decode_png(&folder.read("page.png"));
    assert!(size == (20, 10) && page[0] < 20 && page[1] > 230, "{size:?} {:?}", &page[..4]);
    folder.run("render grey.glsl --size 300inx1in --dpi 10 -o a.pdf").ok();
    assert!(String::from_utf8_lossy(&folder.read("a.pdf")).contains("/UserUnit 2"));
}

#[test]
fn colour_that_comes_after_bands_of_grey_is_kept() {
    if !has_ffmpeg() {
        return;
    }
    let folder = Folder::new().with("a.glsl", glsl("o = vec4(vec3(uv.x), uv.y); if (p.y < 1.) o.r = 1.;"));
    for options in ["", "--alpha --depth 16", "--compression none"] {
        for name in ["a.tif", "a.png"] {
            folder.run(&format!("render a.glsl --size 1024x1030 --threads 1 {options} -o {name}")).ok();
        }
        assert!(tiff_pixels(&folder, "a.tif") == folder.rgba_of("a.png"), "{options}");
    }
}

#[test]
fn an_output_named_cmyk_goes_to_a_tiff_or_a_pdf() {
    if !has_program("tiffinfo") || !has_poppler() {
        return;
    }
    let folder = folder();
    // Samples are averaged as amounts, though there is no black where an alpha would be.
    for options in ["", "--map cmyk", "--samples 2"] {
        folder.run(&format!("render inks.glsl --size 2x1 {options} -o a.tif")).ok();
        let facts = ["separated", "Samples/Pixel: 4", "300, 300 pixels/inch", "40 80 33 00 bf 80 33 00"];
        assert_prints(&folder, "tiffinfo -d a.tif", &facts);
    }
    folder.run("render inks.glsl --size 3x1 --depth 1 -o a.tif").ok();
    assert_prints(&folder, "tiffinfo -d a.tif", &["Bits/Sample: 1", "Strip 0: 4c c0"]);

    folder.run("render inks.glsl --size 2x1 -o a.pdf").ok();
    assert_prints(&folder, "pdfimages -list a.pdf", &["2 1 cmyk 4 8"]);
    printed(&folder, "pdfimages -tiff a.pdf image");
    assert_prints(&folder, "tiffinfo -d image-000.tif", &["40 80 33 00 bf 80 33 00"]);

    folder.run("render inks.glsl --size 1x1 --map proof -o a.tif").ok();
    assert_prints(&folder, "tiffinfo -d a.tif", &["RGB color", "ff 00 00"]);
    assert_eq!(folder.pixels("inks.glsl --size 1x1"), [255, 0, 0, 255]);
}

#[test]
fn every_command_with_a_size_takes_one_on_paper() {
    let folder = folder();
    assert_eq!(folder.pixels("grey.glsl --size 1inx5mm --dpi 100").len(), 4 * 100 * 20);
    for command in
        ["check", "probe --at 29,29", "profile", "bench --runs 1", "export --to wgsl", "test --update"]
    {
        folder.run(&format!("{command} grey.glsl --size .1inx.1in")).exits(0);
    }
    assert_eq!(decode_png(&folder.read("snapshots/grey.glsl.png")).0, (30, 30));
    folder.run("render grey.glsl --size A9").exits(2).says("the papers are A0");
}

#[test]
fn what_print_cannot_hold_is_refused() {
    let folder = folder();
    for (options, words) in [
        ("grey.glsl --size A0 --dpi 2400", "at 2400 dpi this size is 79465x112346"),
        ("grey.glsl --depth 1 -o a.jpg", "JPEG has 8 bits a channel, not 1"),
        ("grey.glsl --depth 16 -o a.pdf", "PDF has 8 or 1 bits"),
        ("grey.glsl --grey -o a.webp", "WebP is written only in colour"),
        ("grey.glsl --alpha -o a.pdf", "PDF cannot keep alpha"),
        ("grey.glsl --alpha --depth 1", "1 bit cannot keep alpha"),
        ("grey.glsl --duration 1 -o a.tif", "TIFF holds one picture"),
        ("inks.glsl --alpha -o a.tif", "CMYK cannot keep alpha"),
        ("inks.glsl --depth 16 -o a.tif", "CMYK has 8 or 1 bits"),
    ] {
        folder.run(&format!("render {options}")).exits(1).says(words);
    }
    assert_eq!(folder.names(), ["colour.glsl", "grey.glsl", "inks.glsl"]);
}

#[test]
fn a_file_does_not_depend_on_the_threads() {
    let folder = folder();
    for format in ["tif", "pdf", "png"] {
        let file = |threads: u32| {
            let options = "--size 2000x1100 --depth 1 --dither -o -";
            folder
                .run(&format!("render grey.glsl {options} --format {format} --threads {threads}"))
                .ok()
                .stdout
        };
        assert!(file(1) == file(8), "{format}");
    }
}

/// It is as wide as an A2 plate at 1200 dpi, and its pixels would take 240 MB in memory.
#[cfg(target_os = "linux")]
#[test]
fn a_plate_streams() {
    if !has_program("time") {
        return;
    }
    for name in ["a.tif", "a.pdf"] {
        let peak =
            folder().peak_memory(&format!("render grey.glsl --size 420x64mm --dpi 1200 --depth 1 -o {name}"));
        assert!(peak < 150, "{peak} MiB for {name}");
    }
}

#[test]
fn the_guides_commands_run() {
    let folder = Folder::new();
    folder.run("render woven --size 48x32 -o photo.jpg").ok();
    let mut commands = 0;
    for fence in include_str!("../../../../docs/halftones.md").split("```").skip(1).step_by(2) {
        let (language, text) = fence.split_once('\n').unwrap();
        if language == "glsl" {
            folder.write(text.lines().next().unwrap().trim_start_matches("// "), text);
            continue;
        }
        for line in text.lines() {
            // Whole pages would take minutes in a test's build.
            folder.run(&format!("{} --scale 0.05", line.strip_prefix("screentone ").unwrap())).ok();
            commands += 1;
        }
    }
    assert!(commands >= 6, "{commands}");
}

#[test]
fn with_alpha_one_ink_is_on_clear_paper() {
    let folder = Folder::new().with("grey.glsl", glsl("o = vec4(.7, .7, .7, 1);"));
    folder.run("render grey.glsl --size 8x8 -o grey.png").ok();
    for source in ["tone_sheet --set tone=0.3", "photo_screen -i grey.png"] {
        folder.run(&format!("render {source} --size 200x200 --alpha -o s.png")).ok();
        let (_, rgba) = crate::support::decode_png(&folder.read("s.png"));
        let inked = Vec::from_iter(rgba.chunks(4).filter(|pixel| pixel[3] != 0));
        assert!(inked.iter().all(|pixel| *pixel == [0, 0, 0, 255]));
        assert!(inked.len().abs_diff(12_000) < 400, "{}", inked.len());
    }
}

#[test]
fn at_one_bit_an_ink_of_any_colour_is_black() {
    let folder = Folder::new().with("grey.glsl", glsl("o = vec4(.2, .2, .2, 1);"));
    folder.run("render grey.glsl --size 200x100 -o grey.png").ok();
    let black_percent = |line: &str| {
        folder.run(&format!("render {line} --size 200x200 --depth 1 -o p.png")).ok();
        let decoder = png::Decoder::new(std::io::Cursor::new(folder.read("p.png")));
        let mut bits = [0; 200 * 200 / 8];
        decoder.read_info().unwrap().next_frame(&mut bits).unwrap();
        (bits.iter().map(|byte| byte.count_zeros()).sum::<u32>() + 200) / 400
    };
    // The photo fills half of the page, and a light ink draws its lights.
    for (colours, sheet, photo) in [
        ("", 30, 40),
        ("--set ink=#ffcc00", 30, 40),
        ("--set paper=#402010", 30, 40),
        ("--set ink=#ffe800 --set paper=#c8a070", 30, 10),
        ("--set ink=#ffffff --set paper=#000000", 70, 90),
    ] {
        assert_eq!(black_percent(&format!("tone_sheet {colours}")), sheet, "{colours}");
        let line = format!("photo_screen -i grey.png --set fit=contain {colours}");
        assert_eq!(black_percent(&line), photo, "{colours}");
    }
}

#[test]
fn one_command_writes_four_plates_of_one_bit_and_a_proof_in_colour() {
    let folder = Folder::new();
    folder.run(&format!("render cmyk_screen {SIZE} --map all --depth 1 -o all.tif")).ok();
    let names = ["black", "cyan", "magenta", "proof", "yellow"];
    assert_eq!(folder.names(), names.map(|name| format!("all_{name}.tif")));
    for name in names {
        let depth = if name == "proof" { 8 } else { 1 };
        folder.run(&format!("render cmyk_screen {SIZE} --map {name} --depth {depth} -o one.tif")).ok();
        assert_eq!(folder.read("one.tif"), folder.read(&format!("all_{name}.tif")), "{name}");
    }
}

#[test]
fn a_printers_habits_are_corrected() {
    let folder = Folder::new();
    folder.run("render tone_sheet --set ink=255,72,176").exits(1).says("`ink`");
    folder.run("render photo_screen --set paper=pink").exits(1).says("`#RRGGBB`");
    folder.run("render tone_sheet --size 4x6 -o a.pdf").exits(0).says("write `4x6in`");
    folder.run("render tone_sheet --size 4x6in --dpi 10 -o a.pdf").ok();
}
