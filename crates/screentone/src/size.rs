//! The size of a picture, in pixels or on paper.

use std::num::IntErrorKind;
use std::str::FromStr;

use crate::{Error, ErrorKind};

const MILLIMETRE: f64 = 1.0 / 25.4;
/// Each unit's name, and its length in inches.
const UNITS: [(&str, f64); 4] =
    [("in", 1.0), ("mm", MILLIMETRE), ("cm", 10.0 * MILLIMETRE), ("pt", 1.0 / 72.0)];
/// Each paper's name, its upright width and height, and the unit of those.
const PAPERS: [(&str, [f64; 2], f64); 14] = [
    ("A0", [841.0, 1189.0], MILLIMETRE),
    ("A1", [594.0, 841.0], MILLIMETRE),
    ("A2", [420.0, 594.0], MILLIMETRE),
    ("A3", [297.0, 420.0], MILLIMETRE),
    ("A4", [210.0, 297.0], MILLIMETRE),
    ("A5", [148.0, 210.0], MILLIMETRE),
    ("A6", [105.0, 148.0], MILLIMETRE),
    ("B4", [250.0, 353.0], MILLIMETRE),
    ("B5", [176.0, 250.0], MILLIMETRE),
    ("JIS-B4", [257.0, 364.0], MILLIMETRE),
    ("JIS-B5", [182.0, 257.0], MILLIMETRE),
    ("letter", [8.5, 11.0], 1.0),
    ("legal", [8.5, 14.0], 1.0),
    ("tabloid", [11.0, 17.0], 1.0),
];

/// A width and a height, for [`Inputs::resize`](crate::Inputs::resize). It is read from text as `--size` is.
///
/// ```
/// use screentone::{Shader, Size};
///
/// assert_eq!("2inx3in".parse::<Size>()?, Size::Inches(2.0, 3.0));
/// let mut inputs = Shader::preset("woven")?.inputs();
/// inputs.set_dpi(600.0)?.resize("A4-landscape".parse()?)?;
/// assert_eq!(inputs.size(), (7016, 4961));
/// # Ok::<(), screentone::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Size {
    /// So many pixels, whatever the resolution.
    Pixels(u32, u32),
    /// So many inches on paper.
    Inches(f64, f64),
}

impl Size {
    /// So many millimetres on paper.
    pub fn millimetres(width: f64, height: f64) -> Self {
        Self::Inches(width * MILLIMETRE, height * MILLIMETRE)
    }
}

impl From<(u32, u32)> for Size {
    fn from((width, height): (u32, u32)) -> Self {
        Self::Pixels(width, height)
    }
}

/// Reads `1920x1080`, `2inx3in`, `210x297mm`, or a paper such as `A4` or `letter-landscape`, in any letter case.
impl FromStr for Size {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let text = text.trim().to_lowercase();
        let sides = || {
            let (width, height) = text.split_once(['x', '×'])?;
            pixels(width, height).or_else(|| lengths(width, height))
        };
        paper(&text).or_else(sides).ok_or_else(|| {
            let units = UNITS.map(|(name, _)| name).join(", ");
            let papers = PAPERS.map(|(name, ..)| name).join(", ");
            let message = format!(
                "write a width and a height, such as 1920x1080 or 2inx3.5in, or a paper, such as A4 or A4-landscape; \
                 the units are {units}, and the papers are {papers}"
            );
            Error::new(ErrorKind::Input, message)
        })
    }
}

fn paper(text: &str) -> Option<Size> {
    let plain = |name: &str| name.to_lowercase().replace(['-', '_', ' '], "");
    let text = plain(text);
    PAPERS.into_iter().find_map(|(name, [short, long], unit)| match text.strip_prefix(&plain(name))? {
        "" | "portrait" => Some(Size::Inches(short * unit, long * unit)),
        "landscape" => Some(Size::Inches(long * unit, short * unit)),
        _ => None,
    })
}

/// A side that is too large for the type is left to be refused later, as any that is too large is.
fn pixels(width: &str, height: &str) -> Option<Size> {
    let side = |side: &str| match side.trim().parse::<u32>() {
        Err(error) if *error.kind() == IntErrorKind::PosOverflow => Some(u32::MAX),
        parsed => parsed.ok(),
    };
    Some(Size::Pixels(side(width)?, side(height)?))
}

/// A width with no unit has that of the height.
fn lengths(width: &str, height: &str) -> Option<Size> {
    fn with_unit(side: &str) -> Option<(&str, f64)> {
        UNITS.into_iter().find_map(|(name, unit)| Some((side.trim().strip_suffix(name)?, unit)))
    }
    let inches = |(number, unit): (&str, f64)| {
        let number: f64 = number.trim().parse().ok()?;
        Some(number * unit).filter(|inches| inches.is_finite() && *inches > 0.0)
    };
    let height = with_unit(height)?;
    let width = with_unit(width).unwrap_or((width, height.1));
    Some(Size::Inches(inches(width)?, inches(height)?))
}
