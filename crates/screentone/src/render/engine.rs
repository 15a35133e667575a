//! What draws: a shader's passes compiled for a back end, and the contents of its buffers.

use std::ops::Range;
use std::sync::atomic::AtomicU64;

use screentone_cpu::{self as cpu, Cancel, Frame, Keys};
use screentone_ir::Pipeline;

use crate::{Error, ErrorKind};

/// A cancelled call fails with the code `CANCELLED`. After any failure the buffers are reset before they are used.
///
/// If a pixel runs out of steps, the error has the location of the loop that is to blame, where that can be found.
pub trait Engine: Send {
    /// The name of the GPU that it draws on, if any.
    fn adapter(&self) -> Option<&str> {
        None
    }

    /// Makes every buffer zeros. There is one size for each buffer, which is the size that its pass sees. This comes
    /// before any drawing.
    fn reset(&mut self, sizes: &[[u32; 2]]) -> Result<(), Error>;

    /// Takes the channels of `pipeline`, which has the same programs and buffers as the one that it was compiled from.
    /// Only channels that read no buffer may differ, and the buffers keep their contents.
    ///
    /// It costs next to nothing if each texture is the same `Arc` as before. A texture of another size or content
    /// costs an upload. Only another type of texel, filter or wrap, or binding or unbinding a sampler, may compile.
    fn bind(&mut self, pipeline: &Pipeline) -> Result<(), Error>;

    /// How many kernels it has compiled so far, which tells an upload from a compile without timing either.
    fn kernels_compiled(&self) -> u64;

    /// Sets the keyboard, for the buffers and the picture of a frame.
    fn press(&mut self, keys: &Keys) -> Result<(), Error>;

    /// Draws one buffer whole. A frame draws each in turn.
    fn draw_buffer(
        &mut self,
        buffer: usize,
        uniforms: &[u32],
        rows_drawn: &AtomicU64,
        stop: &Cancel,
    ) -> Result<(), Error>;

    /// Draws rows of the picture, counted from the top, in plain bytes unless the frame is to be resolved.
    fn draw(&mut self, frame: Frame, rows: Range<u32>, out: &mut [u8], stop: &Cancel) -> Result<(), Error>;
}

pub struct Cpu {
    /// What the picture is stored as when it is not resolved from floats.
    plain_format: cpu::Format,
    buffers: cpu::Buffers,
    image: cpu::Renderer,
}

impl Cpu {
    /// `resolves` says whether the first picture is expected to be resolved, which spares it a second compile.
    pub fn new(pipeline: &Pipeline, options: cpu::Options, resolves: bool) -> Result<Self, cpu::Error> {
        let buffers = cpu::Buffers::new(pipeline, options)?;
        let format = if resolves { cpu::Format::Float } else { options.format };
        let image = cpu::Renderer::new(&pipeline.image, cpu::Options { format, ..options })?;
        Ok(Self { plain_format: options.format, buffers, image })
    }
}

fn explain(error: cpu::Error) -> Error {
    cpu_error(&error)
}

pub fn cpu_error(error: &cpu::Error) -> Error {
    use cpu::Error::*;
    match error {
        Unavailable(_) | NoExecutableMemory(_) => {
            Error::new(ErrorKind::Backend, format!("{error}; `portable` runs anywhere"))
        }
        TooLarge | NoMemory => Error::new(ErrorKind::Budget, error.to_string()),
        Steps { location, .. } => Error::new(ErrorKind::LoopSteps, error.to_string()).at_location(*location),
        Cancelled => Error::new(ErrorKind::Cancelled, error.to_string()),
    }
}

impl Engine for Cpu {
    fn reset(&mut self, sizes: &[[u32; 2]]) -> Result<(), Error> {
        self.buffers.reset(sizes).map_err(explain)
    }

    fn bind(&mut self, pipeline: &Pipeline) -> Result<(), Error> {
        self.buffers.bind(pipeline).map_err(explain)?;
        self.image.bind(&pipeline.image).map_err(explain)
    }

    fn kernels_compiled(&self) -> u64 {
        self.buffers.kernels_compiled() + self.image.kernels_compiled()
    }

    fn press(&mut self, keys: &Keys) -> Result<(), Error> {
        self.buffers.press(keys);
        Ok(())
    }

    fn draw_buffer(
        &mut self,
        buffer: usize,
        uniforms: &[u32],
        rows_drawn: &AtomicU64,
        stop: &Cancel,
    ) -> Result<(), Error> {
        self.buffers.draw(buffer, uniforms, Some(rows_drawn), stop).map_err(explain)
    }

    fn draw(&mut self, frame: Frame, rows: Range<u32>, out: &mut [u8], stop: &Cancel) -> Result<(), Error> {
        let format = if frame.resolve.is_some() { cpu::Format::Float } else { self.plain_format };
        self.image.set_format(format).map_err(explain)?;
        let frame = Frame { surfaces: self.buffers.surfaces(), ..frame };
        self.image.draw(frame, rows, out, stop).map_err(explain)
    }
}
