//! Writes MP4 and WebM, by piping raw frames to ffmpeg.

use std::fs::File;
use std::io::{self, BufRead, BufReader, BufWriter, Write};
use std::path::Path;
use std::process::{ChildStdin, Command, ExitStatus, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use crate::{Bands, Canvas, Effort, Timing, spool};

/// How many lines of ffmpeg's errors are passed on. The first names the cause.
const MAX_ERROR_LINES: usize = 6;
const POLL: Duration = Duration::from_millis(5);

/// Left alone, ffmpeg converts with the BT.601 matrix, rounds down, and tags nothing; players then guess BT.709
/// and shift every colour. The transfer is tagged as sRGB, which is how a browser shows a PNG.
const COLOUR_FILTERS: &str = "scale=out_color_matrix=bt709:out_range=tv:flags=bicubic+accurate_rnd,\
    setparams=colorspace=bt709:color_primaries=bt709:color_trc=iec61966-2-1:range=tv";
const COLOUR_TAGS: &str = "-colorspace bt709 -color_primaries bt709 -color_trc iec61966-2-1 -color_range tv";

/// A kind of video file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Container {
    /// H.264, with its index first.
    Mp4,
    /// VP9, which can keep alpha.
    Webm,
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
    fn arguments(&self, canvas: &Canvas, timing: &Timing) -> String {
        let [width, height] = even(canvas);
        let (frames, seconds) = timing.rate;
        let (preset, speed) = match canvas.effort {
            Effort::None => ("ultrafast", 5),
            Effort::Fast => ("veryfast", 4),
            Effort::Balanced => ("medium", 2),
            Effort::Best => ("slower", 1),
        };
        // Quality runs from the codec's worst rate factor down to 11, where neither codec shows any loss.
        let factor = |worst: u32| worst - (worst - 11) * u32::from(self.quality) / 100;
        let pixels = if canvas.alpha { "yuva420p" } else { "yuv420p" };
        let codec = match self.container {
            Container::Mp4 => {
                format!("libx264 -preset {preset} -crf {} -movflags +faststart -f mp4", factor(51))
            }
            Container::Webm => {
                format!("libvpx-vp9 -cpu-used {speed} -row-mt 1 -crf {} -b:v 0 -f webm", factor(63))
            }
        };
        format!(
            "-hide_banner -loglevel error -xerror -f rawvideo -pixel_format rgba -video_size {width}x{height} \
             -framerate {frames}/{seconds} -i pipe:0 -vf {COLOUR_FILTERS} -pix_fmt {pixels} {COLOUR_TAGS} \
             -fflags +bitexact -c:v {codec}"
        )
    }

    fn cannot_start(&self, error: &io::Error) -> io::Error {
        let advice = "video needs ffmpeg, with libx264 for MP4 and libvpx for WebM; GIF, APNG and numbered frames do not";
        let reason = match error.kind() {
            io::ErrorKind::NotFound => "it was not found".to_owned(),
            _ => error.to_string(),
        };
        io::Error::other(format!("cannot run `{}`: {reason}; {advice}", self.program.display()))
    }
}

/// Rounds the size up to even numbers, because chroma is stored once for each 2×2 pixels.
fn even(canvas: &Canvas) -> [u32; 2] {
    [canvas.width, canvas.height].map(|side| side.next_multiple_of(2))
}

/// Writes a video, repeating the last column or row of an odd size. ffmpeg must seek, so it writes to a
/// temporary file, and `out` gets nothing unless it succeeds.
pub fn write_video(
    mut out: impl Write,
    canvas: &Canvas,
    timing: &Timing,
    ffmpeg: &Ffmpeg,
    bands: &mut dyn Bands,
) -> io::Result<()> {
    let folder = tempfile::Builder::new().prefix("screentone-").tempdir().map_err(spool::blame_folder)?;
    let path = std::path::absolute(folder.path().join("video"))?;
    let mut command = Command::new(ffmpeg.program);
    command.args(ffmpeg.arguments(canvas, timing).split(' ')).arg(&path);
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
        let fed = feed(stdin, canvas, timing, bands);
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

/// Returns whether the error means that ffmpeg stopped reading its input.
fn is_broken_pipe(error: &io::Error) -> bool {
    error.kind() == io::ErrorKind::BrokenPipe
}

fn feed(stdin: ChildStdin, canvas: &Canvas, timing: &Timing, bands: &mut dyn Bands) -> io::Result<()> {
    let mut pipe = BufWriter::with_capacity(64 << 10, stdin);
    let row_bytes = canvas.row_bytes();
    let padding = 4 * (canvas.width % 2) as usize;
    for _ in timing.frames.clone() {
        canvas.each_band(bands, |top, band| {
            let is_last = top + band.len() / row_bytes == canvas.height as usize;
            let mut write_rows = |rows: &[u8]| {
                if padding == 0 {
                    return pipe.write_all(rows);
                }
                for row in rows.chunks_exact(row_bytes) {
                    pipe.write_all(row)?;
                    pipe.write_all(&row[row_bytes - padding..])?;
                }
                Ok(())
            };
            write_rows(band)?;
            if is_last && canvas.height % 2 == 1 {
                write_rows(&band[band.len() - row_bytes..])?;
            }
            Ok(())
        })?;
    }
    pipe.flush()
}
