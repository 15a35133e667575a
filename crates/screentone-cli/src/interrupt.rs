//! Ctrl-C, a request to terminate, and a terminal that closes. Each leaves no unfinished file, and exits as a failure does.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, LazyLock, OnceLock};
use std::time::Duration;

use screentone::Cancel;
use signal_hook::consts::{SIGINT, SIGTERM};

use crate::output;
use crate::report::Failure;

const POLL: Duration = Duration::from_millis(10);
/// How long a cancelled render gets to stop ffmpeg and remove its temporary files.
const GRACE: Duration = Duration::from_secs(1);

static SIGNALLED: LazyLock<Arc<AtomicBool>> = LazyLock::new(Arc::default);
static RENDER: OnceLock<Cancel> = OnceLock::new();

pub fn end_cleanly_on_signals(status: u8) {
    let watcher = std::thread::Builder::new().spawn(move || {
        while !has_come() {
            std::thread::sleep(POLL);
        }
        if let Some(render) = RENDER.get() {
            render.cancel();
            std::thread::sleep(GRACE);
        }
        end(status)
    });
    // If either step fails, a signal ends the process in the system's own way.
    if watcher.is_ok() {
        let _ = [SIGINT, SIGTERM].map(|signal| signal_hook::flag::register(signal, SIGNALLED.clone()));
        // Under `nohup`, which leaves standard error on no terminal, a hang-up must go on being ignored.
        #[cfg(unix)]
        if std::io::IsTerminal::is_terminal(&std::io::stderr()) {
            let _ = signal_hook::flag::register(signal_hook::consts::SIGHUP, SIGNALLED.clone());
        }
    }
}

/// The switch that a signal throws.
pub fn switch() -> &'static Cancel {
    RENDER.get_or_init(Cancel::new)
}

pub fn has_come() -> bool {
    SIGNALLED.load(Ordering::Relaxed)
}

pub fn end(status: u8) -> ! {
    output::abandon(|| {
        Failure::Message("interrupted".into()).report(status);
        std::process::exit(status.into())
    })
}
