//! A material's maps, as files.

use crate::support::Folder;

const SLAB: &str =
    "@shader #slab { @profile extended; @fragment { color: #c84; height: .5; roughness: .2; } }";

fn first_pixel(folder: &Folder, name: &str) -> Vec<u8> {
    let mut reader = png::Decoder::new(std::io::Cursor::new(folder.read(name))).read_info().unwrap();
    let mut bytes = vec![0; reader.output_buffer_size().unwrap()];
    let frame = reader.next_frame(&mut bytes).unwrap();
    bytes[..frame.color_type.samples()].to_vec()
}

#[test]
fn one_command_writes_every_map() {
    for (output, pattern) in [
        ("", "slab_$.png"),
        ("-o wall.png", "wall_$.png"),
        ("-o m/{map}.png", "m/$.png"),
        ("-o m/", "m/slab_$.png"),
    ] {
        let folder = Folder::new().with("slab.tone", SLAB);
        folder.run(&format!("render slab.tone --map all --size 4x4 {output}")).ok();
        let found = ["color", "height", "normal", "roughness"]
            .map(|map| first_pixel(&folder, &pattern.replace('$', map)));
        assert_eq!(found, [vec![204, 136, 68], vec![128], vec![128, 128, 255], vec![51]], "{output}");
        assert!(!folder.path(pattern.replace('$', "metallic")).exists());
    }
}

#[test]
fn data_has_16_bits_if_asked_and_names_no_colour_space() {
    let folder = Folder::new().with("slab.tone", SLAB);
    folder.run("render slab.tone --map height --size 1x1 --depth 16 -o h.png").ok();
    let mut reader = png::Decoder::new(std::io::Cursor::new(folder.read("h.png"))).read_info().unwrap();
    let mut bytes = [0; 8];
    reader.next_frame(&mut bytes).unwrap();
    assert_eq!(bytes[..2], [128, 0]);
    let info = reader.info();
    assert_eq!(info.color_type, png::ColorType::Grayscale);
    assert!(info.srgb.is_none() && info.gama_chunk.is_none() && info.icc_profile.is_none());
}

#[test]
fn what_cannot_be_done_with_maps_is_named() {
    let folder = Folder::new().with("slab.tone", SLAB);
    for (line, words) in [
        ("render slab.tone --map metallic", "it has color, height, normal, roughness"),
        ("render slab.tone --map norml", "did you mean `normal`?"),
        ("render halftone_dots --map normal", "takes a `height`"),
        ("render slab.tone --map all -o -", "standard output"),
        ("render slab.tone --map all --grey", "would spoil the colour and the normal"),
        ("render rings --map all", "`rings.glsl` has only its colour"),
        ("render slab.tone --map all --values -", "cannot read standard input again"),
        ("render slab.tone --map normal --normal-strength 101", "from 0 to 100"),
        ("export slab.tone --map height --to glsl", "not its height map alone"),
    ] {
        folder.run(line).exits(1).says(words);
    }
    assert_eq!(folder.names(), ["slab.tone"]);
    folder.run("render slab.tone --directx --size 1x1").exits(0).says("add `--map normal`");
    folder.run("export slab.tone --to hlsl").exits(0).says("has only the colour");
}

#[test]
fn a_material_reads_the_size_and_the_resolution_of_its_page() {
    let source = "@shader #p { @profile extended; @fragment { color: #000; height: min(resolution.x / dpi / 5, 1); } }";
    let folder = Folder::new().with("p.tone", source);
    for dpi in [10, 40] {
        folder.run(&format!("render p.tone --map height --size 2inx1in --dpi {dpi} -o p.png")).ok();
        assert_eq!(first_pixel(&folder, "p.png"), [102]);
    }
}

#[test]
fn no_step_tiles_while_an_image_has_a_seam() {
    let source = "@shader #p { @profile extended; @uniform photo: image; @uniform lift: int(0, 2, 1);
        @fragment { color: texture(photo, uv); height: lift / 2; } }";
    let ramp = "void mainImage(out vec4 o, vec2 p) { o = vec4(p.y / iResolution.y); }";
    let folder = Folder::new().with("p.tone", source).with("ramp.glsl", ramp);
    folder.run("render ramp.glsl --size 64x64 -o ramp.png").ok();
    let line = folder.run("check p.tone --tile -i ramp.png --json").exits(1).json();
    assert_eq!(line["tile"]["steps"]["lift"], serde_json::json!([]));
}

#[test]
fn values_that_an_ir_cannot_hold_are_named() {
    let folder = Folder::new();
    folder.run("export bricks --to ir").ok();
    folder.run("export bricks --to ir --set bond=stack").exits(0).says("set `bond` where it is used");
}

#[test]
fn the_guides_commands_run() {
    let folder = Folder::new();
    let mut commands = 0;
    for fence in include_str!("../../../../docs/textures.md").split("```").skip(1).step_by(2) {
        let (language, text) = fence.split_once('\n').unwrap();
        if language == "tone" {
            folder.write(text.lines().next().unwrap().trim_start_matches("// "), text);
            continue;
        }
        for line in text.lines() {
            folder.run(&line.strip_prefix("screentone ").unwrap().replace("512x512", "48x48")).ok();
            commands += 1;
        }
    }
    assert!(commands >= 10, "{commands}");
    for name in ["wall_occlusion.png", "studs_metallic.png", "embossed.png", "cobbles.glb"] {
        assert!(folder.path(name).exists(), "{name}");
    }
}

#[test]
fn a_photos_seam_is_found_in_a_picture_that_is_smaller_than_it() {
    let source =
        "@shader #p { @profile extended; @uniform photo: image; @fragment { color: texture(photo, uv); } }";
    // The stripes tile, and change as much in a few texels as the gradient does at its seam.
    let photo = "void mainImage(out vec4 o, vec2 p) {
        float v = p.y / iResolution.y;
        o = vec4(vec3(.4 + .2 * v + .3 * sin(v * 6.2832 * 8.)), 1);
    }";
    let folder = Folder::new().with("p.tone", source).with("photo.glsl", photo);
    folder.run("render photo.glsl --size 600x600 -o photo.png").ok();
    let line = folder.run("check p.tone --tile -i photo.png --size 64x64 --json").exits(1).json();
    assert_eq!(line["tile"]["seams"][0]["join"], "top-bottom");
}

#[test]
fn check_shows_colours_and_choices_as_they_are_written() {
    let source =
        "@shader #p { @profile extended; @uniform paint: color(#2F5D7C); @uniform cut: choice(flat, deep);
        @fragment { color: paint * pick(cut, 1, .5); } }";
    let run = Folder::new().with("p.tone", source).run("check p.tone").ok();
    let report = run.text();
    assert!(
        report.ends_with("  paint  color = #2F5D7C\n  cut    choice = flat, one of flat deep\n"),
        "{report}"
    );
}
