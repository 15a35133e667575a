//! Tells the page when the files that it shows may have changed.

use std::convert::Infallible;
use std::io;
use std::path::{Path, PathBuf};

use axum::response::sse::Event;
use tokio_stream::wrappers::ReceiverStream;
use tokio_stream::{Stream, StreamExt};

use crate::document::Id;
use crate::error::{Error, Result};
use crate::folder::Folder;
use crate::watcher::Watcher;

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
    let paths: Vec<PathBuf> = files.iter().map(|(path, _)| path.clone()).collect();
    let (sender, receiver) = tokio::sync::mpsc::channel(64);
    let report = move |touches: &dyn Fn(&Path) -> bool| {
        for (_, id) in files.iter().filter(|(path, _)| touches(path)) {
            // Sending fails only once the page has gone, and the watch is then about to end.
            let _ = sender.blocking_send(Event::default().data(id));
        }
    };
    let cannot_watch = |error: io::Error| Error::new(format!("cannot watch for changes: {error}"));
    let mut watcher = Watcher::new(report).map_err(cannot_watch)?;
    for path in &paths {
        watcher.add(path).map_err(cannot_watch)?;
    }
    // A browser that has lost the server tries again this soon.
    let greeting = Event::default().retry(std::time::Duration::from_millis(500));
    Ok(tokio_stream::once(greeting).chain(ReceiverStream::new(receiver)).map(move |event| {
        // The stream owns the watcher, so that the watch lasts as long as it does.
        let _ = &watcher;
        Ok(event)
    }))
}
