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
    #[cfg(not(unix))]
    serve_once();
}

/// Where a process cannot fork, it does one job itself.
#[cfg(not(unix))]
fn serve_once() -> ! {
    let (sender, lines) = std::sync::mpsc::channel();
    // The pipe closes when the parent ends, however it ends. That must stop glslang too.
    std::thread::spawn(move || {
        for line in io::stdin().lines().map_while(Result::ok) {
            let _ = sender.send(line);
        }
        std::process::exit(1)
    });
    std::process::exit(if do_job(&mut lines.iter()).is_ok() { 0 } else { 1 })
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
