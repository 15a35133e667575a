//! Preserves I/O errors across third-party encoders.
//!
//! An encoder may wrap an error from its input or its output in a type of its own, and lose the kind. So the first
//! error is stored here, and is returned in place of whatever the encoder reports.

use std::cell::RefCell;
use std::error::Error;
use std::io::{self, Write};

/// The first I/O error that occurred during an encoding, if any has.
#[derive(Default)]
pub struct FirstError(RefCell<Option<io::Error>>);

impl FirstError {
    /// Stores `error` if it is the first, and returns another of the same kind to give to the encoder.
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

/// The writer that an encoder is given.
pub struct Sink<'a> {
    out: &'a mut dyn Write,
    pub first_error: &'a FirstError,
}

impl Write for Sink<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        // An encoder that is dropped would otherwise close the file as if it were whole.
        if self.first_error.has_happened() {
            return Err(io::ErrorKind::Other.into());
        }
        match self.out.write(bytes) {
            Ok(0) if !bytes.is_empty() => Err(self.first_error.keep(io::ErrorKind::WriteZero.into())),
            written => written.map_err(|error| self.first_error.keep(error)),
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        self.out.flush().map_err(|error| self.first_error.keep(error))
    }
}

pub type Encoded = Result<(), Box<dyn Error + Send + Sync>>;

/// Runs an encoder, and flushes what it wrote.
pub fn encode(mut out: impl Write, encoder: impl FnOnce(Sink) -> Encoded) -> io::Result<()> {
    let first_error = FirstError::default();
    let encoded = encoder(Sink { out: &mut out, first_error: &first_error });
    match (first_error.0.into_inner(), encoded) {
        (Some(error), _) => Err(error),
        (None, Err(error)) => match error.downcast::<io::Error>() {
            Ok(error) => Err(*error),
            Err(other) => Err(io::Error::other(other)),
        },
        (None, Ok(())) => out.flush(),
    }
}
