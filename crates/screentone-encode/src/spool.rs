//! Temporary files, for the formats that must seek. An error here names the temporary folder, since it may be on
//! another disk than the output.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::Path;

/// A disk that has just refused a write has less room than this.
const PROBE_BYTES: usize = 64 << 10;

/// A file with no name, which is gone once it is closed.
pub struct Spool(File);

impl Spool {
    pub fn new() -> io::Result<Self> {
        tempfile::tempfile().map(Self).map_err(blame_folder)
    }

    pub fn copy_to(mut self, out: &mut impl Write) -> io::Result<()> {
        self.rewind()?;
        io::copy(&mut self.0, out).map(drop)
    }
}

impl Write for Spool {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.write(bytes).map_err(blame_folder)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush().map_err(blame_folder)
    }
}

impl Read for Spool {
    fn read(&mut self, bytes: &mut [u8]) -> io::Result<usize> {
        self.0.read(bytes).map_err(blame_folder)
    }
}

impl Seek for Spool {
    fn seek(&mut self, position: SeekFrom) -> io::Result<u64> {
        self.0.seek(position).map_err(blame_folder)
    }
}

/// Fails if a file that another program wrote can grow no further, and so may have been cut short.
pub fn check_room(path: &Path) -> io::Result<()> {
    let probe = || {
        let mut file = File::options().append(true).create(true).open(path)?;
        let length = file.metadata()?.len();
        file.write_all(&vec![0; PROBE_BYTES])?;
        File::options().write(true).open(path)?.set_len(length)
    };
    probe().map_err(blame_folder)
}

pub fn blame_folder(error: io::Error) -> io::Error {
    let folder = std::env::temp_dir();
    let kind = error.kind();
    let message =
        format!("the temporary folder `{}` cannot be used: {kind}; TMPDIR names another", folder.display());
    io::Error::new(kind, message)
}
