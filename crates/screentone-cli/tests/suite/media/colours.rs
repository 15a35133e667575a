//! A clip's colours come through as they are meant.

use super::folder;
use crate::readers::{gaps, glsl, has_ffmpeg};
use crate::support::Folder;

const PATCHES: [[u8; 4]; 6] = [
    [255, 255, 255, 255],
    [0, 0, 0, 255],
    [200, 30, 40, 255],
    [40, 190, 60, 128],
    [30, 60, 210, 0],
    [128, 128, 128, 255],
];
const SIZE: &str = "96x16";

/// A folder with `patches.png`, a row of squares 16 pixels wide.
fn patches() -> Folder {
    let list =
        PATCHES.map(|[red, green, blue, alpha]| format!("vec4({red}, {green}, {blue}, {alpha})")).join(", ");
    let folder = folder().with("patches.glsl", glsl(&format!("o = vec4[]({list})[int(p.x) / 16] / 255.;")));
    folder.run(&format!("render patches.glsl --size {SIZE} --alpha -o patches.png")).ok();
    folder
}

/// The middle of each patch, in the first row.
fn middles(rgba: &[u8]) -> Vec<u8> {
    rgba.as_chunks::<4>().0.iter().skip(8).step_by(16).take(PATCHES.len()).flatten().copied().collect()
}

fn opaque() -> Vec<u8> {
    PATCHES.into_iter().flat_map(|[red, green, blue, _]| [red, green, blue, 255]).collect()
}

#[test]
fn a_lossless_clip_keeps_every_byte() {
    if !has_ffmpeg() {
        return;
    }
    let folder = folder();
    let noise = "-f lavfi -i nullsrc=s=33x17:r=5:d=1,format=gbrap,geq=r=random(0)*255:g=X*7+N:b=Y*13:a=X*Y";
    for (name, options) in
        [("a.mkv", "-c:v ffv1 -pix_fmt bgra"), ("a.mov", "-c:v qtrle"), ("a.mp4", "-c:v libx264rgb -qp 0")]
    {
        folder.ffmpeg(&format!("{noise} {options} {name}"));
        assert!(folder.pixels(&format!("pass.glsl -i {name} --alpha")) == folder.rgba_of(name), "{name}");
    }
    folder.ffmpeg("-f lavfi -i nullsrc=s=8x8:r=5:d=1,format=gbrap16,geq=r=X*4001:g=Y*313+N:b=77:a=65535 -pix_fmt rgba64be deep.apng");
    folder.run("render pass.glsl -i deep.apng --depth 16 -o out.apng").ok();
    assert!(folder.decoded("-i out.apng", "rgba64be") == folder.decoded("-i deep.apng", "rgba64be"));
}

#[test]
fn each_matrix_range_depth_and_sampling_gives_the_same_colours() {
    if !has_ffmpeg() {
        return;
    }
    let folder = patches();
    for (matrix, tag, range, pixels, codec) in [
        ("bt709", "bt709", "tv", "yuv420p", "libx264 -qp 0"),
        ("bt709", "bt709", "pc", "yuv420p", "libx264 -qp 0"),
        ("bt601", "smpte170m", "tv", "yuv422p", "ffv1"),
        ("bt601", "unknown", "tv", "yuv420p", "ffv1"),
        ("bt601", "bt470bg", "pc", "yuvj422p", "mjpeg -q:v 1"),
        ("bt709", "bt709", "tv", "yuv420p10le", "ffv1"),
        ("bt709", "bt709", "tv", "yuv444p12le", "ffv1"),
        ("bt2020", "bt2020nc", "tv", "yuv444p", "ffv1"),
        ("bt709", "bt709", "tv", "yuv440p", "ffv1"),
    ] {
        let convert =
            format!("scale=out_color_matrix={matrix}:out_range={range}:flags=accurate_rnd,format={pixels}");
        folder.ffmpeg(&format!(
            "-i patches.png -vf {convert} -colorspace {tag} -color_range {range} -c:v {codec} a.mkv"
        ));
        let (_, most) = gaps(&middles(&folder.pixels("pass.glsl -i a.mkv")), &opaque());
        assert!(most <= 2, "{tag} {range} {pixels}: {most}");
    }
}

#[test]
fn alpha_comes_through_prores_and_vp9_both_ways() {
    if !has_ffmpeg() {
        return;
    }
    let folder = patches();
    for name in ["a.mov", "a.webm"] {
        folder.run(&format!("render patches.glsl --size {SIZE} --alpha --duration 0.1 -o {name}")).ok();
        let (_, most) =
            gaps(&middles(&folder.pixels(&format!("pass.glsl -i {name} --alpha"))), PATCHES.as_flattened());
        assert!(most <= if name == "a.mov" { 1 } else { 4 }, "{name}: {most}");
    }
    let keys = ["codec_name", "profile", "color_space", "color_primaries", "color_transfer", "color_range"];
    assert_eq!(
        keys.map(|key| folder.facts("a.mov", key).join("")),
        ["prores", "4444", "bt709", "bt709", "bt709", "tv"]
    );
    assert!(gaps(&middles(&folder.rgba_of("a.mov")), PATCHES.as_flattened()).1 <= 1);

    folder.run("render patches.glsl --size 95x15 --duration 0.1 -o odd.mov").ok();
    assert_eq!(
        ["profile", "width", "height"].map(|key| folder.facts("odd.mov", key).join("")),
        ["HQ", "95", "15"]
    );
    assert!(gaps(&middles(&folder.pixels("pass.glsl -i odd.mov")), &opaque()).1 <= 1);
}

#[test]
fn hdr_and_wide_primaries_are_converted() {
    if !has_ffmpeg() {
        return;
    }
    let folder = patches().with("dim.glsl", glsl("o = vec4(texture(iChannel0, uv).rgb * .75, 1);"));
    folder.run("render dim.glsl -i patches.png -o dim.png").ok();
    let dim = middles(&folder.pixels("dim.glsl -i patches.png"));
    // zimg puts the picture's white at 203 candelas, where BT.2408 has it. What lies below the knee must come back.
    let from_srgb = "zscale=tin=iec61966-2-1:pin=bt709:min=gbr:rin=pc:npl=203:p=bt2020:m=bt2020nc:r=tv";
    let tags = "-color_primaries bt2020 -colorspace bt2020nc -c:v ffv1";
    for transfer in ["smpte2084", "iec61966-2-1"] {
        let convert = format!("format=gbrp,{from_srgb}:t={transfer},format=yuv420p10le");
        folder.ffmpeg(&format!("-i dim.png -vf {convert} -color_trc {transfer} {tags} a.mkv"));
        let (_, most) = gaps(&middles(&folder.pixels("pass.glsl -i a.mkv")), &dim);
        assert!(most <= 3, "{transfer}: {most}");
    }
    // In HLG, BT.2408 has a grey card at 38% of the signal, which is 26 candelas, and paper white at 75%.
    for (signal, level) in [(0.0, 0), (0.38, 100), (0.75, 231), (1.0, 251)] {
        let grey = format!("nullsrc=s=16x16:d=0.04,format=yuv420p10le,geq={}:512:512", 64.0 + 876.0 * signal);
        folder.ffmpeg(&format!("-f lavfi -i {grey} -color_trc arib-std-b67 {tags} a.mkv"));
        let found = folder.reds("pass.glsl -i a.mkv")[0];
        assert!(found.abs_diff(level) <= 1, "{signal} gives {found}");
    }
    folder.ffmpeg("-i dim.png -pix_fmt yuv420p -colorspace ictcp -c:v ffv1 a.mkv");
    folder.run("render pass.glsl -i a.mkv").exits(1).says("has the colour matrix `ictcp`");
}
