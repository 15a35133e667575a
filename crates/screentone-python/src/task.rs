//! Doing long work without the GIL, and giving it up on Ctrl-C.
//!
//! Python runs its signal handlers only on its main thread, and only with the GIL. So the work goes to another thread,
//! and the caller wakes now and then to run them.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::Duration;

use pyo3::prelude::*;
use screentone::{Cancel, Error};

use crate::error::{exception, raise};

const POLL: Duration = Duration::from_millis(50);
/// How long cancelled work gets to stop ffmpeg and remove its temporary file. A compile cannot be cancelled, and is
/// left to end by itself.
const GRACE: Duration = Duration::from_secs(1);
/// This is what the command's main thread has on Linux.
const STACK_BYTES: usize = 8 << 20;

/// Runs `work`, and throws `cancel` if a signal handler raises meanwhile.
pub fn run<T: Send + 'static>(
    py: Python,
    cancel: &Cancel,
    work: impl FnOnce() -> Result<T, Error> + Send + 'static,
) -> PyResult<T> {
    let (finish, mut finished) = channel();
    let thread = std::thread::Builder::new().name("screentone".into()).stack_size(STACK_BYTES);
    thread
        .spawn(move || finish.send(catch_unwind(AssertUnwindSafe(work))).is_ok())
        .map_err(|error| exception(py, &format!("cannot start a thread: {error}"), "BACKEND", Vec::new()))?;
    loop {
        let finished = &mut finished;
        match py.detach(|| wait(finished, POLL)) {
            Ok(Ok(result)) => return result.map_err(|error| raise(py, &error)),
            Ok(Err(panic)) => return Err(internal(py, &*panic)),
            Err(RecvTimeoutError::Disconnected) => unreachable!("the thread always sends its outcome"),
            Err(RecvTimeoutError::Timeout) => {}
        }
        if let Err(signal) = py.check_signals() {
            cancel.cancel();
            py.detach(|| drop(wait(finished, GRACE)));
            return Err(signal);
        }
    }
}

/// A receiver may be lent to another thread only as a unique reference.
fn wait<T>(receiver: &mut std::sync::mpsc::Receiver<T>, limit: Duration) -> Result<T, RecvTimeoutError> {
    receiver.recv_timeout(limit)
}

/// PyO3 would raise a panic as an exception that `except Exception` does not catch.
fn internal(py: Python, panic: &(dyn std::any::Any + Send)) -> PyErr {
    let text = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref().copied());
    let message = format!("Screentone has a fault of its own: {}", text.unwrap_or("it panicked"));
    exception(py, &message, "INTERNAL", Vec::new())
}
