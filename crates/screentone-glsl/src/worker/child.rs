//! The worker's side.

use std::io;

use serde::de::DeserializeOwned;

use super::{Message, RELEASE, VARIABLE, send};
use crate::front;

/// Whether this process was started as a worker.
pub fn is_asked() -> bool {
    std::env::var_os(VARIABLE).is_some()
}

/// Compiles shaders for the parent, and ends the process.
pub fn serve() -> ! {
    if std::env::var_os(VARIABLE).is_none_or(|release| release != RELEASE) {
        std::process::exit(1);
    }
    #[cfg(unix)]
    super::fork_server::serve();
    #[cfg(windows)]
    super::one_job::serve();
}

/// Asks for a job, compiles it and sends the result. `lines` are what the parent says.
pub fn do_job(lines: &mut dyn Iterator<Item = String>) -> io::Result<()> {
    let job = exchange(&Message::Ready, lines);
    let result =
        front::run(job, &mut |path, place| exchange(&Message::Include(path.to_owned(), place), lines));
    send(io::stdout(), &Message::Done(result))
}

/// Sends a message and waits for its answer. The process ends if the parent does not give one.
fn exchange<T: DeserializeOwned>(message: &Message, lines: &mut dyn Iterator<Item = String>) -> T {
    let answer = send(io::stdout(), message).ok().and_then(|()| lines.next());
    answer.and_then(|line| serde_json::from_str(&line).ok()).unwrap_or_else(|| std::process::exit(1))
}
