//! Which files may be published. A document may come from anyone, and its pages may go to everyone.

use std::fmt;
use std::path::{Path, PathBuf};

use screentone::{Error, ErrorKind};

/// Ordinary files that are in these folders once symbolic links are followed, and are not hidden there.
pub struct Scope {
    /// With their links followed.
    folders: Vec<PathBuf>,
    /// How the user can name a wider folder.
    remedy: &'static str,
}

/// Why a file may not be published. It displays as the end of a sentence about the file.
#[derive(Debug, PartialEq)]
pub enum Denial {
    Missing,
    Outside { remedy: &'static str },
    Hidden,
    NotOrdinary,
}

impl fmt::Display for Denial {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Missing => write!(f, "is missing"),
            Self::Outside { remedy } => {
                write!(
                    f,
                    "is outside the folder that is published; copy it in, or name a wider one with {remedy}"
                )
            }
            Self::Hidden => write!(f, "is hidden, and hidden files are never published"),
            Self::NotOrdinary => write!(f, "is not an ordinary file"),
        }
    }
}

impl Scope {
    pub fn new(folders: Vec<PathBuf>, remedy: &'static str) -> Self {
        Self { folders, remedy }
    }

    pub fn admit(&self, path: &Path) -> Result<(), Denial> {
        let real = path.canonicalize().map_err(|_| Denial::Missing)?;
        self.admit_name(&real)?;
        if real.is_file() { Ok(()) } else { Err(Denial::NotOrdinary) }
    }

    /// Judges an absolute path that has no `..` by its spelling alone.
    pub fn admit_name(&self, path: &Path) -> Result<(), Denial> {
        let mut inner_paths =
            self.folders.iter().filter_map(|folder| path.strip_prefix(folder).ok()).peekable();
        if inner_paths.peek().is_none() {
            return Err(Denial::Outside { remedy: self.remedy });
        }
        if inner_paths.all(|inner| inner.iter().any(is_hidden)) { Err(Denial::Hidden) } else { Ok(()) }
    }

    /// Refuses a file that a shader would bring into a page. One that is missing is left to whatever opens it.
    pub fn require(&self, path: &Path) -> Result<(), Error> {
        match self.admit(path) {
            Ok(()) | Err(Denial::Missing) => Ok(()),
            Err(denial) => {
                Err(Error::of_publishing(ErrorKind::Input, format!("`{}` {denial}", path.display())))
            }
        }
    }
}

pub fn is_hidden(name: &std::ffi::OsStr) -> bool {
    name.as_encoded_bytes().starts_with(b".")
}

/// A folder with its links followed. The empty path is the working folder.
pub fn real_folder(folder: &Path) -> Result<PathBuf, Error> {
    let real = Path::new(".").join(folder).canonicalize();
    real.map_err(|error| {
        Error::of_publishing(ErrorKind::Input, format!("cannot read `{}`: {error}", folder.display()))
    })
}
