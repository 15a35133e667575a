//! Writes lossless WebP. The encoder takes the whole picture at once.
//!
//! The lossy encoder of image-webp 0.2.5 is not used: it leaves the last row or column of an odd size green, and
//! shifts every colour by a level.

use std::io::{self, Write};

use image_webp::{ColorType, WebPEncoder};

use crate::{Bands, Canvas, sink};

/// Writes a WebP of at most 16,383 pixels a side.
pub fn write_webp(out: impl Write, canvas: &Canvas, bands: &mut dyn Bands) -> io::Result<()> {
    let mut pixels = canvas.buffer(if canvas.alpha { 4 } else { 3 })?;
    canvas.each_band(bands, |_, band| {
        if canvas.alpha {
            pixels.extend_from_slice(band);
        } else {
            pixels.extend(band.as_chunks().0.iter().flat_map(|&[red, green, blue, _]| [red, green, blue]));
        }
        Ok(())
    })?;
    sink::encode(out, |sink| {
        let mut encoder = WebPEncoder::new(sink);
        encoder.set_exif_metadata(canvas.dpi.map(exif).unwrap_or_default());
        let colours = if canvas.alpha { ColorType::Rgba8 } else { ColorType::Rgb8 };
        Ok(encoder.encode(&pixels, canvas.width, canvas.height, colours)?)
    })
}

/// WebP has no place for a resolution but Exif: a TIFF directory of XResolution and YResolution, which share
/// one fraction. The unit is inches by default.
fn exif(dpi: f64) -> Vec<u8> {
    const RATIONAL: u16 = 5;
    const FRACTION_AT: u32 = 8 + 2 + 2 * 12 + 4;
    let mut exif = b"II*\0\x08\0\0\0\x02\0".to_vec();
    for tag in [0x011a_u16, 0x011b] {
        exif.extend([tag, RATIONAL].into_iter().flat_map(u16::to_le_bytes));
        exif.extend([1, FRACTION_AT].into_iter().flat_map(u32::to_le_bytes));
    }
    exif.extend([0, (dpi * 1000.0).round() as u32, 1000].into_iter().flat_map(u32::to_le_bytes));
    exif
}
