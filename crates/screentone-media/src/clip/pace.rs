//! Telling a clip's rate from the times of its frames.

use screentone_load::Cadence;

/// The rates of television, which files that count in milliseconds state only roughly.
const NTSC_RATES: [u32; 5] = [24_000, 30_000, 48_000, 60_000, 120_000];
const RATES: std::ops::RangeInclusive<f64> = 0.1..=1000.0;

/// How many frames a clip has, and when they come.
#[derive(Debug)]
pub struct Pace {
    pub frames: u32,
    pub rate: (u32, u32),
    pub cadence: Option<Cadence>,
}

fn fps((frames, seconds): (u32, u32)) -> f64 {
    f64::from(frames) / f64::from(seconds)
}

/// A stated rate, or the one of television's that it stands for.
fn exact(rate: (u32, u32)) -> (u32, u32) {
    let mut ntsc = NTSC_RATES.into_iter().map(|frames| (frames, 1001));
    ntsc.find(|&ntsc| (fps(ntsc) / fps(rate) - 1.0).abs() < 1e-4).unwrap_or(rate)
}

impl Pace {
    /// An even pace, at the first of the stated rates that a film can have.
    pub fn even(frames: u32, stated: &[(u32, u32)]) -> Self {
        let rate = stated.iter().copied().find(|&rate| RATES.contains(&fps(rate)));
        Self { frames, rate: rate.map_or((25, 1), exact), cadence: None }
    }

    /// `starts` are the seconds at which frames begin, from 0, and were rounded to a `tick`. The last frame is shown
    /// for `last_length`, if that is known. The pace is even if some rate puts every frame close to its time.
    pub fn new(starts: Vec<f64>, last_length: Option<f64>, tick: f64, stated: &[(u32, u32)]) -> Self {
        let frames = starts.len() as u32;
        let last_start = starts[starts.len() - 1];
        let usual_length = stated.first().map_or(0.04, |&rate| fps(rate).recip());
        let mean_length = if frames > 1 { last_start / f64::from(frames - 1) } else { usual_length };
        let length = last_start + last_length.unwrap_or(mean_length);
        let mean = (f64::from(frames) / length).clamp(*RATES.start(), *RATES.end());
        let mean = ((mean * 1000.0).round() as u32, 1000);

        let fits = |&rate: &(u32, u32)| {
            let period = fps(rate).recip();
            let tolerance = tick.clamp(period / 10.0, period / 3.0);
            let mut errors = starts.iter().zip(0..).map(|(start, frame)| start - f64::from(frame) * period);
            let ends_evenly = last_length.is_none_or(|last| last < 1.5 * period);
            RATES.contains(&fps(rate)) && ends_evenly && errors.all(|error| error.abs() <= tolerance)
        };
        let whole = (fps(mean).round() as u32, 1);
        let candidates = stated.iter().copied().map(exact).chain([whole, exact(mean)]);
        match candidates.filter(|rate| rate.0 > 0).find(fits) {
            Some(rate) => Self { frames, rate, cadence: None },
            None => {
                Self { frames, rate: mean, cadence: Some(Cadence::new(starts.into_iter().chain([length]))) }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Pace;

    #[test]
    fn times_that_were_rounded_give_their_exact_rate() {
        let rounded = |fps: f64, tick: f64| {
            (0..900).map(|frame| (f64::from(frame) / fps / tick).round() * tick).collect()
        };
        let matroska = Pace::new(rounded(60.0 / 1.001, 0.001), Some(0.016), 0.001, &[(19_001, 317)]);
        assert_eq!((matroska.rate, matroska.cadence), ((60_000, 1001), None));
        let gif = Pace::new(rounded(30.0, 0.01), Some(0.03), 0.01, &[]);
        assert_eq!((gif.rate, gif.cadence), ((30, 1), None));
    }

    #[test]
    fn a_gap_or_a_long_last_frame_makes_a_cadence() {
        let gap = Pace::new(vec![0.0, 0.1, 0.3, 0.4], Some(0.1), 0.001, &[(10, 1)]).cadence.unwrap();
        assert_eq!([0.25, 0.3, 0.5].map(|seconds| gap.frame_at(seconds)), [1.0, 2.0, 4.0]);
        assert_eq!(Pace::new(vec![0.0, 0.1], Some(2.0), 0.01, &[]).cadence.unwrap().length(), 2.1);
    }
}
