//! Drawing rows of a pass on many threads.

#[cfg(test)]
pub mod tests;

use std::ops::Range;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Mutex, OnceLock, PoisonError};

use screentone_ir::Pass;

use crate::blame::find_loop;
use crate::channels::Channels;
use crate::compile::{Compiled, Kernels};
use crate::machine::Halt;
use crate::resolve::Resolver;
use crate::share::starts_at_top;
use crate::tiles::{Strip, Tiler, Unfinished};
use crate::{Backend, Cancel, Error, Nans, Resolve, Sample, Surface};

/// Taller strips repay the column stage better; shorter ones share out more evenly.
const MAX_STRIP_ROWS: usize = 128;
const STRIPS_PER_THREAD: usize = 8;
/// The samples of a strip should stay in the second-level cache.
const RESOLVED_STRIP_BYTES: usize = 1 << 20;

/// What is stored for each pixel.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// Four bytes, encoded for display, with alpha 255. NaN is stored as 0.
    Rgba8,
    /// The same with the shader's alpha.
    Rgba8WithAlpha,
    /// Four little-endian floats, as the program returned them.
    Float,
    /// The same, but a discarded pixel is left as it is.
    Buffer,
    /// The same, with each float rounded as [`Precision::Byte`](screentone_ir::Precision::Byte) says.
    ByteBuffer,
}

impl Format {
    /// The bytes in one pixel.
    pub fn bytes(self) -> usize {
        if matches!(self, Self::Rgba8 | Self::Rgba8WithAlpha) { 4 } else { 16 }
    }
}

/// How to compile a pass. Only `format`, `all_outputs` and `max_steps` can change the result.
#[derive(Clone, Copy, Debug)]
pub struct Options {
    /// What runs it.
    pub backend: Backend,
    /// What is stored for each pixel.
    pub format: Format,
    /// Whether a pixel holds each of the program's outputs in turn, in `format`, and not its colour alone. Work that
    /// the outputs share is then done once. Such pixels cannot be resolved, and cannot go to a buffer.
    pub all_outputs: bool,
    /// The most loop iterations in one pixel.
    pub max_steps: u32,
    /// Whether to fold, share, hoist and unroll. It is off only to test that they change nothing.
    pub optimise: bool,
    /// How many vectors the JIT works on at once: 1, 2 or 4. `None` chooses from the code.
    pub interleave: Option<u8>,
    /// The fewest pixels in a frame that repay compiling a kernel which is tuned to how it reads its images.
    pub tune_from: u64,
    /// How many channels, from red on, are watched for [`Frame::nans`].
    pub nan_channels: usize,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            backend: Backend::fastest(),
            format: Format::Rgba8,
            all_outputs: false,
            max_steps: 1_000_000,
            optimise: true,
            interleave: None,
            tune_from: 1 << 17,
            nan_channels: 0,
        }
    }
}

/// The inputs of one picture.
#[derive(Clone, Copy, Debug)]
pub struct Frame<'a> {
    /// The number of pixels in a row, from 1 to [`Self::MAX_SIDE`].
    pub width: u32,
    /// The number of rows, from 1 to [`Self::MAX_SIDE`].
    pub height: u32,
    /// The bits of each component of each of the program's uniforms.
    pub uniforms: &'a [u32],
    /// The keyboard, then each buffer. It may be empty if the pass is wired to none of them.
    pub surfaces: &'a [Surface],
    /// The width and height that the shader sees, within the same range. Its coordinates are scaled to match.
    pub apparent: [u32; 2],
    /// What to make of a renderer's [`Format::Float`], if not to store it.
    pub resolve: Option<Resolve>,
    /// Counts the rows as they are finished.
    pub rows_drawn: Option<&'a AtomicU64>,
    /// Counts the pixels that are NaN in a channel that the renderer watches.
    pub nans: Option<&'a Mutex<Nans>>,
}

impl<'a> Frame<'a> {
    /// The most pixels on a side.
    pub const MAX_SIDE: u32 = 65_536;

    /// A frame with one sample a pixel, which the shader sees at its true size.
    pub fn new(width: u32, height: u32, uniforms: &'a [u32]) -> Self {
        Self {
            width,
            height,
            uniforms,
            surfaces: &[],
            apparent: [width, height],
            resolve: None,
            rows_drawn: None,
            nans: None,
        }
    }
}

/// A compiled pass.
pub struct Renderer {
    channels: Channels,
    options: Options,
    kernels: Kernels,
    /// How many kernels it had before those that it has now.
    kernels_replaced: u64,
}

/// Why a thread stopped drawing.
enum Stop {
    Failed(Error),
    OutOfSteps(Sample),
}

impl Renderer {
    /// Compiles a pass.
    ///
    /// # Panics
    /// Unless the pass has a channel entry for each sampler.
    pub fn new(pass: &Pass, options: Options) -> Result<Self, Error> {
        let channels = Channels::new(pass, None);
        let kernels = Kernels::new(&channels, options)?;
        Ok(Self { channels, options, kernels, kernels_replaced: 0 })
    }

    /// Takes the channels of `pass` in place of its own. After a failure it still has the old ones.
    ///
    /// A texture of another size or content is only uploaded. The pass is compiled again if a channel has another type
    /// of texel, filter or wrap, or is bound where it was not.
    ///
    /// # Panics
    /// Unless the pass that it was compiled from [can take](Pass::can_bind) these channels.
    pub fn bind(&mut self, pass: &Pass) -> Result<(), Error> {
        assert!(self.channels.pass.can_bind(pass), "the pass has the same program and buffers");
        if pass.channels == self.channels.pass.channels {
            return Ok(());
        }
        let channels = Channels::new(pass, Some(&self.channels));
        if channels.images != self.channels.images {
            self.replace_kernels(Kernels::new(&channels, self.options)?);
        }
        let before = std::mem::replace(&mut self.channels, channels);
        self.channels.follow(before);
        Ok(())
    }

    /// Stores pixels in `format` from now on. If that is a change it compiles the pass again, and keeps the uploads.
    pub fn set_format(&mut self, format: Format) -> Result<(), Error> {
        if format != self.options.format {
            let options = Options { format, ..self.options };
            self.replace_kernels(Kernels::new(&self.channels, options)?);
            self.options = options;
        }
        Ok(())
    }

    fn replace_kernels(&mut self, kernels: Kernels) {
        self.kernels_replaced += self.kernels.count();
        self.kernels = kernels;
    }

    /// How many kernels it has compiled to draw with, which tells an upload from a compile without timing either.
    pub fn kernels_compiled(&self) -> u64 {
        self.kernels_replaced + self.kernels.count()
    }

    /// The bytes in a pixel that is not resolved.
    pub fn pixel_bytes(&self) -> usize {
        let outputs = if self.options.all_outputs { self.channels.pass.program.outputs().count() } else { 1 };
        outputs * self.options.format.bytes()
    }

    /// Draws some rows, counted from the top, on the present rayon pool. A row is the same whichever
    /// others it is drawn with.
    ///
    /// # Panics
    /// If the frame's size is out of range, or its uniforms, the rows, `out` or the format do not fit it.
    pub fn draw(&self, frame: Frame, rows: Range<u32>, out: &mut [u8], cancel: &Cancel) -> Result<(), Error> {
        self.draw_on(rayon::current_num_threads(), frame, rows, out, cancel)
    }

    /// As [`Self::draw`], on no more than this many threads. With one, the caller does all the work itself.
    pub fn draw_on(
        &self,
        threads: usize,
        frame: Frame,
        rows: Range<u32>,
        out: &mut [u8],
        cancel: &Cancel,
    ) -> Result<(), Error> {
        let pixel_bytes = frame.resolve.map_or(self.pixel_bytes(), |resolve| resolve.pixel.bytes());
        let row_bytes = frame.width as usize * pixel_bytes;
        let sides = [[frame.width, frame.height], frame.apparent];
        assert!(sides.as_flattened().iter().all(|side| (1..=Frame::MAX_SIDE).contains(side)));
        let can_resolve = self.options.format == Format::Float && !self.options.all_outputs;
        assert!(frame.resolve.is_none() || can_resolve, "only the floats of one output are resolved");
        assert!(rows.end <= frame.height && out.len() == rows.len() * row_bytes, "the buffer fits the rows");

        let words = self.channels.frame_words(&frame);
        let kernel = self.kernels.for_frame(&self.channels, self.options, &frame, &words);
        let (tasks, strips) =
            Self::strips(threads, &frame, kernel.machine.tile().height, rows, row_bytes, out);
        let strips = Mutex::new(strips);
        let next_strip = || strips.lock().unwrap_or_else(PoisonError::into_inner)(starts_at_top());
        let stop = cancel.flag();
        let cause = OnceLock::new();
        let work = || {
            if let Err(reason) = self.work(&kernel, &frame, &words, &stop, std::iter::from_fn(next_strip)) {
                // The cause is recorded before the other threads are stopped and report that.
                cause.get_or_init(|| reason);
                stop.store(true, Ordering::Relaxed);
            }
        };
        rayon::in_place_scope(|scope| {
            (1..tasks).for_each(|_| scope.spawn(|_| work()));
            work();
        });

        match cause.into_inner() {
            None => Ok(()),
            Some(Stop::Failed(error)) => Err(error),
            Some(Stop::OutOfSteps(sample)) => Err(Error::Steps {
                x: sample.x,
                y: sample.y,
                limit: self.options.max_steps,
                location: find_loop(&self.channels, self.options, &frame, sample, cancel),
            }),
        }
    }

    /// Cuts the rows into strips for threads to take, from the top or else from the bottom, and says how many
    /// threads there is work for.
    fn strips<'s>(
        threads: usize,
        frame: &Frame,
        tile_rows: usize,
        rows: Range<u32>,
        row_bytes: usize,
        mut out: &'s mut [u8],
    ) -> (usize, impl FnMut(bool) -> Option<Strip<'s>> + use<'s>) {
        let mut share = if threads == 1 { rows.len() } else { rows.len() / (threads * STRIPS_PER_THREAD) };
        if frame.resolve.is_some() {
            share = share.min(RESOLVED_STRIP_BYTES / (frame.width as usize * Resolver::PIXEL_BYTES));
        }
        let strip_rows = move |left: usize| {
            // The last strips get ever shorter, so that the threads finish together.
            let share = if threads == 1 { share } else { share.min(left / (2 * threads)) };
            share.clamp(1, MAX_STRIP_ROWS).next_multiple_of(tile_rows)
        };
        let tasks = threads.min(rows.len().div_ceil(strip_rows(rows.len())));

        let height = frame.height as usize;
        let mut left = rows.start as usize..rows.end as usize;
        let strips = move |is_from_top: bool| {
            // Only the first and the last strip can have an end inside a quad. Each is one row short, so that no other has.
            let edge = if is_from_top { left.start } else { left.end };
            let count = (strip_rows(left.len()) - (height - edge) % 2).min(left.len());
            let (rows, bytes) = if is_from_top {
                left.start += count;
                (edge..left.start, out.split_off_mut(..count * row_bytes)?)
            } else {
                left.end -= count;
                (left.end..edge, out.split_off_mut(left.len() * row_bytes..)?)
            };
            (count > 0).then_some(Strip { rows, bytes })
        };
        (tasks, strips)
    }

    /// Draws strips on one thread. It starts with `kernel`, and changes to the counting one for good if a tile
    /// runs out of fuel. A strip is begun again after that, and after a plane that it lacked has been laid out.
    fn work<'s>(
        &self,
        kernel: &Compiled,
        frame: &Frame,
        words: &[u32],
        stop: &AtomicBool,
        strips: impl Iterator<Item = Strip<'s>>,
    ) -> Result<(), Stop> {
        let mut strips = strips.peekable();
        let encoding = self.channels.pass.program.encoding;
        let mut resolver =
            frame.resolve.map(|resolve| (resolve, Resolver::new(resolve, encoding, frame.width as usize)));
        let mut counts_steps = false;
        loop {
            let compiled = if counts_steps {
                self.kernels.counting(&self.channels, self.options).map_err(Stop::Failed)?
            } else {
                kernel
            };
            let Some(fuel) = compiled.fuel else {
                counts_steps = true;
                continue;
            };
            let inputs = self.channels.inputs(&compiled.plan, words, frame.surfaces);
            let worker = compiled.machine.worker(&inputs, fuel, stop);
            let mut tiler =
                Tiler::new(compiled, worker, frame, &self.options, self.pixel_bytes(), counts_steps);
            loop {
                let Some(strip) = strips.peek_mut() else { return Ok(()) };
                let drawn = match &mut resolver {
                    Some((resolve, resolver)) => tiler.draw_resolved(strip, *resolve, resolver),
                    None => tiler.draw(strip, [0.5; 2]),
                };
                match drawn {
                    Ok(()) => {}
                    Err(Unfinished::Halted(Halt::OutOfFuel)) => {
                        assert!(!counts_steps, "the counting kernel has endless fuel");
                        counts_steps = true;
                        break;
                    }
                    Err(Unfinished::Halted(Halt::Lacks(plane))) => {
                        self.channels.lay_out(&compiled.plan, plane);
                        break;
                    }
                    Err(Unfinished::Halted(Halt::Stopped)) => return Err(Stop::Failed(Error::Cancelled)),
                    Err(Unfinished::OutOfSteps(sample)) => return Err(Stop::OutOfSteps(sample)),
                }
                if let Some(rows_drawn) = frame.rows_drawn {
                    rows_drawn.fetch_add(strip.rows.len() as u64, Ordering::Relaxed);
                }
                if let Some(nans) = frame.nans {
                    tiler.move_nans(strip, &mut nans.lock().unwrap_or_else(PoisonError::into_inner));
                }
                strips.next();
            }
        }
    }
}
