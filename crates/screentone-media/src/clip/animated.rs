//! Animated GIF, PNG and WebP.

use std::sync::Arc;

use image::codecs::gif::GifDecoder;
use image::codecs::png::PngDecoder;
use image::codecs::webp::WebPDecoder;
use image::{AnimationDecoder, ColorType, Frames, ImageDecoder, ImageFormat, ImageResult};
use screentone_ir::{Texels, Texture};
use screentone_load::Error;

use super::{Clip, Pace, Source, blank_like};
use crate::MediaFile;
use crate::ahead::Ahead;
use crate::image::{limits, refusal, texels, too_large};

/// Browsers show a frame of a GIF or a WebP for a tenth of a second if it asks for no more than a hundredth.
const HURRIED_SECONDS: f64 = 0.01;
const UNHURRIED_SECONDS: f64 = 0.1;

/// What a file in an image's format holds.
pub enum Found {
    Still,
    Clip(Arc<Clip>),
    /// It is an APNG of 16 bits a channel, which is left to ffmpeg.
    TooDeep,
}

enum Opened {
    Frames(Frames<'static>),
    Other(Found),
}

fn frames_of(file: &MediaFile, format: ImageFormat) -> Result<Opened, Error> {
    let reader = file.open()?;
    let open = || -> ImageResult<Opened> {
        Ok(match format {
            ImageFormat::Gif => {
                let mut decoder = GifDecoder::new(reader)?;
                decoder.set_limits(limits())?;
                Opened::Frames(decoder.into_frames())
            }
            ImageFormat::Png => {
                let decoder = PngDecoder::with_limits(reader, limits())?;
                match decoder.color_type() {
                    _ if !decoder.is_apng()? => Opened::Other(Found::Still),
                    ColorType::L8 | ColorType::La8 | ColorType::Rgb8 | ColorType::Rgba8 => {
                        Opened::Frames(decoder.apng()?.into_frames())
                    }
                    _ => Opened::Other(Found::TooDeep),
                }
            }
            ImageFormat::WebP => {
                let mut decoder = WebPDecoder::new(reader)?;
                decoder.set_limits(limits())?;
                if decoder.has_animation() {
                    Opened::Frames(decoder.into_frames())
                } else {
                    Opened::Other(Found::Still)
                }
            }
            _ => Opened::Other(Found::Still),
        })
    };
    open().map_err(|error| refusal(file.name(), error))
}

/// Decodes every frame of an animation, and keeps only their times.
pub fn open(file: &MediaFile, format: ImageFormat) -> Result<Found, Error> {
    let frames = match frames_of(file, format)? {
        Opened::Frames(frames) => frames,
        Opened::Other(found) => return Ok(found),
    };
    let mut size = [0; 2];
    let mut starts = Vec::new();
    let mut end = 0.0;
    let mut length = 0.0;
    for frame in frames {
        let frame = frame.map_err(|error| refusal(file.name(), error))?;
        let (milliseconds, denominator) = frame.delay().numer_denom_ms();
        length = f64::from(milliseconds) / f64::from(denominator) / 1000.0;
        if length < 0.001 || (length <= HURRIED_SECONDS && format != ImageFormat::Png) {
            length = UNHURRIED_SECONDS;
        }
        size = frame.buffer().dimensions().into();
        starts.push(end);
        end += length;
    }
    if starts.len() < 2 {
        return Ok(Found::Still);
    }
    let tick = if format == ImageFormat::Gif { 0.01 } else { 0.001 };
    Ok(Found::Clip(Arc::new(Clip {
        name: file.name().to_owned(),
        size,
        blank: blank_like(&Texels::Rgba8(Vec::new())),
        pace: Pace::new(starts, Some(length), tick, &[]),
        sound: None,
        source: Source::Animated(file.clone(), format),
    })))
}

/// Decodes from the first frame, since each is drawn over those before it.
pub fn decode(file: &MediaFile, format: ImageFormat) -> Ahead<Result<Texture, Error>> {
    let file = file.clone();
    Ahead::new(move |sender| {
        let texture = |frame: ImageResult<image::Frame>| {
            let image = frame.map_err(|error| refusal(file.name(), error))?.into_buffer();
            Texture::new(image.width(), image.height(), texels(image.into()))
                .ok_or_else(|| too_large(file.name()))
        };
        // Sending fails only when no more frames are wanted.
        let _ = match frames_of(&file, format) {
            Ok(Opened::Frames(frames)) => frames.map(texture).try_for_each(|frame| sender.send(frame)),
            Ok(Opened::Other(_)) => Ok(()),
            Err(error) => sender.send(Err(error)),
        };
    })
}
