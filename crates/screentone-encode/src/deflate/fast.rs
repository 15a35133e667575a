//! A quick compressor for filtered pixels.
//!
//! A smooth picture filters to small noise. That is full of short matches, which take most of zlib's time and cost as
//! many bits as the bytes that they replace. So here a match must be longer the cheaper literals are. On such pictures
//! this is three times as fast as zlib-rs at level 2, for about the same size; its level 1 and fdeflate make larger
//! files.

use super::block::Block;
use super::matches::Matcher;

/// About how many bytes share their Huffman codes.
const BLOCK_BYTES: usize = 64 << 10;
/// The first block is short, since it is searched before the cost of a literal is known.
const FIRST_BLOCK_BYTES: usize = 8 << 10;

/// Appends `data` to `out` as blocks that end on a byte, none of which is marked as the last.
pub fn compress(data: &[u8], out: &mut Vec<u8>) {
    let mut matcher = Matcher::new(data);
    let mut matches = Vec::new();
    let mut position = 8 * out.len();
    let mut bits_per_literal = 0.0;
    let mut start = 0;
    while start < data.len() {
        let span = start..data.len().min(start + if start == 0 { FIRST_BLOCK_BYTES } else { BLOCK_BYTES });
        matches.clear();
        let end = match bits_per_literal {
            ..4.5 => matcher.find::<24, 2>(span, &mut matches),
            ..5.5 => matcher.find::<8, 8>(span, &mut matches),
            _ => matcher.find::<4, 256>(span, &mut matches),
        };
        let block = Block::new(&data[start..end], &matches);
        position = block.write(out, position);
        bits_per_literal = block.bits_per_literal();
        start = end;
    }
    // An empty stored block has three zero bits, zeros up to the next byte, and then its length and the complement.
    out.resize((position + 3).div_ceil(8), 0);
    out.extend([0, 0, 0xff, 0xff]);
}
