//! `render --watch`, which draws again whenever a file that the last render looked for changes.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant, SystemTime};

use file_id::FileId;
use screentone::{Cancel, Media, Observer};
use screentone_studio::Watcher;

use super::{Render, draw, place};
use crate::interrupt;
use crate::output::{cannot_read_again, means_standard_output};
use crate::report::{self, Error};

const TICK: Duration = Duration::from_millis(20);
/// The system says nothing of a network's files, of a link's target, or of a folder that is yet to be made. So the files
/// are also looked at this often.
const POLL: Duration = Duration::from_millis(250);
/// Looking may take one part in this many of the time, which matters for a clip of thousands of files.
const POLL_SHARE: u32 = 20;
/// A save may take several steps, so the files must have been left alone this long.
const QUIET: Duration = Duration::from_millis(50);

pub fn run(args: &Render) -> Result<(), Error> {
    // No save can mend the options, so what is wrong with them ends the command.
    refuse_streams(args)?;
    let output = place::of(args)?.path;
    // With this taken, a signal gives the render time to tidy up.
    interrupt::switch();
    while !interrupt::has_come() {
        let watched = Arc::new(Watched::new());
        let observed = watched.clone();
        args.loading.observe_with(Observer::new(move |path| observed.add(path)));
        args.named_inputs().for_each(|path| watched.add(path));
        let cancel = Cancel::new();
        std::thread::scope(|scope| {
            scope.spawn(|| {
                watched.wait_for_change();
                cancel.cancel();
            });
            draw_and_report(args, &output, &cancel);
        });
        watched.wait_for_quiet();
    }
    // The last render's warnings have had their verdict.
    report::forget_warnings();
    Ok(())
}

fn draw_and_report(args: &Render, output: &Path, cancel: &Cancel) {
    report::forget_warnings();
    let start = Instant::now();
    match draw(args, cancel).and_then(|()| report::refuse_denied_warnings()) {
        Ok(()) => {
            let seconds = start.elapsed().as_secs_f64();
            report::status(&format!("Wrote `{}` in {seconds:.2} s. Watching for changes.", output.display()));
        }
        Err(_) if interrupt::has_come() => {}
        // Whatever failed may have read half of a save.
        Err(_) if cancel.is_cancelled() => report::status("An input has changed. Starting again."),
        Err(error) => {
            error.show();
            report::status("The render failed. Watching for changes.");
        }
    }
}

fn refuse_streams(args: &Render) -> Result<(), Error> {
    let reason = match (args.named_inputs().find_map(cannot_read_again), &args.output) {
        (Some(reason), _) => reason,
        (_, Some(path)) if means_standard_output(path) => {
            "cannot replace what it has written to standard output; name a file with -o".into()
        }
        _ => return Ok(()),
    };
    Err(Error::Message(format!("--watch {reason}")))
}

/// The paths that one render has looked at, each as it was just before.
struct Watched {
    stamps: Arc<Mutex<HashMap<PathBuf, Vec<Stamp>>>>,
    /// It is set once the system has told of a change, which is sooner than a poll would find it.
    is_touched: Arc<AtomicBool>,
    /// There is none if the system has run out of watches, and polls then do all the work.
    watcher: Option<Mutex<Watcher>>,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Watched {
    fn new() -> Self {
        let stamps = Arc::<Mutex<HashMap<PathBuf, Vec<Stamp>>>>::default();
        let is_touched = Arc::<AtomicBool>::default();
        let paths = stamps.clone();
        let flag = is_touched.clone();
        let watcher = Watcher::new(move |touches| {
            // A folder is touched by any file in it, and that may be our own output.
            if lock(&paths).keys().any(|path| touches(path) && !path.is_dir()) {
                flag.store(true, Ordering::Relaxed);
            }
        });
        Self { stamps, is_touched, watcher: watcher.ok().map(Mutex::new) }
    }

    fn add(&self, path: &Path) {
        let Ok(path) = std::path::absolute(path) else { return };
        if let Some(watcher) = &self.watcher {
            // A file that cannot be watched is still polled.
            let _ = lock(watcher).add(&path);
        }
        lock(&self.stamps).entry(path).or_insert_with_key(|path| stamps_at(path));
    }

    /// Looks at every path again, and says whether any has changed since the last look.
    fn poll(&self) -> bool {
        let mut has_changed = self.is_touched.swap(false, Ordering::Relaxed);
        for (path, known) in lock(&self.stamps).iter_mut() {
            let present = stamps_at(path);
            has_changed |= present != *known;
            *known = present;
        }
        has_changed
    }

    /// Returns at the first change, or at a signal.
    fn wait_for_change(&self) {
        let mut next_poll = Instant::now() + POLL;
        while !interrupt::has_come() && !self.is_touched.load(Ordering::Relaxed) {
            let now = Instant::now();
            if now >= next_poll {
                if self.poll() {
                    return;
                }
                next_poll = now + POLL.max(POLL_SHARE * now.elapsed());
            }
            std::thread::sleep(TICK);
        }
    }

    fn wait_for_quiet(&self) {
        self.poll();
        while !interrupt::has_come() {
            std::thread::sleep(QUIET);
            if !self.poll() {
                return;
            }
        }
    }
}

/// What tells one state of a file from another.
#[derive(PartialEq)]
struct Stamp {
    path: PathBuf,
    identity: Option<FileId>,
    length: u64,
    modified: Option<SystemTime>,
}

/// A stamp for each file that a path stands for. One that is missing has none.
fn stamps_at(path: &Path) -> Vec<Stamp> {
    let stamp = |path: PathBuf| {
        let metadata = path.metadata().ok()?;
        let identity = file_id::get_file_id(&path).ok();
        Some(Stamp { path, identity, length: metadata.len(), modified: metadata.modified().ok() })
    };
    Media::files_at(path).into_iter().filter_map(stamp).collect()
}
