//! Writes TIFF. The `tiff` crate compresses on one thread, has no bilevel pictures and must seek, so it is used only to
//! write the directory. That comes first in the file, and the strips follow it.

use std::io::{self, Cursor, Write};

use tiff::TiffResult;
use tiff::encoder::{Rational, TiffEncoder, TiffKind, TiffKindBig, TiffKindStandard};
use tiff::tags::{
    CompressionMethod, ExtraSamples, PhotometricInterpretation, Predictor, ResolutionUnit, Tag,
};

use crate::layout::Layout;
use crate::strips::{Conventions, Strips};
use crate::{Bands, Canvas};

/// A plain TIFF ends within 4 GiB. This leaves room for the directory of the most strips that there can be.
const MAX_PLAIN_BYTES: u64 = u32::MAX as u64 - (1 << 20);
/// The tag that names a set of inks, and its value for CMYK.
const INK_SET: (Tag, u16) = (Tag::Unknown(332), 1);

/// Writes a TIFF, or a BigTIFF if it would pass 4 GiB. The pixels pass through a temporary file.
pub fn write_tiff(mut out: impl Write, canvas: &Canvas, bands: &mut dyn Bands) -> io::Result<()> {
    // Plate setters expect a set bit to be ink, and the `tiff` crate writes in the machine's own order.
    let conventions = Conventions { is_white_zero: true, is_little_endian: cfg!(target_endian = "little") };
    let strips = Strips::gather(canvas, conventions, bands)?;
    let is_big = strips.lengths().sum::<u64>() > MAX_PLAIN_BYTES;
    let write_header = if is_big { header::<TiffKindBig> } else { header::<TiffKindStandard> };
    // The header's length does not depend on the offsets in it, so a first one shows where the strips start.
    let trial = write_header(canvas, &strips, 0).map_err(io::Error::other)?;
    out.write_all(&write_header(canvas, &strips, trial.len() as u64).map_err(io::Error::other)?)?;
    strips.write_apart(&mut out)?;
    out.flush()
}

/// All that comes before the strips, the first of which is at `start`.
fn header<K: TiffKind>(canvas: &Canvas, strips: &Strips, start: u64) -> TiffResult<Vec<u8>> {
    let mut offsets = Vec::new();
    let mut lengths = Vec::new();
    let mut offset = start;
    for length in strips.lengths() {
        offsets.push(K::convert_offset(offset)?);
        lengths.push(K::convert_offset(length)?);
        offset += length;
    }

    let layout = strips.layout;
    let compression = if strips.is_deflated() { CompressionMethod::Deflate } else { CompressionMethod::None };
    let mut bytes = Cursor::new(Vec::new());
    let mut encoder = TiffEncoder::<_, K>::new_generic(&mut bytes)?;
    let mut directory = encoder.image_directory()?;
    directory.write_tag(Tag::ImageWidth, canvas.width)?;
    directory.write_tag(Tag::ImageLength, canvas.height)?;
    directory.write_tag(Tag::BitsPerSample, &vec![layout.bits as u16; layout.channels()][..])?;
    directory.write_tag(Tag::SamplesPerPixel, layout.channels() as u16)?;
    directory.write_tag(Tag::PhotometricInterpretation, interpretation(layout).to_u16())?;
    directory.write_tag(Tag::Compression, compression.to_u16())?;
    directory.write_tag(Tag::RowsPerStrip, canvas.height.min(strips.rows() as u32))?;
    directory.write_tag(Tag::StripOffsets, K::convert_slice(&offsets))?;
    directory.write_tag(Tag::StripByteCounts, K::convert_slice(&lengths))?;
    if strips.is_differenced() {
        directory.write_tag(Tag::Predictor, Predictor::Horizontal.to_u16())?;
    }
    if layout.alpha {
        directory.write_tag(Tag::ExtraSamples, ExtraSamples::UnassociatedAlpha.to_u16())?;
    }
    if layout.colours == 4 {
        directory.write_tag(INK_SET.0, INK_SET.1)?;
    }
    if let Some(dpi) = canvas.dpi {
        let denominator = if dpi.fract() == 0.0 { 1 } else { 1000 };
        let resolution = Rational { n: (dpi * f64::from(denominator)).round() as u32, d: denominator };
        directory.write_tag(Tag::XResolution, resolution.clone())?;
        directory.write_tag(Tag::YResolution, resolution)?;
        directory.write_tag(Tag::ResolutionUnit, ResolutionUnit::Inch.to_u16())?;
    }
    directory.finish()?;
    Ok(bytes.into_inner())
}

/// What the channels mean. No colour profile goes with it.
fn interpretation(layout: Layout) -> PhotometricInterpretation {
    match (layout.colours, layout.bits) {
        (1, 1) => PhotometricInterpretation::WhiteIsZero,
        (1, _) => PhotometricInterpretation::BlackIsZero,
        (3, _) => PhotometricInterpretation::RGB,
        _ => PhotometricInterpretation::CMYK,
    }
}
