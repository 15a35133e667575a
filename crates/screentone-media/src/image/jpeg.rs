//! Decoding a JPEG only if it is whole.
//!
//! A JPEG has no checksum and no length. Where its data ends early, the `image` crate makes up the rest in grey,
//! so its decoder is called directly here.

use image::RgbImage;
use zune_jpeg::JpegDecoder;
use zune_jpeg::zune_core::bytestream::ZCursor;
use zune_jpeg::zune_core::options::DecoderOptions;

use crate::container::{END_OF_IMAGE, jpeg_segments};

/// A run of ones, each byte followed by the zero that keeps it from being a marker. No Huffman code is all ones.
const UNDECODABLE: [[u8; 2]; 16] = [[0xff, 0]; 16];

/// Decodes a JPEG, or returns `None` unless every block of the picture is in the file.
pub fn decode(file: &[u8]) -> Option<RgbImage> {
    // The data is followed by bits that cannot be decoded, so a decoder that needs more than there is must fail.
    let end = end_of_image(file);
    let data = &file[..end.unwrap_or(file.len())];
    let trapped = [data, UNDECODABLE.as_flattened(), &[0xff, END_OF_IMAGE]].concat();

    // Cameras write sloppy headers, so only the picture's data is read strictly.
    let lenient =
        DecoderOptions::default().set_strict_mode(false).set_max_width(usize::MAX).set_max_height(usize::MAX);
    let mut decoder = JpegDecoder::new_with_options(ZCursor::new(&trapped), lenient);
    decoder.decode_headers().ok()?;
    let info = decoder.info()?;

    // Each block of 8×8 takes at least a bit. This refuses a false size before any memory is spent on it.
    let blocks = usize::from(info.width).div_ceil(8) * usize::from(info.height).div_ceil(8);
    // Only the last marker shows that a progressive file has all its scans. Webcams leave it out of others.
    if blocks > 8 * data.len() || (info.sof.is_progressive() && end.is_none()) {
        return None;
    }
    decoder.set_options(lenient.set_strict_mode(true));
    RgbImage::from_raw(info.width.into(), info.height.into(), decoder.decode().ok()?)
}

/// Where the marker that ends the picture starts, if the file has one.
fn end_of_image(file: &[u8]) -> Option<usize> {
    let marker = jpeg_segments(file)?.pop().filter(|last| last.kind == END_OF_IMAGE)?;
    file.element_offset(&marker.whole[0])
}
