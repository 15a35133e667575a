//! Decides which files may be published. A document may come from anyone, and its pages may go to everyone.

use std::fmt;
use std::path::{Path, PathBuf};

use screentone::{Denial, Error, ErrorKind, Sandbox};

/// The files that may be published: ordinary files that lie in these folders once symbolic links are followed, and are
/// not hidden there.
pub struct Scope {
    sandbox: Sandbox,
    /// How the user can name a wider folder.
    remedy: &'static str,
}

/// Why a file may not be published. It displays as the end of a sentence about the file.
#[derive(Debug, PartialEq)]
pub enum ScopeError {
    Missing,
    Outside { remedy: &'static str },
    Hidden,
    NotOrdinary,
}

impl fmt::Display for ScopeError {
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
        Self { sandbox: Sandbox::new(folders), remedy }
    }

    pub fn validate(&self, path: &Path) -> Result<(), ScopeError> {
        match self.sandbox.file(path) {
            Ok(real) => self.validate_name(&real),
            Err(Denial::Missing(_)) => Err(ScopeError::Missing),
            Err(Denial::Outside) => Err(ScopeError::Outside { remedy: self.remedy }),
            Err(Denial::NotRegular) => Err(ScopeError::NotOrdinary),
        }
    }

    /// Checks an absolute path without touching the disk, so the path must contain no `..`.
    pub fn validate_name(&self, path: &Path) -> Result<(), ScopeError> {
        let mut inner_paths = self.sandbox.inner_paths(path).peekable();
        if inner_paths.peek().is_none() {
            return Err(ScopeError::Outside { remedy: self.remedy });
        }
        if inner_paths.all(|inner| inner.iter().any(is_hidden)) { Err(ScopeError::Hidden) } else { Ok(()) }
    }

    /// Refuses a file that a shader would bring into a page. One that is missing is left to whatever opens it.
    pub fn require(&self, path: &Path) -> Result<(), Error> {
        match self.validate(path) {
            Ok(()) | Err(ScopeError::Missing) => Ok(()),
            Err(error) => Err(Error::new(ErrorKind::Input, format!("`{}` {error}", path.display()))),
        }
    }
}

pub fn is_hidden(name: &std::ffi::OsStr) -> bool {
    name.as_encoded_bytes().starts_with(b".")
}

/// Returns a folder's path with its symbolic links followed. The empty path means the working folder.
pub fn real_folder(folder: &Path) -> Result<PathBuf, Error> {
    Sandbox::real_folder(folder)
        .map_err(|error| Error::new(ErrorKind::Input, format!("cannot read `{}`: {error}", folder.display())))
}
