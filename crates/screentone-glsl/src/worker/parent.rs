//! The side that starts a worker and holds it to its time.

use std::io::{BufRead, BufReader, Read};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{Receiver, RecvTimeoutError, channel};
use std::time::{Duration, Instant};

use screentone_ir::Code;

use super::{MAX_GIB, MAX_SECONDS, MAX_WALL_SECONDS, Message, RELEASE, VARIABLE, send};
use crate::front::{Ask, Job, Module};
use crate::{Diagnostic, Place};

/// This is more than the SPIR-V of the largest program that is allowed.
const MAX_MESSAGE_BYTES: u64 = 64 << 20;

/// A worker's process, which is killed when this is dropped.
struct Running(Child);

impl Running {
    /// Whether it ended because it had used up its processor time.
    fn ran_out_of_time(&mut self) -> bool {
        // One that is dying keeps its own status, and one that only stopped talking must not be waited for.
        let _ = self.0.kill();
        #[cfg(unix)]
        {
            use std::os::unix::process::ExitStatusExt;
            self.0.wait().is_ok_and(|status| status.signal() == Some(libc::SIGXCPU))
        }
        #[cfg(not(unix))]
        false
    }
}

/// The time that is left to wait for a worker.
struct Patience(Duration);

impl Patience {
    /// It waits in short turns, and none counts for more than its length. So time that this process spends
    /// suspended is left out.
    fn receive(&mut self, messages: &Receiver<Message>) -> Result<Message, RecvTimeoutError> {
        const TURN: Duration = Duration::from_secs(1);
        while !self.0.is_zero() {
            let start = Instant::now();
            let received = messages.recv_timeout(TURN);
            self.0 = self.0.saturating_sub(start.elapsed().min(TURN));
            if !matches!(received, Err(RecvTimeoutError::Timeout)) {
                return received;
            }
        }
        Err(RecvTimeoutError::Timeout)
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        if self.0.kill().is_ok() {
            let _ = self.0.wait();
        }
    }
}

/// Starts `program` as a worker, gives it the job, and answers its requests for includes until it ends.
pub fn run(program: &Path, job: &Job, ask: Ask) -> Result<Module, Vec<Diagnostic>> {
    let unusable = |why: String| {
        Diagnostic::error(
            Code::Input,
            Place::START,
            format!("cannot use `{}` as a worker: {why}", program.display()),
        )
    };
    let mut command = Command::new(program);
    // The argument shows in a list of processes, and makes a program that is no worker stop at an unknown option.
    command.env(VARIABLE, RELEASE).arg("--screentone-worker");
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
    // Ctrl-C is for the parent to act on, and must not look like a crash.
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(&mut command, 0);
    let mut worker = Running(command.spawn().map_err(|error| unusable(error.to_string()))?);
    let mut stdin = worker.0.stdin.take().expect("it is piped");
    let stdout = worker.0.stdout.take().expect("it is piped");

    // Either pipe can block, so a thread works them. Killing the worker ends it.
    let (answer, answers) = channel::<serde_json::Value>();
    let (heard, messages) = channel::<Message>();
    let relay = move || -> Option<()> {
        let mut stdout = BufReader::new(stdout);
        loop {
            let mut line = Vec::new();
            stdout.by_ref().take(MAX_MESSAGE_BYTES).read_until(b'\n', &mut line).ok()?;
            heard.send(serde_json::from_slice(&line).ok()?).ok()?;
            send(&mut stdin, &answers.recv().ok()?).ok()?;
        }
    };
    std::thread::Builder::new().spawn(relay).map_err(|error| unusable(error.to_string()))?;

    let mut is_ready = false;
    let mut patience = Patience(Duration::from_secs(MAX_WALL_SECONDS.into()));
    let error = loop {
        let reply = match patience.receive(&messages) {
            Ok(Message::Done(result)) => return result,
            Ok(Message::Ready) => serde_json::json!(job),
            Ok(Message::Include(path, place)) => serde_json::json!(ask(&path, place)),
            Err(_) if !is_ready => {
                break unusable(format!("it did not answer as Screentone {RELEASE} does"));
            }
            Err(RecvTimeoutError::Timeout) => {
                break over_budget(format!("compiling had not ended after {MAX_WALL_SECONDS} s"));
            }
            Err(RecvTimeoutError::Disconnected) if worker.ran_out_of_time() => {
                break over_budget(format!("compiling took more than {MAX_SECONDS} s of processor time"));
            }
            Err(RecvTimeoutError::Disconnected) => {
                break over_budget(format!(
                    "compiling ran out of memory, of which it has {MAX_GIB} GiB, or the compiler crashed"
                ));
            }
        };
        is_ready = true;
        let _ = answer.send(reply);
    };
    Err(error.into())
}

fn over_budget(message: String) -> Diagnostic {
    Diagnostic::error(Code::Budget, Place::START, message)
        .hints(["look for macros or includes that multiply one another, a huge array, or very deep nesting"])
}
