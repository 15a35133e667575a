//! How far two pictures differ.

use screentone::{Error, Image};

/// What stands where a picture is smaller than the other.
const NOTHING: [u8; 4] = [0; 4];

pub struct Comparison<'a> {
    pictures: [&'a Image; 2],
    tolerance: u8,
    /// How many pixels have each gap.
    counts: [u64; 256],
    /// The column and row of the first pixel with the greatest gap.
    worst: (usize, usize),
}

fn pixels(image: &Image) -> &[[u8; 4]] {
    image.rgba().as_chunks().0
}

/// The greatest difference in a channel. The colour of a pixel that cannot be seen does not count.
fn gap(old: [u8; 4], new: [u8; 4]) -> u8 {
    let gaps = old.into_iter().zip(new).map(|(old, new)| old.abs_diff(new));
    if old[3] == 0 && new[3] == 0 { 0 } else { gaps.max().unwrap_or(0) }
}

impl<'a> Comparison<'a> {
    pub fn new(old: &'a Image, new: &'a Image, tolerance: u8) -> Self {
        let mut counts = [0; 256];
        let mut greatest = 0;
        let mut worst = 0;
        for (at, (&old, &new)) in pixels(old).iter().zip(pixels(new)).enumerate() {
            let gap = gap(old, new);
            counts[usize::from(gap)] += 1;
            if gap > greatest {
                greatest = gap;
                worst = at;
            }
        }
        let width = new.width() as usize;
        Self { pictures: [old, new], tolerance, counts, worst: (worst % width, worst / width) }
    }

    fn sizes(&self) -> [(u32, u32); 2] {
        self.pictures.map(|image| (image.width(), image.height()))
    }

    fn count_above(&self, gap: u8) -> u64 {
        self.counts[usize::from(gap) + 1..].iter().sum()
    }

    pub fn is_same(&self) -> bool {
        self.sizes()[0] == self.sizes()[1] && self.count_above(self.tolerance) == 0
    }

    pub fn summary(&self) -> String {
        let [(width, height), (new_width, new_height)] = self.sizes();
        let tolerance = self.tolerance;
        if (width, height) != (new_width, new_height) {
            return format!("The pictures differ in size: {width}x{height} and {new_width}x{new_height}.\n");
        }
        let greatest = self.counts.iter().rposition(|&count| count > 0).unwrap_or(0);
        if greatest == 0 {
            return format!("The pictures are the same, at {width}x{height}.\n");
        }
        let total = u64::from(width) * u64::from(height);
        let mean =
            self.counts.iter().zip(0..).map(|(count, gap)| count * gap).sum::<u64>() as f64 / total as f64;
        let share =
            |count: u64| format!("{count} of {total} pixels ({:.2}%)", 100.0 * count as f64 / total as f64);
        let beyond = self.count_above(tolerance);
        let verdict = if beyond == 0 {
            format!(
                "The pictures are within the tolerance of {tolerance}; {} differ",
                share(self.count_above(0))
            )
        } else if tolerance == 0 {
            format!("The pictures differ in {}", share(beyond))
        } else {
            format!("The pictures differ by more than {tolerance} in {}", share(beyond))
        };
        let (x, y) = self.worst;
        format!(
            "{verdict}.\nThe greatest gap is {greatest} of 255, in column {x}, row {y} from the top; the mean is {mean:.3}.\n"
        )
    }

    /// The old picture, the difference and the new picture. The difference is black where they are equal, blue within
    /// the tolerance, and red to yellow beyond it.
    pub fn side_by_side(&self) -> Result<Image, Error> {
        let [(old_width, old_height), (new_width, new_height)] = self.sizes();
        let width = old_width.max(new_width);
        let height = old_height.max(new_height);
        let shade = |pair: [Option<[u8; 4]>; 2]| {
            // A pixel that only one picture has is as different as can be.
            let gap = if let [Some(old), Some(new)] = pair { gap(old, new) } else { u8::MAX };
            if gap == 0 {
                [0, 0, 0, 255]
            } else if gap <= self.tolerance {
                [24, 56, 128, 255]
            } else {
                [255, gap, 0, 255]
            }
        };
        let mut rgba = Vec::new();
        for y in 0..height {
            let pairs = (0..width).map(|x| {
                let at = |image: &Image| y as usize * image.width() as usize + x as usize;
                self.pictures
                    .map(|image| (x < image.width() && y < image.height()).then(|| pixels(image)[at(image)]))
            });
            rgba.extend(pairs.clone().flat_map(|[old, _]| old.unwrap_or(NOTHING)));
            rgba.extend(pairs.clone().flat_map(shade));
            rgba.extend(pairs.flat_map(|[_, new]| new.unwrap_or(NOTHING)));
        }
        Image::from_rgba(3 * width, height, rgba)
    }
}
