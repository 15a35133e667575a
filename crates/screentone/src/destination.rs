//! The one way in which Screentone writes a file.
//!
//! The bytes go to a temporary file beside the target, which is synced and then renamed. So the target is whole at
//! every moment, and after a crash.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Component, Path, PathBuf, Prefix};
use std::sync::{Mutex, MutexGuard, PoisonError};

use tempfile::NamedTempFile;

use crate::Error;
use crate::process::PerProcess;

/// As many as Linux follows before it calls them a loop.
const MAX_LINKS: usize = 40;

/// The temporary files that are being written.
static UNFINISHED: PerProcess<Mutex<Vec<PathBuf>>> = PerProcess::new();

fn unfinished() -> MutexGuard<'static, Vec<PathBuf>> {
    UNFINISHED.get().lock().unwrap_or_else(PoisonError::into_inner)
}

/// Writes a file whole or not at all; see [`Destination`].
///
/// ```
/// use screentone::{Format, Renderer, Shader, write_file};
///
/// # let folder = tempfile::tempdir()?;
/// # let path = folder.path().join("out/dots.png");
/// let shader = Shader::preset("halftone_dots")?;
/// let mut renderer = Renderer::new(&shader)?;
/// write_file(&path, |out| renderer.write(&shader.inputs(), Format::Png, out))?;
/// assert!(std::fs::read(&path)?.starts_with(b"\x89PNG"));
/// # Ok::<(), screentone::Error>(())
/// ```
pub fn write_file(
    path: impl AsRef<Path>,
    fill: impl FnOnce(&mut dyn Write) -> Result<(), Error>,
) -> Result<(), Error> {
    Destination::new(path)?.write(fill)
}

/// A place that a file may be written to.
///
/// A file that is there is replaced in one step, and keeps its permissions. A symbolic link is followed, missing
/// folders are made, and a device or a pipe is written to rather than replaced.
#[derive(Debug)]
pub struct Destination {
    /// The path as it was given, which messages use.
    named: PathBuf,
    real: PathBuf,
    is_device: bool,
}

impl Destination {
    /// Refuses a folder or a read-only file. Nothing is changed yet.
    pub fn new(path: impl AsRef<Path>) -> Result<Self, Error> {
        let named = path.as_ref();
        let refuse = |error| cannot_write(named, &error);
        // Even asking what such a path is would connect to a pipe, and so use it up.
        if names_windows_device(named) {
            return Ok(Self { named: named.to_owned(), real: named.to_owned(), is_device: true });
        }
        let real = resolve(named).map_err(refuse)?;
        if real.is_dir() || named.to_string_lossy().ends_with(std::path::is_separator) {
            let message = format!("`{}` is a folder; name a file in it", named.display());
            return Err(io::Error::new(io::ErrorKind::IsADirectory, message).into());
        }
        // A link such as `/dev/fd/3` may lead to a pipe, which has no path of its own.
        let device = [named, &real].into_iter().find(|path| path.exists() && !path.is_file());
        if let Some(device) = device {
            return Ok(Self { named: named.to_owned(), real: device.to_owned(), is_device: true });
        }
        check_replaceable(&real).map_err(refuse)?;
        Ok(Self { named: named.to_owned(), real, is_device: false })
    }

    /// The file that would be written, once links and `..` are followed. It need not exist.
    pub fn path(&self) -> &Path {
        &self.real
    }

    /// Gives `fill` the file. If either fails, an old file stays as it was.
    pub fn write(self, fill: impl FnOnce(&mut dyn Write) -> Result<(), Error>) -> Result<(), Error> {
        let refuse = |error| cannot_write(&self.named, &error);
        if self.is_device {
            let device = File::options().write(true).open(&self.real).map_err(refuse)?;
            return self.fill(&device, fill);
        }
        let temporary = self.begin().map_err(refuse)?;
        let listed = temporary.path().to_owned();
        let written =
            self.fill(temporary.as_file(), fill).and_then(|()| Ok(self.finish(temporary).map_err(refuse)?));
        unfinished().retain(|path| *path != listed);
        written
    }

    /// Removes every temporary file that is being written, and lets no other be started while `then` runs. A
    /// program calls it when a signal ends it, and exits inside `then`.
    pub fn abandon_all<T>(then: impl FnOnce() -> T) -> T {
        let unfinished = unfinished();
        for path in unfinished.iter() {
            let _ = fs::remove_file(path);
        }
        then()
    }

    fn folder(&self) -> &Path {
        self.real.parent().unwrap_or(&self.real)
    }

    fn begin(&self) -> io::Result<NamedTempFile> {
        fs::create_dir_all(self.named.parent().unwrap_or(Path::new("")))?;
        let mut unfinished = unfinished();
        // It is made as any new file is, rather than private to its owner.
        let create = |path: &Path| File::create_new(path);
        let temporary = tempfile::Builder::new().prefix(".screentone-").make_in(self.folder(), create)?;
        // The permissions come first, so that no byte of a private file is ever open to others.
        if let Ok(old) = fs::metadata(&self.real) {
            keep_owner(temporary.as_file(), &old);
            temporary.as_file().set_permissions(old.permissions())?;
        }
        unfinished.push(temporary.path().to_owned());
        Ok(temporary)
    }

    fn fill(&self, file: &File, fill: impl FnOnce(&mut dyn Write) -> Result<(), Error>) -> Result<(), Error> {
        let mut out = BufWriter::new(NamedWriter { file, name: &self.named });
        fill(&mut out)?;
        Ok(out.flush()?)
    }

    fn finish(&self, mut temporary: NamedTempFile) -> io::Result<()> {
        temporary.as_file().sync_all()?;
        // On Windows, `persist` fails on a long path and on a file that anyone is reading, and this does not.
        fs::rename(temporary.path(), &self.real)?;
        temporary.disable_cleanup(true);
        // This makes the new name last too. Not every system can open a folder, and the file is whole either way.
        let _ = File::open(self.folder()).and_then(|folder| folder.sync_all());
        Ok(())
    }
}

/// Puts the file's name in its own errors, so that a failure elsewhere is never blamed on it.
struct NamedWriter<'a> {
    file: &'a File,
    name: &'a Path,
}

impl Write for NamedWriter<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.file.write(bytes).map_err(|error| cannot_write(self.name, &error))
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file.flush().map_err(|error| cannot_write(self.name, &error))
    }
}

fn cannot_write(path: &Path, error: &io::Error) -> io::Error {
    io::Error::new(error.kind(), format!("cannot write `{}`: {error}", path.display()))
}

/// Whether it is one such as `NUL` or `\\.\pipe\frames`. A drive, as in `\\.\C:\a.png`, holds ordinary files.
fn names_windows_device(path: &Path) -> bool {
    let Ok(path) = std::path::absolute(path) else { return false };
    let Some(Component::Prefix(prefix)) = path.components().next() else { return false };
    matches!(prefix.kind(), Prefix::DeviceNS(name) if !name.as_encoded_bytes().ends_with(b":"))
}

/// Where a path leads once its missing folders are made. Unlike `canonicalize`, it sees through `new/../a.png`.
pub(crate) fn resolve(path: &Path) -> io::Result<PathBuf> {
    let mut real = PathBuf::new();
    let mut links_left = MAX_LINKS;
    follow(&mut real, &std::path::absolute(path)?, &mut links_left)?;
    Ok(real)
}

/// Walks `path` from `real`, which never has a link in it.
fn follow(real: &mut PathBuf, path: &Path, links_left: &mut usize) -> io::Result<()> {
    for component in path.components() {
        if component == Component::ParentDir {
            real.pop();
            continue;
        }
        real.push(component);
        if let Ok(target) = fs::read_link(&real) {
            *links_left = links_left.checked_sub(1).ok_or(io::Error::other("its links form a loop"))?;
            real.pop();
            follow(real, &target, links_left)?;
        }
    }
    Ok(())
}

/// Renaming asks only for the folder's permission, so the file's own is checked here.
fn check_replaceable(path: &Path) -> io::Result<()> {
    if let Some(file) = path.ancestors().skip(1).find(|ancestor| ancestor.is_file()) {
        let message = format!("`{}` is a file, not a folder", file.display());
        return Err(io::Error::new(io::ErrorKind::NotADirectory, message));
    }
    let Ok(old) = fs::metadata(path) else { return Ok(()) };
    // The superuser may open any file, but means the same by a file that nobody may write.
    if old.permissions().readonly() {
        return Err(io::Error::new(io::ErrorKind::PermissionDenied, "it is read-only"));
    }
    File::options().write(true).open(path).map(drop)
}

/// Only the superuser can give a file away, and only a member of a group can give it to that group.
#[cfg(unix)]
fn keep_owner(file: &File, old: &fs::Metadata) {
    use std::os::unix::fs::{MetadataExt, fchown};
    let _ = fchown(file, None, Some(old.gid()));
    let _ = fchown(file, Some(old.uid()), None);
}

#[cfg(not(unix))]
fn keep_owner(_: &File, _: &fs::Metadata) {}
