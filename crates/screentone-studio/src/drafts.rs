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

/// A stored format.
#[derive(Deserialize, Serialize)]
struct Stored {
    version: u32,
    /// For a person who looks through the files.
    document: String,
    #[serde(flatten)]
    draft: Draft,
}

fn name_of(id: &Id) -> String {
    format!("{FOLDER}/draft-{}.json", folder::digest(&id.to_string()))
}

/// A draft that cannot be read is an error, so that it is not written over.
pub fn read(folder: &Folder, id: &Id) -> Result<Option<Draft>> {
    let name = name_of(id);
    let Some(json) = folder::read_text(&folder.resolve(&name)?, &name, MAX_BYTES)? else { return Ok(None) };
    let refuse = |reason: String| Refusal::new(format!("the draft `{name}` {reason}; move it away to go on"));
    match serde_json::from_str(&json).map_err(|error| refuse(format!("is damaged ({error})")))? {
        Stored { version: VERSION, draft, .. } => Ok(Some(draft)),
        Stored { version, .. } => {
            Err(refuse(format!("is of version {version}, and this release reads {VERSION}")))
        }
    }
}

/// `None` removes it, and the folder of drafts with the last one.
pub fn keep(folder: &Folder, id: &Id, draft: Option<Draft>) -> Result<()> {
    read(folder, id)?;
    let (home, path) = (folder.resolve(FOLDER)?, folder.resolve(&name_of(id))?);
    let ignore = folder.resolve(&format!("{FOLDER}/.gitignore"))?;
    let change = || -> io::Result<()> {
        match draft {
            Some(draft) => {
                if !ignore.exists() {
                    folder::replace(&ignore, "*\n")?;
                }
                let stored = Stored { version: VERSION, document: id.to_string(), draft };
                folder::replace(&path, &serde_json::to_string(&stored)?)
            }
            None if path.exists() => {
                fs::remove_file(&path)?;
                let is_empty =
                    fs::read_dir(&home)?.all(|entry| entry.is_ok_and(|entry| entry.path() == ignore));
                if is_empty { fs::remove_dir_all(&home) } else { Ok(()) }
            }
            None => Ok(()),
        }
    };
    change().map_err(|error| Refusal::new(format!("cannot keep the draft in `{}`: {error}", home.display())))
}
