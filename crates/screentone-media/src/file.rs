//! A file that may be read many times.

use std::fs::File;
use std::io::{self, BufReader, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use screentone_ir::Texture;
use screentone_load::{Error, ErrorKind};
use tempfile::TempPath;

/// A regular file, and the name that errors give it.
#[derive(Clone, Debug)]
pub struct MediaFile {
    name: String,
    /// It is absolute, so that neither a change of folder nor another program can take it for something else.
    path: PathBuf,
    /// If it is a copy of a stream, this deletes it when the last clone is dropped.
    copy: Option<Arc<TempPath>>,
}

impl MediaFile {
    pub(crate) fn new(name: &str, path: &Path) -> Result<Self, Error> {
        let path = std::path::absolute(path).map_err(|error| Error::reading(name, error))?;
        Ok(Self { name: name.to_owned(), path, copy: None })
    }

    /// Keeps what a stream holds in a temporary file, since a clip is read more than once.
    pub(crate) fn copy_of(name: &str, mut stream: impl Read) -> Result<Self, Error> {
        let refuse = |error: io::Error| {
            let message =
                format!("cannot copy `{name}` to a temporary file: {error}; TMPDIR names its folder");
            Error::new(ErrorKind::Input, message)
        };
        let mut copy = tempfile::Builder::new().prefix("screentone-").tempfile().map_err(refuse)?;
        io::copy(&mut stream, &mut copy).map_err(refuse)?;
        let copy = copy.into_temp_path();
        let file = Self::new(name, &copy)?;
        Ok(Self { copy: Some(Arc::new(copy)), ..file })
    }

    /// What errors call it.
    pub fn name(&self) -> &str {
        &self.name
    }

    pub(crate) fn path(&self) -> &Path {
        &self.path
    }

    /// Where the user's own file is, unless it came as a stream.
    pub fn original(&self) -> Option<&Path> {
        self.copy.is_none().then_some(&self.path)
    }

    pub(crate) fn open(&self) -> Result<BufReader<File>, Error> {
        File::open(&self.path).map(BufReader::new).map_err(|error| Error::reading(&self.name, error))
    }

    /// Decodes it as a still image.
    pub fn picture(&self) -> Result<Texture, Error> {
        crate::image::read(&self.name, self.open()?)
    }
}
