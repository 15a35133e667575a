//! The worker's side.

use std::io;
use std::process::exit;
use std::sync::mpsc::{Receiver, channel};

use serde::de::DeserializeOwned;

use super::{Message, RELEASE, VARIABLE, send};
use crate::front;

/// Whether this process was started as a worker.
pub fn is_asked() -> bool {
    std::env::var_os(VARIABLE).is_some()
}

/// Compiles one shader, and ends the process.
pub fn serve() -> ! {
    if std::env::var_os(VARIABLE).is_none_or(|release| release != RELEASE) {
        exit(1);
    }
    cap_resources();
    let (sender, lines) = channel();
    // The pipe closes when the parent ends, however it ends. That must stop glslang too.
    std::thread::spawn(move || {
        for line in io::stdin().lines().map_while(Result::ok) {
            let _ = sender.send(line);
        }
        exit(1)
    });
    let job = exchange(&Message::Ready, &lines);
    let result =
        front::run(job, &mut |path, place| exchange(&Message::Include(path.to_owned(), place), &lines));
    let sent = send(io::stdout(), &Message::Done(result));
    exit(if sent.is_ok() { 0 } else { 1 })
}

/// Sends a message and waits for its answer. The process ends if the parent does not give one.
fn exchange<T: DeserializeOwned>(message: &Message, lines: &Receiver<String>) -> T {
    let answer = send(io::stdout(), message).ok().and_then(|()| lines.recv().ok());
    answer.and_then(|line| serde_json::from_str(&line).ok()).unwrap_or_else(|| exit(1))
}

/// Caps memory and processor time, where the system allows. Running out is an expected end, so it leaves no core dump.
fn cap_resources() {
    #[cfg(unix)]
    {
        use rlimit::Resource;

        use super::{MAX_GIB, MAX_SECONDS};

        // At the soft limit on time the system sends SIGXCPU, by which the parent knows what ran out.
        let caps = [
            (Resource::DATA, MAX_GIB << 30, MAX_GIB << 30),
            (Resource::CPU, MAX_SECONDS, MAX_SECONDS + 1),
            (Resource::CORE, 0, 0),
        ];
        for (resource, soft, hard) in caps {
            if let Ok((present, _)) = resource.get() {
                let _ = resource.set(soft.min(present), hard.min(present));
            }
        }
    }
}
