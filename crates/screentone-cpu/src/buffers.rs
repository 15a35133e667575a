//! The buffers of a pipeline, and stepping them from frame to frame.

use std::sync::atomic::AtomicU64;

use screentone_ir::Pipeline;

use crate::{Cancel, Error, Format, Frame, Options, Renderer, Surface};

/// Red of each texel of [`Source::Keyboard`](screentone_ir::Source::Keyboard), by row and key code.
pub type Keys = [[bool; Pipeline::KEYBOARD_SIZE[0] as usize]; Pipeline::KEYBOARD_SIZE[1] as usize];

/// The compiled passes of a pipeline's buffers, and what they have drawn.
pub struct Buffers {
    /// Each pass, and whether its buffer has mip levels.
    passes: Vec<(Renderer, bool)>,
    size: [u32; 2],
    /// As [`Frame::surfaces`] takes them.
    present: Vec<Surface>,
    /// For each buffer, the image that it draws to next.
    spare: Vec<Surface>,
}

impl Buffers {
    /// Compiles the passes. Call [`Self::reset`] before anything is drawn.
    pub fn new(pipeline: &Pipeline, options: Options) -> Result<Self, Error> {
        let options = Options { format: Format::Buffer, nan_channels: 0, ..options };
        let compile = |(index, pass)| Ok((Renderer::new(pass, options)?, pipeline.has_mipmaps(index)));
        let passes = pipeline.buffers.iter().enumerate().map(compile).collect::<Result<_, Error>>()?;
        Ok(Self { passes, size: [0; 2], present: Vec::new(), spare: Vec::new() })
    }

    /// Makes every buffer zeros, of this size.
    pub fn reset(&mut self, size: [u32; 2]) -> Result<(), Error> {
        (self.size, self.present, self.spare) = (size, Vec::new(), Vec::new());
        let zeros = |size, has_mipmaps| Surface::new(size, has_mipmaps).map_err(|_| Error::NoMemory);
        self.present.push(zeros(Pipeline::KEYBOARD_SIZE, false)?);
        for &(_, has_mipmaps) in &self.passes {
            self.present.push(zeros(size, has_mipmaps)?);
            self.spare.push(zeros(size, has_mipmaps)?);
        }
        Ok(())
    }

    /// Sets the keyboard, for the buffers and the picture of a frame.
    pub fn press(&mut self, keys: &Keys) {
        for (texel, &is_set) in self.present[0].texels_mut().iter_mut().zip(keys.iter().rev().flatten()) {
            *texel = [is_set.into(), 0.0, 0.0, 1.0];
        }
    }

    /// Draws one buffer, on the present rayon pool. A frame draws each in turn.
    pub fn draw(
        &mut self,
        buffer: usize,
        uniforms: &[u32],
        rows_drawn: Option<&AtomicU64>,
        cancel: &Cancel,
    ) -> Result<(), Error> {
        let [width, height] = self.size;
        let target = &mut self.spare[buffer];
        let frame = Frame { surfaces: &self.present, rows_drawn, ..Frame::new(width, height, uniforms) };
        self.passes[buffer].0.draw(
            frame,
            0..height,
            bytemuck::cast_slice_mut(target.texels_mut()),
            cancel,
        )?;
        target.update_mipmaps();
        std::mem::swap(target, &mut self.present[1 + buffer]);
        Ok(())
    }

    /// For [`Frame::surfaces`].
    pub fn surfaces(&self) -> &[Surface] {
        &self.present
    }
}
