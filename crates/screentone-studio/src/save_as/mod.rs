//! Saving a shader under a new name, or the tabs of an export as a folder of files.

mod copy;
mod name;

use serde::{Deserialize, Serialize};

use crate::compile::Text;
use crate::document::{Id, apparent_language};
use crate::error::{Error, Result};
use crate::folder::{self, Folder, Saved, digest};
use crate::{drafts, kept, shadertoy, store};

#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(rename = "SaveAsRequest"))]
pub struct Request {
    #[serde(flatten)]
    text: Text,
    /// The new name, as the user typed it. For an export it names a folder.
    name: String,
    /// The files that the user has agreed to overwrite.
    agreed: Vec<Taken>,
}

/// A file that holds something else than it would be given.
#[derive(Deserialize, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Taken {
    name: String,
    revision: String,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(rename = "SaveAsOutcome"))]
#[serde(rename_all = "camelCase")]
pub enum Outcome {
    /// Nothing is written until the user agrees to all of these.
    Taken(Vec<Taken>),
    Saved(SavedAs),
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct SavedAs {
    /// The id of the file that draws the picture.
    id: String,
    /// The ids of the texts whose edits are now in the new files.
    moved: Vec<String>,
}

pub fn save(folder: &Folder, Request { text, name, agreed }: Request) -> Result<Outcome> {
    let target = match &text.id {
        Id::Tab(_) => name::of_file_in(folder, &name, shadertoy::MAIN_FILE)?,
        id => name::of_shader(folder, &name, apparent_language(&text.source).unwrap_or(id.language()))?,
    };
    let copy::Plan { files, moved } = copy::plan(folder, &text, &target)?;

    let mut olds = Vec::new();
    let mut taken = Vec::new();
    for (name, new) in &files {
        let old = folder::read_bytes(&folder.resolve(name)?, name, store::MAX_BYTES)?;
        if let Some(old) = old.as_ref().filter(|old| !is_same(old, new)) {
            taken.push(Taken { name: name.clone(), revision: digest(old) });
        }
        olds.push(old);
    }
    if taken.iter().any(|file| !agreed.contains(file)) {
        return Ok(Outcome::Taken(taken));
    }
    for ((name, new), old) in files.iter().zip(olds) {
        make_way(folder, name, new, old.as_deref())?;
        if *name == target {
            // As in any save, it keeps the line ends of the file that it replaces.
            let (is_written, _) =
                folder.save(name, &String::from_utf8_lossy(new), old.map(digest).as_deref())?;
            if !is_written {
                return Err(Error::new(format!("`{name}` changed as it was being saved; try again.")));
            }
        } else if !old.is_some_and(|old| is_same(&old, new)) {
            folder::replace(&folder.resolve(name)?, new)?;
        }
    }
    Ok(Outcome::Saved(SavedAs { id: Id::File(target).to_string(), moved }))
}

/// Texts that differ only in their line ends are the same to the editor.
fn is_same(old: &[u8], new: &[u8]) -> bool {
    match (str::from_utf8(old), str::from_utf8(new)) {
        (Ok(old), Ok(new)) => Saved::text_of(old) == Saved::text_of(new),
        _ => old == new,
    }
}

/// Sets aside a shader that is about to be overwritten, and its draft.
fn make_way(folder: &Folder, name: &str, new: &[u8], old: Option<&[u8]>) -> Result<()> {
    if !folder::is_source(name) {
        return Ok(());
    }
    let id = Id::File(name.to_owned());
    drafts::displace(folder, &id, &Saved::text_of(&String::from_utf8_lossy(new)))?;
    if let Some(old) = old.filter(|old| !is_same(old, new)) {
        kept::set_aside_saved(folder, &id, Saved::of(Some(&String::from_utf8_lossy(old))))?;
    }
    Ok(())
}
