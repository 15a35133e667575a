//! The buffers of a pipeline, and stepping them from frame to frame.

use std::sync::atomic::AtomicU64;

use screentone_ir::{Pipeline, Precision};

use crate::{Cancel, Error, Format, Frame, Options, Renderer, Surface};

/// The red of each texel of [`Source::Keyboard`](screentone_ir::Source::Keyboard), by row and key code.
pub type Keys = [[bool; Pipeline::KEYBOARD_SIZE[0] as usize]; Pipeline::KEYBOARD_SIZE[1] as usize];

/// The compiled passes of a pipeline's buffers, and what they have drawn.
pub struct Buffers {
    passes: Vec<BufferPass>,
    /// The images that are read: the keyboard, and then each buffer.
    present: Vec<Surface>,
    /// For each buffer, the image that it draws to next.
    spare: Vec<Surface>,
}

struct BufferPass {
    renderer: Renderer,
    precision: Precision,
    has_mipmaps: bool,
}

impl Buffers {
    /// Compiles the passes. Call [`Self::reset`] before anything is drawn.
    pub fn new(pipeline: &Pipeline, options: Options) -> Result<Self, Error> {
        let mut passes = Vec::new();
        for (index, buffer) in pipeline.buffers.iter().enumerate() {
            let format = match buffer.precision {
                Precision::Float => Format::Buffer,
                Precision::Byte => Format::ByteBuffer,
            };
            passes.push(BufferPass {
                renderer: Renderer::new(&buffer.pass, Options { format, nan_channels: 0, ..options })?,
                precision: buffer.precision,
                has_mipmaps: pipeline.has_mipmaps(index),
            });
        }
        Ok(Self { passes, present: Vec::new(), spare: Vec::new() })
    }

    /// Gives each pass its channels from `pipeline`, as [`Renderer::bind`] does. The buffers keep their contents.
    ///
    /// # Panics
    /// Unless the pipeline has the buffers that these were compiled from.
    pub fn bind(&mut self, pipeline: &Pipeline) -> Result<(), Error> {
        assert_eq!(self.passes.len(), pipeline.buffers.len(), "the pipeline has the same buffers");
        for (pass, buffer) in self.passes.iter_mut().zip(&pipeline.buffers) {
            pass.renderer.bind(&buffer.pass)?;
        }
        Ok(())
    }

    /// The sum of [`Renderer::kernels_compiled`] over the passes.
    pub fn kernels_compiled(&self) -> u64 {
        self.passes.iter().map(|pass| pass.renderer.kernels_compiled()).sum()
    }

    /// Makes every buffer zeros, each of its own width and height.
    ///
    /// # Panics
    /// Unless there is one size for each buffer.
    pub fn reset(&mut self, sizes: &[[u32; 2]]) -> Result<(), Error> {
        assert_eq!(self.passes.len(), sizes.len(), "each buffer has a size");
        self.present.clear();
        self.spare.clear();
        let zeros = |size, has_mipmaps| Surface::new(size, has_mipmaps).map_err(|_| Error::NoMemory);
        self.present.push(zeros(Pipeline::KEYBOARD_SIZE, false)?);
        for (pass, &size) in self.passes.iter().zip(sizes) {
            self.present.push(zeros(size, pass.has_mipmaps)?);
            self.spare.push(zeros(size, pass.has_mipmaps)?);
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
        let pass = &self.passes[buffer];
        let target = &mut self.spare[buffer];
        let [width, height] = target.size();
        let frame = Frame { surfaces: &self.present, rows_drawn, ..Frame::new(width, height, uniforms) };
        pass.renderer.draw(frame, 0..height, bytemuck::cast_slice_mut(target.texels_mut()), cancel)?;
        target.update_mipmaps(pass.precision);
        std::mem::swap(target, &mut self.present[1 + buffer]);
        Ok(())
    }

    /// Takes back the drawing of a buffer, which must be the last thing that was done, so that its pass can be traced.
    /// No more can be drawn until the next reset.
    pub fn take_back(&mut self, buffer: usize) {
        std::mem::swap(&mut self.spare[buffer], &mut self.present[1 + buffer]);
    }

    /// The keyboard and the buffers, as [`Frame::surfaces`] takes them.
    pub fn surfaces(&self) -> &[Surface] {
        &self.present
    }
}
