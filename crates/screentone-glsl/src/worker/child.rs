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
    cap_resources();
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
            let _ =
                resource.get().and_then(|(present, _)| resource.set(soft.min(present), hard.min(present)));
        }
    }
}
