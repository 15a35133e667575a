//! A scratch folder to run the command in, and what a run left.

use std::fs;
use std::io::{Cursor, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

use serde_json::Value;
use tempfile::TempDir;

/// Black at the left, and brighter to the right.
pub const FADE: &str = "\
@shader #fade {
  // @step gain .25
  @uniform gain: float(0, 1, .5);
  @fragment { color: mix(#000, #fff, fract(uv_u) * gain); }
}
";

/// Refused with `RANGE`.
pub const HOT: &str = "\
@shader #hot {
  @uniform heat: float(0, 2, 1);
  @fragment { color: mix(#000, #f80, heat); }
}
";

/// The working folder of the commands that it runs.
pub struct Folder(TempDir);

impl Folder {
    pub fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    pub fn with(self, name: impl AsRef<Path>, contents: impl AsRef<[u8]>) -> Self {
        self.write(name, contents);
        self
    }

    pub fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: impl AsRef<Path>, contents: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(&name).parent().unwrap()).unwrap();
        fs::write(self.path(name), contents).unwrap();
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    /// What is directly in it, hidden files too, in order.
    pub fn names(&self) -> Vec<String> {
        let entries = fs::read_dir(&self.0).unwrap();
        let mut names: Vec<String> =
            entries.map(|entry| entry.unwrap().file_name().to_string_lossy().into_owned()).collect();
        names.sort();
        names
    }

    /// The command with the words of `line` as arguments, with no colour, no input and its output caught.
    pub fn command(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_screentone"));
        command.args(line.split_whitespace()).current_dir(&self.0).env("NO_COLOR", "1");
        // Without it, Mesa's Vulkan layer complains on standard error.
        command.env("XDG_RUNTIME_DIR", self.0.path());
        command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    pub fn run(&self, line: &str) -> Run {
        Run::of(&mut self.command(line))
    }

    pub fn run_with_input(&self, line: &str, input: impl AsRef<[u8]>) -> Run {
        let mut child = self.command(line).stdin(Stdio::piped()).spawn().unwrap();
        child.stdin.take().unwrap().write_all(input.as_ref()).unwrap();
        Run::ended(line, child.wait_with_output().unwrap())
    }

    /// The RGBA bytes that `render` draws with these arguments.
    #[track_caller]
    pub fn pixels(&self, arguments: &str) -> Vec<u8> {
        self.run(&format!("render {arguments} -o - --format rgba")).ok().stdout
    }
}

/// A command that has ended.
pub struct Run {
    line: String,
    /// None if a signal ended it.
    status: Option<i32>,
    pub stdout: Vec<u8>,
    pub stderr: String,
}

impl Run {
    pub fn of(command: &mut Command) -> Self {
        Self::ended(&format!("{command:?}"), command.output().unwrap())
    }

    pub fn ended(line: &str, Output { status, stdout, stderr }: Output) -> Self {
        Self {
            line: line.to_owned(),
            status: status.code(),
            stdout,
            stderr: String::from_utf8(stderr).unwrap(),
        }
    }

    #[track_caller]
    pub fn exits(self, status: i32) -> Self {
        assert_eq!(self.status, Some(status), "{}\n{}", self.line, self.stderr);
        self
    }

    /// Requires success, with nothing on standard error.
    #[track_caller]
    pub fn ok(self) -> Self {
        assert_eq!(self.stderr, "", "{}", self.line);
        self.exits(0)
    }

    /// Requires `words` on standard error.
    #[track_caller]
    pub fn says(self, words: &str) -> Self {
        assert!(self.stderr.contains(words), "{} did not say {words:?}, but\n{}", self.line, self.stderr);
        self
    }

    pub fn text(&self) -> &str {
        str::from_utf8(&self.stdout).unwrap()
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_slice(&self.stdout).unwrap()
    }

    pub fn json_lines(&self) -> Vec<Value> {
        self.text().lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }
}

/// Whether the command has the web player, which pages with figures and bundles need. A build may leave it out.
#[track_caller]
pub fn has_player() -> bool {
    screentone_testkit::needs::has("Node.js, to build the web player", screentone_web::element().is_ok())
}

/// The back ends that run here, of which the first is `portable`.
pub fn backends() -> Vec<&'static str> {
    let runs = |backend: &&str| {
        !Folder::new().run(&format!("bench woven --size 1x1 --backend {backend}")).stdout.is_empty()
    };
    ["portable", "neon", "avx2", "avx512", "gpu"].into_iter().filter(runs).collect()
}

pub fn keys(object: &Value) -> Vec<&str> {
    object.as_object().unwrap().keys().map(String::as_str).collect()
}

/// The size of an 8-bit PNG, and its pixels as RGBA.
pub fn decode_png(file: &[u8]) -> ((u32, u32), Vec<u8>) {
    let mut reader = png::Decoder::new(Cursor::new(file)).read_info().unwrap();
    let mut bytes = vec![0; reader.output_buffer_size().unwrap()];
    let frame = reader.next_frame(&mut bytes).unwrap();
    reader.finish().unwrap();
    let pixels = bytes.chunks(frame.color_type.samples());
    let rgba = pixels.flat_map(|pixel| pixel.iter().copied().chain([255]).take(4));
    ((frame.width, frame.height), rgba.collect())
}

/// Lets the commands that are run hear a hang-up, even if the tests run under `nohup`. A child inherits a signal that
/// is ignored, but one that is caught starts at its default.
#[cfg(unix)]
pub fn hear_hang_ups() {
    signal_hook::flag::register(signal_hook::consts::SIGHUP, std::sync::Arc::default()).unwrap();
}
