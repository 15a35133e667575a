//! Text that the user has not saved yet. It is kept on disk, so that closing the page loses nothing.

use serde::{Deserialize, Serialize};

use crate::document::Id;
use crate::error::Result;
use crate::folder::{self, Folder};
use crate::kept::{self, Aside, Origin};
use crate::store;

const VERSION: u32 = 1;
const PREFIX: &str = "draft-";

#[derive(Deserialize, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Draft {
    pub source: String,
    /// The revision that it was edited from.
    pub base: Option<String>,
}

/// A browser tab's request to keep or to remove its draft.
#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(rename = "DraftChange"))]
pub struct Change {
    id: Id,
    /// The new draft. Without one, the old draft is removed.
    draft: Option<Draft>,
    tab: String,
    /// The text of the draft that the tab found when it opened the document.
    inherited: Option<String>,
}

/// A draft as it is stored. Released versions of this format must stay readable.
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
    format!("{PREFIX}{}.json", folder::digest(id.to_string()))
}

fn read_stored(folder: &Folder, name: &str) -> Result<Option<Stored>> {
    store::read_json(folder, name, VERSION)
}

pub fn read(folder: &Folder, id: &Id) -> Result<Option<Draft>> {
    Ok(read_stored(folder, &name_of(id))?.map(|stored| stored.draft))
}

/// The names of the files that have a draft, whether or not they still exist.
pub fn files(folder: &Folder) -> Vec<String> {
    let file = |name: String| {
        let stored = read_stored(folder, &name).ok()??;
        if let Ok(Id::File(name)) = Id::try_from(stored.document) { Some(name) } else { None }
    };
    store::names(folder).into_iter().filter(|name| name.starts_with(PREFIX)).filter_map(file).collect()
}

/// Stores or removes a draft. Another tab's draft that this one has not seen is never lost: a removal leaves it, and a
/// new draft sets it aside and returns it.
pub fn keep(folder: &Folder, Change { id, draft, tab, inherited }: Change) -> Result<Option<Aside>> {
    let name = name_of(&id);
    let is_seen = |old: &Stored| {
        let source = &old.draft.source;
        old.tab == tab
            || inherited.as_ref() == Some(source)
            || draft.as_ref().is_some_and(|new| new.source == *source)
    };
    let unseen = read_stored(folder, &name)?.filter(|old| !is_seen(old));
    let Some(draft) = draft else {
        if unseen.is_none() {
            store::remove(folder, &name)?;
        }
        return Ok(None);
    };
    let aside = match unseen {
        Some(old) => Some(kept::set_aside(folder, &id, old.draft, Origin::OtherTab)?),
        None => None,
    };
    store::write_json(folder, &name, &Stored { version: VERSION, document: id.to_string(), tab, draft })?;
    Ok(aside)
}

/// Makes way for a text that is saved under this id from elsewhere. A draft that differs from it is set aside.
pub fn displace(folder: &Folder, id: &Id, source: &str) -> Result<()> {
    if let Some(draft) = read(folder, id)?.filter(|draft| draft.source != source) {
        kept::set_aside(folder, id, draft, Origin::Editor)?;
    }
    store::remove(folder, &name_of(id))
}
