//! The kinds of file that a texture is read from.

use std::io::Cursor;

use image::{DynamicImage, ImageFormat, Rgb32FImage, RgbImage};
use screentone::{Filter, Format, Renderer, Texture};

use super::{compile, with_body};
use crate::support::sized;

/// The floats that a shader reads from a file, top row first.
fn read(name: &str, file: &[u8]) -> Vec<f32> {
    let texture = Texture::read(name, file).unwrap().with_filter(Filter::Nearest);
    let shader =
        compile(&with_body("", "o = texelFetch(iChannel0, ivec2(p), 0);")).with_inputs(&[texture]).unwrap();
    Renderer::builder(&shader).alpha(true).build().unwrap().render_floats(&shader.inputs()).unwrap()
}

fn encoded(image: impl Into<DynamicImage>, format: ImageFormat) -> Vec<u8> {
    let mut file = Cursor::new(Vec::new());
    image.into().write_to(&mut file, format).unwrap();
    file.into_inner()
}

#[test]
fn each_kind_of_eight_bits_is_upright_and_refused_if_it_is_cut_short() {
    let image = RgbImage::from_fn(9, 8, |x, y| [255 * u8::from(x == 0), 255 * u8::from(y == 0), 0].into());
    let expected = read("a.png", &encoded(image.clone(), ImageFormat::Png));
    for (name, format) in [
        ("a", ImageFormat::Gif),
        ("a", ImageFormat::Tiff),
        ("a", ImageFormat::Bmp),
        ("A.TGA", ImageFormat::Tga),
    ] {
        let file = encoded(image.clone(), format);
        assert_eq!(read(name, &file), expected, "{format:?}");
        let error = Texture::read(name, &file[..file.len() / 2]).unwrap_err();
        assert!(error.to_string().contains("damaged"), "{format:?}: {error}");
    }
}

#[test]
fn radiance_and_tiff_keep_floats_above_one() {
    let image = Rgb32FImage::from_fn(1, 2, |_, y| [[64.0, 1.0, 0.5], [0.25, 0.0, 0.125]][y as usize].into());
    for format in [ImageFormat::Hdr, ImageFormat::Tiff] {
        assert_eq!(read("a", &encoded(image.clone(), format)), [64.0, 1.0, 0.5, 1.0, 0.25, 0.0, 0.125, 1.0]);
    }
}

#[test]
fn our_own_exr_is_read_as_the_light_that_it_holds() {
    let shader = compile(&with_body("", "o = vec4(p.y > 1. ? 2 : 0, 1, 0, 1);"));
    let mut file = Vec::new();
    Renderer::new(&shader).unwrap().write(&sized(&shader, 1, 2), Format::Exr, &mut file).unwrap();
    let floats = read("a.exr", &file);
    assert!((floats[0] - 2_f32.powf(2.2)).abs() < 1e-4, "{floats:?}");
    assert_eq!(floats[1..], [1.0, 0.0, 1.0, 0.0, 1.0, 0.0, 1.0]);
    assert!(Texture::read("a.exr", &file[..file.len() - 9]).unwrap_err().to_string().contains("damaged"));
}

#[test]
fn an_exr_may_have_one_channel_or_name_its_colours_by_layer() {
    use exr::prelude::{AnyChannel, AnyChannels, FlatSamples, Image, WritableImage};

    let of = |channels: &[(&str, f32)]| {
        let channels =
            channels.iter().map(|&(name, value)| AnyChannel::new(name, FlatSamples::F32(vec![value])));
        let mut file = Cursor::new(Vec::new());
        Image::from_channels((1, 1), AnyChannels::sort(channels.collect()))
            .write()
            .to_buffered(&mut file)
            .unwrap();
        read("a.exr", file.get_ref())
    };
    assert_eq!(of(&[("Z", -3.0)]), [-3.0, -3.0, -3.0, 1.0]);
    assert_eq!(
        of(&[("AO.R", 9.0), ("Combined.R", 2.0), ("Combined.B", 3.0), ("Combined.A", 0.5)]),
        [2.0, 0.0, 3.0, 0.5]
    );
}

/// Makes an uncompressed TIFF of one strip, from its tags of one number, one tag of several, and its samples.
fn tiff(tags: &[(u16, u16)], list: (u16, &[u16]), samples: &[u8]) -> Vec<u8> {
    let mut file = Cursor::new(Vec::new());
    let mut encoder = tiff::encoder::TiffEncoder::new(&mut file).unwrap();
    let mut directory = encoder.image_directory().unwrap();
    let tag = tiff::tags::Tag::from_u16_exhaustive;
    let offset = directory.write_data(samples).unwrap();
    for &(number, value) in [(273, offset as u16), (279, samples.len() as u16)].iter().chain(tags) {
        directory.write_tag(tag(number), value).unwrap();
    }
    directory.write_tag(tag(list.0), list.1).unwrap();
    directory.finish().unwrap();
    file.into_inner()
}

#[test]
fn a_tiff_may_have_a_palette_grey_with_alpha_or_subsampled_colour() {
    let bytes =
        |file: &[u8]| read("a", file).iter().map(|level| (level * 255.0).round() as u8).collect::<Vec<_>>();
    let paletted =
        tiff(&[(256, 1), (257, 2), (258, 1), (262, 3)], (320, &[0xffff, 0, 0, 0x8080, 0, 0]), &[0x80, 0]);
    assert_eq!(bytes(&paletted), [0, 128, 0, 255, 255, 0, 0, 255]);
    let grey = tiff(&[(256, 1), (257, 1), (262, 1), (277, 2), (338, 2)], (258, &[8, 8]), &[50, 100]);
    assert_eq!(bytes(&grey), [50, 50, 50, 100]);
    // Three pixels take two units of 2×2, the first grey and the second red.
    let units = [10, 20, 0, 0, 128, 128, 76, 0, 0, 0, 85, 255];
    let subsampled = tiff(&[(256, 3), (257, 1), (262, 6), (277, 3)], (258, &[8, 8, 8]), &units);
    assert_eq!(bytes(&subsampled), [10, 10, 10, 255, 20, 20, 20, 255, 254, 0, 0, 255]);
}
