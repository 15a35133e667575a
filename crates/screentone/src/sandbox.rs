//! The one test of whether a file lies inside some folders.
//!
//! The loader, the studio and the page builder all keep strangers' text away from the user's other files, and all ask
//! here. A path is judged by where it really leads, once its symbolic links are followed.

use std::ffi::OsString;
use std::io;
use std::path::{Component, Path, PathBuf, Prefix};

/// A set of folders, with all that lies below them.
#[derive(Clone, Debug, Default)]
pub struct Sandbox {
    /// Their links have been followed.
    folders: Vec<PathBuf>,
}

/// Why a [`Sandbox`] gives no file for a path.
#[derive(Debug)]
pub enum Denial {
    /// The path leads nowhere, or the system will not follow it.
    Missing(io::Error),
    /// It leads out of the folders.
    Outside,
    /// It leads to a folder, or to a pipe or a device, which might never end.
    NotRegular,
}

impl Sandbox {
    /// Follows a folder's links. The empty path is the working folder.
    pub fn real_folder(folder: &Path) -> io::Result<PathBuf> {
        Path::new(".").join(folder).canonicalize()
    }

    /// Follows a file's links, and checks that it is a regular one. This is for a source that may read anything.
    pub fn real_file(path: &Path) -> Result<PathBuf, Denial> {
        regular(path.canonicalize().map_err(Denial::Missing)?)
    }

    /// A sandbox of these folders. One that does not exist holds nothing.
    pub fn new(folders: impl IntoIterator<Item = impl AsRef<Path>>) -> Self {
        let real = folders.into_iter().filter_map(|folder| Self::real_folder(folder.as_ref()).ok());
        Self { folders: real.collect() }
    }

    /// What lies in both.
    #[must_use]
    pub fn intersection(&self, other: &Self) -> Self {
        let own = self.folders.iter().filter(|folder| other.contains(folder));
        let others = other.folders.iter().filter(|folder| self.contains(folder));
        Self { folders: own.chain(others).cloned().collect() }
    }

    /// What lies in either.
    #[must_use]
    pub fn union(&self, other: &Self) -> Self {
        Self { folders: [&self.folders[..], &other.folders].concat() }
    }

    /// What follows each folder that holds a path. The path must be absolute, and have no links and no `..`.
    pub fn inner_paths<'p>(&self, real: &'p Path) -> impl Iterator<Item = &'p Path> {
        self.folders.iter().filter_map(move |folder| real.strip_prefix(folder).ok())
    }

    fn contains(&self, real: &Path) -> bool {
        self.inner_paths(real).next().is_some()
    }

    /// The real path of a regular file inside it.
    pub fn file(&self, path: &Path) -> Result<PathBuf, Denial> {
        // Windows signs in to a server, as the user, just to follow a path on it. So that is refused by its spelling.
        let path = std::path::absolute(path).map_err(Denial::Missing)?;
        let named = server(&path);
        let is_ours = |folder: &PathBuf| server(folder) == named;
        if named.is_some() && !self.folders.iter().any(is_ours) {
            return Err(Denial::Outside);
        }
        let real = path.canonicalize().map_err(Denial::Missing)?;
        if self.contains(&real) { regular(real) } else { Err(Denial::Outside) }
    }

    /// The real place of a relative path below its first folder, or `None` if any step of that leads outside. Neither
    /// the file nor its folders need exist, so this serves for writing too.
    pub fn place(&self, relative: &Path) -> Option<PathBuf> {
        let mut path = self.folders.first()?.clone();
        for component in relative.components() {
            match component {
                Component::CurDir => continue,
                Component::Normal(part) => path.push(part),
                Component::ParentDir | Component::RootDir | Component::Prefix(_) => return None,
            }
            if path.is_symlink() {
                path = path.canonicalize().ok().filter(|real| self.contains(real))?;
            }
        }
        Some(path)
    }
}

/// The server or the device that a Windows path starts with, in lower case. A path on a drive has none.
fn server(path: &Path) -> Option<OsString> {
    let Component::Prefix(prefix) = path.components().next()? else { return None };
    match prefix.kind() {
        Prefix::Disk(_) | Prefix::VerbatimDisk(_) => None,
        Prefix::UNC(server, _) | Prefix::VerbatimUNC(server, _) => Some(server.to_ascii_lowercase()),
        Prefix::DeviceNS(_) | Prefix::Verbatim(_) => Some(prefix.as_os_str().to_ascii_lowercase()),
    }
}

fn regular(real: PathBuf) -> Result<PathBuf, Denial> {
    if real.is_file() { Ok(real) } else { Err(Denial::NotRegular) }
}
