//! WAV. Its length is known from the start, so unlike the usual writers this one needs no seeking.

use std::io::{self, Write};

use crate::Samples;

const HEADER_BYTES: u32 = 44;

/// Writes stereo as 16-bit integers, which are clipped, or else as 32-bit floats.
pub fn write_wav(mut out: impl Write, as_floats: bool, samples: &mut dyn Samples) -> io::Result<()> {
    let (encoding, bits): (u16, u16) = if as_floats { (3, 32) } else { (1, 16) };
    let pair_bytes = bits / 4;
    let rate = samples.rate();
    let file_bytes =
        u32::try_from(samples.count().saturating_mul(pair_bytes.into()).saturating_add(HEADER_BYTES.into()))
            .map_err(|_| io::Error::other("WAV holds at most 4 GiB; ask for a shorter length"))?;
    let header: [&[u8]; 11] = [
        b"RIFF",
        &(file_bytes - 8).to_le_bytes(),
        b"WAVEfmt \x10\0\0\0",
        &encoding.to_le_bytes(),
        &2_u16.to_le_bytes(),
        &rate.to_le_bytes(),
        &(rate * u32::from(pair_bytes)).to_le_bytes(),
        &pair_bytes.to_le_bytes(),
        &bits.to_le_bytes(),
        b"data",
        &(file_bytes - HEADER_BYTES).to_le_bytes(),
    ];
    out.write_all(&header.concat())?;
    while let Some(block) = samples.next()? {
        let levels = block.as_flattened().iter();
        let bytes: Vec<u8> = if as_floats {
            levels.flat_map(|level| level.to_le_bytes()).collect()
        } else {
            levels.flat_map(|level| ((level * 32_768.0).round() as i16).to_le_bytes()).collect()
        };
        out.write_all(&bytes)?;
    }
    out.flush()
}
