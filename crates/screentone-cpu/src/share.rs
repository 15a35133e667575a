//! Sharing the rows of a picture among threads.
//!
//! Half of a pool's threads work down from the top, and the others up from the bottom. So a core copies, lays out and
//! draws much the same rows in frame after frame, and need not fetch them from another core's cache.

use std::sync::{Mutex, PoisonError};

/// Whether the present thread is one of those that work down from the top.
pub fn starts_at_top() -> bool {
    rayon::current_thread_index().is_none_or(|index| index % 2 == 0)
}

/// Does `work` on each of some bands, which are listed from the top, on the present rayon pool.
pub fn for_each_band<T>(
    bands: impl DoubleEndedIterator<Item = T> + ExactSizeIterator + Send,
    work: impl Fn(T) + Sync,
) {
    let tasks = rayon::current_num_threads().min(bands.len());
    let bands = Mutex::new(bands);
    let next_band = || {
        let mut bands = bands.lock().unwrap_or_else(PoisonError::into_inner);
        if starts_at_top() { bands.next() } else { bands.next_back() }
    };
    let drain = || std::iter::from_fn(next_band).for_each(&work);
    if tasks <= 1 {
        return drain();
    }
    rayon::scope(|scope| {
        (1..tasks).for_each(|_| scope.spawn(|_| drain()));
        drain();
    });
}
