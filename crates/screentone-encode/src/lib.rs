//! Writes rows of pixels to image and video files, holding only a band of them at a time where the format
//! allows.
//!
//! This crate is internal to Screentone and may change in any release; use the `screentone` crate.
//!
//! A file's bytes depend on its pixels and options alone, never on the bands or the threads. Video is the
//! exception, since ffmpeg makes it.

#![forbid(unsafe_code)]

mod exr;
mod gif;
mod jpeg;
mod palette;
mod png;
mod sink;
mod spool;
mod timing;
mod video;
mod webp;

use std::io::{self, Write};

pub use palette::{Census, Palette};
pub use timing::Timing;
pub use video::{Container, Ffmpeg};

pub use self::exr::write_exr;
pub use self::gif::write_gif;
pub use self::jpeg::write_jpeg;
pub use self::png::write_png;
pub use self::video::write_video;
pub use self::webp::write_webp;

/// Enough for a thread to draw and to compress, and little enough to stay in cache in between.
const BAND_BYTES_PER_THREAD: usize = 1 << 20;
const BAND_BYTES: std::ops::RangeInclusive<usize> = 4 << 20..=16 << 20;

/// Where pixels come from: red, green, blue and alpha, top row first, frame after frame.
pub trait Bands {
    /// The next [`Canvas::band_rows`] rows, or those that are left of the frame.
    fn next(&mut self) -> io::Result<&[u8]>;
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

/// The shape of each frame, and what every format may ask about it.
#[derive(Clone, Copy, Debug)]
pub struct Canvas<'a> {
    /// Pixels in a row.
    pub width: u32,
    /// Rows.
    pub height: u32,
    /// The bytes of a channel in a band: 1, or 2 with the high one first, or 4 for a little-endian float.
    pub channel_bytes: usize,
    /// Whether alpha is kept.
    pub alpha: bool,
    /// Pixels an inch.
    pub dpi: Option<f64>,
    /// How hard to compress.
    pub effort: Effort,
    /// The threads that compress; `None` for the present pool.
    pub pool: Option<&'a rayon::ThreadPool>,
}

impl Canvas<'_> {
    /// Opaque 8-bit pixels, compressed for speed.
    pub fn new(width: u32, height: u32) -> Self {
        Self { width, height, channel_bytes: 1, alpha: false, dpi: None, effort: Effort::Fast, pool: None }
    }

    /// The bytes of a row in a band.
    pub fn row_bytes(&self) -> usize {
        self.width as usize * 4 * self.channel_bytes
    }

    /// The rows of each band but a frame's last. They hold whole strips of a PNG and whole blocks of an EXR.
    pub fn band_rows(&self) -> u32 {
        let threads = self.pool.map_or_else(rayon::current_num_threads, |pool| pool.current_num_threads());
        let bytes = (threads * BAND_BYTES_PER_THREAD).clamp(*BAND_BYTES.start(), *BAND_BYTES.end());
        let unit = self::png::strip_rows(self).max(self::exr::BLOCK_ROWS);
        (bytes / self.row_bytes()).max(1).next_multiple_of(unit) as u32
    }

    /// Gives `take` each band of one frame, with the number of its first row.
    fn each_band(
        &self,
        bands: &mut dyn Bands,
        mut take: impl FnMut(usize, &[u8]) -> io::Result<()>,
    ) -> io::Result<()> {
        (0..self.height as usize)
            .step_by(self.band_rows() as usize)
            .try_for_each(|top| take(top, bands.next()?))
    }

    fn on_pool<T: Send>(&self, work: impl FnOnce() -> T + Send) -> T {
        match self.pool {
            Some(pool) => pool.install(work),
            None => work(),
        }
    }

    /// Room for a whole frame, for the formats that need one.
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
    (0..frames).try_for_each(|_| canvas.each_band(bands, |_, band| out.write_all(band)))?;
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
    /// `fill` is given the rows, counted from the top, and their bytes.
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
