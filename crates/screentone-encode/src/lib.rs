//! Writes rows of pixels to image files, holding only a band of them at a time.
//!
//! This crate is internal to Screentone and may change in any release; use the `screentone` crate.

#![forbid(unsafe_code)]

use std::io::{self, Write};
use std::ops::Range;

/// Large enough to keep every core busy, and small enough to stay in cache until it is encoded.
const BAND_BYTES: u32 = 4 << 20;
const PNG_CHUNK_BYTES: usize = 64 << 10;

/// How a picture is stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// An 8-bit PNG, compressed for speed.
    Png {
        /// Whether alpha is kept.
        alpha: bool,
    },
    /// The pixels as they are given, with no header.
    Rgba,
}

/// Writes a picture. `draw` fills a buffer with some rows, counted from the top, as RGBA bytes.
pub fn write<E: From<io::Error>>(
    out: impl Write,
    format: Format,
    size: [u32; 2],
    draw: impl FnMut(Range<u32>, &mut [u8]) -> Result<(), E>,
) -> Result<(), E> {
    let mut sink = Sink { out, failure: None };
    let written = encode(&mut sink, format, size, draw);
    sink.failure.map_or(written, |failure| Err(failure.into()))
}

/// Keeps the first failed write, whose kind tells a closed pipe from a full disk. Encoders lose that.
struct Sink<W> {
    out: W,
    failure: Option<io::Error>,
}

impl<W> Sink<W> {
    fn keep(&mut self, error: io::Error) -> io::Error {
        let kind = error.kind();
        if kind != io::ErrorKind::Interrupted {
            self.failure.get_or_insert(error);
        }
        kind.into()
    }
}

impl<W: Write> Write for Sink<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        match self.out.write(bytes) {
            Ok(0) if !bytes.is_empty() => Err(self.keep(io::ErrorKind::WriteZero.into())),
            written => written.map_err(|error| self.keep(error)),
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        self.out.flush().map_err(|error| self.keep(error))
    }
}

fn encode<E: From<io::Error>>(
    mut out: impl Write,
    format: Format,
    [width, height]: [u32; 2],
    mut draw: impl FnMut(Range<u32>, &mut [u8]) -> Result<(), E>,
) -> Result<(), E> {
    let row_bytes = width as usize * 4;
    let band_rows = (BAND_BYTES / (width * 4)).next_multiple_of(16).min(height);
    let mut band = vec![0; band_rows as usize * row_bytes];
    let mut stream = |encode: &mut dyn FnMut(&[u8]) -> io::Result<()>| -> Result<(), E> {
        for top in (0..height).step_by(band_rows as usize) {
            let rows = top..height.min(top + band_rows);
            let bytes = &mut band[..rows.len() * row_bytes];
            draw(rows, bytes)?;
            encode(bytes)?;
        }
        Ok(())
    };

    match format {
        Format::Rgba => stream(&mut |bytes| out.write_all(bytes))?,
        Format::Png { alpha } => {
            let mut encoder = png::Encoder::new(&mut out, width, height);
            encoder.set_color(if alpha { png::ColorType::Rgba } else { png::ColorType::Rgb });
            encoder.set_compression(png::Compression::Fast);
            let mut writer = encoder.write_header().map_err(io::Error::from)?;
            let mut rows = writer.stream_writer_with_size(PNG_CHUNK_BYTES).map_err(io::Error::from)?;
            let mut rgb = vec![0; row_bytes];
            stream(&mut |bytes| {
                let mut lines = bytes.chunks_exact(row_bytes);
                lines.try_for_each(|row| rows.write_all(if alpha { row } else { drop_alpha(row, &mut rgb) }))
            })?;
            rows.finish().map_err(io::Error::from)?;
            writer.finish().map_err(io::Error::from)?;
        }
    }
    Ok(out.flush()?)
}

/// `rgb` is as long as `rgba`, since each pixel is copied whole and its alpha then overwritten.
fn drop_alpha<'a>(rgba: &[u8], rgb: &'a mut [u8]) -> &'a [u8] {
    for (index, pixel) in rgba.chunks_exact(4).enumerate() {
        rgb[3 * index..3 * index + 4].copy_from_slice(pixel);
    }
    &rgb[..rgba.len() / 4 * 3]
}

#[cfg(test)]
mod tests {
    use super::*;

    fn pixel(x: u32, y: u32) -> [u8; 4] {
        [x as u8, y as u8, (x ^ y >> 3) as u8, (x + y) as u8]
    }

    fn encode(out: impl Write, format: Format, [width, height]: [u32; 2]) -> io::Result<()> {
        write(out, format, [width, height], |rows, bytes| {
            let pixels = rows.flat_map(|y| (0..width).map(move |x| pixel(x, y)));
            bytes.as_chunks_mut().0.iter_mut().zip(pixels).for_each(|(to, from)| *to = from);
            Ok(())
        })
    }

    #[test]
    fn a_png_holds_every_band() {
        for (size @ [width, height], alpha) in [([1, 1], false), ([3, 5], true), ([2001, 1100], false)] {
            let mut file = Vec::new();
            encode(&mut file, Format::Png { alpha }, size).unwrap();
            let mut reader = png::Decoder::new(io::Cursor::new(file)).read_info().unwrap();
            let mut decoded = vec![0; reader.output_buffer_size().unwrap()];
            reader.next_frame(&mut decoded).unwrap();
            let channels = if alpha { 4 } else { 3 };
            let pixels = (0..height)
                .flat_map(|y| (0..width).flat_map(move |x| pixel(x, y).into_iter().take(channels)));
            assert!(decoded.into_iter().eq(pixels), "{size:?}");
        }
    }

    #[test]
    fn a_failed_write_is_reported_wherever_it_falls() {
        let (format, mut whole) = (Format::Png { alpha: false }, Vec::new());
        encode(&mut whole, format, [500, 400]).unwrap();
        for room in [0, 20, 100, whole.len() / 2, whole.len() - 20, whole.len() - 1] {
            let error = encode(&mut vec![0; room][..], format, [500, 400]).unwrap_err();
            assert_eq!(error.kind(), io::ErrorKind::WriteZero, "{room} bytes");
        }
    }
}
