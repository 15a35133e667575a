//! Songs, and the sound of clips.

mod analyser;
mod resample;
mod wav;

use std::sync::Arc;

use screentone_load::{Error, SAMPLE_RATE};

use crate::ffmpeg::{Decoder, Probe};
use crate::{Ffmpeg, MediaFile, Stop, ahead, input_error};
pub use analyser::Analyser;

/// How many samples are decoded at a time.
const BLOCK: usize = 8192;
/// A song may be this much shorter than its file says, since encoders pad the ends.
const PADDING_SECONDS: f64 = 0.25;

/// One of a file's streams of sound.
#[derive(Clone, Debug)]
pub struct Track {
    /// Its index among all the file's streams.
    pub stream: u32,
    /// ffmpeg's name for its codec.
    pub codec: String,
}

/// A sound in a file.
#[derive(Clone, Debug)]
pub struct Sound {
    file: MediaFile,
    /// It is `None` for a WAV file that is decoded here.
    ffmpeg: Option<Ffmpeg>,
    /// The first is the one that is read.
    tracks: Vec<Track>,
    is_mono: bool,
    rate: u32,
    origin: f64,
    length: f64,
}

impl Sound {
    /// The sound of a file that starts at `origin` by the file's own clock, if it has any.
    pub(crate) fn of_tracks(
        file: &MediaFile,
        probe: &Probe,
        ffmpeg: &Ffmpeg,
        origin: f64,
        length: f64,
    ) -> Option<Self> {
        let streams = probe.tracks();
        let first = streams.first()?;
        let tracks =
            streams.iter().map(|stream| Track { stream: stream.index, codec: stream.codec_name.clone() });
        Some(Self {
            file: file.clone(),
            ffmpeg: Some(ffmpeg.clone()),
            tracks: tracks.collect(),
            is_mono: first.channels == 1,
            rate: first.sample_rate.parse().unwrap_or(SAMPLE_RATE),
            origin,
            length,
        })
    }

    /// The sound of a file that has no picture. It is decoded once, since many files only estimate their length.
    pub(crate) fn of_song(file: &MediaFile, probe: &Probe, ffmpeg: &Ffmpeg) -> Result<Option<Self>, Error> {
        let Some(&stream) = probe.tracks().first() else { return Ok(None) };
        let origin = stream.start_time.parse().unwrap_or(0.0);
        let Some(sound) = Self::of_tracks(file, probe, ffmpeg, origin, 0.0) else { return Ok(None) };
        let mut blocks = Blocks::new(&sound, SAMPLE_RATE)?;
        let mut samples = 0;
        while let Some(block) = blocks.next(&|| false)? {
            samples += block.len();
        }
        let length = samples as f64 / f64::from(SAMPLE_RATE);
        let stated = stream.duration.parse().ok().filter(|_| !probe.guesses_length).unwrap_or(0.0);
        if samples == 0 || length + PADDING_SECONDS < stated {
            return Err(cut_short(file, length, stated));
        }
        Ok(Some(Self { length, ..sound }))
    }

    /// The file that it is in.
    pub fn file(&self) -> &MediaFile {
        &self.file
    }

    /// Its tracks. The first is the one that a player would choose, and the one that a [`SoundReader`] reads.
    pub fn tracks(&self) -> &[Track] {
        &self.tracks
    }

    /// The samples a second of its first track.
    pub fn rate(&self) -> u32 {
        self.rate
    }

    /// What the file's own clock shows at time 0.
    pub fn origin(&self) -> f64 {
        self.origin
    }

    /// How many seconds it lasts. That of a clip lasts as long as the picture.
    pub fn length(&self) -> f64 {
        self.length
    }
}

fn cut_short(file: &MediaFile, length: f64, stated: f64) -> Error {
    input_error(format!(
        "`{}` is damaged or cut short: it holds {length:.2} s of its {stated:.2} s",
        file.name()
    ))
}

/// A sound from its start, in stereo.
enum Blocks {
    Wav(Box<resample::Resampler<wav::Samples>>),
    Ffmpeg(Decoder),
}

impl Blocks {
    fn new(sound: &Sound, rate: u32) -> Result<Self, Error> {
        let Some(ffmpeg) = &sound.ffmpeg else {
            let samples = wav::Samples::open(&sound.file)?;
            return Ok(Self::Wav(Box::new(resample::Resampler::new(samples, sound.rate, rate))));
        };
        // Left alone, ffmpeg makes mono 3 dB quieter in each ear. A late start and any gap are filled with silence.
        let stereo = if sound.is_mono { "pan=stereo|c0=c0|c1=c0" } else { "aformat=channel_layouts=stereo" };
        let origin = sound.origin;
        let filters = format!("asetpts=PTS-({origin})/TB,aresample={rate}:async=1:first_pts=0,{stereo}");
        let stream = format!("0:{}", sound.tracks[0].stream);
        let after = ["-map", &stream, "-af", &filters, "-f", "f32le"];
        Ok(Self::Ffmpeg(Decoder::start(ffmpeg, &[], &sound.file, &after, BLOCK * size_of::<[f32; 2]>())?))
    }

    fn next(&mut self, stop: Stop) -> Result<Option<Vec<[f32; 2]>>, Error> {
        let block: Vec<[f32; 2]> = match self {
            Self::Wav(samples) => {
                ahead::check(stop)?;
                samples.take(BLOCK).collect::<Result<_, _>>()?
            }
            Self::Ffmpeg(decoder) => {
                let bytes = decoder.next(stop)?.unwrap_or_default();
                bytes.as_chunks().0.as_chunks().0.iter().map(|pair| pair.map(f32::from_le_bytes)).collect()
            }
        };
        Ok(Some(block).filter(|block| !block.is_empty()))
    }
}

/// Plays a sound in stereo. It always decodes from the start, since only that gives the same samples each time.
pub struct SoundReader {
    sound: Arc<Sound>,
    rate: u32,
    /// It starts when the first sample is wanted.
    blocks: Option<Blocks>,
    /// The latest block, and the number of its first sample. It is empty before the start and after the end.
    block: Vec<[f32; 2]>,
    start: u64,
    has_ended: bool,
}

impl SoundReader {
    /// Makes a reader that gives this many samples a second. Nothing is decoded yet.
    pub fn new(sound: &Arc<Sound>, rate: u32) -> Self {
        Self { sound: sound.clone(), rate, blocks: None, block: Vec::new(), start: 0, has_ended: false }
    }

    /// Fills `out` with the samples from the one of this number on. After the end there is silence.
    pub fn read(&mut self, mut first: u64, mut out: &mut [[f32; 2]], stop: Stop) -> Result<(), Error> {
        if first < self.start || (self.blocks.is_none() && !self.has_ended) {
            *self = Self {
                blocks: Some(Blocks::new(&self.sound, self.rate)?),
                ..Self::new(&self.sound, self.rate)
            };
        }
        while !out.is_empty() && !self.has_ended {
            let held = self.block.get((first - self.start) as usize..).unwrap_or_default();
            if held.is_empty() {
                self.advance(stop)?;
                continue;
            }
            let (filled, rest) = out.split_at_mut(held.len().min(out.len()));
            // A NaN would spoil every later spectrum.
            let finite = |level: f32| if level.is_finite() { level } else { 0.0 };
            filled.iter_mut().zip(held).for_each(|(to, from)| *to = from.map(finite));
            first += filled.len() as u64;
            out = rest;
        }
        out.fill([0.0; 2]);
        Ok(())
    }

    fn advance(&mut self, stop: Stop) -> Result<(), Error> {
        // A decoder that has failed is dropped, so that the next call begins afresh.
        let mut blocks = self.blocks.take().expect("it has started and not ended");
        let next = blocks.next(stop)?;
        self.start += self.block.len() as u64;
        self.has_ended = next.is_none();
        self.blocks = next.is_some().then_some(blocks);
        self.block = next.unwrap_or_default();
        Ok(())
    }
}
