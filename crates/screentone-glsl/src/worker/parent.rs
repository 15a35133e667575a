//! The side that gives a worker its job and holds it to its time.

use std::path::Path;
use std::sync::mpsc::RecvTimeoutError;
use std::time::Duration;

use screentone_ir::Code;

use super::process::Process;
use super::{MAX_GIB, MAX_SECONDS, MAX_WALL_SECONDS, Message, RELEASE, pool};
use crate::front::{Ask, Job, Module};
use crate::{Diagnostic, Place};

const PATIENCE: Duration = Duration::from_secs(MAX_WALL_SECONDS as u64);
/// An idle worker that takes longer than this to wake has been stopped, and a new one is started in its place.
const PATIENCE_TO_WAKE: Duration = Duration::from_secs(10);

/// Gives the job to a worker that runs `program`, and answers its requests for includes until it has a result.
pub fn run(program: &Path, job: &Job, ask: Ask) -> Result<Module, Vec<Diagnostic>> {
    let mut patience = PATIENCE;
    let mut worker = match wake(program) {
        Some(worker) => worker,
        None => start(program, &mut patience)?,
    };
    worker.answer(job);
    let message = loop {
        match worker.receive(&mut patience) {
            Ok(Message::Include(path, place)) => worker.answer(ask(&path, place)),
            Ok(Message::Done(result)) => {
                if cfg!(unix) && matches!(worker.receive(&mut patience), Ok(Message::Idle)) {
                    pool::keep(worker);
                }
                return result;
            }
            Err(RecvTimeoutError::Timeout) => {
                break format!("compiling had not ended after {MAX_WALL_SECONDS} s");
            }
            _ if worker.ran_out_of_time() => {
                break format!("compiling took more than {MAX_SECONDS} s of processor time");
            }
            _ => {
                break format!(
                    "compiling ran out of memory, of which it has {MAX_GIB} GiB, or the compiler crashed"
                );
            }
        }
    };
    let hint = "look for macros or includes that multiply one another, a huge array, or very deep nesting";
    Err(Diagnostic::error(Code::Budget, Place::START, message).hints([hint]).into())
}

/// Returns an idle worker once it is ready. One that fails before then has not seen the job, which is not to blame.
fn wake(program: &Path) -> Option<Process> {
    let mut worker = pool::take(program)?;
    let mut patience = PATIENCE_TO_WAKE;
    worker.answer(());
    matches!(worker.receive(&mut patience), Ok(Message::Ready)).then_some(worker)
}

/// Returns a new worker once it is ready.
fn start(program: &Path, patience: &mut Duration) -> Result<Process, Diagnostic> {
    let unusable = |why: String| {
        let message = format!("cannot use `{}` as a worker: {why}", program.display());
        Diagnostic::error(Code::Input, Place::START, message)
    };
    let mut worker = Process::start(program).map_err(|error| unusable(error.to_string()))?;
    match worker.receive(patience) {
        Ok(Message::Ready) => Ok(worker),
        _ => Err(unusable(format!("it did not answer as Screentone {RELEASE} does"))),
    }
}
