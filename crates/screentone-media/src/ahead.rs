//! Decoding on another thread, a little ahead of whoever uses the results.

use std::sync::mpsc::{Receiver, RecvTimeoutError, SyncSender, sync_channel};
use std::time::Duration;

use screentone_load::{Error, ErrorKind};

use crate::Stop;

/// With one item being made and one in use, this many more keep both sides busy.
const WAITING_ITEMS: usize = 1;
const POLL: Duration = Duration::from_millis(10);

/// The items that a thread makes. That thread ends at its next item once this is dropped.
pub struct Ahead<T>(Receiver<T>);

impl<T: Send + 'static> Ahead<T> {
    /// `make` sends each item in turn, and must return when sending fails.
    pub fn new(make: impl FnOnce(SyncSender<T>) + Send + 'static) -> Self {
        let (sender, receiver) = sync_channel(WAITING_ITEMS);
        std::thread::spawn(move || make(sender));
        Self(receiver)
    }

    /// Waits for the next item. There is none after the last.
    pub fn next(&self, stop: Stop) -> Result<Option<T>, Error> {
        loop {
            check(stop)?;
            match self.0.recv_timeout(POLL) {
                Ok(item) => return Ok(Some(item)),
                Err(RecvTimeoutError::Disconnected) => return Ok(None),
                Err(RecvTimeoutError::Timeout) => {}
            }
        }
    }
}

pub fn check(stop: Stop) -> Result<(), Error> {
    if stop() { Err(Error::new(ErrorKind::Cancelled, "the render was cancelled")) } else { Ok(()) }
}
