//! What a tuned kernel takes for granted about its samples, and how the usual kernel finds out whether it may.
//!
//! In most filters of a picture, a sample's u follows the column alone and its v the row alone. Whether such a sample
//! is ever shrunk, or ever falls between texels, can be learned from one row and one column of the frame. Lowering
//! collects those tests as a [survey](crate::tuning), and leaves out of a tuned kernel the work that they rule out.

use std::cell::{Cell, RefCell};

use screentone_ir::graph::Rate;

use super::lane::{Builder, Lane};

/// Something that is true of a sample in every pixel of a frame.
#[derive(Clone, Copy, Debug)]
pub enum Claim {
    /// It reads only the first mip level.
    Unshrunk,
    /// It is at the centre of a texel.
    Centred,
    /// Neighbouring pixels read texels that lie in one [window](crate::kernel::Leaf::Window).
    CloseTexels,
    /// The same is true of their footprints.
    CloseFootprints,
}

const CLAIMS: usize = 4;
/// A survey yields one word, so sites whose numbers differ by this share their bits of it.
const SITES_IN_WORD: usize = u32::BITS as usize / CLAIMS;

/// A set of claims for each *site*, which is a statement of the program that samples.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Claims(Vec<u8>);

impl Claims {
    pub fn none() -> &'static Self {
        static NONE: Claims = Claims(Vec::new());
        &NONE
    }

    /// Those that are left after a survey has yielded this word.
    pub fn without(&self, doubts: u32) -> Self {
        let left = |(site, claims): (usize, &u8)| claims & !(doubts >> shift(site)) as u8;
        Self(self.0.iter().enumerate().map(left).collect())
    }

    pub fn is_empty(&self) -> bool {
        self.0.iter().all(|&claims| claims == 0)
    }

    /// Whether it claims nothing that `other` does not.
    pub fn is_within(&self, other: &Self) -> bool {
        self.0.iter().zip(&other.0).all(|(own, other)| own & !other == 0)
    }
}

fn shift(site: usize) -> usize {
    site % SITES_IN_WORD * CLAIMS
}

/// The claims that a kernel is lowered with, and the tests that it collects for others.
pub struct Ledger<'k> {
    granted: &'k Claims,
    /// For each site, the claims that were asked about, and those that no survey can test.
    asked: RefCell<Vec<[u8; 2]>>,
    /// The bits of the claims that fail in a column, and of those that fail in a row.
    doubts: [Cell<Lane<'k>>; 2],
    /// How many samples could gain from a claim, once calls are inlined and loops unrolled.
    pub samples: Cell<u32>,
    /// How many lanes share a window on the back end.
    pub window_lanes: u32,
}

impl<'k> Ledger<'k> {
    pub fn new(builder: &'k Builder, granted: &'k Claims, sites: usize, window_lanes: u32) -> Self {
        let doubts = [0, 1].map(|_| Cell::new(builder.lane(0)));
        Self {
            granted,
            asked: RefCell::new(vec![[0; 2]; sites]),
            doubts,
            samples: Cell::new(0),
            window_lanes,
        }
    }

    /// The claims that a survey can test.
    pub fn testable(&self) -> Claims {
        Claims(self.asked.borrow().iter().map(|[asked, untestable]| asked & !untestable).collect())
    }

    /// The word that a survey yields.
    pub fn doubts(&self) -> Lane<'k> {
        self.doubts[0].get() | self.doubts[1].get()
    }
}

/// One site's part of a ledger.
#[derive(Clone, Copy)]
pub struct Site<'a, 'k> {
    pub ledger: &'a Ledger<'k>,
    pub number: usize,
}

impl<'k> Site<'_, 'k> {
    /// Returns whether a claim is granted. It is false wherever any of `doubts` is set.
    pub fn claim(self, claim: Claim, doubts: &[Lane<'k>]) -> bool {
        let bit = 1 << claim as u8;
        let [asked, untestable] = &mut self.ledger.asked.borrow_mut()[self.number];
        *asked |= bit;
        for &doubt in doubts {
            let word = match doubt.facts().rate {
                Rate::Frame | Rate::Column => &self.ledger.doubts[0],
                Rate::Row => &self.ledger.doubts[1],
                Rate::Pixel => {
                    *untestable |= bit;
                    break;
                }
            };
            word.set(word.get() | doubt.select(u32::from(bit) << shift(self.number), 0));
        }
        self.ledger.granted.0.get(self.number).is_some_and(|granted| granted & bit != 0)
    }
}
