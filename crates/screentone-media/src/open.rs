//! Telling what a file holds, by its content.

use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use screentone_load::Error;

use crate::clip::{animated, frames, video};
use crate::ffmpeg::Probe;
use crate::{Clip, Ffmpeg, MediaFile, Pattern, Sound, image, input_error};

/// The endings of the files that are taken from a folder.
const SHOWN_ENDINGS: [&str; 28] = [
    "png", "apng", "jpg", "jpeg", "jfif", "webp", "gif", "tif", "tiff", "tga", "bmp", "hdr", "exr", "heic",
    "heif", "avif", "mp4", "m4v", "mov", "mkv", "webm", "avi", "mts", "m2ts", "mpg", "ogv", "wmv", "3gp",
];

/// How files are opened.
#[derive(Clone, Debug)]
pub struct Options {
    /// What decodes the kinds of file that this crate does not.
    pub ffmpeg: Ffmpeg,
    /// The frames a second of numbered frames, as a numerator and a denominator.
    pub frame_rate: (u32, u32),
}

impl Default for Options {
    fn default() -> Self {
        Self { ffmpeg: Ffmpeg::new("ffmpeg"), frame_rate: (30, 1) }
    }
}

/// What a file holds.
#[derive(Clone, Debug)]
#[allow(missing_docs)]
pub enum Medium {
    /// It is not decoded yet, since a slide show may have thousands.
    Picture(MediaFile),
    Clip(Arc<Clip>),
    Sound(Arc<Sound>),
}

/// Opens a file, which errors call `name`. If there is none, the path may be a pattern such as `in/%04d.png`.
pub fn open(name: &str, path: &Path, options: &Options) -> Result<Medium, Error> {
    let metadata = match (path.metadata(), Pattern::parse(path, false)) {
        (Ok(metadata), _) => metadata,
        (Err(_), Some(pattern)) => return Ok(Medium::Clip(Arc::new(frames::open(name, &pattern, options)?))),
        (Err(error), None) => return Err(Error::reading(name, error)),
    };
    if metadata.is_dir() {
        return Err(input_error(format!("`{name}` is a folder, and not a picture, a clip or a sound")));
    }
    if metadata.is_file() {
        return recognise(MediaFile::new(name, path)?, options);
    }
    read(name, std::fs::File::open(path).map_err(|error| Error::reading(name, error))?, options)
}

/// Opens what a stream holds, which errors call `name`.
pub fn read(name: &str, mut stream: impl Read, options: &Options) -> Result<Medium, Error> {
    let start = image::signature(name, &mut stream)?;
    // No medium starts with so many zeros, and a device that gives them never ends.
    if start.iter().all(|&byte| byte == 0) {
        return Err(unknown(name, &start));
    }
    recognise(MediaFile::copy_of(name, start.chain(stream))?, options)
}

fn recognise(file: MediaFile, options: &Options) -> Result<Medium, Error> {
    let start = image::signature(file.name(), file.open()?)?;
    if let Some(format) = image::format_of(file.name(), &start) {
        match animated::open(&file, format)? {
            animated::Found::Still => return Ok(Medium::Picture(file)),
            animated::Found::Clip(clip) => return Ok(Medium::Clip(clip)),
            animated::Found::TooDeep => {}
        }
    }
    if let Some(sound) = Sound::of_wav(&file)? {
        return Ok(Medium::Sound(Arc::new(sound)));
    }
    if is_text(&start) {
        return Err(unknown(file.name(), &start));
    }
    if let Some(b"heic" | b"heix" | b"mif1" | b"avif") = start.get(8..12) {
        let message = format!("`{}` is a HEIC or AVIF image; save it as a JPEG or a PNG", file.name());
        return Err(input_error(message));
    }
    let probe = Probe::new(&file, &options.ffmpeg)?.ok_or_else(|| unknown(file.name(), &start))?;
    if let Some(stream) = probe.picture() {
        return Ok(Medium::Clip(Arc::new(video::open(file, &probe, stream, &options.ffmpeg)?)));
    }
    let sound = Sound::of_song(&file, &probe, &options.ffmpeg)?;
    Ok(Medium::Sound(Arc::new(sound.ok_or_else(|| unknown(file.name(), &start))?)))
}

/// Whether a file that starts with these bytes is one of the commonest kinds of clip or sound.
pub fn is_clip_or_sound(start: &[u8]) -> bool {
    let signatures: [&[u8]; 6] = [b"\x1a\x45\xdf\xa3", b"RIFF", b"OggS\0", b"fLaC", b"ID3\x03", b"ID3\x04"];
    let has_signature = signatures.iter().any(|signature| start.starts_with(signature));
    (has_signature || start.get(4..8) == Some(b"ftyp")) && !is_text(start)
}

/// Text is never shown to ffmpeg. Every playlist and script is text, and only the header of a Y4M clip looks like it.
fn is_text(start: &[u8]) -> bool {
    let start = start.strip_prefix("\u{feff}".as_bytes()).unwrap_or(start);
    let is_plain = |byte: &u8| byte.is_ascii_graphic() || byte.is_ascii_whitespace();
    start.iter().all(is_plain) && !start.starts_with(b"YUV4MPEG2")
}

fn unknown(name: &str, start: &[u8]) -> Error {
    let text = String::from_utf8_lossy(start).to_lowercase();
    input_error(if start.is_empty() {
        format!("`{name}` is empty")
    } else if ["#extm3u", "ffconcat", "[playlist]", "<mpd"].iter().any(|word| text.contains(word)) {
        format!("`{name}` is a playlist, which is never followed; name the clips themselves")
    } else {
        format!("`{name}` is not a PNG, JPEG, WebP, GIF, TIFF, TGA, BMP, HDR or EXR image, a clip or a sound")
    })
}

/// The pictures and clips in a folder, in the order that a person would sort their names.
pub fn list_folder(folder: &Path) -> Result<Vec<PathBuf>, Error> {
    let name = folder.to_string_lossy();
    let mut paths = Vec::new();
    for entry in folder.read_dir().map_err(|error| Error::reading(&name, error))? {
        let entry = entry.map_err(|error| Error::reading(&name, error))?;
        let file_name = entry.file_name().to_string_lossy().to_lowercase();
        let is_shown = SHOWN_ENDINGS.contains(&screentone_load::text::ending(&file_name).as_str());
        // Hidden files include those in which macOS keeps a photo's attributes, under the photo's own ending.
        if is_shown && !file_name.starts_with('.') && entry.path().is_file() {
            paths.push((file_name, entry.path()));
        }
    }
    if paths.is_empty() {
        return Err(input_error(format!("the folder `{name}` holds no picture or clip")));
    }
    paths.sort_by(|one, other| alphanumeric_sort::compare_str(&one.0, &other.0).then(one.1.cmp(&other.1)));
    Ok(paths.into_iter().map(|(_, path)| path).collect())
}
