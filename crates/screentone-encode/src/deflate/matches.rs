//! Finds the stretches of bytes that repeat earlier ones, with one guess from a hash table for each position.

use std::ops::Range;

const MAX_DISTANCE: usize = 32_768;
const MAX_LENGTH: usize = 258;
const HASH_BITS: u32 = 15;
/// Bytes are compared a word at a time.
const WORD: usize = 8;
/// The longest stride of a search that finds nothing. A match that it lands in is then extended backwards, by up to a
/// word.
const MAX_STRIDE: usize = 16;
/// How many of the last positions in a match are remembered. The earlier ones are known from what it copies.
const REMEMBERED: usize = 3;

/// Some bytes that are stored as they are, and then a copy of earlier ones.
#[derive(Clone, Copy)]
pub struct Match {
    pub literals: u32,
    pub length: u16,
    pub distance: u16,
}

pub struct Matcher<'a> {
    data: &'a [u8],
    /// For each hash, the low bits of the position where it was last seen.
    seen: Box<[u16; 1 << HASH_BITS]>,
    last_distance: usize,
    /// The distance of the latest match of the greatest length that was not a run. Long strides would seldom land
    /// twice on the same point of a pattern, so this is tried wherever the hash table has nothing.
    period: usize,
}

impl<'a> Matcher<'a> {
    pub fn new(data: &'a [u8]) -> Self {
        Self { data, seen: Box::new([0; 1 << HASH_BITS]), last_distance: 1, period: 1 }
    }

    /// Lists the matches of `SHORTEST` bytes or more that start in `span`. Returns the end of the span, or of the last
    /// match if that is later. The search lengthens its stride by one for each `PATIENCE` bytes that have none.
    pub fn find<const SHORTEST: usize, const PATIENCE: usize>(
        &mut self,
        span: Range<usize>,
        matches: &mut Vec<Match>,
    ) -> usize {
        let data = self.data;
        let end = span.end.min(data.len().saturating_sub(SHORTEST));
        let mut covered = span.start;
        let mut at = span.start.max(1);
        while at < end {
            let key = bytes::<SHORTEST>(data, at);
            let guess = self.remember(key, at);
            let repeats = |distance: usize| are_equal(bytes(data, at - distance), key);
            let mut distance = if (1..=MAX_DISTANCE).contains(&guess) & repeats(guess) {
                guess
            } else if repeats(self.period) {
                self.period
            } else {
                at += MAX_STRIDE.min(1 + (at - covered) / PATIENCE);
                continue;
            };
            let mut length = agreement(data, at, distance);
            // A distance that is used again, or that of a run, is cheaper to write than the guess.
            for usual in [self.last_distance, 1] {
                if usual != distance && repeats(usual) {
                    let other = agreement(data, at, usual);
                    if other >= length {
                        length = other;
                        distance = usual;
                    }
                }
            }
            if at >= distance + WORD {
                let difference = word(bytes(data, at - WORD)) ^ word(bytes(data, at - distance - WORD));
                let back =
                    (difference.leading_zeros() as usize / 8).min(at - covered).min(MAX_LENGTH - length);
                at -= back;
                length += back;
            }
            matches.push(Match {
                literals: (at - covered) as u32,
                length: length as u16,
                distance: distance as u16,
            });
            self.last_distance = distance;
            if length == MAX_LENGTH && distance > WORD {
                self.period = distance;
            }
            at += length;
            covered = at;
            if at < end {
                for earlier in at - REMEMBERED..at {
                    self.remember(bytes::<SHORTEST>(data, earlier), earlier);
                }
            }
        }
        span.end.max(covered)
    }

    /// Notes where a key is, and returns how far back one with its hash was. That is never before the start.
    #[inline(always)]
    fn remember<const N: usize>(&mut self, key: &[u8; N], at: usize) -> usize {
        let mix = |hash: u64, word: u64| (hash.rotate_left(29) ^ word).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        let slot = words(key).fold(0, mix) >> (u64::BITS - HASH_BITS);
        let earlier = std::mem::replace(&mut self.seen[slot as usize], at as u16);
        (at as u16).wrapping_sub(earlier).into()
    }
}

#[inline(always)]
fn bytes<const N: usize>(data: &[u8], at: usize) -> &[u8; N] {
    data[at..at + N].try_into().expect("it has that length")
}

#[inline(always)]
fn word(bytes: &[u8; WORD]) -> u64 {
    u64::from_le_bytes(*bytes)
}

#[inline(always)]
fn words<const N: usize>(key: &[u8; N]) -> impl Iterator<Item = u64> {
    key.chunks(WORD).map(|chunk| {
        let mut padded = [0; WORD];
        padded[..chunk.len()].copy_from_slice(chunk);
        word(&padded)
    })
}

/// Compares every word, since a branch after each would be hard to predict.
#[inline(always)]
fn are_equal<const N: usize>(a: &[u8; N], b: &[u8; N]) -> bool {
    words(a).zip(words(b)).fold(0, |difference, (a, b)| difference | (a ^ b)) == 0
}

/// Returns how many bytes from `at` on repeat those at a distance before them, up to the longest match.
#[inline(always)]
fn agreement(data: &[u8], at: usize, distance: usize) -> usize {
    let later = &data[at..data.len().min(at + MAX_LENGTH)];
    let earlier = &data[at - distance..][..later.len()];
    let mut length = 0;
    for (a, b) in earlier.as_chunks().0.iter().zip(later.as_chunks().0) {
        let difference = word(a) ^ word(b);
        if difference != 0 {
            return length + difference.trailing_zeros() as usize / 8;
        }
        length += WORD;
    }
    length + earlier[length..].iter().zip(&later[length..]).take_while(|(a, b)| a == b).count()
}
