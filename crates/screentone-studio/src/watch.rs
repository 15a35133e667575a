//! Tells the page when the files that it shows may have changed.

use std::collections::BTreeSet;
use std::convert::Infallible;
use std::path::PathBuf;

use axum::response::sse::Event;
use notify::{RecursiveMode, Watcher};
use tokio_stream::wrappers::ReceiverStream;
use tokio_stream::{Stream, StreamExt};

use crate::document::Id;
use crate::folder::Folder;
use crate::refusal::{Refusal, Result};

/// It yields the id of each file that changes. The watch ends when it is dropped.
pub fn changes(
    folder: &Folder,
    ids: Vec<Id>,
) -> Result<impl Stream<Item = std::result::Result<Event, Infallible>> + use<>> {
    let mut files: Vec<(PathBuf, String)> = Vec::new();
    for id in ids {
        if let Some(name) = id.file() {
            // As JSON, since a name may hold a line end.
            files.push((folder.resolve(name)?, serde_json::Value::from(id.to_string()).to_string()));
        }
    }
    // Many editors save by replacing a file, so it is its folder that must be watched.
    let parents: BTreeSet<PathBuf> =
        files.iter().filter_map(|(path, _)| Some(path.parent()?.to_owned())).collect();
    let (sender, receiver) = tokio::sync::mpsc::channel(64);
    let report = move |event: notify::Result<notify::Event>| {
        for event in event.into_iter().filter(|event| !event.kind.is_access()) {
            for (_, id) in files.iter().filter(|(path, _)| event.need_rescan() || event.paths.contains(path))
            {
                let _ = sender.blocking_send(Event::default().data(id));
            }
        }
    };
    let refuse = |error: notify::Error| Refusal::new(format!("cannot watch for changes: {error}"));
    let mut watcher = notify::recommended_watcher(report).map_err(refuse)?;
    for parent in parents.iter().filter(|parent| parent.is_dir()) {
        watcher.watch(parent, RecursiveMode::NonRecursive).map_err(refuse)?;
    }
    // A browser that has lost the server tries again this soon.
    let greeting = Event::default().retry(std::time::Duration::from_millis(500));
    Ok(tokio_stream::once(greeting).chain(ReceiverStream::new(receiver)).map(move |event| {
        let _ = &watcher;
        Ok(event)
    }))
}
