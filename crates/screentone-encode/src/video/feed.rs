//! Sending frames to ffmpeg.

use std::io::{self, BufWriter, Write};
use std::process::ChildStdin;

use super::Container;
use crate::{Bands, Canvas, Timing};

/// Frames that do not come evenly are timed in these units.
pub const TICKS_PER_SECOND: u32 = 90_000;

/// Sends raw frames. If each has its own time they go in IVF, the simplest container that has a place for that.
pub fn feed(
    stdin: ChildStdin,
    canvas: &Canvas,
    timing: &Timing,
    container: Container,
    bands: &mut dyn Bands,
) -> io::Result<()> {
    let mut pipe = BufWriter::with_capacity(64 << 10, stdin);
    let [width, height] = container.stored_size([canvas.width, canvas.height]);
    // These are ffmpeg's codes for the two layouts, and the bytes in a pixel of each.
    let (code, pixel_bytes) = if container == Container::Mov { (b"Y4\0\x0a", 8) } else { (b"RGBA", 4) };
    if timing.starts.is_some() {
        let size = [width, height].map(|side| (side as u16).to_le_bytes());
        let counts = [TICKS_PER_SECOND, 1, timing.frames.len() as u32, 0].map(u32::to_le_bytes);
        pipe.write_all(&[b"DKIF\0\0\x20\0", &code[..], size.as_flattened(), counts.as_flattened()].concat())?;
    }
    let mut planes = Planes::default();
    for frame in timing.frames.clone() {
        if timing.starts.is_some() {
            let seconds = timing.start_of(frame) - timing.start_of(timing.frames.start);
            pipe.write_all(&(width * height * pixel_bytes).to_le_bytes())?;
            pipe.write_all(&((seconds * f64::from(TICKS_PER_SECOND)).round() as u64).to_le_bytes())?;
        }
        if container == Container::Mov {
            planes.iter_mut().for_each(Vec::clear);
            canvas.each_band(bands, |_, band| {
                add_to_planes(band, &mut planes);
                Ok(())
            })?;
            planes.iter().try_for_each(|plane| pipe.write_all(plane.as_flattened()))?;
        } else {
            write_padded(&mut pipe, canvas, bands)?;
        }
    }
    pipe.flush()
}

/// Writes a frame as it is drawn, and repeats the last column or row of an odd size.
fn write_padded(pipe: &mut impl Write, canvas: &Canvas, bands: &mut dyn Bands) -> io::Result<()> {
    let row_bytes = canvas.row_bytes();
    let padding = 4 * (canvas.width % 2) as usize;
    canvas.each_band(bands, |top, band| {
        let is_last = top + band.len() / row_bytes == canvas.height as usize;
        let mut write_rows = |rows: &[u8]| {
            if padding == 0 {
                return pipe.write_all(rows);
            }
            for row in rows.chunks_exact(row_bytes) {
                pipe.write_all(row)?;
                pipe.write_all(&row[row_bytes - padding..])?;
            }
            Ok(())
        };
        write_rows(band)?;
        if is_last && canvas.height % 2 == 1 {
            write_rows(&band[band.len() - row_bytes..])?;
        }
        Ok(())
    })
}

/// Luma, blue chroma, red chroma and alpha, in ten bits of little-endian words.
type Planes = [Vec<[u8; 2]>; 4];

/// Converts 16-bit RGBA to BT.709 in limited range. Some releases of ffmpeg would make it 0.4% too bright.
fn add_to_planes(band: &[u8], planes: &mut Planes) {
    for pixel in band.as_chunks::<2>().0.as_chunks::<4>().0 {
        let [red, green, blue, alpha] =
            pixel.map(|channel| f32::from(u16::from_be_bytes(channel)) / 65_535.0);
        let luma = 0.2126 * red + 0.7152 * green + 0.0722 * blue;
        let levels = [
            64.0 + 876.0 * luma,
            512.0 + 896.0 / 1.8556 * (blue - luma),
            512.0 + 896.0 / 1.5748 * (red - luma),
            1023.0 * alpha,
        ];
        for (plane, level) in planes.iter_mut().zip(levels) {
            plane.push(((level + 0.5) as u16).to_le_bytes());
        }
    }
}
