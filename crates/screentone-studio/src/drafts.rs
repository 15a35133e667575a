//! Unsaved text. It is kept in the opened folder, because a browser's storage is lost when the port changes.

use std::{fs, io};

use serde::{Deserialize, Serialize};

use crate::document::Id;
use crate::folder::{self, Folder};
use crate::refusal::{Refusal, Result};

const FOLDER: &str = ".screentone";
const VERSION: u32 = 1;
const MAX_BYTES: usize = 8 << 20;

#[derive(Deserialize, Serialize)]
pub struct Draft {
    source: String,
    /// The revision that it was edited from.
    base: Option<String>,
}

/// What a tab asks for.
#[derive(Deserialize)]
pub struct Change {
    id: Id,
    /// `None` removes it.
    draft: Option<Draft>,
    tab: String,
    /// The text of the draft that the tab found when it opened the document.
    inherited: Option<String>,
}

/// A stored format.
#[derive(Deserialize, Serialize)]
struct Stored {
    version: u32,
    document: String,
    /// The browser tab that wrote it.
    tab: String,
    #[serde(flatten)]
    draft: Draft,
}

fn name_of(id: &Id) -> String {
    format!("{FOLDER}/draft-{}.json", folder::digest(&id.to_string()))
}

/// A draft that cannot be read is an error, so that it is not written over.
fn read_stored(folder: &Folder, name: &str) -> Result<Option<Stored>> {
    let Some(json) = folder::read_text(&folder.resolve(name)?, name, MAX_BYTES)? else { return Ok(None) };
    let refuse = |reason: String| Refusal::new(format!("the draft `{name}` {reason}; move it away to go on"));
    match serde_json::from_str(&json).map_err(|error| refuse(format!("is damaged ({error})")))? {
        stored @ Stored { version: VERSION, .. } => Ok(Some(stored)),
        Stored { version, .. } => {
            Err(refuse(format!("is of version {version}, and this release reads {VERSION}")))
        }
    }
}

pub fn read(folder: &Folder, id: &Id) -> Result<Option<Draft>> {
    Ok(read_stored(folder, &name_of(id))?.map(|stored| stored.draft))
}

/// The names of the files that have a draft, whether or not they still exist.
pub fn files(folder: &Folder) -> Vec<String> {
    let entries = folder.resolve(FOLDER).ok().and_then(|home| fs::read_dir(home).ok());
    let file = |entry: fs::DirEntry| {
        let stored = read_stored(folder, &format!("{FOLDER}/{}", entry.file_name().to_str()?)).ok()??;
        if let Ok(Id::File(name)) = Id::try_from(stored.document) { Some(name) } else { None }
    };
    entries.into_iter().flatten().flatten().filter_map(file).collect()
}

/// Another tab's draft that this one has not seen is never lost: it is left, or set aside in a file whose
/// name is returned. The folder of drafts goes with its last file.
pub fn keep(folder: &Folder, Change { id, draft, tab, inherited }: Change) -> Result<Option<String>> {
    let seen = [inherited.as_ref(), draft.as_ref().map(|draft| &draft.source)];
    let unseen = read_stored(folder, &name_of(&id))?
        .filter(|old| old.tab != tab && !seen.contains(&Some(&old.draft.source)));
    let home = folder.resolve(FOLDER)?;
    let failed =
        |error: io::Error| Refusal::new(format!("cannot keep the draft in `{}`: {error}", home.display()));
    let write = |name: &str, text: &str| folder::replace(&folder.resolve(name)?, text).map_err(failed);
    let (path, ignore) = (folder.resolve(&name_of(&id))?, format!("{FOLDER}/.gitignore"));

    let Some(draft) = draft else {
        if unseen.is_none() && path.exists() {
            fs::remove_file(&path).map_err(failed)?;
            if fs::read_dir(&home)
                .map_err(failed)?
                .all(|entry| entry.is_ok_and(|entry| entry.file_name() == ".gitignore"))
            {
                fs::remove_dir_all(&home).map_err(failed)?;
            }
        }
        return Ok(None);
    };
    if !folder.resolve(&ignore)?.exists() {
        write(&ignore, "*\n")?;
    }
    let set_aside = |Stored { draft: Draft { source, .. }, .. }| {
        let name = format!("{FOLDER}/set-aside-{:.8}.txt", folder::digest(&source));
        write(&name, &source).map(|()| name)
    };
    let aside = unseen.map(set_aside).transpose()?;
    let stored = Stored { version: VERSION, document: id.to_string(), tab, draft };
    write(&name_of(&id), &serde_json::to_string(&stored).map_err(|error| failed(error.into()))?)?;
    Ok(aside)
}
