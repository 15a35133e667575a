//! Deflate, in pieces that are compressed apart and join into one zlib stream.

mod block;
mod fast;
mod huffman;
mod matches;

use std::io;

use zlib_rs::{Deflate, DeflateFlush, Inflate, InflateFlush};

use crate::Effort;

const WINDOW_BITS: u8 = 15;
/// The start of a stream with a window of that size.
pub const HEADER: [u8; 2] = [0x78, 0x01];

/// Which compressor to use.
#[derive(Clone, Copy)]
pub enum Method {
    /// Our own, in [`fast`].
    Fast,
    /// zlib's, at this level.
    Zlib(i32),
}

impl From<Effort> for Method {
    fn from(effort: Effort) -> Self {
        match effort {
            Effort::None => Self::Zlib(0),
            Effort::Fast => Self::Fast,
            Effort::Balanced => Self::Zlib(6),
            Effort::Best => Self::Zlib(9),
        }
    }
}

/// Appends a piece to `out`. It ends on a byte, and refers to nothing before it.
pub fn compress(data: &[u8], method: Method, out: &mut Vec<u8>) -> io::Result<()> {
    let Method::Zlib(level) = method else {
        fast::compress(data, out);
        return Ok(());
    };
    let start = out.len();
    // The bound is for a finished stream, whose header and checksum are longer than a flush's marker.
    out.resize(start + zlib_rs::compress_bound(data.len()) + 16, 0);
    let mut deflate = Deflate::new(level, false, WINDOW_BITS);
    let flushed = deflate.compress(data, &mut out[start..], DeflateFlush::SyncFlush);
    flushed.map_err(|error| io::Error::other(error.as_str()))?;
    out.truncate(start + deflate.total_out() as usize);
    Ok(())
}

/// Ends a stream with an empty last block, and the Adler-32 checksum of all its data.
pub fn finish(checksum: u32, out: &mut Vec<u8>) {
    out.extend([0x03, 0x00].into_iter().chain(checksum.to_be_bytes()));
}

/// Reads back a whole stream that holds `length` bytes.
pub fn inflate(stream: &[u8], length: usize) -> io::Result<Vec<u8>> {
    let mut data = vec![0; length];
    let read = Inflate::new(true, WINDOW_BITS).decompress(stream, &mut data, InflateFlush::Finish);
    read.map_err(|error| io::Error::other(error.as_str()))?;
    Ok(data)
}

#[cfg(test)]
mod tests {
    use fastrand::Rng;
    use zlib_rs::Status;
    use zlib_rs::adler32::adler32;

    use super::*;

    /// Compresses the data in two pieces, has zlib read them back, and returns the size.
    fn round_trip(data: &[u8], cut: usize) -> usize {
        let mut stream = HEADER.to_vec();
        compress(&data[..cut], Method::Fast, &mut stream).unwrap();
        compress(&data[cut..], Method::Fast, &mut stream).unwrap();
        finish(adler32(1, data), &mut stream);
        let mut read = vec![0; data.len() + 1];
        let mut inflate = Inflate::new(true, WINDOW_BITS);
        assert_eq!(inflate.decompress(&stream, &mut read, InflateFlush::Finish), Ok(Status::StreamEnd));
        assert!(read[..inflate.total_out() as usize] == *data);
        stream.len()
    }

    /// Stretches of noise of every depth, of symbols so uneven that a code would be too long, and of copies.
    fn mixture(rng: &mut Rng, length: usize) -> Vec<u8> {
        let mut data = vec![rng.u8(..)];
        let longest = 1 << rng.u32(1..18);
        while data.len() < length {
            let kind = rng.u8(0..3);
            let shift = rng.u32(0..8);
            let distance = rng.choice([1, 3, 32_767, 32_768, 32_769, 65_536]).filter(|_| rng.bool());
            let distance = distance.unwrap_or(rng.usize(1..40_000)).min(data.len());
            for _ in 0..rng.usize(1..longest) {
                data.push(match kind {
                    0 => rng.u8(..) >> shift,
                    1 => rng.u32(..).trailing_zeros() as u8,
                    _ => data[data.len() - distance],
                });
            }
        }
        data.truncate(length);
        data
    }

    #[test]
    fn zlib_reads_back_any_data() {
        let mut rng = Rng::with_seed(1);
        for length in 0..600 {
            round_trip(&vec![7; length], 0);
            round_trip(&mixture(&mut rng, length), length / 3);
        }
        for _ in 0..150 {
            let length = rng.usize(1..300_000);
            round_trip(&mixture(&mut rng, length), rng.usize(..length));
        }
    }

    #[test]
    fn size_follows_information() {
        let mut rng = Rng::with_seed(2);
        let noise: Vec<u8> = (0..200_000).map(|_| rng.u8(..)).collect();
        let faint: Vec<u8> = noise.iter().map(|byte| byte & 3).collect();
        assert!(round_trip(&noise, 0) < 201_000);
        // The end of a block needs a code too, so one of the four values takes three bits: 56,250 bytes in all.
        assert!(round_trip(&faint, 0) < 56_500);
        assert!(round_trip(&noise[..5000].repeat(40), 0) < 8000);
        assert!(round_trip(&faint[..5000].repeat(40), 0) < 4000);
        assert!(round_trip(&[0; 200_000], 0) < 500);
    }
}
