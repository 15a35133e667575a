//! How far two pictures differ.

use std::fmt;

use crate::Image;

/// What stands where a picture is smaller than the other.
const NOTHING: [u8; 4] = [0; 4];

/// How far two pictures differ. It displays as a sentence or two.
///
/// A pixel's *gap* is its greatest difference in a channel, out of 255. The colour of a pixel that is transparent in
/// both does not count. Where the sizes differ, a pixel that only one picture has is as different as can be.
///
/// ```
/// use screentone::{Comparison, Image};
///
/// let old = Image::from_rgba(2, 1, vec![10, 10, 10, 255, 20, 20, 20, 255])?;
/// let new = Image::from_rgba(2, 1, vec![10, 10, 10, 255, 20, 23, 20, 255])?;
/// let comparison = Comparison::new(&old, &new, 0);
/// assert_eq!((comparison.differing_pixels(), comparison.greatest_gap()), (1, 3));
/// assert!(!comparison.is_same() && Comparison::new(&old, &new, 3).is_same());
/// # Ok::<(), screentone::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Comparison<'a> {
    old: &'a Image,
    new: &'a Image,
    tolerance: u8,
    /// How many pixels have each gap.
    counts: [u64; 256],
    worst: Option<(u32, u32)>,
}

fn size(image: &Image) -> (u32, u32) {
    (image.width(), image.height())
}

fn pixel(image: &Image, x: u32, y: u32) -> Option<[u8; 4]> {
    let is_inside = x < image.width() && y < image.height();
    is_inside.then(|| image.rgba().as_chunks().0[y as usize * image.width() as usize + x as usize])
}

impl<'a> Comparison<'a> {
    /// Compares two pictures. A gap of up to `tolerance` counts as none.
    pub fn new(old: &'a Image, new: &'a Image, tolerance: u8) -> Self {
        let mut comparison = Self { old, new, tolerance, counts: [0; 256], worst: None };
        let (width, height) = comparison.extent();
        let mut greatest = 0;
        for y in 0..height {
            for x in 0..width {
                let gap = comparison.gap(x, y);
                comparison.counts[usize::from(gap)] += 1;
                if gap > greatest {
                    greatest = gap;
                    comparison.worst = Some((x, y));
                }
            }
        }
        comparison
    }

    /// The old picture and the new.
    pub fn pictures(&self) -> [&'a Image; 2] {
        [self.old, self.new]
    }

    /// The greatest gap that counts as none.
    pub fn tolerance(&self) -> u8 {
        self.tolerance
    }

    /// Whether the pictures have one size, and no gap is beyond the tolerance.
    pub fn is_same(&self) -> bool {
        size(self.old) == size(self.new) && self.differing_pixels() == 0
    }

    /// How many pixels were compared.
    pub fn pixels(&self) -> u64 {
        self.counts.iter().sum()
    }

    /// How many of them have a gap beyond the tolerance.
    pub fn differing_pixels(&self) -> u64 {
        self.count_above(self.tolerance)
    }

    /// The greatest gap of any pixel.
    pub fn greatest_gap(&self) -> u8 {
        self.worst.map_or(0, |(x, y)| self.gap(x, y))
    }

    /// The mean gap of all pixels.
    pub fn mean_gap(&self) -> f64 {
        let sum: u64 = self.counts.iter().zip(0..).map(|(count, gap)| count * gap).sum();
        sum as f64 / self.pixels() as f64
    }

    /// The column, and the row from the top, of the first pixel with the greatest gap. Equal pictures have none.
    pub fn worst_pixel(&self) -> Option<(u32, u32)> {
        self.worst
    }

    /// A picture that is black where the two are equal, blue within the tolerance, and red to yellow beyond it.
    pub fn difference(&self) -> Image {
        let (width, height) = self.extent();
        paint(width, height, |x, y| self.shade(x, y))
    }

    /// The old picture, the [difference](Self::difference) and the new picture, from left to right.
    pub fn side_by_side(&self) -> Image {
        let (width, height) = self.extent();
        paint(3 * width, height, |x, y| match x / width {
            0 => pixel(self.old, x, y).unwrap_or(NOTHING),
            1 => self.shade(x % width, y),
            _ => pixel(self.new, x % width, y).unwrap_or(NOTHING),
        })
    }

    /// The least size that covers both pictures.
    fn extent(&self) -> (u32, u32) {
        (self.old.width().max(self.new.width()), self.old.height().max(self.new.height()))
    }

    fn gap(&self, x: u32, y: u32) -> u8 {
        let Some((old, new)) = pixel(self.old, x, y).zip(pixel(self.new, x, y)) else { return u8::MAX };
        let gaps = old.into_iter().zip(new).map(|(old, new)| old.abs_diff(new));
        if old[3] == 0 && new[3] == 0 { 0 } else { gaps.max().unwrap_or(0) }
    }

    fn shade(&self, x: u32, y: u32) -> [u8; 4] {
        match self.gap(x, y) {
            0 => [0, 0, 0, 255],
            gap if gap <= self.tolerance => [24, 56, 128, 255],
            gap => [255, gap, 0, 255],
        }
    }

    fn count_above(&self, gap: u8) -> u64 {
        self.counts[usize::from(gap) + 1..].iter().sum()
    }
}

fn paint(width: u32, height: u32, colour: impl Fn(u32, u32) -> [u8; 4]) -> Image {
    let places = (0..height).flat_map(|y| (0..width).map(move |x| (x, y)));
    let rgba = places.flat_map(|(x, y)| colour(x, y)).collect();
    Image::from_rgba(width, height, rgba).expect("it fits its size")
}

impl fmt::Display for Comparison<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (width, height) = size(self.old);
        let (new_width, new_height) = size(self.new);
        if (width, height) != (new_width, new_height) {
            return write!(f, "The pictures differ in size: {width}x{height} and {new_width}x{new_height}.");
        }
        let Some((x, y)) = self.worst else {
            return write!(f, "The pictures are the same, at {width}x{height}.");
        };
        let total = self.pixels();
        let share =
            |count: u64| format!("{count} of {total} pixels ({:.2}%)", 100.0 * count as f64 / total as f64);
        let tolerance = self.tolerance;
        let beyond = self.differing_pixels();
        if beyond == 0 {
            let within = share(self.count_above(0));
            writeln!(f, "The pictures are within the tolerance of {tolerance}; {within} differ.")?;
        } else if tolerance == 0 {
            writeln!(f, "The pictures differ in {}.", share(beyond))?;
        } else {
            writeln!(f, "The pictures differ by more than {tolerance} in {}.", share(beyond))?;
        }
        let greatest = self.greatest_gap();
        let mean = self.mean_gap();
        write!(
            f,
            "The greatest gap is {greatest} of 255, in column {x}, row {y} from the top; the mean is {mean:.3}."
        )
    }
}
