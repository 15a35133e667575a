//! Writes GIFs. In an opaque one, each frame after the first holds only the pixels that have changed.

use std::hint::select_unpredictable;
use std::io::{self, Write};

use gif::{DisposalMethod, Encoder, Frame, Repeat};
use rayon::prelude::*;

use crate::palette::OPAQUE;
use crate::sink::{self, Encoded};
use crate::{Bands, Canvas, Palette, Timing, lzw};

const TICKS_PER_SECOND: u16 = 100;
/// Browsers show a frame with a shorter delay for a tenth of a second.
const LEAST_DELAY: u16 = 2;
const PIXELS_PER_TASK: usize = 1 << 16;
/// A frame is compressed on one thread, so several are gathered first: this many for each thread, if they fit.
const BATCH_FRAMES_PER_THREAD: usize = 4;
const MAX_BATCH_BYTES: usize = 16 << 20;

/// Writes a looping GIF of at most 65,535 pixels a side.
pub fn write_gif(
    out: impl Write,
    canvas: &Canvas,
    timing: &Timing,
    palette: &Palette,
    dither: bool,
    bands: &mut dyn Bands,
) -> io::Result<()> {
    let frame_bytes = canvas.width as usize * canvas.height as usize;
    let batch_frames = (BATCH_FRAMES_PER_THREAD * canvas.threads()).min(MAX_BATCH_BYTES / frame_bytes).max(1);
    // The first holds the frame that is shown before a batch, and is empty at the start.
    let frames = (0..=batch_frames.min(timing.frames.len())).map(|_| canvas.buffer(1));
    let mut frames = frames.collect::<io::Result<Vec<_>>>()?;
    let mut delays = timing.delays(TICKS_PER_SECOND, LEAST_DELAY);
    sink::encode(out, |sink| {
        let first_error = sink.first_error;
        let mut file = Encoder::new(sink, canvas.width as u16, canvas.height as u16, &palette.table())?;
        file.set_repeat(Repeat::Infinite)?;
        loop {
            let delays: Vec<u16> = delays.by_ref().take(batch_frames).collect();
            if delays.is_empty() {
                break;
            }
            let batch = &mut frames[..=delays.len()];
            for frame in &mut batch[1..] {
                frame.resize(frame_bytes, 0);
                index_frame(canvas, palette, dither, bands, frame)
                    .map_err(|error| first_error.keep(error))?;
            }
            let compress = |pair: &[Vec<u8>]| compress(canvas, &pair[0], &pair[1], palette.transparent());
            let compressed: Vec<Frame> = canvas.on_pool(|| batch.par_windows(2).map(compress).collect());
            batch.swap(0, delays.len());
            for (frame, delay) in compressed.into_iter().zip(delays) {
                file.write_lzw_pre_encoded_frame(&Frame { delay, ..frame })?;
            }
        }
        file.into_inner()?;
        Encoded::Ok(())
    })
}

/// Fills `frame` with the palette's index for each pixel of the next frame.
fn index_frame(
    canvas: &Canvas,
    palette: &Palette,
    dither: bool,
    bands: &mut dyn Bands,
    frame: &mut [u8],
) -> io::Result<()> {
    let width = canvas.width as usize;
    let transparent = palette.transparent();
    let index_rows = |top: usize, pixels: &[u8], indices: &mut [u8]| {
        let mut ditherer = dither.then(|| palette.ditherer());
        let rows = pixels.chunks(canvas.row_bytes()).zip(indices.chunks_mut(width));
        for (y, (pixels, indices)) in (top..).zip(rows) {
            match &mut ditherer {
                Some(ditherer) => index_row(pixels, indices, transparent, |colour, x| ditherer(colour, x, y)),
                None => index_row(pixels, indices, transparent, |colour, _| palette.nearest(colour)),
            }
        }
    };
    canvas.each_band(bands, |top, band| {
        let rows = PIXELS_PER_TASK.div_ceil(width);
        let tasks =
            band.par_chunks(rows * canvas.row_bytes()).zip(frame[top * width..].par_chunks_mut(rows * width));
        let run = |(task, (pixels, indices))| index_rows(top + task * rows, pixels, indices);
        canvas.on_pool(|| tasks.enumerate().for_each(run));
        Ok(())
    })
}

/// `choose` is given the colour and the column of each pixel that is not transparent.
fn index_row(
    pixels: &[u8],
    indices: &mut [u8],
    transparent: u8,
    mut choose: impl FnMut([u8; 3], usize) -> u8,
) {
    for (x, (index, &[colour @ .., alpha])) in indices.iter_mut().zip(pixels.as_chunks::<4>().0).enumerate() {
        *index = if alpha < OPAQUE { transparent } else { choose(colour, x) };
    }
}

/// Returns the compressed frame that turns `shown` into `next`.
fn compress(canvas: &Canvas, shown: &[u8], next: &[u8], transparent: u8) -> Frame<'static> {
    // A pixel can turn transparent only if the frame before is cleared.
    let dispose = if canvas.alpha { DisposalMethod::Background } else { DisposalMethod::Keep };
    if canvas.alpha || shown.is_empty() {
        let width = canvas.width as u16;
        let height = canvas.height as u16;
        let transparent = canvas.alpha.then_some(transparent);
        Frame { width, height, transparent, dispose, buffer: lzw::compress(next).into(), ..Frame::default() }
    } else {
        let frame = changes(shown, next, canvas.width as usize, transparent);
        Frame { dispose, buffer: lzw::compress(&frame.buffer).into(), ..frame }
    }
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

    let span = right + 1 - left;
    let mut buffer = vec![0; span * (bottom + 1 - top)];
    for (row, (old, new)) in buffer.chunks_exact_mut(span).zip(rows().skip(top)) {
        let new = &new[left..];
        for (index, (&old, &new)) in row.iter_mut().zip(old[left..].iter().zip(new)) {
            *index = if old == new { transparent } else { new };
        }
        // An unchanged pixel may be transparent or keep its colour. Continuing the run before it compresses better.
        // This has a loop of its own, since each pixel waits for the one before and the loop above need not.
        // It works in words, because x86 can choose between two bytes only with a branch.
        let mut last = u32::from(transparent);
        for (index, &new) in row.iter_mut().zip(new) {
            last = select_unpredictable(u32::from(new) == last, last, u32::from(*index));
            *index = last as u8;
        }
    }
    Frame {
        left: left as u16,
        top: top as u16,
        width: span as u16,
        height: (bottom + 1 - top) as u16,
        transparent: Some(transparent),
        buffer: buffer.into(),
        ..Frame::default()
    }
}
