//! Kinds of file, their options, and what each can hold.

use std::fmt;
use std::path::{Path, PathBuf};

use screentone_cpu::Pixel;
use screentone_encode::{Container, Effort};

use crate::{Animation, Error, ErrorKind, Inputs};

/// The credit that a program's documentation owes for the JPEG encoder.
pub const JPEG_NOTICE: &str = "This software is based in part on the work of the Independent JPEG Group.\n";

/// The most pixels in a frame at the highest level of both H.264 and VP9.
const MAX_VIDEO_PIXELS: u64 = 35_651_584;
/// The format has room for 65,535, but libjpeg, which most programs read it with, stops here.
const MAX_JPEG_SIDE: u32 = 65_500;
/// Browsers slow down a GIF whose frames are shorter than 0.02 s.
const MAX_GIF_FPS: u32 = 50;
/// A page with no more pixels than this on a side was surely meant in inches.
const MAX_LIKELY_INCHES: u32 = 24;

/// A kind of file. It displays as its usual name, such as `WebP`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// 8, 16 or 1 bits a channel.
    Png,
    /// Four bytes a pixel, top row first, with no header. An animation's frames follow one another.
    Rgba,
    /// Lossy and opaque.
    Jpeg,
    /// Lossless. The whole picture is held in memory.
    Webp,
    /// OpenEXR: linear light in 32 or 16-bit floats, multiplied by any alpha.
    Exr,
    /// An animation that repeats, in one palette of 255 colours.
    Gif,
    /// An animated PNG that repeats.
    Apng,
    /// H.264 video, through ffmpeg.
    Mp4,
    /// VP9 video, through ffmpeg.
    Webm,
    /// ProRes video, through ffmpeg: 422 HQ, or 4444 with alpha.
    Mov,
    /// The sound of an animation, and none of its pictures.
    Wav,
    /// 8, 16 or 1 bits a channel. It is CMYK if the shader has an output named `cmyk`, and grey if every pixel is.
    Tiff,
    /// One page at its true size, with 8 or 1 bits a channel. It has the channels that a TIFF would.
    Pdf,
}

/// What a format is called, and what it can hold.
struct Facts {
    name: &'static str,
    endings: &'static [&'static str],
    max_side: u32,
    /// The first is the default.
    depths: &'static [u32],
    /// Which of [`Output`]'s options it uses.
    uses: &'static [&'static str],
}

impl Format {
    /// Every format.
    pub fn all() -> impl Iterator<Item = Self> {
        use Format::*;
        [Png, Jpeg, Webp, Exr, Tiff, Pdf, Gif, Apng, Mp4, Webm, Mov, Wav, Rgba].into_iter()
    }

    /// The format of files with this ending, in any letter case and without its dot.
    pub fn of_ending(ending: &str) -> Option<Self> {
        Self::all()
            .find(|format| format.facts().endings.iter().any(|known| known.eq_ignore_ascii_case(ending)))
    }

    /// The format that a file's ending names. A file with no ending is a PNG.
    pub fn of_path(path: impl AsRef<Path>) -> Result<Self, Error> {
        let Some(ending) = path.as_ref().extension().map(|ending| ending.to_string_lossy()) else {
            return Ok(Self::Png);
        };
        Self::of_ending(&ending).ok_or_else(|| {
            let endings: Vec<_> = Self::all().map(|format| format!(".{}", format.ending())).collect();
            Error::new(
                ErrorKind::Input,
                format!("cannot write a `.{ending}` file; the endings are {}", endings.join(", ")),
            )
        })
    }

    /// The usual ending of its files, without the dot.
    pub fn ending(self) -> &'static str {
        self.facts().endings[0]
    }

    /// Whether one file can hold many frames.
    pub fn holds_animation(self) -> bool {
        matches!(self, Self::Rgba | Self::Gif | Self::Apng | Self::Mp4 | Self::Webm | Self::Mov | Self::Wav)
    }

    /// Whether it can hold sound.
    pub fn holds_sound(self) -> bool {
        self == Self::Wav || self.container().is_some()
    }

    /// Whether it always has a size on paper, and can hold inks.
    pub(crate) fn is_for_print(self) -> bool {
        matches!(self, Self::Tiff | Self::Pdf)
    }

    /// What ffmpeg writes for it, if it is a video.
    pub(crate) fn container(self) -> Option<Container> {
        match self {
            Self::Mp4 => Some(Container::Mp4),
            Self::Webm => Some(Container::Webm),
            Self::Mov => Some(Container::Mov),
            _ => None,
        }
    }

    fn facts(self) -> Facts {
        let any = Inputs::MAX_SIDE;
        let (name, endings, max_side, depths, uses): (_, &[_], _, &[_], &[_]) = match self {
            Self::Png => ("PNG", &["png"], any, &[8, 16, 1], &["dpi", "compression"]),
            Self::Apng => ("APNG", &["apng"], any, &[8, 16, 1], &["dpi", "compression"]),
            Self::Rgba => ("raw RGBA", &["rgba"], any, &[8], &[]),
            Self::Jpeg => ("JPEG", &["jpg", "jpeg"], MAX_JPEG_SIDE, &[8], &["dpi", "quality"]),
            Self::Webp => ("WebP", &["webp"], 16_383, &[8], &["dpi"]),
            Self::Exr => ("EXR", &["exr"], any, &[32, 16], &["dpi", "compression"]),
            Self::Tiff => ("TIFF", &["tif", "tiff"], any, &[8, 16, 1], &["dpi", "compression"]),
            Self::Pdf => ("PDF", &["pdf"], any, &[8, 1], &["dpi", "compression"]),
            Self::Gif => ("GIF", &["gif"], 65_535, &[8], &[]),
            Self::Mp4 => ("MP4", &["mp4"], 16_384, &[8], &["compression", "quality"]),
            Self::Webm => ("WebM", &["webm"], 16_384, &[8], &["compression", "quality"]),
            // It is drawn with 16 bits, of which ProRes keeps ten.
            Self::Mov => ("MOV", &["mov"], 16_384, &[16], &[]),
            Self::Wav => ("WAV", &["wav"], any, &[16, 32], &[]),
        };
        Facts { name, endings, max_side, depths, uses }
    }
}

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.facts().name)
    }
}

/// How hard to work for a small file. For all but video the pixels are the same with each.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Compression {
    /// None, or for video the least.
    None,
    /// The default.
    Fast,
    /// Smaller, and a few times slower.
    Balanced,
    /// The smallest, and slow.
    Best,
}

/// A format and its options. A [`Format`] alone stands for its defaults.
#[derive(Clone, Debug)]
#[must_use]
pub struct Output {
    pub(crate) format: Format,
    depth: Option<u32>,
    pub(crate) is_grey: bool,
    pub(crate) dither: bool,
    pub(crate) dpi: Option<f64>,
    compression: Option<Compression>,
    pub(crate) quality: Option<u8>,
    pub(crate) ffmpeg: PathBuf,
    #[cfg_attr(not(feature = "glsl"), expect(dead_code, reason = "only GLSL has sound"))]
    pub(crate) is_muted: bool,
}

impl From<Format> for Output {
    fn from(format: Format) -> Self {
        Self {
            format,
            depth: None,
            is_grey: false,
            dither: false,
            dpi: None,
            compression: None,
            quality: None,
            ffmpeg: "ffmpeg".into(),
            is_muted: false,
        }
    }
}

impl Output {
    /// Sets the bits a channel: 8 by default, 16 or 1 for PNG, APNG and TIFF, 8 by default or 1 for PDF, 32 by default
    /// or 16 for EXR, and 16 by default or 32 for WAV. One bit is black and white, unless the file is CMYK.
    pub fn depth(self, bits: u32) -> Self {
        Self { depth: Some(bits), ..self }
    }

    /// Whether a PNG, an APNG, a TIFF or a PDF stores the picture's luma as one channel of grey.
    pub fn grey(self, grey: bool) -> Self {
        Self { is_grey: grey, ..self }
    }

    /// Whether to hide the steps between the levels of 8 bits or of 1, or between a GIF's colours, in a fine, still pattern.
    pub fn dither(self, dither: bool) -> Self {
        Self { dither, ..self }
    }

    /// Records how many of its pixels make an inch in print, from 1 to 65,535. The picture is drawn as after
    /// [`Inputs::set_dpi`].
    pub fn dpi(self, dpi: f64) -> Self {
        Self { dpi: Some(dpi), ..self }
    }

    /// Sets how hard to work for a small PNG, APNG, EXR, TIFF, PDF or video.
    pub fn compression(self, compression: Compression) -> Self {
        Self { compression: Some(compression), ..self }
    }

    /// Sets the quality, from 1 to 100. The default is 90 for JPEG and 80 for video.
    pub fn quality(self, quality: u8) -> Self {
        Self { quality: Some(quality), ..self }
    }

    /// The program that makes video. The default is `ffmpeg`, found in `PATH`.
    pub fn ffmpeg(self, program: impl Into<PathBuf>) -> Self {
        Self { ffmpeg: program.into(), ..self }
    }

    /// Whether to leave the sound out of a video. By default it has that of its inputs and of the Sound pass.
    pub fn mute(self, mute: bool) -> Self {
        Self { is_muted: mute, ..self }
    }

    pub(crate) fn bits(&self) -> u32 {
        self.depth.unwrap_or(self.format.facts().depths[0])
    }

    pub(crate) fn pixel(&self) -> Pixel {
        match (self.format, self.bits()) {
            (Format::Exr, _) => Pixel::Light,
            (_, 16) => Pixel::Rounded16,
            (_, 1) => Pixel::Rounded8,
            (format, _) if self.dither && format != Format::Gif => Pixel::Dithered8,
            _ => Pixel::Rounded8,
        }
    }

    pub(crate) fn effort(&self) -> Effort {
        match self.compression.unwrap_or(Compression::Fast) {
            Compression::None => Effort::None,
            Compression::Fast => Effort::Fast,
            Compression::Balanced => Effort::Balanced,
            Compression::Best => Effort::Best,
        }
    }

    /// Refuses what the format cannot hold, and gives a notice of what it will change or ignore.
    pub(crate) fn validate(
        &self,
        inputs: &Inputs,
        alpha: bool,
        animation: Option<&Animation>,
    ) -> Result<Vec<String>, Error> {
        let format = self.format;
        let (width, height) = inputs.pixel_size();
        let Facts { max_side, depths, uses, .. } = format.facts();
        let too_large = |limit: String| {
            Err(Error::new(
                ErrorKind::Budget,
                format!("{format} holds at most {limit}, and the picture is {width}x{height}"),
            ))
        };
        if width.max(height) > max_side {
            return too_large(format!("{max_side} pixels a side"));
        }
        let stored = format.container().map(|container| container.stored_size([width, height]));
        if stored.is_some_and(|[width, height]| u64::from(width) * u64::from(height) > MAX_VIDEO_PIXELS) {
            return too_large(format!("{MAX_VIDEO_PIXELS} pixels a frame, as in 8192x4352"));
        }
        let is_fast = |(frames, seconds): (u32, u32)| frames > MAX_GIF_FPS * seconds;
        let message = match (self.quality, animation) {
            _ if !depths.contains(&self.bits()) => {
                let depths: Vec<_> = depths.iter().map(u32::to_string).collect();
                Some(format!("{format} has {} bits a channel, not {}", depths.join(" or "), self.bits()))
            }
            _ if alpha && format == Format::Jpeg => Some("JPEG cannot keep alpha; PNG and WebP can".into()),
            _ if alpha && format == Format::Mp4 => {
                Some("MP4 cannot keep alpha; MOV, WebM and APNG can".into())
            }
            _ if alpha && format == Format::Pdf => Some("PDF cannot keep alpha; TIFF and PNG can".into()),
            _ if alpha && self.bits() == 1 => Some("a picture of 1 bit cannot keep alpha".into()),
            _ if self.is_grey && !depths.contains(&1) => {
                Some(format!("{format} is written only in colour; PNG, TIFF and PDF can be grey"))
            }
            (Some(quality @ (0 | 101..)), _) => {
                Some(format!("the quality must be from 1 to 100, not {quality}"))
            }
            (.., None) if format == Format::Wav => Some("WAV holds sound, which needs a length".into()),
            (.., Some(_)) if !format.holds_animation() => Some(format!(
                "{format} holds one picture; write numbered frames, or GIF, APNG, MP4, WebM or MOV"
            )),
            (.., Some(animation)) if format == Format::Gif && is_fast(animation.timing().rate) => {
                Some(format!(
                    "browsers play a GIF at no more than {MAX_GIF_FPS} frames a second; ask for fewer, or for APNG or video"
                ))
            }
            _ => None,
        };
        if let Some(message) = message {
            return Err(Error::new(ErrorKind::Input, message));
        }

        let given = [
            ("dpi", inputs.timeline.dpi.is_some() && !inputs.depend_on_dpi()),
            ("compression", self.compression.is_some()),
            ("quality", self.quality.is_some()),
        ];
        let idle = given.into_iter().filter(|&(option, is_given)| is_given && !uses.contains(&option));
        let mut notices: Vec<_> =
            idle.map(|(option, _)| format!("the {option} changes nothing in {format}")).collect();
        let is_page_in_pixels = format.is_for_print() && inputs.inches.is_none() && inputs.depend_on_dpi();
        if is_page_in_pixels && width.max(height) <= MAX_LIKELY_INCHES {
            notices
                .push(format!("the page is {width}x{height} pixels; for inches, write `{width}x{height}in`"));
        }
        if self.dither && self.bits() > 8 {
            notices.push(format!("dithering changes nothing at {} bits a channel", self.bits()));
        }
        if let Some([even_width, even_height]) = stored.filter(|&stored| stored != [width, height]) {
            notices.push(format!("video needs even sides, so {width}x{height} is padded to {even_width}x{even_height} by repeating its edge"));
        }
        Ok(notices)
    }
}
