//! What ffprobe says of a file.

use std::collections::HashMap;
use std::io::BufReader;

use screentone_load::Error;
use serde::Deserialize;

use super::log::Line;
use super::process::Process;
use crate::{Ffmpeg, MediaFile, input_error};

const AVI_SPARE_TICKS: i64 = 4;

/// A file's streams and their packets.
#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct Probe {
    streams: Vec<Stream>,
    packets: Vec<Packet>,
    format: Format,
    /// Whether the file does not state its length, so that ffprobe had to guess it.
    #[serde(skip)]
    pub guesses_length: bool,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
struct Format {
    format_name: String,
}

/// One stream, under ffprobe's names. What it does not say is empty or 0.
#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct Stream {
    pub index: u32,
    codec_type: String,
    pub codec_name: String,
    pub time_base: String,
    pub start_time: String,
    pub duration: String,
    nb_frames: String,
    pub width: u32,
    pub height: u32,
    pub sample_aspect_ratio: String,
    pub pix_fmt: String,
    pub color_range: String,
    pub color_space: String,
    pub color_transfer: String,
    pub color_primaries: String,
    pub chroma_location: String,
    pub r_frame_rate: String,
    pub avg_frame_rate: String,
    pub sample_rate: String,
    pub channels: u32,
    disposition: Disposition,
    tags: HashMap<String, String>,
    pub side_data_list: Vec<SideData>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
struct Disposition {
    default: u8,
    attached_pic: u8,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct SideData {
    pub rotation: f64,
    pub dv_profile: u32,
}

/// One frame as a file stores it. Its times are in its stream's time base.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(from = "ListedPacket")]
pub struct Packet {
    stream: u32,
    /// When it is shown, and when it is decoded.
    pub stamp: Option<i64>,
    order: i64,
    pub duration: i64,
    /// Whether decoding can start at it.
    pub is_key: bool,
    /// Whether the file's own editing leaves it out.
    pub is_hidden: bool,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct ListedPacket {
    stream_index: u32,
    pts: Option<i64>,
    dts: i64,
    duration: i64,
    flags: String,
}

impl From<ListedPacket> for Packet {
    fn from(ListedPacket { stream_index, pts, dts, duration, flags }: ListedPacket) -> Self {
        let is_key = flags.contains('K');
        let is_hidden = flags.contains('D');
        Self { stream: stream_index, stamp: pts, order: dts, duration, is_key, is_hidden }
    }
}

/// Reads `30000/1001` or `4:3`, unless either number is 0.
pub fn fraction(text: &str) -> Option<(u32, u32)> {
    let (numerator, denominator) = text.split_once(['/', ':'])?;
    let fraction = (numerator.parse().ok()?, denominator.parse().ok()?);
    (fraction.0 > 0 && fraction.1 > 0).then_some(fraction)
}

impl Stream {
    pub fn tag(&self, name: &str) -> Option<&str> {
        self.tags.iter().find(|(known, _)| known.eq_ignore_ascii_case(name)).map(|(_, value)| value.as_str())
    }
}

impl Probe {
    /// Probes a file. There is no result if it is of no kind that may be read.
    ///
    /// This lists every packet without decoding it, and so finds a file that is cut short before anything is drawn.
    pub fn new(file: &MediaFile, ffmpeg: &Ffmpeg) -> Result<Option<Self>, Error> {
        let options = "-loglevel level+warning -fflags +genpts -of json=compact=1 -show_streams -show_format \
            -show_entries packet=stream_index,pts,dts,duration,flags";
        let options = Vec::from_iter(options.split(' '));
        let (mut process, output) = Process::start(&ffmpeg.ffprobe(), &options, file, &[])?;
        let parsed = serde_json::from_reader::<_, Self>(BufReader::new(output));
        let ending = process.finish();
        // A demuxer that took the file for one of its own says what is wrong with it.
        let is_of_demuxer = |line: &Line| !line.source.is_empty() && !line.text.contains("whitelist");
        if ending.refused && ending.failure.is_some() && !ending.lines.iter().any(is_of_demuxer) {
            return Ok(None);
        }
        ending.result(file.name())?;
        let probe =
            parsed.map_err(|error| input_error(format!("cannot probe `{}`: {error}", file.name())))?;
        if let Some(damage) = probe.damage(&ending.lines) {
            return Err(input_error(format!("`{}` is damaged or cut short: {damage}", file.name())));
        }
        let guesses_length = ending.lines.iter().any(|line| line.text.starts_with("Estimating duration"));
        Ok(Some(Self { guesses_length, ..probe }))
    }

    /// The streams of a type, with those that a player would choose first.
    fn of_type(&self, kind: &str) -> Vec<&Stream> {
        let mut streams: Vec<&Stream> =
            self.streams.iter().filter(|stream| stream.codec_type == kind).collect();
        streams.sort_by_key(|stream| stream.disposition.default == 0);
        streams
    }

    /// The moving picture. A song's cover is none.
    pub fn picture(&self) -> Option<&Stream> {
        self.of_type("video").into_iter().find(|stream| stream.disposition.attached_pic == 0)
    }

    /// The tracks of sound. Phones add some in codecs that ffmpeg does not know, and those are left out.
    pub fn tracks(&self) -> Vec<&Stream> {
        let mut tracks = self.of_type("audio");
        tracks.retain(|stream| {
            !matches!(&*stream.codec_name, "" | "unknown" | "apple_apac") && stream.channels > 0
        });
        tracks
    }

    /// A stream's packets, in the file's order.
    pub fn packets(&self, stream: &Stream) -> Vec<Packet> {
        self.packets.iter().filter(|packet| packet.stream == stream.index).copied().collect()
    }

    /// What shows that the file is damaged or cut short, if anything does.
    fn damage(&self, lines: &[Line]) -> Option<String> {
        let mut of_demuxer = lines.iter().filter(|line| line.source == self.format.format_name);
        if let Some(line) = of_demuxer.find(|line| line.is_error || line.text.starts_with("Packet corrupt")) {
            return Some(line.text.clone());
        }
        // AVI ends without a word wherever it is cut. Its header counts ticks, and the last may be empty repeats.
        let picture = self.picture().filter(|_| self.format.format_name == "avi")?;
        let ticks: i64 = picture.nb_frames.parse().ok()?;
        let reached = self.packets(picture).iter().map(|packet| packet.order).max()?;
        (reached + 1 + AVI_SPARE_TICKS < ticks).then(|| format!("it ends at frame {reached} of {ticks}"))
    }
}
