//! Inputs for property tests. Each generator takes a seeded `Rng`, so that a failure can be repeated.

mod extended;
mod material;

use std::ops::Range;

pub use extended::random_extended;
pub use material::random_material;

/// The seeds of a property test: the usual number of them, or as many as `SCREENTONE_TEST_ROUNDS` asks for.
pub fn seeds(usual: u64) -> Range<u64> {
    match std::env::var("SCREENTONE_TEST_ROUNDS") {
        Ok(rounds) => 0..rounds.parse().expect("SCREENTONE_TEST_ROUNDS is a whole number"),
        Err(_) => 0..usual,
    }
}
