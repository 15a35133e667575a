//! Keeps the first failure on either side of an encoder, which would lose what kind it was.

use std::cell::RefCell;
use std::error::Error;
use std::io::{self, Write};

#[derive(Default)]
pub struct Failure(RefCell<Option<io::Error>>);

impl Failure {
    /// Gives an error of the same kind, to pass on.
    pub fn keep(&self, error: io::Error) -> io::Error {
        let kind = error.kind();
        if kind != io::ErrorKind::Interrupted {
            self.0.borrow_mut().get_or_insert(error);
        }
        kind.into()
    }

    pub fn has_happened(&self) -> bool {
        self.0.borrow().is_some()
    }
}

pub struct Sink<'a> {
    out: &'a mut dyn Write,
    pub failure: &'a Failure,
}

impl Write for Sink<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        // An encoder that is dropped would otherwise close the file as if it were whole.
        if self.failure.has_happened() {
            return Err(io::ErrorKind::Other.into());
        }
        match self.out.write(bytes) {
            Ok(0) if !bytes.is_empty() => Err(self.failure.keep(io::ErrorKind::WriteZero.into())),
            written => written.map_err(|error| self.failure.keep(error)),
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        self.out.flush().map_err(|error| self.failure.keep(error))
    }
}

pub type Encoded = Result<(), Box<dyn Error + Send + Sync>>;

/// Runs an encoder, and flushes what it wrote.
pub fn encode(mut out: impl Write, encoder: impl FnOnce(Sink) -> Encoded) -> io::Result<()> {
    let failure = Failure::default();
    let encoded = encoder(Sink { out: &mut out, failure: &failure });
    match (failure.0.into_inner(), encoded) {
        (Some(error), _) => Err(error),
        (None, Err(error)) => Err(error.downcast().map_or_else(io::Error::other, |error| *error)),
        (None, Ok(())) => out.flush(),
    }
}
