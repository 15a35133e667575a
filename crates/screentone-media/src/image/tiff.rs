//! Reading the kinds of TIFF that the `image` crate refuses: palette, grey with alpha, and YCbCr.
//!
//! The `tiff` crate unpacks neither a palette's indices nor subsampled colour. It does unpack grey, so it is given a
//! copy of the file whose tags call those samples grey.

use std::io::Cursor;

use image::metadata::Orientation;
use image::{DynamicImage, ImageBuffer, RgbImage};
use tiff::decoder::{Decoder, DecodingResult, Limits};
use tiff::tags::{ByteOrder, Tag};

use super::Texture;

const GREY: u32 = 1;
const PALETTE: u32 = 3;
const YCBCR: u32 = 6;
const JPEG: u32 = 7;

type Reader<'f> = Decoder<Cursor<&'f [u8]>>;

/// Returns the image and how it should be turned, or `None` if it is of another kind or cannot be read.
pub fn decode(file: &[u8]) -> Option<(DynamicImage, Orientation)> {
    let mut reader = open(file)?;
    let (width, height) = reader.dimensions().ok().filter(|size| size.0.max(size.1) <= Texture::MAX_SIDE)?;
    let samples = number(&mut reader, Tag::SamplesPerPixel).unwrap_or(1);
    let is_interleaved = number(&mut reader, Tag::PlanarConfiguration).unwrap_or(1) == 1;
    let image = match (number(&mut reader, Tag::PhotometricInterpretation)?, samples) {
        (PALETTE, 1) => paletted(file, &mut reader)?.into(),
        (YCBCR, 3) if is_interleaved => ycbcr(file, &mut reader)?.into(),
        (GREY, 2) if is_interleaved => match reader.read_image().ok()? {
            DecodingResult::U8(pairs) => {
                DynamicImage::ImageLumaA8(ImageBuffer::from_raw(width, height, pairs)?)
            }
            DecodingResult::U16(pairs) => {
                DynamicImage::ImageLumaA16(ImageBuffer::from_raw(width, height, pairs)?)
            }
            _ => return None,
        },
        _ => return None,
    };
    let orientation =
        number(&mut reader, Tag::Orientation).and_then(|exif| Orientation::from_exif(exif as u8));
    Some((image, orientation.unwrap_or(Orientation::NoTransforms)))
}

fn open(file: &[u8]) -> Option<Reader<'_>> {
    let mut limits = Limits::default();
    limits.decoding_buffer_size = 4 * (Texture::MAX_SIDE as usize).pow(2);
    limits.intermediate_buffer_size = file.len();
    Some(Decoder::new(Cursor::new(file)).ok()?.with_limits(limits))
}

fn number(reader: &mut Reader, tag: Tag) -> Option<u32> {
    reader.find_tag_unsigned(tag).ok()?
}

fn paletted(file: &[u8], reader: &mut Reader) -> Option<RgbImage> {
    let (width, height) = reader.dimensions().ok()?;
    let bits = number(reader, Tag::BitsPerSample).filter(|bits| [1, 2, 4, 8].contains(bits))?;
    // The map holds all the reds, then the greens and then the blues.
    let map = reader.get_tag_u16_vec(Tag::ColorMap).ok().filter(|map| map.len() == 3 << bits)?;
    let indices = bytes_with_tags(file, reader, &[(Tag::PhotometricInterpretation, GREY)])?;
    let row_bits = (width * bits).next_multiple_of(8) as usize;
    Some(RgbImage::from_fn(width, height, |x, y| {
        let bit = y as usize * row_bits + (x * bits) as usize;
        let index = usize::from(indices[bit / 8] << (bit % 8) >> (8 - bits));
        [0, 1, 2].map(|channel| (map[(channel << bits) + index] >> 8) as u8).into()
    }))
}

/// The samples lie in units: the lumas of a block of pixels, and then one Cb and one Cr.
fn ycbcr(file: &[u8], reader: &mut Reader) -> Option<RgbImage> {
    let (width, height) = reader.dimensions().ok()?;
    let is_jpeg = number(reader, Tag::Compression) == Some(JPEG);
    let [across, down] = match reader.find_tag_unsigned_vec(Tag::ChromaSubsampling).ok()?.as_deref() {
        // A JPEG's own decoder fills in its colour.
        _ if is_jpeg => [1, 1],
        Some(&[across @ 1..=4, down @ 1..=4]) => [across, down],
        Some(_) => return None,
        None => [2, 2],
    };
    let unit = across * down + 2;
    let row = width.div_ceil(across) * unit;
    let strip_rows = number(reader, Tag::RowsPerStrip).unwrap_or(height);
    let as_grey = [
        (Tag::PhotometricInterpretation, GREY),
        (Tag::SamplesPerPixel, 1),
        (Tag::BitsPerSample, 8),
        (Tag::SampleFormat, 1),
        (Tag::ImageWidth, row),
        (Tag::ImageLength, height.div_ceil(down)),
        (Tag::RowsPerStrip, strip_rows.div_ceil(down)),
    ];
    let is_subsampled = across * down > 1;
    let is_plain = reader.strip_count().is_ok() && number(reader, Tag::Predictor).unwrap_or(1) == 1;
    if reader.get_tag_u16_vec(Tag::BitsPerSample).ok()? != [8; 3] || (is_subsampled && !is_plain) {
        return None;
    }
    let units = bytes_with_tags(file, reader, if is_subsampled { &as_grey } else { &[] })?;
    let ranges = fractions(reader, Tag::Unknown(532)).unwrap_or([0.0, 255.0, 128.0, 255.0, 128.0, 255.0]);
    let [red_share, green_share, blue_share] =
        fractions(reader, Tag::Unknown(529)).unwrap_or([0.299, 0.587, 0.114]);
    let scaled = |code: u8, channel: usize, span: f32| {
        (f32::from(code) - ranges[2 * channel]) * span / (ranges[2 * channel + 1] - ranges[2 * channel])
    };
    Some(RgbImage::from_fn(width, height, |x, y| {
        let samples = &units[(y / down * row + x / across * unit) as usize..][..unit as usize];
        let luma = scaled(samples[(y % down * across + x % across) as usize], 0, 255.0);
        let blue = luma + scaled(samples[samples.len() - 2], 1, 127.0) * (2.0 - 2.0 * blue_share);
        let red = luma + scaled(samples[samples.len() - 1], 2, 127.0) * (2.0 - 2.0 * red_share);
        let green = (luma - blue_share * blue - red_share * red) / green_share;
        [red, green, blue].map(|level| level.round() as u8).into()
    }))
}

fn fractions<const N: usize>(reader: &mut Reader, tag: Tag) -> Option<[f32; N]> {
    let tiff::decoder::ifd::Value::List(values) = reader.find_tag(tag).ok()?? else { return None };
    let fraction = |value| match value {
        tiff::decoder::ifd::Value::Rational(numerator, denominator) => {
            Some(numerator as f32 / denominator as f32)
        }
        _ => None,
    };
    values.into_iter().map(fraction).collect::<Option<Vec<_>>>()?.try_into().ok()
}

/// Unpacks the samples as they would be if the tags that the file has held these numbers instead.
fn bytes_with_tags(file: &[u8], reader: &mut Reader, tags: &[(Tag, u32)]) -> Option<Vec<u8>> {
    const ENTRY_BYTES: usize = 12;
    const LONG: u32 = 4;
    let is_little = reader.byte_order() == ByteOrder::LittleEndian;
    let long = |number: u32| if is_little { number.to_le_bytes() } else { number.to_be_bytes() };
    let short =
        |number: u32| if is_little { (number as u16).to_le_bytes() } else { (number as u16).to_be_bytes() };
    // BigTIFF has another number here, and longer entries.
    if file[2..4] != short(42) {
        return None;
    }
    let directory = reader.ifd_pointer()?.0;
    reader.goto_offset_u64(directory).ok()?;
    let count = usize::from(reader.read_short().ok()?);
    let mut copy = file.to_vec();
    for entry in
        copy.get_mut(directory as usize + 2..)?.as_chunks_mut::<ENTRY_BYTES>().0.iter_mut().take(count)
    {
        if let Some(&(_, number)) = tags.iter().find(|(tag, _)| entry[..2] == short(tag.to_u16().into())) {
            entry[2..].copy_from_slice(&[&short(LONG)[..], &long(1), &long(number)].concat());
        }
    }
    match open(&copy)?.read_image().ok()? {
        DecodingResult::U8(bytes) => Some(bytes),
        _ => None,
    }
}
