//! Writes one block of a deflate stream, with Huffman codes of its own. RFC 1951 defines it, in 3.2.5 and 3.2.7.

use super::huffman::{Code, codes};
use super::matches::Match;
use crate::bits::{Bits, SLACK};

const END_OF_BLOCK: usize = 256;
const SYMBOLS: usize = 286;
const DISTANCE_SYMBOLS: usize = 30;
/// This is one less than deflate allows, so that four literals fit in one write.
const MAX_CODE_BITS: u8 = 14;
/// The symbols that spell the codes' lengths, in the order that their own lengths are stored.
const SPELLING_ORDER: [usize; 19] = [16, 17, 18, 0, 8, 7, 9, 6, 10, 5, 11, 4, 12, 3, 13, 2, 14, 1, 15];
/// Each of the 316 lengths takes 7 bits at most. The rest is for the fixed fields and the end of the block.
const MAX_HEADER_BYTES: usize = 400;
const MAX_MATCH_BYTES: usize = 6;

/// A symbol, and the bits that follow it to pick one value from its range.
#[derive(Clone, Copy)]
struct Symbol {
    index: usize,
    extra: u32,
    extra_bits: u32,
}

impl Symbol {
    /// Lengths and distances have ranges that double in width after every `1 << step` symbols.
    fn ranged(value: u32, step: u32) -> Self {
        let extra_bits = (value | 1 << step).ilog2() - step;
        let index = (extra_bits << step) + (value >> extra_bits);
        Self { index: index as usize, extra: value & ((1 << extra_bits) - 1), extra_bits }
    }

    fn of_length(length: u16) -> Self {
        if length == 258 {
            return Self { index: SYMBOLS - 1, extra: 0, extra_bits: 0 };
        }
        let ranged = Self::ranged(u32::from(length) - 3, 2);
        Self { index: END_OF_BLOCK + 1 + ranged.index, ..ranged }
    }

    fn of_distance(distance: u16) -> Self {
        Self::ranged(u32::from(distance) - 1, 1)
    }

    #[inline]
    fn put(self, codes: &[Code], bits: &mut Bits) {
        let code = codes[self.index];
        let value = u64::from(code.bits) | u64::from(self.extra) << code.length;
        bits.put(value, u32::from(code.length) + self.extra_bits);
    }
}

/// Some data, with the matches in it and the codes that suit it. The bytes that follow the last match are literals.
pub struct Block<'a> {
    data: &'a [u8],
    matches: &'a [Match],
    symbol_codes: [Code; SYMBOLS],
    distance_codes: [Code; DISTANCE_SYMBOLS],
    literals: usize,
    literal_bits: usize,
}

impl<'a> Block<'a> {
    pub fn new(data: &'a [u8], matches: &'a [Match]) -> Self {
        let (counts, distance_counts) = count(data, matches);
        let symbol_codes = codes(&counts, MAX_CODE_BITS);
        let distance_codes = codes(&distance_counts, MAX_CODE_BITS);
        let of_literals = || counts[..END_OF_BLOCK].iter().map(|&count| count as usize);
        let literals = of_literals().sum();
        let literal_bits =
            of_literals().zip(symbol_codes).map(|(count, code)| count * usize::from(code.length)).sum();
        Self { data, matches, symbol_codes, distance_codes, literals, literal_bits }
    }

    pub fn bits_per_literal(&self) -> f32 {
        self.literal_bits as f32 / self.literals.max(1) as f32
    }

    /// Writes the block after the first `position` bits of `out`, and returns the new position. `out` grows as needed,
    /// and is left with zeros to spare.
    pub fn write(&self, out: &mut Vec<u8>, position: usize) -> usize {
        let Self { data, matches, symbol_codes, distance_codes, literal_bits, .. } = self;
        let most = (position + literal_bits) / 8 + MAX_HEADER_BYTES + MAX_MATCH_BYTES * matches.len();
        out.resize(most + SLACK, 0);
        let position = put_header(symbol_codes, distance_codes, Bits::new(out, position));
        let mut bits = Bits::new(out, position);
        let mut rest = *data;
        for found in *matches {
            let (literals, copied) = rest.split_at(found.literals as usize);
            put_literals(literals, symbol_codes, &mut bits);
            Symbol::of_length(found.length).put(symbol_codes, &mut bits);
            Symbol::of_distance(found.distance).put(distance_codes, &mut bits);
            rest = &copied[found.length.into()..];
        }
        put_literals(rest, symbol_codes, &mut bits);
        Symbol { index: END_OF_BLOCK, extra: 0, extra_bits: 0 }.put(symbol_codes, &mut bits);
        bits.position()
    }
}

fn count(data: &[u8], matches: &[Match]) -> ([u32; SYMBOLS], [u32; DISTANCE_SYMBOLS]) {
    // Neighbouring bytes are often equal, and each would wait for the other's count if they shared a table.
    let mut tables = [[0; SYMBOLS]; 4];
    let mut count_literals = |literals: &[u8]| {
        let (fours, rest) = literals.as_chunks::<4>();
        for four in fours {
            for (table, &byte) in tables.iter_mut().zip(four) {
                table[usize::from(byte)] += 1;
            }
        }
        for (table, &byte) in tables.iter_mut().zip(rest) {
            table[usize::from(byte)] += 1;
        }
    };
    let mut counts = [0; SYMBOLS];
    let mut distance_counts = [0; DISTANCE_SYMBOLS];
    let mut rest = data;
    for found in matches {
        let (literals, copied) = rest.split_at(found.literals as usize);
        count_literals(literals);
        counts[Symbol::of_length(found.length).index] += 1;
        distance_counts[Symbol::of_distance(found.distance).index] += 1;
        rest = &copied[found.length.into()..];
    }
    count_literals(rest);
    for (byte, count) in counts[..END_OF_BLOCK].iter_mut().enumerate() {
        *count = tables.iter().map(|table| table[byte]).sum();
    }
    counts[END_OF_BLOCK] = 1;
    (counts, distance_counts)
}

#[inline(always)]
fn put_literals(literals: &[u8], codes: &[Code; SYMBOLS], bits: &mut Bits) {
    let join = |(value, length): (u64, u32), &byte: &u8| {
        let code = codes[usize::from(byte)];
        (value | u64::from(code.bits) << length, length + u32::from(code.length))
    };
    let (fours, rest) = literals.as_chunks::<4>();
    for four in fours {
        let (value, length) = four.iter().fold((0, 0), join);
        bits.put(value, length);
    }
    let (value, length) = rest.iter().fold((0, 0), join);
    bits.put(value, length);
}

/// Writes the lengths of both codes, and returns the position that follows.
fn put_header(symbol_codes: &[Code], distance_codes: &[Code], mut bits: Bits) -> usize {
    let used = |codes: &[Code]| codes.iter().rposition(|code| code.length > 0).map_or(0, |last| last + 1);
    let symbols = used(symbol_codes);
    let distances = used(distance_codes);
    let lengths: Vec<u8> =
        symbol_codes[..symbols].iter().chain(&distance_codes[..distances]).map(|code| code.length).collect();
    let spelling = spell(&lengths);
    let mut counts = [0; SPELLING_ORDER.len()];
    for symbol in &spelling {
        counts[symbol.index] += 1;
    }
    let spelling_codes = codes(&counts, 7);
    let ordered = SPELLING_ORDER.map(|symbol| spelling_codes[symbol]);
    let stored = used(&ordered).max(4);

    // The block is not the last, and is of type 2.
    bits.put(0b100, 3);
    bits.put(symbols as u64 - 257, 5);
    bits.put(distances as u64 - 1, 5);
    bits.put(stored as u64 - 4, 4);
    for code in &ordered[..stored] {
        bits.put(code.length.into(), 3);
    }
    for symbol in spelling {
        symbol.put(&spelling_codes, &mut bits);
    }
    bits.position()
}

/// Spells a list of lengths. Symbol 16 repeats the one before, and 17 and 18 are short and long runs of zeros.
fn spell(lengths: &[u8]) -> Vec<Symbol> {
    let mut spelling = Vec::new();
    for run in lengths.chunk_by(|a, b| a == b) {
        let length = usize::from(run[0]);
        let mut left = run.len();
        while left > 0 {
            let (index, least, extra_bits) = match left {
                11.. if length == 0 => (18, 11, 7),
                3.. if length == 0 => (17, 3, 3),
                3.. if left < run.len() => (16, 3, 2),
                _ => (length, 1, 0),
            };
            let extra = (left - least).min((1 << extra_bits) - 1);
            spelling.push(Symbol { index, extra: extra as u32, extra_bits });
            left -= least + extra;
        }
    }
    spelling
}
