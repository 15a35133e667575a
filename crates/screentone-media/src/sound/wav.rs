//! WAV files of one or two channels, which need no ffmpeg.

use std::fs::File;
use std::io::{BufReader, Seek};

use hound::{SampleFormat, WavReader, WavSpec};
use screentone_load::Error;

use super::{Sound, Track, cut_short};
use crate::image::damaged;
use crate::{MediaFile, input_error};

/// A program that writes to a pipe cannot know the length, and states at least this many bytes.
const UNKNOWN_LENGTH: u64 = 0x7fff_f000;
const RATES: std::ops::RangeInclusive<u32> = 1000..=768_000;

/// The samples of a file, in stereo.
pub struct Samples {
    reader: WavReader<BufReader<File>>,
    spec: WavSpec,
    name: String,
}

impl Sound {
    /// The sound of a WAV file. There is none for any other file, or for a kind of WAV that is left to ffmpeg.
    pub(crate) fn of_wav(file: &MediaFile) -> Result<Option<Self>, Error> {
        let Ok(reader) = WavReader::new(file.open()?) else { return Ok(None) };
        let spec = reader.spec();
        let stated = u64::from(reader.len()) * u64::from(spec.bits_per_sample / 8);
        let codec = match (spec.sample_format, spec.bits_per_sample) {
            _ if spec.channels > 2 || stated >= UNKNOWN_LENGTH || !RATES.contains(&spec.sample_rate) => {
                return Ok(None);
            }
            (SampleFormat::Int, 8) => "pcm_u8".to_owned(),
            (SampleFormat::Int, bits @ (16 | 24 | 32)) => format!("pcm_s{bits}le"),
            (SampleFormat::Float, 32) => "pcm_f32le".to_owned(),
            _ => return Ok(None),
        };
        if stated == 0 {
            return Err(input_error(format!("`{}` is a WAV file with no samples", file.name())));
        }
        let length = f64::from(reader.duration()) / f64::from(spec.sample_rate);
        let mut data = reader.into_inner();
        let mut held = || std::io::Result::Ok(data.get_ref().metadata()?.len() - data.stream_position()?);
        let held = held().map_err(|error| Error::reading(file.name(), error))?;
        if held < stated {
            return Err(cut_short(file, length * held as f64 / stated as f64, length));
        }
        Ok(Some(Self {
            file: file.clone(),
            ffmpeg: None,
            tracks: vec![Track { stream: 0, codec }],
            is_mono: spec.channels == 1,
            rate: spec.sample_rate,
            origin: 0.0,
            length,
        }))
    }
}

impl Samples {
    pub fn open(file: &MediaFile) -> Result<Self, Error> {
        let reader = WavReader::new(file.open()?).map_err(|error| damaged(file.name(), error))?;
        Ok(Self { spec: reader.spec(), reader, name: file.name().to_owned() })
    }

    fn level(&mut self) -> Option<hound::Result<f32>> {
        if self.spec.sample_format == SampleFormat::Float {
            return self.reader.samples().next();
        }
        let full_scale = (1_u32 << (self.spec.bits_per_sample - 1)) as f32;
        Some(self.reader.samples::<i32>().next()?.map(|level| level as f32 / full_scale))
    }
}

impl Iterator for Samples {
    type Item = Result<[f32; 2], Error>;

    fn next(&mut self) -> Option<Self::Item> {
        let left = self.level()?;
        let pair = match self.spec.channels {
            1 => left.map(|level| [level; 2]),
            _ => self.level()?.and_then(|right| Ok([left?, right])),
        };
        Some(pair.map_err(|error| damaged(&self.name, error)))
    }
}
