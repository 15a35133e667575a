//! What the material compiler proves of each expression, for editors to show.

use std::ops::{Range, RangeInclusive};

/// An expression in a material, and the values that it can take.
#[derive(Clone, Debug, PartialEq)]
pub struct InferredRange(screentone_material::Inferred);

impl InferredRange {
    /// Its place, in UTF-16 code units of the source.
    pub fn utf16_range(&self) -> Range<usize> {
        self.0.span.start as usize..self.0.span.end as usize
    }

    /// Bounds that hold at every point and slider position; `None` for a colour.
    pub fn values(&self) -> Option<RangeInclusive<f64>> {
        self.0.range.map(|(low, high)| low..=high)
    }
}

/// The ranges of a material's expressions. If the source is refused, it gives those before the error.
///
/// ```
/// let source = "@shader #a { @uniform k: float(0, 2, 1); @fragment { color: mix(#000, #fff, k * 3); } }";
/// let ranges = screentone::inferred_ranges(source);
/// let product = ranges.iter().find(|inferred| &source[inferred.utf16_range()] == "k * 3");
/// assert_eq!(product.unwrap().values(), Some(0.0..=6.0));
/// ```
pub fn inferred_ranges(source: &str) -> Vec<InferredRange> {
    screentone_material::infer(source).into_iter().map(InferredRange).collect()
}
