//! Running the front end in a process of its own, under caps on time and memory.
//!
//! The two take turns, one line of JSON each: the worker says that it is ready and is given a job, asks
//! for each include and is answered, and gives its result. On Unix it then says that it is idle, and any answer makes
//! it ready again.

mod beside;
mod child;
#[cfg(unix)]
mod fork_server;
#[cfg(windows)]
mod one_job;
mod parent;
mod pool;
mod process;
mod startup;

use std::io::{self, Write};
use std::path::PathBuf;

use screentone_ir::Code;
use serde::{Deserialize, Serialize};

use crate::front::{self, Ask, Job, Module};
use crate::{Diagnostic, Place};

/// This variable of the environment tells a program to be a worker. It holds the release of the parent, since the
/// messages may change with any.
const VARIABLE: &str = "SCREENTONE_WORKER";
const RELEASE: &str = env!("CARGO_PKG_VERSION");
/// This cap is on processor time, so that neither a busy machine nor a suspended one refuses a good shader.
const MAX_SECONDS: u64 = 5;
/// This cap is for a worker that is stuck without working.
const MAX_WALL_SECONDS: u32 = 120;
const MAX_GIB: u64 = 1;
/// The exit code of a worker whose job used up its processor time.
const OUT_OF_TIME: i32 = 3;

/// Where glslang runs.
#[derive(Clone, Debug, Default)]
pub enum Worker {
    /// It runs in another copy of this program, since any program that links this crate can be a worker. A shared
    /// library has `screentone-worker` beside it instead.
    #[default]
    ThisProgram,
    /// It runs in this other program.
    Program(PathBuf),
    /// It runs in this process, with no caps.
    None,
}

impl Worker {
    pub(crate) fn run(&self, job: Job, ask: Ask) -> Result<Module, Vec<Diagnostic>> {
        match self {
            Self::ThisProgram => {
                let program = startup::own_program().map_err(|reason| {
                    let hint = "install the whole package, or in Rust name the `screentone` command with `Loader::worker`";
                    Diagnostic::error(
                        Code::Input,
                        Place::START,
                        format!("GLSL has no worker, because {reason}; {hint}"),
                    )
                })?;
                parent::run(&program, &job, ask)
            }
            Self::Program(program) => parent::run(program, &job, ask),
            Self::None => front::run(job, ask),
        }
    }
}

/// What a worker says to its parent.
#[derive(Serialize, Deserialize)]
enum Message {
    Ready,
    Include(String, Place),
    Done(Result<Module, Vec<Diagnostic>>),
    Idle,
}

fn send(mut pipe: impl Write, message: &impl Serialize) -> io::Result<()> {
    let mut line = serde_json::to_vec(message)?;
    line.push(b'\n');
    pipe.write_all(&line)?;
    pipe.flush()
}
