//! A picture in memory.

use std::fmt;
use std::io::Write;

use screentone_encode::{Canvas, Filled};

use crate::{Error, ErrorKind};

/// A picture in memory.
#[derive(Clone, PartialEq, Eq)]
pub struct Image {
    width: u32,
    height: u32,
    rgba: Vec<u8>,
}

impl Image {
    /// Makes a picture from four bytes a pixel, top row first.
    pub fn from_rgba(width: u32, height: u32, rgba: Vec<u8>) -> Result<Self, Error> {
        if rgba.is_empty() || rgba.len() as u128 != 4 * u128::from(width) * u128::from(height) {
            return Err(Error::new(
                ErrorKind::Input,
                format!("{} bytes are not a picture of {width}x{height} pixels", rgba.len()),
            ));
        }
        Ok(Self { width, height, rgba })
    }

    /// Reads a file as [`Texture::open`](crate::Texture::open) does, at 8 bits a channel.
    #[cfg(feature = "glsl")]
    pub fn open(path: impl AsRef<std::path::Path>) -> Result<Self, Error> {
        let texture = crate::Texture::open(path)?;
        let (width, height) = texture.size();
        let mut rgba = vec![0; 4 * width as usize * height as usize];
        crate::texels::copy_rows(&texture.texture, 0..height, &mut rgba);
        Ok(Self { width, height, rgba })
    }

    /// Writes it as a PNG with alpha.
    pub fn write_png(&self, out: impl Write) -> Result<(), Error> {
        let canvas = Canvas {
            alpha: true,
            pool: crate::process::spare_pool()?,
            ..Canvas::new(self.width, self.height)
        };
        let mut bands = Filled::new(&canvas, |rows, bytes| {
            bytes.copy_from_slice(&self.rgba[rows.start as usize * canvas.row_bytes()..][..bytes.len()]);
            Ok(())
        });
        Ok(screentone_encode::write_png(out, &canvas, None, &mut bands)?)
    }

    /// Its width in pixels.
    pub fn width(&self) -> u32 {
        self.width
    }

    /// Its height in pixels.
    pub fn height(&self) -> u32 {
        self.height
    }

    /// Four bytes a pixel, top row first, encoded for display.
    pub fn rgba(&self) -> &[u8] {
        &self.rgba
    }

    /// The bytes of [`Self::rgba`].
    pub fn into_rgba(self) -> Vec<u8> {
        self.rgba
    }
}

impl fmt::Debug for Image {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Image({}x{})", self.width, self.height)
    }
}
