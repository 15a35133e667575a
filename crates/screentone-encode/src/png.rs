//! Writes PNG and APNG. The `png` crate compresses on one thread, so it is used only to write the chunks.
//!
//! Each strip is filtered and deflated by itself and ends on a byte, so that the strips join into one stream.

use std::io::{self, Write};

use png::chunk::{IDAT, fcTL, fdAT};
use rayon::prelude::*;
use zlib_rs::adler32::{adler32, adler32_combine};

use crate::layout::Layout;
use crate::sink::{self, Encoded, Sink};
use crate::{Bands, Canvas, Channels, Effort, Timing, deflate};

const STRIP_BYTES: usize = 256 << 10;
const METRES_PER_INCH: f64 = 0.0254;

/// Returns the number of rows that are compressed together, which is a power of two.
pub fn strip_rows(canvas: &Canvas) -> usize {
    // A row of grey is a quarter as long in the file as in a band, or less.
    let is_narrow = canvas.is_bilevel || matches!(canvas.channels, Channels::Grey | Channels::GreyIfNeutral);
    let bytes = if is_narrow { 4 * STRIP_BYTES } else { STRIP_BYTES };
    bytes.div_ceil(canvas.row_bytes()).next_power_of_two()
}

/// Writes a PNG of 1, 8 or 16 bits a channel. With `timing` it is an APNG, which repeats.
pub fn write_png(
    out: impl Write,
    canvas: &Canvas,
    timing: Option<&Timing>,
    bands: &mut dyn Bands,
) -> io::Result<()> {
    sink::encode(out, |sink| {
        let first_error = sink.first_error;
        let mut encoder = png::Encoder::new(sink, canvas.width, canvas.height);
        let layout = Layout::of(canvas);
        encoder.set_color(match layout.channels() {
            1 => png::ColorType::Grayscale,
            2 => png::ColorType::GrayscaleAlpha,
            3 => png::ColorType::Rgb,
            _ => png::ColorType::Rgba,
        });
        encoder.set_depth(match layout.bits {
            1 => png::BitDepth::One,
            8 => png::BitDepth::Eight,
            _ => png::BitDepth::Sixteen,
        });
        encoder.set_pixel_dims(canvas.dpi.map(|dpi| {
            let per_metre = (dpi / METRES_PER_INCH).round() as u32;
            png::PixelDimensions { xppu: per_metre, yppu: per_metre, unit: png::Unit::Meter }
        }));
        if let Some(timing) = timing {
            encoder.set_animated(timing.frames.len() as u32, 0)?;
        }
        let mut file = File { chunks: encoder.write_header()?, canvas, sequence: 0 };
        let written = match timing {
            Some(timing) => file.animation(timing, bands),
            None => file.image(true, bands),
        };
        written.map_err(|error| first_error.keep(error))?;
        Encoded::Ok(file.chunks.finish()?)
    })
}

struct File<'a, 'w> {
    chunks: png::Writer<Sink<'w>>,
    canvas: &'a Canvas<'a>,
    /// The next sequence number for an APNG's frame chunks.
    sequence: u32,
}

impl File<'_, '_> {
    fn animation(&mut self, timing: &Timing, bands: &mut dyn Bands) -> io::Result<()> {
        let is_exact = |ticks: &u16| {
            let delay = timing.frame_seconds * f64::from(*ticks);
            (delay - delay.round()).abs() < 1e-9 && delay <= u16::MAX.into()
        };
        let per_second = u16::try_from(timing.rate.0).ok().filter(is_exact).unwrap_or(1000);
        for (index, delay) in timing.delays(per_second, 1).enumerate() {
            // Each frame covers the whole canvas, at (0, 0), and replaces what was there.
            let place = [self.canvas.width, self.canvas.height, 0, 0].map(u32::to_be_bytes);
            let control = [delay.to_be_bytes(), per_second.to_be_bytes(), [0, 0]];
            self.numbered(fcTL, &[place.as_flattened(), control.as_flattened()].concat())?;
            self.image(index == 0, bands)?;
        }
        Ok(())
    }

    fn numbered(&mut self, name: png::chunk::ChunkType, data: &[u8]) -> io::Result<()> {
        let sequence = self.sequence.to_be_bytes();
        self.sequence += 1;
        Ok(self.chunks.write_chunk(name, &[&sequence, data].concat())?)
    }

    fn image(&mut self, is_first: bool, bands: &mut dyn Bands) -> io::Result<()> {
        let canvas = self.canvas;
        let row_bytes = canvas.row_bytes();
        let strip_bytes = canvas.row_bytes() * strip_rows(canvas);
        let mut last_row = vec![0; row_bytes];
        let mut checksum = 1;
        let mut strips_left = (canvas.height as usize).div_ceil(strip_rows(canvas));
        canvas.each_band(bands, |top, band| {
            let compress = |scratch: &mut Scratch, (index, rows): (usize, &[u8])| {
                let above = if index == 0 {
                    &last_row
                } else {
                    &band[index * strip_bytes - row_bytes..][..row_bytes]
                };
                scratch.compress(canvas, above, rows, top + index * strip_rows(canvas))
            };
            let strips: io::Result<Vec<Strip>> = canvas.on_pool(|| {
                band.par_chunks(strip_bytes).enumerate().map_init(|| Scratch::new(canvas), compress).collect()
            });
            for mut strip in strips? {
                checksum = adler32_combine(checksum, strip.checksum, strip.filtered_bytes);
                strips_left -= 1;
                if strips_left == 0 {
                    deflate::finish(checksum, &mut strip.deflated);
                }
                if is_first {
                    self.chunks.write_chunk(IDAT, &strip.deflated)?;
                } else {
                    self.numbered(fdAT, &strip.deflated)?;
                }
            }
            last_row.copy_from_slice(&band[band.len() - row_bytes..]);
            Ok(())
        })
    }
}

struct Strip {
    deflated: Vec<u8>,
    checksum: u32,
    filtered_bytes: u64,
}

/// The buffers that a thread reuses from strip to strip.
struct Scratch {
    /// The previous row and the current one, as the file stores them, each after one pixel of zeros.
    lines: [Vec<u8>; 2],
    trial: Vec<u8>,
    filtered: Vec<u8>,
}

impl Scratch {
    fn new(canvas: &Canvas) -> Self {
        let line = vec![0; canvas.row_bytes() + 8];
        let filtered = Vec::with_capacity((canvas.row_bytes() + 1) * strip_rows(canvas));
        Self { lines: [line.clone(), line], trial: Vec::new(), filtered }
    }

    fn compress(&mut self, canvas: &Canvas, above: &[u8], rows: &[u8], top: usize) -> io::Result<Strip> {
        let strip = self.compress_with(canvas, above, rows, top)?;
        if matches!(canvas.effort, Effort::None | Effort::Fast) {
            return Ok(strip);
        }
        // The fast way now and then beats the others, and takes a small part of their time.
        let fast = self.compress_with(&Canvas { effort: Effort::Fast, ..*canvas }, above, rows, top)?;
        Ok(std::cmp::min_by_key(strip, fast, |strip| strip.deflated.len()))
    }

    fn compress_with(&mut self, canvas: &Canvas, above: &[u8], rows: &[u8], top: usize) -> io::Result<Strip> {
        let layout = Layout::of(canvas);
        let pixel = layout.pixel_bytes();
        let stored = pixel + layout.row_bytes();
        let filters: &[Filter] = match canvas.effort {
            // The filters work on bytes, which eight pixels then share.
            _ if canvas.is_bilevel => &[Filter::None],
            Effort::None => &[Filter::None],
            Effort::Fast => &[Filter::Paeth],
            Effort::Balanced | Effort::Best => &[Filter::Sub, Filter::Up, Filter::Average, Filter::Paeth],
        };
        self.filtered.clear();
        layout.pack(above, top.saturating_sub(1), &mut self.lines[1][pixel..]);
        for (y, row) in (top..).zip(rows.chunks_exact(canvas.row_bytes())) {
            self.lines.swap(0, 1);
            layout.pack(row, y, &mut self.lines[1][pixel..]);
            let [above, line] = self.lines.each_ref().map(|line| &line[..stored]);
            // The specification's heuristic picks the filter with the least sum of absolute differences.
            let cost = |filter: &&Filter| {
                self.trial.clear();
                filter.apply(above, line, pixel, &mut self.trial);
                self.trial.iter().map(|&byte| u32::from((byte as i8).unsigned_abs())).sum::<u32>()
            };
            let filter = match filters {
                [only] => *only,
                _ => *filters.iter().min_by_key(cost).expect("every effort has a filter"),
            };
            self.filtered.push(filter as u8);
            filter.apply(above, line, pixel, &mut self.filtered);
        }

        let mut deflated = if top == 0 { deflate::HEADER.to_vec() } else { Vec::new() };
        deflate::compress(&self.filtered, canvas.effort.into(), &mut deflated)?;
        Ok(Strip {
            deflated,
            checksum: adler32(1, &self.filtered),
            filtered_bytes: self.filtered.len() as u64,
        })
    }
}

/// PNG's row filters, in the order of their numbers in a file.
#[derive(Clone, Copy)]
enum Filter {
    None,
    Sub,
    Up,
    Average,
    Paeth,
}

impl Filter {
    /// Appends the filtered `line` to `to`. Both lines start with one pixel of zeros, which is left out.
    fn apply(self, above: &[u8], line: &[u8], pixel: usize, to: &mut Vec<u8>) {
        let bytes = line[pixel..].iter().zip(line).zip(above[pixel..].iter().zip(above));
        let bytes = bytes.map(|((&byte, &left), (&up, &corner))| (byte, left, up, corner));
        match self {
            Self::None => to.extend_from_slice(&line[pixel..]),
            Self::Sub => to.extend(bytes.map(|(byte, left, ..)| byte.wrapping_sub(left))),
            Self::Up => to.extend(bytes.map(|(byte, _, up, _)| byte.wrapping_sub(up))),
            Self::Average => to.extend(bytes.map(|(byte, left, up, _)| byte.wrapping_sub(left.midpoint(up)))),
            Self::Paeth => {
                to.extend(bytes.map(|(byte, left, up, corner)| byte.wrapping_sub(paeth(left, up, corner))))
            }
        }
    }
}

/// Returns whichever of the three is nearest to `left + up - corner`. It works in bytes throughout, so that the
/// compiler can run sixteen at once.
fn paeth(left: u8, up: u8, corner: u8) -> u8 {
    let to_left = up.abs_diff(corner);
    let to_up = left.abs_diff(corner);
    let to_corner = if (left < corner) == (up < corner) { u8::MAX } else { to_left.abs_diff(to_up) };
    let other = if to_up <= to_corner { up } else { corner };
    if to_left <= to_up.min(to_corner) { left } else { other }
}

#[cfg(test)]
mod tests {
    #[test]
    fn paeth_is_the_predictor_of_the_specification() {
        for [_, left, up, corner] in (0..1u32 << 24).map(u32::to_be_bytes) {
            let guess = i32::from(left) + i32::from(up) - i32::from(corner);
            let nearest = [left, up, corner].into_iter().min_by_key(|&byte| guess.abs_diff(byte.into()));
            assert_eq!(Some(super::paeth(left, up, corner)), nearest);
        }
    }
}
