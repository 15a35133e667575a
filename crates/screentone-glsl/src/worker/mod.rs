//! Running the front end in a process of its own, under caps on time and memory.
//!
//! The two take turns, one line of JSON each: the worker says that it is ready and is given a job, asks
//! for each include and is answered, and ends with its result.

mod child;
mod parent;

use std::io::{self, Write};

use serde::{Deserialize, Serialize};

use crate::front::Module;
use crate::{Fault, Place};
pub use child::serve_if_asked;
pub(crate) use parent::run;

/// The messages may change with any release, so a worker answers only to its own.
const ARGUMENT: &str = concat!("--screentone-worker=", env!("CARGO_PKG_VERSION"));
/// Processor time, so that neither a busy machine nor a suspended one refuses a good shader.
const MAX_SECONDS: u64 = 5;
/// For a worker that is stuck without working, and for systems that cannot cap processor time.
const MAX_WALL_SECONDS: u32 = 120;
const MAX_GIB: u64 = 1;

#[derive(Serialize, Deserialize)]
enum Message {
    Ready,
    Include(String, Place),
    Done(Result<Module, Vec<Fault>>),
}

fn send(mut pipe: impl Write, message: &impl Serialize) -> io::Result<()> {
    let mut line = serde_json::to_vec(message)?;
    line.push(b'\n');
    pipe.write_all(&line).and_then(|()| pipe.flush())
}
