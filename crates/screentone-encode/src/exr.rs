//! Writes OpenEXR files, as scan lines of linear light. The `exr` crate's deflate is slow and has one level, so it is
//! used only to write the header and the chunks.

use std::io::{self, BufWriter, Write};

use exr::block::chunk::{Chunk, CompressedBlock, CompressedScanLineBlock};
use exr::block::writer::ChunksWriter;
use exr::meta::BlockDescription;
use exr::meta::header::Header;
use exr::prelude::{ChannelDescription, Compression, LineOrder, SampleType, SmallVec, f16};
use rayon::prelude::*;
use zlib_rs::adler32::adler32;

use crate::deflate::{self, Method};
use crate::spool::Spool;
use crate::{Bands, Canvas, Effort};

/// The most rows that are compressed together.
pub const BLOCK_ROWS: usize = 16;
/// The channels in the order that a file stores them, each with its position in one of our pixels.
const CHANNELS: [(&str, usize); 4] = [("A", 3), ("B", 2), ("G", 1), ("R", 0)];

/// Writes an EXR of 32-bit floats, or of 16-bit ones if `halves` is set. The table of blocks comes first in the file
/// but is known last, so the output passes through a temporary file.
pub fn write_exr(
    mut out: impl Write,
    canvas: &Canvas,
    halves: bool,
    bands: &mut dyn Bands,
) -> io::Result<()> {
    let channels = if canvas.alpha { &CHANNELS[..] } else { &CHANNELS[1..] };
    let sample = if halves { SampleType::F16 } else { SampleType::F32 };
    let compression =
        if canvas.effort == Effort::None { Compression::Uncompressed } else { Compression::ZIP16 };
    // Halves gain from the short matches that our own compressor passes over, and would be up to a fifth larger.
    let method = if halves && canvas.effort == Effort::Fast { Method::Zlib(3) } else { canvas.effort.into() };
    let width = canvas.width as usize;
    let block_rows = compression.scan_lines_per_block();
    let described = channels.iter().map(|&(name, _)| ChannelDescription::named(name, sample)).collect();
    let mut header = Header::new("".into(), (width, canvas.height as usize), described).with_encoding(
        compression,
        BlockDescription::ScanLines,
        LineOrder::Increasing,
    );
    header.own_attributes.layer_name = None;
    header.own_attributes.horizontal_density = canvas.dpi.map(|dpi| dpi as f32);

    let chunk = |top: usize, rows: &[u8]| {
        let mut data = planes(canvas, rows, channels, halves);
        if compression == Compression::ZIP16 {
            data = zip(data, method)?;
        }
        let block = CompressedScanLineBlock { y_coordinate: top as i32, compressed_pixels_le: data };
        io::Result::Ok(Chunk { layer_index: 0, compressed_block: CompressedBlock::ScanLine(block) })
    };
    let mut spool = Spool::new()?;
    let written =
        exr::block::write(BufWriter::new(&mut spool), SmallVec::from_iter([header]), true, |_, file| {
            canvas.each_band(bands, |top, band| {
                let compress = |(index, rows)| chunk(top + index * block_rows, rows);
                let blocks = band.par_chunks(canvas.row_bytes() * block_rows).enumerate();
                let chunks: Vec<_> = canvas.on_pool(|| blocks.map(compress).collect());
                for (index, chunk) in (top / block_rows..).zip(chunks) {
                    file.write_chunk(index, chunk?).map_err(as_io)?;
                }
                Ok(())
            })?;
            Ok(())
        });
    written.map_err(as_io)?;
    spool.copy_to(&mut out)?;
    out.flush()
}

/// Returns rows as a block stores them: each has all its values of one channel, and then those of the next.
fn planes(canvas: &Canvas, rows: &[u8], channels: &[(&str, usize)], halves: bool) -> Vec<u8> {
    let mut data = Vec::with_capacity(rows.len());
    for row in rows.chunks_exact(canvas.row_bytes()) {
        let pixels = row.as_chunks::<4>().0.as_chunks::<4>().0;
        for &(_, place) in channels {
            let values = pixels.iter().map(|pixel| pixel[place]);
            if halves {
                let half =
                    |bytes| f16::from_f32(f32::from_le_bytes(bytes).min(f16::MAX.into())).to_le_bytes();
                data.extend(values.flat_map(half));
            } else {
                data.extend(values.flatten());
            }
        }
    }
    data
}

/// Compresses a block as OpenEXR's ZIP does. The even bytes go before the odd ones, and each is replaced by its
/// difference from the one before. A block that this does not shrink is stored as it is.
fn zip(data: Vec<u8>, method: Method) -> io::Result<Vec<u8>> {
    let pairs = || data.as_chunks().0.iter().map(|&pair| u16::from_le_bytes(pair));
    let mut split = Vec::with_capacity(1 + data.len());
    // This leaves the first byte unchanged.
    split.push(128);
    split.extend(pairs().map(|pair| pair as u8));
    split.extend(pairs().map(|pair| (pair >> 8) as u8));
    let differences: Vec<u8> =
        split[1..].iter().zip(&split).map(|(byte, &before)| byte.wrapping_sub(before) ^ 128).collect();

    let mut stream = split;
    stream.clear();
    stream.extend(deflate::HEADER);
    deflate::compress(&differences, method, &mut stream)?;
    deflate::finish(adler32(1, &differences), &mut stream);
    Ok(if stream.len() < data.len() { stream } else { data })
}

fn as_io(error: exr::error::Error) -> io::Error {
    match error {
        exr::error::Error::Io(error) => error,
        other => io::Error::other(other),
    }
}
