//! Decodes images, clips and sound, and analyses sound.
//!
//! This crate is internal to Screentone and may change in any release; use the `screentone` crate.
//!
//! A [`Clip`] or a [`Sound`] only describes a file, and can be shared. A [`ClipReader`] or a [`SoundReader`] plays one,
//! and holds a few frames or samples at a time. What a reader gives for a place never depends on what it read before.
//! GIF, APNG, WebP, numbered frames and WAV are decoded here, and anything else by ffmpeg as a child process.

#![forbid(unsafe_code)]

mod ahead;
mod clip;
pub mod container;
mod ffmpeg;
mod file;
pub mod image;
mod open;
mod pattern;
mod sound;

pub use clip::{Clip, ClipReader};
pub use ffmpeg::Ffmpeg;
pub use file::MediaFile;
pub use open::{Medium, Options, is_clip_or_sound, list_folder, open, read};
pub use pattern::Pattern;
pub use sound::{Analyser, Sound, SoundReader, Track};

/// A function that is polled during any wait, and says whether to give up with the code `CANCELLED`.
pub type Stop<'a> = &'a (dyn Fn() -> bool + Sync);

fn input_error(message: String) -> screentone_load::Error {
    screentone_load::Error::new(screentone_load::ErrorKind::Input, message)
}
