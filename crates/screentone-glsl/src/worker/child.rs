//! The worker's side.

use std::io;
use std::process::exit;
use std::sync::mpsc::{Receiver, channel};

use serde::de::DeserializeOwned;

use super::{ARGUMENT, Message, send};
use crate::front;

/// If this process was started as a worker, compiles one shader and exits. Otherwise does nothing.
pub fn serve_if_asked() {
    if std::env::args_os().nth(1).is_none_or(|argument| argument != ARGUMENT) {
        return;
    }
    cap_memory();
    let (sender, lines) = channel();
    // The pipe closes when the parent ends, however it ends. That must stop glslang too.
    std::thread::spawn(move || {
        io::stdin().lines().map_while(Result::ok).for_each(|line| drop(sender.send(line)));
        exit(1)
    });
    let job = exchange(&Message::Ready, &lines);
    let result =
        front::run(job, &mut |path, place| exchange(&Message::Include(path.to_owned(), place), &lines));
    exit(send(io::stdout(), &Message::Done(result)).is_err().into())
}

fn exchange<T: DeserializeOwned>(message: &Message, lines: &Receiver<String>) -> T {
    let answer = send(io::stdout(), message).ok().and_then(|()| lines.recv().ok());
    answer.and_then(|line| serde_json::from_str(&line).ok()).unwrap_or_else(|| exit(1))
}

/// Where the system allows. Running out is an expected end, so it leaves no core dump.
fn cap_memory() {
    #[cfg(unix)]
    for (resource, cap) in [(rlimit::Resource::DATA, super::MAX_GIB << 30), (rlimit::Resource::CORE, 0)] {
        let _ = resource.get().and_then(|(present, _)| resource.set(cap.min(present), cap.min(present)));
    }
}
