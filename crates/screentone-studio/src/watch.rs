//! Tells the page when the files that it shows may have changed.

use std::collections::BTreeSet;
use std::convert::Infallible;
use std::path::PathBuf;

use axum::response::sse::Event;
use notify::{RecursiveMode, Watcher};
use tokio_stream::wrappers::ReceiverStream;
use tokio_stream::{Stream, StreamExt};

use crate::document::Id;
use crate::error::{Error, Result};
use crate::folder::Folder;

/// A stream of the id of each file that changes. The watch ends when the stream is dropped.
pub fn changes(
    folder: &Folder,
    ids: Vec<Id>,
) -> Result<impl Stream<Item = Result<Event, Infallible>> + use<>> {
    let mut files: Vec<(PathBuf, String)> = Vec::new();
    for id in ids {
        if let Some(name) = id.file() {
            // The id is sent as JSON, since a name may hold a line end.
            files.push((folder.resolve(name)?, serde_json::Value::from(id.to_string()).to_string()));
        }
    }
    // Many editors save by replacing a file, so it is its folder that must be watched.
    let parents: BTreeSet<PathBuf> =
        files.iter().filter_map(|(path, _)| Some(path.parent()?.to_owned())).collect();
    let (sender, receiver) = tokio::sync::mpsc::channel(64);
    let report = move |event: notify::Result<notify::Event>| {
        let Ok(event) = event else { return };
        if event.kind.is_access() {
            return;
        }
        for (path, id) in &files {
            if event.need_rescan() || event.paths.contains(path) {
                // Sending fails only once the page has gone, and the watch is then about to end.
                let _ = sender.blocking_send(Event::default().data(id));
            }
        }
    };
    let cannot_watch = |error: notify::Error| Error::new(format!("cannot watch for changes: {error}"));
    let mut watcher = notify::recommended_watcher(report).map_err(cannot_watch)?;
    for parent in parents.iter().filter(|parent| parent.is_dir()) {
        watcher.watch(parent, RecursiveMode::NonRecursive).map_err(cannot_watch)?;
    }
    // A browser that has lost the server tries again this soon.
    let greeting = Event::default().retry(std::time::Duration::from_millis(500));
    Ok(tokio_stream::once(greeting).chain(ReceiverStream::new(receiver)).map(move |event| {
        // The stream owns the watcher, so that the watch lasts as long as it does.
        let _ = &watcher;
        Ok(event)
    }))
}
