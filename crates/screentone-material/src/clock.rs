//! Animation in the base profile, which has no time input: a host animates a material by moving its uniform `phase`.

/// How far `phase` moves in a second.
pub const PHASE_PER_SECOND: f64 = 0.8;

/// Returns the value of `phase` after `seconds`, which may be negative. It wraps around within `min..=max`.
///
/// The phase is unchanged if `seconds` is zero (even at `max`) or not finite, or if the range is empty.
pub fn advance_phase(min: f64, max: f64, phase: f64, seconds: f64) -> f64 {
    if seconds == 0.0 || !seconds.is_finite() || min >= max {
        return phase;
    }
    let offset = (phase - min + PHASE_PER_SECOND * seconds).rem_euclid(max - min);
    // The sum can round past `max`, which no uniform may do.
    (min + offset).min(max)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn phase_wraps_in_both_directions() {
        assert_eq!(advance_phase(1.0, 5.0, 2.0, 2.5), 4.0);
        assert_eq!(advance_phase(1.0, 5.0, 4.0, 2.5), 2.0);
        assert_eq!(advance_phase(1.0, 5.0, 2.0, -2.5), 4.0);
        assert_eq!(advance_phase(1.0, 5.0, 2.0, -500.0), 2.0);
    }

    #[test]
    fn phase_stays_when_there_is_no_time_or_no_room() {
        assert_eq!(advance_phase(0.1, 0.7, 0.7, 0.0), 0.7);
        assert_eq!(advance_phase(3.0, 3.0, 3.0, 1.0), 3.0);
        assert_eq!(advance_phase(0.0, 1.0, 0.5, f64::NAN), 0.5);
    }

    #[test]
    fn rounding_never_leaves_the_range() {
        let min = -0.1;
        let max = 0.2;
        assert!(min + (max - min) > max);
        assert_eq!(advance_phase(min, max, min, -1e-30), max);
    }
}
