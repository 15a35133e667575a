//! Images for a shader to sample.

use std::fmt;
use std::io::{Cursor, Read};
use std::path::Path;
use std::sync::Arc;

use image::{DynamicImage, ImageDecoder, ImageError, ImageFormat, ImageReader, Limits};
use screentone_ir::{self as ir, Channel, Texels};

use crate::{Error, ErrorKind, text};

const MAX_FILE_BYTES: usize = 1 << 30;
/// Enough to tell the kind of a file.
const SIGNATURE_BYTES: u64 = 32;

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
/// multiplied in. It starts mipmapped and repeating.
#[derive(Clone)]
pub struct Texture {
    pub(crate) texture: Arc<ir::Texture>,
    filter: Filter,
    wrap: Wrap,
}

impl Texture {
    /// The most texels on a side.
    pub const MAX_SIDE: u32 = ir::Texture::MAX_SIDE;

    /// Reads a file; see [`Self::read`].
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        Self::read(&path.as_ref().to_string_lossy(), text::open(path.as_ref())?)
    }

    /// Reads a PNG, JPEG or WebP, whatever its name, and turns it as its EXIF data says. Errors call it `name`.
    pub fn read(name: &str, mut reader: impl Read) -> Result<Self, Error> {
        let signature = text::read_bytes(name, reader.by_ref().take(SIGNATURE_BYTES), MAX_FILE_BYTES)?;
        let format = image::guess_format(&signature).ok().filter(|format| format.reading_enabled());
        let format = format.ok_or_else(|| {
            Error::new(ErrorKind::Input, format!("`{name}` is not a PNG, JPEG or WebP image"))
        })?;
        let file = text::read_bytes(name, signature.chain(reader), MAX_FILE_BYTES)?;
        let refuse = |error: ImageError| match error {
            ImageError::Limits(_) => too_large(name),
            _ => Error::new(
                ErrorKind::Input,
                format!("`{name}` is damaged, or of a kind that cannot be read: {error}"),
            )
            .with_source(error),
        };

        let mut reader = ImageReader::with_format(Cursor::new(&file), format);
        let mut limits = Limits::default();
        (limits.max_image_width, limits.max_image_height) = (Some(Self::MAX_SIDE), Some(Self::MAX_SIDE));
        // The largest image, at 16 bits a channel, and as much again for the decoder's own use.
        limits.max_alloc = Some(16 * u64::from(Self::MAX_SIDE).pow(2));
        reader.limits(limits);
        let mut decoder = reader.into_decoder().map_err(refuse)?;
        let orientation = decoder.orientation().map_err(refuse)?;
        let mut image = if format == ImageFormat::Jpeg {
            let (width, height) = decoder.dimensions();
            let message = format!(
                "`{name}` is damaged or cut short: it does not hold all of its {width}x{height} pixels"
            );
            super::jpeg::decode(&file).ok_or_else(|| Error::new(ErrorKind::Input, message))?.into()
        } else {
            DynamicImage::from_decoder(decoder).map_err(refuse)?
        };
        image.apply_orientation(orientation);

        let width = image.width();
        let height = image.height();
        let texels = if image.color().bytes_per_pixel() > image.color().channel_count() {
            Texels::Rgba16(bottom_up(&image.into_rgba16(), width))
        } else {
            Texels::Rgba8(bottom_up(&image.into_rgba8(), width))
        };
        let texture = ir::Texture::new(width, height, texels)
            .ok_or_else(|| Error::new(ErrorKind::Input, format!("`{name}` has no pixels")))?;
        Ok(Self::new(texture.with_originals(vec![original(&file, orientation)])))
    }

    /// From four bytes a pixel, top row first.
    pub fn from_rgba(width: u32, height: u32, rgba: &[u8]) -> Result<Self, Error> {
        if width.max(height) > Self::MAX_SIDE {
            return Err(too_large("the texture"));
        }
        let fits = !rgba.is_empty() && rgba.len() == 4 * (width * height) as usize;
        let texture = fits.then(|| ir::Texture::new(width, height, Texels::Rgba8(bottom_up(rgba, width))));
        texture.flatten().map(Self::new).ok_or_else(|| {
            Error::new(
                ErrorKind::Input,
                format!("{} bytes are not a texture of {width}x{height} pixels", rgba.len()),
            )
        })
    }

    fn new(texture: ir::Texture) -> Self {
        Self { texture: Arc::new(texture), filter: Filter::default(), wrap: Wrap::default() }
    }

    /// The width and height in texels.
    pub fn size(&self) -> (u32, u32) {
        (self.texture.width(), self.texture.height())
    }

    /// The same image with another filter.
    #[must_use]
    pub fn with_filter(self, filter: Filter) -> Self {
        Self { filter, ..self }
    }

    /// The same image with other surroundings.
    #[must_use]
    pub fn with_wrap(self, wrap: Wrap) -> Self {
        Self { wrap, ..self }
    }

    pub(crate) fn channel(&self) -> Channel {
        let filter = match self.filter {
            Filter::Nearest => ir::Filter::NEAREST,
            Filter::Linear => ir::Filter::LINEAR,
            Filter::Mipmap => ir::Filter::MIPMAP,
        };
        let wrap = match self.wrap {
            Wrap::Clamp => ir::Wrap::Clamp,
            Wrap::Repeat => ir::Wrap::Repeat,
            Wrap::Mirror => ir::Wrap::Mirror,
        };
        Channel { source: ir::Source::Texture(self.texture.clone()), filter, wrap }
    }
}

fn original(file: &[u8], orientation: image::metadata::Orientation) -> ir::Original {
    let exif = orientation.to_exif();
    ir::Original {
        file: file.into(),
        is_transposed: exif >= 5,
        is_mirrored: matches!(exif, 2 | 3 | 6 | 7),
        is_inverted: matches!(exif, 3 | 4 | 7 | 8),
    }
}

fn bottom_up<T: Copy>(channels: &[T], width: u32) -> Vec<[T; 4]> {
    channels.as_chunks().0.rchunks(width.max(1) as usize).collect::<Vec<_>>().concat()
}

fn too_large(name: &str) -> Error {
    Error::new(
        ErrorKind::Budget,
        format!("`{name}` is larger than the limit of {} texels a side", Texture::MAX_SIDE),
    )
}

impl fmt::Debug for Texture {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Texture({}x{}, {:?}, {:?})", self.size().0, self.size().1, self.filter, self.wrap)
    }
}
