//! The sound of a film: that of its inputs, and of its Sound pass.

use std::io;
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::Ordering;

use screentone_encode::{Samples, SoundFile, Soundtrack};
use screentone_load::SAMPLE_RATE;
use screentone_media::{Sound, SoundReader, Stop};

use super::job::Job;
use super::sound_pass::SoundPass;
use crate::{Animation, Error, Format, Output};

/// How many samples are mixed at a time.
const BLOCK: u64 = 1 << 15;
/// The rate of a mix, unless its first sound has that of a Sound pass.
const VIDEO_RATE: u32 = 48_000;

pub enum Heard<'a> {
    /// ffmpeg takes every track of one file, and copies those that it can.
    File(Option<SoundFile>),
    Mixed(Box<Mix<'a>>),
}

impl Heard<'_> {
    pub fn for_encoder(&mut self) -> Soundtrack<'_> {
        match self {
            Self::File(file) => Soundtrack::File(file.take().expect("it is encoded once")),
            Self::Mixed(mix) => Soundtrack::Samples(&mut **mix),
        }
    }
}

/// Sounds that are added together. Samples are numbered from time 0.
pub struct Mix<'a> {
    job: &'a Job<'a>,
    rate: u32,
    pass: Option<SoundPass<'a>>,
    voices: Vec<Voice>,
    wanted: Range<i64>,
    next: i64,
    block: Vec<[f32; 2]>,
    /// Whether it is all that is written, so that its samples are the render's progress.
    is_alone: bool,
}

/// One sound in a mix.
struct Voice {
    sound: Arc<Sound>,
    /// It is open only while the voice is heard, since a reel may have hundreds.
    reader: Option<SoundReader>,
    /// The seconds at which it begins and ends. With none it begins at 0, and again whenever it ends.
    span: Option<[f64; 2]>,
    /// The seconds that it takes to fade in, and to fade out.
    fades: [f64; 2],
}

impl Job<'_> {
    /// The sound of a film's frames, if it has any and the output holds it.
    pub fn soundtrack(&self, film: &Animation, output: &Output) -> Result<Option<Heard<'_>>, Error> {
        if output.is_muted || !output.format.holds_sound() {
            return Ok(None);
        }
        let inputs = film.inputs(self.inputs, 0);
        let frames = film.frames();
        let [start, end] = [frames.start, frames.end].map(|frame| inputs.seconds() + film.start_of(frame));
        let pass = SoundPass::new(self, &inputs)?;
        let programme = inputs.shader.programme();
        let mut voices = Vec::new();
        if let Some(sound) = programme.heard() {
            // A film is a whole number of frames, so it may outlast its song by part of one.
            let last_frame = inputs.seconds() + film.start_of(frames.end - 1);
            let plays_once = start >= 0.0 && last_frame < sound.length();
            if plays_once && pass.is_none() && output.format != Format::Wav {
                let is_cut = film.has_chosen_length || end + (end - last_frame) / 2.0 < sound.length();
                return Ok(Some(Heard::File(Some(SoundFile {
                    input: sound.file().input_arguments(),
                    tracks: sound.tracks().iter().map(|track| (track.stream, track.codec.clone())).collect(),
                    start: sound.origin() + start,
                    skips: start > 0.0,
                    cut: is_cut.then_some(end - start),
                }))));
            }
            let span = plays_once.then_some([0.0, sound.length()]);
            voices.push(Voice { sound: sound.clone(), reader: None, span, fades: [0.0; 2] });
        } else if let Some(reel) = &programme.reel {
            // If the user sets a transition's position, its clips all play from the start.
            let together =
                || reel.items.iter().take(2).map(|item| [0.0, item.length().unwrap_or(0.0)]).collect();
            let schedule = inputs.schedule()?;
            let spans: Vec<[f64; 2]> =
                schedule.as_ref().map_or_else(together, |schedule| schedule.spans.clone());
            let overlap = |later: usize| match later.checked_sub(1).zip(spans.get(later)) {
                Some((earlier, [start, _])) if schedule.is_some() => spans[earlier][1] - start,
                _ => 0.0,
            };
            for (index, (item, &span)) in reel.items.iter().zip(&spans).enumerate() {
                let fades = [overlap(index), overlap(index + 1)];
                voices.extend(item.sound().map(|sound| Voice {
                    sound: sound.clone(),
                    reader: None,
                    span: Some(span),
                    fades,
                }));
            }
        }
        let rate = match (&pass, voices.first()) {
            (None, None) => return Ok(None),
            (None, Some(first)) if first.sound.rate() != SAMPLE_RATE => VIDEO_RATE,
            _ => SAMPLE_RATE,
        };
        let is_alone = output.format == Format::Wav;
        let end = if is_alone { inputs.seconds() + film.sound_end() } else { end };
        let [next, end] = [start, end].map(|seconds| (seconds * f64::from(rate)).round() as i64);
        Ok(Some(Heard::Mixed(Box::new(Mix {
            job: self,
            rate,
            pass,
            voices,
            wanted: next..end,
            next,
            block: Vec::new(),
            is_alone,
        }))))
    }
}

impl Voice {
    /// Adds itself to the samples from the one of this number on.
    fn add(&mut self, rate: u32, first: u64, mix: &mut [[f32; 2]], stop: Stop) -> Result<(), Error> {
        let sample_at = |seconds: f64| (seconds * f64::from(rate)).round() as u64;
        let end = first + mix.len() as u64;
        let length = self.sound.length();
        // Each repeat is placed by its own time, so that rounding never adds up.
        let repeat_at = |sample: u64| (sample as f64 / f64::from(rate) / length) as u64;
        let repeats = repeat_at(first).saturating_sub(1)..=repeat_at(end);
        let spans = match self.span {
            Some(span) => vec![span],
            None => repeats.map(|repeat| [repeat, repeat + 1].map(|repeat| repeat as f64 * length)).collect(),
        };
        for [begins, ends] in spans.into_iter().map(|span| span.map(sample_at)) {
            let heard = begins.max(first)..ends.min(end);
            if heard.is_empty() {
                continue;
            }
            let mut own = vec![[0.0; 2]; (heard.end - heard.start) as usize];
            let reader = self.reader.get_or_insert_with(|| SoundReader::new(&self.sound, rate));
            reader.read(heard.start - begins, &mut own, stop)?;
            // The fades are straight, so that two sounds which each fit never clip together.
            let [fade_in, fade_out] = self.fades.map(|seconds| sample_at(seconds) as f32);
            for (number, own) in heard.clone().zip(own) {
                let gain =
                    ((number - begins) as f32 / fade_in).min((ends - number) as f32 / fade_out).min(1.0);
                let sum = &mut mix[(number - first) as usize];
                *sum = [0, 1].map(|side| sum[side] + gain * own[side]);
            }
            if heard.end == ends {
                self.reader = None;
            }
        }
        Ok(())
    }
}

impl Mix<'_> {
    fn mix(&mut self, count: usize) -> Result<(), Error> {
        self.block.clear();
        self.block.resize(count, [0.0; 2]);
        // Nothing is heard before time 0.
        let silent = usize::try_from(-self.next).unwrap_or(0).min(count);
        let first = self.next.max(0) as u64;
        let heard = &mut self.block[silent..];
        if let Some(pass) = &self.pass {
            pass.read(first, heard)?;
        }
        let stop = self.job.stop;
        self.voices
            .iter_mut()
            .try_for_each(|voice| voice.add(self.rate, first, heard, &|| stop.is_cancelled()))
    }
}

impl Samples for Mix<'_> {
    fn rate(&self) -> u32 {
        self.rate
    }

    fn count(&self) -> u64 {
        self.wanted.end.abs_diff(self.wanted.start)
    }

    fn next(&mut self) -> io::Result<Option<&[[f32; 2]]>> {
        let count = self.wanted.end.abs_diff(self.next).min(BLOCK);
        if count == 0 {
            return Ok(None);
        }
        self.job
            .check()
            .and_then(|()| self.mix(count as usize))
            .map_err(|error| io::Error::other(self.job.explain(error)))?;
        self.next += count as i64;
        if self.is_alone {
            self.job.renderer.settings.progress.rows_drawn().fetch_add(count, Ordering::Relaxed);
        }
        Ok(Some(&self.block))
    }
}
