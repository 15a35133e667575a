//! Pictures in the caller's memory.

use std::ffi::c_void;

use screentone::{Channel, Error, Inputs, Renderer, Texture};

use crate::guard::{input, null};

/// The type of each channel of a picture.
#[repr(C)]
pub enum ScreentoneDepth {
    /// `uint8_t`.
    Bytes = 0,
    /// `uint16_t`.
    Shorts = 1,
    /// `float`, where 1 is full. It is not clamped.
    Floats = 2,
}

/// A picture in your memory: red, green, blue and alpha for each pixel, with the top row first.
#[repr(C)]
pub struct ScreentonePixels {
    /// The first channel of the top row. It is aligned for its type.
    pub data: *mut c_void,
    /// The pixels in a row.
    pub width: u32,
    /// The number of rows.
    pub height: u32,
    /// The bytes from one row to the one below, or 0 if nothing lies between them. It may be negative.
    pub stride: isize,
    /// A `ScreentoneDepth`.
    pub depth: u32,
}

/// The rows of a picture whose description has been checked.
struct Rows<T> {
    first: *mut T,
    /// The channels in a row, and those from one row to the next.
    length: usize,
    step: isize,
}

// SAFETY: Threads share it only to read, while the caller waits.
unsafe impl<T: Sync> Sync for Rows<T> {}

impl<T> Rows<T> {
    fn start(&self, row: usize) -> *mut T {
        self.first.wrapping_offset(row.cast_signed().wrapping_mul(self.step))
    }
}

impl ScreentonePixels {
    fn depth(&self) -> Result<ScreentoneDepth, Error> {
        match self.depth {
            0 => Ok(ScreentoneDepth::Bytes),
            1 => Ok(ScreentoneDepth::Shorts),
            2 => Ok(ScreentoneDepth::Floats),
            other => Err(input(format!("{other} is no `ScreentoneDepth`"))),
        }
    }

    fn rows<T>(&self) -> Result<Rows<T>, Error> {
        let first = self.data.cast::<T>();
        if first.is_null() {
            return Err(null("data"));
        }
        let length = 4 * self.width as usize;
        let channel = size_of::<T>().cast_signed();
        if !first.is_aligned() || self.stride % channel != 0 {
            return Err(input(format!(
                "`data` and `stride` must be multiples of a channel's {channel} bytes"
            )));
        }
        let step = if self.stride == 0 { length.cast_signed() } else { self.stride / channel };
        if step.unsigned_abs() < length {
            return Err(input(format!(
                "a `stride` of {} bytes cannot hold {} pixels",
                self.stride, self.width
            )));
        }
        Ok(Rows { first, length, step })
    }

    /// # Safety
    /// The memory that it describes can be read.
    pub unsafe fn texture(&self) -> Result<Texture, Error> {
        // SAFETY: The caller vouches for it.
        unsafe {
            match self.depth()? {
                ScreentoneDepth::Bytes => self.copy::<u8>(),
                ScreentoneDepth::Shorts => self.copy::<u16>(),
                ScreentoneDepth::Floats => self.copy::<f32>(),
            }
        }
    }

    /// # Safety
    /// As for [`Self::texture`].
    unsafe fn copy<T: Channel>(&self) -> Result<Texture, Error> {
        let rows = &self.rows::<T>()?;
        Texture::from_rows(self.width, self.height, |row| {
            // SAFETY: The row is one of the picture's.
            let channels = unsafe { std::slice::from_raw_parts(rows.start(row), rows.length) };
            channels.as_chunks().0.iter().copied()
        })
    }

    /// Draws a picture of its size.
    ///
    /// # Safety
    /// The memory that it describes can be written, and nothing else uses it meanwhile.
    pub unsafe fn draw(&self, renderer: &mut Renderer, inputs: &Inputs) -> Result<(), Error> {
        // SAFETY: The caller vouches for it.
        unsafe {
            match self.depth()? {
                ScreentoneDepth::Bytes => self.fill(|out| renderer.render_into(inputs, out)),
                ScreentoneDepth::Shorts => self.fill(|out| renderer.render_16_into(inputs, out)),
                ScreentoneDepth::Floats => self.fill(|out| renderer.render_floats_into(inputs, out)),
            }
        }
    }

    /// # Safety
    /// As for [`Self::draw`].
    unsafe fn fill<T: Channel>(&self, draw: impl FnOnce(&mut [T]) -> Result<(), Error>) -> Result<(), Error> {
        let rows = self.rows::<T>()?;
        let count = rows.length * self.height as usize;
        if rows.step == rows.length.cast_signed() {
            // SAFETY: The rows are one run of memory.
            return draw(unsafe { std::slice::from_raw_parts_mut(rows.first, count) });
        }
        let mut packed = Vec::new();
        packed.try_reserve_exact(count).map_err(|error| input(error.to_string()))?;
        packed.resize(count, T::ONE);
        draw(&mut packed)?;
        for (row, channels) in packed.chunks_exact(rows.length).enumerate() {
            // SAFETY: The row is one of the picture's.
            unsafe { rows.start(row).copy_from_nonoverlapping(channels.as_ptr(), rows.length) };
        }
        Ok(())
    }
}
