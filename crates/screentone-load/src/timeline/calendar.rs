//! The calendar behind the date that a shader sees.

use jiff::SignedDuration;
use jiff::civil::{DateTime, Time};

const SECONDS_A_DAY: f64 = 86_400.0;

/// The parts of [`Signal::Date`](crate::Signal::Date), this many seconds after `start`.
pub fn date_after(start: DateTime, seconds: f64) -> [f64; 4] {
    let since_midnight = start.time().duration_since(Time::midnight()).as_secs_f64() + seconds;
    let days = since_midnight.div_euclid(SECONDS_A_DAY);
    let date = start.date().saturating_add(SignedDuration::from_secs((days * SECONDS_A_DAY) as i64));
    [
        date.year().into(),
        (date.month() - 1).into(),
        date.day().into(),
        since_midnight.rem_euclid(SECONDS_A_DAY),
    ]
}
