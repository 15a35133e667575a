//! Images for a shader to sample.

mod exr;
mod jpeg;
mod tiff;

use std::fmt;
use std::io::{Cursor, Read};
use std::path::Path;
use std::sync::Arc;

use image::metadata::Orientation;
use image::{DynamicImage, ImageDecoder, ImageError, ImageFormat, ImageReader, Limits};
use screentone_ir::{self as ir, Channel, Texels};
use screentone_load::Sampling;

use crate::container::Container;
use crate::{Error, ErrorKind, read};

const MAX_FILE_BYTES: usize = 1 << 30;
/// Enough to tell the kind of a file.
pub(crate) const SIGNATURE_BYTES: u64 = 32;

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
    filter: Option<Filter>,
    wrap: Option<Wrap>,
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
    pub fn read(name: &str, mut reader: impl Read) -> Result<Self, Error> {
        let signature = read::bytes(name, reader.by_ref().take(SIGNATURE_BYTES), MAX_FILE_BYTES)?;
        let format = format_of(name, &signature).ok_or_else(|| {
            let kinds = "PNG, JPEG, WebP, GIF, TIFF, TGA, BMP, HDR or EXR";
            Error::new(ErrorKind::Input, format!("`{name}` is not a {kinds} image"))
        })?;
        let file = read::bytes(name, signature.chain(reader), MAX_FILE_BYTES)?;
        let mut originals = Vec::new();
        let (width, height, texels) = if format == ImageFormat::OpenExr {
            exr::decode(name, &file)?
        } else {
            let (image, orientation) = decode(name, &file, format)?;
            if Container::recognise(&file).is_some() {
                originals.push(original(&file, orientation));
            }
            (image.width(), image.height(), texels(image))
        };
        let texture = ir::Texture::new(width, height, texels)
            .ok_or_else(|| Error::new(ErrorKind::Input, format!("`{name}` has no pixels")))?;
        Ok(Self::new(texture.with_originals(originals)))
    }

    /// Makes a texture from four bytes a pixel, top row first.
    pub fn from_rgba(width: u32, height: u32, rgba: &[u8]) -> Result<Self, Error> {
        Self::from_channels(width, height, rgba, Texels::Rgba8)
    }

    /// Makes a texture from four 16-bit numbers a pixel, top row first. The shader reads 65,535 as 1.
    pub fn from_rgba16(width: u32, height: u32, rgba: &[u16]) -> Result<Self, Error> {
        Self::from_channels(width, height, rgba, Texels::Rgba16)
    }

    /// Makes a texture from four floats a pixel, top row first. The shader reads them as they are, with no clamp.
    pub fn from_rgba_f32(width: u32, height: u32, rgba: &[f32]) -> Result<Self, Error> {
        Self::from_channels(width, height, rgba, Texels::Rgba32)
    }

    fn from_channels<T: Copy>(
        width: u32,
        height: u32,
        channels: &[T],
        texels: fn(Vec<[T; 4]>) -> Texels,
    ) -> Result<Self, Error> {
        if width.max(height) > Self::MAX_SIDE {
            return Err(too_large("the texture"));
        }
        let mismatch = || {
            let unit = if size_of::<T>() == 1 { "bytes" } else { "numbers" };
            let message = format!("{} {unit} are not a texture of {width}x{height} pixels", channels.len());
            Error::new(ErrorKind::Input, message)
        };
        if channels.len() != 4 * (width * height) as usize {
            return Err(mismatch());
        }
        ir::Texture::new(width, height, texels(bottom_up(channels, width)))
            .map(Self::new)
            .ok_or_else(mismatch)
    }

    fn new(texture: ir::Texture) -> Self {
        Self { texture: Arc::new(texture), filter: None, wrap: None }
    }

    /// The width and height in texels.
    pub fn size(&self) -> (u32, u32) {
        (self.texture.width(), self.texture.height())
    }

    /// The same image with another filter.
    #[must_use]
    pub fn with_filter(self, filter: Filter) -> Self {
        Self { filter: Some(filter), ..self }
    }

    /// The same image with other surroundings.
    #[must_use]
    pub fn with_wrap(self, wrap: Wrap) -> Self {
        Self { wrap: Some(wrap), ..self }
    }

    /// Whatever has not been chosen for it is as `usual` has it.
    pub(crate) fn channel(&self, usual: Sampling) -> Channel {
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
        Channel { source: ir::Source::Texture(self.texture.clone()), filter, wrap }
    }
}

/// The kind of image that starts with these bytes, if it can be read. A TGA has no signature, so its name decides.
pub(crate) fn format_of(name: &str, signature: &[u8]) -> Option<ImageFormat> {
    let is_known = |format: &ImageFormat| format.reading_enabled() || *format == ImageFormat::OpenExr;
    let by_name = ImageFormat::from_path(name).ok().filter(|&format| format == ImageFormat::Tga);
    image::guess_format(signature).ok().filter(is_known).or(by_name)
}

/// Returns the image, upright, and how it was turned to be so.
fn decode(name: &str, file: &[u8], format: ImageFormat) -> Result<(DynamicImage, Orientation), Error> {
    let refuse = |error: ImageError| match error {
        ImageError::Limits(_) => too_large(name),
        _ => damaged(name, error),
    };
    if let Some((mut image, orientation)) =
        (format == ImageFormat::Tiff).then(|| tiff::decode(file)).flatten()
    {
        image.apply_orientation(orientation);
        return Ok((image, orientation));
    }
    let mut reader = ImageReader::with_format(Cursor::new(file), format);
    let mut limits = Limits::default();
    limits.max_image_width = Some(Texture::MAX_SIDE);
    limits.max_image_height = Some(Texture::MAX_SIDE);
    // The largest image, at 16 bits a channel, and as much again for the decoder's own use.
    limits.max_alloc = Some(16 * u64::from(Texture::MAX_SIDE).pow(2));
    reader.limits(limits);
    let mut decoder = reader.into_decoder().map_err(refuse)?;
    let orientation = decoder.orientation().map_err(refuse)?;
    let mut image = if format == ImageFormat::Jpeg {
        let (width, height) = decoder.dimensions();
        let message =
            format!("`{name}` is damaged or cut short: it does not hold all of its {width}x{height} pixels");
        jpeg::decode(file).ok_or_else(|| Error::new(ErrorKind::Input, message))?.into()
    } else {
        DynamicImage::from_decoder(decoder).map_err(refuse)?
    };
    image.apply_orientation(orientation);
    Ok((image, orientation))
}

fn texels(image: DynamicImage) -> Texels {
    let width = image.width();
    match image.color().bytes_per_pixel() / image.color().channel_count() {
        1 => Texels::Rgba8(bottom_up(&image.into_rgba8(), width)),
        2 => Texels::Rgba16(bottom_up(&image.into_rgba16(), width)),
        _ => Texels::Rgba32(bottom_up(&image.into_rgba32f(), width)),
    }
}

fn damaged(name: &str, error: impl std::error::Error + Send + Sync + 'static) -> Error {
    let message = format!("`{name}` is damaged, or of a kind that cannot be read: {error}");
    Error::new(ErrorKind::Input, message).with_source(error)
}

fn original(file: &[u8], orientation: Orientation) -> ir::Original {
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

/// A picture that was drawn, to be read by another shader. It fails if a side is over [`Texture::MAX_SIDE`].
impl TryFrom<&crate::Image> for Texture {
    type Error = Error;

    fn try_from(image: &crate::Image) -> Result<Self, Error> {
        Self::from_rgba(image.width(), image.height(), image.rgba())
    }
}

impl fmt::Debug for Texture {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Texture({}x{}, {:?}, {:?})", self.size().0, self.size().1, self.filter, self.wrap)
    }
}
