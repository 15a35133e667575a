//! The clips and songs that the user has dropped. Each is one file in the store, which is never whole in memory, and
//! which every shader that has been given it shares.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use screentone::{Cancel, Media, Preview, PreviewImage};
use serde::{Deserialize, Serialize};

use crate::error::{Error, Result};
use crate::folder::Folder;
use crate::kept::Key;
use crate::store;

pub const MAX_BYTES: u64 = 8 << 30;
/// Each decoder may hold an ffmpeg, so only those that were used last stay open.
const MAX_DECODERS: usize = 6;

/// What a clip or a song is like.
#[derive(Clone, Deserialize, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct Footage {
    /// How many seconds it lasts.
    length: f64,
    /// A song has no frames.
    frames: Option<Frames>,
    has_sound: bool,
}

#[derive(Clone, Deserialize, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
struct Frames {
    size: [u32; 2],
    fps: f64,
}

/// Reads what a file is like. It gives `None` for a picture, and an error that calls the file `name` for anything else.
pub fn describe(folder: &Folder, name: &str, path: &Path) -> Result<Option<Footage>> {
    let media = folder.loader().media_named(name, path)?;
    let Some(length) = media.length() else { return Ok(None) };
    // A file that cannot even start is refused now, while the channel still has what it had.
    Preview::showing(&media)?.image(0.0, &Cancel::new())?;
    let frames = media.size_and_rate().map(|(size, fps)| Frames { size, fps });
    Ok(Some(Footage { length, frames, has_sound: media.has_sound() }))
}

/// Where the copy is. The user may have removed the file, or replaced it in another browser tab.
pub fn path(folder: &Folder, key: &Key) -> Result<PathBuf> {
    let path = store::path(folder, &key.footage_file())?;
    if !path.is_file() {
        return Err(Error::new("A dropped clip or song is no longer in `.screentone`. Drop it again first."));
    }
    Ok(path)
}

pub fn open(folder: &Folder, name: &str, key: &Key) -> Result<Media> {
    Ok(folder.loader().media_named(name, &path(folder, key)?)?)
}

/// A sampler of the page's that reads a clip or a song.
#[derive(Clone, Deserialize, PartialEq)]
pub struct Reader {
    key: Key,
    name: String,
    /// Two channels may be at different places in one file, so each has its own decoder.
    channel: String,
    /// If the sampler listens, this is the name of its layout.
    layout: Option<String>,
    width: Option<u32>,
}

/// The open decoders, the latest first. One that is asked for the next frame does not have to seek.
#[derive(Default)]
pub struct Decoders(Mutex<VecDeque<(Reader, Arc<Mutex<Preview>>)>>);

impl Decoders {
    fn get(&self, folder: &Folder, reader: Reader) -> Result<Arc<Mutex<Preview>>> {
        let list = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let known = list().iter().find(|(other, _)| *other == reader).map(|(_, preview)| preview.clone());
        let preview = match known {
            Some(preview) => preview,
            None => Arc::new(Mutex::new(reader.open(folder)?)),
        };
        let mut list = list();
        list.retain(|(other, _)| *other != reader);
        list.push_front((reader, preview.clone()));
        list.truncate(MAX_DECODERS);
        Ok(preview)
    }

    /// The place of the image at a time, and the image itself unless that place is `known` to the page.
    pub fn image(
        &self,
        folder: &Folder,
        reader: Reader,
        seconds: f64,
        known: Option<f64>,
        cancel: &Cancel,
    ) -> Result<(f64, Option<PreviewImage>)> {
        if !seconds.is_finite() {
            return Err(Error::new(format!("a clip has no frame at {seconds} s")));
        }
        let preview = self.get(folder, reader)?;
        let mut preview = preview.lock().unwrap_or_else(PoisonError::into_inner);
        let place = preview.place(seconds);
        if known == Some(place) {
            return Ok((place, None));
        }
        Ok((place, Some(preview.image(seconds, cancel)?)))
    }

    /// Closes those whose files are gone, so that their space is freed.
    pub fn close_removed(&self, folder: &Folder) {
        let mut list = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        list.retain(|(reader, _)| path(folder, &reader.key).is_ok());
    }
}

impl Reader {
    fn open(&self, folder: &Folder) -> Result<Preview> {
        let media = open(folder, &self.name, &self.key)?;
        let preview = match &self.layout {
            Some(layout) => Preview::listening(&media, layout, self.width.unwrap_or_default())?,
            None => Preview::showing(&media)?,
        };
        Ok(preview)
    }
}
