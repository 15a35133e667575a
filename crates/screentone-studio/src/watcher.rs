//! Hearing from the system that files have changed. The studio and `render --watch` both listen through this.

use std::collections::HashSet;
use std::io;
use std::path::{Path, PathBuf};

use notify::{RecommendedWatcher, RecursiveMode, Watcher as _};

/// A watch on some files, which ends when it is dropped.
pub struct Watcher {
    system: RecommendedWatcher,
    folders: HashSet<PathBuf>,
}

impl Watcher {
    /// Calls `report` on another thread at each change in the folder of a file that was added. It is given a test of
    /// whether the change may have touched the file at a real path.
    pub fn new(mut report: impl FnMut(&dyn Fn(&Path) -> bool) + Send + 'static) -> io::Result<Self> {
        let handle = move |event: notify::Result<notify::Event>| {
            if let Ok(event) = event
                && !event.kind.is_access()
            {
                report(&|file| event.need_rescan() || event.paths.iter().any(|path| path == file));
            }
        };
        let system = notify::recommended_watcher(handle).map_err(io::Error::other)?;
        Ok(Self { system, folders: HashSet::new() })
    }

    /// Watches the file at an absolute path. It need not exist, but nothing is heard of it unless its folder does.
    pub fn add(&mut self, file: &Path) -> io::Result<()> {
        // Many editors save by replacing a file, so it is its folder that must be watched.
        match file.parent() {
            Some(folder) if folder.is_dir() && self.folders.insert(folder.to_owned()) => {
                self.system.watch(folder, RecursiveMode::NonRecursive).map_err(io::Error::other)
            }
            _ => Ok(()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_that_is_saved_by_renaming_is_heard_of() {
        let scratch = tempfile::tempdir().unwrap();
        let folder = scratch.path().canonicalize().unwrap();
        let file = folder.join("a.glsl");
        let watched = file.clone();
        let (sender, reports) = std::sync::mpsc::channel();
        let mut watcher = Watcher::new(move |touches| _ = sender.send(touches(&watched))).unwrap();
        watcher.add(&file).unwrap();
        std::fs::write(folder.join("draft"), "").unwrap();
        std::fs::rename(folder.join("draft"), &file).unwrap();
        // Only a test that has already failed waits this long.
        while !reports.recv_timeout(std::time::Duration::from_secs(60)).unwrap() {}
    }
}
