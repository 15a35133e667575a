//! A sound as the images that hosts give to shaders.

use std::f64::consts::TAU;
use std::sync::Arc;

use rustfft::algorithm::Radix4;
use rustfft::num_complex::Complex32;
use rustfft::{Fft, FftDirection};
use screentone_ir::Texture;
use screentone_load::{Error, SAMPLE_RATE, SoundLayout};

use crate::{Sound, SoundReader, Stop};

/// Every host looks at this many of the latest samples.
const WINDOW: usize = 2048;
const BINS: usize = WINDOW / 2;
/// Hosts smooth once for each frame that they draw, and most screens show this many a second.
const TICKS_PER_SECOND: u32 = 60;
const TICK: usize = (SAMPLE_RATE / TICKS_PER_SECOND) as usize;
/// Bonzomatic's running sums wrap here.
const MAX_INTEGRAL: f32 = 1024.0;

/// Listens to a sound. Smoothing remembers the past, so it works through every tick from the start.
pub struct Analyser {
    reader: SoundReader,
    layout: SoundLayout,
    fft: Radix4<f32>,
    /// What each sample is multiplied by before the transform.
    taper: Vec<f32>,
    state: State,
}

struct State {
    /// How many ticks have been heard.
    ticks: u64,
    latest: Vec<[f32; 2]>,
    smoothed: Vec<f32>,
    integrated: Vec<f32>,
    image: Option<Arc<Texture>>,
}

impl Default for State {
    fn default() -> Self {
        Self {
            ticks: 0,
            latest: vec![[0.0; 2]; WINDOW],
            smoothed: vec![0.0; BINS],
            integrated: vec![0.0; BINS],
            image: None,
        }
    }
}

fn mono([left, right]: [f32; 2]) -> f32 {
    0.5 * (left + right)
}

impl Analyser {
    /// Makes an analyser. Nothing is decoded yet.
    pub fn new(sound: &Arc<Sound>, layout: SoundLayout) -> Self {
        let taper = |at: usize| {
            let turn = TAU * at as f64 / WINDOW as f64;
            let blackman = 0.42 - 0.5 * libm::cos(turn) + 0.08 * libm::cos(2.0 * turn);
            let weight = match layout {
                SoundLayout::Analyser => blackman,
                // A sine at full scale then has a magnitude of 1.
                SoundLayout::Wave { .. } | SoundLayout::Spectrum { .. } => 2.0 * blackman / 0.42,
                SoundLayout::Fft | SoundLayout::Smoothed | SoundLayout::Integrated => 4.0,
            };
            (weight / WINDOW as f64) as f32
        };
        Self {
            reader: SoundReader::new(sound, SAMPLE_RATE),
            layout,
            fft: Radix4::new(WINDOW, FftDirection::Forward),
            taper: (0..WINDOW).map(taper).collect(),
            state: State::default(),
        }
    }

    /// The image at this many seconds into the sound. Asking again within a tick gives the same allocation.
    pub fn image(&mut self, seconds: f64, stop: Stop) -> Result<Arc<Texture>, Error> {
        let ticks = (seconds * f64::from(TICKS_PER_SECOND) + 1e-6) as u64;
        if ticks < self.state.ticks {
            self.state = State::default();
        }
        while self.state.ticks < ticks {
            self.tick(stop)?;
        }
        let image = self
            .state
            .image
            .take()
            .unwrap_or_else(|| Arc::new(self.layout.texture(self.levels().into_iter())));
        Ok(self.state.image.insert(image).clone())
    }

    fn tick(&mut self, stop: Stop) -> Result<(), Error> {
        let mut samples = [[0.0; 2]; TICK];
        self.reader.read(self.state.ticks * TICK as u64, &mut samples, stop)?;
        self.state.latest.drain(..TICK);
        self.state.latest.extend(samples);
        self.state.ticks += 1;
        self.state.image = None;
        let kept: f32 = match self.layout {
            SoundLayout::Analyser => 0.8,
            SoundLayout::Smoothed => 0.9,
            SoundLayout::Integrated => 0.6,
            SoundLayout::Wave { .. } | SoundLayout::Spectrum { .. } | SoundLayout::Fft => return Ok(()),
        };
        let magnitudes = self.magnitudes(mono);
        let State { smoothed, integrated, .. } = &mut self.state;
        for ((smoothed, integral), magnitude) in smoothed.iter_mut().zip(integrated).zip(magnitudes) {
            *smoothed = kept * *smoothed + (1.0 - kept) * magnitude;
            *integral += *smoothed;
            if *integral > MAX_INTEGRAL {
                *integral -= MAX_INTEGRAL;
            }
        }
        Ok(())
    }

    /// The magnitude of each bin, of the latest samples as `mix` hears them.
    fn magnitudes(&self, mix: impl Fn([f32; 2]) -> f32) -> Vec<f32> {
        let tapered = self.state.latest.iter().zip(&self.taper).map(|(&sample, weight)| mix(sample) * weight);
        let mut bins: Vec<Complex32> = tapered.map(Complex32::from).collect();
        self.fft.process(&mut bins);
        bins[..BINS].iter().map(|bin| bin.norm_sqr().sqrt()).collect()
    }

    /// The level of each texel of the image.
    fn levels(&self) -> Vec<f32> {
        let State { latest, smoothed, integrated, .. } = &self.state;
        let width = self.layout.size()[0] as usize;
        match self.layout {
            SoundLayout::Analyser => {
                // Web Audio spreads -100 to -30 dB over a byte, and puts a wave's rest at 128.
                let spectrum =
                    smoothed[..width].iter().map(|&level| (20.0 * libm::log10f(level) + 100.0) / 70.0);
                let wave = latest[..width]
                    .iter()
                    .map(|&sample| ((128.0 * (1.0 + mono(sample))).floor() + 0.5) / 255.0);
                spectrum.chain(wave).collect()
            }
            SoundLayout::Wave { .. } => {
                let row =
                    |side: usize| latest[WINDOW - width..].iter().map(move |sample| 0.5 + 0.5 * sample[side]);
                row(0).chain(row(1)).collect()
            }
            SoundLayout::Spectrum { .. } => {
                let row = |side: usize| {
                    let magnitudes = self.magnitudes(|sample| sample[side]);
                    (0..width).map(move |band| {
                        let bins = &magnitudes[band * BINS / width..((band + 1) * BINS).div_ceil(width)];
                        bins.iter().copied().fold(0.0, f32::max).sqrt().min(1.0)
                    })
                };
                row(0).chain(row(1)).collect()
            }
            SoundLayout::Fft => self.magnitudes(mono),
            SoundLayout::Smoothed => smoothed.clone(),
            SoundLayout::Integrated => integrated.clone(),
        }
    }
}
