//! Writing results so that a failure or an interruption leaves an old file whole.

use std::ffi::OsStr;
use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use screentone::{Error, Shader};

use crate::args::{Values, is_standard_stream};
use crate::loading::Loading;
use crate::report::Failure;

/// The file being written beside its target.
static UNFINISHED: Mutex<Option<PathBuf>> = Mutex::new(None);

/// Removes the unfinished file, and lets no other be started while `then` runs.
pub fn abandon<T>(then: impl FnOnce() -> T) -> T {
    let unfinished = UNFINISHED.lock().unwrap_or_else(PoisonError::into_inner);
    let _ = unfinished.as_ref().map(fs::remove_file);
    then()
}

pub fn print(text: &str) -> Result<(), Failure> {
    write(Path::new("-"), |out| Ok(out.write_all(text.as_bytes())?))
}

/// What files that are made from this one are named after.
pub fn stem_of(path: &Path) -> &OsStr {
    path.file_stem().filter(|_| !is_standard_stream(path)).unwrap_or("shader".as_ref())
}

/// The files that a command reads.
pub fn sources<'a>(
    path: &'a Path,
    shader: &'a Shader,
    values: &'a Values,
    loading: &'a Loading,
) -> Vec<&'a Path> {
    let named = [path].into_iter().chain(values.file.as_deref()).chain(loading.texture_files());
    named.chain(shader.includes().map(Path::new)).chain(shader.images()).collect()
}

pub fn spare_all(sources: &[&Path], target: &Path) -> Result<(), Failure> {
    sources.iter().try_for_each(|source| spare(source, target))
}

/// Refuses to write over a file that a result is made from.
pub fn spare(source: &Path, target: &Path) -> Result<(), Failure> {
    match (fs::canonicalize(source), fs::canonicalize(target)) {
        (Ok(source), Ok(resolved)) if source == resolved && source.is_file() => Err(Failure::Message(
            format!("`{}` is an input of this command; choose another output", target.display()),
        )),
        _ => Ok(()),
    }
}

/// Gives `fill` the file at `path`, or standard output for `-`.
pub fn write(path: &Path, fill: impl FnOnce(&mut dyn Write) -> Result<(), Error>) -> Result<(), Failure> {
    if (path.is_dir() && !is_standard_stream(path))
        || path.to_string_lossy().ends_with(std::path::is_separator)
    {
        return Err(Failure::Message(format!("`{}` is a folder; name a file in it", path.display())));
    }
    let buffered = |sink: &mut dyn Write| {
        let mut out = BufWriter::new(sink);
        fill(&mut out)?;
        Ok(out.flush()?)
    };
    let written = if is_standard_stream(path) {
        buffered(&mut io::stdout().lock())
    } else if fs::metadata(path).is_ok_and(|metadata| !metadata.is_file()) {
        // A device or a pipe must not be replaced.
        File::options().write(true).open(path).map_err(Error::from).and_then(|mut file| buffered(&mut file))
    } else {
        replace(path, buffered)
    };
    written.map_err(|error| match error.io_kind() {
        Some(io::ErrorKind::BrokenPipe) => Failure::PipeClosed,
        Some(_) if is_standard_stream(path) => {
            Failure::Message(format!("cannot write to standard output: {error}"))
        }
        Some(_) => Failure::Message(format!("cannot write `{}`: {error}", path.display())),
        None => error.into(),
    })
}

fn replace(path: &Path, fill: impl FnOnce(&mut dyn Write) -> Result<(), Error>) -> Result<(), Error> {
    // Through a symbolic link, it is the linked file that is replaced.
    let path = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
    let folder = path.parent().unwrap_or(&path);
    if let Some(file) = folder.ancestors().find(|ancestor| ancestor.is_file()) {
        let message = format!("`{}` is a file, not a folder", file.display());
        return Err(io::Error::new(io::ErrorKind::NotADirectory, message).into());
    }
    fs::create_dir_all(folder)?;
    let mut temporary = {
        let mut unfinished = UNFINISHED.lock().unwrap_or_else(PoisonError::into_inner);
        // Made as any new file is, rather than private to its owner.
        let temporary =
            tempfile::Builder::new().prefix(".screentone-").make_in(folder, |path| File::create_new(path))?;
        *unfinished = Some(temporary.path().to_owned());
        temporary
    };
    fill(temporary.as_file_mut())?;
    if let Ok(old) = fs::metadata(&path) {
        temporary.as_file().set_permissions(old.permissions())?;
    }
    temporary.persist(&path).map_err(|failure| failure.error)?;
    Ok(())
}
