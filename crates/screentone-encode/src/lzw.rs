//! GIF's compression.
//!
//! The dictionary is a hash table whose key is worked out from a string's pixels, and not from the code of its prefix.
//! So one lookup need not wait for the one before. That is about twice as fast as the tree that the `gif` crate uses.

use crate::bits::{Bits, SLACK};

const MAX_CODE_BITS: u32 = 12;
const CODES: u32 = 1 << MAX_CODE_BITS;
const SLOT_BITS: u32 = 14;
const SLOTS: usize = 1 << SLOT_BITS;

/// Returns the bits of a pixel as one byte, and then the codes. There must be at least one pixel.
pub fn compress(pixels: &[u8]) -> Vec<u8> {
    let pixel_bits = pixels.iter().fold(0b11, |all, &pixel| all | pixel).ilog2() + 1;
    let clear = 1 << pixel_bits;
    let mut out = vec![pixel_bits as u8];
    let mut position = 8;
    let mut table = Box::new([0; SLOTS]);
    let mut rest = pixels;
    // The first code clears the dictionary, as does the one after each filling of it.
    let mut code_bits = pixel_bits + 1;
    loop {
        out.resize(position / 8 + 2 * CODES as usize + SLACK, 0);
        let mut bits = Bits::new(&mut out, position);
        if rest.is_empty() {
            bits.put(u64::from(clear + 1), code_bits);
            let length = bits.position().div_ceil(8);
            out.truncate(length);
            return out;
        }
        bits.put(clear.into(), code_bits);
        table.fill(0);
        (rest, code_bits) = fill_dictionary(rest, clear + 2, &mut table, &mut bits);
        position = bits.position();
    }
}

/// Writes codes until the dictionary is full. Returns the pixels that are left, and the bits of the next code.
///
/// A slot of the table is 0, or holds the code of a string's prefix, its last pixel, and its own code.
#[inline(always)]
fn fill_dictionary<'a>(
    pixels: &'a [u8],
    mut next_code: u32,
    table: &mut [u32; SLOTS],
    bits: &mut Bits,
) -> (&'a [u8], u32) {
    let extend = |hash: u32, pixel: u8| hash.wrapping_add(u32::from(pixel) + 1).wrapping_mul(0x9e37_79b1);
    let width = |next_code: u32| (next_code - 1).ilog2() + 1;
    let mut code = u32::from(pixels[0]);
    let mut hash = extend(0, pixels[0]);
    for (at, &pixel) in pixels.iter().enumerate().skip(1) {
        hash = extend(hash, pixel);
        let string = code << 8 | u32::from(pixel);
        let mut slot = (hash >> (u32::BITS - SLOT_BITS)) as usize;
        code = loop {
            let entry = table[slot];
            if entry == 0 {
                bits.put(code.into(), width(next_code));
                if next_code == CODES {
                    return (&pixels[at..], MAX_CODE_BITS);
                }
                table[slot] = string << MAX_CODE_BITS | next_code;
                next_code += 1;
                hash = extend(0, pixel);
                break pixel.into();
            }
            if entry >> MAX_CODE_BITS == string {
                break entry % CODES;
            }
            slot = (slot + 1) % SLOTS;
        };
    }
    bits.put(code.into(), width(next_code));
    // A reader adds an entry for that last code too.
    (&[], width(next_code + 1).min(MAX_CODE_BITS))
}

#[cfg(test)]
mod tests {
    use fastrand::Rng;
    use weezl::BitOrder;
    use weezl::decode::Decoder;

    /// Has the `gif` crate's decoder read the pixels back, as far as the code that ends them. Returns the size.
    fn round_trip(pixels: &[u8]) -> usize {
        let compressed = super::compress(pixels);
        let read = Decoder::new(BitOrder::Lsb, compressed[0]).decode(&compressed[1..]).unwrap();
        assert!(read == pixels, "{} pixels", pixels.len());
        compressed.len()
    }

    /// The short ones end at each point where a code grows or the dictionary fills.
    #[test]
    fn pixels_of_every_depth_and_number_are_read_back() {
        let mut rng = Rng::with_seed(1);
        for bits in 0..=8 {
            let noise: Vec<u8> = (0..100_000).map(|_| (rng.u32(..) & ((1 << bits) - 1)) as u8).collect();
            for length in 1..if bits == 8 { 4200 } else { 300 } {
                round_trip(&noise[..length]);
            }
            let runs =
                noise.chunks(2).flat_map(|pair| vec![pair[0]; 1 + usize::from(pair[1] % 16)]).collect();
            for pixels in [noise, runs] {
                let theirs = weezl::encode::Encoder::new(BitOrder::Lsb, bits.max(2)).encode(&pixels).unwrap();
                assert!(round_trip(&pixels) <= theirs.len() * 101 / 100 + 1);
            }
        }
    }
}
