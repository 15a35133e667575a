//! Moving pictures, whatever kind of file they come from.

pub mod animated;
pub mod frames;
mod light;
mod pace;
mod pixels;
pub mod video;
mod yuv;

use std::sync::Arc;

use image::ImageFormat;
use screentone_ir::{Texels, Texture};
use screentone_load::{Cadence, Error, FRAME_SLACK};

use crate::ahead::Ahead;
use crate::{MediaFile, Sound, Stop, input_error};
use pace::Pace;

/// A clip, as it is meant to be shown: upright, with square pixels, and in sRGB's primaries.
#[derive(Debug)]
pub struct Clip {
    name: String,
    size: [u32; 2],
    /// An image of one texel, of the type that its frames have.
    blank: Texture,
    pace: Pace,
    sound: Option<Arc<Sound>>,
    source: Source,
}

#[derive(Debug)]
enum Source {
    Animated(MediaFile, ImageFormat),
    Frames(Arc<[MediaFile]>),
    Video(Box<video::Video>),
}

impl Clip {
    /// What errors call it.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The width and the height of each frame.
    pub fn size(&self) -> [u32; 2] {
        self.size
    }

    /// An image of one texel, of the type that its frames have.
    pub fn blank(&self) -> Texture {
        self.blank.clone()
    }

    /// How many frames it has, which is at least one.
    pub fn frames(&self) -> u32 {
        self.pace.frames
    }

    /// Its frames a second, as a numerator and a denominator. If it has a cadence, this is their mean.
    pub fn rate(&self) -> (u32, u32) {
        self.pace.rate
    }

    /// The same as one number.
    pub fn fps(&self) -> f64 {
        f64::from(self.pace.rate.0) / f64::from(self.pace.rate.1)
    }

    /// When each frame begins, if they do not come evenly.
    pub fn cadence(&self) -> Option<&Cadence> {
        self.pace.cadence.as_ref()
    }

    /// The seconds from the start of its first frame to the end of its last.
    pub fn length(&self) -> f64 {
        self.cadence().map_or(f64::from(self.frames()) / self.fps(), Cadence::length)
    }

    /// The number of the frame that is shown at a time. It counts on past the end, and back before the start.
    pub fn frame_at(&self, seconds: f64) -> f64 {
        match self.cadence() {
            Some(cadence) => cadence.frame_at(seconds),
            None => ((seconds + FRAME_SLACK) * self.fps()).floor(),
        }
    }

    /// Its sound, whose time 0 is the start of the first frame.
    pub fn sound(&self) -> Option<&Arc<Sound>> {
        self.sound.as_ref()
    }

    /// The files that it is read from.
    pub fn files(&self) -> &[MediaFile] {
        match &self.source {
            Source::Animated(file, _) => std::slice::from_ref(file),
            Source::Frames(files) => files,
            Source::Video(video) => std::slice::from_ref(&video.file),
        }
    }
}

/// An opaque black texel of the same type as these.
fn blank_like(texels: &Texels) -> Texture {
    let texel = match texels {
        Texels::Alpha8(_) | Texels::Rgba8(_) => Texels::Rgba8(vec![[0, 0, 0, u8::MAX]]),
        Texels::Rgba16(_) => Texels::Rgba16(vec![[0, 0, 0, u16::MAX]]),
        Texels::Rgba32(_) => Texels::Rgba32(vec![[0.0, 0.0, 0.0, 1.0]]),
    };
    Texture::new(1, 1, texel).expect("it fits its size")
}

/// Plays a clip. It is quickest when it is asked for each frame in turn.
pub struct ClipReader {
    clip: Arc<Clip>,
    /// It starts when the first frame is wanted.
    decoding: Option<Decoding>,
    shown: Option<(u32, Arc<Texture>)>,
    /// The frame that was shown before that one. Once nothing else holds it, its memory takes the next.
    spent: Option<Arc<Texture>>,
}

enum Decoding {
    /// Frames that this crate decodes, and the number of the next.
    Own(Ahead<Result<Texture, Error>>, u32),
    Video(Box<video::Decoding>),
}

impl ClipReader {
    /// Makes a reader. Nothing is decoded yet.
    pub fn new(clip: &Arc<Clip>) -> Self {
        Self { clip: clip.clone(), decoding: None, shown: None, spent: None }
    }

    /// The frame of this number, with its top row at v = 1. Asking for it again gives the same allocation.
    ///
    /// # Panics
    /// Unless the clip has such a frame.
    pub fn frame(&mut self, number: u32, stop: Stop) -> Result<Arc<Texture>, Error> {
        assert!(number < self.clip.frames(), "the clip has the frame");
        if let Some((_, frame)) = self.shown.as_ref().filter(|(shown, _)| *shown == number) {
            return Ok(frame.clone());
        }
        // A decoder that has failed is dropped, so that the next call begins afresh.
        let decoding = self.decoding.take();
        let (frame, decoding) = match &self.clip.source {
            Source::Video(video) => {
                let running =
                    if let Some(Decoding::Video(running)) = decoding { Some(running) } else { None };
                let spare = self.spent.take().and_then(Arc::into_inner).map(Texture::into_texels);
                let (frame, running) = video.frame(running, number, spare, stop)?;
                (frame, Decoding::Video(running))
            }
            Source::Animated(file, format) => {
                self.own_frame(decoding, number, u32::MAX, stop, || (animated::decode(file, *format), 0))?
            }
            Source::Frames(files) => self.own_frame(decoding, number, 1, stop, || {
                (frames::decode(files, number, self.clip.size), number)
            })?,
        };
        self.decoding = Some(decoding);
        let frame = Arc::new(frame);
        self.spent = self.shown.replace((number, frame.clone())).map(|(_, frame)| frame);
        Ok(frame)
    }

    /// Carries on if the frame is at most `reach` after the next, and otherwise calls `start` for frames from no later.
    fn own_frame(
        &self,
        decoding: Option<Decoding>,
        number: u32,
        reach: u32,
        stop: Stop,
        start: impl FnOnce() -> (Ahead<Result<Texture, Error>>, u32),
    ) -> Result<(Texture, Decoding), Error> {
        let (frames, mut next) = match decoding {
            Some(Decoding::Own(frames, next)) if next <= number && number - next <= reach => (frames, next),
            _ => start(),
        };
        loop {
            let frame = frames
                .next(stop)?
                .ok_or_else(|| ended_early(&self.clip.name, next, self.clip.frames()))??;
            next += 1;
            if next > number {
                return Ok((frame, Decoding::Own(frames, next)));
            }
        }
    }
}

fn ended_early(name: &str, decoded: u32, frames: u32) -> Error {
    input_error(format!(
        "`{name}` is damaged or cut short: decoding ended after {decoded} of its {frames} frames"
    ))
}
