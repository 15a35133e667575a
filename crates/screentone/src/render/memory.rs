//! Drawing to memory, as bytes or as floats.

use screentone_cpu::Pixel;

use super::{Renderer, history};
use crate::{Error, ErrorKind, Image, Inputs};

/// Pictures in memory.
impl Renderer {
    /// Draws a picture in memory.
    pub fn render(&mut self, inputs: &Inputs) -> Result<Image, Error> {
        let mut rgba = allocate(inputs)?;
        self.render_into(inputs, &mut rgba)?;
        let (width, height) = inputs.pixel_size();
        Image::from_rgba(width, height, rgba)
    }

    /// Draws into a buffer of exactly four bytes a pixel, laid out as [`Image::rgba`].
    pub fn render_into(&mut self, inputs: &Inputs, rgba: &mut [u8]) -> Result<(), Error> {
        validate_length(inputs, rgba.len(), "bytes")?;
        self.fill(inputs, Pixel::Rounded8, rgba)
    }

    /// As [`Self::render`], with four 16-bit numbers a pixel, as a PNG of that depth holds them.
    pub fn render_16(&mut self, inputs: &Inputs) -> Result<Vec<u16>, Error> {
        let mut rgba = allocate(inputs)?;
        self.render_16_into(inputs, &mut rgba)?;
        Ok(rgba)
    }

    /// As [`Self::render_16`], into a buffer of exactly four numbers a pixel.
    pub fn render_16_into(&mut self, inputs: &Inputs, rgba: &mut [u16]) -> Result<(), Error> {
        validate_length(inputs, rgba.len(), "numbers")?;
        self.fill(inputs, Pixel::Rounded16, bytemuck::cast_slice_mut(rgba))?;
        rgba.iter_mut().for_each(|channel| *channel = u16::from_be(*channel));
        Ok(())
    }

    /// Draws a picture as four floats a pixel, top row first.
    ///
    /// They are what [`Self::render`] clamps and rounds, with 1 for its 255. So they are encoded for display, and a GLSL
    /// shader's are the numbers that it wrote, however large or negative, but with 0 for NaN. Several
    /// [samples](super::RendererBuilder::samples) are averaged as light, which is never negative. A sample above 1
    /// then counts in full, where [`Self::render`] clamps it first.
    pub fn render_floats(&mut self, inputs: &Inputs) -> Result<Vec<f32>, Error> {
        let mut rgba = allocate(inputs)?;
        self.render_floats_into(inputs, &mut rgba)?;
        Ok(rgba)
    }

    /// As [`Self::render_floats`], into a buffer of exactly four floats a pixel.
    pub fn render_floats_into(&mut self, inputs: &Inputs, rgba: &mut [f32]) -> Result<(), Error> {
        validate_length(inputs, rgba.len(), "floats")?;
        self.fill(inputs, Pixel::Unclamped, bytemuck::cast_slice_mut(rgba))
    }

    fn fill(&mut self, inputs: &Inputs, pixel: Pixel, bytes: &mut [u8]) -> Result<(), Error> {
        let (_, height) = inputs.pixel_size();
        self.run(inputs, pixel, |job| {
            let buffer_rows = job.buffer_rows(inputs, inputs, 1, true);
            job.renderer.settings.progress.start(buffer_rows + u64::from(height));
            let mut draw = || job.draw(Some(0), inputs, 0..height, bytes);
            // A caller that drew beside the pool's threads could share a core with one of them for much of a frame.
            if job.pool.is_none() { rayon::scope(|_| draw()) } else { draw() }
        })
    }
}

fn channel_count(inputs: &Inputs) -> u64 {
    let (width, height) = inputs.pixel_size();
    4 * u64::from(width) * u64::from(height)
}

/// Makes room for a picture, unless it would be refused anyway.
fn allocate<T: bytemuck::Zeroable>(inputs: &Inputs) -> Result<Vec<T>, Error> {
    history::validate(&inputs.moment())?;
    let length = usize::try_from(channel_count(inputs)).unwrap_or(usize::MAX);
    // New pages are zero already, and are then first touched by the threads that draw.
    bytemuck::allocation::try_zeroed_vec(length).map_err(|()| {
        let (width, height) = inputs.pixel_size();
        Error::new(ErrorKind::Budget, format!("there is not enough memory for {width}x{height} pixels"))
    })
}

fn validate_length(inputs: &Inputs, length: usize, unit: &str) -> Result<(), Error> {
    let needed = channel_count(inputs);
    if length as u64 == needed {
        return Ok(());
    }
    let (width, height) = inputs.pixel_size();
    Err(Error::new(ErrorKind::Input, format!("{width}x{height} pixels take {needed} {unit}, not {length}")))
}
