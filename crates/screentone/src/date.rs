//! The date that a render starts at.

use std::fmt;
use std::str::FromStr;

use jiff::civil::DateTime;

use crate::{Error, ErrorKind, Inputs};

/// A date and a time of day, as a wall clock shows them, for [`Inputs::set_date`].
///
/// It is written as `2026-01-31T10:09:00`. The seconds may have a fraction, and the time may be left out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Date(DateTime);

impl Date {
    /// This machine's local time.
    pub fn now() -> Self {
        Self(jiff::Zoned::now().datetime())
    }
}

impl FromStr for Date {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        // A wall clock has no zone, so `Z` is passed over as the parser passes over `+01:00`.
        let parsed = text.trim().trim_end_matches(['Z', 'z']).parse();
        parsed.map(Self).map_err(|error| {
            Error::new(
                ErrorKind::Input,
                format!("`{text}` is not a date such as 2026-01-31T10:09:00: {error}"),
            )
        })
    }
}

impl fmt::Display for Date {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// The date, for GLSL.
impl Inputs {
    /// Sets what `iDate` is at time 0. It runs on from there as a clock does, past midnight and whatever `@loop`
    /// says. Without it, `iDate` is (2000, 0, 1, `iTime`), so that a render repeats.
    pub fn set_date(&mut self, date: Date) -> &mut Self {
        self.timeline.date = Some(date.0);
        self
    }
}
