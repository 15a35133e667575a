//! The studio's own files, in `.screentone` inside the opened folder. They are kept there because a browser's
//! storage is lost when the port changes.

use std::path::{Path, PathBuf};
use std::{fs, io};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use tempfile::TempPath;

use crate::error::{Error, Result};
use crate::folder::{self, Folder};

const FOLDER: &str = ".screentone";
const IGNORE_FILE: &str = ".gitignore";
/// No file of the store is read whole if it is larger than this, which is the limit on an image.
pub const MAX_BYTES: usize = 256 << 20;

/// A file's name within the opened folder, as the user is told it.
pub fn shown(name: &str) -> String {
    format!("{FOLDER}/{name}")
}

pub fn path(folder: &Folder, name: &str) -> Result<PathBuf> {
    folder.resolve(&shown(name))
}

pub fn names(folder: &Folder) -> Vec<String> {
    folder.entries(FOLDER)
}

pub fn read(folder: &Folder, name: &str) -> Result<Option<Vec<u8>>> {
    folder::read_bytes(&path(folder, name)?, &shown(name), MAX_BYTES)
}

/// Reads a stored format at the version `known`. A file that is damaged or of another version is an error, so that it
/// is not written over.
pub fn read_json<T: DeserializeOwned>(folder: &Folder, name: &str, known: u32) -> Result<Option<T>> {
    #[derive(Deserialize)]
    struct Versioned {
        version: u32,
    }
    let Some(json) = read(folder, name)? else { return Ok(None) };
    let unusable = |reason: String| Error::new(format!("`{}` {reason}; move it away to go on", shown(name)));
    let damaged = |error: serde_json::Error| unusable(format!("is damaged ({error})"));
    let Versioned { version } = serde_json::from_slice(&json).map_err(damaged)?;
    if version != known {
        return Err(unusable(format!("is of version {version}, and this release reads {known}")));
    }
    serde_json::from_slice(&json).map(Some).map_err(damaged)
}

/// Makes the store's folder if there is none, and gives its path.
fn prepare(folder: &Folder) -> Result<PathBuf> {
    let home = folder.resolve(FOLDER)?;
    let ignore_file = path(folder, IGNORE_FILE)?;
    if !ignore_file.exists() {
        // A photo may be dropped from somewhere more private than the opened folder.
        create_private_folder(&home)
            .map_err(|error| Error::new(format!("cannot make the folder `{FOLDER}`: {error}")))?;
        folder::replace(&ignore_file, b"*\n")?;
    }
    Ok(home)
}

pub fn write(folder: &Folder, name: &str, bytes: &[u8]) -> Result<()> {
    prepare(folder)?;
    folder::replace(&path(folder, name)?, bytes)
}

/// An empty file for what is too large to hold in memory. It goes when it is dropped, unless it is [persisted](persist).
pub fn temporary_file(folder: &Folder) -> Result<TempPath> {
    let file = tempfile::Builder::new().prefix("arriving-").tempfile_in(prepare(folder)?);
    Ok(file.map_err(|error| Error::new(format!("cannot write in `{FOLDER}`: {error}")))?.into_temp_path())
}

pub fn persist(folder: &Folder, temporary: TempPath, name: &str) -> Result<()> {
    let persisted = temporary.persist(path(folder, name)?);
    persisted.map_err(|error| Error::new(format!("cannot write `{}`: {error}", shown(name))))
}

/// As [`remove`], for a temporary file.
pub fn discard(folder: &Folder, temporary: TempPath) -> Result<()> {
    remove(folder, &temporary.file_name().unwrap_or_default().to_string_lossy())
}

pub fn write_json(folder: &Folder, name: &str, value: &impl Serialize) -> Result<()> {
    write(folder, name, &serde_json::to_vec(value).map_err(|error| Error::new(error.to_string()))?)
}

/// Removes a file. The store's folder goes with its last one, so that the studio leaves nothing behind.
pub fn remove(folder: &Folder, name: &str) -> Result<()> {
    let cannot_remove = |error: io::Error| Error::new(format!("cannot remove `{}`: {error}", shown(name)));
    let home = folder.resolve(FOLDER)?;
    match fs::remove_file(home.join(name)) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(()),
        removed => removed.map_err(cannot_remove)?,
    }
    let mut entries = fs::read_dir(&home).map_err(cannot_remove)?;
    if entries.all(|entry| entry.is_ok_and(|entry| entry.file_name() == IGNORE_FILE)) {
        fs::remove_dir_all(&home).map_err(cannot_remove)?;
    }
    Ok(())
}

pub fn create_private_folder(path: &Path) -> io::Result<()> {
    let mut builder = fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(path)
}
