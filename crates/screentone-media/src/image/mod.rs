//! Still images.

mod exr;
mod jpeg;
mod tiff;

use std::io::{Cursor, Read};

pub use image::metadata::Orientation;
use image::{DynamicImage, ImageDecoder, ImageError, ImageFormat, ImageReader, Limits};
use screentone_ir::{self as ir, Texels, Texture};
use screentone_load::text::validate_size;
use screentone_load::{Error, ErrorKind};

use crate::container::Container;

const MAX_FILE_BYTES: usize = 1 << 30;
/// Enough to tell the kind of a file.
pub const SIGNATURE_BYTES: u64 = 32;

/// Decodes a still, or an animation's first frame, with its top row at v = 1. Errors call it `name`.
pub fn read(name: &str, mut reader: impl Read) -> Result<Texture, Error> {
    let mut file = signature(name, &mut reader)?;
    let format = format_of(name, &file).ok_or_else(|| {
        let kinds = "PNG, JPEG, WebP, GIF, TIFF, TGA, BMP, HDR or EXR";
        Error::new(ErrorKind::Input, format!("`{name}` is not a {kinds} image"))
    })?;
    reader.take(MAX_FILE_BYTES as u64).read_to_end(&mut file).map_err(|error| Error::reading(name, error))?;
    validate_size(name, file.len(), MAX_FILE_BYTES)?;
    let mut originals = Vec::new();
    let (width, height, texels) = if format == ImageFormat::OpenExr {
        exr::decode(name, &file)?
    } else {
        let (image, orientation) = decode_upright(name, &file, format)?;
        if Container::recognise(&file).is_some() {
            originals.push(original(&file, orientation));
        }
        (image.width(), image.height(), texels(image))
    };
    let texture = Texture::new(width, height, texels)
        .ok_or_else(|| Error::new(ErrorKind::Input, format!("`{name}` has no pixels")))?;
    Ok(texture.with_originals(originals))
}

pub(crate) fn signature(name: &str, reader: impl Read) -> Result<Vec<u8>, Error> {
    let mut start = Vec::new();
    reader.take(SIGNATURE_BYTES).read_to_end(&mut start).map_err(|error| Error::reading(name, error))?;
    Ok(start)
}

/// Whether a file that starts with these bytes is surely an image, and not text.
pub fn is_image(name: &str, signature: &[u8]) -> bool {
    // Text may well start with the letters of a bitmap, but it has no zero bytes.
    format_of(name, signature).is_some_and(|format| format != ImageFormat::Bmp || signature.contains(&0))
}

pub(crate) fn limits() -> Limits {
    let mut limits = Limits::default();
    limits.max_image_width = Some(Texture::MAX_SIDE);
    limits.max_image_height = Some(Texture::MAX_SIDE);
    // The largest image, at 16 bits a channel, and as much again for the decoder's own use.
    limits.max_alloc = Some(16 * u64::from(Texture::MAX_SIDE).pow(2));
    limits
}

pub(crate) fn refusal(name: &str, error: ImageError) -> Error {
    match error {
        ImageError::Limits(_) => too_large(name),
        _ => damaged(name, error),
    }
}

/// The kind of image that starts with these bytes, if it can be read. A TGA has no signature, so its name decides.
pub(crate) fn format_of(name: &str, signature: &[u8]) -> Option<ImageFormat> {
    let is_known = |format: &ImageFormat| format.reading_enabled() || *format == ImageFormat::OpenExr;
    let by_name = ImageFormat::from_path(name).ok().filter(|&format| format == ImageFormat::Tga);
    image::guess_format(signature).ok().filter(is_known).or(by_name)
}

/// Returns the image, upright, and how it was turned to be so.
fn decode_upright(
    name: &str,
    file: &[u8],
    format: ImageFormat,
) -> Result<(DynamicImage, Orientation), Error> {
    let refuse = |error| refusal(name, error);
    if let Some((mut image, orientation)) =
        (format == ImageFormat::Tiff).then(|| tiff::decode(file)).flatten()
    {
        image.apply_orientation(orientation);
        return Ok((image, orientation));
    }
    let mut reader = ImageReader::with_format(Cursor::new(file), format);
    reader.limits(limits());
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

pub(crate) fn texels(image: DynamicImage) -> Texels {
    let width = image.width();
    match image.color().bytes_per_pixel() / image.color().channel_count() {
        1 => Texels::Rgba8(bottom_up(&image.into_rgba8(), width)),
        2 => Texels::Rgba16(bottom_up(&image.into_rgba16(), width)),
        _ => Texels::Rgba32(bottom_up(&image.into_rgba32f(), width)),
    }
}

pub(crate) fn damaged(name: &str, error: impl std::error::Error + Send + Sync + 'static) -> Error {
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

/// Turns channels whose top row comes first into texels.
pub fn bottom_up<T: Copy>(channels: &[T], width: u32) -> Vec<[T; 4]> {
    channels.as_chunks().0.rchunks(width.max(1) as usize).collect::<Vec<_>>().concat()
}

/// The error for an image with a side over the limit.
pub fn too_large(name: &str) -> Error {
    Error::new(
        ErrorKind::Budget,
        format!("`{name}` is larger than the limit of {} texels a side", Texture::MAX_SIDE),
    )
}
