//! Watching a render from another thread.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

/// How far a render has come. Its clones are the same gauge, and each render starts it again.
#[derive(Clone, Debug, Default)]
pub struct Progress(Arc<Rows>);

#[derive(Debug, Default)]
struct Rows {
    drawn: AtomicU64,
    wanted: AtomicU64,
}

impl Progress {
    /// A gauge at zero.
    pub fn new() -> Self {
        Self::default()
    }

    /// The share that has been drawn, from 0 to 1. An encoder may need a while longer.
    pub fn fraction(&self) -> f64 {
        let [drawn, wanted] = [&self.0.drawn, &self.0.wanted].map(|rows| rows.load(Ordering::Relaxed));
        (drawn as f64 / wanted.max(1) as f64).min(1.0)
    }

    /// The rows of pictures and buffers that have been drawn, by which a test can count a render's work.
    #[doc(hidden)]
    pub fn rows(&self) -> u64 {
        self.0.drawn.load(Ordering::Relaxed)
    }

    pub(crate) fn start(&self, rows: u64) {
        self.0.drawn.store(0, Ordering::Relaxed);
        self.0.wanted.store(rows, Ordering::Relaxed);
    }

    pub(crate) fn rows_drawn(&self) -> &AtomicU64 {
        &self.0.drawn
    }
}
