//! Sending a result to a file or to standard output, and never to a file that the command reads.

use std::collections::HashSet;
use std::ffi::OsStr;
use std::io::{self, BufWriter, Write};
use std::path::Path;

use file_id::FileId;
use same_file::Handle;
use screentone::{Destination, Shader};

use crate::report::{self, Error};

/// The files that a command reads. They are known by identity, so no spelling of a path and no link gets past.
#[derive(Default)]
pub struct Sources {
    files: HashSet<FileId>,
    has_standard_input: bool,
}

impl Sources {
    /// A shader's own file and every file that it names.
    pub fn of_shader(path: &Path, shader: &Shader) -> Self {
        Self::default().with([path]).with(shader.files())
    }

    /// Adds these files. For `-` it is the file that standard input is redirected from, if there is one.
    pub fn with(mut self, paths: impl IntoIterator<Item = impl AsRef<Path>>) -> Self {
        for path in paths {
            let path = path.as_ref();
            if is_standard_stream(path) {
                self.has_standard_input = true;
            } else {
                self.files.extend(identity(path));
            }
        }
        self
    }

    pub fn includes(&self, path: &Path) -> bool {
        let Some(file) = identity(path) else { return false };
        self.files.contains(&file) || (self.has_standard_input && is_behind_standard_input(path))
    }

    /// The place to write `path` to, unless that is one of these files.
    pub fn destination(&self, path: &Path) -> Result<Destination, Error> {
        let destination = Destination::new(path)?;
        if self.includes(destination.path()) {
            let message = format!("`{}` is an input of this command; choose another output", path.display());
            return Err(Error::Message(message));
        }
        Ok(destination)
    }

    /// Gives `fill` the file at `path`, or standard output for `-`.
    pub fn write(
        &self,
        path: &Path,
        fill: impl FnOnce(&mut dyn Write) -> Result<(), screentone::Error>,
    ) -> Result<(), Error> {
        report::refuse_denied_warnings()?;
        if means_standard_output(path) {
            return to_standard_output(fill);
        }
        self.destination(path)?.write(fill).map_err(write_error)
    }
}

pub fn is_standard_stream(path: &Path) -> bool {
    path.as_os_str() == "-"
}

/// Why an input can be read only once, if that is so, in words that follow the name of an option.
pub fn cannot_read_again(path: &Path) -> Option<String> {
    if is_standard_stream(path) {
        return Some("cannot read standard input again; name a file".to_owned());
    }
    let is_device = path.exists() && !path.is_file() && !path.is_dir();
    is_device.then(|| format!("cannot read `{}` again, since it is no file", path.display()))
}

/// The identity of a regular file. Anything else has none, since it cannot be lost by writing to it.
fn identity(path: &Path) -> Option<FileId> {
    if path.is_file() { file_id::get_file_id(path).ok() } else { None }
}

/// Only Linux has a path that leads to that file, so the open files are compared.
fn is_behind_standard_input(path: &Path) -> bool {
    matches!((Handle::stdin(), Handle::from_path(path)), (Ok(input), Ok(file)) if input == file)
}

/// Whether an output is standard output by any name. That may be a file which is being appended to, and so must not be
/// replaced.
pub fn means_standard_output(path: &Path) -> bool {
    ["-", "/dev/stdout", "/dev/fd/1"].iter().any(|name| path.as_os_str() == *name)
}

pub fn print(text: &str) -> Result<(), Error> {
    to_standard_output(|out| Ok(out.write_all(text.as_bytes())?))
}

fn to_standard_output(
    fill: impl FnOnce(&mut dyn Write) -> Result<(), screentone::Error>,
) -> Result<(), Error> {
    let mut out = BufWriter::new(StandardOutput(io::stdout().lock()));
    fill(&mut out).and_then(|()| Ok(out.flush()?)).map_err(write_error)
}

fn write_error(error: screentone::Error) -> Error {
    if error.io_kind() == Some(io::ErrorKind::BrokenPipe) { Error::PipeClosed } else { error.into() }
}

/// Standard output, which names itself in its own errors so that one from elsewhere is never blamed on it.
struct StandardOutput(io::StdoutLock<'static>);

impl StandardOutput {
    fn blame(error: io::Error) -> io::Error {
        io::Error::new(error.kind(), format!("cannot write to standard output: {error}"))
    }
}

impl Write for StandardOutput {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.write(bytes).map_err(Self::blame)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush().map_err(Self::blame)
    }
}

/// What files that are made from this one are named after.
pub fn stem_of(path: &Path) -> &OsStr {
    match path.file_stem() {
        Some(stem) if !is_standard_stream(path) => stem,
        _ => "shader".as_ref(),
    }
}
