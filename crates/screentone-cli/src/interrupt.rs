//! Ctrl-C, a hang-up, and the other signals that end a process. Each leaves no unfinished file, and exits as an error
//! does.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, LazyLock, OnceLock};
use std::time::Duration;

use screentone::{Cancel, Destination};
use signal_hook::consts::{SIGINT, SIGTERM};

use crate::report::Error;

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
        for signal in [SIGINT, SIGTERM] {
            let _ = signal_hook::flag::register(signal, SIGNALLED.clone());
        }
        #[cfg(unix)]
        catch_unix_signals();
        #[cfg(windows)]
        let _ = signal_hook::flag::register(signal_hook::consts::SIGBREAK, SIGNALLED.clone());
    }
}

#[cfg(unix)]
fn catch_unix_signals() {
    use signal_hook::consts::{SIGALRM, SIGHUP, SIGQUIT, SIGUSR1, SIGUSR2, SIGXCPU, SIGXFSZ};

    // One that is ignored, as a hang-up is under `nohup`, must go on being ignored.
    let ending = [SIGHUP, SIGQUIT, SIGALRM, SIGUSR1, SIGUSR2, SIGXCPU];
    for signal in ending.into_iter().filter(|&signal| !is_ignored(signal)) {
        let _ = signal_hook::flag::register(signal, SIGNALLED.clone());
    }
    // Once this is caught, a write past the limit on a file's size fails as any other does, and names its cause.
    let _ = signal_hook::flag::register(SIGXFSZ, Arc::default());
}

#[cfg(unix)]
#[expect(unsafe_code, reason = "there is no safe call that reads how a signal is handled")]
fn is_ignored(signal: libc::c_int) -> bool {
    // SAFETY: all zeros are a valid `sigaction`, and with no new action the call only fills in the present one.
    unsafe {
        let mut present: libc::sigaction = std::mem::zeroed();
        libc::sigaction(signal, std::ptr::null(), &mut present) == 0 && present.sa_sigaction == libc::SIG_IGN
    }
}

/// Whether this runs under `nohup`, or on a system that has no such signal.
pub fn ignores_hang_ups() -> bool {
    #[cfg(unix)]
    return is_ignored(signal_hook::consts::SIGHUP);
    #[cfg(not(unix))]
    true
}

/// The `Cancel` that a signal sets. Once a render has taken it, a signal gives that render time to tidy up.
pub fn switch() -> &'static Cancel {
    RENDER.get_or_init(Cancel::new)
}

pub fn has_come() -> bool {
    SIGNALLED.load(Ordering::Relaxed)
}

/// Removes every unfinished file, and exits. A status of 0 is for a command that is meant to end in this way.
pub fn end(status: u8) -> ! {
    Destination::abandon_all(|| {
        if status != 0 {
            Error::Message("interrupted".into()).show();
        }
        std::process::exit(status.into())
    })
}
