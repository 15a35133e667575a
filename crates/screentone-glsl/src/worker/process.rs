//! A worker's process, as its parent sees it.

use std::io::{self, BufRead, BufReader, Read};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, channel};
use std::time::{Duration, Instant};

use serde::Serialize;

use super::{Message, OUT_OF_TIME, RELEASE, VARIABLE, send};

/// This is more than the SPIR-V of the largest program that is allowed.
const MAX_MESSAGE_BYTES: u64 = 64 << 20;
const TURN: Duration = Duration::from_secs(1);

/// A running worker, which is killed when this is dropped.
pub struct Process {
    pub program: PathBuf,
    child: Child,
    answers: Sender<serde_json::Value>,
    messages: Receiver<Message>,
}

impl Process {
    pub fn start(program: &Path) -> io::Result<Self> {
        let mut command = Command::new(program);
        // The argument shows in a list of processes, and makes a program that is no worker stop at an unknown option.
        command.env(VARIABLE, RELEASE).arg("--screentone-worker");
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
        // Ctrl-C is for the parent to act on, and must not look like a crash.
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
        // A console of its own does that on Windows, and a hidden one opens no window beside a program that has none.
        #[cfg(windows)]
        std::os::windows::process::CommandExt::creation_flags(
            &mut command,
            windows_sys::Win32::System::Threading::CREATE_NO_WINDOW,
        );
        // Building glslang's tables touches thousands of new pages, and is a sixth quicker if glibc asks for huge ones.
        // The user's own settings come later, and so prevail.
        if cfg!(all(target_os = "linux", target_env = "gnu")) {
            let theirs = std::env::var("GLIBC_TUNABLES").unwrap_or_default();
            command.env("GLIBC_TUNABLES", format!("glibc.malloc.hugetlb=1:{theirs}").trim_end_matches(':'));
        }
        let mut child = command.spawn()?;
        let mut stdin = child.stdin.take().expect("it is piped");
        let mut stdout = BufReader::new(child.stdout.take().expect("it is piped"));
        let (answers, answered) = channel();
        let (heard, messages) = channel();
        let process = Self { program: program.to_owned(), child, answers, messages };

        // Either pipe can block, so a thread works them. Dropping the process ends it.
        let mut relay = move || -> Option<()> {
            let mut line = Vec::new();
            stdout.by_ref().take(MAX_MESSAGE_BYTES).read_until(b'\n', &mut line).ok()?;
            let message = serde_json::from_slice(&line).ok()?;
            drop(line);
            let needs_answer = !matches!(message, Message::Done(_));
            heard.send(message).ok()?;
            if needs_answer {
                send(&mut stdin, &answered.recv().ok()?).ok()?;
            }
            Some(())
        };
        std::thread::Builder::new().spawn(move || while relay().is_some() {})?;
        Ok(process)
    }

    /// Answers the latest message. If the worker is gone, the next [`Self::receive`] says so.
    pub fn answer(&self, answer: impl Serialize) {
        let _ = self.answers.send(serde_json::json!(answer));
    }

    /// Waits for a message, and takes the time from `patience`. It waits in short turns, and none counts for more than
    /// its length. So time that this process spends suspended is left out.
    pub fn receive(&mut self, patience: &mut Duration) -> Result<Message, RecvTimeoutError> {
        let mut has_ended = false;
        while !patience.is_zero() {
            let start = Instant::now();
            let received = self.messages.recv_timeout(TURN);
            *patience = patience.saturating_sub(start.elapsed().min(TURN));
            if !matches!(received, Err(RecvTimeoutError::Timeout)) {
                return received;
            }
            // If another thread forked while the worker was starting, that copy keeps a dead worker's pipe open.
            if has_ended {
                return Err(RecvTimeoutError::Disconnected);
            }
            has_ended = !self.is_alive();
        }
        Err(RecvTimeoutError::Timeout)
    }

    pub fn is_alive(&mut self) -> bool {
        matches!(self.child.try_wait(), Ok(None))
    }

    /// Whether it ended because a job had used up its processor time.
    pub fn ran_out_of_time(&mut self) -> bool {
        // One that is dying keeps its own status, and one that only stopped talking must not be waited for.
        self.kill();
        self.child
            .try_wait()
            .is_ok_and(|status| status.is_some_and(|status| status.code() == Some(OUT_OF_TIME)))
    }

    fn kill(&mut self) {
        // Once the program has waited for it, as one that reaps every child does, its number may be another's.
        if !self.is_alive() {
            return;
        }
        // The group holds the copy that is doing a job, if there is one.
        #[cfg(unix)]
        #[expect(unsafe_code, reason = "the standard library cannot signal a group")]
        // SAFETY: The call takes no memory.
        unsafe {
            libc::killpg(self.child.id().cast_signed(), libc::SIGKILL);
        }
        if self.child.kill().is_ok() {
            let _ = self.child.wait();
        }
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.kill();
    }
}
