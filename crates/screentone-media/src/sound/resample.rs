//! Changing a sound's rate with a windowed sinc.
//!
//! The libraries that do this choose their code by the CPU, and so would give other bits on other machines.

use std::collections::VecDeque;
use std::f64::consts::PI;

use screentone_load::Error;

/// The filter reaches this many samples to each side, at the lower of the two rates.
const REACH: u64 = 24;
/// The share of the lower rate's band that is kept. The filter falls away around that.
const CUTOFF: f64 = 0.92;
/// The most places between two samples that have weights of their own. Rates in use need no more.
const MAX_PHASES: u64 = 1024;

/// The samples of another iterator, at another rate. It ends where that one does.
pub struct Resampler<I> {
    input: I,
    /// Each output lies `from / to` inputs after the one before.
    from: u64,
    to: u64,
    /// There is a row for each phase, with a weight for each sample of `window`.
    weights: Vec<Vec<f32>>,
    window: VecDeque<[f32; 2]>,
    /// How many samples have entered the window, how many of those were real, and how many have been made.
    taken: u64,
    real: u64,
    made: u64,
}

impl<I> Resampler<I> {
    pub fn new(input: I, from: u32, to: u32) -> Self {
        let [from, to] = [from, to].map(u64::from);
        let phases = (1..MAX_PHASES).find(|phases| phases * from % to == 0).unwrap_or(MAX_PHASES);
        let reach = REACH * from.div_ceil(to);
        let band = CUTOFF * (to as f64 / from as f64).min(1.0);
        let weight = |distance: f64| {
            let sinc = if distance == 0.0 { band } else { libm::sin(PI * band * distance) / (PI * distance) };
            let turn = PI * distance / reach as f64;
            (sinc * (0.42 + 0.5 * libm::cos(turn) + 0.08 * libm::cos(2.0 * turn))) as f32
        };
        let row = |phase: u64| {
            let centre = (reach - 1) as f64 + phase as f64 / phases as f64;
            (0..2 * reach).map(|tap| weight(tap as f64 - centre)).collect()
        };
        let window = vec![[0.0; 2]; 2 * reach as usize].into();
        Self { input, from, to, weights: (0..phases).map(row).collect(), window, taken: 0, real: 0, made: 0 }
    }
}

impl<I: Iterator<Item = Result<[f32; 2], Error>>> Iterator for Resampler<I> {
    type Item = I::Item;

    fn next(&mut self) -> Option<Self::Item> {
        if self.from == self.to {
            return self.input.next();
        }
        let place = self.made * self.from;
        while self.taken <= place / self.to + self.window.len() as u64 / 2 {
            let sample = match self.input.next().transpose() {
                Ok(sample) => sample,
                Err(error) => return Some(Err(error)),
            };
            self.window.pop_front();
            self.window.push_back(sample.unwrap_or_default());
            self.taken += 1;
            self.real += u64::from(sample.is_some());
        }
        if place / self.to >= self.real {
            return None;
        }
        self.made += 1;
        let weights = &self.weights[(place % self.to * self.weights.len() as u64 / self.to) as usize];
        let add = |sum: [f32; 2], (sample, weight): (&[f32; 2], &f32)| {
            [0, 1].map(|side| sum[side] + sample[side] * weight)
        };
        Some(Ok(self.window.iter().zip(weights).fold([0.0; 2], add)))
    }
}

#[cfg(test)]
mod tests {
    use super::Resampler;

    #[test]
    fn a_tone_keeps_its_pitch_phase_and_length_and_one_too_high_is_dropped() {
        let tone = |hertz: f64, rate: u32, at: u32| {
            (std::f64::consts::TAU * hertz * f64::from(at) / f64::from(rate)).sin()
        };
        for (from, hertz, gain) in
            [(48_000, 1000.0, 1.0), (8000, 440.0, 1.0), (96_000, 9000.0, 1.0), (96_000, 30_000.0, 0.0)]
        {
            let input = (0..from / 10).map(|at| Ok([tone(hertz, from, at) as f32; 2]));
            let output: Vec<_> = Resampler::new(input, from, 44_100).map(Result::unwrap).collect();
            assert_eq!(output.len(), 4410);
            for at in 200..4200 {
                let error = f64::from(output[at as usize][0]) - gain * tone(hertz, 44_100, at);
                assert!(error.abs() < 1e-3, "{hertz} Hz from {from} is {error} off at {at}");
            }
        }
    }
}
