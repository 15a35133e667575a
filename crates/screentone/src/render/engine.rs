//! What draws: a shader's passes compiled for a back end, and the contents of its buffers.

use std::ops::Range;
use std::sync::atomic::AtomicU64;

use screentone_cpu::{self as cpu, Cancel, Frame, Keys};
use screentone_ir::Pipeline;

use crate::{Error, error};

/// A cancelled call fails with the code `CANCELLED`. After any failure the buffers are reset before they are used.
pub trait Engine: Send {
    /// The name of the GPU that it draws on, if any.
    fn adapter(&self) -> Option<&str> {
        None
    }

    /// Makes every buffer zeros, of this size. It comes before any drawing.
    fn reset(&mut self, size: [u32; 2]) -> Result<(), Error>;

    /// Sets the keyboard, for the buffers and the picture of a frame.
    #[cfg_attr(not(feature = "glsl"), allow(dead_code, reason = "only GLSL reads the keyboard"))]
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
    pipeline: Pipeline,
    /// With the format for plain bytes.
    options: cpu::Options,
    buffers: cpu::Buffers,
    image: cpu::Renderer,
    /// Whether `image` was compiled to store floats, from which anything but plain bytes is resolved.
    resolves: bool,
}

impl Cpu {
    pub fn new(pipeline: &Pipeline, options: cpu::Options, resolves: bool) -> Result<Self, cpu::Error> {
        let buffers = cpu::Buffers::new(pipeline, options)?;
        let image = compile_image(pipeline, options, resolves)?;
        Ok(Self { pipeline: pipeline.clone(), options, buffers, image, resolves })
    }
}

fn compile_image(
    pipeline: &Pipeline,
    options: cpu::Options,
    resolves: bool,
) -> Result<cpu::Renderer, cpu::Error> {
    let format = if resolves { cpu::Format::Float } else { options.format };
    cpu::Renderer::new(&pipeline.image, cpu::Options { format, ..options })
}

impl Engine for Cpu {
    fn reset(&mut self, size: [u32; 2]) -> Result<(), Error> {
        self.buffers.reset(size).map_err(|fault| error::of_cpu(&fault))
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
        self.buffers.draw(buffer, uniforms, Some(rows_drawn), stop).map_err(|fault| error::of_cpu(&fault))
    }

    fn draw(&mut self, frame: Frame, rows: Range<u32>, out: &mut [u8], stop: &Cancel) -> Result<(), Error> {
        if frame.resolve.is_some() != self.resolves {
            let compiled = compile_image(&self.pipeline, self.options, !self.resolves);
            (self.image, self.resolves) = (compiled.map_err(|fault| error::of_cpu(&fault))?, !self.resolves);
        }
        let frame = Frame { surfaces: self.buffers.surfaces(), ..frame };
        self.image.draw(frame, rows, out, stop).map_err(|fault| error::of_cpu(&fault))
    }
}
