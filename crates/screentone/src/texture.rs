//! Images for a shader to sample.

use std::fmt;
use std::io::Read;
use std::path::Path;
use std::sync::Arc;

use screentone_cpu::filled_rows;
use screentone_ir::{self as ir, Texels};
use screentone_load::Sampling;
use screentone_media::image::{self, too_large};

use crate::process::{on_pool, spare_pool};
use crate::{Error, ErrorKind, read};

/// A type that one channel of a texture can have: `u8`, `u16` or `f32`.
pub trait Channel: bytemuck::Pod + Send + Sync {
    /// The number that a shader reads as 1.
    const ONE: Self;

    #[doc(hidden)]
    fn texels(texels: Vec<[Self; 4]>) -> Texels;
}

impl Channel for u8 {
    const ONE: Self = Self::MAX;

    fn texels(texels: Vec<[Self; 4]>) -> Texels {
        Texels::Rgba8(texels)
    }
}

impl Channel for u16 {
    const ONE: Self = Self::MAX;

    fn texels(texels: Vec<[Self; 4]>) -> Texels {
        Texels::Rgba16(texels)
    }
}

impl Channel for f32 {
    const ONE: Self = 1.0;

    fn texels(texels: Vec<[Self; 4]>) -> Texels {
        Texels::Rgba32(texels)
    }
}

/// How a sample between texels is made.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Filter {
    /// The texel that holds the point.
    Nearest,
    /// A blend of the four texels around the point.
    Linear,
    /// Linear, within and between smaller copies of the image where it is shrunk.
    #[default]
    Mipmap,
}

/// What lies outside an image.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Wrap {
    /// The texel at the edge.
    Clamp,
    /// The image again.
    #[default]
    Repeat,
    /// The image again, every other copy reversed.
    Mirror,
}

/// An image and how it is sampled, for [`Shader::with_texture`](crate::Shader::with_texture). Clones are cheap.
///
/// It is upright, so v = 1 is its top row. Its numbers are not decoded from sRGB, and alpha is not
/// multiplied in. Until a filter or a wrap is chosen, it has those of the shader's [host](crate::Host): mipmapped and
/// repeating for Shadertoy and plain GLSL.
#[derive(Clone)]
pub struct Texture {
    pub(crate) texture: Arc<ir::Texture>,
    pub(crate) style: Style,
}

impl Texture {
    /// The most texels on a side.
    pub const MAX_SIDE: u32 = ir::Texture::MAX_SIDE;

    /// Reads a file; see [`Self::read`].
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        Self::read(&path.as_ref().to_string_lossy(), read::open(path.as_ref())?)
    }

    /// Reads a PNG, JPEG, WebP, GIF, TIFF, BMP, Radiance HDR or OpenEXR, whatever its name, or a TGA that is named as
    /// one. It is turned as its EXIF data says, and floats are kept as the file has them. Errors call it `name`.
    pub fn read(name: &str, reader: impl Read) -> Result<Self, Error> {
        image::read(name, reader).map(Self::new)
    }

    /// Makes a texture from four bytes a pixel, top row first.
    pub fn from_rgba(width: u32, height: u32, rgba: &[u8]) -> Result<Self, Error> {
        Self::from_channels(width, height, rgba)
    }

    /// Makes a texture from four 16-bit numbers a pixel, top row first. The shader reads 65,535 as 1.
    pub fn from_rgba16(width: u32, height: u32, rgba: &[u16]) -> Result<Self, Error> {
        Self::from_channels(width, height, rgba)
    }

    /// Makes a texture from four floats a pixel, top row first. The shader reads them as they are, with no clamp.
    pub fn from_rgba_f32(width: u32, height: u32, rgba: &[f32]) -> Result<Self, Error> {
        Self::from_channels(width, height, rgba)
    }

    /// Makes a texture from pixels of any layout, with no copy in between. `row` is given the number of a row from the
    /// top, and yields the red, green, blue and alpha of each of its pixels. Any that it leaves out are zeros. It is
    /// called on all cores.
    ///
    /// ```
    /// let grey = [[0_u8, 128], [255, 64]];
    /// let texture = screentone::Texture::from_rows(2, 2, |row| grey[row].map(|level| [level, level, level, 255]))?;
    /// assert_eq!(texture.size(), (2, 2));
    /// # Ok::<(), screentone::Error>(())
    /// ```
    pub fn from_rows<T: Channel, R: IntoIterator<Item = [T; 4]>>(
        width: u32,
        height: u32,
        row: impl Fn(usize) -> R + Sync,
    ) -> Result<Self, Error> {
        Self::validate_size(width, height)?;
        let texels = on_pool(spare_pool()?, || filled_rows(width as usize, height as usize, &row));
        let texels = texels.map_err(|_| {
            Error::new(ErrorKind::Budget, format!("there is not enough memory for {width}x{height} texels"))
        })?;
        Ok(Self::new(ir::Texture::new(width, height, T::texels(texels)).expect("it fits its size")))
    }

    /// Makes a texture of bytes that copies nothing yet. `read` is given the number of a row from the top, and fills in its
    /// pixels. It is called on any core when a row is needed, and must give the same each time.
    ///
    /// That suits frames which are each drawn once, since a renderer lays them out straight from where they are.
    pub fn deferred(
        width: u32,
        height: u32,
        read: impl Fn(usize, &mut [[u8; 4]]) + Send + Sync + 'static,
    ) -> Result<Self, Error> {
        Self::validate_size(width, height)?;
        Ok(Self::new(ir::Texture::deferred(width, height, Arc::new(read)).expect("its size is valid")))
    }

    fn validate_size(width: u32, height: u32) -> Result<(), Error> {
        if width.max(height) > Self::MAX_SIDE {
            return Err(too_large("the texture"));
        }
        if width.min(height) == 0 {
            return Err(Error::new(
                ErrorKind::Input,
                format!("a texture of {width}x{height} pixels is empty"),
            ));
        }
        Ok(())
    }

    fn from_channels<T: Channel>(width: u32, height: u32, channels: &[T]) -> Result<Self, Error> {
        if width.max(height) > Self::MAX_SIDE {
            return Err(too_large("the texture"));
        }
        if channels.is_empty() || channels.len() != 4 * (width * height) as usize {
            let unit = if size_of::<T>() == 1 { "bytes" } else { "numbers" };
            let message = format!("{} {unit} are not a texture of {width}x{height} pixels", channels.len());
            return Err(Error::new(ErrorKind::Input, message));
        }
        let (all, _) = channels.as_chunks();
        Self::from_rows(width, height, |row| all[row * width as usize..].iter().copied())
    }

    fn new(texture: ir::Texture) -> Self {
        Self { texture: Arc::new(texture), style: Style::default() }
    }

    /// The width and height in texels.
    pub fn size(&self) -> (u32, u32) {
        (self.texture.width(), self.texture.height())
    }

    /// The same image with another filter.
    #[must_use]
    pub fn with_filter(mut self, filter: Filter) -> Self {
        self.style.filter = Some(filter);
        self
    }

    /// The same image with other surroundings.
    #[must_use]
    pub fn with_wrap(mut self, wrap: Wrap) -> Self {
        self.style.wrap = Some(wrap);
        self
    }

    /// Whatever has not been chosen for it is as `usual` has it.
    pub(crate) fn channel(&self, usual: Sampling) -> ir::Channel {
        self.style.over(usual).of(ir::Source::Texture(self.texture.clone()))
    }
}

/// What the user has chosen of how an image is sampled.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Style {
    pub filter: Option<Filter>,
    pub wrap: Option<Wrap>,
}

impl Style {
    /// Whatever has not been chosen is as `usual` has it.
    pub fn over(self, usual: Sampling) -> Sampling {
        let filter = self.filter.map_or(usual.filter, |filter| match filter {
            Filter::Nearest => ir::Filter::NEAREST,
            Filter::Linear => ir::Filter::LINEAR,
            Filter::Mipmap => ir::Filter::MIPMAP,
        });
        let wrap = self.wrap.map_or(usual.wrap, |wrap| match wrap {
            Wrap::Clamp => ir::Wrap::Clamp,
            Wrap::Repeat => ir::Wrap::Repeat,
            Wrap::Mirror => ir::Wrap::Mirror,
        });
        Sampling { filter, wrap }
    }
}

/// A picture that was drawn, to be read by another shader. It fails if a side is over [`Texture::MAX_SIDE`].
impl TryFrom<&crate::Image> for Texture {
    type Error = Error;

    fn try_from(image: &crate::Image) -> Result<Self, Error> {
        Self::from_rgba(image.width(), image.height(), image.rgba())
    }
}

impl fmt::Debug for Texture {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "Texture({}x{}, {:?}, {:?})",
            self.size().0,
            self.size().1,
            self.style.filter,
            self.style.wrap
        )
    }
}
