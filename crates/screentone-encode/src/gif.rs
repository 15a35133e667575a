//! Writes GIFs. In an opaque one, each frame after the first holds only the pixels that have changed.

use std::io::{self, Write};

use gif::{DisposalMethod, Encoder, Frame, Repeat};
use rayon::prelude::*;

use crate::palette::OPAQUE;
use crate::sink::{self, Encoded};
use crate::{Bands, Canvas, Palette, Timing};

const TICKS_PER_SECOND: u16 = 100;
/// Browsers show a frame with a shorter delay for a tenth of a second.
const LEAST_DELAY: u16 = 2;
const PIXELS_PER_TASK: usize = 1 << 16;

/// Writes a looping GIF of at most 65,535 pixels a side.
pub fn write_gif(
    out: impl Write,
    canvas: &Canvas,
    timing: &Timing,
    palette: &Palette,
    dither: bool,
    bands: &mut dyn Bands,
) -> io::Result<()> {
    let width = canvas.width as usize;
    let transparent = palette.transparent();
    let mut shown = canvas.buffer(1)?;
    let mut next = canvas.buffer(1)?;
    let index_rows = |top: usize, pixels: &[u8], indices: &mut [u8]| {
        let mut ditherer = dither.then(|| palette.ditherer());
        let rows = pixels.chunks(canvas.row_bytes()).zip(indices.chunks_mut(width));
        for (y, (pixels, indices)) in (top..).zip(rows) {
            let row = indices.iter_mut().zip(pixels.as_chunks::<4>().0);
            for (x, (index, &[colour @ .., alpha])) in row.enumerate() {
                *index = if alpha < OPAQUE {
                    transparent
                } else if let Some(ditherer) = &mut ditherer {
                    ditherer(colour, x, y)
                } else {
                    palette.nearest(colour)
                };
            }
        }
    };
    sink::encode(out, |sink| {
        let first_error = sink.first_error;
        let mut file = Encoder::new(sink, canvas.width as u16, canvas.height as u16, &palette.table())?;
        file.set_repeat(Repeat::Infinite)?;
        for delay in timing.delays(TICKS_PER_SECOND, LEAST_DELAY) {
            next.resize(width * canvas.height as usize, 0);
            let indexed = canvas.each_band(bands, |top, band| {
                let rows = PIXELS_PER_TASK.div_ceil(width);
                let tasks = band
                    .par_chunks(rows * canvas.row_bytes())
                    .zip(next[top * width..].par_chunks_mut(rows * width));
                let run = |(task, (pixels, indices))| index_rows(top + task * rows, pixels, indices);
                canvas.on_pool(|| tasks.enumerate().for_each(run));
                Ok(())
            });
            indexed.map_err(|error| first_error.keep(error))?;
            // A pixel can turn transparent only if the frame before is cleared.
            let dispose = if canvas.alpha { DisposalMethod::Background } else { DisposalMethod::Keep };
            let frame = if canvas.alpha || shown.is_empty() {
                let width = canvas.width as u16;
                let height = canvas.height as u16;
                let transparent = canvas.alpha.then_some(transparent);
                Frame { width, height, transparent, buffer: next[..].into(), ..Frame::default() }
            } else {
                changes(&shown, &next, width, transparent)
            };
            file.write_frame(&Frame { delay, dispose, ..frame })?;
            std::mem::swap(&mut shown, &mut next);
        }
        file.into_inner()?;
        Encoded::Ok(())
    })
}

/// Returns a frame that spans the pixels that differ, and leaves the unchanged ones inside it transparent. If nothing
/// differs it is a single pixel, since a frame cannot be empty.
fn changes(shown: &[u8], next: &[u8], width: usize, transparent: u8) -> Frame<'static> {
    let rows = || shown.chunks_exact(width).zip(next.chunks_exact(width));
    let changed = rows().enumerate().filter_map(|(y, (old, new))| {
        let mut differs = old.iter().zip(new).map(|(old, new)| old != new);
        let first = differs.clone().position(|differs| differs)?;
        let last = differs.rposition(|differs| differs)?;
        Some([first, y, last, y])
    });
    let around = changed.reduce(|a, b| [a[0].min(b[0]), a[1], a[2].max(b[2]), b[3]]);
    let [left, top, right, bottom] = around.unwrap_or_default();

    let mut buffer = Vec::with_capacity((right + 1 - left) * (bottom + 1 - top));
    for (old, new) in rows().take(bottom + 1).skip(top) {
        // An unchanged pixel may be transparent or keep its colour. Continuing the run before it compresses better.
        let mut last = transparent;
        buffer.extend(old[left..=right].iter().zip(&new[left..=right]).map(|(&old, &new)| {
            last = if old == new && new != last { transparent } else { new };
            last
        }));
    }
    Frame {
        left: left as u16,
        top: top as u16,
        width: (right + 1 - left) as u16,
        height: (bottom + 1 - top) as u16,
        transparent: Some(transparent),
        buffer: buffer.into(),
        ..Frame::default()
    }
}
