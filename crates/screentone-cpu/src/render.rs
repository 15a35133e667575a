//! Compiling a pass, and drawing rows of it on many threads.

use std::ops::Range;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use screentone_ir::{Pass, Type, Valid};

use crate::interpreter::Interpreter;
use crate::lower::{Image, MAX_NODES, Settings, lower};
use crate::machine::{Halt, Machine};
use crate::resolve::Resolver;
use crate::schedule::schedule;
use crate::tape::Plan;
use crate::tiles::{Fault, Strip, Tiler};
use crate::{Backend, Cancel, Nans, Resolve, Surface};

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
}

impl Format {
    /// The bytes in one pixel.
    pub fn bytes(self) -> usize {
        if matches!(self, Self::Float | Self::Buffer) { 16 } else { 4 }
    }
}

/// How to compile a pass. Only `format` and `max_steps` can change the result.
#[derive(Clone, Copy, Debug)]
pub struct Options {
    /// What runs it.
    pub backend: Backend,
    /// What is stored for each pixel.
    pub format: Format,
    /// The most loop iterations in one pixel.
    pub max_steps: u32,
    /// Whether to fold, share, hoist and unroll. It is off only to test that they change nothing.
    pub optimise: bool,
    /// How many vectors the JIT works on at once: 1, 2 or 4. `None` chooses from the code.
    pub interleave: Option<u8>,
    /// How many channels, from red on, are watched for [`Frame::nans`].
    pub nan_channels: usize,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            backend: Backend::fastest(),
            format: Format::Rgba8,
            max_steps: 1_000_000,
            optimise: true,
            interleave: None,
            nan_channels: 0,
        }
    }
}

/// The inputs of one picture.
#[derive(Clone, Copy, Debug)]
pub struct Frame<'a> {
    /// Pixels in a row, from 1 to [`Self::MAX_SIDE`].
    pub width: u32,
    /// Rows, from 1 to [`Self::MAX_SIDE`].
    pub height: u32,
    /// The bits of each component of each of the program's uniforms.
    pub uniforms: &'a [u32],
    /// The keyboard, then each buffer. It may be empty if the pass reads none of them.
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

/// Why a pass was not compiled or drawn.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    /// The CPU lacks the back end's instructions.
    #[error("this CPU cannot run the {0} back end")]
    Unavailable(Backend),
    /// The system gave no executable memory.
    #[error("the system does not allow machine code to be generated: {0}")]
    NoExecutableMemory(String),
    /// The system refused the memory for a buffer.
    #[error("there is not enough memory for the buffers")]
    NoMemory,
    /// The program is too large once its builtins are expanded.
    #[error("the shader has more than {MAX_NODES} operations once its built-in functions are expanded")]
    TooLarge,
    /// A pixel went past its budget.
    #[error("the pixel in column {x}, row {y} from the top, ran more than {limit} loop iterations")]
    Steps {
        /// Its column.
        x: u32,
        /// Its row, from the top.
        y: u32,
        /// The budget.
        limit: u32,
    },
    /// The render was cancelled.
    #[error("the render was cancelled")]
    Cancelled,
}

/// A compiled pass.
///
/// Counting each pixel's steps would slow every loop. So the usual kernel only counts the iterations of
/// a whole tile, which no pixel in it can exceed, and a second kernel that counts each pixel's is
/// compiled if a tile ever runs past the budget.
pub struct Renderer {
    program: Arc<Valid>,
    images: Vec<Option<Image>>,
    options: Options,
    usual: Compiled,
    counting: OnceLock<Result<Compiled, Error>>,
}

struct Compiled {
    plan: Arc<Plan>,
    machine: Box<dyn Machine>,
    /// The steps that a tile may take in its loops; `None` if its unrolled ones may be too many already.
    fuel: Option<u64>,
}

impl Compiled {
    fn new(
        program: &Valid,
        images: &[Option<Image>],
        options: Options,
        counts_steps: bool,
    ) -> Result<Self, Error> {
        stacker::grow(Valid::STACK_BYTES, || Self::build(program, images, options, counts_steps))
    }

    fn build(
        program: &Valid,
        images: &[Option<Image>],
        options: Options,
        counts_steps: bool,
    ) -> Result<Self, Error> {
        // The counter must be able to pass the limit.
        let step_limit = counts_steps.then_some(options.max_steps.min(u32::MAX - 1));
        let Options { format, optimise, nan_channels, .. } = options;
        let settings = Settings { format, optimise, nan_channels, step_limit };
        let kernel = lower(program, images, settings).ok_or(Error::TooLarge)?;
        let plan = Arc::new(schedule(&kernel));
        let fuel = if counts_steps {
            Some(u64::MAX)
        } else {
            options.max_steps.checked_sub(plan.steps).map(u64::from)
        };
        drop(kernel);
        let machine: Box<dyn Machine> = match options.backend {
            Backend::Portable => Box::new(Interpreter::new(plan.clone())),
            #[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
            backend => Box::new(crate::jit::Jit::new(plan.clone(), backend, options.interleave)?),
            #[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
            backend => return Err(Error::Unavailable(backend)),
        };
        Ok(Self { plan, machine, fuel })
    }
}

impl Renderer {
    /// Compiles a pass.
    ///
    /// # Panics
    /// Unless the pass has a channel entry for each sampler.
    pub fn new(pass: &Pass, options: Options) -> Result<Self, Error> {
        assert_eq!(pass.channels.len(), pass.program.samplers.len(), "each sampler has a channel entry");
        let images: Vec<_> = pass.channels.iter().map(|channel| channel.as_ref().map(Image::new)).collect();
        let usual = Compiled::new(&pass.program, &images, options, false)?;
        Ok(Self { program: pass.program.clone(), images, options, usual, counting: OnceLock::new() })
    }

    /// Draws some rows, counted from the top, on the present rayon pool. A row is the same whichever
    /// others it is drawn with.
    ///
    /// # Panics
    /// If the frame's size is out of range, or its uniforms, the rows, `out` or the format do not fit it.
    pub fn draw(&self, frame: Frame, rows: Range<u32>, out: &mut [u8], cancel: &Cancel) -> Result<(), Error> {
        let size = [frame.width as usize, frame.height as usize];
        let row_bytes =
            size[0] * frame.resolve.map_or(self.options.format.bytes(), |resolve| resolve.pixel.bytes());
        let sides = [[frame.width, frame.height], frame.apparent];
        assert!(sides.as_flattened().iter().all(|side| (1..=Frame::MAX_SIDE).contains(side)));
        assert!(frame.resolve.is_none() || self.options.format == Format::Float, "only floats are resolved");
        assert!(rows.end <= frame.height && out.len() == rows.len() * row_bytes, "the buffer fits the rows");

        let threads = rayon::current_num_threads();
        let share = if threads == 1 { rows.len() } else { rows.len() / (threads * STRIPS_PER_THREAD) };
        let room = frame.resolve.map(|_| RESOLVED_STRIP_BYTES / (size[0] * Resolver::PIXEL_BYTES));
        let share = room.map_or(share, |room| room.min(share));
        let tile_rows = self.usual.machine.tile().height;
        let strip_rows = move |left: usize| {
            // The last strips get ever shorter, so that the threads finish together.
            let share = if threads == 1 { share } else { share.min(left / (2 * threads)) };
            share.clamp(1, MAX_STRIP_ROWS).next_multiple_of(tile_rows)
        };
        let tasks = threads.min(rows.len().div_ceil(strip_rows(rows.len())));
        let mut next = rows.start as usize;
        let mut rest = out;
        let strips = std::iter::from_fn(move || {
            let left = rest.len() / row_bytes;
            // Only the first strip can start inside a quad; it is one row short, so that no other does.
            let count = (strip_rows(left) - (size[1] - next) % 2).min(left);
            let bytes = rest.split_off_mut(..count * row_bytes).filter(|bytes| !bytes.is_empty())?;
            next += count;
            Some(Strip { rows: next - count..next, bytes })
        });

        let words = self.words(frame);
        let stop = cancel.flag();
        let failure = OnceLock::new();
        let strips = Mutex::new(strips);
        let next_strip = || strips.lock().unwrap_or_else(PoisonError::into_inner).next();
        let work = || {
            if let Err(error) = self.work(&frame, &words, &stop, std::iter::from_fn(next_strip)) {
                // The cause is recorded before the other threads are stopped and report that.
                failure.get_or_init(|| error);
                stop.store(true, Ordering::Relaxed);
            }
        };
        rayon::in_place_scope(|scope| {
            (1..tasks).for_each(|_| scope.spawn(|_| work()));
            work();
        });
        failure.into_inner().map_or(Ok(()), Err)
    }

    /// The frame's inputs, held to the bounds that the optimiser relied on.
    fn words(&self, frame: Frame) -> Vec<u32> {
        let uniforms =
            self.program.uniforms.iter().flat_map(|uniform| (0..uniform.len).map(move |_| uniform));
        assert_eq!(uniforms.clone().count(), frame.uniforms.len(), "each uniform component has a value");
        let bounded =
            uniforms.zip(frame.uniforms).map(|(uniform, &bits)| match (uniform.ty, uniform.bounds) {
                (Type::F32, Some((low, high))) => {
                    let above = std::cmp::max_by(f32::from_bits(bits), low, f32::total_cmp);
                    std::cmp::min_by(above, high, f32::total_cmp).to_bits()
                }
                _ => bits,
            });
        frame.apparent.map(|side| (side as f32).to_bits()).into_iter().chain(bounded).collect()
    }

    fn work<'s>(
        &self,
        frame: &Frame,
        words: &[u32],
        stop: &AtomicBool,
        strips: impl Iterator<Item = Strip<'s>>,
    ) -> Result<(), Error> {
        let mut strips = strips.peekable();
        let resolver =
            |resolve| (resolve, Resolver::new(resolve, self.program.encoding, frame.width as usize));
        let mut resolver = frame.resolve.map(resolver);
        for counts_steps in [false, true] {
            let compiled = if counts_steps {
                let compile = || Compiled::new(&self.program, &self.images, self.options, true);
                self.counting.get_or_init(compile).as_ref().map_err(Error::clone)?
            } else {
                &self.usual
            };
            let Some(fuel) = compiled.fuel else { continue };
            let inputs = compiled.plan.run_frame(words, frame.surfaces);
            let worker = compiled.machine.worker(&inputs, fuel, stop);
            let mut tiler = Tiler::new(&*compiled.machine, worker, frame, &self.options, counts_steps);
            loop {
                let Some(strip) = strips.peek_mut() else { return Ok(()) };
                let drawn = match &mut resolver {
                    Some((resolve, resolver)) => tiler.draw_resolved(strip, *resolve, resolver),
                    None => tiler.draw(strip, [0.5; 2]),
                };
                match drawn {
                    Ok(()) => {
                        frame
                            .rows_drawn
                            .map(|rows| rows.fetch_add(strip.rows.len() as u64, Ordering::Relaxed));
                        if let Some(nans) = frame.nans {
                            tiler.move_nans(strip, &mut nans.lock().unwrap_or_else(PoisonError::into_inner));
                        }
                        strips.next();
                    }
                    Err(Fault::Halted(Halt::OutOfFuel)) => break,
                    Err(Fault::Halted(Halt::Stopped)) => return Err(Error::Cancelled),
                    Err(Fault::Steps(x, y)) => {
                        return Err(Error::Steps { x: x as u32, y: y as u32, limit: self.options.max_steps });
                    }
                }
            }
        }
        unreachable!("the counting kernel has endless fuel")
    }
}
