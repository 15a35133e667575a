//! Clips that ffmpeg decodes.
//!
//! The file's packets are listed first, which gives each frame a number and a timestamp. ffmpeg then logs the timestamp
//! of each frame that it sends. So a frame is known by its own time, and never by counting from where a seek landed.

use std::sync::Arc;

use screentone_ir::{Texels, Texture};
use screentone_load::{Error, ErrorKind};

use super::pixels::Pixels;
use super::{Clip, Pace, Source, blank_like, ended_early};
use crate::ffmpeg::{Decoder, Packet, Probe, Stream, fraction};
use crate::image::too_large;
use crate::{Ffmpeg, MediaFile, Sound, Stop, input_error};

/// Starting ffmpeg again takes about as long as decoding this many frames.
const FRAMES_WORTH_A_SEEK: u32 = 48;
/// Some files end with a packet that holds no frame, or with the second field of the frame before.
const SPARE_PACKETS: u32 = 1;

#[derive(Debug)]
pub struct Video {
    pub file: MediaFile,
    ffmpeg: Ffmpeg,
    stream: u32,
    /// The decoder to use, if ffmpeg's own choice would not do.
    codec: Option<&'static str>,
    size: [u32; 2],
    pixels: Pixels,
    frames: u32,
    /// A file with no timestamps has none, and is always decoded from its start.
    index: Option<Index>,
}

#[derive(Debug)]
struct Index {
    /// The seconds in one unit of a timestamp.
    tick: f64,
    /// The timestamp of each frame, rising.
    stamps: Vec<i64>,
    /// The numbers of the frames at which decoding can start, rising.
    keys: Vec<u32>,
}

impl Index {
    fn new(packets: &[Packet], tick: f64) -> Option<Self> {
        // What comes before the first key frame refers to pictures that the file does not have.
        let first_key = packets.iter().position(|packet| packet.is_key).unwrap_or(0);
        let start = packets.get(first_key)?.stamp?;
        let mut shown = Vec::new();
        for packet in packets[first_key..].iter().filter(|packet| !packet.is_hidden) {
            shown.push((packet.stamp?, packet.is_key));
        }
        shown.retain(|&(stamp, _)| stamp >= start);
        shown.sort_unstable();
        let keys = (0..).zip(&shown).filter(|(_, (_, is_key))| *is_key).map(|(number, _)| number).collect();
        let stamps: Vec<i64> = shown.into_iter().map(|(stamp, _)| stamp).collect();
        (!stamps.is_empty() && stamps.is_sorted_by(|one, other| one < other)).then_some(Self {
            tick,
            stamps,
            keys,
        })
    }

    /// The number of the frame whose timestamp is nearest.
    fn number(&self, stamp: i64) -> u32 {
        let after = self.stamps.partition_point(|&known| known < stamp).min(self.stamps.len() - 1);
        let before = after.saturating_sub(1);
        let is_nearer = stamp.abs_diff(self.stamps[before]) < stamp.abs_diff(self.stamps[after]);
        (if is_nearer { before } else { after }) as u32
    }

    /// The last key frame that is no later than a frame, or 0.
    fn key_for(&self, number: u32) -> u32 {
        self.keys[..self.keys.partition_point(|&key| key <= number)].last().copied().unwrap_or(0)
    }
}

/// The size at which a stream is shown. Pixels are made square by stretching, so that no detail is lost.
fn shown_size(stream: &Stream) -> [u32; 2] {
    let stretched = |side: u32, by: u32, over: u32| {
        (f64::from(side) * f64::from(by) / f64::from(over) / 2.0).round() as u32 * 2
    };
    let [width, height] = match fraction(&stream.sample_aspect_ratio) {
        Some((wide, tall)) if wide > tall => [stretched(stream.width, wide, tall), stream.height],
        Some((wide, tall)) if wide < tall => [stream.width, stretched(stream.height, tall, wide)],
        _ => [stream.width, stream.height],
    };
    let is_on_its_side =
        stream.side_data_list.iter().any(|data| (data.rotation.abs() % 180.0 - 90.0).abs() < 1.0);
    if is_on_its_side { [height, width] } else { [width, height] }
}

pub fn open(file: MediaFile, probe: &Probe, stream: &Stream, ffmpeg: &Ffmpeg) -> Result<Clip, Error> {
    let name = file.name().to_owned();
    let size = shown_size(stream);
    if size.iter().any(|&side| side > Texture::MAX_SIDE) {
        return Err(too_large(&name));
    }
    let packets = probe.packets(stream);
    let shown = packets.iter().filter(|packet| !packet.is_hidden).count() as u32;
    if shown == 0 || size.contains(&0) || stream.pix_fmt.is_empty() {
        let message =
            format!("`{name}` is damaged, cut short, or of a kind that cannot be decoded: it has no frame");
        return Err(input_error(message));
    }
    // ffmpeg's own decoders of VP8 and VP9 leave out the alpha, which is a second stream within the first.
    let codec = match (&*stream.codec_name, stream.tag("alpha_mode")) {
        ("vp8", Some("1")) => Some("libvpx"),
        ("vp9", Some("1")) => Some("libvpx-vp9"),
        _ => None,
    };
    let pixels =
        Pixels::new(stream, codec.is_some()).map_err(|reason| input_error(format!("`{name}` {reason}")))?;

    let tick =
        fraction(&stream.time_base).map_or(1.0, |(seconds, ticks)| f64::from(seconds) / f64::from(ticks));
    let index = Index::new(&packets, tick);
    let stated = Vec::from_iter(
        [&stream.r_frame_rate, &stream.avg_frame_rate].into_iter().filter_map(|rate| fraction(rate)),
    );
    let (pace, origin) = match &index {
        Some(Index { stamps, .. }) => {
            let starts = stamps.iter().map(|stamp| (stamp - stamps[0]) as f64 * tick).collect();
            let last = packets.iter().rfind(|packet| packet.stamp == stamps.last().copied());
            let last_length = last.map(|packet| packet.duration as f64 * tick).filter(|&length| length > 0.0);
            (Pace::new(starts, last_length, tick, &stated), stamps[0] as f64 * tick)
        }
        None => (
            Pace::even(shown, &Vec::from_iter(stated.into_iter().rev())),
            stream.start_time.parse().unwrap_or(0.0),
        ),
    };
    let sound_file = file.clone();
    let mut clip = Clip {
        name,
        size,
        blank: blank_like(&pixels.no_texels()),
        sound: None,
        source: Source::Video(Box::new(Video {
            file,
            ffmpeg: ffmpeg.clone(),
            stream: stream.index,
            codec,
            size,
            pixels,
            frames: pace.frames,
            index,
        })),
        pace,
    };
    clip.sound = Sound::of_tracks(&sound_file, probe, ffmpeg, origin, clip.length()).map(Arc::new);
    Ok(clip)
}

/// A running decoder, and the frames that it has sent.
pub struct Decoding {
    decoder: Decoder,
    /// The latest frame that is no later than the one last wanted, and its number.
    current: Option<(u32, Vec<u8>)>,
    /// The frame after that, if it has come. One comes early when a packet holds no frame of its own.
    early: Option<(u32, Vec<u8>)>,
    /// The number that the next frame has if it has no timestamp.
    next: u32,
}

impl Video {
    /// Returns a frame, and the decoder to carry on with. It fills `spare` if it can.
    pub fn frame(
        &self,
        running: Option<Box<Decoding>>,
        number: u32,
        spare: Option<Texels>,
        stop: Stop,
    ) -> Result<(Texture, Box<Decoding>), Error> {
        let key = self.index.as_ref().map_or(0, |index| index.key_for(number));
        let is_on_the_way = |decoding: &Decoding| {
            let reached = decoding.current.as_ref().map_or(u32::MAX, |&(reached, _)| reached);
            reached <= number && key <= reached + FRAMES_WORTH_A_SEEK
        };
        let decoding = match running.filter(|decoding| is_on_the_way(decoding)) {
            Some(decoding) => self.reach(decoding, number, stop)?,
            None => match self.reach(self.start(key, number)?, number, stop) {
                // Some containers seek only roughly, and some frames that are marked as keys need earlier ones.
                Err(error) if key > 0 && error.kind() != ErrorKind::Cancelled => {
                    self.reach(self.start(0, number)?, number, stop)?
                }
                reached => reached?,
            },
        };
        let (_, bytes) = decoding.current.as_ref().expect("a frame was reached");
        let [width, height] = self.size;
        let texels = self.pixels.texels(bytes, self.size, spare);
        Ok((Texture::new(width, height, texels).expect("its size was checked"), decoding))
    }

    /// Starts decoding at a key frame. The frames well before `wanted` are dropped in ffmpeg.
    fn start(&self, key: u32, wanted: u32) -> Result<Box<Decoding>, Error> {
        let first = wanted.saturating_sub(SPARE_PACKETS).max(key);
        let mut before = vec!["-err_detect", "+explode"];
        before.extend(self.codec.iter().flat_map(|codec| ["-c:v", codec]));
        let seconds = self
            .index
            .as_ref()
            .map(|index| format!("{:.6}", index.stamps[key as usize] as f64 * index.tick + 1e-6));
        if let Some(seconds) = seconds.as_ref().filter(|_| key > 0) {
            before.extend(["-seek_timestamp", "1", "-noaccurate_seek", "-ss", seconds]);
        }
        let trim = match &self.index {
            Some(index) => format!("start_pts={}", index.stamps[first as usize]),
            None => format!("start_frame={first}"),
        };
        let filters = format!("trim={trim},{},showinfo=checksum=0", self.pixels.filters(self.size));
        let stream = format!("0:{}", self.stream);
        // Frames are only copied out, and threads would cost more than that does.
        let after = [
            "-map",
            &stream,
            "-vf",
            &filters,
            "-fps_mode",
            "passthrough",
            "-enc_time_base",
            "1:1000000",
            "-threads",
            "1",
            "-f",
            "rawvideo",
        ];
        let decoder =
            Decoder::start(&self.ffmpeg, &before, &self.file, &after, self.pixels.frame_bytes(self.size))?;
        Ok(Box::new(Decoding { decoder, current: None, early: None, next: first }))
    }

    /// Decodes until the current frame is the one that is shown for `number`.
    fn reach(&self, mut decoding: Box<Decoding>, number: u32, stop: Stop) -> Result<Box<Decoding>, Error> {
        while decoding.current.as_ref().is_none_or(|&(reached, _)| reached < number) {
            let frame = match decoding.early.take() {
                Some(frame) => Some(frame),
                None => self.receive(&mut decoding, stop)?,
            };
            match frame {
                Some(frame) if frame.0 <= number => {
                    if let Some((_, spent)) = decoding.current.replace(frame) {
                        decoding.decoder.recycle(spent);
                    }
                }
                Some(frame) if decoding.current.is_some() => {
                    decoding.early = Some(frame);
                    break;
                }
                Some(_) => {
                    let name = self.file.name();
                    return Err(input_error(format!(
                        "`{name}` is damaged: its frame {number} cannot be decoded"
                    )));
                }
                None if decoding.current.is_some() && decoding.next + SPARE_PACKETS >= self.frames => break,
                None => return Err(ended_early(self.file.name(), decoding.next, self.frames)),
            }
        }
        Ok(decoding)
    }

    fn receive(&self, decoding: &mut Decoding, stop: Stop) -> Result<Option<(u32, Vec<u8>)>, Error> {
        let Some(bytes) = decoding.decoder.next(stop)? else { return Ok(None) };
        if bytes.len() < self.pixels.frame_bytes(self.size) {
            // The output has ended, and how ffmpeg did says more than that.
            decoding.decoder.next(stop)?;
            return Err(ended_early(self.file.name(), decoding.next, self.frames));
        }
        let stamped = self.index.as_ref().zip(decoding.decoder.stamp()?);
        let number = stamped.map_or(decoding.next, |(index, stamp)| index.number(stamp));
        decoding.next = number + 1;
        Ok(Some((number, bytes)))
    }
}
