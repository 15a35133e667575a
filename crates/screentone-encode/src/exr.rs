//! Writes OpenEXR files, as scan lines of linear light.

use std::io::{self, BufWriter, Write};

use exr::block::writer::ChunksWriter;
use exr::block::{BlockIndex, UncompressedBlock};
use exr::meta::BlockDescription;
use exr::meta::header::Header;
use exr::prelude::{ChannelDescription, Compression, LineOrder, SampleType, SmallVec, Vec2, f16};
use rayon::prelude::*;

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

    let block = |top: usize, rows: &[u8]| {
        let mut data = Vec::with_capacity(rows.len());
        for row in rows.chunks_exact(canvas.row_bytes()) {
            for &(_, place) in channels {
                let values =
                    row.as_chunks().0.iter().skip(place).step_by(4).map(|&bytes| f32::from_le_bytes(bytes));
                if halves {
                    data.extend(
                        values.flat_map(|value| f16::from_f32(value.min(f16::MAX.into())).to_ne_bytes()),
                    );
                } else {
                    data.extend(values.flat_map(f32::to_ne_bytes));
                }
            }
        }
        let pixel_size = Vec2(width, rows.len() / canvas.row_bytes());
        UncompressedBlock {
            index: BlockIndex { layer: 0, pixel_position: Vec2(0, top), pixel_size, level: Vec2(0, 0) },
            data,
        }
    };
    let mut spool = Spool::new()?;
    let written =
        exr::block::write(BufWriter::new(&mut spool), SmallVec::from_iter([header]), true, |meta, file| {
            canvas.each_band(bands, |top, band| {
                let compress =
                    |(index, rows)| block(top + index * block_rows, rows).compress_to_chunk(&meta.headers);
                let blocks = band.par_chunks(canvas.row_bytes() * block_rows).enumerate();
                let chunks: Vec<_> = canvas.on_pool(|| blocks.map(compress).collect());
                for (index, chunk) in (top / block_rows..).zip(chunks) {
                    file.write_chunk(index, chunk.map_err(as_io)?).map_err(as_io)?;
                }
                Ok(())
            })?;
            Ok(())
        });
    written.map_err(as_io)?;
    spool.copy_to(&mut out)?;
    out.flush()
}

fn as_io(error: exr::error::Error) -> io::Error {
    match error {
        exr::error::Error::Io(error) => error,
        other => io::Error::other(other),
    }
}
