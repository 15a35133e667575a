//! A child process, whose log is read while it runs, and which never outlives its owner.

use std::io::{self, Read};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{Receiver, Sender, channel};
use std::thread::JoinHandle;
use std::time::Duration;

use screentone_load::Error;

use super::log::{self, Event, Line};
use crate::ahead::Ahead;
use crate::{Ffmpeg, MediaFile, Stop, input_error};

const SHOWN_ERRORS: usize = 3;
/// A frame is logged before it is sent, so a line that takes this long is not coming.
const LOG_PATIENCE: Duration = Duration::from_secs(20);

const INSTALL_ADVICE: &str = "install ffmpeg 5.1 or later, as with `apt install ffmpeg`, `brew install ffmpeg` or \
    `winget install ffmpeg`, or name it with `--ffmpeg`; GIF, APNG, WebP, numbered frames and WAV need none";

pub struct Process {
    child: Child,
    program: String,
    log: Option<JoinHandle<Vec<Line>>>,
    events: Receiver<Event>,
}

/// How a process ended.
pub struct Ending {
    /// If it failed, this says how, in words that follow a colon.
    pub failure: Option<String>,
    /// Whether it failed by its own choice, which means that its input was at fault.
    pub refused: bool,
    pub lines: Vec<Line>,
}

impl Process {
    /// Starts ffmpeg or ffprobe on a file, between the options for that input and those that follow it.
    pub fn start(
        program: &Path,
        before: &[&str],
        file: &MediaFile,
        after: &[&str],
    ) -> Result<(Self, impl Read + Send + use<>), Error> {
        let (output, stdout) = connection().map_err(|error| Error::reading(file.name(), error))?;
        let mut command = Command::new(program);
        command.arg("-hide_banner").args(before).args(file.input_arguments()).args(after);
        // These would colour the log, and write a copy of it to a file.
        command.env_remove("AV_LOG_FORCE_COLOR").env_remove("FFREPORT");
        let spawned = command.stdin(Stdio::null()).stdout(stdout).stderr(Stdio::piped()).spawn();
        let mut child = spawned.map_err(|error| {
            let reason = if error.kind() == io::ErrorKind::NotFound {
                "it was not found".into()
            } else {
                error.to_string()
            };
            let name = file.name();
            input_error(format!(
                "cannot run `{}` to read `{name}`: {reason}; {INSTALL_ADVICE}",
                program.display()
            ))
        })?;
        let stderr = child.stderr.take().expect("it is piped");
        let (sender, events) = channel();
        let log = Some(std::thread::spawn(move || log::read(stderr, &sender)));
        Ok((Self { child, program: program.display().to_string(), log, events }, output))
    }

    /// Waits for it to end, once its output has.
    pub fn finish(&mut self) -> Ending {
        let status = self.child.wait();
        let lines = self.log.take().and_then(|log| log.join().ok()).unwrap_or_default();
        let errors = lines.iter().filter(|line| line.is_error).take(SHOWN_ERRORS);
        let errors: String = errors.map(|line| format!("\n{}", line.text)).collect();
        let program = &self.program;
        let failure = match &status {
            Ok(status) if status.success() => None,
            Ok(status) => Some(format!("`{program}` failed ({status}){errors}")),
            Err(error) => Some(format!("`{program}` was lost: {error}")),
        };
        let refused = status.is_ok_and(|status| status.code().is_some()) && !errors.is_empty();
        Ending { failure, refused, lines }
    }
}

impl Ending {
    /// Fails if the process did.
    pub fn result(&self, name: &str) -> Result<(), Error> {
        match &self.failure {
            None => Ok(()),
            Some(failure) if self.refused => Err(input_error(format!(
                "`{name}` is damaged, cut short, or of a kind that cannot be decoded: {failure}"
            ))),
            Some(failure) => Err(input_error(format!("cannot decode `{name}`: {failure}"))),
        }
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        // These fail only if it has ended already.
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

/// Our end of a child's output, and the child's. Frames cross a socket in about half the time that a pipe takes.
#[cfg(unix)]
fn connection() -> io::Result<(impl Read + Send, Stdio)> {
    let (ours, theirs) = std::os::unix::net::UnixStream::pair()?;
    Ok((ours, std::os::fd::OwnedFd::from(theirs).into()))
}

#[cfg(not(unix))]
fn connection() -> io::Result<(impl Read + Send, Stdio)> {
    let (ours, theirs) = io::pipe()?;
    Ok((ours, theirs.into()))
}

/// An ffmpeg that writes blocks of one size, such as frames.
pub struct Decoder {
    process: Process,
    name: String,
    blocks: Ahead<Vec<u8>>,
    spent: Sender<Vec<u8>>,
}

impl Decoder {
    /// Starts decoding with the file's own timestamps. Any damage is a failure, rather than being painted over.
    pub fn start(
        ffmpeg: &Ffmpeg,
        before: &[&str],
        file: &MediaFile,
        after: &[&str],
        block_bytes: usize,
    ) -> Result<Self, Error> {
        let common = ["-nostdin", "-nostats", "-loglevel", "repeat+level+info", "-xerror", "-copyts"];
        let before = [&common, before].concat();
        // The file's tags would be logged again among the frames, where they could pass for ffmpeg's own words.
        let after = [after, &["-map_metadata", "-1", "-map_chapters", "-1", "pipe:1"]].concat();
        let (process, mut output) = Process::start(ffmpeg.program(), &before, file, &after)?;
        let (spent, spare) = channel::<Vec<u8>>();
        let blocks = Ahead::new(move |sender| {
            loop {
                let mut block = spare.try_recv().unwrap_or_else(|_| Vec::with_capacity(block_bytes));
                block.clear();
                let read = output.by_ref().take(block_bytes as u64).read_to_end(&mut block);
                if !read.is_ok_and(|bytes| bytes > 0) || sender.send(block).is_err() {
                    return;
                }
            }
        });
        Ok(Self { process, name: file.name().to_owned(), blocks, spent })
    }

    /// The next block. Only the last may be short, and after it there is none unless ffmpeg failed.
    pub fn next(&mut self, stop: Stop) -> Result<Option<Vec<u8>>, Error> {
        let block = self.blocks.next(stop)?;
        if block.is_none() {
            self.process.finish().result(&self.name)?;
        }
        Ok(block)
    }

    /// The timestamp of the frame that has just come, if it has one.
    pub fn stamp(&self) -> Result<Option<i64>, Error> {
        let Self { name, process: Process { program, events, .. }, .. } = self;
        match events.recv_timeout(LOG_PATIENCE) {
            Ok(Event::Frame(stamp)) => Ok(stamp),
            Ok(Event::Concealed) => {
                Err(input_error(format!("`{name}` is damaged: part of a frame cannot be decoded")))
            }
            Err(_) => {
                Err(input_error(format!("cannot decode `{name}`: `{program}` gave no time for a frame")))
            }
        }
    }

    /// Takes back a block to fill again, which spares the system from clearing new pages for each frame.
    pub fn recycle(&self, block: Vec<u8>) {
        // Nobody takes it after the last block.
        let _ = self.spent.send(block);
    }
}
