//! Image files, and sampling them from GLSL.

use std::io::Cursor;

use image::{DynamicImage, ImageEncoder, ImageFormat, RgbImage};
use screentone::{Filter, Texture, Wrap};

use super::{assert_claims, claiming, compile};

/// `t` and `iChannel1` have the texture, and `at(x, y)` fetches from it.
#[track_caller]
fn reads(texture: &Texture, globals: &str, claims: &[&str]) {
    let globals =
        format!("uniform sampler2D t;\n#define at(x, y) texelFetch(t, ivec2(x, y) + n, 0)\n{globals}");
    let shader = compile(&claiming(&globals, "", claims));
    let shader = shader.with_texture("t", texture).unwrap().with_texture("iChannel1", texture).unwrap();
    assert_claims(&shader, shader.inputs(), claims);
}

/// Red and green above, blue and white below.
fn quarters() -> Texture {
    Texture::from_rgba(2, 2, &[255, 0, 0, 255, 0, 255, 0, 255, 0, 0, 255, 255, 255, 255, 255, 255]).unwrap()
}

const COLOURS: &str =
    "const vec4 R = vec4(1, 0, 0, 1), G = vec4(0, 1, 0, 1), B = vec4(0, 0, 1, 1), W = vec4(1);
    #define is(a, b) (distance(a, b) < .005)";

#[test]
fn an_image_is_upright_mipmapped_and_repeating() {
    reads(
        &quarters(),
        &format!("{COLOURS}\nvec4 through(sampler2D image, vec2 uv) {{ return texture(image, uv); }}"),
        &[
            "at(0, 1) == R && at(1, 1) == G && at(0, 0) == B && at(2, 0) == vec4(0) && at(0, -1) == vec4(0)",
            "texture(t, vec2(.25, .75) + z) == R && texture2D(t, vec2(-1.25, 3.75) + z) == G",
            "is(texture(t, vec2(.5, .75) + z), (R + G) / 2.)",
            "is(textureLod(t, vec2(.25) + z, 1.), vec4(.5, .5, .5, 1)) && is(textureLod(t, vec2(.25), .5), vec4(.25, .25, .75, 1))",
            "is(textureGrad(t, vec2(.25), vec2(1, z), vec2(0)), vec4(.5, .5, .5, 1))",
            "textureSize(t, n) == ivec2(2) && textureSize(t, n + 1) == ivec2(1) && iChannelResolution[1] == vec3(2, 2, 1)",
            "textureProj(t, vec3(.5, 1.5, 2) + z) == R && textureProj(t, vec4(.5, 1.5, 9, 2)) == R",
            "textureOffset(t, vec2(.25) + z, ivec2(1, 0)) == W && texelFetchOffset(t, ivec2(n), 0, ivec2(1)) == G",
            "through(iChannel1, vec2(.25)) == B && through(iChannel0, p) == vec4(0, 0, 0, 1)",
        ],
    );
}

#[test]
fn the_level_follows_the_derivatives() {
    let claims = ["is(shrunk, vec4(.5, .5, .5, 1))", "biased == B"];
    let shader = compile(&claiming(
        COLOURS,
        "vec4 shrunk = texture(iChannel0, p - .25), biased = texture(iChannel0, p - .25, -1.);",
        &claims,
    ));
    let shader = shader.with_texture("iChannel0", &quarters()).unwrap();
    assert!(shader.warnings().is_empty());
    assert_claims(&shader, shader.inputs(), &claims);
}

#[test]
fn filter_and_wrap_can_be_chosen() {
    let nearest = quarters().with_filter(Filter::Nearest);
    reads(
        &nearest.clone().with_wrap(Wrap::Clamp),
        COLOURS,
        &["texture(t, vec2(1.6, .49) + z) == W && texture(t, vec2(-.1, 9)) == R"],
    );
    reads(
        &nearest.with_wrap(Wrap::Mirror),
        COLOURS,
        &["texture(t, vec2(1.6, .49) + z) == B && texture(t, vec2(1.4, -.1)) == W"],
    );
    reads(&quarters().with_filter(Filter::Linear), COLOURS, &["textureLod(t, vec2(.25) + z, 5.) == B"]);
}

#[test]
fn numbered_textures_have_a_resolution() {
    let claims = ["u_tex0Resolution == vec2(2)"];
    let shader = compile(&claiming("uniform sampler2D u_tex0; uniform vec2 u_tex0Resolution;", "", &claims));
    let error = shader.with_texture("u_tex1", &quarters()).unwrap_err();
    assert!(error.to_string().contains("did you mean `u_tex0`?"), "{error}");
    let shader = shader.with_texture("u_tex0", &quarters()).unwrap();
    assert_claims(&shader, shader.inputs(), &claims);
}

fn png(size: [u32; 2], colour: png::ColorType, depth: png::BitDepth, data: &[u8]) -> Vec<u8> {
    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, size[0], size[1]);
    encoder.set_color(colour);
    encoder.set_depth(depth);
    if colour == png::ColorType::Indexed {
        encoder.set_palette(&[0, 0, 0, 51, 102, 153][..]);
        encoder.set_trns(&[255, 204][..]);
    }
    encoder.write_header().unwrap().write_image_data(data).unwrap();
    file
}

#[test]
fn every_kind_of_png_is_read() {
    use png::{BitDepth::*, ColorType::*};
    for (colour, depth, data, expected) in [
        (Grayscale, One, &[0x80][..], "1"),
        (Grayscale, Eight, &[51], ".2, .2, .2, 1"),
        (GrayscaleAlpha, Eight, &[51, 102], ".2, .2, .2, .4"),
        (Indexed, Four, &[0x10], ".2, .4, .6, .8"),
        (Rgba, Eight, &[51, 102, 153, 0], ".2, .4, .6, 0"),
        (Grayscale, Sixteen, &[0, 100], "vec3(100) / 65535., 1"),
        (Rgba, Sixteen, &[0, 1, 0, 50, 1, 0, 128, 0], "vec4(1, 50, 256, 32768) / 65535."),
    ] {
        let texture = Texture::read("a.jpg", &png([1, 1], colour, depth, data)[..]).unwrap();
        reads(&texture, "", &[&format!("near(at(0, 0), vec4({expected}))")]);
    }
}

#[test]
fn photographs_are_turned_as_their_exif_says() {
    // Stored with white at the left, and marked to be turned clockwise.
    let stored = RgbImage::from_fn(32, 16, |x, _| [if x < 16 { 255 } else { 0 }; 3].into());
    let exif = b"MM\0*\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0\x06\0\0\0\0\0\0";
    fn encode(mut encoder: impl ImageEncoder, image: &RgbImage, exif: &[u8]) {
        encoder.set_exif_metadata(exif.to_vec()).unwrap();
        image.write_with_encoder(encoder).unwrap();
    }
    let mut files = [Vec::new(), Vec::new(), Vec::new()];
    encode(image::codecs::jpeg::JpegEncoder::new(&mut files[0]), &stored, exif);
    encode(image::codecs::webp::WebPEncoder::new_lossless(&mut files[1]), &stored, exif);
    encode(image::codecs::png::PngEncoder::new(&mut files[2]), &stored, exif);
    for file in files {
        let texture = Texture::read("photo", &file[..]).unwrap();
        assert_eq!(texture.size(), (16, 32));
        reads(&texture, "", &["at(8, 28).g > .98 && at(8, 3).g < .02"]);
    }
}

#[test]
fn a_bad_image_is_refused_by_name() {
    let mut whole = Cursor::new(Vec::new());
    DynamicImage::from(RgbImage::from_fn(64, 64, |x, y| [(x * y) as u8; 3].into()))
        .write_to(&mut whole, ImageFormat::Png)
        .unwrap();
    let wide = png([16_385, 1], png::ColorType::Grayscale, png::BitDepth::Eight, &[0; 16_385]);
    for (file, code, words) in [
        (&b""[..], "INPUT", "not a PNG, JPEG, WebP, GIF"),
        (b"qoif........", "INPUT", "not a PNG, JPEG, WebP, GIF"),
        (&whole.get_ref()[..300], "INPUT", "damaged"),
        (&wide, "BUDGET", "16384 texels a side"),
    ] {
        let error = Texture::read("a.png", file).unwrap_err();
        assert_eq!(error.code(), code);
        assert!(error.to_string().starts_with("`a.png`") && error.to_string().contains(words), "{error}");
    }
    assert_eq!(Texture::read("endless", std::io::repeat(0)).unwrap_err().code(), "INPUT");
    assert_eq!(Texture::from_rgba(2, 2, &[0; 15]).unwrap_err().code(), "INPUT");
}
