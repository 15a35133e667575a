//! Writes pixels and samples to image, video and sound files, holding only a band of them at a time where the
//! format allows.
//!
//! This crate is internal to Screentone and may change in any release; use the `screentone` crate.
//!
//! A file's bytes depend on its pixels and options alone, never on the bands or the threads. Video is the
//! exception, since ffmpeg makes it.

#![forbid(unsafe_code)]

mod bits;
mod deflate;
mod exr;
mod gif;
mod jpeg;
mod layout;
mod lzw;
mod palette;
mod pdf;
mod png;
mod sink;
mod spool;
mod strips;
mod tiff;
mod timing;
mod video;
mod wav;
mod webp;

use std::io::{self, Write};

pub use layout::Channels;
pub use palette::{Census, Palette};
pub use timing::Timing;
pub use video::{Container, Ffmpeg, SoundFile, Soundtrack};

pub use self::exr::write_exr;
pub use self::gif::write_gif;
pub use self::jpeg::write_jpeg;
pub use self::pdf::{Paper, write_pdf};
pub use self::png::write_png;
pub use self::tiff::write_tiff;
pub use self::video::write_video;
pub use self::wav::write_wav;
pub use self::webp::write_webp;

/// A thread's share of a band. It is enough to be worth a task, and small enough to stay in cache between being
/// drawn and being compressed.
const BAND_BYTES_PER_THREAD: usize = 1 << 20;
const BAND_BYTES: std::ops::RangeInclusive<usize> = 4 << 20..=16 << 20;

/// A source of pixels, in bands of rows. Pixels are RGBA, the top row comes first, and frames follow one another.
pub trait Bands {
    /// Returns the next [`Canvas::band_rows`] rows, or those that are left of the frame.
    fn next(&mut self) -> io::Result<&[u8]>;
}

/// A source of stereo sound, in blocks.
pub trait Samples {
    /// Returns the samples a second.
    fn rate(&self) -> u32;

    /// Returns how many samples it has in all.
    fn count(&self) -> u64;

    /// Returns the next samples, each as left and right from -1 to 1, or `None` after the last.
    fn next(&mut self) -> io::Result<Option<&[[f32; 2]]>>;
}

/// How hard to work for a small file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Effort {
    None,
    Fast,
    Balanced,
    Best,
}

/// The size and layout of each frame, and the options that all formats share.
#[derive(Clone, Copy, Debug)]
pub struct Canvas<'a> {
    /// The number of pixels in a row.
    pub width: u32,
    /// The number of rows.
    pub height: u32,
    /// The bytes of a channel in a band: 1, or 2 with the high one first, or 4 for a little-endian float.
    pub channel_bytes: usize,
    /// Whether alpha is kept.
    pub alpha: bool,
    /// The other channels that a PNG, a TIFF or a PDF stores.
    pub channels: Channels,
    /// Whether those files store one bit of each channel. A band then has one byte, and alpha is not kept.
    pub is_bilevel: bool,
    /// Whether that bit is dithered, rather than rounded.
    pub dithers_bilevel: bool,
    /// The resolution to record in the file, in pixels per inch.
    pub dpi: Option<f64>,
    /// How hard to compress.
    pub effort: Effort,
    /// The threads that compress, or `None` for the current pool.
    pub pool: Option<&'a rayon::ThreadPool>,
}

impl Canvas<'_> {
    /// Describes opaque 8-bit pixels, to be compressed for speed.
    pub fn new(width: u32, height: u32) -> Self {
        Self {
            width,
            height,
            channel_bytes: 1,
            alpha: false,
            channels: Channels::Rgb,
            is_bilevel: false,
            dithers_bilevel: false,
            dpi: None,
            effort: Effort::Fast,
            pool: None,
        }
    }

    /// Returns the length in bytes of a row in a band.
    pub fn row_bytes(&self) -> usize {
        self.width as usize * 4 * self.channel_bytes
    }

    /// Returns the number of rows in each band but a frame's last. It is a whole number of a PNG's strips and of an
    /// EXR's blocks, so that the file does not depend on where bands end.
    pub fn band_rows(&self) -> u32 {
        let bytes = (self.threads() * BAND_BYTES_PER_THREAD).clamp(*BAND_BYTES.start(), *BAND_BYTES.end());
        let unit = self::png::strip_rows(self).max(self::exr::BLOCK_ROWS);
        (bytes / self.row_bytes()).max(1).next_multiple_of(unit) as u32
    }

    /// Gives `take` each band of one frame, with the number of its first row.
    fn each_band(
        &self,
        bands: &mut dyn Bands,
        mut take: impl FnMut(usize, &[u8]) -> io::Result<()>,
    ) -> io::Result<()> {
        for top in (0..self.height as usize).step_by(self.band_rows() as usize) {
            take(top, bands.next()?)?;
        }
        Ok(())
    }

    fn threads(&self) -> usize {
        match self.pool {
            Some(pool) => pool.current_num_threads(),
            None => rayon::current_num_threads(),
        }
    }

    fn on_pool<T: Send>(&self, work: impl FnOnce() -> T + Send) -> T {
        match self.pool {
            Some(pool) => pool.install(work),
            None => work(),
        }
    }

    /// Reserves memory for a whole frame, for the formats that need one, and fails cleanly if there is not enough.
    fn buffer(&self, pixel_bytes: usize) -> io::Result<Vec<u8>> {
        let Self { width, height, .. } = self;
        let mut buffer = Vec::new();
        buffer.try_reserve_exact(*width as usize * *height as usize * pixel_bytes).map_err(|_| {
            io::Error::new(
                io::ErrorKind::OutOfMemory,
                format!("there is not enough memory for {width}x{height} pixels"),
            )
        })?;
        Ok(buffer)
    }
}

/// Writes frames as they are given, with no header.
pub fn write_raw(mut out: impl Write, canvas: &Canvas, frames: u32, bands: &mut dyn Bands) -> io::Result<()> {
    for _ in 0..frames {
        canvas.each_band(bands, |_, band| out.write_all(band))?;
    }
    out.flush()
}

/// Bands that a function fills as each is asked for, frame after frame.
pub struct Filled<F> {
    fill: F,
    band: Vec<u8>,
    row_bytes: usize,
    band_rows: u32,
    height: u32,
    top: u32,
}

impl<F: FnMut(std::ops::Range<u32>, &mut [u8]) -> io::Result<()>> Filled<F> {
    /// Makes the bands. `fill` is called with each band's rows, counted from the top, and the bytes to fill.
    pub fn new(canvas: &Canvas, fill: F) -> Self {
        let row_bytes = canvas.row_bytes();
        let band_rows = canvas.band_rows();
        let height = canvas.height;
        Self { fill, band: Vec::new(), row_bytes, band_rows, height, top: 0 }
    }
}

impl<F: FnMut(std::ops::Range<u32>, &mut [u8]) -> io::Result<()>> Bands for Filled<F> {
    fn next(&mut self) -> io::Result<&[u8]> {
        let rows = self.top..self.height.min(self.top + self.band_rows);
        self.top = rows.end % self.height;
        self.band.resize(rows.len() * self.row_bytes, 0);
        (self.fill)(rows, &mut self.band)?;
        Ok(&self.band)
    }
}
