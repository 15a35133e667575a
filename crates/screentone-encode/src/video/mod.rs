//! Writes MP4 and WebM, by piping raw frames to ffmpeg.

mod arguments;
mod feed;

use std::ffi::OsString;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Command, ExitStatus, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use crate::{Bands, Canvas, Timing, spool};
use feed::feed;

/// How many lines of ffmpeg's errors are passed on. The first names the cause.
const MAX_ERROR_LINES: usize = 6;
const POLL: Duration = Duration::from_millis(5);

/// A kind of video file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Container {
    /// H.264, with its index first.
    Mp4,
    /// VP9, which can keep alpha.
    Webm,
    /// ProRes 422 HQ, or with alpha 4444. Its bands have 16 bits a channel.
    Mov,
}

/// The sound of a video.
pub enum Soundtrack<'a> {
    /// It is these samples.
    Samples(&'a mut dyn crate::Samples),
    /// It is in a file that ffmpeg reads.
    File(SoundFile),
}

/// The tracks of a file, from some time on.
pub struct SoundFile {
    /// The arguments by which ffmpeg takes the file as an input.
    pub input: Vec<OsString>,
    /// The index of each track among the file's streams, and ffmpeg's name for its codec.
    pub tracks: Vec<(u32, String)>,
    /// What the file's own clock shows at the video's first frame.
    pub start: f64,
    /// Whether sound before that is left out. It can then not be copied, since a packet cannot be cut.
    pub skips: bool,
    /// The seconds after which it is cut, if it would outlast the video.
    pub cut: Option<f64>,
}

/// How to run ffmpeg.
pub struct Ffmpeg<'a> {
    /// A path, or a name to look for in `PATH`.
    pub program: &'a Path,
    /// The kind of file to write.
    pub container: Container,
    /// The quality, from 1 to 100.
    pub quality: u8,
    /// A function that is polled while ffmpeg runs. If it fails, ffmpeg is killed at once.
    pub check: &'a (dyn Fn() -> io::Result<()> + Sync),
}

impl Ffmpeg<'_> {
    fn cannot_start(&self, error: &io::Error) -> io::Error {
        let advice = "video needs ffmpeg, with libx264 for MP4 and libvpx for WebM, as `apt install ffmpeg`, \
            `brew install ffmpeg` or `winget install ffmpeg` gives it; GIF, APNG, WAV and numbered frames do not";
        let reason = match error.kind() {
            io::ErrorKind::NotFound => "it was not found".to_owned(),
            _ => error.to_string(),
        };
        io::Error::other(format!("cannot run `{}`: {reason}; {advice}", self.program.display()))
    }
}

impl Container {
    /// The size that it stores. Where chroma is kept once for each 2×2 pixels, each side is rounded up to be even.
    pub fn stored_size(self, size: [u32; 2]) -> [u32; 2] {
        if self == Self::Mov { size } else { size.map(|side| side.next_multiple_of(2)) }
    }
}

/// Writes a video, repeating the last column or row of an odd size. ffmpeg must seek, so it writes to a
/// temporary file, and `out` gets nothing unless it succeeds.
pub fn write_video(
    mut out: impl Write,
    canvas: &Canvas,
    timing: &Timing,
    ffmpeg: &Ffmpeg,
    sound: Option<Soundtrack>,
    bands: &mut dyn Bands,
) -> io::Result<()> {
    let folder = tempfile::Builder::new().prefix("screentone-").tempdir().map_err(spool::blame_folder)?;
    let path = std::path::absolute(folder.path().join("video"))?;
    let mut command = Command::new(ffmpeg.program);
    let sound = match sound {
        Some(Soundtrack::Samples(samples)) => Some(spool_samples(samples, &path.with_file_name("sound"))?),
        Some(Soundtrack::File(file)) => Some(file),
        None => None,
    };
    command.args(arguments::all(ffmpeg, canvas, timing, sound.as_ref())).arg(&path);
    let child = command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::piped()).spawn();
    let mut child = child.map_err(|error| ffmpeg.cannot_start(&error))?;
    let (stdin, stderr) = child.stdin.take().zip(child.stderr.take()).expect("both are piped");

    let error_lines = std::thread::spawn(|| {
        let mut kept = String::new();
        // Later lines are still read, or ffmpeg would block on a full pipe.
        for (index, line) in BufReader::new(stderr).split(b'\n').map_while(Result::ok).enumerate() {
            if index < MAX_ERROR_LINES {
                kept.push('\n');
                kept.push_str(String::from_utf8_lossy(&line).trim_end());
            }
        }
        kept
    });
    let abandoned = AtomicBool::new(false);
    let (fed, ended) = std::thread::scope(|scope| {
        let watcher = scope.spawn(|| -> io::Result<ExitStatus> {
            loop {
                let checked = (ffmpeg.check)();
                if checked.is_err() || abandoned.load(Ordering::Relaxed) {
                    child.kill()?;
                    let status = child.wait()?;
                    checked?;
                    return Ok(status);
                }
                match child.try_wait()? {
                    Some(status) => return Ok(status),
                    None => std::thread::sleep(POLL),
                }
            }
        });
        let fed = feed(stdin, canvas, timing, ffmpeg.container, bands);
        // If drawing failed, ffmpeg must be killed. With its input closed, it would finish the part that it has.
        abandoned.store(fed.as_ref().is_err_and(|error| !is_broken_pipe(error)), Ordering::Relaxed);
        (fed, watcher.join().expect("the watcher does not panic"))
    });

    let status = ended?;
    // Some releases of ffmpeg exit with 0 on a full disk, and none says whose disk it is.
    spool::check_room(&path)?;
    let file = File::open(&path).ok();
    let file = file.filter(|file| file.metadata().is_ok_and(|metadata| metadata.len() > 0));
    let what_happened = match (fed, file) {
        (Err(error), _) if !is_broken_pipe(&error) => return Err(error),
        _ if !status.success() => format!("failed ({status})"),
        (Err(_), _) => "ended before it had read every frame".into(),
        (Ok(()), None) => "wrote nothing".into(),
        (Ok(()), Some(mut file)) => {
            io::copy(&mut file, &mut out)?;
            return out.flush();
        }
    };
    let error_lines = error_lines.join().unwrap_or_default();
    Err(io::Error::other(format!("`{}` {what_happened}{error_lines}", ffmpeg.program.display())))
}

/// Writes samples to a file first, since ffmpeg has only one standard input.
fn spool_samples(samples: &mut dyn crate::Samples, path: &Path) -> io::Result<SoundFile> {
    let mut file = File::create(path).map_err(spool::blame_folder)?;
    while let Some(block) = samples.next()? {
        let bytes: Vec<u8> = block.as_flattened().iter().flat_map(|level| level.to_le_bytes()).collect();
        file.write_all(&bytes).map_err(spool::blame_folder)?;
    }
    let rate = samples.rate().to_string();
    let form = ["-f", "f32le", "-ac", "2", "-ar", &rate, "-i"].map(OsString::from);
    let input = form.into_iter().chain([path.into()]).collect();
    Ok(SoundFile { input, tracks: vec![(0, "pcm_f32le".to_owned())], start: 0.0, skips: false, cut: None })
}

/// Returns whether the error means that ffmpeg stopped reading its input.
fn is_broken_pipe(error: &io::Error) -> bool {
    error.kind() == io::ErrorKind::BrokenPipe
}
