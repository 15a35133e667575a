//! What is kept for a document besides its draft: the values that the user has set, the images, clips and songs
//! dropped on it, the text of its last picture, and the texts that lost a conflict.
//!
//! Each request changes only what it names, so two browser tabs do not undo each other's work.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::{SystemTime, UNIX_EPOCH};

use serde::{Deserialize, Serialize};

use crate::compile::Source;
use crate::document::Id;
use crate::drafts::Draft;
use crate::error::{Error, Result};
use crate::folder::{Folder, Saved, digest};
use crate::footage::{self, Footage};
use crate::picture::{Filter, Wrap};
use crate::store;

const VERSION: u32 = 1;
const PREFIX: &str = "kept-";
/// Only its name tells that a file is a TGA, so the copy that a command reads keeps this ending.
const TGA: &str = ".tga";

/// What is stored for a document. Released versions of this format must stay readable. Its images and its texts that
/// are set aside are plain files beside it.
#[derive(Default, Deserialize, Serialize)]
struct Record {
    version: u32,
    document: String,
    /// The values are listed by the name of their control.
    values: BTreeMap<String, Chosen>,
    /// The images are listed by the name of their channel.
    images: BTreeMap<String, Keyed<Image>>,
    accepted: Option<Accepted>,
    asides: Vec<Keyed<Label>>,
}

/// What is known of a file in the store.
#[derive(Deserialize, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Keyed<T> {
    pub key: Key,
    #[serde(flatten)]
    pub facts: T,
}

/// The part of a file's name that comes from a digest. A record may have come with a stranger's folder, so it can
/// name no other file.
#[derive(Clone, Deserialize, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(try_from = "String")]
pub struct Key(String);

/// A value that the user has set.
#[derive(Deserialize, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct Chosen {
    /// The type that the control had. The value is not used once the control has another.
    pub r#type: String,
    pub numbers: Vec<f64>,
    /// Whether it is only where playing has left a material's `phase`.
    pub is_played: bool,
    /// What a text directive says. Its type is `text`, and it has no numbers.
    #[cfg_attr(test, ts(optional))]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub text: Option<String>,
}

/// An image, a clip or a song that the user has dropped on a channel, and how it is sampled.
#[derive(Deserialize, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(rename = "DroppedImage"))]
pub struct Image {
    /// The name of the file that was dropped.
    pub name: String,
    pub filter: Filter,
    pub wrap: Wrap,
    /// An image has none.
    #[cfg_attr(test, ts(optional))]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub footage: Option<Footage>,
}

/// The texts of the last picture. They are kept only while they are not what is saved.
#[derive(Deserialize, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Accepted {
    #[serde(flatten)]
    main: Source,
    others: Vec<Source>,
    /// The ids of the tabs that were open, whose drafts belong to the shader.
    tabs: Vec<String>,
}

/// Where a text was before it was set aside.
#[derive(Clone, Copy, Deserialize, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub enum Origin {
    Editor,
    Disk,
    OtherTab,
}

#[derive(Deserialize, Serialize)]
struct Label {
    origin: Origin,
    /// The revision that the text was edited from.
    base: Option<String>,
    /// When it was set aside, in milliseconds since 1970.
    time: Option<u64>,
}

/// A text that is set aside, as the page is told of it.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Aside {
    key: Key,
    /// The file that holds it, within the opened folder.
    file: String,
    origin: Origin,
    #[cfg_attr(test, ts(optional))]
    #[serde(skip_serializing_if = "Option::is_none")]
    time: Option<u64>,
    #[serde(flatten)]
    draft: Draft,
}

/// A record, as the page is told of it.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Kept {
    pub values: Vec<(String, Chosen)>,
    pub images: Vec<(String, Keyed<Image>)>,
    accepted: Option<Accepted>,
    asides: Vec<Aside>,
}

impl TryFrom<String> for Key {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        if !text.strip_suffix(TGA).unwrap_or(&text).bytes().all(|byte| byte.is_ascii_hexdigit()) {
            return Err(format!("`{text}` is not a digest"));
        }
        Ok(Self(text))
    }
}

impl Key {
    /// No two owners share a file, so that each can remove its own.
    fn new(owner: &str, bytes: &[u8]) -> Self {
        Self(format!("{:.12}", digest(digest(bytes) + owner)))
    }

    fn image_file(&self) -> String {
        format!("image-{}", self.0)
    }

    /// A clip or a song is named by its content alone, so that Save as need not copy it.
    pub fn footage_file(&self) -> String {
        format!("footage-{}", self.0)
    }

    fn aside_file(&self) -> String {
        format!("set-aside-{}.txt", self.0)
    }
}

fn name_of(id: &Id) -> String {
    format!("{PREFIX}{}.json", digest(id.to_string()))
}

fn read_record(folder: &Folder, id: &Id) -> Result<Record> {
    let record = store::read_json(folder, &name_of(id), VERSION)?;
    Ok(record.unwrap_or_else(|| Record { version: VERSION, document: id.to_string(), ..Record::default() }))
}

/// Changes a record. One that is left with nothing in it is removed, so that the store goes once it is empty.
fn update<T>(folder: &Folder, id: &Id, change: impl FnOnce(&mut Record) -> T) -> Result<T> {
    let mut record = read_record(folder, id)?;
    let outcome = change(&mut record);
    let Record { values, images, accepted, asides, .. } = &record;
    if values.is_empty() && images.is_empty() && accepted.is_none() && asides.is_empty() {
        store::remove(folder, &name_of(id))?;
    } else {
        store::write_json(folder, &name_of(id), &record)?;
    }
    Ok(outcome)
}

pub fn read(folder: &Folder, id: &Id) -> Result<Kept> {
    let record = read_record(folder, id)?;
    let mut asides = Vec::new();
    for Keyed { key, facts: Label { origin, base, time } } in record.asides {
        // The user may have removed the file.
        let Some(bytes) = store::read(folder, &key.aside_file())? else { continue };
        let draft = Draft { source: Saved::text_of(&String::from_utf8_lossy(&bytes)), base };
        asides.push(Aside { file: store::shown(&key.aside_file()), key, origin, time, draft });
    }
    Ok(Kept {
        values: record.values.into_iter().collect(),
        images: record.images.into_iter().collect(),
        accepted: record.accepted,
        asides,
    })
}

/// Sets the values that are named, and leaves the others. `None` gives a control back to its default.
pub fn set_values(folder: &Folder, id: &Id, values: Vec<(String, Option<Chosen>)>) -> Result<()> {
    update(folder, id, |record| {
        for (name, chosen) in values {
            match chosen {
                Some(chosen) => record.values.insert(name, chosen),
                None => record.values.remove(&name),
            };
        }
    })
}

pub fn set_accepted(folder: &Folder, id: &Id, accepted: Option<Accepted>) -> Result<()> {
    update(folder, id, |record| record.accepted = accepted)
}

pub fn set_image(folder: &Folder, id: &Id, channel: String, image: Image, bytes: &[u8]) -> Result<Key> {
    let mut key = Key::new(&format!("{channel} {id}"), bytes);
    if image.name.to_lowercase().ends_with(TGA) {
        key.0 += TGA;
    }
    store::write(folder, &key.image_file(), bytes)?;
    replace_image(folder, id, channel, Keyed { key: key.clone(), facts: image })?;
    Ok(key)
}

/// Gives a channel a clip or a song that is in the store already.
pub fn set_footage(folder: &Folder, id: &Id, channel: String, dropped: Keyed<Image>) -> Result<()> {
    footage::path(folder, &dropped.key)?;
    replace_image(folder, id, channel, dropped)
}

fn replace_image(folder: &Folder, id: &Id, channel: String, new: Keyed<Image>) -> Result<()> {
    let key = new.key.clone();
    let old = update(folder, id, |record| record.images.insert(channel, new))?;
    release(folder, old.filter(|old| old.key != key))
}

pub fn remove_image(folder: &Folder, id: &Id, channel: &str) -> Result<()> {
    release(folder, update(folder, id, |record| record.images.remove(channel))?)
}

/// Removes the file of what a channel had.
fn release(folder: &Folder, old: Option<Keyed<Image>>) -> Result<()> {
    match old {
        Some(Keyed { key, facts }) if facts.footage.is_some() => release_footage(folder, &key),
        Some(Keyed { key, .. }) => store::remove(folder, &key.image_file()),
        None => Ok(()),
    }
}

/// Removes a clip or a song unless some shader has it. A record that cannot be read may have it.
pub fn release_footage(folder: &Folder, key: &Key) -> Result<()> {
    let may_have_it = |name: &String| match store::read_json::<Record>(folder, name, VERSION) {
        Ok(record) => record.is_some_and(|record| record.images.values().any(|image| image.key == *key)),
        Err(_) => true,
    };
    if store::names(folder).iter().filter(|name| name.starts_with(PREFIX)).any(may_have_it) {
        return Ok(());
    }
    store::remove(folder, &key.footage_file())
}

/// The bytes of a dropped image. There are none if the user has removed the file.
pub fn image(folder: &Folder, key: &Key) -> Result<Vec<u8>> {
    Ok(store::read(folder, &key.image_file())?.unwrap_or_default())
}

/// Where a command can read an image. The user may have removed the file, or replaced it in another browser tab.
pub fn image_path(folder: &Folder, key: &Key) -> Result<PathBuf> {
    let path = store::path(folder, &key.image_file())?;
    if !path.is_file() {
        return Err(Error::new("A dropped image is no longer in `.screentone`. Drop it again first."));
    }
    Ok(path)
}

pub fn set_aside(folder: &Folder, id: &Id, draft: Draft, origin: Origin) -> Result<Aside> {
    let now = SystemTime::now().duration_since(UNIX_EPOCH).ok();
    set_aside_at(folder, id, draft, origin, now.map(|since| since.as_millis() as u64))
}

/// As [`set_aside`], with a given time, so that a text which was discarded comes back with the time that it had.
pub fn set_aside_at(
    folder: &Folder,
    id: &Id,
    draft: Draft,
    origin: Origin,
    time: Option<u64>,
) -> Result<Aside> {
    let key = Key::new(&id.to_string(), draft.source.as_bytes());
    store::write(folder, &key.aside_file(), draft.source.as_bytes())?;
    update(folder, id, |record| {
        record.asides.retain(|aside| aside.key != key);
        record
            .asides
            .push(Keyed { key: key.clone(), facts: Label { origin, base: draft.base.clone(), time } });
    })?;
    Ok(Aside { file: store::shown(&key.aside_file()), key, origin, time, draft })
}

/// Sets aside what a file holds, before another text is written over it.
pub fn set_aside_saved(folder: &Folder, id: &Id, saved: Saved) -> Result<Aside> {
    set_aside(folder, id, Draft { source: saved.source, base: saved.revision }, Origin::Disk)
}

pub fn discard_aside(folder: &Folder, id: &Id, key: &Key) -> Result<()> {
    update(folder, id, |record| record.asides.retain(|aside| aside.key != *key))?;
    store::remove(folder, &key.aside_file())
}
